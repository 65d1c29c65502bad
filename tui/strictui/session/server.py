"""A running server, launched or attached. All that is known of it came over HTTP."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from strictui.api.http import Client, ProbeStatus, Refused, probe_status
from strictui.engine import parsers
from strictui.lanes.base import Requester
from strictui.lanes.registry import LANES
from strictui.model.case import Case, Level
from strictui.model.levels import PolicyStatus
from strictui.probe.policy import Policy, ToolLevel
from strictui.report.words import EARLIER_PROBE, NO_PROBE, policy_summary, policy_warnings
from strictui.util.errors import EngineError, InputError, did_you_mean
from strictui.util.jsondata import Json

USUAL_THINKING_ROOM = 2048  # where the context is not known
MOST_THINKING_ROOM = 8192
Strictness = Literal["enforced", "envelope_only", "not_enforced", "unverified"]
WITHOUT_PROBE = (
    "This server has no probe, so mask cost, X-ray, GPU readings and the envelope, typed and guarded lanes are "
    "unavailable, and the lanes' prompts differ. To get them, start it with `strictui serve`."
)
LOCKED = "This server is locked: it lets no request lift its mask. The as_is, guarded and strict lanes work on it."


@dataclass(frozen=True)
class Proof:
    """What test requests showed about whether a server really holds calls to their schemas."""

    strict: Strictness = "unverified"  # for a client that asks for nothing
    reason: str = "no test request has been sent"
    strict_lane: Strictness = "unverified"
    policy: PolicyStatus | None = None  # that was in force
    wanted: ToolLevel | None = None  # the level that the policy gives the test tool
    held: ToolLevel | None = None  # the level at which the probe said that it held the test tool

    @property
    def is_as_wanted(self) -> bool:
        """Whether the test call got the level that the policy gives it, or else the strict one."""
        if self.wanted is None:
            return self.strict == "enforced"
        evidence = "enforced" if self.wanted in ("strict", "guarded") else "envelope_only"
        return self.held == self.wanted and self.strict == evidence

    @property
    def verdict(self) -> str:
        """A few words on what a client that asks for nothing got."""
        if self.strict == "enforced" and self.held == "guarded":
            return "calls guarded"
        if self.strict == "envelope_only" and self.held in ("typed", "envelope"):
            return f"held at {self.held}"
        verdict = f"strict {self.strict.replace('_', ' ')}"
        if self.strict_lane == "enforced" and self.strict != "enforced":
            verdict += ", but on in the strict lane"
        return verdict

    @property
    def summary(self) -> str:
        return f"policy {policy_summary(self.policy)}, {self.verdict}" if self.policy else self.verdict


class LaneRefused(InputError):
    """The server would refuse every request of a lane."""


class ModelNotServed(EngineError):
    """The server answers, and does not have the model that was named."""


class SeveralModels(InputError):
    """The server has more than one model, and none was named."""

    def __init__(self, models: list[str]) -> None:
        super().__init__(f"This server has several models: {', '.join(models)}. Choose one with --model.")
        self.models = models


@dataclass
class Server:
    """One model on a server that answers."""

    client: Client
    model: str
    version: str | None = None
    probe: ProbeStatus | None = None
    proof: Proof = field(default_factory=Proof)
    launch_flags: Json = field(default_factory=dict)  # of one that was launched here; never a key
    context: int | None = None  # the most tokens of a prompt and its reply together
    misses_policy: bool = False  # it was launched with a policy, and has reported none

    @property
    def thinking_room(self) -> int:
        """A token limit for a reply that thinks. vLLM refuses one that does not fit the context beside its prompt."""
        if self.context is None:
            return USUAL_THINKING_ROOM
        return min(MOST_THINKING_ROOM, self.context // 2)

    @property
    def lacks_reasoning_parser(self) -> bool:
        """Whether it is known to leave a model's thought in the text. Without the probe, that is not known."""
        return self.probe is not None and not self.probe.flags.get("reasoning-parser")

    @property
    def tool_parser(self) -> str | None:
        """Its tool parser's name. Of a server that was not launched here, only the probe tells it."""
        return parsers.named_in(self.launch_flags | (self.probe.flags if self.probe else {}))

    @property
    def sets_level(self) -> bool:
        """Whether a request can choose its own strict level, with its prompt left as it is."""
        if self.probe is None or "level" in self.probe.unavailable:
            return False
        return self.tool_parser != "mistral"  # it obeys only a tool's own mark

    @property
    def policy(self) -> PolicyStatus | None:
        """The policy that it applies to every client, as the probe last told it."""
        return self.probe.policy if self.probe else None

    @property
    def rules(self) -> Policy:
        """The rules of its policy, which are empty if it has none."""
        return self.policy.policy if self.policy else Policy()

    @property
    def policy_fault(self) -> str | None:
        """Why it does not apply the policy that it was given. It follows "because"."""
        if self.misses_policy:
            return self._probe_obstacle("typed") or "the probe does not report it. See the server's log"
        return self.obstacle_to(self.policy.policy) if self.policy else None

    @property
    def policy_in_force(self) -> PolicyStatus | None:
        """Its policy, unless that is empty or is known not to be applied."""
        if self.policy is None or self.policy.policy.is_empty or self.policy_fault:
            return None
        return self.policy

    @property
    def policy_warnings(self) -> list[str]:
        """A sentence for each way in which it does not do what its policy's file says."""
        if self.policy_fault:
            return [f"The policy is NOT in force, because {self.policy_fault}."]
        return policy_warnings(self.policy) if self.policy else []

    @property
    def warnings(self) -> list[str]:
        """What its user must be told of its policy and its lock."""
        if not self.locked_lanes:
            return self.policy_warnings
        lock = f"This server lets no request lift its mask, so these lanes are locked: {', '.join(self.locked_lanes)}."
        return [*self.policy_warnings, lock]

    def update_policy(self, policy: PolicyStatus | None, fault: str | None) -> None:
        """Takes in the probe's latest word on the policy, and on any fault that it met in applying one."""
        if self.probe is None:
            return
        faults = {"policy": fault} if fault else {}
        self.probe = replace(self.probe, policy=policy, unavailable=self.probe.unavailable | faults)
        if policy:
            self.misses_policy = False

    async def refresh_policy(self) -> None:
        """Asks the probe for its policy again. Without an answer, its last word stands."""
        with suppress(EngineError):
            if status := await probe_status(self.client):
                self.update_policy(status.policy, status.unavailable.get("policy"))

    @property
    def locked_lanes(self) -> list[str]:
        """The lanes that it refuses, since they would lift its mask."""
        locked = self.probe.locked if self.probe else []
        return [lane.name for lane in LANES.values() if lane.level in locked]

    def _probe_obstacle(self, level: Level) -> str | None:
        if self.probe is None:
            return f"{NO_PROBE}. Start it with `strictui serve`"
        if level not in self.probe.levels:
            return EARLIER_PROBE
        faults = (self.probe.unavailable.get(hook) for hook in ("level", "policy", "parser"))
        return next(filter(None, faults), None)

    def level_obstacle(self, level: ToolLevel) -> str | None:
        """Why a policy cannot give a tool a level on it. It follows "because"."""
        if level == "guarded":
            return self._probe_obstacle("guarded") or (self.probe.unavailable.get("guard") if self.probe else None)
        of_parser = parsers.typed_obstacle if level == "typed" else parsers.policy_obstacle
        return self._probe_obstacle("typed") or of_parser(self.tool_parser)

    def obstacle_to(self, policy: Policy) -> str | None:
        """Why it cannot apply a policy. A tool that cannot be typed falls back to envelope, which is no obstacle."""
        needed: list[ToolLevel] = ["guarded" if level == "guarded" else "envelope" for level in sorted(policy.levels)]
        return next(filter(None, map(self.level_obstacle, needed)), None)

    @property
    def policy_obstacle(self) -> str | None:
        """Why a policy can give a tool no level at all on it. It follows "because"."""
        return self.level_obstacle("guarded") and self.level_obstacle("envelope")

    @property
    def typed_obstacle(self) -> str | None:
        """Why it cannot hold a tool at the typed level. It follows "because"."""
        return self.level_obstacle("typed")

    def refusal(self, case: Case, level: Level | None) -> str | None:
        """Why a request would not get the level or the policy that it asks for, so that nothing runs in its place."""
        if level == "function" and not self.sets_level:
            return "The envelope lane needs the probe. Start the server with `strictui serve`."
        if (level == "typed" or level == "guarded") and (obstacle := self.level_obstacle(level)):
            return f"The {level} level cannot run, because {obstacle}."
        if case.built_in_tools and self.probe and self.probe.flags.get("tool-server"):
            return (
                f"This request cannot be replayed: the server would run {', '.join(case.built_in_tools)} itself. "
                "Launch it without --tool-server."
            )
        if self.probe is None and case.runnable_tools:
            return (
                f"This request cannot be replayed: the server may run {', '.join(case.runnable_tools)} itself, and "
                "without the probe that cannot be told. Start it with `strictui serve`."
            )
        policy = case.own_policy if level is None else None
        if policy and (obstacle := self.obstacle_to(policy)):
            return f"The tools' levels cannot be applied, because {obstacle}."
        if self.probe and self.probe.locked and case.may_call and (policy or level in self.probe.locked):
            return LOCKED
        return None

    def require_lanes(self, lanes: Iterable[str]) -> None:
        """Raises LaneRefused for a run that has a locked lane, or one whose level this server cannot give."""
        names = list(lanes)
        if locked := [name for name in names if name in self.locked_lanes]:
            raise LaneRefused(f"These lanes cannot run: {', '.join(locked)}. {LOCKED} Choose those with --lanes.")
        require_level(names, "typed", self.typed_obstacle)
        require_level(names, "guarded", self.level_obstacle("guarded"))

    async def answers(self) -> bool:
        """Whether it is still there. A proxy that refuses the health route counts as an answer."""
        try:
            await self.client.get_text("/health")
        except EngineError as error:
            return isinstance(error, Refused) and error.status < 500
        return True

    def requester(self, *, xray: bool = False, figures: bool = True) -> Requester:
        """Without `figures`, it asks the probe for nothing after a reply, as any other client."""
        has_probe = figures and self.probe is not None
        return Requester(
            self.client, self.model, self.refusal, has_probe=has_probe, sets_level=self.sets_level, xray=xray
        )


def require_level(lanes: Iterable[str], level: Level, obstacle: str | None) -> None:
    """Raises LaneRefused if a lane needs a level, and there is an obstacle to that."""
    if obstacle and any(LANES[name].level == level for name in lanes):
        raise LaneRefused(f"The {level} lane cannot run, because {obstacle}. Leave it out, or use another server.")


async def attach(client: Client, model: str | None = None, *, first_of_several: bool = False) -> Server:
    """Asks a running server for its model, its version and its probe."""
    contexts = await _models(client, model)
    models = list(contexts)
    if model and model not in models:
        hint = did_you_mean(model, models) or f" It has {', '.join(models)}."
        raise ModelNotServed(f"{client.url} does not serve {model}.{hint}")
    if not model and len(models) > 1 and not first_of_several:
        raise SeveralModels(models)
    model = model or models[0]
    return Server(client, model, await _version(client), await probe_status(client), context=contexts[model])


async def _version(client: Client) -> str | None:
    with suppress(Refused):
        version = (await client.get_json("/version")).get("version")
        if isinstance(version, str):
            return version
    return None


async def _models(client: Client, named: str | None) -> dict[str, int | None]:
    """The name of each of the server's models, with its context if the server gives that."""
    try:
        listed = (await client.get_json("/v1/models")).get("data")
    except Refused as refusal:
        if named and refusal.status in (404, 405):  # a proxy may pass on chat requests only
            return {named: None}
        raise
    entries = listed if isinstance(listed, list) else []
    models = {}
    for entry in entries:
        if isinstance(entry, dict) and "id" in entry:
            context = entry.get("max_model_len")
            models[str(entry["id"])] = context if isinstance(context, int) and context > 1 else None
    if not models:
        raise EngineError(f"{client.url} lists no model. Check that it is a vLLM server.")
    return models
