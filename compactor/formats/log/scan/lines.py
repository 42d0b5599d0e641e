"""The lines that the windows kept: unwrapped, unfolded and indexed."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from compactor.formats.log.scan.levels import JUDGED_WIDTH
from compactor.formats.log.scan.prefixes import peeled
from compactor.matching.patterns import lazy
from compactor.matching.word_finder import WordFinder
from compactor.reading.unwrap import clean, peel_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from compactor.reading.stream import Sample

_MOST_UNFOLDED = 300
_START, _END = JUDGED_WIDTH - 60, 60
# Stands for a line whose text was joined to the line before it, so that the line numbers stay true.
JOINED = "\ufdd0"

_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?Z?"
# A runner's own stamp is a wrapper even where many lines lack it, as those of a long message do.
_RUNNER_STAMP = lazy(rf"(?:[^\t]{{1,200}}\t[^\t]{{1,200}}\t)?{_ISO}(?: |$)")
# GitLab's stamp ends with the stream's id, and with a plus where the line continues the one before.
_CONTINUED = lazy(rb"(?m)^(\S{20,40}Z (\d\d[OE]) (?!.*section_).*)((?:\n\S{20,40}Z \2\+.*)+)")
_ESCAPED_STACK = lazy(r"\\n(?: +File | +at |\\t|Traceback| *--> )")
# A harness reports a failed command as one object, with all that the command printed in a field.
_ESCAPED_OUTPUTS = tuple(
    lazy(rf'(?i:fail|fatal)[^{{\n]{{0,80}}\{{.{{0,2000}}?"{name}": ?"(?:[^"\\\n]|\\[^n]){{0,2000}}+(?=\\n)')
    for name in ("stderr", "stdout")
)
_ESCAPE = lazy(r"\\(?:[nt\"\\/]|u001b\[[\d;]{0,20}m|r(?=\\n))")
_UNESCAPED = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\\\": "\\", "\\/": "/"}
_STRING_BODY = lazy(r'(?:[^"\\]++|\\.)*+')
_MOST_PARTS = 400


class LogLines:
    """Parallel lists, by index. Where the windows left lines out, an index is in `breaks`.

    numbers      the line's number in the input
    stamped      the line with its timestamp
    unstamped    the line without it
    as_printed   the line as its program printed it, with any time of its own
    texts        what is shown of it: also without a learned prefix that nearly every line has
    bodies       what is judged of it: without prefixes that are shown, such as `web_1 |` or `[ERROR]`
    tags         by index, the severity of a tag such as `[ERROR]`
    lasts        by number, the last input line that was joined to a line
    parts        by index, the position of a line that was unfolded from within an input line
    part_counts  by number, into how many parts a line was unfolded
    remainders   the parts that hold the fields which followed an unfolded stack trace
    encoded      all bodies as UTF-8, each between line feeds
    """

    def __init__(
        self,
        runs: Iterable[tuple[int, bytes]],
        stamp: re.Pattern[str] | None,
        carriers: Mapping[str, str],
        marks: tuple[str, ...],
    ) -> None:
        """`carriers` are known prefixes, by a literal of the log. `marks` start lines, but are no prefix."""
        self.numbers: list[int] = []
        self.stamped: list[str] = []
        self.lasts: dict[int, int] = {}
        self.parts: dict[int, int] = {}
        self.part_counts: dict[int, int] = {}
        self.remainders: set[int] = set()
        self.breaks = self._read(runs)
        self.unstamped = peel_all(self.stamped, stamp) if stamp else self.stamped
        present = WordFinder(carriers).present("\n".join(self.unstamped).encode())
        bare = peeled(self.unstamped, "|".join(sorted({carriers[sign] for sign in present})), marks)
        self.texts, self.bodies, self.tags = bare.texts, bare.bodies, bare.tags
        self.names_sources, self.is_harnessed = bare.names_sources, bare.is_harnessed
        self.as_printed = self.texts if self.is_harnessed else self.unstamped
        # Patterns see a long line's start, and its end, where a runner puts the exit status.
        starts = [body if len(body) <= JUDGED_WIDTH else body[:_START] + body[-_END:] for body in self.bodies]
        self._joined = "\n".join(["", *starts, ""])
        self._starts = list(accumulate([len(start) + 1 for start in starts], initial=0))
        self.encoded = "\n".join(["", *self.bodies, ""]).encode()

    def __len__(self) -> int:
        return len(self.bodies)

    def find(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Each line whose body, after its indentation, starts with the pattern. None if that is empty."""
        if not pattern:
            return
        for match in re.finditer(rf"\n[ \t]*+(?:{pattern})", self._joined, re.MULTILINE):
            yield bisect_right(self._starts, match.start()) - 1, match

    def find_roles(self, patterns: dict[str, str]) -> Iterator[tuple[int, str, list[str]]]:
        """`find` for several patterns in one pass: (index, the first role that fits, what its pattern
        matched and then those of its own groups that took part)."""
        either = "|".join(f"(?P<{role}>{pattern})" for role, pattern in patterns.items() if pattern)
        for index, match in self.find(either):
            yield index, match.lastgroup or "", [group for group in match.groups() if group is not None]

    def index_of(self, number: int) -> int | None:
        index = bisect_left(self.numbers, number)
        return index if self.numbers[index : index + 1] == [number] else None

    def follows(self, index: int) -> bool:
        """Whether the line exists and comes directly after the one before it."""
        return 0 < index < len(self.numbers) and index not in self.breaks

    def indent(self, index: int) -> int:
        body = self.bodies[index]
        width = len(body) - len(body.lstrip())
        return width + 3 * body.count("\t", 0, width)

    def _read(self, runs: Iterable[tuple[int, bytes]]) -> set[int]:
        after_gaps, end, special = [], 1, False
        for first, raw in runs:
            text = clean(raw.decode("utf-8", "replace"))
            lines = text.split("\n")[:-1]
            special = special or JOINED in text or ("\\n" in text and _is_folded(text))
            self.numbers += range(first, first + len(lines))
            self.stamped += lines
            after_gaps += [first] * (first > end)
            end = first + len(lines)
        if special:
            self._join_and_unfold()
        return {bisect_left(self.numbers, number) for number in after_gaps}

    def _join_and_unfold(self) -> None:
        numbers: list[int] = []
        texts: list[str] = []
        for number, text in zip(self.numbers, self.stamped, strict=True):
            if text == JOINED and numbers:
                self.lasts[numbers[-1]] = number
                continue
            lines = self._unfolded(number, text, len(texts)) if "\\n" in text else [text]
            numbers += [number] * len(lines)
            texts += lines
        self.numbers, self.stamped = numbers, texts

    def _unfolded(self, number: int, text: str, index: int) -> list[str]:
        if (output := _go_test_output(text)) is not None:
            return [output]
        if len(self.part_counts) >= _MOST_UNFOLDED or not (unfolded := _unfold_stack(text)):
            return [text]
        lines, remainder = unfolded
        if remainder:
            self.remainders.add(index + len(lines))
            lines.append(remainder)
        self.part_counts[number] = len(lines)
        self.parts.update((index + part, part) for part in range(len(lines)))
        return lines


def stamp_of(sample: Sample) -> re.Pattern[str] | None:
    if sample.stamp:
        return sample.stamp
    lines = [line for line in sample.lines if line]
    if b"Z ##[" in sample.data and lines and _RUNNER_STAMP.match(lines[0]):
        return _RUNNER_STAMP
    return None


def joins_lines(sample: Sample) -> bool:
    """Whether the log has GitLab's stamps, which may cut a line anywhere."""
    return sample.stamp is not None and any(mark in sample.data[:60] for mark in (b"Z 00O", b"Z 01O"))


def join_continued(block: bytes) -> bytes:
    """The same number of lines, with each continuation moved to the line that it continues."""

    def joined(match: re.Match[bytes]) -> bytes:
        rests = [line.partition(b"+")[2] for line in match[3].split(b"\n")[1:]]
        return match[1] + b"".join(rests) + f"\n{JOINED}".encode() * len(rests)

    return _CONTINUED.sub(joined, block) if b"O+" in block or b"E+" in block else block


def _is_folded(text: str) -> bool:
    return '"Output":"' in text or '"stderr":' in text or _ESCAPED_STACK.search(text) is not None


def _go_test_output(text: str) -> str | None:
    """The line that an event of `go test -json` wraps."""
    start, (_, field, rest) = text.find("{"), text.partition('"Output":"')
    if not field or not text.startswith(('{"Time":', '{"Action":', '{"ImportPath":'), start):
        return None
    return text[:start] + _unescape(_string_body(rest)).rstrip("\n").replace("\n", " ")


def _unfold_stack(text: str) -> tuple[list[str], str] | None:
    """The lines up to the end of an escaped stack trace or output, and the fields that follow it."""
    within = _escaped_at(text)
    if within is None:
        return None
    start = text.index("\\n")
    end = within + len(_string_body(text[within:]))
    end = end if text.startswith(('",', '"}', '" '), end) else len(text)
    lines = (text[:start] + _unescape(text[start:end])).split("\n", _MOST_PARTS)
    lines[-1] = lines[-1].replace("\n", "\\n")
    if len(text) - end <= len('"}}'):
        return [*lines[:-1], lines[-1] + text[end:]], ""
    return lines, text[end:]


def _escaped_at(text: str) -> int | None:
    """The offset of an escaped line feed in the string that is worth unfolding."""
    if stack := _ESCAPED_STACK.search(text):
        return stack.start()
    outputs = (pattern.search(text) for pattern in _ESCAPED_OUTPUTS) if '"stderr":' in text else ()
    return next((found.end() for found in outputs if found), None)


def _string_body(text: str) -> str:
    match = _STRING_BODY.match(text)
    return match[0] if match else ""


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[0], ""), text)
