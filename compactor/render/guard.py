"""Keep quoted text from acting on whatever reads our output: a terminal or a CI runner."""

from __future__ import annotations

from compactor.patterns import lazy
from compactor.reading.unwrap import clean

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

_SECRET = lazy(
    rb"(?i)(?:::add-mask(?: [^\n:]{0,200})?::|##\[add-mask[^\]\n]{0,200}\]"
    rb"|##vso\[task\.(?:setsecret[^\]\n]{0,200}|setvariable [^\]\n]{0,400}issecret=true[^\]\n]{0,400})\])"
    rb"([^\r\n]+)"
)
_ANYWHERE = lazy(r"(?i)##(?=(?:vso)?\[)")
_AT_LINE_START = lazy(r"(^|[\r\n])([^\S\r\n]*):(?=:)")
_ESCAPES = (("%0D", "\r"), ("%0A", "\n"), ("%3B", ";"), ("%5D", "]"), ("%AZP25", "%"), ("%25", "%"))
_LONGEST_COMMAND = 64 * 1024


class Guard:
    """Call it on any text from the input. One guard serves all the inputs of a call."""

    def __init__(self, under_runner: bool) -> None:
        self.under_runner = under_runner
        self._secrets: set[str] = set()
        self._longest_first: list[str] = []

    def __call__(self, text: str) -> str:
        if not text.isprintable():
            # Names and arguments can hold the lone surrogates that stand for undecodable bytes.
            text = clean(text.encode("utf-8", "replace").decode())
        return self.defuse(self.mask(text)) if self.under_runner else text

    def watch(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Learn the values that the input asks the runner to mask: we may drop that line and keep a use."""
        open_line = b""
        for chunk in chunks:
            data = open_line + chunk
            end = max(data.rfind(b"\n") + 1, len(data) - _LONGEST_COMMAND)
            self._learn(data if data[end - 1 : end] != b"\n" and end else data[:end])
            open_line = data[end:]
            yield chunk
        self._learn(open_line)

    def mask(self, text: str, same_size: bool = False) -> str:
        if len(self._longest_first) != len(self._secrets):
            self._longest_first = sorted(self._secrets, key=lambda secret: (-len(secret), secret))
        for secret in self._longest_first:
            text = text.replace(secret, "*" * (len(secret.encode()) if same_size else 3))
        return text

    def defuse(self, text: str) -> str:
        """Break `##[cmd]`, `##vso[cmd]` and `::cmd::` with a space."""
        if "##" in text:
            text = _ANYWHERE.sub("## ", text)
        return _AT_LINE_START.sub(r"\1\2: ", text) if "::" in text else text

    def _learn(self, data: bytes) -> None:
        lowered = data.lower()
        if b"add-mask" not in lowered and b"secret" not in lowered:
            return
        for match in _SECRET.finditer(data):
            written = value = clean(match[1].decode("utf-8", "replace"))
            for escape, char in _ESCAPES:
                value = value.replace(escape, char)
            # The runner masks each line of a value, and JSON output would spell it with escapes.
            for form in (written, *value.splitlines()):
                form = form.strip()
                if form.strip("*"):
                    self._secrets |= {form, form.replace("\\", "\\\\").replace('"', '\\"')}
