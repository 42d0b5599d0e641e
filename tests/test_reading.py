"""Input as people really save it."""

import gzip

import pytest
from support import shrink

from compactor.reading.decode import Decoded
from compactor.reading.lines import with_line_feeds
from compactor.reading.source import BLOCK_SIZE, Source
from compactor.reading.unwrap import clean


def decoded(data, encoding=None):
    return b"".join(Decoded(Source([data]), encoding).chunks).decode()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("错误：无法连接到数据库，订单处理失败\n", "gb18030"),
        ("エラー: 注文の保存に失敗しました\n", "shift_jis"),
        ("エラー: 注文の保存に失敗しました\n", "euc_jp"),
        ("Fehler: Größe ungültig für Übertragung\n", "cp1252"),
        ("Fehler: Größe ungültig für Übertragung\n", "cp850"),
        ("erreur : échec de la création du fichier\n", "latin-1"),
        ("Ошибка: не удалось открыть файл\n", "cp1251"),
        ("error: disk full\n", "utf-16"),
        ("error: disk full\n", "utf-16-le"),
        ("error: disk full\n", "utf-16-be"),
        ("error: disk full\n", "utf-32"),
    ],
)
def test_the_character_set_is_guessed(text, encoding):
    assert decoded(("starting\n" + text).encode(encoding)) == "starting\n" + text


def test_a_named_encoding_wins_over_the_guess():
    assert decoded("błąd\n".encode("iso-8859-2"), "iso8859-2") == "błąd\n"
    assert decoded("no mark\n".encode("utf-16-le"), "utf-16") == "no mark\n"


def test_utf8_lines_survive_beside_legacy_ones():
    assert decoded("naïve ✓\n".encode() + "déjà vu\n".encode("cp1252")) == "naïve ✓\ndéjà vu\n"


def test_a_character_may_straddle_blocks():
    text = "a" * (BLOCK_SIZE - 1) + "世界\n"
    assert decoded(text.encode()) == text


def test_input_cut_within_a_character_keeps_its_line():
    assert decoded("失败：数据库连接中断".encode()[:-1]) == "失败：数据库连接中\ufffd"


def test_gzip_members_follow_each_other():
    assert decoded(gzip.compress(b"one\n") + gzip.compress(b"two\n")) == "one\ntwo\n"


def test_a_cut_gzip_gives_what_it_holds_and_is_never_ok():
    lines = "".join(f"step {number * 7919}\n" for number in range(9000))
    output = shrink(gzip.compress(lines.encode())[:9000], exit_code=0)
    assert output.text.startswith("[incomplete: gzip data ends early]")
    assert "step 7919\n" in output.text
    assert output.ok is None


def test_a_gzip_with_nothing_readable_says_so():
    output = shrink(b"\x1f\x8b\x08" + b"\xff" * 50)
    assert "corrupt gzip data, 53 bytes" in output.text


def test_binary_input_gets_one_line():
    output = shrink(b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 2000)
    assert (output.text, output.report.type) == ("binary: PNG image, 512008 bytes\n", "binary")


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"a\r\nb\r\n", b"a\nb\n"),
        (b"a\rb\r", b"a\nb\n"),
        (b"a\0b\0c\0", b"a\nb\nc\n"),
        (b"a\0\0\0\nb\n", b"a\nb\n"),
        (b"10%\r90%\nb\n", b"10%\r90%\nb\n"),
        (b"\xef\xbb\xbfa\n", b"a\n"),
    ],
)
def test_where_lines_end(data, lines):
    assert b"".join(with_line_feeds([data])) == lines


def test_crlf_may_straddle_blocks():
    assert b"".join(with_line_feeds([b"a\nb\nc\r", b"\nd"])) == b"a\nb\nc\nd"


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("\x1b[1;31mred\x1b[0m", "red"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x1b]0;title\x07text", "text"),
        ("10%\r50%\r\x1b[2Kdone\r", "done"),
        ("10%\rerror: lost\r20%", "error: lost"),
        ("last words\rtravis_time:end:1\r\x1b[0K", "last words"),
        ("spin\x1b[1Gdone", "done"),
        ("b\x08bo\x08old", "bold"),
        ("bell\x07 \x9b \x1b", "bell  "),
        ("\x1b]0;never ended\nnext", "0;never ended\nnext"),
    ],
)
def test_wrappers_are_peeled(raw, shown):
    assert clean(raw) == shown


@pytest.mark.parametrize("frames", [3_000, 60_000])
def test_a_long_progress_bar_hides_nothing(frames):
    bar = "".join(f"\rfetching {number}/{frames} [=====>    ]" for number in range(frames))
    output = shrink(f"start\n{bar}\nerror: checksum mismatch\n")
    assert f"fetching {frames - 1}/{frames}" in output.text
    assert "error: checksum mismatch" in output.text
    assert output.report.lines == 3


def test_an_alarm_in_the_middle_of_an_endless_line_is_shown():
    filler = "lorem ipsum dolor " * 100_000
    output = shrink(f"{filler}FATAL: ledger is corrupt {filler}")
    assert "FATAL: ledger is corrupt" in output.text
    assert "[...]" in output.text


def test_rows_that_end_in_a_lone_return_may_hold_a_quoted_line_feed():
    rows = ["id,note", '1,"two\nlines"', *(f"{number},plain" for number in range(2, 900))]
    assert shrink("\r".join(rows) + "\r").text.startswith("table: 899 rows")


def test_blank_lines_after_lines_that_end_in_a_lone_return():
    assert shrink("".join(f"step {number}\r" for number in range(900)) + "\n\n").report.lines > 899


def test_a_progress_bar_that_fills_the_first_blocks_is_one_line():
    bar = "".join(f"\rfetching {step // 400}% [{'=' * (step // 2000):20}]" for step in range(40_001))
    output = shrink(bar + "\nerror: the checksum differs\n")
    assert output.report.lines == 2
    assert "fetching 100%" in output.text and "fetching 0%" not in output.text
