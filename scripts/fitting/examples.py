"""Turn labelled cases into what the line model is fitted on: scanned logs with their needed lines."""

from __future__ import annotations

import random
import zlib
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from labelled_cases import Case, cases_in, flatten

from compactor.formats.detect import stream_of
from compactor.formats.log.parse.parse import landmarks, parse
from compactor.formats.log.parse.places import LIBRARY
from compactor.formats.log.rank.line_model import Outline, outline_of
from compactor.formats.log.scan import windows
from compactor.formats.log.scan.levels import SUSPECT
from compactor.formats.log.scan.scan import Scan, scan
from compactor.options import Options

SETS = (
    "actions", "agent-runs", "assorted", "bugswarm", "buildkit", "ci", "docker", "launch", "maven", "pairs",
    "tools", "travis",
)  # fmt: skip
FOLDS = 5
# Each log is read whole, since what the windows keep of a large log or of passed steps depends
# on the model that is being replaced.
_WHOLE = 10**9


@dataclass(frozen=True)
class Example:
    """`needed` gives, by index, the share of a fact that a line holds. A passing log has none."""

    set_name: str
    project: str
    scan: Scan
    outline: Outline
    needed: dict[int, float]
    alarms: list[str]

    @property
    def fold(self) -> int:
        return fold_of(self.project)


def fold_of(project: str) -> int:
    return zlib.crc32(project.encode()) % FOLDS


def fitted_cases(corpus: Path) -> list[tuple[str, Case]]:
    cases = [(name, case) for name in SETS for case in cases_in(corpus / name)]
    logs = [(name, case) for name, case in cases if case.labels["kind"] in ("log", "traceback")]
    return [(name, case) for name, case in logs if name != "agent-runs" or case.name.startswith("mini-")]


def examples_in(corpus: Path) -> tuple[list[Example], list[Example], list[Example]]:
    """The failed logs, the passing ones, and each failed one once more among other output."""
    cases = fitted_cases(corpus)
    failing = [(name, case) for name, case in cases if case.facts and case.labels.get("verdict") != "passed"]
    failed = [_example(name, case, case.data, case.facts) for name, case in failing]
    passed = [
        _example(name, case, case.data, []) for name, case in cases if case.labels.get("verdict") == "passed"
    ]
    generator = random.Random(0)
    surrounded = [
        _example(name, case, _surrounded(example, passed, generator), case.facts)
        for (name, case), example in zip(failing, failed, strict=True)
    ]
    return [one for one in failed if one.needed], passed, [one for one in surrounded if one.needed]


def _example(set_name: str, case: Case, data: bytes, facts: list[list[str]]) -> Example:
    options = Options(root="/nonexistent")
    with mock.patch.object(windows, "HEAD_BYTES", _WHOLE):
        scanned = scan(stream_of([data], options), options, landmarks().replace(error="\0"))
    parsed = parse(scanned, options)
    lines = [flatten(line) for line in scanned.log.stamped] if facts else []
    needed: dict[int, float] = {}
    for spellings in facts:
        holding = {index for spelling in spellings for index, line in enumerate(lines) if spelling in line}
        for index in holding:
            needed[index] = max(needed.get(index, 0), len(holding) ** -0.5)
    # Some labels take in a library's frames, which no reader needs.
    places = parsed.structure.places
    needed = {
        at: share for at, share in needed.items() if at not in places.frames or places.owner(at) != LIBRARY
    }
    # A case with many facts must not outweigh those with one.
    scale = min(1, (2 / max(1, sum(share**2 for share in needed.values()))) ** 0.5)
    needed = {index: share * scale for index, share in sorted(needed.items())}
    severities = parsed.structure.severities.items()
    alarms = sorted({scanned.log.bodies[index][:120] for index, level in severities if level >= SUSPECT})
    return Example(set_name, case.project, scanned, outline_of(parsed), needed, alarms)


def _surrounded(example: Example, passed: list[Example], generator: random.Random) -> bytes:
    """The end of a failed log, as a build system that marks no steps might print it amid other output.

    Without these the trees would learn that a cause is always near the end, and that no error is harmless.
    """
    log = example.scan.log
    first, last = min(example.needed, default=0), max(example.needed, default=0)
    exit = next((index for index in example.outline.exits if index >= last), len(log))
    own = [
        text for text in log.texts[max(0, first - 400) : exit] if not text.startswith(("##[group", "travis_"))
    ]
    others = [one for one in passed if one.fold == example.fold and len(one.scan.log) > 100]
    sides = [_filler(generator.choice(others), generator) for _ in range(2)]
    return "".join(f"{line}\n" for line in [*sides[0], *own, *sides[1]]).encode()


def _filler(passed: Example, generator: random.Random) -> list[str]:
    """A stretch of a passing log, or many lines after a few of its patterns, its harmless errors too."""
    lines = [body[:120] for body in passed.scan.log.bodies if body and not body.startswith("##[")]
    count = generator.choice((20, 100, 400, 1200))
    if generator.random() < 0.3:
        start = generator.randrange(len(lines))
        return lines[start : start + min(count, 100)]
    patterns = [line.split() for line in generator.sample(lines, 3) * 3]
    patterns += [line.split() for line in generator.sample(passed.alarms, min(2, len(passed.alarms)))]
    names = [word for line in generator.sample(lines, 30) for word in line.split()][:20]

    def varied(words: list[str]) -> str:
        return " ".join(generator.choice(names) if nth % 3 == 2 else word for nth, word in enumerate(words))

    return [varied(generator.choice(patterns)) for _ in range(count)]
