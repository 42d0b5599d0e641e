"""How each CI service marks the steps of a job."""

from __future__ import annotations

# How lines start that a service writes for its own display.
DECORATION = ("##[endgroup]", "##[section]", "[Pipeline] ", "section_start:", "section_end:", "travis_")
# GitHub and Azure put this before every error of a step.
RUNNER_ERROR = "##[error]"

_STEP_STARTS = (b" ##[group]Run ", b" ##[section]Starting: ")
_PLENTY = 200
_JOB_HEADER = 80


class Service:
    """Patterns as in `Tool`; a group in `start` or `failure` names the step.

    background  the weight of a step that did not fail: low where the service is sure to mark a failure
    late        it reports a failure only after the clean-up
    """

    def __init__(
        self,
        signs: tuple[str, ...],
        *,
        start: str,
        failure: str = "",
        clean_up: str = "",
        success: str = "",
        job: str = "",
        background: float,
        late: bool = False,
    ) -> None:
        self.signs, self.background, self.late = signs, background, late
        self.patterns = {
            "failure": failure,
            "success": success,
            "clean_up": clean_up,
            "start": start,
            "job": job,
        }


SERVICES = (
    Service(  # Azure Pipelines
        ("##[section]Starting: ",),
        start=r"##\[section\]Starting: (.*)",
        clean_up=r"##\[section\]Starting: (?:Finalize Job|Post-job)",
        background=0.3,
    ),
    Service(  # GitHub Actions
        (
            "##[group]Run ",
            "Current runner version: ",
            "\nPost job cleanup.",
            "Process completed with exit code",
        ),
        start=r"##\[group\](Run (?!ner).*)",
        failure=r"(?:Error: )?Process completed with exit code [1-9]",
        clean_up=r"Post job cleanup\.|Cleaning up orphan processes",
        job=r"Complete job name: ",
        background=0.3,
    ),
    Service(  # GitLab
        ("Running with gitlab-runner", "\nERROR: Job failed", '"step_script" stage'),
        start=r'Executing "\w+" stage|Getting source from|Preparing ',
        failure=r"ERROR: Job failed",
        clean_up=r"Running after.script|Uploading artifacts|Cleaning up (?:project|file)|Saving cache for",
        success=r"Job succeeded",
        background=0.4,
        late=True,
    ),
    Service(  # Travis
        ("Done. Your build exited with", "Your build has been stopped", '" exited with ', "travis_fold:"),
        start=r'The command ".*" exited with 0',
        failure=r'The command "(.*)" (?:failed and )?exited with [1-9]'
        r"|No output has been received in|The job exceeded the max|The build has been terminated",
        clean_up=r"Done\. Your build|store build cache|Your build has been stopped",
        success=r"Done\. Your build exited with 0",
        background=0.4,
    ),
    Service(  # Jenkins
        (
            "[Pipeline] ",
            "\nFinished: FAILURE",
            "\nFinished: SUCCESS",
            "\nFinished: UNSTABLE",
            "\nFinished: ABORTED",
        ),
        start=r"\[Pipeline\] \{ \((?!Declarative: Post)(.*)\)(?!\nStage .* skipped due)",
        failure=r"ERROR: script returned exit code"
        r"|Build step '(.*)' (?:marked build as failure|changed build result)"
        r"|Finished: (?:FAILURE|UNSTABLE|ABORTED)",
        clean_up=r"\[Pipeline\] (?:\{ \(Declarative: Post|End of Pipeline)|Stage .* skipped due",
        success=r"Finished: SUCCESS",
        background=0.7,
        late=True,
    ),
    Service(  # docker build, before BuildKit
        ("\nStep 1/",),
        start=r"Step \d+/\d+ : (.*)",
        failure=r"The command '.*' returned a non-zero code",
        success=r"Successfully built ",
        background=0.35,
    ),
)


def without_passed_steps(runs: list[tuple[int, bytes]]) -> list[tuple[int, bytes]]:
    """Where a runner marks every failure and the first failed step says plenty, the steps before it
    need no reading. They are most of a typical job. `runs` are the skim's."""
    mark = f" {RUNNER_ERROR}".encode()
    failed = next((nth for nth, (_, lines) in enumerate(runs) if mark in lines), -1)
    said = 0
    for nth in range(failed, -1, -1):
        first, lines = runs[nth]
        end = lines.index(mark) if nth == failed else len(lines)
        step = max(lines.rfind(start, 0, end) for start in _STEP_STARTS)
        said += lines.count(b"\n", max(step, 0), end)
        if step < 0:
            continue
        cut = lines.rfind(b"\n", 0, step) + 1
        number = first + lines.count(b"\n", 0, cut)
        skipped = [earlier for _, earlier in runs[:nth]] + [lines[:cut]]
        if said < _PLENTY or number <= _JOB_HEADER or any(b"FATAL" in earlier for earlier in skipped):
            break
        header = skipped[0].split(b"\n", _JOB_HEADER)[:-1]
        return [(1, b"\n".join(header) + b"\n"), (number, lines[cut:]), *runs[nth + 1 :]]
    return runs
