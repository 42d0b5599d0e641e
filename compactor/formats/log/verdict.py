"""Whether the log itself says that the run passed or failed."""

from __future__ import annotations

from itertools import pairwise

from compactor.formats.log.incidents import TRACEBACK
from compactor.formats.log.severity import ERROR, FATAL, LOGGED, SUSPECT, is_routine
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

# A program that dies says so within this many lines of the end.
_LAST_WORDS = 6
# A tool says no more than this after its verdict, tables aside. More is some other command's output.
_AFTERWORD = 12
_ENDS_THE_PROCESS = (
    "panic: ", "fatal error: ", 'Exception in thread "main"', "Fatal Python error", "thread 'main'",
    "Unhandled exception", "PHP Fatal error", "terminate called", "Segmentation fault", "Sanitizer",
    "DATA RACE", " Killed ", "core dumped",
)  # fmt: skip
# How a command-line tool gives up, as against how a logger writes its level.
_GIVES_UP = lazy(r"(?:[\w.+-]{1,40}: )?(?:[Ee]rror|fatal)(?:\[\w+\])?: |\S{1,200}: \*\*\* ")


def verdict(survey: Survey, incidents: list[Incident], is_service: bool) -> bool | None:
    job = survey.job
    if job.failed:
        return False
    verdicts = sorted(survey.marks.verdicts.values(), key=lambda found: found.index)
    last_pass = next((found for found in reversed(verdicts) if found.passed), None)
    failures = [found for found in verdicts if not found.passed]
    if job.succeeded:  # a job can be told to ignore failing tests
        return None if any(failure.tool for failure in failures) else True
    passed_at = last_pass.index if last_pass else -1
    later = [
        incident for incident in incidents if incident.head > passed_at and job.weights[incident.head] == 1
    ]
    # Where a service marks every failed step and has marked none, the job went on whatever it printed.
    failed = None if job.finished else False

    if failures and last_pass and last_pass.tool and passed_at > failures[-1].index:
        if not any(failure.tool or failure.counts for failure in failures):
            failures = []  # the exit statuses of programs that passing tests ran
        elif last_pass.tool.drives and all(failure.tool is not last_pass.tool for failure in failures):
            return None  # the build chose to ignore them
        elif not any(failure.tool for failure in failures):
            return None
    if failures or any(_is_failure(survey, incident, is_service, bool(last_pass)) for incident in later):
        return failed
    if not last_pass or any(_is_diagnosed(incident) for incident in incidents):
        return None
    return True if _ends_quietly(survey, later, passed_at) else None


def _ends_quietly(survey: Survey, later: list[Incident], passed_at: int) -> bool:
    if any(start > passed_at for start in survey.marks.starts):
        return False
    if survey.job.finished:
        return not any(found.severity >= LOGGED for found in later)
    if any(found.severity >= SUSPECT for found in later):
        return False
    warned = {index for found in later for index in range(found.start, found.end)}
    after = [
        body.strip()
        for index, body in enumerate(survey.log.bodies)
        if index > passed_at and index not in warned
    ]
    prose = [text for text in after if any(map(str.isalpha, text)) and "  " not in text and "|" not in text]
    prose = [text for text in prose if not is_routine(text[:200])]
    return len(prose) <= _AFTERWORD and not any(text.startswith(("+ ", "$ ")) for text in prose)


def _is_failure(survey: Survey, incident: Incident, is_service: bool, after_pass: bool) -> bool:
    log = survey.log
    head = log.bodies[incident.head][:200]
    if not is_service and (incident.titled or _is_diagnosed(incident)):
        return True
    if not is_service and _GIVES_UP.match(head) and not incident.similar and not incident.has_stack:
        return True
    after = [body for body in log.bodies[incident.end : incident.end + 60] if body.strip()]
    if is_service and log.names_sources and len(after) > _LAST_WORDS:
        return False  # one process of several died, and the others went on
    if incident.severity == FATAL and (after_pass or any(sign in head for sign in _ENDS_THE_PROCESS)):
        return True
    if head.lstrip().startswith(TRACEBACK) and not incident.similar and _leaves_the_script(survey, incident):
        return True
    if len(after) > _LAST_WORDS or len(log) - incident.end > 60:
        return False
    if is_service:
        return (incident.severity == FATAL and len(after) <= 2) or (incident.severity == ERROR and not after)
    return incident.severity >= ERROR or (
        incident.severity == LOGGED and not after and not head[:1].isdigit()
    )


def _is_diagnosed(incident: Incident) -> bool:
    return incident.located and incident.severity >= ERROR and not incident.has_stack


def _leaves_the_script(survey: Survey, incident: Incident) -> bool:
    """A traceback starts where its exception was caught. One that starts at the top of a script was not."""
    lines = survey.log.bodies[incident.head : incident.end]
    return any(TRACEBACK in line and below.endswith("in <module>") for line, below in pairwise(lines))
