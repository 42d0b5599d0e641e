"""Parse JSON of any size: Python's own scanner takes what fits a window, and larger values are opened up.

Numbers come as `bytes`, which keeps their spelling and tells them from strings.
"""

from __future__ import annotations

import codecs
import json
import re
from json.encoder import encode_basestring as quote

from compactor.model import Unfit
from compactor.reading.unwrap import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from compactor.reading.stream import Stream

    Batch = dict[str, Any] | list[Any]

DEEPEST = 256
TOO_DEEP = f"JSON is nested deeper than the limit of {DEEPEST} levels"
# NaN and Infinity are no JSON, but Python writes them. They become strings.
DECODER = json.JSONDecoder(parse_float=str.encode, parse_int=str.encode, parse_constant=str)

_WINDOW = 128 * 1024
_LONGEST_COLOUR = 40
_RECORD = re.compile(r'[\[\s]{0,200}\{\s{0,200}(?:"|\Z)|\[\s{0,200}(?:["\[]|[\d.-]{1,40},)')
_SPACE = re.compile(r"[ \t\r\n\x1e]*")
# Stops before an escape that is not all there, and keeps a surrogate pair together.
_STRING_PART = re.compile(
    r'(?:[^"\\\x00-\x1f]++|\\["\\/bfnrt]|\\u[dD][89abAB][0-9a-fA-F]{2}(?=.{6}|[^\\]|\\[^u])'
    r"|\\u(?![dD][89abAB])[0-9a-fA-F]{4})*+",
    re.DOTALL,
)


class CutOff(Unfit):
    """The input ends inside a value."""


class Large:
    """A value that exceeds the window. Its contents come next, from `entries` or from `string`."""

    def __init__(self, key: str | None, opener: str) -> None:
        self.key, self.opener = key, opener


def spelled(value: Any) -> str:
    """A parsed value as JSON again."""
    if isinstance(value, dict):
        return "{" + ", ".join([f"{quote(key)}: {spelled(inner)}" for key, inner in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join([spelled(item) for item in value]) + "]"
    if isinstance(value, bytes):
        return value.decode()
    return quote(value) if isinstance(value, str) else "null" if value is None else str(value).lower()


def unwrapped(stream: Stream) -> Iterator[str]:
    """The input without colour or a prefix on each line, and with long lines whole."""
    if stream.sample.stamp:
        yield from ("\n".join(stream.unwrap(block)) + "\n" for _, block in stream.blocks())
        return
    held = ""
    for text in codecs.iterdecode(stream.chunks(), "utf-8", "replace"):
        text, held = held + text, ""
        if "\x1b" in text:
            if (last := text.rfind("\x1b", -_LONGEST_COLOUR)) >= 0:
                text, held = text[:last], text[last:]
            text = clean(text)
        yield text
    yield clean(held)


class Parser:
    def __init__(self, texts: Iterator[str]) -> None:
        self._texts = texts
        self._text = ""
        self._at = self._lines_passed = 0
        self._ended = False

    def skip_lines(self, count: int) -> None:
        self._fill()
        for _ in range(count):
            self._at = self._text.find("\n", self._at) + 1

    def entries(self, closer: str) -> Iterator[Batch | Large]:
        """The rest of an array or object, a window at a time. Without a closer, the input's own values."""
        batch: Any = {} if closer == "}" else []
        first = untried = True
        while True:
            if len(self._text) - self._at < _WINDOW and not self._ended:
                if batch:
                    yield batch
                batch, untried = type(batch)(), True
                self._fill()
            if self._peek() == closer:
                self._at += len(closer)
                break
            if closer and not first:
                self._expect(",")
                if untried and not batch:
                    untried = False
                    if batch := self._many(closer) or batch:
                        continue
            later, first = not first, False
            key = self._key() if closer == "}" else None
            opener = self._peek()
            try:
                value, self._at = DECODER.raw_decode(self._text, self._at)
            except ValueError:
                if batch:
                    yield batch
                batch = type(batch)()
                if not closer and not (_RECORD.match(self._text, self._at) if later else opener in '[{"'):
                    raise Unfit() from None  # no JSON, or a log that only opens with some
                self._expect('[{"')
                yield Large(key, opener)
                continue
            except RecursionError:
                raise Unfit(TOO_DEEP) from None
            if key is None:
                batch.append(value)
            else:
                batch[key] = value
        if batch:
            yield batch

    def string(self) -> Iterator[str]:
        """The rest of a string, in parts."""
        while True:
            self._fill()
            part = self._take(_STRING_PART)
            if not part:
                break
            yield DECODER.decode(f'"{part}"')
        self._expect('"', self._text[self._at : self._at + 1])

    def _many(self, closer: str) -> Batch | None:
        """All entries up to the last comma that looks like this one. A wrong guess cannot parse."""
        text, comma = self._text, self._at - 1
        start = comma + 1 + len(_SPACE.findall(text, self._at, self._at + 200)[0])
        before = text[comma - 1 : comma] if text[comma - 1 : comma] in "]}" else ""
        after = text[comma : start + {"{": 8, "[": 1, '"': 1}.get(text[start : start + 1], 0)]
        cut = text.rfind(before + after, start) + len(before)
        try:
            batch, end = DECODER.raw_decode(("{" if closer == "}" else "[") + text[start:cut] + closer)
        except (ValueError, RecursionError):
            return None
        if batch:
            self._at = start + end - 2
        return batch  # type: ignore[no-any-return]

    def _key(self) -> str:
        self._expect('"')
        parts = self.string()
        key = next(parts, "")
        for _ in parts:  # the start of such a key is more than can be shown
            pass
        self._expect(":")
        return key

    def _expect(self, allowed: str, found: str | None = None) -> None:
        char = self._peek() if found is None else found
        if char and char in allowed:
            self._at += 1
            return
        line = self._lines_passed + self._text.count("\n", 0, self._at) + 1
        if self._ended and not self._text[self._at :].strip("\n").lstrip("\\-+.truefalsn0123456789E"):
            raise CutOff("broken JSON: the input ends inside a value")
        raise Unfit(f"broken JSON at line {line}: unexpected {char!r}")

    def _peek(self) -> str:
        while self._take(_SPACE) and len(self._text) - self._at < _WINDOW // 2 and not self._ended:
            self._fill()
        return self._text[self._at : self._at + 1]

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._text, self._at)
        taken = match[0] if match else ""
        self._at += len(taken)
        return taken

    def _fill(self) -> None:
        if len(self._text) - self._at >= _WINDOW or self._ended:
            return
        self._lines_passed += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :], 0
        for text in self._texts:
            self._text += text
            if len(self._text) >= 2 * _WINDOW:
                return
        self._ended = True
