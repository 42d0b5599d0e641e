"""Weigh incidents against each other. Those with one cause become an example and a count."""

from __future__ import annotations

from bisect import bisect_right

from compactor.formats.log.anatomy import find_message
from compactor.formats.log.severity import ERROR, FATAL, LOGGED, SUSPECT, WARNING
from compactor.formats.log.templates import cause, family, message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.baseline import Baseline
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

_STRENGTHS = {WARNING: 0.2, SUSPECT: 0.42, LOGGED: 0.66, ERROR: 0.85, FATAL: 1.1}
_TITLED = 1.0
_IN_BASELINE = 0.3
# Up to this many incidents of one shape are each shown in their own right, since their numbers may matter.
_FEW = 4


def weigh_incidents(
    survey: Survey, incidents: list[Incident], repeats: dict[int, int], baseline: Baseline | None
) -> None:
    """Set each incident's `weight` and `similar`."""
    log = survey.log
    anchors = sorted(step.anchor for step in survey.job.failed) or [len(log)]
    groups: dict[tuple[bool, str], list[tuple[str, Incident]]] = {}
    for incident in incidents:
        find_message(survey, incident)
        said = message(log.bodies[incident.message])
        weight = _strength(survey, incident) * survey.job.weights[incident.head]
        anchor = anchors[min(bisect_right(anchors, incident.head - 1), len(anchors) - 1)]
        distance = abs(log.numbers[min(anchor, len(log) - 1)] - log.numbers[incident.end - 1])
        # A vague line counts for its nearness to the failure. A clear one counts anywhere.
        floor = 0.6 if incident.severity <= SUSPECT else 0.85
        weight *= floor + (1 - floor) * 60 / (60 + distance)
        if (
            baseline
            and baseline.holds(log.bodies[incident.message])
            and baseline.holds(log.bodies[incident.head])
        ):
            weight *= _IN_BASELINE
        incident.weight = weight
        groups.setdefault((incident.titled, cause(said)), []).append((said, incident))

    families: dict[tuple[bool, str], list[list[Incident]]] = {}
    for (titled, _), group in groups.items():
        for members in _split_by_wording(group):
            _damp_repeats(survey, members, repeats)
            families.setdefault((titled, family(group[0][0])), []).append(members)
    for relatives in families.values():
        relatives.sort(key=lambda members: (-round(members[0].weight * 4), members[0].head))
        for nth, members in enumerate(relatives):
            share = 1 if not nth else 0.85 if len(relatives) <= _FEW else 0.2 + 0.65 * 0.8**nth
            for incident in members:
                incident.weight *= share
    _favour_first(survey, incidents, anchors)


def _strength(survey: Survey, incident: Incident) -> float:
    if incident.titled:
        return _TITLED
    severity = incident.severity
    strength = _STRENGTHS[severity]
    if incident.has_stack and severity > WARNING:
        strength = max(
            strength, _STRENGTHS[ERROR] if incident.message != incident.head else _STRENGTHS[LOGGED]
        )
    elif incident.located and severity == ERROR:
        strength = 0.95
    return strength


def _split_by_wording(group: list[tuple[str, Incident]]) -> list[list[Incident]]:
    """A handful of wordings are a handful of errors. Only a crowd of them is one error with varying numbers."""
    wordings: dict[str, list[Incident]] = {}
    for said, incident in group:
        wordings.setdefault(said, []).append(incident)
    if len(wordings) <= _FEW:
        return list(wordings.values())
    commonest = max(wordings.values(), key=len)
    if len(commonest) > len(group) * 0.8:
        return list(wordings.values())
    return [[incident for _, incident in group]]


def _damp_repeats(survey: Survey, members: list[Incident], repeats: dict[int, int]) -> None:
    """Put the best example first, and give it the count."""
    best = max(incident.weight for incident in members)
    example = next(incident for incident in members if incident.weight >= best * 0.8)
    example.weight = best
    members.remove(example)
    count = len(members) + sum(
        repeats.get(survey.log.numbers[other.message], 0) for other in (example, *members)
    )
    example.similar = count
    if count > 20 and example.severity <= LOGGED and not example.located:
        example.weight *= 0.8  # what a program logs all day long is seldom what broke it
    for nth, incident in enumerate(members):
        own_place = incident.titled or incident.located
        incident.weight *= 0.7 if count < _FEW and own_place else (0.36 if own_place else 0.25) * 0.8**nth
    members.insert(0, example)


def _favour_first(survey: Survey, incidents: list[Incident], anchors: list[int]) -> None:
    """The first error of each failed step outranks its fallout, and a long row of errors yields to variety."""
    by_step: dict[int, list[Incident]] = {}
    for incident in incidents:
        if incident.weight >= 0.6:
            by_step.setdefault(bisect_right(anchors, incident.head - 1), []).append(incident)
    for serious in by_step.values():
        top = max(incident.weight for incident in serious)
        next(incident for incident in serious if incident.weight >= top * 0.88).weight = top * 1.1
