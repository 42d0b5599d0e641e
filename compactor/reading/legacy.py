"""Lines that are not UTF-8: guess their character set, and convert them one by one."""

from __future__ import annotations

import re

_PROBE_LINES = 300
_KANA = re.compile("[\u3041-\u30ff]")
_HANGUL = re.compile("[\uac00-\ud7a3]")
_CYRILLIC_WORD = re.compile("(?<![A-Za-z])[\u0410-\u044f][\u0430-\u044f]{2,}")
_ACCENT_IN_WORD = re.compile("(?<=[A-Za-z])[ß-öø-ÿ]|[À-ÖØ-öø-ÿ](?=[a-z])")
_ASCII = bytes(range(128))


class LegacyLines:
    """Mixed input is common, so only the lines that need it are converted."""

    def __init__(self) -> None:
        self._encoding = ""

    def convert(self, data: bytes) -> bytes:
        lines = data.split(b"\n")
        foreign = [index for index, line in enumerate(lines) if not line.isascii() and not _is_utf8(line)]
        # A Western guess may rest on one stray byte, so it is made anew for each block.
        if foreign and self._encoding in ("", "cp1252"):
            self._encoding = _guess(b"\n".join(lines[index][:2000] for index in foreign[:_PROBE_LINES]))
        legacy = set(foreign)
        return "\n".join(
            line.decode(
                self._encoding if index in legacy and not _is_damaged_utf8(line) else "utf-8", "replace"
            )
            for index, line in enumerate(lines)
        ).encode()


def _is_utf8(line: bytes) -> bool:
    return len(line.decode("utf-8", "ignore").encode()) == len(line)


def _is_damaged_utf8(line: bytes) -> bool:
    """Mostly sound UTF-8, or UTF-8 that was cut within its last character."""
    lost = len(line) - len(line.decode("utf-8", "ignore").encode())
    return lost * 4 <= len(line.translate(None, _ASCII)) and lost <= 3 + len(line) // 1000


def _guess(probe: bytes) -> str:
    high = len(probe.translate(None, _ASCII))

    def decoded(encoding: str) -> str:
        text = probe.decode(encoding, "replace")
        return text if text.count("\ufffd") <= high // 50 else ""

    def wide_share(encoding: str) -> float:
        return sum(not char.isascii() for char in decoded(encoding)) * 2 / high

    western = max(
        ("cp1252", "cp850"), key=lambda name: len(_ACCENT_IN_WORD.findall(probe.decode(name, "ignore")))
    )
    if len(_ACCENT_IN_WORD.findall(probe.decode(western, "ignore"))) > high * 0.6:
        return western
    for encoding in ("cp932", "euc_jp"):
        if len(_KANA.findall(decoded(encoding))) * 12 > high:
            return encoding
    if sum(map(len, _CYRILLIC_WORD.findall(decoded("cp1251")))) > high * 0.8:
        return "cp1251"
    if len(_HANGUL.findall(decoded("euc_kr"))) * 2 > high * 0.95:
        return "euc_kr"
    # GB18030 decodes nearly anything, so the test is its everyday subset.
    if wide_share("gb2312") > 0.9:
        return "gb18030"
    if high >= 8:
        for encoding in ("cp932", "gb18030"):
            text = decoded(encoding)
            if sum("\u4e00" <= char <= "\u9fff" for char in text) * 3 > high:
                return encoding
    return western
