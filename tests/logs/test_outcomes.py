"""A run is called failed or passed only on evidence."""

import pytest
from made_logs import GREEN, name, routine, summary_of
from support import cases, shrink


@pytest.mark.parametrize(
    ("ending", "ok"),
    [
        ("", None),
        ("ERROR: retrying\n" + routine(50), None),
        ("12 passed in 0.10s\n", True),
        ("12 passed in 0.10s\nSegmentation fault (core dumped)\n", False),
        ("12 passed in 0.10s\nKilled\n", False),
        ("12 passed in 0.10s\n+ ./deploy\n", None),
        ("12 passed in 0.10s\n=== test session starts ===\n", None),
        pytest.param(f"{GREEN}{GREEN}12 passed in 0.10s\n", None, id="a run without a verdict"),
        ("1 failed, 11 passed in 0.10s\n12 passed in 0.10s\n", False),
        ("12 passed in 0.10s\nFAIL Required test coverage of 90% not reached.\n", False),
    ],
)
def test_an_outcome_needs_evidence(ending, ok):
    assert shrink(routine(300) + ending).ok is ok


@pytest.mark.parametrize(
    "verdict",
    ["46 issues:", "Some tests failed.", "exit code: 1", "Found 2 data race(s)", "Nightly build FAILED"],
)
def test_an_unknown_tools_verdict_counts(verdict):
    assert shrink(routine(300) + verdict + "\n").ok is False


@pytest.mark.parametrize(
    "log",
    [
        GREEN
        + "FAIL Required test coverage of 90% not reached. Total coverage: 71.00%\n200 passed in 0.10s\n",
        "trim whitespace..........Failed\n- hook id: trim\n\nFixing a.py\n" + GREEN + "200 passed in 0.10s\n",
    ],
    ids=["coverage gate", "pre-commit hook"],
)
def test_a_failed_check_before_a_green_suite_still_stands(log):
    assert shrink(log).ok is False


@pytest.mark.parametrize(
    "ending",
    [
        "make: [Makefile:4: clean] Error 1 (ignored)\n",
        'fatal: [web]: FAILED! => {"msg": "no such unit"}\n...ignoring\n',
        "error: could not fetch the index, retrying\n",
    ],
)
def test_an_error_that_the_tool_ignored_is_no_failure(ending):
    assert shrink(routine(300) + ending).ok is None


def test_a_text_that_holds_an_error_word_has_no_outcome():
    output = shrink(routine(200) + "the letter was rejected by the board\n" + routine(200))
    assert (output.ok, output.report.type) == (None, "text")


@pytest.mark.parametrize(
    "log",
    [
        GREEN + "!!!!!!!! KeyboardInterrupt !!!!!!!!\n=== 200 passed in 0.10s ===\n",
        GREEN + "!!!!!!!! _pytest.outcomes.Exit: no database !!!!!!!!\n=== 200 passed in 0.10s ===\n",
        "PASS src/cart.test.js\n" * 300
        + 'Jest: "global" coverage threshold for lines (90%) not met: 71%\n'
        + "Test Suites: 300 passed, 300 total\nTests:       900 passed, 900 total\n",
        "Step 1/2 : RUN pip install cart\n" + routine(200) + "Successfully built cart\nStep 2/2 : RUN false\n"
        "The command '/bin/sh -c false' returned a non-zero code: 1\n",
        routine(200) + "1 fails locally\n",
        routine(200) + "Unsuccessful task run\n",
    ],
    ids=["ctrl-c", "pytest.exit", "jest's gate", "docker", "plain last word", "another"],
)
def test_these_runs_failed(log):
    assert shrink(log).ok is False


@pytest.mark.parametrize(
    "log",
    [
        "".join(f"kernel.{name(n)}_limit = {n}\n" for n in range(300)) + "kernel.max_boot_failures = 3\n",
        "".join(f"Login: {name(n)}\nHome: /home/{name(n)}\nFailures: {n % 3}\n\n" for n in range(200)),
    ],
    ids=["settings", "accounts"],
)
def test_a_list_that_counts_failures_is_no_run(log):
    assert shrink(log, type="log").ok is None


def test_a_tally_that_a_passing_test_prints_is_not_the_runs():
    printed = (
        "=== PASSES ===\n____ test_report ____\n--- Captured stdout call ---\n=== 5 failed in 0.01s ===\n"
    )
    assert shrink(GREEN + printed + "=== 200 passed in 0.10s ===\n").ok is True


@pytest.mark.parametrize(
    "report",
    [
        "error: Bad exit status from /var/tmp/rpm-tmp.x (%build)",
        "dpkg-buildpackage: error: debian/rules binary subprocess returned exit status 2",
        "error: builder for '/nix/store/abc-shop.drv' failed with exit code 2;",
        "E: Package installation failed",
        "TEST-UNEXPECTED-FAIL | cart/test_sum.html | got 1, expected 2",
        "*** Error code 1",
        "+ exit 1",
    ],
)
def test_a_drivers_report_of_failure_stands_through_the_clean_up(report):
    assert shrink(routine(300) + report + "\n" + routine(60)).ok is False


def test_a_command_that_failed_is_no_outcome_if_the_build_went_on():
    build = "".join(f"[{n}/90] Building C object src/{name(n)}.o\n" for n in range(1, 91))
    assert shrink(routine(300) + "error: builder for 'probe' failed with exit code 2;\n" + build).ok is None


@pytest.mark.parametrize(
    "ending",
    [
        "Summary: 1 task failed:",
        "fastlane finished with errors",
        "Build was aborted",
        "# of unexpected failures\t2",
        'host failed "build shop.spec" at Mon Jan  1 10:00:00 UTC 2026.',
    ],
)
def test_a_plain_last_word_is_an_outcome(ending):
    assert shrink(routine(300) + ending + "\n").ok is False


def test_an_error_that_every_passing_test_prints_is_no_last_word():
    log = "".join(f"ok {n} {name(n)} needs a name\n# error: missing account name\n" for n in range(1, 200))
    assert shrink(log).ok is not False


@pytest.mark.parametrize(
    "probe",
    [
        "conftest.c:2:3: error: unknown type name 'choke'\n",
        "/b/CMakeFiles/CMakeScratch/TryCompile-x/a.c:27:22: error: '__int64' undeclared\n"
        "gmake[1]: *** [CMakeFiles/cmTC_5ca32.dir/build.make:78: a.c.o] Error 1\n",
    ],
)
def test_a_build_systems_probe_fails_no_run(probe):
    assert shrink(routine(300) + probe + routine(100)).ok is None


def test_a_passing_test_may_have_fail_in_its_name():
    results = "PASS: header item FAIL\n" + routine(300) + "FAIL: adds the tax\n"
    assert "header item" not in summary_of(shrink(results, exit_code=1))


LOGS = {case.name.partition("/")[2]: case for case in cases("logs")}
IMAGES = {
    "classic": f"Sending build context\nStep 1/1 : RUN make\n{routine(300)}Successfully built 0a1b2c3d4e5f\n",
    "BuildKit": f"#1 [1/1] RUN make\n{routine(300)}#2 naming to localhost/shop done\n#2 DONE 0.1s\n",
}


@pytest.mark.parametrize("image", IMAGES)
def test_a_built_image_speaks_only_for_its_own_build(image):
    build, tests = IMAGES[image], LOGS["pytest-verbose-failures"].data.decode()
    assert shrink(build).ok is True
    for log in (build + tests, tests + build):
        assert summary_of(shrink(log)) == summary_of(shrink(tests))
    refused = shrink(f"{build}denied: requested access to the resource is denied\n")
    assert refused.ok is not True
    assert "requested access to the resource is denied" in refused.text


def test_a_services_own_last_line_does_not_undo_its_success():
    job = f"travis_fold:start:install\n{routine(300)}Done. Your build exited with 0.\n"
    assert shrink(f"{job}job_stages: line 166:  4432 Terminated  travis_jigger $!\n").ok is True
    assert shrink(f"{job}Segmentation fault (core dumped)\n").ok is False


@pytest.mark.parametrize("tally", ["Expectedly Failed: 1", "Expected Failures: 2", "Known failures: 3"])
def test_a_count_of_foreseen_failures_fails_no_run(tally):
    assert shrink(f"{routine(300)}Passed: 16\n{tally}\n\nDone\nBye\n").ok is None


@pytest.mark.parametrize(
    "tally", ["1 unhandled rejection", "** TESTS=29 PASS=28 FAIL=1 SKIP=0 **", "Exiting due to 1 error(s)"]
)
def test_a_tally_fails_a_run_although_other_output_follows(tally):
    assert shrink(f"{routine(300)}{tally}\n{routine(10)}").ok is False


def test_a_warning_that_speaks_of_a_crash_is_no_crash():
    warnings = "".join(
        f"WARN - {name(n)} has no memory limit and may be OOMKilled\n" for n in range(100, 200)
    )
    assert shrink(f"{warnings}100 tests, 0 failures\n").ok is not False


@pytest.mark.parametrize(("sequel", "ok"), [("Trying to restart job 8.\n", None), ("Cleaning up\n", False)])
def test_a_crash_that_is_tried_again_may_not_stand(sequel, ok):
    crash = 'Traceback (most recent call last):\n  File "a.py", line 4, in <module>\nOSError: busy\n'
    output = shrink(routine(300) + crash + sequel + routine(30))
    assert output.ok is ok
    assert ("tried again after: OSError: busy" in summary_of(output)) is (ok is None)


def test_a_traceback_that_a_notebook_prints_ends_no_process():
    stack = 'Traceback (most recent call last):\n  File "/tmp/ipykernel_7/13.py", line 2, in <module>\n'
    assert shrink(f"{routine(300)}{stack}KeyError: 'b'\n{routine(30)}").ok is None


def test_passing_totals_stand_beside_an_error_that_leaves_the_outcome_in_doubt():
    log = f"error: no lock file\n{routine(100)}{GREEN}=== 200 passed in 0.10s ===\n"
    assert summary_of(shrink(log)) == "log: 303 lines | pytest: 200 passed | error: no lock file"


def test_an_attempt_that_says_it_is_retrying_is_no_failed_check():
    attempt = "TASK [Wait] ****\nFAILED - RETRYING: [web]: Wait (2 retries left).\nchanged: [web]\n"
    recap = "PLAY RECAP ****\nweb : ok=3 changed=2 unreachable=0 failed=0\n"
    assert shrink(routine(300) + attempt + recap).ok is True


@pytest.mark.parametrize("failure", ["jest-two-failures", "gcc-errors-among-warnings", "python-chained"])
@pytest.mark.parametrize(
    "sequel",
    [
        pytest.param(f"{routine(50)}error: upload refused\nTrying again\n{routine(30)}", id="an upload"),
        pytest.param(f"{GREEN}=== 200 passed, 1 rerun in 0.10s ===\n", id="another runner"),
    ],
)
def test_the_retry_of_something_else_excuses_no_failure(failure, sequel):
    output = shrink(LOGS[failure].data + sequel.encode())
    assert output.ok is False
    assert "tried again" not in summary_of(output)


def test_a_dash_between_the_counts_does_not_make_a_tally_routine():
    assert shrink(f"{routine(300)}Checks: 3 passed - 1 failed\n").ok is False
