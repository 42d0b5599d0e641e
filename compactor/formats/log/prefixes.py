"""What one program puts before another's lines. It is shown, but hides the line's shape."""

from __future__ import annotations

from compactor.formats.log.severity import LEVELS
from compactor.patterns import lazy

_PREFIX = lazy(
    r"(?:#\d+ \d+\.\d+ "  # BuildKit
    r"|[a-z][\w.-]{0,60}[-_]\d+ +\| ?|\[pod/[^\]]{1,200}\] "  # docker compose, kubectl
    r"|[@a-z][\w@/.-]{0,60}:(?:build|test|lint)[\w:-]{0,30}: "  # monorepo runners
    r"| +\[(?:javac|junit|java|exec)\] "  # Ant
    r"|==\d+== (?= *[A-Za-z\d])(?!ERROR))?"  # Valgrind
    r"(?:(?:##)?\[(ERROR|WARNING|WARN|INFO|error|warning|warn|info)\] ?|npm (ERR!|error|WARN|warn) ?"
    r"|( *│)(?= |$))?"
)
_BOX_EDGE = 3
_SERVICE_NAME = lazy(r"[a-z][\w.-]{0,40} +\| ?")
_EXCEPTION_GROUP = "+ Exception Group Traceback"


def strip_prefixes(lines: list[str]) -> tuple[list[str], dict[int, int]]:
    """The bare lines, and by index the severity that a tag such as `[ERROR]` gave a line."""
    probe = lines[:200]
    if sum(" |" in line and bool(_SERVICE_NAME.match(line)) for line in probe) > len(probe) * 0.7:
        lines = [line[found.end() :] if (found := _SERVICE_NAME.match(line)) else line for line in lines]
    bodies = list(lines)
    tags = {}
    for index, match in enumerate(map(_PREFIX.match, lines)):
        if match and match.end():
            body = lines[index][match.end() :]
            if match.lastindex == _BOX_EDGE:  # as good as indentation
                body = " " * len(match[_BOX_EDGE]) + body.removesuffix("│").rstrip()
            elif match.lastindex:
                tags[index] = LEVELS[match[match.lastindex].lower().rstrip("!")]
            bodies[index] = body
    for index in [index for index, body in enumerate(bodies) if _EXCEPTION_GROUP in body]:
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
