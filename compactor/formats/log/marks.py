"""The lines that give a log its structure: verdicts, the titles of failures, and noise."""

from __future__ import annotations

from compactor.formats.log.severity import ERROR, PLAIN, SUSPECT, logged_level
from compactor.formats.log.tools import tools_in
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re

    from compactor.formats.log.excerpt import Excerpt
    from compactor.formats.log.tools.tool import Tool

# How any test runner, build tool or shell says that it failed.
_TALLY = lazy(
    r"(?<![\w.:#/-])(?<!attempt )[1-9]\d* (?:(?:tests?|specs?|checks?|examples?|files?|of \d+ \w+) )?"
    r"(?:failed|failing|failures?|errors?|FAILED)(?:$|[,.;:)!]| in | out of| found| generated| TESTS?| \(| *[|/\]])"
    r"|\b(?:[Ff]ail(?:ed|ures)?|[Ee]rrors) ?[:=] *[1-9]\d*(?:$|[,;. ])(?!\d)|失[败敗][:：]? ?[1-9]|[1-9]\d* ?[件个]失[败敗]"
    r"|^(?:BUILD|Build|Compilation|Tests?) (?:FAILED|FAILURE|failed)|would be reformatted|^Code style issues found"
)
_EXIT = lazy(
    r"(?:[Ee]xit(?:ed|ing)?(?: with)?(?: (?:exit|return|error))?(?: code| status)|exited with|non-zero (?:exit )?(?:code|status))"
    r":? '?(-?[1-9]\d*)'?\W{0,3}$|^g?make(?:\[\d+\])?: \*\*\* .* \d+$"
)
_PASSING = (
    r"[^\w\n]{0,80}(?:(?:Tests?|Summary|Results?):? +)?[1-9]\d* (?:(?:tests?|specs?|examples?|checks?) )?"
    r"(?:passed|passing|successes)\b|[1-9]\d* (?:tests?|specs?|examples?), 0 failures|All (?:\d+ )?(?:tests|checks) passed"
    r"|\[  PASSED  \] \d"
)
_LONGEST_TALLY = 200


class Verdict:
    """`quote` is what the summary says of it. `counts` marks a tool's own totals, as against an exit status."""

    def __init__(self, index: int, passed: bool, quote: str, tool: Tool | None, counts: bool = True) -> None:
        self.index, self.passed, self.quote, self.tool, self.counts = index, passed, quote, tool, counts


class Marks:
    """Sets of line indices, named as in `Tool`, and `verdicts` by index."""

    def __init__(self, log: Excerpt) -> None:
        self.tools = tools_in(log)
        self.verdicts: dict[int, Verdict] = {}
        found: dict[str, set[int]] = {role: set() for role in ("started", "title", "section", "end", "noise")}
        for tool in self.tools:
            if tool.refine:
                tool.refine(log)
            for role, pattern in tool.patterns.items():
                for index, match in log.find(pattern) if pattern else ():
                    if role in found:
                        found[role].add(index)
                    elif index not in self.verdicts:
                        self.verdicts[index] = Verdict(index, role == "passed", _quote(match), tool)
        self.starts, self.titles, self.sections = found["started"], found["title"], found["section"]
        self.ends, self.noise = found["end"], found["noise"]
        self._add_general_verdicts(log)

    def _add_general_verdicts(self, log: Excerpt) -> None:
        for index, level in log.severities.items():
            body = log.bodies[index].strip()
            if level >= SUSPECT and len(body) <= _LONGEST_TALLY and _TALLY.search(body):
                self._add(log, Verdict(index, False, body.strip("=-*[] "), None))
        for index in log.holding(("exit", "Exit", "non-zero", ": *** ")):
            body = log.bodies[index].strip()
            # An exit status within a message, as in `error: git failed: exit status 1`, ends nothing.
            if len(body) <= 2 * _LONGEST_TALLY and _EXIT.search(body) and log.indent(index) <= 2:
                explains = log.severities.get(index, PLAIN) >= ERROR and body.count(": ") > 1
                if not explains:
                    self._add(log, Verdict(index, False, body, None, counts=False))
        for index, _ in log.find(_PASSING):
            self._add(log, Verdict(index, True, log.bodies[index].strip("=-* "), None))

    def _add(self, log: Excerpt, verdict: Verdict) -> None:
        index = verdict.index
        # What a program logs along the way is no verdict, unless it is its last word.
        logged = logged_level(log.bodies[index]) is not None and log.bodies[index][:1] in "0123456789{[t"
        if index not in self.titles and index not in self.sections and (not logged or index >= len(log) - 2):
            self.verdicts.setdefault(index, verdict)


def _quote(match: re.Match[str]) -> str:
    return (match[match.lastindex] if match.lastindex else match[0]).strip()
