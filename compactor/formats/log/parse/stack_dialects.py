"""One record for each way of printing a stack trace."""

from __future__ import annotations

# A path, as far as it can be told from the text around it.
FILE = r"(?:[A-Za-z]:)?[^\s:()\[\]\"'<>|=,]{1,300}+"
ABOVE, BELOW = -1, 1


class Dialect:
    """Plain tuples hold literal texts.

    sample           the folder under tests/fixtures/logs that holds such a stack
    signs            one of these is in any log with such a stack; without one, `frame` is not compiled
    frame            a frame, matched from the first character after the line's indentation
    filler           a line within a stack that names no place, such as a count of frames left out
    outermost_first  the frame that raised the error is printed last
    companion        where the line stands that goes with a frame: its source BELOW, or its function ABOVE
    openings         the line that starts a stack whose exception is named only at its end
    announcement     a line that gives an error's place, and has the message on the line after it
    links            lines that join one exception of a chain to the next
    headers          lines that start another stack of the same error
    fatal            parts of the first line of an error that ends the process
    grave            parts of a line in or just below an error that passing tests seldom print
    """

    def __init__(
        self,
        name: str,
        sample: str,
        signs: tuple[str, ...],
        frame: str,
        *,
        filler: str = "",
        outermost_first: bool = False,
        companion: int = 0,
        openings: tuple[str, ...] = (),
        announcement: str = "",
        links: tuple[str, ...] = (),
        headers: tuple[str, ...] = (),
        fatal: tuple[str, ...] = (),
        grave: tuple[str, ...] = (),
    ) -> None:
        self.name, self.sample, self.signs, self.frame, self.filler = name, sample, signs, frame, filler
        self.outermost_first, self.companion = outermost_first, companion
        self.openings, self.announcement, self.links, self.headers = openings, announcement, links, headers
        self.fatal, self.grave = fatal, grave


# Where two patterns fit a line, the earlier one names its dialect.
# fmt: off
DIALECTS = (
    Dialect(
        "faulthandler", "python-faulthandler-in-pytest", ("most recent call first",),
        r"File \"[^\n]{1,400}\", line \d+ in ",
        headers=("Current thread 0x", "Thread 0x", "Stack (most recent", "Extension modules"),
        fatal=("Fatal Python error",),
    ),
    Dialect(
        "Python", "python-chained", ('File "',), r"File \"[^\n\"]{1,400}\", line \d+(?:, in |$)",
        filler=r"\[Previous line repeated", outermost_first=True, companion=BELOW,
        openings=("Traceback (most recent call last)",),
        links=("During handling of the above", "The above exception was"),
    ),
    Dialect(
        "pytest and rich", "pytest-verbose-failures", (".py:",),
        rf"{FILE}(?<=\.py):\d+(?:: in \S+|: \w*| in \S+|:)$", outermost_first=True, companion=BELOW,
    ),
    Dialect(
        "Go", "go-panic-among-goroutines", (".go:",), rf"{FILE}(?<=\.go):\d+(?: \+0x\w+)?$", companion=ABOVE,
        headers=(
            "goroutine ", "Goroutine ", "created by ", "[signal ", "Previous write", "Previous read",
            "Read at 0x", "Write at 0x",
        ),
        fatal=("panic: ", "fatal error: ", "DATA RACE"),
    ),
    Dialect(
        "Rust", "rust-panic-backtrace", ("panicked at", "tack backtrace:"), r"at \S{1,300}\.rs:\d",
        filler=r"\d+: +(?:0x|<|\w+::|\w+$)", companion=ABOVE,
        announcement=r"thread '.*' (?:\(\d+\) )?panicked at \S+:$", headers=("stack backtrace:",),
        fatal=("thread 'main'",),
    ),
    Dialect(
        "Ruby", "ruby-exception-with-cause", (":in `", ":in '"),
        rf"(?:from|#) \S{{1,300}}:\d+:in |{FILE}:\d+:in [`'][^\n:]*'$",
    ),
    Dialect(
        "sanitizers and Valgrind", "asan-use-after-free", (" #0 0x", " at 0x"), r"#\d+ +0x|(?:at|by) 0x",
        headers=(
            "READ of size", "WRITE of size", "freed by thread", "previously allocated", "allocated by thread",
            "Direct leak", "SUMMARY: ",
        ),
        fatal=("Sanitizer", "terminate called", "Segmentation fault", " Killed ", "core dumped"),
        grave=(": runtime error: ", "   at 0x"),
    ),
    Dialect(
        "PHP", "php-fatal-type-error", (".php",), rf"#\d+ +\S{{1,300}}\(\d|{FILE}(?<=\.php):\d+$",
        filler=r"#\d+ \{main", headers=("Stack trace:",), fatal=("PHP Fatal error",),
    ),
    Dialect(
        "Erlang and Elixir", "exunit-two-failures", ("stacktrace:",),
        r"(?:\([\w .-]{1,40}\) )?\S{1,300}\.(?:exs?|erl):\d+: (?:\(test\)|\S+/\d+$|anonymous)",
        headers=("stacktrace:",),
    ),
    Dialect(
        "JVM", "java-caused-by-suppressed", (".java:", ".kt:", ".scala:", ".groovy:", ".clj:"),
        r"(?:at )?[\w$./<>@-]{8,300}+\([\w$]+\.(?:java|kt|scala|groovy|clj):\d+\)",
        filler=r"\.\.\. \d+ (?:more|common)", links=("Caused by", "Suppressed: "),
        fatal=('Exception in thread "main"',),
    ),
    Dialect(
        ".NET", "dotnet-unhandled-exception", (":line ",), r"at \S[^\n]{1,600}:line \d",
        headers=("Stack Trace:", "--- End of "),
        fatal=("Unhandled exception",),
    ),
    Dialect(
        "Zig", "zig-test", (": 0x",), rf"{FILE}(?<=\.zig):\d+:\d+: 0x", companion=BELOW,
    ),
    Dialect("Perl", "prove-failure-and-die", ("#   at ",), r"# +at \S{1,300} line \d+\.$"),
    Dialect(
        "Node in TAP", "node-tap-two-failures", ("stack: |-",),
        r"(?:(?:async |new )?[\w.<>$]{1,100} \((?:/|node:|file:)\S{1,300}\)|node:\S{1,100}\d)$",
    ),
    # Many other languages also start a frame with "at".
    Dialect(
        "Node", "node-cause-chain", (" at ", "\tat ", "❯ "), r"at \S|❯ [^\n]{1,300}:\d+:\d",
        filler=r"\.\.\. \d+ lines|Node\.js v\d", headers=("Call Stack", "Require stack:"),
        grave=("Node.js v",),
    ),
)
# fmt: on

OPENINGS = tuple(text for dialect in DIALECTS for text in dialect.openings)
LINKS = tuple(text for dialect in DIALECTS for text in dialect.links)
HEADERS = tuple(text for dialect in DIALECTS for text in dialect.headers)
FATAL_SIGNS = tuple(text for dialect in DIALECTS for text in dialect.fatal)
GRAVE_SIGNS = (*FATAL_SIGNS, *(text for dialect in DIALECTS for text in dialect.grave))


def opens_stack(body: str) -> bool:
    """Whether the line starts a stack whose exception is named only at its end."""
    return any(opening in body for opening in OPENINGS)
