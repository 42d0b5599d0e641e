"""Every way in which output says that something was left out."""

from __future__ import annotations

from compactor.model import counted

# Between the facts of a summary.
SEPARATOR = " | "
CLIPPED = "[...]"
TINY = "..."
NEW = "[new] "
NOT_A_PATCH = "[shortened diff: it cannot be applied]"
_LONGEST_NUMBER = 20


def gap(first: int, last: int, is_embedded: bool = False) -> str:
    """The lines of a text inside the input are only counted, since `show --lines` could not find them."""
    return more(last - first + 1, "line") if is_embedded else f"[... lines {first}-{last}]"


def more(number: int, unit: str, command: str = "") -> str:
    """`command` lists them."""
    return f"[... {counted(number, f'more {unit}')}{command and f': {command}'}]"


def more_context(lines: int) -> str:
    return f"[... {counted(lines, 'more line')} of context]"


def items(missing: int, total: int) -> str:
    return f"[... {_part_of(missing, total, 'item')}]"


def keys(missing: int, total: int) -> str:
    """The value of the key `CLIPPED` in a JSON object."""
    return _part_of(missing, total, "key")


def _part_of(missing: int, total: int, unit: str) -> str:
    return counted(total, unit) if missing == total else f"{missing} of {counted(total, unit)}"


def media(media_type: str, size: int) -> str:
    return f"[{media_type}, {counted(size, 'byte')}]"


def similar(number: int, capped: bool) -> str:
    return f" [{'at least ' if capped else '+'}{number} similar]" if number else ""


def limited(max_bytes: int, omitted: int) -> str:
    return f"[... output limited to {max_bytes} bytes; {omitted} interior bytes omitted ...]"


def pointer(command: str) -> str:
    return f"[full output: {command}]"


def clip(text: str, width: int, anchor: int = 0) -> str:
    """About `width` characters of the text, around `anchor` but with its start for orientation."""
    if len(text) <= width + len(CLIPPED) + 1:
        return text
    if anchor < width * 2 // 3:
        return f"{whole_numbers(text, width)} {CLIPPED}"
    lead = width // 4
    start = max(lead, min(anchor - width // 6, len(text) - (width - lead)))
    lead, start, end = (_before_any_number(text, cut) for cut in (lead, start, start + width - lead))
    middle = f" {CLIPPED} " if start > lead else ""
    return text[:lead] + middle + text[start:end] + (f" {CLIPPED}" if end < len(text) else "")


def around(text: str, start: int, end: int, width: int) -> tuple[str, int]:
    """About `width` characters around this span of the text, and the offset at which they end."""
    first, last = (0, len(text)) if len(text) <= 2 * width else (max(0, start - width // 2), end + width // 2)
    first, last = _before_any_number(text, first), _before_any_number(text, last)
    return f"{CLIPPED} " * (first > 0) + text[first:last] + f" {CLIPPED}" * (last < len(text)), last


def next_page(offset: int) -> str:
    return f"[... more: call again with offset={offset}]"


def clip_bytes(text: str, size: int) -> str:
    """At most `size` bytes of the text, ending in dots if it was cut."""
    data = text.encode()
    if len(data) <= size:
        return text
    kept = len(data[: max(0, size - len(TINY))].decode("utf-8", "ignore"))
    return (whole_numbers(text, kept) + TINY)[: max(0, size)]


def whole_numbers(text: str, width: int) -> str:
    """At most `width` characters of the text. A part of a number would be another number."""
    return text if len(text) <= width else text[: _before_any_number(text, width)]


def _before_any_number(text: str, cut: int) -> int:
    """The cut, moved to the start of the number that it would split. A longer run of digits is data."""
    if not text[cut : cut + 1].isdigit():
        return cut
    digits = text[max(0, cut - _LONGEST_NUMBER) : cut]
    before = len(digits) - len(digits.rstrip("0123456789"))
    return cut if before == _LONGEST_NUMBER else cut - before


def new(count: int, total: int) -> str:
    return "" if not count else NEW if count >= total else f"[{count} new] "


def times(count: int, capped: bool = False) -> str:
    return f"{'at least ' * capped}{count}x"


def source_lines(first: int, last: int) -> str:
    """Where a finding stands in the input, for a view that leaves the input's order."""
    return f"[line {first}]" if first == last else f"[lines {first}-{last}]"


def unaccounted(stated: int, listed: int, unit: str) -> str:
    """Where the groups do not add up to the tool's own total."""
    if listed < stated:
        return f"[{stated - listed} of the tool's {counted(stated, unit)} not accounted for]"
    return f"[the tool counts {counted(stated, unit)}, not {listed}]" if listed > stated else ""


def more_causes(number: int, unit: str, pointer: str) -> str:
    """`pointer` is the command that shows the trace, if one was saved."""
    return more(number, unit, pointer and f"{pointer} --causes")
