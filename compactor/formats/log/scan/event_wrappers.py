"""Take a program's lines out of the events in which a harness or a log driver has wrapped each of them."""

from __future__ import annotations

import re

from compactor.matching.patterns import lazy
from compactor.reading.stream import Sample

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from compactor.reading.stream import Stream

_STRING = rb'"((?:[^"\\\n]++|\\.)*+)"'
# A field of JSON, or of logfmt.
_FIELD = lazy(rb'("[\w@.]{1,30}": ?|(?<!\S)[\w.]{1,30}=)' + _STRING)
_EVENT = lazy(r'\{"|[\w.]{1,30}=\S')
_PROBED_LINES = 400
_MOST_LINES = 0.7
# A logger's own messages are hardly ever blank or indented.
_LAID_OUT = 0.05


def unwrapped(stream: Stream) -> tuple[Sample, Iterator[tuple[int, bytes]]]:
    """The stream's sample and blocks, without such events."""
    sample, blocks = stream.sample, stream.blocks()
    label = _label(sample)
    if label is None:
        return sample, blocks
    # logfmt quotes a value only where it must.
    bare = rb"|([^\s\"]*)" if label.endswith(b"=") else b"()"
    event = re.compile(rb"(?m)^[^\n]*?(?<!\w)%s(?:%s%s)[^\n]*" % (re.escape(label), _STRING, bare))
    inner = Sample(_contents(event, sample.data), sample.complete, stream.source)
    return inner, ((first, _contents(event, block)) for first, block in blocks)


def _label(sample: Sample) -> bytes | None:
    """What stands before the wordiest field, if that holds whole lines or their layout."""
    if sum(bool(_EVENT.match(line)) for line in sample.lines) <= len(sample.lines) * _MOST_LINES:
        return None
    values: dict[bytes, list[bytes]] = {}
    lines = sample.data.split(b"\n", _PROBED_LINES)[: len(sample.lines)]
    for label, value in _FIELD.findall(b"\n".join(lines)):
        values.setdefault(label, []).append(value)
    label = max(values, key=lambda label: sum(text.count(b" ") for text in set(values[label])), default=None)
    if label is None or len(values[label]) < len(lines) * _MOST_LINES:
        return None
    # A logger that ends its messages with a line feed gives them levels too, which must not be lost.
    has_levels = any(b"level" in other or b"severity" in other for other in values)
    whole = 0 if has_levels else sum(text.endswith(rb"\n") for text in values[label])
    laid_out = sum(not text or text.startswith((b"  ", rb"\t")) for text in values[label])
    return label if whole > len(lines) * _MOST_LINES or laid_out >= max(3, len(lines) * _LAID_OUT) else None


def _contents(event: re.Pattern[bytes], block: bytes) -> bytes:
    return event.sub(lambda line: _unescaped(line[1]) if line[1] else line[2] or b"", block)


def _unescaped(text: bytes) -> bytes:
    """A line feed within the text stays escaped, so that the line numbers stay true."""
    if b"\\" not in text:
        return text
    from json import loads

    try:
        line: str = loads(b'"%s"' % text, strict=False)
    except ValueError:
        return text
    return line.removesuffix("\n").replace("\n", r"\n").encode("utf-8", "replace")
