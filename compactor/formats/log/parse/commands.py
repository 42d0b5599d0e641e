"""The commands of a script, where it echoes each one or says how each one ended."""

from __future__ import annotations

from bisect import bisect_left, bisect_right

from compactor.formats.log.scan.messages import says_something
from compactor.matching.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from compactor.formats.log.scan.lines import LogLines

_PROMPT = lazy(r"\$ \S|\+ (?!exit)(?:[a-z./\[']|\w+=|[A-Z] [-A-Z])[^\s:]*(?: |$)")
_NPM_SCRIPT = lazy(r"> \S+@\d\S* \S")
_ONLY_AN_EXIT = lazy(r"\W{0,4}(?:\w+ ){0,3}[Ee]xit(?:ed)?(?: with| exit| code| status){1,4}:? (\d+)\W{0,2}$")
_TOLERANT = lazy(r"[$+] [^;]*\|\| (?:true|:)$")
_LONGEST_EXIT = 60
_FEWEST_OF_A_SCRIPT = 3


class Commands:
    """A log that shows no commands is one.

    starts  in order, the index of each command's first line
    """

    def __init__(self, log: LogLines, alarmed: Iterable[int], steps: Iterable[int]) -> None:
        """`alarmed` are the lines with an alarm word, and `steps` those at which a job's steps start."""
        self._log = log
        echoes = (index for index, _ in log.find(r"[$+] |#!/") if _starts_a_command(log, index))
        short = (index for index in alarmed if len(log.bodies[index]) <= _LONGEST_EXIT)
        exits = {index: found[1] for index in short if (found := _ONLY_AN_EXIT.match(log.bodies[index]))}
        # Any program may report a child's failure. Only one that runs a list of commands reports successes.
        ends = [index + 1 for index in exits if index + 1 < len(log)] if "0" in exits.values() else []
        self.starts = sorted({0, *echoes, *ends, *steps})

    @property
    def is_a_script(self) -> bool:
        return len(self.starts) >= _FEWEST_OF_A_SCRIPT

    def start_of(self, index: int) -> int:
        return self.starts[bisect_right(self.starts, index) - 1]

    def span_of(self, index: int) -> range:
        nth = bisect_right(self.starts, index)
        return range(self.starts[nth - 1], self.starts[nth] if nth < len(self.starts) else len(self._log))

    def may_fail(self, index: int) -> bool:
        """Whether the script says that this line's command may fail. A trace shows the `true` below it."""
        span = self.span_of(index)
        if span.stop == len(self._log) and not self.is_a_script:  # later commands may have had no echo
            return False
        bodies = self._log.bodies
        is_told = _TOLERANT.match(bodies[span.start]) or bodies[span.stop : span.stop + 1] == ["+ true"]
        return bool(is_told) and not any(gap in span for gap in self._log.breaks)

    def that_printed_before(self, end: int) -> Iterator[range]:
        """The lines of each command that printed something before this line, from the last one back."""
        bodies = self._log.bodies
        for start in reversed(self.starts[: bisect_left(self.starts, end)]):
            span = self.span_of(start)
            if any(says_something(bodies[at]) for at in range(start + 1, min(span.stop, end))):
                yield span


def _starts_a_command(log: LogLines, index: int) -> bool:
    return is_prompt(log, index) or log.bodies[index].startswith("#!/")


def last_prompt(log: LogLines, start: int, end: int, announcement: str = "") -> int | None:
    """The last of these lines that echoes a command, or that follows the `announcement` of one."""
    for index in range(end - 1, start - 1, -1):
        body = log.bodies[index]
        is_announced = announcement and index and log.bodies[index - 1] == announcement
        if is_prompt(log, index) or _NPM_SCRIPT.match(body) or is_announced:
            return index
    return None


def is_prompt(log: LogLines, index: int) -> bool:
    """Whether the line echoes a command. Between other lines of a diff, a plus is no prompt."""
    body = log.bodies[index]
    if not body.startswith(("$ ", "+ ")) or not _PROMPT.match(body):
        return False
    return body[0] == "$" or not log.bodies[index - 1].startswith(("- ", "  ", "@@"))
