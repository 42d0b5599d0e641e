"""Find what the focus names in a source file, and quote it."""

from __future__ import annotations

from compactor.focus import Focus
from compactor.formats.code.languages import CONSTANT, FUNCTION, TYPE, VARIABLE
from compactor.formats.code.names import by_path
from compactor.formats.code.remarks import preamble_start
from compactor.model import CAUSE, EVIDENCE, FILLER, USER, VERDICT, Piece
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from compactor.formats.code.declarations import Symbol
    from compactor.formats.code.outline import Outline
    from compactor.formats.code.syntax import Syntax
    from compactor.rules import Rules

_REFERENCE = lazy(r"[\w$]+(?:(?:\.|::|#|->)[\w$]+)*[?!]?")
_SEPARATOR = lazy(r"\.|::?|#|->")
# A definition longer than this may not fit, so the names of the others get their turn before its far parts.
_LONG = 100
_NEAR = 20
_MOST_QUOTED, _MOST_NAMED, _MOST_MATCHES, _FIRST_MATCHES = 4_000, 8, 200, 6
_WIDEST_QUOTE = 2_000


class Excerpt:
    """
    shown   the input's own lines, which may have numbers before them
    urgent  the symbols whose names matter more than the quoted lines
    size    the characters of what the focus names
    """

    def __init__(
        self, shown: Sequence[str], syntax: Syntax, symbols: list[Symbol], rules: Rules | None
    ) -> None:
        self.pieces: list[Piece] = []
        self.urgent: set[Symbol] = set()
        self.size = 0
        self._shown, self._syntax, self._rules = shown, syntax, rules
        self._symbols = [each for each in symbols if each.kind in (FUNCTION, TYPE, CONSTANT, VARIABLE)]
        self._unresolved: list[str] = []
        if rules and rules.keep:
            for line in [line for line, text in enumerate(shown, 1) if rules.keeps(text)][:_MOST_QUOTED]:
                self._quote([line], USER)

    def follow(self, focus: Focus, path: str, shift: int) -> None:
        for text in focus.texts:
            places = Focus([text]).places
            file, _, rest = text.rpartition("::" if "::" in text else ":")
            if places:
                file, first, last = places[0]
                if not file or not path or _same_file(file, path):
                    self._quote_place(*sorted((first - shift, last - shift)))
            elif by_path(file):
                if not path or _same_file(file, path):
                    self._quote_named(rest)
            elif _same_file(text, path):
                self.quote_start(VERDICT)
            elif not self._quote_named(text) and not (by_path(text) and " " not in text):
                self._unresolved.append(text)

    def quote_start(self, rank: int) -> None:
        lines = range(1, len(self._shown) + 1)
        head = self._quote(lines[:_LONG], rank)
        self._quote(lines[_LONG:], max(rank, EVIDENCE), head)

    def add_matches(self, outline: Outline) -> None:
        """For a focus that names nothing here: the lines that mention it, and the function with most."""
        if not self._unresolved:
            return
        focus, lines = Focus(self._unresolved), self._syntax.lines
        scored = [(score, line) for line, text in enumerate(lines, 1) if (score := focus.score(text))]
        scored.sort(key=lambda match: -match[0])
        best = [(score, line) for score, line in scored[:_MOST_MATCHES] if score > scored[0][0] * 0.6]
        for place, (score, line) in enumerate(best):
            within = self._innermost(line, (FUNCTION, TYPE, CONSTANT))
            rank = VERDICT if place < _FIRST_MATCHES else EVIDENCE
            outline.add_match(
                line, within, focus.offset(lines[line - 1].strip()), rank, score - 10 * bool(place)
            )
        # The mere users of a symbol that another file defines stay outlines.
        if best and not all(map(_is_identifier, self._unresolved)):
            function = self._innermost(best[0][1], (FUNCTION,))
            if function and len(span := self._span(function)) <= _LONG:
                self._quote(span, CAUSE, score=1 if best[0][0] >= 0.5 else -30)

    def _quote_named(self, text: str) -> bool:
        references = _REFERENCE.findall(text)
        if len(references) > 1:  # in a question, a plain word is not meant as a name
            plain = len(references) == 2 and references[0] in ("def", "class", "fn", "func", "function")
            plain = plain or "," in text
            references = [each for each in references if plain or _is_identifier(each.rstrip("?!"))]
        named = [symbol for reference in references for symbol in self._named(reference)]
        named = named or [each for each in self._symbols if " " in each.name and text in each.name]
        for symbol in named[:_MOST_NAMED]:
            span = self._span(symbol)
            own = span[span.index(self._syntax.line_at(symbol.start)) :]
            if len(own) > _LONG:
                members = (each for each in self._symbols if each.parent is symbol and not each.local)
                self.urgent.update(each for each in members if each.kind == FUNCTION)
            self._quote(own, VERDICT)
            self._quote(reversed(span[: len(span) - len(own)]), VERDICT, score=-1)
        return bool(named)

    def _named(self, reference: str) -> list[Symbol]:
        *owners, name = _SEPARATOR.split(reference)
        for spelling in (str, str.lower):
            wanted = {spelling(name), spelling(name.rstrip("?!"))}
            found = [each for each in self._symbols if spelling(_SEPARATOR.split(each.name)[-1]) in wanted]
            if owners:
                found = [each for each in found if owners[-1] in _REFERENCE.findall(_owners(each))] or [
                    each for each in found if not each.parent and owners[-1].islower()
                ]
            if found:
                # A definition says more than a prototype or a field of the same name.
                return sorted(found, key=lambda each: (each.local, each.kind, each.body == each.end))
        return []

    def _quote_place(self, first: int, last: int) -> None:
        total = len(self._shown)
        if first > total or last < 1:
            return
        first, last = max(first, 1), min(last, total)
        self._quote(range(first, last + 1), VERDICT, score=2)
        function = self._innermost(first, (FUNCTION, CONSTANT, VARIABLE)) if first == last else None
        span = self._span(function) if function else range(0)
        reach = _NEAR // 4 if 1 < len(span) <= _LONG or first < last else _NEAR
        near = range(max(1, first - reach), min(total, last + reach) + 1)

        def outwards(lines: range) -> list[int]:
            return sorted(lines, key=lambda line: max(first - line, line - last))

        self._quote(outwards(span), VERDICT if len(span) <= _LONG else EVIDENCE)
        self._quote(outwards(near), VERDICT if first == last else FILLER, score=-1)

    def _innermost(self, line: int, kinds: tuple[int, ...]) -> Symbol | None:
        start, end = self._syntax.starts[line - 1 : line + 1]
        around = [each for each in self._symbols if each.start < end and start < each.end]
        return next((each for each in reversed(around) if each.kind in kinds and not each.local), None)

    def _span(self, symbol: Symbol) -> range:
        return range(preamble_start(symbol, self._syntax), self._syntax.line_at(symbol.end - 1) + 1)

    def _quote(
        self, lines: Iterable[int], rank: int, previous: Piece | None = None, score: float = 0
    ) -> Piece | None:
        """Each line needs the one before it, so that a quote is cut at its end and has no holes."""
        for line, _ in zip(lines, range(_MOST_QUOTED), strict=False):
            text = self._shown[line - 1]
            if not (self._rules and self._rules.drops(text, rank)):
                previous = Piece(line, text, rank, score, parent=previous, width=_WIDEST_QUOTE)
                self.pieces.append(previous)
                self.size += len(text) + 1 if rank == VERDICT else 0
        return previous


def _same_file(wanted: str, path: str) -> bool:
    first, second = (
        f"/{each.replace(chr(92), '/').removeprefix('./').lstrip('/')}" for each in (wanted, path)
    )
    return bool(path) and (first.endswith(second) or second.endswith(first))


def _is_identifier(text: str) -> bool:
    """Whether the text is spelled as only code would spell it."""
    return " " not in text and (not text.isalpha() or not text[1:].islower()) and len(text) > 2


def _owners(symbol: Symbol) -> str:
    """The text in which the type that a method belongs to is named."""
    before = symbol.signature.partition(symbol.name)[0]
    return " ".join(_SEPARATOR.split(f"{symbol.parent.name if symbol.parent else ''} {before} {symbol.name}"))
