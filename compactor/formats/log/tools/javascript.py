"""JavaScript and TypeScript: jest, vitest, mocha, TAP, tsc, eslint and npm."""

from __future__ import annotations

from compactor.formats.log.tools.tool import Tool

TOOLS = (
    Tool(
        "jest",
        ("Test Suites: ",),
        failed=r"Tests: +(\d+ failed.*)|Test (Suites: +\d+ failed.*)",
        passed=r"Tests: +(.*\d+ passed.*)|Test Suites: +\d+ (?:passed|skipped)",
        title=r"● (?!Console$)\S",
        noise=r"Ran all test suites|Snapshots: +0 total|Summary of all failing|Force exiting Jest|● Console$",
    ),
    Tool(
        "vitest",
        (" Test Files  ",),
        failed=r"Tests  (\d+ failed.*)|(Test Files  \d+ failed.*|Errors  \d+ errors?)",
        passed=r"Tests  (\d+ passed.*)",
        section=r"FAIL  \S",
        end=r"⎯{4}",
        noise=r"⎯{4}[⎯\[\]\d/]*$",
    ),
    Tool(
        "mocha",
        (" passing (",),
        failed=r"([1-9]\d* failing)$",
        passed=r"([1-9]\d* passing) \(",
        title=r"\d+\) \S",
    ),
    Tool(
        "TAP",
        ("\nTAP version ", "\nnot ok ", "\nResult: PASS", "\nResult: FAIL", "\nℹ fail ", "\n# fail "),
        failed=r"[#ℹ] ((?:fail|cancelled) +[1-9]\d*)$|Result: FAIL$|Bail out!",
        passed=r"[#ℹ] (pass +[1-9]\d*)$|Result: PASS",
        title=r"not ok \d+(?!.*# (?:TODO|SKIP))|# +Failed test ",
        noise=r"duration_ms: |failureType: |type: 'test'|code: 'ERR_(?:ASSERTION|TEST_FAILURE)'"
        r"|(?:---|\.\.\.)$",
    ),
    Tool("tsc", ("error TS",), failed=r"(Found [1-9]\d* errors?(?: in \d+ files)?)(?:\.| in (?!\d)|$)"),
    Tool("stylelint", ("  ✖  ",), failed=r"✖ (\d+ problems? \([1-9].*)"),
    Tool(
        "eslint",
        (" problems (", " problem ("),
        failed=r"✖ (\d+ problems? \([1-9].*)",
        passed=r"✖ (\d+ problems? \(0 errors.*)",
        noise=r"\d+ errors? and \d+ warnings? potentially fixable",
    ),
    Tool(
        "npm",
        (
            "\ncode E",
            "A complete log of this run",
            "Lifecycle script",
            "info Visit ",
            " packages in ",
            " package in ",
            ", and audited ",
        ),
        drives=True,
        failed=r"(code E[A-Z\d]{3,})$|(Lifecycle script .* failed)|(?=A complete log of this run)",
        passed=r"(added \d+ packages?).* in \d+m?s"
        r"(?=\n*(?:(?:\d+ packages? (?:is|are) look|  run `npm|found 0 v).*\n+){0,4}\Z)",
        noise=r"A complete log of this run|info Visit |This is probably not a problem|npm notice"
        r"|Log files were not",
    ),
)
