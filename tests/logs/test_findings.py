"""Findings are shown whole, and grouped by cause with true counts."""

import pytest
from made_logs import name, routine, summary_of
from support import cases, shrink

LOGS = {case.name.partition("/")[2]: case for case in cases("logs")}
BUDGETS = range(250, 1500, 50)


def pytest_run(*failures):
    """Each failure is a test's name and its lines after the margin."""
    sections = (
        f"____ {test} ____\n\n>       run()\n"
        + "".join(f"E       {line}\n" for line in lines)
        + f"\ntests/test_cli.py:{10 + nth}: Error\n"
        for nth, (test, *lines) in enumerate(failures)
    )
    totals = f"=== {len(failures)} failed, 200 passed in 1.00s ===\n"
    return f"=== test session starts ===\n{routine(200)}=== FAILURES ===\n{''.join(sections)}{totals}"


@pytest.mark.parametrize(
    ("failure", "together"),
    [
        (
            "  ● cart › adds tax\n\n    expect(received).toBe(expected)\n\n"
            "    Expected: 5\n    Received: 4\n\n"
            "      at Object.toBe (cart.test.js:4:20)\n\nTest Suites: 1 failed, 1 total\n",
            ("● cart › adds tax", "Expected: 5", "Received: 4", "cart.test.js:4"),
        ),
        (
            "thread 'main' panicked at src/main.rs:4:5:\n2 of 9 checks failed\n",
            ("panicked at src/main.rs:4:5", "2 of 9 checks failed"),
        ),
        (
            "CMake Error at CMakeLists.txt:5 (find_package):\n"
            "  Could not find a configuration file for the package\n"
            "  named Ledger.\n\n-- Configuring incomplete, errors occurred!\n",
            ("CMakeLists.txt:5", "Could not find a configuration", "named Ledger"),
        ),
        (
            "/src/cart.js\n  3:1  warning  Unexpected console  no-console\n"
            "  9:7  error    'fee' is not defined  no-undef\n\n✖ 2 problems (1 error, 1 warning)\n",
            ("/src/cart.js", "'fee' is not defined"),
        ),
    ],
    ids=["expected and actual", "panic", "wrapped message", "rule and place"],
)
def test_a_finding_is_shown_whole_or_not_at_all(failure, together):
    for budget in BUDGETS:
        body = shrink(routine(300) + failure, max_bytes=budget).text.partition("\n")[2]
        assert len({part in body for part in together}) == 1, body
    assert together[0] in body


def test_of_long_compared_blocks_the_lines_that_differ_are_shown():
    def block(odd):
        return "".join(f"      {odd if row == 25 else name(row)}: same\n" for row in range(50))

    failure = (
        f"  1) renders the page\n    Expected:\n{block('price')}    Actual:\n{block('prize')}\n1 failed\n"
    )
    text = shrink(routine(300) + failure, max_bytes=450).text
    assert "price: same" in text
    assert "prize: same" in text


def test_library_frames_take_no_room_from_a_message():
    frames = "".join(f"\tat org.junit.{name(n)}.run(Runner.java:{n})\n" for n in range(40))
    chain = (
        f"java.lang.IllegalStateException: no cart\n{frames}Caused by: java.io.IOException: disk is gone\n"
    )
    text = shrink(f"{routine(300)}{chain}\tat shop.Store.open(Store.java:7)\n{frames}", max_bytes=420).text
    assert "IllegalStateException: no cart\n" in text
    assert "Caused by: java.io.IOException: disk is gone\n\tat shop.Store.open(Store.java:7)" in text


def test_one_exception_is_one_cause_whether_raised_or_wrapped():
    raised = [(f"test_raised_{name(n)}", "IndexError: list index out of range") for n in range(5)]
    wrapped = [
        (
            f"test_wrapped_{name(n)}",
            "assert 1 == 0",
            " +  where 1 = <Result IndexError('list index out of range')>",
        )
        for n in range(32)
    ]
    odd = [(f"test_odd_{name(n)}", "AssertionError: assert 'a' == 'b'") for n in range(2)]
    output = shrink(pytest_run(*odd, *wrapped, *raised))
    assert " | 37x IndexError: list index out of range | " in summary_of(output)
    assert [(one.count, one.message[:14]) for one in output.report.findings()] == [
        (37, "IndexError: li"),
        (2, "AssertionError"),
    ]


def test_every_cause_gets_its_line_before_any_gets_detail():
    common = [
        (f"test_{name(n)}", "KeyError: 'id'", *(f"more {name(row)}" for row in range(9))) for n in range(20)
    ]
    rare = [(f"test_rare_{name(n)}", f"{name(n).title()}Error: {name(n)} is wrong") for n in range(5)]
    for budget in range(300, 900, 20):
        text = shrink(pytest_run(*common, *rare), max_bytes=budget).text
        unlisted = [message for _, message in rare if f"1x {message} | tests/test_cli.py:" not in text]
        # A detail may fill the last bytes, in which no further cause fits.
        assert not (unlisted and text.count("  more ") * len("  more g\n") > 70)
    assert (unlisted, "  more j" in text) == ([], True)


def test_the_other_failed_tests_are_named_and_the_rest_counted():
    text = LOGS["mocha-mass-failure-odd-cause"].shrink().text
    assert "\n150x TypeError: Cannot read properties of undefined (reading 'get') | src/fx.js:3 | " in text
    assert "  also fx converts 1 GBP, fx converts 2 CHF, " in text
    assert "more tests]\n1x RangeError: toFixed()" in text


def test_of_one_test_with_many_parameters_a_few_are_named():
    text = shrink(pytest_run(*[(f"test_rate[{n}]", "KeyError: 'id'") for n in range(60)])).text
    assert "test_rate[3], test_rate[4] [... 55 more tests]\n" in text


def test_a_linter_gets_counts_by_rule_with_errors_before_warnings():
    lines = LOGS["pylint-errors-among-conventions"].shrink().text.splitlines()
    assert lines[1] == "errors by rule:"
    assert [line.split()[2] for line in lines[2:4]] == ["E1101:", "E0602:"]
    assert lines[4] == "warnings by rule:"
    assert lines[5].startswith("72x shop/cart.py:1:0: C0116: Missing function or method docstring")


def test_a_linter_that_fails_on_warnings_alone_names_the_commonest():
    hits = [
        f"shop/{name(n % 4)}.py:{n}:0: C0116: Missing docstring (missing-docstring)\n" for n in range(1, 116)
    ]
    verdict = "Your code has been rated at 6.94/10 -- below fail-under threshold (10)\n"
    output = shrink("shop/g.py:1:0: W0611: Unused import os (unused-import)\n" + "".join(hits) + verdict)
    assert summary_of(output).startswith("FAILED Pylint: 116 warnings in 4 files | 115x shop/h.py:1:0: C0116")
    assert "\nshop/h.py: 29 warnings, C0116 at lines 1, 5, 9, " in output.text


def test_a_suite_that_only_sums_up_its_tests_is_no_failure_of_its_own():
    output = LOGS["node-tap-two-failures"].shrink()
    assert len(output.report.findings()) == 2
    assert "subtest failed" not in output.text


def test_a_kept_line_is_shown_beside_grouped_findings():
    assert "batch 77 of" in shrink(pytest_run(*[("test_a", "KeyError: 1")] * 9), keep=["batch 77 "]).text


def test_the_cause_is_the_end_of_a_traceback_that_a_message_quotes():
    quoted = ("Traceback (most recent call last):", '  File "w.py", line 3, in run', "MemoryError: no room")
    output = shrink(pytest_run(("test_pool", "WorkerError: process 0 ended with", *quoted)))
    assert " | MemoryError: no room | " in summary_of(output)


def test_a_scanners_grave_finding_is_shown_with_its_title_and_place():
    def issue(title, rating, line):
        return f">> Issue: {title}\n   Severity: {rating}\n   Location: app/a.py:{line}:4\n\n"

    minor = "".join(issue("Use of assert", "Low", line) for line in range(100))
    grave = issue("Call with shell=True", "High", 777)
    assert grave.rstrip() in shrink(minor + grave + minor, exit_code=1).text


def test_a_note_on_style_is_no_error():
    notes = "".join(f"a.c:{n}:9: style: The scope can be reduced. [variableScope]\n" for n in range(100))
    error = "b.c:43:8: error: Array accessed out of bounds. [arrayIndexOutOfBounds]"
    assert summary_of(shrink(f"{notes}{error}\n{notes}", exit_code=1)).endswith(
        f"1 error in 1 file | {error}"
    )


def test_a_help_text_is_left_out_although_its_synopsis_is_not_indented():
    options = "".join(f"  --{name(n)}\n    If set, a conflict is an error\n\n" for n in range(100, 120))
    synopsis = "".join(f"[--{name(n)}]\n" for n in range(100, 120))
    lines = f"Missing: dayjs from lock file\n\nUsage:\nnpm ci\n\nOptions:\n{synopsis}\n{options}"
    text = shrink(routine(200) + "".join(f"npm error {line}" for line in lines.splitlines(True))).text
    assert text.startswith("FAILED Missing: dayjs from lock file\n")
    assert "[--" not in text
    assert len(text) < 400
