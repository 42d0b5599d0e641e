"""Stack frames and `file:line` diagnostics in any language, and whether they lie in the workspace."""

from __future__ import annotations

from compactor.failures.library_frames import LIBRARY_NAMES, LIBRARY_PATHS
from compactor.formats.log.parse.stack_dialects import DIALECTS, FILE
from compactor.formats.log.scan.levels import clock_in
from compactor.matching.patterns import lazy
from compactor.render.markers import whole_numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

    from compactor.formats.log.parse.stack_dialects import Dialect
    from compactor.formats.log.scan.lines import LogLines

LIBRARY, UNKNOWN, WORKSPACE = range(3)

_DIAGNOSTIC = (
    rf"(?:[we]: (?:file://)?)?(?P<file>{FILE})(?::\[?| ?\(|: (?=\d+:)|: line (?=\d+, col))"
    r"(?P<line>\d{1,9})(?:(?P<column>[:,]) ?(?:col )?\d+[\])]?(?:-[\d:]+)?|\)|:in [`'][^'\n]{1,200}')?"
    r"(?:(?:[:,]| -)? +|:(?=[A-Za-z]))"
    r"(?P<said>\S[^\n]{0,40})"
)
# Such a line gives the place of the message above it.
_ARROW = r"(?:-->|Origin:|[┌╭]─\[?|,-\[) ?\S+:\d"
# Such a line gives the place of the message below it.
_LEAD = r"In \S+ line \d+:$"
# Such a line gives the place of the source below it, and the message comes under that.
_ABOVE_SOURCE = rf"{FILE}:\d+:\d+:(?=\n\n +\d+ \|)"
_DIFF = r"--- \S.*(?=\n *\+\+\+ )|Diff in \S"
# A row of a linter's table, which stands under the name of its file.
_ROW = r"\d{1,6}(?::\d{1,4}(?: +[^\d\s])|  +[A-Z][a-z]| \| (?:ERROR|WARNING) +\|)"
_HEADING = lazy(r"(?:Line +|FILE: )?(\S{1,300}\.\w{1,10})$")
_PLACE = lazy(
    r"File \"([^\"]{1,400})\", line (\d+)"
    r"|((?:\b[A-Za-z]:)?[^\s:()\[\]\"'<>|=,]{1,300}\.[A-Za-z]\w{0,9}|\w*[Mm]akefile|Dockerfile)"
    r"(?::line |: line |:\[?|\(| line )(\d{1,9})"
)
# The script that an installer writes for a Python package's command.
_LAUNCHER = lazy(r"/bin/[\w-]+\", line \d\d?, in <module>$")
_ORIGIN = lazy(r"https?://[^/\s]*/?|file://")
# A word, and any line number that follows it.
_WORD_START = lazy(r"[^\s(\[\"'=]+(?=([(\[]\d+| ?line \d+| \d+)?)")
_FARTHEST_HEADING, _LONGEST_SOURCE = 6, 12


class Places:
    """The lines of one log that name a place in a file.

    frames       by index, the dialect of each line of a stack; `fillers` are those that name no place
    announcing   the lines that give an error's place, and have its message on the next line
    diagnostics  by index, for each line that opens with a place: whether it has a column, and what follows
    row_headings by index, for each diagnostic that gives only a line number, the line that names its file
    placed_above by index, for each message that stands under its source, the line above that with the place
    arrows       the indices of lines such as `--> src/a.rs:1:2`
    diffs        the indices of lines that name the file of a diff
    """

    def __init__(self, log: LogLines, workspace: str, signs: set[str]) -> None:
        """`signs` are those of the dialects' signs that the log holds."""
        self._log, self._workspace = log, workspace
        self.frames: dict[int, Dialect] = {}
        self.diagnostics: dict[int, tuple[bool, str]] = {}
        self.row_headings: dict[int, int] = {}
        self._owners: dict[str, int] = {}
        self._stated: dict[int, tuple[str, int]] = {}
        found: dict[str, set[int]] = {
            kind: set() for kind in ("arrow", "diff", "lead", "above", "row", "filler", "announcement")
        }
        dialects = {f"d{nth}": one for nth, one in enumerate(DIALECTS) if signs.intersection(one.signs)}
        for index, match in log.find(_any_place(dialects)):
            kind, _, dialect = (match.lastgroup or "").partition("_")
            if dialect and kind != "announcement":
                self.frames[index] = dialects[dialect]
            if kind in found:
                found[kind].add(index)
            elif kind == "said" and _is_file(match["file"]) and not _is_loggers_place(log, index, match):
                self.diagnostics[index] = (bool(match["column"]), match["said"])
                self._stated[index] = (match["file"], int(match["line"]))
        self.arrows, self.diffs = found["arrow"], found["diff"]
        self.fillers, self.announcing = found["filler"], found["announcement"]
        self.diagnostics.update(dict.fromkeys(found["lead"], (True, "")))
        self.placed_above = {self._below_source(index): index for index in found["above"]}
        self._add_rows(sorted(found["row"]))

    def place(self, index: int) -> tuple[str, int] | None:
        """The first file and line that the line names, relative to the workspace if it lies there."""
        if stated := self._stated.get(index):
            return self._relative(stated[0]), stated[1]
        body = whole_numbers(self._log.bodies[index], 600)
        if index in self.row_headings:
            path = self._log.bodies[self.row_headings[index]].split()[-1]
            return self._relative(path), int(body.split()[0].partition(":")[0])
        for word in _possible_places(_ORIGIN.sub("", body) if "://" in body else body):
            if match := _PLACE.search(word):
                return self._relative(match[1] or match[3]), int(match[2] or match[4])
        return None

    def owner(self, index: int) -> int:
        body = self._log.bodies[self.row_headings.get(index, index)][:400].strip().replace("\\", "/")
        # A diagnostic's message may mention anything.
        body = body.partition(" ")[0].rstrip(":,()[]0123456789") if index in self.diagnostics else body
        if _LAUNCHER.search(body) and "sys.exit(" in "".join(self._log.bodies[index + 1 : index + 2]):
            return LIBRARY
        owner = self._owners.get(body)
        if owner is None:
            # A workspace may itself lie under a path that looks like a library's.
            inside = body.partition(self._workspace + "/")[2] if self._workspace else ""
            owner = LIBRARY if _is_library(body, inside or body) else WORKSPACE if inside else UNKNOWN
            self._owners[body] = owner
        return owner

    def _relative(self, path: str) -> str:
        path = path.replace("\\", "/").removeprefix("./")
        return path.removeprefix(self._workspace + "/") if self._workspace else path

    def _below_source(self, place: int) -> int:
        bodies = self._log.bodies
        below = range(place + 1, min(len(bodies), place + _LONGEST_SOURCE))
        return next((at for at in below if bodies[at][:1].strip()), place)

    def _add_rows(self, rows: list[int]) -> None:
        bodies = self._log.bodies
        for index in rows:
            for above in range(index - 1, max(-1, index - _FARTHEST_HEADING), -1):
                heading = above if _HEADING.fullmatch(bodies[above].strip()) else self.row_headings.get(above)
                if heading is not None:
                    self.row_headings[index] = heading
                    self.diagnostics[index] = (True, bodies[index].split(None, 1)[1][:40])
                if heading is not None or not bodies[above]:
                    break


def _any_place(dialects: dict[str, Dialect]) -> str:
    parts = [
        f"(?P<{kind}_{name}>{pattern})"
        for name, one in dialects.items()
        for kind, pattern in (
            ("frame", one.frame),
            ("filler", one.filler),
            ("announcement", one.announcement),
        )
        if pattern
    ]
    others = {"arrow": _ARROW, "diff": _DIFF, "lead": _LEAD, "above": _ABOVE_SOURCE, "row": _ROW}
    return "|".join([*parts, *(f"(?P<{kind}>{pattern})" for kind, pattern in others.items()), _DIAGNOSTIC])


def _is_library(frame: str, path: str) -> bool:
    # Libraries generate functions from strings, but only `python -c` runs a module from one.
    generated = '"<string>"' in frame and not frame.endswith("<module>")
    named = frame.removeprefix("at ").removeprefix("app//").startswith(LIBRARY_NAMES)
    return generated or named or any(part in path for part in LIBRARY_PATHS)


def _is_loggers_place(log: LogLines, index: int, match: re.Match[str]) -> bool:
    """A logger gives the place of its own call, after the time and with no colon."""
    return match.string[match.end("line")] == " " and bool(clock_in(log.as_printed[index]))


def _is_file(word: str) -> bool:
    stem, dot, extension = word.rpartition(".")
    named = bool(dot and stem) and extension[:1].isalpha() and extension.isalnum() and len(extension) <= 10
    return named or word.endswith(("akefile", "Dockerfile")) or is_standard_header(word)


def is_standard_header(path: str) -> bool:
    """Those of C++ have no extension."""
    return "/c++/" in path


def _possible_places(body: str) -> list[str]:
    """Searching word by word keeps the pattern from trying every offset of a line."""
    if 'File "' in body:
        return [body[body.index('File "') :]]
    return [
        word[0] + (word[1] or "")
        for word in _WORD_START.finditer(body)
        if "." in word[0] or "file" in word[0]
    ]
