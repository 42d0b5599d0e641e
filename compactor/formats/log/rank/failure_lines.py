"""The lines to show beside the causes, of a run that failed or whose outcome is not stated."""

from __future__ import annotations

from collections import Counter
from itertools import chain, pairwise, takewhile

from compactor.failures.causes import without_digits
from compactor.formats.log.parse.commands import last_prompt
from compactor.formats.log.parse.compared import is_changed_line
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, DIFF, TEST, core_lines
from compactor.formats.log.parse.results import gives_no_reason, is_notice
from compactor.formats.log.parse.severity import is_routine
from compactor.formats.log.parse.steps import FOREGROUND, Step
from compactor.formats.log.rank.cause_lines import MOST_WORDINGS, CauseLines, with_its_function
from compactor.formats.log.rank.discounts import MANY_OF_A_FAMILY, is_idle, news, odd_lines, said
from compactor.formats.log.rank.fitness import LIKELY, PLAUSIBLE
from compactor.formats.log.rank.line_model import gaps
from compactor.formats.log.rank.surroundings import earlier_signs
from compactor.formats.log.scan.levels import SUSPECT
from compactor.model import CAUSE, CONTEXT, EVIDENCE, VERDICT, Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Mapping, Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.rank.fitness import RankedCause
    from compactor.formats.log.rank.picks import Pick, Picks


class Allowance(Frozen):
    """What one level shows. The sizes are in characters.

    least_chance  of a line or a cause
    whole_step    a failed step that is shown whole
    in_doubt      where the cause is in doubt, the failed step's end
    gap           a gap between two shown lines that is filled
    """

    least_chance: float
    whole_step: int
    in_doubt: int
    gap: int


ALLOWANCES = {
    "minimal": Allowance(least_chance=0.002, whole_step=4_000, in_doubt=4_000, gap=400),
    "balanced": Allowance(least_chance=0.011, whole_step=1_500, in_doubt=1_800, gap=100),
    "aggressive": Allowance(least_chance=0.03, whole_step=0, in_doubt=300, gap=60),
}
_SOONER_AFTER_A_LIST = 6
# What a line needs, in multiples of the least chance. Next to a likely line or the exit it costs no marker
# and explains its neighbour. A plain line far from both is seldom more than noise.
_IF_CLOSE, _IF_NEAR, _IF_FAR = 0.4, 1.5, 5
# A plain line of a command or a step that is not at fault needs this, whatever the doubt.
_IF_ELSEWHERE = 10
_CLOSE, _NEAR = 4, 12
_CLOSE_TO_AN_EXIT, _NEAR_AN_EXIT = 25, 60
# The share of the least chance that full doubt takes away.
_EASED_BY_DOUBT = 0.7
_GREAT_DOUBT = 0.7
_MOST_EXAMPLES = 2
_MOST_ODD_LINES, _FARTHEST_ODD_LINE = 3, 1_000
_LAST_LINES_CHANCE = 0.05
_MOST_STEPS = 3
_MOST_STEP_LINES = 300
# A failed step with fewer lines may only check what the one before it did.
_FEWEST_STEP_LINES = 4
_FEWEST_WORDS_OF_A_REASON = 4
_MOST_GAP_LINES = 4
_MOST_CHANGED = 8
_MOST_RECAPS = 3
_WORDS_OF_A_RESULT = 4
_FARTHEST_PROMPT = 30


class FailureLines:
    """Adds to `picks`. `chances` are the line model's. The `listed` causes are shown in a list.

    `at_fault` are the starts of the commands that may hold the cause, unless any may.
    """

    def __init__(
        self,
        parse: Parse,
        chances: Mapping[int, float],
        picks: Picks,
        level: str,
        listed: Sequence[RankedCause],
        at_fault: Container[int] | None,
    ) -> None:
        self._parse, self._structure, self._log = parse, parse.structure, parse.scan.log
        self._chances, self._picks, self._allowance = chances, picks, ALLOWANCES[level]
        # A list of a tool's own failures is the whole answer, unless a job ran more than that tool.
        is_answered = listed and not parse.structure.steps.service
        self._least = self._allowance.least_chance * (_SOONER_AFTER_A_LIST if is_answered else 1)
        self._at_fault = at_fault
        self.causes = CauseLines(parse, chances, picks, self._least, listed)

    def add_likely_lines(self, doubt: float) -> dict[int, float]:
        """By the model alone. In doubt it goes further down. Gives the chance that each line needed."""
        picks, chances, families = self._picks, self._chances, self._parse.scan.words.families
        sure = (index for pick in picks.all if pick.rank <= CAUSE for index in pick.lines)
        anchors = sorted({*sure, *(index for index, chance in chances.items() if chance >= PLAUSIBLE)})
        least, exits = self._least * (1 - _EASED_BY_DOUBT * doubt), self._parse.exits()
        shapes: Counter[str] = Counter()
        verdicts = self._structure.marks.verdicts
        shown = Counter(families[index] for index in picks.indices())
        needed = dict.fromkeys(chances, least * _IF_CLOSE)
        for index in sorted(chances, key=lambda index: (-chances[index], index)):
            chance, found = chances[index], self._parse.finding_at(index)
            if chance < needed[index]:
                break
            distances = min(gaps(anchors, index)), gaps(exits, index)[1]
            needed[index] = least * self._needed(index, *distances, shown[families[index]], doubt)
            if chance < needed[index]:
                continue
            # Each target and each level of a build passes the same failure on.
            is_exit = index in verdicts and verdicts[index].tool and is_notice(self._log.bodies[index])
            shapes[shape := "" if is_exit else without_digits(self._log.bodies[index])] += 1
            if shapes[shape] > MOST_WORDINGS or not self._adds_something(index, found):
                continue
            shown[families[index]] += 1
            core = self._core_for(found, index, chance) if found else None
            if index not in picks:
                reason = (
                    "for its chance" if chance >= self._least else "for its chance, given where it stands"
                )
                is_error = index in self._structure.severities
                lines = [at for at in self._with_its_fellows(index, found) if at not in picks]
                core = picks.add(lines, EVIDENCE, chance, reason, needs=core, states_error=is_error)
            if core and (chance >= PLAUSIBLE or self._structure.severity(index) >= SUSPECT):
                self.causes.add_announced(index, core, chance)
        return needed

    def add_verdicts(self, totals: Sequence[int], is_listed: bool, has_failed: bool) -> None:
        """The leading totals, each tool's first failing verdict, and the word that the run stopped early."""
        picks, marks, zones = self._picks, self._structure.marks, self._structure.steps.zones
        # The summary has the totals of a test runner that ran once.
        if is_listed and not self._structure.steps.service and len(self._parse.test_runs) <= 1:
            picks.note(
                index for index in totals[:1] if (tool := marks.verdicts[index].tool) and tool.counts_tests
            )
        for nth, index in enumerate(totals):
            if picks.is_new(index) or not (nth or is_listed):
                picks.add(
                    [index], EVIDENCE if nth or is_listed else VERDICT, PLAUSIBLE, "as the tool's totals"
                )
        own = [one for index, one in sorted(marks.verdicts.items()) if zones[index] == FOREGROUND]
        for index in filter(
            picks.is_new,
            {one.tool: one.index for one in reversed(own) if one.tool and not one.passed}.values(),
        ):
            picks.add([index], EVIDENCE, PLAUSIBLE / 2, "as a tool's verdict")
        for one in own[-1:] if has_failed and not totals else ():
            if not (one.passed or one.is_exit) and picks.is_new(one.index):
                picks.add([one.index], EVIDENCE, PLAUSIBLE, "as the run's last verdict")
        for index in () if has_failed else [one.index for one in own if one.passed][-1:]:
            picks.add([index], VERDICT, LIKELY, "as the tool's totals")
        for index in filter(picks.is_new, sorted(marks.stopped)[-1:]):
            if zones[index] == FOREGROUND and any(map(str.isdigit, self._log.bodies[index])):
                picks.add([index], EVIDENCE, LIKELY, "since it says that the run stopped early")

    def add_commands(self, key: RankedCause | None) -> None:
        """What ran and how it ended, and the ids with which to run a few failed tests again."""
        picks, steps = self._picks, self._structure.steps
        for step in steps.failed[:_MOST_STEPS]:
            command = step.command[:1] if step.start in steps.echoed else step.command[-1:]
            # The summary names one step, which is often its command. A step's end may quote it too.
            is_named = len(steps.failed) == 1 and all(
                self._log.bodies[at].endswith(step.name) for at in command
            )
            is_named = is_named or any(f'"{step.name}"' in self._log.bodies[at] for at in step.marks[-1:])
            for index in filter(picks.is_new, [*(() if is_named else command), *step.marks[-1:]]):
                picks.add([index], EVIDENCE, PLAUSIBLE, "as a failed step's command or end")
        last = next((index for index in reversed(range(len(self._log))) if self._log.bodies[index]), 0)
        # A run that ends on a word of trouble gives its result with it, in whatever language.
        for index in filter(picks.is_new, said(self._parse, [last]) if not steps.service else ()):
            if self._structure.severity(index) >= SUSPECT:
                picks.add([index], EVIDENCE, PLAUSIBLE, "as the run's last word")
        if key and not steps.service:
            prompt = last_prompt(self._log, max(0, key.example.start - _FARTHEST_PROMPT), key.example.start)
            if prompt is not None and picks.is_new(prompt):
                picks.add([prompt], CONTEXT, PLAUSIBLE, "as the command that ran")
        tests = [found for found in self._parse.findings if found.kind == TEST and found.head in picks]
        for found in tests if len(tests) <= _MOST_RECAPS else ():
            if found.recap is not None and found.has_id and picks.is_new(found.recap):
                picks.add([found.recap], EVIDENCE, LIKELY, "as the failed test's id")

    def add_ends(self, doubt: float) -> None:
        """A short failed step whole, and the end of any other if the cause is in doubt."""
        parse, failed = self._parse, self._structure.steps.failed
        whole, in_doubt = self._allowance.whole_step, self._allowance.in_doubt * doubt
        # Where nothing marks the steps, what follows the first exit status may be only clean-up.
        exits = parse.exits()
        for step in failed[:_MOST_STEPS] or [Step(0, end) for end in dict.fromkeys((exits[0], exits[-1]))]:
            own = self._own_lines(step)
            # Cutting a short step saves little, and its author printed each line for just this reader.
            if failed and step.exit - step.start <= _MOST_STEP_LINES and self._picks.size(own) <= whole:
                passing = [index for index in own if is_routine(self._structure.content(index))]
                fewer = sorted(set(own).difference(passing[:-_MOST_EXAMPLES]))
                self._add_from_the_end(fewer, whole, "since the failed step is short")
            elif failed or doubt > LIKELY:
                self._add_from_the_end(
                    self._with_examples(own) if doubt > _GREAT_DOUBT else news(parse, own),
                    in_doubt,
                    "since the cause is in doubt",
                )
            if failed and doubt > _GREAT_DOUBT and self._says_little(own):
                before = news(parse, said(parse, range(max(0, step.start - _NEAR_AN_EXIT), step.start)))
                self._add_from_the_end(before, in_doubt / 2, "since the failed step says little")

    def add_odd_lines(self, key: RankedCause, doubt: float) -> None:
        """A cause stands before the error that reports it."""
        parse, head = self._parse, key.example.head
        own = list(filter(self._is_own, range(max(0, head - _FARTHEST_ODD_LINE), head)))
        interrupting, rare = (
            [at for at in said(parse, odd) if self._picks.is_new(at) and not is_idle(parse, at)]
            for odd in odd_lines(parse, own)
        )
        best = (
            sorted(rare, key=lambda index: -parse.scan.words.scores[index]) if doubt > 2 * PLAUSIBLE else []
        )
        for nth, index in enumerate(
            dict.fromkeys([*interrupting[::-1][:_MOST_ODD_LINES], *best[:_MOST_ODD_LINES]])
        ):
            self._picks.add([index], EVIDENCE, doubt / (40 + nth), "since it stands out from like lines")

    def add_earlier_signs(self, key: RankedCause) -> None:
        """An error may follow from what an earlier command only warned of."""
        for index, chance in earlier_signs(self._parse, key.example, self._picks.is_new):
            found, reason = self._parse.finding_at(index), "as an earlier sign of trouble"
            if found in self.causes.covered or not self._picks.is_new(index):
                continue
            if found and index == found.head:
                core = self.causes.add_core(found, EVIDENCE, chance, reason)
            else:
                core = self._picks.add([index], EVIDENCE, chance, reason)
            self.causes.add_announced(core.lines[-1], core, chance)

    def fill_gaps(self) -> None:
        """A marker for a line or two saves few bytes, and leaves the reader to wonder what they said."""
        log, picks = self._log, self._picks
        for above, below in pairwise(picks.indices()):
            if below - above > 2 * _MOST_GAP_LINES or not all(map(log.follows, range(above + 1, below + 1))):
                continue
            gap = [index for index in range(above + 1, below) if log.bodies[index]]
            is_small = 0 < len(gap) <= _MOST_GAP_LINES and picks.size(gap) <= self._allowance.gap
            if is_small and news(self._parse, said(self._parse, gap)) == gap:
                picks.add(gap, CONTEXT, 1, "to fill a small gap", needs=picks.get(above))

    def _needed(self, index: int, to_anchor: int, to_exit: int, like_it: int, doubt: float) -> float:
        """In multiples of the least chance. `like_it` lines of its family are shown already."""
        words = self._parse.scan.words
        is_near = to_anchor < _NEAR or self._structure.severity(index) >= SUSPECT
        share = 1 + ((_IF_NEAR if is_near else _IF_FAR) - 1) * (1 - doubt)
        is_own = self._is_own(index)
        found = self._parse.finding_at(index)
        if not (
            is_own or self._structure.severity(index) >= SUSPECT or (found and found.head in self._picks)
        ):
            return _IF_ELSEWHERE / (1 - _EASED_BY_DOUBT * doubt)
        share = _IF_CLOSE if to_anchor < _CLOSE or (is_own and to_exit < _CLOSE_TO_AN_EXIT) else share
        # Like lines are a list of faults where they stand by a failure, and a refrain anywhere else.
        is_a_list = to_anchor < _NEAR or (to_exit < _NEAR_AN_EXIT and self._structure.steps.failed)
        is_a_refrain = words.sizes[words.families[index]] > MANY_OF_A_FAMILY and not is_a_list
        return max(1, share) * (1 + like_it) if is_a_refrain else share

    def _is_own(self, index: int) -> bool:
        is_at_fault = self._at_fault is None or self._structure.commands.start_of(index) in self._at_fault
        return is_at_fault and self._structure.steps.zones[index] == FOREGROUND

    def _with_its_fellows(self, index: int, found: LogFinding | None) -> list[int]:
        """Of a diff, the removed lines without the added ones would tell of another change."""
        bodies = self._log.bodies
        if not (found and found.kind == DIFF and is_changed_line(bodies[index].strip())):
            return with_its_function(self._parse, index)
        sides = range(index - 1, found.head + 1, -1), range(index + 1, found.end)
        near = (
            takewhile(lambda at: bodies[at].lstrip().startswith(("+", "-")), side[:_MOST_CHANGED])
            for side in sides
        )
        return sorted({index, *chain(*near)})

    def _adds_something(self, index: int, found: LogFinding | None) -> bool:
        if not self._picks.is_new(index) or found in self.causes.covered or index in self._structure.ignored:
            return False
        if self._chances[index] < self._least and not said(self._parse, [index]):
            return False
        return not (self._only_repeats(found) if found else self._only_names_a_shown_test(index))

    def _only_repeats(self, found: LogFinding) -> bool:
        is_shown = found.message[0] in self._picks
        return found.kind != TEST and not is_shown and not any(map(self._picks.is_new, found.message))

    def _only_names_a_shown_test(self, index: int) -> bool:
        """A verbose runner gives a test's id and result as it goes, and its account later."""
        words = self._log.bodies[index].split()
        return 1 < len(words) <= _WORDS_OF_A_RESULT and any(
            found.identity == words[0] and found.message[0] in self._picks for found in self._parse.findings
        )

    def _core_for(self, found: LogFinding, index: int, chance: float) -> Pick | None:
        """A line of a finding comes with the finding's core."""
        picks = self._picks
        if core := picks.get(found.message[0]):
            return core
        if index not in core_lines(self._structure, found) and found.kind not in (TEST, DIAGNOSTIC):
            return None
        return self.causes.add_core(found, EVIDENCE, chance, "for the chance of one of its lines")

    def _own_lines(self, step: Step) -> list[int]:
        # A step without an exit code may go on after its last error.
        is_open = bool(step.marks) and not step.exit_code and step.end - step.exit <= _MOST_GAP_LINES
        lines = range(max(step.start + 1, step.exit - _MOST_STEP_LINES), step.end if is_open else step.exit)
        return list(filter(self._is_own, said(self._parse, lines)))

    def _says_little(self, own: list[int]) -> bool:
        texts = [self._structure.content(index) for index in own]
        telling = (text for text in texts if len(text.split()) >= _FEWEST_WORDS_OF_A_REASON)
        return len(texts) < _FEWEST_STEP_LINES and all(
            is_notice(text) or gives_no_reason(text) for text in telling
        )

    def _with_examples(self, lines: list[int]) -> list[int]:
        """The news, and the last few lines of each family that is printed over and over."""
        families, fresh = self._parse.scan.words.families, set(news(self._parse, lines))
        seen: Counter[int] = Counter()
        for index in reversed(lines):
            seen[families[index]] += 1
            if seen[families[index]] <= _MOST_EXAMPLES and not is_idle(self._parse, index):
                fresh.add(index)
        return sorted(fresh)

    def _add_from_the_end(self, lines: list[int], allowance: float, reason: str) -> None:
        for nth, index in enumerate(reversed(lines)):
            allowance -= self._picks.size([index])
            if allowance < 0:
                return
            if self._picks.is_new(index) and self._parse.finding_at(index) not in self.causes.covered:
                chance = max(self._chances.get(index, 0), _LAST_LINES_CHANCE / (nth + 2))
                self._picks.add([index], EVIDENCE, chance, reason)
