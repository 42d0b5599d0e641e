"""What the reader is after, parsed once for every format."""

from __future__ import annotations

import re

from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_PLACE = re.compile(r"(?:(.+):|L|lines? )?(\d{1,9})(?:-L?(\d{1,9}))?")
_WORD = re.compile(r"\w+")
_IDEOGRAPHS = lazy("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_SUFFIXES = (
    "ations", "ation", "ating", "ated", "ates", "ate", "ments", "ment", "ities", "ity", "ures", "ure", "ings",
    "ing", "ions", "ion", "ies", "ied", "ers", "er", "ed", "es", "ly", "s", "e", "y",
)  # fmt: skip
_STOP_WORDS = frozenset({
    "a", "about", "after", "all", "an", "and", "any", "are", "as", "at", "be", "been", "but", "by", "can",
    "could", "did", "do", "does", "for", "from", "has", "have", "how", "i", "if", "in", "is", "it", "its",
    "me", "my", "of", "on", "or", "our", "should", "so", "that", "the", "their", "there", "this", "to",
    "was", "we", "were", "what", "when", "where", "which", "who", "why", "will", "with", "would", "you",
})  # fmt: skip


class Focus:
    """
    texts    each `--focus` as given
    places   (path or "", first line, last line) for each that reads `120`, `10-20` or `path:120`
    phrases  the texts in lower case
    terms    their words in lower case, cut to stems so that other forms of a word hold them too
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = [text.strip() for text in texts if text.strip()]
        self.places = [
            (place[1] or "", int(place[2]), int(place[3] or place[2]))
            for place in map(_PLACE.fullmatch, self.texts)
            if place
        ]
        self.phrases = [text.lower() for text in self.texts]
        self._terms_by_phrase = [_terms(phrase) for phrase in self.phrases]
        self.terms = list(dict.fromkeys(term for terms in self._terms_by_phrase for term in terms))

    def score(self, text: str) -> float:
        """2 if the text holds a whole phrase, else the largest share of one phrase's terms that it holds."""
        lowered = text.lower()
        best = 0.0
        for phrase, terms in zip(self.phrases, self._terms_by_phrase, strict=True):
            if phrase in lowered:
                return 2.0
            if terms:
                best = max(best, sum(term in lowered for term in terms) / len(terms))
        return best

    def offset(self, text: str) -> int:
        """Where the best match starts, or 0."""
        lowered = text.lower()
        for needle in (*self.phrases, *sorted(self.terms, key=len, reverse=True)):
            if needle in lowered:
                return lowered.index(needle)
        return 0


def stem(word: str) -> str:
    """A prefix that the other English forms of a lower-case word share."""
    if not word.isalpha():
        return word
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 4:
            word = word[: -len(suffix)]
            doubled = word[-1] == word[-2] and (len(word) > 4 or word[-1] in "gmnpt")
            return word[:-1] if doubled else word
    return word.removesuffix("s") if len(word) == 4 and not word.endswith("ss") else word


def _terms(phrase: str) -> list[str]:
    terms = []
    if not phrase.isascii():
        # These scripts put no spaces between words, so pairs of characters stand in for them.
        for run in _IDEOGRAPHS.findall(phrase):
            terms += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        phrase = _IDEOGRAPHS.sub(" ", phrase)
    terms += [stem(word) for word in _WORD.findall(phrase) if word not in _STOP_WORDS and len(word) > 1]
    return list(dict.fromkeys(terms))
