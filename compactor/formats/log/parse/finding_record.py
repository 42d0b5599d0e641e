"""The immutable record of one finding, and its kinds."""

from __future__ import annotations

from compactor.formats.log.parse.stack_dialects import opens_stack
from compactor.formats.log.scan.levels import WARNING
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.parse.structure import LogStructure

TEST, DIAGNOSTIC, STACK, DIFF, MESSAGE = "test", "diagnostic", "stack", "diff", "message"


class LogFinding(Frozen):
    """Lines are indices. It spans `start` up to `end`, and `head` is the line that announces it.

    title       the lines that name a failed test, whose `name` that is
    message     the lines that say what went wrong; `said` is their text, without time and place
    compared    the lines that show expected and actual values; `differing` are further ones
    where       the line that best says where; `place` is that file and line
    chain       the lines that each state one exception, in the order printed
    wrapped     the exception that its assertion ran into
    site        for a diagnostic in a header, the line that names the call which led there
    reason      the lines at the end of a diagnostic's chain of notes
    identity    a test's full name, with its file, class or suite as far as the runner gives them
    rule        the linter's rule or the compiler's code
    recap       the line that names its test again, in the runner's list of failures
    is_bare     it is a test's result with no message
    is_marked   it is a failed test by a runner's own grammar, and not only by its looks
    """

    kind: str
    severity: int
    start: int
    head: int
    end: int
    message: tuple[int, ...]
    said: str
    title: tuple[int, ...] = ()
    name: str = ""
    compared: tuple[int, ...] = ()
    differing: tuple[int, ...] = ()
    where: int | None = None
    place: tuple[str, int] | None = None
    chain: tuple[int, ...] = ()
    wrapped: str = ""
    site: int | None = None
    reason: tuple[int, ...] = ()
    identity: str = ""
    rule: str = ""
    has_stack: bool = False
    recap: int | None = None
    is_bare: bool = False
    is_marked: bool = False

    @property
    def has_id(self) -> bool:
        """Whether its identity is of the form `file::test`, with which it can be run again."""
        return "::" in self.identity and ":: " not in self.identity

    @property
    def is_warning(self) -> bool:
        return self.severity == WARNING


def core_lines(structure: LogStructure, found: LogFinding) -> list[int]:
    """The lines that are shown together or not at all."""
    lines = {*found.title, *found.message, *found.compared, *found.reason}
    if found.site is not None:
        lines.add(found.site)
    if found.where is not None:
        lines |= {found.where, structure.places.row_headings.get(found.where, found.where)}
    if not opens_stack(structure.log.bodies[found.head][:60]):
        lines.add(found.head)
    return sorted(lines)
