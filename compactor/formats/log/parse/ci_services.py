"""One record for each CI service: everything that the sniffer and the parser know of it."""

from __future__ import annotations


class CiService:
    """Patterns match from the start of a line, as those of a `Tool` do. Plain tuples hold literal texts.

    sample      the folder under tests/fixtures/logs that holds a job of this service
    openings    how its logs start, which no other type of input does
    signs       one of these is in any of its logs
    start       the start of a step; a group names the step
    failure     its line about a failed step; a group names the command
    quotation   how that line starts, if the command that it quotes may have several lines
    late        it says that a step failed only after the clean-up
    lost        its line about a failed job, which counts where no step is marked
    clean_up    the start of what runs after the job's own steps
    success     its line about a job that passed
    first       the first line of a job, if a script may run that among other commands
    title       the line that names the job
    branch      the line that names the failed one of several steps that ran side by side
    prefix      what it puts before each line of a step, in runs too short to learn it from
    echo        the first and last line between which it repeats a step's script and settings
    command     the line before the command that a step runs
    error       what it puts before each error of a step
    decoration  how lines start that it writes for its own display
    step_marks  in `start` lines, for the scan; `exit_marks` likewise in `failure` lines
    """

    def __init__(
        self,
        name: str,
        sample: str,
        *,
        signs: tuple[str, ...],
        start: str,
        openings: tuple[str, ...] = (),
        failure: str = "",
        quotation: str = "",
        late: bool = False,
        lost: str = "",
        clean_up: str = "",
        success: str = "",
        first: str = "",
        title: str = "",
        branch: str = "",
        prefix: str = "",
        echo: tuple[str, str] | None = None,
        command: str = "",
        error: str = "",
        decoration: tuple[str, ...] = (),
        step_marks: tuple[str, ...] = (),
        exit_marks: tuple[str, ...] = (),
    ) -> None:
        self.name, self.sample, self.signs, self.openings = name, sample, signs, openings
        self.quotation, self.prefix, self.first = quotation, prefix, first
        self.late, self.echo, self.command, self.error = late, echo, command, error
        self.decoration, self.step_marks, self.exit_marks = decoration, step_marks, exit_marks
        self.patterns = {"failure": failure, "lost": lost, "success": success, "clean_up": clean_up}
        self.patterns |= {"start": start, "title": title, "branch": branch}


CI_SERVICES = (
    CiService(
        "Azure Pipelines",
        "ci-azure",
        openings=("##[section]",),
        signs=("##[section]Starting: ",),
        start=r"##\[section\]Starting: (.*)",
        clean_up=r"##\[section\]Starting: (?:Finalize Job|Post-job)",
        command="Script contents:",
        error="##[error]",
        decoration=("##[section]", "##[endgroup]", "##[debug]"),
        step_marks=("##[section]Starting: ",),
        exit_marks=("exited with code '",),
    ),
    CiService(
        "GitHub Actions",
        "ci-github",
        openings=("##[group]", "Current runner version:", "Requested labels:"),
        signs=(
            "##[group]Run ",
            "Current runner version: ",
            "\nPost job cleanup.",
            "completed with exit code",
        ),
        start=r"##\[group\](Run (?!ner).*)",
        failure=r"(?:Error: )?Process completed with exit code [1-9]",
        clean_up=r"Post job cleanup\.|Cleaning up orphan processes",
        title=r"Complete job name: ",
        echo=("##[group]", "##[endgroup]"),
        error="##[error]",
        decoration=("##[group]", "##[endgroup]", "##[debug]", "[command]"),
        step_marks=("##[group]Run ",),
        exit_marks=("Process completed with exit",),
    ),
    CiService(
        "GitLab",
        "ci-gitlab",
        openings=("Running with gitlab-runner",),
        signs=("Running with gitlab-runner", "\nERROR: Job failed", '"step_script" stage'),
        start=r'Executing "\w+" stage|Getting source from|Preparing (?:environment|the ")',
        failure=r"ERROR: Job failed",
        late=True,
        clean_up=r"Running after.script|Uploading artifacts|Cleaning up (?:project|file)|Saving cache for",
        success=r"Job succeeded",
        decoration=("section_start:", "section_end:"),
        step_marks=('"step_script" stage',),
        exit_marks=("Running after_script", "Uploading artifacts for failed"),
    ),
    CiService(
        "Travis",
        "ci-travis",
        openings=("travis_fold:", "travis_time:"),
        signs=(
            "Done. Your build exited with",
            "Your build has been stopped",
            '" exited with ',
            "travis_fold:",
        ),
        start=r'The command ".*" exited with 0',
        failure=r'The command "(.*)" (?:failed and )?exited with [1-9]'
        r'|[^"\n]*+"+ (?:failed and )?exited with [1-9]\d*(?:\.| during .*)$'
        r"|No output has been received in|The job exceeded the max|The build has been terminated",
        quotation='The command "',
        lost=r"Done\. Your build exited with [1-9]|Your build has been stopped",
        clean_up=r"store build cache",
        success=r"Done\. Your build exited with 0",
        decoration=("travis_",),
        exit_marks=('" exited with 1', '" exited with 2', '" failed and exited'),
    ),
    CiService(
        "Jenkins",
        "ci-jenkins",
        openings=(
            "[Pipeline] ",
            "Started by user",
            "Started by timer",
            "Started by an SCM",
            "Started by upstream",
        ),
        signs=(
            "[Pipeline] ",
            *(f"\nFinished: {word}" for word in ("FAILURE", "SUCCESS", "UNSTABLE", "ABORTED")),
        ),
        start=r"\[Pipeline\] \{ \((?!Declarative: Post)(.*)\)(?!\nStage .* skipped due)",
        failure=r"ERROR: script returned exit code"
        r"|Build step '(.*)' (?:marked build as failure|changed build result)",
        late=True,
        lost=r"Finished: (?:FAILURE|UNSTABLE|ABORTED)",
        clean_up=r"\[Pipeline\] (?:\{ \(Declarative: Post|End of Pipeline)|Stage .* skipped due",
        success=r"Finished: SUCCESS",
        branch=r"Failed in branch (.*)",
        decoration=("[Pipeline] ",),
        step_marks=("[Pipeline] { (",),
        exit_marks=("marked build as failure",),
    ),
    CiService(
        "AWS CodeBuild",
        "alembic-codebuild",
        openings=("[Container] ",),
        signs=("\n[Container] ",),
        start=r"\[Container\] \S+ \S+ Running command (.*)",
        failure=r"\[Container\] \S+ \S+ Command did not exit successfully ",
        lost=r"\[Container\] \S+ \S+ Phase context status code: [A-Z]",
        clean_up=r"\[Container\] \S+ \S+ Phase complete: \w+ State: SUCC",
        decoration=("[Container] ",),
        step_marks=(" Running command ",),
        exit_marks=(" Command did not exit successfully ",),
    ),
    CiService(
        "TeamCity",
        "robot-teamcity",
        signs=(":\t [Step", "(Command Line)\n"),
        prefix=r"(?:\[[\d:]{8}\])? ?[A-Za-z]?:(?:\t+ (?:\[Step[^\]]{0,20}\] ?)?| (?=Step[ :]|Build fin))",
        start=r"Step(?: \d+/\d+)?: (.*)",
        failure=r"Process exited with code [1-9]\d*$",
        clean_up=r"Build finished$",
    ),
    CiService(
        "docker build",
        "ci-docker-classic",
        signs=("\nStep 1/",),
        start=r"Step \d+/\d+ : (.*)",
        failure=r"The command '.*' returned a non-zero code",
        success=r"Successfully built [0-9a-f]{12}$",
        first=r"Step 1/\d+ : ",
        exit_marks=("' returned a non-zero code",),
    ),
    CiService(
        "BuildKit",  # its steps run side by side, and are read in steps.py
        "ci-buildkit",
        signs=("] RUN ", "] load build definition"),
        prefix=r"#\d+ (?:\d+\.\d+(?: |$)|(?=ERROR))|\d+\.\d{1,3} (?=[^\d\s]| {2})",
        start="",
        success=r"#\d+ (?:writing image|naming to) .*done",
        first=r"#\d+ (?:\[|building with )",
    ),
)
