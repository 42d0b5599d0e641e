"""The second half of the line model: the chance that the reader needs a line, from its surroundings.

It knows no tool, and no finding. Of the parser it takes only the `Outline`.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cache
from itertools import accumulate, chain, repeat
from math import exp, log

from compactor.formats.log.parse.results import is_notice
from compactor.formats.log.scan.levels import LOGGED, PLAIN
from compactor.formats.log.scan.model_file import load_model
from compactor.matching.patterns import lazy
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.scan.model_file import Trees
    from compactor.formats.log.scan.scan import Scan

# In the order of `LineFeatures.of`. A "rare" line is one whose first word opens few others.
FEATURES = (
    "words", "words, less repeats", "words, against the best line", "rank by words", "its best word",
    "lines with its template", "lines with its first word", "lines of its family",
    "lines of its family far away", "rarity of its rarest word",
    "mean rarity of its words", "rarity of a word that it shares with the best lines",
    "words of the line after", "best of 3 lines after", "best of 12 lines before", "best of 12 lines after",
    "best of its paragraph", "mean of the lines around", "rare lines around", "like lines around",
    "likeness to the line after", "best since the step began, against it", "best up to the exit, against it",
    "severity", "severity of the line before", "severity of the line after", "is a notice",
    "lines from an error", "lines to an error", "errors since the step began", "errors up to the exit",
    "lines from a notice", "lines to a notice",
    "length", "number of words", "share of capitals", "indentation", "indented from the line before",
    "indented from the line after", "names a place",
    "lines to the exit", "rare lines to the exit", "steps to the exit", "exits before",
    "lines from the step's start", "rare lines to the end", "lines from a blank line",
    "lines to a blank line", "rare lines from the best line", "rare lines to a failing tally",
)  # fmt: skip

# Every line has a score by its words. The trees see the best, their neighbours, and what precedes an exit.
_MOST_BY_WORDS = 100
_MOST_WITH_NEIGHBOURS, _BEFORE, _AFTER = 20, 3, 8
_LAST_BEFORE_AN_EXIT, _RARE_BEFORE_AN_EXIT = 25, 60
_MOST_EXITS = 4
_MOST_OF_A_TEMPLATE = 3
_MOST_FOR_RARE = 12
_ALARMING = 2.0
_FAR, _FARTHEST = 60, 500
# The chances of one log add up to about this.
_USUAL_SUM = 4.0
_CAPITALS = bytes(range(ord("A"), ord("Z") + 1))
_PLACE = lazy(r"\.[A-Za-z]\w{0,5}(?::\[?|\(|\", line | line )\d")


class Outline(Frozen):
    """Where steps start, where an exit status or a tally states a failure, and how alarming lines look.

    The indices are sorted. There is at least one exit.
    """

    starts: Sequence[int]
    exits: Sequence[int]
    tallies: Sequence[int]
    severities: Mapping[int, int]


def outline_of(parse: Parse) -> Outline:
    structure = parse.structure
    return Outline(
        starts=sorted({0, *structure.steps.boundaries}),
        exits=parse.exits(),
        tallies=parse.tallies(),
        severities=structure.severities,
    )


class LineFeatures:
    """`candidates` are the indices of the lines that the trees see."""

    def __init__(self, scan: Scan, outline: Outline) -> None:
        self._log, self._words = scan.log, scan.words
        words, size = scan.words, len(scan.log)
        self._starts, self._exits, self._tallies = outline.starts, outline.exits, outline.tallies
        self._severities = outline.severities
        self._firsts, known = Counter(words.firsts), Counter(words.scores)
        # A line is worth less for each that is like it.
        family = dict(zip(words.templates, words.families, strict=True))
        worth = {
            template: score - log(max(known[score], words.sizes[family[template]])) / 2
            for template, score in words.by_template.items()
        }
        rare = {first for first, count in self._firsts.items() if first and count <= _MOST_FOR_RARE}
        self._worth = list(map(worth.__getitem__, words.templates))
        self._rare = list(accumulate(map(rare.__contains__, words.firsts), initial=0))
        self._alarming = [index for index, one in enumerate(self._worth) if one > _ALARMING]
        self._alarming_worth = [one for one in self._worth if one > _ALARMING]
        self._blank = [-_FAR, *(index for index, body in enumerate(scan.log.bodies) if not body), size + _FAR]
        self._best = sorted(worth, key=worth.__getitem__, reverse=True)[:_MOST_BY_WORDS]
        self._ranks = {template: rank for rank, template in enumerate(self._best)}
        self._places: dict[bytes, list[int]] = {}
        for index, template in enumerate(words.templates):
            if template in self._ranks:
                self._places.setdefault(template, []).append(index)
        self._top = self._places[self._best[0]][-1] if self._best else 0
        self._top_words = Counter(word for template in self._best[:5] for word in set(template.split()))
        self.candidates = self._candidates()
        wanted = {word for index in self.candidates for word in words.templates[index].split()}
        self._uses = Counter(filter(wanted.__contains__, chain.from_iterable(map(bytes.split, words.counts))))
        self._notices = [index for index in self.candidates if is_notice(scan.log.bodies[index].strip())]
        errors = {index for index, level in outline.severities.items() if level >= LOGGED}
        self._errors = sorted(errors.difference(self._notices))

    def _candidates(self) -> list[int]:
        chosen: set[int] = set()
        for rank, template in enumerate(self._best):
            places = self._places[template]
            before_exit = bisect_right(places, self._exits[0])
            few = {
                places[0],
                places[-1],
                *places[max(0, before_exit - _MOST_OF_A_TEMPLATE + 1) : before_exit],
            }
            chosen |= few
            for index in few if rank < _MOST_WITH_NEIGHBOURS else ():
                chosen.update(range(index - _BEFORE, index + _AFTER + 1))
        for exit in dict.fromkeys([*self._exits[: _MOST_EXITS - 1], self._exits[-1]]):
            chosen.update(range(exit - _LAST_BEFORE_AN_EXIT, exit + 2))
            last = self._rare[exit]
            rare = range(max(1, last - _RARE_BEFORE_AN_EXIT), last + 1)
            chosen.update(bisect_left(self._rare, nth) - 1 for nth in rare)
        bodies = self._log.bodies
        return sorted(index for index in chosen if 0 <= index < len(bodies) and bodies[index])

    def of(self, index: int) -> tuple[float, ...]:
        step = range(self._starts[bisect_right(self._starts, index) - 1], self._exit_after(index))
        nth = bisect_left(self._blank, index)
        paragraph = range(max(self._blank[nth - 1], index - _FAR), min(self._blank[nth], index + _FAR))
        return (
            *self._own(index),
            *self._surroundings(index, step, paragraph),
            *self._alarms(index, step),
            *self._shape(index),
            *self._distances(index, step, paragraph),
        )

    def _own(self, index: int) -> tuple[float, ...]:
        words, template = self._words, self._words.templates[index]
        said, rank = template.split() or [b""], self._ranks.get(template, _MOST_BY_WORDS)
        family = words.families[index]
        uses = [self._uses.get(word, 1) for word in said]
        shared = (
            use for word, use in zip(said, uses, strict=True) if self._top_words.get(word, 0) > (rank < 5)
        )
        return (
            words.scores[index],
            self._worth[index],
            self._worth[index] - self._worth[self._top],
            rank,
            max(map(words.weights.get, said, repeat(0.0))),
            words.counts[template],
            self._firsts[said[0]],
            words.sizes[family],
            words.sizes[family] - words.families[max(0, index - _FAR // 2) : index + _FAR // 2].count(family),
            min(uses),
            sum(map(log, uses)) / len(uses),
            min(shared, default=_FARTHEST),
        )

    def _surroundings(self, index: int, step: range, paragraph: range) -> tuple[float, ...]:
        worth, size, words = self._worth, len(self._worth), self._words
        before, after = worth[max(0, index - 12) : index] or [0.0], worth[index + 1 : index + 13] or [0.0]
        first, here, last = (bisect_left(self._alarming, at) for at in (step.start, index, step.stop))
        is_own = worth[index] > _ALARMING
        earlier = self._alarming_worth[max(first, here - _FAR) : here]
        later = self._alarming_worth[here + is_own : min(last, here + _FAR)]
        own, next_ = (set(words.templates[at].split()) for at in (index, min(index + 1, size - 1)))
        return (
            after[0],
            max(after[:3]),
            max(before),
            max(after),
            max(worth[max(0, paragraph.start + 1) : paragraph.stop], default=0.0),
            (sum(before[-5:]) + sum(after[:5])) / 10,
            self._rare[min(size, index + 6)] - self._rare[max(0, index - 5)],
            words.firsts[max(0, index - 10) : index + 10].count(words.firsts[index]),
            len(own & next_) / (1 + len(own | next_)),
            max(earlier, default=_ALARMING) - worth[index],
            max(later, default=_ALARMING) - worth[index],
        )

    def _alarms(self, index: int, step: range) -> tuple[float, ...]:
        errors, severity = self._errors, self._severities.get
        return (
            severity(index, PLAIN),
            severity(index - 1, PLAIN),
            severity(index + 1, PLAIN),
            bisect_right(self._notices, index) - bisect_left(self._notices, index),
            *gaps(errors, index),
            bisect_left(errors, index) - bisect_left(errors, step.start),
            bisect_left(errors, step.stop) - bisect_right(errors, index),
            *gaps(self._notices, index),
        )

    def _shape(self, index: int) -> tuple[float, ...]:
        lines = self._log
        body, indent = lines.bodies[index], lines.indent(index)
        start = body[:100].encode()
        return (
            len(body),
            len(self._words.templates[index].split()),
            1 - len(start.translate(None, _CAPITALS)) / (len(start) or 1),
            indent,
            indent - lines.indent(max(0, index - 1)),
            indent - lines.indent(min(len(lines) - 1, index + 1)),
            bool(_PLACE.search(body, 0, 300)),
        )

    def _distances(self, index: int, step: range, paragraph: range) -> tuple[float, ...]:
        rare, tally = self._rare, bisect_left(self._tallies, index)
        return (
            step.stop - index,
            rare[step.stop] - rare[index],
            bisect_left(self._starts, step.stop) - bisect_right(self._starts, index),
            bisect_left(self._exits, index),
            index - step.start,
            rare[-1] - rare[index],
            index - paragraph.start,
            paragraph.stop - index,
            rare[index] - rare[self._top],
            rare[self._tallies[tally]] - rare[index] if tally < len(self._tallies) else _FARTHEST,
        )

    def _exit_after(self, index: int) -> int:
        nth = bisect_left(self._exits, index)
        return self._exits[nth] if nth < len(self._exits) else len(self._worth)


def gaps(indices: Sequence[int], index: int) -> tuple[int, int]:
    """To the nearest of these before the line, and after it."""
    before, after = bisect_left(indices, index), bisect_right(indices, index)
    return (
        min(_FARTHEST, index - indices[before - 1]) if before else _FARTHEST,
        min(_FARTHEST, indices[after] - index) if after < len(indices) else _FARTHEST,
    )


def line_chances(features: LineFeatures) -> dict[int, float]:
    """By index, for each candidate.

    A failure has a cause somewhere, and only a few. So the lines of a log in which none stands out
    gain, and those of a log that is full of errors lose.
    """
    log_odds = fitted_trees().log_odds(list(map(features.of, features.candidates)))
    odds = list(map(exp, log_odds))
    gain = (_USUAL_SUM / max(1.0, sum(one / (1 + one) for one in odds))) ** 0.5
    return {
        index: one * gain / (1 + one * gain) for index, one in zip(features.candidates, odds, strict=True)
    }


def factors(features: LineFeatures, index: int) -> list[tuple[float, str, float]]:
    """(what it adds to the log-odds, name, value) of each feature, against the median of this log's lines."""
    row = features.of(index)
    columns = zip(*map(features.of, features.candidates), strict=True)
    medians = [sorted(column)[len(column) // 2] for column in columns]
    altered = [(*row[:nth], median, *row[nth + 1 :]) for nth, median in enumerate(medians)]
    own, *others = fitted_trees().log_odds([row, *altered])
    return sorted(zip((own - other for other in others), FEATURES, row, strict=True), reverse=True)


@cache
def fitted_trees() -> Trees:
    return load_model().trees(FEATURES)
