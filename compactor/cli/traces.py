"""`compactor traces`"""

from __future__ import annotations

import io
import shutil
import sys
import time

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from compactor.cli import streams
from compactor.cli.errors import UNREADABLE, CommandError, reason
from compactor.cli.parse import Call
from compactor.cli.settings import resolve
from compactor.model import counted
from compactor.render.guard import Guard
from compactor.traces.prune import prune
from compactor.traces.record import Record
from compactor.traces.store import Store, Trace

_OUTCOMES = {True: ("OK", "green"), False: ("FAILED", "bold red"), None: ("-", "dim")}
_AGES = ((24 * 60 * 60, "d"), (60 * 60, "h"), (60, "m"))
_PIPE_WIDTH = 160
_BESIDE_COMMAND = 60


def execute(call: Call) -> int:
    if call.operands:
        raise CommandError(f"traces takes no argument, but got {call.operands[0]!r}; try `compactor show`")
    store = Store.of(resolve(call))
    try:
        if call.flags.get("prune"):
            removed = prune(store, time.time_ns())
            freed = sum(trace.status.st_size for trace in removed)
            streams.say(f"pruned {counted(len(removed), 'trace')}, {counted(freed, 'byte')}")
        rows = [(trace, record) for trace in store.traces() if (record := trace.record())]
    except OSError as error:
        raise CommandError(f"{store.directory}: {reason(error)}", UNREADABLE) from None
    guard = Guard(streams.under_runner())
    streams.emit((_table(rows, guard) if rows else guard(f"No traces in {store.directory}") + "\n").encode())
    return 0


def _table(rows: list[tuple[Trace, Record]], guard: Guard) -> str:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPE_WIDTH
    table = Table(box=box.SIMPLE, show_edge=False, show_footer=True, pad_edge=False, collapse_padding=True)
    table.add_column("id", counted(len(rows), "trace"), no_wrap=True)
    table.add_column("age", justify="right", no_wrap=True)
    table.add_column("command", "total", no_wrap=True, max_width=max(7, width - _BESIDE_COMMAND))
    table.add_column("outcome", no_wrap=True)
    bytes_in = sum(trace.status.st_size for trace, _ in rows)
    bytes_out = sum(record.bytes_out or 0 for _, record in rows)
    table.add_column("bytes in", f"{bytes_in:,}", justify="right", no_wrap=True)
    table.add_column("bytes out", f"{bytes_out:,}", justify="right", no_wrap=True)
    for trace, record in rows:
        table.add_row(
            trace.id,
            _age(time.time() - trace.status.st_mtime),
            Text(" ".join(guard(record.command or record.name or "(stdin)").split())),  # never as markup
            Text(*_OUTCOMES[record.ok]),
            f"{trace.status.st_size:,}",
            "-" if record.bytes_out is None else f"{record.bytes_out:,}",
        )
    text = io.StringIO()
    Console(file=text, width=max(width, _BESIDE_COMMAND + 7), force_terminal=streams.wants_colour()).print(
        table
    )
    return text.getvalue()


def _age(seconds: float) -> str:
    unit, name = next(((unit, name) for unit, name in _AGES if seconds >= unit), (1, "s"))
    return f"{max(0, int(seconds // unit))}{name}"
