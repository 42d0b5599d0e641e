"""Fit the two halves of the line model, and write them as the text that `scan/model_file.py` reads."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import repeat
from math import floor

import lightgbm
import numpy
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from compactor.formats.log.rank.line_model import FEATURES, LineFeatures
from compactor.formats.log.scan.alarm_words import ERROR_LABELS, TROUBLE, WARNING_LABELS
from compactor.formats.log.scan.model_file import LineModel
from compactor.formats.log.scan.word_scores import WordScores, length_factor
from fitting.examples import FOLDS, Example

# A word that fewer projects use names one of them, and tells nothing of other logs.
FEWEST_PROJECTS = 10
# Of a log's lines that nobody needs, the words are fitted on this many.
MOST_UNNEEDED = 300
SMALLEST_WEIGHT = 0.04
TREES = {
    "objective": "binary", "num_iterations": 180, "learning_rate": 0.065, "num_leaves": 14, "max_depth": 5,
    "min_data_in_leaf": 300, "min_sum_hessian_in_leaf": 4, "lambda_l2": 20, "feature_fraction": 0.3,
    "max_bin": 63, "seed": 0, "deterministic": True, "force_col_wise": True, "num_threads": 1, "verbose": -1,
}  # fmt: skip
# More of these never makes a line less likely, and more of those never more.
RISING = (
    *FEATURES[:3], "its best word", "words of the line after", "best of 3 lines after",
    "best of its paragraph", "severity", "severity of the line before", "severity of the line after",
    "names a place",
)  # fmt: skip
FALLING = (
    "rank by words", "lines with its template", "lines with its first word", "like lines around",
    "lines of its family", "lines of its family far away",
    "best since the step began, against it", "best up to the exit, against it", "is a notice",
    "lines from an error", "lines to an error", "errors since the step began", "errors up to the exit",
    "lines to the exit", "rare lines to the exit", "steps to the exit", "exits before",
    "rare lines to a failing tally",
)  # fmt: skip
# A real log counts for more than one that was put among other output.
SURROUNDED_WEIGHT = 0.5


class WordFit:
    """A logistic regression over a line's words, and over its first word once more."""

    def __init__(self, examples: list[Example]) -> None:
        users: dict[bytes, set[str]] = defaultdict(set)
        for example in examples:
            for term in {
                term for words in map(bytes.split, example.scan.words.counts) for term in _terms(words)
            }:
                users[term].add(example.project)
        self._terms = sorted(term for term, projects in users.items() if len(projects) >= FEWEST_PROJECTS)
        columns = {term: column for column, term in enumerate(self._terms)}
        rows = list(_word_rows(examples))
        cells = [sorted(columns[term] for term in _terms(words) if term in columns) for words, *_ in rows]
        ends = numpy.cumsum([0, *map(len, cells)])
        indices = [column for cell in cells for column in cell]
        factors = numpy.repeat([length_factor(len(set(words))) for words, *_ in rows], numpy.diff(ends))
        self._matrix = csr_matrix((factors, indices, ends), (len(rows), len(columns)))
        self._labels, self._weights, self._folds = (
            numpy.array([row[nth] for row in rows]) for nth in (1, 2, 3)
        )

    def text(self, without_fold: int | None = None) -> str:
        chosen = self._folds != without_fold
        regression = LogisticRegression(
            C=0.15, solver="liblinear", tol=1e-6, intercept_scaling=10, random_state=0
        )
        regression.fit(self._matrix[chosen], self._labels[chosen], self._weights[chosen])
        fitted = dict(zip(self._terms, regression.coef_[0], strict=True))
        words = {term: weight for term, weight in fitted.items() if not term.startswith(b" ")}
        # A label has the weight of its word too.
        words |= {
            stem + b":": weight + fitted.get(stem + b":", 0)
            for stem, weight in words.items()
            if stem.isalpha()
        }
        firsts = {term[1:]: weight for term, weight in fitted.items() if term.startswith(b" ")}
        return _section("words", _translated(words) | words) + _section("first words", firsts)


def _terms(words: list[bytes]) -> set[bytes]:
    stems = (word[:-1] for word in words if word.endswith(b":") and word[:-1].isalpha())
    return {*words, *stems, b" " + words[0]} if words else set()


def _word_rows(examples: list[Example]) -> Iterator[tuple[list[bytes], bool, float, int]]:
    """(words, whether needed, weight, fold) of distinct templates."""
    generator, weights = random.Random(0), project_weights(examples)
    for example in examples:
        scores, weight = example.scan.words, weights[example.set_name, example.project]
        needed = {scores.templates[index]: share for index, share in sorted(example.needed.items())}
        for template, share in needed.items():
            yield template.split(), True, weight * share, example.fold
        others = [template for template in scores.counts if template not in needed]
        for template in generator.sample(others, min(MOST_UNNEEDED, len(others))):
            yield (
                template.split(),
                False,
                weight * max(1, len(others) / MOST_UNNEEDED) ** 0.5,
                example.fold,
            )


def _translated(words: dict[bytes, float]) -> dict[bytes, float]:
    """The corpus is English, so alarm words that it lacks get the weights of their English fellows."""
    fellows = ((TROUBLE, "", b"cannot"), (ERROR_LABELS, ":", b"error:"), (WARNING_LABELS, ":", b"warning:"))
    return {
        (word + mark).encode(): words[fellow]
        for group, mark, fellow in fellows
        for word in group
        if " " not in word
    }


def _section(name: str, weights: dict[bytes, float]) -> str:
    telling = ((word, weight) for word, weight in sorted(weights.items()) if abs(weight) >= SMALLEST_WEIGHT)
    return f"[{name}]\n" + "".join(f"{word.decode()} {weight:.2f}\n" for word, weight in telling)


def project_weights(examples: list[Example]) -> dict[tuple[str, str], float]:
    """By set and project, what one log counts for. Many logs count for more, but not in proportion."""
    sizes = Counter((example.set_name, example.project) for example in examples)
    sets: Counter[str] = Counter()
    for (name, _), size in sizes.items():
        sets[name] += size**0.5
    shares = {key: (size * sets[key[0]]) ** -0.5 for key, size in sizes.items()}
    mean = sum(shares[key] * size for key, size in sizes.items()) / len(examples)
    return {key: share / mean for key, share in shares.items()}


class TreeFit:
    """Boosted trees over the surroundings. A log's word scores come from words fitted without its project,
    since the trees would otherwise trust them more than they deserve on new logs."""

    def __init__(self, real: list[Example], surrounded: list[Example], words: WordFit) -> None:
        self.words_without = [words.text(fold) for fold in range(FOLDS)]
        models = [LineModel(f"[features]\n{text}".encode()) for text in self.words_without]
        weights, rows = project_weights(real), []
        for example, share in [*zip(real, repeat(1)), *zip(surrounded, repeat(SURROUNDED_WEIGHT))]:
            scanned = example.scan.replace(words=WordScores(example.scan.log, models[example.fold]))
            features = LineFeatures(scanned, example.outline)
            weight = weights[example.set_name, example.project] * share
            rows += (
                (
                    index in example.needed,
                    weight * example.needed.get(index, 1),
                    example.fold,
                    *features.of(index),
                )
                for index in features.candidates
            )
        self._rows = numpy.array(rows, dtype=numpy.float64).round(3)

    def text(self, without_fold: int | None = None) -> str:
        rows = self._rows[self._rows[:, 2] != without_fold]
        slopes = [(name in RISING) - (name in FALLING) for name in FEATURES]
        data = lightgbm.Dataset(rows[:, 3:], rows[:, 0], weight=rows[:, 1], params=TREES)
        trees = lightgbm.train(TREES | {"monotone_constraints": slopes}, data).dump_model()["tree_info"]
        lines = ("[features]", *FEATURES, "[trees]", *(_nodes(tree["tree_structure"]) for tree in trees))
        return "".join(f"{line}\n" for line in lines)


def _nodes(node: dict) -> str:
    if "leaf_value" in node:
        return str(round(100 * node["leaf_value"]))
    split = f"{node['split_feature']}<={floor(node['threshold'] * 1000) / 1000:.10g}"
    return f"{split} {_nodes(node['left_child'])} {_nodes(node['right_child'])}"
