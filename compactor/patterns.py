"""Text matching that costs nothing until it is used."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable, Iterable
    from typing import AnyStr

    Search = Callable[[bytes], list[tuple[int, int, int]]]


class _Deferred:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        import re

        value = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, value)
        return value


def lazy(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """A pattern compiled on first use: compiling one takes longer than most calls spend matching it."""
    return _Deferred(source, flags)  # type: ignore[return-value]


def compiled(source: str) -> re.Pattern[str]:
    """A user's pattern. Raises ValueError, with a message that goes after the option's name."""
    import re
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):  # about what `[[` may mean in a later Python
            return re.compile(source)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"must be a valid regex, not {source!r}: {error}") from None


class WordFinder:
    """Finds many literal words in one pass over bytes.

    `find(data)` gives (index into `words`, start, end) of each occurrence, leftmost and longest first.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self.words = sorted({word for word in words if word}, key=lambda word: (-len(word), word))
        needles = [word.encode("utf-8", "replace") for word in self.words]
        try:
            self.find = _native_search(needles)
        except ImportError:  # a new Python, for which the library has no wheel yet
            self.find = _regex_search(needles)

    def present(self, data: bytes) -> set[str]:
        return {self.words[word] for word, _, _ in self.find(data)}


def _native_search(needles: list[bytes]) -> Search:
    """Twenty times as fast as a regex. Only the leftmost-first kind gets the library's SIMD prefilter."""
    from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

    automaton = BytesAhoCorasick(
        needles, matchkind=MatchKind.LeftmostFirst, implementation=Implementation.ContiguousNFA
    )
    search: Search = automaton.find_matches_as_indexes
    return search


def _regex_search(needles: list[bytes]) -> Search:
    import re

    indices = {needle: index for index, needle in enumerate(needles)}
    pattern = re.compile(b"|".join(map(re.escape, needles)) or b"(?!)")
    return lambda data: [(indices[match[0]], *match.span()) for match in pattern.finditer(data)]
