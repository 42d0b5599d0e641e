"""Collections that stay small however long the input is."""

from __future__ import annotations

from bisect import insort
from operator import itemgetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from typing import TypeVar

    Item = TypeVar("Item")


class Fingerprints:
    """A set that takes eight bytes a member. The hash seed changes the bytes but not the answers."""

    def __init__(self) -> None:
        self._buckets: dict[bytes, bytearray] = {}

    def add(self, member: Hashable) -> bool:
        """Whether the member is new."""
        mark = hash(member).to_bytes(8, "little", signed=True)
        bucket = self._buckets.get(mark[:2])
        if bucket is None:
            bucket = self._buckets[mark[:2]] = bytearray()
        elif mark in bucket:
            return False
        bucket += mark
        return True

    def __contains__(self, member: Hashable) -> bool:
        mark = hash(member).to_bytes(8, "little", signed=True)
        return mark in self._buckets.get(mark[:2], b"")


def offer(best: list[tuple[tuple[float, ...], Item]], key: tuple[float, ...], item: Item, size: int) -> None:
    """Keep in `best`, sorted, the `size` items with the lowest keys. Of equals, the earlier one wins."""
    if len(best) < size or key < best[-1][0]:
        insort(best, (key, item), key=itemgetter(0))
        del best[size:]
