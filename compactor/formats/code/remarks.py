"""The comments and docstrings that say what a file or a definition is for."""

from __future__ import annotations

from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from compactor.formats.code.declarations import Symbol
    from compactor.formats.code.syntax import Syntax

_DOCSTRING = lazy(r"\s{0,200}[rRuU]?(\"\"\"|'''|\"|')")
_MARKS = lazy(r"^[/*#!\s=~-]{0,200}(?:[@\\]brief )?|</?summary>|\*{1,9}/$")
_LEGAL = lazy(r"(?i)copyright|licen[sc]e|spdx|\(c\)|coding[:=]|frozen_string|eslint|@ts-|go:build|-\*-")
_COMMENTS = ("//", "/*", "*", "# ", "##", "-- ", "---")
_ATTRIBUTES = ("#[", "@")
_LONGEST_PREAMBLE = 80


def preamble_start(symbol: Symbol, syntax: Syntax) -> int:
    """The first line of the comments and attributes right above a symbol, or else its own."""
    line = syntax.line_at(symbol.start)
    for above in range(line - 1, max(0, line - _LONGEST_PREAMBLE), -1):
        text = syntax.lines[above - 1].strip()
        if text != "#" and not text.startswith(_COMMENTS + _ATTRIBUTES):
            break
        line = above
    return line


def doc_line(symbol: Symbol, syntax: Syntax) -> str:
    if syntax.language.name == "Python" and (docstring := _docstring(syntax.text(symbol.body, symbol.end))):
        return docstring
    above = syntax.lines[preamble_start(symbol, syntax) - 1 : syntax.line_at(symbol.start) - 1]
    return _first_words(line for line in above if not line.lstrip().startswith(_ATTRIBUTES))


def file_doc(syntax: Syntax, first_symbol: Symbol | None) -> tuple[int, str]:
    """The line and first words of the file's opening comment or docstring, unless that is a licence."""
    end = preamble_start(first_symbol, syntax) - 1 if first_symbol else len(syntax.lines)
    if first_symbol and not first_symbol.name:
        end = first_symbol.line - 1  # the comment above an import is about the file
    block: list[str] = []
    for line, text in enumerate([*syntax.lines[: min(end, _LONGEST_PREAMBLE)], ""], 1):
        if _DOCSTRING.match(text) and syntax.language.name == "Python":
            return line, _docstring(syntax.text(syntax.starts[line - 1], len(syntax.data)))
        if text.strip() == "#" or text.lstrip().startswith(_COMMENTS):
            block.append(text)
        elif block:
            if (words := _first_words(block)) and not any(_LEGAL.search(each[:400]) for each in block):
                return line - len(block), words
            block = []
    return 0, ""


def _docstring(body: str) -> str:
    match = _DOCSTRING.match(body)
    return _first_words(body[match.end() :].partition(match[1])[0].split("\n")) if match else ""


def _first_words(lines: Iterable[str]) -> str:
    texts = (_MARKS.sub("", line.strip()[:400]).strip() for line in lines)
    return next((text for text in texts if any(map(str.isalpha, text)) and not text.startswith("@")), "")
