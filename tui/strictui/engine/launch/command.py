"""The exact command and environment that a profile becomes, on this machine's GPUs as they are now."""

import math
import os
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from strictui.engine import hardware
from strictui.engine.hardware import SHARE_FLAG
from strictui.engine.install.environments import Engine
from strictui.engine.profiles.config_file import config_text
from strictui.engine.profiles.profile import KEY_FLAGS, REPEATED_FLAGS, Profile, as_list, flag_text, key_variable
from strictui.model.machine import GB, Gpu, Machine
from strictui.probe.protocol import POLICY_VARIABLE
from strictui.util.files import write_text
from strictui.util.jsondata import Json, same
from strictui.util.secrets import HIDDEN, SHORTEST_KEY, Secrets

DEFAULT_PORT = 8000
_DEFAULT_FLAGS: Json = {
    "host": "127.0.0.1",
    "enable-auto-tool-choice": True,
    "tool-strict-level": "parameter",
    "structured-outputs-config": {"backend": "xgrammar"},  # the only backend that compiles tool tags
    "allowed-origins": [],  # or any web page could use the server
}
_CPU_FLAGS: Json = {"max-model-len": 4096, "enforce-eager": True}
_SMALL_MODEL_GB = 8
# Variables that keep their value where the user has set one.
CPU_TUNING = {"VLLM_CPU_KVCACHE_SPACE": "2", "VLLM_CPU_OMP_THREADS_BIND": "nobind"}
GPU_TUNING = {"VLLM_USE_FLASHINFER_SAMPLER": "0"}  # with any nvcc, however old, vLLM would compile it as it starts
THREADS_VARIABLE = "OMP_NUM_THREADS"
_LOOPBACK_FOR_WILDCARD = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_JSON_LISTS = ("allowed-origins", "allowed-methods", "allowed-headers")  # the others take one word an item
# These have no --no- form.
_PLAIN_SWITCHES = (
    "headless",
    "grpc",
    "disable-log-stats",
    "aggregate-engine-logging",
    "data-parallel-multi-port-external-lb",
)

# vLLM's own 256 or more take memory for graphs and sampling, which a smaller GPU needs for its cache.
_FEW_SEQUENCES = 64
_ROOMY = 64 * GB


@dataclass(frozen=True)
class Command:
    """A command line that starts vLLM, and the variables that it adds to the environment.

    It may hold keys. Whatever is shown, copied or stored comes from `public`.
    """

    program: list[str]
    model: str
    flags: Json
    env: dict[str, str]
    share_is_computed: bool = False  # its gpu-memory-utilization comes from the memory that was free
    engine: Engine | None = None  # that runs it, where that is known

    @property
    def steady_flags(self) -> Json:
        """The flags that two launches of one profile have in common, by which servers and runs are compared."""
        return {name: value for name, value in self.flags.items() if name != SHARE_FLAG or not self.share_is_computed}

    @property
    def bearing_flags(self) -> Json:
        """Its flags without its address and its keys, which have no bearing on a figure or an answer."""
        return {name: value for name, value in self.flags.items() if name not in ("host", "port", "api-key")}

    @property
    def argv(self) -> list[str]:
        words = [*self.program, self.model]
        for name, value in self.flags.items():
            words += flag_words(name, value)
        return words

    @property
    def full_env(self) -> dict[str, str]:
        """The user's environment, with this command's variables laid over it."""
        return {**os.environ, **self.env}

    @property
    def secrets(self) -> Secrets:
        return Secrets.of({"model": self.model}, self.flags, self.env)

    @property
    def public(self) -> "Command":
        """A copy with each key hidden, and the value of each variable that is not known to be harmless."""
        secrets = self.secrets
        return replace(
            self,
            model=secrets.public_value("model", self.model),
            flags=secrets.public_flags(self.flags),
            env=secrets.public_variables(self.env),
        )

    @property
    def to_paste(self) -> "Command":
        """The public form without a list of API keys, in whose place a server would accept the word that hides it."""
        public = self.public
        return replace(public, flags={name: value for name, value in public.flags.items() if not key_variable(name)})

    @property
    def withheld(self) -> Secrets:
        """All that `public` hides, for taking it out of what the engine writes."""
        public = self.public
        values = [value for name, value in self.env.items() if public.env[name] != value and len(value) >= SHORTEST_KEY]
        return Secrets([*self.secrets.keys, *values])

    @property
    def flags_with_keys(self) -> Json:
        public = self.public
        return {name: value for name, value in self.flags.items() if public.flags[name] != value}

    @property
    def key(self) -> str | None:
        """The key that this server will ask for. vLLM inherits the variable, and it is sent to no other."""
        return self.full_env.get(KEY_FLAGS["api-key"])

    @property
    def url(self) -> str:
        """The address at which this machine reaches the server."""
        host = str(self.flags["host"])
        host = _LOOPBACK_FOR_WILDCARD.get(host, host)
        if ":" in host:  # IPv6
            host = f"[{host}]"
        return f"http://{host}:{self.flags['port']}"

    def following(self, policy_file: Path) -> "Command":
        """A copy whose probe follows a policy's file. Plain vLLM, with no probe, would ignore it."""
        return replace(self, env=self.env | {POLICY_VARIABLE: str(policy_file.absolute())})

    def shell_line(self) -> str:
        """The public form, as one line for a shell."""
        public = self.to_paste
        return " ".join([*public.assignments(), shlex.join(public.argv)])

    def assignments(self) -> list[str]:
        """Its variables, for a shell. One that is hidden is demanded of that shell."""
        return [
            f'{name}="${{{name}:?}}"' if value == HIDDEN else f"{name}={shlex.quote(value)}"
            for name, value in self.env.items()
        ]

    def argv_without_keys(self, private_folder: Path) -> list[str]:
        """Anyone on the machine can read a command line, so a flag that holds a key is written to a --config file."""
        with_keys = self.flags_with_keys
        if not with_keys:
            return self.argv
        path = private_folder / "flags.yaml"
        write_text(path, config_text({name: _config_value(name, value) for name, value in with_keys.items()}))
        others = {name: value for name, value in self.flags.items() if name not in with_keys}
        return replace(self, flags=others | {"config": str(path)}).argv

    def config_file(self) -> str:
        """The public form, as a --config file. A comment names what such a file cannot hold."""
        public = self.public
        repeated = [name for name in REPEATED_FLAGS if len(as_list(self.flags.get(name))) > 1]
        left_out = [*self.flags_with_keys, *repeated]
        flags = {name: _config_value(name, value) for name, value in public.flags.items() if name not in left_out}
        comments = [f"# Set these variables yourself: {', '.join(self.env)}\n"]
        if left_out:
            comments.append(f"# Give these flags yourself: {', '.join(left_out)}\n")
        return "".join(comments) + config_text({"model": public.model, **flags})

    def differences_from(self, running: "Command") -> list[str]:
        """A line for each setting in which this command differs from a running one. The port does not count."""
        old = running._comparable_settings()
        new = self._comparable_settings()
        shown_old = running.public._comparable_settings()
        shown_new = self.public._comparable_settings()
        differences = []
        for name in old | new:
            if not same(old.get(name), new.get(name)):
                before = flag_text(shown_old.get(name)) or "unset"
                after = flag_text(shown_new.get(name)) or "unset"
                differences.append(f"{name}: {before} → {after}")
        return differences

    def _comparable_settings(self) -> Json:
        return {"model": self.model, **self.steady_flags, **self.env, "port": None}


@dataclass(frozen=True)
class Placement:
    """Defaults for one launch. The profile's own flags and variables win over them."""

    flags: Json = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)


def build_command(
    profile: Profile, engine: Engine | None, *, cpu: bool, port: int | None = None, placement: Placement | None = None
) -> Command:
    """The command that serves a profile. Without an engine, it is the portable `vllm serve` form."""
    placement = placement or Placement()
    merged = _default_flags(profile, cpu) | placement.flags | profile.flags
    flags = {name: value for name, value in merged.items() if value is not None}
    flags["host"] = flags.get("host") or _DEFAULT_FLAGS["host"]  # unset, vLLM would listen everywhere
    flags["port"] = port or flags.get("port") or DEFAULT_PORT
    if isinstance(flags.get("chat-template"), str):
        flags["chat-template"] = os.path.expanduser(flags["chat-template"])

    env = _default_env(cpu) | placement.env | profile.env
    for name in list(flags):
        if variable := key_variable(name):
            keys = [flag_text(key) for key in as_list(flags.pop(name)) if key and key is not True]
            if keys:
                env[variable] = keys[0]
            if keys[1:] and variable == KEY_FLAGS["api-key"]:  # the variable holds only one
                flags["api-key"] = keys
    share_is_computed = SHARE_FLAG in placement.flags and SHARE_FLAG not in profile.flags
    return Command(_program(engine), os.path.expanduser(profile.model), flags, env, share_is_computed, engine)


def _default_flags(profile: Profile, cpu: bool) -> Json:
    flags = dict(_DEFAULT_FLAGS)
    if not profile.flags.get("tool-call-parser"):
        del flags["enable-auto-tool-choice"]
    if profile.flags.get("tool-call-parser") == "mistral":
        # Only under auto does its grammar reach guidance. xgrammar takes it too, but then lets any call through.
        flags["structured-outputs-config"] = {"backend": "auto"}
    if cpu:
        flags |= _CPU_FLAGS
        if profile.memory_gb and profile.memory_gb <= _SMALL_MODEL_GB:
            # Most CPUs run bfloat16 no faster, and float32 gives the same answers on all of them.
            flags["dtype"] = "float32"
    return flags


def _default_env(cpu: bool) -> dict[str, str]:
    env = {"VLLM_NO_USAGE_STATS": "1"}
    if cpu:
        env |= _cpu_tuning()
        env["VLLM_HOST_IP"] = "127.0.0.1"
    else:
        env["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"  # NVML's order, so that GPU numbers agree
        env |= {name: os.environ.get(name, value) for name, value in GPU_TUNING.items()}
    return env


def _cpu_tuning() -> dict[str, str]:
    """The cache size and the threads of a CPU engine. A variable that the user has set keeps its value."""
    cores = (os.cpu_count() or 2) // 2
    # One core is left for the API and the scheduler: threads that share a core with them stall badly.
    threads = max(1, cores - 1)
    defaults = CPU_TUNING | {THREADS_VARIABLE: str(threads)}
    return {name: os.environ.get(name, value) for name, value in defaults.items()}


def _program(engine: Engine | None) -> list[str]:
    """The words that come before the model."""
    if engine is None:
        return ["vllm", "serve"]
    if engine.package == "vllm-cpu":  # its `vllm` command looks for a package of that name, and fails
        return [engine.python, "-m", "vllm.entrypoints.openai.api_server", "--model"]
    return [engine.python, "-m", "vllm.entrypoints.cli.main", "serve"]


def flag_words(name: str, value: Any) -> list[str]:
    """One flag as the words of a command line."""
    if value is True:
        return [f"--{name}"]
    if value is False:
        has_no_negative = name in _PLAIN_SWITCHES or name.startswith("no-")
        return [] if has_no_negative else [f"--no-{name}"]
    if isinstance(value, list) and name in REPEATED_FLAGS:
        return [word for item in value for word in flag_words(name, flag_text(item))]
    if isinstance(value, list) and name not in _JSON_LISTS:
        return [f"--{name}", *map(flag_text, value)]
    text = flag_text(value)
    if text.startswith("-"):  # as a word of its own, it would be read as a flag
        return [f"--{name}={text}"]
    return [f"--{name}", text]


def _config_value(name: str, value: Any) -> Any:
    """A flag's value for a --config file, where vLLM makes a word of each item of a list."""
    if isinstance(value, list):
        return flag_text(value) if name in _JSON_LISTS else [flag_text(item) for item in value]
    return value


def place_anywhere(profile: Profile) -> Placement:
    """The part of a placement that suits any GPU."""
    if hardware.spans_machines(profile):  # a cluster's other GPUs cannot be seen from here
        return Placement()
    return Placement({"max-model-len": "auto"})


def place(profile: Profile, machine: Machine, fits: bool | None) -> Placement:
    """Sends a launch to the GPUs that its fit was judged on, and sizes it for them."""
    gpus = hardware.chosen_gpus(profile, machine)
    flags = place_anywhere(profile).flags
    if not gpus or not flags:
        return Placement()
    if any((hardware.memory_to_give(gpu) or 0) < _ROOMY for gpu in gpus):
        flags["max-num-seqs"] = _FEW_SEQUENCES
    # Of a profile that does not fit the user is warned, and a cap would only make it sure to fail.
    if fits is not False and (share := _share_that_leaves_room(profile, gpus)):
        flags[hardware.SHARE_FLAG] = share
    env = {}
    if hardware.leaves_gpus_open(profile) and len(gpus) < len(hardware.usable_gpus(profile, machine)):
        env[hardware.VISIBLE_DEVICES] = ",".join(map(hardware.device_id, gpus))
    return Placement(flags, env)


def _share_that_leaves_room(profile: Profile, gpus: list[Gpu]) -> float | None:
    """A value for gpu-memory-utilization where something else uses a GPU. Unset, vLLM takes all but 1 GiB."""
    if not any(map(hardware.room_for_others, gpus)) or profile.flags.get("kv-cache-memory-bytes"):
        return None
    shares = []
    for gpu in gpus:
        size = hardware.memory_to_give(gpu)
        if size is None or not gpu.memory_total:
            return None
        shares.append((size - hardware.OUTSIDE_SHARE) / gpu.memory_total)
    share = math.floor(min(shares) * 1000) / 1000
    return share if share > 0 else None
