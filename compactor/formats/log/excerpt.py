"""The lines that the skim kept, unwrapped and indexed for careful reading."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

from compactor.formats.log.alarms import alarm_spans
from compactor.formats.log.prefixes import names_sources, strip_prefixes
from compactor.formats.log.severity import ERROR, LOGGED, PLAIN, REACH, ROUTINE, SUSPECT, WARNING, severity
from compactor.formats.log.unfolding import go_test_output, is_folded, unfold_stack
from compactor.formats.log.words import alarm_finder
from compactor.reading.unwrap import clean, peel_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from compactor.patterns import WordFinder

_SHORT = 20
_MOST_UNFOLDED = 300
_MOST_ALARMS_IN_A_LINE = 60


class Excerpt:
    """Parallel lists, by index. Where two neighbours' numbers are not consecutive, lines were skipped.

    numbers     the line's number in the input
    texts       what is shown of it
    bodies      what is judged of it: without prefixes that are shown, such as `web_1 |` or `[ERROR]`
    stamped     the line with its timestamp
    parts       by index, the position of a line that was unfolded from within an input line
    remainders  the parts that hold the fields which followed an unfolded stack trace
    tags        by index, the severity of a tag such as `[ERROR]`
    severities  by index, for each line above or below PLAIN
    tagged      the lines whose severity comes from nothing but a tag such as `[ERROR]`
    anchors     by index, the offset of the alarm in a long line
    """

    def __init__(
        self, runs: Iterable[tuple[int, bytes]], stamp: re.Pattern[str] | None, show_stamps: bool = False
    ) -> None:
        self.numbers: list[int] = []
        self.texts: list[str] = []
        for first, raw in runs:
            lines = clean(raw.decode("utf-8", "replace")).split("\n")[:-1]
            self.numbers += range(first, first + len(lines))
            self.texts += lines
        self.remainders: set[int] = set()
        self.parts: dict[int, int] = {}
        self.part_counts: dict[int, int] = {}
        if any(is_folded(text) for text in self.texts if "\\n" in text):
            self._unfold()
        self.bodies = self.stamped = self.texts
        if stamp:
            self.bodies = peel_all(self.texts, stamp)
            self.texts = self.texts if show_stamps else self.bodies
        self.severities: dict[int, int] = {}
        self.tagged: set[int] = set()
        self.anchors: dict[int, int] = {}
        self.names_sources = names_sources(self.bodies)
        self.bodies, self.tags = strip_prefixes(self.bodies, self.names_sources)
        starts = [body[:REACH] for body in self.bodies]
        self._joined = "\n" + "\n".join(starts) + "\n"
        self._starts = list(accumulate([len(start) + 1 for start in starts], initial=0))
        self._encoded = b"\n".join([b"", *map(str.encode, self.bodies), b""])
        self._judge()

    def __len__(self) -> int:
        return len(self.bodies)

    def find(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Each line whose body, after its indentation, starts with the pattern. None if that is empty."""
        if not pattern:
            return
        for match in re.finditer(rf"\n[ \t]*+(?:{pattern})", self._joined, re.MULTILINE):
            yield bisect_right(self._starts, match.start()) - 1, match

    def find_roles(self, patterns: dict[str, str]) -> Iterator[tuple[int, str, str, str | None]]:
        """`find` for several patterns in one pass: (index, the first role that fits, what its pattern
        matched, the pattern's own group if one took part)."""
        either = "|".join(f"(?P<{role}>{pattern})" for role, pattern in patterns.items() if pattern)
        for index, match in self.find(either):
            whole, *inner = (group for group in match.groups() if group is not None)
            yield index, match.lastgroup or "", whole, inner[0] if inner else None

    def words(self, finder: WordFinder) -> set[str]:
        """Those of the finder's words that occur."""
        return finder.present(self._encoded)

    def holding(self, words: Iterable[str]) -> list[int]:
        """The indices of the lines that hold one of a few literal words."""
        found = set()
        for word in words:
            offset = self._joined.find(word)
            while offset >= 0:
                index = bisect_right(self._starts, offset - 1) - 1
                found.add(index)
                offset = self._joined.find(word, self._starts[index + 1])
        return sorted(found)

    def short_lines(self) -> dict[int, str]:
        """By number, the lines that take fewer bytes than a gap marker."""
        return {line: text for line, text in zip(self.numbers, self.texts, strict=True) if len(text) < _SHORT}

    def follows(self, index: int) -> bool:
        """Whether the line exists and comes directly after the one before it."""
        return 0 < index < len(self.numbers) and self.numbers[index] - self.numbers[index - 1] <= 1

    def indent(self, index: int) -> int:
        body = self.bodies[index]
        width = len(body) - len(body.lstrip())
        return width + 3 * body.count("\t", 0, width)

    def _unfold(self) -> None:
        numbers: list[int] = []
        texts: list[str] = []
        for number, text in zip(self.numbers, self.texts, strict=True):
            lines = [text]
            if "\\n" not in text:
                pass
            elif (output := go_test_output(text)) is not None:
                lines = [output]
            elif len(self.part_counts) < _MOST_UNFOLDED and (unfolded := unfold_stack(text)):
                lines, remainder = unfolded
                if remainder:
                    self.remainders.add(len(texts) + len(lines))
                    lines.append(remainder)
                self.part_counts[number] = len(lines)
                self.parts.update((len(texts) + part, part) for part in range(len(lines)))
            numbers += [number] * len(lines)
            texts += lines
        self.numbers, self.texts = numbers, texts

    def _judge(self) -> None:
        block = self._encoded
        index, counted = -1, 0
        judged: dict[str, int] = {}
        for start, _, _ in alarm_spans(block, alarm_finder()):
            index += block.count(b"\n", counted, start)
            counted = start
            twin = judged.setdefault(self.texts[index], index)
            if twin != index:
                level = self.severities.get(twin, PLAIN)
                if twin in self.anchors:
                    self.anchors[index] = self.anchors[twin]
            else:
                level = severity(self.bodies[index])
                if len(self.texts[index]) > REACH // 3 and level != ROUTINE:
                    level = self._judge_long(index, level)
            if level != PLAIN:
                self.severities[index] = level
        for index, tag in self.tags.items():
            own = self.severities.get(index, PLAIN)
            if tag == LOGGED and own < LOGGED and any(map(str.isalnum, self.bodies[index])):
                self.severities[index] = LOGGED
                if own <= WARNING:
                    self.tagged.add(index)
            elif tag == WARNING and own != ROUTINE and self.bodies[index].strip():
                self.severities[index] = SUSPECT if own >= LOGGED else WARNING
            elif tag == PLAIN and SUSPECT <= own < ERROR:
                self.severities[index] = SUSPECT if own == LOGGED else PLAIN

    def _judge_long(self, index: int, level: int) -> int:
        """A long line may hold its error anywhere, and is clipped around the worst."""
        text = self.texts[index]
        if self.bodies[index].startswith('{"'):  # a log event, whose level is the last word on it
            self.anchors[index] = max(text.find(key) for key in ('"msg":', '"message":', '"event":'))
            return level
        data = text.encode()
        judged: set[bytes] = set()
        for _, start, _ in alarm_finder().find(data.lower()):
            offset = None
            if start < REACH and level > WARNING and index not in self.anchors:
                offset = start
            elif start >= REACH // 2 and data[start : start + 8] not in judged:
                judged.add(data[start : start + 8])
                local = severity(data[start - 24 : start + 120].decode("utf-8", "ignore"))
                if local > max(level, WARNING):
                    level, offset = local, start
            if offset is not None:
                self.anchors[index] = len(data[:offset].decode("utf-8", "ignore"))
            if len(judged) > _MOST_ALARMS_IN_A_LINE:
                break
        return level
