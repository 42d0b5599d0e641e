"""A captured test run inside the frames of each CI service."""

import pytest
from support import FIXTURES, shrink

FAILING = (FIXTURES / "logs/pytest-verbose-failures/input.txt").read_text(encoding="utf-8")
PASSING = (FIXTURES / "logs/pytest-pass-logged-stacks/input.txt").read_text(encoding="utf-8")
SET_UP = "error: could not lock config file, retrying\n" + "".join(f"unpacked part {n}\n" for n in range(300))
CLEAN_UP = "".join(f"removed file {n}\n" for n in range(300)) + "error: cache was not saved\n"


def stamp(text, prefix=""):
    return "".join(f"{prefix}2026-03-01T10:00:00.1234567Z {line}\n" for line in text.splitlines())


def github_step(script, output, code=0):
    error = f"##[error]Process completed with exit code {code}.\n" if code else ""
    return f"##[group]Run {script}\n{script}\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{output}{error}"


def github(*steps):
    return stamp(f"Complete job name: unit\n{''.join(steps)}Post job cleanup.\n{CLEAN_UP}")


def gh_view(run):
    steps = {"Set up": github_step("./prepare", SET_UP), "Unit tests": github_step("make check", run, 2)}
    return "".join(stamp(text, f"build\t{name}\t") for name, text in steps.items())


def gitlab(run):
    return (
        f"Running with gitlab-runner 17.0.0\nGetting source from Git repository\n{SET_UP}"
        '\x1b[0Ksection_start:1:step_script\r\x1b[0KExecuting "step_script" stage of the job script\n'
        f"$ make check\n{run}Cleaning up project directory and file based variables\n{CLEAN_UP}"
        "ERROR: Job failed: exit code 2\n"
    )


def travis(run):
    return (
        f'travis_fold:start:install\r\x1b[0K$ ./prepare\n{SET_UP}The command "./prepare" exited with 0.\n'
        f'$ make check\n{run}The command "make check" exited with 2.\nstore build cache\n{CLEAN_UP}'
        "Done. Your build exited with 1.\n"
    )


def jenkins(run):
    return (
        f"[Pipeline] {{ (Prepare)\n+ ./prepare\n{SET_UP}[Pipeline] {{ (Check)\n+ make check\n{run}"
        '[Pipeline] { (Deploy)\nStage "Deploy" skipped due to earlier failure(s)\n'
        f"[Pipeline] {{ (Declarative: Post Actions)\n{CLEAN_UP}[Pipeline] End of Pipeline\n"
        "ERROR: script returned exit code 2\nFinished: FAILURE\n"
    )


def azure(run):
    return stamp(
        f"##[section]Starting: Prepare\n{SET_UP}##[section]Starting: Check\n"
        f"Script contents:\nmake check\n{run}"
        f"##[error]Bash exited with code '2'.\n##[section]Starting: Finalize Job\n{CLEAN_UP}"
    )


def buildkit(run):
    def step(number, text):
        return "".join(f"#{number} 0.412 {line}\n" for line in text.splitlines())

    return (
        f"#5 [2/3] RUN ./prepare\n{step(5, SET_UP)}#5 DONE 1.0s\n#6 [3/3] RUN make check\n{step(6, run)}"
        '#6 ERROR: process "/bin/sh -c make check" did not complete successfully: exit code: 2\n'
    )


def classic_docker(run):
    return (
        f"Sending build context\nStep 1/2 : RUN ./prepare\n{SET_UP}Step 2/2 : RUN make check\n{run}"
        "The command '/bin/sh -c make check' returned a non-zero code: 2\n"
    )


@pytest.mark.parametrize(
    ("job", "step"),
    [
        (github(github_step("./prepare", SET_UP), github_step("make check", FAILING, 2)), "Run make check"),
        (gh_view(FAILING), "Unit tests"),
        (gitlab(FAILING), "make check"),
        (travis(FAILING), "make check"),
        (jenkins(FAILING), "Check"),
        (azure(FAILING), "Check"),
        (buildkit(FAILING), "[3/3] RUN make check"),
        (classic_docker(FAILING), "RUN make check"),
    ],
    ids=["github", "gh", "gitlab", "travis", "jenkins", "azure", "buildkit", "docker"],
)
def test_the_failed_step_is_named_with_its_command_and_exit_code(job, step):
    summary, _, body = shrink(job, max_bytes=2000).text.partition("\n")
    assert summary.startswith("FAILED pytest: 2 failed, 142 passed, 20 warnings | assert 999 == 1000")
    assert summary.endswith(f'exit code 2 | step "{step}"')
    assert "make check" in body
    assert body.count(" FAILED ") + body.count("FAILED tests/") >= 2
    assert "could not lock" not in body or "[Pipeline]" in job  # Jenkins does not say which stage failed
    assert "cache was not saved" not in body


@pytest.mark.parametrize("prefix", ["web-1  | ", "web_1 | ", "api | ", "[pod/api-6d4/app] "])
def test_a_containers_prefix_hides_nothing(prefix):
    output = shrink("".join(prefix + line for line in FAILING.splitlines(keepends=True)))
    assert output.text.startswith("FAILED pytest: 2 failed, 142 passed, 20 warnings | assert 999 == 1000")


def test_each_failed_step_is_shown():
    lint = github_step("./lint", SET_UP + "These files are not formatted:\nsrc/a.go\nsrc/b.go\n", 1)
    text = shrink(github(lint, github_step("make check", FAILING, 2)), max_bytes=2500).text
    assert "2 steps failed" in text
    for fact in (
        "Run ./lint",
        "src/a.go\nsrc/b.go",
        "exit code 1.",
        "Run make check",
        "999 == 1000",
        "exit code 2.",
    ):
        assert fact in text


def test_a_cause_without_an_error_word_is_found_before_the_exit():
    text = shrink(
        github(github_step("./size", SET_UP + "bundle is 312 kB, budget is 300 kB\n", 1)), max_bytes=600
    ).text
    assert "bundle is 312 kB, budget is 300 kB" in text


def test_alarms_in_a_job_that_passed_are_background():
    output = shrink(github(github_step("./prepare", SET_UP), github_step("make check", PASSING)))
    assert output.ok is True
    assert len(output.text) <= 1200


def test_a_failure_that_the_job_ignored_is_neither_outcome():
    assert shrink(github(github_step("make check || true", FAILING))).ok is None


def test_an_echoed_script_is_not_output():
    script = 'set -e\necho "error: deploy failed"\necho "3 tests failed"'
    assert shrink(github(github_step(script, PASSING))).ok is True


def test_a_fatal_line_in_a_step_that_passed_is_still_shown():
    job = github(
        github_step("./prepare", "FATAL: ledger is corrupt\n" + SET_UP), github_step("x", FAILING, 2)
    )
    assert "FATAL: ledger is corrupt" in shrink(job).text


def test_a_problem_matchers_error_fails_no_step():
    job = github(github_step("make check", "##[error]a.go:1: a line of a log\n" + PASSING))
    assert shrink(job).ok is not False


def test_an_action_fails_without_an_exit_code():
    output = shrink(github(github_step("acme/upload@v1", SET_UP + "##[error]No files were found\n")))
    assert output.text.startswith('FAILED No files were found | step "Run acme/upload@v1"\n')


def test_a_job_that_succeeds_over_failing_tests_is_neither_outcome():
    assert shrink(f"Started by timer\n{FAILING}Finished: SUCCESS\n").ok is None
    assert shrink(f"Started by timer\n{PASSING}Finished: SUCCESS\n").ok is True


def test_a_failure_far_from_both_ends_survives_any_noise_before_it():
    names = ("".join("ghijklmnop"[int(digit)] for digit in str(number)) for number in range(40_000))
    noise = "".join(f"error: {name} is off\n" for name in names)
    job = github(github_step("make check", noise + FAILING, 2), github_step("./report", CLEAN_UP * 200))
    assert "E       assert 999 == 1000" in shrink(job).text
