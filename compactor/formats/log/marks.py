"""The lines that give a log its structure: verdicts, the titles of failures, and noise."""

from __future__ import annotations

from compactor.formats.log.severity import ERROR, PLAIN, WARNING
from compactor.formats.log.templates import is_timed
from compactor.formats.log.tools import tools_in
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from compactor.formats.log.excerpt import Excerpt
    from compactor.formats.log.tools.tool import Tool

# How any test runner, build tool or shell says that it failed.
_TALLY = lazy(
    r"(?<![\w.:#/-])(?<!attempt )[1-9]\d* (?:(?:tests?|specs?|checks?|examples?|files?|of \d+ \w+) )?"
    r"(?:failed|failing|failures?|errors?|FAILED|Failed)"
    r"(?:$|[,.;:)!]| in | out of| found| generated| TESTS?| \(| *[|/\]])"
    r"|\b(?:[Ff]ail(?:ed|ures)?|[Ee]rrors) ?[:=] *[1-9]\d*(?:$|[,;. ])(?!\d)|失[败敗][:：]? ?[1-9]"
    r"|[1-9]\d* ?[件个]失[败敗]"
    r"|^(?:BUILD|Build|Compilation|Tests?) (?:FAILED|FAILURE|failed)|^Result: FAIL|would be reformatted"
    r"|^Code style issues found"
    r"|^(?:\w+ ){0,2}(?:[Bb]uild|merge|check|[Tt]ests?|[Cc]ompilation|evaluation|run) "
    r"(?:has |have )?failed\b|treated as errors"
)
_EXIT = lazy(
    r"(?:[Ee]xit(?:ed|ing)?(?: with)?(?: (?:exit|return|error))?(?: code| status)|exited with"
    r"|non-zero (?:exit )?(?:code|status))"
    r":? '?(-?[1-9]\d*)'?\W{0,3}$|^g?make(?:\[\d+\])?: \*\*\* .* \d+$"
)
_PASSING = (
    r"[^\w\n]{0,80}(?:(?:Tests?|Summary|Results?|SUCCESS! --):? +)?"
    r"[1-9]\d* (?:(?:tests?|specs?|examples?|checks?) )?"
    r"(?:[Pp]assed|passing|successes)\b|[1-9]\d* (?:tests?|specs?|examples?), 0 failures"
    r"|All (?:\d+ )?(?:tests|checks) passed"
    r"|\[  PASSED  \] \d|Tests run: \d+, Failures: 0, Errors: 0"
)
# How most test runners list their failures.
_NUMBERED_FAILURE = r"\d{1,3}\) \S.*(?=\n\n?(?:  |\t))"
_LONGEST_TALLY = 200


class Verdict:
    """
    quote   what the summary says of it; `quoted` if the tool's pattern singled that out
    counts  it gives a tool's own totals or result, as against an exit status
    """

    def __init__(self, index: int, passed: bool, quote: str, tool: Tool | None = None) -> None:
        self.index, self.passed, self.quote, self.tool = index, passed, quote, tool
        self.quoted, self.counts = False, True


class Marks:
    """Sets of line indices, named as in `Tool`, and `verdicts` by index."""

    def __init__(self, log: Excerpt, diagnostics: Container[int]) -> None:
        self.verdicts: dict[int, Verdict] = {}
        found: dict[str, set[int]] = {role: set() for role in ("started", "title", "section", "end")}
        tools = tools_in(log)
        for tool in tools:
            if tool.refine:
                tool.refine(log)
            for index, role, whole, quote in log.find_roles(tool.patterns):
                if role in found:
                    found[role].add(index)
                elif index not in self.verdicts:
                    self.verdicts[index] = Verdict(index, role == "passed", (quote or whole).strip(), tool)
                    self.verdicts[index].quoted = quote is not None
        self.starts, self.titles, self.sections = found["started"], found["title"], found["section"]
        self.ends = found["end"] | self.starts
        self.noise = {index for index, _ in log.find("|".join(tool.noise for tool in tools if tool.noise))}
        self._add_general_verdicts(log, diagnostics)
        if any(
            verdict.counts and not verdict.passed and not verdict.tool for verdict in self.verdicts.values()
        ):
            self.titles.update(index for index, _ in log.find(_NUMBERED_FAILURE))

    def _add_general_verdicts(self, log: Excerpt, diagnostics: Container[int]) -> None:
        for index, level in log.severities.items():
            body = log.bodies[index].strip()
            may_sum_up = level >= WARNING and index not in diagnostics and len(body) <= _LONGEST_TALLY
            if may_sum_up and _TALLY.search(body):
                self._add(log, Verdict(index, False, body.strip("=-*[] ")))
        for index in log.holding(("xit", "non-zero", ": *** ")):
            body = log.bodies[index].strip()
            # An exit status within a message, as in `error: git failed: exit status 1`, ends nothing.
            explains = log.severities.get(index, PLAIN) >= ERROR and body.count(": ") > 1
            if (
                len(body) <= 2 * _LONGEST_TALLY
                and log.indent(index) <= 2
                and not explains
                and _EXIT.search(body)
            ):
                status = Verdict(index, False, body)
                status.counts = False
                self._add(log, status)
        for index, _ in log.find(_PASSING):
            self._add(log, Verdict(index, True, log.bodies[index].strip("=-* ")))

    def _add(self, log: Excerpt, verdict: Verdict) -> None:
        index = verdict.index
        # What a program logs along the way is no verdict, unless it closes with its totals.
        logged = is_timed(log.texts[index]) or log.bodies[index].startswith(('{"', "level=", "INFO", "DEBUG"))
        closes = verdict.counts and index >= len(log) - 2
        if index not in self.titles and index not in self.sections and (closes or not logged):
            self.verdicts.setdefault(index, verdict)
