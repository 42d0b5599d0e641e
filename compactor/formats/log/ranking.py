"""Score a log's lines: its incidents, its verdicts, its steps, and what the reader asked for."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter

from compactor.formats.log.anatomy import weigh_lines
from compactor.formats.log.loose_lines import LooseLines
from compactor.formats.log.scores import KEY, Scores
from compactor.formats.log.severity import FATAL, LOGGED, PLAIN, SUSPECT, WARNING, logged_level
from compactor.formats.log.stacks import companion
from compactor.formats.log.steps import Step, last_prompt
from compactor.formats.log.templates import family, message, template

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.focus import Focus
    from compactor.formats.log.findings import Findings
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.service import Template
    from compactor.model import Piece

_IN_FULL = 60
_IN_ONE_LINE = 800
# An incident of this weight is cause enough for a failure.
_CLEAR = 0.7
_LAST_WORDS = 8
_NEAR = 60
_FAR = 400
_FARTHEST = 1_500


def rank_lines(found: Findings, focus: Focus | None) -> list[Piece]:
    ranking = _Ranking(found)
    ranking.add_incidents(found.key)
    ranking.add_verdicts()
    ranking.add_fatal_lines()
    if found.census and found.passed is not False:
        ranking.add_service()
    else:
        ranking.add_steps()
    ranking.add_news()
    ranking.add_templates(found.templates)
    if focus:
        ranking.add_focus(focus)
    return ranking.scores.pieces(found.capped)


def _worth_showing(found: Findings) -> list[Incident]:
    """Heaviest first. With the cause in hand, far-off hints and what passed steps printed are left out."""
    incidents, key, weights = found.incidents, found.key, found.survey.job.weights
    if key and key.weight >= _CLEAR and key.where is not None:
        incidents = [other for other in incidents if weights[other.head] > 0.5 or other is key]
        hints = {other for other in incidents if other.severity == SUSPECT and not other.located}
        incidents = [other for other in incidents if other not in hints or other.weight > 0.3]
    return sorted(incidents, key=lambda incident: -incident.weight)


class _Ranking:
    """Of a passing run, little more than its verdict and its warnings is offered."""

    def __init__(self, found: Findings) -> None:
        self._survey, self._log = found.survey, found.survey.log
        self._baseline, self._passed = found.baseline, found.passed
        self._incidents = _worth_showing(found)
        self.scores = Scores(self._log)
        self._loose = LooseLines(found.survey, found.incidents, self.scores, found.baseline)

    def add_incidents(self, key: Incident | None) -> None:
        in_full = 0 if self._passed else _IN_FULL
        for nth, incident in enumerate(self._incidents[:in_full]):
            # Among many incidents, what each one says comes before the details of all but the first few.
            self._add_in_full(incident, 1.0 if nth < 2 else 0.72 + 0.28 * 0.8**nth)
        for incident in self._incidents[in_full:_IN_ONE_LINE]:
            score = incident.weight * 0.8
            if self._passed:  # squared, so that a warning's repeats fall away
                score = incident.weight**2 * 10 if incident.severity == WARNING else min(score, 1) * 0.15
            self.scores.offer(incident.message, score, incident.similar)
        if key:
            self.scores.offer(key.message, KEY)
            prompt = last_prompt(self._log, max(0, key.start - _FARTHEST), key.start)
            if prompt is not None:
                self.scores.offer(prompt, 0.6 * self._survey.job.weights[prompt])

    def add_verdicts(self) -> None:
        weights = self._survey.job.weights
        counted: Counter[object] = Counter()
        keyed = bool(self._survey.job.failed)
        verdicts = self._survey.marks.verdicts
        kinds = {
            index: (found.passed, found.tool, found.counts, weights[index])
            for index, found in verdicts.items()
        }
        totals = Counter(kinds.values())
        for index, verdict in sorted(verdicts.items(), reverse=True):
            kind = kinds[index]
            nth = counted[kind]
            counted[kind] += 1
            score = 0.9 if verdict.tool or verdict.counts else 0.72
            if verdict.passed and self._passed is False:
                score = 0.42 * 0.4**nth
            elif not nth and verdict.tool and weights[index] == 1 and not (verdict.tool.drives and keyed):
                score, keyed = KEY, True
            # The last verdicts sum up, and the first one names what failed first.
            share = 0.85**nth if nth < 3 else 0.6 if nth == totals[kind] - 1 else 0.5 * 0.9**nth
            self.scores.offer(index, score * weights[index] * share)
            self.scores.wide.add(index)
            if nth < 2 and score > 0.5:
                self._loose.fade(range(index + 1, min(index + 8, len(self._log))), 0.34, 0.75)
            if not nth and self._passed:  # totals often stand just above the word
                self._loose.fade(range(index - 1, max(-1, index - 3), -1), 0.3, 0.7)
            if nth < 3 and not verdict.passed and not verdict.tool:
                # An unknown tool's failures stand above its totals, in a form that we may not know.
                self._loose.fade(range(index - 1, max(-1, index - _FAR), -1), 0.55 * 0.8**nth, 0.96)

    def add_fatal_lines(self) -> None:
        """A rare line that calls itself fatal is never background."""
        kinds: dict[str, list[int]] = {}
        for index, level in self._log.severities.items():
            if level == FATAL and logged_level(self._log.bodies[index].strip()) == FATAL:
                kinds.setdefault(family(message(self._log.bodies[index])), []).append(index)
        hidden = self._survey.dropped | self._survey.job.settings
        rare = [lines[0] for lines in kinds.values() if len(lines) <= 2 and lines[0] not in hidden]
        for nth, index in enumerate(rare):
            self.scores.offer(index, (0.5 if self._passed else 1.4) * 0.7**nth)
            self.scores.wide.add(index)

    def add_steps(self) -> None:
        job, log = self._survey.job, self._log
        for nth, step in enumerate(job.failed[:_IN_FULL] or [Step(0, len(log))]):
            self._add_step(step, 1 if nth < 3 else 0.6 * 0.95**nth)
        if job.title is not None:
            self.scores.offer(job.title, 0.62)

    def add_service(self) -> None:
        """An example of each of a service's errors, the rarest first, and its first and last lines."""
        examples = [found for found in self._incidents if found.similar or found.weight > 0.24]
        examples.sort(key=lambda found: (-min(found.severity, LOGGED), found.similar))
        for nth, incident in enumerate(examples):
            self.scores.offer(incident.message, 0.65 * 0.95**nth, incident.similar)
        lines = range(len(self._log))
        self._loose.fade(lines[:4], 0.4, 0.6)
        self._loose.fade(lines[:-7:-1], 0.5, 0.6)

    def add_news(self) -> None:
        """Lines that the passing run lacks."""
        if self._baseline and not self._passed:
            holds, bodies = self._baseline.holds, self._log.bodies
            lines = range(len(bodies) - 1, max(-1, len(bodies) - 20_000), -1)
            self._loose.fade((index for index in lines if not holds(bodies[index])), 0.5, 0.97)

    def add_templates(self, templates: list[tuple[Template, float]]) -> None:
        for kind, score in templates:
            index = bisect_left(self._log.numbers, kind.number)
            if index not in self._loose.taken:
                self.scores.offer(index, score, kind.count - 1)

    def add_focus(self, focus: Focus) -> None:
        log = self._log
        matches = [(focus.score(text), index) for index, text in enumerate(log.texts)]
        least = max(0.5, max(matches)[0] * 0.5)
        # Errors first, so that of a thousand matches the one that failed is shown.
        matches.sort(key=lambda match: (-match[0], log.severities.get(match[1], PLAIN) < LOGGED))
        seen: Counter[str] = Counter()
        for nth, (score, index) in enumerate(matches[:_IN_ONE_LINE]):
            if score < least:
                break
            shape = template(log.bodies[index])
            value = (0.85 + 0.3 * score) * 0.7 ** seen[shape] * 0.98 ** min(nth, 30)
            seen[shape] += 1
            self.scores.offer(index, value)
            self.scores.wide.add(index)
            self.scores.anchors[index] = focus.offset(log.texts[index])
            for near, share in ((index + 1, 0.45), (index - 1, 0.35), (index + 2, 0.3)):
                if 0 <= near < len(log) and log.bodies[near].strip():
                    self.scores.offer(near, value * share)
        for _, first, last in focus.places:
            for index, number in enumerate(log.numbers):
                if first <= number <= last:
                    self.scores.offer(index, 1.1)

    def _add_in_full(self, incident: Incident, depth: float) -> None:
        scores = self.scores
        root = incident.head if incident.titled else incident.message
        core = (incident.head, incident.message, incident.where)
        for index, worth in weigh_lines(self._survey, incident).items():
            scores.offer(index, incident.weight * worth * (1 if index in core else depth))
            if index != root:
                scores.parents[index] = root
            if worth >= 0.75 and incident.severity > WARNING:
                scores.wide.add(index)
        for frame in self._survey.places.frames.intersection(range(incident.start, incident.end)):
            line = companion(self._survey, frame)
            if line in scores.parents and line not in core and line not in self._survey.places.frames:
                scores.parents[line] = frame
        if incident.heading is not None:
            scores.parents[root] = incident.heading
        if incident.start - 1 in self._survey.marks.ends and self._is_telling(incident.start - 1):
            scores.offer(incident.start - 1, incident.weight * 0.55)  # the banner over a list of failures
        scores.offer(incident.message, 0, incident.similar)
        if incident.weight >= 0.3:
            self._loose.add_surroundings(incident)

    def _is_telling(self, index: int) -> bool:
        survey = self._survey
        unwanted = (
            index in survey.places.frames or index in survey.marks.noise or index in survey.job.settings
        )
        return not unwanted and any(map(str.isalpha, self._log.bodies[index][:200]))

    def _add_step(self, step: Step, share: float) -> None:
        for position, mark in enumerate(reversed(step.marks)):
            self.scores.offer(mark, share * (0.7 * 0.9**position if position else KEY))
            self.scores.wide.add(mark)
        before = range(step.anchor - 1, max(step.start, step.anchor - _FARTHEST) - 1, -1)
        if self._passed:
            self._loose.fade(before[:6], 0.25, 0.7)
            return
        inside = [found for found in self._incidents if step.start <= found.head < step.anchor]
        # With no clear error in it, a step's warnings, last words and script are all there is to go by.
        explained = any(found.weight >= (_CLEAR * 0.8 if found.similar else _CLEAR) for found in inside[:3])
        if not explained:
            for incident in inside[:_IN_FULL]:
                if incident.severity == WARNING and not incident.in_baseline:
                    incident.weight *= 3
                    self._add_in_full(incident, 0.7)
        for position, index in enumerate(step.command):
            script = (0.3 if explained else 0.5) * 0.9**position
            self.scores.offer(index, share * (script if position else 0.9))
        placed = explained and inside[0].where is not None
        if placed:
            self._loose.fade(before[:_NEAR], share * 0.42, 0.91)
        else:
            # A step's last words are worth hearing even where they repeat what it said before.
            for nth, index in enumerate(before[:_LAST_WORDS]):
                if index in self._loose.taken and self._is_telling(index):
                    self.scores.offer(index, share * 0.3 * 0.9**nth)
            before = before[:_FAR] if explained else before
            self._loose.fade(before, share * (0.45 if explained else 0.8), 0.93 if explained else 0.95)
            self._loose.add_islands(before[::-1], share * (0.2 if explained else 0.4))
        self._loose.fade(range(step.start, min(step.anchor, step.start + 120)), share * 0.36, 0.72)
