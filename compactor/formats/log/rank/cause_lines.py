"""The lines that belong to each cause: its core, its evidence, and what stands around it."""

from __future__ import annotations

from collections import Counter
from itertools import takewhile

from compactor.failures.causes import cause_key
from compactor.formats.log.parse.details import details_of
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, STACK, TEST, core_lines
from compactor.formats.log.parse.grouping import wording
from compactor.formats.log.parse.results import is_notice
from compactor.formats.log.parse.severity import is_routine
from compactor.formats.log.parse.stacks import companion
from compactor.formats.log.parse.steps import FOREGROUND
from compactor.formats.log.rank.discounts import is_library_frame, news, said
from compactor.formats.log.rank.fitness import LIKELY, PLAUSIBLE
from compactor.formats.log.rank.surroundings import account_of, file_of, heading_above, rest_of_its_list
from compactor.formats.log.scan.levels import FATAL, LOGGED, SUSPECT
from compactor.formats.log.scan.messages import says_something
from compactor.matching.patterns import lazy
from compactor.model import CAUSE, EVIDENCE, VERDICT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.parse.structure import LogStructure
    from compactor.formats.log.rank.fitness import RankedCause
    from compactor.formats.log.rank.picks import Pick, Picks

# Up to this many failed tests or diagnostics of one cause are each shown whole, in place of a count.
_MOST_ITEMISED = 6
MOST_WORDINGS = 3
_MOST_IN_DETAIL = 12
_MOST_CAUSES = 300
_MOST_FRAMES = 8
_MOST_ACCOUNTS = 3
_NAMES_A_TEST = lazy(r"\d{1,3}\) \S|(?i:test(?: case)?|scenario): +\S")
# Of the lines of one role, in a cause that is likely and in any other.
_MOST_OF_A_ROLE, _FEW_OF_A_ROLE = 10, 4
_MOST_ANNOUNCED, _MOST_INDENTED = 8, 15
_LONGEST_REST = 4
_MOST_PLAIN_PARAGRAPHS = 4
# The lines before an error of unknown form need this chance.
_LEAST_OF_A_LAST_WORD = 0.004


class CauseLines:
    """Adds to `picks`. `chances` are the line model's, and `least` is the chance that a cause needs.

    covered  the findings that a list or another member of their cause stands for
    """

    def __init__(
        self,
        parse: Parse,
        chances: Mapping[int, float],
        picks: Picks,
        least: float,
        listed: Sequence[RankedCause],
    ) -> None:
        self.covered = {found for one in listed for found in one.cause.members}
        self._parse, self._structure, self._log = parse, parse.structure, parse.scan.log
        self._chances, self._picks, self._least = chances, picks, least

    def add_causes(self, causes: Sequence[RankedCause], key: RankedCause | None) -> None:
        """Each one whole, with what belongs to it."""
        picks, least = self._picks, self._least
        shown = self._without_refrains([one for one in causes if one.chance >= least or one is key], key)
        for nth, one in enumerate(sorted(shown, key=lambda one: one is not key)[:_MOST_CAUSES]):
            found, members = one.example, one.cause.members
            is_fatal = found.severity == FATAL and bool(one.reason) and not one.is_itemised
            rank = VERDICT if one is key or is_fatal else CAUSE if one.is_itemised or one.reason else EVIDENCE
            if rank == EVIDENCE and not any(map(picks.is_new, found.message)):
                continue
            is_each_shown = one.is_itemised and one.cause.count <= len(members) <= _MOST_ITEMISED
            reason = one.reason or ("as the key cause" if one is key else "for its chance")
            core = self.add_core(found, rank, one.chance, reason, 0 if is_each_shown else one.cause.count - 1)
            # What is shown only to be safe gets no details outside the failed step.
            is_own = self._structure.steps.zones[found.head] == FOREGROUND
            if nth < _MOST_IN_DETAIL and (one is key or (is_own if one.reason else one.chance >= PLAUSIBLE)):
                self._add_evidence(one, core)
            else:
                self.add_announced(found.message[0], core, one.chance)
            self._add_quoted_output(found, one.chance, core)
            if nth < _MOST_PLAIN_PARAGRAPHS:
                self._add_rest_of_paragraph(found, one.chance, core)
            if not one.is_itemised and (one.chance >= PLAUSIBLE or one.reason or one is key):
                self._add_first_occurrence(one)
            for other in members if is_each_shown else other_wordings(self._parse, self._chances, one, least):
                if other is not found:
                    # Every failed test is named before any gets its details.
                    later = CAUSE if is_each_shown and other.kind == TEST else EVIDENCE
                    own = self.add_core(other, later, one.chance / 2, "as another failure with this cause")
                    if is_each_shown:
                        self._add_rest_of_paragraph(other, one.chance / 2, own)
            self.covered.update(
                other for other in members if other.message[0] not in picks and other.kind != TEST
            )

    def add_core(self, found: LogFinding, rank: int, chance: float, reason: str, similar: int = 0) -> Pick:
        lines = core_lines(self._structure, found)
        is_error = not found.is_warning
        return self._picks.add(
            lines, rank, chance, reason, states_error=is_error, similar=(similar, found.message[-1])
        )

    def add_accounts(self, one: RankedCause) -> None:
        """Of failed tests whose results come without a message."""
        if not one.example.is_bare:
            return
        for member in one.cause.members[:_MOST_ACCOUNTS]:
            for nth, index in enumerate(filter(self._picks.is_new, account_of(self._parse, member))):
                self._picks.add([index], EVIDENCE, PLAUSIBLE / (1 + nth), "as what a failed test printed")

    def _without_refrains(self, causes: list[RankedCause], key: RankedCause | None) -> list[RankedCause]:
        """Of unlikely errors that differ only in a name, a few stand for all."""
        families = self._parse.scan.words.families
        seen: Counter[int] = Counter()
        kept = []
        for one in causes:
            is_minor = one.is_a_refrain and one.chance < PLAUSIBLE and not one.reason and one is not key
            seen[family := families[one.example.message[0]]] += one.is_a_refrain
            if is_minor and seen[family] > MOST_WORDINGS:
                self.covered.update(one.cause.members)
            else:
                kept.append(one)
        return kept

    def _add_first_occurrence(self, one: RankedCause) -> None:
        """The likeliest is often the last. The first says when and with what the trouble began."""
        zones = self._structure.steps.zones
        first = next(found for found in one.cause.members if zones[found.head] == zones[one.example.head])
        if any(map(self._picks.is_new, first.message)):
            self.add_core(first, EVIDENCE, one.chance / 4, "as the first with this cause")

    def _add_evidence(self, one: RankedCause, core: Pick) -> None:
        picks, found = self._picks, one.example
        most = _MOST_OF_A_ROLE if one.chance >= LIKELY else _FEW_OF_A_ROLE
        for detail in details_of(self._structure, found):
            needs = core if detail.needs is None else picks.get(detail.needs)
            is_own_frame = (
                found.kind in (STACK, TEST) and detail.role == "own frame" and detail.nth < _MOST_FRAMES
            )
            if (
                (
                    detail.is_essential
                    or is_own_frame
                    or (detail.role and detail.nth < most and not detail.repeats)
                )
                and needs
                and (picks.is_new(detail.index) if is_own_frame else detail.index not in picks)
            ):
                chance = max(self._chances.get(detail.index, 0), one.chance / (2 + detail.nth))
                lines = [detail.index] if detail.needs else with_its_function(self._parse, detail.index)
                reason = f"as the finding's {detail.role}"
                picks.add(
                    lines,
                    EVIDENCE,
                    chance,
                    reason,
                    needs=needs,
                    states_error=detail.role in ("exception", "error"),
                )
        for index in {found.head, *found.message, found.end - 1}:
            self.add_announced(index, core, one.chance)
        is_abrupt = is_notice(found.said) or (found.severity == FATAL and not found.has_stack)
        # An exception with its place lacks only how far the program had got.
        lead = 0 if _is_of_known_form(self._structure, found) else 1 if found.chain and found.place else 3
        before = 2 if is_abrupt else lead * (one.fitness > 0)
        # What gives up abruptly may be a script, over the command before.
        floor = 0 if is_abrupt else self._structure.commands.start_of(found.start)
        for index in said(self._parse, range(max(floor, found.start - before), found.start)):
            text = self._structure.content(index)
            is_likely = self._chances.get(index, 0) >= _LEAST_OF_A_LAST_WORD or _NAMES_A_TEST.match(text)
            if picks.is_new(index) and (is_abrupt or (is_likely and not is_routine(text))):
                chance = one.chance / (2 + _MOST_FRAMES * found.has_stack)  # the frames say more
                picks.add([index], EVIDENCE, chance, "as the last word before a failure", needs=core)
        self._add_surroundings(one, core)

    def _add_surroundings(self, one: RankedCause, core: Pick) -> None:
        picks, found = self._picks, one.example
        self.add_accounts(one)
        if (heading := heading_above(self._parse, found)) is not None and picks.is_new(heading):
            picks.add([heading], EVIDENCE, one.chance / 2, "as the heading above a failure", needs=core)
        for index in filter(picks.is_new, rest_of_its_list(self._parse, found)):
            picks.add([index], EVIDENCE, one.chance / 10, "as another item of the same list")
        if (file := file_of(self._parse, found)) is not None:
            picks.add([file], EVIDENCE, one.chance, "as the file of a message's line number", needs=core)

    def _add_quoted_output(self, found: LogFinding, chance: float, core: Pick) -> None:
        """A driver says that a program failed, and on the next line announces what that printed."""
        log, index = self._log, found.end
        if found.severity < LOGGED or not log.follows(index + 1) or not log.bodies[index].endswith(":"):
            return
        if log.indent(index + 1) > log.indent(index) and said(self._parse, [index]):
            heading = self._picks.add([index], EVIDENCE, chance / 2, "since it announces output", needs=core)
            self.add_announced(index, heading, chance)

    def _add_rest_of_paragraph(self, found: LogFinding, chance: float, core: Pick) -> None:
        """Where the parser does not know an error's form, it may end the error a few lines too soon."""
        log = self._log
        if found.severity < SUSPECT or found.has_stack or _is_of_known_form(self._structure, found):
            return
        own = self._structure.commands.span_of(found.head)
        after = range(found.end, found.end + _LONGEST_REST + 1)
        within = (at for at in after if at in own)
        rest = list(takewhile(lambda at: log.follows(at) and says_something(log.bodies[at]), within))
        if len(rest) == len(after):  # the paragraph goes on, so it is more than this error
            return
        for index in filter(self._picks.is_new, news(self._parse, said(self._parse, rest))):
            self._picks.add([index], EVIDENCE, chance / 2, "as the rest of its paragraph", needs=core)

    def add_announced(self, index: int, needs: Pick, chance: float) -> None:
        log = self._log
        if not log.bodies[index].endswith(":") or index in self._structure.places.frames:
            return
        first = index + 1 + (log.follows(index + 1) and not log.bodies[index + 1])
        is_indented = log.follows(first) and log.indent(first) > log.indent(index)
        most = _MOST_INDENTED if is_indented else _MOST_ANNOUNCED
        paragraph = takewhile(lambda at: log.follows(at) and bool(log.bodies[at]), range(first, first + most))
        lines = takewhile(
            lambda at: log.indent(at) >= log.indent(first) and at not in self._structure.stops, paragraph
        )
        for nth, line in enumerate(said(self._parse, list(lines))):
            is_part = not nth or is_indented or " " not in log.bodies[line].strip()
            if is_part and line not in self._picks and not is_library_frame(self._parse, line):
                self._picks.add(
                    [line], EVIDENCE, chance / (1 + nth), "as what a colon announces", needs=needs
                )


def with_its_function(parse: Parse, index: int) -> list[int]:
    """Some stacks give a frame's function on the line above its place, and some its source on the next."""
    structure = parse.structure
    is_second = companion(structure, index) == index - 1 or companion(structure, index - 1) == index
    return [index - 1, index] if is_second else [index]


def _is_of_known_form(structure: LogStructure, found: LogFinding) -> bool:
    """Whether its first line is no guess. A test runner may write like a compiler, but gives no column."""
    has_column = structure.places.diagnostics.get(found.head, (True, ""))[0]
    return found.is_marked or (found.kind == DIAGNOSTIC and (has_column or bool(found.rule)))


def other_wordings(
    parse: Parse, chances: Mapping[int, float], one: RankedCause, least: float
) -> list[LogFinding]:
    """The first member of a cause, and the likeliest of those that say something else than its example."""
    members = one.cause.members
    rated = {found: max(chances.get(index, 0) for index in (found.head, *found.message)) for found in members}
    rated[members[0]] = max(rated[members[0]], least * (one.chance >= LIKELY))
    # Each of a compiler's messages that has no rule is a thing of its own to fix.
    is_each_needed = one.is_itemised and one.example.kind == DIAGNOSTIC and not one.example.rule
    distinct = {
        cause_key(wording(parse.structure, one.example)) if one.is_itemised else one.example.said: one.example
    }
    for found in sorted(members[:_MOST_CAUSES], key=lambda found: (found is not members[0], -rated[found])):
        if (is_each_needed or rated[found] >= least) and len(distinct) <= MOST_WORDINGS * (
            1 + is_each_needed
        ):
            distinct.setdefault(
                cause_key(wording(parse.structure, found)) if one.is_itemised else found.said, found
            )
    return list(distinct.values())[1:]
