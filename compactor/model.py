"""What a format hands to the selector and the renderer."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence

    from compactor.render.layout import Frame, Layout

# The one scale of ranks, best first. USER is for `--keep`.
USER, VERDICT, CAUSE, EVIDENCE, CONTEXT, FILLER = range(6)

# The width of a line that states an error or answers the focus.
WIDE = 400


class Unfit(Exception):
    """The input is not of this format after all. A message, if given, reaches stderr."""


class Piece:
    """One line of possible output.

    line      its number in the input, or 0 for a derived line that stands under the summary;
              in a tree, only its place among its siblings
    last      the last input line that it stands for, when it folds several
    part      orders pieces that share one input line
    score     orders pieces of one rank, highest first
    group     pieces of one rank take turns across groups
    parent    is shown whenever this piece is
    replaces  a shorter form of this piece, whose place it takes if there is room
    width     the characters shown before the renderer clips it; 0 means the level's width,
              and -N asks for only N where the level would allow more
    anchor    the offset in `text` around which to clip
    similar   how many more lines or failures like it there are; `capped` makes that "at least"
    total     in a tree, the true number of `unit`s beneath it; `covers` is its share of its parent's
    """

    __slots__ = (
        "anchor", "capped", "covers", "group", "last", "line", "parent", "part", "rank", "replaces",
        "score", "similar", "text", "total", "unit", "width",
    )  # fmt: skip

    def __init__(
        self,
        line: int,
        text: str,
        rank: int,
        score: float = 0.0,
        *,
        last: int = 0,
        part: int = 0,
        group: Hashable = None,
        parent: Piece | None = None,
        replaces: Piece | None = None,
        width: int = 0,
        anchor: int = 0,
        similar: int = 0,
        capped: bool = False,
        total: int = 0,
        unit: str = "",
        covers: int = 1,
    ) -> None:
        self.line, self.last, self.part = line, last or line, part
        self.text, self.width, self.anchor = text, width, anchor
        self.rank, self.score, self.group = rank, score, group
        self.parent, self.replaces = parent, replaces
        self.similar, self.capped = similar, capped
        self.total, self.unit, self.covers = total, unit, covers


class Failure:
    """One main failure, for a CI annotation."""

    def __init__(self, message: str, title: str = "", path: str = "", line: int = 0) -> None:
        self.message, self.title, self.path, self.line = message, title, path, line


class Report:
    """Everything that a format found.

    facts     the parts of the summary line, most important first, without the outcome
    layout    arranges the chosen pieces; the default quotes them in input order
    verdict   True or False only where the input itself says that it passed or failed
    glue      input lines, such as blank ones, that may stand where a gap marker would be longer
    parts     for each input line that was unfolded, into how many parts
    total     in a tree, the true number of `unit`s at the top level
    ceiling   more bytes than this would tell the reader nothing, as for a passing run
    weight    this file's share of a budget, against 1 for an ordinary file
    titled    the pieces open with a title of their own, so the text format prints no summary line
    media     (media type, bytes) of each attachment that became a stub
    """

    def __init__(
        self,
        type: str,
        facts: Sequence[str],
        pieces: list[Piece],
        *,
        layout: Callable[[Report, Frame], Layout] | None = None,
        verdict: bool | None = None,
        glue: dict[int, str] | None = None,
        parts: dict[int, int] | None = None,
        total: int = 0,
        unit: str = "",
        ceiling: int | None = None,
        weight: int = 1,
        titled: bool = False,
        failures: Sequence[Failure] = (),
        media: Sequence[tuple[str, int]] = (),
    ) -> None:
        self.type, self.facts, self.pieces = type, [fact for fact in facts if fact], pieces
        self.layout, self.verdict, self.glue = layout, verdict, glue or {}
        self.total, self.unit = total, unit
        self.ceiling, self.weight, self.titled = ceiling, weight, titled
        self.failures, self.media = failures, media
        self.parts = parts or {}
        self.lines = 0  # of the whole input; the pipeline fills it in


def counted(number: int, noun: str) -> str:
    """`1 file`, `2 matches`, `3 directories`."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("y") and noun[-2] not in "aeiou":
        return f"{number} {noun[:-1]}ies"
    return f"{number} {noun}{'es' if noun.endswith(('ch', 'ss', 'x')) else 's'}"
