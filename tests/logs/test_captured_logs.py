"""Outcomes and summaries of real tools' output. test_invariants.py checks their facts."""

import pytest
from support import cases

from compactor.formats.log.parse import tools

LOGS = {case.name.partition("/")[2]: case for case in cases("logs")}
OUTCOMES = {"failed": False, "passed": True, "unknown": None}
# These end without a verdict that covers the whole run, so the honest outcome is none.
UNSTATED = {
    "gofmt-list-in-script",
    "make-unknown-option",
    "nextest-pass-on-retry",
    "npm-install-pass-warnings",
    "python-debug-prints-pass",
    "script-leak-before-tests",
    "snakemake-pass-on-retry",
    "tox-ignored-outcome",
    "vite-pass-unlabelled-warning",
    "yamllint-warnings-pass",
}
# These passed, and printed reports that somebody asked for.
WITH_REPORTS = {"pytest-pass-cov-durations"}


@pytest.mark.parametrize("name", LOGS)
def test_the_outcome_is_true(name):
    case = LOGS[name]
    output = case.shrink()
    assert output.ok is (None if name in UNSTATED else OUTCOMES[case.labels["verdict"]])
    if output.ok and name not in WITH_REPORTS:
        assert len(output.text.encode()) <= 1200


def test_the_general_ranking_needs_no_record(monkeypatch, request):
    monkeypatch.setattr(tools, "_FAMILIES", ())
    tools.all_tools.cache_clear()
    request.addfinalizer(tools.all_tools.cache_clear)
    outputs = {case: case.shrink() for case in LOGS.values() if case.labels["facts"]}
    recalls = [
        1 - len(case.lost(output.text)) / len(case.labels["facts"]) for case, output in outputs.items()
    ]
    assert sum(recalls) / len(recalls) >= 0.93
    assert not any(output.ok for case, output in outputs.items() if case.labels["verdict"] == "failed")


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        (
            "pytest-verbose-failures",
            "FAILED pytest: 2 failed, 142 passed, 20 warnings | assert 999 == 1000 | test_instalments_add_up",
        ),
        ("pytest-pass-logged-stacks", "OK pytest: 141 passed, 20 warnings"),
        (
            "cargo-build-errors",
            "FAILED cargo: could not compile `shop` (lib) due to 2 previous errors"
            " | error[E0308]: mismatched types | at src/refund.rs:14",
        ),
        ("java-out-of-memory", "FAILED java.lang.OutOfMemoryError: Java heap space | at Thumbs.java:5"),
    ],
)
def test_the_summary(name, summary):
    assert LOGS[name].shrink(tier="summary").text == summary + "\n"


def test_exit_code_0_after_a_failing_verdict_shows_both():
    text = LOGS["pytest-verbose-failures"].shrink(command="pytest | tee log", exit_code=0).text
    assert text.startswith("FAILED (pytest | tee log, exit code 0) pytest: 2 failed")


def test_failures_carry_their_places_for_annotations():
    failures = LOGS["cargo-build-errors"].shrink().report.findings()
    assert (failures[0].path, failures[0].line) == ("src/refund.rs", 14)
    assert failures[0].message == "error[E0308]: mismatched types"


@pytest.mark.parametrize(
    "resave",
    [lambda data: data.replace(b"\n", b"  \n"), lambda data: data.rstrip(b"\n")],
    ids=["trailing-spaces", "no-final-newline"],
)
def test_resaving_changes_no_summary(resave):
    def summary(case, data):
        return case.shrink(data, tier="summary").text

    cases = {name: case for name, case in LOGS.items() if b"\r" not in case.data and "json" not in name}
    assert [
        name for name, case in cases.items() if summary(case, resave(case.data)) != summary(case, None)
    ] == []


@pytest.mark.parametrize("name", ["bun-test-diff", "cargo-build-errors", "pytest-verbose-failures"])
def test_no_break_spaces_change_no_summary(name):
    case = LOGS[name]
    pasted = case.data.replace(b": ", ":\xa0".encode())
    assert case.shrink(pasted, tier="summary").text == case.shrink(tier="summary").text


def test_a_librarys_candidates_are_not_worth_their_bytes():
    text = LOGS["gxx-template-notes"].shrink().text
    assert text.startswith("FAILED route.cpp:11:12: error: ‘totl’ was not declared in this scope\n")
    assert "candidate" not in text
    assert "const pair<" not in text
