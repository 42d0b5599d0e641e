"""Take apart the command line that produced an input."""

from __future__ import annotations

import shlex
from itertools import groupby

_JOINERS = {"|", "|&", "&&", "||", ";"}
_PREFIXES = {"env", "time", "sudo", "command", "nice", "nohup"}


def words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def stages(command: str) -> list[list[str]]:
    """[program, *arguments] of each simple command. A git subcommand's program is `git-diff` or the like."""
    runs = groupby(words(command), _JOINERS.__contains__)
    return [_stage(list(run)) for joiner, run in runs if not joiner]


def _stage(run: list[str]) -> list[str]:
    while run and (run[0] in _PREFIXES or "=" in run[0]):
        run.pop(0)
    if not run:
        return [""]
    name = run[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    if name == "git":
        for index, word in enumerate(run[1:]):
            if not word.startswith("-") and run[index] not in ("-C", "-c"):
                return [f"git-{word}", *run[index + 2 :]]
    return [name, *run[1:]]
