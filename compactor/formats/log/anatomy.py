"""The parts of one incident, and what each is worth to whoever must fix it."""

from __future__ import annotations

from compactor.formats.log.incidents import QUOTED
from compactor.formats.log.places import LIBRARY, WORKSPACE
from compactor.formats.log.severity import ERROR, LOGGED, PLAIN, SUSPECT, WARNING
from compactor.formats.log.templates import template
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

_EXCEPTION = lazy(
    r"(?:[E|+] +|=> |---> |Caused by: |Suppressed: |\[cause\]: |Exception in thread \"[^\"]*\" |Unhandled exception\. )*"
    r"((?:[\w$]+(?:\.|::))*[\w$]*(?:Error|Exception|ExceptionGroup|Failure|Warning|Exit|Interrupt)\b(?::.*| \[.*| \(.*|$))"
)
_VALUES = lazy(
    r"(?i)[\W_]{0,6}(?:expected|actual|received|got|want|left|right|but\b|found|required|reason|symbol|error|message"
    r"|assert|which is|value of|to (?:be|equal|contain)|failed assert|caused by|detail|\[?param|\[sql)"
)
_GUTTER = lazy(r"(>|❱|│ ❱)? ?(\d*) *[|│](.*)")
_BARE = (
    "Traceback (most",
    "| Traceback",
    "+ Exception Group Trace",
    "| Exception Group Trace",
    "stack backtrace",
)
_LINKS = ("During handling of the above", "The above exception was")
_FAILING_STATEMENT = ("> ", "❱", "│ ❱")


def find_message(survey: Survey, incident: Incident) -> None:
    """Set `message`, the line that best says what went wrong, and `where`, the line that best says where."""
    log, places = survey.log, survey.places
    head = incident.head
    if incident.end - incident.start == 1:
        incident.where = head if incident.located else None
        return
    lines = range(head, incident.end)
    exceptions = _exceptions(survey, incident)
    opener = log.bodies[head].strip()
    if exceptions and (incident.has_stack or incident.titled):
        incident.message = exceptions[-1]
    elif (
        incident.titled or opener.endswith(":") or log.bodies[head].lstrip().startswith(("--- FAIL", "FAIL"))
    ):
        told = [
            index
            for index in lines[1:200]
            if _has_words(log.bodies[index]) and index not in survey.marks.noise
        ]
        told = [index for index in told if index not in places.frames]
        strong = [index for index in told if log.severities.get(index, PLAIN) >= ERROR]
        said = [index for index in strong if not log.bodies[index].rstrip().endswith(":")]
        valued = [index for index in told if _VALUES.match(log.bodies[index].strip())]
        incident.message = next(iter(said or valued or told), head)
    own = _own_frames(survey, incident)
    if own:
        before = [index for index in own if index < incident.message]
        after = [index for index in own if index > incident.message]
        if _innermost_last(survey, own[0]):
            closing = (
                after
                and not log.bodies[after[0]].lstrip("| ").startswith("File")
                and ": in " not in log.bodies[after[0]]
            )
            incident.where = after[0] if closing or not before else before[-1]
        else:
            incident.where = after[0] if after else before[-1]
    else:
        placed = (
            index
            for index in range(incident.start, incident.end)
            if index in places.arrows or index in places.diagnostics
        )
        incident.where = next((index for index in placed if places.owner(index) != LIBRARY), None)


def weigh_lines(survey: Survey, incident: Incident) -> dict[int, float]:
    """By index, the worth of each of the incident's lines, from 0 to 1."""
    log, places = survey.log, survey.places
    worth = _weigh_frames(survey, incident)
    exceptions = set(_exceptions(survey, incident))
    place = places.place(incident.where) if incident.where is not None else None
    seen: dict[str, int] = {}
    since_alarm = details = 0
    in_source = incident.titled and log.bodies[incident.message].startswith("E ")
    for index in range(incident.start, incident.end):
        text = log.bodies[index].strip()
        if index in worth or not _has_words(text) or index in survey.marks.noise:
            continue
        level = log.severities.get(index, PLAIN)
        since_alarm += 1
        gutter = (
            _GUTTER.match(text)
            if ("|" in text[:10] or "│" in text[:10]) and index not in exceptions
            else None
        )
        if index in exceptions:
            value, since_alarm, details = 0.85, 0, 0
        elif index == incident.head:
            value, since_alarm = 1.0, 0
        elif text.startswith(_BARE + _LINKS):
            value = 0.45 if text.startswith(_LINKS) else 0.1
        elif index in places.arrows or index in places.diagnostics:
            value = 0.05 if places.owner(index) == LIBRARY else 0.6 * 0.9**since_alarm + 0.1
        elif gutter and gutter[2]:
            value = (
                0.62 if gutter[1] or ">>>" in text or (place and place.line == int(gutter[2][:9])) else 0.24
            )
        elif gutter and gutter[3].lstrip().startswith(("^", "-", "|", "~")):
            value = 0.75 if "^" in text else 0.4
        elif text.startswith(_FAILING_STATEMENT):
            value = 0.68 if index < incident.message + 12 and _precedes_own_frame(survey, index) else 0.25
        elif text.startswith("E ") or _VALUES.match(text) and not (in_source and index < incident.message):
            details += 1
            value, since_alarm = 0.3 + 0.55 * 0.88**details, 0
        elif in_source and index < incident.message:
            value = 0.1
        elif level >= LOGGED and index not in log.tagged:
            value, since_alarm = 0.75, 0
        elif QUOTED.match(text) and text[0] in "-+":
            details += 1
            value = 0.25 + 0.6 * 0.92**details
        else:
            value = 0.08 + 0.62 * 0.86**since_alarm + 0.2 * (level == SUSPECT) + 0.1 * (level == WARNING)
        shape = template(text)
        repeats = seen[shape] = seen.get(shape, -1) + 1
        worth[index] = value * (1 if repeats < 2 and index not in exceptions else 0.4**repeats)
    if exceptions:
        worth[min(exceptions)] = 0.95
    if log.bodies[incident.head].strip().startswith(_BARE):
        worth[incident.head] = 0.35
    worth[incident.message] = 1.0
    if incident.where is not None:
        worth[incident.where] = max(worth.get(incident.where, 0), 0.92)
    return worth


def exception_in(body: str) -> str:
    """The type and message of the exception that a line states, without what leads up to it."""
    match = _EXCEPTION.match(body.strip()[:600])
    return match[1] if match else ""


def _exceptions(survey: Survey, incident: Incident) -> list[int]:
    """Each exception of a chain, in the order printed."""
    log, frames = survey.log, survey.places.frames
    found = []
    in_traceback = False
    depth = 0
    for index in range(incident.start, incident.end):
        body = log.bodies[index]
        if index in frames:
            if 'File "' in body:
                in_traceback, depth = True, body.index('File "')
        elif in_traceback and body.strip("| ") and len(body) - len(body.lstrip("| ")) < depth:
            # Python names any exception here, whether or not it is called Error.
            in_traceback = False
            if not body.startswith(("Thread 0x", "Current thread", "Extension modules")):
                found.append(index)
        elif not in_traceback and (log.severities.get(index, PLAIN) >= ERROR or body.startswith("E  ")):
            if exception_in(body) and not (
                found and body.startswith("E ") and _continues(survey, found[-1], index)
            ):
                found.append(index)
    marked = [index for index in found if log.bodies[index].startswith("E ")]
    if incident.titled and any(body.startswith("E ") for body in log.bodies[incident.head : incident.end]):
        return marked  # the rest is source, or captured output
    return found


def _continues(survey: Survey, earlier: int, index: int) -> bool:
    """pytest marks every line of a message with E, and a message may quote other exceptions."""
    return all(body.startswith("E") for body in survey.log.bodies[earlier:index])


def _own_frames(survey: Survey, incident: Incident) -> list[int]:
    places = survey.places
    if not incident.has_stack:
        return []
    frames = [index for index in range(incident.start, incident.end) if index in places.frames]
    own = [
        index for index in frames if places.owner(index) != LIBRARY and _has_place(survey.log.bodies[index])
    ]
    return [index for index in own if places.owner(index) == WORKSPACE] or own


def _has_place(frame: str) -> bool:
    text = frame.strip()
    return (
        not text.startswith(("...", "[Prev"))
        and not text.split(":")[0].isdigit()
        and any(map(str.isdigit, text))
    )


def _innermost_last(survey: Survey, frame: int) -> bool:
    log = survey.log
    # faulthandler lists the innermost frame first, and writes no comma before `in`.
    return ".py" in log.bodies[frame] and (
        'File "' not in log.bodies[frame] or not " in " in log.bodies[frame] or ", in " in log.bodies[frame]
    )


def _weigh_frames(survey: Survey, incident: Incident) -> dict[int, float]:
    """Within each stack, the workspace's frames from the innermost outwards. A repeated frame is worth nothing."""
    log, frames = survey.log, survey.places.frames
    if not incident.has_stack:
        return {}
    own = set(_own_frames(survey, incident))
    stacks: list[list[int]] = [[]]
    breaks = set(_exceptions(survey, incident))
    for index in range(incident.start, incident.end):
        if index in frames:
            stacks[-1].append(index)
        elif stacks[-1] and (
            index in breaks or log.bodies[index].lower().startswith(("goroutine", "thread", "prev"))
        ):
            stacks.append([])
    worth: dict[int, float] = {}
    seen = set()
    stacks.sort(key=lambda stack: incident.where not in stack)
    for position, stack in enumerate(filter(None, stacks)):
        if _innermost_last(survey, stack[0]):
            stack.reverse()
        depth = 0
        for nth, index in enumerate(stack):
            text = log.bodies[index].strip("| \t").partition(" +0x")[0]
            if text in seen:
                value = 0.0
            elif index in own:
                value = (0.88 if not depth else 0.3 + 0.42 * 0.88**depth) * (
                    0.9 if position < 4 or breaks else 0.4
                )
                depth += 1
            else:
                value = (
                    0.0
                    if not _has_place(text) or position > 3
                    else (0.3, 0.16, 0.12)[nth]
                    if nth < 3
                    else 0.03
                )
            seen.add(text)
            worth[index] = value
            for companion, share in _companions(survey, index):
                if incident.start <= companion < incident.end and companion != incident.head:
                    worth[companion] = value * share
    return worth


def _companions(survey: Survey, frame: int) -> list[tuple[int, float]]:
    """The lines that go with a frame: Python's source line below it, or Go's and Rust's function above."""
    log, frames = survey.log, survey.places.frames
    body = log.bodies[frame].strip("| \t")
    if body.startswith("File ") or (".py:" in body and ": in " in body):
        below = frame + 1
        if log.follows(below) and below not in frames:
            deeper = len(log.bodies[below]) - len(log.bodies[below].lstrip("| ")) > log.bodies[frame].index(
                body[0]
            )
            return [(below, 0.75)] if deeper else []
    elif frame and (
        (".go:" in body and frame - 1 not in frames) or (body.startswith("at ") and ".rs:" in body)
    ):
        return [(frame - 1, 0.9 if ".go:" in body else 0.6)]
    return []


def _precedes_own_frame(survey: Survey, index: int) -> bool:
    """pytest prints a frame's place after its source."""
    places = survey.places
    frame = next((later for later in range(index, index + 60) if later in places.frames), None)
    return frame is None or places.owner(frame) != LIBRARY


def _has_words(text: str) -> bool:
    return (
        any(map(str.isalpha, text[:300].removeprefix("E")))
        or sum(map(str.isdigit, text[:300])) > 0
        and not text.rstrip().endswith(("|", "--"))
    )
