"""The runs of test runners in a log, each with its own totals."""

from __future__ import annotations

from bisect import bisect_left
from itertools import pairwise

from compactor.formats.log.parse.results import failures_in
from compactor.formats.log.parse.severity import is_routine
from compactor.matching.patterns import lazy
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.parse.marks import Verdict
    from compactor.formats.log.parse.structure import LogStructure
    from compactor.formats.log.parse.tools.tool import Tool

# A runner gives its totals in a few lines that stand together.
_TOTALS_NEARBY = 4
_LONGEST_TOTALS = 160
_STATED_TOTAL = lazy(
    r"(?im)(\d+) (?:total|examples?|runs?|tests? (?:run|completed))"
    r"|(?:Tests run|Tests|Total|out of):? +(\d+)\b(?! \w)|^Ran (\d+) test"
)
_RESULT_COUNT = lazy(r"(\d+) (?:passed|failed|errors?|passing|failing)")
_SKIPPED = lazy(
    r"(?im)(\d+) (?:skipped|skips|pending|ignored|todo|xfailed|deselected|filtered out)\b(?!:)"
    r"|(?:skipped|todo|expected failures)(?:[:=] *| (?=\d+$))(\d+)"
)


class TestRun(Frozen):
    """`failed`, `total` and `skipped` are the runner's own counts, and 0 where it gives none.

    `start` is known only if the runner marks it, or if it passed as a command of its own.
    """

    tool: Tool
    start: int | None
    end: int
    failed: int
    total: int
    skipped: int


def find_test_runs(structure: LogStructure) -> list[TestRun]:
    groups: list[tuple[Tool, list[Verdict]]] = []
    for _, verdict in sorted(structure.marks.verdicts.items()):
        if verdict.tool and verdict.tool.counts_tests:
            if groups and groups[-1][0] is verdict.tool and _goes_on(groups[-1][1], verdict):
                groups[-1][1].append(verdict)
            else:
                groups.append((verdict.tool, [verdict]))
    starts, ends = sorted(structure.marks.starts), [-1, *(verdicts[-1].index for _, verdicts in groups)]
    runs = []
    for (tool, verdicts), (earlier, end) in zip(groups, pairwise(ends), strict=True):
        own = (
            starts[bisect_left(starts, earlier) : bisect_left(starts, end)]
            if "started" in tool.patterns
            else []
        )
        runs.append(_run(structure, tool, own[-1] if own else _own_command(structure, verdicts), verdicts))
    return runs


def _own_command(structure: LogStructure, verdicts: list[Verdict]) -> int | None:
    """Where a passing run's command starts, if nothing says that the command did more, or failed."""
    span = structure.commands.span_of(verdicts[0].index)
    if not span.start or any(step.exit - 1 in span for step in structure.steps.failed):
        return None
    passing = {one.index for one in verdicts if one.passed}
    is_alone = all(index in passing for index in span if index in structure.marks.verdicts)
    return span.start if is_alone else None


def _goes_on(earlier: list[Verdict], verdict: Verdict) -> bool:
    """A further line of the same totals counts something else, and so has other words."""
    words = {_words(one) for one in earlier}
    return verdict.index - earlier[-1].index <= _TOTALS_NEARBY and _words(verdict) not in words


def _words(verdict: Verdict) -> str:
    return "".join(filter(str.isalpha, verdict.quote))[:6]


def _run(structure: LogStructure, tool: Tool, start: int | None, verdicts: list[Verdict]) -> TestRun:
    first, last = verdicts[0].index, verdicts[-1].index
    near = range(max(0, first - _TOTALS_NEARBY), min(len(structure.log), last + _TOTALS_NEARBY + 1))
    own = {one.index for one in verdicts}
    lines = (structure.content(at) for at in near if at in own or at not in structure.marks.verdicts)
    text = "\n".join(
        line
        for line in lines
        if len(line) <= _LONGEST_TOTALS
        and not (is_routine(line) or line.startswith(("Test Suites", "Test Files")))
    )
    skipped = sum(int("".join(groups)) for groups in _SKIPPED.findall(text))
    stated = [int("".join(groups)) for groups in _STATED_TOTAL.findall(text)]
    counted = sum(int(count) for one in verdicts for count in _RESULT_COUNT.findall(one.quote))
    failed = sum(failures_in(one.quote) for one in verdicts if not one.passed)
    return TestRun(
        tool=tool,
        start=start,
        end=last,
        failed=failed,
        total=max(stated, default=counted + skipped),
        skipped=skipped,
    )
