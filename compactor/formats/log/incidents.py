"""Cut a log into incidents: each error, failed test, crash or warning, with the lines that belong to it."""

from __future__ import annotations

from compactor.formats.log.places import LIBRARY
from compactor.formats.log.severity import (
    ERROR,
    FATAL,
    LOGGED,
    PLAIN,
    ROUTINE,
    SUSPECT,
    WARNING,
    is_routine,
)
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.survey import Survey

_CHAINED = (
    "Caused by", "During handling of the above", "The above exception was", "Suppressed: ", "goroutine ",
    "stack backtrace:", "Stack trace:", "Stack Trace:", "Traceback (most", "created by ", "[signal ", "Current thread 0x",
    "Thread 0x", "Previous write", "Previous read", "Goroutine ", "Read at 0x", "Write at 0x", "Call Stack", "note: ",
    "help: ", "hint: ", "= note", "= help", "SUMMARY: ", "freed by thread", "previously allocated", "allocated by thread",
    "READ of size", "WRITE of size", "Direct leak", "DETAIL: ", "HINT: ", "│", "╰", "╭", "}",
)  # fmt: skip
# Lines of a source listing or a diff, and the values that an assertion compared.
QUOTED = lazy(
    r">? ?\d* *[|│]|[\^~]+(?:$| )|E(?: |$)|[-+?>](?: |$)|[-+][^-+]|--- |\+\+\+ |@@ |#  "
    r"|(?i:expected|actual|received|got|want|left|right|but (?:was|got)|diff|found|required)\b"
)
_NO_SEVERITY = ("note", "info", "Anmerkung", "In ", "required from", "required by", "recursively required")
_LINT_ERROR = lazy(r"[EF]\d{3,4}\b")
_FARTHEST_HEADING = 500
_LONGEST_TRAIL = 3


class Incident:
    """
    head      the line that announces it
    start     its first line, before `head` where a stack or an instantiation leads up to it; `end` is past its last
    heading   a line far above that it needs, such as the name of the file or test
    titled    `head` is the title of one failed test or task
    """

    def __init__(self, head: int, severity: int, titled: bool) -> None:
        self.head, self.severity, self.titled = head, severity, titled
        self.start, self.end = head, head + 1
        self.heading: int | None = None
        self.located = False
        self.has_stack = False
        self.message = head
        self.where: int | None = None
        self.weight = 0.0
        self.similar = 0


def find_incidents(survey: Survey) -> list[Incident]:
    marks, places = survey.marks, survey.places
    seeds = _seeds(survey)
    incidents: list[Incident] = []
    covered = 0
    for head in sorted(seeds):
        if head < covered:
            continue
        incident = Incident(head, seeds[head], head in marks.titles or head in marks.sections)
        incident.located = head in places.diagnostics or head + 1 in places.arrows
        incident.end = _section_end(survey, head) if head in marks.sections else _end(survey, incident, seeds)
        incident.start = _start(survey, incident, covered)
        incident.has_stack = not places.frames.isdisjoint(range(incident.start, incident.end))
        incident.heading = _heading(survey, incident.start, incidents[-1] if incidents else None)
        incidents.append(incident)
        covered = incident.end
    return incidents


def _seeds(survey: Survey) -> dict[int, int]:
    log, marks, places = survey.log, survey.marks, survey.places
    seeds = {index: level for index, level in log.severities.items() if level > PLAIN}
    for index, (has_column, message) in places.diagnostics.items():
        level = log.severities.get(index, PLAIN)
        if message.startswith(_NO_SEVERITY) or level == ROUTINE:
            seeds.pop(index, None)
        elif index in log.tagged or _LINT_ERROR.match(message):
            seeds[index] = ERROR
        elif level in (PLAIN, SUSPECT):
            seeds[index] = LOGGED if has_column else SUSPECT
    for index in places.arrows:
        if (
            index
            and seeds.get(index - 1) != WARNING
            and not log.bodies[index - 1].lstrip().startswith(_NO_SEVERITY)
        ):
            seeds[index - 1] = ERROR
    for index in places.frames:
        seeds.pop(index, None)
    for index in places.frames:
        # Whatever a stack hangs from is an error, whatever its words.
        if index - 1 not in places.frames and index - 2 not in places.frames and log.follows(index):
            if log.indent(index) > log.indent(index - 1) and log.bodies[index - 1].strip():
                seeds[index - 1] = max(seeds.get(index - 1, PLAIN), SUSPECT)
    seeds.update(dict.fromkeys(marks.titles | marks.sections, ERROR))
    for index in (*marks.noise, *marks.verdicts, *survey.job.settings, *survey.dropped):
        seeds.pop(index, None)
    return seeds


def _section_end(survey: Survey, head: int) -> int:
    marks = survey.marks
    for index in range(head + 1, len(survey.log)):
        verdict = marks.verdicts.get(index)
        stops = index in marks.sections or index in marks.ends or index in survey.job.boundaries
        if stops or (verdict and verdict.tool and survey.log.indent(index) <= survey.log.indent(head) + 2):
            return index
        if survey.log.texts[index].startswith("##["):
            return index
    return len(survey.log)


def _end(survey: Survey, incident: Incident, seeds: dict[int, int]) -> int:
    log, marks, places = survey.log, survey.marks, survey.places
    head = incident.head
    depth = log.indent(head)
    opener = log.bodies[head].rstrip()
    awaits_exception = "Traceback (most" in opener
    awaits_text = opener.endswith(":") and not awaits_exception
    end = head + 1
    for index in range(head + 1, len(log)):
        text = log.bodies[index].strip()
        if log.numbers[index] == log.numbers[index - 1]:  # unfolded from one line
            end = index + 1
            continue
        if not text:
            if index - end >= 2:
                break
            continue
        if (
            not log.follows(index)
            or index in survey.stops
            or (text[0] not in "|>E" and is_routine(text[:200]))
        ):
            break
        level = seeds.get(index, PLAIN)
        deeper = log.indent(index) > depth
        if incident.severity == WARNING and level > SUSPECT:
            break
        if index in places.diagnostics or index + 1 in places.arrows:
            belongs = level == PLAIN or (deeper and (incident.titled or level <= SUSPECT))
            # A note that leads up to the next error is that error's.
            belongs = belongs and not places.diagnostics.get(index, (0, ""))[1].startswith(
                ("required", "In ")
            )
        elif deeper or index in places.frames or index in marks.noise:
            belongs = True
        elif text.startswith(_CHAINED):
            belongs = incident.severity > WARNING or not text.startswith("Traceback")
        elif awaits_exception:
            belongs, awaits_exception = True, False
        elif index + 1 in places.frames and log.indent(index + 1) > log.indent(index):
            # The exception under a logged error, or the function above a frame of Go's.
            belongs = index == end and (
                index == head + 1 and level <= ERROR and incident.severity != ERROR or level == PLAIN
            )
        elif index > end:
            belongs = awaits_text and end == head + 1 and level < ERROR
        else:
            follows_on = index in log.tagged or (awaits_text and index == head + 1)
            belongs = follows_on or (bool(QUOTED.match(text)) and (level < ERROR or text[0] in "E|"))
        if not belongs:
            break
        awaits_exception = awaits_exception or text.startswith("Traceback (most")
        end = index + 1
    return end


def _start(survey: Survey, incident: Incident, floor: int) -> int:
    """Back over what leads up to the head: Python's frames, or a C++ instantiation."""
    log, places = survey.log, survey.places
    start = index = incident.head
    in_library = incident.located and places.owner(incident.head) == LIBRARY
    while index > floor and log.follows(index) and start - index < _LONGEST_TRAIL:
        index -= 1
        if index in survey.stops:
            break
        if (index in places.frames and incident.severity >= ERROR) or (
            in_library and index in places.diagnostics
        ):
            start = index
        elif not log.bodies[index].startswith((" ", ">")):
            break
    return start


def _heading(survey: Survey, start: int, previous: Incident | None) -> int | None:
    """The nearest line above that is less indented, as a linter's file name is."""
    log = survey.log
    depth = log.indent(start)
    if not depth or start in survey.marks.titles or log.severities.get(start) == FATAL:
        return None
    for index in range(start - 1, max(-1, start - _FARTHEST_HEADING), -1):
        if previous and index == previous.start and log.indent(index) == depth:
            return previous.heading
        if not log.follows(index + 1) or not log.bodies[index].strip():
            return None
        if log.indent(index) < depth:
            return index if len(log.bodies[index]) < 200 and index not in survey.job.settings else None
    return None
