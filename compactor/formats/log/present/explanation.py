"""`--explain`: what each stage made of one input line."""

from __future__ import annotations

from compactor.formats.log.parse.finding_record import core_lines
from compactor.formats.log.rank.discounts import DISCOUNTS
from compactor.formats.log.rank.fitness import FITNESS
from compactor.formats.log.rank.line_model import factors
from compactor.formats.log.rank.rank import features_of
from compactor.formats.log.scan.levels import SEVERITY_NAMES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.rank.rank import Ranking

_MOST_FACTORS = 6
_SMALLEST_FACTOR = 0.1


def explain(ranking: Ranking, number: int) -> list[str]:
    index = ranking.parse.scan.log.index_of(number)
    if index is None:
        return [
            "stage scan: not read closely, as it is far from any likely line in a large log or a passed step"
        ]
    reasons = dict.fromkeys(pick.reason for pick in ranking.picks if index in pick.lines)
    picked = [f"stage rank: offered {reason}" for reason in reasons]
    return [*_scanned(ranking, index), *_parsed(ranking, index), *_rated(ranking, index), *picked]


def _scanned(ranking: Ranking, index: int) -> list[str]:
    words = ranking.parse.scan.words
    weights = words.weights
    said = dict.fromkeys(words.templates[index].split())
    heaviest = sorted((word for word in said if word in weights), key=lambda word: -abs(weights[word]))
    named = ", ".join(
        f"{word.decode().lstrip('^')} {weights[word]:+.2f}" for word in heaviest[:_MOST_FACTORS]
    )
    return [f"stage scan: its words score {words.scores[index]:+.2f}" + f" ({named})" * bool(named)]


def _parsed(ranking: Ranking, index: int) -> list[str]:
    parse, structure = ranking.parse, ranking.parse.structure
    if index in structure.ignored:
        return ["stage parse: an echoed script or setting, or a line that a drop rule matches"]
    rating = f"stage parse: rated {SEVERITY_NAMES[structure.severity(index)]}"
    for one in ranking.causes:
        for found in one.cause.members:
            if not one.is_loose and (found.start <= index < found.end or index in found.title):
                (first, last), example = parse.span(found), parse.span(one.example)[0]
                part = "the core" if index in core_lines(structure, found) else "a further line"
                return [
                    f"{rating}, and {part} of the {found.kind} at lines {first}-{last}: {found.said[:100]}",
                    f"stage parse: one of {one.cause.count} with this cause, shown by line {example}",
                    f"stage rank: chance {one.chance:.2f} for its cause"
                    + f", {one.reason}" * bool(one.reason),
                    *(f"  {FITNESS[trait]:+.2f} for the first line: {trait}" for trait in one.traits),
                ]
    return [rating]


def _rated(ranking: Ranking, index: int) -> list[str]:
    if ranking.chances is None:
        kind = "a service's log is shown by kinds of event" if ranking.events else "nothing failed"
        return [f"stage rank: no line is scored, since {kind}"]
    if index not in ranking.chances:
        return ["stage rank: no candidate, as its words score low and nothing likely is near"]
    gains = sorted(factors(features_of(ranking.parse), index), key=lambda factor: -abs(factor[0]))[
        :_MOST_FACTORS
    ]
    chance, needed = ranking.chances[index], (ranking.needed or {})[index]
    return [
        f"stage rank: chance {chance:.3f} for the line; here, at this level, it needs at least {needed:.3f}",
        *(
            f"  times {DISCOUNTS[reason]}, since {reason}"
            for reason in (ranking.discounts or {}).get(index, ())
        ),
        *(
            f"  {gain:+.2f} {name} ({value:.3g})"
            for gain, name, value in gains
            if abs(gain) >= _SMALLEST_FACTOR
        ),
    ]
