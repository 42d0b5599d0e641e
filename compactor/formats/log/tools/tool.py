"""What a recogniser may say about a tool's output."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from compactor.formats.log.excerpt import Excerpt


class Tool:
    """Patterns match from the first character after a line's indentation, and never across lines.

    signs    literal texts, one of which is in any output of the tool; without one, no pattern is compiled
    passed   its passing verdict
    failed   its failing verdict; in either, a group holds what the summary quotes, if not the whole line
    drives   it runs other tools, so its verdict covers theirs but theirs says more
    unit     what it gives a verdict for, if not for the whole run
    started  the start of a run, which has no outcome until a verdict follows
    title    the first line of one failure, whose details are indented under it
    section  the first line of one failure that runs until the next, a verdict or `end`
    noise    advice and decoration that tell nothing about this run
    refine   corrects the severities of lines, where that needs more than a pattern
    """

    def __init__(
        self,
        name: str,
        signs: tuple[str, ...],
        *,
        passed: str = "",
        failed: str = "",
        drives: bool = False,
        unit: str = "",
        started: str = "",
        title: str = "",
        section: str = "",
        end: str = "",
        noise: str = "",
        refine: Callable[[Excerpt], None] | None = None,
    ) -> None:
        self.name, self.signs, self.drives, self.refine = name, signs, drives, refine
        self.unit, self.noise = unit, noise
        self.patterns = {"failed": failed, "passed": passed, "started": started}
        self.patterns |= {"title": title, "section": section, "end": end}
