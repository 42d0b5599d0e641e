"""Findings grouped by cause, each with its count and its input lines, and then any other lines."""

from __future__ import annotations

from compactor.model import Layout, Piece, counted
from compactor.render import markers
from compactor.render.layout import frame_size, framed, line_size, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from compactor.model import Frame, Report

# What a piece is to its group. A BRIEF is a name and a count, which the HEADING replaces given room.
BRIEF, HEADING, DETAIL, MEMBER = range(4)

_INDENT = "  "
_OTHER_LINES = "other lines:"


class GroupList:
    """A titled list of groups. `unit` is what one group is, and `total` how many there truly are.

    lists_causes  `show --causes` lists the groups that are left out
    note          a line to stand below it
    """

    def __init__(self, title: str, unit: str, total: int, lists_causes: bool = False) -> None:
        self.title, self.unit, self.total = title, unit, total
        self.lists_causes, self.note = lists_causes or unit in ("cause", "rule"), ""


class Group:
    """`count` members, each a `unit`, of which the one at the input lines `lines` is the example."""

    def __init__(
        self, within: GroupList, position: int, count: int, unit: str, lines: tuple[int, int]
    ) -> None:
        self.within, self.position, self.count, self.unit, self.lines = within, position, count, unit, lines
        self.capped = False
        self.new = 0  # how many of the members an earlier run lacked


class FileGroup(Group):
    """The errors in one file. Its heading is the path, and its members are line numbers."""


class GroupPiece(Piece):
    """A part of one group.

    covers           the number of members that it names, beyond the example
    follows_example  it is a detail that quotes another member
    label            for a line number, its rule
    """

    __slots__ = ("covers", "follows_example", "label", "owner", "role")

    def __init__(self, owner: Group, role: int, line: int, text: str, rank: int, score: float) -> None:
        super().__init__(line, text, rank, score)
        self.owner, self.role, self.covers = owner, role, 0
        self.follows_example, self.label = False, ""


class GroupedLayout(Layout):
    """A piece that is no `GroupPiece` is a line of the input, and is quoted after the lists."""

    def __init__(self, report: Report, frame: Frame, lists: Sequence[GroupList]) -> None:
        self._frame, self._is_embedded = frame, report.is_embedded
        self._quotes = _OtherLines(frame, report.is_embedded)
        self._groups: dict[GroupList, dict[Group, list[tuple[GroupPiece, str]]]] = {one: {} for one in lists}
        self._lines: dict[Group, list[str]] = {}
        self._lines_size = 0
        self._around_sizes: dict[GroupList, int] = {}
        self._frame_size = frame_size(frame)
        self._nothing = [markers.gap(1, report.lines, report.is_embedded)] * bool(report.lines)
        self._measure()

    def add(self, piece: Piece) -> None:
        if isinstance(piece, GroupPiece):
            group = piece.owner
            self._groups[group.within].setdefault(group, []).append((piece, quoted(piece, self._frame)))
            self._redraw(group)
        else:
            self._quotes.add(piece)
        self._measure()

    def remove(self, piece: Piece) -> None:
        if isinstance(piece, GroupPiece):
            self._groups[piece.owner.within][piece.owner].pop()
            self._redraw(piece.owner)
        else:
            self._quotes.remove(piece)
        self._measure()

    def text(self) -> str:
        lines = []
        for within, groups in self._groups.items():
            opening, closing = self._around(within)
            ordered = sorted(groups, key=lambda group: group.position)
            lines += [*opening, *(line for group in ordered for line in self._lines[group]), *closing]
        lines += self._quotes.lines()
        return framed("".join(line + "\n" for line in lines or self._nothing), self._frame)

    def _measure(self) -> None:
        body = sum(self._around_sizes.values()) + self._lines_size + self._quotes.size
        self.size = self._frame_size + (body or sum(map(line_size, self._nothing)))

    def _around(self, within: GroupList) -> tuple[list[str], list[str]]:
        """The list's title, and after its groups the briefs and the marker for the rest."""
        groups = self._groups[within]
        if not groups:
            return [], []
        briefs = sorted(
            (group.position, pieces[0][1]) for group, pieces in groups.items() if not self._lines[group]
        )
        closing = _wrapped("also ", [text for _, text in briefs], self._frame.width)
        if (missing := within.total - len(groups)) > 0:
            closing.append(
                markers.more_causes(missing, within.unit, self._frame.pointer * within.lists_causes)
            )
        return [within.title], closing + [within.note] * bool(within.note)

    def _redraw(self, group: Group) -> None:
        groups = self._groups[group.within]
        if isinstance(group, FileGroup):
            lines = _file_lines(group, groups[group], self._frame)
        else:
            lines = _group_lines(group, groups[group], self._is_embedded, self._frame.width)
        before, self._lines[group] = self._lines.get(group, []), lines
        self._lines_size += sum(map(line_size, lines)) - sum(map(line_size, before))
        if not groups[group]:
            del groups[group]
        # A further line of a group that is already shown changes nothing around the list.
        if not (before and lines):
            opening, closing = self._around(group.within)
            self._around_sizes[group.within] = sum(map(line_size, opening + closing))


class _OtherLines:
    """Lines of the input below the lists. Each stretch gives its numbers, since gaps would say nothing."""

    def __init__(self, frame: Frame, is_embedded: bool) -> None:
        self._frame, self._is_embedded = frame, is_embedded
        self._texts: dict[tuple[int, int], list[str]] = {}
        self.size = 0

    def add(self, piece: Piece) -> None:
        self._texts.setdefault((piece.line, piece.part), []).append(quoted(piece, self._frame))
        self.size = sum(map(line_size, self.lines()))

    def remove(self, piece: Piece) -> None:
        place = (piece.line, piece.part)
        self._texts[place].pop()
        if not self._texts[place]:
            del self._texts[place]
        self.size = sum(map(line_size, self.lines()))

    def lines(self) -> list[str]:
        lines = [_OTHER_LINES] * bool(self._texts)
        places = sorted(self._texts)
        first = 0
        for place, following in zip(places, [*places[1:], (0, 0)], strict=False):
            first = first or place[0]
            lines.append(max(self._texts[place], key=len))
            if following[0] not in (place[0], place[0] + 1):
                lines[-1] += "" if self._is_embedded else f" {markers.source_lines(first, place[0])}"
                first = 0
        return lines


def _file_lines(group: Group, pieces: list[tuple[GroupPiece, str]], frame: Frame) -> list[str]:
    if not pieces:
        return []
    by_rule: dict[str, list[str]] = {}
    for piece, text in sorted(pieces[1:], key=lambda entry: entry[0].part):
        by_rule.setdefault(piece.label, []).append(text)
    parts = [
        f"{frame.guard(rule)} at line{'s' * (len(lines) > 1)} {', '.join(lines)}".lstrip()
        for rule, lines in by_rule.items()
    ]
    line = f"{pieces[0][1]}: {counted(group.count, group.unit)}"
    missing = group.count - sum(piece.covers for piece, _ in pieces)
    rest = f" {markers.more(missing, group.unit)}" * (missing > 0)
    return [f"{line}, {'; '.join(parts)}{rest}" if parts else line]


def _wrapped(lead: str, names: list[str], width: int, indent: str = "") -> list[str]:
    lines: list[str] = []
    for name in names:
        if lines and len(lines[-1]) + len(name) < width:
            lines[-1] += f", {name}"
        else:
            lines.append(f"{indent}{lead}{name}")
    return lines


def _group_lines(
    group: Group, pieces: list[tuple[GroupPiece, str]], is_embedded: bool, width: int
) -> list[str]:
    headings = [text for piece, text in pieces if piece.role == HEADING]
    if not headings:
        return []
    lead = markers.new(group.new, group.count) + markers.times(group.count, group.capped)
    lines = [f"{lead} {headings[-1]}" + ("" if is_embedded else f" {markers.source_lines(*group.lines)}")]
    ordered = sorted(pieces, key=lambda entry: (entry[0].line, entry[0].part))
    # A detail that names another member stands after those of the example.
    details = sorted(
        (entry for entry in ordered if entry[0].role == DETAIL),
        key=lambda entry: entry[0].covers or entry[0].follows_example,
    )
    lines += [_INDENT + text for _, text in details]
    names = [text for piece, text in ordered if piece.role == MEMBER]
    covered = sum(piece.covers for piece, _ in pieces)
    missing = group.count - 1 - covered
    rest = [markers.more(missing, group.unit)] if covered and missing > 0 else []
    named = _wrapped("also ", names, width, _INDENT)
    if rest:
        named[-1:] = [" ".join([*(named[-1:] or [_INDENT[1:]]), *rest])]
    return lines + named
