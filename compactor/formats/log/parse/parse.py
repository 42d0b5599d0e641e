"""The parser's result, and how it is made."""

from __future__ import annotations

from bisect import bisect_right
from operator import attrgetter

from compactor.formats.log.parse.ci_services import CI_SERVICES, CiService
from compactor.formats.log.parse.findings import find_findings
from compactor.formats.log.parse.grouping import group_by_cause
from compactor.formats.log.parse.structure import LogStructure
from compactor.formats.log.parse.test_runs import find_test_runs
from compactor.formats.log.parse.tools import all_tools
from compactor.formats.log.scan.windows import Landmarks
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.grouping import Cause
    from compactor.formats.log.parse.test_runs import TestRun
    from compactor.formats.log.parse.tools.tool import Tool
    from compactor.formats.log.scan.scan import Scan
    from compactor.options import Options

_START = attrgetter("start")


class Parse(Frozen):
    """What the records and the general shapes of errors make of one log. Findings are in input order."""

    scan: Scan
    structure: LogStructure
    test_runs: Sequence[TestRun]
    findings: Sequence[LogFinding]
    causes: Sequence[Cause]

    def exits(self) -> list[int]:
        """Where the failed steps end. Without any, the lines that give a failing exit status, and the end."""
        structure = self.structure
        if structure.steps.failed:
            return sorted({step.exit for step in structure.steps.failed})
        statuses = [index for index, one in structure.marks.verdicts.items() if one.is_exit]
        # What failed is not in a run that passed, so it may have ended where that starts.
        passing = [run.start for run in self.test_runs[-1:] if run.start and not run.failed]
        return [*sorted({*statuses, *passing}), len(self.scan.log)]

    def tallies(self) -> list[int]:
        """The lines that give a failing result, other than an exit status."""
        return sorted(
            index for index, one in self.structure.marks.verdicts.items() if not (one.passed or one.is_exit)
        )

    def finding_at(self, index: int) -> LogFinding | None:
        nth = bisect_right(self.findings, index, key=_START)
        return self.findings[nth - 1] if nth and index < self.findings[nth - 1].end else None

    def span(self, found: LogFinding) -> tuple[int, int]:
        """The finding's first and last line in the input."""
        log = self.scan.log
        first, last = min((found.start, *found.title)), max((found.end - 1, *found.title))
        while last > first and not log.bodies[last]:
            last -= 1
        return log.numbers[first], log.numbers[last]


def parse(scan: Scan, options: Options) -> Parse:
    structure = LogStructure(scan.log, options)
    runs = find_test_runs(structure)
    findings = find_findings(structure, runs)
    causes = group_by_cause(structure, findings, scan.repeats)
    return Parse(scan=scan, structure=structure, test_runs=runs, findings=findings, causes=causes)


def landmarks() -> Landmarks:
    records: list[Tool | CiService] = [*all_tools(), *CI_SERVICES]
    return Landmarks(
        carriers={sign: record.prefix for record in records if record.prefix for sign in record.signs},
        decorations=tuple(start for service in CI_SERVICES for start in service.decoration),
        steps=tuple(mark for service in CI_SERVICES for mark in service.step_marks),
        error=next(service.error for service in CI_SERVICES if service.error),
        exits=tuple(mark for service in CI_SERVICES for mark in service.exit_marks),
    )
