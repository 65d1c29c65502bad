"""What a run records of the server that it ran on."""

from collections import Counter
from contextlib import suppress
from typing import Any

from strictui import __version__
from strictui.engine.profile import flag_text
from strictui.probe.protocol import ROUTES
from strictui.session.server import Server
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json
from strictui.util.tables import Section
from strictui.util.text import one_line


async def describe_server(server: Server) -> Json:
    """None stands for what a server without the probe does not tell."""
    hardware = None
    with suppress(EngineError, LookupError, TypeError):
        machine = (await server.client.get_json(f"{ROUTES}/meters"))["machine"] if server.probe else {}
        hardware = [gpu["name"] for gpu in machine["gpus"] if gpu["visible"]]
    return _software(server) | {"gpus": hardware, "strictui": __version__}


def refuse_other_server(name: str, setup: Json, server: Server) -> None:
    """A run that went on with another model, release or flags would mix two answers in one score."""
    for key, (then, now) in setup_differences(setup, _software(server)).items():
        if then is not None and now is not None:
            raise InputError(
                f"{name} began with {key} {flag_text(then)}, and this server has {flag_text(now)}. "
                "Use the server as it was, or start a new run."
            )


def _software(server: Server) -> Json:
    probe = server.probe or {}
    return {
        "model": server.model,
        "revision": probe.get("revision"),
        "vllm": server.version,
        "xgrammar": probe.get("xgrammar"),
        "flags": {
            name: value for name, value in (server.launch_flags | probe.get("flags", {})).items() if name != "port"
        },
    }


def _flat(setup: Json) -> Json:
    flags = {f"--{name}": value for name, value in (setup.get("flags") or {}).items()}
    return {key: value for key, value in setup.items() if key not in ("flags", "varied", "source")} | flags


def setup_differences(first: Json, second: Json) -> Json:
    """For each thing that differs, its two values."""
    old, new = _flat(first), _flat(second)
    return {key: [old.get(key), new.get(key)] for key in old | new if old.get(key) != new.get(key)}


def _shown(key: str, value: Any) -> str:
    if key == "suite_hash" and value:
        return str(value)[:12]
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        value = ", ".join(f"{n} × {name}" if n > 1 else name for name, n in Counter(value).items())
    return one_line(flag_text(value), 100) or "n/a"


def setup_section(values: Json, headings: list[str]) -> Section:
    rows = [[key, *(_shown(key, value) for value in each)] for key, each in values.items()]
    return Section("Set-up", ["", *headings], rows, "" if rows else "Nothing differs.")


def own_setup_section(setup: Json) -> Section:
    shown = {key: [value] for key, value in _flat(setup).items() if value not in ({}, [], False, None)}
    return setup_section(
        shown | {"gpus": [setup.get("gpus") or (None if setup.get("gpus") is None else "none")]}, ["value"]
    )
