"""How alarming one line is, judged by its shape alone, whatever tool wrote it."""

from __future__ import annotations

from compactor.patterns import lazy

# ROUTINE is a passing test. SUSPECT holds an error word. LOGGED is an error that a program logged and
# may have survived, or a well-known cause. ERROR has the shape of a failure, and FATAL that of a crash.
ROUTINE, PLAIN, WARNING, SUSPECT, LOGGED, ERROR, FATAL = range(-1, 6)

# Only the start of a line is judged, which bounds every pattern here.
REACH = 600

_ROUTINE = lazy(
    r"(?:[✓✔√○↓] |ok \d|--- (?:PASS|SKIP)|=== (?:RUN|CONT|PAUSE|NAME)|PASS(?:ED)?\b|SKIP(?:PED)?\b|XFAIL"
    r"|\[ +(?:OK|RUN) +\]|Passed |# Subtest: |(?:Download(?:ing|ed)|Compiling|Collecting|Unpacking) )"
)
_ROUTINE_END = lazy(r" (?:PASSED|SKIPPED|XFAIL|XPASS)\b|\.\.\. ?(?:ok|skipped|ignored|Passed)\b| ✔$|\[OK\]$")
_LEVEL = lazy(
    r"(?<![\w/.-])(?:(TRACE|DEBUG|INFO|NOTICE|WARN(?:ING)?|ERROR|ERR|SEVERE|CRIT(?:ICAL)?|FATAL|PANIC|EMERG)"
    r"(?![\w/.=-])|(?:level|lvl|severity|levelname)\"?[=:] ?\"?(\w+)|\[(info|debug|notice|warn|error|crit|alert|emerg)\w* *\]"
    r"|^([IWEF])\d{4} \d\d:|HTTP/[\d.]+\" (\d)\d\d )"
)
LEVELS = {
    **dict.fromkeys(("trace", "debug", "info", "notice", "log", "i", "10", "20", "30", "1", "2", "3"), PLAIN),
    **dict.fromkeys(("warn", "warning", "w", "40", "4"), WARNING),
    **dict.fromkeys(("error", "err", "severe", "e", "50", "5"), LOGGED),
    **dict.fromkeys(("crit", "critical", "fatal", "panic", "alert", "emerg", "f", "60"), FATAL),
}
_SOURCE = lazy(
    r"(?:>? ?\d+ *[|│]|\| |(?:except|raise|throw|catch|class|def|import|return|if|elif|with|echo|const|let) "
    r"|// |>>> |\} catch|\+ )"
)
_CRASH = lazy(
    r"^(?:panic: |fatal error: |Fatal Python error|(?:PHP )?Fatal error|Exception in thread |Unhandled [eE]xception"
    r"|terminate called|WARNING: DATA RACE|Uncaught )|' (?:\(\d+\) )?panicked at|(?:ERROR|WARNING): \w+Sanitizer"
    r"|Segmentation fault|core dumped|(?:^|\d )(?:Killed|Aborted|Bus error|Terminated)(?:$|  |: \d)|OOMKilled"
    r"|OutOfMemoryError|[Oo]ut of memory|has overflowed its stack|\+ Timeout \+|\bSIG(?:SEGV|ABRT|KILL|BUS)\b"
)
_FAILURE = lazy(
    r"^(?:E {2,}\S|(?:FAIL|FAILED|FAILURE|ERROR|[Ee]rror|Failed|Failure)(?:[ :!\t]|$)|not ok |[✕✗✘×❌✖⨯] ?\S|--- FAIL"
    r"|(?:╭─+ )?Traceback \(most|Caused by:|! [A-Z].*\.$|CONFLICT )"
    r"|[a-z](?:Error|Exception|Failure|Failed)(?::(?!:)|$| \[| \()|[ \[.](?:FAILED|FAIL|Failed)(?:$|\]| +[\[(\]])"
    r"| FAILED[:! ]|\(error\): |Error\)$"
    r"| (?:✘|<<< |\.\.\. ERROR)|\d:\d+ +error |\*\*\*(?:Failed|Exception|Timeout)|[Aa]ssertion.{0,200} failed"
)
_LABELLED = lazy(
    r"(?:^|[\s:\])│|])(?:(warning|warn|warnung|avertissement|attention|警告)|error|fatal|fehler|erreur|errore|erro"
    r"|ошибка|错误|錯誤|エラー)(?: ?[\[(][\w./-]{1,40}[\])]| [a-z]{0,6}\d{2,5}| fatale| at \S{1,200})?\s?[:：](?!:)"
)
_CAUSES = (
    "no such file", "permission denied", "command not found", "no space left", "undefined reference",
    "connection refused", "connection reset", "timed out", "could not resolve", "cannot find", "not found in",
    "access denied", "address already in use", "unresolved external", "undefined symbol", "multiple definition",
    "cannot allocate", "deadline exceeded", "read-only file system", "too many open files", "quota exceeded",
    "invalid read of", "invalid write of", "no matching", "could not find", ": not found", "deadlock",
)  # fmt: skip
_ERROR_WORDS = (
    "error", "fail", "fatal", "panic", "exception", "abort", "cannot", "can't", "could not", "couldn't", "unable to",
    "denied", "not found", "invalid", "unexpected", "undefined", "mismatch", "missing", "refused", "rejected",
    "timeout", "crash", "conflict", "forbidden", "unauthorized", "corrupt", "does not exist", "not accessible",
    "not formatted", "would reformat", "would be reformatted", "out of date", "outdated", "not up to date",
    "not reached", "not met", "differ", "treated as", "unsupported", "unknown", "incorrect", "illegal", "exceeded", "killed", "violat",
    "fehler", "fehlgeschlagen", "ausnahme", "erreur", "échec", "échoué", "impossible", "fallo", "falló", "fallit",
    "falha", "falhou", "erro", "mislukt", "fout", "błąd",
)  # fmt: skip
# These need no word boundary. Cyrillic is here as stems, so that a capital first letter does not matter.
_ERROR_SIGNS = (
    "错误",
    "失败",
    "异常",
    "致命",
    "超时",
    "无效",
    "錯誤",
    "失敗",
    "エラー",
    "例外",
    "異常",
    "오류",
    "실패",
    "шибка",
)
_WARNING_WORDS = ("warn", "deprecat", "警告", "avertissement", "advertencia")
_WORD = lazy(rf"(?<![\w/.=-])(?:{'|'.join(_ERROR_WORDS)})(?:s|ed|ing|ure|ures|ion|es|e|o|n)?(?![\w/=-]|\.\w)")
_DECOY = lazy(
    r"(?:\b0|\bno|without|zero|keine|aucune) (?:\w+ )?(?:error|fail|warning|fehler|erreur)\w*"
    r"|(?:error|fail|warning|timeout)\w*\"?(?:[:=] ?| )(?:0\b|null|none|false|<nil>|\"\")|timeout\"?[:=] ?\d"
    r"|(?:错误|失败|异常|エラー|失敗)[数件]?[=:：]? ?0(?!\d)|0 ?[个件]?(?:错误|失败)"
)

# A line that `severity` rates above PLAIN holds one of these, once ASCII letters are in lower case.
ALARM_WORDS = (
    *(word for word in _ERROR_WORDS if word != "error"), *_ERROR_SIGNS, *_WARNING_WORDS, *_CAUSES,
    "traceback", "caused by", "not ok", "crit", "severe", "emerg", "segmentation", "core dumped", "sanitizer",
    "terminate", "uncaught", "out of memory", "overflowed", "sigsegv", "sigabrt", "sigkill", "sigbus", "\ne  ",
    "✕", "✗", "✘", "×", "❌", "✖", "⨯", "\n! ", "err!", " err ", "[alert]", 'level":5', 'level":6', 'level":4',
    '1" 5', '0" 5', '1" 4', "\ne0", "\ne1", "\nf0", "\nf1", "\nw0", "\nw1", "Échec",
)  # fmt: skip


def is_routine(text: str) -> bool:
    """Whether a line without its indentation reports a passing test or like progress."""
    return bool(_ROUTINE.match(text) or _ROUTINE_END.search(text))


def logged_level(text: str) -> int | None:
    """The severity that a log line gives itself."""
    match = _LEVEL.search(text, 0, REACH if text.startswith("{") else 160)
    return LEVELS.get(match[match.lastindex or 0].lower()) if match else None


def severity(line: str) -> int:
    text = line.strip()[:REACH]
    if is_routine(text):
        return ROUTINE
    if _SOURCE.match(text):
        return PLAIN
    level = logged_level(text)
    lowered = _DECOY.sub("", text.lower())
    worded = bool(_WORD.search(lowered)) or (
        not text.isascii() and any(sign in lowered for sign in _ERROR_SIGNS)
    )
    if level == FATAL or (level != PLAIN and _CRASH.search(text)):
        return FATAL
    if level == LOGGED:
        return ERROR if text.startswith(("ERROR: ", "E  ")) or _is_test_error(text) else LOGGED
    if level is not None:
        if level == WARNING and not text.startswith("E  "):
            return SUSPECT if worded and "deprecat" not in lowered else WARNING
        if text.startswith("{") or '" ' in text or not worded:
            return PLAIN
        return SUSPECT if _FAILURE.search(text) or "fail" in lowered or not text.isascii() else PLAIN
    label = _LABELLED.search(lowered)
    if label and label[1] and not text.startswith(("E  ", "FAILED")):
        return WARNING
    if label or _FAILURE.search(text):
        return ERROR
    if any(word in lowered for word in _WARNING_WORDS) and _is_warning(lowered):
        return WARNING
    if any(cause in lowered for cause in _CAUSES) and not lowered.startswith(("checking ", "-- ")):
        return LOGGED
    return SUSPECT if worded else PLAIN


def _is_test_error(text: str) -> bool:
    return (
        "... ERROR" in text or "<<< ERROR" in text or (text.startswith("ERROR ") and ".py" in text.split()[1])
    )


_WARNING = lazy(
    r"(?<![\w/.=-])(?:warn(?:ings?|ung)?|deprecated|advertencia)(?![\w/=-]|\.\w)|\wwarning: |警告"
)


def _is_warning(lowered: str) -> bool:
    return bool(_WARNING.search(lowered))
