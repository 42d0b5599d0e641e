"""Settle the language of a source text, and make sure that it is source at all."""

from __future__ import annotations

from itertools import chain, islice

from compactor.formats.code.foreign import COMPLAINT, TOOL_OUTPUT
from compactor.formats.code.languages import language_named
from compactor.formats.code.names import by_first_line, by_path
from compactor.formats.code.sniff import is_statement, statements
from compactor.formats.code.syntax import Syntax
from compactor.model import Unfit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_VOTERS, _ENDING = 1_000, 10
_LARGEST_TRIAL = 300_000


def parsed(lines: Sequence[str], path: str) -> Syntax:
    """Raises Unfit if nothing names the language, or if the text is a tool's output that quotes source."""
    names = _candidates(lines, path)
    if not names:
        raise Unfit
    best = Syntax(lines, language_named(names[0]))
    least = _damage(best)
    for name in names[1:]:
        if least and len(best.data) <= _LARGEST_TRIAL and language_named(name).grammar:
            rival = Syntax(lines, language_named(name))
            # A syntax error hurts the right grammar too, so the votes are overruled only by a clear lead.
            if (damage := _damage(rival)) * 3 < least:
                best, least = rival, damage
    if not by_path(path) and _holds_tool_output(best):
        raise Unfit
    return best


def _candidates(lines: Sequence[str], path: str) -> list[str]:
    name = by_path(path) or by_first_line(next(filter(None, lines), ""))
    if name and not path.endswith(".h"):
        return [name]
    from compactor.formats.code.votes import candidates

    names = candidates(list(islice(statements(lines), _VOTERS)))
    if name:
        return [each for each in names if each in ("C", "C++")] or [name]
    if "JavaScript" in names or "TypeScript" in names:
        names += [each for each in ("TypeScript", "TSX") if each not in names]
    return names


def _damage(syntax: Syntax) -> int:
    spans = ((syntax.line_at(node.start_byte), syntax.line_at(node.end_byte)) for node in syntax.errors())
    return sum(min(last - first + 1, 20) for first, last in spans)


def _holds_tool_output(syntax: Syntax) -> bool:
    lines = (syntax.line_at(match.start()) for match in TOOL_OUTPUT.finditer(syntax.data))
    ending = range(max(1, len(syntax.lines) - _ENDING), len(syntax.lines) + 1)
    complaints = (line for line in ending if _is_complaint(syntax.lines[line - 1], syntax.language.name))
    return any(_is_unquoted(line, syntax) for line in chain(lines, complaints))


def _is_complaint(text: str, language: str) -> bool:
    """Whether a line is some unknown tool's report of a failure."""
    # In these languages a call needs no brackets, as in `error "no input"`.
    called = language in ("Shell", "Ruby", "Perl") and any(mark in text for mark in "\"'$")
    return bool(COMPLAINT.match(text)) and not called and not is_statement(text.strip())


def _is_unquoted(line: int, syntax: Syntax) -> bool:
    quoted = syntax.quoted_at(line)
    # What follows a PHP program is text to its parser.
    return not quoted or quoted.type == "text"
