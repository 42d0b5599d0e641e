"""How likely one incident is to be the cause, by its kind and by its place in the log."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from compactor.formats.log.ci_services import RUNNER_ERROR
from compactor.formats.log.severity import ERROR, FATAL, LOGGED, SUSPECT, WARNING
from compactor.formats.log.words import EXHAUSTION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

_STRENGTHS = {WARNING: 0.2, SUSPECT: 0.42, LOGGED: 0.66, ERROR: 0.85, FATAL: 1.1}
_FAILED_TEST_SIGNS = ("Assertion", "ComparisonFailure", "[FAIL", "FAIL:", "FAIL [", "FAILED", "Failure [")
_PASS_MARKS = ("PASSED", "✓ ", "✔ ", "√ ", "ok ", "--- PASS", "[       OK ]")
# A verdict within this many lines is about the same test.
_SOON = 12


class Suspicion:
    """Call it with an incident. `anchors` are the indices at which the log's failures end."""

    def __init__(self, survey: Survey) -> None:
        self._survey, self._log = survey, survey.log
        self.anchors = sorted(step.anchor for step in survey.job.failed) or [len(survey.log)]
        self._verdicts = sorted(index for index, found in survey.marks.verdicts.items() if found.counts)
        self._passes = [index for index in self._verdicts if survey.marks.verdicts[index].passed]

    def __call__(self, incident: Incident) -> float:
        log, head = self._log, incident.head
        anchor = self.anchors[min(bisect_left(self.anchors, head), len(self.anchors) - 1)]
        distance = abs(log.numbers[min(anchor, len(log) - 1)] - log.numbers[incident.end - 1])
        # A vague line counts for its nearness to the failure. A clear one counts anywhere.
        floor = 0.6 if incident.severity == SUSPECT and not incident.is_diff else 0.85
        nearness = floor + (1 - floor) * 60 / (60 + distance)
        return (
            self._strength(incident)
            * self._survey.job.weights[head]
            * nearness
            * self._sequel(incident, anchor)
        )

    def _strength(self, incident: Incident) -> float:
        has_details = incident.end > incident.head + 1
        if incident.titled:
            # A title with nothing under it is an entry in a list of results; the details come elsewhere.
            return 1.0 if has_details else 0.7
        if incident.is_diff:  # as from a formatter, or a check that generated files are current
            return 0.8
        strength = _STRENGTHS[incident.severity]
        if incident.severity in (LOGGED, ERROR) and has_details and self._is_failed_test(incident):
            return 1.0
        lone_place = incident.severity == SUSPECT and incident.end <= incident.head + 2
        if incident.has_stack and incident.severity > WARNING and not lone_place:
            # A stack that never enters the workspace is more often some tool's own noise.
            return max(strength, _STRENGTHS[ERROR] if incident.chain else 0.78) * (
                1 if incident.where else 0.9
            )
        return 0.95 if incident.located and incident.severity == ERROR else strength

    def _sequel(self, incident: Incident, anchor: int) -> float:
        """The factor for what came next: an error that the run outlived is seldom the cause."""
        log, head = self._log, incident.head
        if head > anchor:
            return 0.6
        if head == anchor and log.texts[head].startswith(RUNNER_ERROR) and incident.severity == LOGGED:
            return 1.4  # the error with which an action gave up
        if incident.titled or incident.severity == WARNING:
            return 1
        if any(sign in log.bodies[head][:300].lower() for sign in EXHAUSTION):
            return 1.3
        return (0.55 if self._test_passed(incident) else 1) * self._run_sequel(incident, anchor)

    def _run_sequel(self, incident: Incident, anchor: int) -> float:
        verdicts, head = self._survey.marks.verdicts, incident.head
        position = bisect_right(self._verdicts, head)
        following = self._verdicts[position] if position < len(self._verdicts) else anchor
        previous = verdicts[self._verdicts[position - 1]] if position else None
        if incident.severity == FATAL and following - incident.end > _SOON:
            return 1  # only a test that expects a crash outlives it
        if previous and not previous.passed and head - previous.index <= _SOON:
            return 1  # a runner may print a failed test's stderr after its result
        last_word = incident.severity >= ERROR and following == incident.end == anchor - 1
        if following < anchor and verdicts[following].passed and not last_word:
            return 0.8 if incident.located else 0.45
        return 0.85 if bisect_right(self._passes, head) < bisect_left(self._passes, anchor) else 1

    def _test_passed(self, incident: Incident) -> bool:
        """A test that provokes an error prints it, and is then reported as passed."""
        printed = incident.has_stack or incident.severity == LOGGED
        if not printed or incident.located or self._is_failed_test(incident):
            return False
        after = (body.strip() for body in self._log.bodies[incident.end : incident.end + 3])
        result = next(filter(None, after), "")
        return result.startswith(_PASS_MARKS) or result == "ok"

    def _is_failed_test(self, incident: Incident) -> bool:
        said = self._log.bodies[incident.head][:100] + self._log.bodies[incident.message][:100]
        return any(sign in said for sign in _FAILED_TEST_SIGNS)
