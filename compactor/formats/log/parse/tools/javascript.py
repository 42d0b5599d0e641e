"""JavaScript and TypeScript: jest, vitest, mocha, TAP, tsc, linters and npm."""

from __future__ import annotations

from compactor.formats.log.parse.tools.tool import Tool

TOOLS = (
    Tool(
        "jest",
        "jest-two-failures",
        ("Test Suites: ",),
        counts_tests=True,
        failed=r"Tests: +(\d+ failed.*)|Test (Suites: +\d+ failed.*)",
        passed=r"Tests: +(.*\d+ passed.*)|Test Suites: +\d+ (?:passed|skipped)",
        title=r"● (?!Console$)\S",
        recap=r"✕ (.*)|FAIL (\S.*)",
        noise=r"Ran all test suites|Time: +\d|Snapshots: +0 total|Summary of all failing"
        r"|Force exiting Jest|● Console$",
    ),
    Tool(
        "vitest",
        "vitest-two-failures",
        (" Test Files  ",),
        counts_tests=True,
        failed=r"Tests  (\d+ failed.*)|(Test Files  \d+ failed.*|Errors  \d+ errors?)",
        passed=r"Tests  (\d+ passed.*)",
        section=r"FAIL  \S|⎯+ Un(?:handled|caught) (?:Rejection|Exception|Error) ⎯",
        printed=r"std(?:err|out) \| \S",
        end=r"⎯{4}",
        recap=r"× (\S+ > .*)",
        noise=r"(?:Start at|Duration)  |⎯{4}[⎯\[\]\d/]*$",
    ),
    Tool(
        "mocha",
        "mocha-two-failures",
        (" passing (",),
        proof=("mocha", "Context.<anonymous>"),
        counts_tests=True,
        failed=r"([1-9]\d* failing)$",
        passed=r"([1-9]\d* passing) \(",
        title=r"\d+\)(?: \S|$)",
        totals=r"\d+ (?:pending$|passing \()",
    ),
    Tool(
        "TAP",
        "node-tap-two-failures",
        ("\nTAP version ", "\nnot ok ", "\nResult: PASS", "\nResult: FAIL", "\n# fail "),
        openings=("TAP version 1",),
        started=r"TAP version \d+$",
        counts_tests=True,
        failed=r"# ((?:fail|cancelled) +[1-9]\d*)$|Result: FAIL$|Bail out!",
        passed=r"# (pass +[1-9]\d*)$|Result: PASS",
        title=r"not ok \d+(?!.*# (?:TODO|SKIP))|# +Failed test ",
        totals=r"# tests \d",
        suite=r"# Subtest: (.*)",
        rollup=r"failureType: 'subtestsFailed'",
        noise=r"(?:# )?duration_ms:? |failureType: |type: '\w+'$|code: 'ERR_(?:ASSERTION|TEST_FAILURE)'"
        r"|(?:---|\.\.\.|1\.\.\d+|stack: \|-)$",
    ),
    Tool(
        "node:test",
        "node-test-spec-failures",
        ("\nℹ fail ",),
        counts_tests=True,
        failed=r"ℹ ((?:fail|cancelled) +[1-9]\d*)$",
        passed=r"ℹ (pass +[1-9]\d*)$",
        title=r"✖ (?!failing tests:)\S(?!.* # (?:TODO|SKIP))",
        noise=r"✖ failing tests:|test at \S+:\d|generatedMessage: |operator: |code: 'ERR_ASSERTION'"
        r"|ℹ duration_ms",
        suite=r"▶ (.*)",
    ),
    Tool(
        "tsc",
        "tsc-pretty-rename",
        ("error TS",),
        failed=r"(Found [1-9]\d* errors?(?: in \d+ files)?)(?:\.| in (?!\d)|$)",
    ),
    Tool(
        "Prettier",
        "prettier-check-after-eslint",
        ("\nCode style issues found in ",),
        failed=r"(Code style issues found in .*?)\. ",
        recap=r"(\S+\.\w+)(?=(?:\n\S+\.\w+$){0,500}+\nCode style issues)",
    ),
    Tool("stylelint", "stylelint-errors-among-warnings", ("  ✖  ",), failed=r"✖ (\d+ problems? \([1-9].*)"),
    Tool(
        "eslint",
        "eslint-errors-among-warnings",
        (" problems (", " problem ("),
        proof=(" warnings)", " warning)"),
        failed=r"✖ (\d+ problems? \([1-9].*)",
        passed=r"✖ (\d+ problems? \(0 errors.*)",
        noise=r"\d+ errors? and \d+ warnings? potentially fixable",
    ),
    Tool(
        "npm",
        "npm-install-eresolve",
        (
            "\ncode E",
            "A complete log of this run",
            "Lifecycle script",
            "with any support request",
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
        r"|Log files were not|\S*[/\\](?:_logs[/\\]\S*|npm-)debug[-\d]*\.log$"
        r"|(?:errno -?\d+|Exit status \d+)$"
        r"|There is likely additional logging|Please include the following file|Tell the author that"
        r"|This is most likely a problem with|not with npm itself|Make sure you have the latest"
        r"|You can get (?:information on how|their info)|Or if that isn't available"
        r"|npm (?:bugs|owner ls) \S+$|(?:node|npm) +v[\d.]+$|argv \"",
    ),
)
