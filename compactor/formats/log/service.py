"""Service logs: counts by level, the time span, the commonest templates and the rare ones."""

from __future__ import annotations

from collections import Counter

from compactor.formats.log.severity import LEVELS, logged_level
from compactor.formats.log.templates import family, message
from compactor.model import counted
from compactor.patterns import lazy
from compactor.reading.unwrap import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.reading.stream import Sample

_TIME = lazy(
    r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d|\d\d/\w{3}/\d{4}[: ]\d\d:\d\d:\d\d"
    r"|\w{3} [ \d]\d \d\d:\d\d:\d\d|\d\d:\d\d:\d\d"
    r"|(?<=\"time\":)\d{10}|(?<=\"ts\":)\d{10}"
)
_SYSLOG = lazy(r"(?:<\d+>\d? ?)?(?:\w{3} [ \d]\d [\d:]{8} |\d{4}-\S+ )?[\w.-]+ [\w./-]+(?:\[\d+\])?: ")
# One of these finds the level of each line of a block: whichever finds the most in the sample.
_LEVEL_FIELDS = (
    lazy(
        rb"\n[^A-Z\n]*+(?:[A-Z]++[^A-Z\n]*+){0,6}?"
        rb"(TRACE|DEBUG|INFO|NOTICE|LOG|WARN(?:ING)?|ERROR|SEVERE|CRITICAL|FATAL|PANIC)\b"
    ),
    lazy(rb"(?:level|severity|levelname|lvl)\"?[=:] ?\"?(\w{1,12})"),
    lazy(rb"\[(debug|info|notice|warn|warning|error|crit|critical|alert|emerg) *\]"),
    lazy(rb"\n([IWEF])\d{4} "),
    lazy(rb"HTTP/[\d.]+\" (\d)\d\d "),
)
_LEVEL_NAMES = {
    "10": "trace", "20": "debug", "30": "info", "40": "warn", "50": "error", "60": "fatal",
    "I": "info", "W": "warn", "E": "error", "F": "fatal",
}  # fmt: skip
# Deleting hex digits too makes lines equal that differ in an id.
_VARYING = b"0123456789abcdef"
_COMMONEST = 6
_RAREST = 12
_MOST_TEMPLATES = 4_000
_LONGEST_EXAMPLE = 2_000


def looks_like_service(sample: Sample) -> bool:
    """Most lines that are not indented are events: they have a time, or a level of their own."""
    if b" ##[" in sample.data:
        return False
    raw = clean(sample.data[:20_000].decode("utf-8", "ignore")).split("\n")[:60]
    probe = [(line, peeled) for line, peeled in zip(raw, sample.lines, strict=False) if peeled[:1].strip()]
    events = 0
    for line, peeled in probe:
        # A stamp that every line has proves nothing, since CI services add one too.
        if ":" in line and (
            len(line) == len(peeled) or logged_level(peeled) is not None or _SYSLOG.match(peeled)
        ):
            events += bool(_TIME.search(line, 0, 600 if line.startswith("{") else 80)) or (
                peeled.startswith(("{", "level=", "INFO", "DEBUG")) and logged_level(peeled) is not None
            )
    return events > max(2, len(probe) * 0.6)


class Template:
    """The first line of its kind, and how many there are."""

    def __init__(self, number: int, raw: bytes) -> None:
        self.number, self.raw, self.count = number, raw, 0


class Census:
    """Call it with every block. `capped` says that there were too many templates to count them all."""

    def __init__(self, sample: Sample) -> None:
        probe = b"\n" + sample.data[:20_000]
        self._level_field = max(_LEVEL_FIELDS, key=lambda pattern: len(pattern.findall(probe)))
        self._levels: Counter[bytes] = Counter()
        self._templates: dict[bytes, Template] = {}
        self._first = self._last = b""
        self.capped = False

    def __call__(self, first: int, block: bytes) -> None:
        if b"\x1b" in block:
            block = clean(block.decode("utf-8", "replace")).encode()
        self._first, self._last = self._first or block[:20_000], (self._last + block[-20_000:])[-20_000:]
        self._levels.update(self._level_field.findall(b"\n" + block))
        shapes = block.translate(None, _VARYING).split(b"\n")[:-1]
        lines: list[bytes] = []
        position = 0
        for shape, count in Counter(shapes).items():  # in order of first appearance
            template = self._templates.get(shape[:300])
            if template is None:
                if len(self._templates) >= _MOST_TEMPLATES:
                    self.capped = True
                    continue
                lines = lines or block.split(b"\n")
                position = shapes.index(shape, position)
                template = self._templates[shape[:300]] = Template(
                    first + position, lines[position][:_LONGEST_EXAMPLE]
                )
            template.count += count

    def notable(self, lines: int) -> list[tuple[Template, float]]:
        """The commonest templates and the rarest, each with a score."""
        families = self._families()
        rare = [template for template in families if template.count * 100 <= lines]
        # Where hundreds of lines are each one of a kind, being rare says little.
        surprise = 0.55 if len(rare) <= 3 * _RAREST else 0.2
        common = [(template, 0.5 * 0.92**nth) for nth, template in enumerate(families[:_COMMONEST])]
        return common + [(template, surprise) for template in rare[-_RAREST:]]

    def _families(self) -> list[Template]:
        """Templates merged where they differ only in names and paths, the commonest first."""
        merged: dict[str, Template] = {}
        for template in self._templates.values():
            text = clean(template.raw.decode("utf-8", "ignore"))
            if text[:1].strip():
                kind = merged.setdefault(_kind(text), Template(template.number, template.raw))
                kind.count += template.count
        return sorted(merged.values(), key=lambda template: -template.count)

    def facts(self, lines: int) -> tuple[str, str]:
        """The counts by level, worst first, and the time span."""
        levels: Counter[str] = Counter()
        for raw, count in self._levels.items():
            name = raw.decode()
            if name.lower() in LEVELS:
                levels[_LEVEL_NAMES.get(name, f"{name}xx" if len(name) == 1 else name)] += count
        worst_first = sorted(
            levels, key=lambda name: (-LEVELS[name.removesuffix("xx").lower()], -levels[name], name)
        )
        counts = ", ".join(f"{levels[name]} {name}" for name in worst_first)
        return f"log: {counted(lines, 'line')}" + (f", {counts}" if counts else ""), self._span()

    def _span(self) -> str:
        starts = _times(self._first.decode("utf-8", "ignore").split("\n"))
        ends = _times(self._last.decode("utf-8", "ignore").split("\n")[:0:-1])
        if not starts or not ends:
            return ""
        return f"{starts} to {ends[-8:] if starts[:-8] == ends[:-8] else ends}"


def _kind(text: str) -> str:
    request = text.partition('] "')[2].split()
    if len(request) > 3 and request[2].startswith("HTTP/"):
        return f"{request[0]} {family(request[1].partition('?')[0].replace('/', ' '))} {request[3]}"
    return (
        f"{logged_level(text)} {family(message(text))}"
        if text.isascii()
        else "".join(filter(str.isalpha, text))[:16]
    )


def _times(lines: list[str]) -> str:
    """The first time that one of the lines gives."""
    found = next(filter(None, (_TIME.search(line, 0, 2_000) for line in lines)), None)
    if found and found[0].isdigit():
        import time

        return time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(int(found[0])))
    return found[0] if found else ""
