"""Give freed memory back to the system during a long read."""

from __future__ import annotations

import sys


def trim_heap() -> None:
    """glibc keeps the holes that blocks leave in its heap, which add up to 35 MB over a gigabyte."""
    if sys.platform != "linux":
        return
    try:
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
    except (ImportError, OSError, AttributeError):  # another C library, or a Python built without ctypes
        pass
