"""The `compactor` command."""

from __future__ import annotations

import argparse
import sys

from compactor.options import Options
from compactor.pipeline import Reading
from compactor.reading.source import Source
from compactor.render.output import render


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("files", nargs="*")
    parser.add_argument("-b", "--max-bytes", type=int)
    parser.add_argument("--exit-code", type=int)
    for name in ("level", "tier", "type", "format", "root", "baseline", "command"):
        parser.add_argument(f"--{name}")
    for name in ("focus", "keep", "drop", "hide"):
        parser.add_argument(f"--{name}", action="append")
    parser.add_argument("--redact", action="store_true")
    given = {key: value for key, value in vars(parser.parse_args()).items() if value is not None}
    files, command, code = given.pop("files"), given.pop("command", None), given.pop("exit_code", None)
    if path := given.get("baseline"):
        given["baseline"] = lambda: open(path, "rb")  # noqa: SIM115
    options = Options(**given)
    sources = [Source(open(name, "rb"), name, command, code) for name in files]  # noqa: SIM115
    sources = sources or [Source(sys.stdin.buffer, None, command, code)]
    output = render([Reading(source, options) for source in sources], options)
    sys.stdout.buffer.write(output.text.encode())
    for notice in output.notices:
        print(f"compactor: {notice}", file=sys.stderr)
