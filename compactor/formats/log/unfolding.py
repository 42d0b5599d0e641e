"""Give text that is escaped within one line, as in a JSON log, its lines back."""

from __future__ import annotations

from compactor.patterns import lazy

_ESCAPED_STACK = lazy(r"\\n(?: +File | +at |\\t|Traceback| *--> )")
_ESCAPE = lazy(r"\\(?:[nt\"\\/]|u001b\[[\d;]{0,20}m|r(?=\\n))")
_UNESCAPED = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\\\": "\\", "\\/": "/"}
_STRING_BODY = lazy(r'(?:[^"\\]++|\\.)*+')
_MOST_PARTS = 400


def is_folded(text: str) -> bool:
    return '"Output":"' in text or _ESCAPED_STACK.search(text) is not None


def go_test_output(text: str) -> str | None:
    """The line that an event of `go test -json` wraps."""
    start, (_, field, rest) = text.find("{"), text.partition('"Output":"')
    if not field or not text.startswith(('{"Time":', '{"Action":', '{"ImportPath":'), start):
        return None
    return text[:start] + _unescape(_string_body(rest)).rstrip("\n").replace("\n", " ")


def unfold_stack(text: str) -> tuple[list[str], str] | None:
    """The lines up to the end of an escaped stack trace, and the fields that follow it."""
    escaped = _ESCAPED_STACK.search(text)
    if not escaped:
        return None
    start = text.index("\\n")
    end = escaped.start() + len(_string_body(text[escaped.start() :]))
    end = end if text.startswith(('",', '"}', '" '), end) else len(text)
    lines = (text[:start] + _unescape(text[start:end])).split("\n", _MOST_PARTS)
    lines[-1] = lines[-1].replace("\n", "\\n")
    if len(text) - end <= len('"}}'):
        return [*lines[:-1], lines[-1] + text[end:]], ""
    return lines, text[end:]


def _string_body(text: str) -> str:
    match = _STRING_BODY.match(text)
    return match[0] if match else ""


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[0], ""), text)
