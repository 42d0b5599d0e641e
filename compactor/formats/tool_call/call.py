"""The call itself: its name and arguments, in the spellings of the common APIs."""

from __future__ import annotations

from compactor.formats.json.parse import DECODER, spelled
from compactor.reading.hide import WRAPPED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FILE_CONTENTS = ("content", "new_content")


def field(record: dict[str, Any], *names: str) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), None)


def parsed(value: Any) -> Any:
    """The object or array that a string spells, or else the value as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return DECODER.decode(value)
        except ValueError:
            pass
    return value


def name_and_arguments(record: dict[str, Any]) -> tuple[str, Any]:
    """The name is empty if the record is no call."""
    for call in (record, record.get("function"), record.get("params")):
        if isinstance(call, dict) and isinstance(name := field(call, "name", "tool_name", "tool"), str):
            arguments = parsed(field(call, "arguments", "args", "input", "tool_input", "parameters"))
            return name, _without_contents(arguments) if "filesystem" in name.lower() else arguments
    return "", None


def shortest_first(arguments: Any) -> list[tuple[str, str]]:
    """(`key=` or nothing, value) of each argument. Hidden ones are last, as their length is not known."""
    if not isinstance(arguments, dict):
        return [] if arguments in (None, "") else [("", spelled(arguments))]
    pairs = [(f"{key}=", WRAPPED if value == WRAPPED else spelled(value)) for key, value in arguments.items()]
    return sorted(pairs, key=lambda pair: (pair[1] == WRAPPED, len(pair[1])))


def _without_contents(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: WRAPPED if key in _FILE_CONTENTS else _without_contents(inner)
            for key, inner in value.items()
        }
    return [_without_contents(item) for item in value] if isinstance(value, list) else value
