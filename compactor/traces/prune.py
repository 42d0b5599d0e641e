"""Keep a store within its size and age, touching only compactor's own files."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from compactor.safe_files import PARTIAL_PREFIX, PARTIAL_SUFFIX, locked, remove_if_abandoned
from compactor.traces import record
from compactor.traces.store import DATA, RECORD, id_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container

    from compactor.traces.store import Store, Trace

_DAY = 24 * 60 * 60
# Without locks, as on Windows, a record this young may be about to get its trace.
_ORPHAN_SECONDS = 60


def prune(store: Store, started_ns: int, spared: Container[str] = ()) -> list[Trace]:
    """Returns what it removed. Traces saved since `started_ns` stay, as their pointers are being printed."""
    if not os.path.isdir(store.directory):
        return []
    with locked(store.directory):
        _remove_leftovers(store)
        now_ns = time.time_ns()
        oldest = time.time() - store.max_days * _DAY
        sizes = {trace: size for trace in store.traces() if (size := _own_size(trace)) is not None}
        if sum(sizes.values()) > store.max_bytes:
            # Only now is it worth reading every record, so that no stranger's file counts against ours.
            sizes = {trace: size for trace, size in sizes.items() if trace.record()}
        total = sum(sizes.values())
        removed = []
        for trace in reversed(sizes):
            fresh = trace.id in spared or started_ns <= trace.status.st_mtime_ns <= now_ns
            due = total > store.max_bytes or trace.status.st_mtime < oldest
            if due and not fresh and trace.record():
                with suppress(OSError):
                    os.unlink(trace.path)
                    total -= sizes[trace]
                    removed.append(trace)
                    os.unlink(trace.record_path)
        return removed


def _own_size(trace: Trace) -> int | None:
    """With its record. None if it has no record, or belongs to another user."""
    if hasattr(os, "geteuid") and trace.status.st_uid != os.geteuid():
        return None
    try:
        return trace.status.st_size + os.lstat(trace.record_path).st_size
    except OSError:
        return None


def _remove_leftovers(store: Store) -> None:
    """What a killed writer left: a partial file, or a record without its trace."""
    names = set(store.names())
    for name in names:
        path = os.path.join(store.directory, name)
        if name.startswith(PARTIAL_PREFIX) and name.endswith(PARTIAL_SUFFIX):
            remove_if_abandoned(path)
        elif (id := id_of(name, RECORD)) and id + DATA not in names and record.load(path):
            with suppress(OSError):
                if os.lstat(path).st_mtime < time.time() - _ORPHAN_SECONDS:
                    os.unlink(path)
