"""Every lane, by name."""

from strictui.lanes import closed, draft, levels, nullable, program, repair, retry
from strictui.util.errors import InputError, did_you_mean

LANES = {
    lane.name: lane
    for lane in (
        *(levels.LOOSE, levels.ENVELOPE, levels.STRICT, levels.AS_IS),
        *(closed.CLOSED, nullable.NULLABLE, draft.DRAFT, repair.REPAIR, retry.RETRY, program.PROGRAM),
    )
}


def parse_lanes(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    for name in names or [""]:
        if name not in LANES:
            raise InputError(f"No lane is named {name!r}.{did_you_mean(name, LANES)} Choose from {', '.join(LANES)}.")
    return list(dict.fromkeys(names))
