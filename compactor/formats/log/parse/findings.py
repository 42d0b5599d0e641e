"""A log's findings: each failed test, diagnostic, crash or logged error, once."""

from __future__ import annotations

from compactor.formats.log.parse.blocks import find_blocks
from compactor.formats.log.parse.dissection import dissect
from compactor.formats.log.parse.failed_tests import failed_tests
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, MESSAGE, TEST, LogFinding
from compactor.formats.log.scan.levels import SUSPECT
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.parse.structure import LogStructure
    from compactor.formats.log.parse.test_runs import TestRun

# As Autoconf, distutils, CMake and Meson name them.
_PROBE_FILES = ("conftest.c", "_configtest.", "/TryCompile-", "/CMakeTmp/", "/cmTC_", "meson-private/tmp")
_LONGEST_PROBE = 3
_NUMBER = lazy(r"[:,]\d+")
_IGNORED = lazy(
    r"(?i)\.\.\.ignoring|\(ignored\)|^\W*(?:ignoring|continuing|(?:failed\W+)?retrying)\b"
    r"|[,;.] (?:ignoring|skipping\.|retrying|will retry|falling back|using .{1,60} instead)(?!\w)"
)


def find_findings(structure: LogStructure, runs: list[TestRun]) -> list[LogFinding]:
    """In input order. A failure that the log tells of twice is found once."""
    # A lone line with an error word is only a hint, and is weighed as any other line.
    findings = [found for found in dissect(structure, find_blocks(structure)) if not _is_hint(found)]
    tests = failed_tests(structure, [found for found in findings if found.kind == TEST], runs)
    diagnostics = _diagnostics(structure, [found for found in findings if found.kind == DIAGNOSTIC])
    others = [found for found in findings if found.kind not in (TEST, DIAGNOSTIC)]
    return sorted([*tests, *diagnostics, *others], key=lambda found: found.head)


def says_ignored(text: str) -> bool:
    return ("gnor" in text or "ing" in text.lower() or "retry" in text) and bool(_IGNORED.search(text))


def is_of_a_probe(structure: LogStructure, index: int) -> bool:
    """A build system compiles small programs to learn what works, and expects some of them to fail."""
    return any(map(_names_a_probe, structure.log.bodies[max(0, index - _LONGEST_PROBE) : index + 1]))


def _names_a_probe(text: str) -> bool:
    return any(map(text.__contains__, _PROBE_FILES))


def was_ignored(structure: LogStructure, found: LogFinding) -> bool:
    """Whether the tool says that it went on regardless, or it is a probe's."""
    bodies = structure.log.bodies
    is_probe = found.kind == DIAGNOSTIC and _names_a_probe(bodies[found.head])
    if is_probe or structure.commands.may_fail(found.head):
        return True
    last = next((index for index in range(found.end - 1, found.head, -1) if bodies[index]), found.head)
    after = [
        body[:120]
        for index, body in enumerate(bodies[last : last + 2], last)
        if index == last or not structure.severity(index)
    ]
    return any(map(says_ignored, (bodies[found.message[0]][-80:], *after)))


def _diagnostics(structure: LogStructure, diagnostics: list[LogFinding]) -> list[LogFinding]:
    """Build tools repeat a compiler's errors, and compile a file once for each target."""
    kept: dict[object, LogFinding] = {}
    for found in diagnostics:
        where = structure.content(found.head if found.where is None else found.where)[:400]
        site = None if found.site is None else structure.places.place(found.site)
        key = (found.place, site, tuple(_NUMBER.findall(where)[-3:]), found.said.removeprefix("error: "))
        kept.setdefault((key, structure.steps.zones[found.head]), found)
    return list(kept.values())


def _is_hint(found: LogFinding) -> bool:
    return found.severity == SUSPECT and found.kind == MESSAGE and found.end == found.start + 1
