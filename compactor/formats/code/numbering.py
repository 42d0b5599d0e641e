"""The line numbers that `cat -n`, `nl` and agents' file viewers put before source."""

from __future__ import annotations

from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Trimming white space leaves an empty line with only its number.
_NUMBER = lazy(r" {0,8}(\d{1,8})(?:\t|→|  |$)")
_PROBE = 30


def unnumbered(lines: Sequence[str]) -> tuple[Sequence[str], int]:
    """The lines without numbers, and what to add to a place in the input to get its line in the file."""
    probe = [(place, line) for place, line in enumerate(lines[:_PROBE], 1) if line.strip()]
    if sum(line.lstrip()[0].isdigit() for _, line in probe) < max(2, len(probe) - 2):
        return lines, 0
    numbers = [(place, int(match[1])) for place, line in probe if (match := _NUMBER.match(line))]
    if len(numbers) < 2 or numbers[-1][1] - numbers[0][1] not in range(len(numbers) - 1, _PROBE):
        return lines, 0
    bare = [line[match.end() :] if (match := _NUMBER.match(line)) else line for line in lines]
    return bare, numbers[0][1] - numbers[0][0]
