"""C and C++: gcc, clang, linkers, test runners and build tools."""

from __future__ import annotations

from compactor.formats.log.parse.tools.tool import Tool

TOOLS = (
    Tool(
        "ctest",
        "ctest-failed-and-aborted",
        ("% tests passed, ", ": Test command: "),
        prefix=r"\d+: (?=\D)",
        counts_tests=True,
        failed=r"\d+% tests passed, ([1-9]\d* tests? failed out of \d+)",
        passed=r"(100% tests passed, 0 tests failed out of \d+)",
        started=r"Test project \S",
        section=r"\d+/\d+ Test +#\d+: .*\*\*\*",
        end=r"test \d+$|Start +\d+: |\d+/\d+ Test ",
        noise=r'Use "--rerun-failed|Output from these tests are in',
    ),
    Tool(
        "GoogleTest",
        "gtest-failures",
        ("[==========] ",),
        counts_tests=True,
        failed=r"(\d+ FAILED TESTS?)$",
        passed=r"\[  PASSED  \] ([1-9]\d* tests?)",
        section=r"\[ RUN      \] \S+(?=\n(?:(?!\[).*\n){1,200}+\[  FAILED  \])",
        recap=r"\[  FAILED  \] ([\w/]+\.[\w/]+)",
        end=r"\[(?: RUN|----|====)",
    ),
    Tool(
        "Automake",
        "automake-make-check",
        ("\nTestsuite summary for ",),
        failed=r"# ((?:FAIL|ERROR|XPASS): +[1-9]\d*)",
        totals=r"# (?:TOTAL|PASS): +[1-9]",
        passed=r"# (PASS: +[1-9]\d*)(?=\n# SKIP.*\n# XFAIL.*\n# FAIL: +0\n# XPASS: 0\n# ERROR: 0)",
    ),
    Tool(
        "Autoconf",  # a failed build often prints config.log, with the errors of every probe
        "autoconf-missing-library",
        ("to aid debugging if configure makes a mistake",),
        excused=r"(?:configure:\d+: )?checking (?!.*\.\.\.).*+"
        # The probe on which configure gave up is the cause.
        r"(?!(?:\n(?!.*checking |(?:configure:\d+: )?error: ).*){1,200}+\n(?:configure:\d+: )?error: )",
        end=r"(?:configure:\d+: )?(?:result: |error: |checking )",
        noise=r"(?:configure:\d+: )?\$\? = |configure: failed program was:",
    ),
    Tool(
        "Meson",
        "meson-test-failure",
        ("\nFull log written to ",),
        failed=r"((?:Fail|Timeout|Unexpected Pass): +[1-9]\d*) *$",
        passed=r"(Ok: +[1-9]\d*) *$",
        section=r"\d+/\d+ \S.* (?:FAIL|TIMEOUT|ERROR) +\d",
        end=r"\d+/\d+ \S|Summary of Failures",
        noise=r">>> |―{4}|std(?:err|out):$",
    ),
    Tool(
        "compiler",
        "clang-errors-among-warnings",
        (
            " generated.\n",
            "compilation terminated.",
            "ld returned ",
            "linker command failed",
            "In file included from ",
        ),
        failed=r"((?:\d+ warnings? and )?\d+ errors? generated)"
        r"|\S+: error: (?:ld returned |linker command failed)",
        stopped=r"compilation terminated\.|.*too many errors emitted",
        noise=r"(?:In file included )?from \S+:\d+[,:]$",
    ),
    Tool(
        "make",
        "make-keep-going",
        (": *** ", ": Target '", ": Entering directory"),
        drives=True,
        failed=r"g?make(?:\[\d+\])?: (?:\*\*\* (\[(?!.*\(ignored\)).*)|(Target .* not remade.*))",
        stopped=r"g?make(?:\[\d+\])?: \*\*\* Waiting",
        noise=r"g?make(?:\[\d+\])?: (?:Entering|Leaving) directory",
    ),
    Tool(
        "ninja",
        "ninja-missing-header",
        ("ninja: ",),
        drives=True,
        failed=r"ninja: (build stopped.*|error: .*)",
    ),
    Tool(
        "CMake",
        "cmake-configure-missing-package",
        ("CMake Error", "-- Build files have been"),
        drives=True,
        failed=r"-- (Configuring incomplete, errors occurred)",
        title=r"CMake Error\b",
    ),
)
