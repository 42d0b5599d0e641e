"""The lines that the skim kept, unwrapped and indexed for careful reading."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

from compactor.formats.log.alarms import alarm_finder, alarm_spans
from compactor.formats.log.severity import LEVELS, LOGGED, PLAIN, REACH, ROUTINE, SUSPECT, WARNING, severity
from compactor.patterns import lazy
from compactor.reading.unwrap import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from compactor.patterns import WordFinder

# What a container, a monorepo runner or a build tool puts before another program's line.
_PREFIX = lazy(
    r"(?:#\d+ \d+\.\d+ |[a-z][\w.-]{0,60}[-_]\d+ +\| ?|\[pod/[^\]]{1,200}\] |[@a-z][\w@/.-]{0,60}:(?:build|test|lint)[\w:-]{0,30}: "
    r"|==\d+== (?= *[A-Za-z\d])(?!ERROR))?"
    r"(?:(?:##)?\[(ERROR|WARNING|WARN|INFO|error|warning|warn|info)\] ?|npm (ERR!|error|WARN|warn) ?)?"
)
_SERVICE_NAME = lazy(r"[a-z][\w.-]{0,40} +\| ?")
_ESCAPED_STACK = lazy(r"\\n(?: +File | +at |\\t|Traceback| *--> )")
_ESCAPE = lazy(r"\\(?:[nt\"\\/]|u001b\[[\d;]{0,20}m|r(?=\\n))")
_UNESCAPED = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\\\": "\\", "\\/": "/"}
_GO_EVENT = lazy(
    r'\{(?:"Time":"[^"]*",)?"(?:Action|ImportPath)":.*?"Output":"(.*?)(?:\\n)?"(?:,"\w+":"\w+")?\}$'
)
_MOST_UNFOLDED = 300
_MOST_PARTS = 400


class Excerpt:
    """Parallel lists, by index. Where two neighbours' numbers are not consecutive, lines were skipped.

    numbers     the line's number in the input
    texts       what is shown of it
    bodies      what is judged of it: without prefixes that are shown, such as `web_1 |` or `[ERROR]`
    parts       by index, the position of a line that was unfolded from within an input line
    severities  by index, for each line above or below PLAIN
    tagged      the lines whose severity comes from nothing but a tag such as `[ERROR]`
    anchors     by index, the offset of the alarm in a long line
    """

    def __init__(
        self, runs: Iterable[tuple[int, bytes]], stamp: re.Pattern[str] | None, show_stamps: bool = False
    ) -> None:
        self.numbers: list[int] = []
        self.texts: list[str] = []
        for first, raw in runs:
            lines = clean(raw.decode("utf-8", "replace")).split("\n")[:-1]
            self.numbers += range(first, first + len(lines))
            self.texts += lines
        self.stamped = self.texts
        self.parts: dict[int, int] = {}
        self.part_counts: dict[int, int] = {}
        if any("\\n" in text for text in self.texts):
            self._unfold()
        self.bodies = self.stamped = self.texts
        if stamp:
            match = stamp.match
            self.bodies = [text[found.end() :] if (found := match(text)) else text for text in self.texts]
            self.texts = self.texts if show_stamps else self.bodies
        self.severities: dict[int, int] = {}
        self.tagged: set[int] = set()
        self.anchors: dict[int, int] = {}
        tags = self._strip_prefixes()
        self._joined = "\n" + "\n".join(body[: 2 * REACH] for body in self.bodies) + "\n"
        self._starts = list(accumulate((min(len(body), 2 * REACH) + 1 for body in self.bodies), initial=0))
        self._judge(tags)

    def __len__(self) -> int:
        return len(self.bodies)

    def find(self, pattern: str) -> Iterator[tuple[int, re.Match[str]]]:
        """Each line whose body, after its indentation, starts with the pattern."""
        for match in re.finditer(rf"\n[ \t]*+(?:{pattern})", self._joined, re.MULTILINE):
            yield bisect_right(self._starts, match.start()) - 1, match

    def words(self, finder: WordFinder) -> set[str]:
        """Those of the finder's words that occur."""
        return {finder.words[word] for word, _, _ in finder.find(self._joined.encode())}

    def holding(self, words: Iterable[str]) -> list[int]:
        """The indices of the lines that hold one of a few literal words."""
        found = set()
        for word in words:
            offset = self._joined.find(word)
            while offset >= 0:
                index = bisect_right(self._starts, offset - 1) - 1
                found.add(index)
                offset = self._joined.find(word, self._starts[index + 1])
        return sorted(found)

    def follows(self, index: int) -> bool:
        """Whether the line exists and comes directly after the one before it."""
        return 0 < index < len(self.numbers) and self.numbers[index] - self.numbers[index - 1] <= 1

    def indent(self, index: int) -> int:
        body = self.bodies[index]
        width = len(body) - len(body.lstrip())
        return width + 3 * body.count("\t", 0, width)

    def _unfold(self) -> None:
        """Give a stack trace that is escaped within one line, as in a JSON log, its lines back."""
        numbers, texts = [], []
        for number, text in zip(self.numbers, self.texts, strict=True):
            lines = [text]
            if "\\n" in text:
                if '"Action":' in text and (event := _GO_EVENT.search(text)):  # go test -json
                    lines = [text[: event.start()] + _unescape(event[1]).replace("\n", " ")]
                elif len(self.part_counts) < _MOST_UNFOLDED and _ESCAPED_STACK.search(text):
                    start = text.index("\\n")
                    lines = (text[:start] + _unescape(text[start:])).split("\n", _MOST_PARTS)
                    lines[-1] = lines[-1].replace("\n", "\\n")
                    self.part_counts[number] = len(lines)
                    self.parts.update((len(texts) + part, part) for part in range(len(lines)))
            numbers += [number] * len(lines)
            texts += lines
        self.numbers, self.texts = numbers, texts

    def _strip_prefixes(self) -> dict[int, int]:
        bodies = self.bodies
        probe = bodies[:200]
        if sum(" |" in body and bool(_SERVICE_NAME.match(body)) for body in probe) > len(probe) * 0.7:
            bodies = [
                body[found.end() :] if (found := _SERVICE_NAME.match(body)) else body for body in bodies
            ]
        self.bodies = bodies = list(bodies)
        tags = {}
        for index, match in enumerate(map(_PREFIX.match, bodies)):
            if match and match.end():
                bodies[index] = bodies[index][match.end() :]
                if match.lastindex:
                    tags[index] = LEVELS[match[match.lastindex].lower().rstrip("!")]
        return tags

    def _judge(self, tags: dict[int, int]) -> None:
        block = ("\n" + "\n".join(self.bodies) + "\n").encode()
        index, counted = -1, 0
        for start, _, word in alarm_spans(block, alarm_finder()):
            index += block.count(b"\n", counted, start)
            counted = start
            body = self.bodies[index]
            level = severity(body)
            if len(body) > REACH // 3:
                level = self._judge_long(index, level)
            if level != PLAIN:
                self.severities[index] = level
        for index, tag in tags.items():
            own = self.severities.get(index, PLAIN)
            if tag == LOGGED and own < LOGGED and any(map(str.isalnum, self.bodies[index])):
                self.severities[index] = LOGGED
                if own <= WARNING:
                    self.tagged.add(index)
            elif tag == WARNING and own != ROUTINE and self.bodies[index].strip():
                self.severities[index] = SUSPECT if own >= LOGGED else WARNING
            elif tag == PLAIN and SUSPECT <= own <= LOGGED:
                self.severities[index] = SUSPECT if own == LOGGED else PLAIN

    def _judge_long(self, index: int, level: int) -> int:
        """A long line may hold its error anywhere, and is clipped around the worst."""
        text = self.texts[index]
        data = text.encode()
        hits = alarm_finder().find(data.lower())
        judged: set[bytes] = set()
        for _, start, _ in hits:
            shape = data[start : start + 8]
            if level == ROUTINE or shape in judged or len(judged) > 60:
                continue
            judged.add(shape)
            if start < REACH and level > WARNING:
                self.anchors.setdefault(index, len(data[:start].decode("utf-8", "ignore")))
            elif start >= REACH // 2:
                local = severity(data[max(0, start - 24) : start + 120].decode("utf-8", "ignore"))
                if local > max(level, WARNING) and not text.startswith("{"):
                    level, self.anchors[index] = local, len(data[:start].decode("utf-8", "ignore"))
        return level


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _UNESCAPED.get(escape[0], ""), text)
