"""The parts of one incident, and what each is worth to whoever must fix it."""

from __future__ import annotations

from compactor.formats.log.incidents import CHAIN_LINKS, TRACEBACK
from compactor.formats.log.places import LIBRARY
from compactor.formats.log.severity import ERROR, FATAL, LOGGED, PLAIN, SUSPECT, WARNING
from compactor.formats.log.stacks import find_chain, innermost_own_frame, weigh_frames
from compactor.formats.log.templates import template
from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.incidents import Incident
    from compactor.formats.log.survey import Survey

# A line that gives a compared value or a reason.
_VALUE = lazy(
    r"(?i)[^\w+-]{0,12}(?:expected|actual|received|got|want|left|right|but\b|found|required|reason|symbol"
    r"|location|error|message|assert|which is|value of|to (?:be|equal|contain)|failed assert|caused by"
    r"|detail|param|sql)"
)
_LISTING = lazy(r"([>❱])? ?(\d{1,9})? *(?:[|│]|(?<=\d):? )(.*)")
_NEAR_THE_TOP = 200


def dissect(survey: Survey, incident: Incident) -> None:
    """Set the incident's `chain`, `message` and `where`."""
    log, places = survey.log, survey.places
    if incident.end - incident.start == 1 or incident.is_diff:
        incident.where = incident.head if incident.located else None
        return
    incident.chain = find_chain(survey, incident)
    raised = [index for index in incident.chain if not log.bodies[index].lstrip().startswith("Suppressed")]
    opener = log.bodies[incident.head].strip()
    if raised and (incident.has_stack or incident.titled):
        incident.message = raised[-1]
    elif incident.titled or opener.endswith(":") or opener.startswith(("--- FAIL", "FAIL")):
        incident.message = _first_statement(survey, incident)
    incident.where = innermost_own_frame(survey, incident)
    if incident.where is None:
        lines = range(incident.start, incident.end)
        placed = (index for index in lines if index in places.arrows or index in places.diagnostics)
        incident.where = next((index for index in placed if places.owner(index) != LIBRARY), None)


def values(survey: Survey, incident: Incident) -> list[str]:
    """The compared values or reasons that directly follow the message."""
    lines = survey.log.bodies[incident.message + 1 : min(incident.message + 3, incident.end)]
    return [line.strip() for line in lines if _VALUE.match(line[:80])]


def weigh_lines(survey: Survey, incident: Incident) -> dict[int, float]:
    """By index, the worth of each of the incident's lines, from 0 to 1."""
    log = survey.log
    worth = weigh_frames(survey, incident)
    scale = _Scale(survey, incident)
    seen: dict[str, int] = {}
    for index in range(incident.start, incident.end):
        text = log.bodies[index].strip()
        if index in log.remainders:
            worth[index] = 0.9
        elif index not in worth and _says_something(text) and index not in survey.marks.noise:
            shape = template(text)
            repeats = seen[shape] = seen.get(shape, -1) + 1
            # The second of a pair, such as two lines of a diff, is no repeat.
            damping = 1 if repeats < 2 and index not in scale.chain else 0.4**repeats
            worth[index] = scale.weigh(index, text) * damping
    if incident.chain:
        worth[incident.chain[0]] = 0.95
    bare = TRACEBACK in log.bodies[incident.head][:60]
    worth[incident.head] = 0.35 if bare else 1.0
    worth[incident.message] = 1.0
    if incident.where is not None:
        worth[incident.where] = max(worth.get(incident.where, 0), 0.92)
    return worth


class _Scale:
    """Weighs an incident's lines in order. Worth fades with the distance from the last telling one."""

    def __init__(self, survey: Survey, incident: Incident) -> None:
        self._survey, self._incident = survey, incident
        self.chain = set(incident.chain)
        place = survey.places.place(incident.where) if incident.where is not None else None
        self._line_at_fault = str(place.line) if place else None
        # Above pytest's message stands the whole source of the test.
        lists_source = incident.titled and survey.log.bodies[incident.message].startswith("E ")
        self._source_until = incident.message if lists_source else 0
        self._distance = self._details = self._previous = 0
        self._in_library = False  # whether the last note was about a library's source

    def weigh(self, index: int, text: str) -> float:
        log, places = self._survey.log, self._survey.places
        if self._previous < (self._incident.where or 0) < index:
            self._distance = 0
        self._previous = index
        if index in self.chain or index == self._incident.head:
            self._distance = self._details = 0
            return 0.85
        if text.startswith((*CHAIN_LINKS, TRACEBACK, "stack backtrace")):
            return 0.45 if text.startswith(CHAIN_LINKS) else 0.1
        if index in places.arrows or index in places.diagnostics:
            self._distance += 1
            self._in_library = places.owner(index) == LIBRARY
            return 0.05 if self._in_library else 0.2 + 0.55 * 0.9**self._distance
        if self._incident.is_diff and not text.startswith(("+", "-")):
            return 0.3 if text.startswith("@@") else 0.15
        if text.startswith("+++ ") or (text.startswith("---") and text.endswith("---")):
            return 0.3
        if (listed := self._weigh_source(index, text)) is not None:
            return 0.05 if self._in_library else listed
        self._distance += 1
        level = log.severities.get(index, PLAIN)
        if text.startswith(("E ", "-", "+")) or _VALUE.match(text) or " expected " in text:
            self._distance, self._details = 0, self._details + 1
            return 0.3 + 0.55 * 0.9**self._details
        if level >= LOGGED and index not in log.tagged:
            self._distance = 0
            return 0.75
        return 0.12 + 0.6 * 0.87**self._distance + {SUSPECT: 0.2, WARNING: 0.1}.get(level, 0)

    def _weigh_source(self, index: int, text: str) -> float | None:
        listing = _LISTING.match(text) if text[0] in ">❱|│" or text[0].isdigit() else None
        if listing and listing[2] and (self._incident.where is not None or "|" in text[:10]):
            return 0.62 if listing[1] or ">>>" in text or listing[2] == self._line_at_fault else 0.24
        if listing and listing[3].lstrip().startswith(("^", "-", "|", "~")):
            return 0.75 if "^" in text else 0.4
        if text.startswith("> "):
            return 0.68 if self._is_own_statement(index) else 0.25
        return 0.1 if index < self._source_until and not text.startswith("E ") else None

    def _is_own_statement(self, index: int) -> bool:
        """pytest prints a frame's place after its source."""
        places = self._survey.places
        frame = next((later for later in range(index, index + 60) if later in places.frames), None)
        return frame is None or places.owner(frame) != LIBRARY


def _first_statement(survey: Survey, incident: Incident) -> int:
    """Under a title: the first error, else the first compared value, else the first words."""
    log = survey.log
    told = [
        index
        for index in range(incident.head + 1, min(incident.end, incident.head + _NEAR_THE_TOP))
        if index not in survey.marks.noise and index not in survey.places.frames
        if _says_something(log.bodies[index].strip())
    ]
    errors = (index for index in told if log.severities.get(index, PLAIN) >= ERROR)
    errors = (
        index
        for index in errors
        if not log.bodies[index].lstrip().startswith(("Error Trace", "Error Context"))
    )
    stated = [index for index in errors if not log.bodies[index].rstrip().endswith((":", "|-"))]
    compared = [index for index in told if _VALUE.match(log.bodies[index].strip())]
    compared = [
        index
        for index in compared
        if not log.bodies[index].lstrip().startswith(("loc", "error: |", "Error Trace"))
    ]
    says_it_next = incident.titled or incident.severity == FATAL
    return next(iter(stated or compared or (told if says_it_next else ())), incident.head)


def _says_something(text: str) -> bool:
    """As against a rule, a row of carets or an empty line of a listing."""
    if any(map(str.isalpha, text[:300].removeprefix("E"))):
        return True
    return any(map(str.isdigit, text[:300])) and not text.endswith(("|", "--"))
