"""The score of every line that may be worth showing, and the pieces made of the best."""

from __future__ import annotations

from compactor.model import CAUSE, CONTEXT, EVIDENCE, FILLER, VERDICT, WIDE, Piece
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.excerpt import Excerpt

# The score of the verdict and the key error.
KEY = 1.5
# Below this, a line is not worth its bytes under any budget.
LEAST = 0.07
_RANKS = ((KEY, VERDICT), (0.7, CAUSE), (0.4, EVIDENCE), (0.2, CONTEXT))
_MOST_PIECES = 1_200
_ERROR_WIDTH = 200
_TOKEN = lazy(r"[\w./-]+(?::\d+)?")


class Scores:
    """By index: `parents` must be shown with a line, `wide` lines state an error, `anchors` as in Piece."""

    def __init__(self, log: Excerpt) -> None:
        self._log = log
        self._scores: dict[int, float] = {}
        self._similar: dict[int, int] = {}
        self.parents: dict[int, int] = {}
        self.wide: set[int] = set()
        self.anchors = dict(log.anchors)

    def offer(self, index: int, score: float, similar: int = 0) -> None:
        """The highest offer for a line stands."""
        if score > self._scores.get(index, LEAST):
            self._scores[index] = score
        if similar:
            self._similar[index] = similar

    def pieces(self, capped: bool) -> list[Piece]:
        """One piece a line, and a wider one as well for a long line that states an error."""
        made: dict[int, Piece] = {}

        def piece_at(index: int, score: float) -> Piece:
            if index not in made:
                parent = self.parents.pop(index, None)
                made[index] = self._piece(index, score, _ERROR_WIDTH if index in self.wide else 0, capped)
                made[index].parent = None if parent is None else piece_at(parent, score)
            return made[index]

        wider = []
        for score, index in self._by_novelty():
            piece = piece_at(index, score)
            if index in self.wide and len(self._log.texts[index]) > _ERROR_WIDTH:
                wider.append(self._piece(index, min(score, 1) * 0.55, WIDE, capped))
                wider[-1].parent = piece
        return [*made.values(), *wider, *self._bridges(made)]

    def _bridges(self, made: dict[int, Piece]) -> list[Piece]:
        """A lone line between two that are shown reads better than its marker, given the bytes."""
        bridges = []
        for index, before in made.items():
            after, hole = made.get(index + 2), index + 1
            if (
                after
                and hole not in made
                and after.line - before.line == 2
                and len(self._log.texts[hole]) < 90
            ):
                weaker = min(before, after, key=lambda piece: piece.score)
                bridges.append(self._piece(hole, min(weaker.score, 0.6) * 0.4, 0, False))
                bridges[-1].parent = weaker
        return bridges

    def _piece(self, index: int, score: float, width: int, capped: bool) -> Piece:
        log = self._log
        return Piece(
            log.numbers[index],
            log.texts[index],
            next((rank for least, rank in _RANKS if score >= least), FILLER),
            score,
            part=log.parts.get(index, 0),
            width=width,
            anchor=self.anchors.get(index, 0),
            similar=self._similar.get(index, 0),
            capped=capped,
        )

    def _by_novelty(self) -> list[tuple[float, int]]:
        """Best first. A line pays for its length, and for each word that a better line has already said."""
        log = self._log
        words: set[str] = set()
        lines: set[str] = set()
        ranked = []
        for index, score in sorted(self._scores.items(), key=lambda item: (-item[1], item[0]))[:_MOST_PIECES]:
            body = log.bodies[index].strip()[:300]
            tokens = set(_TOKEN.findall(body))
            if score < KEY:
                new = len(tokens - words)
                score *= 0.2 if body in lines else 0.78 + 0.22 * new / len(tokens) if new else 0.55
                score *= min(1.0, (110 / (min(len(log.texts[index]), 220) + 20)) ** 0.3)
            words |= tokens
            lines.add(body)
            if score >= LEAST:
                ranked.append((score, index))
        return sorted(ranked, key=lambda item: (-item[0], item[1]))
