"""The size of a log changes nothing about its findings."""

import pytest
from made_logs import ONLY_AS_LAST_LINE, name, routine, summary_of
from support import cases, shrink

from compactor.formats.log.scan import windows

# A CI job's timestamps and steps frame a whole log, so it cannot stand in the middle of another.
FAILING = {
    case.name.partition("/")[2]: case
    for case in cases("logs")
    if case.labels["verdict"] == "failed" and "/ci-" not in case.name
}
HALF = 2_500_000
QUIET = "".join(f"copied {name(n)}/{'asset-' * 20}{n}.svg into the bundle\n" for n in range(100))
# Harmless errors, of the sorts that share an allowance with the real ones.
ALARMS = "".join(f"ERROR: mirror {name(n)} did not answer\nwarning: {name(n)} is slow\n" for n in range(5))
HALVES = {
    noise: (unit * (HALF // len(unit))).encode()
    for noise, unit in (("clean", QUIET), ("noisy", QUIET + ALARMS))
}


@pytest.fixture
def short_ends(monkeypatch):
    """The ends are read closely, which takes most of the time and is not what these tests are about."""
    monkeypatch.setattr(windows, "HEAD_BYTES", 1000)
    monkeypatch.setattr(windows, "TAIL_BYTES", 1000)


@pytest.mark.parametrize("noise", HALVES)
@pytest.mark.parametrize("case", FAILING)
def test_a_failure_in_the_middle_of_5_mb_keeps_its_facts(case, noise, short_ends):
    half, fixture = HALVES[noise], FAILING[case]
    output = shrink(half + fixture.data + half, exit_code=1)
    assert "did not answer" not in summary_of(output)
    assert set(fixture.lost(output.text)) <= set(ONLY_AS_LAST_LINE.get(case, []))


@pytest.mark.parametrize(
    "line",
    [
        "npm ERR! code ELIFECYCLE",
        "/usr/bin/ld: cannot find -lledger",
        "bind: Address already in use",
        "terminate called after throwing an instance of 'std::out_of_range'",
        "Błąd: nie można otworzyć pliku",
    ],
)
def test_an_error_of_any_wording_is_found_in_the_middle(line):
    assert f"\n{line}\n" in shrink(HALVES["clean"] + f"{line}\n".encode() + HALVES["clean"]).text


def test_build_errors_in_the_middle_outweigh_exit_code_0(short_ends):
    errors = b"# shop/cart\ncart/cart.go:4:2: undefined: fee\n"
    assert shrink(HALVES["clean"] + errors + HALVES["clean"], exit_code=0).ok is False


def test_a_focused_range_in_the_middle_is_shown(short_ends):
    text = shrink(routine(90_000), focus=["40000-40003"]).text
    assert routine(4, 39_999) in text


def test_a_traceback_is_kept_whole_under_its_true_line_numbers(short_ends):
    crash = (
        'Traceback (most recent call last):\n  File "job.py", line 3, in <module>\n    go()\nKeyError: 7\n'
    )
    output = shrink(routine(30_000) + crash + routine(30_000, 30_000), max_bytes=330)
    assert crash in output.text
    assert output.report.findings()[0].lines == (30_001, 30_004)


def test_repeats_are_counted(short_ends):
    assert (
        "error: lost the lease [+599 similar]"
        in shrink((routine(100) + "error: lost the lease\n") * 600).text
    )


def test_a_count_that_was_capped_says_so(short_ends):
    flood = (f"ERROR: lost the lease on the lock that is held by {name(n % 9000)}\n" for n in range(40_000))
    assert "[at least " in shrink("".join(flood)).text


@pytest.mark.parametrize(
    "rare",
    [
        "FATAL: ledger is corrupt",
        "src/cart.c:4:9: error: unknown type name 'money_t'",
        "Traceback (most recent call last):\n  File \"job.py\", line 3, in <module>\nKeyError: 'sku'",
    ],
    ids=["fatal", "compiler", "traceback"],
)
def test_a_rare_error_does_not_drown_among_thousands(rare, short_ends):
    flood = [f"ERROR: {name(number)} {name(number * 31)} went wrong\n" for number in range(8_000)]
    flood[4_000] = rare + "\n"
    assert rare.splitlines()[-1] in summary_of(shrink("".join(flood)))
