"""Go: go test and go build."""

from __future__ import annotations

from compactor.formats.log.severity import ERROR, ROUTINE
from compactor.formats.log.tools.tool import Tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.excerpt import Excerpt


def _judge_by_test(log: Excerpt) -> None:
    """t.Log and t.Error print alike, and before the result. Only their test's result tells them apart."""
    results = {match[2]: match[1] for _, match in log.find(r"--- (PASS|FAIL|SKIP): (\S+)")}
    result = None
    for index, match in log.find(r"(?:=== [A-Z]+ +|--- [A-Z]+: )(\S+)|\w+_test\.go:\d+:(?: |$)"):
        if match[1]:
            result = results.get(match[1])
        elif result:
            log.severities[index] = ERROR if result == "FAIL" else ROUTINE


TOOLS = (
    Tool(
        "go test",
        ("\n=== RUN ", "--- FAIL: ", "\nok  \t", "\nFAIL\t"),
        failed=r"FAIL\t(\S+(?: \[.*\])?)|FAIL$",
        passed=r"ok  \t(\S+)|PASS$",
        unit="package",
        started=r"=== RUN ",
        refine=_judge_by_test,
    ),
    Tool("go", (".go:",), failed=r"# (\S+)(?: \[\S+\])?(?=\n(?:# .*\n)?(?:vet: )?\S+\.go:\d+:\d+: )"),
)
