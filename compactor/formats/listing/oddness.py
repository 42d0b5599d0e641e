"""Which files of a directory stand out from the others, and which merely repeat them."""

from __future__ import annotations

from collections import Counter

from compactor.formats.listing.entries import LINK, PROGRAM
from compactor.formats.paths import extension
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.listing.folders import Folder

_VARYING = lazy(r"(?<![a-zA-Z])[0-9a-f]{7,128}|\d+")
_CROWD = 12
_MOST_ODD = 3
_SIZE_FACTOR = 8
_LARGE = 100_000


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
    shapes = {name: shape(name) for name in leaves}
    counts = Counter(shapes.values())
    odd += _few([name for name in leaves if counts[shapes[name]] <= rare], len(leaves))
    if (
        sizes and sizes[len(sizes) // 10] * _SIZE_FACTOR > typical > 1_000
    ):  # such as a dump that was cut short
        odd += [name for name in by_size[::-1] if 0 <= leaves[name].size * _SIZE_FACTOR**2 < typical][
            :_MOST_ODD
        ]
    if sizes:
        modes = {name: entry.text[:10] for name, entry in leaves.items() if entry.text[:2] in ("-r", "--")}
        counts = Counter(modes.values())
        odd += _few([name for name, mode in modes.items() if counts[mode] <= rare], len(leaves))
    return list(dict.fromkeys(odd))


def _few(names: list[str], among: int) -> list[str]:
    """What many share is not odd."""
    return names if len(names) <= max(_MOST_ODD, min(among // 5, 2 * _CROWD)) else []
