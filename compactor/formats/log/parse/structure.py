"""Everything that is known about a log's lines before any finding is made."""

from __future__ import annotations

from collections import Counter
from functools import cached_property

from compactor.failures.causes import without_digits
from compactor.formats.log.parse.commands import Commands
from compactor.formats.log.parse.marks import Marks
from compactor.formats.log.parse.places import Places
from compactor.formats.log.parse.records import all_records
from compactor.formats.log.parse.severity import Ratings
from compactor.formats.log.parse.steps import Steps
from compactor.formats.log.parse.tools import all_tools
from compactor.formats.log.scan.levels import ERROR, PLAIN, ROUTINE, SUSPECT
from compactor.matching.word_finder import WordFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.scan.lines import LogLines
    from compactor.options import Options


class LogStructure:
    """One log's ratings, places, marks, steps and commands.

    stops    indices that no finding runs across
    ignored  indices of lines that are no output of the run, or that a `--drop` flag removes
    """

    def __init__(self, log: LogLines, options: Options) -> None:
        self.log = log
        signs = _signs_in(log)
        self.ratings = Ratings(log)
        self.severities = self.ratings.severities
        self.places = Places(log, options.workspace, signs)
        self.marks = marks = Marks(log, self.ratings, signs, self.places.diagnostics)
        failing = [index for index, one in marks.verdicts.items() if not (one.passed or one.is_exit)]
        self.steps = steps = Steps(log, signs, self.ratings, failing)
        self.commands = Commands(log, self.ratings.alarmed, steps.boundaries)
        step_marks = {mark for step in steps.failed for mark in step.marks}
        for index in steps.echoed:
            marks.verdicts.pop(index, None)
        self.severities.update((index, ROUTINE) for index, title in marks.owners.items() if title is None)
        for heading, text in marks.usages.items():
            for index in text:
                self.severities.pop(index, None)
            if self.severity(heading - 1) == SUSPECT:  # it says what was wrong with the call
                self.severities[heading - 1] = ERROR
        self.severities.update(dict.fromkeys(marks.aborted, ERROR))
        self.stops = {*marks.titles, *marks.sections, *marks.verdicts, *marks.recaps, *steps.boundaries}
        self.stops |= step_marks | marks.starts | marks.aborted | marks.suites.keys()
        self.ignored = set(steps.echoed)
        if options.rules:
            self.ignored.update(index for index, text in enumerate(log.texts) if options.rules.drops(text))

    @cached_property
    def prints(self) -> Counter[str]:
        """By its text without digits, how often an alarming line is printed."""
        return Counter(without_digits(self.log.bodies[index]) for index in self.severities)

    def severity(self, index: int) -> int:
        return self.severities.get(index, PLAIN)

    def has_margin(self, index: int) -> bool:
        """Whether the runner marked the line as part of a failure's message."""
        margin, body = self.marks.margin, self.log.bodies[index]
        return bool(margin) and body.startswith(margin) and body[len(margin) : len(margin) + 1] in ("", " ")

    def content(self, index: int) -> str:
        """The line without prefixes, margin and indentation."""
        body = self.log.bodies[index]
        return (body[len(self.marks.margin) :] if self.has_margin(index) else body).strip()


def _signs_in(log: LogLines) -> set[str]:
    """Those of the records' literals that the log holds."""
    tools = all_tools()
    signs = {sign for record in all_records() for sign in record.signs}
    present = WordFinder(signs).present(log.encoded)
    proofs = (proof for tool in tools if present.intersection(tool.signs) for proof in tool.proof)
    return present | {proof for proof in proofs if proof.encode() in log.encoded}
