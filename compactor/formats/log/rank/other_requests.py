"""What the user asked for: the lines of a `--focus`, and none that a `--baseline` has too."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from itertools import compress

from compactor.failures.causes import without_digits, without_numbers
from compactor.formats.log.parse.finding_record import core_lines
from compactor.formats.log.parse.parse import landmarks
from compactor.formats.log.scan.event_wrappers import unwrapped
from compactor.formats.log.scan.levels import LOGGED
from compactor.formats.log.scan.lines import LogLines, stamp_of
from compactor.model import CAUSE, CONTEXT, EVIDENCE, VERDICT
from compactor.reading.unwrap import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.rank.picks import Picks
    from compactor.matching.focus import Focus
    from compactor.reading.stream import Stream

_MOST_MATCHES = 800
_MOST_WITH_NEIGHBOURS = 10
_LEADING_MATCHES = 3
_LEAST_MATCH = 0.5
_MOST_BASELINE_LINES = 200_000
_REASON = "for the focus"
_VARYING_BYTES = bytes(set(range(256)) - set(b"\nghijklmnopqrstuvwyzGHIJKLMNOPQRSUVWXY"))


def focused_lines(parse: Parse, focus: Focus) -> list[int]:
    """The best first, and among equals the errors, so that of a thousand matches the failed one is shown."""
    scores = list(map(focus.score, parse.scan.log.texts))
    least = max(_LEAST_MATCH, max(scores, default=0) / 2)
    matches = [index for index, score in enumerate(scores) if score >= least]
    matches.sort(key=lambda index: (-scores[index], parse.structure.severity(index) < LOGGED))
    return matches[:_MOST_MATCHES]


def findings_at(parse: Parse, lines: list[int]) -> dict[int, LogFinding]:
    """By index, for those of the lines that lie in a finding, or name its test once more."""
    recapped = {found.recap: found for found in parse.findings}
    return {index: found for index in lines if (found := parse.finding_at(index) or recapped.get(index))}


def add_focus(parse: Parse, picks: Picks, focus: Focus, matches: list[int]) -> None:
    log = parse.scan.log
    for _, first, last in focus.places:
        lines = range(bisect_left(log.numbers, first), bisect_right(log.numbers, last))
        for nth, index in enumerate(lines[:_MOST_MATCHES]):
            picks.add([index], VERDICT, 1 / (nth + 1), _REASON, states_error=True, by_size=False)
    holding = findings_at(parse, matches)
    seen: Counter[str] = Counter()
    for nth, index in enumerate(matches):
        shape = without_digits(log.bodies[index])
        rank = VERDICT if nth < _LEADING_MATCHES else EVIDENCE if seen[shape] else CAUSE
        seen[shape] += 1
        found = holding.get(index)
        core = (
            picks.add(core_lines(parse.structure, found), CONTEXT, 0, _REASON, states_error=True)
            if found
            else None
        )
        pick = picks.add([index], rank, 1 / (nth + 1), _REASON, needs=core, states_error=True, by_size=False)
        for near in (index + 1, index - 1, index + 2) if nth < _MOST_WITH_NEIGHBOURS else ():
            if 0 <= near < len(log) and log.bodies[near] and near not in picks:
                picks.add([near], CONTEXT, 1 / (nth + 1), _REASON, needs=pick)


class Baseline:
    """A passing run's lines, which are background when the failing run has them too."""

    def __init__(self, stream: Stream, log: LogLines, asked: Iterable[int]) -> None:
        """Only the lines at the indexes `asked` will be looked up, so only lines that end alike are read."""
        self._shapes: set[int] = set()
        sample, blocks = unwrapped(stream)
        stamp, known = stamp_of(sample), landmarks()
        wanted = set(_endings("\n".join(f"{log.bodies[at]}\n{log.unstamped[at]}" for at in asked)))
        for _, block in blocks:
            if len(self._shapes) >= _MOST_BASELINE_LINES:
                break
            endings = _endings(clean(block.decode("utf-8", "replace")))
            alike = b"\n".join(compress(block.split(b"\n"), map(wanted.__contains__, endings)))
            lines = LogLines([(1, alike + b"\n")], stamp, known.carriers, known.decorations)
            self._shapes.update(map(_shape, {*lines.bodies, *lines.unstamped}))

    def holds(self, log: LogLines, index: int) -> bool:
        return _shape(log.bodies[index]) in self._shapes or _shape(log.unstamped[index]) in self._shapes


def _endings(text: str) -> list[bytes]:
    """The last letters of each line that no number, id or timestamp can hold."""
    return [
        line[-6:] for line in text.encode("utf-8", "replace").translate(None, _VARYING_BYTES).split(b"\n")
    ]


def _shape(body: str) -> int:
    # "0 failed" and "2 failed" are different news, though times and ids are not.
    words = body[:300].split()
    zeros = "".join(str(position) for position, word in enumerate(words) if word.rstrip(",;") == "0")
    return hash((without_numbers(" ".join(words)), zeros))
