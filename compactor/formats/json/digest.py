"""Reduce a document of any size to a bounded tree: its outer shape, and the places that the survey marks."""

from __future__ import annotations

from itertools import islice
from math import log2

from compactor.formats.json.column import FOCUS, Column
from compactor.formats.json.node import MOST_ENTRIES, Node, costs, entries, is_map, sketch
from compactor.formats.json.parse import CutOff, Large
from compactor.formats.json.survey import Survey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.json.column import Mark
    from compactor.formats.json.parse import Batch, Parser
    from compactor.formats.json.strings import Strings
    from compactor.options import Options

# In nodes: for the first window of a container, for a later one, and for all windows together.
_FIRST_SKETCH, _LATER_SKETCH, _ALL_SKETCHES = 10_000, 400, 60_000
_NEIGHBOURS = 40
_MOST_FINDS = 100


class Find:
    """A mark with its surroundings: `twig` is an entry of `host`, and leads down to `leaf`."""

    def __init__(self, mark: Mark, host: Node, twig: Node, leaf: Node) -> None:
        self.mark, self.host, self.twig, self.leaf = mark, host, twig, leaf


class Digest:
    """`top` is an array of the input's values: one for a document, many for JSON Lines."""

    def __init__(self, parser: Parser, strings: Strings, options: Options) -> None:
        self._parser, self._strings, self._survey = parser, strings, Survey(options)
        self._spare = _ALL_SKETCHES
        self.top = Node(None, 0, None, [], 0)
        self.finds: list[Find] = []
        self.cut_off = False
        try:
            self._read(self.top, Column(), "")
        except CutOff:
            if self.top.total < 3:
                raise
            self.cut_off = True
            self.top.total -= 1
            del self.top.children[self.top.total]
        self._graft()

    def _read(self, host: Node, column: Column, closer: str) -> None:
        siblings: Batch = []
        for batch in self._parser.entries(closer):
            if isinstance(batch, Large):
                self._read_large(host, column, batch, siblings)
                continue
            siblings = batch
            host.alike = host.alike or (isinstance(batch, dict) and is_map(batch))
            self._collect(host, column, batch)
            first, host.total = host.total, host.total + len(batch)
            if first < MOST_ENTRIES:
                allowance = min(self._spare, _LATER_SKETCH if first > 50 else _FIRST_SKETCH)
                self._spare -= sketch(host, batch, first, max(allowance, 20), self._strings.keep)

    def _read_large(self, host: Node, column: Column, large: Large, siblings: Batch) -> None:
        empty: Batch | str = {} if large.opener == "{" else [] if large.opener == "[" else ""
        cost, inner = costs(host, host.total, large.key, empty)
        node = Node(host, host.total, large.key, empty, cost)
        node.inner = inner
        host.total += 1
        below = self._survey.below(column, None if host.alike else large.key)
        if large.opener == '"':
            node.value = self._strings.keep_large(self._parser.string(), siblings)
        else:
            below.count += 1
            self._read(node, below, "}" if large.opener == "{" else "]")

    def _collect(self, host: Node, column: Column, batch: Batch) -> None:
        """Keep the best finds so far. The counts have changed, so the old ones are weighed again."""
        fresh = self._survey.marks(column, batch)
        marks = [find.mark for find in self.finds] + [mark for mark, _, _ in fresh]
        weighed = sorted((cost, at) for at, mark in enumerate(marks) if (cost := mark.cost()) is not None)
        finds = []
        for _, at in weighed[:_MOST_FINDS]:
            if at < len(self.finds):
                finds.append(self.finds[at])
            else:
                mark, cells, place = fresh[at - len(self.finds)]
                finds.append(self._cut_twig(mark, host, cells.trail(place)))
        self.finds = finds

    def _cut_twig(self, mark: Mark, host: Node, trail: list[tuple[Batch, int]]) -> Find:
        """Costs in a twig are relative to its mark's."""
        keep = self._strings.keep
        path: list[tuple[Node, Batch]] = []
        for holder, index in trail:
            key, value = next(islice(entries(holder), index, None))
            parent = path[-1][0] if path else None
            shown = keep(value, holder) if isinstance(value, str) else value
            node = Node(parent, index if parent else host.total + index, key, shown, 3)
            node.inner, node.marked = 0, True
            path.append((node, value))
        leaf = path[-1][0]
        leaf.cost = 0
        # What lies beside the leaf explains it, and the records around it say whose it is.
        for height, (node, value) in enumerate(reversed(path)):
            is_record = node.parent.alike if node.parent else host.alike and host.total + len(trail[0][0]) > 1
            explains = height == 1 or (height < 8 and is_record)
            if node.total and (height == 0 or (explains and not node.alike)):
                wanted = height == 0 and mark.kind == FOCUS
                pace = 0.15 if wanted else 0.3 if height < 2 else 0.6
                sketch(node, value, 0, _NEIGHBOURS * (25 if wanted and mark.ordinal < 2 else 1), keep, pace)
        return Find(mark, host, path[0][0], leaf)

    def _graft(self) -> None:
        self.finds = [find for find in self.finds if _is_within(find.host, self.top)]
        for turn, find in enumerate(self.finds):
            shift = (find.mark.cost() or 0) + 0.25 * log2(1 + turn)
            for node in find.twig.walk():
                node.cost += shift
            find.host.adopt(find.twig)
            find.twig.parent = find.host


def _is_within(node: Node, top: Node) -> bool:
    while node.parent and node.parent.children.get(node.index) is node:
        node = node.parent
    return node is top
