"""Every lane, by name."""

from strictui.lanes.base import AS_IS, ENVELOPE, GUARDED, LOOSE, STRICT, TYPED
from strictui.lanes.follow_ups import DRAFT, REPAIR, RETRY
from strictui.lanes.program import PROGRAM
from strictui.lanes.rewritten import CLOSED, NULLABLE
from strictui.util.errors import InputError, did_you_mean

_ALL = (LOOSE, ENVELOPE, TYPED, GUARDED, STRICT, AS_IS, CLOSED, NULLABLE, DRAFT, REPAIR, RETRY, PROGRAM)
LANES = {lane.name: lane for lane in _ALL}


def parse_lanes(text: str) -> list[str]:
    """The lanes' names in a list with commas between them, each once."""
    names = [name.strip() for name in text.split(",") if name.strip()]
    for name in names or [""]:
        if name not in LANES:
            raise InputError(f"No lane is named {name!r}.{did_you_mean(name, LANES)} Choose from {', '.join(LANES)}.")
    return list(dict.fromkeys(names))
