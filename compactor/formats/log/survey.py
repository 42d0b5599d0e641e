"""Everything that is known about a log's lines before any is ranked."""

from __future__ import annotations

from compactor.formats.log.marks import Marks
from compactor.formats.log.places import Places
from compactor.formats.log.steps import Job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.formats.log.excerpt import Excerpt
    from compactor.options import Options


class Survey:
    """
    stops    indices that no incident runs across
    dropped  indices that a `--drop` flag removes
    """

    def __init__(self, log: Excerpt, options: Options) -> None:
        self.log = log
        self.places = Places(log, options.workspace)
        self.marks = Marks(log, self.places.diagnostics)
        self.job = Job(log)
        for index in self.job.settings:
            self.marks.verdicts.pop(index, None)
        self.stops = {*self.marks.titles, *self.marks.sections, *self.marks.verdicts, *self.job.boundaries}
        self.stops.update(mark for step in self.job.failed for mark in step.marks)
        rules = options.rules
        self.dropped = (
            {index for index, text in enumerate(log.texts) if rules.drops(text)} if rules else set()
        )
