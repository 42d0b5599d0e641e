"""Read a log or a traceback."""

from __future__ import annotations

from bisect import bisect_left

from compactor.formats.log import headline
from compactor.formats.log.excerpt import Excerpt
from compactor.formats.log.grouping import weigh_incidents
from compactor.formats.log.incidents import find_incidents
from compactor.formats.log.ranking import Ranking
from compactor.formats.log.service import Census, looks_like_service
from compactor.formats.log.severity import ERROR, LOGGED, ROUTINE, WARNING
from compactor.formats.log.skim import Skim
from compactor.formats.log.survey import Survey
from compactor.formats.log.verdict import verdict
from compactor.model import Report, counted
from compactor.outcome import outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.baseline import Baseline
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.service import Template
    from compactor.options import Options
    from compactor.reading.stream import Stream

# With its summary and a pointer, a passing run says all that it has to say in this many bytes.
_PASSING_CEILING = 1_150
_COMMONEST = 6
_RAREST = 12


def read(stream: Stream, options: Options) -> Report:
    return read_as(options.type if options.type in ("log", "traceback") else "auto", stream, options)


def read_as(type: str, stream: Stream, options: Options) -> Report:
    """`type` is what to call the input; with `auto`, one that shows no sign of being a log is text."""
    census = Census(stream.sample) if looks_like_service(stream.sample) else None
    skim = Skim(stream, options, census)
    templates = census.families() if census else []
    rare = [template for template in templates if template.count * 200 <= stream.line_count][-_RAREST:]
    skim.include((template.number, template.raw) for template in templates[:_COMMONEST] + rare)
    log = Excerpt(skim.runs, stream.sample.stamp, show_stamps=census is not None)
    survey = Survey(log, options)
    if survey.job.service or any(found.tool for found in survey.marks.verdicts.values()):
        census = None
    incidents = find_incidents(survey)
    baseline = _baseline(options)
    weigh_incidents(survey, incidents, skim.repeats, baseline)
    said = verdict(survey, incidents, census is not None)
    passed = outcome(stream.source, said, "log")
    if census and said is None and passed:
        passed = None  # a service that exits cleanly may still have logged the fault that is being looked for
    key = headline.key_incident(incidents, passed)

    ranking = Ranking(survey, baseline)
    ranking.add_incidents(_worth_showing(incidents, passed), key)
    ranking.add_verdicts(passed)
    ranking.add_steps(incidents, passed)
    ranking.add_news()
    if census:
        _add_templates(ranking, log, templates, rare)
    if options.focus:
        ranking.add_focus(options.focus)

    is_traceback = bool(key and key.has_stack and not census and not _has_runner(survey))
    errors = headline.error_facts(survey, key, is_traceback) if key else []
    if census:
        levels, span = census.facts(stream.line_count)
        facts = [levels, *errors[:1], span]
    else:
        facts = [headline.tool_counts(survey, passed), *errors, *headline.step_facts(survey)]
    asked = options.focus or (options.rules and options.rules.keep)
    report = Report(
        "traceback" if is_traceback else "log",
        facts if any(facts) else [f"log: {counted(stream.line_count, 'line')}"],
        ranking.pieces(skim.capped or bool(census and census.capped), 0.15 if passed else 0),
        verdict=said,
        glue={number: text for number, text in zip(log.numbers, log.texts, strict=True) if len(text) < 20},
        ceiling=_PASSING_CEILING if passed and not asked else None,
        failures=[] if passed else headline.failures(survey, incidents),
    )
    report.parts = log.part_counts
    if type == "text" or (type == "auto" and not (census or said is not None or _is_log(survey, incidents))):
        from compactor.formats.text.plain import as_text

        return as_text(report, log, stream.line_count)
    return report


def _baseline(options: Options) -> Baseline | None:
    if not options.baseline:
        return None
    from compactor.formats.log.baseline import Baseline

    return Baseline(options.baseline())


def _worth_showing(incidents: list[Incident], passed: bool | None) -> list[Incident]:
    """Of a passing run, its warnings, and no more than a hint of the errors that its tests provoked."""
    if passed:
        for incident in incidents:
            incident.weight = (
                incident.weight * 2.2 if incident.severity == WARNING else min(incident.weight, 0.9) * 0.25
            )
    return incidents


def _add_templates(ranking: Ranking, log: Excerpt, templates: list[Template], rare: list[Template]) -> None:
    # Where hundreds of lines are each one of a kind, being rare says little.
    surprise = 0.55 if sum(template.count <= 2 for template in templates) <= 3 * _RAREST else 0.2
    scored = [(template, 0.5 * 0.92**nth) for nth, template in enumerate(templates[:_COMMONEST])]
    for template, score in scored + [(template, surprise) for template in rare]:
        index = bisect_left(log.numbers, template.number)
        if not ranking.explains(index):
            ranking.offer(index, score, template.count - 1)


def _has_runner(survey: Survey) -> bool:
    return bool(survey.job.service or survey.marks.sections) or any(
        found.counts for found in survey.marks.verdicts.values()
    )


def _is_log(survey: Survey, incidents: list[Incident]) -> bool:
    """Text can hold an error line too. A log has more to show for itself."""
    if _has_runner(survey) or survey.marks.starts or ROUTINE in survey.log.severities.values():
        return True
    if survey.log.stamped is not survey.log.bodies and survey.log.stamped[:3] != survey.log.bodies[:3]:
        return True
    clear = [found for found in incidents if found.severity in (WARNING, LOGGED) or found.severity >= ERROR]
    return len(clear) >= 3 or any(found.has_stack or found.located for found in clear)
