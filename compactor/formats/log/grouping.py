"""Weigh incidents against each other. Those with one cause become an example and a count."""

from __future__ import annotations

from bisect import bisect_left

from compactor.formats.log.anatomy import dissect, values
from compactor.formats.log.severity import SUSPECT, WARNING
from compactor.formats.log.suspicion import Suspicion
from compactor.formats.log.templates import cause, family, message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.baseline import Baseline
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

_IN_BASELINE = 0.3
# Up to this many incidents of one shape are each shown in their own right, since their numbers may matter.
_FEW = 4
# Fewer than this are still all shown, where there are bytes to spare.
_CROWD = 20


def weigh_incidents(
    survey: Survey, incidents: list[Incident], repeats: dict[int, int], baseline: Baseline | None
) -> None:
    """Set each incident's `weight` and `similar`. `repeats` is the skim's."""
    bodies = survey.log.bodies
    suspicion = Suspicion(survey)
    groups: dict[tuple[bool, str], list[tuple[str, Incident]]] = {}
    for incident in incidents:
        dissect(survey, incident)
        incident.weight = suspicion(incident)
        if baseline and baseline.holds(bodies[incident.message]) and baseline.holds(bodies[incident.head]):
            incident.weight *= _IN_BASELINE
            incident.in_baseline = True
        said = message(bodies[incident.message])
        if incident.end > incident.message + 1:
            said = " ".join([said, *values(survey, incident)])
        groups.setdefault((incident.titled, cause(said)), []).append((said, incident))

    families: dict[tuple[bool, str], list[list[Incident]]] = {}
    for (titled, _), group in groups.items():
        for members in _split_by_wording(group):
            _damp_repeats(survey, members, repeats)
            families.setdefault((titled, family(group[0][0])), []).append(members)
    for relatives in families.values():
        _damp_look_alikes(relatives)
    _favour_first(incidents, suspicion.anchors)


def _split_by_wording(group: list[tuple[str, Incident]]) -> list[list[Incident]]:
    """A handful of wordings are a handful of errors. Only a crowd is one error with varying numbers."""
    wordings: dict[str, list[Incident]] = {}
    for said, incident in group:
        wordings.setdefault(said, []).append(incident)
    if len(wordings) <= _FEW or max(map(len, wordings.values())) > len(group) * 0.8:
        return list(wordings.values())
    return [[incident for _, incident in group]]


def _damp_repeats(survey: Survey, members: list[Incident], repeats: dict[int, int]) -> None:
    """Put the first good example at the front, and give it the count."""
    best = max(incident.weight for incident in members)
    example = next(incident for incident in members if incident.weight >= best * 0.6)
    example.weight = best
    members.remove(example)
    numbers = survey.log.numbers
    count = len(members) + sum(repeats.get(numbers[found.message], 0) for found in (example, *members))
    example.similar = count if count > 1 else 0
    if count > _FEW and not example.titled and example.severity > WARNING:
        # The odd one out is likelier to be news than what a program says all day long.
        example.weight *= 0.92 if example.located else 0.8 if count < _CROWD else 0.68
    bodies = survey.log.bodies
    said = {message(bodies[example.message])}
    for nth, incident in enumerate(members):
        own_place = incident.titled or incident.located  # each is one more place to fix
        share = 0.25 * 0.7**nth if not own_place else 0.7 if count < _FEW else 0.36 * 0.8**nth
        wording = message(bodies[incident.message]) if count < _CROWD else ""
        if count < _CROWD and incident.severity > SUSPECT and (own_place or wording not in said):
            share = max(share, 0.25)
        said.add(wording)
        incident.weight *= share
    members.insert(0, example)


def _damp_look_alikes(relatives: list[list[Incident]]) -> None:
    """Errors that differ only in names and paths are distinct, but each tells less than the one before."""
    best = max(members[0].weight for members in relatives)
    relatives.sort(key=lambda members: (members[0].weight < best * 0.6, members[0].head))
    example = relatives[0][0]
    example.weight = best
    if len(relatives) > _CROWD and not example.similar:
        example.similar = sum(max(len(members), members[0].similar + 1) for members in relatives) - 1
    for nth, members in enumerate(relatives[1:], 1):
        share = 0.85
        if len(relatives) > _FEW:
            share = (
                0.2 + 0.65 * 0.8**nth if members[0].titled or members[0].located else 0.15 + 0.7**nth * 0.6
            )
        for incident in members:
            incident.weight *= share


def _favour_first(incidents: list[Incident], anchors: list[int]) -> None:
    """The first serious error of each failed step outranks its fallout."""
    by_step: dict[int, list[Incident]] = {}
    for incident in incidents:
        if incident.weight >= 0.6:
            by_step.setdefault(bisect_left(anchors, incident.head), []).append(incident)
    for serious in by_step.values():
        top = max(incident.weight for incident in serious)
        next(incident for incident in serious if incident.weight >= top * 0.88).weight = top * 1.1
