"""Count every hit, and hold on to the best."""

from __future__ import annotations

from collections import deque

from compactor.formats import paths
from compactor.formats.bounded import Fingerprints, offer
from compactor.formats.grep.relevance import DEFINITION, USE
from compactor.formats.grep.rows import FUNCTION
from compactor.model import EVIDENCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.grep.relevance import Judge
    from compactor.formats.grep.rows import Row
    from compactor.rules import Rules

_MOST_HITS = 2_500
_MOST_FILES = 2_000
_MOST_TRACKED = 50_000
_MOST_FOREIGN_DEFINITIONS = 2
_TURNS_OF_FILE = 2
_CONTEXT_LINES = 5
_LONGEST_HELD = 2_000


class File:
    __slots__ = ("count", "line", "path", "role", "turns")

    def __init__(self, path: str, line: int, role: int) -> None:
        self.path, self.line, self.role = path, line, role
        self.count = 0
        self.turns = [0, 0, 0]  # its hits so far, by staleness


class Hit:
    __slots__ = ("context", "file", "focused", "kept", "kind", "row")

    def __init__(self, row: Row, file: File, kind: int, focused: bool, kept: bool) -> None:
        self.row, self.file, self.kind, self.focused, self.kept = row, file, kind, focused, kept
        self.context: list[Row] = []


class Tally:
    """
    occurrences  of the pattern, where the tool tells them from matching lines
    values       how often each text was found, as long as the texts are single words, as from -o
    """

    def __init__(self, judge: Judge, rules: Rules | None, root: str) -> None:
        self.matches = self.occurrences = self.files = 0
        self.values: dict[str, int] | None = {}
        self._judge, self._rules, self._root = judge, rules, root
        self._best: list[tuple[tuple[float, ...], Hit]] = []
        self._foreign: list[tuple[tuple[float, ...], Hit]] = []
        self._busiest: list[tuple[tuple[float, ...], File]] = []
        self._tracked: dict[str, File] = {}
        self._paths = Fingerprints()
        self._file: File | None = None
        self._last: Hit | None = None
        self._last_place = ("", 0)
        self._before: deque[Row] = deque(maxlen=_CONTEXT_LINES)
        self._function: Row | None = None

    def count(self, row: Row, matches: int) -> File:
        if self._file is None or self._file.path != row.path:
            self._leave_file()
            self._file = self._tracked.get(row.path) or self._new_file(row)
        self._file.count += matches
        self.matches += matches
        return self._file

    def add_hit(self, row: Row) -> None:
        file = self.count(row, 1)
        self.occurrences += len(row.matches) or 1
        self._count_value(row.text)
        # --vimgrep repeats a line for each match in it.
        repeated = row.start >= 0 and row.number and self._last_place == (row.path, row.number)
        self._last_place = (row.path, row.number)
        self._last = None if repeated or (self._rules and self._drops(row)) else self._rank(row, file)
        self._before.clear()

    def add_context(self, row: Row) -> None:
        if self._drops(row):
            return
        if len(row.text) > _LONGEST_HELD:
            self._shorten(row)
        if self._keeps(row) and self._file and self._file.path == row.path:
            offer(self._best, (0,), Hit(row, self._file, USE, False, True), _MOST_HITS)
        elif row.mark == FUNCTION:
            self._function = row
        elif self._last and 0 < _distance(self._last.row, row) <= _CONTEXT_LINES:
            self._last.context.append(row)
        self._before.append(row)

    def best_hits(self) -> list[Hit]:
        """Best first. A vendored definition counts as one only where the project has none of its own."""
        ranked = self._best
        if not any(hit.kind == DEFINITION for _, hit in ranked):
            for key, hit in self._foreign:
                hit.kind = DEFINITION
                ranked = [(key, hit), *(entry for entry in ranked if entry[1] is not hit)]
        return [hit for _, hit in sorted(ranked, key=lambda entry: entry[0])]

    def busiest_files(self) -> list[File]:
        self._leave_file()
        files = [*self._tracked.values(), *(file for _, file in self._busiest)]
        return sorted(files, key=lambda file: (-file.count, file.role, file.line))

    def _rank(self, row: Row, file: File) -> Hit | None:
        judge = self._judge
        role = judge.role(row, file.role)
        kind, focus, stale = judge.kind(row, role), judge.focus(row, role), judge.staleness(row, role)
        foreign = kind == DEFINITION and role == paths.VENDORED
        kept = self._keeps(row)
        turn = file.turns[stale] = file.turns[stale] + 1
        # After a file's first few hits, other files get their turn.
        place = (role, stale + (turn > _TURNS_OF_FILE), turn)
        key = (not kept, -focus, USE if foreign else kind, *place)
        if not foreign and len(self._best) == _MOST_HITS and key >= self._best[-1][0]:
            return None
        hit = Hit(row, file, key[2], focus > 0, kept)
        offer(self._best, key, hit, _MOST_HITS)
        if foreign:
            offer(self._foreign, (not kept, -focus, kind, *place), hit, _MOST_FOREIGN_DEFINITIONS)
        if len(row.text) > _LONGEST_HELD:
            self._shorten(row)
        if self._before:
            hit.context = [near for near in self._before if 0 < _distance(near, row) <= _CONTEXT_LINES]
        if self._function and self._function.path == row.path:
            hit.context.append(self._function)
        return hit

    def _shorten(self, row: Row) -> None:
        """Drop what no clip could show. The cuts fall where the renderer will mark one."""
        start, reach = self._judge.start(row), _LONGEST_HELD // 2
        skipped = max(0, start - 2 * reach)
        row.text = row.text[:reach] + row.text[reach + skipped : start + reach]
        row.start = start - skipped
        row.matches = ()

    def _new_file(self, row: Row) -> File:
        self.files += self._paths.add(row.path)
        file = File(row.path, row.line, paths.role(row.path.removeprefix(self._root).rpartition(":")[2]))
        if len(self._tracked) < _MOST_TRACKED:
            self._tracked[row.path] = file
        return file

    def _leave_file(self) -> None:
        if self._file and self._file.path not in self._tracked:
            offer(self._busiest, (-self._file.count,), self._file, _MOST_FILES)
        self._file = None

    def _count_value(self, text: str) -> None:
        if self.values is not None:
            self.values[text] = self.values.get(text, 0) + 1
            if " " in text or len(text) > 200 or len(self.values) > _MOST_TRACKED:
                self.values = None

    def _keeps(self, row: Row) -> bool:
        return bool(self._rules and (self._rules.keeps(row.as_typed()) or self._rules.keeps(row.text)))

    def _drops(self, row: Row) -> bool:
        rules = self._rules
        if not rules or self._keeps(row):
            return False
        return any(rules.drops(text, EVIDENCE) for text in (row.as_typed(), row.text, row.path) if text)


def _distance(first: Row, second: Row) -> int:
    """How many lines further down the second row stands; 0 if they are not of one excerpt."""
    lines = second.line - first.line
    together = first.path == second.path and (not first.number or second.number - first.number == lines)
    return lines if together else 0
