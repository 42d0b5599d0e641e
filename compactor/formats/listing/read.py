"""Read a listing to its end, and say what it holds."""

from __future__ import annotations

from compactor.formats.asides import Asides
from compactor.formats.listing import entries
from compactor.formats.listing.entries import ASIDE, TOTAL, TREE_TOTAL
from compactor.formats.listing.folders import Tree
from compactor.formats.listing.forms import find_form, lists_only_directories
from compactor.formats.listing.outline import Outline, Style
from compactor.formats.listing.sought import Sought
from compactor.model import CAUSE, WIDE, Piece, Report, Unfit, counted
from compactor.render.tree import TreeLayout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.listing.entries import Entry
    from compactor.formats.listing.folders import Folder
    from compactor.options import Options
    from compactor.reading.stream import Stream

# The order of the sections.
_ASIDES, _SOUGHT, _ENTRY_POINTS, _TREE = range(1, 5)
_MOST_ENTRY_POINTS = 6
_NAMED_IN_SUMMARY = 3


def read(stream: Stream, options: Options) -> Report:
    parser = find_form(stream.sample)
    if parser is None:
        raise Unfit
    tree, asides, sought = Tree(), Asides(), Sought(options)
    stated: Entry | None = None
    count = 0
    for entry in parser(stream.lines()):
        if entry.kind == ASIDE:
            asides.add(entry.line, entry.text, count)
        elif entry.kind == TOTAL:
            stated = entry
        else:
            count += 1
            tree.add(entry)
            sought.consider(entry)
    tree.close()
    root, path = _common_root(tree.top)
    if not root.entries:
        raise Unfit

    usage = parser is entries.usage_entries
    flat = not any(child.entries for child in root.children.values())
    directories = _are_directories(tree, usage, stated) or lists_only_directories(stream.sample.command)
    style = Style(flat and (usage or parser is entries.long_entries), usage, directories)
    where = f"{'entries' if flat else 'tree'} of {path or './'}"
    title = Piece(
        _TREE, f"{where}:", CAUSE, width=WIDE, total=root.entries, unit="entry", covers=root.entries
    )
    outline = Outline(root, title, style, sought.hidden(root, path))
    pieces = [*outline.pieces, *sought.pieces(_SOUGHT, style), *_entry_points(outline, path, flat)]
    for piece in asides.pieces():
        piece.line, piece.part = _ASIDES, piece.line
        pieces.append(piece)

    # The directories above an absolute path's root are no part of what was listed.
    counts = root if path[:1] == "/" or path[1:2] == ":" else tree.top
    facts = [
        _totals(tree, counts, style, flat, stated),
        asides.fact(),
        _usage_fact(root, stated) if usage else _folded_fact(outline),
        "" if directories or usage else _types_fact(outline),
    ]
    return Report("listing", facts, pieces, layout=TreeLayout, total=root.entries, unit="entry")


def _common_root(folder: Folder) -> tuple[Folder, str]:
    path = ""
    while folder.entries == 1 and folder.children and (child := next(iter(folder.children.values()))).entries:
        folder, path = child, path + child.name.rstrip("/") + "/"
    return folder, path


def _are_directories(tree: Tree, usage: bool, stated: Entry | None) -> bool:
    """Whether the leaves are directories too, as from du without -a or from `tree -d`."""
    if usage:
        return bool(tree.inner) and tree.typed * 4 < tree.top.files
    return bool(stated and (match := TREE_TOTAL.match(stated.text)) and not match[2])


def _totals(tree: Tree, root: Folder, style: Style, flat: bool, stated: Entry | None) -> str:
    files, folders = root.files, root.folders
    if style.directories:
        files, folders = 0, files + folders
    # Only tree itself knows which of the leaves are directories, as under -L.
    if stated and not style.usage and (match := TREE_TOTAL.match(stated.text)):
        files, folders = int(match[2] or 0), int(match[1])
    elif not style.directories and tree.unknown * 2 > files and (tree.inner or (flat and not folders)):
        return counted(files + folders, "entry")
    elif not style.directories and tree.unknown and flat and not folders and root is tree.top:
        return counted(files, "entry")
    total = counted(folders, "directory")
    return total if style.directories else f"{counted(files, 'file')}, {total}"


def _entry_points(outline: Outline, path: str, flat: bool) -> list[Piece]:
    found = [path + name for _, name in sorted(outline.entry_points)[:_MOST_ENTRY_POINTS]]
    if flat or not found:
        return []
    title = Piece(_ENTRY_POINTS, "likely entry points:", CAUSE, covers=0)
    return [
        Piece(turn + 1, f"  {name}", CAUSE, -0.95 - turn / 4, parent=title, width=WIDE)
        for turn, name in enumerate(found)
    ]


def _usage_fact(root: Folder, stated: Entry | None) -> str:
    whole = stated or root.entry
    return f"total size {whole.note[2:-1]}" if whole and whole.note else ""


def _folded_fact(outline: Outline) -> str:
    folded = sorted((entry for entry in outline.folded if entry[0]), key=lambda entry: -entry[0])
    names = list(dict.fromkeys(name.rpartition("/")[2] for _, name in folded))
    shown = ", ".join(names[:_NAMED_IN_SUMMARY]) + (" and others" if len(names) > _NAMED_IN_SUMMARY else "")
    return f"{sum(count for count, _ in folded)} of the files in {shown}" if folded else ""


def _types_fact(outline: Outline) -> str:
    types = sorted(filter(None, outline.types), key=lambda ending: -outline.types[ending])
    common = [
        ending for ending in types[:_NAMED_IN_SUMMARY] if outline.types[ending] * 10 > outline.types[types[0]]
    ]
    return f"{'the rest ' if _folded_fact(outline) else ''}mostly {', '.join(common)}" if common else ""
