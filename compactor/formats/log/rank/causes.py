"""Order the parser's causes and the model's best lines: which are surely shown, and which is named first."""

from __future__ import annotations

from bisect import bisect_right
from itertools import islice

from compactor.failures.causes import without_digits
from compactor.formats.log.parse.finding_record import (
    DIAGNOSTIC,
    TEST,
    LogFinding,
)
from compactor.formats.log.parse.results import gives_no_reason, is_notice
from compactor.formats.log.parse.stack_dialects import HEADERS, LINKS, opens_stack
from compactor.formats.log.parse.stacks import companion
from compactor.formats.log.parse.steps import CLEAN_UP, FOREGROUND
from compactor.formats.log.rank.fitness import (
    ACTIVITY,
    ADVICE,
    LIKELY,
    PLAUSIBLE,
    SETTING,
    UNFIT,
    Judge,
    RankedCause,
)
from compactor.formats.log.scan.alarm_words import EXHAUSTION
from compactor.formats.log.scan.levels import ERROR, FATAL, LOGGED, SUSPECT, logged_level
from compactor.formats.log.scan.messages import TIMING, is_mostly_figures, message
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from compactor.formats.log.parse.parse import Parse

# A line with no word of trouble needs this chance to be named.
_LEAST_NAMED = 0.02
_MOST_FATAL_LINES = 2
_MOST_PLAIN_ERRORS = 3
_FARTHEST_VERDICT = 4
# A compiler's errors are taken for the failure if their fitness is within this of the best.
_CLOSE = 3.0
# A compiler's error with less than this share of the best line's chance is one that the build went past.
_GONE_PAST = 0.05
_NO_RUNNER_UP = UNFIT | {
    "a warning",
    "the run went on after it",
    "printed far more often than anything failed",
}
_COUNT_OF_NONE = lazy(r"[^:]*: +0(?:$| [a-z(])")
_LISTED_SOURCE = lazy(r"\W{0,3}L?\d+ ?[:|│]\D")
# After one of these a compiler loses its way, so the errors that follow are fallout.
DERAILING = (
    "syntax",
    "expected '",
    "expected ‘",
    "' expected",
    "no such file",
    "cannot find module",
    "unresolved import",
)


def ranked_causes(
    parse: Parse,
    chances: Mapping[int, float],
    excused: Collection[LogFinding],
    floods: Collection[LogFinding],
    has_failed: bool,
) -> list[RankedCause]:
    """The fittest first. `excused` findings were ignored, passed on retry, or are in a passing run too."""
    judge = Judge(parse, chances, excused, floods)
    ranked = [judge.ranked(cause) for cause in parse.causes]
    ranked += [judge.ranked(cause).replace(is_loose=True) for cause in judge.loose_causes()]
    ranked.sort(key=lambda one: -one.fitness)
    return _with_sure_ones(parse, ranked, has_failed)


def key_cause(parse: Parse, ranked: list[RankedCause], has_failed: bool) -> RankedCause | None:
    """The one to name first, unless nothing says that anything went wrong."""
    key = _fittest(parse, ranked)
    if key and not has_failed and key.example.severity < LOGGED:
        return next((one for one in standing_errors(ranked) if UNFIT.isdisjoint(one.traits)), None)
    if key and key.is_loose and key.example.severity < SUSPECT and key.chance < _LEAST_NAMED:
        return next(iter(standing_errors(ranked)), None)
    return key


def _fittest(parse: Parse, ranked: list[RankedCause]) -> RankedCause | None:
    """Of many failures, the largest, or a compiler's first if the rest follow from it."""
    if not ranked or not ranked[0].is_itemised:
        return ranked[0] if ranked else None
    if ranked[0].example.is_bare:  # it may be a suite's result, and a test's message says more
        told = (
            one for one in ranked if one.is_itemised and one.example.kind == TEST and not one.example.is_bare
        )
        ranked = [next(told, ranked[0]), *ranked]
    best = ranked[0].example
    builds = parse.structure.marks.builds
    peers = [
        one
        for one in ranked
        if one.is_itemised
        and _sort(parse, one) == _sort(parse, ranked[0])
        and bisect_right(builds, one.example.head) == bisect_right(builds, best.head)
    ]
    first = min(peers, key=lambda one: one.cause.members[0].head)
    derails = any(words in first.example.said.lower() for words in DERAILING)
    if best.kind == DIAGNOSTIC and (derails or not first.example.rule):
        return first
    return max(peers, key=lambda one: (one.cause.count, -one.cause.members[0].head))


def runner_up(
    parse: Parse, chances: Mapping[int, float], ranked: Sequence[RankedCause], key: RankedCause
) -> int | None:
    """The likeliest line that says something else than the key cause, where that may not be all."""
    structure, found = parse.structure, key.example
    if key.is_itemised and not found.is_bare:  # a test may log an error, and then crash
        below = (index + 1 for index in found.title if index + 1 >= found.end)
        return next((index for index in below if structure.severity(index) == FATAL), None)
    unfit = {
        index
        for one in ranked
        if one.is_itemised or _NO_RUNNER_UP.intersection(one.traits)
        for member in one.cause.members
        for index in member.message
    }
    for index in sorted(chances, key=lambda index: -chances[index]):
        if chances[index] < max(key.chance / 4, PLAUSIBLE / 3):
            return None
        text = message(structure.content(index))
        shorter, longer = sorted(map(without_digits, (text, found.said)), key=len)
        is_new = index not in found.message and shorter[:30] not in longer
        is_plain = not any(index in lines for lines in (unfit, structure.stops, structure.places.frames))
        is_plain = is_plain and companion(structure, index - 1) != index
        is_telling = structure.severity(index) >= SUSPECT or (
            chances[index] >= 2 * PLAUSIBLE and not ACTIVITY.match(text)
        )
        if is_new and is_plain and is_telling and not _is_filler(text):
            return index
    return None


def _is_filler(text: str) -> bool:
    """Whether the line would add nothing to a summary that names an error already."""
    is_heading = text.removesuffix(":").isalpha() or text.startswith(HEADERS) or opens_stack(text)
    is_link = text.startswith(LINKS) and text.endswith(":")
    is_aside = any(form.match(text) for form in (SETTING, _COUNT_OF_NONE, _LISTED_SOURCE, TIMING, ADVICE))
    return (
        is_heading
        or is_link
        or is_aside
        or is_notice(text)
        or gives_no_reason(text)
        or is_mostly_figures(text)
    )


def commands_at_fault(
    parse: Parse, chances: Mapping[int, float], key: RankedCause | None, doubt: float
) -> set[int] | None:
    """The starts of the commands that hold a likely line, or that ran last. None if any may be at fault."""
    commands, failed = parse.structure.commands, parse.structure.steps.failed
    if key is None or len(commands.starts) == 1 or key.is_a_guess:
        return None
    own, verdicts = commands.span_of(key.example.head), parse.structure.marks.verdicts
    is_marked = failed or any(index in own for index, one in verdicts.items() if not one.passed)
    if doubt > LIKELY and not is_marked:
        return None
    likely = (index for index, chance in chances.items() if chance >= PLAUSIBLE)
    starts = set(map(commands.start_of, (key.example.head, *likely)))
    # Where no step is marked, what follows the last failing exit is clean-up.
    for exit in parse.exits() if failed else parse.exits()[:-1]:
        # The last command may only test what the one before it printed.
        for span in islice(commands.that_printed_before(exit), 2):
            starts.add(span.start)
            if span == own:
                break
    return starts


def _with_sure_ones(parse: Parse, ranked: list[RankedCause], has_failed: bool) -> list[RankedCause]:
    """What the parser is sure of is shown whatever the model says."""
    best = max((one.chance for one in ranked), default=0.0)
    items = [one for one in ranked if _is_item(one)]
    likely = max(best * _GONE_PAST, PLAUSIBLE / 5)
    close = [one for one in items if one.chance >= likely and one.fitness > ranked[0].fitness - _CLOSE]
    sorts = {_sort(parse, one) for one in items if one.example.is_marked or one in close or one is ranked[0]}
    if has_failed and not sorts and ranked and ranked[0].example.is_warning and ranked[0].example.rule:
        sorts = {_sort(parse, ranked[0])}  # a linter that fails with nothing but warnings fails for them
    plain = _clearest(parse, [one for one in ranked if _sort(parse, one) not in sorts], sorts)
    sure = []
    for one in ranked:
        if _sort(parse, one) in sorts and "does not stand" not in one.traits:
            sure.append(
                one.replace(
                    chance=max(one.chance, LIKELY), is_itemised=True, reason="since it is one of the failures"
                )
            )
        elif reason := _reason_to_show(parse, one):
            sure.append(one.replace(chance=max(one.chance, PLAUSIBLE), reason=reason))
        elif one in plain and one.chance < PLAUSIBLE / 2:
            sure.append(one.replace(chance=PLAUSIBLE / 2, reason="since it is one of the clearest errors"))
        else:
            sure.append(one)
    return sure


def _clearest(parse: Parse, others: list[RankedCause], sorts: set[tuple[object, ...]]) -> list[RankedCause]:
    """The errors that are shown beside those of a tool's own `sorts`, since the tool may not be what failed.

    The first error is among them: what follows may be its fallout, or a dump of other logs.
    """
    plain = standing_errors(others)
    first = sorted(plain, key=lambda one: one.example.head)[:1]
    plain.sort(key=lambda one: -one.fitness - parse.scan.words.scores[one.example.message[0]])
    if any(is_marked for _, _, is_marked, *_ in sorts):
        return plain[:1] if parse.structure.steps.service else []
    return plain[: _MOST_PLAIN_ERRORS - any(not is_bare for _, is_bare, *_ in sorts)] + first


def standing_errors(ranked: Sequence[RankedCause]) -> list[RankedCause]:
    """Those that nothing speaks against. Where there are none, those that are only printed too often."""
    errors = [one for one in ranked if one.example.severity >= ERROR]
    clear = [one for one in errors if UNFIT.isdisjoint(one.traits)]
    return clear or [one for one in errors if UNFIT.intersection(one.traits) == {"printed over and over"}]


def _is_item(one: RankedCause) -> bool:
    found = one.example
    is_error = found.kind == TEST or (found.kind == DIAGNOSTIC and found.severity >= LOGGED)
    return is_error and not {
        "in a step that did not fail",
        "does not stand",
        "the run went on after it",
        "in a run that passed",
    }.intersection(one.traits)


def _is_counted_by_its_tool(parse: Parse, one: RankedCause) -> bool:
    """A script may go on after failed tests, and a checker may then fail too."""
    found, marks = one.cause.members[-1], parse.structure.marks
    below = (marks.verdicts.get(index) for index in range(found.end, found.end + _FARTHEST_VERDICT))
    verdict = next(filter(None, below), None)
    if found.kind != DIAGNOSTIC or not verdict or verdict.passed or not verdict.tool:
        return False
    own = parse.structure.commands.span_of(found.head)
    return not verdict.tool.counts_tests and not any(
        found.head < run.end < own.stop for run in parse.test_runs
    )


def _sort(parse: Parse, one: RankedCause) -> tuple[object, ...]:
    """Equal for the failed tests, or the errors of one compiler, of one step."""
    found, steps = one.example, parse.structure.steps
    step = sum(step.exit < found.head for step in steps.failed)
    is_sharp = bool(found.rule) or found.severity >= ERROR
    return (
        found.kind,
        found.is_bare,
        found.is_marked,
        found.is_warning,
        is_sharp,
        steps.zones[found.head],
        step,
    )


def _reason_to_show(parse: Parse, one: RankedCause) -> str:
    found, steps = one.example, parse.structure.steps
    if any(words in found.said.lower() for words in EXHAUSTION) and steps.zones[found.head] != CLEAN_UP:
        return "since a machine that runs out of something breaks later commands"
    if found.severity == FATAL and one.cause.count <= _MOST_FATAL_LINES:
        is_own = steps.zones[found.head] == FOREGROUND and "does not stand" not in one.traits
        if is_own or logged_level(parse.scan.log.bodies[found.head].strip()) == FATAL:
            return "since it calls itself fatal"
    if _is_item(one) and _is_counted_by_its_tool(parse, one):
        return "since its tool fails for it"
    if found.head in parse.structure.marks.aborted or any(
        not step.exit_code and found.head in step.marks for step in steps.failed
    ):
        return "since it is the reason that a step or a runner gave for failing"
    return ""
