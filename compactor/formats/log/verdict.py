"""Whether the log itself says that the run passed or failed."""

from __future__ import annotations

from compactor.formats.log.severity import ERROR, FATAL, LOGGED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

# A program that dies says so within this many lines of the end.
_LAST_WORDS = 6
_ENDS_THE_PROCESS = (
    "panic: ", "fatal error: ", 'Exception in thread "main"', "Fatal Python error", "thread 'main'", "Unhandled exception",
    "PHP Fatal error", "terminate called", "Segmentation fault", "Sanitizer",
)  # fmt: skip


def verdict(survey: Survey, incidents: list[Incident], is_service: bool) -> bool | None:
    job = survey.job
    if job.failed or job.succeeded:
        return job.succeeded
    verdicts = sorted(survey.marks.verdicts.values(), key=lambda verdict: verdict.index)
    passes = [verdict for verdict in verdicts if verdict.passed]
    failures = [verdict for verdict in verdicts if not verdict.passed]
    last_pass = passes[-1].index if passes else -1
    later = [incident for incident in incidents if incident.head > last_pass]
    # A service that marks every failed step has marked none.
    failed = None if job.finished else False

    if failures:
        last = passes[-1] if passes else None
        overruled = last and last.tool and last.index > failures[-1].index
        if last and overruled and all(not failure.tool for failure in failures):
            # Only the tool's own words are sure: the others may be what its tests printed.
            return (
                None if any(failure.counts for failure in failures) else _after_pass(survey, later, last_pass)
            )
        if (
            last
            and overruled
            and last.tool
            and last.tool.drives
            and all(f.tool is not last.tool for f in failures)
        ):
            return None
        return failed
    if any(_is_failure(survey, incident, is_service, bool(passes)) for incident in later):
        return failed
    if not passes or any(incident.titled or _is_diagnosed(incident) for incident in incidents):
        return None
    return _after_pass(survey, later, last_pass)


def _after_pass(survey: Survey, later: list[Incident], last_pass: int) -> bool | None:
    unfinished = any(start > last_pass for start in survey.marks.starts)
    doubt = any(incident.severity >= LOGGED and survey.job.weights[incident.head] > 0.5 for incident in later)
    return None if unfinished or doubt else True


def _is_failure(survey: Survey, incident: Incident, is_service: bool, after_pass: bool) -> bool:
    log = survey.log
    head = log.bodies[incident.head]
    if incident.titled or _is_diagnosed(incident):
        return not is_service
    if incident.severity == FATAL and any(sign in head[:200] for sign in _ENDS_THE_PROCESS):
        return True
    after = [body for body in log.bodies[incident.end : incident.end + 60] if body.strip()]
    if len(after) > _LAST_WORDS or len(log) - incident.end > 60:
        return incident.severity == FATAL and after_pass
    if is_service:
        return (incident.severity == FATAL and len(after) <= 2) or (incident.severity == ERROR and not after)
    return incident.severity >= ERROR or (
        incident.severity == LOGGED and not after and not head[:1].isdigit()
    )


def _is_diagnosed(incident: Incident) -> bool:
    return incident.located and incident.severity >= ERROR
