"""Lines that belong to no incident. Many causes hold no error word: they are rare, and near a failure."""

from __future__ import annotations

from collections import Counter

from compactor.formats.log.ci_services import DECORATION
from compactor.formats.log.places import LIBRARY
from compactor.formats.log.scores import LEAST
from compactor.formats.log.severity import is_routine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from compactor.formats.log.baseline import Baseline
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.scores import Scores
    from compactor.formats.log.survey import Survey

_AS_STAR = bytes.maketrans(b"0123456789/\\_", b"*" * 13)
# From this many lines of one shape on, each is part of the log's routine.
_COMMON = 7
_CROWD = 40
_LONGEST_ISLAND = 4


class LooseLines:
    def __init__(
        self, survey: Survey, incidents: list[Incident], scores: Scores, baseline: Baseline | None
    ) -> None:
        self._survey, self._scores, self._baseline = survey, scores, baseline
        self.taken: set[int] = set(survey.stops)
        for incident in incidents:
            self.taken.update(range(incident.start, incident.end))
        # Passing one of these means leaving the matter at hand.
        self._weighty = {found.head for found in incidents if found.weight >= 0.4} | set(
            survey.marks.verdicts
        )
        self._shapes: dict[int, bytes] = {}
        self._counts: Counter[bytes] = Counter()
        self._counted: set[int] = set()

    def fade(self, indices: Iterable[int], score: float, decay: float, listed: bool = False) -> None:
        """Offer lines at ever lower scores. Routine ones are worth little and are passed over cheaply,
        unless they are `listed`: named by the line before them."""
        weights = self._survey.job.weights
        seen: Counter[bytes] = Counter()
        for index in indices:
            if score < LEAST:
                return
            if not self._is_loose(index):
                score *= decay if index in self._weighty else 0.999
                continue
            shape = self._shape(index)
            common = not listed and self._is_common(index)
            value = score * (0.6 * 0.5 ** seen[shape] if common else 0.9 ** seen[shape])
            if self._baseline and self._baseline.holds(self._survey.log.bodies[index]):
                value *= 0.6
            self._scores.offer(index, value * weights[index])
            score *= 0.995 if common and seen[shape] else decay
            seen[shape] += 1

    def add_surroundings(self, incident: Incident) -> None:
        """What follows an error often explains it, most of all after a colon. What precedes it, seldom."""
        log = self._survey.log
        lists = any(log.bodies[index].rstrip().endswith(":") for index in (incident.head, incident.end - 1))
        after = self._adjacent(range(incident.end, min(incident.end + 40, len(log))))
        self.fade(after, incident.weight * (0.72 if lists else 0.5), 0.93 if lists else 0.82, lists)
        before = self._adjacent(range(incident.start - 1, max(-1, incident.start - 10), -1))
        self.fade(before, incident.weight * (0.2 if incident.titled else 0.42), 0.8)

    def add_islands(self, indices: range, score: float) -> None:
        """A few lines that break a long row of routine ones, as a conflict does among merged files."""
        island: list[int] = []
        row = 0
        for index in indices:
            if not self._survey.log.bodies[index].strip():
                continue
            if not self._is_common(index) and self._is_loose(index):
                island.append(index)
                continue
            if island and row >= 3 and len(island) <= _LONGEST_ISLAND:
                self.fade(island, score, 0.9)
            row = 0 if index in self.taken else 1 if island else row + 1
            island = []

    def _adjacent(self, indices: range) -> Iterable[int]:
        log = self._survey.log
        for index in indices:
            reachable = log.follows(index + (indices.step < 0))
            if not reachable or index in self.taken or is_routine(log.bodies[index].strip()[:200]):
                return
            yield index

    def _is_loose(self, index: int) -> bool:
        survey = self._survey
        if index in self.taken or index in survey.marks.noise or index in survey.job.settings:
            return False
        if index in survey.places.diagnostics and survey.places.owner(index) == LIBRARY:
            return False
        text = survey.log.bodies[index].strip()[:200]
        return any(map(str.isalnum, text)) and not text.startswith(DECORATION) and not is_routine(text)

    def _is_common(self, index: int) -> bool:
        """Shapes are counted a stretch at a time, since most of a log is never looked at."""
        for stretch in range(index // _CROWD - 1, index // _CROWD + 2):
            if stretch not in self._counted:
                self._counted.add(stretch)
                lines = range(max(0, stretch * _CROWD), min((stretch + 1) * _CROWD, len(self._survey.log)))
                self._counts.update(map(self._shape, lines))
        return self._counts[self._shape(index)] >= _COMMON

    def _shape(self, index: int) -> bytes:
        """The line's first plain words, which outlast its numbers, names and paths."""
        shape = self._shapes.get(index)
        if shape is None:
            words = self._survey.log.bodies[index][:120].encode().translate(_AS_STAR).split()
            shape = self._shapes[index] = b" ".join([word for word in words if b"*" not in word][:2])
        return shape
