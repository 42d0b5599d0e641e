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
from compactor.formats.log.stacks import exception_in
from compactor.formats.log.templates import is_timed
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.survey import Survey

TRACEBACK = "Traceback (most recent call last)"
CHAIN_LINKS = ("During handling of the above", "The above exception was")
# Lines that go on with an error although they are not indented under it.
_CHAINED = (
    *CHAIN_LINKS, "Caused by", "Suppressed: ", "stack backtrace:", "Stack trace:", "Stack Trace:",
    "Call Stack", "goroutine ", "Goroutine ", "created by ", "[signal ", "Current thread 0x", "Thread 0x",
    "Previous write", "Previous read", "Read at 0x", "Write at 0x", "READ of size", "WRITE of size",
    "freed by thread", "previously allocated", "allocated by thread", "Direct leak", "SUMMARY: ",
    "note: ", "help: ", "hint: ", "= note", "= help", "DETAIL: ", "HINT: ", "╰", "╭", "}",
)  # fmt: skip
# Lines of a source listing or a diff, and the values that an assertion compared.
_QUOTED = lazy(
    r">? ?\d* *[|│]|[\^~]|E(?: |$)|[-+?>](?: |$)|[-+][^-+]|--- |\+\+\+ |@@ "
    r"|(?i:expected|actual|received|got|want|left|right|but (?:was|got)|diff|found|required|with)\b"
)
_NO_SEVERITY = ("note", "info", "Anmerkung", "In ", "required from", "required by", "recursively required")
_LINT_ERROR = lazy(r"[EF]\d{3,4}\b")
_FARTHEST_HEADING = 500
_LONGEST_TRAIL = 3
_LONGEST_MESSAGE = 12


class Incident:
    """
    head      the line that announces it
    start     its first line, which may lead up to `head`; `end` is past its last
    heading   a line far above that it needs, such as the name of the file or test
    titled    `head` is the title of one failed test or task
    located   it is a diagnostic, which names its file and line
    message   the line that best says what went wrong; `where` is the one that best says where
    chain     the lines that each state one exception, in the order printed
    weight    its claim on the budget; `similar` counts the incidents for which it is the example
    """

    def __init__(self, head: int, severity: int, titled: bool) -> None:
        self.head, self.severity, self.titled = head, severity, titled
        self.start, self.end = head, head + 1
        self.heading: int | None = None
        self.located = False
        self.has_stack = self.is_diff = False
        self.message = head
        self.chain: list[int] = []
        self.where: int | None = None
        self.weight = 0.0
        self.similar = 0
        self.in_baseline = False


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
        incident.is_diff = head in places.diffs
        incident.end = _section_end(survey, head) if head in marks.sections else _end(survey, incident, seeds)
        incident.start = _start(survey, incident, covered)
        incident.has_stack = not places.frames.isdisjoint(range(incident.start, incident.end))
        incident.heading = _heading(survey, incident.start, incidents[-1] if incidents else None)
        incidents.append(incident)
        covered = incident.end
    return incidents


def _seeds(survey: Survey) -> dict[int, int]:
    """By index, the severity of each line that can open an incident."""
    log, marks, places = survey.log, survey.marks, survey.places
    seeds = {index: level for index, level in log.severities.items() if level > PLAIN}
    for index, (has_column, said) in places.diagnostics.items():
        level = log.severities.get(index, PLAIN)
        if said.startswith(_NO_SEVERITY) or level == ROUTINE:
            seeds.pop(index, None)
        elif log.tags.get(index) == LOGGED or _LINT_ERROR.match(said) or said.startswith("ERROR"):
            seeds[index] = ERROR
        elif level in (PLAIN, SUSPECT):
            seeds[index] = LOGGED if has_column else SUSPECT
    for index in places.arrows - {0}:
        if seeds.get(index - 1) != WARNING and not log.bodies[index - 1].lstrip().startswith(_NO_SEVERITY):
            seeds[index - 1] = ERROR
    for index in places.frames:
        seeds.pop(index, None)
        # Whatever a stack hangs from is an error, whatever its words.
        if places.frames.isdisjoint((index - 1, index - 2)) and _has_stack_under(survey, index - 1):
            seeds[index - 1] = max(seeds.get(index - 1, PLAIN), SUSPECT)
    for index in places.diffs:
        seeds[index] = SUSPECT
    seeds.update(dict.fromkeys(marks.titles | marks.sections, ERROR))
    for index in (*marks.noise, *marks.verdicts, *survey.job.settings, *survey.dropped):
        seeds.pop(index, None)
    return seeds


def _has_stack_under(survey: Survey, index: int) -> bool:
    log = survey.log
    if index + 1 not in survey.places.frames or not log.follows(index + 1):
        return False
    return bool(log.bodies[index].strip()) and log.indent(index + 1) > log.indent(index)


def _section_end(survey: Survey, head: int) -> int:
    log, marks = survey.log, survey.marks
    for index in range(head + 1, len(log)):
        if index in marks.sections or index in marks.ends or index in survey.job.boundaries:
            return index
        verdict = marks.verdicts.get(index)
        if verdict and verdict.tool and log.indent(index) <= log.indent(head) + 2:
            return index
        if log.texts[index].startswith("##["):
            return index
    return len(log)


def _end(survey: Survey, incident: Incident, seeds: dict[int, int]) -> int:
    """Past the last line that continues the head, across up to two blank ones."""
    log = survey.log
    last = incident.head
    awaits_exception = TRACEBACK in log.bodies[last]
    for index in range(last + 1, len(log)):
        text = log.bodies[index].strip()
        if log.numbers[index] == log.numbers[index - 1]:  # unfolded from one line
            last, awaits_exception = index, False
        elif not log.follows(index) or index - last > 3 or index in survey.stops:
            break
        elif text and not (
            awaits_exception and is_timed(text.partition(": ")[0])
        ):  # another process may write in between
            level = seeds.get(index, PLAIN)
            if awaits_exception and log.indent(index) <= log.indent(incident.head) and text[0] != "╰":
                awaits_exception = False
            elif not _continues(survey, incident, index, last, level):
                break
            awaits_exception = awaits_exception or (TRACEBACK in text and index > incident.head)
            last = index
    return last + 1


def _continues(survey: Survey, incident: Incident, index: int, last: int, level: int) -> bool:
    """Whether a line of severity `level` belongs to an incident that so far ends at `last`."""
    log, places, head = survey.log, survey.places, incident.head
    text = log.bodies[index].strip()
    deeper = log.indent(index) > log.indent(head)
    if (is_routine(text[:200]) and not deeper) or (incident.severity == WARNING and level > SUSPECT):
        return False
    if incident.is_diff:
        return index not in places.diffs and (deeper or text.startswith(("+", "-", "@@", "\\ ")))
    if index in places.diffs and not incident.titled and not deeper:
        return False
    if index in places.diagnostics or index + 1 in places.arrows:
        if places.diagnostics.get(index, (False, ""))[1].startswith(("required", "In ")):
            return False  # it leads up to the next error
        return level == PLAIN or (deeper and (incident.titled or level <= SUSPECT))
    if deeper:
        return incident.titled or not (is_routine(text[:200]) or text.startswith("FAIL "))
    if index in places.frames or index in survey.marks.noise or text.startswith(_CHAINED):
        return True
    logged_above = index == head + 1 and incident.severity != ERROR
    if TRACEBACK in text:
        return logged_above or log.bodies[last].lstrip().startswith(CHAIN_LINKS)
    announces = incident.severity >= LOGGED and not incident.located and index == head + 1
    if announces and exception_in(text) and not exception_in(log.bodies[head]):
        return True  # under the line that logged it, or the test that it failed
    if _has_stack_under(survey, index):
        # An error under a logged line, or the function above a frame of Go's.
        return index == last + 1 and (logged_above or level <= SUSPECT)
    if (level <= SUSPECT or "nested exception" in text) and _stack_resumes(survey, head, index):
        return True
    if last == head and log.bodies[head].rstrip().endswith(":"):
        return index == head + 1 or level < ERROR
    if index > last + 1:
        return index in log.tagged and head in log.tags
    if " expected " in text or (log.bodies[last].endswith((":", " was")) and level < ERROR):
        return True
    if level <= SUSPECT and index - head <= _LONGEST_MESSAGE and _shares_a_block(survey, incident, index):
        return True
    if text.startswith("# "):
        return log.bodies[head].lstrip().startswith(("not ok", "# "))
    return index in log.tagged or (bool(_QUOTED.match(text)) and (level < ERROR or text[0] in "E|"))


def _shares_a_block(survey: Survey, incident: Incident, index: int) -> bool:
    """A runner indents a failure's whole message, and its first line no less than the rest."""
    log = survey.log
    indented = log.indent(index) == log.indent(incident.head) > 0
    return (
        indented and incident.severity >= LOGGED and not incident.located and not is_timed(log.bodies[index])
    )


def _stack_resumes(survey: Survey, head: int, index: int) -> bool:
    """Whether the line is part of an exception's message of several lines, after which its stack goes on."""
    log, frames = survey.log, survey.places.frames
    in_traceback = TRACEBACK in log.bodies[head]
    opening = log.bodies[head : min(head + 2, index)]
    if not in_traceback and (index - head > _LONGEST_MESSAGE or not any(map(exception_in, opening))):
        return False
    for later in range(index + 1, min(index + _LONGEST_MESSAGE, len(log))):
        if log.bodies[later].lstrip().startswith(CHAIN_LINKS):
            return in_traceback
        if later in frames or later in survey.stops or log.severities.get(later, PLAIN) >= ERROR:
            return later in frames and not in_traceback and frames.isdisjoint(range(head, index))
    return False


def _start(survey: Survey, incident: Incident, floor: int) -> int:
    """Back over what leads up to the head: Python's frames, a C++ instantiation, or a line pointed at."""
    log, places = survey.log, survey.places
    start = index = incident.head
    in_library = incident.located and places.owner(incident.head) == LIBRARY
    points_up = log.bodies[index].lstrip().startswith("^")
    while index > floor and log.follows(index) and start - index < _LONGEST_TRAIL:
        index -= 1
        body = log.bodies[index]
        if index in survey.stops or not body.strip():
            break
        if points_up:
            start, points_up = index, body.lstrip().startswith("^") or incident.head - index < 2
        elif (index in places.frames and incident.severity >= ERROR) or (
            in_library and index in places.diagnostics
        ):
            start = index
        elif not body.startswith((" ", ">")):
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
