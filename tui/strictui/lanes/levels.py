"""The lanes that differ only in how much the mask holds."""

from functools import partial

from strictui.checks.shape import judge
from strictui.lanes.base import Lane, Level, Requester
from strictui.model.case import Case
from strictui.model.reply import Turn
from strictui.model.result import LaneResult


async def _at(level: Level | None, requester: Requester, case: Case) -> LaneResult:
    if level == "function" and not requester.sets_level:
        reason = "The envelope lane needs the probe. Start the server with `strictui serve`."
        return judge(case, Turn(error=reason, status=400))
    return judge(case, await requester.ask(case, level))


LOOSE = Lane("loose", "No mask.", partial(_at, "off"), masks=False)
ENVELOPE = Lane("envelope", "The mask holds the markup and the tool's name.", partial(_at, "function"), masks=True)
STRICT = Lane("strict", "The mask holds the arguments to their schema.", partial(_at, "parameter"), masks=True)
AS_IS = Lane("as_is", "The request untouched: what a client gets today.", partial(_at, None), masks=None)
