"""The tree of a listing: true counts for every directory, and a bounded share of the names."""

from __future__ import annotations

from compactor.formats.bounded import Fingerprints
from compactor.formats.listing.entries import DIRECTORY, LINK, PROGRAM, UNKNOWN
from compactor.formats.listing.landmarks import landmark
from compactor.formats.paths import extension, folder_kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.listing.entries import Entry

# Names are held by quotas for each depth, so that a huge first directory cannot crowd out the others.
_QUOTA = 3_000
_FOREIGN_SHARE = 4
_DEEPEST_QUOTA = 12
# Past its quota, a depth still takes each directory's first and unusual entries from this reserve.
_RESERVE = 30_000
_FEW = 3
_MOST_TYPES = 24
_CROWDED = 4 * _FEW
_DEEPEST = 200
# Nothing else in the output of find or du shows that these are directories.
_EMPTY_IN_GIT = tuple(f".git/{name}" for name in ("branches", "objects/info", "objects/pack", "refs/tags"))


class Folder:
    """`entries` counts direct children. `files` and `folders` count all beneath it, once `Tree.close` ran."""

    __slots__ = (
        "children", "depth", "entries", "entry", "files", "folders", "foreign", "largest", "latest", "leaves",
        "line", "name", "types",
    )  # fmt: skip

    def __init__(self, name: str, line: int, parent: Folder | None) -> None:
        self.name, self.line = name, line
        self.depth: int = parent.depth + 1 if parent else 0
        self.foreign: bool = bool(parent and (parent.foreign or folder_kind(name)))
        self.entries = self.files = self.folders = 0
        self.children: dict[str, Folder] = {}
        self.leaves: dict[str, Entry] = {}
        self.types: dict[str, int] = {}
        self.entry: Entry | None = None
        self.largest: Entry | None = None
        self.latest: Entry | None = None


class Tree:
    """
    inner    how many directories were listed themselves, rather than only named in a path
    known    how many of the project's own leaves are surely files
    unknown  how many may be either a file or a directory
    """

    def __init__(self) -> None:
        self.top = Folder("", 0, None)
        self.inner = self.known = self.unknown = 0
        self._folders, self._leaves = Fingerprints(), Fingerprints()
        self._spent: dict[tuple[int, bool, bool], int] = {}
        self._reserve = _RESERVE
        self._path: str | None = None
        self._place = (self.top, 0, True)

    def add(self, entry: Entry) -> None:
        path, slash, name = entry.path.rpartition("/")
        if entry.kind == DIRECTORY or name in ("", ".", "..") or entry.path.endswith(_EMPTY_IN_GIT):
            folder, _, held = self._enter(entry.path or "/", entry.line)
            folder.entry = folder.entry or entry if held else folder.entry
            return
        folder, mark, held = self._enter(path or slash, entry.line)
        mark = hash((mark, name))
        if mark in self._folders:  # du and find -depth list a directory after its content
            self.inner += 1
            if held and name in folder.children:
                folder.children[name].entry = entry
        elif self._leaves.add(mark):
            ending = extension(name)
            folder.files += 1
            self._count_leaf(folder, name, entry.kind != UNKNOWN or bool(ending), 1)
            if held:
                self._hold(folder, name, ending, entry)

    def close(self) -> None:
        order = [self.top]
        for folder in order:
            order += folder.children.values()
        for folder in reversed(order):
            for entry in filter(None, (folder.largest, folder.latest)):
                folder.leaves.setdefault(entry.path.rpartition("/")[2], entry)
            folder.files += sum(child.files for child in folder.children.values())
            folder.folders += sum(child.folders for child in folder.children.values())

    def _enter(self, path: str, line: int) -> tuple[Folder, int, bool]:
        """The deepest held folder on the path, the path's fingerprint, and whether that folder is its end."""
        if path == self._path:
            return self._place
        folder, mark, held = self.top, 0, True
        names = [name for name in path.split("/") if name and name != "."]
        for name in ["/", *names] if path[:1] == "/" else names:
            mark = hash((mark, name))
            child = folder.children.get(name) if held else None
            if child is None and self._folders.add(mark):
                child = self._open(folder, name, mark, line, held)
            folder, held = child or folder, child is not None
        self._path, self._place = path, (folder, mark, held)
        return self._place

    def _open(self, parent: Folder, name: str, mark: int, line: int, direct: bool) -> Folder | None:
        parent.folders += 1
        entry = self._retract(parent, name, direct) if mark in self._leaves else None
        if not direct:
            return None
        parent.entries += 1
        if parent.depth >= _DEEPEST or not self._has_room(parent, True, len(parent.children) < 4 * _FEW):
            return None
        child = parent.children[name] = Folder(name, entry.line if entry else line, parent)
        child.entry = entry
        return child

    def _retract(self, parent: Folder, name: str, direct: bool) -> Entry | None:
        """What was counted as a file has turned out to be a directory."""
        ending = extension(name)
        parent.files -= 1
        self.inner += 1
        self._count_leaf(parent, name, bool(ending), -1)
        if not direct:
            return None
        parent.entries -= 1
        if ending in parent.types:
            parent.types[ending] -= 1
        if parent.latest and parent.latest.path.rpartition("/")[2] == name:
            parent.latest = None
        if parent.largest and parent.largest.path.rpartition("/")[2] == name:
            parent.largest = None
        return parent.leaves.pop(name, None)

    def _count_leaf(self, folder: Folder, name: str, sure: bool, step: int) -> None:
        if folder.foreign:
            return
        if sure or name.isupper() or name.endswith(("file", "ignore")) or landmark(name):
            self.known += step
        else:
            self.unknown += step

    def _hold(self, folder: Folder, name: str, ending: str, entry: Entry) -> None:
        folder.entries += 1
        seen = folder.types.get(ending, 0)
        counted = seen or len(folder.types) < _MOST_TYPES
        if counted:
            folder.types[ending] = seen + 1
        folder.latest = entry
        if entry.size > (folder.largest.size if folder.largest else -1):
            folder.largest = entry
        unusual = bool(counted and seen < _FEW) or entry.size == 0 or entry.kind in (LINK, PROGRAM)
        # Further down the list of a crowded directory, a name is not worth the time that this test takes.
        if self._has_room(folder, False, unusual or (seen < _CROWDED and bool(landmark(name)))):
            folder.leaves[name] = entry

    def _has_room(self, parent: Folder, for_folder: bool, favoured: bool) -> bool:
        quota = (min(parent.depth, _DEEPEST_QUOTA), parent.foreign, for_folder)
        spent = self._spent[quota] = self._spent.get(quota, 0) + 1
        if spent <= (_QUOTA // _FOREIGN_SHARE if parent.foreign else _QUOTA):
            return True
        if not favoured or parent.foreign:
            return False
        self._reserve -= 1
        # The top of the tree is what is always shown, so it may overdraw.
        return self._reserve >= (-_QUOTA if parent.depth < 2 else 0)
