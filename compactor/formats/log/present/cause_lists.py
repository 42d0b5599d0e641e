"""Many failed tests or diagnostics: one line for each cause with its true count, and a worklist by file."""

from __future__ import annotations

from collections import Counter

from compactor.formats.log.parse.compared import difference_offsets
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, TEST, core_lines
from compactor.formats.log.present.folding import folded
from compactor.formats.log.rank.picks import ERROR_WIDTH, worth
from compactor.formats.log.scan.messages import unpadded
from compactor.model import CAUSE, CONTEXT, EVIDENCE, WIDE
from compactor.project_files.paths import is_test
from compactor.render.grouped import BRIEF, DETAIL, HEADING, MEMBER, FileGroup, Group, GroupList, GroupPiece
from compactor.render.markers import NEW, SEPARATOR, times, unaccounted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.rank.lists import CauseLists, ListedCause
    from compactor.formats.log.rank.rank import Ranking
    from compactor.model import Piece

# The other tests of a cause are named in this many characters, and a few of each one's parameters.
_MOST_NAMED = 600
_MOST_VARIANTS = 4
# Up to this many are quoted by their titles, and more only by their names.
_MOST_TITLES = 10
_MOST_FILES = 400
_MOST_LINE_NUMBERS = 1_500
_LONGEST_MESSAGE = 240
_FOLDED_WIDTH = 180
# No heading scores as much, so what the focus matches comes before the causes that it does not.
_FOCUSED_SCORE = 3


class CauseListPieces:
    """`pieces` belong to the `lists`."""

    def __init__(self, ranking: Ranking, lists: CauseLists, workspace: str) -> None:
        self._parse, self._structure, self._log = (
            ranking.parse,
            ranking.parse.structure,
            ranking.parse.scan.log,
        )
        self._new = ranking.comparison.new if ranking.comparison else frozenset()
        self._first, self._focused = lists.first, lists.first - self._new
        self._root = f"{workspace}/"
        self.pieces: list[Piece] = []
        self.lists: list[GroupList] = []
        examples = [one.example for one in lists.all_errors]
        sort = (
            "warnings"
            if all(found.is_warning for found in examples)
            else "errors"
            if lists.is_worklist
            else "failures"
        )
        unit = "rule" if all(found.rule for found in examples) else "cause"
        errors = self._add_list(f"{sort} by {unit}", unit, lists.errors, len(examples))
        counted_here = sum(
            one.cause.count for one in lists.all_errors if lists.is_worklist or one.example.kind == TEST
        )
        errors.note = unaccounted(lists.stated, counted_here, sort[:-1]) if lists.stated else ""
        diagnostics = [
            found for one in lists.all_errors for found in one.cause.members if found.kind == DIAGNOSTIC
        ]
        if len(diagnostics) > sum(found.kind == DIAGNOSTIC for found in examples):
            self._add_files(sort if lists.is_worklist else "errors", diagnostics)
        if lists.warnings:
            self._add_list("warnings by rule", "rule", lists.warnings, len(lists.all_warnings))

    def _add_list(self, title: str, unit: str, entries: Sequence[ListedCause], total: int) -> GroupList:
        within = GroupList(f"{title}:", unit, total, lists_causes=True)
        self.lists.append(within)
        for position, entry in enumerate(entries):
            cause, found = entry.ranked.cause, entry.ranked.example
            group = Group(within, position, cause.count, "test", self._parse.span(found))
            group.capped = self._parse.scan.capped and found.kind != TEST
            fresh = len(self._new.intersection(cause.members))
            group.new = fresh if entry.ranked.is_itemised else group.count * bool(fresh)
            heading = self._heading(group, entry)
            if entry.rank != CONTEXT:
                self._add_evidence(group, entry, heading)
                self._add_wordings(group, entry, heading)
            if found.kind == TEST:
                self._add_names(group, entry, heading)
        return within

    def _heading(self, group: Group, entry: ListedCause) -> Piece:
        found = entry.ranked.example
        # The count of bare results is of tests, which must not read as prints of the first one's line.
        text = f"no message{SEPARATOR}" * (found.is_bare and group.count > 1) + self._one_line(found)
        heading = self._piece(group, HEADING, found.message[0], text, entry.rank)
        heading.score, heading.width = 1 + entry.is_leading + 1 / (2 + group.position), WIDE
        if not entry.is_leading:
            brief = self._piece(
                group, BRIEF, found.message[0], f"{times(group.count)} {found.rule}", entry.rank
            )
            brief.score, heading.replaces = 2 - group.position / 1000 / 2, brief
            self.pieces.append(brief)
        self.pieces.append(heading)
        return heading

    def _one_line(self, found: LogFinding) -> str:
        """The message, the place and the test."""
        structure, content = self._structure, self._structure.content
        site = None if found.site is None else structure.places.place(found.site)
        called = f"{SEPARATOR}from {site[0]}:{site[1]}" if site else ""
        if found.head in structure.places.row_headings and found.place:
            return " ".join([f"{found.place[0]}:{content(found.head)}", *map(content, found.message[1:])])
        if found.kind == DIAGNOSTIC and found.where == found.message[0]:
            place, _, said = " ".join(map(content, found.message)).removeprefix(self._root).partition(" ")
            return f"{place} {folded(said, _FOLDED_WIDTH)}{called}"
        place = f"{found.place[0]}:{found.place[1]}" if found.place else ""
        if found.kind == DIAGNOSTIC and found.where == found.head and found.place:
            first_word = content(found.head).partition(" ")[0]
            place = first_word if first_word.startswith(place) else place  # with its column
        said = " ".join((self._log.texts[found.message[0]] if found.is_bare else found.said).split())
        said = folded(said, _FOLDED_WIDTH) if found.kind == DIAGNOSTIC else said
        parts = [
            said,
            found.rule if found.rule not in said else "",
            place,
            "" if found.is_bare else self._title(found),
        ]
        # A long message goes last, so that clipping spares the place and the test.
        return (
            SEPARATOR.join(filter(None, parts if len(said) <= _LONGEST_MESSAGE else [*parts[1:], said]))
            + called
        )

    def _add_evidence(self, group: Group, entry: ListedCause, heading: Piece) -> None:
        found = entry.ranked.example
        in_heading = {*found.title, *found.message, found.where, found.site}
        in_heading |= {
            self._structure.places.row_headings.get(found.head),
            None if found.kind == TEST else found.head,
        }
        anchors = difference_offsets(self._structure, found.compared)
        core = [index for index in core_lines(self._structure, found) if index not in in_heading]
        for lines, chance in [(core, 1.0), *(([index], chance) for index, chance in entry.details)]:
            last = heading
            for index in lines:
                text = self._structure.content(index)
                anchor = max(0, anchors.get(index, 0) - len(self._log.texts[index].rstrip()) + len(text))
                text = (
                    folded(text.removeprefix(self._root), _FOLDED_WIDTH) if found.kind == DIAGNOSTIC else text
                )
                piece = self._piece(group, DETAIL, index, text, EVIDENCE)
                piece.anchor, piece.score, piece.parent, last = anchor, worth(chance, len(text)), last, piece
                if lines is core and found.kind == DIAGNOSTIC and found in self._focused:
                    piece.rank, piece.score = CAUSE, _FOCUSED_SCORE + 1
            self.pieces += [last] * bool(lines)

    def _add_wordings(self, group: Group, entry: ListedCause, heading: Piece) -> None:
        """The members that say something else. One that was asked for also gives its reason."""
        for nth, member in enumerate(entry.wordings):
            values = (
                self._structure.content(index) for index in member.compared[:2] if index not in member.message
            )
            text = SEPARATOR.join([self._marked(member, self._one_line(member)), *values])
            piece = self._piece(group, DETAIL, member.message[0], text, EVIDENCE)
            piece.width = WIDE
            piece.score, piece.parent, piece.covers = (
                worth(0.2, len(piece.text)),
                heading,
                member.kind == TEST,
            )
            piece.follows_example = True
            if member.kind == DIAGNOSTIC and member in self._first:
                if member in self._focused:
                    piece.rank, piece.score = CAUSE, _FOCUSED_SCORE + 1 / (2 + nth)
                for index in member.reason:
                    text = folded(self._structure.content(index).removeprefix(self._root), _FOLDED_WIDTH)
                    reason = self._piece(group, DETAIL, index, f"  {text}", piece.rank)
                    reason.score, reason.parent, reason.follows_example = piece.score, piece, True
                    piece = reason
            self.pieces.append(piece)

    def _add_names(self, group: Group, entry: ListedCause, heading: Piece) -> None:
        """Of the other failed tests, the new ones first."""
        shown = {found.title for found in (entry.ranked.example, *entry.wordings)}
        others = {found.title: found for found in entry.ranked.cause.members if found.title not in shown}
        variants: Counter[str] = Counter()
        example, is_few, room = entry.ranked.example, len(others) <= _MOST_TITLES, _MOST_NAMED
        for nth, found in enumerate(sorted(others.values(), key=lambda found: found not in self._new)):
            # A bare result stands for no other, so each must be named.
            is_needed = found in self._new or found.is_bare
            variants[base := found.name.partition("[")[0]] += 1
            if is_needed or is_few or (variants[base] <= _MOST_VARIANTS and room > 0):
                text = self._marked(found, self._name(found, example, is_few))
                piece = self._piece(group, MEMBER, found.head, text, EVIDENCE if is_needed else CONTEXT)
                piece.score, piece.parent, piece.covers, piece.group = 0.5 / (nth + 1), heading, 1, group
                self.pieces.append(piece)
                room -= len(text)

    def _add_files(self, sort: str, diagnostics: list[LogFinding]) -> None:
        """Every file with its count, and then its line numbers by rule. Product code comes before tests."""
        files: dict[str, list[LogFinding]] = {}
        for found in diagnostics:
            if found.place:
                files.setdefault(found.place[0], []).append(found)
        within = GroupList(f"{sort} by file:", "file", len(files))
        self.lists.append(within)
        ordered = sorted(
            files, key=lambda path: (self._first.isdisjoint(files[path]), is_test(path), -len(files[path]))
        )
        numbers = 0
        for position, path in enumerate(ordered[:_MOST_FILES]):
            group = FileGroup(within, position, len(files[path]), sort[:-1], (0, 0))
            heading = self._piece(group, HEADING, files[path][0].head, path, CAUSE)
            heading.score, heading.width = 1 + 1 / (2 + position), WIDE
            self.pieces.append(heading)
            places = Counter(
                (found.rule, found.place[1], found in self._new) for found in files[path] if found.place
            )
            focused = {
                (found.rule, found.place[1])
                for found in self._focused.intersection(files[path])
                if found.place
            }
            for nth, ((rule, line, is_new), count) in enumerate(
                places.items() if numbers < _MOST_LINE_NUMBERS else ()
            ):
                text = NEW * is_new + str(line) + f" ({times(count)})" * (count > 1)
                piece = self._piece(group, MEMBER, files[path][0].head, text, EVIDENCE)
                piece.parent, piece.covers, piece.label, piece.part = heading, count, rule, line
                piece.score = is_new + (0.05 if is_test(path) else 0.3) / (
                    1 + (position if is_test(path) else nth) / 20
                )
                if (rule, line) in focused:
                    piece.rank, piece.score = CAUSE, _FOCUSED_SCORE + 1 + piece.score
                self.pieces.append(piece)
            numbers += len(places)

    def _name(self, found: LogFinding, example: LogFinding, is_whole: bool) -> str:
        """Without its file, if that is the example's."""
        path, _, within = found.identity.partition("::")
        if found.has_id:
            return within if example.identity.startswith(f"{path}::") else found.identity
        return (
            self._log.texts[found.head].strip()
            if found.is_bare
            else self._title(found)
            if is_whole
            else found.name
        )

    def _title(self, found: LogFinding) -> str:
        """With its file, where the runner gives that."""
        if found.has_id:
            return found.identity
        lines = [index for index in found.title if index not in found.message]
        title = " ".join(unpadded(self._structure.content(index)) for index in lines)
        return title or found.name

    def _marked(self, found: LogFinding, text: str) -> str:
        return NEW + text if found in self._new else text

    def _piece(self, group: Group, role: int, index: int, text: str, rank: int) -> GroupPiece:
        piece = GroupPiece(group, role, self._log.numbers[index], text, rank, 0)
        piece.width, piece.part = ERROR_WIDTH if role == DETAIL else 0, self._log.parts.get(index, 0)
        return piece
