"""Text with no known structure: its head and tail."""

from __future__ import annotations

from collections import deque

from compactor.model import CONTEXT, Piece, Report, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.options import Options
    from compactor.reading.stream import Stream


def read_plain(stream: Stream, options: Options) -> Report:
    head: list[Piece] = []
    tail: deque[tuple[int, str]] = deque(maxlen=200)
    for number, text in stream.lines():
        if number <= 200:
            head.append(Piece(number, text, CONTEXT, -number))
        else:
            tail.append((number, text))
    pieces = head + [Piece(number, text, CONTEXT, number - stream.line_count) for number, text in tail]
    return Report("text", [f"text: {counted(stream.line_count, 'line')}"], pieces)
