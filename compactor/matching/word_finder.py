"""Find many literal words in one pass over bytes."""

from __future__ import annotations

import sys
from _thread import allocate_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    # (index of the word, offset past its end) of every occurrence, in any order.
    Scan = Callable[[bytes], list[tuple[int, int]]]

# Searching this many bytes for one word takes as long as loading Hyperscan and compiling a set of words.
_WORTH_COMPILING = 12_000_000
# Once it is loaded, a further set costs this share of that.
_SHARE_ONCE_LOADED = 0.3
# A search of a short text takes as long as one of this many bytes.
_SHORTEST_SEARCH = 100
# Ruling out most words and searching for the rest takes as long as this many searches. It needs a long text.
_SEARCHES_WHEN_SIFTED = 60
_SHORTEST_SIFTED = 4000
_ONLY_LETTERS = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))


class WordFinder:
    """It searches word by word until that has cost as much as Hyperscan's start would. Both find the same."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted({word for word in words if word}, key=lambda word: (-len(word), word))
        self._needles = [word.encode("utf-8", "replace") for word in self.words]
        # One character for each byte, since a search of a short `str` is far quicker than one of `bytes`.
        self._spellings = [needle.decode("latin-1") for needle in self._needles]
        self._sizes = [len(needle) for needle in self._needles]
        self._searched = 0
        self._scan: Scan | None = None

    def find(self, data: bytes) -> list[tuple[int, int, int]]:
        """(index into `words`, start, end) of each occurrence, leftmost and longest first. None overlap."""
        sizes, found, covered = self._sizes, [], 0
        for start, _, word in sorted([(end - sizes[word], -end, word) for word, end in self._all(data)]):
            if start >= covered:
                covered = start + sizes[word]
                found.append((word, start, covered))
        return found

    def ends(self, data: bytes) -> list[tuple[int, int]]:
        """(end, start) of each occurrence, in order. It is quicker than `find`, but they may overlap."""
        sizes = self._sizes
        return sorted([(end, end - sizes[word]) for word, end in self._all(data)])

    def present(self, data: bytes) -> set[str]:
        """Also those that lie within another word."""
        return {self.words[word] for word, _ in self._all(data)}

    def narrowed(self, data: bytes) -> WordFinder:
        """A finder that finds the same in this text and in its lines, and is quicker for many searches."""
        is_short = len(data) * _SEARCHES_WHEN_SIFTED < _cost_of_compiling()
        if self._scan is None and is_short and self._is_worth_sifting(data):
            return WordFinder(self.words[word] for word in self._sifted(data))
        return self

    def _all(self, data: bytes) -> list[tuple[int, int]]:
        if self._scan is None:
            searches = _SEARCHES_WHEN_SIFTED if self._is_worth_sifting(data) else len(self._needles)
            self._searched += (len(data) + _SHORTEST_SEARCH) * searches
            if self._searched < _cost_of_compiling():
                return self._word_by_word(data)
            self._scan = _hyperscan(self._needles) or self._word_by_word
        return self._scan(data)

    def _is_worth_sifting(self, data: bytes) -> bool:
        return len(data) >= _SHORTEST_SIFTED and len(self._needles) > _SEARCHES_WHEN_SIFTED

    def _sifted(self, data: bytes) -> list[int]:
        """Output repeats itself, so its distinct runs of letters are few, and they rule out most words."""
        runs = b" ".join([b"", *set(data.translate(_ONLY_LETTERS).split()), b""])
        return [word for word, needle in enumerate(self._needles) if _may_hold(runs, needle)]

    def _word_by_word(self, data: bytes) -> list[tuple[int, int]]:
        words = self._sifted(data) if self._is_worth_sifting(data) else range(len(self._needles))
        text, spellings, ends = data.decode("latin-1"), self._spellings, []
        for word in [word for word in words if spellings[word] in text]:
            spelling = spellings[word]
            start = text.find(spelling)
            while start >= 0:
                ends.append((word, start + len(spelling)))
                start = text.find(spelling, start + 1)
        return ends


def _cost_of_compiling() -> float:
    return _WORTH_COMPILING * (_SHARE_ONCE_LOADED if sys.modules.get("hyperscan") else 1)


def _may_hold(runs: bytes, needle: bytes) -> bool:
    """The needle's first letters may end a longer run, and its last may start one. The others are whole."""
    first, *others = needle.translate(_ONLY_LETTERS).split(b" ")
    if not others:
        return first in runs
    *inner, last = others
    return first + b" " in runs and b" " + last in runs and all(b" %s " % run in runs for run in inner if run)


def _hyperscan(needles: list[bytes]) -> Scan | None:
    """None where there is no wheel, where the processor is too old, or where it refuses a word."""
    if any(b"\0" in needle for needle in needles):  # it would take that for the word's end
        return None
    try:
        import hyperscan

        database = hyperscan.Database()
        database.compile(needles, list(range(len(needles))), literal=True)
    except Exception:
        return None
    # A database has one scratch space, and the library may be called from several threads.
    lock = allocate_lock()

    def scan(data: bytes) -> list[tuple[int, int]]:
        ends: list[tuple[int, int]] = []
        with lock:
            database.scan(data, lambda word, _start, end, _flags, _context: ends.append((word, end)))
        return ends

    return scan
