"""Recognisers for single tools. Each only sharpens what the general ranking does without it."""

from __future__ import annotations

from functools import cache

from compactor.patterns import WordFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.excerpt import Excerpt
    from compactor.formats.log.tools.tool import Tool

_FAMILIES = ("python", "javascript", "go", "rust", "jvm", "ruby", "php", "dotnet", "native")


@cache
def all_tools() -> tuple[Tool, ...]:
    modules = (__import__(f"{__name__}.{family}", fromlist=["TOOLS"]) for family in _FAMILIES)
    return tuple(tool for module in modules for tool in module.TOOLS)


def tools_in(log: Excerpt) -> list[Tool]:
    tools = all_tools()
    found = log.words(WordFinder(word for tool in tools for word in tool.signs)) if tools else set()
    return [tool for tool in tools if found.intersection(tool.signs)]
