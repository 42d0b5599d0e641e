"""The answer stops when it is given, and gets the budget where there is none to stop at."""

import pytest
from made_logs import github, github_step, jenkins, name, routine
from support import cases, shrink

from compactor import compact

LOGS = {case.name.partition("/")[2]: case for case in cases("logs")}


def test_one_certain_failure_is_not_padded():
    build = "".join(f"building the {name(n)} module with {name(n * 7)}\n" for n in range(400))
    text = shrink(
        build + "src/cart.c:4:9: error: unknown type name 'money_t'\nmake: *** [all] Error 1\n"
    ).text
    assert len(text) < 600


@pytest.mark.parametrize("case", ["gradle-test-two-failures", "pytest-verbose-failures", "make-keep-going"])
def test_each_level_stops_sooner_than_the_one_before(case):
    sizes = [len(LOGS[case].shrink(level=level).text) for level in ("minimal", "balanced", "aggressive")]
    assert sizes == sorted(sizes, reverse=True)
    assert sizes[1] < 2500


def test_a_scripts_own_prints_get_the_budget():
    prints = "".join(f"{name(n)}_total = {n * 7}\n" for n in range(900))
    assert len(shrink(prints, exit_code=0).text) > 3500


def test_reports_that_a_passing_run_was_asked_for_are_shown():
    text = LOGS["pytest-pass-cov-durations"].shrink().text
    assert "slowest" in text
    assert "\nTOTAL " in text


def test_a_dependency_tree_of_a_passing_build_is_shown():
    tree = "".join(f"[INFO] +- org.example:{name(n)}:jar:1.{n}:compile\n" for n in range(40))
    downloads = "".join(f"Downloading from central: {name(n)}.pom\n" for n in range(300))
    output = shrink(f"[INFO] Scanning for projects...\n{downloads}{tree}[INFO] BUILD SUCCESS\n")
    assert output.ok is True
    assert tree in output.text


@pytest.mark.parametrize("exit_code", [0, 3])
def test_a_builds_progress_is_not_poured_into_the_budget(exit_code):
    progress = "".join(f"[{n}/900] Building C object src/{name(n)}.o\n" for n in range(1, 901))
    text = shrink(progress, exit_code=exit_code).text
    assert text.endswith("[900/900] Building C object src/pgg.o\n")
    assert len(text) < 400


def test_a_gap_of_one_short_line_is_filled():
    frames = "".join(f'  File "/srv/shop/{name(n)}.py", line 7, in run\n    {name(n)}()\n' for n in range(5))
    crash = f"Traceback (most recent call last):\n{frames}KeyError: 7\n"
    assert frames in shrink(routine(300) + crash).text


def test_a_killed_process_is_shown_with_its_last_lines():
    assert "loading search index into memory\n" in LOGS["shell-killed"].shrink().text


def test_the_library_gives_the_findings_with_their_input_lines():
    data = LOGS["go-build-errors"].data
    first = compact(data).findings[0]
    assert data.decode().splitlines()[first.lines[0] - 1].startswith(f"{first.path}:{first.line}:")
    assert (first.severity, first.count) == ("error", 1)


def test_a_banner_as_wide_as_a_terminal_loses_its_padding():
    text = shrink(f"{routine(300)}{' 1 failed, 3 passed in 0.10s ':=^200}\n").text
    assert text.endswith("\n======== 1 failed, 3 passed in 0.10s ========\n")


def test_a_failed_commands_one_error_among_plain_lines_is_the_answer():
    output = shrink(routine(1000) + "ERROR: the ledger is locked\n" + routine(1000), exit_code=1)
    assert [finding.message for finding in output.report.findings()] == ["ERROR: the ledger is locked"]
    assert len(output.text) < 700


def test_library_frames_do_not_pad_the_end_of_a_step():
    frames = "".join(f"    at org.apache.maven.{name(n)}.Cli.run (Cli.java:{n})\n" for n in range(60))
    log = f"{routine(200)}java.lang.LinkageError: the plugin is too new\n{frames}{routine(9)}giving up\n"
    text = shrink(jenkins(log)).text
    assert "the plugin is too new" in text
    assert "giving up" in text
    assert "Cli.java:59" not in text


def test_a_passing_runs_table_is_shown_whatever_its_title():
    rows = [f"Speed{name(n // 8).title()}-2 \t {9000 + n} \t {n * 3 + 100} ns/op\n" for n in range(160)]
    text = shrink("".join(rows) + "PASS\nok  \tshop/cart\t9.1s\n").text
    assert all(f"Speed{name(n).title()}-2" in text for n in range(20))


def test_advice_on_a_warning_is_no_warning_of_a_passing_job():
    hints = (
        "Using 'master' as the name.",
        "to suppress this warning, call:",
        "",
        "\tgit config x",
        "",
        "Or not",
    )
    checkout = github_step("checkout", "".join(f"hint: {text}\n" for text in hints) + routine(200))
    assert "hint:" not in shrink(github(checkout, github_step("make", "12 passed in 0.10s\n"))).text


def test_a_row_for_each_passing_test_is_no_result():
    rows = "".join(f"  test_{name(n)}:\t\t.: (0.000{n})\n" for n in range(100, 300))
    assert len(shrink(f"{rows}\n200 tests, 200 assertions, 0 failures, 0 errors\n").text) < 300


def test_a_benchmarks_table_is_shown_although_it_has_a_row_for_each_test():
    rows = "".join(f"test_{name(n)}    {n}.50 (1.0)    {n}.75 (1.2)    3\n" for n in range(100, 140))
    assert "test_hgg    100.50" in shrink(f"{routine(200)}{rows}=== 40 passed in 0.08s ===\n").text


def test_a_later_check_does_not_hide_the_table_of_the_tests():
    rows = "".join(f"shop/{name(n)}.py    {n}    2    98%\n" for n in range(100, 110))
    tests = f"+ pytest --cov\n{routine(200)}{rows}=== 12 passed in 0.08s ===\n"
    assert "shop/hgg.py    100" in shrink(f"{tests}+ ruff check\nAll checks passed!\n").text
