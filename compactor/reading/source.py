"""One input's raw bytes, and what is known about where they came from."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator


BLOCK_SIZE = 256 * 1024
_BYTES_BETWEEN_TRIMS = 32_000_000
# The command sets this. The library leaves the heap to the program that calls it.
MAY_TRIM_HEAP = False


class SavedTrace:
    """`pointer` is the command that prints the trace."""

    def __init__(self, id: str, path: str, pointer: str) -> None:
        self.id, self.path, self.pointer = id, path, pointer


class Source:
    """Whoever supplies `chunks` may set `exit_code`, `incomplete` and `trace` until they run out.

    incomplete  why reading stopped early, such as "interrupted"; empty if it did not
    notices     lines for stderr about this input
    failed      some of it could not be read, so the command must not end in success
    path        a regular file with the same bytes, for a format that cannot read them front to back
    on_block    gets each block from now on
    """

    is_embedded = False  # it is a text inside the input, so its line numbers must not be printed

    def __init__(
        self,
        chunks: Iterable[bytes],
        name: str | None = None,
        command: str | None = None,
        exit_code: int | None = None,
    ) -> None:
        self.chunks, self.name = chunks, name
        self.command, self.exit_code = command, exit_code
        self.size = 0
        self.is_read = False
        self.incomplete = ""
        self.trace: SavedTrace | None = None
        self.notices: list[str] = []
        self.failed = False
        self.path: str | None = None
        self.on_block: Callable[[bytes], None] | None = None

    def blocks(self) -> Iterator[bytes]:
        for block in even_blocks(self.chunks):
            self.size += len(block)
            if self.on_block:
                self.on_block(block)
            yield block
        self.is_read = True

    def release_memory(self) -> None:
        """After a large input, give the room that its blocks took back to the system."""
        if self.size > _BYTES_BETWEEN_TRIMS and MAY_TRIM_HEAP:
            trim_heap()

    def abandon(self, why: str, rest: Iterable[bytes]) -> None:
        """Read on without using it, so that a command can finish and the trace gets every byte."""
        for _ in rest:
            pass
        self.incomplete = self.incomplete or why


def even_blocks(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Blocks of one size, so that the timing of a pipe cannot change the output."""
    held: list[bytes] = []
    size = untrimmed = 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        untrimmed += len(chunk)
        if untrimmed > _BYTES_BETWEEN_TRIMS and MAY_TRIM_HEAP:
            trim_heap()
            untrimmed = 0
        if size >= BLOCK_SIZE:
            data = b"".join(held)
            whole = size - size % BLOCK_SIZE
            for start in range(0, whole, BLOCK_SIZE):
                yield data[start : start + BLOCK_SIZE]
            size -= whole
            held = [data[whole:]] if size else []
    if size:
        yield b"".join(held)


def chunks_of(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        yield from iter(lambda: file.read(BLOCK_SIZE), b"")


def reopenable(path: str) -> Callable[[], Iterable[bytes]]:
    """A function that gives the file's bytes on every call. Raises OSError now rather than then."""
    with open(path, "rb") as file:
        if os.path.isfile(path):
            return lambda: chunks_of(path)
        data = file.read()  # a pipe, as from `<(...)`, can be read only once
    return lambda: [data]


def trim_heap() -> None:
    """glibc keeps the holes that blocks leave in its heap, which add up to 35 MB over a gigabyte."""
    if sys.platform != "linux":
        return
    try:
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
    except (ImportError, OSError, AttributeError):  # another C library, or a Python built without ctypes
        pass
