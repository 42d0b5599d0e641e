"""What the parser knows of a line lowers the model's chance for it, but never to nothing."""

from __future__ import annotations

from collections import Counter

from compactor.formats.log.parse.finding_record import DIAGNOSTIC, MESSAGE, LogFinding, core_lines
from compactor.formats.log.parse.places import LIBRARY
from compactor.formats.log.parse.severity import is_routine
from compactor.formats.log.parse.stacks import companion
from compactor.formats.log.parse.steps import CLEAN_UP, OTHER_STEP
from compactor.formats.log.scan.levels import FATAL, SUSPECT
from compactor.formats.log.scan.messages import says_something
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from compactor.formats.log.parse.parse import Parse

# What is left of the chance. Each is at most the share of such lines that the corpus's labels want, of
# those that the model alone expects.
DISCOUNTS = {
    "it is a tool's advice or decoration": 0.05,
    "it is a passing check or progress": 0.15,
    "it is a library's frame": 0.1,
    "it is a compiler's note on a library, or on its way there": 0.03,
    "it is part of a warning": 0.25,
    "it lies in a step that did not fail": 0.25,
    "it lies in a run that passed": 0.04,
    "it lies in the clean-up": 0.02,
    "it is one of a long run of like lines": 0.3,
    "it is source code far from the fault": 0.03,
    "its error is printed over and over": 0.1,
    "its error does not stand": 0.05,
    "it lies outside the tool's own failures": 0.25,
}
DISTANT_SOURCE, IN_A_FLOOD, NOT_STANDING, BESIDE_THE_FAILURES = list(DISCOUNTS)[-4:]
_ASSIGNMENT = lazy(r"\w+=\S")
_NEARBY, MANY_ALIKE = 20, 8
MANY_OF_A_FAMILY = 15
_SHARE_OF_A_FEW = 0.2
_ROUTINE_RUN = 18
# A failed step may end on a list of what was wrong. Repeated commands are longer than its items.
_LIST_RUN, _LONGEST_ITEM = 30, 160
# A run lives with errors of which this many share their first word, or their first two.
_FLOODS = {1: 200, 2: 50}


def reasons_to_discount(parse: Parse, index: int) -> list[str]:
    """Those of `DISCOUNTS` that the line shows by itself."""
    structure, found = parse.structure, parse.finding_at(index)
    ends_the_step = any(0 < step.exit - index <= _LIST_RUN for step in structure.steps.failed)
    holds = (
        not said(parse, [index]),
        is_routine(structure.content(index)),
        is_library_frame(parse, index),
        bool(found and found.kind == DIAGNOSTIC and _is_side_note(parse, found, index)),
        bool(found and found.is_warning),
        structure.steps.zones[index] == OTHER_STEP,
        is_in_a_passing_run(parse, index),
        structure.steps.zones[index] == CLEAN_UP,
        not found
        and structure.severity(index) <= SUSPECT
        and lines_like(parse, index) > MANY_ALIKE
        and not ends_the_step,
    )
    return [reason for reason, is_so in zip(DISCOUNTS, holds, strict=False) if is_so]


def said(parse: Parse, lines: Iterable[int]) -> list[int]:
    """Less rules, decoration, advice, and whatever is no output of the run."""
    structure, marks = parse.structure, parse.structure.marks
    return [
        index
        for index in lines
        if says_something(body := parse.scan.log.bodies[index])
        and not body.startswith(structure.steps.decoration)
        and not any(index in unwanted for unwanted in (structure.ignored, marks.noise, marks.excused))
        and (index not in marks.ends or index in marks.verdicts)
    ]


def news(parse: Parse, lines: Iterable[int]) -> list[int]:
    """Less passing checks, progress, libraries' frames, and whatever else is printed over and over."""
    bodies, words = parse.scan.log.bodies, parse.scan.words

    def is_repeated(index: int) -> bool:
        may_be_an_item = parse.structure.steps.failed and len(bodies[index]) <= _LONGEST_ITEM
        alike = max(lines_like(parse, index), words.sizes[words.families[index]])
        return alike > (_LIST_RUN if may_be_an_item else _ROUTINE_RUN)

    return [index for index in lines if not (is_repeated(index) or is_idle(parse, index))]


def is_idle(parse: Parse, index: int) -> bool:
    """Whether it is a passing check, progress, or a library's frame."""
    return is_routine(parse.structure.content(index)) or is_library_frame(parse, index)


def is_library_frame(parse: Parse, index: int) -> bool:
    """Or the source that is quoted under one."""
    places = parse.structure.places
    frame = (
        index - 1 if index not in places.frames and companion(parse.structure, index - 1) == index else index
    )
    return frame in places.frames and places.owner(frame) == LIBRARY


def lines_like(parse: Parse, index: int) -> int:
    """How many lines around it open with the same word, as progress and repeated commands do."""
    firsts, bodies = parse.scan.words.firsts, parse.scan.log.bodies
    near = slice(max(0, index - _NEARBY), index + _NEARBY)
    if _ASSIGNMENT.match(bodies[index]):  # a dump of settings has another name in each line
        return sum(map(bool, map(_ASSIGNMENT.match, bodies[near])))
    return firsts[near].count(firsts[index])


def flooding(parse: Parse) -> set[LogFinding]:
    """The errors that a run prints over and over, in whatever variations."""
    floods = {found for cause in parse.causes if cause.is_flood for found in cause.members}
    messages = [found for found in parse.findings if found.kind == MESSAGE and found.severity < FATAL]
    for length, most in _FLOODS.items() if len(messages) > min(_FLOODS.values()) else ():
        openings = {
            found: tuple(parse.structure.content(found.head).split(None, length)[:length])
            for found in messages
        }
        counts = Counter(openings.values())
        floods.update(found for found, opening in openings.items() if counts[opening] > most)
    return floods


def odd_lines(parse: Parse, lines: list[int]) -> tuple[list[int], list[int]]:
    """Those that interrupt a run of like lines, and all that are like no other, if they are few.

    Many causes hold no word of trouble.
    """
    words = parse.scan.words
    lines = [index for index in lines if parse.scan.log.bodies[index]]
    sizes = [words.sizes[words.families[index]] for index in lines]
    rare = [index for index, size in zip(lines, sizes, strict=True) if size <= 2]
    interrupting = [
        index
        for index, before, own, after in zip(lines[1:], sizes, sizes[1:], sizes[2:], strict=False)
        if own <= 2 and min(before, after) > MANY_OF_A_FAMILY
    ]
    return interrupting, rare if len(rare) < _SHARE_OF_A_FEW * len(lines) else []


def is_in_a_passing_run(parse: Parse, index: int) -> bool:
    run = next((run for run in parse.test_runs if run.end > index), None)
    return bool(
        run
        and run.start is not None
        and run.start < index
        and parse.structure.marks.verdicts[run.end].passed
        and not run.failed
    )


def _is_side_note(parse: Parse, found: LogFinding, index: int) -> bool:
    places = parse.structure.places
    if index in core_lines(parse.structure, found):
        return False
    # A note's source and pointer stand below it.
    note = next((at for at in range(index, found.head, -1) if at in places.diagnostics), None)
    return index < found.head or (note is not None and places.owner(note) == LIBRARY)
