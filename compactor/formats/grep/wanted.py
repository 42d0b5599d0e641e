"""What was searched for: by the highlights, else by the command, else by what the hits have in common."""

from __future__ import annotations

from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from compactor.formats.grep.rows import Row
    from compactor.reading.stream import Sample

_SEARCHERS = ("grep", "egrep", "fgrep", "zgrep", "ggrep", "rg", "ag", "ack", "git-grep")
_LISTING_FLAGS = ("--files", "--files-with-matches", "--files-without-match", "--name-only", "--help")
_HIGHLIGHT = lazy(rb"\x1b\[(?:0?1;|1m\x1b\[)31m(?:\x1b\[K)?([^\x1b\n]{1,80})\x1b\[0?m")
_WORD = lazy(r"[^\W\d]\w{1,79}")
_PART = lazy(r"[A-Z]?[a-z]{3,40}|[A-Z]{3,40}")
_ESCAPE = lazy(r"\\[A-Za-z]|\[[^\]]{0,40}\]")
# A search for `def parse` is after `parse`.
_KEYWORDS = frozenset({
    "and", "async", "await", "class", "const", "def", "export", "fn", "for", "from", "func", "function", "if",
    "import", "in", "let", "new", "pub", "public", "return", "self", "the", "this", "var",
})  # fmt: skip
_PROBED = 150
_LONGEST_PROBED = 1_000
_MOST_WORDS = 4


def search_arguments(command: str | None) -> list[str] | None:
    """The arguments of the search in a command, if it has one that prints hits rather than paths."""
    if not command:
        return None
    from compactor.shell import stages

    for program, *arguments in stages(command):
        if program in _SEARCHERS:
            flags = "".join(word for word in arguments if word[:1] == "-" and word[1:].isalpha())
            lists = "l" in flags or ("L" in flags and program != "rg")
            return None if lists or any(flag in arguments for flag in _LISTING_FLAGS) else arguments
    return None


def wanted_words(sample: Sample, hits: Sequence[Row]) -> list[str]:
    """In lower case, the longest first."""
    marked = [match for row in hits for match in row.matches[:_MOST_WORDS]]
    marked += [match.decode("utf-8", "replace") for match in _HIGHLIGHT.findall(sample.data)[:_PROBED]]
    texts = [row.text for row in hits]
    words = _words(marked)
    if not 0 < len(words) <= _MOST_WORDS:
        words = _words_of_command(search_arguments(sample.command) or [], texts) or common_words(texts)
    return sorted(words, key=len, reverse=True)


def common_words(texts: Sequence[str]) -> list[str]:
    """The fewest words of which nearly every text holds one, as after a search for `TODO|FIXME`."""
    distinct = list(dict.fromkeys(text.strip() for text in texts))
    # A minified line holds every word.
    distinct = [text for text in distinct if len(text) < _LONGEST_PROBED] or distinct
    left = distinct[:: len(distinct) // _PROBED + 1]
    spare = len(left) // 20
    words: list[str] = []
    while len(left) > spare:
        start = " ".join(sorted(left, key=len)[:8])[: 2 * _LONGEST_PROBED]
        candidates = _words([start, *_PART.findall(start)])
        if not candidates or len(words) == _MOST_WORDS:
            return []
        lowered = [text.lower() for text in left]
        words.append(max(candidates, key=lambda word: (sum(word in text for text in lowered), len(word))))
        left = [text for text in left if words[-1] not in text.lower()]
    return words


def _words_of_command(arguments: list[str], texts: list[str]) -> list[str]:
    """Which argument is the pattern depends on each tool's flags, but its words are those in the hits."""
    lowered = [text.lower() for text in texts]
    patterns = [_words([_ESCAPE.sub(" ", word)]) for word in arguments if not word.startswith("-")]
    for words in [*patterns, [word for pattern in patterns for word in pattern]]:
        if sum(any(word in text for word in words) for text in lowered) * 10 >= len(lowered) * 9:
            return words
    return []


def _words(texts: Iterable[str]) -> list[str]:
    words = dict.fromkeys(word.lower() for text in texts for word in _WORD.findall(text))
    return [word for word in words if word not in _KEYWORDS]
