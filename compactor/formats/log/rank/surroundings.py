"""Lines outside a finding that belong to it, where the parser does not know the tool's form."""

from __future__ import annotations

from itertools import takewhile

from compactor.formats.log.parse.finding_record import MESSAGE
from compactor.formats.log.parse.severity import is_routine
from compactor.formats.log.parse.steps import FOREGROUND
from compactor.formats.log.rank.discounts import is_in_a_passing_run, news, said
from compactor.formats.log.scan.levels import WARNING
from compactor.formats.log.scan.messages import says_something
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.parse import Parse

# A line that is printed more often is one that passing tests print too.
_MOST_OF_A_TEMPLATE = 6
_FARTHEST_ACCOUNT, _LONGEST_ACCOUNT, _SHORTEST_NAME = 1_500, 18, 8
_FARTHEST_RESULT, _FARTHEST_HEADING = 40, 9
_LONGEST_LIST = 30
_FARTHEST_FILE = 400
_MOST_SIGNS, _MOST_LINKED = 5, 2
_CHANCE_OF_A_SIGN, _CHANCE_IF_LINKED = 0.025, 0.15
_NAME = lazy(r"\b[A-Za-z]+(?:_|[a-z][A-Z])\w{3,}")
_RULE = lazy(r"([-=*_#])\1{19,}")
_BARE_LINE_NUMBER = lazy(r"(?:^l\.|\b[Ll]ine:? )\d+\b")
_ONLY_A_FILE = lazy(r"(?:[(\[]|\w+:? ){0,2}['\"]?[\w./\\-]{1,200}\.[A-Za-z]\w{0,5}['\"]?\W{0,4}$")
_FILE = lazy(r"\w\.[A-Za-z]{1,5}\b")


def earlier_signs(parse: Parse, found: LogFinding, is_new: Callable[[int], bool]) -> list[tuple[int, float]]:
    """The rare alarms above it, each with a chance: all of a few, or else those that share a name with it."""
    structure, words = parse.structure, parse.scan.words
    alarms = sorted(at for at, level in structure.severities.items() if level >= WARNING and at < found.start)
    rare = [at for at in alarms if words.sizes[words.families[at]] <= 2 and is_new(at)]
    own = [
        at
        for at in said(parse, rare)
        if structure.steps.zones[at] == FOREGROUND and not is_in_a_passing_run(parse, at)
    ]
    names = set(_NAME.findall(found.said))
    linked = [at for at in own if names.intersection(_NAME.findall(structure.log.bodies[at][:300]))]
    # A failed step is only a part of the log, and its end is shown anyway.
    chosen = own if len(own) <= _MOST_SIGNS and not structure.steps.failed else linked[-_MOST_LINKED:]
    return [(at, _CHANCE_IF_LINKED if at in linked else _CHANCE_OF_A_SIGN) for at in chosen]


def rest_of_its_list(parse: Parse, found: LogFinding) -> list[int]:
    """An unknown checker lists its faults one a line, and only some of them hold a word of trouble."""
    words, log, head = parse.scan.words, parse.scan.log, found.head

    def is_alike(index: int) -> bool:
        return (
            log.follows(max(index, 1))
            and bool(log.bodies[index])
            and (words.firsts[index] == words.firsts[head] or words.families[index] == words.families[head])
            and log.indent(index) == log.indent(head)
        )

    if found.kind != MESSAGE or head in log.tags:
        return []
    above = list(takewhile(is_alike, range(head - 1, max(-1, head - _LONGEST_LIST - 1), -1)))
    items = above + list(takewhile(is_alike, range(head + 1, head + _LONGEST_LIST + 1)))
    return news(parse, said(parse, items)) if len(items) < _LONGEST_LIST else []


def heading_above(parse: Parse, found: LogFinding) -> int | None:
    """A runner may name the test between two rules, a few lines above its message."""
    bodies = parse.scan.log.bodies
    above = range(found.start - 2, max(0, found.start - _FARTHEST_HEADING), -1)
    ruled = (at for at in above if bodies[at - 1] == bodies[at + 1] and _RULE.fullmatch(bodies[at - 1]))
    return None if found.title else next((at for at in ruled if says_something(bodies[at])), None)


def account_of(parse: Parse, found: LogFinding) -> list[int]:
    """What it alone printed between the results around it, and what follows its name further down."""
    words, bodies = parse.scan.words, parse.scan.log.bodies
    below = range(found.end, min(len(bodies), found.end + _FARTHEST_RESULT))
    above = range(found.start - 1, max(-1, found.start - _FARTHEST_RESULT), -1)
    own = []
    for side in (below, above):
        length = next((nth for nth, at in enumerate(side) if is_routine(bodies[at].strip())), 0)
        own += [at for at in side[:length] if words.counts[words.templates[at]] <= _MOST_OF_A_TEMPLATE]
    return said(parse, own) + _under_its_name(parse, found)


def _under_its_name(parse: Parse, found: LogFinding) -> list[int]:
    """A runner that gives only a test's result as it goes tells more further down, under its name."""
    name, bodies = found.name.rpartition(": ")[2], parse.scan.log.bodies
    below = range(found.end, min(len(bodies), found.end + _FARTHEST_ACCOUNT))
    again = (
        next((index for index in below if name in bodies[index]), None)
        if len(name) >= _SHORTEST_NAME
        else None
    )
    return [] if again is None else news(parse, said(parse, below[again - below.start :][:_LONGEST_ACCOUNT]))


def file_of(parse: Parse, found: LogFinding) -> int | None:
    """Where a message gives a line number and no file: the last line above it that names only a file."""
    lines = parse.scan.log.bodies[found.start : min(found.end + 1, found.start + 4)]
    if found.place or not any(map(_BARE_LINE_NUMBER.search, lines)) or any(map(_FILE.search, lines)):
        return None
    above = range(found.start - 1, max(-1, found.start - _FARTHEST_FILE), -1)
    return next((index for index in above if _ONLY_A_FILE.match(parse.scan.log.bodies[index].strip())), None)
