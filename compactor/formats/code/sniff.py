"""Claim a file by its name or first line, and other input if its lines are shaped like statements."""

from __future__ import annotations

from itertools import islice

from compactor.formats.code.names import by_first_line, by_path, path_of
from compactor.formats.code.numbering import unnumbered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from compactor.reading.stream import Sample

_NOT_SOURCE = (".md", ".markdown", ".mdx", ".rst", ".html", ".htm", ".log", ".yml", ".yaml", ".toml", ".css")
_REMARKS = ("//", "# ", "##", "#-", "#=", "#!", "#*", "#:", "#\t", "* ", "*/", "*\t")
_LONG_QUOTES = (("/*", "*/"), ('"""', '"""'), ("'''", "'''"), ("=begin", "=end"), ("=head", "=cut"))
_ENDINGS = (";", "{", "}", "(", "[", "):", "=>", " do", " then", "|", " =")
_KEYWORDS = frozenset({
    "#define", "#else", "#endif", "#if", "#ifdef", "#ifndef", "#include", "#pragma", "#undef", "assert",
    "async", "await", "case", "class", "const", "def", "done", "echo", "elif", "else", "else:", "elsif",
    "end", "esac", "except", "export", "fi", "finally:", "fn", "for", "from", "fun", "func", "function",
    "if", "import", "let", "local", "module", "override", "package", "pass", "private", "pub", "public",
    "raise", "require", "require_relative", "return", "try:", "type", "unless", "use", "val", "var",
    "while", "with", "yield",
})  # fmt: skip
_OPENING, _PROBE, _MOST_STATEMENTS = 12, 40, 400
_LEAST_SHARE = 0.45


def sniff(sample: Sample) -> bool:
    path = path_of(sample)
    if by_path(path):
        return True
    if path.lower().endswith(_NOT_SOURCE):
        return False
    lines, _ = unnumbered(sample.lines)
    first = next(filter(None, lines), "")
    if by_first_line(first):
        return True
    if first.lstrip().startswith("<"):
        return False
    kept = list(islice(statements(lines), _PROBE))
    if len(kept) < _PROBE and len(sample.data) > sum(map(len, sample.lines)) * 2 and not sample.stamp:
        lines = sample.data.decode("utf-8", "replace").split("\n")  # the sample is nearly all comment
    elif not any(is_statement(line.strip()) for line in kept[:_OPENING]):
        return False
    return _reads_as_source(list(islice(statements(lines), _MOST_STATEMENTS)))


def _reads_as_source(lines: list[str]) -> bool:
    fitting = odd = sentences = 0
    for place, line in enumerate(lines):
        text = line.strip()
        if place == _OPENING and odd > _OPENING * 3 // 4:
            return False
        if is_statement(text):
            fitting += 1
        elif not (text.endswith((",", "\\")) or ", // " in text) and not (
            fitting and line[0] in " \t" and len(text) < 60
        ):
            odd += 1
            sentences += line[0].isalpha() and text.count(" ") >= 5 and "(" not in text
    if not fitting or fitting < _LEAST_SHARE * (fitting + odd):
        return False
    if sum(" " not in line and bool(by_path(line)) for line in lines) >= 2:
        return False  # search hits under the names of their files
    from compactor.formats.code.foreign import TOOL_OUTPUT
    from compactor.formats.code.votes import most_votes

    # Further down such a line may be in a string, which only the reader's parse can tell.
    if TOOL_OUTPUT.search("\n".join(lines[:_OPENING]).encode()):
        return False
    return most_votes(lines) >= max(3 if odd * 20 > fitting else 1, 2 * sentences)


def statements(lines: Iterable[str]) -> Iterator[str]:
    """The lines outside comments and long strings, as far as that shows without knowing the language."""
    closer = ""
    for line in lines:
        text = line.strip()
        if closer:
            closer = "" if closer in text else closer
            continue
        if text in ("", "#", "*") or text.startswith(_REMARKS):
            continue
        remark = False
        if "/*" in text or '"""' in text or "'''" in text or text[0] == "=":
            for opening, closing in _LONG_QUOTES:
                before, found, after = text.partition(opening)
                # Within a line, `/*` is more often a glob than a comment.
                if found and (opening[0] in "\"'" or before[-1:] in ("", " ", "\t")):
                    closer = "" if closing in after else closing
                    remark = len(before) < 2
                    break
        if not remark:
            yield line


def is_statement(text: str) -> bool:
    first, _, rest = text.replace("\t", " ").partition(" ")
    text = text.partition(" // ")[0].partition("/*")[0].partition("  # ")[0].rstrip() or text
    rest = rest.lstrip()
    if first in _KEYWORDS or text.endswith(_ENDINGS) or text[0] in "})]@" or rest.startswith(("= ", ":= ")):
        return True
    minified = len(text) > 500 and text.count(";") + text.count("{") > 10
    return (
        minified
        or ("(" in first and text[-1] == ")")
        or ("=" in first and first.split("=")[0].isidentifier() and "=" not in rest)
    )
