from __future__ import annotations

from compactor.formats.text.plain import read_plain

read = read_plain
