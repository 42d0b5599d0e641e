"""`--since`: which failures are new, and which of an earlier run's are fixed. In doubt it claims neither."""

from __future__ import annotations

from collections import Counter

from compactor.failures.causes import cause_key, family_key
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, TEST
from compactor.formats.log.parse.severity import is_routine
from compactor.formats.log.rank.causes import DERAILING
from compactor.formats.log.scan.levels import FATAL
from compactor.matching.patterns import lazy
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.parse import Parse

_NUMBER = lazy(r"\b\d+\b")
_PARAMETERS = lazy(r"\[.*\]$| [(\[][^()\[\]]*=.*[)\]]$")
_NOT_RUN = lazy(r"SKIP|XFAIL|# TODO|\.\.\. (?:skipped|ignored|expected failure)|^[○↓﹣]")
_TEST_FILE = lazy(r"[\w./-]+\.[a-z]{1,4}\b")
# A shell gives these statuses to a command that could not start, timed out or was killed.
_LOWEST_ABNORMAL_STATUS = 124


class Run(Frozen):
    """One side of the comparison. `failures` has a finding for each failed test or other error."""

    parse: Parse
    failures: Sequence[LogFinding]
    passed: bool | None


class Comparison(Frozen):
    """Everything is counted in failures.

    new          those that the earlier run lacked
    fixed        how many of its failures ran again and passed
    unconfirmed  how many of them are missing here, but are not known to have run
    not_run      how many fail here that the earlier run stopped short of
    """

    new: frozenset[LogFinding]
    fixed: int
    unconfirmed: int
    not_run: int


def compare(now: Run, before: Run, repeats_command: bool) -> Comparison | None:
    """None if neither failed, or if a log was too large for its counts to be true."""
    if not (now.failures or before.failures) or any(_is_short(run) for run in (now, before)):
        return None
    fresh, gone = list(now.failures), list(before.failures)
    for key in (_at_its_place, _identity, _only_by_name(fresh, gone)):
        fresh, gone = _unpaired(fresh, gone, key), _unpaired(gone, fresh, key)
    results_now, results_before = _Results(now.parse), _Results(before.parse)
    # A test with other parameters than one that is gone may be the same test, renamed.
    renamable = [found for found in fresh if not results_before.passed(found)]
    unproven = [found for found in gone if not results_now.passed(found)]
    renamed = set(renamable + unproven) - {
        *_unpaired(renamable, unproven, _without_parameters),
        *_unpaired(unproven, renamable, _without_parameters),
    }
    fresh = [found for found in fresh if found not in renamed]
    evidence = _Evidence(now, before, fresh, repeats_command)
    fixed = sum(
        results_now.passed(found) or evidence.was_tried(found, results_now)
        for found in gone
        if found not in renamed
    )
    was_stopped = not _is_whole(before) and _tests_run(before) < _tests_run(now)
    not_run = {
        found for found in fresh if was_stopped and found.kind == TEST and not results_before.passed(found)
    }
    return Comparison(
        new=frozenset(fresh) - not_run, fixed=fixed, unconfirmed=len(gone) - fixed, not_run=len(not_run)
    )


class _Results:
    """The lines in which a runner names a test that passed, or one that it did not run."""

    def __init__(self, parse: Parse) -> None:
        lines = [
            text
            for text in map(str.strip, parse.scan.log.bodies)
            if is_routine(text) or _NOT_RUN.search(text)
        ]
        results = [f" {text} " for text in lines if not text.startswith(("===", "# Subtest", "[ RUN"))]
        self._skipped = "\n".join(text for text in results if _NOT_RUN.search(text.strip()))
        self._passed = "\n".join(text for text in results if not _NOT_RUN.search(text.strip()))

    def passed(self, found: LogFinding) -> bool:
        """Only a name with its file or class says which test that was."""
        return found.kind == TEST and _has_full_name(found) and f" {found.identity} " in self._passed

    def skipped(self, found: LogFinding) -> bool:
        return f" {found.identity if '::' in found.identity else found.name} " in self._skipped

    def names(self, found: LogFinding) -> bool:
        return f" {found.name} " in self._passed


class _Evidence:
    """Whether this run tried what failed in the earlier one, where no line says so."""

    def __init__(self, now: Run, before: Run, fresh: list[LogFinding], repeats_command: bool) -> None:
        self._now, self._is_whole, self._repeats_command = now, _is_whole(now), repeats_command
        self._has_verdict = bool(now.passed or _checkers(now) & _checkers(before))
        skipped_now, skipped_before = (
            sum(run.skipped for run in one.parse.test_runs) for one in (now, before)
        )
        self._ran_all_tests = self._has_verdict and _tests_run(now) >= _tests_run(before)
        self._skips_more = skipped_now > skipped_before
        known = {_kind_of_error(found) for found in before.failures}
        # A compiler that meets another kind of error may stop there. A linter goes on.
        self._may_have_stopped = any(
            any(words in found.said.lower() for words in DERAILING)
            or (_kind_of_error(found) not in known and not _is_lint(found))
            for found in fresh
            if found.kind != TEST
        )
        self._paths = {found.place[0] for found in now.failures if found.place and found.kind == DIAGNOSTIC}

    def was_tried(self, found: LogFinding, results: _Results) -> bool:
        if not self._is_whole:
            return False
        if found.kind == TEST:
            # A skipped namesake says nothing, unless the runner skips more than before.
            is_skipped = results.skipped(found) and (self._skips_more or _has_full_name(found))
            may_be_skipped = is_skipped or (self._skips_more and not results.names(found))
            return (
                self._ran_all_tests
                and not may_be_skipped
                and (results.names(found) or self._is_same_work(found))
            )
        if found.kind == DIAGNOSTIC and found.place:
            is_checked = found.place[0] in self._paths or (self._has_verdict and self._repeats_command)
            is_linted = bool(self._paths and found.rule) and (self._repeats_command or self._has_verdict)
            return (is_checked or is_linted) and not self._may_have_stopped
        return bool(self._now.passed) and self._repeats_command

    def _is_same_work(self, found: LogFinding) -> bool:
        """Another suite may have as many tests. This one is the same command's, or names the test's file."""
        file = _TEST_FILE.match(found.identity) if found.has_id else None
        path = file[0] if file else found.place[0] if found.place else ""
        return self._repeats_command or bool(path and path.encode() in self._now.parse.scan.log.encoded)


def _has_full_name(found: LogFinding) -> bool:
    return found.has_id or found.identity.endswith(")")


def _is_short(run: Run) -> bool:
    """Whether it may have had failures that were not read."""
    counted = sum(found.kind == TEST for found in run.failures)
    return run.parse.scan.capped and not 0 < counted == sum(one.failed for one in run.parse.test_runs)


def _is_whole(run: Run) -> bool:
    """Whether it ran to its end: not stopped, killed or crashed, and with a verdict for each start."""
    source, marks = run.parse.scan.source, run.parse.structure.marks
    is_killed = source.exit_code is not None and not 0 <= source.exit_code < _LOWEST_ABNORMAL_STATUS
    is_open = max(marks.starts, default=-1) > max(marks.verdicts, default=-1)
    has_crashed = any(found.severity == FATAL and found.kind != TEST for found in run.failures)
    return not (source.incomplete or marks.stopped or is_killed or is_open or has_crashed)


def _tests_run(run: Run) -> int:
    return sum(one.total for one in run.parse.test_runs)


def _checkers(run: Run) -> set[str]:
    verdicts = run.parse.structure.marks.verdicts.values()
    return {
        one.tool.name if one.tool else ""
        for one in verdicts
        if not (one.is_exit or (one.tool and one.tool.drives))
    }


def _is_lint(found: LogFinding) -> bool:
    """A linter's rule has a name or one letter before its number. A compiler says `error` before its code."""
    return bool(found.rule) and not (found.said.startswith("error") and found.rule[-1].isdigit())


def _kind_of_error(found: LogFinding) -> str:
    return found.rule or family_key(found.said)


def _identity(found: LogFinding) -> Hashable:
    """What stays the same when lines move."""
    if found.kind == TEST:
        return found.identity or found.name
    said = _NUMBER.sub("", found.said) if found.kind == DIAGNOSTIC else cause_key(found.said)
    return found.place and found.place[0], said


def _at_its_place(found: LogFinding) -> Hashable:
    return _identity(found), found.place


def _only_by_name(*sides: list[LogFinding]) -> Callable[[LogFinding], Hashable]:
    """One run may give a test's file and another only its name. Then the name must do."""
    bare = {
        found.name for side in sides for found in side if found.kind == TEST and found.identity == found.name
    }
    bare -= {name for name in bare if "::" in name}
    return lambda found: name if (name := _own_name(found)) in bare else found


def _own_name(found: LogFinding) -> str:
    return found.name.rpartition("::")[2] if found.kind == TEST else ""


def _without_parameters(found: LogFinding) -> Hashable:
    stem = _PARAMETERS.sub("", found.identity)
    return stem if found.kind == TEST and stem != found.identity else found


def _unpaired(
    findings: list[LogFinding], others: list[LogFinding], key: Callable[[LogFinding], Hashable]
) -> list[LogFinding]:
    """Those without a twin among the others."""
    twins = Counter(map(key, others))
    left = []
    for found in findings:
        twins[key(found)] -= 1
        left += [found] * (twins[key(found)] < 0)
    return left
