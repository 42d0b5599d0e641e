"""The vocabulary of alarms, in lower case. The windows and the parser both search for all of it."""

from __future__ import annotations

from functools import cache

from compactor.formats.log.scan.levels import JUDGED_WIDTH
from compactor.matching.word_finder import WordFinder
from compactor.reading.unwrap import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Before a colon, these label a line. Only ASCII is lowered, so "Ошибка" goes without its first letter.
ERROR_LABELS = frozenset({
    "error", "fatal", "failure", "fehler", "erreur", "errore", "erro", "шибка", "омилка", "błąd",
    "chyba", "hiba", "virhe", "fout", "错误", "錯誤", "エラー", "오류",
})  # fmt: skip
WARNING_LABELS = frozenset({
    "warn", "warning", "warnung", "avertissement", "advertencia", "ostrzeżenie", "редупреждение", "警告",
    "attention", "avviso", "aviso",
})  # fmt: skip
WARNINGS = WARNING_LABELS | {"deprecated"}

# These are signs of trouble as whole words, with or without a common ending.
TROUBLE = ERROR_LABELS | {
    "fail", "panic", "exception", "abort", "cannot", "can't", "could not", "couldn't", "unable to", "denied",
    "not found", "invalid", "unexpected", "undefined", "mismatch", "missing", "refused", "rejected",
    "timeout", "crash", "conflict", "forbidden", "unauthorized", "corrupt", "does not exist",
    "unsupported", "unknown", "incorrect", "illegal", "exceed", "killed", "violat", "unsuccessful",
    "not formatted", "would reformat", "would be reformatted", "out of date", "outdated", "not up to date",
    "not reached", "not met", "not meet", "fail-under", "differ", "not allowed", "not supported",
    "not available", "unavailable", "unrecognized", "unresolved", "broken", "too long", "too large",
    "too many", "unhandled", "uncaught", "does not match", "did not", "doesn't",
    "fehlgeschlagen", "ausnahme", "échec", "Échec", "échoué", "impossible", "fallo", "falló", "fallit",
    "nicht gefunden", "konnte nicht", "introuvable", "no se pudo", "denegado", "impossibile",
    "falha", "falhou", "mislukt",
    "失败", "异常", "致命", "超时", "无效", "失敗", "例外", "異常", "실패",
    "无法", "找不到", "見つかりません", "できません",
}  # fmt: skip

# A machine that runs out of something breaks later commands, even if the one that said so went on.
EXHAUSTION = ("no space left", "quota exceeded", "too many open files", "cannot allocate")

# Causes that are well known whoever reports them.
CAUSES = frozenset({
    *EXHAUSTION, "no such file", "permission denied", "command not found", "undefined reference",
    "connection refused", "connection reset", "timed out", "could not resolve", "cannot find",
    "access denied", "address already in use", "unresolved external", "undefined symbol",
    "multiple definition", "deadline exceeded", "read-only file system", "deadlock",
    "can't locate", "unable to locate", "no module named", "cannot load such", "is not recognized as",
    "invalid read of", "invalid write of", "no matching", "could not find", ": not found", "cannot open",
    "failed to connect", "curl: (",
    "no tests found", "syntax error", "unbound variable", "are definitely lost",
})  # fmt: skip

CRASHES = frozenset({
    "panic", "fatal", "exception", "abort", "killed", "timeout", "segmentation", "core dumped", "sanitizer",
    "terminate", "uncaught", "out of memory", "outofmemory", "overflowed", "data race", "bus error",
    "sigsegv", "sigabrt", "sigkill", "sigbus",
})  # fmt: skip

# How a scanner rates the findings that fail a run.
RATINGS = ("severity: high", "severity: critical")

# With a number, these may give a run's result.
_RESULTS = (" issue", " problem", " offense", "exit", "non-zero", "return code")

# Parts of a failure's shape or of a log level. A line feed stands for the start of a line.
_SHAPES = (
    "traceback", "caused by", "not ok", ": *** ", "\ne  ", "\ne: ", "\n! ", "✕", "✗", "✘", "×", "❌", "✖",
    "⨯", "err!", " err ", "crit", "severe", "emerg", "[alert]", 'level":4', 'level":5', 'level":6', '1" 4',
    '1" 5', '0" 5', "\ne0", "\ne1", "\nf0", "\nf1", "\nw0", "\nw1", " [e]\n", "[-] ", "err_",
    "notfound", "doesnotexist",
)  # fmt: skip

# With what was found in its place, what was expected is a failure.
MISMATCHES = frozenset({"expected", "assert:"})

ALARMS = (*TROUBLE, *MISMATCHES, *WARNINGS, *CAUSES, *CRASHES, *RATINGS, *_RESULTS, *_SHAPES)
# Far into a large log, only these are looked for.
GRAVE = (
    *CRASHES - {"timeout"},
    *EXHAUSTION,
    "error:",
    "error ",
    "error]",
    "error[",
    "failed",
    "traceback",
    "critical",
)
_UNDERSCORE = ord("_")


@cache
def alarm_finder() -> WordFinder:
    """A line that is rated above PLAIN, or that gives a failing result, holds one of this finder's words."""
    return WordFinder(ALARMS)


def alarm_spans(block: bytes, finder: WordFinder) -> Iterator[tuple[int, int, int]]:
    """(start, end, offset of the word) of each line that holds a word. The block ends in LF."""
    end = 0
    for stop, start in finder.ends(block.lower()):
        # As in test_error_handling.
        if stop > end and block[start - 1] != _UNDERSCORE:
            end = block.find(b"\n", stop - 1)
            yield block.rfind(b"\n", 0, stop - 1) + 1, end, start


def around(line: bytes, offset: int) -> str:
    """The part of a raw line by which to judge the word at `offset`."""
    start = offset - JUDGED_WIDTH // 3 if offset > JUDGED_WIDTH * 2 // 3 else 0
    return clean(line[start : start + 2 * JUDGED_WIDTH].decode("utf-8", "ignore"))
