"""How far a number lies from the others of its column, in a table or in JSON."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def usual_range(ordered: Sequence[float], one_in: int) -> tuple[float, float]:
    """The ends of sorted numbers, once one in `one_in` is set aside on either side."""
    margin = max(1, len(ordered) // one_in) if len(ordered) > 2 else 0
    return ordered[margin], ordered[-1 - margin]


def ranges_outside(number: float, low: float, high: float) -> float:
    """How many times the usual range the number lies outside it. A constant column gets a tenth of itself."""
    return max(0, number - high, low - number) / (high - low or abs(high) / 10 or 1)
