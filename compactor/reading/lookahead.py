"""A buffer for filters that must see a little past the place where they work."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

COLOUR = rb"\x1b\[[0-9;]{0,32}[mK]"
_HINDSIGHT = 64


class Lookahead:
    """`data[start:]` is not yet dealt with. Whatever begins before `safe` has `reach` bytes after it."""

    def __init__(self, chunks: Iterator[bytes], reach: int) -> None:
        self.data = b""
        self.start = self.safe = 0
        self._chunks, self._reach = chunks, reach

    def refill(self) -> bool:
        """Make `safe` lie past `start`, on a character boundary. False at the end of the input."""
        if self.start < self.safe:
            return True
        spent = max(0, self.start - _HINDSIGHT)
        # A run of backslashes is cut in whole escapes, so that what is left of it means the same.
        spent -= (spent - len(self.data[:spent].rstrip(b"\\"))) % 16
        parts = [self.data[spent:]]
        self.start -= spent
        size = len(parts[0])
        for chunk in self._chunks:
            parts.append(chunk)
            size += len(chunk)
            if size > self.start + 2 * self._reach:
                self.data, self.safe = b"".join(parts), size - self._reach
                while self.data[self.safe] & 0xC0 == 0x80:
                    self.safe -= 1
                return True
        self.data, self.safe = b"".join(parts), size
        return self.start < size

    def take(self, end: int) -> bytes:
        """Move on to `end`, unless that lies behind, and return what was passed."""
        taken = self.data[self.start : end]
        self.start += len(taken)
        return taken
