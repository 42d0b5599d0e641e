"""Learn what one program puts before the lines of another, from the log itself.

A run of lines that begin with the same fields, once digits are masked, has a prefix. It may start anywhere,
and may hold another. A program's own label, such as `ok 12 -`, also makes such a run, so a prefix must show
that it wraps a stream: by blank or indented lines behind it, or by standing before most of the log.
"""

from __future__ import annotations

import re
from itertools import groupby, takewhile
from os.path import commonprefix

from compactor.failures.causes import DIGITS
from compactor.formats.log.scan.levels import LEVELS
from compactor.formats.log.scan.tracebacks import simplify_tracebacks
from compactor.matching.patterns import lazy
from compactor.model import Frozen
from compactor.reading.unwrap import peel_all

_FEWEST_LINES = 6
# Of a longer log, only every third line is looked at.
_LONG_LOG = 1_500
_MOST_RUNS = 20
_MOST_SAMPLED = 24
_MOST_FIELDS = 8
_MOST_NESTED = 3
_WIDEST = 140
_MOST_OF_THE_LOG = 0.5
_MOST_RESTS = 200
_FEWEST_OF_ANY_FORM = 15
_MOST_OWN_PLACES = 3
_FIELD = lazy(r"\[[^\[\]]{0,80}\]\S*|\([^()]{0,60}\)\S*|\S+")
_NUMBER = lazy(r"(?<=[\[(+]) +(?=\d)\d+|\d+")
_PADDED_NUMBER = lazy(r"[ \d](?:(?<=\d)\d*|(?<=[\[(+ ] ) *\d+)")
_PLACE = lazy(r"\.[A-Za-z]\w*[:(]\[?\d+")
_RESULT = lazy(r"(?i)err|fail|warn|fatal|pass|skip|^\W*ok\b|^hint:|^\[info\]$|\w::\w|^[{\"'<]")
# Several programs take turns, and each line says from which it is.
_SOURCE = (
    r"[a-z][\w.-]{0,60} +\||\[(?!info|warn|error|debug|success|pass|fail|ok\])[a-z][\w./:@-]{0,200}\]"
    r"|(?:@[\w-]{1,60}/[\w.-]{1,60}|[a-z][\w-]{0,60}:[a-z][\w-]{0,60})(?::[a-z][\w-]{0,60})?:"
)
_SOURCE_NAME = lazy(rf"(?:{_SOURCE})(?= |$)")
_SYSLOG_NAME = lazy(r"[\w.-]{1,60} [\w./()-]{1,60}\[\d+\]: ?")
# These fields say something themselves: a place, a test's name, a result, or a level in brackets.
_CONTENT = lazy(
    r"\.[A-Za-z]\w*[:(]\[?0|\w::\w|[Ee]rror|ERR|[Ff]ail|FAIL|[Ww]arn|WARN|FATAL|PASS|SKIP|^\[[A-Za-z]{4,5}\]$"
    r"|^[\[(] *(?i:ok|pass(?:ed)?|skip(?:ped)?) *[\])]|^ok\b|^hint:|^[{\"'<]\S*:$"
)
_CLOCK = "0:0"
_COUNTER = lazy(r"(?<![/0])0/0(?!/)|0%")
_LEVEL_FIELDS = ("INFO", "DEBUG")
_ELAPSED = ("0", "0.0", "0s", "0.0s", "0ms")
_TIMES = (".", ":.", "::", "::.")
_TAG_STARTS = ("[", "##[", "npm ")
_TAG = lazy(r"(?:##)?\[(ERROR|WARNING|WARN|INFO|error|warning|warn|info)\]:? ?|npm (ERR!|error|WARN|warn) ?")
# A harness that logs each line of a command raises the level of those that look like errors.
_RAISED_LEVEL = lazy(r" *(?:ERROR|WARNING|FATAL|CRITICAL) +[-|]  ?")


class Prefix(Frozen):
    """`is_wrapper` says that nearly every line has it and that it tells nothing, so it need not be shown.

    `has_layout` says that blank or indented lines stand behind it, which a logger's own header never has.
    """

    pattern: str
    is_wrapper: bool
    has_layout: bool
    names_sources: bool
    has_level: bool


class Peeled(Frozen):
    """`texts` lack only the wrappers, and `bodies` every prefix.

    tags           by index, the severity that a tag such as `[ERROR]` gave a line
    names_sources  the lines come from several programs, and each says from which
    is_harnessed   another program has put a wrapper before all that the log's own programs printed
    """

    texts: list[str]
    bodies: list[str]
    tags: dict[int, int]
    names_sources: bool
    is_harnessed: bool


def peeled(lines: list[str], known: str, marks: tuple[str, ...]) -> Peeled:
    """`known` is the pattern of the prefixes that records give. `marks` start lines, but are no prefix."""
    probe = lines[:_MOST_SAMPLED]
    names_sources = sum(bool(_SYSLOG_NAME.match(line)) for line in probe if "]:" in line) > len(probe) / 2
    texts, bodies = lines, peel_all(lines, _SYSLOG_NAME) if names_sources else lines
    has_level = is_harnessed = False
    for _ in range(_MOST_NESTED):
        bodies = peel_all(bodies, re.compile(known)) if known else bodies
        prefixes = _learn(bodies, marks)
        if not prefixes:
            break
        if prefixes[0].is_wrapper:
            texts = peel_all(texts, re.compile(prefixes[0].pattern))
        is_harnessed = is_harnessed or (texts is not lines and prefixes[0].has_layout)
        bodies = peel_all(bodies, re.compile("|".join(one.pattern for one in prefixes)))
        names_sources = names_sources or any(one.names_sources for one in prefixes)
        has_level = has_level or any(one.has_level for one in prefixes)
    bodies = peel_all(bodies, _RAISED_LEVEL) if has_level else bodies
    # A log that was copied from a web page has no-break spaces.
    bodies = [body.rstrip().replace("\xa0", " ") for body in bodies]
    tags = _strip_tags_and_boxes(bodies)
    simplify_tracebacks(bodies)
    return Peeled(
        texts=texts, bodies=bodies, tags=tags, names_sources=names_sources, is_harnessed=is_harnessed
    )


def _learn(lines: list[str], marks: tuple[str, ...]) -> list[Prefix]:
    """The commonest first."""
    stride = 1 if len(lines) < _LONG_LOG else _FEWEST_LINES // 2
    said = [line[:_WIDEST] for line in lines[::stride] if line and not line.startswith(marks)]
    runs: dict[str, list[str]] = {}
    start = 0
    for opening, members in groupby(_openings(said)):
        end = start + len(list(members))
        if end - start >= max(3, _FEWEST_LINES // stride) and opening != " ":
            runs.setdefault(opening, []).extend(said[start:end])
        start = end
    longest = sorted(runs.values(), key=len, reverse=True)[:_MOST_RUNS]
    return list(filter(None, (_prefix_of(run, len(run) / len(said)) for run in longest)))


def _prefix_of(run: list[str], share: float) -> Prefix | None:
    """The longer of the two. `share` is that of the log's lines which the run holds."""

    def length(prefix: Prefix) -> int:
        found = re.match(prefix.pattern, run[len(run) // 2])
        return len(found[0].rstrip()) if found else 0

    return max(filter(None, (_by_fields(run, share), _by_characters(run, share))), key=length, default=None)


def _openings(lines: list[str]) -> list[str]:
    """Each line's first field without digits. It is a space for an indented line, and a bar for a source."""
    digitless = "\n".join(lines).encode().translate(None, DIGITS).decode().split("\n")
    words = [line.partition(" ")[0] for line in digitless]
    openings = list(map({word: _first_field(word) for word in set(words)}.__getitem__, words))
    for index, line in enumerate(lines):
        if line[0] in " \t":
            first = digitless[index].lstrip().partition(" ")[0]
            is_field = first.startswith(("[", *_LEVEL_FIELDS)) or (first.endswith(":") and len(first) > 2)
            is_time = first in _TIMES and line.split(None, 1)[0][-1].isdigit()
            openings[index] = _first_field(first) if is_field or is_time else " "
        elif (line[0] == "[" or " |" in line or words[index].endswith(":")) and _SOURCE_NAME.match(line):
            openings[index] = " |"
    return openings if lines else []


def _first_field(word: str) -> str:
    """A prefix may end without a space, as `INFO:root:` and `12>` do."""
    return word if word[:1] == ":" else word.partition(":")[0].partition(">")[0]


def _by_characters(run: list[str], share: float) -> Prefix | None:
    """Whatever all the lines start with, in any form. That takes clear signs of a stream behind it."""
    if len(run) < _FEWEST_OF_ANY_FORM:
        return None
    sample = [_PADDED_NUMBER.sub("0", line) + " " for line in run[:: len(run) // _MOST_SAMPLED + 1]]
    common = commonprefix(sample)  # noqa: RUF071
    common = common[: max(map(common.rfind, " \t:>|])=")) + 1].rstrip()
    if len(common.strip()) < 2 + (not common.endswith("0>")) or _RESULT.search(common):
        return None
    whole = re.compile(re.escape(common).replace("0", r" *\d+"))
    # A long stream may show its layout only where it starts and ends.
    probe = [*run[:_MOST_SAMPLED], *run[_MOST_SAMPLED:-_MOST_SAMPLED][:: len(run) // _MOST_RESTS + 1]]
    matches = list(filter(None, map(whole.match, [*probe, *run[_MOST_SAMPLED:][-_MOST_SAMPLED:]])))
    rests = [found.string[found.end() :] for found in matches]
    gap, laid_out = _layout(rests)
    openings = {rest.split()[0] for rest in rests if rest.strip()}
    if len(openings) <= 3 or laid_out < 2 or sum(rest.endswith("|") for rest in rests) > laid_out:
        return None
    # A logger gives the place of its own call, which is always the same. A tool gives many.
    places = {place for found in matches for place in _PLACE.findall(found[0])}
    if len(places) > _MOST_OWN_PLACES or (places and common[0] in " \t"):
        return None
    return Prefix(
        pattern=whole.pattern + _gap_pattern(gap),
        is_wrapper=share > _MOST_OF_THE_LOG and not _COUNTER.search(common),
        has_layout=True,
        names_sources=False,
        has_level=any(level in common for level in _LEVEL_FIELDS),
    )


def _by_fields(run: list[str], share: float) -> Prefix | None:
    sample = run[:: len(run) // _MOST_SAMPLED + 1]
    fields = _leading_fields(sample[len(sample) // 2])
    for line in dict.fromkeys([*sample, *run[-_FEWEST_LINES:]]):
        if not any(map(_may_end_a_prefix, fields)):
            return None
        fields = fields[: sum(takewhile(bool, map(str.__eq__, fields, _leading_fields(line))))]
    # The longest that will do, since lines may share more than their prefix.
    ends = [nth + 1 for nth, field in enumerate(fields) if _may_end_a_prefix(field)]
    return next(filter(None, (_as_prefix(fields[:end], run, share) for end in reversed(ends))), None)


def _as_prefix(fields: list[str], run: list[str], share: float) -> Prefix | None:
    if (len(fields) == 1 and len(fields[0]) <= 2 and fields[0] not in ("|", "0:")) or fields == ["0", "|"]:
        return None  # a bullet, a comment, a margin, or a listing of source code
    names_sources = fields[0] == _SOURCE and len({line.split()[0] for line in run}) > 1
    indent = " *" if run[0].startswith(" ") else ""
    whole = re.compile(indent + r"[ \t]+".join(map(_field_pattern, fields)))
    rests = [
        line[found.end() :] for line in run[:: len(run) // _MOST_RESTS + 1] if (found := whole.match(line))
    ]
    gap, laid_out = _layout(rests)
    if not any(map(str.strip, rests)) or not _wraps_a_stream(fields, rests, laid_out > 0, share):
        return None
    tells = names_sources or fields[-1] == "0" or any(map(_COUNTER.search, fields))
    return Prefix(
        pattern=indent + _nested_pattern(fields, gap),
        is_wrapper=share > _MOST_OF_THE_LOG and not tells,
        has_layout=laid_out > 0,
        names_sources=names_sources,
        has_level=any(field in _LEVEL_FIELDS for field in fields),
    )


def _leading_fields(line: str) -> list[str]:
    """With a zero for each number, up to the first field that says something."""
    source = _SOURCE_NAME.match(line)
    masked = _NUMBER.sub("0", line[source.end() if source else 0 :])
    own = list(takewhile(lambda field: not _CONTENT.search(field), _FIELD.findall(masked)[:_MOST_FIELDS]))
    # A plain word before another or before a number, as in `row 12`, is what the line says.
    is_plain = [field.isalpha() and field not in _LEVEL_FIELDS for field in own]
    prose = (
        nth for nth in range(len(own) - 1) if is_plain[nth] and (is_plain[nth + 1] or own[nth + 1] == "0")
    )
    return [_SOURCE] * bool(source) + own[: next(prose, None)]


def _may_end_a_prefix(field: str) -> bool:
    """A plain word may be the start of what the lines say."""
    return (
        field[-1] in "]):|>-=»›│}"
        or _CLOCK in field
        or field in _LEVEL_FIELDS
        or field.strip("+[") in _ELAPSED
    )


def _wraps_a_stream(fields: list[str], rests: list[str], has_layout: bool, share: float) -> bool:
    if sum(rest.endswith("|") for rest in rests) > len(rests) / 2:
        return False  # the rows of a table
    is_varied = len({rest.split()[0] for rest in rests if rest.strip()}) > 2
    if fields[-1] == "|" or (is_varied and has_layout):
        return True
    is_marked = any(field[0] in "[(|" or field[-1] in "|>-" or _CLOCK in field for field in fields)
    return share > _MOST_OF_THE_LOG and is_marked and (is_varied or not _COUNTER.search(fields[-1]))


def _layout(rests: list[str]) -> tuple[int, int]:
    """The white space that always follows a prefix, and how many lines are blank or indented behind it."""
    indents = [rest[: len(rest) - len(rest.lstrip())] for rest in rests if rest.strip()]
    gap = min(map(len, indents), default=0)
    return gap, len(rests) - len(indents) + sum(indent[gap:] not in ("", " ") for indent in indents)


def _gap_pattern(gap: int) -> str:
    return rf"(?:[ \t]{{1,{gap}}}|$)" if gap else ""


def _nested_pattern(fields: list[str], gap: int) -> str:
    """A line may have only the first few of the fields, as one of another level does."""
    pattern = _gap_pattern(gap)
    for nth in reversed(range(len(fields))):
        pattern = _field_pattern(fields[nth]) + pattern
        if nth:
            pattern = (
                rf"(?:[ \t]+{pattern}| |$)" if _may_end_a_prefix(fields[nth - 1]) else rf"[ \t]+{pattern}"
            )
    return pattern


def _field_pattern(field: str) -> str:
    if field == _SOURCE:
        return f"(?:{_SOURCE})"
    return re.sub(r"(?<=[\[(+])0", " *0", re.escape(field)).replace("0", r"\d+")


def _strip_tags_and_boxes(bodies: list[str]) -> dict[int, int]:
    tags = {}
    for index in [index for index, line in enumerate(bodies) if line.startswith(_TAG_STARTS) or "│" in line]:
        line = bodies[index]
        if tag := _TAG.match(line):
            bodies[index], tags[index] = line[tag.end() :], LEVELS[(tag[1] or tag[2]).lower().rstrip("!")]
        elif line.lstrip(" ").startswith("│"):  # the edge of a box is as good as indentation
            bodies[index] = line.replace("│", " ", 1).removesuffix("│").rstrip()
    return tags
