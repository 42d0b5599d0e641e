"""FAILED, OK or unstated: the input's own verdict weighed against the exit code."""

from __future__ import annotations

from itertools import pairwise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.reading.source import Source

# For these, status 1 answers a question: nothing matched, or the files differ.
_ASKING = {"grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "git-grep", "diff", "cmp", "git-diff"}
_PREFIXES = {"env", "time", "sudo", "command", "nice", "nohup"}


def outcome(source: Source, verdict: bool | None, type: str) -> bool | None:
    if verdict is False or command_failed(source, type):
        return False
    if source.incomplete:
        return None
    if source.exit_code is None:
        return verdict
    return True if source.exit_code == 0 else None


def command_failed(source: Source, type: str) -> bool:
    if source.exit_code != 1:
        return bool(source.exit_code)
    return _program(source.command) not in _ASKING if source.command else type not in ("grep", "diff")


def _program(command: str) -> str:
    """The program whose status a pipeline returns, as `git-diff` for a git subcommand."""
    words = _last_stage(command)
    while words and (words[0] in _PREFIXES or "=" in words[0]):
        words.pop(0)
    if not words:
        return ""
    name = words[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    if name != "git":
        return name
    for previous, word in pairwise(words):
        if not word.startswith("-") and previous not in ("-C", "-c"):
            return f"git-{word}"
    return name


def _last_stage(command: str) -> list[str]:
    import shlex

    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    if "&&" in words:  # any of the commands may have given the status
        return []
    start = max((index + 1 for index, word in enumerate(words) if word == "|"), default=0)
    return words[start:]
