"""The steps of a CI job: which failed, and which lines are only background."""

from __future__ import annotations

from bisect import bisect_right
from itertools import pairwise

from compactor.formats.log.parse.ci_services import CI_SERVICES
from compactor.formats.log.parse.commands import last_prompt
from compactor.formats.log.scan.levels import ERROR, LOGGED, SUSPECT
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from compactor.formats.log.parse.ci_services import CiService
    from compactor.formats.log.parse.severity import Ratings
    from compactor.formats.log.scan.lines import LogLines

# Where a line stands. In a log without a failed step, every line but the clean-up's is in FOREGROUND.
FOREGROUND, OTHER_STEP, CLEAN_UP = range(3)

# After its last error, a step that failed prints no more lines than this.
_MOST_AFTER_AN_ERROR = 10
# More lines than this after a job's success are some other command's output.
_MOST_AFTER_A_SUCCESS = 12
_LONGEST_ECHO = 400
_SETTINGS_STARTS = ("shell: ", "env:", "with:")
_EXIT_CODE = lazy(r"(?:exit(?:ed with)?(?: code| status)?|non-zero code):? '?(\d+)")
_LONGEST_MARK = 40
_BUILDKIT_ERROR = lazy(r"#(\d+) ERROR[: ]")
_BUILDKIT_STEP = lazy(r"#(\d+) ")


class Step:
    """Lines `start` up to `end`. The last that a failed step printed itself is before `exit`.

    marks    the service's own lines about the failure
    command  the lines that show what it ran
    """

    def __init__(self, start: int, end: int, name: str = "") -> None:
        self.start, self.end, self.exit, self.name = start, end, end, name
        self.marks: list[int] = []
        self.command: list[int] = []
        self.exit_code = ""
        self.failed = False


class Steps:
    """The steps of one log.

    failed      the failed steps, if any
    zones       by index, FOREGROUND, OTHER_STEP or CLEAN_UP
    boundaries  indices at which a step starts or ends
    echoed      indices of scripts and settings that the service repeats, which are not output
    decoration  how the lines start that the service writes for its own display
    title       the index of the line that names the job
    succeeded   the service's own verdict says so
    finished    the job ran to its clean-up
    """

    def __init__(self, log: LogLines, signs: set[str], ratings: Ratings, failing: list[int]) -> None:
        """`failing` are the indices of the tools' failing verdicts."""
        self._log, self._severities, self._failing = log, ratings.severities, failing
        self.failed: list[Step] = []
        self.zones = [FOREGROUND] * len(log)
        self.boundaries: set[int] = set()
        self.echoed: set[int] = set()
        self.title: int | None = None
        self.succeeded = self.finished = False
        self.service = next((one for one in CI_SERVICES if signs.intersection(one.signs)), None)
        self.decoration = self.service.decoration if self.service else ()
        if self.service:
            self._read(self.service)
        self._read_buildkit(ratings.alarmed)
        self.succeeded = self.succeeded and not self.failed

    def _read(self, service: CiService) -> None:
        log = self._log
        found: dict[str, dict[int, str]] = {role: {} for role in service.patterns}
        for index, role, (_, *name) in log.find_roles(service.patterns):
            found[role][index] = "".join(name)
        names, failures = found["start"], found["failure"] or found["lost"]
        failures |= {index: self._name_above(service, index) for index, name in failures.items() if not name}
        # A job may build an image, or run another job, and then fail.
        passed = self._passed_job(service, max(found["success"], default=-1), max(failures, default=-1))
        self.succeeded = bool(passed) and self._is_all_that_ran(passed)
        if passed and not self.succeeded:
            self.zones[passed.start : passed.stop] = [OTHER_STEP] * len(passed)
            self.boundaries = {0, passed.start, passed.stop} - {len(log)}
            return
        clean_ups = {*found["clean_up"], *found["success"], *found["lost"]}
        self.finished = bool(clean_ups)
        self.title = next(iter(found["title"]), None)
        self.boundaries = {
            0,
            *names,
            *(index + 1 for index in found["branch"]),
            *clean_ups,
            *self._commands_bounds(service, failures),
        } - {len(log)}
        for index in names:
            self._read_echo(service, index)
        starts = sorted(self.boundaries)
        steps = [Step(start, end, names.get(start, "")) for start, end in pairwise([*starts, len(log)])]
        if not self.succeeded:
            self._mark_failures(service, steps, failures, clean_ups)
        self.failed = [step for step in steps if step.failed or self._ends_on_an_error(step)]
        for index, branch in found["branch"].items() if self.failed else ():
            self._blame_branch(next(step for step in steps if index < step.end), index, branch)
        for step in steps:
            if step in self.failed:
                self._name(service, step, step.start in names)
            elif self.failed or step.start in clean_ups:
                zone = CLEAN_UP if step.start in clean_ups else OTHER_STEP
                self.zones[step.start : step.end] = [zone] * (step.end - step.start)

    def _passed_job(self, service: CiService, success: int, failure: int) -> range:
        """Its lines, if the service's last word is a success."""
        if success <= failure:
            return range(0)
        return range(next((index for index, _ in self._log.find(service.first)), 0), success + 1)

    def _is_all_that_ran(self, job: range) -> bool:
        """A success says nothing of what a script ran before the job, or after it."""
        bodies, severity = self._log.bodies, self._severities.get
        after = [
            index
            for index in range(job.stop, len(bodies))
            if bodies[index] and not any(map(bodies[index].__contains__, self.decoration))
        ]
        if len(after) > _MOST_AFTER_A_SUCCESS or any(severity(index, 0) >= SUSPECT for index in after):
            return False
        earlier = (index for index in range(job.start) if severity(index, 0) >= LOGGED)
        return not any(index < job.start for index in (*earlier, *self._failing))

    def _blame_branch(self, step: Step, mark: int, name: str) -> None:
        """The branches' output is mixed, and stands under the name of the one that started last."""
        last = self.failed[-1]
        step.name, step.exit, step.exit_code = name, mark, last.exit_code
        step.marks = sorted({mark, *last.marks})
        self.failed = [one for one in self.failed if one.exit < mark] + [step]

    def _name_above(self, service: CiService, mark: int) -> str:
        """Where the failure's mark quotes a script of several lines, the first. They are no output."""
        bodies = self._log.bodies
        if not service.quotation or '" ' not in bodies[mark]:
            return ""
        above = range(mark - 1, max(-1, mark - _LONGEST_MARK), -1)
        first = next((index for index in above if bodies[index].startswith(service.quotation)), None)
        if first is None or "exited with" in bodies[first]:
            return ""
        name = bodies[first].removeprefix(service.quotation)
        self.echoed.update(range(first, mark))
        typed = next((index for index in reversed(range(first)) if bodies[index] == f"$ {name}"), None)
        self.echoed.update(() if typed is None else range(typed + 1, min(typed + 1 + mark - first, first)))
        return name

    def _commands_bounds(self, service: CiService, failures: dict[int, str]) -> set[int]:
        """A service that names a command when it ends has echoed it where it began."""
        bounds: set[int] = set()
        floor = 0
        for index, name in failures.items() if service.quotation else ():
            echo = f"$ {name.removeprefix('eval ').strip()[:40]}"
            above = (at for at in range(index - 1, floor - 1, -1) if self._log.bodies[at].startswith(echo))
            bounds |= {index + 1, next(above, floor) if name else floor}
            floor = index + 1
        return bounds

    def _mark_failures(
        self, service: CiService, steps: list[Step], failures: dict[int, str], clean_ups: set[int]
    ) -> None:
        texts, starts = self._log.texts, [step.start for step in steps]
        errors = [index for index, text in enumerate(texts) if text.startswith(service.error or ())]
        for mark in sorted({*errors, *failures}):
            position = bisect_right(starts, mark) - 1
            late = service.late or mark in clean_ups
            while late and position and starts[position] in clean_ups:
                position -= 1
            step = self._step_with_evidence(steps, position) if service.late else steps[position]
            if not step.marks or not late:
                step.exit = min(mark, step.end)
            step.marks.append(mark)
            step.name = step.name or failures.get(mark, "")
            step.exit_code = self._exit_code(mark) or step.exit_code
            step.failed = step.failed or mark in failures or bool(step.exit_code)

    def _step_with_evidence(self, steps: list[Step], position: int) -> Step:
        """A stage that tidies up may follow the failed one. Then only the earlier one shows a failure."""
        last = steps[position]
        verdict = max((index for index in self._failing if index < last.end), default=last.start)
        if any(self._severities.get(index, 0) >= ERROR for index in range(last.start, last.end - 1)):
            return last
        return next(step for step in steps if step.start <= verdict < step.end)

    def _ends_on_an_error(self, step: Step) -> bool:
        """An action fails with an error and no exit code. But a problem matcher marks lines as errors too,
        in a step that goes on and passes."""
        if not step.marks:
            return False
        log, after = self._log, range(step.marks[-1] + 1, step.end)
        # The further lines of one message have no timestamp.
        stamped = log.stamped[step.marks[-1]] != log.unstamped[step.marks[-1]]
        said = [index for index in after if not stamped or log.stamped[index] != log.unstamped[index]]
        return sum(not log.texts[index].startswith("##[") for index in said) <= _MOST_AFTER_AN_ERROR

    def _read_echo(self, service: CiService, start: int) -> None:
        log = self._log
        if not service.echo or not log.bodies[start].startswith(service.echo[0]):
            return
        for index in range(start + 1, min(start + _LONGEST_ECHO, len(log))):
            if not log.follows(index) or index in self.boundaries:
                return
            if log.bodies[index].startswith(service.echo[1]):
                self.echoed.update(range(start, index + 1))
                return

    def _name(self, service: CiService, step: Step, named: bool) -> None:
        log = self._log
        step.command = [step.start] if named and step.name else []
        index = step.start + 2  # the name repeats the script's first line
        while index + 1 in self.echoed and not log.bodies[index].startswith(_SETTINGS_STARTS):
            step.command.append(index)
            index += 1
        if step.start not in self.echoed:
            first = step.start if log.bodies[step.start].startswith("$ ") else None
            prompt = last_prompt(log, step.start, step.exit, service.command)
            step.command += [at for at in dict.fromkeys((first, prompt)) if at is not None]
        typed = log.bodies[step.command[0]].lstrip("$+ ") if step.command else ""
        step.name = _name_in_stamp(log, step.start) or step.name or typed

    def _read_buildkit(self, alarmed: Iterable[int]) -> None:
        """BuildKit runs its steps side by side, and numbers each line with its step."""
        texts = self._log.texts
        marked = (
            (index, _BUILDKIT_ERROR.match(texts[index])) for index in alarmed if texts[index][:1] == "#"
        )
        errors = {error[1]: index for index, error in marked if error}
        heads: dict[str, int] = {}
        for index, text in enumerate(texts if errors else ()):
            if text.startswith("#") and (step := _BUILDKIT_STEP.match(text)):
                if step[1] not in errors:
                    self.zones[index] = max(self.zones[index], OTHER_STEP)
                elif text.startswith("[", step.end()) and index < errors[step[1]]:
                    heads[step[1]] = index
        for number, head in heads.items():
            inner = Step(head, errors[number] + 1, texts[head].partition(" ")[2])
            inner.exit, inner.command, inner.exit_code = (
                errors[number],
                [head],
                self._exit_code(errors[number]),
            )
            self.failed.append(inner)

    def _exit_code(self, index: int) -> str:
        code = _EXIT_CODE.search(self._log.bodies[index][-200:])
        return code[1] if code else ""


def _name_in_stamp(log: LogLines, index: int) -> str:
    """`gh run view --log` puts the job's and the step's name before each line."""
    stamp = log.stamped[index][: len(log.stamped[index]) - len(log.unstamped[index])]
    name = stamp.split("\t")[1] if stamp.count("\t") == 2 else ""
    return "" if name == "UNKNOWN STEP" else name
