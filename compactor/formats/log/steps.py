"""The structure of a CI job: which steps failed, and which lines are only background."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import pairwise

from compactor.formats.log.ci_services import RUNNER_ERROR, SERVICES
from compactor.patterns import WordFinder, lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.ci_services import Service
    from compactor.formats.log.excerpt import Excerpt

_CLEAN_UP = 0.12
_AFTER_AN_ERROR = 10
_EXIT_CODE = lazy(r"(?:exit(?:ed with)?(?: code)?|non-zero code):? '?(\d+)")
_DOCKER_ERROR = lazy(r"#(\d+) ERROR[: ]")
_DOCKER_STEP = lazy(r"#(\d+) ")


class Step:
    """Lines `start` up to `end`. The last that a failed step printed itself is before `anchor`.

    marks    the service's own lines about the failure
    command  the lines that show what it ran
    """

    def __init__(self, start: int, end: int, name: str = "") -> None:
        self.start, self.end, self.anchor, self.name = start, end, end, name
        self.marks: list[int] = []
        self.command: list[int] = []
        self.exit_code = ""
        self.failed = False


class Job:
    """
    failed      the failed steps; a log with no steps, or none that failed, has none
    weights     by index, 1 within a failed step and less for background
    boundaries  indices at which a step starts or ends
    settings    indices of echoed scripts and settings, which are not output
    succeeded   the service's own verdict says so
    finished    the job ran to its clean-up
    """

    def __init__(self, log: Excerpt) -> None:
        self.failed: list[Step] = []
        self.weights = [1.0] * len(log)
        self.boundaries: set[int] = set()
        self.settings: set[int] = set()
        self.title: int | None = None
        self.succeeded = self.finished = False
        signs = log.words(WordFinder(sign for service in SERVICES for sign in service.signs))
        self.service = next((service for service in SERVICES if signs.intersection(service.signs)), None)
        if self.service:
            self._read_steps(log, self.service)
        self._read_docker_steps(log)

    def _read_steps(self, log: Excerpt, service: Service) -> None:
        found: dict[str, dict[int, str]] = {role: {} for role in service.patterns}
        for index, role, _, name in log.find_roles(service.patterns):
            found[role][index] = name or ""
        names, failures = found["start"], found["failure"]
        clean_ups = {*found["clean_up"], *found["success"]}
        self.succeeded, self.finished = bool(found["success"]), bool(clean_ups)
        self.title = next(iter(found["job"]), None)
        # Travis names a command again when it ends, and the next one starts on the line after.
        ends = {index + 1 for index, name in failures.items() if name and not service.late}
        starts = sorted({0, *names, *clean_ups, *ends} - {len(log)})
        self.boundaries = set(starts)
        for index in names:
            self._read_settings(log, index)
        steps = [Step(start, end, names.get(start, "")) for start, end in pairwise([*starts, len(log)])]

        errors = {index for index, text in enumerate(log.texts) if text.startswith(RUNNER_ERROR)}
        for mark in sorted({*errors, *failures}) if not self.succeeded else ():
            position = bisect_right(starts, mark) - 1
            while service.late and position and starts[position] in clean_ups:
                position -= 1
            step = steps[position]
            if not step.marks or not service.late:
                step.anchor = min(mark, step.end)
            step.marks.append(mark)
            step.name = step.name or failures.get(mark, "")
            step.exit_code = _exit_code(log, mark) or step.exit_code
            step.failed = step.failed or mark in failures or bool(step.exit_code)
        for step in steps:
            step.failed = step.failed or _ends_on_an_error(log, step)
        self.failed = [step for step in steps if step.failed]

        settings = sorted(self.settings)
        for step in steps:
            if step.failed:
                echoed = settings[bisect_left(settings, step.start) : bisect_left(settings, step.end)]
                step.command = _command(log, step, echoed, step.start in names)
                typed = log.bodies[step.command[0]].lstrip("$+ ") if step.command else ""
                step.name = _name_in_prefix(log, step.start) or step.name or typed
            elif self.failed or step.start in clean_ups:
                weight = _CLEAN_UP if step.start in clean_ups else service.background
                self.weights[step.start : step.end] = [weight] * (step.end - step.start)

    def _read_settings(self, log: Excerpt, start: int) -> None:
        """GitHub folds a step's script and environment under its name."""
        if log.bodies[start].startswith("##[group]"):
            for index in range(start + 1, min(start + 400, len(log))):
                if not log.follows(index) or index in self.boundaries:
                    return
                if log.bodies[index].startswith("##[endgroup]"):
                    self.settings.update(range(start, index + 1))
                    return

    def _read_docker_steps(self, log: Excerpt) -> None:
        """BuildKit runs its steps side by side, and numbers each line with its step."""
        marked = (_DOCKER_ERROR.match(log.texts[index]) for index in log.severities)
        errors = {error[1]: index for index, error in zip(log.severities, marked, strict=True) if error}
        if not errors:
            return
        heads: dict[str, int] = {}
        for index, text in enumerate(log.texts):
            if text.startswith("#") and (step := _DOCKER_STEP.match(text)):
                if step[1] not in errors:
                    self.weights[index] *= 0.3
                elif text.startswith("[", step.end()) and index < errors[step[1]]:
                    heads[step[1]] = index
        for number, head in heads.items():
            inner = Step(head, errors[number] + 1, log.texts[head].partition(" ")[2])
            inner.anchor, inner.command = errors[number], [head]
            inner.exit_code = _exit_code(log, inner.anchor)
            self.failed.append(inner)


def _exit_code(log: Excerpt, index: int) -> str:
    code = _EXIT_CODE.search(log.bodies[index][-200:])
    return code[1] if code else ""


def _ends_on_an_error(log: Excerpt, step: Step) -> bool:
    """An action fails with an error and no exit code. But a problem matcher marks lines as errors too,
    in a step that goes on and passes."""
    if not step.marks:
        return False
    after = range(step.marks[-1] + 1, step.end)
    # The further lines of one message have no timestamp.
    stamped = log.stamped[step.marks[-1]] != log.texts[step.marks[-1]]
    said = [index for index in after if not stamped or log.stamped[index] != log.texts[index]]
    return sum(not log.texts[index].startswith("##[") for index in said) <= _AFTER_AN_ERROR


def _name_in_prefix(log: Excerpt, index: int) -> str:
    """`gh run view --log` puts the job's and the step's name before each line."""
    stamp = log.stamped[index][: len(log.stamped[index]) - len(log.texts[index])]
    name = stamp.split("\t")[1] if stamp.count("\t") == 2 else ""
    return "" if name == "UNKNOWN STEP" else name


def _command(log: Excerpt, step: Step, echoed: list[int], named: bool) -> list[int]:
    lines = [step.start] if named and step.name else []
    for index in echoed[2:]:  # the name repeats the script's first line
        if log.bodies[index].startswith(("shell: ", "env:", "with:", "##[endgroup]")):
            break
        lines.append(index)
    prompt = None if echoed else last_prompt(log, step.start, step.anchor)
    return lines if prompt is None else [*lines, prompt]


def last_prompt(log: Excerpt, start: int, end: int) -> int | None:
    """The last of these lines that echoes a command."""
    for index in range(end - 1, start - 1, -1):
        body = log.bodies[index]
        if body.startswith(("$ ", "+ ")) and not body.startswith("+ exit") and body[2:3].strip():
            # Between other lines of a diff, a plus is no prompt.
            if body[0] == "$" or not log.bodies[index - 1].startswith(("- ", "  ", "@@")):
                return index
        elif index and log.bodies[index - 1] == "Script contents:":
            return index
    return None
