"""Python: pytest, unittest, doctest, mypy, Pylint, ruff and pip."""

from __future__ import annotations

from compactor.formats.log.parse.tools.tool import Tool

_PYTEST_COUNTS = r"(?:\d+ [a-z ]{4,16}, ){0,8}"
_PYTEST_TIME = r" in \d+\.\d+ ?s"

TOOLS = (
    Tool(
        "pytest",
        "pytest-verbose-failures",
        (
            "test session starts",
            " passed in ",
            " failed in ",
            "short test summary",
            "= FAILURES =",
            "warnings summary",
            " skipped in ",
            " error in ",
            " xfailed in ",
            " deselected in ",
            " warning in ",
            " warnings in ",
        ),
        counts_tests=True,
        failed=rf"=* ?({_PYTEST_COUNTS}[1-9]\d* (?:failed|errors?)(?:, \d+ [a-z]+){{0,8}}){_PYTEST_TIME}",
        passed=rf"=* ?(\d+ passed(?:, \d+ [a-z]+(?: passed)?){{0,8}}){_PYTEST_TIME}",
        openings=("============================= test session starts",),
        started=r"=+ test session starts",
        stopped=r"!+ (?:stopping after|Interrupted: |xdist.*Interrupted)",
        aborted=r"!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit: )",
        recap=r"(?:FAILED|ERROR) (\S+\.\w+(?:::\S+?(?:\[.*?\])?)?)(?: - (.*))?$"
        r"|(?:\[gw\d+\] \[ *\d+%\] (?:FAILED|ERROR) (\S+::.*)|(\S+::.*) (?:FAILED|ERROR)(?: +\[ *\d+%\])?)$",
        excused=r"=+ (?:PASSES|XPASSES|XFAILURES) =+$",
        margin="E",
        source=r">   ",
        section=r"_+ (?!_ |coverage: |summary )\S.* _+$",
        end=r"={3,} .* ={3,}$",
        noise=r"-- Docs: |=+ (?:short test summary|warnings summary)|(?:_ ){9}|\[gw\d+\] \w+ -- Python"
        r"|Hint: make sure"
        r"|(?:cachedir|plugins|configfile|rootdir|testpaths): |platform \w+ -- |collect(?:ed|ing) "
        r"|(?:E +)?(?:Use -v to get|Omitting \d+ identical)|(?:\S+\.py )?[.sxXFE]+ +\[ *\d+%\]$|-+ Captured ",
    ),
    Tool(
        "unittest",
        "unittest-failure-and-subtest",
        ("\nFAILED (", "\nOK\n", "\nOK ("),
        proof=(" tests in ", " test in "),
        counts_tests=True,
        failed=r"FAILED \(((?:failures|errors|unexpected).*)\)$",
        passed=r"(Ran [1-9]\d* tests?) in \S+\n\nOK\b",
        unit="run",
        section=r"(?:ERROR|FAIL): \w+ \(\S+\)",
        recap=r"(\w+ \(\S+\)) \.\.\. (?:FAIL|ERROR)$",
        end=r"Ran \d+ tests? in |={60,}$",
    ),
    Tool(
        "doctest",
        "doctest-verbose-failure",
        ("\nFailed example:\n",),
        failed=r"\*\*\*Test Failed\*\*\* (\d+ failures?)",
        totals=r"\d+ passed and \d+ failed",
        section=r"File \".*\", line \d+, in \S+(?=\nFailed example:)",
        end=r"Trying:$|\*{70}$",
        noise=r"\d+ items? had failures:",
    ),
    Tool(
        "Robot Framework",
        "robot-compare-failure",
        ("| FAIL |\n", "| PASS |\n"),
        counts_tests=True,
        failed=r"\d+ tests?, (\d+ passed, [1-9]\d* failed.*)(?=\n=+\n(?:Output|Debug): )",
        passed=r"\d+ tests?, (\d+ passed), 0 failed.*(?=\n=+\n(?:Output|Debug): )",
        # A suite's row has a tally below it, and a warning moves a test's result to the next line.
        section=r"\S.*(?:\| FAIL \||(?=\n\| FAIL \|))$(?!(?:\n(?!---).*){0,6}\n\d+ tests?, )",
        end=r"(?:-{70,}|={70,})$",
        noise=r"(?:\S.*)?\| FAIL \|$|\d+ tests?, \d+ passed, ",
    ),
    Tool(
        "mypy",
        "mypy-errors-among-notes",
        (" source file", "errors prevented further"),
        failed=r"(Found \d+ errors? in \d+ files?) \(",
        passed=r"Success: (no issues found in .*)",
    ),
    Tool(
        "Pylint",
        "pylint-errors-among-conventions",
        ("Your code has been rated at ",),
        failed=r"Your code has been (rated at \S+) .*below fail-under",
        noise=r"\*{13} Module ",
    ),
    Tool(
        "ruff",
        "ruff-undefined-name",
        (
            " fixable with the `--fix",
            "All checks passed!",
            " errors.\n",
            "Found 1 error.\n",
            "\nWould reformat: ",
        ),
        proof=(" fixable with ", "All checks passed!", "ruff ", "\nWould reformat: "),
        failed=r"(Found \d+ errors?)(?:\.$| \(\d+ fixed, [1-9])",
        passed=r"All checks passed!",
        noise=r"note: This is an unsafe fix",
    ),
    Tool(
        "pip",
        "pip-install-conflict",
        (
            "Successfully installed ",
            "No matching distribution",
            "subprocess-exited-with-error",
            "ResolutionImpossible",
        ),
        drives=True,
        failed=r"ERROR: (No matching distribution.*|ResolutionImpossible|Failed to build.*"
        r"|Could not build wheels.*)"
        r"|error: (metadata-generation-failed|subprocess-exited-with-error)",
        passed=r"(Successfully installed) .*(?=\n*(?:(?:\[notice\]|WARNING: ).*\n+){0,4}\Z)",
        noise=r"\[notice\] |note: This (?:error originates|is an issue)|hint: See above"
        r"|WARNING: Running pip as",
    ),
    Tool(
        "tox",
        "tox-ignored-outcome",
        ("congratulations :)", "evaluation failed :("),
        drives=True,
        failed=r"(evaluation failed) :\(",
        passed=r"(congratulations) :\)",
    ),
)
