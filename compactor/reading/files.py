"""Files as chunks of bytes."""

from __future__ import annotations

import os

from compactor.reading.source import BLOCK_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator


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
