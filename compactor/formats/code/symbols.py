"""Walk a parse tree for what it defines, imports and calls."""

from __future__ import annotations

from compactor.formats.code.declarations import Symbol, declared
from compactor.formats.code.languages import CONSTANT, FUNCTION, IMPORT, SCOPE, STATEMENT, TYPE, VARIABLE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

    from compactor.formats.code.syntax import Syntax

# In a larger file the top level alone overfills any budget, so function bodies are skipped.
_LARGEST_WALKED_WHOLE = 1_000_000
_DEEPEST, _MOST_LEVELS = 200, 40
_LOCAL_SCOPES = frozenset({
    "arrow_function", "function_expression", "func_literal", "lambda", "lambda_expression", "lambda_literal",
    "anonymous_function", "do_block", "static_initializer", "anonymous_initializer", "for_statement",
    "while_statement", "parameter_list", "formal_parameters",
})  # fmt: skip
_NO_STATEMENTS = (
    "comment",
    "ERROR",
    "preproc",
    "attribute",
    "php_tag",
    "shebang",
    "hash_bang",
    "import",
    "empty",
)


def walk(syntax: Syntax) -> tuple[list[Symbol], list[str]]:
    """The symbols in the order of the text, and the callee of every call."""
    symbols: list[Symbol] = []
    callees = []
    language = syntax.language
    whole = len(syntax.data) <= _LARGEST_WALKED_WHOLE
    top = syntax.root.named_children if syntax.root else []
    # (node, the outermost wrapper around it, whether variables are local here, depth)
    pending = [(node, node, False, 0) for node in reversed(top)]
    while pending:
        node, outer, local, depth = pending.pop()
        type = node.type
        if type in language.calls:
            callees.append(syntax.text_of(node, 100).partition("(")[0])
        symbol = declared(node, outer, syntax, local) if type in language.kinds else None
        if symbol:
            symbols.append(symbol)
            if symbol.kind == IMPORT or (symbol.kind == FUNCTION and not whole):
                continue
            local = symbol.kind not in (TYPE, SCOPE)
        elif type in _LOCAL_SCOPES:
            local = True
        if depth < _DEEPEST and (children := node.named_children):
            wraps = type in language.wrappers and (
                len(children) < 2 or children[-1].type != children[-2].type
            )
            pending += [(child, outer if wraps else child, local, depth + 1) for child in reversed(children)]
    return symbols + _statements(top, symbols, syntax), callees


def _statements(top: list[Node], symbols: list[Symbol], syntax: Syntax) -> list[Symbol]:
    """What a script does at its top level, each by its first line."""
    taken = {syntax.line_at(symbol.start) for symbol in symbols} | {symbol.line for symbol in symbols}
    found = []
    for node in top:
        line = syntax.line_at(node.start_byte)
        text = syntax.text_of(node, 400).partition("\n")[0].strip()
        plain = not any(word in node.type for word in _NO_STATEMENTS) and text.lstrip("rbu")[:1] not in "\"';"
        if plain and line not in taken and node.type not in syntax.language.wrappers:
            taken.add(line)
            found.append(Symbol(STATEMENT, "", line, node.start_byte, node.start_byte + 1, text))
    return found


def nest(symbols: list[Symbol]) -> list[Symbol]:
    """The symbols in order, each with its parent set. A namespace does not indent what it holds."""
    nested = []
    around: list[Symbol] = []
    assigned = set()
    for symbol in sorted(symbols, key=lambda symbol: (symbol.start, -symbol.end)):
        while around and around[-1].end <= symbol.start:
            around.pop()
        if around:
            parent = symbol.parent = around[-1]
            symbol.depth = parent.depth + 1
            symbol.local = parent.local or (parent.kind == FUNCTION and not parent.holds_members)
            if symbol.local and symbol.kind in (CONSTANT, VARIABLE, STATEMENT):
                continue
        if symbol.kind == VARIABLE and symbol.name:
            if (symbol.parent, symbol.name) in assigned:
                continue
            assigned.add((symbol.parent, symbol.name))
        nested.append(symbol)
        if symbol.kind in (FUNCTION, TYPE, CONSTANT, VARIABLE) and symbol.depth < _MOST_LEVELS:
            around.append(symbol)
    return nested
