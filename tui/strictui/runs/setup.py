"""A run's set-up: what it ran, how, and on which server. It is stored as one flat JSON object."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import UNSET, UnsetType, field
from msgspec.structs import replace

from strictui import __version__
from strictui.api.probe import server_figures
from strictui.engine import parsers
from strictui.engine.profile import flag_text
from strictui.model.case import CaseSettings, Thinking
from strictui.model.tools import Tool, tools_from
from strictui.probe.policy import ToolLevel, is_pattern
from strictui.session.server import Server, Strictness
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.secrets import Secrets
from strictui.util.tables import Section
from strictui.util.text import one_line

DEFAULT_LANES = ("loose", "strict")
PLUGIN_LEVELS: tuple[ToolLevel, ...] = ("guarded", "typed")
DEFAULT_CONCURRENCY = 8
Differences = dict[str, tuple[Any, Any]]  # for each key of two set-ups that differs, its two values


class SuiteInfo(Record, frozen=True):
    """Which suite a run ran. The digest shows whether it has changed since."""

    name: str = field(name="suite")
    source: str  # as `bench` takes it
    digest: str = field(name="suite_hash")
    untried: dict[str, str] | UnsetType = UNSET  # for each tool for which a trial could make no case, why


class Plan(Record, frozen=True):
    """All that decides a benchmark's requests. It is stored, so that a resumed run goes on alike."""

    lanes: list[str] = field(default_factory=lambda: list(DEFAULT_LANES))
    concurrency: int = DEFAULT_CONCURRENCY
    limit: int | None = None
    xray: bool = False
    noise: bool = False  # ask the loose lane twice
    temperature: float | None = None
    own_sampling: bool = False
    max_tokens: int | None = None
    thinking: Thinking | None = None  # None leaves it to each request
    tools: list[Json] = []  # in place of the suite's tools of the same names
    lane_settings: CaseSettings = field(name="meta", default_factory=CaseSettings)
    # The user did not choose the lanes, so a server may lack those that need the plugin.
    may_lack_lanes: bool | UnsetType = field(name="typed_if_possible", default=UNSET)

    @property
    def required_lanes(self) -> list[str]:
        """Those without which the run does not begin."""
        return [lane for lane in self.lanes if not (lane in PLUGIN_LEVELS and self.may_lack_lanes)]

    def replaced_tools(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in tools_from(self.tools, "the tools")} if self.tools else {}


class PolicyInfo(Record, frozen=True):
    """The rules of the policy that a server applied."""

    default: ToolLevel | None
    tools: dict[str, ToolLevel]


class ServerInfo(Record, frozen=True):
    """What a server told of itself. None stands for what one without the probe does not tell."""

    model: str
    revision: str | None = None
    vllm: str | None = None
    xgrammar: str | None = None
    flags: Json = {}
    gpus: list[str | None] | None = None  # their names
    strictui: str | None = None
    # These are left out where there is none, as they are in the runs of earlier releases.
    policy: PolicyInfo | UnsetType = UNSET
    locked: bool | UnsetType = UNSET
    strict_lane: Strictness | UnsetType = UNSET  # what the proof found, where no probe tells whether a mask ran
    guard_obstacle: str | UnsetType = UNSET  # why its probe cannot run the guarded level


class FailedLaunch(Record, frozen=True):
    """Stands for the server in a sweep's row that never had one."""

    model: str
    cause: str


class SweepRow(Record, frozen=True):
    """A run's place in a sweep."""

    sweep: str
    profile: str
    varied: Json  # the flags that were varied, with this row's values
    strict: str | UnsetType = UNSET  # what the proof found, once the server was up


@dataclass(frozen=True)
class BenchSetup:
    """The set-up of a suite's run."""

    suite: SuiteInfo
    plan: Plan
    server: ServerInfo | FailedLaunch
    sweep: SweepRow | None = None

    @property
    def tool_parser(self) -> str | None:
        """The server's tool parser, if that is known."""
        return parsers.named_in(self.server.flags) if isinstance(self.server, ServerInfo) else None

    @property
    def can_guard(self) -> bool:
        """Whether the server could run the guarded level, or has the probe and so can once it is started again."""
        server = self.server
        if not isinstance(server, ServerInfo):
            return False
        has_probe = server.strict_lane is UNSET and (server.xgrammar is not None or server.gpus is not None)
        return has_probe and server.guard_obstacle is UNSET

    @staticmethod
    def from_json(data: Json) -> "BenchSetup":
        return BenchSetup(
            SuiteInfo.from_json(data),
            Plan.from_json(data),
            FailedLaunch.from_json(data) if "cause" in data else ServerInfo.from_json(data),
            SweepRow.from_json(data) if "sweep" in data else None,
        )

    def to_json(self) -> Json:
        sweep = self.sweep.to_json() if self.sweep else {}
        return self.suite.to_json() | self.plan.to_json() | self.server.to_json() | sweep


class TextsInfo(Record, frozen=True):
    """Which texts an extraction read, and what it looked for in them."""

    name: str = field(name="suite")
    digest: str = field(name="suite_hash")
    schema: Json  # of one record


class TaskSetup(Record, frozen=True):
    """All that decides an extraction's answer, beside its text. A task's id is a hash of these, in this order."""

    model: str
    revision: str | None
    max_tokens: int
    prompt_version: int
    schema_version: str
    thinking: Literal["on"] | UnsetType = UNSET  # left out when it is off, so that such a task keeps its id


@dataclass(frozen=True)
class ExtractionSetup:
    """The set-up of an extraction."""

    texts: TextsInfo
    server: ServerInfo
    task: TaskSetup

    @staticmethod
    def from_json(data: Json) -> "ExtractionSetup":
        return ExtractionSetup(TextsInfo.from_json(data), ServerInfo.from_json(data), TaskSetup.from_json(data))

    def to_json(self) -> Json:
        return self.texts.to_json() | self.server.to_json() | self.task.to_json()


Setup = BenchSetup | ExtractionSetup


async def describe_server(server: Server) -> ServerInfo:
    figures = await server_figures(server.client) if server.probe else None
    if figures:
        server.update_policy(figures.policy, figures.policy_fault)
    gpus = None
    if figures and figures.machine:
        gpus = [gpu.name for gpu in figures.machine.gpus if gpu.visible]
    strict_lane = UNSET if server.probe else server.proof.strict_lane
    return replace(_software(server), gpus=gpus, strictui=__version__, strict_lane=strict_lane)


def _software(server: Server) -> ServerInfo:
    probe = server.probe
    flags = server.launch_flags | (probe.flags if probe else {})
    policy = server.policy_in_force
    return ServerInfo(
        model=server.model,
        revision=probe.revision if probe else None,
        vllm=server.version,
        xgrammar=probe.xgrammar if probe else None,
        flags={name: value for name, value in Secrets.of(flags).public_flags(flags).items() if name != "port"},
        policy=PolicyInfo(policy.default, policy.tools) if policy else UNSET,
        locked=True if server.locked_lanes else UNSET,
    )


def refuse_other_server(run_name: str, began_on: ServerInfo | FailedLaunch, server: Server) -> None:
    """A run that went on with another model, release or flags would mix two answers in one score."""
    for key, (then, now) in _differences(began_on.to_json(), _software(server).to_json()).items():
        if then is not None and now is not None:
            raise _other_server(run_name, key, then, now)


def refuse_other_policy(run_name: str, began_on: ServerInfo | FailedLaunch, server: Server) -> None:
    """As `refuse_other_server`, for a run that offers tools. A rule that only one side has is a difference too."""
    for key, (then, now) in _differences(began_on.to_json(), _software(server).to_json()).items():
        if key.startswith("policy."):
            raise _other_server(run_name, key, then or "unset", now or "it unset")


def _other_server(run_name: str, key: str, then: Any, now: Any) -> InputError:
    return InputError(
        f"{run_name} began with {key} {flag_text(then)}, and this server has {flag_text(now)}. "
        "Use the server as it was, or start a new run."
    )


def setup_differences(first: Setup, second: Setup) -> Differences:
    return _differences(first.to_json(), second.to_json())


def _differences(first: Json, second: Json) -> Differences:
    old = _rows(first)
    new = _rows(second)
    return {key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)}


def _rows(setup: Json) -> Json:
    """A set-up as people read it: a row for each flag and rule, and none for what another row stands for."""
    flags = {f"--{name}": value for name, value in setup.get("flags", {}).items()}
    left_out = ("flags", "policy", "varied", "source", "schema", "untried", "typed_if_possible")
    rows = {key: value for key, value in setup.items() if key not in left_out} | flags
    if "policy" in setup:
        rows |= _policy_rows(PolicyInfo.from_json(setup["policy"]))
    return rows


def _policy_rows(policy: PolicyInfo) -> Json:
    rows: Json = {"policy.default": policy.default}
    rows |= {f"policy.tools.{name}": level for name, level in policy.tools.items()}
    patterns = [name for name in policy.tools if is_pattern(name)]
    if len(patterns) > 1:  # the first that fits a tool wins
        rows["policy.patterns"] = patterns
    return rows


def _cell(key: str, value: Any) -> str:
    if key == "suite_hash" and value:
        return str(value)[:12]
    if isinstance(value, list) and value and all(isinstance(name, str) for name in value):
        value = ", ".join(f"{times} × {name}" if times > 1 else name for name, times in Counter(value).items())
    return one_line(flag_text(value), 100) or "n/a"


def differences_section(differences: Differences, run_names: list[str]) -> Section:
    rows = [[key, _cell(key, before), _cell(key, after)] for key, (before, after) in differences.items()]
    return Section("Set-up", ["", *run_names], rows, "" if rows else "Nothing differs.")


def setup_section(setup: Setup, note: str = "") -> Section:
    """What was set. The GPUs always have a row, since having none differs from not knowing."""
    everything = _rows(setup.to_json())
    shown = {key: value for key, value in everything.items() if value not in ({}, [], False, None)}
    gpus = everything.get("gpus")
    shown["gpus"] = "none" if gpus == [] else gpus
    return Section("Set-up", ["", "value"], [[key, _cell(key, value)] for key, value in shown.items()], note)
