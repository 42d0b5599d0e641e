"""The exceptions and frames of one incident, in any language."""

from __future__ import annotations

from compactor.formats.log.places import LIBRARY, WORKSPACE
from compactor.formats.log.severity import ERROR, PLAIN
from compactor.formats.log.templates import is_timed
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

_EXCEPTION = lazy(
    r"(?:E +|=> |---> |Caused by: |Suppressed: |\[cause\]: |Exception in thread \"[^\"]*\" "
    r"|Unhandled exception\. ){0,3}((?:[\w$]++(?:\.|::))*+[\w$]*"
    r"(?:Error|Exception|ExceptionGroup|Failure|Warning|Exit|Interrupt)\b(?::.*| \[.*| \(.*|$))"
)
_THREADS = ("goroutine", "thread", "current thread", "previous", "extension modules")
_LIBRARY_FRAMES = (0.3, 0.16, 0.12)
_ONLY_LIBRARY_FRAMES = (0.5, 0.45, 0.42, 0.4, 0.38, 0.36, 0.3, 0.25)


def exception_in(body: str) -> str:
    """The type and message of the exception that a line states, without what leads up to it."""
    match = _EXCEPTION.match(body.strip()[:600])
    return match[1] if match else ""


def find_chain(survey: Survey, incident: Incident) -> list[int]:
    log, frames = survey.log, survey.places.frames
    lines = range(incident.start, incident.end)
    marked = [index for index in lines if log.bodies[index].startswith("E ")] if incident.titled else []
    if marked:
        # pytest marks each line of a message. The rest is source or captured output.
        firsts = (index for index in marked if not log.bodies[index - 1].startswith("E"))
        return [index for index in firsts if exception_in(log.bodies[index]) or len(marked) > 1]
    chain = []
    frame_depth = 0
    for index in lines:
        body = log.bodies[index]
        if index in frames:
            frame_depth = log.indent(index) if 'File "' in body else frame_depth
        elif frame_depth:
            # Below its frames Python names any exception, whether or not it is called Error.
            if body.strip() and log.indent(index) < frame_depth and not is_timed(body.partition(": ")[0]):
                frame_depth = 0
                if not body.lower().startswith(_THREADS):
                    chain.append(index)
        elif log.severities.get(index, PLAIN) >= ERROR and exception_in(body):
            chain.append(index)
    return chain


def innermost_own_frame(survey: Survey, incident: Incident) -> int | None:
    """The workspace's frame that is nearest to where the incident's message was raised."""
    own = _own_frames(survey, incident)
    before = [index for index in own if index < incident.message]
    after = [index for index in own if index > incident.message]
    if before and _is_outermost_first(survey.log.bodies[before[-1]]):
        # pytest's long form closes a frame with its place, below the message.
        following = survey.log.bodies[after[0]] if after else ""
        return after[0] if ".py:" in following and ": in " not in following else before[-1]
    return next(iter(after or before[::-1]), None)


def weigh_frames(survey: Survey, incident: Incident) -> dict[int, float]:
    """In each stack, the workspace's frames from the innermost out. A repeated frame is worth nothing."""
    bodies = survey.log.bodies
    own = set(_own_frames(survey, incident))
    worth: dict[int, float] = {}
    seen = set()
    stacks = sorted(_stacks(survey, incident), key=lambda stack: incident.where not in stack)
    # With none of the workspace's frames, the library's are all there is.
    library_frames = _LIBRARY_FRAMES if own else _ONLY_LIBRARY_FRAMES
    position = 0
    for stack in stacks:
        # Each exception of a chain matters, but hardly any of a hundred threads.
        share = 1.0 if not position else 0.9 if incident.chain else 0.85 * 0.9**position
        depth = 0
        for nth, index in enumerate(stack[::-1] if _is_outermost_first(bodies[stack[0]]) else stack):
            text = bodies[index].strip().partition(" +0x")[0]
            value = 0.0
            if text in seen:
                pass
            elif index in own:
                value = 0.3 + 0.42 * 0.88**depth if depth else 0.82
                depth += 1
            elif nth < len(library_frames) and position < 3 and _names_a_line(text):
                value = library_frames[nth]
            seen.add(text)
            worth[index] = value * share
            beside = companion(survey, index)
            if beside is not None and incident.head != beside < incident.end:
                worth[beside] = value * share * (0.9 if beside < index else 0.75)
        position += depth > 0 or not own or not position  # a stack with nothing new takes no turn
    return worth


def _stacks(survey: Survey, incident: Incident) -> list[list[int]]:
    stacks: list[list[int]] = [[]]
    chain = set(incident.chain)
    for index in range(incident.start, incident.end) if incident.has_stack else ():
        if index in survey.places.frames:
            stacks[-1].append(index)
        elif index in chain or survey.log.bodies[index][:20].lower().startswith(_THREADS):
            stacks.append([])
    return [stack for stack in stacks if stack]


def _own_frames(survey: Survey, incident: Incident) -> list[int]:
    """Those under the workspace's root, or failing that, all that are not known to be a library's."""
    places, bodies = survey.places, survey.log.bodies
    lines = range(incident.start, incident.end) if incident.has_stack else ()
    frames = [index for index in lines if index in places.frames and places.owner(index) != LIBRARY]
    own = [index for index in frames if _names_a_line(bodies[index].strip())]
    return [index for index in own if places.owner(index) == WORKSPACE] or own


def _names_a_line(frame: str) -> bool:
    numbered = frame.partition(":")[0].isdigit()  # Rust's function, above its place
    return not numbered and not frame.startswith(("...", "[Prev")) and any(map(str.isdigit, frame[-60:]))


def _is_outermost_first(frame: str) -> bool:
    """Python's order. Its faulthandler, known by the missing comma, has everybody else's."""
    if 'File "' in frame:
        return ", in " in frame or " in " not in frame
    return ".py" in frame


def companion(survey: Survey, frame: int) -> int | None:
    """The line that goes with a frame: Python's source below it, or Go's and Rust's function above."""
    log = survey.log
    body = log.bodies[frame].strip()
    if body.startswith("File ") or (".py:" in body and ": in " in body):
        below = frame + 1
        is_source = log.follows(below) and below not in survey.places.frames
        return below if is_source and log.indent(below) > log.indent(frame) else None
    if frame and (".go:" in body or (body.startswith("at ") and ".rs:" in body)):
        return frame - 1
    return None
