"""What was measured: the mask's cost for a request or a server, a reply's X-ray, and the meters' samples."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType, field

from strictui.model.calls import CallCounts
from strictui.model.findings import CallIndex, Pointer
from strictui.model.levels import GuardAttempt, GuardOutcome, HeldLevels, PolicyStatus
from strictui.model.machine import Machine
from strictui.util.records import Record

Count = Annotated[int, Meta(ge=0, le=2**53)]
Milliseconds = Annotated[float, Meta(ge=0, le=2**53)]
Probability = Annotated[float, Meta(ge=0, le=2)]  # rounding may take one just past 1


class MaskCost(Record, frozen=True, kw_only=True):
    """The time that the mask took for one request. The stages are left out where no mask ran."""

    steps: Count  # masks that were filled: none for a token of thought, and one for each draft token
    tokens: Count | UnsetType | None = UNSET  # that were generated; the first release's stored results lack them
    compile_ms: float | None = None
    compile_cached: bool | UnsetType = UNSET
    fill_us_p50: float | None = None
    fill_us_p99: float | UnsetType | None = UNSET
    fill_ms: float | UnsetType | None = UNSET
    accept_ms: float | UnsetType | None = UNSET
    apply_ms: float | UnsetType | None = UNSET
    total_ms: Milliseconds | None  # fill, accept and apply, without compile

    @property
    def generated_tokens(self) -> int:
        """What the time is spread over. It is 0 where no mask ran."""
        return self.tokens or self.steps


class TokenChoice(Record, frozen=True):
    """One of the tokens that the model could have written at a step, with its probability before the mask."""

    text: str
    probability: Probability = field(name="p")
    masked: bool
    chosen: bool


class XrayToken(Record, frozen=True):
    """One token of a reply. A forced one also names the finding that it led to, and that finding's place."""

    text: str
    forced: bool  # the mask removed the model's first choice
    removed: Probability  # of all the tokens that the mask removed, together
    choices: list[TokenChoice] = field(name="top")  # the model's first choice comes first
    finding: str | UnsetType | None = UNSET
    call: CallIndex | UnsetType | None = UNSET
    path: Pointer | UnsetType | None = UNSET


class Xray(Record, frozen=True):
    """For each token of a reply, what the model wanted and what the mask left."""

    tokens: list[XrayToken]
    unavailable: str | None  # why there are no tokens
    unlocated: str | UnsetType = field(name="untied", default=UNSET)  # why the tokens were not matched to arguments


class RequestFigures(Record, frozen=True):
    """What the probe knows of one request."""

    masked: bool | None = None
    mask: MaskCost | None = None
    unavailable: dict[str, str] = {}  # for each hook that gave no figure, why
    xray: Xray | None = None
    held: HeldLevels | None = None  # None unless the typed level or a policy made its grammar
    guard: GuardOutcome | None = None  # None unless it called a guarded tool
    attempts: list[GuardAttempt] = []  # where the guard stepped in


class StageCost(Record, frozen=True):
    """The time that fill, accept or apply took: for each recent token, and in all."""

    us_p50: float | None
    us_p99: float | None
    total_ms: float | None


class CompileCost(Record, frozen=True):
    """The time that compiling a grammar took."""

    last_ms: float | None


class CompileCosts(Record, frozen=True):
    """For a grammar that is new to the server, and for one that it has compiled before."""

    cold: CompileCost
    cached: CompileCost


class MaskMeter(Record, frozen=True, kw_only=True):
    """The mask's cost over all of a server's requests."""

    steps: int
    tokens: int
    fill: StageCost
    accept: StageCost
    apply: StageCost
    token_us_p50: float | None  # of the three stages together, for a generated token
    token_us_p99: float | None
    total_ms: float | None
    decode_ms: float  # wall time in which masked requests were decoding
    compile: CompileCosts
    compiling: int  # grammars that are being compiled now
    clock: str | None = None  # what timed apply: cuda_events or host
    unavailable: dict[str, str]


class ServerFigures(Record, frozen=True):
    """What the probe knows of its whole server."""

    mask: MaskMeter
    machine: Machine | None
    policy: PolicyStatus | None = None
    policy_fault: str | None = None  # why it failed to apply a policy to some request
    call_entries: int | None = None  # it changes whenever the counts of calls do. An earlier probe has none


class Sample(Record, frozen=True):
    """The machine, the mask and the server's own metrics, at one moment. None is "n/a", and never zero."""

    machine: Machine | None = None
    mask: MaskMeter | None = None
    mask_share: float | None = None  # of recent decode time
    no_probe_because: str | None = None
    tokens_per_second: float | None = None
    first_token_ms: float | None = None
    kv_cache: float | None = None
    running: float | None = None
    waiting: float | None = None
    no_metrics_because: str | None = None
    lost: bool = False
    policy: PolicyStatus | None = None  # known only where `mask` is, since the probe gives both
    policy_fault: str | None = None
    calls: CallCounts | None = None
    no_calls_because: str | None = None  # where the probe answers, and gives no counts

    @property
    def busy(self) -> bool:
        return bool(self.running or self.waiting or self.tokens_per_second)
