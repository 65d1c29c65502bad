"""A run's set-up: what it ran, how, and on which server. It is stored as one flat JSON object."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import UNSET, UnsetType, field

from strictui.engine import parsers
from strictui.engine.profiles.profile import flag_text
from strictui.model.case import CaseSettings, Thinking
from strictui.model.levels import PolicyStatus
from strictui.model.tools import Tool, tools_from
from strictui.probe.policy import ToolLevel, is_pattern
from strictui.report.document import Section, Table
from strictui.report.words import policy_summary
from strictui.session.origin import Memory, PolicyInfo, ServerInfo, software_of
from strictui.session.server import Server
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.text import one_line

DEFAULT_LANES = ("loose", "strict")
PLUGIN_LEVELS: tuple[ToolLevel, ...] = ("guarded", "typed")
DEFAULT_CONCURRENCY = 8
UNSET_WORD = " unset"  # ends the phrase for a flag or a variable that was not given
# The probe leaves out a flag that has no value. These are those of its flags that vLLM gives none by default.
_TOLD_IF_SET = (
    "tool-call-parser", "reasoning-parser", "quantization", "speculative-config", "tool-server",
    "max-model-len", "max-num-seqs", "enable-prefix-caching",
)  # fmt: skip
_NOT_ROWS = (
    "flags", "policy", "varied", "source", "schema", "untried", "typed_if_possible", "launched", "pin", "left_out",
    "score",
)  # fmt: skip
_MAX_VALUE = 200  # characters, in a phrase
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
    """The set-up of a suite's run, or of a pin."""

    suite: SuiteInfo
    plan: Plan
    server: ServerInfo | FailedLaunch
    sweep: SweepRow | None = None
    pin: Memory | None = None  # only a pin has this: what its server held
    score: Json | None = None  # only a score has this. `ScoreMark` reads it, so that a newer one hides no run.

    @property
    def tool_parser(self) -> str | None:
        """The server's tool parser, if that is known."""
        return parsers.named_in(self.server.flags) if isinstance(self.server, ServerInfo) else None

    @property
    def can_guard(self) -> bool:
        """Whether the server could run the guarded level, or has the probe and so can once it is started again."""
        return isinstance(self.server, ServerInfo) and self.server.has_probe and self.server.guard_obstacle is UNSET

    @staticmethod
    def from_json(data: Json) -> "BenchSetup":
        return BenchSetup(
            SuiteInfo.from_json(data),
            Plan.from_json(data),
            FailedLaunch.from_json(data) if "cause" in data else ServerInfo.from_json(data),
            SweepRow.from_json(data) if "sweep" in data else None,
            Memory.from_json(data["pin"]) if "pin" in data else None,
            dict(data["score"]) if "score" in data else None,
        )

    def to_json(self) -> Json:
        sweep = self.sweep.to_json() if self.sweep else {}
        pin = {"pin": self.pin.to_json()} if self.pin else {}
        score = {} if self.score is None else {"score": self.score}
        return self.suite.to_json() | self.plan.to_json() | self.server.to_json() | sweep | pin | score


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


class LoadPlan(Record, frozen=True):
    """All that decides a load run's spells."""

    lanes: list[str]
    concurrency: list[int]  # rising
    seconds: float  # for which the first lane of a round begins requests that count
    rounds: int
    cases: int  # how many of the suite's it sends, again and again
    max_tokens: int | None = None
    thinking: Thinking | None = None
    left_out: dict[str, str] = {}  # for each of the usual lanes that the server cannot run, why

    @property
    def spells(self) -> int:
        return len(self.lanes) * len(self.concurrency) * self.rounds


@dataclass(frozen=True)
class LoadSetup:
    """The set-up of a load run."""

    suite: SuiteInfo
    plan: LoadPlan
    server: ServerInfo

    @staticmethod
    def from_json(data: Json) -> "LoadSetup":
        return LoadSetup(SuiteInfo.from_json(data), LoadPlan.from_json(data), ServerInfo.from_json(data))

    def to_json(self) -> Json:
        return self.suite.to_json() | self.plan.to_json() | self.server.to_json()


Setup = BenchSetup | ExtractionSetup | LoadSetup


def refuse_other_server(run_name: str, began_on: ServerInfo | FailedLaunch, server: Server) -> None:
    """A run that went on with another model, release or flags would mix two answers in one score."""
    for key, (then, now) in _differences(began_on.to_json(), software_of(server).to_json()).items():
        if then is not None and now is not None:
            raise _other_server(run_name, key, then, now)


def refuse_other_policy(run_name: str, began_on: ServerInfo | FailedLaunch, server: Server) -> None:
    """As `refuse_other_server`, for a run that offers tools. A rule that only one side has is a difference too."""
    for key, (then, now) in _differences(began_on.to_json(), software_of(server).to_json()).items():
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
    rows = {key: value for key, value in setup.items() if key not in _NOT_ROWS} | flags
    if launched := setup.get("launched"):
        rows |= {"profile": launched["profile"]} | {f"env.{name}": value for name, value in launched["env"].items()}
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


def known_differences(first: ServerInfo, other: ServerInfo) -> dict[str, str]:
    """For each setting that both servers tell and that differs, a phrase for `other`'s. The most telling is first."""
    differences = _differences(first.to_json(), other.to_json())
    keys = [key for key, values in differences.items() if any(value not in (None, "") for value in values)]
    differing = {"policy" if key.startswith("policy.") else key for key in keys}
    if "model" in differing:  # another model has another revision as a matter of course
        differing.discard("revision")
    known = [key for key in _settings(first, other) if key in differing and _tells(first, key) and _tells(other, key)]
    # Two models may differ only in their owners, and two policies only in their rules.
    return {key: _phrase(other, key, whole=_phrase(first, key) == _phrase(other, key)) for key in known}


def setting_phrases(server: ServerInfo) -> dict[str, str]:
    """A phrase for each setting that a server tells."""
    return {key: _phrase(server, key) for key in _settings(server) if _tells(server, key)}


def _settings(*servers: ServerInfo) -> list[str]:
    """The keys of what may bear on some servers' answers or speed."""
    keys = dict.fromkeys(key for server in servers for key in _rows(server.to_json()))
    given = [key for prefix in ("--", "env.") for key in keys if key.startswith(prefix) and key != "--host"]
    return ["model", *given, "policy", "gpus", "vllm", "xgrammar", "revision"]


def _tells(server: ServerInfo, key: str) -> bool:
    """Whether a setting's value, or that it has none, is known of a server."""
    if key.startswith("--"):
        name = key.removeprefix("--")
        return bool(server.launched) or name in server.flags or (server.has_probe and name in _TOLD_IF_SET)
    if key.startswith("env."):
        return bool(server.launched)
    return server.has_probe if key == "policy" else getattr(server, key) is not None


def _phrase(server: ServerInfo, key: str, *, whole: bool = False) -> str:
    """A setting in a few words, such as "max-model-len 8192". With `whole`, nothing of its value is left out."""
    value = _rows(server.to_json()).get(key)
    match key:
        case "model":
            return server.model if whole else server.short_model
        case "policy":
            return _policy_phrase(server.policy, whole=whole) if server.policy else "no policy"
        case "gpus":
            return _counted([(name or "GPU").removeprefix("NVIDIA ") for name in server.gpus or []]) or "CPU"
        case "vllm":
            return f"vLLM {value}"
        case "revision":
            return f"revision {str(value)[:12]}"
    name = key.removeprefix("--").removeprefix("env.")
    if isinstance(value, bool):
        return name if value else f"no-{name}"
    text = one_line(flag_text(value), _MAX_VALUE)
    return f"{name} {text}" if text else name + UNSET_WORD


def _policy_phrase(policy: PolicyInfo, *, whole: bool) -> str:
    rules = [f"{tool} {level}" for tool, level in policy.tools.items()]
    if policy.default:
        rules.append(f"default {policy.default}")
    return f"policy {', '.join(rules) if whole else policy_summary(PolicyStatus(policy.default, policy.tools))}"


def _counted(names: list[str]) -> str:
    return ", ".join(f"{times} × {name}" if times > 1 else name for name, times in Counter(names).items())


def _cell(key: str, value: Any) -> str:
    if key == "suite_hash" and value:
        return str(value)[:12]
    if isinstance(value, list) and value and all(isinstance(name, str) for name in value):
        value = _counted(value)
    return one_line(flag_text(value), 100) or "n/a"


def differences_section(differences: Differences, run_names: list[str]) -> Section:
    rows = [[key, _cell(key, before), _cell(key, after)] for key, (before, after) in differences.items()]
    return Section("Set-up", [Table(["", *run_names], rows)], "" if rows else "Nothing differs.")


def setup_section(setup: Setup, note: str = "") -> Section:
    """What was set. The GPUs always have a row, since having none differs from not knowing."""
    everything = _rows(setup.to_json())
    shown = {key: value for key, value in everything.items() if value not in ({}, [], False, None)}
    gpus = everything.get("gpus")
    shown["gpus"] = "none" if gpus == [] else gpus
    rows = [[key, _cell(key, value)] for key, value in shown.items()]
    return Section("Set-up", [Table(["", "value"], rows)], note)
