"""The keys that releases before store version 4 kept in a run's row, and that row without them."""

from typing import NamedTuple

from strictui.util.jsondata import dumps, loads
from strictui.util.secrets import Secrets


class RunTexts(NamedTuple):
    """The columns of a run that could hold a key. A sweep's row is named after the flags that it varies."""

    name: str
    setup: str
    problem: str | None


def without_keys(stored: RunTexts) -> RunTexts:
    setup = loads(stored.setup)
    settings = {part: setup[part] for part in ("model", "flags", "varied") if part in setup}
    secrets = Secrets.of(settings)
    public = secrets.public_flags(settings)
    problem = stored.problem and secrets.public_text(stored.problem)
    if public == settings:
        return stored._replace(problem=problem)
    name = stored.name if public.get("varied") == setup.get("varied") else secrets.public_text(stored.name)
    return RunTexts(name, dumps(setup | public, ascii_only=True), problem)
