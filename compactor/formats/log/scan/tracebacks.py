"""Give Python's decorated tracebacks the plain form. This changes what is judged, not what is shown."""

from __future__ import annotations

from compactor.matching.patterns import lazy

_OPENING = "Traceback (most recent call last)"
_EXCEPTION_GROUP = "+ Exception Group Traceback"
_NOTEBOOK_OPENING = lazy(r"[\w.]+  +Traceback \(most recent call last\)$")
_NOTEBOOK_FRAME = lazy(r"(?:File (\S+):|(?:Cell|Input) (In ?\[\d+\]),? line )(\d+)(?:, in ([\w.<>]+).*)?$")
_NOTEBOOK_LISTING = lazy(r"(-*> *)? *(\d+)(?: (.*)|$)| +\(\.\.\.\)|$")


def simplify_tracebacks(bodies: list[str]) -> None:
    for index in [index for index, body in enumerate(bodies) if body.endswith((_OPENING, f"{_OPENING}:"))]:
        if bodies[index].lstrip().startswith(_EXCEPTION_GROUP):
            _simplify_exception_group(bodies, index)
        elif _NOTEBOOK_OPENING.match(bodies[index]):
            _simplify_notebook(bodies, index)


def _simplify_exception_group(bodies: list[str], start: int) -> None:
    """Without its rails, it is a traceback with others indented under it."""
    bodies[start] = bodies[start].replace(_EXCEPTION_GROUP, "Traceback")
    for index in range(start + 1, len(bodies)):
        if not bodies[index].lstrip().startswith(("|", "+-")):
            return
        bodies[index] = bodies[index].replace("|", " ", 1).replace("+-", "  ", 1)
        bodies[index] = bodies[index].replace("Exception Group Traceback", "Traceback")


def _simplify_notebook(bodies: list[str], start: int) -> None:
    """IPython indents no frame, and lists the source around each statement."""
    bodies[start] = f"{_OPENING}:"
    is_library = False
    for index in range(start + 1, len(bodies)):
        if frame := _NOTEBOOK_FRAME.match(bodies[index]):
            path, cell, line, function = frame.groups()
            bodies[index] = f'  File "{path or cell}", line {line}, in {function or "<cell>"}'
            is_library = "-packages" in (path or "")
        elif listing := _NOTEBOOK_LISTING.match(bodies[index]):
            is_shown = listing[1] and not is_library
            bodies[index] = f"  > {listing[2]} | {listing[3] or ''}" if is_shown else "  |"
        else:
            return
