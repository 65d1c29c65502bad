"""The probe's HTTP routes. They stand under /v1, so vLLM's own API key check guards them."""

import asyncio
import logging
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from . import channel, figures, fitting, patching, xray
from .counting.book import Snapshot, added_up
from .counting.metrics import MetricsPage, ServerMetrics
from .deployment import deployment
from .machine import MachineReader
from .middleware import Guard
from .protocol import LEVELS, LOCKED_LEVELS, ROUTES, ROUTES_PLUGIN, VERSION, XRAY_PREFIX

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
    """The endpoint plugin. vLLM calls `attach_router` as it builds its app, and `init_state` once it has an engine.

    The handlers are annotated as returning plain dicts, since FastAPI checks and filters a reply by that annotation.
    """

    name = ROUTES_PLUGIN
    required_tasks = None

    def __init__(self) -> None:
        self._engine: Any = None
        self._flags: dict[str, Any] = {}
        self._xgrammar: str | None = None
        self._revision: str | None = None
        self._machine: MachineReader | None = None
        # A total must not fall because some process is slow to answer, or has ended. So its last word is kept.
        self._books: dict[int, Snapshot] = {}  # by the id of each process
        self._mask_seconds: dict[str, float] = {}

    def attach_router(self, app: Any) -> None:
        try:
            app.get(f"{ROUTES}/status")(self.status)
            app.get(f"{ROUTES}/meters")(self.meters)
            app.get(f"{ROUTES}/requests/{{reply_id}}")(self.request)
            app.get(f"{ROUTES}/calls")(self.calls)
            app.add_middleware(MetricsPage, read=self.metrics)
        except Exception:
            logging.getLogger(__name__).exception("The strictui probe could not add its routes")
        try:
            app.add_middleware(Guard)  # vLLM adds its own later, so the API key is checked before the guard runs
            patching.fitted.add("guard")
        except Exception as error:
            patching.report("guard", error)

    async def init_state(self, engine_client: Any, state: Any, args: Any) -> None:
        if not deployment.is_started:  # the hooks' plugin did not load
            deployment.start()
        fitting.require_hooks(parses_calls=bool(args.tool_call_parser and args.enable_auto_tool_choice))
        deployment.log_policy()
        channel.serve()
        self._engine = engine_client
        try:
            self._machine = MachineReader("vllm.third_party.pynvml")
            values = {name.replace("_", "-"): getattr(args, name, None) for name in _REPORTED_FLAGS}
            self._flags = {name: value for name, value in values.items() if value is not None}
            if getattr(args, "tool_server", None):
                self._flags["tool-server"] = True  # its address is nobody's business
            self._xgrammar = metadata.version("xgrammar")
            self._revision = _read_revision(engine_client.model_config)
        except Exception as error:
            logging.getLogger(__name__).warning("The strictui probe could not read the set-up: %s", error)

    async def status(self) -> dict[str, Any]:
        answers = await channel.ask_all()
        return {
            "version": VERSION,
            "unavailable": figures.unavailable(answers),
            "flags": self._flags,
            "xgrammar": self._xgrammar,
            "revision": self._revision,
            "levels": list(LEVELS),
            "locked": list(LOCKED_LEVELS) if deployment.locked else [],
            "policy": _policy_status(answers),
            "policy_file": deployment.path,
        }

    async def meters(self) -> dict[str, Any]:
        machine = await asyncio.to_thread(self._machine.read) if self._machine else None
        answers = await channel.ask_all()
        return {
            "mask": figures.for_server(answers),
            "machine": machine,
            "policy": _policy_status(answers),
            "policy_fault": figures.unavailable(answers).get("policy"),
            "call_entries": sum(answer["book_entries"] for answer in answers),
        }

    async def calls(self) -> dict[str, Any]:
        return added_up(self._books_in(await channel.ask_all(with_book=True)))

    async def metrics(self) -> ServerMetrics:
        answers = await channel.ask_all(with_book=True)
        for step, seconds in figures.mask_seconds(answers).items():
            self._mask_seconds[step] = max(seconds, self._mask_seconds.get(step, 0.0))
        has_rules = not deployment.policy().is_empty
        cannot_apply = has_rules and bool(fitting.misfit or figures.unavailable(answers).get("policy"))
        is_policy_ok = not (deployment.problem or cannot_apply)
        return ServerMetrics(self._books_in(answers), dict(self._mask_seconds), is_policy_ok)

    def _books_in(self, answers: list[channel.ProcessAnswer]) -> list[Snapshot]:
        self._books |= {answer["pid"]: answer["book"] for answer in answers if answer["book"]}
        return list(self._books.values())

    async def request(self, reply_id: str) -> dict[str, Any]:
        answers = await channel.ask_all(reply_id)
        found = figures.for_request(answers)
        tokens = await self._xray(answers, found) if XRAY_PREFIX in reply_id else None
        records = [answer["guard"] for answer in answers if answer["guard"]]
        guarded: Mapping[str, Any] = records[0] if records else {"guard": None, "attempts": []}
        return {**found, "xray": tokens, "held": figures.held_levels(answers), **guarded}

    async def _xray(self, answers: list[channel.ProcessAnswer], found: figures.RequestFigures) -> xray.Xray:
        if self._flags.get("speculative-config"):
            return xray.unavailable("speculative decoding gives several rows a step")
        if found["masked"] is False:
            return xray.unavailable("no mask ran")
        for hook in ("xray", "compile", "accept", "apply"):
            if reason := found["unavailable"].get(hook):
                return xray.unavailable(reason)
        try:
            tokenizer = self._engine.renderer.tokenizer

            def decode(ids: list[int]) -> str:
                return str(tokenizer.decode(ids, skip_special_tokens=False))

            rows, token_ids = figures.xray_inputs(answers)
            return await asyncio.to_thread(xray.describe, rows, token_ids, decode)
        except Exception as error:
            return xray.unavailable(f"the tokens could not be read ({type(error).__name__}: {error})")


def _policy_status(answers: list[channel.ProcessAnswer]) -> dict[str, Any] | None:
    return deployment.policy_status({tool: why for answer in answers for tool, why in answer["fallbacks"].items()})


def _read_revision(model: Any) -> str | None:
    """The commit that the weights came from: the name of their folder in the Hub cache."""
    if Path(model.model).exists():
        return None
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(model.model, "config.json", revision=model.revision)
    return Path(config).parent.name if isinstance(config, str) else model.revision
