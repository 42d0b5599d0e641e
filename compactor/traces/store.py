"""A directory of traces: where each one is, and how to find it again."""

from __future__ import annotations

import hashlib
import os
import shlex
import stat
import sys
from contextlib import suppress
from itertools import islice

from compactor.places import user_directory
from compactor.reading.files import reopenable
from compactor.reading.source import SavedTrace
from compactor.safe_files import open_regular
from compactor.traces import record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

ID_LENGTH = 12
DATA, RECORD = ".log", ".json"


class UnknownTrace(Exception):
    """The message says why no trace can be given."""


class Trace:
    def __init__(self, id: str, path: str, status: os.stat_result) -> None:
        self.id, self.path, self.status = id, path, status
        self.record_path = path.removesuffix(DATA) + RECORD

    def record(self) -> record.Record | None:
        return record.load(self.record_path)

    def verify(self) -> None:
        try:
            with open_regular(self.path) as file:
                intact = hashlib.file_digest(file, "sha256").hexdigest().startswith(self.id)
        except OSError as error:
            raise UnknownTrace(f"trace {self.id} cannot be read: {error.strerror}") from None
        if not intact:
            raise UnknownTrace(f"trace {self.id} was changed after it was saved: {self.path}")


class Store:
    def __init__(self, directory: str | None = None, max_bytes: int = 10**9, max_days: float = 14) -> None:
        self.is_default = directory is None
        self.directory = directory or os.path.join(user_directory("state"), "traces")
        with suppress(OSError):  # the current directory was deleted, which saving will report
            self.directory = os.path.abspath(self.directory)
        self.max_bytes, self.max_days = max_bytes, max_days

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Store:
        names = {"directory": "trace-dir", "max_bytes": "trace-max-bytes", "max_days": "trace-max-days"}
        return cls(**{argument: settings[name] for argument, name in names.items() if name in settings})

    def path(self, id: str, suffix: str) -> str:
        return os.path.join(self.directory, id + suffix)

    def saved(self, id: str) -> SavedTrace:
        place = "" if self.is_default else f" --trace-dir {_quoted(self.directory)}"
        return SavedTrace(id, self.path(id, DATA), f"compactor show {id}{place}")

    def names(self) -> list[str]:
        try:
            return os.listdir(self.directory)
        except FileNotFoundError:
            return []

    def traces(self, prefix: str = "") -> list[Trace]:
        """Newest first. Files that only look like a trace are among them, but have no record."""
        found = []
        for name in self.names():
            id = id_of(name, DATA)
            if id and id.startswith(prefix):
                path = self.path(id, DATA)
                try:
                    found.append(Trace(id, path, os.lstat(path)))
                except FileNotFoundError:  # pruned just now
                    continue
        regular = [trace for trace in found if stat.S_ISREG(trace.status.st_mode)]
        return sorted(regular, key=lambda trace: (trace.status.st_mtime_ns, trace.id), reverse=True)

    def find(self, wanted: str) -> Trace:
        """By id, unique prefix or `last`."""
        prefix = wanted.lower()
        if prefix != "last" and not _is_hex(prefix):
            raise UnknownTrace(f"{wanted!r} is not a trace id")
        try:
            matches = self.traces("" if prefix == "last" else prefix)
        except OSError as error:
            raise UnknownTrace(f"cannot read {self.directory}: {error.strerror}") from None
        if prefix == "last":
            matches = list(islice(filter(Trace.record, matches), 1))
        elif len(matches) > 1:
            matches = list(filter(Trace.record, matches))
        if not matches:
            raise UnknownTrace(f"there is no trace {wanted!r} in {self.directory}")
        if len(matches) > 1:
            ids = ", ".join(sorted(trace.id for trace in matches)[:5])
            raise UnknownTrace(f"{wanted!r} is ambiguous: {len(matches)} traces start with it, such as {ids}")
        matches[0].verify()
        return matches[0]


def id_of(name: str, suffix: str) -> str | None:
    id = name[:ID_LENGTH]
    return id if name[ID_LENGTH:] == suffix and _is_hex(id) else None


def open_baseline(name: str, store: Store) -> Callable[[], Iterable[bytes]]:
    """A file, or else a trace. Raises ValueError if it is neither."""
    try:
        return reopenable(name if os.path.exists(name) else store.find(name).path)
    except UnknownTrace as error:
        raise ValueError(f"baseline {name}: no such file, and {error}") from None
    except OSError as error:
        raise ValueError(f"baseline {name}: {error.strerror}") from None


def _is_hex(text: str) -> bool:
    return bool(text) and not text.strip("0123456789abcdef")


def _quoted(path: str) -> str:
    if sys.platform == "win32":
        return f'"{path}"'
    if path.isprintable():
        return shlex.quote(path)
    # The output is one line of valid UTF-8, which this name is not.
    return "\"$(printf '" + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + "')\""
