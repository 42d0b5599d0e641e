"""The PostToolUse event of coding agents: what came, what to leave alone, and how to answer."""

from __future__ import annotations

import json
import re

EVENT = "PostToolUse"
# Claude Code sets these when what it hands over is not the finished, whole text.
_NOT_THE_WHOLE_TEXT = ("interrupted", "isImage", "backgroundTaskId", "persistedOutputPath")
# Codex may put a few lines about the process before the output.
_CODEX_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original token|Total output).*\n){1,6}Output:\n"
)
_CODEX_EXIT = re.compile(r"(?:Exit code:|exited with code) (-?\d{1,9})")

_SEPARATORS = re.compile(r"[|;&()`{}\n]")
# What may stand before the program itself: launchers, with their options and numbers.
_LAUNCHER = re.compile(
    r"env|time|timeout|nice|nohup|sudo|command|exec|xargs|stdbuf|if|then|else|do|while|!"
    r"|(?:ba|z|da)?sh|uvx?|pipx|poetry|pdm|hatch|python[\d.]{0,5}|py|run|tool|-.*|[\d.]*[smh]?"
)
_VIEWERS = {"cat", "bat", "sed", "head", "tail", "nl", "awk", "less", "more", "type", "Get-Content"}
_SOURCE_FILE = re.compile(
    r"(?:\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|swift|dart|[ch](?:pp|xx|c|h)?|mm?|cs|fs|rb|php|p[lm]|lua|r|jl"
    r"|exs?|erl|hs|ml|clj|zig|nim|(?:ba|z)?sh|ps1|sql|vue|svelte|s?css|tf|proto|gradle|cmake)"
    r"|Makefile|Dockerfile)$"
)
_TRACE_FILE = re.compile(r"\b[0-9a-f]{12}\.log\b")


class Event:
    def __init__(self, command: str, output: str, exit_code: int | None, directory: str | None) -> None:
        self.command, self.output, self.exit_code, self.directory = command, output, exit_code, directory


def read_event(agent: str, payload: bytes) -> Event | None:
    """None for anything but a shell command's whole text. Raises ValueError if the payload is no JSON."""
    match json.loads(payload):
        case {
            "tool_name": "Bash",
            "tool_input": {"command": str(command)},
            "tool_response": response,
            **rest,
        }:
            result = _codex_result(response) if agent == "codex" else _streams(response)
            if result and rest.get("hook_event_name", EVENT) == EVENT:
                directory = rest.get("cwd")
                return Event(command, *result, directory if isinstance(directory, str) else None)
    return None


def answer(agent: str, text: str) -> str:
    """Replaces the output, and decides nothing else."""
    if agent == "codex":
        # `"decision": "block"` does the same, except in code mode, where it rejects the call.
        return json.dumps({"continue": False, "reason": text})
    output = {"stdout": text, "stderr": "", "interrupted": False, "isImage": False}
    return json.dumps({"hookSpecificOutput": {"hookEventName": EVENT, "updatedToolOutput": output}})


def wants_original(command: str) -> bool:
    """Whether the command runs compactor, or prints a trace or a source file."""
    for stage in _SEPARATORS.split(command):
        words = [word.strip("'\"$") for word in stage.split() if "=" not in word]
        names = [word.replace("\\", "/").rpartition("/")[2].removesuffix(".exe") for word in words]
        program = next((name for name in names if not _LAUNCHER.fullmatch(name)), "")
        views = program in _VIEWERS or (program == "git" and "show" in names)
        if program == "compactor" or (views and any(map(_SOURCE_FILE.search, names))):
            return True
    return bool(_TRACE_FILE.search(command))


def _streams(response: object) -> tuple[str, int | None] | None:
    if not isinstance(response, dict) or any(map(response.get, _NOT_THE_WHOLE_TEXT)):
        return None
    out, error = response.get("stdout", response.get("output")), response.get("stderr") or ""
    if not isinstance(out, str) or not isinstance(error, str):
        return None
    code = response.get("exit_code")
    feed = "\n" if out and error and not out.endswith("\n") else ""
    return out + feed + error, code if type(code) is int else None


def _codex_result(response: object) -> tuple[str, int | None] | None:
    if not isinstance(response, str):
        return _streams(response)
    header = _CODEX_HEADER.match(response)
    if not header:
        return response, None
    code = _CODEX_EXIT.search(header[0])  # without one, the process is still running
    return (response[header.end() :], int(code[1])) if code else None
