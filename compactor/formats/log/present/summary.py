"""The facts of a log's summary line. The message gets its room first."""

from __future__ import annotations

from itertools import islice

from compactor.formats.log.parse.compared import is_changed_line, is_diff_header
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, DIFF, TEST
from compactor.formats.log.parse.results import failures_in
from compactor.formats.log.present.folding import folded
from compactor.formats.log.scan.messages import exception_in, message, unpadded
from compactor.matching.patterns import lazy
from compactor.model import counted
from compactor.render import markers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.parse.finding_record import LogFinding
    from compactor.formats.log.parse.parse import Parse
    from compactor.formats.log.rank.comparison import Comparison
    from compactor.formats.log.rank.fitness import RankedCause
    from compactor.formats.log.rank.lists import CauseLists
    from compactor.formats.log.rank.rank import Ranking
    from compactor.formats.log.rank.totals import Totals

# The bytes of a summary line after its outcome, and what a command and an exit code take of them at least.
_ROOM, _FOR_A_COMMAND, _FOR_AN_EXIT_CODE = 192, 26, 15
# A message has this much before the other facts get any.
_MESSAGE_FIRST = 105
_SHORTEST_FACT = 28
_LONG_COUNTS = 40
# Of more tests with one cause, the name of one says little.
_MOST_WITH_A_NAME = 12
# A diagnostic is quoted whole while its place leaves room for its message.
_LONGEST_PATH = 44
_LESSER_COUNT = lazy(
    r", (?:\d+ (?:skipped|x\w+|warnings?|deselected|total|todo)|Skipped: \d+"
    r"|(?:skipped|expected failures)=\d+)"
    r"|; \d+ warnings? emitted"
)
_METHOD_AND_CLASS = lazy(r"(.+?) ?\([\w.$]+\.[\w$]+\)$")
_ONLY_A_COUNT = lazy(r"(?:Found )?\d+ [a-z]+[:.]?")
_LABEL_ABOVE = lazy(r":(?: \|-?)?\n")
_SAYS_FAILED = lazy(r"^FAILED(?::| \|)? (?=\w)")
_TOOL_TAG = lazy(r"^\[[\w.-]{1,30}\] ")
_DRESS = lazy(
    r"^(?:[\W_]*(?:ERROR|FAIL) *\] |INFO |ok \| |\[[^\]]*\d:\d\d[^\]]*\] |\d\d:\d\d [-+~\d ]+: |[-=*#%\[ ]+)"
    r"|[-=*\]: ]+$"
)
_LONG_PATH = lazy(
    r"(?<![\w/.:-])(?:[A-Z]:|\.{1,2})?(?:[/\\][^\s/\\:'\"]{1,80}){3,}?(?=(?:[/\\][^\s/\\:'\"]{1,120}){2}(?![^\s:'\"]))"
)


def run_facts(ranking: Ranking, is_traceback: bool) -> list[str]:
    """Totals, what changed, the error, its test or place, and the failed step, as far as they fit."""
    parse, key = ranking.parse, ranking.key
    source = parse.scan.source
    room = (
        _ROOM
        - min(_FOR_A_COMMAND, len(source.command or "") + 2)
        - _FOR_AN_EXIT_CODE * (source.exit_code is not None)
    )
    before = [_totals_fact(ranking), _comparison_fact(ranking.comparison)]
    # With no outcome before it, an error would pass for one.
    if (ranking.passed is None and not is_traceback) or ranking.was_tried_again or not (key or before[0]):
        before.insert(0, f"log: {counted(parse.scan.line_count, 'line')}")
    before = [
        markers.clip_bytes(fact, room - _MESSAGE_FIRST + 10 if key else room) for fact in before if fact
    ]
    if key is None:
        last = "" if ranking.last_word is None else parse.structure.content(ranking.last_word)
        return _fitted(before, last and f"no verdict; ends with: {last}", _step_facts(parse, None), room)
    error, after = _cause_facts(parse, key, is_traceback)
    error = "tried again after: " * ranking.was_tried_again + error
    # The tool's own count is truer than one of lines, which may name a test twice.
    if key.is_itemised and key.example.is_bare and key.cause.count > 1 and not _totals_fact(ranking):
        error += f" and {key.cause.count - 1} more"
    if ranking.runner_up is not None:
        after.append(_runner_up_fact(parse, ranking.runner_up, key))
    first, *others = _fitted(before, error, after, room, _step_facts(parse, key))
    return [_SAYS_FAILED.sub("", first) if ranking.passed is False else first, *others]


def statement(parse: Parse, found: LogFinding) -> str:
    """The finding's message, with the values that it compared."""
    said = found.said
    for preamble in parse.structure.marks.preambles:
        said = said[match.end() :] if (match := lazy(preamble).match(said)) else said
    return _with_values(parse, found, said)


def _with_values(parse: Parse, found: LogFinding, said: str) -> str:
    values = [
        parse.structure.content(index).strip("# ") for index in found.compared if index not in found.message
    ]
    if is_changed_line(said):  # a diff is all that it says
        other_side = (text for text in values if text[0] != said[0] and text[:3] not in ("---", "+++"))
        return f"{said} {next(other_side, '')}".rstrip()
    # A value may stand below its label.
    joined = "\n".join(
        text for text in values if text[:1] not in "+-" and text[-1:] not in "[{" and text not in said
    )
    compared = ", ".join(text.rstrip(",") for text in _LABEL_ABOVE.sub(": ", joined).splitlines()[:2])
    compared = compared or _first_change(values, said)
    return f"{said}{' ' if said.endswith((':', ',', '.', ';')) else ', '}{compared}" if compared else said


def _first_change(values: list[str], said: str) -> str:
    """A removed and an added line of a diff, unless the message has its values already."""
    changes = [text.rstrip(",") for text in values if is_changed_line(text) and not is_diff_header(text)]
    pair = [next((text for text in changes if text[0] == sign), "") for sign in "-+"]
    is_told = any(text[1:].strip()[:_SHORTEST_FACT] in said for text in pair) or "==" in said or "!=" in said
    return "" if is_told else " ".join(pair)


def _fitted(
    before: list[str], error: str, after: list[str], room: int, last: list[str] | None = None
) -> list[str]:
    """The facts in `last` get only the room that the others leave."""
    left = room - sum(map(_cost, before)) + len(markers.SEPARATOR)
    after = [" ".join(fact.split()) for fact in after if fact]
    error = " ".join(error.split())
    if _cost(error) + sum(map(_cost, after)) > left:
        error, *after = (
            _LONG_PATH.sub(markers.TINY, folded(fact, _MESSAGE_FIRST)) for fact in (error, *after)
        )
    wanted = sum(map(_cost, after))
    error = markers.clip_bytes(error, max(min(_MESSAGE_FIRST, left - 3), left - 3 - wanted))
    facts = [*before, error]
    left -= _cost(error)
    for fact in [*after, *(last or ())]:
        if _cost(fact) <= left or (left > _SHORTEST_FACT and not fact.startswith("at ")):
            facts.append(markers.clip_bytes(fact, left - len(markers.SEPARATOR)))
            left -= _cost(facts[-1])
    return facts


def _cost(fact: str) -> int:
    return len(fact.encode()) + len(markers.SEPARATOR) if fact else 0


def _totals_fact(ranking: Ranking) -> str:
    totals, lists = ranking.totals, ranking.lists
    tool = totals.verdict.tool if totals else None
    name = f"{tool.name}: " if tool and tool in ranking.parse.structure.marks.named else ""
    if (
        lists
        and lists.is_worklist
        and not (tool and tool.counts_tests)
        and not (totals and " file" in totals.verdict.quote and lists.stated)
    ):
        quote = _quote(totals) if totals and totals.peers == 1 else ""
        is_count = len(quote) <= _LONG_COUNTS and (failures_in(quote) or _ONLY_A_COUNT.fullmatch(quote))
        fact = _worklist_fact(lists, quote.rstrip(":.") if is_count else "", ranking.parse.scan.capped)
        return ("" if tool and tool.drives else name) + fact
    if totals is None:
        return ""
    quote = _quote(totals)
    # The word of a build tool that something failed says nothing beside the error itself.
    is_idle = (tool is None or tool.drives or not totals.verdict.is_total) and not failures_in(quote)
    if ranking.key and (is_idle or totals.verdict.index == ranking.key.example.head):
        return ""
    # Fewer errors than the key alone has are those of another tool.
    if ranking.key and ranking.key.example.rule and 0 < failures_in(quote) < ranking.key.cause.count:
        return ""
    return name + quote


def _quote(totals: Totals) -> str:
    """One run's figures must not pass for those of all."""
    verdict, runs = totals.verdict, totals.test_runs
    quote = _LESSER_COUNT.sub("", verdict.quote) if len(verdict.quote) > _LONG_COUNTS else verdict.quote
    if not verdict.tool:
        return _DRESS.sub("", _TOOL_TAG.sub("", message(quote))).strip(" |")
    unit, failed = verdict.tool.unit or "run", [run for run in runs if run.failed]
    if len(runs) > 1 and failed and not verdict.passed:
        share = f"{len(failed)} of " * (len(failed) < len(runs)) + counted(len(runs), unit)
        return f"{sum(run.failed for run in failed)} failed in {share}"
    if len(runs) > 1 and verdict.passed and (passed := sum(run.total - run.skipped for run in runs)) > 0:
        return f"{passed} passed in {counted(len(runs), unit)}"
    if totals.peers > 1 and verdict.tool.unit:
        return f"{counted(totals.peers, unit)} {'passed' if verdict.passed else 'failed'}"
    return (
        f"{quote} in one of {counted(totals.peers, unit)}"
        if totals.peers > 1 and failures_in(quote)
        else quote
    )


def _worklist_fact(lists: CauseLists, stated: str, is_capped: bool) -> str:
    """`stated` is the total in the tool's own words, if it gives one."""
    members = [found for one in lists.all_errors for found in one.cause.members]
    noun = "warning" if all(found.is_warning for found in members) else "error"
    count = max(lists.stated, sum(one.cause.count for one in lists.all_errors))
    file_count = len({found.place[0] for found in members if found.place})
    # Each file has an error, so a smaller total is that of one compilation among several.
    stated, files = "" if 0 < lists.stated < file_count else stated, counted(file_count, "file")
    is_short = is_capped or count > len(members)
    total = stated or "at least " * (is_capped and not lists.stated) + counted(count, noun)
    total += f", with {noun}s" * ("warning" in stated and noun == "error")
    return f"{total} in {'at least ' * is_short}{files}"


def _comparison_fact(comparison: Comparison | None) -> str:
    if comparison is None:
        return ""
    doubts = ((comparison.unconfirmed, "not confirmed"), (comparison.not_run, "not run before"))
    counts = [f"{comparison.fixed} fixed", f"{len(comparison.new)} new"]
    return ", ".join(counts + [f"{count} {words}" for count, words in doubts if count])


def _cause_facts(parse: Parse, key: RankedCause, is_traceback: bool) -> tuple[str, list[str]]:
    """The error, and then the test or the place, and the other end of a chain."""
    structure, found = parse.structure, key.example
    is_counted = key.is_itemised and key.cause.count > 1
    count = f"{markers.times(key.cause.count, parse.scan.capped and found.kind != TEST)} " * is_counted
    if found.kind == TEST and found.is_bare:
        return unpadded(structure.content(found.head)), []
    if found.kind == TEST:
        lines = (structure.content(index) for index in found.title if index not in found.message)
        title = " ".join(map(unpadded, lines)).partition(" Time elapsed")[0].rstrip(": -")
        where = _place_fact(found) if count and found.chain and not found.compared else ""
        return count + statement(parse, found), [
            where,
            ""
            if where and key.cause.count > _MOST_WITH_A_NAME
            else title
            if 0 < len(title) <= 60 and markers.SEPARATOR not in title
            else _name(found),
        ]
    if found.kind == DIFF:
        changes = filter(is_changed_line, map(structure.content, range(found.head + 2, found.end)))
        return " ".join([structure.content(found.head).partition("\t")[0], *islice(changes, 2)]), []
    is_leading_place = found.where == found.message[0] not in structure.places.row_headings
    if found.kind == DIAGNOSTIC and is_leading_place and found.place and len(found.place[0]) <= _LONGEST_PATH:
        return count + _with_values(parse, found, " ".join(map(structure.content, found.message))), []
    if key.is_a_guess:
        return f"no error line; output has: {found.said}", []
    return count + statement(parse, found), [
        _place_fact(found),
        _chain_fact(parse, found) if is_traceback else "",
    ]


def _runner_up_fact(parse: Parse, index: int, key: RankedCause) -> str:
    """A line that ends in a colon comes with what it announces, unless that is the key error."""
    text, found = message(parse.structure.content(index)), parse.finding_at(index)
    if not (found and text.endswith(":") and found.said.startswith(text)):
        return text
    return "" if key.example.said[:_SHORTEST_FACT] in found.said else found.said


def _name(found: LogFinding) -> str:
    """A long name keeps its end, which is the test's own."""
    name = found.name
    if len(name) <= 60:
        return name
    if method := _METHOD_AND_CLASS.match(name):
        return method[1]
    if "::" in (without_namespace := name.rpartition("\\")[2]):
        name = without_namespace
    return name if len(name) <= 60 or " " in name else name[name.rfind(".", 0, name.rfind(".")) + 1 :]


def _step_facts(parse: Parse, key: RankedCause | None) -> list[str]:
    """Of the step that the key error lies in."""
    failed = parse.structure.steps.failed
    steps = [step for step in failed if step.marks] or failed
    if not steps:
        return []
    step = next((step for step in steps if key and step.start <= key.example.head < step.end), steps[0])
    others = f" and {len(steps) - 1} more" * (len(steps) > 1)
    name = markers.clip_bytes(" ".join(step.name.split()), 60)
    return [
        fact
        for fact in (step.exit_code and f"exit code {step.exit_code}", name and f'step "{name}"{others}')
        if fact
    ]


def _place_fact(found: LogFinding) -> str:
    if not found.place or f"{found.place[0]}:{found.place[1]}" in found.said:
        return ""
    path, line = found.place
    if len(path) > _LONGEST_PATH and "/" in path:  # the end of a path tells most
        start = path.find("/", len(path) - _LONGEST_PATH)
        path = markers.TINY + path[start if start >= 0 else path.rfind("/") :]
    return f"at {path}:{line}"


def _chain_fact(parse: Parse, found: LogFinding) -> str:
    if not found.chain or found.chain[0] in found.message:
        return ""
    first = parse.structure.content(found.chain[0])
    # Python prints the cause first, and everybody else last.
    link = "under" if found.chain[0] == found.head or "Group" in first else "after"
    return f"{link} {exception_in(first) or first}"
