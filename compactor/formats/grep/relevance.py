"""How much a hit is worth: focus matches, definitions, then uses; source, tests, then vendored files."""

from __future__ import annotations

from compactor.formats import paths
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.focus import Focus
    from compactor.formats.grep.rows import Row

# What a hit does with the searched word. A RELATIVE defines a longer name that holds it.
DEFINITION, RELATIVE, USE = range(3)

_NAME = r"([A-Za-z_$][\w$]{0,120})"
_MODIFIERS = (
    r"(?:(?:export|default|declare|abstract|async|public|private|protected|internal|static|final|sealed|open"
    r"|data|partial|override|suspend|inline|extern|unsafe|readonly|local|typedef|pub(?:\(\w{1,9}\))?) ){0,5}"
)
_DECLARATION = lazy(
    rf"{_MODIFIERS}(?:(?:def|defp|defmodule|class|interface|trait|enum(?: class)?|record|object|module|type"
    r"|protocol|namespace|message|service|rpc|function\*?|(?:const )?fn|fun|sub|macro_rules!|# ?define"
    r"|func(?: \([^)]{1,120}\))?|(?:struct|union)(?= \w{1,120}(?: ?[{(<:;]|$))"
    r"|(?i:create (?:or replace )?(?:table|view|function|procedure|type)(?: if not exists)?))"
    rf" (?:\w{{1,60}}\.)?{_NAME}"
    rf"|(?:(?:const|let|var) )?{_NAME} ?[=:] ?(?:async )?(?:function\b|(?:\([^()]{{0,200}}\)|\w{{1,40}}) =>))"
)
# A C, Java or JavaScript function, which has no keyword of its own.
_SIGNATURE = lazy(
    r"(?!(?:return|if|else|for|while|switch|case|new|throw|await|yield|go|defer|match|raise|assert|not)\b)"
    rf"((?:[\w:<>,.?\[\]*&]{{1,80}} ){{0,6}})[*&]{{0,2}}(?:\w{{1,60}}::)?{_NAME}(?:<[\w, ]{{1,40}}>)? ?\("
)
_OPENS_BODY = lazy(r"[^()\"']{0,300}\)[\w :<>,.|\[\]]{0,120}\{(?:$| )")
_ASSIGNMENT = lazy(
    rf"{_MODIFIERS}(?:(?:const|let|var|val|[\w<>\[\]]{{1,40}}) ){{0,2}}{_NAME}"
    r"(?:: ?[^=]{1,80}?)? {0,40}[:?]?=(?![=>~])"
)
_EXPORT_MACRO = lazy(r"^([A-Z_]{3,40})\([\w *]{1,60}\) (?=\w)")
_TYPEDEF_END = lazy(rf"\}} ?{_NAME};")
_C_FILES = (".c", ".h", ".cc", ".cpp", ".hpp")
_SETTING = lazy(r"[\"']?([\w.-]{1,120})[\"']? ?[:=]")
_SETTINGS_FILES = (".yml", ".yaml", ".toml", ".ini", ".cfg", ".env", ".properties", ".conf")
_IMPORTS = ("import ", "from ", "use ", "using ", "#include", "require ", "export {", "export *")
_MEMBERS = ("public ", "private ", "protected ", "static ", "pub ")
_COMMENTS = ("# ", "//", "/*", "* ", "-- ")
_NO_DIGITS = b"0123456789"
_NO_WORDS = bytes(byte for byte in range(256) if chr(byte).isalnum() or byte in b" _" or byte > 127)
_LONGEST_HEAD = 400
_MINIFIED = 1_000
_MOST_SHAPES = 50_000


class Judge:
    def __init__(self, words: list[str], focus: Focus | None) -> None:
        self._words, self._focus = words, focus
        self._seen: set[tuple[int, bytes]] = set()

    def start(self, row: Row) -> int:
        """Where in the text to clip a long line."""
        if self._focus and self._focus.score(row.text):
            return self._focus.offset(row.text)
        if row.start >= 0:
            return row.start
        lowered = row.text.lower()
        return next((lowered.index(word) for word in self._words if word in lowered), 0)

    def mentions(self, row: Row) -> bool:
        return not self._words or any(map(row.text.lower().__contains__, self._words))

    def role(self, row: Row, role_of_file: int) -> int:
        return paths.GENERATED if len(row.text) > _MINIFIED else role_of_file

    def focus(self, row: Row, role: int) -> float:
        focus = self._focus
        if not focus:
            return 0.0
        if any(first <= row.number <= last and row.path.endswith(path) for path, first, last in focus.places):
            return 5.0
        # A minified line holds nearly every word.
        in_text = focus.score(row.text) / (4 if role == paths.GENERATED else 1)
        return in_text + focus.score(row.path.replace("\\", "/")) * 0.9

    def kind(self, row: Row, role: int) -> int:
        if role in (paths.GENERATED, paths.DOCUMENT) or not self._words:
            return USE
        # Most hits are ruled out at once: what a line defines stands before its `=` and its arguments.
        head = _head(row).partition("=")[0].lower()
        if "func (" not in head and "pub(" not in head:
            head = head.partition("(")[0]
        if not any(map(head.__contains__, self._words)):
            return USE
        name = _defined_name(row).lower()
        if name in self._words:
            return DEFINITION
        related = name and role == paths.SOURCE and any(word in name for word in self._words)
        return RELATIVE if related else USE

    def staleness(self, row: Row, role: int) -> int:
        """0 for a new kind of statement, 1 for new wording or prose, 2 for a repeat or an import."""
        text = row.text[:200].strip()
        if text.startswith(_IMPORTS):
            return 2
        wording = text.encode().translate(None, _NO_DIGITS)
        if not self._is_new(role, wording):
            return 2
        code = ("(" in text or "=" in text) and not text.startswith(_COMMENTS)
        return 0 if code and self._is_new(role, wording.translate(None, _NO_WORDS)) else 1

    def _is_new(self, role: int, shape: bytes) -> bool:
        if (role, shape) in self._seen:
            return False
        if len(self._seen) < _MOST_SHAPES:
            self._seen.add((role, shape))
        return True


def _head(row: Row) -> str:
    """The start of the text, where `API(void) f(x)` reads as `API f(x)`."""
    head = row.text[:_LONGEST_HEAD]
    return _EXPORT_MACRO.sub(r"\1 ", head) if head[:2].isupper() else head


def _defined_name(row: Row) -> str:
    text = _head(row).strip()
    if text.startswith(_COMMENTS) and not text.startswith("# define"):
        return ""
    if row.path.endswith(_SETTINGS_FILES):
        match = _SETTING.match(text)
        return match[1] if match else ""
    if match := _DECLARATION.match(text):
        return match[1] or match[2]
    outermost = not row.text[:1].isspace()
    in_c = outermost and row.path.endswith(_C_FILES)
    if in_c and (match := _TYPEDEF_END.match(text)):
        return match[1]
    if "=" in text and (match := _ASSIGNMENT.match(text)):
        # An indented one is a local variable or a keyword argument, unless it is spelled as a constant.
        constant = match[1].isupper() and not text.endswith(",")
        exported = row.path.endswith(".go") and text[0].isupper() and ":=" not in text  # in `const (...)`
        lasting = outermost or constant or exported or text.startswith(_MEMBERS)
        return match[1] if lasting and "require(" not in text else ""
    if "(" in text and not text.endswith(";") and (match := _SIGNATURE.match(text)):
        # In C the return type may stand on the line above.
        typed = in_c or (bool(match[1]) and (outermost or text.startswith(_MEMBERS)))
        return match[2] if typed or _OPENS_BODY.match(text, match.end()) else ""
    return ""
