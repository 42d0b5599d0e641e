"""The answer for a service's log: each kind of alert, the commonest messages, and the rare ones."""

from __future__ import annotations

from collections import Counter
from math import log

from compactor.formats.log.parse.details import details_of
from compactor.formats.log.scan.alarm_words import TROUBLE, alarm_finder
from compactor.formats.log.scan.events import TIME, parse_event, template_of
from compactor.formats.log.scan.levels import ERROR, LEVELS, LOGGED, PLAIN, SUSPECT, WARNING
from compactor.model import CAUSE, EVIDENCE, VERDICT, Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.scan.events import EventCensus

_COMMONEST = 8
_LEADING = 3
_RAREST = 12
# Where more kinds of line than this are rare, being rare says little.
_MOST_RARE_KINDS = 40
_MOST_ALERTS = 200
_OPENING_WORDS = 4
# From this many on an error is a standing fault, and its words say how grave a one.
_OFTEN = 20
_MOST_FRAMES = 2
_TELLING_ROLES = ("exception", "own frame", "top frame of chain", "event fields", "value", "text", "error")


class EventKind(Frozen):
    """`count` events like the one at `index`, which opens `finding` if it has further lines.

    details  the lines of that finding which are worth showing beside its core
    """

    index: int
    count: int
    level: str
    severity: int
    said: str
    finding: LogFinding | None = None
    details: tuple[int, ...] = ()
    rank: int = EVIDENCE
    score: float = 0.0


class EventList(Frozen):
    """Some of the `total` kinds of one sort."""

    kinds: Sequence[EventKind]
    total: int


class Events(Frozen):
    """`all_alerts` are the kinds that tell of trouble, with the one that matters most first."""

    all_alerts: Sequence[EventKind]
    alerts: EventList
    common: EventList
    rare: EventList


def ranked_events(parse: Parse, census: EventCensus) -> Events:
    kinds = _kinds(parse, census)
    alerts = _worst_first(parse, [kind for kind in kinds if kind.severity > PLAIN])
    usual = [kind for kind in kinds if kind.severity <= PLAIN]
    rare = [kind for kind in usual[_COMMONEST:] or usual[1:] if kind.count * 100 <= parse.scan.line_count]
    rare = rare if len(rare) <= _MOST_RARE_KINDS else []
    commonest = {kind: nth for nth, kind in enumerate(kinds[:_COMMONEST])}
    common = [kind for kind in usual[:_COMMONEST] if kind not in rare]
    rarest = sorted(rare, key=lambda kind: (kind.count, kind.index))[:_RAREST]
    return Events(
        all_alerts=alerts,
        alerts=EventList(kinds=_scored(parse, alerts[:_MOST_ALERTS], commonest), total=len(alerts)),
        common=EventList(kinds=_scored(parse, common, commonest), total=len(usual) - len(rare)),
        rare=EventList(
            kinds=[kind.replace(score=1 / (1 + nth)) for nth, kind in enumerate(rarest)], total=len(rare)
        ),
    )


def errors_between_events(parse: Parse) -> list[LogFinding]:
    """The census leaves out indented lines, but a program may print its report in them."""
    firsts = (cause.members[0] for cause in parse.causes)
    errors = [found for found in firsts if found.severity >= ERROR and not found.has_stack]
    return [found for found in errors if parse.scan.log.indent(found.head)][-_LEADING:]


def _scored(parse: Parse, kinds: list[EventKind], commonest: dict[EventKind, int]) -> list[EventKind]:
    scored = []
    for position, kind in enumerate(kinds):
        nth = min(position, commonest.get(kind, position))
        rank = (
            VERDICT if nth < _LEADING else CAUSE if kind.severity >= LOGGED or kind in commonest else EVIDENCE
        )
        details = details_of(parse.structure, kind.finding) if kind.finding and kind.severity > PLAIN else ()
        lines = tuple(one.index for one in details if one.role in _TELLING_ROLES and one.nth < _MOST_FRAMES)
        scored.append(kind.replace(rank=rank, score=1 / (1 + nth), details=lines))
    return scored


def _kinds(parse: Parse, census: EventCensus) -> list[EventKind]:
    """The commonest first. Events with a stack are told apart by their exceptions."""
    structure, lines = parse.structure, parse.scan.log
    stacked = [cause for cause in parse.causes if cause.members[0].has_stack]
    kinds = [_stacked_kind(parse, cause.members[0], cause.count) for cause in stacked]
    inside = {
        index for cause in stacked for found in cause.members for index in range(found.start, found.end)
    }
    # A line with a time of its own is the next event, whatever it looks like.
    longer = {
        found.head: found
        for found in parse.findings
        if found.end > found.head + 1 and not TIME.search(lines.stamped[found.head + 1], 0, 80)
    }
    for template in census.templates:
        index = lines.index_of(template.number)
        if index is not None and index not in inside and index not in structure.ignored:
            level = LEVELS[template.level.lower()] if template.level else structure.severity(index)
            kind = EventKind(
                index=index,
                count=template.count,
                level=template.level,
                # Where lines give no level, an error word is the only sign of trouble.
                severity=WARNING if level == SUSPECT else level,
                said=template.said,
                finding=longer.get(index),
            )
            kinds.append(kind)
    return sorted(kinds, key=lambda kind: (-kind.count, kind.index))


def _stacked_kind(parse: Parse, found: LogFinding, count: int) -> EventKind:
    level, said = parse_event(parse.scan.log.stamped[found.head])
    severity = max(LEVELS[level.lower()] if level else LOGGED, WARNING)
    said = said if level or found.head in found.message else found.said
    return EventKind(index=found.head, count=count, level=level, severity=severity, said=said, finding=found)


def _worst_first(parse: Parse, alerts: list[EventKind]) -> list[EventKind]:
    """Within a level: those with a stack, those that name trouble, one of each opening, and the rarest.

    Before them all comes the one that matters most, by its level, its words and how often it occurs.
    """
    openings: Counter[tuple[str, ...]] = Counter()
    keys: dict[EventKind, tuple[int, ...]] = {}
    for kind in sorted(alerts, key=lambda kind: (kind.count, kind.index)):
        opening = template_of(kind.said)[:_OPENING_WORDS]
        has_stack = bool(kind.finding and kind.finding.has_stack)
        names_trouble = not TROUBLE.isdisjoint(alarm_finder().present(kind.said.lower().encode()))
        keys[kind] = (-kind.severity, not has_stack, not names_trouble, openings[opening], len(keys))
        openings[opening] += 1

    def weight(kind: EventKind) -> tuple[int, float]:
        _, lacks_stack, lacks_trouble, *_ = keys[kind]
        words = parse.scan.words.scores[kind.index]
        return kind.severity, log(min(kind.count, _OFTEN)) + words / 2 - 4 * lacks_stack - 2 * lacks_trouble

    worst = max(alerts, key=weight, default=None)
    return sorted(alerts, key=lambda kind: (kind is not worst, keys[kind]))
