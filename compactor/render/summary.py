"""The summary line."""

from __future__ import annotations

from compactor.render.markers import clip_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.pipeline import Reading

# With its line end, the line is at most 200 bytes.
LONGEST_SUMMARY = 199
SEPARATOR = " | "
_LONGEST_COMMAND = 48
_SHORTEST_FACT = 52


def summary_line(reading: Reading, size: int = LONGEST_SUMMARY) -> str:
    def flat(text: str) -> str:
        return " ".join(reading.guard(text).split())

    source = reading.source
    words = [{True: "OK", False: "FAILED", None: ""}[reading.ok]]
    if source.incomplete:
        words.append(f"[incomplete: {source.incomplete}]")
    origin = [clip_bytes(flat(source.command or ""), _LONGEST_COMMAND)]
    if source.exit_code is not None:
        origin.append(f"exit code {source.exit_code}")
    if any(origin):
        words.append(f"({', '.join(filter(None, origin))})")
    lead = " ".join(filter(None, words))
    room = size - len(lead.encode()) - bool(lead)
    facts = _share([flat(fact) for fact in reading.report.facts], room)
    return clip_bytes(f"{lead} {SEPARATOR.join(facts)}".strip(), size)


def _share(facts: list[str], room: int) -> list[str]:
    """Short facts stay whole and long ones share the rest. The last ones go before any gets too short."""
    while True:
        left = room - len(SEPARATOR) * (len(facts) - 1)
        sizes = sorted(len(fact.encode()) for fact in facts)
        while sizes and sizes[0] * len(sizes) <= left:
            left -= sizes.pop(0)
        if not sizes:
            return facts
        each = left // len(sizes)
        if each >= _SHORTEST_FACT or len(facts) == 1:
            return [clip_bytes(fact, max(each, 3)) for fact in facts]
        facts = facts[:-1]
