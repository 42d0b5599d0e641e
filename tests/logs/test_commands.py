"""A script's commands are told apart, though no CI service marks them as steps."""

import pytest
from made_logs import github, github_step, gitlab, name, routine, summary_of
from support import cases, shrink

LOGS = {case.name.partition("/")[2]: case for case in cases("logs")}
SETTINGS = "".join(f"Cached {name(n)} {n % 7}.{n % 5}.0 from this machine\n" for n in range(100, 112))
PASSING = "5 examples, 0 failures\n"


@pytest.mark.parametrize("key", ["valgrind-invalid-write", "ubsan-overflow", "script-leak-before-tests"])
@pytest.mark.parametrize("green", ["ctest-pass", "rspec-pass-error-stack", "prove-pass-todo"])
def test_passing_tests_do_not_excuse_what_an_earlier_command_found(key, green):
    output = shrink(b"+ ./check\n%s+ ./test\n%s" % (LOGS[key].data, LOGS[green].data))
    assert output.ok is not True
    assert LOGS[key].lost(output.text) == []


@pytest.mark.parametrize("form", ["[exit status {}]", "Exited with code exit status {}"])
def test_a_failed_command_stands_although_the_next_one_passes_its_tests(form):
    commands = ((routine(300), 0), ("docs are stale\n", 1), (routine(50) + PASSING, 0))
    assert shrink("".join(f"{printed}{form.format(code)}\n" for printed, code in commands)).ok is False


def test_the_end_of_a_step_stops_at_the_command_that_failed():
    run = f"{routine(300)}$ show-settings\n{SETTINGS}$ ./licences\nerror: package tinyrate has no licence\n"
    text = shrink(gitlab(run)).text
    assert "tinyrate has no licence" in text
    assert text.count("from this machine") <= 2


def test_a_command_that_only_tests_comes_with_what_the_one_before_it_printed():
    run = f"{routine(300)}$ ./style\nsrc/cart.go\nsrc/tax.go\n$ test ! -s unformatted\n"
    assert "src/cart.go\nsrc/tax.go\n" in shrink(gitlab(run)).text


def test_the_clean_up_after_a_clear_error_is_not_shown():
    log = f"+ ./fetch\n{routine(300)}+ ./build\nsrc/a.c:3:1: error: expected ';'\n+ ./report\n{SETTINGS}"
    assert "from this machine" not in shrink(log).text


def test_a_crash_is_named_before_an_error_that_the_script_went_past():
    log = f"+ rm old.list\nrm: cannot remove 'old.list': No such file or directory\n+ ./fetch\n{routine(300)}"
    log += f"+ ./test\nbash: line 1: 77 Segmentation fault (core dumped) ./test\n+ ./report\n{routine(300)}"
    assert "Segmentation fault" in summary_of(shrink(log)).partition(" | ")[0]


def test_without_an_outcome_each_command_shows_how_it_ended():
    log = "".join(f"+ ./{name(n)}\n{routine(200)}wrote {name(n)}.{name(n * 7)} today\n" for n in range(1, 6))
    text = shrink(log).text
    assert all(f"+ ./{name(n)}\n" in text and f"wrote {name(n)}." in text for n in range(1, 6))


def test_a_step_that_passed_adds_nothing_to_a_failed_step_that_speaks_for_itself():
    job = github(
        github_step("./settings", routine(300) + SETTINGS),
        github_step("./lint", "README.md has a line of 91 characters\n", 1),
    )
    assert "from this machine" not in shrink(job).text


@pytest.mark.parametrize(("echo", "after"), [("$ ./hints || true", ""), ("+ ./hints", "+ true\n")])
def test_a_command_that_may_fail_fails_no_run(echo, after):
    hints = "src/a.c:3:1: error: expected ';'\n1 error\n"
    assert shrink(f"+ ./fetch\n{routine(300)}{echo}\n{hints}{after}+ ./pack\n{routine(9)}").ok is None


@pytest.mark.parametrize(
    ("error", "verdict"),
    [
        (
            "a.py:12: error: Name 'b' is not defined  [name-defined]",
            "Found 1 error in 1 file (checked 1 source file)",
        ),
        ("a.ts:12:5 - error TS2304: Cannot find name 'b'.", "Found 1 error in a.ts:12"),
    ],
)
def test_a_checker_that_fails_after_the_tests_keeps_its_error_and_its_own_totals(error, verdict):
    tests = next(
        case for case in cases("logs") if case.name.endswith("/pytest-mass-four-causes")
    ).data.decode()
    output = shrink(f"+ pytest\n{tests}+ check\n{error}\n{verdict}\n")
    assert error in output.text
    assert summary_of(output).startswith("FAILED pytest: ")


def test_warnings_fail_only_the_command_that_says_so():
    install = f"+ pip install .\nsetup.py:4: FutureWarning: wheel has moved\n  warn(\n{routine(200)}"
    docs = "+ sphinx-build -W\nWARNING: undefined label: 'cart'\n"
    verdict = "build finished with problems, 1 warning (with warnings treated as errors).\n"
    text = shrink(install + docs + routine(30) + verdict).text
    assert "undefined label: 'cart'" in text.partition("\n")[0]
    assert verdict in text
