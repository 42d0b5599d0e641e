"""Cut a log into blocks: each error, failed test, crash or warning, with the lines that belong to it."""

from __future__ import annotations

from compactor.failures.causes import without_digits
from compactor.formats.log.parse.commands import is_prompt
from compactor.formats.log.parse.severity import FAILED_TEST_STARTS, is_grave_rating, is_routine
from compactor.formats.log.parse.stack_dialects import HEADERS, LINKS, opens_stack
from compactor.formats.log.scan.levels import ERROR, FATAL, LOGGED, PLAIN, ROUTINE, SUSPECT, WARNING, clock_in
from compactor.formats.log.scan.messages import exception_in
from compactor.matching.patterns import lazy
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from compactor.formats.log.parse.structure import LogStructure

# How the lines start that only add to the diagnostic before or after them.
LEAD_UPS = ("In ", "in ‘", "in '", "required ", "recursively ", "instantiated from", "inlined from")
_NOTES = ("note", "info", "Anmerkung", *LEAD_UPS)
_HARMLESS = (
    "debug]",
    "debug:",
    "note:",
    "info:",
    "info]",
    "hint:",
    "remark:",
    "success:",
    "passed:",
    "pass:",
    "ok:",
)
_MILD_LABELS = ("warn", "style:", "performance:", "portability:", "information:", "convention:")
_INFORMATION = lazy(r"message [A-Z]+\d+:")
_LINT_ERROR = lazy(r"[EF]\d{3,4}\b|ERROR|[EF]: ")
# Conventions, refactorings and warnings, as Pylint and RuboCop mark them.
_LINT_WARNING = lazy(r"[CRW](?:\d{4})?: ")
# A checker may give its message beside the caret, and the file only further up.
_POINTED_MESSAGE = r"\^ \S+ \S+ \S"
# A comment in which TAP names the test whose assertions follow.
_TAP_NAME = lazy(r"# (?!Subtest: )\w")
_LONGEST_LEAD = 3
# gcc names the function or the template of the next diagnostic, with no line number.
_SCOPE = lazy(r"\S+: (?:In [a-z]|At (?:global scope|top level)).*:$")
_INCLUSION = lazy(r"(?:In file included| +) from \S+:\d+[,:]$")
# Lines that go on with an error although they are not indented under it.
_FOLLOW_UPS = (
    *LINKS,
    *HEADERS,
    "note: ",
    "help: ",
    "hint: ",
    "= note",
    "= help",
    "DETAIL: ",
    "HINT: ",
    "╰",
    "╭",
    "}",
)
# Lines of a source listing or a diff, and the values that an assertion compared.
_QUOTED = lazy(
    r">? ?\d* *[|│]|[\^~]|[-+?>](?: |$)|[-+][^-+]|--- |\+\+\+ |@@ "
    r"|(?i:expected|actual|received|got|want|left|right|but (?:was|got)|diff|found|required|with)\b"
)
_MOST_BLANK_LINES = 2
_LONGEST_MESSAGE = 12
# An error stands amid a report if one of this many lines above it is indented.
_FARTHEST_REPORT = 50
_MOST_PRINTS = 5


class Block(Frozen):
    """Lines `start` up to `end`. `head` announces it; what stands before that leads up to it."""

    start: int
    head: int
    end: int
    severity: int


def find_blocks(structure: LogStructure) -> list[Block]:
    heads = _heads(structure)
    blocks: list[Block] = []
    covered = 0
    for head in sorted(heads):
        if head >= covered:
            start, covered = _start(structure, head, heads[head], covered), end_of(structure, head, heads)
            blocks.append(Block(start=start, head=head, end=covered, severity=heads[head]))
    return blocks


def _heads(structure: LogStructure) -> dict[int, int]:
    """By index, the severity of each line that can open a block."""
    log, marks, places = structure.log, structure.marks, structure.places
    heads = dict(structure.severities)
    heads.update((index, _diagnostic_severity(structure, index)) for index in places.diagnostics)
    for index in places.arrows - {0}:
        if heads.get(index - 1) != WARNING and not log.bodies[index - 1].lstrip().startswith(_NOTES):
            # Without a label it may be only a warning.
            text = structure.content(index - 1)
            has_mark = text.startswith("x ") or _LINT_ERROR.match(text)
            heads[index - 1] = ERROR if has_mark or heads.get(index - 1, PLAIN) >= SUSPECT else LOGGED
    for index in places.frames:
        heads.pop(index, None)
        # Whatever a stack hangs from is an error, whatever its words.
        is_first = index - 1 not in places.frames and index - 2 not in places.frames
        if is_first and has_stack_under(structure, index - 1):
            heads[index - 1] = max(heads.get(index - 1, PLAIN), SUSPECT)
    for index in [at for at in heads if is_grave_rating(structure.content(at))]:
        if log.follows(index) and log.bodies[index - 1]:  # it rates what the line above it names
            heads[index - 1] = heads[index]
    heads.update((index, SUSPECT) for index, _ in log.find(_POINTED_MESSAGE) if index not in heads)
    heads.update(dict.fromkeys(places.diffs, SUSPECT))
    owned = (index for index, title in marks.owners.items() if title is not None)
    heads.update(dict.fromkeys((*marks.titles, *marks.sections, *owned), ERROR))
    for index in (
        *marks.noise,
        *marks.verdicts,
        *marks.recaps,
        *marks.excused,
        *marks.ends,
        *structure.ignored,
    ):
        heads.pop(index, None)
    heads.update(dict.fromkeys(marks.aborted, ERROR))
    # A runner's mark may quote a script that holds any word.
    service = structure.steps.service
    quotation = (service and service.quotation) or ()
    return {
        at: level for at, level in heads.items() if level > PLAIN and not log.bodies[at].startswith(quotation)
    }


def _diagnostic_severity(structure: LogStructure, index: int) -> int:
    has_column, said = structure.places.diagnostics[index]
    level = structure.severity(index)
    label = said.lstrip("[").lower()
    if said.startswith(_NOTES) or label.startswith(_HARMLESS) or _INFORMATION.match(said) or level == ROUTINE:
        return PLAIN
    if structure.log.tags.get(index) == LOGGED or _LINT_ERROR.match(said):
        return ERROR
    if label.startswith(_MILD_LABELS) or _LINT_WARNING.match(said):
        return WARNING
    return level if level not in (PLAIN, SUSPECT) else LOGGED if has_column else SUSPECT


def _start(structure: LogStructure, head: int, severity: int, floor: int) -> int:
    """Back over what leads up to the head: Python's frames, a C++ instantiation, or a line pointed at."""
    log, places = structure.log, structure.places
    start = index = head
    if head in structure.marks.titles and head > floor and _TAP_NAME.match(log.bodies[head - 1]):
        return head - 1
    if head in places.placed_above:
        return max(floor, places.placed_above[head])
    if head in places.diffs:
        above = range(head - 1, max(floor, head - _LONGEST_LEAD) - 1, -1)
        return next((at for at in above if log.bodies[at].startswith("diff ")), head)
    is_placed = head in places.diagnostics
    points_up = log.bodies[index].lstrip().startswith("^")
    while index > floor and log.follows(index) and start - index < _LONGEST_LEAD:
        index -= 1
        body = log.bodies[index]
        if index in structure.stops or not body:
            break
        if points_up:
            start, points_up = index, body.lstrip().startswith("^") or head - index < 2
        elif (index in places.frames and severity >= ERROR) or (is_placed and _leads_up(structure, index)):
            start = index
        elif not body.startswith((" ", ">")):
            break
    return start


def _leads_up(structure: LogStructure, index: int) -> bool:
    said = structure.places.diagnostics.get(index, (False, ""))[1]
    return said.startswith(LEAD_UPS) or bool(_SCOPE.match(structure.log.bodies[index]))


def end_of(structure: LogStructure, head: int, heads: dict[int, int]) -> int:
    """Past the block's last line. `heads` gives the severity of each line that could open a block."""
    if head in structure.marks.sections:
        return _section_end(structure, head)
    log, diagnostics = structure.log, structure.places.diagnostics
    is_next_diagnostic = head in diagnostics and head + 1 in diagnostics and head + 1 in heads
    if is_next_diagnostic and not log.indent(head + 1) and not log.parts:
        return head + 1  # the rules would say so too, but a linter prints thousands of these
    block = _OpenBlock(structure, head, heads)
    announced = head + 1 if head in structure.places.announcing and log.follows(head + 1) else None
    for index in range(head + 1, len(log)):
        if index == announced or log.numbers[index] == log.numbers[index - 1]:  # or unfolded from one line
            block.last, block.awaits_exception = index, False
        elif (
            (index in log.breaks and not (block.awaits_exception and log.indent(index)))
            or index - block.last > _MOST_BLANK_LINES + 1
            or index in structure.stops
            or (log.bodies[index] and not block.offer(index))
        ):
            break
    # These tell how the file of the next diagnostic was reached.
    while block.last > head and _INCLUSION.match(log.bodies[block.last]):
        block.last -= 1
    return block.last + 1


def has_stack_under(structure: LogStructure, index: int) -> bool:
    log = structure.log
    if index + 1 not in structure.places.frames or not log.follows(index + 1):
        return False
    return bool(log.bodies[index]) and log.indent(index + 1) > log.indent(index)


def _section_end(structure: LogStructure, head: int) -> int:
    log, marks = structure.log, structure.marks
    for index in range(head + 1, len(log)):
        if index in marks.sections or index in marks.ends or index in structure.steps.boundaries:
            return index
        verdict = marks.verdicts.get(index)
        ends_the_run = verdict and verdict.tool and log.indent(index) <= log.indent(head) + 2
        if ends_the_run or log.texts[index].startswith("##[") or index in log.breaks:
            return index
    return len(log)


class _OpenBlock:
    """A block that so far ends at `last`, and the line that is offered to it.

    Each rule gives True if the line belongs to the block, False if it ends it, and None to ask the next.
    """

    def __init__(self, structure: LogStructure, head: int, heads: dict[int, int]) -> None:
        self._structure, self._log, self._places = structure, structure.log, structure.places
        self._head, self._heads, self._severity = head, heads, heads[head]
        self._opener, self._depth = self._log.bodies[head], self._log.indent(head)
        self._titled = head in structure.marks.titles
        self._located = head in self._places.diagnostics or head + 1 in self._places.arrows
        self.last = head
        self.awaits_exception = opens_stack(self._opener)

    def offer(self, index: int) -> bool:
        """False if the block has ended before this line."""
        self._index, self._text = index, self._log.bodies[index].strip()
        self._level, self._deeper = self._heads.get(index, PLAIN), self._log.indent(index) > self._depth
        if self.awaits_exception and clock_in(self._text.partition(": ")[0]):
            return True  # another process wrote in between
        if self.awaits_exception and not self._deeper and self._text[0] != "╰":
            self.awaits_exception = False
        elif not self._belongs():
            return False
        self.awaits_exception = self.awaits_exception or opens_stack(self._text)
        self.last = index
        return True

    def _belongs(self) -> bool:
        for rule in _RULES:
            if (answer := rule(self)) is not None:
                return answer
        return False

    @property
    def _is_second(self) -> bool:
        return self._index == self._head + 1

    def suggestion(self) -> bool | None:
        return True if self._text.startswith("Did you mean") else None

    def other_matter(self) -> bool | None:
        """A passing test ends any block, and an error ends a warning."""
        passes = not self._deeper and is_routine(self._text)
        return False if passes or (self._severity == WARNING and self._level > SUSPECT) else None

    def diff(self) -> bool | None:
        opens_diff = self._index in self._places.diffs
        if self._head in self._places.diffs:
            return not opens_diff and (self._deeper or self._text.startswith(("+", "-", "@@", "\\ ")))
        is_compared = self._titled or self._deeper or "ssert" in self._opener
        return False if opens_diff and not is_compared else None

    def diagnostic(self) -> bool | None:
        """A note belongs to the diagnostic above it, unless it leads up to the next."""
        index, places = self._index, self._places
        if self._located and _SCOPE.match(self._text):
            return False
        if index in places.frames or (index not in places.diagnostics and index + 1 not in places.arrows):
            return None
        if (
            _leads_up(self._structure, index)
            or self._structure.marks.owners.get(index)
            or index in places.row_headings
        ):
            return False
        return self._level == PLAIN or (self._deeper and (self._titled or self._level <= SUSPECT))

    def indented(self) -> bool | None:
        if not self._deeper:
            return None
        if self._resumes_a_report():
            return False
        results = ("FAIL ", "--- FAIL", *(FAILED_TEST_STARTS if self._severity <= SUSPECT else ()))
        return self._titled or not (is_routine(self._text) or self._text.startswith(results))

    def stack(self) -> bool | None:
        index = self._index
        is_part = index in self._places.frames or self._text.startswith(_FOLLOW_UPS)
        # A sentence may introduce another stack of the same crash.
        is_part = is_part or (
            self._severity == FATAL and "".join(self._log.bodies[index + 1 : index + 2]).startswith(HEADERS)
        )
        return True if is_part or self._structure.has_margin(index) else None

    def traceback(self) -> bool | None:
        if not opens_stack(self._text):
            return None
        under_logged_line = self._is_second and self._severity != ERROR
        return under_logged_line or self._log.bodies[self.last].lstrip().startswith(LINKS)

    def announced_exception(self) -> bool | None:
        """An exception under the line that logged it, or a crash under the test that it failed."""
        if not self._is_second or self._severity < LOGGED or self._located or exception_in(self._opener):
            return None
        crashes_test = self._level == FATAL and "FAIL" in self._opener
        return True if crashes_test or exception_in(self._text) else None

    def exception_under_frames(self) -> bool | None:
        """A runner may print Python's frames without the line that opens a traceback."""
        above = (self._places.frames.get(at) for at in range(max(self._head, self._index - 3), self._index))
        is_under = any(dialect and dialect.outermost_first for dialect in above)
        return True if is_under and self._index == self.last + 1 and exception_in(self._text) else None

    def top_of_stack(self) -> bool | None:
        """An error under a logged line, or the function above a frame of Go's."""
        if not has_stack_under(self._structure, self._index):
            return None
        under_logged_line = self._is_second and self._severity != ERROR
        return self._index == self.last + 1 and (under_logged_line or self._level <= SUSPECT)

    def long_message(self) -> bool | None:
        is_mild = self._level <= SUSPECT or "nested exception" in self._text
        return True if is_mild and self._stack_resumes() else None

    def after_colon(self) -> bool | None:
        if self.last == self._head and self._opener.endswith(":"):
            return self._is_second or self._level < ERROR
        return None

    def after_blank_line(self) -> bool | None:
        if self._index == self.last + 1:
            return None
        is_change = self._text[0] in "+-"
        if self._titled or (is_change and "ssert" in self._opener):  # a runner may fail to indent a diff
            return is_change
        return self._index in self._structure.ratings.tagged and self._head in self._log.tags

    def rest_of_sentence(self) -> bool | None:
        is_announced = self._log.bodies[self.last].endswith((":", " was")) and self._level < ERROR
        return True if is_announced or " expected " in self._text else None

    def same_indentation(self) -> bool | None:
        """A runner indents a failure's whole message, and its first line no less than the rest."""
        index = self._index
        if self._level > SUSPECT or index - self._head > _LONGEST_MESSAGE or self._located:
            return None
        is_level = self._log.indent(index) == self._depth > 0
        return True if is_level and self._severity >= LOGGED and not clock_in(self._text) else None

    def comment(self) -> bool | None:
        """TAP explains a failure in comments."""
        return self._opener.lstrip().startswith(("not ok", "# ")) if self._text.startswith("# ") else None

    def quotation(self) -> bool:
        if self._index in self._structure.ratings.tagged or self._index in self._structure.marks.noise:
            return True
        if not (self._titled or self._located) and is_prompt(self._log, self._index):
            return False
        return bool(_QUOTED.match(self._text)) and (self._level < ERROR or self._text[0] in "|^")

    def _resumes_a_report(self) -> bool:
        """An error that is logged amid an indented report has nothing to do with its next paragraph."""
        log, second = self._log, self._head + 1
        is_paragraph = self._index > self.last + 1 and self.last >= second and bool(log.bodies[second])
        if not is_paragraph or self._titled or self._located:
            return False
        has_stack = not self._places.frames.keys().isdisjoint(range(second, self._index))
        is_refrain = not has_stack and self._structure.prints[without_digits(self._opener)] > _MOST_PRINTS
        above = range(max(0, self._head - _FARTHEST_REPORT), self._head)
        return is_refrain or (log.indent(self._index) < log.indent(second) and any(map(log.indent, above)))

    def _stack_resumes(self) -> bool:
        """Whether the line is part of an exception's long message, after which its stack goes on."""
        log, frames, head, index = self._log, self._places.frames, self._head, self._index
        in_traceback = opens_stack(self._opener)
        opening = log.bodies[head : min(head + 2, index)]
        if not in_traceback and (index - head > _LONGEST_MESSAGE or not any(map(exception_in, opening))):
            return False
        for later in range(index + 1, min(index + _LONGEST_MESSAGE, len(log))):
            if in_traceback and log.bodies[later].lstrip().startswith(LINKS):
                return True
            if later in frames or later in self._structure.stops or self._structure.severity(later) >= ERROR:
                return later in frames and not in_traceback and frames.keys().isdisjoint(range(head, index))
        return False


_RULES: tuple[Callable[[_OpenBlock], bool | None], ...] = (
    _OpenBlock.other_matter,
    _OpenBlock.suggestion,
    _OpenBlock.diff,
    _OpenBlock.diagnostic,
    _OpenBlock.indented,
    _OpenBlock.stack,
    _OpenBlock.traceback,
    _OpenBlock.announced_exception,
    _OpenBlock.exception_under_frames,
    _OpenBlock.top_of_stack,
    _OpenBlock.long_message,
    _OpenBlock.after_colon,
    _OpenBlock.after_blank_line,
    _OpenBlock.rest_of_sentence,
    _OpenBlock.same_indentation,
    _OpenBlock.comment,
    _OpenBlock.quotation,
)
