"""A source text with its parse tree, addressed by byte and by line."""

from __future__ import annotations

import time
from bisect import bisect_right
from itertools import accumulate

from compactor.model import Unfit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from tree_sitter import Node

    from compactor.formats.code.languages import Language

# Error recovery can take quadratic time. Real source is parsed in a small part of this allowance.
_SECONDS, _SECONDS_PER_MB = 3.0, 3.0
_FEED = 2_048
# The Python grammar overruns a buffer, and ends the process, some way beyond this many levels.
_MOST_INDENTS = 250
_QUOTED = ("comment", "string", "heredoc", "text", "nowdoc", "uninterpreted", "preproc_arg")


class Syntax:
    """`root` is None without a grammar, or for a text too deep for one. Lines count from 1."""

    def __init__(self, lines: Sequence[str], language: Language) -> None:
        self.lines, self.language = lines, language
        encoded = [line.encode() for line in lines]
        self.data = b"\n".join(encoded) + b"\n"
        self.starts = [0, *accumulate(len(line) + 1 for line in encoded)]
        parsable = language.grammar and not _is_too_deep(lines)
        self.root = _parse(self.data, language.grammar) if parsable else None

    def line_at(self, offset: int) -> int:
        return min(bisect_right(self.starts, offset), len(self.lines))

    def text(self, start: int, end: int, most: int = 2_000) -> str:
        return self.data[start : min(end, start + most)].decode("utf-8", "ignore")

    def text_of(self, node: Node, most: int = 2_000) -> str:
        return self.text(node.start_byte, node.end_byte, most)

    def quoted_at(self, line: int) -> Node | None:
        """The comment or string that this line starts in."""
        text = self.lines[line - 1]
        offset = self.starts[line - 1] + len(text) - len(text.lstrip(" \t"))
        node = self.root.named_descendant_for_byte_range(offset, offset + 1) if self.root else None
        return node if node and any(word in node.type for word in _QUOTED) else None

    def errors(self) -> list[Node]:
        """The innermost nodes that the parser could not place or had to make up, in order."""
        found = []
        pending = [self.root] if self.root and self.root.has_error else []
        while pending:
            node = pending.pop()
            broken = [child for child in node.children if child.has_error]
            if node.is_error or not broken:
                found.append(node)
            pending += broken[::-1]
        return found


def _is_too_deep(lines: Sequence[str]) -> bool:
    indents = {len(line) - len(line.lstrip()) for line in lines if line.strip()}
    return len(indents) > _MOST_INDENTS


def _parse(data: bytes, grammar: str) -> Node:
    import tree_sitter

    module, _, function = grammar.partition(".")
    parser = tree_sitter.Parser(tree_sitter.Language(getattr(__import__(module), function)()))
    deadline = time.process_time() + _SECONDS + _SECONDS_PER_MB * len(data) / 1e6

    def feed(offset: int, _: object) -> bytes:
        return data[offset : offset + _FEED] if time.process_time() < deadline else b""

    tree = parser.parse(feed)
    if time.process_time() >= deadline:
        raise Unfit("the source code takes too long to parse")
    return tree.root_node
