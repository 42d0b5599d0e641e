"""What each record of a tool, CI service or stack dialect adds to the parse of its sample."""

import sys

import pytest
from support import FIXTURES, shrink

from compactor.formats.detect import stream_of
from compactor.formats.log.parse import stack_dialects
from compactor.formats.log.parse.parse import landmarks, parse
from compactor.formats.log.parse.records import all_records
from compactor.formats.log.scan.scan import scan
from compactor.options import Options

RECORDS = {record.name: record for record in all_records()}
# By record: the starts of statements that hold of its sample, and that do not without the record.
ADDS = {
    "pytest": ["pytest says: 2 failed, 142 passed, 20 warnings", "title: ___"],
    "unittest": ["unittest says: failures=1, errors=1", "title: ERROR: test_gross"],
    "doctest": ["doctest says: 1 failures", 'title: File "/home/dev/shop/shop/units.py", line 323'],
    "Robot Framework": ["Robot Framework says: 80 passed, 1 failed", "title: Order settles after payment"],
    "mypy": ["mypy says: Found 2 errors in 1 file"],
    "Pylint": ["Pylint says: rated at 6.94/10", "noise: ************* Module shop.cart"],
    "ruff": ["ruff says: Found 11 errors"],
    "pip": ["pip says: ResolutionImpossible"],
    "tox": ["tox says: congratulations"],
    "jest": ["jest says: 2 failed, 98 passed, 100 total", "title: ● invoice"],
    "vitest": ["vitest says: 2 failed | 98 passed", "title: FAIL test/invoice.test.js"],
    "mocha": ["mocha says: 2 failing", "mocha says: 98 passing"],
    "TAP": ["TAP says: fail 2", "TAP says: pass 98", "title: not ok 8"],
    "node:test": ["node:test says: fail 2", "title: ✖ adds prices without drift"],
    "tsc": ["tsc says: Found 71 errors in 11 files"],
    "Prettier": ["Prettier says: Code style issues found in 3 files"],
    "stylelint": ["stylelint says: 92 problems (2 errors, 90 warnings)"],
    "eslint": ["eslint says: 102 problems (2 errors, 100 warnings)"],
    "npm": ["npm says: code ERESOLVE"],
    "go test": ["go test says: shop/", "go test says: PASS"],
    "go": ["go says: shop/refund", "go says: shop/payment"],
    "cargo test": ["cargo test says: 120 passed; 2 failed", "title: ---- invoice::tests::net_of_small"],
    "nextest": ["nextest says: 92 tests run: 90 passed, 2 failed"],
    "cargo": ["cargo says: could not compile `shop` (lib) due to 2 previous errors"],
    "JUnit": ["JUnit says: Tests run: 93, Failures: 2", "title: 1) vatRoundsHalfUp"],
    "Maven": ["Maven says: BUILD FAILURE", "noise: Total time"],
    "Gradle test": ["Gradle test says: 93 tests completed, 2 failed"],
    "Gradle": ["Gradle says: BUILD FAILED", "title: * What went wrong:"],
    "Ant": ["Ant says: BUILD FAILED"],
    "javac": ["javac says: 2 errors"],
    "RSpec": ["RSpec says: 224 examples, 2 failures, 1 pending"],
    "minitest": ["minitest says: 133 runs, 131 assertions, 1 failures", "title: 1) Failure:"],
    "PHPUnit": ["PHPUnit says: Tests: 183, Assertions: 182, Errors: 1, Failures: 1"],
    "dotnet test": ["dotnet test says: Failed: 1, Passed: 120", "title: Failed Shop.Tests.CartTests.Total"],
    "dotnet": ["dotnet says: Build FAILED", "dotnet says: 2 Error(s)"],
    "ctest": ["ctest says: 2 tests failed out of 72", "title: 36/72 Test #36: vat_rounding"],
    "GoogleTest": ["GoogleTest says: 2 FAILED TESTS", "title: [ RUN ] LedgerTest.AppliesLoyaltyDiscount"],
    "Automake": ["Automake says: FAIL: 1"],
    "Autoconf": ["noise: configure: failed program was:"],
    "Meson": ["Meson says: Fail: 1", "Meson says: Ok: 43", "title: 20/46 money_to_cents"],
    "compiler": ["compiler says: 4 warnings and 1 error generated"],
    "make": ["make says: [<builtin>: src/ledger.o] Error 1"],
    "ninja": ["ninja says: build stopped"],
    "CMake": ["CMake says: Configuring incomplete", "title: CMake Error at CMakeLists.txt:8"],
    "ExUnit": ["ExUnit says: 67 tests, 2 failures"],
    "Ansible": ["Ansible says: localhost : ok=38 changed=26 unreachable=0 failed=1", "title: TASK ["],
    "pre-commit": ["title: flake8...", "noise: - exit code: 1"],
    "Azure Pipelines": ["step: Check"],
    "GitHub Actions": ["step: Run make check"],
    "GitLab": ["step: make check"],
    "Travis": ["step: make check"],
    "Jenkins": ["step: Check"],
    "AWS CodeBuild": ["step: alembic upgrade head"],
    "TeamCity": ["step: robot (Command Line)", "line: 101 tests, 100 passed, 1 failed"],
    "docker build": ["step: RUN make check"],
    "BuildKit": ["line: refund/refund.go:7:13: undefined", "go says: shop/refund"],
    "faulthandler": ['frame: File "/home/dev/shop/tests/test_stock.py", line 40 in'],
    "Python": ['frame: File "/home/dev/shop/chain.py", line 7, in read', "finding: lines 127-159"],
    "pytest and rich": ["frame: tests/test_invoice.py:40: AssertionError"],
    "Go": ["frame: /home/dev/shop/pick/main.go:21", "finding: lines 121-913"],
    "Rust": ["announcement: thread 'main'", "filler: 1: core::panicking::panic_fmt"],
    "Ruby": ["frame: from sync.rb:9:in `sync'"],
    "sanitizers and Valgrind": ["frame: #0 0x557ecdcf7226 in line_qty", "finding: lines 133-156"],
    "PHP": ["frame: #0 /home/dev/shop/feed.php(7)", "filler: #2 {main}"],
    "Erlang and Elixir": ["frame: (shop 0.4.0) lib/shop.ex:4"],
    "JVM": ["filler: ... 8 more"],
    ".NET": ["a failure, although more output follows"],
    "Zig": ["frame: /home/dev/shop/ring.zig:70:2"],
    "Perl": ["frame: # at t/ledger.t line 14."],
    "Node in TAP": ["frame: TestContext.<anonymous>"],
    "Node": ["frame: at mail (/home/dev/shop/cause.js:9:21)", "filler: ... 5 lines matching"],
}
LATER_OUTPUT = b"".join(b"Saved part %d\n" % number for number in range(50))
GATHERED_TEXTS = {"OPENINGS": "openings", "LINKS": "links", "HEADERS": "headers", "FATAL_SIGNS": "fatal"}


def statements(record):
    """What the parser makes of the record's sample."""
    options, data = (
        Options(root="/nonexistent"),
        (FIXTURES / "logs" / record.sample / "input.txt").read_bytes(),
    )
    parsed = parse(scan(stream_of([data], options), options, landmarks()), options)
    structure, bodies = parsed.structure, parsed.scan.log.bodies
    marks, places = structure.marks, structure.places
    lines = {
        "title": marks.titles | marks.sections,
        "noise": marks.noise,
        "frame": places.frames.keys() - places.fillers,
        "filler": places.fillers,
        "announcement": places.announcing,
        "line": range(len(bodies)),
    }
    found = [f"{role}: {bodies[index]}" for role, indices in lines.items() for index in sorted(indices)]
    found += [f"{one.tool.name} says: {one.quote}" for one in marks.verdicts.values() if one.tool]
    found += [f"step: {step.name}" for step in structure.steps.failed]
    found += ["finding: lines {}-{}".format(*parsed.span(one)) for one in parsed.findings]
    if shrink(data + LATER_OUTPUT, tier="summary").ok is False:
        found.append("a failure, although more output follows")
    return [" ".join(text.split()) for text in found]


def holding(claims, record):
    found = statements(record)
    return [claim for claim in claims if any(text.startswith(claim) for text in found)]


def remove(record, monkeypatch):
    """No record is used without one of its signs, but for the texts that are gathered from all dialects."""
    monkeypatch.setattr(record, "signs", ())
    others = [dialect for dialect in stack_dialects.DIALECTS if dialect is not record]
    modules = [module for name, module in sys.modules.items() if name.startswith("compactor.formats.log.")]
    for name, field in GATHERED_TEXTS.items():
        gathered = getattr(stack_dialects, name)
        for module in modules:
            if getattr(module, name, None) is gathered:
                monkeypatch.setattr(
                    module, name, tuple(text for one in others for text in getattr(one, field))
                )


def test_every_record_states_what_it_adds():
    assert sorted(ADDS) == sorted(record.name for record in all_records())


@pytest.mark.parametrize("name", ADDS)
def test_a_record_adds_what_it_states(name, monkeypatch):
    record, claims = RECORDS[name], ADDS[name]
    assert claims and holding(claims, record) == claims
    remove(record, monkeypatch)
    assert holding(claims, record) == []
