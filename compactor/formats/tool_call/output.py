"""Take a tool's output out of its envelopes, and put stubs in the place of media."""

from __future__ import annotations

from compactor.formats.json import media
from compactor.formats.tool_call.call import field, parsed
from compactor.render import markers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MEDIA_KINDS = ("binary", "image", "audio", "video", "document")
_KINDS = ("simple", "composite", "text", "resource", *_MEDIA_KINDS)
_PAYLOAD_KEYS = ("data", "blob", "base64", "source", "content")


class Parts(list["Any"]):
    """The parts of a composite output, as against a list that is data."""


class Unwrapper:
    def __init__(self) -> None:
        self.media: list[tuple[str, int]] = []
        self.failed = False  # an MCP result says so itself

    def parts(self, output: Any) -> list[Any]:
        """Texts, stubs and structured values, in order."""
        if isinstance(output, str) and _is_wrapped(inner := parsed(output)):
            output = inner
        plain = self.plain(output)
        return plain if isinstance(plain, Parts) else [plain]

    def plain(self, value: Any, declared: str = "") -> Any:
        if isinstance(value, str):
            found = media.attachment(value, declared)
            return self._stub(*found) if found else media.without_data_urls(value, self.media)
        if isinstance(value, list):
            return self._joined(value) if _is_wrapped(value) else [self.plain(item) for item in value]
        if not isinstance(value, dict):
            return value
        if not _is_wrapped(value):
            return {key: self.plain(inner, media.declared_type(value)) for key, inner in value.items()}
        kind = value.get("type")
        if kind in _MEDIA_KINDS:
            return self._attachment(value, "")
        if kind == "resource":
            resource = value["resource"]
            body = self._attachment(resource, "") if "blob" in resource else resource.get("text")
            return self._joined([part for part in (resource.get("uri"), body) if part])
        if kind in _KINDS:
            inner = field(value, "data", "text")
            return (
                self._joined(inner) if kind == "composite" and isinstance(inner, list) else self.plain(inner)
            )
        self.failed = self.failed or field(value, "isError", "is_error") is True
        return self._joined(value["content"] or [field(value, "structuredContent") or ""])

    def _joined(self, values: list[Any]) -> Parts:
        return Parts(part for value in values for part in self.parts(value))

    def _attachment(self, record: dict[str, Any], declared: str) -> str:
        declared = media.declared_type(record) or declared
        payload = field(record, *_PAYLOAD_KEYS)
        if isinstance(payload, dict):
            return self._attachment(payload, declared)
        if isinstance(payload, str):
            found = media.attachment(payload, declared)
            return self._stub(*(found or (declared or media.UNKNOWN, media.base64_digits(payload) * 3 // 4)))
        if isinstance(payload, list):
            return self._stub(declared or media.UNKNOWN, len(payload))
        return str(field(record, "url", "uri", "file_id") or self._stub(declared or media.UNKNOWN, 0))

    def _stub(self, media_type: str, size: int) -> str:
        self.media.append((media_type, size))
        return markers.media(media_type, size)


def _is_wrapped(value: Any) -> bool:
    """An envelope, an MCP result, or a list that holds envelopes."""
    if isinstance(value, list):
        return any(map(_is_envelope, value))
    content = value.get("content") if isinstance(value, dict) else None
    if isinstance(content, list) and value.keys() <= {
        "content",
        "isError",
        "is_error",
        "structuredContent",
        "_meta",
    }:
        return not content or _is_wrapped(content)
    return _is_envelope(value)


def _is_envelope(value: Any) -> bool:
    kind = value.get("type") if isinstance(value, dict) else None
    if kind == "resource":
        return isinstance(value.get("resource"), dict)
    if kind == "text":  # a record that merely has such a type has other fields too
        return "text" in value and value.keys() <= {"type", "text", "annotations", "citations", "_meta"}
    return kind in _KINDS and (
        "data" in value or (kind in _MEDIA_KINDS and isinstance(value.get("source"), dict))
    )
