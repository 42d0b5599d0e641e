"""Text with no known structure: head and tail, and any error line from the middle."""

from __future__ import annotations

from compactor.model import CAUSE, CONTEXT, Piece, Report, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.excerpt import Excerpt
    from compactor.options import Options
    from compactor.reading.stream import Stream

_MOST_AT_EACH_END = 2_000


def read_plain(stream: Stream, options: Options) -> Report:
    from compactor.formats.log.read import read_as

    return read_as("text", stream, options)


def as_text(found: Report, excerpt: Excerpt, lines: int) -> Report:
    """`found` is what the log reader made of the text; only its clear errors and focus matches stay."""
    pieces = [piece for piece in found.pieces if piece.rank < CONTEXT or _mentions_an_error(piece.text)]
    count = min(_MOST_AT_EACH_END, (len(excerpt) + 1) // 2)
    for end in (range(count), range(len(excerpt) - 1, len(excerpt) - 1 - count, -1)):
        nearer = None
        size = 0
        for index in end:
            # Each line needs the one nearer to its end, and the two ends grow by equal bytes.
            text = excerpt.texts[index]
            rank = CAUSE if nearer is None else CONTEXT
            nearer = Piece(
                excerpt.numbers[index], text, rank, -size, part=excerpt.parts.get(index, 0), parent=nearer
            )
            size += min(len(text), 200) + 1
            pieces.append(nearer)
    report = Report("text", [f"text: {counted(lines, 'line')}", *found.facts[:1]], pieces, glue=found.glue)
    report.parts = found.parts
    return report


def _mentions_an_error(line: str) -> bool:
    lowered = line.lower()
    return "error" in lowered or "fail" in lowered
