"""The flags and parsers of the installed engine, cached for each version."""

import asyncio
import json
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from strictui.engine.environments import Engine
from strictui.engine.process import SCRIPTS, run
from strictui.util.errors import EngineError, InputError
from strictui.util.files import write_text
from strictui.util.paths import data_dir

LISTING_SECONDS = 300
FIRST_FLAGS = (
    *("tool-strict-level", "tool-call-parser", "reasoning-parser", "structured-outputs-config"),
    *("speculative-config", "quantization", "kv-cache-dtype", "max-model-len", "gpu-memory-utilization"),
    *("tensor-parallel-size", "pipeline-parallel-size", "data-parallel-size"),
)


@dataclass(frozen=True)
class Flag:
    name: str
    aliases: list[str]
    kind: str  # switch, list, int, float or text
    choices: list[str]
    default: bool | int | float | str | None
    help: str


@dataclass(frozen=True)
class EngineFlags:
    flags: dict[str, Flag]
    tool_parsers: dict[str, bool | None]  # whether each has a structural tag, without which strict is nothing
    reasoning_parsers: list[str]

    def find(self, name: str) -> Flag | None:
        return self.flags.get(name) or next((flag for flag in self.flags.values() if name in flag.aliases), None)

    def choices(self, name: str) -> list[str]:
        parsers = {"tool-call-parser": sorted(self.tool_parsers), "reasoning-parser": self.reasoning_parsers}
        flag = self.find(name)
        return parsers.get(name) or (flag.choices if flag else [])


def parse_flags(text: str) -> EngineFlags:
    data = json.loads(text)
    flags = {entry["name"]: Flag(**entry) for entry in data["flags"] if entry["name"] != "help"}
    return EngineFlags(flags, data["tool_parsers"], data["reasoning_parsers"])


def cache_path(engine: Engine) -> Path:
    return data_dir() / "cache" / re.sub(r"[^\w.+-]", "_", f"flags-{engine.package}-{engine.version}.json")


def cached_flags(engine: Engine) -> EngineFlags | None:
    try:
        return parse_flags(cache_path(engine).read_text(encoding="utf-8"))
    except (OSError, ValueError, LookupError, TypeError):
        return None


async def load_flags(engine: Engine) -> EngineFlags:
    """The first time for a version, this imports vLLM in the engine's Python, which takes half a minute."""
    if flags := cached_flags(engine):
        return flags
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as listing:
        tail = [f"no answer in {LISTING_SECONDS} s"]
        with suppress(TimeoutError):
            async with asyncio.timeout(LISTING_SECONDS):
                _, tail = await run([engine.python, str(SCRIPTS / "list_flags.py"), listing.name])
        text = listing.read()
    try:
        flags = parse_flags(text)
    except ValueError as error:
        raise EngineError(f"vLLM {engine.version} did not list its flags: {''.join(tail[-1:])}") from error
    with suppress(InputError):  # a read-only data folder only costs the wait again
        write_text(cache_path(engine), text)
    return flags
