"""One input's answer in its tier, within its share of the budget."""

from __future__ import annotations

from itertools import groupby

from compactor.render import markers
from compactor.render.layout import Frame, line_size
from compactor.render.summary import LONGEST_SUMMARY, summary_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.pipeline import Reading
    from compactor.render.guard import Guard
    from compactor.render.layout import Layout
    from compactor.rules import Rules

_SHORTEST_SUMMARY = 24
_NARROWEST_LINE = 20
# One more gap marker, and the marks of a line that is clipped twice.
_MARKERS_OF_A_LINE = 40


class Draft:
    """In the text format `body` is the finished output. In the others it lacks summary and pointer.

    `pointed` says whether the trace's pointer found room.
    """

    def __init__(
        self,
        reading: Reading,
        tier: str,
        body: str,
        truncated: bool,
        summary: str = "",
        pointed: bool = False,
    ) -> None:
        self.reading, self.tier, self.body, self.truncated = reading, tier, body, truncated
        self.pointed, self._summary = pointed, summary

    @property
    def summary(self) -> str:
        return self._summary or summary_line(self.reading)


def whole_draft(reading: Reading) -> Draft | None:
    """The input as it is, if the tier allows that and the input is small enough to be at hand."""
    if reading.whole is None or reading.options.tier in ("summary", "snippet"):
        return None
    rules = reading.options.rules
    if rules and rules.drop and (text := _without_dropped(reading.whole, rules, reading.guard)):
        return Draft(reading, "snippet" if reading.options.tier == "auto" else "full", text, True)
    return Draft(reading, "full", reading.whole, False)


def short_draft(reading: Reading, budget: int, stated_cap: int) -> Draft:
    """At most `budget` bytes of body and summary. `stated_cap` is the cap that the limiter's marker names."""
    options = reading.options
    framed = options.format == "text"
    pointer = reading.source.trace.pointer if reading.source.trace else ""
    if options.tier == "summary" or reading.binary:
        return _summary_draft(reading, budget, pointer if framed else "")
    summary = ""
    if not framed:
        summary = summary_line(reading, min(LONGEST_SUMMARY, max(_SHORTEST_SUMMARY, budget)))
        budget, pointer = max(0, budget - len(summary.encode())), ""
    if options.tier == "full" or reading.broken:
        return _limited_draft(reading, budget, stated_cap, summary, pointer)
    return _snippet_draft(reading, budget, summary, pointer)


def _summary_draft(reading: Reading, budget: int, pointer: str) -> Draft:
    framed = reading.options.format == "text"
    summary = summary_line(
        reading, min(LONGEST_SUMMARY, budget - 1 if framed else max(_SHORTEST_SUMMARY, budget))
    )
    # The tier is one line, so the pointer shares it or moves to stderr.
    line = f"{summary} {markers.pointer(pointer)}"
    pointed = bool(pointer) and line_size(line) <= min(budget, LONGEST_SUMMARY + 1)
    body = (line if pointed else summary) + "\n" if budget > len(markers.TINY) else markers.TINY[:budget]
    return Draft(reading, "summary", body if framed else "", reading.source.size > 0, summary, pointed)


def _limited_draft(reading: Reading, budget: int, stated_cap: int, summary: str, pointer: str) -> Draft:
    from compactor.render.limiter import head_and_tail, marker_size

    feed = "" if reading.ends.tail.endswith(b"\n") else "\n"
    ending = f"{feed}{markers.pointer(pointer)}\n" if pointer else ""
    if budget - len(ending.encode()) < 2 * marker_size(reading.ends, stated_cap):
        ending = ""
    body = head_and_tail(reading.ends, budget - len(ending.encode()), stated_cap, reading.guard) + ending
    tier = "full" if reading.options.tier == "full" else "snippet"
    return Draft(reading, tier, body, True, summary, bool(ending))


def _snippet_draft(reading: Reading, budget: int, summary: str, pointer: str) -> Draft:
    report = reading.report
    heading = "" if summary or report.titled else summary_line(reading)
    layout = _layout(reading, heading, pointer)
    if layout.size > budget and pointer:
        pointer = ""
        layout = _layout(reading, heading, "")
    while layout.size > budget and len(heading) > _SHORTEST_SUMMARY:
        size = len(heading.encode()) - (layout.size - budget)
        heading = summary_line(reading, max(size, _SHORTEST_SUMMARY))
        layout = _layout(reading, heading, "")
    if layout.size <= budget:
        layout = _filled(reading, layout, heading, pointer, min(budget, report.ceiling or budget))
        if text := layout.text():
            return Draft(reading, "snippet", text, layout.omits(), summary, bool(pointer))
    if not reading.source.size:
        return Draft(reading, "snippet", "", False, summary)
    start = "" if summary else summary_line(reading).removesuffix(markers.TINY)
    body = markers.clip_bytes(f"{start} {markers.TINY}".lstrip(), budget)
    return Draft(reading, "snippet", body, True, summary)


def _filled(reading: Reading, layout: Layout, summary: str, pointer: str, budget: int) -> Layout:
    """Where not one quoted line fits at its usual width, narrower ones are better than none."""
    from compactor.select import select

    bare = layout.size
    widest = budget - bare - _MARKERS_OF_A_LINE
    while True:
        select(reading.ordered, layout, max(budget, bare))
        if layout.size != bare or reading.report.layout or widest < _NARROWEST_LINE:
            return layout
        layout = _layout(reading, summary, pointer, widest)
        widest //= 2  # a character may take several bytes


def _layout(reading: Reading, summary: str, pointer: str, widest: int = 0) -> Layout:
    from compactor.render.quoted import QuotedLayout

    frame = Frame(summary, pointer, reading.options.width, reading.guard, widest)
    return (reading.report.layout or QuotedLayout)(reading.report, frame)


def _without_dropped(whole: str, rules: Rules, guard: Guard) -> str:
    """The input with markers for the lines that a `--drop` flag matches; empty if it matches none."""
    from compactor.reading.lines import with_line_feeds

    text = b"".join(with_line_feeds([whole.encode()])).decode()
    lines = [guard(line) for line in text.removesuffix("\n").split("\n")] if text else []
    shown: list[str] = []
    done, any_dropped = 0, False
    for dropped, group in groupby(lines, rules.drops):
        run = list(group)
        shown += [markers.gap(done + 1, done + len(run))] if dropped else run
        done, any_dropped = done + len(run), any_dropped or dropped
    return "\n".join(shown) + "\n" if any_dropped else ""
