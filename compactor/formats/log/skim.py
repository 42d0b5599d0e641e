"""Narrow a log of any size to bounded windows: both ends, and the surroundings of each new alarm."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque

from compactor.formats.log.alarms import alarm_spans, around
from compactor.formats.log.severity import ERROR, FATAL, LOGGED, SUSPECT, WARNING, logged_level, severity
from compactor.formats.log.templates import DIGITS
from compactor.formats.log.words import SKIMMED
from compactor.patterns import WordFinder, lazy
from compactor.reading.unwrap import peel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from compactor.options import Options
    from compactor.reading.stream import Stream

_HEAD_BYTES = 500_000
_TAIL_BYTES = 700_000
# Lines cost more to read than bytes do, so ends made of very short lines are cut sooner.
_BYTES_PER_LINE = 40
_MARK = FATAL + 1  # the "severity" of a CI service's own line, or of one that answers the focus
_DECLARED = FATAL + 2  # that of a line whose own level is FATAL
_MARKS = ("##[group]run ", "##[section]starting", "[pipeline] { (", "##[error]", 'the command "')
_EXITS = (b"Process completed with exit", b'" exited with 1', b"marked build as failure")
_BLOCKS_AT_EXITS = 2
# By severity: how many lines are kept with their surroundings, how far those reach in bytes, and how
# many more lines are kept alone. One allowance each, so that no flood of errors crowds out a crash.
_ALLOWANCES = {
    WARNING: (0, 0, 100),
    SUSPECT: (20, 600, 200),
    LOGGED: (30, 2_000, 400),
    ERROR: (40, 3_000, 600),
    FATAL: (20, 3_000, 300),
    _MARK: (20, 2_000, 400),
    _DECLARED: (10, 2_000, 300),
}
_VARIANTS = 3
_LOOK_ALIKES = 5
_MOST_SHAPES = 40_000
_LONGEST_ALONE = 4_000
_CRASH_WORDS = lazy(rb"FATAL|CRITICAL|[Ff]atal|panic|Segmentation|Killed|Traceback")


class Skim:
    """
    runs     (first line's number, whole raw lines), in order and without overlap
    repeats  by the number of a kept line, how many lines like it were not kept
    capped   some alarming lines were neither kept nor counted
    """

    def __init__(self, stream: Stream, options: Options, census: Callable[[int, bytes], None] | None) -> None:
        self.runs: list[tuple[int, bytes]] = []
        self.repeats: dict[int, int] = {}
        self.capped = False
        self._stamp, self._focus, self._rules = stream.sample.stamp, options.focus, options.rules
        self._kept: dict[bytes, _Shape] = {}
        self._looks: dict[bytes, int] = {}
        self._spent = dict.fromkeys(_ALLOWANCES, 0)
        self._finder: WordFinder | None = None
        self._reach_ahead = 0
        self._kept_until = 0
        self._previous = b""
        self._read(stream.blocks(), census)

    def include(self, lines: Iterable[tuple[int, bytes]]) -> None:
        """Add single lines, unless a run holds them."""
        for number, raw in lines:
            position = bisect_right(self.runs, number, key=lambda run: run[0])
            first, before = self.runs[position - 1]
            if number >= first + before.count(b"\n"):
                self.runs.insert(position, (number, raw + b"\n"))

    def _read(self, blocks: Iterable[tuple[int, bytes]], census: Callable[[int, bytes], None] | None) -> None:
        head_size, spare_blocks, exits = 0, _BLOCKS_AT_EXITS, False
        tail: deque[tuple[int, bytes]] = deque()
        for first, block in blocks:
            if census:
                census(first, block)
            if max(head_size, first * _BYTES_PER_LINE // 2) < _HEAD_BYTES:
                head_size += len(block)
                self._keep(first, block)
                continue
            tail.append((first, block))
            while len(tail) > 2 and (
                sum(len(later) for _, later in tail) - len(tail[0][1]) > _TAIL_BYTES
                or (first - tail[1][0]) * _BYTES_PER_LINE > _TAIL_BYTES
            ):
                oldest = tail.popleft()
                # What leads up to a step's exit is kept whole, however spent the allowances are.
                exited, exits = exits, bool(spare_blocks) and any(mark in tail[0][1] for mark in _EXITS)
                if spare_blocks and (exited or exits):
                    spare_blocks -= 1
                    self._keep(*oldest)
                else:
                    self._narrow(*oldest)
        for first, block in tail:
            self._keep(first, block)
        self._looks.clear()

    def _keep(self, first: int, lines: bytes) -> None:
        if first < self._kept_until:
            lines = b"".join(lines.split(b"\n", self._kept_until - first)[self._kept_until - first :])
            first = self._kept_until
        if lines:
            self.runs.append((first, lines))
            self._kept_until = first + lines.count(b"\n")

    def _narrow(self, first: int, block: bytes) -> None:
        if self._finder is None:
            wanted = self._focus.phrases + self._focus.terms if self._focus else []
            self._finder = WordFinder((*SKIMMED, *_MARKS, *wanted))
        covered = block.find(b"\n", min(self._reach_ahead, len(block) - 1)) if self._reach_ahead > 0 else -1
        self._keep(first, block[: covered + 1])
        self._reach_ahead -= len(block)
        number, counted = first, 0
        for start, end, word in alarm_spans(block, self._finder):
            shape = block[start:end].translate(None, DIGITS)[:400]
            known = self._kept.get(shape)
            if known:
                if not known.is_new_variant(block[word:end]):
                    self.repeats[known.line] = self.repeats.get(known.line, 0) + (start > covered)
                    continue
            elif not self._looks_new(block[max(start, word - 12) : min(end, word + 36)], shape):
                continue
            reach = self._reach(block[start:end], word - start)
            if reach is None:
                continue
            number += block.count(b"\n", counted, start)
            counted = start
            self._kept.setdefault(shape, _Shape(number, block[word:end]))
            if not reach and end - start > _LONGEST_ALONE:
                self._keep(number, around(block[start:end], word - start).encode() + b" [...]\n")
                continue
            if reach > start and self._previous:
                before = self._previous[self._previous.find(b"\n", start - reach) + 1 :]
                self._keep(first - before.count(b"\n"), before)
            since = block.rfind(b"\n", 0, max(0, start - reach)) + 1
            until = block.find(b"\n", min(end + reach, len(block) - 1))
            self._keep(number - block.count(b"\n", since, start), block[since : until + 1])
            covered = max(covered, until)
            self._reach_ahead = max(self._reach_ahead, end + reach - len(block))
        self._previous = block

    def _looks_new(self, vicinity: bytes, shape: bytes) -> bool:
        """A cheap test that spares judging each of a million lines which differ only in a name."""
        key = vicinity.translate(None, DIGITS)
        looks = self._looks.get(key, 0)
        if looks < _LOOK_ALIKES and (looks or len(self._looks) < _MOST_SHAPES):
            self._looks[key] = looks + 1
            return True
        self.capped = True
        return not looks and _CRASH_WORDS.search(shape) is not None

    def _reach(self, line: bytes, word: int) -> int | None:
        """How many bytes around the line to keep; None if not even the line."""
        text = peel(around(line, word), self._stamp)
        if self._rules and self._rules.drops(text):
            return None
        marked = text.lower().startswith(_MARKS) or (self._focus and self._focus.score(text) >= 1)
        level = _MARK if marked else severity(text)
        if level == FATAL and logged_level(text) == FATAL:
            level = _DECLARED
        if level not in _ALLOWANCES:
            return None
        windows, reach, alone = _ALLOWANCES[level]
        self._spent[level] += 1
        if self._spent[level] <= windows:
            return reach
        if self._spent[level] <= windows + alone:
            return 0
        self.capped = True
        return None


class _Shape:
    """Lines that are the same but for their digits. A few variants are kept, since 404 is not 500."""

    def __init__(self, line: int, text: bytes) -> None:
        self.line = line
        self._variants = {text[:200]}

    def is_new_variant(self, text: bytes) -> bool:
        if len(self._variants) >= _VARIANTS or text[:200] in self._variants:
            return False
        self._variants.add(text[:200])
        return True
