"""The JVM: JUnit, Maven, Gradle, Ant and javac."""

from __future__ import annotations

from compactor.formats.log.tools.tool import Tool

TOOLS = (
    Tool(
        "JUnit",
        ("Tests run: ", "JUnit version", " tests successful ", " tests completed, "),
        failed=r"(Tests run: \d+, +Failures: (?:[1-9]|0, Errors: [1-9])[\w ,:]*)$"
        r"|\[ +([1-9]\d* (?:tests|containers) failed)"
        r"|(\d+ tests? completed, \d+ failed.*)",
        passed=r"(Tests run: [1-9]\d*, Failures: 0, Errors: 0[\w ,:]*)$|OK \((\d+ tests?)\)"
        r"|\[ +([1-9]\d* tests successful)",
        section=r"\d+\) \w\S*\([\w.$]+\)$|\S+ +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!$"
        r"|Testcase: \S.*(?:FAILED$|Caused an ERROR$|(?=\n\s+(?:FAILED|Caused an ERROR)$))",
        title=r"JUnit (?:Jupiter|Vintage):\S",
        end=r"Running [\w.$]+$|Tests run: |Testcase: |Results ?:|FAILURES!!!",
        noise=r"\[ +\d+ containers |\[ +0 tests |MethodSource \[",
    ),
    Tool(
        "Maven",
        ("Scanning for projects", "\nBUILD FAILURE", "\nBUILD SUCCESS\n"),
        drives=True,
        failed=r"BUILD FAILURE",
        passed=r"BUILD SUCCESS$",
        started=r"Scanning for projects",
        noise=r"To see the full stack trace|Re-run Maven using|For more information about the errors"
        r"|(?:-> )?\[Help \d\]"
        r"|After correcting the problems|mvn <\w+> -rf|Total time:|Finished at:|Final Memory:|urls\[\d+\] = "
        r"|Progress \(",
    ),
    Tool(
        "Gradle",
        ("\nBUILD FAILED", "\nBUILD SUCCESSFUL"),
        drives=True,
        failed=r"(BUILD FAILED) in ",
        passed=r"(BUILD SUCCESSFUL) in ",
        title=r"\S.* > .* FAILED$",
        section=r"\* What went wrong:",
        end=r"\* (?:Try|Exception is):",
        noise=r"\* (?:Try:|Get more help)|(?:> )?(?:Run with --|Get more help)|Deprecated Gradle features"
        r"|You can use '--warn"
        r"|FAILURE: Build failed with an exception|\d+ actionable tasks?:",
    ),
    Tool("Ant", ("Buildfile: ",), drives=True, failed=r"BUILD FAILED$", passed=r"BUILD SUCCESSFUL$"),
    Tool("javac", (".java:",), failed=r"([1-9]\d* errors?) ?$"),
)
