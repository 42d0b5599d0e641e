"""Tools that belong to no larger family: ExUnit, Ansible and pre-commit."""

from __future__ import annotations

from compactor.formats.log.parse.tools.tool import Tool

TOOLS = (
    Tool(
        "ExUnit",
        "exunit-two-failures",
        ("\nRandomized with seed", "Running ExUnit with seed"),
        proof=(".exs:", "ExUnit"),
        counts_tests=True,
        failed=r"((?:\d+ \w+, ){1,3}[1-9]\d* (?:failures?|invalid).*)",
        passed=r"((?:\d+ \w+, ){1,3}0 failures.*)",
        title=r"\d+\) (?:test|doctest|property) ",
        source=r"code: ",
        noise=r"Randomized with seed|Finished in \d",
    ),
    Tool(
        "Ansible",
        "ansible-failed-task",
        ("PLAY RECAP *",),
        unit="host",
        failed=r"(\S+ +: ok=.*(?:unreachable|failed)=[1-9]\d*)",
        passed=r"(\S+ +: ok=\d+ .*failed=0.*)",
        section=r"TASK \[.*(?=\n(?:(?!TASK ).*\n){0,60}?(?:fatal|failed): \[)",
        end=r"(?:TASK|PLAY|RUNNING HANDLER) ",
        noise=r"(?:ok|skipping|changed): \[",
    ),
    Tool(
        "pre-commit",
        "pre-commit-failed-hook-then-pytest",
        ("\n- hook id: ",),
        title=r"\S[^\n]{0,100}\.\.\.Failed$",
        source=r"- hook id: ",
        noise=r"- (?:duration|exit code): ",
    ),
)
