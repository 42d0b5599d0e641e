"""Rule out, by string tests alone, whatever cannot be search hits."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.reading.stream import Sample

_LINES_PROBED = 120
_LINES_BEFORE_EVENTS, _LINES_BEFORE_HEADING = 8, 4
_LONGEST_PLACE = 200
_LEVELS = ("TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR")


def sniff(sample: Sample) -> bool:
    command = sample.command or ""
    searched = "grep" in command or "rg " in command or "--" in sample.lines
    if not (searched or _may_be_hits(sample.lines[:_LINES_PROBED])):
        return False
    from compactor.formats.grep.forms import find_form

    return find_form(sample) is not None


def _may_be_hits(lines: list[str]) -> bool:
    filled = [line for line in lines if line and line != "--"]
    if any(line.startswith('{"type":"begin"') for line in filled[:_LINES_BEFORE_EVENTS]):
        return True
    headed = any(map(_is_lone_path, filled[:_LINES_BEFORE_HEADING]))
    return headed or sum(map(_is_located, filled)) * 2 > len(filled)


def _is_lone_path(line: str) -> bool:
    return ("." in line or "/" in line) and ":" not in line[2:] and (" " not in line or "/" in line[:40])


def _is_located(line: str) -> bool:
    """Whether the line opens with a file name or a line number, and then a separator."""
    first = line[:_LONGEST_PLACE].partition(" ")[0]
    if first in _LEVELS:  # a logger gives the place of its own call
        return False
    dated = first[4:5] == first[7:8] == "-" and first[:4].isdigit()
    if dated:  # a timestamp, unless it is a file's name
        return "." in first.partition(":")[0]
    if first[:1].isdigit() and first.lstrip("0123456789")[:1] in (":", "-"):
        return True
    if any(mark in first for mark in ":-") and any(mark in first for mark in "./\\"):
        return True
    name, colon, _ = line[:_LONGEST_PLACE].partition(":")
    return bool(first and colon) and (
        first.endswith(("grep:", "rg:")) or "." in name[-8:] or "file:" in first
    )
