"""Which of a file's lines come first."""

from __future__ import annotations

from itertools import pairwise, zip_longest
from math import log2

from compactor.formats import paths
from compactor.model import CONTEXT, EVIDENCE, FILLER, VERDICT, WIDE, Piece
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import Counter
    from collections.abc import Iterator

    from compactor.focus import Focus
    from compactor.formats.diff.changes import File, Line

    Edit = tuple[frozenset[str], frozenset[str]]  # the words that went, and those that came

_DEFINITION = lazy(
    r".\s{0,8}(?:(?:export|default|pub|pub\(crate\)|async|static|abstract|final) ){0,3}"
    r"(?:def|class|func|fn|function|interface|struct|enum|trait|impl|type"
    r"|public|protected|CREATE|ALTER|DROP) "
)
_WORD = lazy(r"\w+|\S")
_IMPORT = lazy(r".\s{0,8}(?:import|from|use|using|package|#include|require) ")
_FIRST_LINES_OF_OTHERS = 6  # of a test or a document, shown along with the source
_SMALL_BLOCK = 8
_FAR = -20


def line_pieces(file: File, heading: Piece, focus: Focus | None, edits: Counter[Edit]) -> list[Piece]:
    """`edits` counts the replacements of words so far, across files."""
    hunks: dict[Line | None, Piece] = {None: heading}
    pieces: dict[Line, Piece] = {}
    for line in file.lines:
        if line.hunk and line.hunk not in hunks:
            hunks[line.hunk] = Piece(line.hunk.number, line.hunk.text, FILLER, parent=heading)
        pieces[line] = Piece(line.number, line.text, FILLER, _FAR, group=file, parent=hunks[line.hunk])
    changed = [line for line in file.lines if line.sign != " "]
    for block in _rejoined(_blocks(changed)):
        _rank_block(block, pieces, edits)
    _rank_context(file.lines, pieces)
    named = focus is not None and focus.score(file.path) >= 1
    for turn, line in enumerate(sorted(changed, key=lambda line: -pieces[line].score)):
        minor = file.role != paths.SOURCE and turn >= _FIRST_LINES_OF_OTHERS
        if named and turn < 200:
            pieces[line].rank = VERDICT
        elif minor or file.action == "deleted":
            pieces[line].rank = CONTEXT
    if focus:
        _rank_matches(file, pieces, hunks, focus)
    return [
        piece for line, piece in pieces.items() if line.match or not (file.fold or line.text in ("", " "))
    ]


def _blocks(changed: list[Line]) -> Iterator[list[Line]]:
    block: list[Line] = []
    for line in changed:
        if block and line.number != block[-1].number + 1:
            yield block
            block = []
        block.append(line)
    if block:
        yield block


def _rejoined(blocks: Iterator[list[Line]]) -> Iterator[list[Line]]:
    """`diff -c` marks the two sides of a replacement with `!`, and prints them apart."""
    waiting: list[list[Line]] = []
    for block in blocks:
        if not block[0].text.startswith("!"):
            yield block
        elif block[0].sign == "-":
            waiting.append(block)
        else:
            yield waiting.pop(0) + block if waiting else block
    yield from waiting


def _rank_block(block: list[Line], pieces: dict[Line, Piece], edits: Counter[Edit]) -> None:
    """Small changes before large ones, and a removed line together with the one that took its place."""
    removed, added = ([line for line in block if line.sign == sign] for sign in "-+")
    before, after = ("".join("".join(line.text[1:].split()) for line in side) for side in (removed, added))
    for place, (old, new) in enumerate(zip_longest(removed, added)):
        line = new or old
        routine = before == after or min(side.repeats for side in (old, new) if side) > 2
        if old and new and len(removed) == len(added):
            was, now = (frozenset(_WORD.findall(side.text[1:1000])) for side in (old, new))
            edit = (was - now, now - was)
            edits[edit] += 1
            routine = routine or (any(edit) and edits[edit] > 2)  # as after a search and replace
        score = -log2(max(len(block), _SMALL_BLOCK)) - log2(1 + place) - 2 * bool(_IMPORT.match(line.text))
        routine = routine or (len(block) > _SMALL_BLOCK and not any(map(str.isalnum, line.text)))
        if len(block) > _SMALL_BLOCK and _DEFINITION.match(line.text):
            score = -log2(len(block)) - 0.5
        for side in filter(None, (new, old)):
            piece = pieces[side]
            piece.rank, piece.score = CONTEXT if routine else EVIDENCE, score
        if old and new:
            if old.hunk is new.hunk:
                pieces[new].parent = pieces[old]
            pieces[old].score -= 0.001
            # In long lines, the difference is what must stay in view.
            pieces[old].anchor = pieces[new].anchor = _first_difference(old.text, new.text)


def _first_difference(old: str, new: str) -> int:
    return next(
        (at for at, (was, now) in enumerate(zip(old, new, strict=False)) if at and was != now), len(old)
    )


def _rank_context(lines: list[Line], pieces: dict[Line, Piece]) -> None:
    """The nearer to a change, the sooner; and never without the lines in between."""
    for direction in (lines, lines[::-1]):
        distance = 0
        for previous, line in pairwise(direction):
            adjacent = line.sign == " " and abs(line.number - previous.number) == 1
            distance = distance + 1 if adjacent and (distance or previous.sign != " ") else 0
            if distance and -distance > pieces[line].score:
                pieces[line].score, pieces[line].parent = -distance, pieces[previous]


def _rank_matches(
    file: File, pieces: dict[Line, Piece], hunks: dict[Line | None, Piece], focus: Focus
) -> None:
    for index, line in enumerate(file.lines):
        if not line.match:
            continue
        rank = VERDICT if line.match >= 0.5 else EVIDENCE
        for near in file.lines[max(0, index - 2) : index + 3]:
            piece = pieces[near]
            score = line.match * 10 - (near.sign == " ") - 4 * (near is not line)
            if abs(near.number - line.number) <= 2 and (near is line or near.sign != " "):
                piece.rank, piece.score = min(piece.rank, rank), max(piece.score, score)
                piece.group = None
        if line.sign == " " and line.hunk:  # a match needs no change beside it
            pieces[line].parent = hunks[line.hunk]
        pieces[line].width, pieces[line].anchor = WIDE, focus.offset(line.text)
