"""Turn one node of a parse tree into a symbol: its kind, its name and its signature."""

from __future__ import annotations

from compactor.formats.code.languages import BLOCK, CONSTANT, FUNCTION, IMPORT, SCOPE, TYPE, VARIABLE
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from tree_sitter import Node

    from compactor.formats.code.syntax import Syntax

_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
_NAME_HOLDERS = ("variable_declaration", "variable_declarator", "const_element", "property_element")
_NAMES = ("identifier", "name", "operator", "constant", "scope_resolution", "member_expression", "word")
_BODIES = (
    "function_body", "class_body", "enum_class_body", "block", "accessor_list", "arrow_expression_clause",
    "macro_rule", "preproc_arg", "field_declaration_list", "object_type",
)  # fmt: skip
_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function", "lambda", "func_literal")
_DECORATORS = ("decorator", "annotation", "marker_annotation", "attribute_list")
_LONGEST_HEAD = 4_000

_IMMUTABLE = lazy(r"\b(?:const|constexpr|static final|static readonly) |^readonly \Z")
_REQUIRE = lazy(r"(?:require|require_relative|source|\.)[ (]")
_DEFINE = lazy(r"define\( ?['\"](\w{1,200})")
_MEMBER_MACRO = lazy(r"(?:attr_\w{1,9}|include|extend|has_many|has_one|belongs_to|validates|scope) [:A-Z]")
_TITLED_BLOCK = lazy(
    r"(?:(?:RSpec\.)?(?:describe|context|it|test|suite|task|namespace)(?:\.\w{1,12})?"
    r"|(?:app|router)\.(?:get|post|put|patch|delete))"
    r"[( ](?:(['\"`]).{1,200}?\1|:?(?<=[: ])[\w:]{1,200})"
)
_IMPL_BOUNDS = lazy(r"(?<=impl)<(?:[^<>]|<[^<>]{0,99}>){1,200}>| where .*")
_PADDING = lazy(r"(?<=[(\[<])\s*\n\s*|,?\s*\n\s*(?=[)\]>])")


class Symbol:
    """
    line        where its name stands
    start, end  its bytes, decorators included
    body        the offset at which its signature ends
    local       whether it is defined inside a function
    holds_members  whether it is a block like `describe`, whose functions are not mere helpers
    """

    def __init__(self, kind: int, name: str, line: int, start: int, end: int, signature: str) -> None:
        self.kind, self.name, self.line, self.signature = kind, name, line, signature
        self.start, self.end, self.body = start, end, end
        self.decorators = ""
        self.parent: Symbol | None = None
        self.depth = 0
        self.local = self.holds_members = False


def declared(node: Node, outer: Node, syntax: Syntax, local: bool) -> Symbol | None:
    kind = syntax.language.kinds[node.type]
    if kind == BLOCK:
        return _block(node, syntax, local)
    if kind == IMPORT:
        return _whole(IMPORT, "", node, syntax)
    name, callable = _name(node)
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    body = _body(node)
    if kind == VARIABLE and value and value.type in (*_FUNCTION_VALUES, "class"):
        kind, body = TYPE if value.type == "class" else FUNCTION, _body(value)
    elif kind == VARIABLE and callable and not local:
        kind = FUNCTION
    elif kind in (VARIABLE, CONSTANT):
        if value and syntax.text_of(value, 8) == "require(":
            return _whole(IMPORT, "", outer, syntax)
        if local or not name or node.type == "pair":
            return None
        body = None
    elif node.type.endswith("_specifier") and not (body and name):
        return None  # `struct tm` as a mere type, or the nameless half of a typedef
    if node.type == "preproc_def" and not value:
        return None  # an include guard or a switch

    stop = body.start_byte if body else node.end_byte
    signature, decorators = _head(outer, stop, syntax)
    title = syntax.text_of(name, 200) if name else signature.partition("(")[0][:80]
    title = told_apart(title, signature)
    if kind == VARIABLE and _is_constant(title, signature, node):
        kind = CONSTANT
    line = syntax.line_at((name or node).start_byte)
    symbol = Symbol(kind, " ".join(title.split()), line, outer.start_byte, node.end_byte, signature)
    symbol.body, symbol.decorators = stop, decorators
    return symbol if title and (name or kind != SCOPE or not body) else None


def told_apart(name: str, signature: str) -> str:
    """The name, or all of a signature such as `TEST(Suite, Name)` or `impl Trait for Type`."""
    by_macro = name.isupper() and signature.startswith(f"{name}(")
    if signature.startswith(("impl ", "impl<", "unsafe impl")):
        return _IMPL_BOUNDS.sub("", signature[:400])[:120]
    return signature[:120] if by_macro else name


def flattened(text: str) -> str:
    """A signature on one line, without the bracket that opens its body."""
    lines = "\n".join(line.strip() for line in text.replace("\\\n", "\n").split("\n") if line.strip())
    return " ".join(_PADDING.sub("", lines).split()).replace(", }", " }").removesuffix("{").rstrip(" ;")


def _is_constant(name: str, signature: str, node: Node) -> bool:
    if not name or "=" not in signature or node.type.startswith("enum"):
        return False
    return name.isupper() or bool(_IMMUTABLE.search(signature.partition(name)[0]))


def _whole(kind: int, name: str, node: Node, syntax: Syntax) -> Symbol:
    signature, _ = _head(node, node.end_byte, syntax)
    return Symbol(kind, name, syntax.line_at(node.start_byte), node.start_byte, node.end_byte, signature)


def _block(node: Node, syntax: Syntax, local: bool) -> Symbol | None:
    text = syntax.text_of(node, 240)
    if (titled := _TITLED_BLOCK.match(text)) and "\n" in syntax.text_of(node):
        title = titled[0] + (")" if "(" in titled[0][: titled.start(1)] and titled[1] else "")
        symbol = Symbol(
            FUNCTION, title, syntax.line_at(node.start_byte), node.start_byte, node.end_byte, title
        )
        symbol.holds_members = True
        return symbol
    if _REQUIRE.match(text):
        return _whole(IMPORT, "", node, syntax)
    if defined := _DEFINE.match(text):
        return _whole(CONSTANT, defined[1], node, syntax)
    return _whole(VARIABLE, "", node, syntax) if not local and _MEMBER_MACRO.match(text) else None


def _name(node: Node) -> tuple[Node | None, bool]:
    """The node's name, and whether a C declarator on the way to it declares a function."""
    callable = False
    start = node
    while node is start or not any(word in node.type for word in _NAMES):
        inner = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
        if inner is None:
            declarator = node.type.endswith("declarator")
            fitting = (*_NAME_HOLDERS, "identifier", "type_identifier", "name")
            children = node.named_children[:8]
            holders = [child for child in children if child.type in _NAME_HOLDERS]
            inner = next(
                (child for child in holders or children if declarator or child.type in fitting), None
            )
        if inner is None:
            return (None if node is start or node.named_child_count else node), callable
        if node.type == "function_declarator":
            callable = inner.type != "parenthesized_declarator"
        node = inner
    return node, callable


def _body(node: Node) -> Node | None:
    if body := node.child_by_field_name("body"):
        return body
    type = node.child_by_field_name("type")
    if type and node.type in ("type_spec", "type_definition") and type.named_child_count:
        if type.type == "interface_type":
            return type.named_children[0]
        return _body(type)
    return next((child for child in node.named_children[:12] if child.type in _BODIES), None)


def _head(outer: Node, stop: int, syntax: Syntax) -> tuple[str, str]:
    """The text up to `stop` without comments, and apart from it the decorators that open it."""
    position = outer.start_byte
    stop = min(stop, position + _LONGEST_HEAD)
    kept, decorators = "", []
    whole = syntax.text(position, stop, _LONGEST_HEAD)
    pending = [outer] if "@" in whole or "\n" in whole or whole.startswith(("[", "#[")) else []
    while pending:
        node = pending.pop()
        decorates = node.type in _DECORATORS and not (kept + syntax.text(position, node.start_byte)).strip()
        if decorates or "comment" in node.type:
            kept += syntax.text(position, node.start_byte, _LONGEST_HEAD)
            position = node.end_byte
            decorators += [flattened(syntax.text_of(node, 200))] if decorates else []
        else:
            pending += [child for child in node.named_children[:200] if child.start_byte < stop][::-1]
    return flattened(kept + syntax.text(position, stop, _LONGEST_HEAD)), " ".join(decorators)
