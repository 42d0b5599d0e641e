"""How any test runner, linter, build tool or shell states a result, whether or not the tool is known."""

from __future__ import annotations

from compactor.matching.patterns import lazy

_LONGEST_TALLY = 200
_LONGEST_EXIT = 2_000
_NOT_ZERO = r"(?<![\w.:#/-])(?<!attempt )[1-9]\d*"
_NOT_FORESEEN = r"(?<!\b[Ee]xpectedly )(?<!\b[Ee]xpected )(?<![Kk]nown )"
# (literals, one of which the line must hold, the pattern). Each says that something failed.
_FAILING_TALLIES = (
    (
        ("fail", "error"),
        lazy(
            rf"{_NOT_ZERO} (?:(?:tests?|specs?|checks?|examples?|files?|tasks?|of \d+ \w+) )?"
            r"(?:failed|failing|failures?|errors?|FAILED|Failed)"
            r"(?:$|[,.;)!]|:(?! *\d)| in | of \d| out of| found| generated| TESTS?| \(| *[|/\]]|\(s\)$)"
            r"|^[1-9]\d* fail$|\bPASS(?:ED)?=\d+ FAIL(?:ED)?=[1-9]"
            rf"|{_NOT_FORESEEN}\b(?:[Ff]ail(?:ed|ures)?|[Ee]rrors) ?[:=] *[1-9]\d*(?:$|[,;. ])(?!\d)"
            r"|[Uu]nexpected failures:?\s+[1-9]\d*$|\bPassed\s+\d+\s.*\bFailed\s+[1-9]\d*$|"
            r"^(?:[\w.:-]+ ){1,2}(?:finished|completed|terminated) (?:with|because of) errors\W*$"
        ),
    ),
    (
        ("fail",),
        lazy(
            r"^(?:BUILD|Build|Compilation|Tests?) (?:FAILED|FAILURE|failed)|^Result: FAIL"
            r"|^(?:\w+ ){0,2}(?:[Bb]uild|merge|checks?|[Tt]ests?|[Cc]ompilation|evaluation|run) "
            r"(?:has |have )?(?:failed|FAILED)\b"
            r"|\b[Ss]ome (?:tests|checks|specs) (?:have )?failed\W*$|\*\* [A-Z]+ FAILED \*\*"
        ),
    ),
    (
        (" issue", " problem", " offense", " violation", " data race"),
        lazy(
            r"(?:^\W*|\bFound |\d+ files? inspected, )[1-9]\d* (?:issue|problem|offense|violation|data race)"
            r"(?:s|\(s\))?"
            r"(?: found| detected|:$|\.?$| in \d|, \d| \([1-9]\d* error)"
        ),
    ),
    (
        ("reformatted", "style issues", "errors"),
        lazy(
            r"\d files? would be reformatted|^Code style issues found|^(?:two|three|four) errors found"
            r"|treated as errors|^[\w ]{0,20}build errors:$"
        ),
    ),
    (("unexpected",), lazy(rf"{_NOT_ZERO} (?:unexpected(?: results?|$| \(|,)|failed unexpectedly)")),
    (("unhandled", "uncaught"), lazy(r"^[1-9]\d* (?:unhandled|uncaught) [a-z]+$")),
    (("失",), lazy(r"失[败敗][:：]? ?[1-9]|[1-9]\d* ?[件个]失[败敗]")),
)
_FAILURE_COUNT = lazy(
    r"(?i)(\d+) (?:tests? )?(?:failed|failing|failures?|errors?|timed out)\b(?!:)"
    r"|(?<!expected )\b(?:failed|failures|errors)[:=] *(\d+)|^(?:fail|cancelled):? +(\d+)$|^(\d+) fail$"
)
# These count the files of tests, not the tests.
_OF_SUITES = lazy(r"^(?:Suites|Test Files)")
_EXIT_STATUS = lazy(
    r"(?:[Ee]xit(?:ed|ing)?(?: with)?(?: (?:exit|return|error))?(?: code| status)|exited with"
    r"|non-zero (?:exit )?(?:code|status)|[Rr]eturn code(?: was)?|^\*\*\* Error code)"
    r":? '?(-?[1-9]\d*)'?\W{0,3}$|^g?make(?:\[\d+\])?: \*\*\* .* \d+$|^(?:\+|\w+:) exit [1-9]\d*$"
)
_PLAIN_FAILURE = lazy(
    r"(?i)(?<![\w/.=-])(?:fail(?:s|ed|ures?|ing)?|unsuccessful(?:ly)?|giving up|was aborted)(?![\w/=-]|\.\w)"
)
# These deny a failure, or make the line a setting, a condition or a row of a table.
_NO_RESULT = lazy(
    r"(?i)\b(?:0|no|not|none|never|if|when|unless|on|may|will|can|expected(?:ly)?|to)\b|[=\t]|\S   +\S"
)
_FAILED_TO_RUN = lazy(r"(?:[\w.-]{1,30}: )?[Ff]ailed to (?:run|execute|build|compile)\b")
_MOST_LAST_WORDS = 9
_UNEXPECTED_RESULT = lazy(r"(?:\S+ ){0,3}[A-Z-]*UNEXPECTED[-_ ](?:FAIL|ERROR|TIMEOUT|CRASH)")
# A program's word that another has failed. It is true, but says nothing of why.
_NOTICE = lazy(
    r"(?i)non-?zero (?:exit|code|status)|exit(?:ed|ing)?(?: with)? (?:error |exit )?(?:code|status)"
    r"|exiting now|exited \([1-9]\d*\)$|compilation aborted"
    r"|(?:failed|returned|finished) with (?:an? )?(?:error |exit |return )?(?:code|status)"
    r"|returned status"
    r"|(?:command|recipe|script|process|task|job|step|target|build|execution|executing|installation)\b[^:]{0,200}"
    r" failed(?:\W*$|\. (?:Please|See|Check)\b)"
    r"|^\W*(?:error: )?(?:command|execution) failed|failed at the .{1,100} script|failing tests?\W*$"
    r"|(?:due to|because of) (?:the |an? )?(?:(?:previous|earlier|above) errors?|errors? above)"
    r"|command (?:crashed|finished with error)"
    r"|(?:see|look) (?:above|previous)|^code (?:E[A-Z]+|\d+)$"
    r"|^\W*build (?:failure|failed)|build stopped|\*\*\* .*Error \d+$|errors? occurred\W*$"
    r"|^The following .{0,40} failed|(?:some|there (?:are|were)) .{0,30}fail"
)
# The pattern is slow, and needs one of these.
_IN_A_NOTICE = (
    "fail", "exit", "code", "status", "above", "previous", "stopped", "***", "occurred", "earlier", "crashed",
    "finished", "aborted",
)  # fmt: skip
# The words with which a program says that something failed, as against what or why.
_OF_FAILING = lazy(r"fail|abort|halt|terminat|stopp|occurred|summary|^errors$")
_GENERAL_WORDS = frozenset({
    "above", "after", "all", "an", "and", "are", "at", "backtrace", "bad", "below", "build", "building",
    "but", "by", "check", "checks", "code", "collected", "command", "compilation", "compile", "due", "during",
    "error", "exception", "execute", "executing", "execution", "exit", "fatal", "file", "files", "for",
    "from", "goal", "had", "has", "have", "in", "is", "it", "job", "log", "make", "more", "not", "of", "on",
    "one", "or", "output", "process", "run", "running", "script", "seconds", "see", "some", "stage", "status",
    "step", "suite", "target", "task", "test", "tests", "the", "there", "this", "to", "unit", "was", "were",
    "while", "with",
})  # fmt: skip
_WORD = lazy(r"[^\W\d_][\w./+@-]*\w")
PASSING_TALLY = (
    r"[^\w\n]{0,80}(?:(?:Tests?|Summary|Results?|SUCCESS! --|ok \|):? +)?"
    r"[1-9]\d* (?:(?:tests?|specs?|examples?|checks?) )?"
    r"(?:[Pp]assed|passing|successes)\b|[1-9]\d* (?:tests?|specs?|examples?), 0 failures"
    r"|[1-9]\d* [a-z]+ passed, 0 failed|[1-9]\d* pass(?=\n(?:.*\n){0,2} *0 fail$)"
    r"|[1-9]\d* [a-z]+ \(\d+ passed\)$"
    r"|(?:[\d:]{5} \+\d+: )?All (?:\d+ )?(?:tests|checks) passed"
    r"|\[  PASSED  \] \d|Tests run: \d+, Failures: 0, Errors: 0"
)


def is_failing_tally(text: str) -> bool:
    """Whether the line gives totals or a result that mean failure."""
    if len(text) > _LONGEST_TALLY:
        return False
    lowered = text.lower()
    for literals, pattern in _FAILING_TALLIES:
        for literal in literals:
            if literal in lowered:
                if pattern.search(text):
                    return True
                break
    return False


def failures_in(totals: str) -> int:
    """How many failures and errors a tool's totals count; 0 if they give no number."""
    counts = () if _OF_SUITES.match(totals) else _FAILURE_COUNT.findall(totals[:_LONGEST_TALLY])
    return sum(int("".join(groups)) for groups in counts)


def is_failing_exit(text: str) -> bool:
    """Whether the line ends with an exit status other than 0."""
    ends_with_number = any(map(str.isdigit, text[-5:]))
    return ends_with_number and len(text) <= _LONGEST_EXIT and bool(_EXIT_STATUS.search(text[-120:]))


def is_unexpected_result(text: str) -> bool:
    """Whether a runner that knows which tests may fail reports one that should not have."""
    return bool(_UNEXPECTED_RESULT.match(text))


def is_notice(text: str) -> bool:
    """Whether the line only passes on that something else failed."""
    ends = text if len(text) <= _LONGEST_TALLY else text[:100] + text[-100:]
    return any(map(ends.lower().__contains__, _IN_A_NOTICE)) and bool(_NOTICE.search(ends))


def gives_no_reason(text: str) -> bool:
    """Whether the line says that something failed, and at most names it."""
    if text.endswith(("Error:", "Exception:")) and " " not in text:  # its message was printed apart
        return True
    words = _WORD.findall(text[:_LONGEST_TALLY].lower())
    own = [word for word in words if word not in _GENERAL_WORDS and not _OF_FAILING.match(word)]
    return (len(own) <= 1 and any(map(_OF_FAILING.match, words))) or (not own and "error" in words)


def is_failing_last_word(text: str) -> bool:
    """Whether a log's last line says in a few plain words that the run failed."""
    is_short = len(text) <= _LONGEST_TALLY and sum(map(str.isalpha, text.split())) <= _MOST_LAST_WORDS
    is_plain = is_short and _PLAIN_FAILURE.search(text) and not _NO_RESULT.search(text)
    return bool(is_plain or _FAILED_TO_RUN.match(text))
