"""Asking the probe's routes, on a server that has them."""

from urllib.parse import quote

from strictui.api.http import Client, Refused
from strictui.model.figures import RequestFigures, ServerFigures
from strictui.model.levels import PolicyStatus
from strictui.probe.protocol import ROUTES
from strictui.util.errors import EngineError
from strictui.util.jsondata import Json
from strictui.util.records import BadRecord, Record

NO_ANSWER = "the probe did not answer"
XRAY_SECONDS = 30  # turning a long reply's X-ray into text takes a while


class ProbeStatus(Record, frozen=True):
    """What the probe says of itself and of the server that it runs in."""

    unavailable: dict[str, str]  # for each hook that does not fit this vLLM, why
    flags: Json  # those of the server's flags that bear on a result
    levels: list[str]  # that a request can ask for; it would ignore any other
    xgrammar: str | None = None
    revision: str | None = None  # of the model's weights
    locked: list[str] = []  # the levels that it refuses, since they would lift its mask
    policy: PolicyStatus | None = None


async def probe_status(client: Client) -> ProbeStatus | None:
    """None for a server without the probe, or with one so old that its status cannot be read."""
    try:
        return ProbeStatus.from_json(await client.get_json(f"{ROUTES}/status"))
    except (Refused, BadRecord):
        return None


async def server_figures(client: Client) -> ServerFigures | None:
    """None if the probe did not answer."""
    try:
        return ServerFigures.from_json(await client.get_json(f"{ROUTES}/meters"))
    except (EngineError, BadRecord):
        return None


async def request_figures(client: Client, reply_id: str) -> RequestFigures:
    """If the probe does not answer, every figure is unknown, for that reason."""
    try:
        route = f"{ROUTES}/requests/{quote(reply_id, safe='')}"
        return RequestFigures.from_json(await client.get_json(route, seconds=XRAY_SECONDS))
    except (EngineError, BadRecord):
        return RequestFigures(unavailable={"mask": NO_ANSWER})
