"""The final output for all inputs together, measured as it will be printed."""

from __future__ import annotations

from compactor.render import markers
from compactor.render.draft import short_draft, whole_draft

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from compactor.options import Options
    from compactor.pipeline import Reading
    from compactor.reading.source import Source
    from compactor.render.draft import Draft
    from compactor.render.guard import Guard

_UNCAPPED = 1 << 62
# Few texts average more than this, and a first try that is too large only costs another try.
_BYTES_PER_TOKEN = 6
# A file gets no section of its own with less than this, since a heading alone says nothing.
_SMALLEST_SECTION = 60
# Markdown's own frame around a pointer, with some room left for a summary.
_ROOM_BESIDE_POINTER = 200


class Output:
    """`notices` are lines for stderr, without the program's name."""

    def __init__(self, text: str, drafts: Sequence[Draft], notices: list[str]) -> None:
        self.text, self.drafts, self.notices = text, drafts, notices


def render(
    readings: Sequence[Reading], options: Options, decorate: Callable[[str], str] | None = None
) -> Output:
    """`decorate` colours shortened text within the budget. ValueError if JSON's envelope cannot fit."""
    cap = _Cap(options)
    wholes = [whole_draft(reading) for reading in readings]
    drafts = [draft for draft in wholes if draft]
    text = _dress(drafts, readings, options) if len(drafts) == len(readings) else None
    if text is None or cap.excess(text):
        budget = cap.first_budget
        while True:
            drafts = _share(readings, wholes, options, budget)
            text = _dress(drafts, readings, options)
            if decorate and options.format == "text":
                text = decorate(text)
            excess = cap.excess(text)
            if not excess:
                break
            if not budget:
                text, drafts = _last_resort(text, options, cap), []
                break
            used = min(budget, len(text.encode()))
            budget = max(used - excess, used // 2)
    return Output(text, drafts, cap.notices + _notices(readings, drafts, options))


class _Cap:
    def __init__(self, options: Options) -> None:
        self._bytes, self._tokens = options.budget or _UNCAPPED, options.max_tokens
        self.first_budget = min(self._bytes, self._tokens * _BYTES_PER_TOKEN if self._tokens else _UNCAPPED)
        self.notices: list[str] = []
        self._tokenizer = options.tokenizer
        self._counter: Callable[[str], int] | None = None

    def tokens(self, text: str) -> int:
        if self._counter is None:
            from compactor.tokens import load_counter

            counter = load_counter(self._tokenizer)
            self._counter = counter.count
            self.notices += counter.notices
        return self._counter(text)

    def excess(self, text: str) -> int:
        """About how many bytes the text is over; 0 only if it is within both caps."""
        size = len(text.encode())
        if size > self._bytes:
            return size - self._bytes
        # No token is shorter than a byte, so a short text needs no vocabulary.
        if self._tokens and size > self._tokens and (tokens := self.tokens(text)) > self._tokens:
            return max(1, size - size * self._tokens // tokens)
        return 0


def _share(
    readings: Sequence[Reading], wholes: Sequence[Draft | None], options: Options, budget: int
) -> list[Draft]:
    """Equal shares by weight. What a small file does not need goes to the others."""

    def draft(index: int, share: int) -> Draft:
        whole = wholes[index]
        if whole and _size(whole, options) <= share and (len(readings) > 1 or options.format != "text"):
            return whole
        stated = options.max_bytes if options.max_bytes and not options.max_tokens else share
        made = short_draft(readings[index], share, stated)
        trace = readings[index].source.trace
        if trace and options.format != "text":
            made.pointed = options.format == "json" or share >= len(trace.pointer) + _ROOM_BESIDE_POINTER
        return made

    if len(readings) == 1:
        return [draft(0, budget)]
    chosen = list(range(len(readings)))
    if options.format != "json":
        chosen, budget = _with_room(readings, wholes, budget)
    weights = {index: readings[index].report.weight for index in chosen}
    needs = {index: _size(draft(index, budget), options) for index in chosen}
    drafts = {}
    for index in sorted(chosen, key=lambda index: needs[index] / weights[index]):
        drafts[index] = draft(index, max(0, budget) * weights[index] // sum(weights.values()))
        budget -= _size(drafts[index], options)
        del weights[index]
    return [drafts[index] for index in sorted(drafts)]


def _with_room(
    readings: Sequence[Reading], wholes: Sequence[Draft | None], budget: int
) -> tuple[list[int], int]:
    """The files that get a section, failed ones first, and the budget that their headings leave."""
    chosen = []
    spare = budget
    for index in sorted(range(len(readings)), key=lambda index: readings[index].ok is not False):
        title = len(heading(readings[index].source, readings[index].guard).encode()) + 1
        whole = wholes[index]
        spare -= title + min(_SMALLEST_SECTION, len(whole.body.encode()) if whole else _SMALLEST_SECTION)
        if spare < 0:
            break
        chosen.append(index)
        budget -= title
    return chosen, budget


def _size(draft: Draft, options: Options) -> int:
    return len(draft.body.encode()) + (0 if options.format == "text" else len(draft.summary.encode()))


def heading(source: Source, guard: Guard) -> str:
    name = guard(source.name or "-").replace("\n", " ")
    return f"==> {name} <==\n"


def _dress(drafts: Sequence[Draft], readings: Sequence[Reading], options: Options) -> str:
    if options.format == "json":
        from compactor.render.envelope import as_json

        return as_json(drafts)
    unshown = len(readings) - len(drafts)
    ending = markers.more(unshown, "file") + "\n" if unshown else ""
    if options.format == "markdown":
        from compactor.render.markdown import as_markdown

        return as_markdown(drafts) + ending
    if len(readings) == 1:
        return drafts[0].body
    shortened = unshown or any(draft.truncated for draft in drafts)
    sections = []
    for draft in drafts:
        # Beside a shortened file, one that fits is quoted text like any other.
        body = draft.reading.guard(draft.body) if shortened and not draft.truncated else draft.body
        title = heading(draft.reading.source, draft.reading.guard)
        sections.append(title + body + ("\n" if body[-1:] not in ("", "\n") else ""))
    return "".join(sections) + ending


def _last_resort(smallest: str, options: Options, cap: _Cap) -> str:
    if options.format != "json":
        return next(text for text in (markers.TINY, ".", "") if not cap.excess(text))
    size = len(smallest.encode())
    if options.budget and size > options.budget:
        raise ValueError(f"the budget is too small for JSON output: the minimum here is {size} bytes")
    raise ValueError(
        f"the budget is too small for JSON output: the minimum here is {cap.tokens(smallest)} tokens"
    )


def _notices(readings: Sequence[Reading], drafts: Sequence[Draft], options: Options) -> list[str]:
    by_reading = {draft.reading: draft for draft in drafts}
    notices = []
    for reading in readings:
        source, draft = reading.source, by_reading.get(reading)
        lines = list(source.notices)
        if options.format == "text" and (draft is None or draft.tier == "full" or reading.broken):
            # No summary line is there to say it.
            lines += filter(None, [reading.trouble()])
        if source.trace and (draft is None or (draft.truncated and not draft.pointed)):
            lines.append(markers.pointer(source.trace.pointer))
        label = f"{source.name}: " if source.name and len(readings) > 1 else ""
        notices += [reading.guard(label + line) for line in lines]
    return notices
