"""Run the real command in a child process."""

import os
import re
import subprocess
import sys
import time
from subprocess import PIPE

import pytest

COMPACTOR = [sys.executable, "-m", "compactor"]
PATIENCE = 60
ERROR = "ERROR: cannot open /srv/data/orders.db"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def log(lines=2000, middle=ERROR):
    rows = [f"step {number} is done" for number in range(1, lines + 1)]
    rows[lines // 2] = middle
    return "".join(row + "\n" for row in rows).encode()


LOG = log()


def start(*arguments, env=None, **options):
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, **options}
    return subprocess.Popen([*COMPACTOR, *map(str, arguments)], env={**os.environ, **(env or {})}, **streams)


def finish(process, data=None):
    """Adds `.data`, `.out`, `.err` and `.status`."""
    data, errors = process.communicate(data, timeout=PATIENCE)
    process.data, process.status = data or b"", process.returncode
    process.out, process.err = process.data.decode("utf-8", "replace"), (errors or b"").decode()
    assert "internal error" not in process.err and "Traceback (most" not in process.err
    return process


def cli(*arguments, data=b"", **options):
    process = start(*arguments, **options)
    return finish(process, data if process.stdin else None)


def python(code):
    return ["--", sys.executable, "-uc", code]


def trace_id(text):
    return re.search(r"compactor show ([0-9a-f]{12})", text)[1]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def read_until(stream, wanted):
    """What a pipe or terminal gives, up to at least `wanted`."""
    import select

    seen = b""
    while wanted.encode() not in seen:
        assert select.select([stream], [], [], PATIENCE)[0], seen
        chunk = os.read(stream if isinstance(stream, int) else stream.fileno(), 65536)
        assert chunk, seen
        seen += chunk
    return seen.decode("utf-8", "replace")


def assert_fails(result, status, *words):
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1), result.err
    assert all(word in result.err for word in words), result.err
