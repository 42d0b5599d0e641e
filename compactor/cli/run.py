"""`compactor run -- COMMAND...`"""

from __future__ import annotations

import shlex
import sys

from compactor.cli.errors import CommandError
from compactor.cli.job import Job
from compactor.cli.settings import resolve
from compactor.cli.signals import Signals
from compactor.cli.streams import wants_colour

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.cli.parse import Call


def execute(call: Call) -> int:
    if not call.operands:
        raise CommandError("run needs a command, as in `compactor run -- make test`")
    if sys.platform == "win32":
        raise CommandError("run needs a POSIX system; here, use `COMMAND 2>&1 | compactor`")
    from compactor.cli.child import WATCHED_SIGNALS, Child

    settings = {"trace": True, **resolve(call)}
    job = Job(settings)
    with Signals(WATCHED_SIGNALS) as signals:
        child = Child(call.operands, signals, settings.get("timeout"))
        child.command = settings.get("command") or shlex.join(call.operands)
        job.read(child)
        output = job.render(wants_colour())
    status = child.exit_code or 0
    try:
        job.finish(output)
    except CommandError as error:
        job.say(str(error))
        return status or error.status
    return status
