"""What is known about a trace. Later releases must keep reading every version written here."""

from __future__ import annotations

import json

from compactor.safe_files import open_regular

VERSION = 1
# Its value is the version. Pruning takes a file without this key for a stranger's.
_MARK = "compactor_trace"
_LARGEST = 64 * 1024
_LONGEST_TEXT = 2_000
_FIELDS = {"command": str, "name": str, "encoding": str, "exit_code": int, "ok": bool, "bytes_out": int}


class Record:
    """`name` is the input file's, and `encoding` the one that `--encoding` gave."""

    command: str | None = None
    name: str | None = None
    encoding: str | None = None
    exit_code: int | None = None
    ok: bool | None = None
    bytes_out: int | None = None

    def dump(self) -> bytes:
        document: dict[str, object] = {_MARK: VERSION}
        for field in _FIELDS:
            value = getattr(self, field)
            document[field] = value[:_LONGEST_TEXT] if isinstance(value, str) else value
        return json.dumps(document).encode() + b"\n"


def load(path: str) -> Record | None:
    """None unless the file is a record of ours. Keys of a later version are passed over."""
    try:
        with open_regular(path) as file:
            document = json.loads(file.read(_LARGEST))
    except (OSError, ValueError, RecursionError):
        return None
    if not isinstance(document, dict) or _MARK not in document:
        return None
    record = Record()
    for field, kind in _FIELDS.items():
        if isinstance(document.get(field), kind):
            setattr(record, field, document[field])
    return record
