"""What the filter, `run` and `hook` share: settings become options, and sources become readings."""

from __future__ import annotations

import sys
import time

from compactor.cli import streams
from compactor.cli.errors import UNREADABLE, CommandError, reason
from compactor.options import Options
from compactor.pipeline import Reading, prepared_text
from compactor.reading.source import Source
from compactor.render.guard import Guard
from compactor.render.output import render
from compactor.render.sharing import heading
from compactor.render.summary import trouble

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from compactor.cli.settings import Settings
    from compactor.render.output import Output
    from compactor.traces.writer import Recorder

_FOR_OPTIONS = (
    "max-bytes", "max-tokens", "tokenizer", "level", "tier", "type", "format", "encoding", "focus", "root",
    "keep", "drop", "configured-drop", "redact", "hide",
)  # fmt: skip


class Job:
    """`read` each input, then `render` and `finish`. With `several`, each input stands under its name."""

    def __init__(self, settings: Settings, several: bool = False) -> None:
        self.settings, self._several = settings, several
        self.readings: list[Reading] = []
        self._started = time.monotonic()
        self._passed: dict[Reading, int] = {}
        self._arguments = {
            name.replace("-", "_"): settings[name] for name in _FOR_OPTIONS if name in settings
        }
        self._arguments["under_runner"] = streams.under_runner() or settings.get("ci") in ("github", "azure")
        if "baseline" in settings:
            self._arguments["baseline"] = _baseline(settings)
        self.options = options = Options(**self._arguments)
        self.guard = Guard(options.under_runner)
        self._recorder = _recorder(settings) if settings.get("trace") else None
        # With no cap and nothing to mark, the input can go out as it comes in.
        self._passes_through = (
            options.most_bytes is None and options.format == "text" and "drop" not in settings
        )

    def check_room(self, command: str) -> None:
        """Refuse a budget that is too small for JSON now, and not after `command` has done its work."""
        if self.options.format != "json":
            return
        options = self.options.restyled("json", "summary")
        source = Source([], None, prepared_text(command, options), 255)
        reading = Reading(source, options)
        # As long as these fields are likely to get.
        source.size, reading.report.lines, reading.report.type = 10**8, 10**6, "traceback"
        source.trace = self._recorder.store.saved("0a1b2c3d4e5f") if self._recorder else None
        _rendered([reading], options)

    def read(self, source: Source, length: int | None = None) -> Reading:
        """`length` is the size of the input, where that is known in advance."""
        source.command = source.command and prepared_text(source.command, self.options)
        if self._recorder:
            self._recorder.attach(source)
        follow = bool(self.settings.get("follow"))
        progress = streams.is_screen(sys.stderr) and not (self._passes_through and sys.stdout.isatty())
        if follow or progress:
            from compactor.cli.watch import Watch

            source.chunks = Watch(self, follow, progress, length).over(source.chunks)
        reading = (
            self._pass_through(source) if self._passes_through else Reading(source, self.options, self.guard)
        )
        self.readings.append(reading)
        return reading

    def say(self, message: str) -> None:
        streams.say(message, self.guard)

    def render(self, colour: bool = False) -> Output | None:
        """None if the input has gone out already."""
        if self._passes_through:
            return None
        if colour:
            from compactor.cli.colour import decorate
        return _rendered(self.readings, self.options, decorate if colour else None, self._several)

    def finish(self, output: Output | None) -> None:
        if output is None:
            sizes, text = self._passed, None
            notices = [line for one in self.readings for line in (*one.source.notices, trouble(one)) if line]
        else:
            streams.emit(output.text.encode())
            sizes, text, notices = self.sizes(output), output.text, output.notices
        for notice in notices:
            self.say(notice)
        if "ci" in self.settings and self.readings:
            self._report_to_runner(self.settings["ci"])
        if self.settings.get("stats"):
            from compactor.cli.stats import describe

            self.say(describe(self, text, sum(sizes.values()), time.monotonic() - self._started))
        self.record(sizes)

    def sizes(self, output: Output) -> dict[Reading, int]:
        """The bytes of output that each input got."""
        if len(self.readings) == 1 and not self._several:
            return {self.readings[0]: len(output.text.encode())}
        return {draft.reading: len(draft.body.encode()) for draft in output.drafts}

    def record(self, sizes: dict[Reading, int]) -> None:
        if self._recorder:
            self._recorder.conclude(dict.fromkeys(self.readings, 0) | sizes)

    def _report_to_runner(self, runner: str) -> None:
        from compactor.integrations import ci

        streams.report(ci.report(runner, self.readings))
        if runner == "github":
            try:
                ci.append_step_summary(self.readings)
            except OSError as error:
                self.say(f"the step summary was not written: {reason(error)}")

    def _pass_through(self, source: Source) -> Reading:
        size, last = 0, b"\n"

        def write(chunk: bytes) -> None:
            nonlocal size, last
            streams.emit(chunk)
            size, last = size + len(chunk), chunk[-1:] or last

        if self._several:
            write(heading(source, self.guard).encode())
        # Read as for a snippet, which holds little in memory and still finds the outcome.
        options = Options(**{**self._arguments, "tier": "auto"})
        reading = Reading(source, options, self.guard, tap=write)
        if reading.binary:
            write(render([reading], options).text.encode())
        if self._several and last != b"\n":
            write(b"\n")
        self._passed[reading] = size
        return reading


def _rendered(
    readings: list[Reading],
    options: Options,
    decorate: Callable[[str], str] | None = None,
    named: bool = False,
) -> Output:
    try:
        return render(readings, options, decorate, named)
    except ValueError as error:
        raise CommandError(str(error)) from None


def _recorder(settings: Settings) -> Recorder:
    from compactor.traces.store import Store
    from compactor.traces.writer import Recorder

    return Recorder(Store.of(settings), settings.get("encoding"))


def _baseline(settings: Settings) -> Callable[[], Iterable[bytes]]:
    from compactor.traces.store import Store, open_baseline

    try:
        return open_baseline(settings["baseline"], Store.of(settings))
    except ValueError as error:
        raise CommandError(str(error), UNREADABLE) from None
