"""One finding for each failed test. A runner names it as it goes, with its details, and again at the end."""

from __future__ import annotations

from bisect import bisect_left
from itertools import pairwise

from compactor.formats.log.parse.finding_record import MESSAGE, STACK, TEST, LogFinding
from compactor.formats.log.parse.stacks import own_frames
from compactor.formats.log.scan.levels import ERROR
from compactor.formats.log.scan.messages import name_in
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.parse.structure import LogStructure
    from compactor.formats.log.parse.test_runs import TestRun

_PARAMETERS = lazy(r"(\[.*\])?(?: ?\([\w.$]*\))?$")
_NAME_SEPARATOR = lazy(r"::|[.#]| [›>] ")
_MOST_COMPARED = 200
_MOST_NAMESAKES = 40
_FARTHEST_SUITE = 200


def failed_tests(structure: LogStructure, tests: list[LogFinding], runs: list[TestRun]) -> list[LogFinding]:
    """Each step's by themselves. Where its runners give totals, those say which repeats are failures too."""
    edges = [*sorted(structure.steps.boundaries - {0}), len(structure.log)]
    steps: dict[int, list[LogFinding]] = {}
    for found in [*_with_shared_errors(_without_suites(structure, tests)), *_recaps(structure)]:
        steps.setdefault(bisect_left(edges, found.head + 1), []).append(found)
    failures = []
    for step, found_there in steps.items():
        own = [run for run in runs if bisect_left(edges, run.end + 1) == step]
        failures += _reconciled(structure, found_there, stated_failures(own))
    return failures


def stated_failures(runs: list[TestRun]) -> int:
    """One runner may run another, and each of its tests may be many of the other's, so the most counts."""
    tools = {run.tool for run in runs}
    return max((sum(run.failed for run in runs if run.tool is tool) for tool in tools), default=0)


def short_name(name: str) -> str:
    """A test's own name, without the file or suite that a runner gives in one place and not in another."""
    suffix = _PARAMETERS.search(name[-300:])
    stem = name.removesuffix(suffix[0]) if suffix else name
    return _NAME_SEPARATOR.split(stem)[-1].split(" of ")[-1] + ((suffix and suffix[1]) or "")


def _reconciled(structure: LogStructure, tests: list[LogFinding], stated: int) -> list[LogFinding]:
    recaps = [found for found in tests if found.recap is not None]
    told = [found for found in tests if found.recap is None and not found.is_bare]
    marked = [found for found in told if found.is_marked]
    unmarked = _distinct(_unnamed([found for found in told if not found.is_marked], marked))[0]
    sure, repeats, unlinked = _linked(structure, marked or unmarked, recaps)
    unmarked = unmarked if marked else []
    # A title may give only a test's file, and then its message is all that ties it to the list.
    untied = {found.said for found in sure if found.recap is None}
    listed = [found for found in unlinked if found.said not in untied and not (sure and found.is_bare)]
    bare = [found for found in tests if found.recap is None and found.is_bare]
    bare = _without_short_forms(_distinct(_unnamed(bare, [*sure, *listed, *unmarked]))[0])
    if not stated:
        return [*sure, *listed, *unmarked, *bare]
    spare = [*listed, *repeats, *(found for found in unlinked if found.is_bare and sure), *unmarked, *bare]
    # A build tool's account of its failure is not one more failed test.
    of_builds = [found for found in sure if found.head in structure.marks.build_sections]
    sure = [found for found in sure if found not in of_builds]
    missing = max(0, stated - len(sure))
    # What looks like a failed test and is none by the totals may still be an error.
    errors = [found for found in unmarked if found not in spare[:missing]]
    demoted = [found.replace(kind=STACK if found.has_stack else MESSAGE) for found in errors]
    demoted += [found.replace(kind=MESSAGE, is_marked=False) for found in of_builds]
    return [*sure, *spare[:missing], *demoted]


def _linked(
    structure: LogStructure, told: list[LogFinding], recaps: list[LogFinding]
) -> tuple[list[LogFinding], list[LogFinding], list[LogFinding]]:
    """The distinct failures with their full names, the further prints of them, and the unclaimed recaps."""
    waiting: dict[str, dict[str, LogFinding]] = {}
    for listed in recaps:
        namesakes = waiting.setdefault(short_name(listed.name), {})
        if listed.name not in namesakes or not listed.is_bare:
            namesakes[listed.name] = listed
    firsts, repeats = _distinct(told)
    sure: list[LogFinding] = []
    again: list[LogFinding] = []
    for found in [*firsts, *repeats]:
        namesakes = waiting.get(short_name(found.name), {})
        recap = _own_recap(structure, found, list(namesakes.values())[:_MOST_NAMESAKES])
        is_repeat = len(sure) >= len(firsts)
        if recap:
            del namesakes[recap.name]
        identity = recap.name if recap and "::" in recap.name else _identity(structure, found)
        named = found.replace(identity=identity, recap=recap.recap if recap else None)
        (again if is_repeat and not (recap and "::" in recap.name) else sure).append(named)
    return sure, again, [recap for namesakes in waiting.values() for recap in namesakes.values()]


def _own_recap(structure: LogStructure, found: LogFinding, namesakes: list[LogFinding]) -> LogFinding | None:
    """Of the listed tests with its name, the first with its class, and whose file its account names."""
    if len(namesakes) < 2:
        return namesakes[0] if namesakes else None
    account = "\n".join(structure.log.bodies[found.start : found.end])
    title = found.name.rpartition(" of ")[2]

    def fit(recap: LogFinding) -> tuple[bool, bool]:
        path, _, within = recap.name.partition("::")
        return within.replace("::", ".") == title.replace("::", "."), f"\n{path}:" in account

    return max(namesakes, key=fit)


def _identity(structure: LogStructure, found: LogFinding) -> str:
    """Where the runner's name for a test is only its own, its suites and its file tell it from namesakes."""
    if not structure.marks.suites:
        return found.name
    log, names = structure.log, [found.name]
    depth = log.indent(found.head)
    for index in sorted((at for at in structure.marks.suites if at < found.head), reverse=True)[
        :_FARTHEST_SUITE
    ]:
        if log.indent(index) < depth:
            depth = log.indent(index)
            names.append(structure.marks.suites[index])
    frames = own_frames(structure, range(found.start, found.end))
    place = structure.places.place(frames[-1]) if frames else None
    return " > ".join(reversed([*names, place[0]] if place else names))


def _recaps(structure: LogStructure) -> list[LogFinding]:
    """A finding for each line of a runner's list of failures."""
    return [
        LogFinding(
            kind=TEST,
            severity=ERROR,
            start=index,
            head=index,
            end=index + 1,
            title=(index,),
            message=(index,),
            name=name_in(title),
            identity=name_in(title),
            said=said or name_in(title),
            recap=index,
            is_bare=not said,
            is_marked=True,
        )
        for index, (title, said) in sorted(structure.marks.recaps.items())
        if index not in structure.ignored
    ]


def _without_suites(structure: LogStructure, tests: list[LogFinding]) -> list[LogFinding]:
    """A suite fails when one of its tests has, and is then named again under them."""
    log, names = structure.log, set(structure.marks.suites.values())
    return [
        found
        for above, found in pairwise([*tests[:1], *tests])
        if not (
            found.name in names
            and log.indent(above.head) > log.indent(found.head)
            and _closes(structure, found)
        )
    ]


def _closes(structure: LogStructure, found: LogFinding) -> bool:
    """Whether the last suite to start at its depth has its name, and holds the line above it."""
    log, suites = structure.log, structure.marks.suites
    depth = log.indent(found.head)
    start = max((at for at in suites if at < found.head and log.indent(at) == depth), default=None)
    return start is not None and suites[start] == found.name and start < found.head - 1


def _with_shared_errors(tests: list[LogFinding]) -> list[LogFinding]:
    """A runner may stack the titles of the tests that fail alike above one error."""
    shared = list(tests)
    for nth in reversed(range(len(shared) - 1)):
        found, below = shared[nth], shared[nth + 1]
        is_stacked = found.is_bare and found.is_marked and found.head + 1 == below.head
        if is_stacked and below.is_marked and not below.is_bare and " > " in found.name:
            shared[nth] = below.replace(
                start=found.start, head=found.head, title=found.title, name=found.name
            )
    return shared


def _unnamed(tests: list[LogFinding], fuller: list[LogFinding]) -> list[LogFinding]:
    """Less those of which there is a fuller account, under the same name or a longer one."""
    names = {short_name(found.name) for found in fuller}
    # Go reports a test as failed when one of its subtests has.
    names |= {found.name[:at] for found in fuller for at, char in enumerate(found.name) if char == "/"}
    endings = "".join(f" {found.name}\n" for found in fuller[:_MOST_COMPARED])
    return [
        found for found in tests if short_name(found.name) not in names and f" {found.name}\n" not in endings
    ]


def _without_short_forms(tests: list[LogFinding]) -> list[LogFinding]:
    """A runner may give a test's id once with its number or its description, and once alone."""
    words = {word for found in tests if " " in found.name for word in found.name.split()}
    return [found for found in tests if found.name not in words or found.name.isalpha()]


def _distinct(tests: list[LogFinding]) -> tuple[list[LogFinding], list[LogFinding]]:
    """The first of each name, message and place, and the others."""
    firsts: dict[object, LogFinding] = {}
    repeats = [
        found
        for found in tests
        if firsts.setdefault((found.name, found.said, found.place), found) is not found
    ]
    return list(firsts.values()), repeats
