"""A command in a process group of its own, as a source. POSIX only."""

from __future__ import annotations

import os
import signal
import subprocess
import time

from compactor.cli.errors import CommandError, reason
from compactor.cli.job_control import JobControl, signal_group
from compactor.cli.signals import LARGEST_PIPE, STOPPING, TICK, interruption
from compactor.reading.source import Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from compactor.cli.signals import Signals

_ENDING = (*STOPPING, signal.SIGHUP, signal.SIGQUIT)
_FORWARDED = (*_ENDING, signal.SIGUSR1, signal.SIGUSR2, signal.SIGTSTP)
# What `nohup` and the like ignore stays ignored, for the command too.
WATCHED_SIGNALS = [
    signal.SIGCHLD,
    *(number for number in _FORWARDED if number in STOPPING or signal.getsignal(number) != signal.SIG_IGN),
]
_TIMED_OUT, _CANNOT_START, _NOT_FOUND = 124, 126, 127
_SECONDS_BEFORE_KILL = 2.0
# After the command has ended, a helper of its own, such as `tee`, may still be writing its last lines.
_SECONDS_FOR_STRAGGLERS = 0.2
_DISCARDED_BYTES = 100_000_000


class Child(Source):
    """Starts the command. When the chunks run out it has ended, and `exit_code` is set."""

    def __init__(self, words: list[str], signals: Signals, timeout: float | None) -> None:
        self._signals, self._timeout = signals, timeout
        self._pipe, inlet = os.pipe()
        try:
            # Other descriptors stay open, as for make's job server or `<(...)`.
            self._process = subprocess.Popen(
                words, stdout=inlet, stderr=inlet, close_fds=False, process_group=0
            )
        except OSError as error:
            os.close(self._pipe)
            missing = isinstance(error, FileNotFoundError) or not words[0]
            hint = "; run uses no shell, so try `sh -c '...'`" if missing and " " in words[0] else ""
            message = f"{words[0]}: {'command not found' if missing else reason(error)}{hint}"
            raise CommandError(message, _NOT_FOUND if missing else _CANNOT_START) from None
        finally:
            os.close(inlet)
        self._group = self._process.pid
        self._terminal = JobControl(self._group)
        # Whoever kills us outright, as agents do on a time-out, means the command too.
        self._watchdog = _helper(f"read ended || kill -s KILL -- -{self._group}", subprocess.PIPE)
        self._deadline = time.monotonic() + (timeout or float("inf"))
        self._timed_out = False
        self._open = True
        super().__init__(self._output())

    def _output(self) -> Iterator[bytes]:
        try:
            while (status := self._status()) is None:
                self._forward_signals()
                yield self._read(min(TICK, self._enforce_timeout()))
        finally:
            self._terminal.take_back()
        self._forward_signals()
        yield self._read(0)  # all that the command itself wrote
        patience = self._deadline if self._timed_out else time.monotonic() + _SECONDS_FOR_STRAGGLERS
        while self._open and (left := patience - time.monotonic()) > 0:
            yield self._read(left)
        self._conclude(status)

    def _status(self) -> int | None:
        """As a shell reports it, once the command has ended."""
        pid, status = os.waitpid(self._process.pid, os.WNOHANG | os.WUNTRACED)
        if not pid:
            return None
        if os.WIFSTOPPED(status):
            self._terminal.command_stopped(os.WSTOPSIG(status))
            return None
        code = self._process.returncode = os.waitstatus_to_exitcode(status)
        if -code in _ENDING:
            self.incomplete = self.incomplete or interruption(-code)
        return code if code >= 0 else 128 - code

    def _forward_signals(self) -> None:
        while self._signals.caught:
            number = self._signals.caught.pop(0)
            if number == signal.SIGTSTP:
                self._terminal.suspend()
            elif number in _ENDING:
                self.incomplete = self.incomplete or interruption(number)
                signal_group(self._group, number, signal.SIGCONT)
            elif number != signal.SIGCHLD:
                signal_group(self._group, number)

    def _enforce_timeout(self) -> float:
        """The seconds until it must be called again."""
        if time.monotonic() >= self._deadline:
            signal_group(self._group, signal.SIGKILL if self._timed_out else signal.SIGTERM, signal.SIGCONT)
            self._timed_out, self.incomplete = True, f"timed out after {self._timeout:g} s"
            self._deadline = time.monotonic() + _SECONDS_BEFORE_KILL
        return max(0.0, self._deadline - time.monotonic())

    def _read(self, timeout: float) -> bytes:
        if not self._signals.wait([self._pipe] if self._open else [], timeout):
            return b""
        chunk = os.read(self._pipe, LARGEST_PIPE)
        self._open = bool(chunk)
        return chunk

    def _conclude(self, status: int) -> None:
        self.exit_code = _TIMED_OUT if self._timed_out else status
        if self._timed_out:
            signal_group(self._group, signal.SIGKILL)
        elif self._open:
            # A daemon holds the pipe, and would die of its next write if nobody read it.
            _helper(f"exec head -c {_DISCARDED_BYTES}", self._pipe)
        os.close(self._pipe)
        if self._watchdog:
            self._watchdog.communicate(b"\n")


def _helper(script: str, stdin: int) -> subprocess.Popen[bytes] | None:
    """A shell that can outlive us. We do without it where there is none."""
    null = subprocess.DEVNULL
    try:
        return subprocess.Popen(
            script, shell=True, stdin=stdin, stdout=null, stderr=null, start_new_session=True
        )
    except OSError:
        return None
