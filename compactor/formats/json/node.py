"""The part of a document that is kept for display, and the order in which its values matter."""

from __future__ import annotations

from heapq import heappop, heappush
from itertools import count, islice
from math import log2

from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from compactor.formats.json.parse import Batch

MOST_ENTRIES = 3_000
_FIRST_ITEMS = 3
_MOST_OUTER_KEYS = 100
_IDENTITY = lazy(
    r"(?i:(?:^|[_.-])(?:id|uuid|name|title)$|^(?:key|number|path|file|sku|slug|sha|status|state)$)"
    r"|[a-z](?:Id|ID|Name|Path)$"
)


class Node:
    """
    value     a scalar; for a container the type `dict` or `list`
    total     a container's true number of entries, of which `children` holds some, by index
    cost      how late it should be shown: about its depth, plus its place among its like
    inner     the cost from which its children's start
    alike     its children are of one kind: it is an array, or an object that maps names to records
    """

    __slots__ = ("alike", "children", "cost", "index", "inner", "key", "marked", "parent", "total", "value")

    def __init__(self, parent: Node | None, index: int, key: str | None, value: Any, cost: float) -> None:
        self.parent, self.index, self.key = parent, index, key
        self.cost = self.inner = cost
        self.children: dict[int, Node] = {}
        self.marked = False
        self.value, self.total, self.alike = value, 0, False
        if isinstance(value, (dict, list)):
            self.value, self.total = type(value), len(value)
            self.alike = isinstance(value, list) or is_map(value)
        if parent:
            parent.children[index] = self

    @property
    def path(self) -> str:
        """As jq would take it, but for quoting."""
        steps, node = [], self
        while node.parent:
            steps.append(f"[{node.index}]" if node.key is None else f".{node.key}")
            node = node.parent
        return "".join(reversed(steps))

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order of the document."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += (node.children[index] for index in sorted(node.children, reverse=True))

    def adopt(self, twig: Node) -> None:
        """Merge in another selection from one of this container's entries."""
        known = self.children.setdefault(twig.index, twig)
        known.parent = self
        if known is not twig:
            known.cost, known.marked = min(known.cost, twig.cost), known.marked or twig.marked
            if twig.marked and not twig.total:
                known.value = twig.value
            for child in twig.children.values():
                known.adopt(child)


def is_map(record: dict[str, Any], scalars: bool = True) -> bool:
    """Whether the keys are names of things of one kind, rather than fields."""
    if len(record) < 5:
        return False
    values = list(islice(record.values(), 12))
    if all(type(value) is dict for value in values):
        fields = values[0].keys() or values[1].keys()
        return sum(not fields.isdisjoint(value) for value in values) >= len(values) - 1
    return scalars and len(record) > 60 and len(set(map(type, values))) == 1


def entries(batch: Batch) -> Iterator[tuple[str | None, Any]]:
    return iter(batch.items()) if isinstance(batch, dict) else ((None, item) for item in batch)


def costs(parent: Node, index: int, key: str | None, value: Any, pace: float = 1) -> tuple[float, float]:
    """`cost` and `inner` of an entry: outer before inner, first before later, short before long."""
    if key is None:
        later = 1.2 * log2(1 + index) + 1.5 * (index >= _FIRST_ITEMS)
        step = later if isinstance(value, (dict, list)) else 0.3 + later / 2
        return (parent.inner + step * pace,) * 2
    if parent.alike:
        outermost = not (parent.parent and parent.parent.parent) and parent.total <= _MOST_OUTER_KEYS
        # The names of a large map cannot all be shown, so they give way to its odd entries.
        slope = 1.2 if parent.total > _MOST_OUTER_KEYS else 0.5
        later = 0.9 * index / (index + 12) if outermost else slope * log2(1 + index / 6)
        cost = parent.inner + (1 + later) * pace
        # Elsewhere, one entry's shape tells more than a long row of names.
        return cost, cost + (0.8 * log2(1 + index) if index or outermost else -0.6) * pace
    if key == "metadata":  # where Kubernetes and others keep a record's name
        return parent.inner + pace, parent.inner + 0.1
    names = parent.parent and len(key) < 40 and not isinstance(value, (dict, list)) and _IDENTITY.search(key)
    step = 0.3 if names else 1
    if isinstance(value, (str, bytes)):
        step += min(len(value), 100) / 400
    return (parent.inner + step * pace,) * 2


def sketch(
    host: Node, batch: Batch, first: int, allowance: int, keep: Callable[[str, Batch], Any], pace: float = 1
) -> int:
    """Give the host the cheapest `allowance` nodes of its entries from index `first`. Returns those used."""
    heap: list[tuple[float, int, float, Node, int, str | None, Any, Batch]] = []
    order = count()

    def offer(parent: Node, holder: Batch, start: int) -> None:
        reach = (
            MOST_ENTRIES if isinstance(holder, dict) and not parent.alike else min(MOST_ENTRIES, allowance)
        )
        for index, (key, value) in enumerate(islice(entries(holder), reach), start):
            if index not in parent.children:
                cost, inner = costs(parent, index, key, value, pace)
                heappush(heap, (cost, next(order), inner, parent, index, key, value, holder))

    offer(host, batch, first)
    used = 0
    while heap and used < allowance:
        cost, _, inner, parent, index, key, value, holder = heappop(heap)
        used += 1 + len(key or "") // 200
        if isinstance(value, (str, bytes)):
            used += min(len(value), 20_000) // 200
        node = Node(parent, index, key, keep(value, holder) if isinstance(value, str) else value, cost)
        node.inner = inner
        if node.total:
            offer(node, value, 0)
    return used
