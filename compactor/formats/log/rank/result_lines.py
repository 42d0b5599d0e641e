"""The lines to show of a run that did not fail, and of plain text. Their shape says which are the result."""

from __future__ import annotations

from collections import Counter
from itertools import groupby, islice, takewhile

from compactor.failures.causes import without_digits
from compactor.formats.log.parse.details import details_of
from compactor.formats.log.parse.finding_record import core_lines
from compactor.formats.log.parse.severity import is_routine
from compactor.formats.log.parse.steps import FOREGROUND
from compactor.formats.log.rank.discounts import news, said
from compactor.formats.log.scan.levels import ERROR, FATAL, LOGGED, ROUTINE, SUSPECT, clock_in, logged_level
from compactor.formats.log.scan.messages import TIMING
from compactor.matching.patterns import lazy
from compactor.model import CAUSE, CONTEXT, EVIDENCE, FILLER, VERDICT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.grouping import Cause
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.rank.picks import Pick, Picks

_MOST_VERDICTS = 3
# A job installs and builds much that is not its own, and warns of that too.
_MOST_WARNINGS, _MOST_WARNINGS_OF_A_JOB = 4, 2
_MOST_ERRORS_GONE_PAST = 2
_TOTALS_NEARBY = 2
_LONGEST_TOTALS = 100
# More stacks than this are what passing tests print as a matter of course.
_MOST_STACKS = 2
_MOST_FRAMES = 6
_COUNT = lazy(r"(?i)\b\d+ [a-z]|[a-z][=: ] ?\d+\b(?![.:])")
# A row of a table has a figure and a gap between columns. A row of a tree starts with a branch.
_ROW = lazy(r"(?=.*\d).*?\S(?:  | ?\t| \.{4,} | \| )\s*\S|[|│ ]*(?:[+\\`|]-+|[├└]─+┬?) \S")
_FEWEST_ROWS = 4
# A run's result is what it prints last, so only tables within this many other lines of the end count.
_FARTHEST_TABLE = 40
_MOST_ROWS = 1_500
_MOST_AT_EACH_END = 1_500
# Where there is an answer, this many lines of one opening show what the run did.
_MOST_OF_AN_OPENING = 3
_LAST_LINES = 3
_MOST_COMMANDS = 40
# Output of up to this many lines is shown whole.
_MOST_OF_A_COMMAND = 14
_FEWEST_PRINTS = 5
# More than this is a dump of settings or timings.
_MOST_PRINTS_BESIDE_AN_ANSWER = 150
_SHARE_OF_PRINTS = 0.25
_PRINTED_VALUE = lazy(
    r"(?:^|\s)[A-Za-z_][\w.()\[\]]{0,40}(?: ?= ?|: +)(?:[<\[({'\"\d-]|True|False|None)|^\W?DEBUG\b"
)
_MOST_ERRORS, _MOST_OF_AN_ERROR = 50, 6
_MOST_HINTS = 5
_MOST_RARE = 20
_AS_STAR = bytes.maketrans(b"0123456789/\\_", b"*" * 13)


def add_passing_run(parse: Parse, picks: Picks, is_sure: bool) -> None:
    """Its totals, its warnings by kind, and the tables that it ends with. Unless it `is_sure`, its errors."""
    structure = parse.structure
    _add_verdicts(parse, picks)
    for cause in parse.causes:
        found = cause.members[0]
        if found.severity == FATAL and logged_level(structure.content(found.head)) == FATAL:
            _add_cause(parse, picks, cause, CAUSE, 1 / cause.count, "since it calls itself fatal")
    if not is_sure:
        errors = (cause for cause in reversed(parse.causes) if cause.members[0].severity >= ERROR)
        own = (cause for cause in errors if structure.steps.zones[cause.members[0].head] == FOREGROUND)
        for cause in islice(own, _MOST_ERRORS_GONE_PAST):
            _add_cause(parse, picks, cause, EVIDENCE, 1, "as one of the last errors that the job went past")
    # Of equally common ones, the later are likelier to be of the run itself than of its set-up.
    warnings = sorted(
        (cause for cause in reversed(parse.causes) if cause.members[0].is_warning), key=lambda one: -one.count
    )
    for cause in warnings[: _MOST_WARNINGS_OF_A_JOB if structure.steps.service else _MOST_WARNINGS]:
        _add_cause(parse, picks, cause, EVIDENCE, cause.count, "as one of the commonest warnings")
    # A CI job's steps print stacks and tables that nobody asked this reader to look at.
    if structure.steps.service:
        _add_last_words(parse, picks)
        return
    stacks = [cause for cause in parse.causes if cause.members[0].has_stack and cause.members[0].chain]
    for cause in stacks if sum(cause.count for cause in stacks) <= _MOST_STACKS else ():
        core = _add_cause(parse, picks, cause, EVIDENCE, 1, "as one of the few stacks")
        for detail in details_of(structure, cause.members[0]):
            if detail.role.startswith("own frame") and detail.nth < _MOST_FRAMES:
                needs = picks.get(detail.needs) or core
                picks.add(
                    [detail.index], CONTEXT, 1 / (1 + detail.nth), "as a frame of that stack", needs=needs
                )
    add_tables(parse, picks, len(structure.log))


def add_tables(parse: Parse, picks: Picks, end: int) -> None:
    """Those before the line `end`. Distinct rows come before repeats, and odd figures before usual ones."""
    bodies = parse.scan.log.bodies
    for heading, rows in _tables(parse, end):
        totals = [
            index for index in rows if bodies[index].lstrip().startswith(("TOTAL", "Total", "All files"))
        ]
        frame = picks.add(sorted({*heading, rows[0], *totals[:1]}), EVIDENCE, 1, "as the head of a table")
        seen: Counter[str] = Counter()
        figures = Counter(tuple(bodies[index].split()[2:]) for index in rows)
        for nth, index in enumerate(rows):
            repeats = seen[name := without_digits("".join(bodies[index].split()))]
            seen[name] += 1
            # Of a tree, the shallow rows come first.
            depth = len(bodies[index]) - len(bodies[index].lstrip("|│ "))
            if index not in picks:
                is_usual = figures[tuple(bodies[index].split()[2:])] * 2 > len(rows)
                order = -(repeats + is_usual / 2 + depth / 100 + nth / 10_000)
                picks.add([index], CONTEXT, order, "as a row of a table", needs=frame, by_size=False)


def add_tables_of_a_gate(parse: Parse, picks: Picks, gate: LogFinding) -> None:
    """A gate's error and its table go to different streams, so either may come first."""
    bodies = parse.scan.log.bodies
    rows = takewhile(lambda body: "|" in body or not body, bodies[gate.end : gate.end + _MOST_ROWS])
    add_tables(parse, picks, gate.end + len(list(rows)))


def add_spread(parse: Parse, picks: Picks, has_answer: bool, has_lead: bool) -> None:
    """What a script printed for its reader, and with no answer to stop at, the lines that differ most.

    Without even a lead, such as a clean exit or a likely error, they fill the budget.
    """
    if has_answer and parse.structure.steps.service:
        return
    lines, commands = _spare_lines(parse), parse.structure.commands
    if commands.is_a_script and not (has_answer or parse.structure.steps.service):
        _add_ends_of_commands(parse, picks)
    is_own = _are_own_prints(parse, lines) and not (has_answer and len(lines) > _MOST_PRINTS_BESIDE_AN_ANSWER)
    if is_own or not has_answer:
        _add_varied(parse, picks, lines, fills=not has_answer and (is_own or not has_lead))
    count = len(parse.scan.log)
    for index in () if has_answer else {0, *range(max(0, count - _LAST_LINES), count)}:
        if index not in picks and index not in parse.structure.ignored and parse.scan.log.bodies[index]:
            picks.add([index], CONTEXT, 1, "to say how far the run got")


def add_plain_text(parse: Parse, picks: Picks, errors: Sequence[Cause], width: int) -> None:
    """Head and tail, and from the middle the errors and the few lines that are unlike the others."""
    structure, log = parse.structure, parse.scan.log
    for cause in errors[:_MOST_ERRORS]:
        core = _add_cause(parse, picks, cause, EVIDENCE, 1 / cause.count, "as an error")
        found = cause.members[0]
        for index in range(max(0, found.start - 1), min(found.end, found.head + _MOST_OF_AN_ERROR)):
            if index not in picks and log.bodies[index]:
                picks.add([index], EVIDENCE, 1 / cause.count / 4, "as part of an error", needs=core)
    hints = [index for index, level in structure.severities.items() if level == SUSPECT]
    for index in sorted(hints, key=lambda index: -parse.scan.words.scores[index])[:_MOST_HINTS]:
        picks.add([index], EVIDENCE, 0, "for its word of trouble")
    openings = [_opening(body) for body in log.bodies]
    counts = Counter(openings)
    rare = [index for index, own in enumerate(openings) if counts[own] <= 2 and log.bodies[index]]
    for index in rare if len(rare) <= _MOST_RARE and len(rare) * 2 < len(log) else ():
        pick = picks.get(index) or picks.add([index], EVIDENCE, 0, "as one of the few that differ")
        for near in (near for near in (index - 1, index + 1) if 0 <= near < len(log) and near not in picks):
            picks.add([near], CONTEXT, 1, "to show what that line interrupts", needs=pick)
    lines = _from_both_ends(len(log))
    if parse.scan.source.exit_code is not None and _are_own_prints(parse, lines):
        _add_varied(parse, picks, lines, fills=True)
    else:
        _add_ends(parse, picks, width)


def _add_last_words(parse: Parse, picks: Picks) -> None:
    """A job with no verdict to quote shows how its last step ended."""
    structure = parse.structure
    if any(one.passed for one in structure.marks.verdicts.values()):
        return
    own = (
        index for index in reversed(range(len(structure.log))) if structure.steps.zones[index] == FOREGROUND
    )
    for index in islice((at for at in own if said(parse, [at])), _LAST_LINES):
        picks.add([index], CONTEXT, 1, "to say how far the run got")


def _add_ends_of_commands(parse: Parse, picks: Picks) -> None:
    """A command's result is what it prints last. Each gets its last line before any gets a second."""
    spans = parse.structure.commands.that_printed_before(len(parse.scan.log))
    for position, span in enumerate(islice(spans, _MOST_COMMANDS)):
        most = _MOST_OF_A_COMMAND if len(span) - 1 <= _MOST_OF_A_COMMAND else _LAST_LINES
        printed = news(parse, said(parse, span[1:][-_FARTHEST_TABLE:]))[::-1][:most]
        if not printed:
            continue
        echo = picks.get(span.start) or picks.add([span.start], FILLER, 0, "as a command that ran")
        for nth, index in enumerate(printed):
            order = 1 + _MOST_OF_A_COMMAND - nth - position / _MOST_COMMANDS
            if index not in picks:
                picks.add([index], CONTEXT, order, "as the end of a command", needs=echo, by_size=False)


def _add_cause(parse: Parse, picks: Picks, cause: Cause, rank: int, chance: float, reason: str) -> Pick:
    found = cause.members[0]
    lines, similar = core_lines(parse.structure, found), (cause.count - 1, found.message[-1])
    return picks.add(lines, rank, chance, reason, states_error=found.severity >= LOGGED, similar=similar)


def _add_verdicts(parse: Parse, picks: Picks) -> None:
    """The last ones of each tool, and the totals that stand beside the very last."""
    structure, marks = parse.structure, parse.structure.marks
    seen: dict[object, int] = {}
    passing = [index for index, one in marks.verdicts.items() if one.passed]
    # Of many alike, one with a count that the others lack says most.
    zeros = {index: structure.content(index).count("=0") for index in passing}
    verdicts = sorted(passing, key=lambda index: (zeros[index], -index))
    for index in verdicts:
        tool = marks.verdicts[index].tool
        nth = seen[tool] = seen.get(tool, -1) + 1
        if nth < _MOST_VERDICTS and picks.is_new(index):
            picks.add([index], EVIDENCE if nth else VERDICT, 1 / (1 + len(seen)), "as a passing verdict")
    for first in sorted(passing)[:1] if len(passing) > _MOST_VERDICTS else ():
        if first - 1 in marks.ends and first - 1 not in picks:
            picks.add([first - 1], EVIDENCE, 0.5, "as the heading of the verdicts")
    for last in sorted(passing)[-1:]:
        for index in range(max(0, last - _TOTALS_NEARBY), min(len(structure.log), last + 2 * _TOTALS_NEARBY)):
            text = structure.content(index)
            is_total = (
                len(text) <= _LONGEST_TOTALS and _COUNT.search(text) and not TIMING.match(text.lstrip("#ℹ "))
            )
            if (
                is_total
                and index not in picks
                and said(parse, [index])
                and structure.severity(index) != ROUTINE
            ):
                picks.add([index], EVIDENCE, 1, "as a total")


def _tables(parse: Parse, end: int) -> Iterator[tuple[list[int], list[int]]]:
    """(the lines above it that say what it is, its rows), from the line `end` up."""
    structure, bodies = parse.structure, parse.scan.log.bodies

    marks, places = structure.marks, structure.places
    others = (marks.verdicts, marks.noise, places.frames, places.diagnostics)
    # What came before the last test run's start only prepared it.
    passes = (
        at for at, one in marks.verdicts.items() if one.passed and (not one.tool or one.tool.counts_tests)
    )
    starts = (*marks.starts, *(structure.commands.start_of(at) for at in passes if at < end))
    start = max((end - _MOST_ROWS, -1, *(at for at in starts if 0 < at < end)))

    def is_row(index: int) -> bool:
        text = bodies[index][:200]
        is_result = is_routine(text.strip()) or any(index in lines for lines in others)
        return bool(_ROW.match(text)) and not is_result and not clock_in(text)

    worded = [at for at in range(end - 1, start, -1) if any(map(str.isalnum, bodies[at]))]
    passed = position = 0
    for are_rows, members in groupby(worded, is_row):
        lines = list(members)
        position += len(lines)
        if are_rows and len(lines) >= _FEWEST_ROWS:
            above = [at for at in worded[position : position + 2] if not is_routine(bodies[at].strip())]
            # A row of column names has the title above it.
            yield above[: 2 if above and "  " in bodies[above[0]].strip() else 1], lines[::-1]
        elif (passed := passed + sum(not is_routine(bodies[at].strip()) for at in lines)) > _FARTHEST_TABLE:
            return


def _spare_lines(parse: Parse) -> list[int]:
    """The lines that belong to no finding and are no tool's routine, taken from both ends in turn."""
    structure, bodies = parse.structure, parse.scan.log.bodies
    taken = {index for found in parse.findings for index in range(found.start, found.end)}
    taken |= structure.marks.noise | structure.ignored | structure.stops | structure.marks.ends
    taken |= structure.marks.excused | {at for at, level in structure.severities.items() if level == ROUTINE}
    lines = (index for index in _from_both_ends(len(bodies)) if bodies[index] and index not in taken)
    return [index for index in lines if not is_routine(bodies[index].strip())]


def _from_both_ends(count: int) -> list[int]:
    half = min(_MOST_AT_EACH_END, (count + 1) // 2)
    return list(dict.fromkeys(index for step in range(half) for index in (count - 1 - step, step)))


def _are_own_prints(parse: Parse, lines: list[int]) -> bool:
    """Whether the lines are what somebody's script printed for them to read, as against a tool's chatter."""
    verdicts = parse.structure.marks.verdicts.values()
    if parse.structure.steps.service or any(one.tool and not one.tool.counts_tests for one in verdicts):
        return False
    texts = (parse.scan.log.unstamped[index] for index in lines)
    prints = sum(
        bool(_PRINTED_VALUE.search(text, 0, 120)) and not (clock_in(text) and "DEBUG" not in text)
        for text in texts
    )
    return prints >= max(_FEWEST_PRINTS, len(lines) * _SHARE_OF_PRINTS)


def _add_varied(parse: Parse, picks: Picks, lines: list[int], fills: bool) -> None:
    """Each wording comes before any is repeated. Unless it `fills` the budget, routine gets few examples."""
    bodies, families = parse.scan.log.bodies, parse.scan.words.families
    seen: Counter[object] = Counter()
    for position, index in enumerate(lines):
        keys = (bodies[index], (without_digits(bodies[index]),), _opening(bodies[index]), families[index])
        same, alike, of_opening, of_family = (seen[key] for key in keys)
        seen.update(keys)
        if index not in picks and (fills or max(of_opening, of_family) < _MOST_OF_AN_OPENING):
            order = -(
                2 * min(same, 1) + min(alike, 2) + (of_family >= _MOST_OF_AN_OPENING) + position / len(lines)
            )
            rank = FILLER if same or alike > 1 else CONTEXT
            picks.add([index], rank, order, "as one of the lines that differ most", by_size=False)


def _opening(body: str) -> bytes:
    """The line's first two plain words, which outlast its numbers, names and paths."""
    words = body[:120].encode().translate(_AS_STAR).split()
    return b" ".join([word for word in words if b"*" not in word][:2])


def _add_ends(parse: Parse, picks: Picks, width: int) -> None:
    """Each line needs the one nearer to its end, and the two ends grow by equal bytes."""
    texts = parse.scan.log.unstamped
    count = min(_MOST_AT_EACH_END, (len(texts) + 1) // 2)
    for end in (range(count), range(len(texts) - 1, len(texts) - 1 - count, -1)):
        nearer: Pick | None = None
        size = 0
        for index in end:
            rank = CONTEXT if nearer else CAUSE
            nearer = picks.add(
                [index], rank, -size, "as part of the head or the tail", needs=nearer, by_size=False
            )
            size += min(len(texts[index]), width) + 1
