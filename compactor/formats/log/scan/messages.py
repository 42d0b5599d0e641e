"""What one line says: its message without time and place, its exception, its rule, its test's name."""

from __future__ import annotations

from compactor.formats.log.scan.levels import clock_in
from compactor.matching.patterns import lazy
from compactor.render.markers import TINY, clip, whole_numbers

_LONGEST_MESSAGE = 400
_FEWEST_LETTERS = 0.3
_LEADING_PLACE = lazy(r"(?:\S{1,300}?[:(]\[?\d+[\d:,\])]*(?: -)? +|\d+:\d+ +|\d+  +|\S{1,300}\+0x\w+\): )")
_MESSAGE_FIELD = lazy(r"(?:\"(?:msg|message|event|@m)\": ?|\bmsg=)\"((?:[^\"\\]|\\.){0,300})")
_ERROR_FIELD = lazy(r"(?:\"(?:err|error|reason)\": ?|\berr(?:or)?=)\"((?:[^\"\\]|\\.){1,300})")
_TELLING_FIELDS = tuple(
    lazy(rf"\"(?:{names})\": ?\"(?:[^\"\\]|\\.){{1,300}}\"?") for names in ("stderr|error", "msg|message")
)
_EXCEPTION = lazy(
    r"(?:=> |---> |\*\* |Caused by: |Suppressed: |\[cause\]: |Exception in thread \"[^\"]*\" "
    r"|Unhandled exception\. ){0,3}(\(?(?:[\w$]++(?:\.|::))*+[\w$]*"
    r"(?:Error|Exception|ExceptionGroup|Failure|Warning|Exit|Interrupt)\b(?::.*|\) .*| \[.*| \(.*|$))"
)
# A code such as E501 or TS2339, or a name such as Style/Not, near the start of a diagnostic's message.
_LEADING_RULE = lazy(
    r"(?:\w++:? ?\[?){0,2}?(?:\[\w+\] )?([A-Z]{1,5}\d{3,5}|[A-Za-z]+(?:/[A-Za-z]+){1,2}(?=:|  | ━))\b"
)
_TRAILING_RULE = lazy(r" (?:\[([-@\w/=.,+]{3,60})\]|\(([a-z][-@\w/]{2,60})\)| ([@a-z][-@\w/]{2,60}))$")
_TITLE_PADDING = lazy(r"^(?:\[ RUN \])?[_=\-*⎯─# ]+|(?: stdout)? [_=\-*⎯─]+$")
TIMING = lazy(
    r"(?i)(?:(?:total (?:test )?)?time|duration|took|elapsed|seed|start at|finished)\b(?! out| with)"
)
_LEADER = lazy(r"\.{4,}")
_RESULT_BEFORE_NAME = lazy(
    r"^(?:[^\w/.\[]+|\d+\) |\[-\]|\[ *\w+ *\]|not ok \d*"
    r"|(?:FAIL(?:ED|URE)?|ERROR|Failed|Failure|Error)\b(?! at)"
    r"|test (?=\S+ \.\.\.))+"
)
_RESULT_AFTER_NAME = lazy(
    r"(?:\s*(?:\.\.\.|\.{4,}|\*\*\*|<<<|--|\|)?\s*(?:FAIL(?:ED|URE)?|ERROR|Failed)\b.*|\.\.\. ?\*?failed\*?"
    r"|\s+(?:-- )?Time elapsed.*|\s+[(\[]?[\d.<]+ ?m?s(?:ec\w*)?[)\]]?| \[E\]|:)$"
)


def message(body: str) -> str:
    """What the line says, without where and when."""
    text = whole_numbers(body.strip(), 3 * _LONGEST_MESSAGE)
    if '"' in text and (text.startswith("{") or "msg=" in text) and (field := _MESSAGE_FIELD.search(text)):
        error = _ERROR_FIELD.search(text)
        return f"{field[1]}: {error[1]}" if error else field[1]
    if (fields := _closing_fields(body.strip())) is not None:
        return clip(fields, _LONGEST_MESSAGE)
    lead = clock_in(text) or _LEADING_PLACE.match(text)
    return clip((lead and text[lead.end() :].strip()) or text, _LONGEST_MESSAGE)


def _closing_fields(text: str) -> str | None:
    """Where a line ends in a long JSON object: the words before it, and the fields that say what happened."""
    start = text.find('{"', 0, _LONGEST_MESSAGE // 2)
    if start <= 0 or not text.endswith("}") or len(text) < _LONGEST_MESSAGE // 4:
        return None
    fields = [field[0] for pattern in _TELLING_FIELDS if (field := pattern.search(text, start))]
    return f"{message(text[:start])} {TINY} {', '.join(fields)}" if fields else None


def exception_in(body: str) -> str:
    """The type and message of the exception that a line states, without what leads up to it."""
    match = _EXCEPTION.match(whole_numbers(body.strip(), 600))
    return match[1] if match else ""


def rule_in(said: str) -> str:
    """The linter's rule or the compiler's code that a diagnostic's message names."""
    match = _LEADING_RULE.match(said) or _TRAILING_RULE.search(said[-70:])
    return match[match.lastindex or 0] if match else ""


def unpadded(title: str) -> str:
    """A title without the banner around it."""
    return _LEADER.sub(
        "...", _TITLE_PADDING.sub("", " ".join(whole_numbers(title, _LONGEST_MESSAGE).split()))
    )


def name_in(title: str) -> str:
    """The test's name alone, without its number, result and duration, which differ between runs."""
    text = unpadded(title)
    return _RESULT_AFTER_NAME.sub("", _RESULT_BEFORE_NAME.sub("", text)).strip() or text


def is_mostly_figures(text: str) -> bool:
    """As a progress bar is, or a row of timings."""
    start = "".join(text[:200].split())
    return sum(map(str.isalpha, start)) < _FEWEST_LETTERS * len(start)


def says_something(text: str) -> bool:
    """As against a rule, a row of carets or an empty line of a listing."""
    if any(map(str.isalpha, text[:300])):
        return True
    return any(map(str.isdigit, text[:300])) and not text.endswith(("|", "│", "--"))
