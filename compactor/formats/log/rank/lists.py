"""Many failed tests or diagnostics are grouped by cause. This decides when, in what order, and with what."""

from __future__ import annotations

from itertools import takewhile

from compactor.formats.log.parse.details import details_of
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, TEST, core_lines
from compactor.formats.log.rank.cause_lines import other_wordings
from compactor.formats.log.rank.totals import step_of
from compactor.formats.log.scan.levels import ERROR
from compactor.model import CAUSE, CONTEXT, VERDICT, Frozen
from compactor.project_files.paths import is_test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping, Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.rank.fitness import RankedCause

_MOST_ALIKE_IN_ORDER = 3
_MOST_IN_ORDER = 6
_MOST_DISTINCT_IN_ORDER = 12
_MOST_GROUPS = 300
_MOST_IN_DETAIL = 20
_MOST_WARNING_RULES = 5
# The more causes there are, the less room is there for each one's details.
_FEW_CAUSES = 3
# Past this many rules, every rule gets its name and count before the next one gets a line.
_MOST_BEFORE_BRIEFS = 10
# A message with one of these words reports a fault, as against a matter of style.
_FAULTS = ("undefined", "not defined", "cannot", "has no ", "incompatible", "syntax", "not assignable")
# What a heading says already, or what makes sense only in the input's order.
_NOT_UNDER_A_HEADING = ("pointer", "stack header", "link", "test source", "listing", "diff context", "label")


class ListedCause(Frozen):
    """One entry of a list.

    is_leading  it gets its line before the lesser rules get so much as their names
    details     further lines of its example, each with its chance
    wordings    other members that say something else
    """

    ranked: RankedCause
    rank: int
    is_leading: bool
    details: Sequence[tuple[int, float]] = ()
    wordings: Sequence[LogFinding] = ()


class CauseLists(Frozen):
    """`errors` and `warnings` are the first of `all_errors` and `all_warnings`.

    first   the findings that are new, or that the focus matches
    stated  how many failures the tool itself counts, if it does
    """

    errors: Sequence[ListedCause]
    warnings: Sequence[ListedCause]
    all_errors: Sequence[RankedCause]
    all_warnings: Sequence[RankedCause]
    first: frozenset[LogFinding]
    stated: int = 0

    @property
    def is_worklist(self) -> bool:
        """Whether all are a compiler's or a linter's."""
        return all(one.example.kind == DIAGNOSTIC for one in self.all_errors)


def cause_lists(
    parse: Parse,
    chances: Mapping[int, float],
    causes: Sequence[RankedCause],
    key: RankedCause | None,
    first: Collection[LogFinding],
    least: float,
    has_new: bool,
) -> CauseLists | None:
    """None where quoting in order says more. Causes with a member among `first` come first."""
    errors = [one for one in causes if one.is_itemised or (has_new and one.example in first)]
    warnings = _other_warnings(parse, causes, errors)
    if not errors or not (_are_many(errors) or warnings or has_new):
        return None
    errors.sort(key=lambda one: (one.example not in first, -one.cause.count, one.cause.members[0].head))
    least *= max(1, len(errors) / _FEW_CAUSES)
    listed = []
    for nth, one in enumerate(errors[:_MOST_GROUPS]):
        found = one.example
        is_leading = (
            nth < _MOST_BEFORE_BRIEFS or not found.rule or any(map(found.said.lower().__contains__, _FAULTS))
        )
        rank = VERDICT if one is key or (found in first and nth < _FEW_CAUSES) else CAUSE
        entry = ListedCause(ranked=one, rank=rank, is_leading=is_leading)
        if nth < _MOST_IN_DETAIL:
            is_few = one is key or len(errors) <= 2 * _FEW_CAUSES
            details = _details(parse, chances, one, least, is_few, is_key=one is key)
            wordings = _first_wordings(parse, one, first) or _wordings(parse, chances, one, least)
            entry = entry.replace(details=details, wordings=wordings)
        listed.append(entry)
    lesser = [
        ListedCause(ranked=one, rank=CONTEXT, is_leading=True) for one in warnings[:_MOST_WARNING_RULES]
    ]
    return CauseLists(
        errors=listed, warnings=lesser, all_errors=errors, all_warnings=warnings, first=frozenset(first)
    )


def _first_wordings(parse: Parse, one: RankedCause, first: Collection[LogFinding]) -> list[LogFinding]:
    """A diagnostic that was asked for gets its own line, unless another has its message and its reason."""
    distinct: dict[tuple[str, ...], LogFinding] = {}
    for found in (one.example, *one.cause.members):
        if found.kind == DIAGNOSTIC and found in first:
            distinct.setdefault((found.said, *map(parse.structure.content, found.reason)), found)
    return [found for found in distinct.values() if found is not one.example][:_MOST_IN_DETAIL]


def _wordings(parse: Parse, chances: Mapping[int, float], one: RankedCause, least: float) -> list[LogFinding]:
    """Messages of one rule share one example. One in product code that differs is worth a line."""
    if one.example.is_bare:
        return []
    if not one.example.rule:
        return other_wordings(parse, chances, one, least)
    own = {
        found.said: found
        for found in reversed(one.cause.members)
        if found.place and not is_test(found.place[0])
    }
    others = [found for said, found in reversed(own.items()) if said != one.example.said]
    return others if len(others) <= _MOST_ALIKE_IN_ORDER and one.example.severity >= ERROR else []


def _are_many(errors: list[RankedCause]) -> bool:
    counts = [one.cause.count for one in errors]
    if any(one.cause.count > _MOST_ALIKE_IN_ORDER and one.example.kind == TEST for one in errors):
        return True
    return sum(counts) > _MOST_IN_ORDER and (max(counts) > 2 or len(counts) > _MOST_DISTINCT_IN_ORDER)


def _other_warnings(
    parse: Parse, causes: Sequence[RankedCause], errors: list[RankedCause]
) -> list[RankedCause]:
    """Where every error is a linter's, its many warnings, the commonest first."""
    if not errors or not all(one.example.rule for one in errors):
        return []
    step = step_of(parse, errors[0].example.head)
    warnings = [
        one
        for one in causes
        if one.example.is_warning and one.example.rule and not one.is_itemised
        if step_of(parse, one.example.head) == step
    ]
    is_many = sum(one.cause.count for one in warnings) > _MOST_IN_ORDER
    return sorted(warnings, key=lambda one: (-one.cause.count, one.example.head)) if is_many else []


def _details(
    parse: Parse, chances: Mapping[int, float], one: RankedCause, least: float, is_few: bool, is_key: bool
) -> list[tuple[int, float]]:
    structure, found = parse.structure, one.example
    places = structure.places
    seen = {structure.content(index) for index in core_lines(structure, found)}
    below = range(found.head + 1, found.end)
    nested = list(takewhile(lambda at: structure.log.indent(at) > structure.log.indent(at - 1), below))
    details = []
    for detail in details_of(structure, found):
        index, text = detail.index, structure.content(detail.index)
        # A compiler may give its reason in plain words, each line indented under the one before.
        is_reason = is_key and len(nested) > 1 and index in nested and detail.role == "text"
        chance = 1 if is_reason and found.kind == DIAGNOSTIC and not found.reason else chances.get(index, 0)
        is_needed = chance >= least or (detail.is_essential and (is_few or not detail.nth))
        is_told = text in seen or bool(found.wrapped and found.wrapped.split(":")[0] in text)
        # A frame that names no function says only what the heading's place does.
        is_idle = index in places.frames and (places.place(index) == found.place or text.endswith(":"))
        if is_needed and not (is_told or is_idle or detail.role in _NOT_UNDER_A_HEADING):
            seen.add(text)
            details += [(index, max(chance, 0.3 / (1 + detail.nth)))] * (detail.needs in (None, found.where))
    return details
