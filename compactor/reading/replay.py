"""Remember a one-way input, so that another format can read it when the first gives up."""

from __future__ import annotations

import marshal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import IO

_IN_MEMORY = 4_000_000
_ON_DISK = 512_000_000


class Replay:
    """Holds the first megabytes in memory. With `spill` set, more goes to an unnamed temporary file."""

    def __init__(self, live: Iterator[bytes]) -> None:
        self.spill = False
        self.possible = True
        self._live = live
        self._held: list[bytes] = []
        self._file: IO[bytes] | None = None
        self._spilled = 0
        self._size = 0

    def chunks(self) -> Iterator[bytes]:
        yield from tuple(self._held)
        if self._file:
            self._file.seek(0)
            for _ in range(self._spilled):
                yield marshal.load(self._file)
        # Not `yield from`, which would close the input when a reader stops early.
        for chunk in self._live:
            if self.possible:
                self._remember(chunk)
            yield chunk

    def finish(self) -> None:
        """Read the input to its end, and forget it."""
        self._forget()
        for _ in self._live:
            pass

    def _remember(self, chunk: bytes) -> None:
        self._size += len(chunk)
        if self._size <= _IN_MEMORY:
            self._held.append(chunk)
        elif self.spill and self._size <= _ON_DISK:
            import tempfile

            try:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                self._file.seek(0, 2)
                marshal.dump(chunk, self._file)
                self._file.flush()
                self._spilled += 1
            except OSError:
                self._forget()
        else:
            self._forget()

    def _forget(self) -> None:
        self.possible = False
        self._held = []
        file, self._file = self._file, None
        if file:
            import contextlib

            with contextlib.suppress(OSError):  # closing flushes, and the disk may be full
                file.close()
