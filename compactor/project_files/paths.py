"""Tell from a path what its file is: vendored, generated, a test, a manifest, an entry point and so on.

Paths may use either slash, and should be relative to the project: `/srv/build/app/main.c` is build output.
"""

from __future__ import annotations

import codecs
from functools import lru_cache

from compactor.matching.patterns import lazy

# How much a file matters to somebody who reads the project, most first.
SOURCE, DOCUMENT, TEST, VENDORED, GENERATED = range(5)

DEPENDENCIES, ENVIRONMENT, HISTORY = "dependencies", "virtual environment", "version control"
BUILD_OUTPUT, CACHE = "build output", "cache"

_FOLDERS = {
    name: kind
    for kind, names in (
        (DEPENDENCIES, "node_modules bower_components jspm_packages vendor vendored _vendor third_party "
         "third-party thirdparty 3rdparty site-packages dist-packages __pypackages__ Pods Carthage .yarn "
         ".pnpm-store .bundle .terraform .eggs"),
        (ENVIRONMENT, ".venv venv virtualenv .virtualenv .tox .nox .direnv .conda .pixi"),
        (HISTORY, ".git .hg .svn .bzr .jj"),
        (BUILD_OUTPUT, "build _build .build dist dist-newstyle target out obj .next .nuxt .output "
         ".svelte-kit .docusaurus _site htmlcov coverage DerivedData CMakeFiles zig-out storybook-static"),
        (CACHE, "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .cache .gradle .parcel-cache "
         ".turbo .sass-cache .nyc_output .ipynb_checkpoints .dart_tool .angular .zig-cache .stack-work"),
    )
    for name in names.split()
}  # fmt: skip
# Below one of these, `build`, `out` or `target` is a package that somebody wrote.
_SOURCE_ROOTS = frozenset({"src", "internal", "pkg", "cmd", "docs", "test", "tests"})

_LOCK_FILES = frozenset({
    "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "go.work.sum",
    "packages.lock.json", "package.resolved", ".terraform.lock.hcl", "pylock.toml", "conda-lock.yml",
})  # fmt: skip
_GENERATED_FOLDERS = frozenset({"generated", "__generated__", "generated-sources", "__snapshots__"})
_GENERATED_ENDINGS = (
    ".min.js", ".min.mjs", ".min.css", "-min.js", ".bundle.js", ".chunk.js", ".js.map", ".css.map",
    ".mjs.map", ".ts.map", ".pb.go", ".pb.gw.go", ".pb.cc", ".pb.h", "_pb2.py", "_pb2.pyi", "_pb2_grpc.py",
    "_pb.js", "_pb.ts", "_gen.go", ".g.dart", ".freezed.dart", ".g.cs", ".designer.cs", ".snap", ".pyc",
    ".class", ".o", ".tsbuildinfo",
)  # fmt: skip
_TEST_FOLDERS = frozenset({
    "test", "tests", "__tests__", "spec", "specs", "testdata", "test_data", "fixtures", "__fixtures__",
    "__mocks__", "mocks", "e2e", "cypress", "androidtest", "t",
})  # fmt: skip
_TEST_STEMS = ("_test", "_tests", "-test", ".test", "_spec", ".spec", ".cy", "Test", "Tests", "Spec")
_ESCAPES = lazy(r'"(?:[^\\]|\\[0-3][0-7]{2}|\\["\\tn])*"')
_LONGEST_EXTENSION = 10
_DOCUMENT_ENDINGS = (".md", ".mdx", ".rst", ".adoc", ".txt", ".po")

ENTRY_POINT, MANIFEST, CONFIG = "entry point", "manifest", "config"

_ENTRY_STEMS = frozenset({
    "main", "__main__", "index", "app", "server", "cli", "manage", "wsgi", "asgi", "program", "run",
    "entrypoint", "docker-entrypoint",
})  # fmt: skip
_PROGRAMS = frozenset({
    ".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".c", ".cc", ".cpp",
    ".cs", ".rb", ".php", ".swift", ".dart", ".sh", ".scala", ".zig", ".lua",
})  # fmt: skip
SOURCE_TYPES = _PROGRAMS | {".h", ".hpp", ".vue", ".svelte", ".ex", ".hs", ".ml", ".r", ".jl", ".m", ".pl"}
_MANIFESTS = frozenset({
    "package.json", "pyproject.toml", "setup.py", "setup.cfg", "pipfile", "environment.yml", "go.mod",
    "go.work", "cargo.toml", "pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "build.sbt",
    "settings.gradle.kts", "gemfile", "rakefile", "composer.json", "mix.exs", "pubspec.yaml", "package.swift",
    "cmakelists.txt", "makefile", "justfile", "meson.build", "configure.ac", "deno.json", "dockerfile",
    "containerfile", "chart.yaml", "procfile", "jenkinsfile", "main.tf", "flake.nix", "readme", "readme.md",
    "readme.rst", "readme.txt",
})  # fmt: skip
_CONFIG_STEMS = ("config", "settings", "application", "appsettings", "tsconfig", "compose", "docker-compose")
_CONFIG_TYPES = frozenset({".toml", ".ini", ".cfg", ".conf", ".yml", ".yaml", ".properties", ".service"})


_LANDMARK_STEMS = _ENTRY_STEMS | {name.partition(".")[0] for name in (*_MANIFESTS, *_CONFIG_STEMS, "lib.rs")}


def extension(path: str) -> str:
    """`.py` or `.7z` in lower case; empty for `Makefile`, `.gitignore` and `v1.2`."""
    stem, _, ending = path.rpartition(".")
    return _as_extension(ending) if stem and stem[-1] not in "/\\" else ""


@lru_cache(maxsize=1024)
def _as_extension(ending: str) -> str:
    plain = len(ending) <= _LONGEST_EXTENSION and ending.isascii() and ending.isalnum()
    return f".{ending.lower()}" if plain and (ending[0].isalpha() or ending in ("7z", "3gp")) else ""


def unquoted(path: str) -> str:
    """Git quotes unusual names, and spells their bytes in octal."""
    if not path.startswith('"') or not _ESCAPES.fullmatch(path):
        return path
    raw = codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1")
    return raw.decode("utf-8", "replace").replace("\n", "\\n")


@lru_cache(maxsize=1024)
def folder_kind(name: str) -> str:
    """What a directory of this name holds if nobody in the project wrote it, else the empty string."""
    if name.endswith((".egg-info", ".dist-info")) or name.startswith(("cmake-build-", "bazel-")):
        return BUILD_OUTPUT
    if name.endswith(("-venv", "_venv")) or name.startswith((".venv", "venv-", "venv3")):
        return ENVIRONMENT
    return _FOLDERS.get(name, "")


def role(path: str) -> int:
    """One of SOURCE, DOCUMENT, TEST, VENDORED and GENERATED. The last covers lock files and build output."""
    folder, name = _split(path)
    kind, generated, tests = _folder_traits(folder)
    lowered = name.lower()
    if generated or _has_generated_name(lowered) or is_lock_file(name):
        return GENERATED
    if kind:
        return VENDORED if kind in (DEPENDENCIES, ENVIRONMENT) else GENERATED
    if tests or _has_test_name(name):
        return TEST
    return DOCUMENT if lowered.endswith(_DOCUMENT_ENDINGS) else SOURCE


def is_build_output(path: str) -> bool:
    return _folder_traits(_split(path)[0])[0] in (BUILD_OUTPUT, CACHE)


def is_lock_file(path: str) -> bool:
    name = path.lower().replace("\\", "/").rpartition("/")[2]
    return name in _LOCK_FILES or name.endswith((".lock", ".lockfile"))


@lru_cache(maxsize=1024)
def is_test(path: str) -> bool:
    folder, name = _split(path)
    return _folder_traits(folder)[2] or _has_test_name(name)


def _has_generated_name(name: str) -> bool:
    """Minified, compiled, or written by a code generator."""
    marked = ".generated." in name or "_generated." in name or name.startswith("zz_generated")
    return marked or name.endswith(_GENERATED_ENDINGS)


def _has_test_name(name: str) -> bool:
    return name.startswith(("test_", "conftest.", "tests.")) or name.rpartition(".")[0].endswith(_TEST_STEMS)


@lru_cache(maxsize=2048)
def _folder_traits(folder: str) -> tuple[str, bool, bool]:
    """The kind of its outermost foreign directory, and whether it holds generated files, and tests."""
    names, lowered = folder.split("/"), folder.lower().split("/")
    tests = not _TEST_FOLDERS.isdisjoint(lowered) or ".Tests/" in f"{folder}/"
    return _outer_kind(names), not _GENERATED_FOLDERS.isdisjoint(lowered), tests


def _outer_kind(names: list[str]) -> str:
    written = False
    for name in names:
        kind = folder_kind(name)
        if kind and not (written and kind == BUILD_OUTPUT):
            return kind
        written = written or name in _SOURCE_ROOTS
    return ""


def _split(path: str) -> tuple[str, str]:
    folder, _, name = path.replace("\\", "/").rpartition("/")
    return folder, name


def may_be_landmark(name: str) -> bool:
    """A quick test for long listings. It passes over config files that only their type gives away."""
    return name.lower().partition(".")[0] in _LANDMARK_STEMS or "Application." in name


def landmark(name: str) -> str:
    """ENTRY_POINT, MANIFEST, CONFIG or the empty string."""
    lowered = name.lower()
    stem, ending = lowered.rpartition(".")[0], extension(name)
    if ending in _PROGRAMS and (stem in _ENTRY_STEMS or lowered == "lib.rs" or "Application." in name):
        return ENTRY_POINT
    if lowered in _MANIFESTS or ending in (".csproj", ".sln", ".gemspec", ".cabal"):
        return MANIFEST
    if lowered.startswith("requirements") and ending in (".txt", ".in"):
        return MANIFEST
    configures = lowered.partition(".")[0] in _CONFIG_STEMS or stem.endswith(".config")
    hidden = lowered.startswith((".env", "dockerfile.")) or (name[:1] == "." and "rc" in lowered)
    return CONFIG if configures or hidden or ending in _CONFIG_TYPES or is_lock_file(name) else ""
