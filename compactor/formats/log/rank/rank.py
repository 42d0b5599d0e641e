"""The ranker's result, and how it is made."""

from __future__ import annotations

from functools import partial
from math import prod

from compactor.formats.log.parse.commands import is_prompt
from compactor.formats.log.parse.details import distant_source
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, MESSAGE, TEST, core_lines
from compactor.formats.log.parse.findings import was_ignored
from compactor.formats.log.parse.parse import landmarks, parse
from compactor.formats.log.parse.severity import is_routine
from compactor.formats.log.parse.steps import FOREGROUND
from compactor.formats.log.rank.causes import commands_at_fault, key_cause, ranked_causes, runner_up
from compactor.formats.log.rank.discounts import (
    BESIDE_THE_FAILURES,
    DISCOUNTS,
    DISTANT_SOURCE,
    IN_A_FLOOD,
    NOT_STANDING,
    flooding,
    reasons_to_discount,
)
from compactor.formats.log.rank.failure_lines import ALLOWANCES, FailureLines
from compactor.formats.log.rank.fitness import LIKELY
from compactor.formats.log.rank.line_model import LineFeatures, line_chances, outline_of
from compactor.formats.log.rank.outcome import (
    breaks_off_at,
    is_service,
    passed_on_retry,
    verdict,
    was_tried_again,
)
from compactor.formats.log.rank.picks import Picks
from compactor.formats.log.rank.totals import leading_totals, stated_count, step_of
from compactor.formats.log.scan.levels import FATAL, LOGGED, ROUTINE, SUSPECT
from compactor.formats.log.scan.scan import scan
from compactor.model import CAUSE, Frozen
from compactor.outcome import outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.grouping import Cause
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.rank.comparison import Comparison
    from compactor.formats.log.rank.events import Events
    from compactor.formats.log.rank.fitness import RankedCause
    from compactor.formats.log.rank.lists import CauseLists
    from compactor.formats.log.rank.picks import Pick
    from compactor.formats.log.rank.totals import Totals
    from compactor.options import Options

_FEWEST_ALARMS_OF_A_LOG = 3
_PROBED_LINES = 100
_SHARE_OF_PROGRESS = 0.3
_MOST_GAIN = 10
_LEAST_DOUBT, _DOUBT_OF_A_REASON = 0.15, 0.4
_NEGLIGIBLE = 0.0004


class Ranking(Frozen):
    """All that is decided about one log. Presenting it needs no further judgement.

    verdict     what the log itself says; `passed` also weighs the exit code
    picks       the lines to quote
    chances     the line model's, by index, where it was asked, after the `discounts`
    needed      by index, the chance that a line needed in order to be shown for that alone
    causes      the fittest to be named first; `failures` are those that are taken for real errors
    key         the cause that the summary names, and `runner_up` a line that it adds if that is in doubt
    last_word   without a key, the last line of a test run that breaks off
    was_tried_again  the run went on to retry each failure, so they may not stand
    text_error  for input that is no log, its worst error
    """

    parse: Parse
    verdict: bool | None
    passed: bool | None
    picks: Sequence[Pick] = ()
    is_text: bool = False
    text_error: LogFinding | None = None
    events: Events | None = None
    totals: Totals | None = None
    chances: Mapping[int, float] | None = None
    needed: Mapping[int, float] | None = None
    discounts: Mapping[int, Sequence[str]] | None = None
    causes: Sequence[RankedCause] = ()
    failures: Sequence[RankedCause] = ()
    key: RankedCause | None = None
    runner_up: int | None = None
    last_word: int | None = None
    was_tried_again: bool = False
    lists: CauseLists | None = None
    comparison: Comparison | None = None


def rank(parsed: Parse, options: Options, as_text: bool = False) -> Ranking:
    picks, matches = Picks(parsed.scan.log), _focused(parsed, options)
    if parsed.scan.census and not as_text and is_service(parsed):
        ranking = _of_service(parsed, picks)
    else:
        ranking = _judged(parsed, options, as_text)
        if ranking.is_text:
            ranking = _of_text(ranking, picks, options)
        elif ranking.chances is None:
            ranking = _of_passing_run(_compared(ranking, options), picks)
        else:
            ranking, matches = _of_failure(_compared(ranking, options), picks, options, matches)
    if options.focus:
        from compactor.formats.log.rank.other_requests import add_focus

        add_focus(parsed, picks, options.focus, matches)
    return ranking.replace(picks=picks.all)


def features_of(parsed: Parse) -> LineFeatures:
    return LineFeatures(parsed.scan, outline_of(parsed))


def _judged(parsed: Parse, options: Options, as_text: bool = False) -> Ranking:
    """The outcome, and unless all went well, the chances and the causes."""
    retried = passed_on_retry(parsed)
    is_tried_again = was_tried_again(parsed, retried)
    said = verdict(parsed, retried, is_tried_again)
    passed = outcome(parsed.scan.source, said, "log")
    ranking = Ranking(
        parse=parsed, verdict=said, passed=passed, was_tried_again=is_tried_again and passed is None
    )
    if as_text or not (options.type in ("log", "traceback") or _is_log(ranking)):
        return ranking.replace(is_text=True, verdict=None)
    if _went_well(ranking):
        return ranking
    estimates = line_chances(features_of(parsed))
    is_usual = _in_baseline(parsed, options, [*estimates, *(found.message[0] for found in parsed.findings)])
    if options.baseline:  # what a passing run lacks is likelier
        usual = sum(chance for index, chance in estimates.items() if is_usual(index))
        gain = min(_MOST_GAIN, 1 + usual / max(_NEGLIGIBLE, sum(estimates.values()) - usual))
        estimates = {
            index: min(0.99, chance * (1 if is_usual(index) else gain)) for index, chance in estimates.items()
        }
    floods = flooding(parsed)
    excused = retried.union(
        found for found in parsed.findings if is_usual(found.message[0]) or _is_ignored(parsed, found)
    )
    discounts = {
        index: reasons_to_discount(parsed, index)
        for index, chance in estimates.items()
        if chance > _NEGLIGIBLE
    }
    holding = set(filter(None, map(parsed.finding_at, discounts)))
    distant = {index for found in holding for index in distant_source(parsed.structure, found)}
    for index, reasons in discounts.items():
        found = parsed.finding_at(index)
        reasons += [DISTANT_SOURCE] * (index in distant)
        reasons += [IN_A_FLOOD] * (found in floods) + [NOT_STANDING] * (found in excused or is_usual(index))
    causes = ranked_causes(
        parsed, _discounted(estimates, discounts), excused, floods, ranking.passed is False
    )
    key = key_cause(parsed, causes, has_failed=ranking.passed is False)
    if key and key.is_surely_an_item:
        itemised = {found for one in causes if one.is_itemised for found in one.cause.members}
        own = step_of(parsed, key.example.head)

        def is_beside(index: int) -> bool:
            """Another failed step has a cause of its own."""
            step = step_of(parsed, index)
            return parsed.finding_at(index) not in itemised and (step == own or step[0] != FOREGROUND)

        for index in filter(is_beside, discounts):
            discounts[index].append(BESIDE_THE_FAILURES)
        share = DISCOUNTS[BESIDE_THE_FAILURES]
        causes = [
            one.replace(chance=one.chance * share) if not one.reason and is_beside(one.example.head) else one
            for one in causes
        ]
    chances = _discounted(estimates, discounts)
    return ranking.replace(
        chances=chances, discounts=discounts, causes=causes, key=key, failures=_failures(causes, key)
    )


def _is_ignored(parsed: Parse, found: LogFinding) -> bool:
    return LOGGED <= found.severity < FATAL and was_ignored(parsed.structure, found)


def _in_baseline(parsed: Parse, options: Options, asked: list[int]) -> Callable[[int], bool]:
    if not options.baseline:
        return lambda index: False
    from compactor.formats.detect import stream_of
    from compactor.formats.log.rank.other_requests import Baseline

    return partial(
        Baseline(stream_of(options.baseline(), options), parsed.scan.log, asked).holds, parsed.scan.log
    )


def _discounted(chances: Mapping[int, float], discounts: Mapping[int, list[str]]) -> dict[int, float]:
    return {
        index: prod(map(DISCOUNTS.__getitem__, discounts.get(index, ())), start=chance)
        for index, chance in chances.items()
    }


def _failures(causes: Sequence[RankedCause], key: RankedCause | None) -> list[RankedCause]:
    """The key, then the tools' failures by size, then any other likely error."""
    real = [
        one
        for one in causes
        if one is key
        or one.is_itemised
        or (one.chance >= LIKELY and one.example.severity >= LOGGED and one.fitness > 0)
    ]
    return sorted(
        real,
        key=lambda one: (
            one is not key,
            not one.is_itemised,
            -one.cause.count * one.is_itemised,
            one.example.head * one.is_itemised,
        ),
    )


def _compared(ranking: Ranking, options: Options) -> Ranking:
    if not options.earlier_run:
        return ranking
    from compactor.formats.detect import stream_of
    from compactor.formats.log.rank.comparison import Run, compare

    earlier = _judged(
        parse(scan(stream_of(options.earlier_run(), options), options, landmarks()), options), options
    )
    now, before = (
        Run(parse=one.parse, failures=_each_failure(one), passed=one.passed) for one in (ranking, earlier)
    )
    comparison = compare(now, before, options.repeats_command)
    return _preferring(ranking, comparison.new if comparison else ()).replace(comparison=comparison)


def _each_failure(ranking: Ranking) -> list[LogFinding]:
    """Beside failed tests or diagnostics, other errors only say that the run failed."""
    itemised = [found for one in ranking.failures if one.is_itemised for found in one.cause.members]
    if any(found.is_marked for found in itemised) and not any(found.rule for found in itemised):
        # With short tracebacks, a runner gives each failed test's place in the form of a diagnostic.
        itemised = [found for found in itemised if found.kind == TEST]
    distinct = {found.title or found.head: found for found in itemised}
    return sorted(
        distinct.values() or (one.example for one in ranking.failures), key=lambda found: found.head
    )


def _preferring(ranking: Ranking, preferred: Collection[LogFinding]) -> Ranking:
    """Each cause with one of these as a member is shown by it, and the largest of them is the key."""
    swapped = {
        one: one if one.example in preferred else one.replace(example=example)
        for one in ranking.failures
        if (example := next((found for found in one.cause.members if found in preferred), None))
    }
    key = next(iter(swapped.values()), ranking.key)
    causes = [swapped.get(one, one) for one in ranking.causes]
    return ranking.replace(causes=causes, key=key, failures=_failures(causes, key))


def _of_failure(
    ranking: Ranking, picks: Picks, options: Options, matches: list[int]
) -> tuple[Ranking, list[int]]:
    """Also for a run whose outcome is not stated. Returns the focus's matches that no list has taken."""
    parsed, chances = ranking.parse, ranking.chances or {}
    ranking, matches = _with_lists(ranking, options, matches)
    key, lists = ranking.key, ranking.lists
    totals = leading_totals(parsed, passed=False, error=key.example.head if key else None)
    listed = [*lists.all_errors, *lists.all_warnings] if lists else []
    if lists:
        lists = lists.replace(stated=stated_count(parsed, totals, of_tests=not lists.is_worklist))
    for found in (found for one in listed for found in one.cause.members):
        picks.note((*found.title, *found.message, found.head if found.recap is None else found.recap))
    picks.note(parsed.structure.places.row_headings.values() if lists else ())
    is_sure = key and _is_the_whole_answer(key, totals, bool(lists))
    doubt = _LEAST_DOUBT if is_sure else _doubt_about(key)
    at_fault = commands_at_fault(parsed, chances, key, doubt)
    lines = FailureLines(parsed, chances, picks, options.level, listed, at_fault)
    settled = set(listed)
    lines.causes.add_causes([one for one in ranking.causes if one not in settled], key)
    for one in listed:
        lines.causes.add_accounts(one)
    lines.add_verdicts(totals.lines if totals else (), bool(lists), has_failed=ranking.passed is False)
    lines.add_commands(key)
    needed = lines.add_likely_lines(doubt)
    lines.add_ends(doubt)
    if key and not is_sure:
        lines.add_odd_lines(key, doubt)
    if key and key.example.kind != TEST and not lists:
        lines.add_earlier_signs(key)
    if not lists:
        lines.fill_gaps()
    has_answer = bool(
        key and (ranking.passed is False or key.is_itemised or (key.example.chain and key.chance >= LIKELY))
    )
    if gate := next((one for one in ranking.failures if "overage" in one.example.said), None):
        from compactor.formats.log.rank.result_lines import add_tables_of_a_gate

        add_tables_of_a_gate(parsed, picks, gate.example)
    if not (has_answer and (parsed.structure.steps.service or at_fault)):
        from compactor.formats.log.rank.result_lines import add_spread

        has_error = bool(key and key.example.severity >= LOGGED and key.chance >= LIKELY)
        add_spread(parsed, picks, has_answer, has_lead=has_error or bool(ranking.passed))
    second = runner_up(parsed, chances, ranking.causes, key) if key and not ranking.passed else None
    # Alone they would read as a success. Beside an error they say that it may be harmless.
    if key and ranking.passed is None and (ranking.was_tried_again or not totals):
        totals = leading_totals(parsed, passed=True, error=None)
    last_word = None if key else breaks_off_at(parsed)
    return ranking.replace(
        totals=totals, lists=lists, runner_up=second, needed=needed, last_word=last_word
    ), matches


def _is_the_whole_answer(key: RankedCause, totals: Totals | None, is_listed: bool) -> bool:
    found, tool = key.example, totals and totals.verdict.tool
    # A failed test has a reason somewhere, but a file that a formatter names has none.
    needs_no_message = found.recap is not None and bool(tool and not (tool.counts_tests or tool.unit))
    is_placed_crash = found.severity == FATAL and bool(found.place)
    return is_placed_crash or key.is_surely_an_item or (key.is_itemised and (is_listed or needs_no_message))


def _doubt_about(key: RankedCause | None) -> float:
    """Where a runner's count agrees, it is sure what failed, although not yet why."""
    if key and key.is_itemised:
        return _DOUBT_OF_A_REASON if key.adds_up else 1
    return max(_LEAST_DOUBT, 1 - key.chance) if key and not key.gives_no_reason else 1


def _with_lists(ranking: Ranking, options: Options, matches: list[int]) -> tuple[Ranking, list[int]]:
    new = ranking.comparison.new if ranking.comparison else frozenset()
    if not new and sum(one.cause.count for one in ranking.causes if one.is_itemised or one.example.rule) < 4:
        return ranking, matches
    from compactor.formats.log.rank.lists import cause_lists

    holding: dict[int, LogFinding] = {}
    if matches:
        from compactor.formats.log.rank.other_requests import findings_at

        holding = findings_at(ranking.parse, matches)
    focused = _preferring(ranking, set(holding.values())) if holding else ranking
    first, least = {*new, *holding.values()}, ALLOWANCES[options.level].least_chance
    lists = cause_lists(
        focused.parse, focused.chances or {}, focused.causes, focused.key, first, least, bool(new)
    )
    if lists is None:
        return ranking, matches
    in_lists = {found for one in lists.all_errors for found in one.cause.members}
    # A compiler repeats a header's errors for each file that includes it.
    bodies = ranking.parse.scan.log.bodies
    told = {body for found in in_lists if matches for body in bodies[found.start : found.end]}
    left = [index for index in matches if holding.get(index) not in in_lists and bodies[index] not in told]
    return focused.replace(lists=lists), left


def _of_passing_run(ranking: Ranking, picks: Picks) -> Ranking:
    from compactor.formats.log.rank.result_lines import add_passing_run, add_spread

    parsed = ranking.parse
    totals = leading_totals(parsed, passed=True, error=None) if ranking.passed else None
    add_passing_run(parsed, picks, is_sure=bool(ranking.passed))
    add_spread(
        parsed,
        picks,
        has_answer=bool(totals or parsed.structure.steps.service),
        has_lead=bool(ranking.passed),
    )
    return ranking.replace(totals=totals)


def _of_service(parsed: Parse, picks: Picks) -> Ranking:
    from compactor.formats.log.rank.events import errors_between_events, ranked_events

    log, census = parsed.scan.log, parsed.scan.census
    last = next((index for index in reversed(range(len(log))) if log.bodies[index][:1].strip()), None)
    events = ranked_events(parsed, census) if census else None
    listed = {kind.index for kind in events.alerts.kinds} if events else set()
    if last is not None and last not in listed:
        picks.add([last], CAUSE, 1, "to say how far it has got")
    for found in errors_between_events(parsed):
        if found.head not in listed:
            picks.add(core_lines(parsed.structure, found), CAUSE, 1, "as an error that is no event")
    return Ranking(parse=parsed, verdict=None, passed=outcome(parsed.scan.source, None, "log"), events=events)


def _of_text(ranking: Ranking, picks: Picks, options: Options) -> Ranking:
    from compactor.formats.log.rank.result_lines import add_plain_text

    def badness(cause: Cause) -> tuple[int, int]:
        return -cause.members[0].severity, cause.count

    errors = sorted(
        (cause for cause in ranking.parse.causes if cause.members[0].severity >= LOGGED), key=badness
    )
    add_plain_text(ranking.parse, picks, errors, options.width)
    return ranking.replace(text_error=errors[0].members[0] if errors else None)


def _focused(parsed: Parse, options: Options) -> list[int]:
    if not options.focus:
        return []
    from compactor.formats.log.rank.other_requests import focused_lines

    return focused_lines(parsed, options.focus)


def _is_log(ranking: Ranking) -> bool:
    """Text can hold an error line too. A log has more to show for itself."""
    parsed, structure = ranking.parse, ranking.parse.structure
    severities, marks = structure.severities.values(), structure.marks
    if ranking.passed is False or ranking.verdict is not None or parsed.scan.census:
        return True
    if (
        structure.steps.service
        or marks.sections
        or marks.starts
        or any(structure.severity(heading - 1) >= LOGGED for heading in marks.usages)
        or any(one.tool for one in marks.verdicts.values())
    ):
        return True
    is_shaped = (
        found.kind == DIAGNOSTIC or (found.kind != MESSAGE and found.has_stack) for found in parsed.findings
    )
    start = [body.strip() for body in parsed.scan.log.bodies[:_PROBED_LINES]]
    prompts = sum(is_prompt(parsed.scan.log, index) for index in range(len(start)) if start[index][:1] == "+")
    if start and start[0][:1] == "+" and prompts:
        prompts = max(prompts, len(structure.commands.starts))
    if (
        prompts >= _FEWEST_ALARMS_OF_A_LOG
        or ROUTINE in severities
        or any(is_shaped)
        or sum(map(is_routine, start)) > len(start) * _SHARE_OF_PROGRESS
    ):
        return True
    return sum(level != SUSPECT for level in severities) >= _FEWEST_ALARMS_OF_A_LOG


def _went_well(ranking: Ranking) -> bool:
    """A program that exits cleanly may still have logged the fault being sought."""
    structure = ranking.parse.structure
    if ranking.passed is None:
        has_failed = any(one.tool and not one.passed for one in structure.marks.verdicts.values())
        return structure.steps.finished and not has_failed
    has_errors = any(found.severity >= LOGGED for found in ranking.parse.findings)
    return ranking.passed and (ranking.verdict is True or not has_errors)
