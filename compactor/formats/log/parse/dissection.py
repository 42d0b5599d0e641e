"""Take one block apart into the record of a finding: its title, message, compared values and place."""

from __future__ import annotations

from itertools import pairwise, takewhile

from compactor.failures.causes import wrapped_exception
from compactor.formats.log.parse.compared import compared_lines, is_changed_line, is_labelled_value
from compactor.formats.log.parse.finding_record import DIAGNOSTIC, DIFF, MESSAGE, STACK, TEST, LogFinding
from compactor.formats.log.parse.places import LIBRARY, is_standard_header
from compactor.formats.log.parse.results import gives_no_reason, is_notice
from compactor.formats.log.parse.severity import FAILED_TEST_STARTS
from compactor.formats.log.parse.stacks import exception_chain, in_odd_thread, innermost_frame, own_frames
from compactor.formats.log.scan.levels import ERROR, FATAL, LOGGED, SUSPECT, WARNING, clock_in
from compactor.formats.log.scan.messages import exception_in, message, name_in, rule_in, says_something
from compactor.matching.patterns import lazy
from compactor.render.markers import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from compactor.formats.log.parse.blocks import Block
    from compactor.formats.log.parse.structure import LogStructure

# A runner's word on one test, before or after the test's name.
_TEST_RESULT = lazy(
    r"(?:[•─-]+ |\[ *)?(?:FAIL(?:ED)?|Failure|Test Failed)\b[ :\]\[]"
    r"|.*(?:[ .\[]FAIL(?:ED)?(?: \*\*\*|\]| \(\S+:\d+\))?|\.\.\. ?\*?failed\*?| \[E\]"
    r"|(?:\.\.\. ?|\S  +)ERROR)$"
)
_SETTINGS = lazy(r"[A-Z_]{2,40}=\S* [A-Z_]{2,40}=")
_ONLY_A_PLACE = lazy(r"\W{0,4}(?:\w+ ){0,3}\S{1,200}\.\w{1,5},? (?:@|line) \d+\W{0,2}$")
_MILD = lazy(r"[!i⚠] |\w+ \((?:info|style|warning)\): ")
_NOT_THE_MESSAGE = ("Error Trace", "Error Context", "location: ", "error: |", "--- ", "+++ ", "@@ ")
_UNFINISHED = (":", "|-", ",", " was", " of", " the", ": Failure")
_FINISHED = (".", "!", "?", ")", "]", "'", '"', "`", ";", "}", ">")
# A shorter line was not wrapped for lack of room.
_SHORTEST_WRAPPED = 36
_STEP_OF_A_CHAIN = lazy(r"in [‘']|required |recursively |note: (?:in (?:inst|exp|call)|while )")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".tcc", ".inl", ".ipp")
_LONGEST_REASON = 3
_LONGEST_TITLE = 6
_MOST_EXAMINED = 400
_LONGEST_SAID = 400


def dissect(structure: LogStructure, blocks: list[Block]) -> Iterator[LogFinding]:
    """A diagnostic of one line is taken apart only once, however often a build repeats it."""
    marks, places = structure.marks, structure.places
    seen: set[tuple[str, int, int | None]] = set()
    for block in blocks:
        head = block.head
        is_plain = head not in marks.titles and head not in marks.sections and head not in marks.owners
        if block.end == block.start + 1 and is_plain and places.diagnostics.get(head, (False, ""))[1]:
            key = (structure.log.bodies[head], structure.steps.zones[head], places.row_headings.get(head))
            if key not in seen:
                seen.add(key)
                yield _one_line_diagnostic(structure, block)
        else:
            yield _Dissection(structure, block).finding()


def _one_line_diagnostic(structure: LogStructure, block: Block) -> LogFinding:
    """A short cut for the commonest finding, which has no parts to tell apart."""
    head = block.head
    said = message(structure.content(head))
    severity = max(block.severity, min(ERROR, structure.severity(head)))
    return LogFinding(
        kind=DIAGNOSTIC,
        severity=WARNING if block.severity == WARNING or _MILD.match(said) else severity,
        start=head,
        head=head,
        end=block.end,
        message=(head,),
        said=said,
        where=head,
        place=structure.places.place(head),
        rule=rule_in(said),
    )


class _Dissection:
    def __init__(self, structure: LogStructure, block: Block) -> None:
        self._structure, self._block, self._places = structure, block, structure.places
        self._head, self._lines = block.head, range(block.start, block.end)
        self._opener = structure.content(block.head)
        self._has_stack = len(self._lines) > 1 and not self._places.frames.keys().isdisjoint(self._lines)
        marks = structure.marks
        titled = block.head in marks.titles or block.head in marks.sections
        self._is_marked = titled or marks.owners.get(block.head) is not None
        self._kind = self._find_kind()

    def finding(self) -> LogFinding:
        structure, head = self._structure, self._head
        title = self._title()
        fields = {**vars(self._block), "kind": self._kind, "title": title, "has_stack": self._has_stack}
        if len(self._lines) == 1 or self._kind == DIFF:
            lines: tuple[int, ...] = (head,)
            where = head if head in self._places.diagnostics else None
        else:
            self._told = self._telling_lines(title)
            fields["chain"] = chain = tuple(
                at for at in exception_chain(structure, self._lines) if at not in title
            )
            lines = self._with_continuation(self._message_line(chain))
            where = self._where(lines[0])
            fields |= self._values(lines)
            lines = self._with_wrapped(lines, str(fields["wrapped"]))
        found = LogFinding(**fields, message=lines, said=self._said(lines), where=where)
        return self._completed(found)

    def _completed(self, found: LogFinding) -> LogFinding:
        structure = self._structure
        place = self._places.place(found.where) if found.where is not None else None
        if found.kind == TEST:
            name = name_in(" ".join(map(structure.content, found.title)))
            is_bare = found.message[0] in found.title and not place and not found.compared
            return found.replace(place=place, name=name, is_bare=is_bare, is_marked=self._is_marked)
        if found.kind != DIAGNOSTIC:
            return found.replace(place=place) if place else found
        # A linter may mark the severity only before the message.
        severity = max(found.severity, min(ERROR, structure.severity(found.message[0])))
        severity = WARNING if found.is_warning or _MILD.match(found.said) else severity
        rule = rule_in(message(self._opener)) or rule_in(found.said)
        return found.replace(
            place=place, rule=rule, severity=severity, site=self._site(found), reason=self._reason()
        )

    def _site(self, found: LogFinding) -> int | None:
        """A compiler tells how it got into a template or a macro: the innermost step in a source file."""
        places = self._places
        steps = [
            index
            for index in self._lines
            if _STEP_OF_A_CHAIN.match(places.diagnostics.get(index, (0, ""))[1])
        ]
        inward = [index for index in reversed(steps) if index < self._head] + [
            at for at in steps if at > self._head
        ]
        own = [index for index in inward if places.owner(index) != LIBRARY and not self._is_in_header(index)]
        return own[0] if own and found.where is not None and self._is_in_header(found.where) else None

    def _is_in_header(self, index: int) -> bool:
        path = (self._places.place(index) or ("",))[0]
        return path.endswith(_HEADERS) or is_standard_header(path)

    def _reason(self) -> tuple[int, ...]:
        """The last of the lines that are each indented under the one before, or the last note."""
        log, places = self._structure.log, self._places
        below = range(self._head + 1, self._block.end)
        nested = list(
            takewhile(lambda at: log.indent(at) > log.indent(at - 1) and self._is_sentence(at), below)
        )
        if len(nested) > 1:
            return tuple(nested[-_LONGEST_REASON:])
        notes = [index for index in below if places.diagnostics.get(index, (0, ""))[1].startswith("note:")]
        if not notes or places.owner(notes[-1]) == LIBRARY or "requested here" in log.bodies[notes[-1]]:
            return ()
        # A macro's name says less than the statement in which it stands.
        has_statement = "of macro" in log.bodies[notes[-1]] and notes[-1] + 1 in below
        return (notes[-1], notes[-1] + 1) if has_statement else (notes[-1],)

    def _is_sentence(self, index: int) -> bool:
        text = self._structure.content(index)
        return text[:1].isupper() and text.endswith(".")

    def _find_kind(self) -> str:
        places, head = self._places, self._head
        if self._is_marked:
            return TEST
        if head in places.diffs:
            return DIFF
        if head in places.diagnostics or head + 1 in places.arrows or head in places.placed_above:
            return STACK if self._has_stack and head not in places.row_headings else DIAGNOSTIC
        if self._block.severity >= LOGGED and self._names_a_test():
            return TEST
        return STACK if self._has_stack else MESSAGE

    def _names_a_test(self) -> bool:
        opener = self._opener[:300]
        is_result = opener.startswith(FAILED_TEST_STARTS) or bool(_TEST_RESULT.match(opener))
        # An installer's cross heads a message, not a test.
        is_sentence = opener.endswith(".") or (opener.isupper() and " " in opener and "_" not in opener)
        is_sentence = is_sentence or opener[2:].startswith("[ERROR] ")
        return is_result and not is_sentence and not clock_in(opener) and name_in(opener) != opener

    def _title(self) -> tuple[int, ...]:
        """Some runners give a test's name, or the rest of it, on the next lines."""
        structure, head = self._structure, self._head
        if self._kind != TEST:
            return ()
        if (owner := structure.marks.owners.get(head)) is not None:
            return (owner,)
        if self._opener.endswith(("Failure:", "Error:")) and head + 1 < self._block.end:
            return head, head + 1
        below = range(head + 1, min(head + _LONGEST_TITLE, self._block.end))
        # A suite without a name leaves a line blank.
        lines = [head, *(at for at in below if structure.log.bodies[at] or not self._opener[:-1].isdigit())]
        for nth, (above, index) in enumerate(pairwise(lines), 2):
            nested = structure.log.indent(index) > structure.log.indent(above)
            if not nested or structure.severity(index) >= ERROR or not self._is_prose(index):
                break
            if structure.log.bodies[index].endswith(":") and not is_labelled_value(structure.content(index)):
                return tuple(lines[:nth])
        return (head,)

    def _is_prose(self, index: int) -> bool:
        marks, places = self._structure.marks, self._places
        special = (places.frames, places.diagnostics, marks.noise, marks.sources)
        return not any(index in lines for lines in special)

    def _telling_lines(self, title: tuple[int, ...]) -> list[int]:
        """The lines after the head that could be part of a message."""
        structure = self._structure
        lines = [index for index in range(self._head, self._block.end) if index not in title]
        marked = [index for index in lines if structure.has_margin(index)] if structure.marks.margin else []
        marks = structure.marks
        unwanted = (self._places.frames, marks.noise, marks.sources, marks.recaps)
        return [
            index
            for index in (marked or lines)[:_MOST_EXAMINED]
            if not any(index in kind for kind in unwanted)
            and says_something(text := structure.content(index))
            and not _SETTINGS.match(text)
            and not (text[0] in ">❱|│0123456789" and "|" in text[:12].replace("│", "|"))
        ]

    def _message_line(self, chain: tuple[int, ...]) -> int:
        structure = self._structure
        raised = [index for index in chain if not structure.content(index).startswith("Suppressed")]
        if raised and self._kind in (TEST, STACK):
            return raised[-1]
        if self._kind == DIAGNOSTIC and not self._places.diagnostics.get(self._head, (True, "?"))[1]:
            # The head gives only the place, and the message follows a pointer at the source.
            return next((at for at in self._told if structure.content(at).startswith("^")), self._head)
        is_empty = self._kind == DIAGNOSTIC and "━━" in self._opener
        is_empty = is_empty or (self._opener.isalpha() and gives_no_reason(self._opener))
        if self._head in self._told and not is_empty and not self._opener.endswith(":"):
            return self._head
        return self._first_statement(must_move=self._head not in self._told or is_empty)

    def _first_statement(self, must_move: bool) -> int:
        """Under a title: the first error, else the first compared value, else the first words."""
        structure = self._structure
        told = [
            index
            for index in self._told
            if index != self._head and not structure.content(index).startswith(_NOT_THE_MESSAGE)
        ]
        error = next((index for index in told if structure.severity(index) >= ERROR), None)
        if error is not None and (must_move or self._block.severity != FATAL):
            return self._reason_in_fields(error, told)
        if not must_move:
            return self._head
        texts = ((index, structure.content(index)) for index in told)
        prose = (index for index, text in texts if not (text.endswith(":") or _ONLY_A_PLACE.match(text)))
        return next(prose, told[0] if told else self._head)

    def _reason_in_fields(self, error: int, told: list[int]) -> int:
        """An error that only opens a list of fields leaves its reason to one of them."""
        structure = self._structure
        if not (structure.content(error).endswith("=>") or structure.log.parts.get(error) == 0):
            return error
        alarms = (at for at in told if at > error and at not in structure.log.remainders)
        reasons = [
            at for at in alarms if structure.severity(at) >= SUSPECT and not is_notice(structure.content(at))
        ]
        return max(reasons, key=structure.severity, default=error)

    def _with_continuation(self, first: int) -> tuple[int, ...]:
        """A message goes on after a colon, and where it was wrapped."""
        lines = [first]
        if self._structure.content(first).endswith((": [", ": {")):  # an error that is printed as its fields
            fields = (index for index in self._told if index > first)
            lines += [
                at for at in fields if self._structure.content(at).startswith(('"message":', "message:"))
            ][:1]
            return tuple(lines)
        for index in [index for index in self._told if index > first][:2]:
            if not self._continues(lines[-1], index):
                break
            lines.append(index)
        return tuple(lines)

    def _continues(self, last: int, index: int) -> bool:
        structure = self._structure
        text, following = structure.content(last), structure.content(index)
        if index - last > 2 or (is_changed_line(following) and following[1] == " " and " - " in following):
            return False
        if text.endswith(_UNFINISHED):
            return True
        is_plain = structure.severity(index) <= SUSPECT or index in structure.ratings.tagged
        is_cut = len(text) >= _SHORTEST_WRAPPED and not text.endswith(_FINISHED) and index == last + 1
        is_prose = following[0].isalpha() and " " in following and self._is_prose(index)
        goes_on = self._kind != DIAGNOSTIC and (following[0].islower() or text.count("(") > text.count(")"))
        return is_plain and is_cut and is_prose and goes_on and not is_labelled_value(following)

    def _where(self, message_line: int) -> int | None:
        structure, places = self._structure, self._places
        if self._head in places.placed_above:
            return places.placed_above[self._head]
        announced = [index for index in self._lines if index in places.announcing and index <= message_line]
        if announced and places.owner(announced[-1]) != LIBRARY:
            return announced[-1]
        frames = own_frames(structure, self._lines)
        frame = innermost_frame(structure, in_odd_thread(structure, self._lines, frames), message_line)
        if frame is not None:
            return frame
        placed = [index for index in self._lines if index in places.arrows or index in places.diagnostics]
        # The steps that lead up to a diagnostic are its place only if its own is a library's.
        placed.sort(key=lambda index: (index < self._head, abs(index - self._head)))
        own = (index for index in placed if places.owner(index) != LIBRARY)
        return next(own, placed[0] if placed and self._kind == DIAGNOSTIC else None)

    def _values(self, message_lines: tuple[int, ...]) -> dict[str, object]:
        structure = self._structure
        said = structure.content(message_lines[0])
        compares = self._kind in (TEST, DIAGNOSTIC) or "ssert" in said or "xpect" in said
        compared, differing = compared_lines(structure, self._told) if compares else ([], [])
        following = [index for index in self._told if message_lines[0] <= index < message_lines[0] + 8]
        wrapped = wrapped_exception("\n".join(structure.content(index)[:300] for index in following))
        return {"compared": tuple(compared), "differing": tuple(differing), "wrapped": wrapped}

    def _with_wrapped(self, lines: tuple[int, ...], wrapped: str) -> tuple[int, ...]:
        """The line that names a wrapped exception is part of the message."""
        kind = wrapped.partition(":")[0]
        naming = (
            index for index in self._told if index >= lines[0] and kind in self._structure.content(index)
        )
        return tuple(sorted({*lines, next(naming, lines[0])})) if wrapped else lines

    def _said(self, lines: tuple[int, ...]) -> str:
        structure = self._structure
        if lines[0] in self._places.announcing and len(lines) > 1:
            lines = lines[1:]
        first = structure.content(lines[0])
        anchor = structure.ratings.anchors.get(lines[0], 0)
        if anchor > _LONGEST_SAID * 3 // 4 and self._kind != DIAGNOSTIC and not first.startswith("{"):
            return clip(structure.log.texts[lines[0]][anchor:], _LONGEST_SAID)
        first = first.lstrip("^-~ ") if first.startswith("^") else first
        parts = [exception_in(first) or message(first), *map(structure.content, lines[1:])]
        return " ".join(clip(part, 2 * _LONGEST_SAID).removesuffix('"}').strip("# ") for part in parts)
