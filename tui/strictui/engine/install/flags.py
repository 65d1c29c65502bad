"""The flags and parsers of the installed engine, cached for each version."""

import asyncio
import json
import re
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from strictui.engine.install.environments import Engine
from strictui.engine.process import SCRIPTS, run
from strictui.util.errors import EngineError, InputError
from strictui.util.files import write_text
from strictui.util.paths import data_dir
from strictui.util.records import Record

LISTING_SECONDS = 300
# The flags that matter most, which a list of flags shows first.
FIRST_FLAGS = (
    "tool-strict-level",
    "tool-call-parser",
    "reasoning-parser",
    "structured-outputs-config",
    "speculative-config",
    "quantization",
    "kv-cache-dtype",
    "max-model-len",
    "gpu-memory-utilization",
    "tensor-parallel-size",
    "pipeline-parallel-size",
    "data-parallel-size",
)


class Flag(Record, frozen=True):
    """One flag of `vllm serve`. Its name and aliases have no leading dashes."""

    name: str
    aliases: list[str]
    kind: str  # switch, list, int, float or text
    choices: list[str]
    default: bool | int | float | str | None
    help: str


class _Listing(Record, frozen=True):
    """The JSON that scripts/list_flags.py writes."""

    flags: list[Flag]
    tool_parsers: dict[str, bool | None]
    reasoning_parsers: list[str]


@dataclass(frozen=True)
class EngineFlags:
    """The flags, by name, and the parsers that one version of vLLM has."""

    flags: dict[str, Flag]
    tool_parsers: dict[str, bool | None]  # whether each has a structural tag, without which strict does nothing
    reasoning_parsers: list[str]

    def find(self, name: str) -> Flag | None:
        """The flag that has this name or alias."""
        if name in self.flags:
            return self.flags[name]
        for flag in self.flags.values():
            if name in flag.aliases:
                return flag
        return None

    def choices(self, name: str) -> list[str]:
        """The values that a flag accepts, or an empty list if they are not limited."""
        if name == "tool-call-parser" and self.tool_parsers:
            return sorted(self.tool_parsers)
        if name == "reasoning-parser" and self.reasoning_parsers:
            return self.reasoning_parsers
        flag = self.find(name)
        return flag.choices if flag else []


def parse_flags(text: str) -> EngineFlags:
    """Reads what scripts/list_flags.py wrote. Raises ValueError for any other text."""
    listing = _Listing.from_json(json.loads(text))
    flags = {flag.name: flag for flag in listing.flags if flag.name != "help"}
    return EngineFlags(flags, listing.tool_parsers, listing.reasoning_parsers)


def cache_path(engine: Engine) -> Path:
    return data_dir() / "cache" / re.sub(r"[^\w.+-]", "_", f"flags-{engine.package}-{engine.version}.json")


def cached_flags(engine: Engine) -> EngineFlags | None:
    """The engine's flags if they have been listed before, and otherwise None."""
    try:
        return parse_flags(cache_path(engine).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None


async def load_flags(engine: Engine) -> EngineFlags:
    """The engine's flags, from the cache or from vLLM itself.

    The first time for a version, this imports vLLM in the engine's Python, which takes half a minute.
    """
    if flags := cached_flags(engine):
        return flags
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as listing:
        last_line = await _write_listing(engine, listing.name)
        text = listing.read()
    try:
        flags = parse_flags(text)
    except ValueError as error:
        raise EngineError(f"vLLM {engine.version} did not list its flags: {last_line}") from error
    with suppress(InputError):  # a read-only data folder only costs the wait again
        write_text(cache_path(engine), text)
    return flags


async def _write_listing(engine: Engine, destination: str) -> str:
    """Has the engine list its flags into a file. Returns its last line of output, which explains a failure."""
    try:
        async with asyncio.timeout(LISTING_SECONDS):
            _, tail = await run([engine.python, str(SCRIPTS / "list_flags.py"), destination])
    except TimeoutError:
        return f"no answer in {LISTING_SECONDS} s"
    return tail[-1] if tail else ""
