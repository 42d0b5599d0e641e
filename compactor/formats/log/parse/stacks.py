"""The exceptions and frames of one block, in any dialect."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from compactor.formats.log.parse.places import LIBRARY, WORKSPACE
from compactor.formats.log.parse.stack_dialects import ABOVE, BELOW, HEADERS, opens_stack
from compactor.formats.log.scan.levels import ERROR, FATAL, LOGGED, clock_in
from compactor.formats.log.scan.messages import exception_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.structure import LogStructure

_FEWEST_THREADS = 4


def exception_chain(structure: LogStructure, lines: range) -> list[int]:
    """The lines that each state one exception, in the order printed."""
    log, frames = structure.log, structure.places.frames
    marked = [index for index in lines if structure.has_margin(index)] if structure.marks.margin else []
    if marked:  # the rest is source or captured output
        # A message may quote the traceback of another process, which ends in the true cause.
        quoted = next((index for index in marked if opens_stack(log.bodies[index])), lines.stop)
        return [
            index
            for index in marked
            if not structure.has_margin(index - 1)
            or (index > quoted and exception_in(structure.content(index)))
        ]
    chain = []
    frame_depth = 0
    for index in lines:
        body = log.bodies[index]
        if index in frames:
            frame_depth = log.indent(index) if frames[index].openings else frame_depth
        elif not frame_depth:
            chain += [index] * (structure.severity(index) >= ERROR and bool(exception_in(body)))
        # Below its frames Python names any exception, whether or not it is called Error.
        elif body and log.indent(index) < frame_depth and not clock_in(body.partition(": ")[0]):
            frame_depth = 0
            chain += [index] * (not body.startswith(HEADERS))
    return chain


def leaves_the_script(structure: LogStructure, found: LogFinding) -> bool:
    """A traceback starts where its exception was caught. One from the top of a script was not."""
    lines = structure.log.bodies[found.head : found.end]
    if not any(map(opens_stack, lines[:2])) or structure.severity(found.head) == LOGGED:
        return False
    tops = (below for line, below in pairwise(lines) if opens_stack(line))
    # Each cell of a notebook is a module, and its kernel goes on.
    return any(top.endswith("in <module>") and "ipykernel" not in top for top in tops)


def own_frames(structure: LogStructure, lines: range) -> list[int]:
    """Those under the workspace's root, or failing that, all that are not known to be a library's."""
    places = structure.places
    frames = [index for index in lines if index in places.frames and names_a_line(structure, index)]
    own = [index for index in frames if places.owner(index) != LIBRARY]
    return [index for index in own if places.owner(index) == WORKSPACE] or own


def innermost_frame(structure: LogStructure, frames: list[int], message: int) -> int | None:
    """Of these frames, the one nearest to where the message was raised."""
    dialects = structure.places.frames
    before = [index for index in frames if index < message]
    after = [index for index in frames if index > message]
    # A runner that lists a frame's source closes it with its place, below the message.
    closes = after and structure.has_margin(message) and ": in " not in structure.log.bodies[after[0]]
    if before and dialects[before[-1]].outermost_first and not closes:
        return before[-1]
    return next(iter(after or before[::-1]), None)


def in_odd_thread(structure: LogStructure, lines: range, own: list[int]) -> list[int]:
    """These frames, unless a watchdog has dumped every thread. Then those of the thread that is stuck.

    The watchdog's own stack comes first, and idle threads all wait in the same place.
    """
    stacks = stacks_in(structure, lines, ()) if own and structure.severity(lines.start) == FATAL else []
    if len(stacks) < _FEWEST_THREADS or not set(own).isdisjoint(stacks[0]):
        return own
    bodies = structure.log.bodies
    waiting = Counter(bodies[stack[0]] for stack in stacks)
    threads = [(waiting[bodies[stack[0]]], sorted(set(own).intersection(stack))) for stack in stacks]
    return min((thread for thread in threads if thread[1]), default=(0, own))[1]


def stacks_in(structure: LogStructure, lines: range, chain: tuple[int, ...]) -> list[list[int]]:
    """The frames of each stack, from the innermost out."""
    frames = structure.places.frames
    stacks: list[list[int]] = [[]]
    for index in lines:
        if index in frames:
            stacks[-1] += [index] * names_a_line(structure, index)
        elif structure.log.bodies[index].startswith(HEADERS) or (
            index in chain and not structure.has_margin(index)
        ):
            stacks.append([])
    return [stack[::-1] if frames[stack[0]].outermost_first else stack for stack in stacks if stack]


def names_a_line(structure: LogStructure, frame: int) -> bool:
    return frame not in structure.places.fillers and any(map(str.isdigit, structure.log.bodies[frame][-60:]))


def companion(structure: LogStructure, frame: int) -> int | None:
    """The line that goes with a frame: its source below it, or its function above."""
    log, frames = structure.log, structure.places.frames
    side = frames[frame].companion if frame in frames else 0
    if side == BELOW and log.follows(frame + 1) and frame + 1 not in frames:
        return frame + 1 if log.indent(frame + 1) > log.indent(frame) else None
    if side == ABOVE and frame and log.indent(frame - 1) < log.indent(frame):
        return frame - 1
    return None
