"""The first half of the line model: how likely a line is to be needed, by its words alone."""

from __future__ import annotations

from collections import Counter
from functools import cache, cached_property, lru_cache
from itertools import repeat
from math import sqrt

from compactor.failures.causes import DIGITS
from compactor.formats.log.scan.levels import LOGGED, WARNING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from compactor.formats.log.scan.lines import LogLines
    from compactor.formats.log.scan.model_file import LineModel

_READ_WIDTH = 240
_BLANK = -2.0
_MOST_REMEMBERED = 2_000
# A path or a name with one of these in it stays one word, which the vocabulary does not hold.
_WITHIN_WORDS = b"/\\._-:^!$+>#*=|@\n"
_AS_WORDS = bytes(
    byte if byte > 127 or byte in _WITHIN_WORDS or chr(byte).isalpha() else 32 for byte in range(256)
).lower()
# What would be lost with capitals and digits gets a word of its own.
_SPELLED = (
    *((word, b" ^" + word) for word in (b"Error", b"Exception", b"ERR", b"FAIL", b"WARN")),
    (b"NotFound", b" ^Error"),
    (b" 0 ", b" ^zero "),
    (b": 0", b": ^zero "),
)
_TAG_WORDS = {LOGGED: " ^tagged-error", WARNING: " ^tagged-warning"}


def templates_of(lines: Iterable[str]) -> list[bytes]:
    """Each line as its words. Lines that differ only in numbers have one template."""
    text = "\n".join([*lines, ""]).encode()
    for spelling, word in _SPELLED:
        text = text.replace(spelling, word)
    return text.translate(_AS_WORDS, DIGITS).replace(b". ", b" ").replace(b".\n", b"\n").split(b"\n")[:-1]


def word_score(words: list[bytes], model: LineModel) -> float:
    """Log-odds, less a constant. It is rounded, so that the order of the sum cannot matter."""
    if not words:
        return _BLANK
    distinct = set(words)
    total = sum(map(model.words.get, distinct, repeat(0.0))) + model.first_words.get(words[0], 0.0)
    return round(round(total, 2) * length_factor(len(distinct)), 2)


@cache
def length_factor(word_count: int) -> float:
    """Without it, a long sentence of harmless words would add up to an alarm."""
    return sqrt(8 / (word_count + 2))


def _families_of(counts: Mapping[bytes, int]) -> dict[bytes, int]:
    """Lines that differ in one name have as many words, and agree in their first half or in their second."""
    plain = lru_cache(_MOST_REMEMBERED)(lambda word: word if word.rstrip(b":").isalpha() else None)
    sizes: dict[int, int] = {}
    halves = []
    for template, count in counts.items():
        masked = tuple(map(plain, template.split()))
        size = len(masked)
        head, tail = masked[: size - size // 2], masked[size // 2 :]
        # A half that holds nothing but names and paths says nothing of the line.
        first, second = (
            hash((size, head if any(head) else masked)),
            hash((tail if any(tail) else masked, size)),
        )
        sizes[first], sizes[second] = sizes.get(first, 0) + count, sizes.get(second, 0) + count
        halves.append((first, second))
    larger = (first if sizes[first] >= sizes[second] else second for first, second in halves)
    return dict(zip(counts, larger, strict=True))


class WordScores:
    """One log's lines by their words. Each part is made on first use, since a passing run needs none.

    weights  the model's, by word
    """

    def __init__(self, log: LogLines, model: LineModel) -> None:
        self._log, self._model, self.weights = log, model, model.words

    @cached_property
    def templates(self) -> list[bytes]:
        """By index. Split, one gives the line's words, which would take much memory to keep."""
        starts = [body[:_READ_WIDTH].lstrip() for body in self._log.bodies]
        for index, tag in self._log.tags.items():
            starts[index] += _TAG_WORDS.get(tag, "") if starts[index] else ""
        return templates_of(starts)

    @cached_property
    def counts(self) -> Counter[bytes]:
        """By template, how many lines have it."""
        return Counter(self.templates)

    @cached_property
    def by_template(self) -> dict[bytes, float]:
        return {template: word_score(template.split(), self._model) for template in self.counts}

    @cached_property
    def scores(self) -> list[float]:
        """By index."""
        return list(map(self.by_template.__getitem__, self.templates))

    @cached_property
    def firsts(self) -> list[bytes]:
        """By index, the line's first word, which may be empty."""
        firsts = {template: b"".join(template.split(None, 1)[:1]) for template in self.counts}
        return list(map(firsts.__getitem__, self.templates))

    @cached_property
    def families(self) -> list[int]:
        """By index, a number that lines share if they differ in little more than a name."""
        return list(map(_families_of(self.counts).__getitem__, self.templates))

    @cached_property
    def sizes(self) -> Counter[int]:
        """By the number of a family, how many lines it has."""
        return Counter(self.families)
