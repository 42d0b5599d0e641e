"""A passing run's lines, which are background when the failing run has them too."""

from __future__ import annotations

from compactor.formats.log.excerpt import Excerpt
from compactor.formats.log.templates import cause
from compactor.reading.decode import Decoded
from compactor.reading.source import Source
from compactor.reading.stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_MOST_LINES = 200_000


class Baseline:
    def __init__(self, raw: Iterable[bytes]) -> None:
        source = Source(raw)
        stream = Stream(source, Decoded(source, None).chunks)
        self._shapes: set[int] = set()
        for run in stream.blocks():
            if len(self._shapes) >= _MOST_LINES:
                break
            self._shapes.update(map(_shape, set(Excerpt([run], stream.sample.stamp).bodies)))

    def holds(self, body: str) -> bool:
        return _shape(body) in self._shapes


def _shape(body: str) -> int:
    # "0 failed" and "2 failed" are different news, though times and ids are not.
    words = body[:300].split()
    zeros = "".join(str(position) for position, word in enumerate(words) if word.rstrip(",;") == "0")
    return hash((cause(" ".join(words)), zeros))
