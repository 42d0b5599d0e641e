"""`--hide`: replace the values of JSON keys, wherever in the text the JSON stands.

JSON inside a JSON string has its quotes escaped. A quote's `escape` is the backslashes that belong to it:
none at the top, one in a string, three in a string within that.
"""

from __future__ import annotations

import json
import re

from compactor.patterns import lazy
from compactor.reading.lookahead import COLOUR, Lookahead

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

WRAPPED = "`wrapped`"
_REACH = 8 * 1024
_SPACE = rb"(?:\s|\\{1,8}[nrt]|%s){0,200}+" % COLOUR
_SCALAR = lazy(rb"-?(?:\d[\d.eE+-]{0,4096}|Infinity)|(?:true|false|null|NaN)\b")
_IN_STRING = lazy(rb'["\n]')
_IN_CONTAINER = lazy(rb'["\n\[\]{}]|' + COLOUR)
_ENDS_LINE = lazy(rb"(?:[ \t\r]|%s){0,200}\n" % COLOUR)
_GOES_ON = lazy(_SPACE + rb"[,:\]}]")


def hide(chunks: Iterator[bytes], keys: Sequence[str]) -> Iterator[bytes]:
    spellings = {json.dumps(key, ensure_ascii=plain)[1:-1] for key in keys for plain in (True, False)}
    names = b"|".join(
        re.escape(name.encode("utf-8", "replace")).replace(rb"\\", rb"\\{1,8}") for name in sorted(spellings)
    )
    member = re.compile(rb'"(?:%s)(\\{0,15})"%s:%s' % (names, _SPACE, _SPACE))
    ahead = Lookahead(chunks, _REACH)
    parts: list[bytes] = []
    size = 0
    while ahead.refill():
        match = member.search(ahead.data, ahead.start)
        found = match if match and match.start() < ahead.safe else None
        parts.append(ahead.take(found.end() if found else ahead.safe))
        size += len(parts[-1])
        if found and _escape(ahead.data, found.start()) == len(found[1]):
            feeds = _skip_value(ahead, found[1])
            if feeds is not None:
                quote = found[1] + b'"'
                parts += [quote, WRAPPED.encode(), quote, b"\n" * feeds]
        if not found or size > 32 * _REACH:
            yield b"".join(parts)
            parts, size = [], 0
    if parts:
        yield b"".join(parts)


def _backslashes(data: bytes, end: int) -> int:
    start = end
    while start and data[start - 1] == ord("\\"):
        start -= 1
    return end - start


def _escape(data: bytes, quote: int) -> int:
    run = _backslashes(data, quote)
    return run & ~(run + 1)  # the rest of the run are escaped backslashes


def _skip_value(ahead: Lookahead, escape: bytes) -> int | None:
    """Pass over one value and count its line ends. None if no value starts here."""
    data, start = ahead.data, ahead.start
    if scalar := _SCALAR.match(data, start):
        ahead.take(scalar.end())
        return 0
    if not data.startswith((escape + b'"', b"[", b"{"), start):
        return None
    inline = not _ENDS_LINE.match(data, start + 1)
    in_string, depth, feeds = False, 0, 0
    while ahead.refill():
        data = ahead.data
        token = (_IN_STRING if in_string else _IN_CONTAINER).search(data, ahead.start)
        if not token or token.start() >= ahead.safe:
            ahead.take(ahead.safe)
            continue
        place, text = token.start(), token[0]
        if text == b'"':
            own = _escape(data, place)
            if own < len(escape):  # the string around this JSON ends, so the value was cut off
                ahead.start = place - own
                break
            in_string ^= own == len(escape)
        elif text == b"\n":
            if in_string or (inline and _is_cut_off(data, place)):
                ahead.take(place - data.endswith(b"\r", 0, place))
                break
            feeds += 1
        else:
            depth += (text in b"[{") - (text in b"]}")
        ahead.take(token.end())
        if not in_string and not depth:
            break
    return feeds


def _is_cut_off(data: bytes, feed: int) -> bool:
    """A logger may cut a line inside a value, and the rest of the log must not be hidden with it."""
    before = data[max(0, feed - 64) : feed].rstrip()
    return not before.endswith((b",", b":", b"[", b"{")) and not _GOES_ON.match(data, feed)
