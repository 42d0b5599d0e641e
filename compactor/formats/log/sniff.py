"""Claim only what no other format can be: the marks of a CI service or a test runner."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.reading.stream import Sample

_OPENINGS = (
    "##[group]", "##[section]", "Running with gitlab-runner", "travis_fold:", "travis_time:", "[Pipeline] ",
    "Started by user", "Started by timer", "Started by an SCM", "Started by upstream",
    "Current runner version:",
    "============================= test session starts", "[INFO] Scanning for projects", "TAP version 1",
    "Traceback (most recent call last):",
)  # fmt: skip


def sniff(sample: Sample) -> bool:
    # Further down, such a line may be an example in a document or a string in a program.
    opening = [line for line in sample.lines[:12] if line][:3]
    return any(line.startswith(_OPENINGS) for line in opening)
