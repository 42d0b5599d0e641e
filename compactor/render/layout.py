"""What the selector asks of a layout, and what a layout is told."""

from __future__ import annotations

from compactor.render import markers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from compactor.model import Piece


class Frame:
    """The summary and the trace's command that go around the pieces (either may be empty), and how to quote.

    `guard` makes input safe to print. It must see a text before any clipping, which could split a secret.
    `widest`, if set, bounds even the pieces that ask for more than `width`.
    """

    def __init__(
        self, summary: str, pointer: str, width: int, guard: Callable[[str], str], widest: int = 0
    ) -> None:
        self.summary, self.pointer, self.width, self.guard = summary, pointer, width, guard
        self._widest = widest

    def quote(self, piece: Piece) -> str:
        width = min(-piece.width, self.width) if piece.width < 0 else max(piece.width, self.width)
        text = markers.clip(self.guard(piece.text).rstrip(), min(width, self._widest or width), piece.anchor)
        return text + markers.similar(piece.similar, piece.capped)

    def around(self, body: str) -> str:
        head = self.summary and self.summary + "\n"
        return head + body + (self.pointer and markers.pointer(self.pointer) + "\n")


class Layout:
    """Arranges pieces, and keeps `size` equal to the bytes of `text()` at every step.

    A piece is added after its parent, and removed only while it is the last one added.
    """

    size: int

    def add(self, piece: Piece) -> None:
        raise NotImplementedError

    def remove(self, piece: Piece) -> None:
        raise NotImplementedError

    def text(self) -> str:
        raise NotImplementedError

    def omits(self) -> bool:
        """Whether any of the input is left out. A derived view always leaves out something."""
        return True


def line_size(text: str) -> int:
    """The bytes that a text takes as one line of output."""
    return (len(text) if text.isascii() else len(text.encode())) + 1
