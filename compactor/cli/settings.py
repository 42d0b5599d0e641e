"""Merge flags, COMPACTOR_* variables, the project's config file and the user's. The earlier one wins."""

from __future__ import annotations

import os

from compactor.cli.errors import CommandError, reason
from compactor.cli.table import SETTINGS
from compactor.places import find_upwards, user_directory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from compactor.cli.parse import Call

    Settings = dict[str, Any]

_CAPS = ("max-bytes", "max-tokens")
# These add up over the sources, so that no project can take back what its user hides or keeps.
_RULES = ("keep", "drop", "hide")
_FOR_PROJECTS = ("level", *_CAPS, *_RULES)
_STORE_LIMITS = ("trace-max-bytes", "trace-max-days")


def resolve(call: Call) -> Settings:
    """By long option name. Drop rules from anything but a flag are under `configured-drop`."""
    settings = dict(call.flags)
    if "trace-dir" in settings:
        settings.setdefault("trace", True)
    if settings.get("no-config"):
        return settings
    wanted = {*(option.name for option in call.command.options), *_STORE_LIMITS}
    layers = [_variables()]
    if "level" in wanted:  # a project has no say in the commands that only read traces
        layers.append(_project_file())
    layers.append(_file(os.path.join(user_directory("config"), "config.toml")))
    for layer in layers:
        level_is_set = "level" in settings
        for name, value in layer.items():
            if name not in wanted or (name in _CAPS and level_is_set):
                continue
            if name in _RULES:
                key = "configured-drop" if name == "drop" else name
                settings[key] = [*settings.get(key, ()), *value]
            else:
                settings.setdefault(name, value)
    if settings.get("tier") == "full":
        return {name: value for name, value in settings.items() if name not in _CAPS or name in call.flags}
    return settings


def _variables() -> Settings:
    layer: Settings = {}
    for variable in sorted(name for name in os.environ if name.startswith("COMPACTOR_")):
        key, text = variable.removeprefix("COMPACTOR_").lower().replace("_", "-"), os.environ[variable]
        option = SETTINGS.get(key.removeprefix("no-"))
        if option and text:
            _set(layer, key, list(filter(None, text.splitlines())) if option.repeats else text, variable)
    return layer


def _project_file() -> Settings:
    path = find_upwards(".compactor.toml")
    layer = _file(path) if path else {}
    refused = [
        name
        for name, value in layer.items()
        if name not in _FOR_PROJECTS and (name, value) != ("redact", True)
    ]
    if refused:
        from compactor.cli.streams import say

        say(f"{path}: ignoring {', '.join(refused)}, which a project's file may not set")
    return {name: value for name, value in layer.items() if name not in refused}


def _file(path: str) -> Settings:
    if not os.path.isfile(path):
        return {}
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            document = tomllib.loads(file.read())
    except (OSError, ValueError, RecursionError) as error:
        raise CommandError(f"{path}: {reason(error)}") from None
    layer: Settings = {}
    for key, value in document.items():
        _set(layer, key, value, f"{path}: {key}")
    for name in layer.keys() & {"trace-dir", "root"}:
        layer[name] = os.path.join(os.path.dirname(path), layer[name])
    return layer


def _set(layer: Settings, key: str, given: object, origin: str) -> None:
    option = SETTINGS.get(key.removeprefix("no-"))
    negated = key.startswith("no-")
    if not option or (negated and not option.negatable):
        from difflib import get_close_matches

        hints = "".join(f"; did you mean {name}?" for name in get_close_matches(key, SETTINGS, 1))
        raise CommandError(f"{origin} is an unknown key{hints}")
    items = given if option.repeats and isinstance(given, list) else [given]
    try:
        if not all(isinstance(item, str if option.repeats else str | int | float) for item in items):
            raise ValueError(f"must be {'a list of strings' if option.repeats else 'one value'}")
        parsed = [option.parse(str(item)) for item in items]
    except ValueError as error:
        raise CommandError(f"{origin} {error}") from None
    value = parsed if option.repeats else not parsed[0] if negated else parsed[0]
    layer[option.name] = os.path.expanduser(str(value)) if option.metavar in ("DIR", "FILE") else value
