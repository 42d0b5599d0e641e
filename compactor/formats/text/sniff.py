"""Claim HTML pages, and text that is mostly prose and holds next to no lines of a log."""

from __future__ import annotations

from compactor.failures.error_words import is_alarming
from compactor.matching.patterns import lazy
from compactor.reading.unwrap import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from compactor.reading.stream import Sample

_DOCUMENTS = (".md", ".markdown", ".mdx", ".rst", ".adoc")
_PAGE_OPENINGS = ("<!doctype html", "<html", "<head", "<body")
_PAGE_TAGS = (b"</p>", b"</div>", b"</h1>", b"</h2>", b"</li>", b"</td>")
_SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")
_PUNCTUATION = str.maketrans("", "", ".,;:!?'\"()`*-’“”")
_MARKUP_STARTS = ("- ", "* ", "|", "> ", "[", "![", "<", ".. ", ":", "===", "---", "~~~")
_GIVE_UP_AFTER, _MOST_TERSE = 40, 30
_SHORTEST_WRAPPED = 50
_LOG_LINE = lazy(
    r"\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d|\S{1,300}(?::\d{1,9}|,\d{1,9}\)): "
    r"|\[?(?:INFO|WARN|DEBUG|ERROR|FATAL|FAIL|FAILED|PASS|PASSED)\b|(?:error|warning|fatal|panic)[:\[]"
    r"|Traceback \(|npm (?:ERR|WARN|error|warn)|g?make(?:\[\d{1,3}\])?: |(?:not )?ok \d|##\[|\w{0,99}Error: "
    r"|BUILD (?:FAIL|SUCCESS)|[EW]: |FAILURE: |\S{1,300}:\d{1,9}:\d{1,9} |Found \d{1,9} (?:error|warning)s?\b"
    r"|[^|].{0,200}  \W{0,2}(?:PASS|FAIL)(?:ED)?\W{0,2}$|\d{1,9} tests?, \d{1,9} passed, "
    r"|.{0,200}(?:\(core dumped\)|ed with (?:exit )?(?:code|status) [1-9]\d{0,2}\.?$)"
)
_ONLY_A_PLACE = lazy(r"\W{1,20}[\w./@-]{1,300}:\d{1,9}:\d{1,9}\W{0,3}$")


def sniff(sample: Sample) -> bool:
    return is_page(sample) or is_document(sample)


def is_page(sample: Sample) -> bool:
    opening = [line.lstrip().lower() for line in sample.lines[:40] if line.strip()]
    if opening and opening[0].startswith(("http/", "% total")):  # curl's headers or progress
        opening = [line for line in opening if line.startswith("<")]
    if not any(line.startswith("<") for line in opening[:2]):
        return False
    if goes_on_as_log(sample.data):
        return False
    if any(start in line[:400] for line in opening[:30] for start in _PAGE_OPENINGS[:2]):
        return opening[0].startswith(("<!", "<?xml", *_PAGE_OPENINGS)) or not opening[0].startswith("<")
    if is_named_document(sample) or opening[0].startswith("<?"):
        return False
    tagged = sum(line.lstrip().startswith("<") for line in sample.lines)
    return tagged * 2 > sum(map(bool, sample.lines)) and sum(map(sample.data.count, _PAGE_TAGS)) >= 3


def is_document(sample: Sample) -> bool:
    if is_named_document(sample):
        return True
    kinds = _LineKinds(sample.lines)
    if not kinds.make_a_document():
        return False
    lines = sample.lines if sample.stamp else clean(sample.data.decode("utf-8", "replace")).split("\n")
    return not holds_log(lines, sample.ending, kinds.headings)


class _LineKinds:
    """Counts the lines of running text by their kind.

    flowing  prose that is wrapped or holds whole sentences, unlike a log's messages
    marked   lists, tables, links and rules
    terse    a few plain words under a heading
    """

    def __init__(self, lines: Sequence[str]) -> None:
        self.headings = self._prose = self._flowing = self._sentences = 0
        self._marked = self._terse = self._others = 0
        self._lines = lines

    def make_a_document(self) -> bool:
        for place in _running_text(self._lines):
            self._count(place)
            if self._others >= _GIVE_UP_AFTER and self._others > 4 * (
                self._prose + self._marked + self.headings
            ):
                return False
        headings, prose = self.headings, self._prose
        # A few plain words may be a log's line, unless headings keep dividing them.
        others = self._others + self._terse * (self._terse > _MOST_TERSE * (headings - 1))
        if headings >= 2 or (headings and self._lines[0].startswith("# ")):
            return prose + self._marked + headings > 1.5 * others and (self._flowing > 0 or headings >= 3)
        is_flowing = self._flowing * 5 > prose * 2 and self._sentences * 6 > prose
        return is_flowing and prose > 2 * others + self._marked / 2

    def _count(self, place: int) -> None:
        text, before = self._lines[place].strip(), self._lines[place - 1] if place else ""
        if _is_heading(self._lines, place):
            self.headings += 1
        elif _is_prose(text):
            self._count_prose(text, before)
        elif text.startswith(_MARKUP_STARTS):
            self._marked += not text[1:2].isdigit()
        elif self.headings and text.rstrip(".:").replace(" ", "").isalpha():
            self._terse += 1
        elif not (len(before) > _SHORTEST_WRAPPED and text.endswith(_SENTENCE_ENDS)):
            self._others += 1

    def _count_prose(self, text: str, before: str) -> None:
        has_inner_end, ends = ". " in text or "。" in text, text.endswith(_SENTENCE_ENDS)
        goes_on = len(before) > _SHORTEST_WRAPPED and text[0].islower()
        is_wrapped = goes_on and text.split()[:1] != before.split()[:1]
        self._prose += 1
        self._sentences += ends or has_inner_end
        self._flowing += is_wrapped or has_inner_end or (ends and not before)


def is_named_document(sample: Sample) -> bool:
    return (sample.name or "").lower().endswith(_DOCUMENTS)


def goes_on_as_log(page: bytes) -> bool:
    """Output after a page's end makes it a log that printed a page."""
    _, closed, after = page.lower().rpartition(b"</html>")
    if not closed or after.lstrip().startswith(b"<"):
        return False
    return after.count(b"\n") > 3 or is_alarming(after.decode("utf-8", "replace"))


def _running_text(lines: Sequence[str]) -> Iterator[int]:
    """The places of the lines that are neither blank nor an example, fenced or set off by indentation."""
    fenced = indented = False
    for place, line in enumerate(lines):
        text = line.lstrip()
        if text.startswith("```"):
            fenced = not fenced
        elif text and not fenced:
            indented = line[0] in " \t" and (indented or (place > 0 and not lines[place - 1]))
            if not indented or _is_prose(text):
                yield place


def _is_heading(lines: Sequence[str], place: int) -> bool:
    line = lines[place]
    before, after = lines[place - 1] if place else "", "".join(lines[place + 1 : place + 2])
    if line.startswith("#"):
        comment = line.startswith("# ") and ((before and after) or after.startswith("# "))
        return line.lstrip("#").startswith(" ") and not comment
    underlined = len(after) >= 3 and after[0] in "=-~^*" and not after.strip(after[0])
    return underlined and abs(len(after) - len(line)) < 4 and before in ("", after)


def _is_prose(text: str) -> bool:
    if not text.isascii() and not text[:4].isdigit() and any(mark in text for mark in "。，、"):
        return True
    words = text[:300].translate(_PUNCTUATION).split()
    opens_with_place = text[0].isdigit() and ":" in text[:6]
    if len(words) < 5 or opens_with_place or "/" in words[0]:
        return False
    return sum(map(str.isalpha, words)) >= 0.75 * len(words)


def holds_log(lines: Sequence[str], ending: Sequence[str], headings: int) -> bool:
    """A document may quote a stray line of a log, but it has few, and does not end in one."""
    texts = [lines[place] for place in _running_text(lines)]
    logged = sum(bool(_LOG_LINE.match(text)) for text in texts)
    ending = [line for line in ending if line][-8:]
    ends_in_log = any(map(_LOG_LINE.match, ending)) and not any("```" in line for line in ending)
    # Compilers and linters indent their findings as a document does its examples.
    logged += 0 if headings else sum(bool(_ONLY_A_PLACE.match(line)) for line in lines)
    return ends_in_log or logged > 2 + len(texts) * (0.05 if headings >= 2 else 0.02)
