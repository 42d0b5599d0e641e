"""The tool, the totals and the cause that the summary gives are true."""

import pytest
from made_logs import GREEN, github, github_step, jenkins, name, routine, summary_of
from support import cases, shrink


def test_a_tool_is_named_only_when_sure():
    problems = "".join(
        f"src/a.js:{line}:1 lint/style/useConst this could be a constant\n" for line in range(1, 99)
    )
    assert summary_of(shrink(problems + "Found 98 errors.\n")).startswith(
        "FAILED Found 98 errors in 1 file |"
    )


@pytest.mark.parametrize(
    "decoy", ["fail_fast: true", "timeout: 300", "errors: 0, failures: 0", "CI=1 FAIL_ON_ERROR=1 ./suite"]
)
def test_a_setting_or_a_zero_count_is_never_the_cause(decoy):
    log = (
        routine(300) + "cp: cannot stat 'app.bin': No such file or directory\n" + decoy + "\nexit status 1\n"
    )
    assert summary_of(shrink(log)) == "FAILED cp: cannot stat 'app.bin': No such file or directory"


def test_a_label_before_a_count_is_not_the_count():
    assert shrink(routine(300) + "t/stock.t (Tests: 11 Failed: 0)\n").ok is None


def test_a_diff_that_is_the_whole_message_is_quoted_by_its_two_sides():
    failure = "Failure:\nCartTest#test_total [a_test.rb:4]:\n"
    failure += "--- expected\n+++ actual\n@@ -1 +1 @@\n-five\n+four\n\n"
    log = routine(300) + failure + "9 runs, 9 assertions, 1 failures, 0 errors, 0 skips\n"
    assert " | -five +four | " in summary_of(shrink(log))


def maven_build(errors):
    listed = "".join(f"[ERROR] /work/src/{error}\n" for error in errors)
    return (
        f"[INFO] Scanning for projects...\n{routine(120)}[ERROR] COMPILATION ERROR : \n{listed}"
        f"[INFO] {len(errors)} errors \n[INFO] BUILD FAILURE\n"
    )


def test_the_errors_of_several_builds_are_added_up_and_the_last_builds_cause_is_named():
    samples = maven_build(
        [f"Sample.java:[{n},9] unmappable character for encoding UTF-8" for n in range(1, 31)]
    )
    product = maven_build(["Cart.java:[4,9] cannot find symbol", "Cart.java:[9,2] missing return statement"])
    summary = summary_of(shrink(jenkins(samples + product)))
    assert "javac: 32 errors in 2 files | " in summary
    assert "cannot find symbol" in summary


def test_several_runs_give_their_sum():
    runs = {case.name: case.data for case in cases("logs")}
    log = runs["logs/pytest-mass-four-causes"] + runs["logs/pytest-verbose-failures"]
    assert summary_of(shrink(log)).startswith("FAILED pytest: 42 failed in 2 runs | 27x KeyError")


def test_a_test_that_passed_on_retry_is_not_the_cause():
    flaky = "____ test_b ____\nE   OSError: reset\nFAILED tests/test_a.py::test_b - OSError: reset\n"
    log = f"=== test session starts ===\n{flaky}=== 1 failed in 0.10s ===\nRetrying\n"
    log += f"{GREEN}=== 200 passed in 0.10s ===\n"
    assert shrink(log).ok is None
    assert "no rule for docs" in summary_of(shrink(log + "error: no rule for docs\n", exit_code=1))


def test_a_probe_that_the_build_went_past_is_not_the_cause():
    probe = "probe.c:1:10: fatal error: sve.h: No such file or directory\nninja: build stopped: failed.\n"
    build = "".join(f"[{n}/90] Building C object src/{name(n)}.o\n" for n in range(1, 91))
    assert "sve.h" not in summary_of(
        shrink(probe + build + "error: the upload was refused\n", exit_code=1, tier="snippet")
    )


def test_the_message_gets_its_room_before_the_command():
    error = "error: the key of the nightly channel expired, so no package of this release can be verified"
    summary = summary_of(
        shrink(routine(300) + error + "\n", command="./release " + "--flag " * 20, exit_code=1)
    )
    assert error in summary


@pytest.mark.parametrize(
    "sequel",
    [
        "rake aborted!",
        "Error termination. Backtrace:",
        "npm ERR! Failed at the shop@1.0.0 test script.",
        "npm ERR! A complete log of this run can be found in:\nnpm ERR!     /home/dev/.npm/_logs/1-debug.log",
        "[ERROR] Some rules have failed. Look above for the reason.",
        "100%[======================================>] 63,294,462  17.5MB/s   in 4.3s",
        "# FAIL: 0",
    ],
)
def test_a_line_that_gives_no_reason_stays_out_of_the_first_line(sequel):
    error = "Disconnected, because the browser did not answer in 30000 ms"
    summary = summary_of(shrink(f"{routine(300)}{error}\n{sequel}\n", exit_code=1))
    assert summary == f"FAILED (exit code 1) {error}"


def test_an_exception_is_known_without_the_word_error_in_its_name():
    log = routine(300) + "Solving environment: failed\n\nResolvePackageNotFound:\n  - flask=0.12\n\n"
    assert "ResolvePackageNotFound: - flask=0.12" in summary_of(shrink(log, exit_code=1))


def test_an_error_that_ends_in_json_is_named_by_its_telling_fields():
    command = ", ".join(f'"--{name(n)}"' for n in range(40))
    fields = f'{{"cmd": [{command}], "msg": "non-zero return code", "stderr": "disk is read-only"}}'
    summary = summary_of(shrink(f"{routine(300)}fatal: [db]: FAILED! => {fields}\n"))
    assert 'fatal: [db]: FAILED! => ... "stderr": "disk is read-only"' in summary


@pytest.mark.parametrize(
    ("fixture", "start"),
    [
        ("robot-compare-failure", "FAILED Robot Framework: 80 passed, 1 failed | status of order 1042"),
        ("make-symbol-diff", "FAILED --- symbols.txt +rates_debug_dump_table"),
        ("make-unknown-option", "log: 76 lines | make: unrecognized option '--keep-on'"),
        ("cucumber-logged-errors", "FAILED 50 steps (1 failed, 49 passed) | lost a cent: 1998"),
        ("ert-unexpected-result", "FAILED 29/75 shop-ledger-rounds (0.000112 sec)"),
        ("bats-failed-check", 'FAILED `@test "ledger rounds" { [ "$(printf %.0f 2.5)" -eq 3 ]; }\' failed'),
        (
            "go-timeout-among-parallel",
            "FAILED go test: shop | panic: test timed out after 1s | at /home/dev/shop/g/drain_test.go:8",
        ),
        ("script-leak-before-tests", "log: 160 lines | 7 bytes in 1 blocks are definitely lost"),
        ("autoconf-missing-library", "FAILED /usr/bin/ld: cannot find -ldecnum"),
    ],
)
def test_the_cause_leads_the_first_line(fixture, start):
    case = next(case for case in cases("logs") if case.name == f"logs/{fixture}")
    assert summary_of(shrink(case.data)).startswith(start)


def test_a_long_test_name_keeps_its_method():
    title = "roundsDown(org.example.shop.billing.invoices.rounding.InvoiceRoundingIntegrationTest)"
    failure = f"{title}  Time elapsed: 0.1 sec  <<< FAILURE!\njava.lang.AssertionError: 3 is not 2\n"
    totals = "Tests run: 9, Failures: 1, Errors: 0, Skipped: 0\n"
    assert summary_of(shrink(routine(300) + failure + totals)).endswith("| roundsDown")


def test_a_mocha_test_in_a_suite_without_a_name_is_named():
    failure = "  1) \n\n       cart\n         adds the tax:\n     AssertionError: expected 1 to equal 2\n"
    summary = summary_of(shrink(f"{routine(300)}  9 passing (1s)\n  1 failing\n\n{failure}"))
    assert "cart adds the tax" in summary


def test_a_count_of_skipped_tests_does_not_make_a_tally_routine():
    tally = "[ OK: 822 | SKIPPED: 0 | WARNINGS: 0 | FAILED: 2 ]\n"
    assert shrink(routine(300) + tally + routine(5)).ok is False


def test_a_job_that_states_no_outcome_shows_the_errors_that_it_went_past():
    output = shrink(
        github(github_step("./report", f"{routine(200)}error: no token, so nothing was sent\n{routine(200)}"))
    )
    assert output.ok is None
    assert "error: no token, so nothing was sent\n" in output.text


def test_a_test_run_that_breaks_off_is_summed_up_by_its_last_line():
    summary = summary_of(shrink(GREEN + "tests/test_a.py::test_waits\n"))
    assert summary == "log: 202 lines | no verdict; ends with: tests/test_a.py::test_waits"


@pytest.mark.parametrize("result", ["FAIL", "ERROR"])
def test_failed_tests_without_a_message_are_counted_as_tests(result):
    rows = "".join(f"{'cart/' + name(n):<30}{result if n % 40 == 0 else 'PASS'}\n" for n in range(100, 300))
    output = shrink(rows, exit_code=1)
    assert summary_of(output).endswith(f"cart/hig {result} and 4 more")
    assert "\n5x no message | cart/hig " in output.text


def test_advice_before_the_exit_is_not_the_cause():
    ending = (
        "Size limit has been exceeded by 2 kB\n\nTry to reduce the size or raise the limit\nexit code: 1\n"
    )
    assert summary_of(shrink(routine(300) + ending)).startswith("FAILED Size limit has been exceeded")


def test_an_error_is_named_among_many_warnings_although_nothing_states_an_outcome():
    warnings = "".join(f"Warning: reference `{name(n)}' on page {n} undefined.\n\n" for n in range(150))
    log = f"{routine(40)}! Undefined control sequence.\nl.3 $\\mathbb\n\n{warnings}"
    assert "Undefined control sequence" in summary_of(shrink(log, type="log"))


def test_a_linkers_error_is_named_without_its_offset():
    errors = (f"{name(n)}.c:(.text+0x{n:x}): undefined reference to `rate'\n{routine(40)}" for n in range(9))
    assert summary_of(shrink("".join(errors), exit_code=1)).endswith(") undefined reference to `rate'")


def test_a_count_of_violations_yields_to_the_warning_that_it_counts():
    ending = "Cart.swift:3:1: warning: Line is too wide (line_length)\n"
    ending += f"{routine(9)}Done linting! Found 1 violation, 0 serious in 48 files.\n"
    assert "Line is too wide" in summary_of(shrink(routine(300) + ending, exit_code=3))


@pytest.mark.parametrize(
    "rows",
    [
        "   FAILED  7/9  cart-rounds\n   FAILED  cart-rounds\n",
        "==== cart-7.3 rounds FAILED\n==== cart-7.3 FAILED\n",
    ],
)
def test_a_test_that_is_named_twice_is_one(rows):
    assert " more" not in summary_of(shrink(routine(300) + rows, exit_code=1))


def test_an_error_that_is_printed_far_more_often_than_tests_failed_is_not_the_cause():
    logged = [f"ERROR: rejected the negative price -{n}\n{routine(9)}" for n in range(40)]
    logged[9] += "    ASSERT FAILED: wanted silver, got bronze\n"
    assert (
        "wanted silver"
        in summary_of(shrink("".join(logged) + "302 steps passed, 1 failed\n")).split(" | ")[1]
    )


def test_an_exception_under_frames_without_a_heading_is_the_message():
    frames = '  File "/app/test_cart.py", line 9, in test_sum\n    assert total == 3\n'
    log = f"{routine(300)}Failure in CartTests.test_sum\n{frames}AssertionError: 2 is not 3\n"
    assert "AssertionError: 2 is not 3" in summary_of(shrink(log))


def test_the_count_of_another_command_is_no_total_of_the_error():
    log = f"+ ./styles\n{routine(300)}NameError: .shadow is undefined in a.less\n+ ./hints\n88 errors\n"
    assert not summary_of(shrink(log)).startswith("FAILED 88 errors | NameError")


def test_a_message_that_breaks_off_after_a_preposition_goes_on():
    error = 'CMake Error in CMakeLists.txt:\n  Found a relative path in the includes of\n  "cart":\n\n'
    summary = summary_of(shrink(f"{routine(300)}{error}-- Configuring incomplete, errors occurred!\n"))
    assert 'includes of "cart"' in summary


@pytest.mark.parametrize(
    "ending",
    ["Elapsed time: 2.49 sec.\nexit code: 1\n", "ERROR: All 15 tests were run,\n1 failed unexpectedly.\n"],
)
def test_a_runners_closing_words_are_not_the_cause(ending):
    log = f"{routine(200)}  4: fetch a record     FAILED (fetch.at:20)\n{routine(40)}{ending}"
    assert "fetch a record" in summary_of(shrink(log))


def test_a_diff_is_named_by_its_change_and_not_by_its_index_line():
    diff = "diff --git a/a.c b/a.c\nindex fb33605..d9bcd43 100644\n"
    diff += "--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-f( )\n+f()\n"
    assert "--- a/a.c -f( ) +f()" in summary_of(shrink(routine(300) + diff, exit_code=1))


@pytest.mark.parametrize(
    "result",
    [
        '{"msg": "non-zero return code", "stderr": "+ make\\na.c:3:1: error: no rate\\nmake: stop"}',
        "\n    cmd: make\n    msg: non-zero return code\n    stderr: |-\n        a.c:3:1: error: no rate",
    ],
)
def test_the_error_in_a_failed_tasks_output_is_named(result):
    log = f"{routine(300)}TASK [build] ****\nfatal: [web]: FAILED! => {result}\n\nPLAY RECAP ****\n"
    assert "error: no rate" in summary_of(shrink(f"{log}web : ok=4 changed=3 unreachable=0 failed=1\n"))


@pytest.mark.parametrize(
    ("fixture", "part"),
    [
        ("bun-test-diff", '- "slug": "creme-brulee" + "slug": "cr-me-br-l-e"'),
        ("papermill-cell-error", "FAILED ValueError: You are trying to merge on int64 and str columns"),
        ("turbo-interleaved-tasks", "FAILED x Expected ',', got 'ident' | at index.ts:3"),
        ("zig-panic-after-name", "panic: integer overflow | at /home/dev/bitpack/pack.zig:3"),
        ("javac-errors-among-warnings", "cannot find symbol, symbol: "),
    ],
)
def test_the_first_line_has_what_tells_this_failure_from_others(fixture, part):
    case = next(case for case in cases("logs") if case.name.endswith(f"/{fixture}"))
    assert part in summary_of(case.shrink())


@pytest.mark.parametrize(
    "sequel", ["Elapsed time: 2.49 sec.", "uploading 14 artifacts", "tar: Exiting due to previous errors"]
)
def test_what_merely_comes_last_is_not_named(sequel):
    error = "tar: docs/calc.1: Cannot stat: No such file or directory"
    log = f"{routine(300)}{error}\n{routine(40)}{sequel}\nTask failed with exit code 1\n"
    assert summary_of(shrink(log)) == f"FAILED {error}"


def test_numbered_advice_is_shown_but_not_named():
    output = next(case for case in cases("logs") if case.name.endswith("/pip-install-conflict")).shrink()
    assert "remove package versions" not in summary_of(output)
    assert "remove package versions" in output.text


def test_a_time_within_a_sentence_is_no_loggers_stamp():
    error = "error: the lease of node a7 ran out at 07:02:29 today"
    assert summary_of(shrink(f"{routine(300)}{error}\n")) == f"FAILED {error}"


def test_a_panic_is_named_beside_what_its_test_logged():
    passing = "".join(f"=== RUN   Test{name(n)}\n--- PASS: Test{name(n)} (0.00s)\n" for n in range(100))
    failing = "=== RUN   TestSlug\n    p_test.go:43: cache is cold\n--- FAIL: TestSlug (0.00s)\n"
    crash = "panic: assignment to entry in nil map\nFAIL\texample.org/place\t0.015s\n"
    assert "panic: assignment to entry in nil map" in summary_of(shrink(passing + failing + crash))


def test_the_script_that_starts_a_tool_is_not_the_place_of_its_error():
    launcher = '  File "/app/env/bin/tool", line 8, in <module>\n    sys.exit(main())\n'
    inner = '  File "/app/env/lib/python3.11/site-packages/tool/cli.py", line 9, in main\n    run()\n'
    log = f"{routine(300)}Traceback (most recent call last):\n{launcher}{inner}KeyError: 'name'\n"
    assert summary_of(shrink(log)) == "FAILED KeyError: 'name'"
