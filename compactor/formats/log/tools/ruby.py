"""Ruby: RSpec and minitest."""

from __future__ import annotations

from compactor.formats.log.tools.tool import Tool

TOOLS = (
    Tool(
        "RSpec",
        (" examples, ", " example, "),
        failed=r"(\d+ examples?, (?:[1-9]\d* failure|.* errors? occurred).*)",
        passed=r"([1-9]\d* examples?, 0 failures.*)",
        title=r"\d+\) \S.*(?=\n +(?:Failure/Error|Got \d))|An error occurred while loading",
        noise=r"Failed examples:|Failures:$",
    ),
    Tool(
        "minitest",
        (" assertions, ",),
        failed=r"(\d+ (?:runs|tests), \d+ assertions, (?:[1-9]|0 failures, [1-9]).*)",
        passed=r"([1-9]\d* (?:runs|tests), \d+ assertions, 0 failures, 0 errors.*)",
        section=r"(?:\d+\) )?(?:Failure|Error):$",
        end=r"\d+\) Skipped:",
    ),
)
