"""A running server, launched or attached: all that is known of it came over HTTP."""

from contextlib import suppress
from dataclasses import dataclass, field

from strictui.api.http import Client, Refused
from strictui.lanes.base import Requester
from strictui.probe import protocol
from strictui.util.errors import EngineError, InputError, did_you_mean
from strictui.util.jsondata import Json

WITHOUT_PROBE = (
    "This server has no probe, so mask cost, X-ray, GPU readings and the envelope lane are unavailable, and "
    "the lanes' prompts differ. To get them, start it with `strictui serve`."
)


@dataclass(frozen=True)
class Proof:
    strict: str = "unverified"  # what a client that asks for nothing gets
    reason: str = "no test request has been sent"
    strict_lane: str = "unverified"

    @property
    def summary(self) -> str:
        lane = ", but on in the strict lane" if self.strict_lane == "enforced" != self.strict else ""
        return f"strict {self.strict.replace('_', ' ')}{lane}"


class SeveralModels(InputError):
    def __init__(self, models: list[str]) -> None:
        super().__init__(f"This server has several models: {', '.join(models)}. Choose one with --model.")
        self.models = models


@dataclass
class Server:
    client: Client
    model: str
    version: str | None = None
    probe: Json | None = None  # its /status
    proof: Proof = field(default_factory=Proof)
    launch_flags: Json = field(default_factory=dict)  # of one that was launched here; never a key

    @property
    def sets_level(self) -> bool:
        if self.probe is None or "level" in self.probe["unavailable"]:
            return False
        return bool(self.probe["flags"].get("tool-call-parser") != "mistral")  # it obeys only a tool's own mark

    async def answers(self) -> bool:
        try:
            await self.client.get_text("/health")
        except EngineError as error:
            return isinstance(error, Refused) and error.status < 500
        return True

    def requester(self, *, xray: bool = False) -> Requester:
        return Requester(self.client, self.model, self.probe is not None, self.sets_level, xray)


async def attach(client: Client, model: str | None = None, *, first_of_several: bool = False) -> Server:
    models = await _models(client, model)
    if model and model not in models:
        hint = did_you_mean(model, models) or f" It has {', '.join(models)}."
        raise EngineError(f"{client.url} does not serve {model}.{hint}")
    if not model and len(models) > 1 and not first_of_several:
        raise SeveralModels(models)
    server = Server(client, model or models[0])
    with suppress(Refused):
        version = (await client.get_json("/version")).get("version")
        server.version = version if isinstance(version, str) else None
    with suppress(Refused):
        status = await client.get_json(f"{protocol.ROUTES}/status")
        if all(isinstance(status.get(key), dict) for key in ("unavailable", "flags")):
            server.probe = status
    return server


async def _models(client: Client, named: str | None) -> list[str]:
    try:
        listed = (await client.get_json("/v1/models")).get("data")
    except Refused as refusal:
        if named and refusal.status in (404, 405):  # a proxy may pass on chat requests only
            return [named]
        raise
    models = [str(e["id"]) for e in listed if isinstance(e, dict) and "id" in e] if isinstance(listed, list) else []
    if not models:
        raise EngineError(f"{client.url} lists no model. Check that it is a vLLM server.")
    return models
