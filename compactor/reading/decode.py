"""Turn raw blocks into valid UTF-8, whatever their compression and character set."""

from __future__ import annotations

import codecs
from itertools import chain

from compactor.reading.source import BLOCK_SIZE, even_blocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from compactor.reading.source import Source

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_GZIP = b"\x1f\x8b\x08"


class Decoded:
    """`chunks` are valid UTF-8. `binary` names the kind of input that is no text.

    `first` is the first raw block, and `unchanged` says that nothing read so far needed converting.
    """

    def __init__(self, source: Source, encoding: str | None) -> None:
        blocks = source.blocks()
        self.first = first = next(blocks, b"")
        self.unchanged = True
        if first.startswith(_GZIP):
            self.unchanged = False
            blocks = even_blocks(_gunzip(chain([first], blocks), source))
            first = next(blocks, b"")
        blocks = chain([first], blocks)
        encoding = encoding or _wide_encoding(first)
        self.binary = None
        if not encoding and not (first.isascii() and b"\0" not in first):
            from compactor.reading.binary import binary_kind

            self.binary = binary_kind(first)
        if self.first and not first:
            self.binary = "corrupt gzip data" if source.incomplete else None
        if self.binary:
            self.chunks: Iterator[bytes] = (b"" for _ in blocks)
        elif encoding:
            self.unchanged = False
            self.chunks = _transcode(blocks, encoding)
        else:
            self.chunks = self._repair(blocks)

    def _repair(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Pass UTF-8 through, and convert the lines that are in something else."""
        legacy = None
        held = b""
        seen_utf8 = False
        for block in chain(blocks, [b""]):
            if held and not block and not legacy and (seen_utf8 or len(held) > 1):
                self.unchanged = False
                yield "\ufffd".encode()  # the input was cut within its last character
                return
            data, held = held + block, b""
            if data.isascii():
                yield data
                continue
            try:
                valid = codecs.utf_8_decode(data, "strict", not block)[1]
            except UnicodeDecodeError:
                from compactor.reading.legacy import LegacyLines

                self.unchanged = False
                legacy = legacy or LegacyLines()
                end = (data.rfind(b"\n") + 1 if block else 0) or len(data)
                held = data[end:]
                yield legacy.convert(data[:end])
            else:
                held = data[valid:]
                seen_utf8 = seen_utf8 or not data[:valid].isascii()
                yield data[:valid]


def _wide_encoding(first: bytes) -> str | None:
    for mark, name in _MARKS:
        if first.startswith(mark):
            return name
    probe = first[:4096]
    if len(probe) >= 8 and b"\0" in probe:
        # Without a mark, UTF-16 shows as a zero in every other byte of ASCII text.
        even, odd = probe[::2].count(0), probe[1::2].count(0)
        if max(even, odd) > len(probe) * 0.3 and min(even, odd) < len(probe) * 0.02:
            name = "utf-16-le" if odd > even else "utf-16-be"
            text = "".join(probe.decode(name, "ignore").replace("\x1b", "").split())
            return name if text.isprintable() else None
    return None


def _transcode(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for block in chain(blocks, [b""]):
        try:
            text = decoder.decode(block, not block)
        except UnicodeError:  # Python's utf-16 and utf-32 insist on a byte-order mark
            decoder = codecs.getincrementaldecoder(f"{encoding}-le")("replace")
            text = decoder.decode(block, not block)
        yield text.encode("utf-8", "replace")


def _gunzip(blocks: Iterator[bytes], source: Source) -> Iterator[bytes]:
    import zlib

    member = zlib.decompressobj(wbits=31)
    try:
        for block in blocks:
            # In small steps, so that damage costs only the step that holds it.
            for start in range(0, len(block), 1024):
                data = block[start : start + 1024]
                while data:
                    if member.eof:
                        if not data.strip(b"\0"):  # tape padding
                            break
                        member = zlib.decompressobj(wbits=31)
                    yield member.decompress(data, BLOCK_SIZE)
                    data = member.unused_data if member.eof else member.unconsumed_tail
        yield member.flush()
        problem = "" if member.eof else "gzip data ends early"
    except zlib.error:
        problem = "corrupt gzip data"
        for _ in blocks:  # the trace still gets every byte
            pass
    if problem:
        source.incomplete = source.incomplete or problem
        source.notices.append(f"{problem}; only what came before was read")
