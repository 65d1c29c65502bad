"""The lanes that differ only in how much the mask holds."""

from functools import partial

from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case, Level
from strictui.model.reply import Reply


async def _run(level: Level | None, requester: Requester, case: Case) -> Answer:
    """The answer to one request at a strict level. With no level, the request goes as it is."""
    if level == "function" and not requester.sets_level:
        reason = "The envelope lane needs the probe. Start the server with `strictui serve`."
        return Answer(Reply(error=reason, status=400))
    return Answer(await requester.send(case, level))


LOOSE = Lane("loose", "No mask.", partial(_run, "off"), masks=False)
ENVELOPE = Lane("envelope", "The mask holds the markup and the tool's name.", partial(_run, "function"), masks=True)
STRICT = Lane("strict", "The mask holds the arguments to their schema.", partial(_run, "parameter"), masks=True)
AS_IS = Lane("as_is", "The request untouched: what a client gets today.", partial(_run, None), masks=None)
