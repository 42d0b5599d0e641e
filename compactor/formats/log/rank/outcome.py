"""Whether the log itself says that the run passed or failed. In doubt it says neither."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property
from itertools import islice

from compactor.formats.log.parse.finding_record import DIAGNOSTIC, DIFF, TEST
from compactor.formats.log.parse.findings import is_of_a_probe, says_ignored, was_ignored
from compactor.formats.log.parse.results import is_failing_last_word, is_notice, is_unexpected_result
from compactor.formats.log.parse.severity import is_routine, routine_form
from compactor.formats.log.parse.stack_dialects import FATAL_SIGNS, GRAVE_SIGNS
from compactor.formats.log.parse.stacks import leaves_the_script
from compactor.formats.log.parse.steps import FOREGROUND
from compactor.formats.log.scan.levels import ERROR, FATAL, LOGGED, ROUTINE, SUSPECT, clock_in, logged_level
from compactor.formats.log.scan.messages import exception_in
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.marks import Verdict
    from compactor.formats.log.parse.parse import Parse

# A program that dies says so within this many lines of its end.
_LAST_WORDS = 6
# An exception that is printed without its stack may be followed by this many lines of advice.
_LAST_ADVICE = 20
_MOST_TRAILING_BLANKS = 60
_FARTHEST_PASS = 40
# A driver announces a retry just after its own report, which may follow the error by some lines.
_NEAREST_RETRY, _FARTHEST_RETRY = 3, 40
# A tool says no more than this after its verdict, tables aside. More is some other command's output.
_AFTERWORD = 12
# A check that fails this close before a passing verdict is a gate on the same run.
_GATE_DISTANCE = 3
# A job gives its result within this many lines of its end.
_CLOSING_LINES = 3
# A runtime adds its own line to a crash within this many.
_AFTER_A_CRASH = 3
# A tally whose first word opens more lines than this is a row of some list.
_MOST_LIKE_A_VERDICT = 8
# An error that is printed more often than this is one that the run lives with.
_MOST_OF_A_LAST_WORD = 8
# How a command-line tool gives up, as against how a logger writes its level.
_GIVES_UP = lazy(r"(?:[\w.+-]{1,40}: )?(?:[Ee]rror|fatal|E)(?:\[\w+\])?: |\S{1,200}: \*\*\* ")
_FAILED_CHECK = lazy(r"FAIL(?:ED)?[ :]|.*\.\.\. ?(?:Failed|FAILED)$")
_MISSED_THRESHOLD = lazy(r"(?i)ERROR: .*(?:coverage|threshold)|.*threshold.* not met|.*not meet.* threshold")
_TRIES_AGAIN = lazy(r"(?i)\W*(?:retrying|re-?running|trying (?:again|to restart)|will retry)\b")
_COUNTS_RETRIES = lazy(r"\b[1-9]\d* (?:flaky|rerun|retried)")
_OF_TESTS = lazy(r"[Tt]est|[Ss]pec(?![a-z])|unit")
_RETRY_WORDS = (b"retry", b"retri", b"rerun", b"re-run", b"flak", b"attempt", b"try 2")


def passed_on_retry(parse: Parse) -> set[LogFinding]:
    """The failed tests that were tried again and passed. The same test in another environment is no retry."""
    structure, log = parse.structure, parse.scan.log
    tests = [found for found in parse.findings if found.kind == TEST]
    later = range(tests[0].end, len(log)) if tests and len(tests) <= _MOST_TRAILING_BLANKS else range(0)
    if not later or not any(one.passed and one.index in later for one in structure.marks.verdicts.values()):
        return set()
    if not _mentions_a_retry(log.bodies[min(found.end for found in tests) :]):
        return set()
    passes = [
        index
        for index in later
        if is_routine(text := log.bodies[index].strip()) and "SKIP" not in text.upper()
    ]

    def passed(found: LogFinding) -> bool:
        name = f" {found.identity or found.name} "
        again = next((at for at in passes if at > found.end and name in f" {log.bodies[at]} "), None)
        return again is not None and _mentions_a_retry(log.bodies[max(found.end, again - 40) : again + 5])

    return set(filter(passed, tests))


def _mentions_a_retry(lines: list[str]) -> bool:
    text = "\n".join(lines).encode().lower()
    return any(word in text for word in _RETRY_WORDS)


def was_tried_again(parse: Parse, retried: Collection[LogFinding]) -> bool:
    """Whether the log says so of each failure and goes on, or a runner counts its failed tests as flaky."""
    bodies, verdicts = parse.scan.log.bodies, parse.structure.marks.verdicts
    errors = [found for found in parse.findings if found.severity >= ERROR]
    failing = [one for one in verdicts.values() if not one.passed]
    ends = sorted([*(found.end for found in errors), *(one.index + 1 for one in failing)])
    if not ends or any(map(_is_compile_error, errors)):
        return False
    if any(_COUNTS_RETRIES.search(bodies[index]) for index in verdicts if index >= ends[-1]):
        tests = {found for found in errors if found.kind == TEST}
        return bool(tests) and tests.issubset(retried)

    def is_retried(end: int, reach: int) -> bool:
        return any(map(_TRIES_AGAIN.match, bodies[end : end + reach])) and end + _NEAREST_RETRY < len(bodies)

    if any(one.tool for one in failing) or not is_retried(ends[-1], _NEAREST_RETRY):
        return False
    return all(is_retried(end, _FARTHEST_RETRY) for end in ends)


def is_service(parse: Parse) -> bool:
    """A stream of events, as against a job whose lines have times and levels and which ends in its result."""
    structure, scan = parse.structure, parse.scan
    if not scan.census or structure.steps.service or structure.marks.sections:
        return False
    closing = len(scan.log) - _CLOSING_LINES
    if any(one.tool or one.index >= closing or one.counts_both for one in structure.marks.verdicts.values()):
        return False
    return (
        not scan.source.exit_code
        and not any(map(_is_compile_error, parse.findings))
        and not _Run(parse, ()).has_crashed()
    )


def verdict(parse: Parse, retried: Collection[LogFinding], is_tried_again: bool) -> bool | None:
    steps = parse.structure.steps
    if steps.failed or parse.structure.marks.aborted:
        return False
    run = _Run(parse, retried)
    if parse.scan.census and run.has_crashed():
        return False
    if steps.succeeded:  # a job can be told to ignore failing tests
        return None if any(failure.tool for failure in run.failures) else True
    if is_tried_again or run.were_failures_overruled():
        return None
    if run.standing_failures() or any(map(run.is_failure, run.findings)):
        # Where a service marks every failed step and has marked none, the job went on whatever it printed.
        return None if steps.finished else False
    is_cut_off = steps.service is not None and not steps.finished
    return True if run.last_pass and not is_cut_off and not retried and run.is_clean() else None


def breaks_off_at(parse: Parse) -> int | None:
    """The log's last line, if a runner has started and given no verdict. It may name the test that hung."""
    marks, bodies = parse.structure.marks, parse.scan.log.bodies
    if not marks.starts or max(marks.verdicts, default=-1) > max(marks.starts):
        return None
    last = next(index for index in reversed(range(len(bodies))) if bodies[index])
    return last if parse.structure.commands.start_of(last) <= max(marks.starts) else None


class _Run:
    def __init__(self, parse: Parse, retried: Collection[LogFinding]) -> None:
        self._structure, self._log = structure, log = parse.structure, parse.scan.log
        self._verdicts = sorted(structure.marks.verdicts.values(), key=lambda one: one.index)
        self._endings = [one for one in self._verdicts if one.tool or one.passed]
        self._first_passes: dict[tuple[int, int], int] = {}
        self._starts = sorted(structure.marks.starts)
        self.last_pass = next((one for one in reversed(self._verdicts) if one.passed), None)
        self._passed_at = self.last_pass.index if self.last_pass else -1
        self._counts = {found: cause.count for cause in parse.causes for found in cause.members}
        self.findings = [
            found
            for found in self._counts
            if not found.is_warning
            and structure.steps.zones[found.head] == FOREGROUND
            and found not in retried
        ]
        all_passed = bool(retried) and not any(found.kind == TEST for found in self.findings)
        self._openings = Counter(one.quote[:8] for one in self._verdicts if not one.tool)
        self.failures = [
            one
            for one in self._verdicts
            if not (
                one.passed or any(says_ignored(body[-80:]) for body in log.bodies[one.index : one.index + 2])
            )
            and not structure.commands.may_fail(one.index)
            and not (one.tool and is_of_a_probe(structure, one.index))
            and not (all_passed and one.tool and one.tool.counts_tests)
            and (one.tool or self._is_of_a_run(one))
        ]

    def were_failures_overruled(self) -> bool:
        """Whether a known tool passed after failing verdicts of others that were printed under it."""
        tool = self.last_pass and self.last_pass.tool
        standing = self.standing_failures()
        if not tool or not standing or self._passed_at < standing[-1].index:
            return False
        if standing[0].index < self._passing_since(self._passed_at, across_failures=True):
            return False
        tools = [failure.tool for failure in standing]
        is_overruled = (tool.drives and tool not in tools) or not any(tools)
        return is_overruled and not any(map(self._is_failed_check, self.findings))

    def standing_failures(self) -> list[Verdict]:
        """Less the exit statuses of programs that passing tests ran."""
        return [one for one in self.failures if not (one.is_exit and self._is_in_a_passing_run(one.index))]

    def is_failure(self, found: LogFinding) -> bool:
        if self._is_failed_check(found):
            return True
        if (
            found.severity < LOGGED
            or was_ignored(self._structure, found)
            or self._is_in_a_passing_run(found.head)
        ):
            return False
        # A program that gives up may have been one step of a script that went on.
        after = self._lines_after(found.end)
        is_final = not after if found.head < self._passed_at else after <= _LAST_ADVICE
        if self._is_grave(found) or self._ends_a_job(found):
            return True
        return is_final and (self._gives_up(found) or self._is_last_word(found))

    def has_crashed(self) -> bool:
        """A service fails only by a crash that the runtime or the shell reports, never by a level."""
        return any(map(self._ends_the_service, self.findings))

    def is_clean(self) -> bool:
        """Whether nothing that could be a failure stands before the passing run, in it, or after it."""
        structure, passed_at = self._structure, self._passed_at
        if (
            structure.marks.stopped
            or structure.marks.has_open_run
            or any(start > passed_at for start in self._starts)
        ):
            return False
        if any(map(self._may_be_a_failure, self.findings)):
            return False
        if structure.steps.finished:
            return True
        later = [found for found in self._counts if found.head > passed_at and found.is_warning]
        warned = {index for found in later for index in range(found.start, found.end)}
        after = [index for index in range(passed_at + 1, len(self._log)) if index not in warned]
        if any(structure.severity(index) >= SUSPECT for index in after):
            return False
        prose = [text for index in after if _is_prose(text := self._log.bodies[index].strip())]
        return len(prose) <= _AFTERWORD and not any(text.startswith(("+ ", "$ ")) for text in prose)

    def _may_be_a_failure(self, found: LogFinding) -> bool:
        if _is_compile_error(found):
            return True
        is_last_word = found.severity == SUSPECT and self._lines_after(found.end) <= _LAST_WORDS
        is_mild = found.severity < LOGGED and found.kind != DIFF
        if (is_mild and not is_last_word) or was_ignored(self._structure, found):
            return False
        if self._structure.steps.finished:  # the service has seen each step's exit status
            return found.head > self._passed_at
        if not self._is_in_a_passing_run(found.head):
            return True
        # A runner that marks no start may have begun only after this.
        ending = self._verdict_after(found.head)
        since = self._passing_since(found.head)
        if since in self._structure.marks.starts:
            return False
        if found.kind == TEST:
            return True
        has_column = self._structure.places.diagnostics.get(found.head, (False, ""))[0]
        is_lint = found.kind == DIAGNOSTIC and (has_column or bool(found.rule))
        lines = self._log.bodies[found.start : found.end + _AFTER_A_CRASH]
        is_crash = any(sign in line[:200] for line in lines for sign in GRAVE_SIGNS)
        is_failure = self._is_grave(found) or is_lint or is_crash or not self._came_from_a_test(found)
        return is_failure and not (ending and self._is_among_passes(found.head, since, ending))

    def _is_among_passes(self, index: int, since: int, ending: Verdict) -> bool:
        """After its last test, an unknown runner may report a failure that its tally does not count."""
        later = (self._log.bodies[at].strip() for at in range(index, ending.index))
        is_after_a_pass = self._first_pass(since, ending.index) < index
        return is_after_a_pass and (ending.tool is not None or any(map(is_routine, later)))

    def _came_from_a_test(self, found: LogFinding) -> bool:
        """The stack of an error that a test logged passes through that test, or through its runner."""
        frames = self._structure.places.frames
        own = (self._log.bodies[index] for index in range(found.start, found.end) if index in frames)
        return any(map(_OF_TESTS.search, own))

    def _first_pass(self, start: int, end: int) -> int:
        """The first test that passed between these lines, as against another tool's progress. Else `end`."""
        if (start, end) not in self._first_passes:
            forms = [routine_form(body.strip()) for body in self._log.bodies[start:end]]
            last = next(filter(None, reversed(forms[-_FARTHEST_PASS:])), None)
            self._first_passes[start, end] = start + forms.index(last) if last else end
        return self._first_passes[start, end]

    def _is_in_a_passing_run(self, index: int) -> bool:
        following = self._verdict_after(index)
        return bool(following and following.passed and self._passing_since(following.index) <= index)

    def _verdict_after(self, index: int) -> Verdict | None:
        nth = bisect_right(self._endings, index, key=lambda one: one.index)
        return self._endings[nth] if nth < len(self._endings) else None

    def _passing_since(self, index: int, across_failures: bool = False) -> int:
        """Where the run that holds this line starts: at its mark, its command, or the verdict before it."""
        nth = bisect_left(self._starts, index)
        earlier = self._verdicts[: bisect_left(self._verdicts, index, key=lambda one: one.index)]
        ended = next((one.index + 1 for one in reversed(earlier) if one.tool and not across_failures), 0)
        builds = [at for at in self._structure.marks.builds if at < index]
        if across_failures and builds:
            return builds[-1]
        if nth and self._starts[nth - 1] >= ended:
            return self._starts[nth - 1]
        return max(ended, self._structure.commands.start_of(index))

    def _is_of_a_run(self, tally: Verdict) -> bool:
        """Settings and accounts count failures too. A run's tally ends it, or follows results or errors."""
        body = self._log.bodies[tally.index]
        is_row = (" = " in body or "\t" in body.strip()) and not body.lstrip()[:1].isdigit()
        if is_row and not tally.is_exit and self._line_starts[body.lstrip()[:2]] > _MOST_LIKE_A_VERDICT:
            return False
        if self._openings[tally.quote[:8]] <= 2 and self._lines_after(tally.index + 1) <= _LAST_ADVICE:
            return True
        return tally.is_exit or self._has_results

    @cached_property
    def _line_starts(self) -> Counter[str]:
        return Counter(body.lstrip()[:2] for body in self._log.bodies)

    @cached_property
    def _has_results(self) -> bool:
        return any(level == ROUTINE or level >= LOGGED for level in self._structure.severities.values())

    def _is_grave(self, found: LogFinding) -> bool:
        head, is_sole = self._log.bodies[found.head][:200], self._counts[found] == 1
        return (
            (found.kind == TEST and (found.is_marked or not found.is_bare))
            or _is_compile_error(found)
            or (
                found.severity == FATAL
                and (bool(self.last_pass) or any(sign in head for sign in FATAL_SIGNS))
            )
            or (is_sole and leaves_the_script(self._structure, found))
        )

    def _ends_a_job(self, found: LogFinding) -> bool:
        """Whether it reports that a whole command or test failed, and only reports and clean-up follow."""
        if found.severity < ERROR or found.head < self._passed_at or found.has_stack:
            return False
        head = self._log.bodies[found.head][:200]
        is_given_up = self._counts[found] <= 2 and _GIVES_UP.match(head) and is_notice(found.said)
        if not (is_given_up or is_unexpected_result(head)):
            return False
        progress = (body for body in self._log.bodies[found.end :] if is_routine(body.strip()))
        return not is_given_up or len(list(islice(progress, _LAST_ADVICE))) < _LAST_ADVICE

    def _gives_up(self, found: LogFinding) -> bool:
        is_sole = self._counts[found] == 1 and not found.has_stack
        return is_sole and bool(_GIVES_UP.match(self._log.bodies[found.head][:200]))

    def _ends_the_service(self, found: LogFinding) -> bool:
        after = self._lines_after(found.end)
        if self._log.names_sources and after > _LAST_WORDS:
            return False  # one process of several died, and the others went on
        if self._counts[found] == 1 and leaves_the_script(self._structure, found):
            return True
        head = self._log.unstamped[found.head][:200]
        is_logged = (clock_in(head) or logged_level(head) is not None) and not self._log.names_sources
        is_fatal = found.severity == FATAL and any(sign in head for sign in FATAL_SIGNS)
        return (is_fatal and not after) or (
            not is_logged and (is_fatal or (found.severity >= ERROR and found.has_stack and not after))
        )

    def _is_failed_check(self, found: LogFinding) -> bool:
        """A gate on a run that passed, or a hook. What that run's own tests print is neither."""
        head = self._log.bodies[found.head][:200].strip()
        if not self.last_pass or was_ignored(self._structure, found):
            return False
        is_near = 0 <= self._passed_at - found.end < _GATE_DISTANCE
        return bool(
            (_FAILED_CHECK.match(head) and (is_near or found.is_marked)) or _MISSED_THRESHOLD.match(head)
        )

    def _is_last_word(self, found: LogFinding) -> bool:
        after, head = self._lines_after(found.end), self._log.bodies[found.head]
        if self._counts[found] > _MOST_OF_A_LAST_WORD:
            return False
        if found.severity >= ERROR:
            is_raised = bool(exception_in(head)) and not self._log.indent(found.head)
            return after <= (_LAST_ADVICE if is_raised and not found.has_stack else _LAST_WORDS)
        return after <= 1 and (is_failing_last_word(found.said) or not (after or head[:1].isdigit()))

    def _lines_after(self, start: int) -> int:
        """Up to the end of the log, or to the start of another program's run. Frames add nothing."""
        nth = bisect_left(self._starts, start)
        end = self._starts[nth] if nth < len(self._starts) else len(self._log)
        if end - start > _MOST_TRAILING_BLANKS:
            return end - start
        frames = self._structure.places.frames
        return sum(bool(self._log.bodies[index]) for index in range(start, end) if index not in frames)


def _is_compile_error(found: LogFinding) -> bool:
    return found.kind == DIAGNOSTIC and found.severity >= ERROR


def _is_prose(text: str) -> bool:
    return any(map(str.isalpha, text)) and "  " not in text and "|" not in text and not is_routine(text)
