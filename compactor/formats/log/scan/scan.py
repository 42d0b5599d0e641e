"""The scan's result, and how it is made."""

from __future__ import annotations

from compactor.formats.log.scan.event_wrappers import unwrapped
from compactor.formats.log.scan.lines import LogLines, join_continued, joins_lines, stamp_of
from compactor.formats.log.scan.model_file import load_model
from compactor.formats.log.scan.windows import Landmarks, Windows, joined
from compactor.formats.log.scan.word_scores import WordScores
from compactor.model import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from compactor.formats.log.scan.events import EventCensus
    from compactor.formats.log.scan.windows import Run
    from compactor.options import Options
    from compactor.reading.source import Source
    from compactor.reading.stream import Sample, Stream


class Scan(Frozen):
    """One log, read to its end.

    line_count  of the whole input
    repeats     by the number of a kept line, how many lines like it were not kept
    capped      some alarming lines were neither kept nor counted
    census      of its events, if it opens as a service's log does
    """

    source: Source
    log: LogLines
    words: WordScores
    line_count: int
    repeats: Mapping[int, int]
    capped: bool
    census: EventCensus | None


def scan(stream: Stream, options: Options, landmarks: Landmarks) -> Scan:
    sample, blocks = unwrapped(stream)
    census = _census(sample)
    windows = Windows(_joined_and_counted(blocks, joins_lines(sample), census), options, landmarks)
    runs = joined([*windows.runs, *census.examples()]) if census else windows.runs
    log = LogLines(runs, stamp_of(sample), landmarks.carriers, landmarks.decorations)
    stream.source.release_memory()
    return Scan(
        source=stream.source,
        log=log,
        words=WordScores(log, load_model()),
        line_count=stream.line_count,
        repeats=windows.repeats,
        capped=windows.capped,
        census=None if log.is_harnessed else census,
    )


def _joined_and_counted(blocks: Iterator[Run], joins: bool, census: EventCensus | None) -> Iterator[Run]:
    for first, raw in blocks:
        block = join_continued(raw) if joins else raw
        if census:
            census.add(first, block)
        yield first, block


def _census(sample: Sample) -> EventCensus | None:
    if b" ##[" in sample.data or b"travis_fold:" in sample.data:
        return None
    from compactor.formats.log.scan.events import EventCensus, looks_like_service

    return EventCensus(sample) if looks_like_service(sample) else None
