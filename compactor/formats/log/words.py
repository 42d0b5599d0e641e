"""The words that make a line worth judging, in lower case, by what they hint at."""

from __future__ import annotations

from functools import cache

from compactor.patterns import WordFinder

# Before a colon, these label a line.
ERROR_LABELS = frozenset(
    {"error", "fatal", "fehler", "erreur", "errore", "erro", "шибка", "错误", "錯誤", "エラー"}
)
WARNING_LABELS = frozenset({"warn", "warning", "warnung", "avertissement", "advertencia", "警告"})
WARNINGS = WARNING_LABELS | {"deprecated"}

# These are signs of trouble as whole words, with or without a common ending.
TROUBLE = ERROR_LABELS | {
    "fail", "panic", "exception", "abort", "cannot", "can't", "could not", "couldn't", "unable to", "denied",
    "not found", "invalid", "unexpected", "undefined", "mismatch", "missing", "refused", "rejected",
    "timeout", "crash", "conflict", "forbidden", "unauthorized", "corrupt", "does not exist",
    "unsupported", "unknown", "incorrect", "illegal", "exceeded", "killed", "violat",
    "not formatted", "would reformat", "would be reformatted", "out of date", "outdated", "not up to date",
    "not reached", "not met", "differ",
    "fehlgeschlagen", "ausnahme", "échec", "Échec", "échoué", "impossible", "fallo", "falló", "fallit",
    "nicht gefunden", "konnte nicht", "introuvable", "no se pudo", "denegado", "impossibile",
    "falha", "falhou", "mislukt", "fout", "błąd", "Błąd",
    "失败", "异常", "致命", "超时", "无效", "失敗", "例外", "異常", "오류", "실패",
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
    "invalid read of", "invalid write of", "no matching", "could not find", ": not found",
})  # fmt: skip

CRASHES = frozenset({
    "panic", "fatal", "exception", "abort", "killed", "timeout", "segmentation", "core dumped", "sanitizer",
    "terminate", "uncaught", "out of memory", "outofmemory", "overflowed", "data race", "bus error",
    "sigsegv", "sigabrt", "sigkill", "sigbus",
})  # fmt: skip

# Parts of a failure's shape or of a log level. A line feed stands for the start of a line.
_SHAPES = (
    "traceback", "caused by", "not ok", ": *** ", "\ne  ", "\n! ", "✕", "✗", "✘", "×", "❌", "✖", "⨯", "err!",
    " err ", "crit", "severe", "emerg", "[alert]", 'level":4', 'level":5', 'level":6', '1" 4', '1" 5', '0" 5',
    "\ne0", "\ne1", "\nf0", "\nf1", "\nw0", "\nw1",
)  # fmt: skip

# Enough to find what matters in the middle of a large log. The search is several times as fast
# while the list is short and no word is under four bytes.
SKIMMED = (
    "erro", "fail", "fatal", "panic", "exception", "warn", "traceback", "caused by", "not ok", "critical",
    "severe", "segmentation", "core dumped", "sanitizer", "out of memory", "killed", "timed out", "denied",
    "refused", "no such file", "no space left", "not found", "undefined ref", "\ne   ", 'level":5',
    'level":6', '1" 5', '0" 5', "[crit", "[emerg", "fehl", "erreur", "échec", "шибка", "错误", "失败",
    "エラー", "失敗",
)  # fmt: skip


@cache
def alarm_finder() -> WordFinder:
    """A line that is rated above PLAIN holds one of this finder's words."""
    return WordFinder((*TROUBLE, *WARNINGS, *CAUSES, *CRASHES, *_SHAPES))
