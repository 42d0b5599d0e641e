"""How alarming one line is, judged by its shape alone, whatever tool wrote it.

A word search comes first, and each pattern runs only where one of its words stands.
"""

from __future__ import annotations

from compactor.formats.log import words
from compactor.patterns import lazy

# ROUTINE is a passing test. SUSPECT holds an error word. LOGGED is an error that a program logged and
# may have survived, or a well-known cause. ERROR has the shape of a failure, and FATAL that of a crash.
ROUTINE, PLAIN, WARNING, SUSPECT, LOGGED, ERROR, FATAL = range(-1, 6)

# Only the start of a line is judged, which bounds every pattern here.
REACH = 600

LEVELS = {
    **dict.fromkeys(("trace", "debug", "info", "notice", "log", "i", "10", "20", "30", "1", "2", "3"), PLAIN),
    **dict.fromkeys(("warn", "warning", "w", "40", "4"), WARNING),
    **dict.fromkeys(("error", "err", "severe", "e", "50", "5"), LOGGED),
    **dict.fromkeys(("crit", "critical", "fatal", "panic", "alert", "emerg", "f", "60"), FATAL),
}
_CAPITALS = lazy(r"[A-Z](?<![\w/.-].)[A-Z]{2,7}+(?![\w/.=-])")
# (a literal that the line must hold, the pattern whose group is the level)
_LEVEL_FIELDS = (
    ("level", lazy(r"level(?:name)?\"?[=:] ?\"?(\w+)")),
    ("severity", lazy(r"severity\"?[=:] ?\"?(\w+)")),
    ("] ", lazy(r"\[(info|debug|notice|warn|error|crit|alert|emerg)\w* *\]")),
    ("HTTP/", lazy(r"HTTP/[\d.]+\" (\d)\d\d ")),
    (".go:", lazy(r"^([IWEF])\d{4} \d\d:")),
)

_ROUTINE_STARTS = (
    "✓ ", "✔ ", "√ ", "○ ", "↓ ", "--- PASS", "--- SKIP", "=== RUN", "=== CONT", "=== PAUSE", "=== NAME",
    "PASS ", "PASS:", "PASSED", "SKIP ", "SKIP:", "SKIPPED", "XFAIL", "[       OK ]", "[ RUN      ]",
    "Passed ", "ok ", "# Subtest: ", "Downloading ", "Downloaded ", "Compiling ", "Collecting ", "Unpacking ",
)  # fmt: skip
_ROUTINE_ENDS = ("... ok", "...ok", "... ignored", ".Passed", ".Skipped", " ✔", "[OK]")
_SOURCE_STARTS = (
    "| ", "except ", "raise ", "throw ", "catch ", "} catch", "class ", "def ", "import ", "return ", "if ",
    "elif ", "with ", "echo ", "const ", "let ", "// ", ">>> ", "+ ",
)  # fmt: skip
_LISTED = lazy(r">? ?\d+ *[|│]")
_FAILURE_STARTS = (
    "E  ", "not ok ", "--- FAIL", "Traceback (most", "Caused by:", "CONFLICT ", "✕", "✗", "✘", "× ", "❌",
    "✖", "⨯",
)  # fmt: skip
_FAILURE_OPENERS = {
    "FAIL",
    "FAILED",
    "FAILURE",
    "ERROR",
    "Error",
    "error",
    "Failed",
    "Failure",
    "TIMEOUT",
    "Aborted",
    "Aborting",
}
# Matched from the start of an error word.
_FAILURE_AT = lazy(
    rb"(?<=[A-Za-z])(?:Error|Exception|Failure|Failed)(?::(?!:)|\)?$| \[| \()|(?<=::)Error\)$"
    rb"|(?<=[ :])FAIL(?:ED[:! ]|: )"
    rb"|(?<=[ \[.])(?:FAILED|FAIL|Failed)(?:$|\]| +[\[(\]])|(?<=<<< )[A-Z]|(?<=\.\.\. )ERROR|(?<=\*\*\*)[FET]"
    rb"|(?<=\()error\): |(?<=\d  )error  |(?<= )\xe2\x9c[\x98\x96]|(?<=\x80 )Traceback"
)
_CRASH = lazy(
    r"^(?:panic: |fatal error: |Fatal Python error|(?:PHP )?Fatal error|Exception in thread |Uncaught "
    r"|Unhandled [eE]xception|terminate called|WARNING: DATA RACE)|' (?:\(\d+\) )?panicked at|: \w+Sanitizer"
    r"|Segmentation fault|core dumped|(?:^|\d )(?:Killed|Aborted|Bus error|Terminated)(?:$|  |: \d)|OOMKilled"
    r"|OutOfMemoryError|[Oo]ut of memory|has overflowed its stack|Timeout \(\d+:"
    r"|\+ Timeout \+|\bSIG(?:SEGV|ABRT|KILL|BUS)\b"
)
# The rest are matched from the end of a word, in lower case.
_LABEL_END = lazy(
    rb"(?: ?[\[(][\w./-]{1,40}[\])]| [a-z]{0,6}\d{2,5}| fatale| at \S{1,200})?(?: |\xc2\xa0)?"
    rb"(?::(?!:)|\xef\xbc\x9a)"
)
_WORD_END = lazy(rb"(?:s|ed|ing|ures?|ions?|es|e|o|n)?+(?![\w/=-]|\.\w)")
_NONE_AFTER = lazy(
    rb"\w*(?:\xe6\x95\xb0|\xe4\xbb\xb6)?\"?(?:[:=] *| |\xef\xbc\x9a|(?<=[\x80-\xff]))"
    rb"(?:0(?![\w.])|null|none|false|<nil>|\"\")"
    rb"|(?<=timeout)\"?[:=] ?\d"
)
_NONE_BEFORE = (
    b" 0 ",
    b"(0 ",
    b" no ",
    b" without ",
    b" zero ",
    b" keine ",
    b" aucune ",
    " 0个".encode(),
    " 0件".encode(),
)
_JOINERS = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789_/.=-")


def is_routine(text: str) -> bool:
    """Whether a line without its indentation reports a passing test or like progress."""
    if text.startswith(_ROUTINE_STARTS) or text.endswith(_ROUTINE_ENDS):
        return True
    return (
        " # TODO" in text
        or " PASSED" in text
        or " SKIPPED" in text
        or " XFAIL" in text
        or " Passed  " in text
    )


def logged_level(text: str) -> int | None:
    """The severity that a log line gives itself."""
    is_json = text.startswith("{")
    start = text[: REACH if is_json else 160]
    found = (
        [word for word in _CAPITALS.finditer(start) if word[0].lower() in LEVELS][:1] if not is_json else []
    )
    found += filter(None, (pattern.search(start) for literal, pattern in _LEVEL_FIELDS if literal in start))
    first = min(found, key=lambda match: match.start(), default=None)
    return LEVELS.get(first[first.lastindex or 0].lower()) if first else None


def severity(line: str) -> int:
    text = line.strip()[:REACH]
    place, _, said = text.partition(" ")
    if place.endswith(":") and place[-2:-1].isdigit() and said.startswith(("error: ", "warning: ")):
        return ERROR if said[0] == "e" else WARNING  # a compiler's, of which a log may hold thousands
    if is_routine(text):
        return ROUTINE
    if text.startswith(_SOURCE_STARTS) or (("|" in text[:12] or "│" in text[:12]) and _LISTED.match(text)):
        return PLAIN
    if text.startswith(("checking ", "-- Looking", "-- Performing")) and "error: " not in text:
        return PLAIN  # a probe, which may well fail
    signs = _Signs(text)
    level = logged_level(text)
    if level == FATAL or (signs.crash and level != PLAIN and _CRASH.search(text)):
        return FATAL
    if text.startswith(_FAILURE_STARTS):
        return ERROR
    if level == LOGGED:
        of_a_test = text.endswith(("... ERROR", "<<< ERROR!")) or (
            text.startswith("ERROR ") and ".py" in text.split()[1]
        )
        return ERROR if of_a_test or text.startswith("ERROR: ") else LOGGED
    if level == WARNING:
        return SUSPECT if signs.trouble and "eprecat" not in text else WARNING
    if level == PLAIN:
        told = signs.trouble and not text.startswith("{") and '" ' not in text
        return SUSPECT if told and (signs.failure or "fail" in text or not text.isascii()) else PLAIN
    opener = text.removeprefix("• ")[:12].replace("\t", " ").partition(" ")[0].rstrip(":!")
    if opener in _FAILURE_OPENERS or (text.endswith(".") and (text.startswith("! ") or ": *** " in text)):
        return ERROR
    if signs.label:
        return signs.label
    if signs.failure or (signs.trouble and "ssertion" in text and " failed" in text):
        return ERROR
    if signs.warning and not signs.cause:
        return WARNING
    if signs.cause:
        return LOGGED
    return SUSPECT if signs.trouble else PLAIN


class _Signs:
    """What the alarm words of a line amount to, less decoys such as `0 errors`, `-Werror` and `error.py`."""

    def __init__(self, text: str) -> None:
        self.label = PLAIN
        self.trouble = self.failure = self.warning = self.cause = self.crash = False
        data = b" " + text.encode()
        lowered = data.lower()
        finder = words.alarm_finder()
        for found, start, end in finder.find(lowered):
            word = finder.words[found]
            self.crash = self.crash or word in words.CRASHES
            self.failure = self.failure or bool(_FAILURE_AT.match(data, start))
            if lowered.endswith(_NONE_BEFORE, 0, start) or _NONE_AFTER.match(lowered, end):
                continue
            free = lowered[start - 1] not in _JOINERS or not word.isascii()
            if word in words.WARNING_LABELS and _LABEL_END.match(lowered, end):
                self.warning = True
                self.label = self.label or (WARNING if free else PLAIN)
            elif free and word in words.ERROR_LABELS and _LABEL_END.match(lowered, end):
                self.label = self.label or ERROR
            self.cause = self.cause or word in words.CAUSES
            if (free and _WORD_END.match(lowered, end)) or not word.isascii() or word in words.CAUSES:
                self.trouble = self.trouble or word in words.TROUBLE or word in words.CAUSES
                self.warning = self.warning or word in words.WARNINGS
