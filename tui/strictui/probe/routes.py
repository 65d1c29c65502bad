"""The probe's HTTP routes. They stand under /v1, so vLLM's own API key check guards them."""

import asyncio
import logging
from importlib import metadata
from pathlib import Path
from typing import Any

from . import channel, figures, xray
from .machine import MachineReader
from .protocol import ROUTES, ROUTES_PLUGIN, VERSION, XRAY_PREFIX

# The flags that bear on a result. A list of all would risk serving a key.
_REPORTED_FLAGS = (
    "tool_call_parser",
    "reasoning_parser",
    "tool_strict_level",
    "enable_auto_tool_choice",
    "dtype",
    "quantization",
    "kv_cache_dtype",
    "max_model_len",
    "max_num_seqs",
    "enforce_eager",
    "speculative_config",
    "tensor_parallel_size",
    "pipeline_parallel_size",
    "data_parallel_size",
    "enable_prefix_caching",
)


class Routes:
    name = ROUTES_PLUGIN
    required_tasks = None

    def __init__(self) -> None:
        self._engine: Any = None
        self._facts: dict[str, Any] = {"flags": {}, "xgrammar": None, "revision": None}
        self._machine: MachineReader | None = None

    def attach_router(self, app: Any) -> None:
        try:
            app.get(f"{ROUTES}/status")(self.status)
            app.get(f"{ROUTES}/meters")(self.meters)
            app.get(f"{ROUTES}/requests/{{reply_id}}")(self.request)
        except Exception:
            logging.getLogger(__name__).exception("The strictui probe could not add its routes")

    async def init_state(self, engine_client: Any, state: Any, args: Any) -> None:
        self._engine = engine_client
        try:
            self._machine = MachineReader("vllm.third_party.pynvml")
            values = {name.replace("_", "-"): getattr(args, name, None) for name in _REPORTED_FLAGS}
            self._facts["flags"] = {name: value for name, value in values.items() if value is not None}
            self._facts["xgrammar"] = metadata.version("xgrammar")
            self._facts["revision"] = _revision(engine_client.model_config)
        except Exception as error:
            logging.getLogger(__name__).warning("The strictui probe could not read the set-up: %s", error)

    async def status(self) -> dict[str, Any]:
        return {
            "version": VERSION,
            "unavailable": figures.unavailable(await channel.ask_all()),
            **self._facts,
        }

    async def meters(self) -> dict[str, Any]:
        machine = await asyncio.to_thread(self._machine.read) if self._machine else None
        return {"mask": figures.for_server(await channel.ask_all()), "machine": machine}

    async def request(self, reply_id: str) -> dict[str, Any]:
        answers = await channel.ask_all(reply_id)
        found = figures.for_request(answers)
        return found | {"xray": await self._xray(answers, found) if XRAY_PREFIX in reply_id else None}

    async def _xray(self, answers: figures.Answers, found: dict[str, Any]) -> dict[str, Any]:
        faults = [found["unavailable"].get(hook) for hook in ("xray", "compile", "accept", "apply")]
        if self._facts["flags"].get("speculative-config"):
            return xray.unavailable("speculative decoding gives several rows a step")
        if found["masked"] is False:
            return xray.unavailable("no mask ran")
        if any(faults):
            return xray.unavailable(next(filter(None, faults)))
        try:
            tokenizer = self._engine.renderer.tokenizer

            def decode(ids: list[int]) -> str:
                return str(tokenizer.decode(ids, skip_special_tokens=False))

            return await asyncio.to_thread(xray.describe, *figures.xray_inputs(answers), decode)
        except Exception as error:
            return xray.unavailable(f"the tokens could not be read ({type(error).__name__}: {error})")


def _revision(model: Any) -> str | None:
    """The commit that the weights came from: the name of their folder in the Hub cache."""
    if Path(model.model).exists():
        return None
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(model.model, "config.json", revision=model.revision)
    return Path(config).parent.name if isinstance(config, str) else model.revision
