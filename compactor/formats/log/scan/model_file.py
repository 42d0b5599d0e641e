"""Read the line model, which `scripts/fit` writes. It is text, so that a change to it can be reviewed."""

from __future__ import annotations

import os
import sys
from array import array
from bisect import bisect_left
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PATH = os.path.join(os.path.dirname(os.path.dirname(__file__)), "line_model.txt")
# A row's sum is kept in 16 bits, in hundredths, and starts in the middle of them.
_ZERO = 1 << 15
_ABOVE = [bytes(nth + 1).ljust(256, b"\1") for nth in range(255)]


class Trees:
    """Boosted trees. All rows go down a tree together, since one at a time takes ten times as long.

    A set of rows is one large integer with 16 bits for each row. The lowest says whether it is in the set.
    """

    def __init__(self, nodes: list[bytes], feature_count: int) -> None:
        self._nodes = nodes
        self._splits: list[dict[float, bytes]] = [{} for _ in range(feature_count)]
        for node in set(nodes):
            feature, is_split, threshold = node.partition(b"<=")
            if is_split:
                self._splits[int(feature)][float(threshold)] = node

    def log_odds(self, rows: Sequence[Sequence[float]]) -> list[float]:
        above: dict[bytes, int] = {}
        for splits, column in zip(self._splits, zip(*rows, strict=True), strict=bool(rows)):
            thresholds = sorted(splits)
            # Most features take few values, and a search costs more than a look-up.
            places = {value: bisect_left(thresholds, value) for value in set(column)}
            passed = array("H", map(places.__getitem__, column)).tobytes()
            for nth, threshold in enumerate(thresholds):
                above[splits[threshold]] = int.from_bytes(passed.translate(_ABOVE[nth]), sys.byteorder)
        everything = int.from_bytes(array("H", [1] * len(rows)), sys.byteorder)
        total = everything * _ZERO
        waiting: list[int] = []
        for node in self._nodes if rows else ():
            here = waiting.pop() if waiting else everything
            if node in above:
                waiting += (high := here & above[node]), here ^ high
            else:
                total += here * int(node)
        return [(sum - _ZERO) / 100 for sum in array("H", total.to_bytes(2 * len(rows), sys.byteorder))]


class LineModel:
    """Each section of the file is a line `[name]`, then its lines.

    words, first_words  lines of a word and its weight
    features            the names of the trees' features, one a line, in the order of their numbers
    trees               one a line, in prefix order: `feature<=threshold` for a split, and for a leaf its
                        log-odds in hundredths
    """

    def __init__(self, data: bytes) -> None:
        parts = (part.partition(b"]") for part in (b"\n" + data).split(b"\n[")[1:])
        self.sections = {name.decode(): body.strip() for name, _, body in parts}
        self.words, self.first_words = self._weights("words"), self._weights("first words")
        self.features = tuple(self.sections["features"].decode().splitlines())

    def trees(self, features: tuple[str, ...]) -> Trees:
        """Raises RuntimeError unless these are the features that the trees were fitted on."""
        if features != self.features:
            odd = sorted(set(features) ^ set(self.features)) or ["their order"]
            raise RuntimeError(f"the line model and the code differ in {', '.join(odd)}: run scripts/fit")
        return Trees(self.sections["trees"].split(), len(features))

    def _weights(self, section: str) -> dict[bytes, float]:
        fields = self.sections[section].split()
        return dict(zip(fields[::2], map(float, fields[1::2]), strict=True))


@cache
def load_model() -> LineModel:
    with open(PATH, "rb") as file:
        return LineModel(file.read())
