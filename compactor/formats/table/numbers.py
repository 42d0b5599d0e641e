"""Read the numbers in cells, however they are spelled. They only rank rows, and are never printed."""

from __future__ import annotations

from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_NUMBER = lazy(
    r"(\(|-|−)?[$€£¥]? ?([-+−]?)(\d[\d.,'’ \xa0\u202f]{0,30}(?<=\d)|[.,]\d{1,30})([eE][-+]?\d{1,2})?"
    r"[ \xa0]?([A-Za-zµ%€$£]{0,3})(?:\)|(-)| \([^)]{0,40}\))?"
)
_DECIMAL_COMMA = lazy(r"\d,(?:\d{1,2}|\d{4,30})(?![\d,])|\d\.\d{3}[.,]\d")
_DECIMAL_POINT = lazy(r"\d\.(?:\d{1,2}|\d{4,30})(?![\d.])|\d,\d{3}[.,]\d")
_GROUPING = str.maketrans("", "", "'’ \xa0\u202f")
_SCALES = {
    **dict.fromkeys(("", "%", "€", "$", "£", "B", "s", "EUR", "USD", "kg"), 1.0),
    **{prefix + end: 1000.0**power for power, prefix in enumerate("KMGT", 1) for end in ("", "i", "B", "iB")},
    "k": 1e3,
    "kB": 1e3,
    "ns": 1e-9,
    "us": 1e-6,
    "µs": 1e-6,
    "ms": 1e-3,
    "m": 60.0,
    "h": 3600.0,
    "d": 86400.0,
}


def has_decimal_commas(cells: Iterable[str], default: bool) -> bool:
    """`1,234` can be either, so the cells that can be only one decide."""
    text = "\n".join(cell[:40] for cell in cells)
    commas, points = len(_DECIMAL_COMMA.findall(text)), len(_DECIMAL_POINT.findall(text))
    return default if commas == points else commas > points


def number(cell: str, decimal_comma: bool) -> float | None:
    match = _NUMBER.fullmatch(cell)
    if not match or match[5] not in _SCALES:
        return None
    digits = match[3].translate(_GROUPING)
    point, grouping = ",." if decimal_comma else ".,"
    whole, _, fraction = digits.partition(point)
    # Dates, versions and addresses have dots and commas too, but not around groups of three.
    groups = whole.split(grouping)
    if (len(groups) > 1 and len(groups[-1]) != 3) or not (fraction.isdecimal() or not fraction):
        return None
    value = float(f"{''.join(groups) or 0}.{fraction or 0}{match[4] or ''}") * _SCALES[match[5]]
    return -value if match[1] or match[6] or match[2] in ("-", "−") else value
