"""The expected and actual values of a failure, which are shown together or not at all."""

from __future__ import annotations

from itertools import pairwise

from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.parse.structure import LogStructure

_LABEL = lazy(
    r"(?i)[^\w+-]{0,12}(?:expect(?:ed|ing)|actual|received|got|want(?:ed)?|left|right|obtained|found|required"
    r"|symbol|location(?=: [a-z]+ )"
    r"|but (?:was|got|had|found)|which is|value of|to (?:be|equal|contain)\b)[\w ()]{0,24}(?::|=| <)"
)
_DIFF_HEADER = lazy(r"(?i)[-+]+ ?(?:expected|actual|received|want|got|\S+\t)|--- |\+\+\+ ")
_MOST_LABELS = 4
# Of each side, this many differing lines are part of the finding. Any more are details.
_MOST_PER_SIDE = 3
_LONGEST_SIDE = 400


def is_labelled_value(text: str) -> bool:
    return bool(_LABEL.match(text))


def is_changed_line(text: str) -> bool:
    """Whether the line could be a removed or an added one of a diff."""
    return text[:1] in ("+", "-") and any(map(str.isalnum, text[:200])) and not text.startswith("----")


def is_diff_header(text: str) -> bool:
    return bool(_DIFF_HEADER.match(text))


def compared_lines(structure: LogStructure, lines: list[int]) -> tuple[list[int], list[int]]:
    """Of these lines, those that show the compared values, and those that differ beyond them."""
    texts = {index: structure.content(index) for index in lines}
    labels = [index for index in lines if _LABEL.match(texts[index])][:_MOST_LABELS]
    sides = [
        _value_under(label, end, texts) for label, end in pairwise([*labels, lines[-1] + 1] if labels else ())
    ]
    sides = _differing(sides, texts)
    removed, added = (
        [index for index in lines if texts[index][0] == sign and is_changed_line(texts[index])]
        for sign in "-+"
    )
    if removed and added:
        headers = [index for index in sorted(removed + added)[:2] if is_diff_header(texts[index])]
        labels += headers
        sides += [[index for index in side if index not in headers] for side in (removed, added)]
    shown = {*labels, *(index for side in sides for index in side[:_MOST_PER_SIDE])}
    return sorted(shown), sorted({index for side in sides for index in side} - shown)


def _value_under(label: int, end: int, texts: dict[int, str]) -> list[int]:
    """The lines of a value that starts below its label, or that goes on there."""
    if not texts[label].endswith((":", "{", "[", "(", "|-", "|", '"""')):
        return []
    side = []
    for index in range(label + 1, min(end, label + _LONGEST_SIDE)):
        if index not in texts and index + 1 not in texts:
            break
        side += [index] * (index in texts)
    return side


def _differing(sides: list[list[int]], texts: dict[int, str]) -> list[list[int]]:
    """Of two long blocks, only the lines that the other lacks."""
    blocks = [side for side in sides if side]
    if len(blocks) < 2 or max(map(len, blocks)) <= _MOST_PER_SIDE:
        return blocks
    first, second = blocks[-2:]
    pairs = [(one, other) for one, other in zip(first, second, strict=False) if texts[one] != texts[other]]
    only_first, only_second = (
        [index for index in own if texts[index] not in known]
        for own, known in ((first, {texts[at] for at in second}), (second, {texts[at] for at in first}))
    )
    if only_first or only_second:
        return [only_first, only_second]
    return [[one for one, _ in pairs], [other for _, other in pairs]]  # the same lines in another order


def difference_offsets(structure: LogStructure, lines: tuple[int, ...]) -> dict[int, int]:
    """By index, where two long values on neighbouring lines first differ, so that clipping spares it."""
    texts = structure.log.texts
    offsets = {}
    for pair in pairwise(lines):
        values = [_value(structure.content(index)) for index in pair]
        unequal = (at for at, (one, other) in enumerate(zip(*values, strict=False)) if one != other)
        if same := next(unequal, min(map(len, values))):
            for index, value in zip(pair, values, strict=True):
                offsets[index] = len(texts[index].rstrip()) - len(value) + same
    return offsets


def _value(text: str) -> str:
    label = _LABEL.match(text)
    return text[label.end() if label else 1 :].lstrip()
