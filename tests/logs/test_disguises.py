"""A failure keeps its causes and its outcome behind unknown prefixes, and before a green run."""

import json
import random

import pytest
from made_logs import name, routine, summary_of
from support import cases, shrink

LOGS = {case.name.partition("/")[2]: case for case in cases("logs")}
FAILING = {key: case for key, case in LOGS.items() if case.labels["verdict"] == "failed"}
# A job's own stamps and steps frame a whole log, so nothing can stand around them.
JOBS = ("ci-", "robot-teamcity", "alembic-codebuild", "act-")
BARE = [key for key, case in FAILING.items() if not key.startswith(JOBS) and b"\r" not in case.data]
GREEN = LOGS["pytest-pass-logged-stacks"].data
FIELDS = (
    "[{word} {clock}] ", "{clock}.{n:03} ", "<{word}> ", "{word}#2 | ", "[{n:6}.125] ", "(job {word}) ",
    "{clock} DEBUG | ", "{word}.stdout> ",
)  # fmt: skip


def behind_a_prefix(key):
    """Two made-up fields before every line but those of a preamble."""
    generator = random.Random(key)
    form, word = "".join(generator.sample(FIELDS, 2)), name(generator.randrange(100, 999))
    lines = FAILING[key].data.splitlines(keepends=True)
    prefixes = (
        form.format(word=word, n=n, clock=f"09:{n // 60 % 60:02}:{n % 60:02}") for n in range(len(lines))
    )
    return routine(4).encode() + b"".join(
        prefix.encode() + line for prefix, line in zip(prefixes, lines, strict=True)
    )


@pytest.mark.parametrize("key", BARE)
def test_a_made_up_prefix_hides_no_cause(key):
    case = FAILING[key]
    output = case.shrink(behind_a_prefix(key))
    assert case.lost(output.text) == []
    # Behind a time, these read as a service that had errors and went on.
    assert output.ok is (None if key in ("shell-killed", "valgrind-invalid-write") else case.at(4000).ok)


@pytest.mark.parametrize("key", FAILING)
def test_a_green_run_after_a_failure_hides_nothing(key):
    case = FAILING[key]
    data = case.data.rstrip(b"\n") + b"\n" + GREEN
    assert case.shrink(data).ok is not True
    assert case.lost(case.shrink(data, exit_code=1).text) == []


# Nothing tells this from what a passing test may print, where its runner marks no start.
LIKE_A_TESTS_OWN = {"gofmt-list-in-script"}


@pytest.mark.parametrize("key", sorted(FAILING.keys() - LIKE_A_TESTS_OWN))
@pytest.mark.parametrize("green", ["mocha-pass-error-stacks", "rspec-pass-error-stack"])
def test_a_green_run_that_marks_no_start_excuses_no_failure_before_it(key, green):
    assert shrink(FAILING[key].data.rstrip(b"\n") + b"\n" + LOGS[green].data, tier="summary").ok is not True


@pytest.mark.parametrize("key", ["cargo-build-errors", "jest-two-failures", "pip-install-build-failure"])
@pytest.mark.parametrize(
    "prefix",
    [
        "DEBUG util.py:446:  ",
        "INFO:root:",
        'Step #1 - "build": ',
        "    default: ",
        "     [exec] ",
        "[INFO] [stdout] ",
        "I0304 10:00:00.000123    1234 exec.go:55] ",
        "2026-03-04T10:00:00.000000001Z stdout F ",
    ],
)
def test_a_prefix_of_any_form_is_learned(key, prefix):
    case = FAILING[key]
    output = shrink(b"".join(prefix.encode() + line for line in case.data.splitlines(True)))
    assert summary_of(output) == summary_of(shrink(case.data))
    assert case.lost(output.text) == []


def test_a_harness_may_give_each_stream_a_level_behind_a_padded_time():
    case = FAILING["gcc-errors-among-warnings"]
    lines = (
        b"%9.3f | worker-2 | %-5s | %s" % (n / 7, b"INFO" if n // 9 % 2 else b"ERROR", line)
        for n, line in enumerate(case.data.splitlines(True))
    )
    assert summary_of(shrink(b"".join(lines))) == summary_of(shrink(case.data))


def test_a_build_tools_prefix_is_known_in_a_run_too_short_to_learn_it_from():
    error = "    [javac] src/Cart.java:7: error: cannot find symbol\n"
    log = f"Buildfile: build.xml\n{routine(200)}{error}BUILD FAILED\n"
    assert summary_of(shrink(log)) == "FAILED src/Cart.java:7: error: cannot find symbol"


def test_a_tool_is_recognised_behind_a_prefix_that_covers_only_its_part():
    quoted = b"".join(b"| " + line for line in LOGS["cmake-configure-missing-package"].data.splitlines(True))
    summary = summary_of(shrink(routine(2000).encode() + quoted + routine(30).encode()))
    assert summary.startswith("FAILED ")
    assert "CMake Error at CMakeLists.txt" in summary


def test_nested_prefixes_are_peeled_and_not_shown():
    lines = LOGS["pytest-verbose-failures"].data.splitlines(True)
    nested = b"".join(b"[task 2026-03-04T10:00:00.000Z] 10:00:00     INFO -  " + line for line in lines)
    assert shrink(nested).text == LOGS["pytest-verbose-failures"].shrink().text


@pytest.mark.parametrize(
    "form", ["ok {n} - {word} holds", "[load] row {n} {word}", "src/a.c:{n}: {word} is odd"]
)
def test_a_programs_own_label_is_no_prefix(form):
    lines = [form.format(n=n, word=name(n)) for n in range(400)]
    assert lines[-1].removeprefix("[load] ") in shrink("\n".join([*lines, "Segmentation fault", ""])).text


EVENTS = {
    "a log driver": lambda n, line: json.dumps({"log": f"{line}\n", "time": f"2026-03-04T10:00:00.{n:09}Z"}),
    "JSON events": lambda n, line: json.dumps({"level": "info", "ts": 1772618400 + n, "msg": line}),
    "logfmt": lambda n, line: f"ts={1772618400 + n} level=info msg={json.dumps(line)} step=build",
}


@pytest.mark.parametrize("key", ["cargo-test-mass-panics", "jest-two-failures", "gcc-french-locale"])
@pytest.mark.parametrize("form", EVENTS)
def test_lines_that_are_each_wrapped_in_an_event_read_as_the_bare_lines(key, form):
    lines = FAILING[key].data.decode().splitlines()
    wrapped = "".join(f"{EVENTS[form](n, line)}\n" for n, line in enumerate(lines))
    assert shrink(wrapped).text == shrink(FAILING[key].data).text


def test_a_services_own_events_keep_their_levels_although_each_message_ends_a_line():
    events = [{"level": "info", "ts": 1772618400 + n, "msg": f"served {name(n)}\n"} for n in range(300)]
    events[200] |= {"level": "error", "msg": "disk is gone\n"}
    assert "1 error, 299 info" in summary_of(shrink("".join(f"{json.dumps(one)}\n" for one in events)))


@pytest.mark.parametrize("result", ["[OK]", "(pass)"])
def test_a_passing_result_is_no_prefix(result):
    rows = [f"{result} {name(n)} holds\n" for n in range(100, 400)]
    rows[-3] = "error: the last but two broke\n"
    shown = [line for line in shrink("".join(rows), exit_code=1).text.splitlines() if line.endswith(" holds")]
    assert [line for line in shown if not line.startswith(result)] == []


def test_a_tests_result_in_brackets_is_no_programs_name():
    rows = [f"[pass] {name(n)} reports its error\n    as text\n" for n in range(100, 400)]
    rows[40] = "[fail] entities are read\n"
    assert "[fail] entities are read" in summary_of(shrink("".join(rows), exit_code=1))


def test_a_log_of_plain_words_behind_a_prefix_is_no_document():
    said = [
        f"checking whether the {name(n)} works as it should, and it does. It is fine." for n in range(150)
    ]
    log = "".join(f"[builder-02] out: {line}\n" for line in [*said, "make: *** [Makefile:9: check] Error 2"])
    assert shrink(log).ok is False


def test_a_prefix_is_learned_from_layout_that_only_the_logs_end_has():
    ending = ["error: Bad exit status from rpm-tmp.1 (%prep)", "", "RPM build errors:", "    Bad exit status"]
    lines = [*(f"{name(n)}/{name(n * 3)}.c" for n in range(602)), *ending]
    assert shrink("".join(f"DEBUG util.py:446:  {line}\n" for line in lines)).ok is False
