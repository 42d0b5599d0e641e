"""What a log comes to: its incidents by weight, its outcome, and its key error."""

from __future__ import annotations

from compactor.formats.log.ci_services import without_passed_steps
from compactor.formats.log.excerpt import Excerpt
from compactor.formats.log.grouping import weigh_incidents
from compactor.formats.log.incidents import find_incidents
from compactor.formats.log.service import Census, looks_like_service
from compactor.formats.log.severity import LOGGED, ROUTINE, SUSPECT
from compactor.formats.log.skim import Skim
from compactor.formats.log.survey import Survey
from compactor.formats.log.verdict import verdict
from compactor.outcome import outcome

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.baseline import Baseline
    from compactor.formats.log.incidents import Incident
    from compactor.options import Options
    from compactor.reading.stream import Stream


class Findings:
    """Constructing one reads the stream to its end.

    census   for a service's log only
    capped   a count of similar lines may be short
    verdict  what the log itself says; `passed` also weighs the exit code, and decides what is worth showing
    key      the incident to name in the summary
    """

    def __init__(self, stream: Stream, options: Options) -> None:
        census = Census(stream.sample) if looks_like_service(stream.sample) else None
        skim = Skim(stream, options, census)
        self.lines = stream.line_count
        templates = census.notable(self.lines) if census else []
        skim.include((template.number, template.raw) for template, _ in templates)
        runs = skim.runs if options.focus else without_passed_steps(skim.runs)
        self.survey = survey = Survey(Excerpt(runs, stream.sample.stamp, census is not None), options)
        if survey.job.service or any(found.tool for found in survey.marks.verdicts.values()):
            census, templates = None, []
        self.census, self.templates = census, templates
        self.capped = skim.capped or bool(census and census.capped)

        self.incidents = find_incidents(survey)
        self.baseline = _baseline(options)
        weigh_incidents(survey, self.incidents, skim.repeats, self.baseline)
        self.verdict = verdict(survey, self.incidents, is_service=census is not None)
        self.passed = outcome(stream.source, self.verdict, "log")
        if self.passed and self.verdict is None and any(found.severity >= LOGGED for found in self.incidents):
            self.passed = None  # a program that exits cleanly may still have logged the fault being sought
        self.key = None if self.passed else self._key_incident()

    @property
    def is_traceback(self) -> bool:
        served_on = self.census and self.passed is not False
        return bool(self.key and self.key.has_stack and not self._has_runner() and not served_on)

    @property
    def is_log(self) -> bool:
        """Text can hold an error line too. A log has more to show for itself."""
        severities = self.survey.log.severities.values()
        if self.census or self.verdict is not None or self._has_runner() or self.survey.marks.starts:
            return True
        if ROUTINE in severities or any(found.has_stack or found.located for found in self.incidents):
            return True
        return sum(level != SUSPECT for level in severities) >= 3

    def _has_runner(self) -> bool:
        marks = self.survey.marks
        return bool(self.survey.job.service or marks.sections) or any(
            found.counts for found in marks.verdicts.values()
        )

    def _key_incident(self) -> Incident | None:
        """A wrong guess in the summary misleads, so a doubtful one is not named."""
        least = SUSPECT if self.passed is False or self.census else LOGGED
        candidates = [found for found in self.incidents if found.severity >= least and not found.in_baseline]
        best = max(candidates, key=_claim, default=None)
        return best if best and best.weight >= (0.25 if self.census else 0.4) else None


def _claim(incident: Incident) -> float:
    """An error that says where it happened tells more than a line that only says that something failed."""
    return incident.weight * (1 if incident.where is None and not incident.chain else 1.15)


def _baseline(options: Options) -> Baseline | None:
    if not options.baseline:
        return None
    from compactor.formats.log.baseline import Baseline

    return Baseline(options.baseline())
