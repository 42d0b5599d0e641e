"""The lines that give a log its structure: verdicts, the titles of failures, and noise."""

from __future__ import annotations

from bisect import insort
from itertools import islice, pairwise, takewhile

from compactor.failures.causes import without_digits
from compactor.formats.log.parse.results import (
    PASSING_TALLY,
    is_failing_exit,
    is_failing_last_word,
    is_failing_tally,
)
from compactor.formats.log.parse.tools import all_tools
from compactor.formats.log.parse.tools.tool import ROLES
from compactor.formats.log.scan.alarm_words import CAUSES
from compactor.formats.log.scan.levels import ERROR, PLAIN, ROUTINE, SUSPECT, clock_in
from compactor.matching.patterns import lazy
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from compactor.formats.log.parse.severity import Ratings
    from compactor.formats.log.parse.tools.tool import Tool
    from compactor.formats.log.scan.lines import LogLines

# How most test runners list their failures.
_NUMBERED_FAILURE = r"\d{1,3}\) \S.*(?=\n\n?(?:  |\t))"
_USAGE = r"(?:[Uu]sage|USAGE|Synopsis|[Oo]ptions|OPTIONS|Flags):"
_OPTION = lazy(r"\s*\[?--?\w")
_MOST_USAGES, _LONGEST_USAGE, _FEWEST_OPTIONS = 20, 500, 5
_LOGGED_STARTS = ('{"', "level=", "INFO", "DEBUG")
# A logged result counts only among the last lines.
_CLOSING_LINES = 3
_FARTHEST_TITLE = 8
_MOST_TALLIES = 50
_STARTS_AND_ENDS = ("started", "passed", "failed")
_TURNS = (*_STARTS_AND_ENDS, "excused")
_WHOLE_RUNS = ("task", "job", "build", "run", "step", "script", "command", "test")


class Verdict(Frozen):
    """A line in which a tool gives its result.

    quote       what the summary says of it
    is_total    the tool's pattern singled the quote out
    is_exit     it gives only an exit status, as against a tool's own totals or result
    """

    index: int
    passed: bool
    quote: str
    tool: Tool | None = None
    is_total: bool = False
    is_exit: bool = False

    @property
    def counts_both(self) -> bool:
        """Whether it counts passes beside failures, which only a test run does."""
        return not self.passed and " passed, " in self.quote


class Marks:
    """Sets of line indices, named after the roles of a `Tool`'s patterns.

    verdicts  by index
    recaps    by index, the failed test's name and any message
    excused   all the lines of such parts, and of rollups
    printed   all the lines that such a line opens
    builds    in order, the lines at which a tool that drives others starts
    owners    as in `Tool`
    build_sections  the sections in which a build tool tells of its failure, which are no tests
    suites    by index, the name of the group of tests that starts there
    usages    by the index of its heading, the lines of a program's help
    named     the tools that are surely the ones that they seem to be
    has_open_run    a test runner started, and gave no verdict
    """

    def __init__(self, log: LogLines, ratings: Ratings, signs: set[str], diagnostics: Container[int]) -> None:
        self._log = log
        self.verdicts: dict[int, Verdict] = {}
        self.recaps: dict[int, tuple[str, str]] = {}
        self.owners: dict[int, int | None] = {}
        self.builds: list[int] = []
        self.suites: dict[int, str] = {}
        self.build_sections: set[int] = set()
        tools = [tool for tool in all_tools() if signs.intersection(tool.signs)]
        self.named = {tool for tool in tools if not tool.proof or signs.intersection(tool.proof)}
        self.margin = next((tool.margin for tool in tools if tool.margin), "")
        self._quoted: set[int] = set()
        self.has_open_run = False
        found: dict[str, set[int]] = {role: set() for role in ROLES}
        for tool in tools:
            self._read_tool(tool, found)
        self.starts, self.aborted = found["started"], found["aborted"]
        self.stopped = found["stopped"] | self.aborted
        self.preambles = [tool.preamble for tool in tools if tool.preamble]
        self.sources, self.noise, self.totals = (
            found["source"],
            found["noise"] | found["suite"],
            found["totals"],
        )
        headings = islice(log.find(_USAGE), _MOST_USAGES)
        texts = {start: self._usage_text(start, ratings) for start, _ in headings}
        self.usages = {start: text for start, text in texts.items() if text}
        self.noise.update(*self.usages.values())
        self.ends = found["end"] | self.starts | found["excused"]
        self.excused = self._parts(found["excused"])
        self.excused |= self._rollups(found["rollup"], found["title"])
        self.printed = {index for start in found["printed"] for index in self._paragraph(start)}
        self.titles, self.sections = found["title"] - self.excused, found["section"] - self.excused
        self._add_general_verdicts(ratings, diagnostics)
        if any(not (one.passed or one.is_exit or one.tool in self.named) for one in self.verdicts.values()):
            self.titles.update(index for index, _ in log.find(_NUMBERED_FAILURE))

    def _read_tool(self, tool: Tool, found: dict[str, set[int]]) -> None:
        lines = list(self._log.find_roles(tool.patterns))
        if tool.margin:
            self._find_quoted_runs([(index, role) for index, role, _ in lines])
        for index, role, (whole, *groups) in lines:
            if index in self._quoted and role != "noise":
                continue
            found[role].add(index)
            if role == "recap":
                self.recaps[index] = (groups[0], "".join(groups[1:]))
            elif role == "section" and tool.drives:
                self.build_sections.add(index)
            elif role == "suite":
                self.suites[index] = groups[0]
            elif role == "started" and tool.drives:
                insort(self.builds, index)
            elif role in ("passed", "failed") and self._is_better(tool, index):
                quote = (groups or [whole])[0].strip()
                self.verdicts[index] = Verdict(
                    index=index, passed=role == "passed", quote=quote, tool=tool, is_total=bool(groups)
                )
        turns = [role for index, role, _ in lines if role in _STARTS_AND_ENDS and index not in self._quoted]
        is_open = any(role == following == "started" for role, following in pairwise([*turns, "started"]))
        self.has_open_run = self.has_open_run or (tool.counts_tests and is_open)
        if tool.owners:
            self.owners |= tool.owners(self._log.find)

    def _find_quoted_runs(self, roles: list[tuple[int, str]]) -> None:
        """A test may print a whole run of its own runner, or only a tally. Neither is of this run."""
        opened: list[int] = []
        closed: list[range] = []
        last_part = ""
        turns = [(index, role) for index, role in roles if role in _TURNS]
        for (index, role), (_, following) in pairwise([*turns, (0, "started")]):
            if role == "started":
                opened.append(index)
            elif role not in ("passed", "failed"):
                last_part = role
            elif last_part == "excused" and len(opened) == 1 and following != "started":
                self._quoted.add(index)
            elif opened:
                run, last_part = range(opened.pop(), index + 1), ""
                self._quoted.update(*(inner for inner in closed if inner.start in run))
                closed = [*(other for other in closed if other.start not in run), run]

    def _is_better(self, tool: Tool, index: int) -> bool:
        return index not in self.verdicts or (
            tool in self.named and self.verdicts[index].tool not in self.named
        )

    def _parts(self, starts: set[int]) -> set[int]:
        lines: set[int] = set()
        for start in starts:
            index = start + 1
            while index < len(self._log) and index not in self.ends and index not in self.verdicts:
                index += 1
            lines.update(range(start, index))
        return lines

    def _rollups(self, signs: set[int], titles: set[int]) -> set[int]:
        lines: set[int] = set()
        for sign in signs:
            title = next((at for at in range(sign, sign - _FARTHEST_TITLE, -1) if at in titles), sign)
            below = range(title + 1, len(self._log))
            end = next(
                (at for at in below if self._log.indent(at) <= self._log.indent(title)), len(self._log)
            )
            lines.update(range(title, end))
        return lines

    def _usage_text(self, start: int, ratings: Ratings) -> list[int]:
        """A program that is called wrongly lists its options, whose descriptions may hold any word."""
        log, depth = self._log, self._log.indent(start)

        def is_part(index: int) -> bool:
            body, is_plain = log.bodies[index], ratings.severities.get(index, PLAIN) <= PLAIN
            is_heading_or_synopsis = is_plain and (body.endswith(":") or index == start + 1)
            is_option = body.startswith("[") and bool(_OPTION.match(body))
            return is_heading_or_synopsis or is_option or not body or log.indent(index) > depth

        text = list(takewhile(is_part, range(start + 1, min(len(log), start + _LONGEST_USAGE))))
        return text if sum(bool(_OPTION.match(log.bodies[at])) for at in text) >= _FEWEST_OPTIONS else []

    def _paragraph(self, start: int) -> range:
        bodies = self._log.bodies
        return range(start, next((at for at in range(start, len(bodies)) if not bodies[at]), len(bodies)))

    def _add_general_verdicts(self, ratings: Ratings, diagnostics: Container[int]) -> None:
        log = self._log
        tallies: dict[str, dict[int, str]] = {}
        for index in ratings.alarmed:
            level, text = ratings.severities.get(index, PLAIN), log.bodies[index].strip()
            if level == ROUTINE or index in diagnostics:
                continue
            # An exit status within a message, as in `error: git failed: exit status 1`, ends nothing.
            is_message = level >= ERROR and (text.count(": ") > 1 or text.endswith((";", ":")))
            explains = is_message or any(map(text.lower().__contains__, CAUSES))
            if is_failing_tally(text):
                tallies.setdefault(without_digits(text), {})[index] = text
            elif not explains and is_failing_exit(text) and log.indent(index) <= 2:
                self._add(Verdict(index=index, passed=False, quote=text, is_exit=True))
        # In many lines such as `request 7 failed`, the number is a name and no count.
        for alike in (alike for alike in tallies.values() if len(set(alike.values())) <= _MOST_TALLIES):
            for index, text in alike.items():
                self._add(Verdict(index=index, passed=False, quote=text))
        closing = (index for index in reversed(ratings.alarmed[-_CLOSING_LINES:]) if self._is_closing(index))
        for index in closing:
            text = log.bodies[index].strip()
            if ratings.severities.get(index, PLAIN) in (PLAIN, SUSPECT) and is_failing_last_word(text):
                self._add(Verdict(index=index, passed=False, quote=text))
        for index, _ in log.find(PASSING_TALLY):
            self._add(Verdict(index=index, passed=True, quote=log.bodies[index]))

    def _is_closing(self, index: int) -> bool:
        after = self._log.bodies[index + 1 : index + 2 + 2 * _CLOSING_LINES]
        return index + len(after) + 1 == len(self._log) and sum(map(bool, after)) < _CLOSING_LINES - 1

    def _add(self, verdict: Verdict) -> None:
        index, body = verdict.index, self._log.bodies[verdict.index]
        if any(
            index in taken
            for taken in (self.titles, self.sections, self.recaps, self.excused, self.noise, self._quoted)
        ):
            return
        # What a program logs along the way is no verdict, unless it closes with the result of the whole run.
        logged = clock_in(self._log.as_printed[index]) or body.startswith(_LOGGED_STARTS)
        of_the_run = not verdict.is_exit or any(word in body.lower() for word in _WHOLE_RUNS)
        if not logged or verdict.counts_both or (of_the_run and index >= len(self._log) - _CLOSING_LINES):
            self.verdicts.setdefault(index, verdict)
