"""Stack frames and `file:line` diagnostics in any language, and whether they lie in the workspace."""

from __future__ import annotations

from compactor.patterns import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.excerpt import Excerpt

LIBRARY, UNKNOWN, WORKSPACE = range(3)

_FILE = r"(?:[A-Za-z]:)?[^\s:()\[\]\"'<>|=,]{1,300}+"
_FRAME = (
    r"File \"[^\n]{1,400}\", line \d|\[Previous line repeated"  # Python
    r"|at \S|\.\.\. \d+ (?:more|common|lines)"  # Java, Node, .NET, Rust
    r"|[\w$./<>@-]{8,300}+\([\w$]+\.(?:java|kt|scala):\d+\)$"  # JUnit's console
    r"|from \S{1,300}:\d+:in |# \S{1,300}:\d+:in "  # Ruby
    r"|❯ [^\n]{1,300}:\d+:\d"  # vitest
    r"|#\d+ +(?:0x|\S{1,300}\(\d|\{main)|by 0x"  # sanitizers, PHP, Valgrind
    r"|\d+: +(?:0x|<|\w+::)"  # Rust's function, above its place
    rf"|{_FILE}(?:(?<=\.go):\d+(?: \+0x\w+)?"  # Go
    r"|(?<=\.py):\d+(?:: in \S+|: \w*| in \S+|:)"  # pytest, rich
    r"|:\d+:in [`'][^\n:]*')$"  # Ruby
)
_DIAGNOSTIC = (
    rf"(?:[we]: (?:file://)?)?(?P<file>{_FILE})(?::\[?|\()\d+"
    r"(?:(?P<column>[:,]) ?\d+[\])]?|\)|:in [`'][^'\n]{1,200}')?(?::| -)? +(?P<said>\S[^\n]{0,40})"
)
_ARROW = r"(?:-->|[┌╭]─\[?) ?\S+:\d"
_DIFF = r"--- \S.*(?=\n *\+\+\+ )|Diff in \S"
_ANY_PLACE = f"(?P<frame>{_FRAME})|(?P<arrow>{_ARROW})|(?P<diff>{_DIFF})|{_DIAGNOSTIC}"
_PLACE = lazy(
    r"File \"([^\"]{1,400})\", line (\d+)"
    r"|((?:[A-Za-z]:)?[^\s:()\[\]\"'<>|=,]{1,300}\.\w{1,10}|\w*[Mm]akefile|Dockerfile)"
    r"(?::line |:\[?|\(| line )(\d{1,9})"
)
_ORIGIN = lazy(r"https?://[^/\s]*/?")
_WORD_START = lazy(r"[^\s(\[\"'=]+")
_LIBRARY_PATHS = (
    "-packages/", "node_modules", "/lib/python", "/x64/Lib/", "/Programs/Python/", ":/Python", "/lib/ruby",
    "/lib/jvm", "/lib/go", "<frozen ", "node:", "(internal/", "/rustc/", ".cargo/", ".rustup/",
    "/pkg/mod/", "/usr/local/go/", "_testmain.go", "/usr/include", "/usr/lib", "/usr/share",
    "/usr/local/include", "/usr/local/lib", "/gems/", "vendor/", "/bin/pytest", "(<anonymous>)",
    "Native Method", "Unknown Source", "sysdeps/", "libsanitizer", "libc.so", "vg_replace", "/src/runtime/",
    "/src/testing/", "/src/net/http/", "/src/sync/", "/src/time/", "/src/reflect/",
)  # fmt: skip
_LIBRARY_PACKAGES = (
    "java.", "javax.", "jdk.", "sun.", "com.sun.", "kotlin.", "kotlinx.", "scala.", "junit.", "reactor.",
    "worker.", "io.netty.", "com.google.inject.", "com.google.common.truth.", "org.junit.", "org.gradle.",
    "org.springframework.", "org.hibernate.", "org.codehaus.", "org.eclipse.", "org.assertj.",
    "org.hamcrest.", "org.mockito.", "org.testng.", "org.opentest4j.", "org.apache.maven.",
    "org.apache.catalina.", "org.apache.tomcat.", "org.apache.coyote.", "org.h2.", "org.postgresql.",
    "com.mysql.", "com.zaxxer.", "com.fasterxml.", "okhttp3.", "groovy.", "android.", "System.", "Microsoft.",
    "Xunit.", "NUnit.",
)  # fmt: skip


class Place:
    def __init__(self, path: str, line: int) -> None:
        self.path, self.line = path, line

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Places:
    """
    frames       the indices of stack frames
    diagnostics  by index, for each line that opens with a place: whether it has a column, and what follows
    arrows       the indices of lines such as `--> src/a.rs:1:2`, which place the line before them
    diffs        the indices of lines that name the file of a diff
    """

    def __init__(self, log: Excerpt, workspace: str) -> None:
        self._log, self._workspace = log, workspace
        self.diagnostics: dict[int, tuple[bool, str]] = {}
        kinds: dict[str | None, set[int]] = {"frame": set(), "arrow": set(), "diff": set()}
        for index, match in log.find(_ANY_PLACE):
            if match.lastgroup in kinds:
                kinds[match.lastgroup].add(index)
            elif _is_file(match["file"]):
                self.diagnostics[index] = (bool(match["column"]), match["said"])
        self.frames, self.arrows, self.diffs = kinds["frame"], kinds["arrow"], kinds["diff"]
        self._owners: dict[str, int] = {}

    def place(self, index: int) -> Place | None:
        """The first file and line that the line names, relative to the workspace if it lies there."""
        for word in _words_with_digits(_ORIGIN.sub("", self._log.bodies[index][:600])):
            if match := _PLACE.search(word):
                path = (match[1] or match[3]).replace("\\", "/").removeprefix("file://").removeprefix("./")
                if self._workspace:
                    path = path.removeprefix(self._workspace + "/")
                return Place(path, int(match[2] or match[4]))
        return None

    def owner(self, index: int) -> int:
        body = self._log.bodies[index][:400].strip().replace("\\", "/")
        # A diagnostic's message may mention anything.
        body = body.partition(" ")[0].rstrip(":,()[]0123456789") if index in self.diagnostics else body
        owner = self._owners.get(body)
        if owner is None:
            # A workspace may itself lie under a path that looks like a library's.
            inside = body.partition(self._workspace + "/")[2] if self._workspace else ""
            path = inside or body
            name = body.removeprefix("at ").removeprefix("app//")
            foreign = name.startswith(_LIBRARY_PACKAGES) or any(part in path for part in _LIBRARY_PATHS)
            # Libraries generate functions from strings, but only `python -c` runs a module from one.
            foreign = foreign or ('"<string>"' in body and not body.endswith("<module>"))
            owner = self._owners[body] = LIBRARY if foreign else WORKSPACE if inside else UNKNOWN
        return owner


def _is_file(word: str) -> bool:
    stem, dot, extension = word.rpartition(".")
    named = bool(dot and stem) and extension[:1].isalpha() and extension.isalnum() and len(extension) <= 10
    return named or word.endswith(("akefile", "Dockerfile"))


def _words_with_digits(body: str) -> list[str]:
    """Where a place can be. Searching word by word keeps the pattern from trying every offset of a line."""
    if 'File "' in body:
        return [body[body.index('File "') :]]
    return [
        body[word.start() : word.end() + 16]
        for word in _WORD_START.finditer(body)
        if "." in word[0] or "file" in word[0]
    ]
