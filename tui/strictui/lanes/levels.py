"""The lanes that differ only in their level."""

from strictui.lanes.base import Answer, Lane, Requester
from strictui.model.case import Case, Level


def _lane(name: str, summary: str, level: Level | None) -> Lane:
    """A lane of one request at a strict level. With no level, the request goes as it is."""

    async def run(requester: Requester, case: Case) -> Answer:
        return Answer(await requester.send(case, level))

    return Lane(name, summary, run, masks=level != "off" if level else None, level=level)


LOOSE = _lane("loose", "No mask.", "off")
ENVELOPE = _lane("envelope", "The mask holds the markup and the tool's name.", "function")
TYPED = _lane("typed", "The mask holds each value's type, and never a value.", "typed")
STRICT = _lane("strict", "The mask holds the arguments to their schema.", "parameter")
GUARDED = _lane("guarded", "Only valid calls come out, with your values unchanged.", "guarded")
AS_IS = _lane("as_is", "The request untouched: what a client gets today.", None)
