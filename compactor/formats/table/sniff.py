"""Rule out, by string tests alone, whatever cannot be a table."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.reading.stream import Sample

_PROBED = 40


def sniff(sample: Sample) -> bool:
    lines = [line for line in sample.lines[:_PROBED] if line.strip()]
    # Blank lines and a title aside, every line of a table holds its separator.
    shares = (sum(mark in line for line in lines) for mark in (",", "\t", ";", "|", "│", "║", "  "))
    if not any(share * 2 > len(lines) for share in shares):
        return False
    from compactor.formats.table.forms import find_form

    return find_form(sample.lines) is not None
