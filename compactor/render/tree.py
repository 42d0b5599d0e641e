"""Pieces under their parents, with a true count of what each parent leaves out."""

from __future__ import annotations

from compactor.model import Piece
from compactor.render import markers
from compactor.render.layout import Layout, line_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.model import Report
    from compactor.render.layout import Frame


class _Node:
    def __init__(self, piece: Piece, text: str) -> None:
        self.piece = piece
        self.forms = [text]
        self.children: list[_Node] = []
        self.covered = 0

    def rest(self) -> list[str]:
        """The marker after the children. A parent with none shown must state its total in its own text."""
        missing = self.piece.total - self.covered
        if missing <= 0 or not (self.children or not self.piece.text):
            return []
        model = self.children[0].forms[0] if self.children else ""
        return [model[: len(model) - len(model.lstrip(" "))] + markers.more(missing, self.piece.unit)]


class TreeLayout(Layout):
    """Siblings stand in the order of their `line` and `part`. Pieces bring their own indentation."""

    def __init__(self, report: Report, frame: Frame) -> None:
        self._frame = frame
        self._root = _Node(Piece(0, "", 0, total=report.total, unit=report.unit), "")
        self._nodes: dict[Piece | None, _Node] = {None: self._root}
        self.size = len(frame.around("").encode()) + _rest_size(self._root)

    def add(self, piece: Piece) -> None:
        text = self._frame.quote(piece)
        if piece.replaces:
            node = self._nodes[piece] = self._nodes[piece.replaces]
            self.size += line_size(text) - line_size(node.forms[-1])
            node.forms.append(text)
            return
        parent = self._nodes[piece.parent]
        node = self._nodes[piece] = _Node(piece, text)
        self.size -= _rest_size(parent)
        parent.children.append(node)
        parent.covered += piece.covers
        self.size += line_size(text) + _rest_size(parent)

    def remove(self, piece: Piece) -> None:
        node = self._nodes.pop(piece)
        self.size -= line_size(node.forms[-1])
        if piece.replaces:
            node.forms.pop()
            self.size += line_size(node.forms[-1])
            return
        parent = self._nodes[piece.parent]
        self.size -= _rest_size(parent)
        parent.children.pop()
        parent.covered -= piece.covers
        self.size += _rest_size(parent)

    def text(self) -> str:
        lines: list[str] = []
        pending: list[_Node | str] = [self._root]  # a stack, since a tree may be deeper than Python's
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                lines.append(node)
                continue
            if node is not self._root:
                lines.append(node.forms[-1])
            pending += node.rest()
            pending += sorted(node.children, key=lambda child: (child.piece.line, child.piece.part))[::-1]
        return self._frame.around("".join(line + "\n" for line in lines))


def _rest_size(node: _Node) -> int:
    return sum(map(line_size, node.rest()))
