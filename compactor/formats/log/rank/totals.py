"""Which of the tools' verdicts the summary gives, and what several runs come to together."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from compactor.formats.log.parse.failed_tests import stated_failures
from compactor.formats.log.parse.results import failures_in
from compactor.formats.log.parse.steps import FOREGROUND
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from compactor.formats.log.parse.marks import Verdict
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.parse.test_runs import TestRun

_TOTALS_NEARBY = 4
_MOST_ALIKE = 20


class Totals(Frozen):
    """The most telling verdict that agrees with the outcome: a test runner's before the build's around it.

    lines      its own, and the further totals beside it
    test_runs  all runs of its test runner in its step
    peers      how many verdicts like it the tool gave in that step, itself included
    """

    verdict: Verdict
    lines: tuple[int, ...]
    test_runs: Sequence[TestRun]
    peers: int


def leading_totals(parse: Parse, passed: bool, error: int | None) -> Totals | None:
    """Where several steps or builds failed, those of the one that holds the line `error`."""
    marks, zones = parse.structure.marks, parse.structure.steps.zones
    agreeing = [
        one
        for index, one in sorted(marks.verdicts.items())
        if one.quote and not one.is_exit and one.passed == passed and zones[index] == FOREGROUND
    ]
    of_step = [one for one in agreeing if error is None or step_of(parse, one.index) == step_of(parse, error)]
    # An unknown tool's count is no total of an error that another command printed.
    own = None if error is None else parse.structure.commands.span_of(error)
    of_step = [one for one in of_step if one.tool or own is None or one.index in own]
    # Nor is a count that row after row gives.
    rows = [one for one in of_step if not one.tool and "=" in one.quote]
    of_step = [one for one in of_step if one.tool or "=" not in one.quote or len(rows) <= _MOST_ALIKE]
    build = error is not None and bisect_right(marks.builds, error)
    of_build = [one for one in of_step if bisect_right(marks.builds, one.index) == build]
    of_command = [one for one in of_build if own and one.index in own and one.is_total]
    best = max(of_command or of_build or of_step, key=_informativeness, default=None)
    if best is None:
        return None
    near = range(best.index - _TOTALS_NEARBY, best.index + _TOTALS_NEARBY + 1)
    alike = [one for one in of_step if one.tool is best.tool and one.is_total and best.tool]
    beside = {one.index for one in alike if one.index in near and not (best.tool and best.tool.unit)}
    same = {index for index in near if index in marks.verdicts and marks.verdicts[index].tool is best.tool}
    further = marks.totals.intersection(near) | (same if best.tool and not best.tool.unit else set())
    lines = (best.index, *sorted(further - {best.index}))
    runs = [run for run in runs_in_step(parse, best.index) if run.tool is best.tool]
    quotes = {one.quote for one in alike if one.index not in beside} | {best.quote}
    return Totals(verdict=best, lines=lines, test_runs=runs, peers=len(quotes))


def stated_count(parse: Parse, totals: Totals | None, of_tests: bool) -> int:
    """How many failed tests, or how many errors, the tools say there are in that step; 0 if they do not."""
    if totals is None:
        return 0
    if of_tests:
        return stated_failures(runs_in_step(parse, totals.verdict.index))
    tool = totals.verdict.tool
    return failures_in(totals.verdict.quote) if tool and not tool.counts_tests and totals.peers == 1 else 0


def runs_in_step(parse: Parse, index: int) -> list[TestRun]:
    return [run for run in parse.test_runs if step_of(parse, run.end) == step_of(parse, index)]


def step_of(parse: Parse, index: int) -> tuple[int, int]:
    """Equal for the lines of one failed step, and for all lines of a log that has none."""
    steps = parse.structure.steps
    return steps.zones[index], bisect_left(sorted(step.exit for step in steps.failed), index)


def _informativeness(verdict: Verdict) -> tuple[int, ...]:
    tool = verdict.tool
    numbers = [int(word) for word in verdict.quote.split() if word.isdecimal() and len(word) < 12]
    runs_tests = bool(tool and not tool.drives and verdict.is_total)
    partial = bool(tool and tool.unit)
    says_much = verdict.is_total or bool(numbers)
    counts_failures = verdict.passed or failures_in(verdict.quote) > 0
    return (
        runs_tests,
        says_much,
        bool(tool),
        counts_failures,
        not partial,
        sum(numbers) * partial,
        verdict.index,
    )
