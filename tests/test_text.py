import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FIXTURES, cases, shrink

from compactor.formats.text import read

GUIDE = (FIXTURES / "text/markdown-guide/input.txt").read_text(encoding="utf-8")
PAGE = (FIXTURES / "text/html-question/input.txt").read_text(encoding="utf-8")
HEADINGS = re.findall(r"(?m)^#+ ([A-Z].*)", GUIDE)


def rewritten(heading):
    """The guide as wrapped plain text, with headings in another style."""
    blocks = [block for block in GUIDE.split("\n\n") if "```" not in block]
    return "\n\n".join(
        heading(block.lstrip("# "), place) if block[0] == "#" else textwrap.fill(block)
        for place, block in enumerate(blocks)
    )


FORMS = {
    "markdown": GUIDE,
    "underlined": rewritten(lambda title, _: f"{title}\n{'-' * len(title)}"),
    "numbered": rewritten(lambda title, place: f"{place}. {title}"),
    "bare": rewritten(lambda title, _: title),
    "html": PAGE,
    "minified html": PAGE.replace("\n", ""),
    "html after headers": "HTTP/1.1 200 OK\nContent-Type: text/html\n\n" + PAGE,
}
each_form = pytest.mark.parametrize("form", FORMS)


@pytest.mark.parametrize("case", cases("text"), ids=lambda case: case.name)
def test_fixture_keeps_its_facts(case):
    output = case.shrink()
    assert (output.report.type, case.lost(output.text)) == ("text", [])


@each_form
def test_headings_and_openings_are_kept(form):
    text = shrink(FORMS[form], max_bytes=2400).text
    assert f"{len(HEADINGS)} headings" in text
    assert [heading for heading in HEADINGS if heading not in text] == []
    assert "Put every envelope back" in text
    assert "Weigh what comes in" in text


@each_form
@pytest.mark.parametrize(
    ("question", "heading", "answer"),
    [
        ("How long is a bean freezing?", "The cold box", "frozen for nine days"),
        ("who approves purchasing", "Money", "goes to the committee first"),
        ("lost card", "Lost cards", "There is no charge"),
    ],
)
def test_the_answer_comes_with_its_heading(form, question, heading, answer):
    text = " ".join(shrink(FORMS[form], max_bytes=900, focus=[question]).text.split())
    assert text.index(heading) < text.index(answer)


def test_a_chinese_question_finds_its_passage():
    filler = "".join(f"## 第{n}区\n\n这一区存放常见的蔬菜种子，每月整理一次。\n\n" for n in range(100))
    text = filler + "## 冷藏箱\n\n归还的豆类要先冷冻九天，然后才能上架。\n\n" + filler
    assert (
        "## 冷藏箱\n\n归还的豆类要先冷冻九天"
        in shrink(text, focus=["豆类需要冷冻多久？"], max_bytes=600).text
    )


def test_a_long_paragraph_is_clipped_around_the_answer():
    filler = "The drawers are sorted by family. " * 200
    text = shrink(f"# Notes\n\n{filler}Weevils die in the freezer. {filler}\n", focus=["weevil"]).text
    assert "Weevils die in the freezer." in text


@pytest.mark.parametrize("form", ["markdown", "bare"])
def test_an_error_line_in_the_middle_shows(form):
    text = FORMS[form].replace("Small purchases", "FATAL: ledger is corrupt\nSmall purchases")
    assert "FATAL: ledger is corrupt" in shrink(text, max_bytes=1000, type="text").text


def test_prose_without_headings_keeps_both_ends():
    text = shrink(rewritten(lambda *_: ""), max_bytes=1200).text
    assert text.startswith("document")
    assert "The seed library lends" in text
    assert "should know." in text


def test_a_large_budget_is_put_to_use():
    assert shrink(GUIDE, tier="snippet", max_bytes=9000).text.partition("\n")[2] == GUIDE


def test_a_page_says_that_it_is_derived_and_loses_its_frame():
    text = shrink(PAGE, tier="snippet", max_bytes=9000).text
    assert "derived view" in text
    assert "Title: Desk guide & rules" in text
    assert not re.search("<|tracking|margin|Join us|Cookie", text)


def test_lists_tables_and_examples_of_a_page():
    body = "<ul><li>one<li><p>two</ul><table><tr><th>a<th>b<tr><td>1<td>2</table><pre>if x:\n  y &lt; 1</pre>"
    text = shrink(f"<html><!-- <p>unseen --><div hidden><div>x</div>y</div>{body}", tier="snippet").text
    assert text.partition("\n")[2] == "- one\n- two\na | b\n1 | 2\nif x:\n  y < 1\n"


def test_an_entity_cannot_bring_back_a_control_character():
    assert "\x9d" not in shrink("<html><p>a&#x9d;b&#13;</p></html>", tier="snippet").text


@pytest.mark.parametrize("junk", ["<a ", '<a b="', "<!--", "<script>", "<div>"])
def test_a_page_of_unclosed_markup(junk):
    assert "Still here" in shrink("<html><p>Still here</p>" + junk * 30_000).text


@pytest.mark.parametrize(
    "opening",
    [
        "# Build the image\n\n# Run the checks\n\nThis may take a while. Please do not close it.\n",
        GUIDE,
        PAGE,
    ],
    ids=["comments", "document", "page"],
)
def test_a_build_log_is_no_document(opening):
    log = opening + "".join(f"Compiling unit{n}.o\n" for n in range(300)) + "error: linker failed\n"
    assert shrink(log).report.type == "log"


def test_wordy_diagnostics_are_no_document():
    lines = (f"src/a{n}.ts({n},2): error TS2339: It does not exist. Did you mean this?\n" for n in range(99))
    assert shrink("".join(lines)).report.type == "log"


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_past_the_limit_it_is_plain_text(monkeypatch, form):
    monkeypatch.setattr(read, "LARGEST_DOCUMENT", 1000)
    output = shrink(FORMS[form])
    assert output.text.startswith("text:")
    assert "over the limit" in output.notices[0]


@settings(max_examples=120)
@given(
    st.sampled_from(sorted(FORMS)),
    st.integers(0, 4000),
    st.text("#=-`<>&\n 。", max_size=8),
    st.integers(1, 3000),
    st.sampled_from(["", "seed", "冷冻", "?"]),
)
def test_mutated_documents_stay_within_the_budget(form, start, inserted, budget, focus):
    text = FORMS[form][:start] + inserted + FORMS[form][start + 30 :]
    assert len(shrink(text, type="text", max_bytes=budget, focus=[focus]).text.encode()) <= budget


def test_short_lines_under_headings_are_a_document():
    text = "".join(f"## Bed {n}\n\n" + "sweet peas\n" * 20 + "\n" for n in range(30))
    assert "## Bed 15" in shrink(text).text


@pytest.mark.parametrize("form", ["markdown", "html"])
@pytest.mark.parametrize("size", [1, 600_000])
@pytest.mark.parametrize(
    "ending", ["make: *** [Makefile:9: docs] Error 1", "Process completed with exit code 1."]
)
def test_a_failure_after_a_document_of_any_length_makes_it_a_log(form, size, ending):
    text = FORMS[form] * (size // len(FORMS[form]) + 1)
    output = shrink(f"{text}\n{ending}\n", tier="snippet")
    assert (output.report.type, output.ok) == ("log", False)


def test_the_newest_entry_of_a_changelog_comes_before_the_oldest_headings():
    entries = (f"## 1.{n}.0\n\nThis release fixes bug number {n}. It is safe.\n\n" for n in range(200, 0, -1))
    assert "bug number 200." in shrink("".join(entries), max_bytes=600).text
