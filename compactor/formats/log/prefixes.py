"""What one program puts before another's lines. It is shown, but hides the line's shape."""

from __future__ import annotations

import re

from compactor.formats.log.severity import LEVELS
from compactor.patterns import WordFinder, lazy
from compactor.reading.unwrap import peel_all

_COMPOSE = r"[a-z][\w.-]{0,60}[-_]\d+ +\| ?"
_ANT = r" +\[(?:javac|junit|java)\] "
_MONOREPO = r"[@a-z][\w@/.-]{0,60}:[a-z][\w:-]{1,30}: "
# By a literal that the log must hold, the prefix.
_CARRIERS = {
    "] RUN ": r"#\d+ \d+\.\d+ ",  # BuildKit
    "1  | ": _COMPOSE,
    "1 | ": _COMPOSE,
    "\n[pod/": r"\[pod/[^\]]{1,200}\] ",  # kubectl
    ":test: ": _MONOREPO,
    ":build: ": _MONOREPO,
    " [javac] ": _ANT,
    " [junit] ": _ANT,
    ": Test command: ": r"\d+: ",  # ctest -V
    "== Memcheck": r"==\d+== ",  # Valgrind
}
_TAG_STARTS = ("[", "##[", "npm ")
_TAG = lazy(r"(?:##)?\[(ERROR|WARNING|WARN|INFO|error|warning|warn|info)\] ?|npm (ERR!|error|WARN|warn) ?")
# docker compose and syslog, when nearly every line has one.
_SERVICE_NAME = lazy(r"[a-z][\w.-]{0,40} +\| ?|[\w.-]{1,60} [\w./()-]{1,60}\[\d+\]: ?")
_EXCEPTION_GROUP = "+ Exception Group Traceback"


def names_sources(lines: list[str]) -> bool:
    """Whether the lines come from several programs, and each says from which."""
    probe = lines[:200]
    named = [line for line in probe if " |" in line or "]:" in line]
    return sum(bool(_SERVICE_NAME.match(line)) for line in named) > len(probe) * 0.7


def strip_prefixes(lines: list[str], sourced: bool) -> tuple[list[str], dict[int, int]]:
    """The bare lines, and by index the severity that a tag such as `[ERROR]` gave a line.

    `sourced` is what `names_sources` says of them.
    """
    if sourced:
        lines = peel_all(lines, _SERVICE_NAME)
    finder = WordFinder((*_CARRIERS, _EXCEPTION_GROUP))
    present = finder.present(b"\n".join([b"", *map(str.encode, lines)]))
    if carriers := sorted({_CARRIERS[literal] for literal in present & _CARRIERS.keys()}):
        lines = peel_all(lines, re.compile("|".join(carriers)))
    bodies = list(map(str.rstrip, lines))
    tags = {}
    for index in [index for index, line in enumerate(bodies) if line.startswith(_TAG_STARTS) or "│" in line]:
        line = bodies[index]
        if tag := _TAG.match(line):
            bodies[index], tags[index] = line[tag.end() :], LEVELS[(tag[1] or tag[2]).lower().rstrip("!")]
        elif line.lstrip(" ").startswith("│"):  # the edge of a box is as good as indentation
            bodies[index] = line.replace("│", " ", 1).removesuffix("│").rstrip()
    if _EXCEPTION_GROUP in present:
        for index in range(len(bodies)):
            _open_exception_group(bodies, index)
    return bodies, tags


def _open_exception_group(bodies: list[str], start: int) -> None:
    """Without its rails, a Python exception group is a traceback with others indented under it."""
    if not bodies[start].lstrip().startswith(_EXCEPTION_GROUP):
        return
    bodies[start] = bodies[start].replace(_EXCEPTION_GROUP, "Traceback")
    for index in range(start + 1, len(bodies)):
        if not bodies[index].lstrip().startswith(("|", "+-")):
            return
        bodies[index] = bodies[index].replace("|", " ", 1).replace("+-", "  ", 1)
        bodies[index] = bodies[index].replace("Exception Group Traceback", "Traceback")
