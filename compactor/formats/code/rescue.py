"""Where the parser lost its way, find definitions by their first lines and their ends by indentation."""

from __future__ import annotations

from compactor.formats.code.declarations import Symbol, flattened, told_apart
from compactor.formats.code.languages import CONSTANT, FUNCTION, STATEMENT, TYPE, VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.code.syntax import Syntax

# Lines that may stand level with a definition's first line and still be part of it.
_CONTINUATIONS = (
    "{",
    ")",
    "]",
    ">",
    ":",
    "#",
    "where",
    "public:",
    "private:",
    "protected:",
    "rescue",
    "ensure",
)
_CLOSERS = ("}", "end")
_KEYWORDS = ("if", "for", "while", "switch", "catch", "return", "else", "const")
_LONGEST_SIGNATURE = 16
_WIDTH = 300


def rescued(symbols: list[Symbol], syntax: Syntax) -> list[Symbol]:
    errors = syntax.errors()
    if syntax.root and not errors:
        return symbols
    first_error = min((node.start_byte for node in errors), default=0)
    ends = _block_ends(syntax)
    heads = _heads(syntax, first_error)
    functions = {
        symbol.line for symbol in symbols if symbol.kind == FUNCTION and symbol.name not in _KEYWORDS
    }
    peers = _next_peers(sorted(functions | heads.keys()), syntax)
    kept = []
    for symbol in symbols:
        if _is_misread(symbol, heads.get(symbol.line), first_error, syntax):
            continue
        if symbol.kind in (FUNCTION, TYPE) and symbol.line in ends:
            last, by_indent = syntax.line_at(symbol.end - 1), ends[symbol.line]
            swallows = by_indent < peers.get(symbol.line, last + 1) <= last
            if swallows or (symbol.end >= first_error and by_indent > last):
                symbol.end = syntax.starts[by_indent]
            if symbol.line in heads and (
                symbol.start < first_error < symbol.body or symbol.body > symbol.end
            ):
                continue  # its signature runs into the damage
        kept.append(symbol)
    for symbol in kept:
        heads.pop(symbol.line, None)
    return kept + [_symbol(*head, line, ends[line], syntax) for line, head in heads.items()]


def _is_misread(symbol: Symbol, head: tuple[int, str] | None, first_error: int, syntax: Syntax) -> bool:
    if symbol.kind == STATEMENT:
        return bool(head) or syntax.lines[symbol.line - 1][:1] in " \t})"
    if symbol.kind == FUNCTION and symbol.name in _KEYWORDS and symbol.end > first_error:
        return True
    if head and symbol.kind in (FUNCTION, TYPE, CONSTANT, VARIABLE):
        return symbol.kind != head[0] == TYPE or head[1] not in symbol.signature
    return False


def _heads(syntax: Syntax, first_error: int) -> dict[int, tuple[int, str]]:
    """The kind and name of what each line seems to define."""
    heads = {}
    for line, whole in enumerate(syntax.lines, 1):
        text = whole.strip()[:_WIDTH]
        for kind, pattern in syntax.language.heads.items():
            if match := pattern.match(text):
                name = match[match.lastindex or 0]
                # A name with nothing before it defines something only in the margin or before a brace.
                call = text.startswith(name) and whole[0].isspace() and not text.endswith("{")
                if not call and not _is_surely_quoted(line, first_error, syntax):
                    heads[line] = kind, name
                break
    return heads


def _is_surely_quoted(line: int, first_error: int, syntax: Syntax) -> bool:
    """After an unclosed quote the parser takes code for a string, so few strings can be trusted."""
    quoted = syntax.quoted_at(line)
    if not quoted or "string" not in quoted.type:
        return bool(quoted)
    long = syntax.data.endswith((b'"""', b"'''", b"`"), 0, quoted.start_byte)
    return long and quoted.end_byte + _WIDTH < first_error


def _next_peers(lines: list[int], syntax: Syntax) -> dict[int, int]:
    """For each of these lines, the next one that is indented no further."""
    peers = {}
    waiting: list[tuple[int, int]] = []
    for line in lines:
        indent = _indent(syntax.lines[line - 1])
        while waiting and waiting[-1][0] >= indent:
            peers[waiting.pop()[1]] = line
        waiting.append((indent, line))
    return peers


def _indent(text: str) -> int:
    return len(text[: len(text) - len(text.lstrip())].expandtabs())


def _block_ends(syntax: Syntax) -> dict[int, int]:
    """For each line that is not blank, the last line of the block that it opens."""
    ends = {}
    opened: list[tuple[int, int]] = []
    previous = 0
    for line, text in enumerate(syntax.lines, 1):
        bare = text.lstrip()
        if not bare:
            continue
        indent = _indent(text)
        ends[line] = line
        label = bare.endswith(":") and " " not in bare
        if not (bare.startswith(_CONTINUATIONS) or label or (not indent and _in_long_quote(line, syntax))):
            closes = bare.startswith(_CLOSERS) and not bare[3:4].isalnum()
            while opened and opened[-1][0] >= indent:
                level, first = opened.pop()
                ends[first] = line if closes and level == indent else previous
            opened.append((indent, line))
        previous = previous if bare.startswith("#") else line
    ends.update((first, previous) for _, first in opened)
    return ends


def _in_long_quote(line: int, syntax: Syntax) -> bool:
    if any(pattern.match(syntax.lines[line - 1][:_WIDTH]) for pattern in syntax.language.heads.values()):
        return False
    quoted = syntax.quoted_at(line)
    return quoted is not None and quoted.start_byte < syntax.starts[line - 1]


def _symbol(kind: int, name: str, line: int, last: int, syntax: Syntax) -> Symbol:
    text, stop = "", line
    for stop in range(line, max(line, min(last, line + _LONGEST_SIGNATURE)) + 1):
        text += syntax.lines[stop - 1][:_WIDTH].partition(f" {syntax.language.remark} ")[0].rstrip() + "\n"
        if text.count("(") <= text.count(")") or text.endswith((":\n", "{\n")):
            break
    start, end = syntax.starts[line - 1], syntax.starts[max(line, last)]
    signature = flattened(text)
    symbol = Symbol(kind, told_apart(name, signature), line, start, end, signature)
    symbol.body = syntax.starts[stop]
    return symbol
