"""Add the hook to an agent's settings file in the project, or remove it, leaving all else as it is."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from compactor.integrations.agents import EVENT
from compactor.places import find_upwards
from compactor.safe_files import write_atomically

_FILES = {"claude": (".claude", "settings.json"), "codex": (".codex", "hooks.json")}
_INDENT = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)


def settings_path(agent: str) -> str:
    """In the current directory if the agent has a folder there, else at the top of the repository."""
    folder, name = _FILES[agent]
    repository = None if os.path.isdir(folder) else find_upwards(".git")
    top = os.path.dirname(repository) if repository else os.getcwd()
    # A home directory under version control is no project: its file would apply to every project.
    if repository and os.path.realpath(top) == os.path.realpath(os.path.expanduser("~")):
        top = os.getcwd()
    return os.path.join(top, folder, name)


def set_installed(agent: str, path: str, wanted: bool) -> bool:
    """Whether the file changed. Raises OSError, or ValueError for a file that it does not understand."""
    path = os.path.realpath(path)
    text = ""
    if os.path.exists(path):
        with open(path, encoding="utf-8-sig", newline="") as file:
            text = file.read()
    document = _expect(json.loads(text.strip() or "{}"), dict, "the top level")
    hooks = _expect(document.setdefault("hooks", {}), dict, "hooks")
    groups = _expect(hooks.setdefault(EVENT, []), list, f"hooks.{EVENT}")
    holders = [group for group in groups if any(_is_ours(hook, agent) for hook in _hooks_of(group))]
    if bool(holders) == wanted:
        return False
    if wanted:
        groups.append(
            {"matcher": "Bash", "hooks": [{"type": "command", "command": f"compactor hook {agent}"}]}
        )
    for group in holders:
        group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook, agent)]
        if not group["hooks"]:
            groups.remove(group)
    if not groups:
        del hooks[EVENT]
    if not hooks:
        del document["hooks"]
    _write(path, document, text)
    return True


def _expect(value: Any, kind: type, where: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{where} is not a JSON {'object' if kind is dict else 'array'}")
    return value


def _hooks_of(group: object) -> list[object]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: object, agent: str) -> bool:
    """Also after the user gave it a path or options, but not as a part of a longer shell command."""
    command = hook.get("command") if isinstance(hook, dict) else None
    pattern = rf"(?:[^;&|]*[/\\ ])?compactor(?:\.exe)?[\"']? hook {agent}(?: [^;&|]*)?"
    return isinstance(command, str) and bool(re.fullmatch(pattern, command))


def _write(path: str, document: object, before: str) -> None:
    """With the indentation and line ends that the file had."""
    indent = _INDENT.search(before)
    text = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    data = text.replace("\n", "\r\n" if "\r\n" in before else "\n").encode("utf-8", "backslashreplace")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab"):  # a new file gets the user's usual permissions, and a read-only one refuses
        mode = os.stat(path).st_mode
    write_atomically(path, data)
    os.chmod(path, mode)
