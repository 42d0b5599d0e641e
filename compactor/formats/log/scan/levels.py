"""The scale of severities, and the level that a logger wrote into a line."""

from __future__ import annotations

from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

# ROUTINE is a passing test. SUSPECT holds an error word. LOGGED is an error that a program logged and
# may have survived, or a well-known cause. ERROR has the shape of a failure, and FATAL that of a crash.
ROUTINE, PLAIN, WARNING, SUSPECT, LOGGED, ERROR, FATAL = range(-1, 6)
SEVERITY_NAMES = dict(enumerate(("routine", "plain", "warning", "suspect", "logged", "error", "fatal"), -1))

# Only the start of a line is judged, which bounds every pattern.
JUDGED_WIDTH = 600
_HEADER_WIDTH = 160
_MOST_BEFORE_A_CLOCK = 3

# Single digits are the classes of HTTP statuses, and tens the levels of pino and Bunyan.
LEVELS = {
    **dict.fromkeys(("trace", "debug", "info", "notice", "log", "inf", "dbg", "i", "d", "v"), PLAIN),
    **dict.fromkeys(("10", "20", "30", "1", "2", "3"), PLAIN),
    **dict.fromkeys(("warn", "warning", "wrn", "w", "40", "4"), WARNING),
    **dict.fromkeys(("error", "err", "severe", "e", "50", "5"), LOGGED),
    **dict.fromkeys(("crit", "critical", "fatal", "ftl", "panic", "alert", "emerg", "f", "60"), FATAL),
}
_CAPITALS = lazy(r"[A-Z](?<![\w/.\"-].)[A-Z]{2,7}+(?![\w/.=-]|: +0$)")
# (a literal that the line must hold, the pattern whose group is the level)
_LEVEL_FIELDS = (
    ("level", lazy(r"level(?:name)?\"?[=:] ?\"?(\w+)")),
    ("lvl", lazy(r"lvl\"?[=:] ?\"?(\w+)")),
    ("severity", lazy(r"severity\"?[=:] ?\"?(\w+)")),
    ("] ", lazy(r"\[(?:\w+:)?(info|debug|notice|warn|error|crit|alert|emerg)\w* *\]")),
    ("HTTP/", lazy(r"HTTP/[\d.]+\" (\d)\d\d ")),
    (".go:", lazy(r"^([IWEF])\d{4} \d\d:")),  # klog
    (".", lazy(r"^\d\d-\d\d [\d:.]{12}(?: +\d+ +\d+)? ([VDIWEF])[ /]")),  # Android
)
_CLOCK = lazy(
    r":(?<=\d\d:)\d\d:\d\d(?!: |\d)(?::\d\d)?[.,\d]*(?:Z| UTC| ?[+-]\d\d:?\d\d| +\d+ \S+\.go:\d+)?\]?"
)


def level_match(text: str) -> re.Match[str] | None:
    """Where a log line gives its own level. The last group, or else the whole match, is the level's name."""
    is_json = text.startswith("{")
    start = text[: JUDGED_WIDTH if is_json else _HEADER_WIDTH]
    words = () if is_json else _CAPITALS.finditer(start)
    found = [word for word in words if word[0].lower() in LEVELS][:1]
    found += filter(None, (pattern.search(start) for literal, pattern in _LEVEL_FIELDS if literal in start))
    return min(found, key=lambda match: match.start(), default=None)


def logged_level(text: str) -> int | None:
    """The severity that a log line gives itself."""
    match = level_match(text)
    return LEVELS.get(match[match.lastindex or 0].lower()) if match else None


def clock_in(text: str) -> re.Match[str] | None:
    """The time of day with which a logger opened the line."""
    clock = _CLOCK.search(text, 0, 80) if ":" in text else None
    is_in_a_sentence = clock and sum(map(str.islower, text[: clock.start()].split())) > _MOST_BEFORE_A_CLOCK
    return None if is_in_a_sentence else clock
