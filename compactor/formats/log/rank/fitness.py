"""Give a cause one chance from both readers, and weigh how fit it is to be named first."""

from __future__ import annotations

from bisect import bisect_left
from math import log

from compactor.formats.log.parse.finding_record import (
    DIAGNOSTIC,
    DIFF,
    MESSAGE,
    STACK,
    TEST,
    LogFinding,
)
from compactor.formats.log.parse.grouping import Cause
from compactor.formats.log.parse.results import failures_in, gives_no_reason, is_notice, is_unexpected_result
from compactor.formats.log.parse.severity import is_routine
from compactor.formats.log.parse.stacks import leaves_the_script
from compactor.formats.log.parse.steps import FOREGROUND
from compactor.formats.log.rank.discounts import MANY_ALIKE, MANY_OF_A_FAMILY, is_in_a_passing_run, lines_like
from compactor.formats.log.rank.line_model import gaps
from compactor.formats.log.rank.totals import step_of
from compactor.formats.log.scan.alarm_words import CAUSES
from compactor.formats.log.scan.levels import ERROR, FATAL, LOGGED, PLAIN, SUSPECT
from compactor.formats.log.scan.messages import TIMING, is_mostly_figures, message, says_something
from compactor.matching.patterns import lazy
from compactor.model import Frozen
from compactor.project_files.paths import is_test

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from compactor.formats.log.parse.parse import Parse

LIKELY = 0.5
# A cause with less is neither named in the summary nor listed among the findings, unless it is the best.
PLAUSIBLE = 0.15
_NO_CHANCE = 0.0005
# The model expects little of an error that much else follows, even where nothing speaks against it.
_LEAST_OF_AN_ERROR = 0.02
_MOST_LOOSE_LINES = 6
_LONG_STRETCH = 20
_MOST_PRINTS_OF_A_FAILURE = 5
_WARNINGS_AS_ERRORS = lazy(
    r"(?i)warnings? (?:being )?(?:treated )?as errors?|too many warnings|max.warnings|\d violations?"
)
# What is added to a cause's log-odds in the choice of the one to name first. Most are rounded
# from a conditional logistic regression on the corpus. The others were set by reading first lines.
FITNESS = {
    "a runner's failed test": 3.5,
    "a failed test": 2.2,
    "a diagnostic": 2.5,
    "a warning, where warnings fail the run": 4.0,
    "the service or the runner gives it as the reason": 1.5,
    "an error with a place": 1.5,
    "an error with a stack": 1.3,
    "a crash, where no verdict tells of a failure": 2.0,
    "an exception or a crash": 0.6,
    "the last word before a notice": 1.2,
    "printed more than once": 0.6,
    "a diff": 1.0,
    "a well-known cause": 0.6,
    "advice": -0.5,
    "after a failing verdict": -0.6,
    "a tool's verdict": -0.9,
    "one of many like lines": -1.5,
    "mostly figures": -1.5,
    "only a word of trouble": -0.7,
    "no word of trouble": -1.2,
    "no word of trouble, beside a clear error": -1.0,
    "a warning": -0.7,
    "a setting, or data": -1.5,
    "printed over and over": -1.5,
    "printed far more often than anything failed": -2.5,
    "in a step that did not fail": -1.5,
    "in a command before any that failed": -1.0,
    "in a later failed step": -2.0,
    "tests passed after it, before anything failed": -1.5,
    "in a run that passed": -4.0,
    "does not stand": -4.0,
    "the run went on after it": -9.0,
    "gives no reason": -1.8,
    "only a notice that something failed": -3.2,
}
_LEAST_CHANCES = {
    "a runner's failed test": PLAUSIBLE,
    "a failed test": PLAUSIBLE / 2,
    "a diff": PLAUSIBLE / 5,
    "a warning, where warnings fail the run": PLAUSIBLE,
    "the last word before a notice": PLAUSIBLE / 10,
}
UNFIT = frozenset(
    {
        "only a notice that something failed",
        "in a step that did not fail",
        "does not stand",
        "in a run that passed",
        "printed over and over",
    }
)
SETTING = lazy(r"\W*[\w.-]+(?:=|: [{\[])")
ACTIVITY = lazy(r"[A-Za-z]{3,20}ing ")
ADVICE = lazy(
    r"(?:\w+: )?(?:[Pp]lease|If |See|Try|Refer|Look|Run|Use|For more|You (?:can|may))\b|\d\. [a-z]+ "
)


class RankedCause(Frozen):
    """A cause, shown by its `example`.

    reason       why its chance is not simply that of its likeliest line, if it is not
    traits       those of `FITNESS` that it has
    is_itemised  each member is a thing of its own to fix, as against one more print of an error
    is_loose     the parser made no finding of it
    adds_up      the parser found as many failed tests as its runner counts
    """

    cause: Cause
    example: LogFinding
    chance: float
    fitness: float
    traits: tuple[str, ...]
    reason: str = ""
    is_itemised: bool = False
    is_loose: bool = False
    adds_up: bool = False

    @property
    def is_surely_an_item(self) -> bool:
        """A failed test that no runner has marked may be only a line that looks like one."""
        found = self.example
        return (
            self.is_itemised and not found.is_bare and (found.kind != TEST or found.is_marked or self.adds_up)
        )

    @property
    def gives_no_reason(self) -> bool:
        return "gives no reason" in self.traits or "only a notice that something failed" in self.traits

    @property
    def is_a_refrain(self) -> bool:
        return "one of many like lines" in self.traits

    @property
    def is_a_guess(self) -> bool:
        """Nothing in the line says that it is an error, and the model is not sure of it."""
        return self.is_loose and self.example.severity < SUSPECT and self.chance < PLAUSIBLE


class Judge:
    def __init__(
        self,
        parse: Parse,
        chances: Mapping[int, float],
        excused: Collection[LogFinding],
        floods: Collection[LogFinding],
    ) -> None:
        self._parse, self._structure, self._chances, self._excused = parse, parse.structure, chances, excused
        self._floods = floods
        # The trees see only a few lines of each template, which then stand for the others.
        self._by_template = {
            parse.scan.words.templates[index]: chances[index]
            for index in sorted(chances, key=chances.__getitem__, reverse=True)
        }
        structure = parse.structure
        alarms = (index for index, level in structure.severities.items() if level >= SUSPECT)
        loose = [index for index in alarms if index in chances and index not in structure.places.diagnostics]
        notices = {at for at in loose if is_notice(text := structure.content(at)) or gives_no_reason(text)}
        errors = [found for found in parse.findings if found.severity >= LOGGED and found.head not in notices]
        own = (found.head for found in errors if structure.steps.zones[found.head] == FOREGROUND)
        self._errors = [index for index in own if not is_in_a_passing_run(parse, index)]
        self._failing = sorted(index for index, one in structure.marks.verdicts.items() if not one.passed)
        self._ends = sorted({*self._failing, *(found.head for found in errors if found.severity == FATAL)})
        self._test_count = sum(found.kind == TEST for found in parse.findings)
        self._reasons = structure.marks.aborted.union(*(step.marks for step in structure.steps.failed))
        exits = (index for index in self._failing if structure.marks.verdicts[index].is_exit)
        self._last_words = {
            at - 1
            for at in notices.union(exits, structure.marks.usages)
            if at and lines_like(parse, at - 1) <= MANY_ALIKE
        } - notices
        # What a notice announces is only the name of what failed.
        self._last_words -= {index + 1 for index in notices if structure.content(index).endswith(":")}
        ending = (
            () if any(found.kind in (TEST, DIAGNOSTIC) for found in errors) else (*self._failing, *notices)
        )
        blaming = (index for index in ending if _WARNINGS_AS_ERRORS.search(structure.content(index)))
        self._strict_commands = set(map(structure.commands.start_of, blaming))

    def ranked(self, cause: Cause) -> RankedCause:
        standing = [found for found in cause.members if found not in self._excused] or list(cause.members)
        scored = [found for found in standing if found.head in self._chances or found.end > found.start + 1]
        chances = {found: self._chance(found) for found in scored or standing[:1]}
        example = max(chances, key=chances.__getitem__)
        chance = chances[example]
        if example.kind in (TEST, DIAGNOSTIC):  # the later ones may follow from the first
            step = step_of(self._parse, example.head)
            example = min(
                (found for found in standing if step_of(self._parse, found.head) == step),
                key=lambda found: (
                    found.kind == DIAGNOSTIC and bool(found.rule) and _is_in_tests(found),
                    bool(found.wrapped),
                    not found.place,
                ),
            )
        traits = self._traits(cause, example)
        if "does not stand" not in traits and (
            example.is_marked or "in a step that did not fail" not in traits
        ):
            chance = max([chance, *(_LEAST_CHANCES.get(trait, 0) for trait in traits)])
        if example.severity >= ERROR and UNFIT.isdisjoint(traits) and "gives no reason" not in traits:
            chance = max(chance, _LEAST_OF_AN_ERROR)
        fitness = log(chance / (1 - chance)) + sum(map(FITNESS.__getitem__, traits))
        adds_up = example.kind == TEST and self._stated_after(example) == self._test_count
        return RankedCause(
            cause=cause, example=example, chance=chance, fitness=fitness, traits=traits, adds_up=adds_up
        )

    def loose_causes(self) -> list[Cause]:
        """The model's best lines that lie in no finding."""
        structure = self._structure
        # A build tool's verdict may be all that it says of the cause.
        telling = {
            index
            for index, one in structure.marks.verdicts.items()
            if one.quote and one.tool and one.tool.drives
        }
        telling |= {mark for step in structure.steps.failed if not step.exit_code for mark in step.marks}
        unfit = (
            structure.stops - telling,
            structure.ignored,
            structure.places.frames,
            structure.marks.noise,
            structure.marks.excused,
        )
        causes: list[Cause] = []
        for index in sorted(
            self._chances, key=lambda index: -self._chances[index] - PLAUSIBLE * (index in self._last_words)
        ):
            text = structure.content(index)
            is_taken = self._parse.finding_at(index) or any(index in lines for lines in unfit)
            if (
                not is_taken
                and says_something(text)
                and (index in telling or not text.startswith(("$ ", *structure.steps.decoration)))
            ):
                found = LogFinding(
                    kind=MESSAGE,
                    severity=max(PLAIN, structure.severity(index)),
                    start=index,
                    head=index,
                    end=index + 1,
                    message=(index,),
                    said=message(text),
                )
                causes.append(Cause(members=(found,), count=1))
            if len(causes) == _MOST_LOOSE_LINES:
                break
        return causes

    def _chance(self, found: LogFinding) -> float:
        lines = (found.head, *found.message, *found.title, *found.compared[:2], found.recap or found.head)
        lines += tuple(range(found.start, found.head)) if found.kind == DIFF else ()
        alike = self._by_template.get(self._parse.scan.words.templates[found.message[0]], _NO_CHANCE)
        return max(self._chances.get(index, alike if index == found.message[0] else 0) for index in lines)

    def _is_under_tests(self, found: LogFinding) -> bool:
        """Tests may run a compiler on faulty code. Then the next verdict is their runner's."""
        verdicts = self._structure.marks.verdicts
        later = (verdicts[index].tool for index in self._failing[bisect_left(self._failing, found.head) :])
        return next((tool.counts_tests for tool in later if tool), False)

    def _is_counted(self, found: LogFinding) -> bool:
        """Whether the next failing verdict is one on tests."""
        later = self._failing[bisect_left(self._failing, found.head) :][:1]
        return any("test" in self._structure.marks.verdicts[index].quote for index in later)

    def _stated_after(self, found: LogFinding) -> int:
        """How many failures the next failing verdict counts; 0 if it gives no number."""
        later = self._failing[bisect_left(self._failing, found.head) :][:1]
        return sum(failures_in(self._structure.marks.verdicts[index].quote) for index in later)

    def _precedes_failing_commands(self, found: LogFinding) -> bool:
        """Whether the script went on after it, up to a command with a failing verdict or a crash."""
        start_of, verdicts = self._structure.commands.start_of, self._structure.marks.verdicts
        nth = bisect_left(self._ends, start_of(found.head))
        if nth == len(self._ends) or start_of(self._ends[nth]) <= found.head:
            return False
        return not (self._ends[nth] in verdicts and verdicts[self._ends[nth]].is_exit)

    def _precedes_a_pass(self, found: LogFinding) -> bool:
        later = self._failing[bisect_left(self._failing, found.head) :][:1]
        return any(
            found.head < run.end < index and not run.failed
            for index in later
            for run in self._parse.test_runs
        )

    def _went_on(self, found: LogFinding) -> bool:
        """Whether its program ended, and a long stretch of progress lies between that and the next error."""
        nth = bisect_left(self._failing, found.end)
        ended = (
            found.end
            if found.kind != DIAGNOSTIC
            else self._failing[nth]
            if nth < len(self._failing)
            else None
        )
        later = self._errors[bisect_left(self._errors, ended or found.end) :][:1]
        if ended is None or not later or later[0] - ended < _LONG_STRETCH or found.severity < LOGGED:
            return False
        stretch = self._parse.scan.log.bodies[ended : min(later[0], ended + 4 * _LONG_STRETCH)]
        return sum(is_routine(body.strip()) for body in stretch) >= _LONG_STRETCH

    def _traits(self, cause: Cause, found: LogFinding) -> tuple[str, ...]:
        zone, nth = step_of(self._parse, found.head)
        is_message, words = found.kind in (MESSAGE, STACK), self._parse.scan.words
        only_notifies, is_advice = is_notice(found.said), is_message and bool(ADVICE.match(found.said))
        holds = {
            "a well-known cause": any(map(found.said.lower().__contains__, CAUSES)),
            "advice": is_advice,
            "after a failing verdict": is_message
            and any(
                step_of(self._parse, index) == (zone, nth)
                for index in self._failing[:1]
                if index < found.head
            ),
            "a diff": found.kind == DIFF,
            "a tool's verdict": found.head in self._structure.marks.verdicts,
            "one of many like lines": is_message
            and (cause.count == 1 or found.severity < ERROR)
            and words.sizes[words.families[found.message[0]]] > MANY_OF_A_FAMILY,
            "mostly figures": is_message
            and found.severity < LOGGED
            and (is_mostly_figures(found.said) or bool(TIMING.match(found.said))),
            "gives no reason": is_message and gives_no_reason(found.said) and not only_notifies,
            "a runner's failed test": found.kind == TEST and (found.is_marked or self._is_counted(found)),
            "a failed test": (found.kind == TEST and not (found.is_marked or self._is_counted(found)))
            or (is_message and is_unexpected_result(found.said)),
            "a diagnostic": found.kind == DIAGNOSTIC
            and found.severity >= LOGGED
            and not self._is_under_tests(found),
            "the service or the runner gives it as the reason": found.head in self._reasons
            and not only_notifies,
            "an exception or a crash": found.kind != TEST and (bool(found.chain) or found.severity == FATAL),
            "a crash, where no verdict tells of a failure": found.severity == FATAL
            and not (self._failing or self._structure.steps.failed),
            "an error with a place": (bool(found.place) or leaves_the_script(self._structure, found))
            and not found.is_warning,
            "an error with a stack": found.has_stack and not found.is_warning,
            "printed more than once": cause.count > 1,
            "no word of trouble": found.severity == PLAIN,
            "no word of trouble, beside a clear error": found.severity == PLAIN
            and min(gaps(self._errors, found.head)) <= _LONG_STRETCH,
            "only a word of trouble": found.severity == SUSPECT,
            "the last word before a notice": found.end - 1 in self._last_words
            and found.kind == MESSAGE
            and not (
                is_advice
                or TIMING.match(found.said)
                or (found.severity == PLAIN and ACTIVITY.match(found.said))
            ),
            "in a command before any that failed": is_message and self._precedes_failing_commands(found),
            "tests passed after it, before anything failed": is_message
            and self._precedes_a_pass(cause.members[-1]),
            "the run went on after it": not found.is_marked and self._went_on(cause.members[-1]),
            "a warning": found.is_warning,
            "a setting, or data": found.severity <= SUSPECT and bool(SETTING.match(found.said)),
            "a warning, where warnings fail the run": found.is_warning
            and zone == FOREGROUND
            and self._structure.commands.start_of(found.head) in self._strict_commands,
            "only a notice that something failed": is_message and only_notifies,
            "in a step that did not fail": zone != FOREGROUND,
            "in a later failed step": zone == FOREGROUND and 0 < nth < len(self._structure.steps.failed),
            "printed over and over": found in self._floods,
            "printed far more often than anything failed": is_message
            and 0 < self._stated_after(cause.members[-1]) < cause.count / _MOST_PRINTS_OF_A_FAILURE,
            "in a run that passed": is_in_a_passing_run(self._parse, found.head)
            and "overage" not in found.said,
            "does not stand": found in self._excused,
        }
        return tuple(trait for trait, is_so in holds.items() if is_so)


def _is_in_tests(found: LogFinding) -> bool:
    return bool(found.place and is_test(found.place[0]))
