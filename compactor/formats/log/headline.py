"""The facts of a log's summary line, and its main failures for CI annotations."""

from __future__ import annotations

from compactor.formats.log.anatomy import exception_in
from compactor.formats.log.severity import LOGGED, SUSPECT
from compactor.formats.log.templates import message
from compactor.model import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

_MOST_FAILURES = 10


def key_incident(incidents: list[Incident], passed: bool | None) -> Incident | None:
    """The one to name in the summary. A vague line is named only when the run is known to have failed."""
    if passed:
        return None
    least = SUSPECT if passed is False else LOGGED
    best = max(
        (found for found in incidents if found.severity >= least),
        key=lambda found: found.weight,
        default=None,
    )
    return best if best and (best.weight >= 0.3 or best.severity > LOGGED) else None


def tool_counts(survey: Survey, passed: bool | None) -> str:
    """The most telling verdict, under its tool's name: a test runner's before that of the build around it."""
    agreeing = [
        verdict
        for verdict in survey.marks.verdicts.values()
        if verdict.counts
        and verdict.quote
        and verdict.passed == bool(passed)
        and survey.job.weights[verdict.index] == 1
    ]
    if not agreeing:
        return ""
    best = max(
        agreeing,
        key=lambda verdict: (
            bool(verdict.tool and not verdict.tool.drives),
            any(map(str.isdigit, verdict.quote)) or "/" in verdict.quote,
            bool(verdict.tool),
            verdict.index,
        ),
    )
    if not best.tool:
        return message(best.quote)
    # One package's or crate's totals must not pass for the whole run's.
    others = sum(
        verdict.tool is best.tool
        and verdict.quote != best.quote
        and verdict.index < best.index - 3
        and verdict.quote[:4] not in ("FAIL", "PASS")
        for verdict in agreeing
    )
    return f"{best.tool.name}: {best.quote}" + (f" (last of {others + 1})" if others else "")


def error_facts(survey: Survey, incident: Incident, is_traceback: bool) -> list[str]:
    """The error, and then the test or the place."""
    log = survey.log
    said = _said(survey, incident.message)
    if incident.titled and incident.message != incident.head:
        return [said, _title(survey, incident)]
    place = survey.places.place(incident.where) if incident.where is not None else None
    where = f"at {place}" if place and str(place) not in said else ""
    outer = exception_in(log.bodies[incident.head]) if incident.message != incident.head else ""
    return [said, where, f"under {outer}" if is_traceback and outer else ""]


def step_facts(survey: Survey) -> list[str]:
    steps = survey.job.failed
    if not steps:
        return []
    step = steps[0]
    count = (
        f"{len(steps)} steps failed, first " if sum(bool(failed.marks) for failed in steps) > 1 else "step "
    )
    code = f"exit code {step.exit_code}" if step.exit_code else ""
    name = step.name if len(step.name) <= 40 else step.name[:37] + "..."
    return [", ".join(filter(None, (name and f'{count}"{name}"', code)))]


def failures(survey: Survey, incidents: list[Incident]) -> list[Failure]:
    serious = [found for found in incidents if found.severity >= LOGGED and found.weight >= 0.5]
    result = []
    for incident in sorted(serious, key=lambda found: -found.weight)[:_MOST_FAILURES]:
        place = survey.places.place(incident.head if incident.where is None else incident.where)
        title = _title(survey, incident) if incident.titled else ""
        result.append(
            Failure(_said(survey, incident.message), title, *((place.path, place.line) if place else ()))
        )
    return result


def _said(survey: Survey, index: int) -> str:
    log = survey.log
    anchor = log.anchors.get(index, 0)
    if anchor > 300 and not log.bodies[index].startswith("{"):
        return log.texts[index][anchor : anchor + 300]
    body = log.bodies[index]
    return (exception_in(body) or message(body)).removesuffix('"}').strip("│ ")


def _title(survey: Survey, incident: Incident) -> str:
    return survey.log.bodies[incident.head].strip("_-●* ").removesuffix(" stdout")
