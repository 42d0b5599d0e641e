"""Where lines end. Markers and `compactor show --lines` both count by this module."""

from __future__ import annotations

from itertools import chain

from compactor.reading.source import BLOCK_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

_BOM = b"\xef\xbb\xbf"


def with_line_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same text with LF ending every line, and without a byte-order mark or stray NULs.

    A lone CR, or a NUL as from `find -print0`, ends lines only where the input opens with hardly any LF.
    Anywhere else a lone CR is a redraw within its line.
    """
    chunks = (chunk for chunk in chunks if chunk)
    first = next(chunks, b"").removeprefix(_BOM)
    feeds = first.count(b"\n", 0, -1)
    by_nul = b"\0" in first and first.replace(b"\0\0", b"").count(0) > max(1, feeds * 20)
    by_return = not feeds and not by_nul
    held = b""
    for chunk in chain([first], chunks):
        if b"\0" in chunk:
            chunk = chunk.replace(b"\0", b"\n" if by_nul else b"")
        chunk, held = held + chunk, b""
        if b"\r" in chunk:
            if chunk.endswith(b"\r"):
                chunk, held = chunk[:-1], b"\r"
            chunk = chunk.replace(b"\r\n", b"\n")
            if by_return:
                chunk = chunk.replace(b"\r", b"\n")
        if chunk:
            yield chunk
    if held:
        yield b"\n"


def whole_lines(chunks: Iterable[bytes], wanted: Sequence[str] = ()) -> Iterator[bytes]:
    """Blocks that end in LF. A line of more than two blocks is condensed around alarms and `wanted` words."""
    held = b""
    condenser = None
    for chunk in chunks:
        if condenser:
            end = chunk.find(b"\n")
            if end < 0:
                condenser.feed(chunk)
                continue
            condenser.feed(chunk[:end])
            held, chunk, condenser = condenser.result(), chunk[end:], None
        end = chunk.rfind(b"\n") + 1
        if end:
            yield held + chunk[:end]
            held = chunk[end:]
        else:
            held += chunk
        if len(held) > 2 * BLOCK_SIZE:
            from compactor.reading.long_line import Condenser

            condenser = Condenser(wanted)
            condenser.feed(held)
    if condenser:
        held = condenser.result()
    if held:
        yield held + b"\n"
