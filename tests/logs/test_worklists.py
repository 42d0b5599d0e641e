"""A compiler's many errors can be mended from the list alone, or with one `--focus`."""

import re

import pytest
from support import FIXTURES, shrink

GXX, TSC = (
    (FIXTURES / "logs" / name / "input.txt").read_text(encoding="utf-8")
    for name in ("gxx-strict-headers", "tsc-strict-flags")
)


def listed(text, **options):
    return shrink(text, tier="snippet", **options).text


@pytest.mark.parametrize("text", [GXX, TSC], ids=["g++", "tsc"])
def test_the_line_numbers_of_a_file_add_up_to_its_count(text):
    files = re.findall(r"^\S+: (\d+) errors, (.*)", listed(text), re.MULTILINE)
    assert len(files) > 1
    for count, places in files:
        repeats = re.findall(r"(?<= )\d+(?: \((\d+)x\))?(?=[,;]|$)", places)
        assert sum(int(times or 1) for times in repeats) == int(count)


def test_a_line_with_two_errors_says_so():
    assert "\nstock.h: 4 errors, -Werror=sign-conversion at lines 4, 5 (2x), 6\n" in listed(GXX)


def test_a_focus_on_a_rule_gives_each_of_its_reasons():
    output = listed(TSC, focus=["TS2375"])
    for line, name in enumerate(["note", "coupon", "gift", "due"], 2):
        assert re.search(rf"src/order\.ts\({line},.*\n +Types of property '{name}' are incompatible", output)


def test_a_focus_gives_no_line_to_a_message_that_is_shown_already():
    assert listed(TSC, focus=["TS2532"]).count("Object is possibly") == 2  # with the first line


def test_a_focus_on_a_file_gives_its_line_numbers_before_other_rules():
    output = listed(TSC, focus=["tax.ts"], max_bytes=700)
    assert (
        "errors by file:\n"
        "src/tax.ts: 9 errors, TS2532 at lines 1, 2, 3, 4, 5, 6, 7; TS6133 at line 8; TS7006 at line 9\n"
    ) in output


def test_errors_in_a_header_with_no_extension_are_counted():
    variant = (FIXTURES / "logs/gxx-standard-header/input.txt").read_text(encoding="utf-8")
    output = listed(GXX + variant)
    assert output.startswith("FAILED 12 errors in 4 files")
    assert "T must occur exactly once in alternatives | v.cpp:2" in output


def test_a_focus_on_a_header_shows_its_own_error_and_no_repeat():
    output = listed(GXX, focus=["price.h"])
    assert "\n6x price.h:4:35: error" in output
    assert "In member function" not in output
    assert output.count("old-style cast") == 1


def test_the_first_errors_reason_comes_before_the_details_of_its_fallout():
    first = "".join(
        f"src/main/java/shop/Cart.java:{n}: error: cannot access org.example.core.Base{letter}\n"
        f"  bad class file: lib/core.jar(org/example/core/Base{letter}.class)\n"
        "    class file has wrong version 61.0, should be 55.0\n"
        for n, letter in enumerate("GHIJKLMN", 50)
    )
    fallout = "".join(
        f"src/main/java/shop/Cart.java:{n}: error: cannot find symbol\n"
        f"  symbol: class {kind}\n  location: class org.example.shop.orders.checkout.{kind}Controller\n"
        for n, kind in enumerate([f"Item{letter}" for letter in "GHIJKLMNOPQRSTUVWX"] * 2)
    )
    assert "class file has wrong version 61.0" in shrink(f"{first}{fallout}44 errors\n", max_bytes=2500).text
