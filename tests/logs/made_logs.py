"""Builders of logs for the tests: routine lines, and a job of each CI service in its documented form."""

SET_UP = "error: could not lock config file, retrying\n" + "".join(f"unpacked part {n}\n" for n in range(300))
CLEAN_UP = "".join(f"removed file {n}\n" for n in range(300)) + "error: cache was not saved\n"
GREEN = "=== test session starts ===\n" + "tests/test_a.py::test_b PASSED\n" * 200
# Nothing marks this fact of a fixture as a result but that the log ends with it.
ONLY_AS_LAST_LINE = {"gcc-german-locale": ["wegen Fehlern nicht aktualisiert"]}


def routine(count, start=0):
    return "".join(f"processed batch {n} of the nightly queue\n" for n in range(start, start + count))


def name(number):
    """A word of its own for each number, so that lines differ in more than digits."""
    return "".join("ghijklmnop"[int(digit)] for digit in str(number))


def summary_of(output):
    return output.text.partition("\n")[0]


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
