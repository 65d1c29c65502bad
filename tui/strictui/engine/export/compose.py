"""The Compose file of an export, for vLLM's official GPU image."""

import ipaddress
import sys

import yaml

from strictui.engine.export.launchers import CONTAINER_CACHE, ENTRY_SCRIPT
from strictui.engine.export.plan import POLICY_FILE, ExportPlan
from strictui.engine.export.settings import FOLDER, Requirement, pieces
from strictui.engine.install.installer import GPU_VERSION
from strictui.engine.launch.command import flag_words
from strictui.engine.profiles.profile import KEY_FLAGS
from strictui.probe import protocol
from strictui.util.errors import InputError

COMPOSE_FILE = "compose.yaml"
IMAGE = f"vllm/vllm-openai:v{GPU_VERSION}"
_INSIDE = "/srv/export"

_TEXT = """\
# Start it with `docker compose up -d`. See README.md.
name: {name}
services:
  vllm:
    image: {image}
    entrypoint: [/bin/sh, {inside}/{entry_script}, vllm, serve]
    command:
{command}
    environment:
{environment}
    ports:
      - {ports}
    volumes:
      # The whole folder is mounted, since a mounted file would not follow an editor that replaces it.
      - .:{inside}:ro
      - ${{HF_CACHE:-huggingface}}:{cache}/huggingface
      - compiled:{cache}/vllm{mounts}
    ipc: host # vLLM's processes share memory
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
volumes:
  huggingface:
  compiled:
"""
_MOUNT = """
      - type: bind
        source: {source}
        target: {target}
        read_only: true
        bind:
          create_host_path: false"""


def compose_file(plan: ExportPlan) -> str:
    settings = plan.settings
    # The container's own loopback cannot be published.
    flags = settings.gpu.flags | {"host": "0.0.0.0"}
    words = [settings.model]
    for name, value in flags.items():
        words += flag_words(name, value)
    paths = [each for each in settings.required if each.kind == "path"]
    inside = {FOLDER: _INSIDE} | {each.variable: f"/mnt/{each.variable.lower()}{each.suffix}" for each in paths}
    return _TEXT.format(
        name=plan.name,
        image=IMAGE,
        inside=_INSIDE,
        entry_script=ENTRY_SCRIPT,
        cache=CONTAINER_CACHE,
        command="\n".join(f"      - {_literal(word, inside)}" for word in words),
        environment="\n".join(f"      {line}" for line in _environment(plan, inside)),
        ports=_quoted(f"{_published_on(str(settings.gpu.flags['host']))}:{flags['port']}:{flags['port']}"),
        mounts="".join(_MOUNT.format(source=_demanded(each), target=inside[each.variable]) for each in paths),
    )


def _environment(plan: ExportPlan, inside: dict[str, str]) -> list[str]:
    settings = plan.settings
    env = settings.gpu.env | settings.gpu.tuning | settings.env
    env[protocol.POLICY_VARIABLE] = f"{_INSIDE}/{POLICY_FILE}"
    env[protocol.LOCK_VARIABLE] = str(int(plan.locked))
    values = {name: _literal(value, inside) for name, value in env.items()}
    values |= dict.fromkeys(KEY_FLAGS.values(), "# passed on, if it is set")
    values |= {each.variable: _demanded(each) for each in settings.required if each.kind != "path"}
    return [f"{_quoted(name)}: {value}" for name, value in values.items()]


def _published_on(host: str) -> str:
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError as error:
        raise InputError("Compose publishes a port on an IP address. Give one with --set host=ADDRESS.") from error
    return f"[{address}]" if address.version == 6 else str(address)


def _demanded(required: Requirement) -> str:
    return _quoted(f"${{{required.variable}:?{required.demand}}}")


def _literal(text: str, inside: dict[str, str]) -> str:
    """A setting's text, with nothing for Compose to expand. `inside` has the container's path for each variable."""
    whole = "".join(plain + (inside[variable] if variable else "") for plain, variable in pieces(text))
    return _quoted(whole.replace("$", "$$"))


def _quoted(text: str) -> str:
    """Text on one line, which no reader of YAML takes for a number or a switch."""
    return yaml.safe_dump(text, default_style='"', width=sys.maxsize).rstrip("\n")
