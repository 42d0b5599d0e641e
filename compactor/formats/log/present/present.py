"""Turn a ranking into the report that the selector and the renderer take."""

from __future__ import annotations

from functools import partial

from compactor.formats.log.parse.finding_record import TEST
from compactor.formats.log.present.quotes import Quotes
from compactor.formats.log.present.summary import run_facts, statement
from compactor.model import Finding, Report, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.grouping import Cause
    from compactor.formats.log.rank.rank import Ranking
    from compactor.options import Options
    from compactor.render.grouped import GroupList


def present(ranking: Ranking, options: Options) -> Report:
    quotes, line_count = Quotes(ranking, options), ranking.parse.scan.line_count
    if ranking.is_text:
        facts = [
            f"text: {counted(line_count, 'line')}",
            ranking.text_error.said if ranking.text_error else "",
        ]
        return Report("text", facts, quotes.pieces, glue=quotes.glue())
    is_traceback = _is_traceback(ranking)
    report = Report(
        options.type if options.type in ("log", "traceback") else "traceback" if is_traceback else "log",
        () if ranking.events else run_facts(ranking, is_traceback),
        quotes.pieces,
        verdict=ranking.verdict,
        glue=quotes.glue(),
        findings=partial(_findings, ranking),
        explain=partial(_explain, ranking),
        takes_lines=True,
    )
    if ranking.events:
        from compactor.formats.log.present.event_lists import EventListPieces

        events = EventListPieces(ranking.parse, ranking.events)
        report.facts, report.findings = list(filter(None, events.facts())), events.findings
        report.pieces += events.pieces
        _lay_out_lists(report, events.lists)
    elif ranking.lists:
        from compactor.formats.log.present.cause_lists import CauseListPieces

        causes = CauseListPieces(ranking, ranking.lists, options.workspace)
        report.pieces += causes.pieces
        _lay_out_lists(report, causes.lists)
    else:
        numbers = ranking.parse.scan.log.numbers
        report.cause_lines = frozenset(numbers[one.example.message[0]] for one in ranking.failures)
    return report


def _lay_out_lists(report: Report, lists: Sequence[GroupList]) -> None:
    from compactor.render.grouped import GroupedLayout

    report.layout = lambda report, frame: GroupedLayout(report, frame, lists)


def _is_traceback(ranking: Ranking) -> bool:
    """Whether its main event is a stack trace, outside any job or test run."""
    structure, key = ranking.parse.structure, ranking.key
    has_runner = structure.steps.service or structure.marks.sections
    has_totals = any(not one.is_exit for one in structure.marks.verdicts.values())
    return bool(
        key and key.example.has_stack and key.example.kind != TEST and not has_runner and not has_totals
    )


def _findings(ranking: Ranking) -> list[Finding]:
    """The errors that are taken for real, then the warnings."""
    errors = [_of_cause(ranking, one.cause, one.example) for one in ranking.failures if not one.is_a_guess]
    errors.sort(key=lambda finding: not finding.new)
    listed = {one.cause for one in ranking.failures}
    warnings = [
        cause for cause in ranking.parse.causes if cause.members[0].is_warning and cause not in listed
    ]
    warnings.sort(key=lambda cause: -cause.count)
    return errors + [_of_cause(ranking, cause, cause.members[0]).replace(new=None) for cause in warnings]


def _of_cause(ranking: Ranking, cause: Cause, example: LogFinding) -> Finding:
    others = tuple(_of_one(ranking, found) for found in cause.members if found is not example)
    is_new = not ranking.comparison.new.isdisjoint(cause.members) if ranking.comparison else None
    return _of_one(ranking, example).replace(count=cause.count, others=others, new=is_new)


def _of_one(ranking: Ranking, found: LogFinding) -> Finding:
    path, line = found.place or ("", 0)
    severity = "warning" if found.is_warning else "error"
    title = found.identity if found.has_id else found.name
    said, lines = statement(ranking.parse, found), ranking.parse.span(found)
    return Finding(
        message=said,
        title=title if found.kind == TEST else "",
        path=path,
        line=line,
        severity=severity,
        lines=lines,
    )


def _explain(ranking: Ranking, number: int) -> list[str]:
    from compactor.formats.log.present.explanation import explain

    return explain(ranking, number)
