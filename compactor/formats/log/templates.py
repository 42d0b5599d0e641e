"""When two lines say the same thing."""

from __future__ import annotations

from functools import lru_cache

from compactor.patterns import lazy

DIGITS = b"0123456789"
_LEADING_PLACE = lazy(
    r"(?:\S{1,300}?[:(]\[?\d+[\d:,\])]*(?: -)? +|\d+:\d+ +|(?:FAILED|ERROR) \S{1,400}(?: [^-]{0,200}\])? - "
    r"|E +)"
)
# A number that names a kind of error rather than one occurrence of it.
_CODE = lazy(
    r"\b[A-Z]{1,5}\d{3,5}\b|(?:HTTP(?:/[\d.]+\"?)?|[Ss]tatus|[Cc]ode|[Ee]rrno|signal)\W{1,3}\d{1,5}\b"
)
_IN_NAMES = frozenset("0123456789\\@")
_QUOTED = lazy(r"\"[^\"]*\"(?!:)|'(?<!\w')[^']*'|`[^`]*`|‘[^’]*’")
_IDENTIFIER = lazy(r"\b(?:0x)?[0-9a-f]{7,}\b|[0-9a-f]{4}(?:-[0-9a-f]{4}){2}")
_MESSAGE_FIELD = lazy(r"(?:\"(?:msg|message|event|@m)\": ?|\bmsg=)\"((?:[^\"\\]|\\.){0,300})")
_ERROR_FIELD = lazy(r"(?:\"(?:err|error|reason)\": ?|\berr(?:or)?=)\"((?:[^\"\\]|\\.){1,300})")
_CLOCK = lazy(r":(?<=\d\d:)\d\d:\d\d(?!: |\d)(?::\d\d)?[.,\d]*(?:Z| ?[+-]\d\d:?\d\d| +\d+ \S+\.go:\d+)?\]?")


def template(text: str) -> str:
    """The line without its digits."""
    return text[:300].encode().translate(None, DIGITS).decode()


def is_timed(body: str) -> bool:
    return bool(_CLOCK.search(body, 0, 60))


def message(body: str) -> str:
    """What the line says, without where, when and for which test."""
    text = body.strip()[:1200]
    if ('"' in text and (text.startswith("{") or "msg=" in text)) and (field := _MESSAGE_FIELD.search(text)):
        error = _ERROR_FIELD.search(text)
        return f"{field[1]}: {error[1]}" if error else field[1]
    lead = _CLOCK.search(text, 0, 80) or _LEADING_PLACE.match(text)
    return (text[lead.end() :].strip() or text)[:400] if lead else text[:400]


@lru_cache(maxsize=2_000)
def cause(said: str) -> str:
    """Equal for messages that differ only in numbers other than error codes."""
    if template(said) == said:
        return said
    return template(_IDENTIFIER.sub("", said)) + " ".join(_CODE.findall(said))


def family(said: str) -> str:
    """Equal for messages that differ only in names, paths and numbers."""
    words = _QUOTED.sub("", said[:200]).split()
    plain = [word for word in words if _IN_NAMES.isdisjoint(word) and not _is_path(word)]
    return " ".join(plain[:7] + (_CODE.findall(said)[:1] if len(plain) < len(words) else []))


def _is_path(word: str) -> bool:
    """As against the name of a rule, such as `style/no-tabs`."""
    return "/" in word and ("." in word or "/" in word[:2])
