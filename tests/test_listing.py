import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cases, shrink

from compactor.formats.listing import folders

OWN = [
    "package.json",
    "src/index.ts",
    *(f"src/{area}/part{n}.ts" for area in ("cart", "pay") for n in range(9)),
]
FOREIGN = [f"node_modules/lib{n}/{name}" for n in range(200) for name in ("index.js", "package.json")]


def lines(names, prefix=""):
    return "".join(f"{prefix}{name}\n" for name in names)


def snippet(data, **options):
    return shrink(data, tier="snippet", **options)


@pytest.mark.parametrize("case", cases("listing"), ids=lambda case: case.name)
@pytest.mark.parametrize("known", [False, True], ids=["piped", "command"])
def test_captured_listings_keep_their_facts_in_little_room(case, known):
    output = case.shrink(max_bytes=1500, command=case.labels["command"] if known else None)
    assert (output.report.type, output.ok, case.lost(output.text)) == ("listing", None, [])


@pytest.mark.parametrize(
    "data",
    [
        lines(FOREIGN + OWN, "./"),
        lines(FOREIGN + OWN, "/srv/build/shop/"),
        lines(FOREIGN + OWN, "C:/My Code/").replace("/", "\\"),
        lines(["src/pay", "src", *FOREIGN, *OWN, "src/cart", "node_modules"]),
        lines(FOREIGN + OWN, f"100644 blob {'a1' * 20}\t"),
        "$ find . -type f\n\n" + lines(FOREIGN + OWN, "./"),
        "Files:\n" + lines(FOREIGN + OWN),
    ],
    ids=["find", "absolute", "windows", "any-order", "ls-tree", "prompt", "title"],
)
def test_forms_give_the_same_tree(data):
    text = snippet(data).text
    assert text.startswith("420 files, 204 directories")
    assert "\nnode_modules/ (400 files, dependencies)\n" in text
    assert "\n  cart/ (9 files)\n" in text
    assert "lib1" not in text


@pytest.mark.parametrize(
    "date",
    [
        "Dec 25 04:33", "Jun  7  2026", "25. Dez 04:33", "25 déc.  04:33", "12月25日 04:33", "2026年 5月23日",
        "2026년  5월 21일", "25.12. 04:33", "04:33 25 Thg 12", "2026-12-25 04:33:10.123456789 +0100",
        "12-25 04:33", "Dec 25 04:33:10 2026",
    ],
)  # fmt: skip
def test_dates_of_any_locale_leave_the_name_whole(date):
    data = "a:\n" + lines(f"-rw-r--r--@ 1 dev staff 1,5K {date} 2026 plan {n}.txt" for n in range(9))
    data += f"\nb:\n-rw-r--r-- 1 1000 1000 7 {date} x.txt\n"
    assert "\n  2026 plan 3.txt (1,5K)\n" in snippet(data).text


def test_the_top_level_comes_before_deeper_levels():
    names = [f"area{a}/group{g}/file{n}.py" for a in "abcdefgh" for g in range(20) for n in range(5)]
    text = snippet(lines([*names, "zebra.txt"]), max_bytes=330).text
    assert all(f"area{a}/ (100 files)" in text for a in "abcdefgh")
    assert "zebra.txt" in text


def test_what_is_shown_and_what_is_not_add_up():
    text = snippet(lines(f"data/row{n}.json" for n in range(500)), max_bytes=400).text
    assert (
        f"[... {500 - text.count('.json' + chr(10)) + 1} more entries]" in text
    )  # the summary names the type


def test_entry_points_are_named_however_deep():
    deep = "services/pay/src/main/java/shop/PayApplication.java"
    assert f"  {deep}\n" in snippet(lines([*FOREIGN, *OWN, deep]), max_bytes=400).text


def test_a_package_named_build_is_not_folded():
    text = snippet(lines([*OWN, "src/build/steps.ts", "build/out.js"])).text
    assert "steps.ts" in text
    assert "out.js" not in text


def test_a_listing_of_dependencies_alone_is_not_folded():
    assert "lib1/" in snippet(lines(FOREIGN)).text


def test_a_focus_reaches_into_folded_directories():
    assert "node_modules/lib77/index.js" in snippet(lines(FOREIGN + OWN), focus=["lib77"], max_bytes=300).text


def test_keep_and_drop():
    text = snippet(lines(FOREIGN + OWN), keep=["lib9/ind", "cart/part3"], drop=["cart/", r"part[5-8]"]).text
    assert text.startswith("420 files")
    assert "node_modules/lib9/index.js" in text
    assert "src/cart/part3.ts" in text
    assert "cart/ (" not in text
    assert "part5" not in text


def test_names_that_may_be_directories_are_not_called_files():
    names = sorted(f"tool-{n:03}" for n in range(300))
    assert snippet(lines(names)).report.facts[0] == "300 entries"
    tree = [".", *(f"./{name}{below}" for name in names for below in ("", "/lib"))]
    assert snippet(lines(tree)).report.facts[0] == "600 entries"
    assert snippet(lines(tree), command="find . -type d").report.facts[0] == "600 directories"


def test_du_shows_the_largest_first():
    data = lines(f"{'3,1G' if n == 150 else '8,0K'}\t./cache{n}" for n in range(300)) + "3,2G\t.\n"
    text = snippet(data, max_bytes=200).text
    assert "total size 3,2G" in text
    assert "cache150" in text.splitlines()[2]


def test_complaints_are_counted_and_are_no_failure():
    output = snippet("find: ‘./private’: Permission denied\n" + lines(OWN, "./"))
    assert "1 warning: Permission denied" in output.text
    assert output.ok is None


def test_counts_hold_where_names_are_no_longer_held(monkeypatch):
    monkeypatch.setattr(folders, "_QUOTA", 8)
    names = [f"big/d{n}{below}" for n in range(300) for below in ("", "/sub", "/sub/a.txt", "/b.txt")]
    text = snippet(lines([*names, *OWN])).text
    assert text.startswith("620 files, 604 directories")
    assert "big/ (600 files)" in text
    assert "src/index.ts" in text


def test_a_long_run_of_spaces_is_no_branch():
    # Read as indents of three or four, it had exponentially many readings.
    assert snippet(lines([*OWN, " " * 500 + "x"])).text.startswith("20 files")


def test_a_top_directory_with_a_space():
    assert snippet(lines(OWN, "My Shop/")).text.startswith("20 files, 4 directories")


def test_alarming_names_are_names():
    names = [*OWN, "src/error pages", "src/error pages/failed login.html", "errors"]
    assert snippet(lines(names)).text.startswith("22 files, 4 directories")


def test_a_very_deep_path_is_counted():
    assert snippet(lines([*OWN, "d/" * 2000 + "x.txt"])).text.startswith("21 files, 2003 directories")


@pytest.mark.parametrize(
    "row",
    [
        "Compiling src/part{n}.c",
        "Compiling Sources/Shop/Part{n}.swift",
        "PASS src/part{n}.test.js",
        "tests/test_a.py::test_{n}",
        "tests/test_{n}.py ....   [ 10%]",
        "/usr/bin/cc -c src/part{n}.c",
        "ok  \texample.com/shop/part{n}\t0.01s",
        "├── serde{n} v1.0.{n}",
        "├── pad{n}@1.{n}.0",
        "https://example.com/page{n}.html",
        "pad{n}==1.0",
        "dev{n}@example.com",
        "2026/01/{n}",
        "     {n}\tsrc/part.c",
        "pod/web-{n} created",
        "pod/web-{n}   1/1   Running",
        "src/part{n}.ts 12ms",
        "line {n}",
        "{n}",
        "{n}.5",
        "<name>part{n}</name>",
        "a{n},b/c.txt",
        "mQINBGAEHLABEACob9fgQVEt9lqNWKPyzMdenmg/sIE1ZXwUn6QzJhGedE42FY{n}",
    ],
)
def test_other_lines_are_no_listing(row):
    assert snippet(lines(row.format(n=n) for n in range(10, 90))).report.type != "listing"


@pytest.mark.parametrize(
    "ending",
    ["make: *** [dist] Error 2\n", "FAILED tests/test_a.py::test_b\n", "Segmentation fault\n", "FAIL\n"],
)
def test_a_log_that_opens_with_a_listing_is_a_log(ending):
    output = snippet(lines(FOREIGN * 2) + ending)
    assert output.report.type != "listing"
    assert ending in output.text


@settings(max_examples=60)
@given(st.sampled_from(cases("listing")), st.integers(0, 3000), st.text("a/.:19 \n\t'\\├─[]*", max_size=40))
def test_damaged_listings_never_crash(case, at, damage):
    data = case.data[:at] + damage.encode() + case.data[at + 20 : at + 1500]
    assert len(shrink(data, type="listing", tier="snippet", max_bytes=700).text.encode()) <= 700


@pytest.mark.parametrize("details", ["nobody dev 5000 Jan  9 10:00", "dev dev 5000 Mar  4  2019"])
def test_a_file_of_another_owner_or_age_is_odd(details):
    usual = "dev dev 5000 Jan  9 10:00"
    rows = [f"-rw-r--r-- 1 {details if n == 150 else usual} host{n}.tar" for n in range(300)]
    assert "host150.tar" in snippet(lines(rows), max_bytes=600).text


def test_where_find_lists_directories_too_the_total_of_entries_is_stated():
    folders = [".", "./.git", "./.git/branches", "./.git/refs", "./.git/refs/tags", "./src"]
    text = snippet(lines([*folders, *(f"./src/part{n}.py" for n in range(50))])).text
    assert text.startswith("50 files, 5 directories (56 entries listed)")


def test_the_list_of_a_zip_archive_is_a_listing():
    top = "Archive:  app.zip\n  Length      Date    Time    Name\n---------  ---------- -----   ----\n"
    rows = lines(["src/", *FOREIGN, *OWN], "      120  2026-01-02 10:00   ")
    output = snippet(
        top + rows + "---------                     -------\n    50400                     421 files\n"
    )
    assert output.text.startswith("420 files, 204 directories")
    assert "index.ts (120 B)" in output.text
