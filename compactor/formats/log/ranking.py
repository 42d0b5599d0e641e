"""Give every line that may be worth showing a score, and make pieces of the best."""

from __future__ import annotations

from collections import Counter

from compactor.formats.log.anatomy import weigh_lines
from compactor.formats.log.severity import LOGGED, PLAIN, WARNING, is_routine
from compactor.formats.log.steps import Step
from compactor.formats.log.templates import template
from compactor.model import CAUSE, CONTEXT, EVIDENCE, FILLER, VERDICT, WIDE, Piece
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from compactor.focus import Focus
    from compactor.formats.log.baseline import Baseline
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

# The lowest score of each rank. Below the last, a line is not worth its bytes under any budget.
_RANKS = ((1.2, VERDICT), (0.7, CAUSE), (0.4, EVIDENCE), (0.2, CONTEXT), (0.07, FILLER))
_KEY = 1.5
_MOST_INCIDENTS = 150
_MOST_PIECES = 1_500
_ERROR_WIDTH = 200
_TOKEN = lazy(r"[\w./-]+(?::\d+)?")
_DECORATION = ("##[endgroup]", "[Pipeline] ", "shell: /", "section_start:", "section_end:", "travis_")


class Ranking:
    def __init__(self, survey: Survey, baseline: Baseline | None) -> None:
        self._survey, self._log, self._baseline = survey, survey.log, baseline
        self._scores: dict[int, float] = {}
        self._parents: dict[int, int] = {}
        self._similar: dict[int, int] = {}
        self._wide: set[int] = set()
        self._anchors = dict(survey.log.anchors)
        self._weighed: set[int] = set()

    def offer(self, index: int, score: float, similar: int = 0) -> None:
        if score > self._scores.get(index, 0):
            self._scores[index] = score
        if similar:
            self._similar[index] = similar

    def explains(self, index: int) -> bool:
        """Whether the line belongs to an incident."""
        return index in self._weighed

    def add_incidents(self, incidents: list[Incident], key: Incident | None) -> None:
        ranked = sorted(incidents, key=lambda incident: -incident.weight)
        for incident in incidents:
            self._weighed.update(range(incident.start, incident.end))
        for nth, incident in enumerate(ranked[:_MOST_INCIDENTS]):
            # With many incidents, what each one says comes before the details of any but the first few.
            depth = 1.0 if nth < 2 else 0.72 + 0.28 * 0.8**nth
            root = incident.head if incident.titled or incident.message == incident.head else incident.message
            for index, worth in weigh_lines(self._survey, incident).items():
                core = index in (incident.head, incident.message, incident.where)
                self.offer(index, incident.weight * worth * (1 if core else depth))
                if index != root:
                    self._parents[index] = root
                if worth >= 0.75 and incident.severity > WARNING:
                    self._wide.add(index)
            if incident.heading is not None and incident.heading != root:
                self._parents[root] = incident.heading
            self.offer(incident.message, _KEY if incident is key else 0, incident.similar)
            if incident.weight >= 0.3:
                self._add_surroundings(incident)
        for incident in ranked[_MOST_INCIDENTS:_MOST_PIECES]:
            self.offer(incident.message, incident.weight * 0.8, incident.similar)

    def add_verdicts(self, passed: bool | None) -> None:
        weights = self._survey.job.weights
        counted: Counter[object] = Counter()
        for index, verdict in sorted(self._survey.marks.verdicts.items(), reverse=True):
            kind = (verdict.passed, verdict.tool, verdict.counts)
            nth = counted[kind]
            counted[kind] += 1
            score = 0.9 if verdict.tool or verdict.counts else 0.72
            if verdict.passed and passed is False:
                score = 0.42
            elif not nth and verdict.tool and not verdict.tool.drives and weights[index] == 1:
                score = _KEY
            self.offer(index, score * weights[index] * (0.85**nth if nth < 3 else 0.5 * 0.9**nth))
            self._wide.add(index)
            if weights[index] == 1 and not nth:
                self._fade(self._plain(range(index + 1, min(index + 12, len(self._log)))), 0.34, 0.75)

    def add_steps(self, incidents: list[Incident], passed: bool | None) -> None:
        job, log = self._survey.job, self._log
        for nth, step in enumerate(job.failed or [Step(0, len(log))]):
            share = 1 if nth < 4 else 0.5
            for position, mark in enumerate(reversed(step.marks)):
                if mark not in self._weighed or not position:
                    self.offer(mark, share * (0.6 * 0.9**position if position else _KEY))
                    self._wide.add(mark)
            best = max(
                (found.weight for found in incidents if step.start <= found.head <= step.anchor), default=0
            )
            # With no clear error in it, a step's last words and its script are all there is to go by.
            unexplained = best < 0.7 and passed is not True
            for position, index in enumerate(step.command):
                self.offer(
                    index, share * ((0.5 if unexplained else 0.3) * 0.9**position if position else 0.9)
                )
            before = self._plain(range(step.anchor - 1, max(step.start, step.anchor - 400) - 1, -1))
            self._fade(before, share * (0.8 if unexplained else 0.42), 0.95 if unexplained else 0.88)
            first = self._plain(range(step.start, min(step.anchor, step.start + 120)))
            self._fade(first, share * (0.36 if passed is not True else 0.2), 0.72)
        if job.title is not None:
            self.offer(job.title, 0.62)
        if job.failed:
            self._fade(self._plain(range(len(log) - 1, max(-1, len(log) - 6), -1)), 0.3, 0.7)

    def add_news(self) -> None:
        """Lines that the passing run lacks."""
        if self._baseline:
            holds, bodies = self._baseline.holds, self._log.bodies
            lines = self._plain(range(len(bodies) - 1, max(-1, len(bodies) - 20_000), -1))
            self._fade((index for index in lines if not holds(bodies[index])), 0.4, 0.97)

    def add_focus(self, focus: Focus) -> None:
        log = self._log
        matches = [(focus.score(text), index) for index, text in enumerate(log.texts)]
        best = max((score for score, _ in matches), default=0)
        seen: Counter[str] = Counter()
        for score, index in matches:
            if score >= max(0.5, best * 0.5):
                shape = template(log.bodies[index])
                alarming = log.severities.get(index, PLAIN) >= LOGGED
                value = (
                    (0.8 + 0.25 * score + 0.1 * alarming) * 0.7 ** seen[shape] * 0.98 ** min(seen.total(), 30)
                )
                seen[shape] += 1
                self.offer(index, value)
                self._wide.add(index)
                self._anchors[index] = focus.offset(log.texts[index])
                self._fade(
                    (near for near in (index + 1, index - 1, index + 2) if 0 <= near < len(log)),
                    value * 0.45,
                    0.8,
                )
        for _, first, last in focus.places:
            for index, number in enumerate(log.numbers):
                if first <= number <= last:
                    self.offer(index, 1.1)

    def pieces(self, capped: bool, least: float) -> list[Piece]:
        """One piece a line, and a wider one for a long line that states an error. None scores under `least`."""
        log = self._log
        made: dict[int, Piece] = {}

        def piece_at(index: int, score: float) -> Piece:
            if index not in made:
                parent = self._parents.pop(index, None)
                made[index] = self._piece(index, score, _ERROR_WIDTH if index in self._wide else 0, capped)
                made[index].parent = None if parent is None else piece_at(parent, score)
            return made[index]

        wider = []
        for score, index in self._by_novelty():
            if score < max(least, _RANKS[-1][0]):
                break
            piece = piece_at(index, score)
            if index in self._wide and len(log.texts[index]) > _ERROR_WIDTH:
                wider.append(self._piece(index, min(score, 1) * 0.5, WIDE, capped))
                wider[-1].parent = piece
        return [*made.values(), *wider]

    def _piece(self, index: int, score: float, width: int, capped: bool) -> Piece:
        log = self._log
        rank = next((rank for least, rank in _RANKS if score >= least), FILLER)
        return Piece(
            log.numbers[index],
            log.texts[index],
            rank,
            score,
            part=log.parts.get(index, 0),
            width=width,
            anchor=self._anchors.get(index, 0),
            similar=self._similar.get(index, 0),
            capped=capped,
        )

    def _by_novelty(self) -> list[tuple[float, int]]:
        """Best first. A line pays for its length, and for each word that a better line has already said."""
        log = self._log
        said: set[str] = set()
        lines: set[str] = set()
        ranked = []
        for index, score in sorted(self._scores.items(), key=lambda item: (-item[1], item[0]))[:_MOST_PIECES]:
            body = log.bodies[index].strip()[:400]
            if score < _KEY:
                tokens = set(_TOKEN.findall(body))
                new = len(tokens - said)
                score *= 0.15 if body in lines else 0.78 + 0.22 * new / len(tokens) if new else 0.55
                score *= min(1.0, (110 / (min(len(log.texts[index]), 220) + 20)) ** 0.3)
                score = min(score, _RANKS[0][0] - 0.01)
            said.update(_TOKEN.findall(body))
            lines.add(body)
            ranked.append((score, index))
        return sorted(ranked, key=lambda item: (-item[0], item[1]))

    def _add_surroundings(self, incident: Incident) -> None:
        """What follows an error often explains it, most of all after a colon. What precedes it, less often."""
        log = self._log
        lists = log.bodies[incident.end - 1].rstrip().endswith(":") or log.bodies[
            incident.head
        ].rstrip().endswith(":")
        after = self._plain(
            range(incident.end, min(incident.end + (30 if lists else 8), len(log))), adjacent=True
        )
        self._fade(after, incident.weight * (0.7 if lists else 0.5), 0.92 if lists else 0.78)
        before = self._plain(range(incident.start - 1, max(-1, incident.start - 7), -1), adjacent=True)
        self._fade(before, incident.weight * (0.2 if incident.titled else 0.4), 0.7)

    def _plain(self, indices: range, adjacent: bool = False) -> Iterable[int]:
        """Those lines that say something and belong to no incident. `adjacent` stops at the first that does."""
        log, survey = self._log, self._survey
        for index in indices:
            text = log.bodies[index].strip()
            taken = index in self._weighed or index in survey.stops or is_routine(text[:300])
            if adjacent and (taken or not log.follows(index + (indices.step < 0))):
                return
            background = (
                index in survey.marks.noise or index in survey.job.settings or index in survey.places.frames
            )
            if (
                not taken
                and not background
                and any(map(str.isalnum, text[:200]))
                and not text.startswith(_DECORATION)
            ):
                yield index

    def _fade(self, indices: Iterable[int], score: float, decay: float) -> None:
        """Offer lines at ever lower scores. One that resembles an earlier one is worth much less."""
        seen: Counter[str] = Counter()
        bodies, weights = self._log.bodies, self._survey.job.weights
        for index in indices:
            if score < _RANKS[-1][0]:
                return
            shape = template(bodies[index])
            repeats = seen[shape]
            seen[shape] += 1
            known = 0.6 if self._baseline and self._baseline.holds(bodies[index]) else 1
            self.offer(index, score * 0.4**repeats * known * max(weights[index], 0.5))
            score *= decay if repeats < 2 else 0.995
