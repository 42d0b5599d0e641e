"""Places are never altered, and counts add up to the runner's own."""

import re

import pytest
from made_logs import name, routine, summary_of
from support import cases, shrink

from compactor.formats.detect import stream_of
from compactor.formats.log.parse.failed_tests import stated_failures
from compactor.formats.log.parse.parse import landmarks, parse
from compactor.formats.log.scan.scan import scan
from compactor.options import Options
from compactor.reading.unwrap import clean

LOGS = {case.name.partition("/")[2]: case for case in cases("logs")}
PLACE = re.compile(r"([\w-]{1,80}\.[A-Za-z]{1,5}):(\d+)")
# The first runner's totals leave out a file that did not load. The second only ends as unittest does.
UNCOUNTED = {"jest-suite-fails-to-load", "shunit2-assert"}


def altered_places(text, source):
    places = (place for place in set(PLACE.findall(text)) if place[0] in source)
    return [
        place
        for place in places
        if not re.search(rf"{re.escape(place[0])}\D[\s\S]*?(?<!\d){place[1]}(?!\d)", source)
        or (
            ":".join(place) in source
            and not re.search(rf"{re.escape(place[0])}\D{{1,12}}{place[1]}(?!\d)", source)
        )
    ]


@pytest.mark.parametrize("key", LOGS)
def test_no_budget_alters_a_place(key):
    case = LOGS[key]
    source = clean(case.data.decode())
    outputs = [case.at(budget).text for budget in (*range(60, 260, 7), 400, 700, 1500, 4000)]
    outputs += [f"{one.path}:{one.line} {one.message}" for one in case.at(4000).report.findings()]
    assert altered_places("\n".join(outputs), source) == []


@pytest.mark.parametrize(
    ("frame", "place"),
    [
        (" ❯ ZodDiscriminatedUnion.create src/types.ts:3016:15", ("src/types.ts", 3016)),
        (
            "\tat shop.billing.InvoiceRun.total(InvoiceRunWithLongName.scala:12345)",
            ("InvoiceRunWithLongName.scala", 12345),
        ),
        ("\tat shop.billing.Run.total(InvoiceRunner.java:1234)", ("InvoiceRunner.java", 1234)),
    ],
)
def test_a_frames_line_number_is_read_whole(frame, place):
    first = shrink(f"{routine(300)}TypeError: no total\n{frame}\n").report.findings()[0]
    assert (first.path, first.line) == place


def stated(case):
    options = Options()
    return stated_failures(
        parse(scan(stream_of([case.data], options), options, landmarks()), options).test_runs
    )


@pytest.mark.parametrize("key", [key for key in LOGS if LOGS[key].labels["verdict"] == "failed"])
def test_the_failed_tests_add_up_to_the_runners_total(key):
    total = stated(LOGS[key])
    if not total or key in UNCOUNTED:
        pytest.skip("its runner states no total of its failed tests")
    assert sum(one.count for one in LOGS[key].at(4000).report.findings() if one.title) == total


def test_failures_that_the_log_does_not_show_are_said_to_be_unaccounted_for():
    sections = "".join(f"____ test_{name(n)} ____\nE   KeyError: 'id'\n" for n in range(9))
    text = shrink(f"=== test session starts ===\n{routine(200)}{sections}=== 12 failed in 1.00s ===\n").text
    assert "\n[3 of the tool's 12 failures not accounted for]\n" in text


def test_a_compilers_errors_are_a_worklist_with_product_code_first():
    tests = [
        f"test/cart.test.ts({n},3): error TS2532: Object is possibly 'undefined'.\n" for n in range(1, 60)
    ]
    own = [f"src/cart.ts({n},9): error TS2532: Object is possibly 'undefined'.\n" for n in (70, 3016)]
    other = "src/cart.ts(81,1): error TS7006: Parameter 'fee' implicitly has an 'any' type.\n"
    lines = shrink("".join([*tests, *own, other])).text.splitlines()
    assert lines[0].startswith("FAILED 62 errors in 2 files | 61x src/cart.ts(70,9): error TS2532")
    assert lines[1:3] == ["errors by rule:", f"61x {own[0].strip()} [line 60]"]
    assert lines[4:6] == [
        "errors by file:",
        "src/cart.ts: 3 errors, TS2532 at lines 70, 3016; TS7006 at line 81",
    ]
    assert lines[6].startswith("test/cart.test.ts: 59 errors, TS2532 at lines 1, 2, 3, ")
    assert len(lines) == 7


def test_a_diagnostic_with_notes_is_one_finding_at_the_workspaces_call_site():
    output = LOGS["gxx-template-notes"].shrink()
    errors = [one for one in output.report.findings() if one.severity == "error"]
    assert [(one.path, one.line) for one in errors] == [
        ("route.cpp", 11),
        ("route.cpp", 8),
        ("route.cpp", 10),
    ]
    assert "stl_algobase.h" not in output.text


def test_with_a_focus_the_matching_cause_comes_first():
    output = LOGS["pytest-mass-four-causes"].shrink(focus=["terms.txt"])
    assert "FileNotFoundError" in summary_of(output)
    assert output.text.splitlines()[2].startswith("4x FileNotFoundError")


def test_grouped_output_has_no_gap_marker_and_no_bare_place():
    text = LOGS["pytest-mass-four-causes"].shrink().text
    assert "[... lines" not in text
    assert not re.search(r"(?m)^ *\S+\.py:\d+:$", text)
    assert max(map(len, text.splitlines())) < 260


def test_numbered_messages_are_no_tallies():
    output = shrink("".join(f"ERROR: request {n} failed\n" for n in range(1, 3000)))
    assert summary_of(output).count("request") == 1


def test_a_fatal_line_is_shown_before_the_files_of_a_list():
    errors = [f"src/unit_{n}.c:{n + 1}:5: error: item {n} is undeclared\n" for n in range(600)]
    errors.insert(300, "FATAL: the ledger is corrupt\n")
    assert "FATAL: the ledger is corrupt" in shrink("".join(errors), max_bytes=800).text


def test_a_librarys_source_in_a_pytest_traceback_is_left_out():
    source = "".join(f"        raise ValueError('unable to read {name(n)}: error')\n" for n in range(200))
    log = (
        "=== test session starts ===\n=== FAILURES ===\n___ test_read ___\n\n    def test_read():\n"
        f">       read('a.csv')\n\ntests/test_io.py:4: \n_ _ _ _ _ _ _ _\n\n    def read(path):\n{source}"
        ">       return open(path)\nE       FileNotFoundError: a.csv\n\n"
        ".venv/lib/python3.12/site-packages/frames/io.py:882: FileNotFoundError\n=== 1 failed in 0.1s ===\n"
    )
    text = shrink(log).text
    assert "read('a.csv')" in text
    assert "FileNotFoundError: a.csv" in text
    assert "unable to read" not in text


def test_one_compilations_total_is_not_given_for_the_errors_of_all():
    def compilation(files):
        errors = "".join(f"{name(n)}.java:{n}: error: cannot find {name(n * 7)}\n" for n in files)
        return f"{errors}{len(files)} error{'s' * (len(files) > 1)}\n{routine(150)}"

    summary = summary_of(shrink(compilation(range(100, 120)) + compilation([300]), exit_code=1))
    assert "21 errors in 21 files" in summary


def test_one_tools_total_does_not_stand_before_anothers_errors():
    style = "".join(f"shop/{name(n)}.py:{n}:81: E501 Line too long\n" for n in range(100, 123))
    types = "shop/a.py:3: error: Too few  [call-arg]\nFound 1 error in 1 file (checked 9 source files)\n"
    summary = summary_of(shrink(f"{routine(200)}{style}lint....Failed\n{types}types....Failed\n"))
    assert "23x" in summary
    assert "Found 1 error" not in summary
