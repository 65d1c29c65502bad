"""The exact command and environment that a profile becomes."""

import os
import re
import shlex
from dataclasses import dataclass
from typing import Any

from strictui.engine.environments import Engine
from strictui.engine.profile import Profile, flag_text
from strictui.util.jsondata import Json, same
from strictui.util.text import HIDDEN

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
# Anyone on the machine can read a command line, so these flags travel in the environment.
SECRET_FLAGS = {"api-key": "VLLM_API_KEY", "hf-token": "HF_TOKEN"}
_SECRET_NAME = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)(_|$)")
_JSON_LISTS = ("allowed-origins", "allowed-methods", "allowed-headers")  # the others take one word an item
# These have no --no- form.
_PLAIN_SWITCHES = (
    "headless",
    "grpc",
    "disable-log-stats",
    "aggregate-engine-logging",
    "data-parallel-multi-port-external-lb",
)


@dataclass(frozen=True)
class Command:
    program: list[str]
    model: str
    flags: Json
    env: dict[str, str]

    @property
    def argv(self) -> list[str]:
        return [*self.program, self.model, *(word for pair in self.flags.items() for word in _words(*pair))]

    @property
    def secrets(self) -> list[str]:
        everything = {**os.environ, **self.env}
        return [value for name, value in everything.items() if is_secret(name) and len(value) > 3]

    @property
    def key(self) -> str | None:
        """The key that this server will ask for. vLLM inherits the variable, and it is sent to no other."""
        return {**os.environ, **self.env}.get(SECRET_FLAGS["api-key"])

    @property
    def shown_env(self) -> dict[str, str]:
        return {name: HIDDEN if is_secret(name) else value for name, value in self.env.items()}

    @property
    def url(self) -> str:
        host = str(self.flags["host"])
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.flags['port']}"

    def shell_line(self) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.env.items() if not is_secret(name)]
        return " ".join([*settings, shlex.join(self.argv)])

    def differences_from(self, running: "Command") -> list[str]:
        def settings(command: Command) -> Json:
            return {"model": command.model, **command.flags, **command.shown_env, "port": None}

        old, new = settings(running), settings(self)
        return [
            f"{name}: {flag_text(old.get(name)) or 'unset'} → {flag_text(new.get(name)) or 'unset'}"
            for name in old | new
            if not same(old.get(name), new.get(name))
        ]


def is_secret(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable.upper()))


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{name}"] if value else [] if name in _PLAIN_SWITCHES or name.startswith("no-") else [f"--no-{name}"]
    if isinstance(value, list) and name not in _JSON_LISTS:
        return [f"--{name}", *map(flag_text, value)]
    text = flag_text(value)
    return [f"--{name}={text}"] if text.startswith("-") else [f"--{name}", text]


def _cpu_environment() -> dict[str, str]:
    # One core is left for the API and the scheduler: threads that share a core with them stall badly.
    threads = max(1, (os.cpu_count() or 2) // 2 - 1)
    wanted = {
        "VLLM_CPU_KVCACHE_SPACE": "2",
        "VLLM_CPU_OMP_THREADS_BIND": "nobind",
        "OMP_NUM_THREADS": str(threads),
    }
    return {name: os.environ.get(name, value) for name, value in wanted.items()}


def build_command(profile: Profile, engine: Engine | None, *, cpu: bool, port: int | None = None) -> Command:
    """Without an engine, it is the portable `vllm serve` form."""
    defaults = dict(_DEFAULT_FLAGS)
    if not profile.flags.get("tool-call-parser"):
        del defaults["enable-auto-tool-choice"]
    env = {"VLLM_NO_USAGE_STATS": "1"}
    if cpu:
        # Most CPUs run bfloat16 no faster, and float32 gives the same answers on all of them.
        defaults |= _CPU_FLAGS | ({"dtype": "float32"} if (profile.memory_gb or 99) <= _SMALL_MODEL_GB else {})
        env |= _cpu_environment() | {"VLLM_HOST_IP": "127.0.0.1"}
    else:
        env["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"  # NVML's order, so that GPU numbers agree
    flags = {name: value for name, value in (defaults | profile.flags).items() if value is not None}
    flags["host"] = flags.get("host") or _DEFAULT_FLAGS["host"]  # unset, vLLM would listen everywhere
    flags["port"] = port or flags.get("port") or DEFAULT_PORT
    env |= profile.env
    for flag, variable in SECRET_FLAGS.items():
        secret = flags.pop(flag, None)
        if secret and secret is not True:
            env[variable] = flag_text(secret[0] if isinstance(secret, list) else secret)
    if isinstance(flags.get("chat-template"), str):
        flags["chat-template"] = os.path.expanduser(flags["chat-template"])
    if engine is None:
        program = ["vllm", "serve"]
    elif engine.package == "vllm-cpu":  # its `vllm` command looks for a package of that name, and fails
        program = [engine.python, "-m", "vllm.entrypoints.openai.api_server", "--model"]
    else:
        program = [engine.python, "-m", "vllm.entrypoints.cli.main", "serve"]
    return Command(program, os.path.expanduser(profile.model), flags, env)
