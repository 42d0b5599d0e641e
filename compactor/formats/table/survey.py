"""One table's rows: all counted, and the first, last, odd and sought ones held."""

from __future__ import annotations

from collections import deque

from compactor.formats.bounded import offer
from compactor.formats.table.column import Column
from compactor.model import CAUSE, CONTEXT, EVIDENCE, FILLER, WIDE, Piece

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from compactor.focus import Focus
    from compactor.formats.table.column import Row

_HEAD, _TAIL, _MOST_SOUGHT, _MOST_RAGGED = 1_500, 300, 500, 20
_ENDS_SHOWN = 3
# The score of the first and the last row, among those of odd ones.
_ENDS = 1.85
_BATCH_BYTES = 200_000
_MOST_COLUMNS = 100
_LONGEST_HELD = 4_000
_LINES_OF_ROW = 6
_LEADING_FINDINGS = 12


class Survey:
    def __init__(
        self, names: list[str], header: Piece | None, decimal_comma: bool, focus: Focus | None
    ) -> None:
        self.header, self.width = header, len(names)
        self.rows = self.ragged = self.matching = 0
        self._focus = focus
        self._columns = [Column(name, decimal_comma) for name in names[:_MOST_COLUMNS]]
        self._head: list[Row] = []
        self._tail: deque[Row] = deque(maxlen=_TAIL)
        self._ragged: list[Row] = []
        self._sought: list[tuple[tuple[float, ...], Row]] = []
        self._batch: list[Row] = []
        self._cells: list[list[str]] = []
        self._batch_bytes = 0

    def add(self, number: int, text: str, cells: list[str]) -> None:
        self.rows += 1
        row = (number, text[:_LONGEST_HELD])
        (self._head if self.rows <= _HEAD else self._tail).append(row)
        if self._focus:
            self._seek(self._focus, row)
        if len(cells) != self.width:
            self.ragged += 1
            self._ragged += [row][: _MOST_RAGGED - len(self._ragged)]
            return
        self._batch.append(row)
        self._cells.append(cells)
        self._batch_bytes += len(text)
        if self._batch_bytes > _BATCH_BYTES:
            self._flush()

    def pieces(self, label: str) -> list[Piece]:
        """`label` opens the lines on columns, where an input has several tables."""
        self._flush()
        best: dict[int, tuple[int, float, str, str]] = {}
        for rank, score, cell, (number, text) in self._ranked_rows():
            if number not in best or (rank, -score) < (best[number][0], -best[number][1]):
                best[number] = (rank, score, cell, text)
        pieces = list(self._descriptions(label))
        for number, (rank, score, cell, text) in best.items():
            parent = self.header
            lines = text.split("\n")
            # Where holding the row cut it, that end must never pass for the line's own.
            whole = lines if len(text) < _LONGEST_HELD else lines[:-1] or lines
            for offset, line in enumerate(whole[:_LINES_OF_ROW]):
                at = max(0, line.lower().find(cell.lower(), 0, _LONGEST_HELD - 2 * WIDE))
                width = WIDE if cell or rank <= EVIDENCE else 0
                parent = Piece(number + offset, line, rank, score, parent=parent, width=width, anchor=at)
                pieces.append(parent)
        return pieces

    def trouble(self) -> str:
        """For the summary: the faults that the first column with any names."""
        found = ((column.name, ", ".join(column.troubles())) for column in self._columns)
        return next((f"{name}: {values}" for name, values in found if values), "")

    def _flush(self) -> None:
        for column, cells in zip(self._columns, zip(*self._cells, strict=True), strict=False):
            column.add(cells, self._batch)
        self._batch, self._cells, self._batch_bytes = [], [], 0

    def _seek(self, focus: Focus, row: Row) -> None:
        placed = any(first <= row[0] <= last for path, first, last in focus.places if not path)
        if score := focus.score(row[1]) + placed:
            self.matching += score >= 1
            offer(self._sought, (-score,), row, _MOST_SOUGHT)

    def _ranked_rows(self) -> Iterator[tuple[int, float, str, Row]]:
        """(rank, score, the cell that matters, row). A row may come more than once."""
        for turn, row in enumerate(self._head):
            yield (CAUSE if not turn else EVIDENCE if turn < _ENDS_SHOWN else FILLER), _ENDS - turn, "", row
        for turn, row in enumerate(reversed([*self._head[-_TAIL:], *self._tail][-_TAIL:])):
            yield (
                (CAUSE if not turn else EVIDENCE if turn < _ENDS_SHOWN - 1 else FILLER),
                _ENDS - turn * 3,
                "",
                row,
            )
        for turn, row in enumerate(self._ragged):
            yield (CAUSE if turn < 2 else CONTEXT), 1.5, "", row
        for turn, (key, row) in enumerate(self._sought):
            # Rows that hold fewer of the focus's words than the best ones do are only context.
            leading = key == self._sought[0][0]
            rank = CAUSE if leading and turn < _LEADING_FINDINGS else EVIDENCE if leading else CONTEXT
            at = self._focus.offset(row[1]) if self._focus else 0
            yield rank, 10 - key[0] if rank != EVIDENCE else -turn / 10, row[1][at : at + 20], row
        findings = []
        for column in self._columns:
            turns: dict[str, int] = {}
            for score, kind, cell, row in column.findings():
                # One row of each oddity comes before a second of any, and no column takes all the room.
                turn = turns[kind] = turns.get(kind, -1) + 1
                findings.append(
                    (score - min(turn, 1) * 0.5 - turn / 10 - len(turns) / 50, score > 1, cell, row)
                )
        for turn, (score, odd, cell, row) in enumerate(sorted(findings, key=lambda finding: -finding[0])):
            leading = turn < _LEADING_FINDINGS and score > 1.3
            yield (CAUSE if leading else EVIDENCE if odd and score > 0.9 else CONTEXT), score, cell, row

    def _descriptions(self, label: str) -> Iterator[Piece]:
        described = [(*column.description(), at, column) for at, column in enumerate(self._columns)]
        first = self.header.line * _MOST_COLUMNS if self.header else 0
        for turn, (worth, text, at, column) in enumerate(sorted(described, key=lambda entry: -entry[0])):
            asked = self._focus and self._focus.score(column.name)
            rank = (
                CAUSE
                if asked or (worth > 2 and turn < 2)
                else EVIDENCE
                if worth > 1 and turn < 8
                else CONTEXT
            )
            if text:
                yield Piece(0, f"{label}column {text}", rank, 1.4 + (asked or 0), part=first + at, width=WIDE)
