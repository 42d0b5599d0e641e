"""How alarming one line is, judged by its shape alone, whatever tool wrote it.

A word search comes first, and each pattern runs only where one of its words stands.
"""

from __future__ import annotations

from compactor.formats.log.scan import alarm_words as words
from compactor.formats.log.scan.alarm_words import alarm_finder, alarm_spans
from compactor.formats.log.scan.levels import (
    ERROR,
    FATAL,
    JUDGED_WIDTH,
    LOGGED,
    PLAIN,
    ROUTINE,
    SUSPECT,
    WARNING,
    logged_level,
)
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.scan.lines import LogLines
    from compactor.matching.word_finder import WordFinder

_ROUTINE_STARTS = (
    "✓ ", "✔ ", "√ ", "○ ", "↓ ", "--- PASS", "--- SKIP", "=== RUN", "=== CONT", "=== PAUSE", "=== NAME",
    "PASS ", "PASS:", "PASSED", "SKIP ", "SKIP:", "SKIPPED", "XFAIL", "[       OK ]", "[ RUN      ]", "[+] ",
    "Passed ", "passed  ", "ok ", "ok: ", "# Subtest: ", "Downloading", "Downloaded", "Compiling ",
    "[pass] ", "[PASS] ", "(pass) ", "[OK] ", "[ok] ", "[  OK  ] ", "Collecting ", "Unpacking ",
    "Setting up ", "Installing ", "Fetching ", "Requirement already",
)  # fmt: skip
_ROUTINE_ENDS = (
    "... ok", "...ok", "...OK", "... OK", "  OK", "  ok", "] ok", "... ignored", ".Passed", ".Skipped", " ✔",
    "[OK]", " PASS", ":PASS", ": Passed", ": passed",
)  # fmt: skip
_ROUTINE_WORDS = lazy(
    r"[ -](?:# TODO|\(TODO\) "
    r"|(?:PASSED|SKIPPED|XFAIL)(?!: +\d+ [|,])|Passed  |passed (?:\(|-- )|\.\.\. skipped|(?:PASS|OK) \|"
    r"|OK, passed|PASS(?: +\[|  )(?!.*FAIL)|\.\.\. ok \()|\t\.: \("
)
_PROGRESS = lazy(r"\[ *\d+(?:/\d+|%| of \d+)\] (?:[A-Z][a-z]+ing|Built) ")
_SOURCE_STARTS = (
    "| ", "except ", "raise ", "throw ", "catch ", "} catch", "class ", "def ", "import ", "return ", "if ",
    "elif ", "with ", "echo ", "const ", "let ", "// ", "/* ", ">>> ", "+ ", "++ ", "$ ",
)  # fmt: skip
_BULLETED_ERROR = lazy(r"\+ (?:\S+: )?(?:ERROR|Error)\b")
_PROFILED_FUNCTION = lazy(r"\.py:\d+\(\w+\)$")
_NUMBERED_SOURCE = lazy(r">? ?\d+ *[|│](?! (?:ERROR|WARNING) +\|)")
# A configure script tries things that may well fail.
_PROBES = ("checking ", "-- Looking", "-- Performing")
# What runners put before the name of a failed test.
FAILED_TEST_STARTS = (
    "not ok ", "--- FAIL", "✕", "✗", "✘", "× ", "❌", "✖", "⨯", "[-] ", "[fail] ", "(fail) ",
)  # fmt: skip
_FAILURE_STARTS = (*FAILED_TEST_STARTS, "E  ", "E: ", "Traceback (most", "Caused by:", "CONFLICT ", "ERR_")
_FAILED_ENDS = (" failed.", " failed:", " failed!")
_FAILURE_OPENERS = frozenset({
    "FAIL", "FAILED", "FAILURE", "ERROR", "Error", "error", "Failed", "Failure", "TIMEOUT", "Aborted",
    "Aborting",
})  # fmt: skip
# Matched from the start of an alarm word.
_FAILURE_AT = lazy(
    rb"(?<=[A-Za-z])(?:Error|Exception|Failure|Failed)(?:\]?:(?!:)|\)?$| \[| \(|\) )|(?<=::)Error\)$"
    rb"|(?<=[ :])FAIL(?:ED[:! \[]|: )|(?<=[a-z] )Failed: (?!\d)|(?<=[A-Z]-)(?:FAIL|ERROR|TIMEOUT|CRASH)\b"
    rb"|(?<=[ \[.])(?:FAILED|FAIL|Failed)(?:$|\]| +[\[(\]|*])|(?<=<<< )[A-Z]|(?<=\.\.\. )ERROR"
    rb"|(?<=\*\*\*)[FET]|(?<=\()error\): |(?<=\d  )error  |(?<= )\xe2\x9c[\x98\x96]|(?<=\x80 )Traceback"
    rb"|(?<=\.\.\.\*)failed|(?<=\*\*\* )Failed"
    rb"|(?<=[a-z.])(?:NotFound|DoesNotExist):(?!:)"
)
_MISMATCH = lazy(
    r"^ASSERT:|[Ee]xpected\b.{1,200}?(?:, | but )(?:was|got|found|actual)\b"
    r"|^expected .{1,200}? to (?:deeply )?equal "
)
_NAMED_ERROR = lazy(
    r"[A-Z][a-z]+ error (?:near|at|in|on) [^:]{1,80}: |[\w.-]{1,30}: error [a-z]+ing |failed to [^:]{1,80}: "
)
# Or a letter of another language, whose words for trouble are not told apart.
_FAILING_WORD = lazy(r"(?i)fail|error|exception|could not|cannot|unable|[^\W\x00-\x7f]")
_PERL_PLACE = lazy(r" at \S+ line \d+(?:, <\w*> \w+ \d+)?\.$")
_CRASH = lazy(
    r"^(?:panic: |fatal error: |Fatal Python error|(?:PHP )?Fatal error|Exception in thread "
    r"|(?:error: )?Uncaught |Unhandled [eE]xception|terminate called|WARNING: DATA RACE)"
    r"|' (?:\(\d+\) )?panicked at|: \w+Sanitizer|\d panic: "
    r"|Segmentation fault|core dumped|(?:^|\d )(?:Killed|Aborted|Bus error|Terminated)(?:$|  |: \d)|OOMKilled"
    r"|OutOfMemoryError|[Oo]ut of memory|has overflowed its stack|Timeout \(\d+:"
    r"|\+ Timeout \+|\bSIG(?:SEGV|ABRT|KILL|BUS)\b"
)
# The rest are matched from the end of an alarm word, in lower case.
_LABEL_END = lazy(
    rb"(?: ?[\[(][\w./-]{1,40}[\])]| [a-z]{0,6}\d{2,5}| fatale| at \S{1,200})?(?: |\xc2\xa0)?"
    rb"(?::(?!:)|\xef\xbc\x9a)"
)
_WORD_END = lazy(rb"(?:(?<!fail)s|ed|ing|ures?|ions?|es|e|o|n|ly)?+(?![\w/=-]|\.\w)")
# The word is the name of a count of zero, or of a setting.
_HARMLESS_VALUE = lazy(
    rb"\w*(?:\xe6\x95\xb0|\xe4\xbb\xb6)?\"?(?:[:=] *| |\xef\xbc\x9a|(?<=[\x80-\xff]))"
    rb"(?:0(?![\w.])|null|none|false|<nil>|\"\"|(?:true|yes|no|on|off)(?:,|$))"
    rb"|(?<=timeout)\"?[:=] ?\d"
)
_NEGATIONS = (
    *(b" 0 ", b"(0 ", b" no ", b" without ", b" zero ", b" expected ", b" keine ", b" aucune "),
    *(" 0个".encode(), " 0件".encode()),
)
_ZERO_COUNT = lazy(rb"[ (]0 (?:test|container|check|spec|file|example|suite)s $")
_NONE_OF_A_KIND = lazy(rb" no [a-z]{1,12} (?:errors|failures|warnings|violations)")
_NAME_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyz0123456789_/.=-")
_MOST_ALARMS_IN_A_LINE = 60
_LONG_LINE = JUDGED_WIDTH // 3
_LONGEST_RATING = max(map(len, words.RATINGS))
_MESSAGE_KEYS = ('"msg":', '"message":', '"event":')


def is_routine(text: str) -> bool:
    """Whether a line without its indentation reports a passing test or like progress."""
    if text.startswith(_ROUTINE_STARTS) or text.endswith(_ROUTINE_ENDS):
        return text.startswith("PASS") or "FAIL" not in text.replace("XFAIL", "")[-8:]
    return bool(_ROUTINE_WORDS.search(text, 0, JUDGED_WIDTH) or (text[:1] == "[" and _PROGRESS.match(text)))


def routine_form(text: str) -> str:
    """What makes a line routine, which is the same for one tool's lines. Empty if it is not."""
    if not is_routine(text):
        return ""
    return next(filter(text.startswith, _ROUTINE_STARTS), "") or next(
        filter(text.endswith, _ROUTINE_ENDS), "word"
    )


def is_grave_rating(text: str) -> bool:
    """Whether the line opens with a scanner's rating of a finding that fails a run."""
    return text[:_LONGEST_RATING].lower().startswith(words.RATINGS)


def severity(line: str, finder: WordFinder | None = None) -> int:
    """`finder` is the alarm finder, narrowed to the line's log."""
    text = line.strip()[:JUDGED_WIDTH]
    place, _, said = text.partition(" ")
    if place.endswith(":") and place[-2:-1].isdigit() and said.startswith(("error: ", "warning: ")):
        return ERROR if said[0] == "e" else WARNING  # a compiler's, of which a log may hold thousands
    if is_routine(text):
        return ROUTINE
    if _is_source(text) or (text.startswith(_PROBES) and "error: " not in text and "WARNING: " not in text):
        return PLAIN
    signs, level = _Signs(text, finder or words.alarm_finder()), logged_level(text)
    crash = _CRASH.search(text) if signs.crash and level != PLAIN else None
    # A warning may speak of a crash that could happen.
    if level == FATAL or (crash and not (level == WARNING and crash.start())):
        return FATAL
    if text.startswith(_FAILURE_STARTS) or text.endswith(" [E]") or is_grave_rating(text):
        return ERROR
    return _by_words(text, signs) if level is None else _by_level(text, signs, level)


def _counts_none(lowered: bytes, start: int) -> bool:
    """As in `0 tests failed` and `no syntax errors`."""
    near = max(0, start - 17)
    if b"0 " in lowered and _ZERO_COUNT.search(lowered, near, start):
        return True
    return b" no " in lowered and bool(_NONE_OF_A_KIND.search(lowered, near, start + 10))


def _is_source(text: str) -> bool:
    numbered = "|" in text[:12] or "│" in text[:12]
    if text.startswith("+ ") and _BULLETED_ERROR.match(text):
        return False
    if text.endswith(")") and _PROFILED_FUNCTION.search(text[-80:]):
        return True
    return text.startswith(_SOURCE_STARTS) or (numbered and bool(_NUMBERED_SOURCE.match(text)))


def _by_level(text: str, signs: _Signs, level: int) -> int:
    """For a line that gives its own level, which is mostly believed."""
    if level == LOGGED:
        of_a_test = text.endswith((" ERROR", "<<< ERROR!")) and not text[:1].isdigit()
        return ERROR if of_a_test or text.startswith("ERROR: ") else LOGGED
    if level == WARNING:
        is_failing = signs.cause or signs.failure or _FAILING_WORD.search(text)
        return SUSPECT if signs.trouble and is_failing and "eprecat" not in text else WARNING
    is_prose = not text.startswith("{") and '" ' not in text
    tells_of_failure = signs.failure or "fail" in text or not text.isascii()
    return SUSPECT if signs.trouble and is_prose and tells_of_failure else PLAIN


def _by_words(text: str, signs: _Signs) -> int:
    opener = text.lstrip("•─ ")[:12].replace("\t", " ").partition(" ")[0].rstrip(":!")
    from_tex_or_make = text.endswith(".") and (text.startswith("! ") or ": *** " in text)
    if (opener in _FAILURE_OPENERS and signs.trouble) or from_tex_or_make:
        return ERROR
    if signs.label:
        return signs.label
    if signs.failure or (
        signs.trouble and (("ssertion" in text and " failed" in text) or _is_missed_threshold(text))
    ):
        return ERROR
    if signs.trouble and text.endswith(".") and _PERL_PLACE.search(text[-120:]):
        return ERROR
    return _by_weaker_signs(text, signs)


def _is_missed_threshold(text: str) -> bool:
    return "threshold" in text and ("not met" in text or "not meet" in text)


def _by_weaker_signs(text: str, signs: _Signs) -> int:
    is_mismatch = signs.mismatch and _MISMATCH.search(text)
    is_cause = signs.cause and "Warning: " not in text
    if (
        is_mismatch
        or is_cause
        or (signs.trouble and (text.endswith(_FAILED_ENDS) or _NAMED_ERROR.match(text)))
    ):
        return LOGGED
    is_warning = signs.warning and not text.startswith("hint: ")
    return WARNING if is_warning else SUSPECT if signs.trouble else PLAIN


class _Signs:
    """What the alarm words of a line amount to, less decoys such as `0 errors`, `-Werror` and `error.py`.

    label    the severity of the first word that stands before a colon
    failure  a word stands as it does in an exception's name or a test's result
    """

    def __init__(self, text: str, finder: WordFinder) -> None:
        self.label = PLAIN
        self.trouble = self.failure = self.warning = self.cause = self.crash = self.mismatch = False
        data = b" " + text.encode()
        lowered = data.lower()
        for found, start, end in finder.find(lowered):
            word = finder.words[found]
            self.crash = self.crash or word in words.CRASHES
            self.mismatch = self.mismatch or word in words.MISMATCHES
            if not _HARMLESS_VALUE.match(lowered, end):
                self.failure = self.failure or bool(_FAILURE_AT.match(data, start))
                if not lowered.endswith(_NEGATIONS, 0, start) and not _counts_none(lowered, start):
                    self._add(word, lowered, start, end)

    def _add(self, word: str, lowered: bytes, start: int, end: int) -> None:
        is_symbol = lowered.endswith((b" :", b"(:"), 0, start)
        starts_a_word = (lowered[start - 1] not in _NAME_BYTES and not is_symbol) or not word.isascii()
        if word in words.WARNING_LABELS and _LABEL_END.match(lowered, end):
            self.warning = True
            self.label = self.label or (WARNING if starts_a_word else PLAIN)
        elif starts_a_word and word in words.ERROR_LABELS and _LABEL_END.match(lowered, end):
            self.label = self.label or ERROR
        if word in words.CAUSES:
            self.cause = self.trouble = True
        elif starts_a_word and (not word.isascii() or _WORD_END.match(lowered, end)):
            self.trouble = self.trouble or word in words.TROUBLE
            is_mentioned = lowered.endswith((b" the ", b" this "), 0, start)
            self.warning = self.warning or (word in words.WARNINGS and not is_mentioned)


class Ratings:
    """The severities of one log's lines.

    alarmed     the indices of all lines with an alarm word
    severities  by index, for each line above or below PLAIN
    tagged      the lines whose severity comes from nothing but a tag such as `[ERROR]`
    anchors     by index, the offset of the alarm in a long line
    """

    def __init__(self, log: LogLines) -> None:
        self._log = log
        self.alarmed: list[int] = []
        self.severities: dict[int, int] = {}
        self.tagged: set[int] = set()
        self.anchors: dict[int, int] = {}
        self._rate_words()
        for index, tag in log.tags.items():
            self._apply_tag(index, tag)

    def _rate_words(self) -> None:
        log = self._log
        index, counted = -1, 0
        rated: dict[str, tuple[int, int]] = {}
        finder = alarm_finder().narrowed(log.encoded.lower())
        for start, _, _ in alarm_spans(log.encoded, finder):
            index += log.encoded.count(b"\n", counted, start)
            counted = start
            text = log.texts[index]
            level, anchor = rated.get(text) or rated.setdefault(text, _rate(text, log.bodies[index], finder))
            self.alarmed.append(index)
            if level != PLAIN:
                self.severities[index] = level
            if anchor > 0:
                self.anchors[index] = anchor

    def _apply_tag(self, index: int, tag: int) -> None:
        own, body = self.severities.get(index, PLAIN), self._log.bodies[index]
        if tag == LOGGED and own < LOGGED and any(map(str.isalnum, body)):
            self.severities[index] = LOGGED
            if own <= WARNING:
                self.tagged.add(index)
        elif tag == WARNING and own != ROUTINE and body.strip():
            self.severities[index] = SUSPECT if own >= LOGGED else WARNING
        elif tag == PLAIN and SUSPECT <= own < ERROR:
            self.severities[index] = SUSPECT if own == LOGGED else PLAIN


def _rate(text: str, body: str, finder: WordFinder) -> tuple[int, int]:
    """The severity, and the offset around which to clip the line."""
    level = severity(body, finder)
    if len(text) <= _LONG_LINE or level == ROUTINE:
        return level, 0
    if body.startswith('{"'):  # a log event, whose level is the last word on it
        return level, max(map(text.find, _MESSAGE_KEYS))
    return _rate_long(text.encode(), level)


def _rate_long(data: bytes, level: int) -> tuple[int, int]:
    """A long line may hold its error anywhere."""
    offset = None
    seen: set[bytes] = set()
    for _, start, _ in alarm_finder().find(data.lower()):
        if start < JUDGED_WIDTH and level > WARNING and offset is None:
            offset = start
        elif start >= JUDGED_WIDTH // 2 and data[start : start + 8] not in seen:
            seen.add(data[start : start + 8])
            local = severity(data[start - 24 : start + 120].decode("utf-8", "ignore"))
            if local > max(level, SUSPECT):
                level, offset = local, start
        if len(seen) > _MOST_ALARMS_IN_A_LINE:
            break
    return level, len(data[: offset or 0].decode("utf-8", "ignore"))
