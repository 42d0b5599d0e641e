"""Read a log or a traceback."""

from __future__ import annotations

from bisect import bisect_left

from compactor.formats.log import headline
from compactor.formats.log.ci_services import without_passed_steps
from compactor.formats.log.excerpt import Excerpt
from compactor.formats.log.grouping import weigh_incidents
from compactor.formats.log.incidents import find_incidents
from compactor.formats.log.ranking import Ranking
from compactor.formats.log.service import Census, looks_like_service
from compactor.formats.log.severity import LOGGED, ROUTINE, SUSPECT
from compactor.formats.log.skim import Skim
from compactor.formats.log.survey import Survey
from compactor.formats.log.verdict import verdict
from compactor.model import Report, Unfit, counted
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
_LONGEST_GLUE = 20


def read(stream: Stream, options: Options) -> Report:
    return read_as(options.type if options.type in ("log", "traceback") else "auto", stream, options)


def read_as(type: str, stream: Stream, options: Options) -> Report:
    """`type` is what to call the input; with `auto`, one that shows no sign of being a log is text."""
    census = Census(stream.sample) if looks_like_service(stream.sample) else None
    skim = Skim(stream, options, census)
    templates = census.notable(stream.line_count) if census else []
    skim.include((template.number, template.raw) for template, _ in templates)
    runs = skim.runs if options.focus else without_passed_steps(skim.runs)
    log = Excerpt(runs, stream.sample.stamp, show_stamps=census is not None)
    survey = Survey(log, options)
    if survey.job.service or any(found.tool for found in survey.marks.verdicts.values()):
        census, templates = None, []

    incidents = find_incidents(survey)
    if type == "traceback" and not any(found.has_stack for found in incidents):
        raise Unfit
    baseline = _baseline(options)
    weigh_incidents(survey, incidents, skim.repeats, baseline)
    said = verdict(survey, incidents, is_service=census is not None)
    passed = outcome(stream.source, said, "log")
    is_log = bool(census or said is not None or _shows_signs_of_a_log(survey, incidents))
    if passed and said is None and any(found.severity >= LOGGED for found in incidents):
        passed = None  # a program that exits cleanly may still have logged the fault that is being sought
    key = headline.key_incident(incidents, passed, census is not None)

    ranking = Ranking(survey, incidents, baseline, passed)
    ranking.add_incidents(key)
    ranking.add_verdicts()
    ranking.add_fatal_lines()
    if not census or passed is False:
        ranking.add_steps()
    else:
        ranking.add_ends()
    ranking.add_news()
    _add_templates(ranking, log, templates)
    if options.focus:
        ranking.add_focus(options.focus)

    crashed = bool(key and key.has_stack and not _has_runner(survey) and (not census or passed is False))
    facts = headline.error_facts(survey, key, crashed) if key else []
    if census and not crashed:
        levels, span = census.facts(stream.line_count)
        facts = [levels, *facts[:1], span]
    else:
        if passed is False and not key:
            facts = [headline.last_words(survey)]
        facts = [headline.tool_counts(survey, passed), *facts, *headline.step_facts(survey)]
    asked = options.focus or (options.rules and options.rules.keep)
    report = Report(
        type if type != "auto" else "traceback" if crashed else "log",
        facts,
        ranking.scores.pieces(skim.capped or bool(census and census.capped)),
        verdict=said,
        glue={
            line: text for line, text in zip(log.numbers, log.texts, strict=True) if len(text) < _LONGEST_GLUE
        },
        ceiling=_PASSING_CEILING if passed and not asked else None,
        failures=[] if passed else headline.failures(survey, incidents),
    )
    report.parts = log.part_counts
    if type == "text" or (type == "auto" and not is_log):
        from compactor.formats.text.plain import as_text

        return as_text(report, log, stream.line_count)
    if not report.facts or (passed is None and not census and not crashed):
        report.facts.insert(0, f"log: {counted(stream.line_count, 'line')}")
    return report


def _baseline(options: Options) -> Baseline | None:
    if not options.baseline:
        return None
    from compactor.formats.log.baseline import Baseline

    return Baseline(options.baseline())


def _add_templates(ranking: Ranking, log: Excerpt, templates: list[tuple[Template, float]]) -> None:
    for template, score in templates:
        index = bisect_left(log.numbers, template.number)
        if index not in ranking.loose.taken:
            ranking.scores.offer(index, score, template.count - 1)


def _has_runner(survey: Survey) -> bool:
    verdicts = survey.marks.verdicts.values()
    return bool(survey.job.service or survey.marks.sections) or any(found.counts for found in verdicts)


def _shows_signs_of_a_log(survey: Survey, incidents: list[Incident]) -> bool:
    """Text can hold an error line too. A log has more to show for itself."""
    if _has_runner(survey) or survey.marks.starts or ROUTINE in survey.log.severities.values():
        return True
    if any(found.has_stack or found.located for found in incidents):
        return True
    return sum(level != SUSPECT for level in survey.log.severities.values()) >= 3
