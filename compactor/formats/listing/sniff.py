"""Rule out, by string tests alone, whatever cannot be a listing."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.reading.stream import Sample

_PROBED = 60
_MARKS = ("── ", "|-- ", "`-- ", "+---", "\\---", "rw-", "r--", "r-x", "rwx")
_LISTERS = ("ls", "find", "fd", "tar", "tree", "du", "grep", "rg")


def sniff(sample: Sample) -> bool:
    lines = [line for line in sample.lines[:_PROBED] if line]
    listed = sample.command and any(program in sample.command for program in _LISTERS)
    listed = listed or any(line.startswith("Archive:  ") for line in lines[:3])
    if not listed and sum(map(_may_be_entry, lines)) * 2 <= len(lines):
        return False
    from compactor.formats.listing.forms import find_form

    return find_form(sample) is not None


def _may_be_entry(line: str) -> bool:
    start = line[:120]
    if " " not in start or "\t" in start or any(mark in start for mark in _MARKS):
        return True
    if start.partition(": ")[0] in _LISTERS:  # a complaint
        return True
    named = "/" in start.partition(" ")[0] or "." in line[-6:-1] or "  " in start
    return named and ": " not in start and start[0] != " "
