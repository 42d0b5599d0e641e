"""The user's own `--keep` and `--drop` rules, applied to any format's report."""

from __future__ import annotations

import re

from compactor.model import USER, VERDICT, WIDE, Piece

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from compactor.model import Report

_MOST_KEPT = 2_000


class Rules:
    """`drop` comes from a flag. `configured_drop` comes from a variable or a file, and is weaker:
    it changes no input that fits, and never removes the verdict or the key error."""

    def __init__(self, keep: Sequence[str], drop: Sequence[str], configured_drop: Sequence[str]) -> None:
        self.keep = compile_all("keep", keep)
        self.drop = compile_all("drop", drop)
        self.configured_drop = compile_all("drop", configured_drop)

    def keeps(self, text: str) -> bool:
        return any(pattern.search(text) for pattern in self.keep)

    def drops(self, text: str, rank: int = VERDICT) -> bool:
        patterns = self.drop + self.configured_drop if rank > VERDICT else self.drop
        return any(pattern.search(text) for pattern in patterns) and not self.keeps(text)

    def collect(self, lines: Iterable[tuple[int, str]], kept: list[Piece]) -> None:
        """Add the lines that a keep rule matches to `kept`."""
        for number, text in lines:
            for pattern in self.keep:
                if len(kept) < _MOST_KEPT and (match := pattern.search(text)):
                    anchor = match.start()
                    kept.append(Piece(number, text, USER, group=pattern, width=WIDE, anchor=anchor))
                    break

    def apply(self, report: Report, kept: list[Piece]) -> None:
        dropped = {piece for piece in report.pieces if self.drops(piece.text, piece.rank)}
        if report.layout is not None:  # keep beats drop, so a kept line's headings stay
            dropped -= _with_ancestors(p for p in report.pieces if p.rank == USER or self.keeps(p.text))
        report.pieces = [piece for piece in report.pieces if piece not in dropped]
        for piece in report.pieces:
            if self.keeps(piece.text):
                piece.rank = USER
        if report.layout is None:
            for piece in report.pieces:
                while piece.parent and self.drops(piece.parent.text, piece.parent.rank):
                    piece.parent = piece.parent.parent
            known = {piece.line for piece in report.pieces if piece.rank == USER}
            report.pieces += [piece for piece in kept if piece.line not in known]
            report.glue = {
                line: text for line, text in report.glue.items() if not self.drops(text, VERDICT + 1)
            }
        else:
            # In a grouped view a heading cannot go without what stands under it.
            report.pieces = [piece for piece in report.pieces if not _descends(piece, dropped)]


def compile_all(option: str, sources: Sequence[str]) -> list[re.Pattern[str]]:
    patterns = []
    for source in sources:
        try:
            patterns.append(re.compile(source))
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"{option} pattern {source!r} is not a valid regex: {error}") from None
    return patterns


def _descends(piece: Piece | None, ancestors: set[Piece]) -> bool:
    while piece is not None and piece not in ancestors:
        piece = piece.replaces or piece.parent
    return piece is not None


def _with_ancestors(pieces: Iterable[Piece | None]) -> set[Piece]:
    found: set[Piece] = set()
    for piece in pieces:
        while piece is not None and piece not in found:
            found.add(piece)
            piece = piece.replaces or piece.parent
    return found
