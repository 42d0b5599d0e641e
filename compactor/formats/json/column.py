"""What is usual at one path of a document, and how far a value stands out from that."""

from __future__ import annotations

from collections import Counter
from math import log2

from compactor.formats.json import alarms
from compactor.formats.outliers import ranges_outside, usual_range

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterator
    from typing import Any

FOCUS, ALARM, RARE, EXTREME = range(4)

_FEWEST_TO_COMPARE = 8
_MOST_VALUES = 40
_RARER = 3
_MOST_TEMPLATES = 100
_TRAIT_WIDTH = 60
_NO_DIGITS = dict.fromkeys(b"0123456789")


class Column:
    """
    key      None for the items of an array or the values of a map
    name     the nearest key, which says what the values mean
    repeats  the column lies under an array or a map, so its values can be compared
    count    its values so far, and `records` those that are objects
    """

    def __init__(self, above: Column | None = None, key: str | None = None) -> None:
        self.above, self.key = above, key
        self.name: str = key or (above.name if above else "")
        self.path: str = (above.path if above else "")[-200:] + (f".{key[:200]}" if key else "")
        self.depth: int = above.depth + 1 if above else 0
        self.repeats: bool = above is not None and (key is None or above.repeats)
        self.judges = alarms.judges(self.name)
        self.children: dict[str | int | None, Column] = {}
        self.count = self.records = 0
        self.hits: Counter[float] = Counter()
        self.alarms: Counter[Hashable] = Counter()
        self._tally: Counter[Hashable] = Counter()  # of values, and in tuples of types and lacking keys
        self._varied = False
        self._usual: tuple[float, float] | None = None

    def is_extra(self) -> bool:
        return self.key is not None and self.above is not None and _is_rare(self.count, self.above.records)

    def lack(self, key: str, records: int) -> int:
        """Count records without a key that nearly all have. Returns how many came before."""
        return self._note((key,), records)

    def rare_values(self, tally: Counter[Any]) -> Iterator[tuple[Hashable, int]]:
        self._varied = self._varied or len(tally) > _MOST_VALUES or len(self._tally) > 2 * _MOST_VALUES
        for trait, count in () if self._varied else tally.items():
            seen = self._note(_short(trait), count)
            if len(tally) * 3 <= self.count and _is_rare(seen + count, self.count):
                yield trait, seen

    def rare_types(self, tally: dict[type, int]) -> Iterator[tuple[type, int]]:
        for kind, count in tally.items():
            seen = self._note((kind,), count)
            if _is_rare(seen + count, self.count):
                yield kind, seen

    def alarm(self, value: Hashable, count: int) -> tuple[Hashable, int]:
        """The value's template is None once there are too many."""
        template = value[:_TRAIT_WIDTH].translate(_NO_DIGITS) if isinstance(value, str) else _short(value)
        if template not in self.alarms and len(self.alarms) >= _MOST_TEMPLATES:
            template = None
        self.alarms[template] += count
        return template, self.alarms[template] - count

    def extremes(self, spellings: list[bytes]) -> list[bytes]:
        if len(spellings) >= _FEWEST_TO_COMPARE:
            spellings.sort(key=float)
            low, high = usual_range(list(map(float, spellings)), one_in=10)
            known = self._usual or (low, high)
            self._usual = (min(low, known[0]), max(high, known[1]))
        return [number for number in dict.fromkeys(spellings[:2] + spellings[-3:]) if self.distance(number)]

    def distance(self, spelling: bytes) -> float:
        """How many times the usual range a number lies outside it; 0 unless that is remarkable."""
        if not self._usual:
            return 0
        (low, high), number = self._usual, float(spelling)
        ranges = ranges_outside(number, low, high)
        return min(ranges, 1e9) if ranges > 1 else 8 if number < 0 <= low else 0

    def rarity(self, trait: Hashable) -> float | None:
        """0 for the only exception in the column, more for one of many, None if it is no exception."""
        if trait is Column:
            siblings = self.above.children.values() if self.above and self.is_extra() else ()
            seen, rivals = self.count, sum(column.is_extra() for column in siblings)
        else:
            seen = self._tally[_short(trait)]
            rare = _is_rare(seen, self.count) and (isinstance(trait, tuple) or not self._varied)
            if not isinstance(trait, tuple) and seen * _RARER > self._commonest():
                return None  # one of many values that are about as common
            if isinstance(trait, bytes) and self._commonest() * 2 < self.count:
                return None  # among measurements, a rare number is only the tail of the curve
            rivals = rare * sum(_is_rare(count, self.count) for count in self._tally.values())
        return 0.15 * log2(seen) + 0.4 * log2(rivals) if rivals and seen else None

    def _commonest(self) -> int:
        return max((count for trait, count in self._tally.items() if not isinstance(trait, tuple)), default=0)

    def _note(self, trait: Hashable, count: int) -> int:
        self._tally[trait] += count
        return self._tally[trait] - count


class Mark:
    """A value that may be worth showing. `ordinal` counts those like it that came before."""

    def __init__(self, column: Column, kind: int, trait: Any, ordinal: int, doubt: float) -> None:
        self.column, self.kind, self.trait, self.ordinal, self.doubt = column, kind, trait, ordinal, doubt

    def cost(self) -> float | None:
        """On the scale of `Node.cost`, by the counts so far. None if it has turned out to be ordinary."""
        column = self.column
        if self.kind == FOCUS:
            return self.doubt + (0.2 + self.doubt / 4) * log2(1 + self.ordinal)
        cost = 1.4 + 0.03 * min(column.depth, 10)
        if self.kind == ALARM:
            seen = column.alarms[self.trait]
            records = max(column.count, column.above.records if column.above else 0)
            routine = records >= _FEWEST_TO_COMPARE and seen * 3 > records
            crowd = 0.1 * log2(seen) + 0.2 * log2(len(column.alarms))
            return cost + self.doubt + routine + crowd + self.ordinal * (0.1 if seen <= 10 else 0.8)
        if self.kind == EXTREME:
            distance = column.distance(self.trait)
            return cost + 0.2 + 1.5 / log2(1 + distance) if distance else None
        rarity = column.rarity(self.trait)
        return None if rarity is None else cost + 0.3 + rarity + 0.5 * self.ordinal


def _is_rare(count: int, among: int) -> bool:
    return among >= _FEWEST_TO_COMPARE and count <= max(1, among // 20)


def _short(trait: Hashable) -> Hashable:
    return trait[:_TRAIT_WIDTH] if isinstance(trait, (str, bytes)) else trait
