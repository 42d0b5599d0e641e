"""Which files of a directory stand out from the others, and which merely repeat them."""

from __future__ import annotations

from collections import Counter

from compactor.formats.listing.entries import LINK, PROGRAM
from compactor.formats.paths import extension
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable

    from compactor.formats.listing.folders import Folder

_VARYING = lazy(r"(?<![a-zA-Z])[0-9a-f]{7,128}|\d+")
_CROWD = 12
_MOST_ODD = 3
_SIZE_FACTOR = 8
_LARGE = 100_000
# Of the fields of `ls -l`: the mode, the owner and group, and whether the file is new enough to have a time.
_TRAITS: tuple[Callable[[list[str]], Hashable], ...] = (
    lambda fields: fields[0],
    lambda fields: tuple(fields[2:4]),
    lambda fields: ":" in "".join(fields[:-1]),
)


def shape(name: str) -> str:
    """The name without its dates, counters and hashes."""
    return _VARYING.sub("0", name)


def odd_names(folder: Folder) -> list[str]:
    """The oddest first. Nothing is odd in a small directory but a link or a huge file."""
    leaves = folder.leaves
    sizes = sorted(entry.size for entry in leaves.values() if entry.size >= 0)
    typical = sizes[len(sizes) // 2] if sizes else 0
    by_size = sorted(leaves, key=lambda name: -leaves[name].size)
    odd = [name for name in by_size[:_MOST_ODD] if leaves[name].size > max(typical * _SIZE_FACTOR, _LARGE)]
    odd += _few([name for name, entry in leaves.items() if entry.kind == LINK], len(leaves))
    if len(leaves) < _CROWD:
        return odd
    odd += _few([name for name, entry in leaves.items() if entry.kind == PROGRAM], len(leaves))
    rare = max(1, min(_MOST_ODD, len(leaves) // _CROWD))
    odd += _few([name for name in leaves if folder.types.get(extension(name), 1) <= rare], len(leaves))
    odd += _few(_rare({name: shape(name) for name in leaves}, rare), len(leaves))
    if sizes and sizes[len(sizes) // 10] * _SIZE_FACTOR > typical > 1_000:
        cut_short = [name for name in by_size[::-1] if 0 <= leaves[name].size * _SIZE_FACTOR**2 < typical]
        odd += cut_short[:_MOST_ODD]
    details = {name: entry.text.split() for name, entry in leaves.items() if entry.text[:2] in ("-r", "--")}
    for trait in _TRAITS:
        odd += _few(_rare({name: trait(fields) for name, fields in details.items()}, rare), len(leaves))
    return list(dict.fromkeys(odd))


def _rare(traits: dict[str, Hashable], most: int) -> list[str]:
    counts = Counter(traits.values())
    return [name for name, trait in traits.items() if counts[trait] <= most]


def _few(names: list[str], among: int) -> list[str]:
    """What many share is not odd."""
    return names if len(names) <= max(_MOST_ODD, min(among // 5, 2 * _CROWD)) else []
