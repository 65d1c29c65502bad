"""Times compile, fill and accept, which run in the scheduler's process."""

from time import perf_counter
from types import ModuleType
from typing import Any

from . import channel, patching
from .ledger import GrammarRecord, reply_id, scheduler
from .patching import Method
from .protocol import XRAY_PREFIX


def install() -> None:
    patching.when_imported("vllm.v1.structured_output", "compile", _patch)


def _patch(module: ModuleType) -> None:
    manager = module.StructuredOutputManager
    patching.wrap("compile", manager, "__init__", _announcing)
    patching.wrap("compile", manager, "_create_grammar", timed_compile)
    patching.wrap("accept", manager, "accept_tokens", timed_accept)


def _announcing(original: Method) -> Method:
    def initialise(*args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        scheduler.running = True
        channel.serve()

    return initialise


def timed_compile(original: Method) -> Method:
    def create_grammar(*args: Any, **kwargs: Any) -> Any:
        try:
            # A method up to vLLM 0.32 and a static one after, so the request has no fixed position.
            request = next(a for a in (*args, *kwargs.values()) if hasattr(a, "structured_output_request"))
            engine_id = request.request_id
            spec = str(hash(request.structured_output_request.structured_output_key))
        except Exception as error:
            patching.report("compile", error)
            return original(*args, **kwargs)
        cached = spec in scheduler.grammars_seen
        scheduler.compiling.add(engine_id)
        started = perf_counter()
        try:
            grammar = original(*args, **kwargs)
        finally:
            scheduler.compiling.discard(engine_id)
        _begin_record(
            grammar,
            engine_id,
            spec,
            GrammarRecord(perf_counter() - started, cached, XRAY_PREFIX in engine_id),
        )
        return grammar

    return create_grammar


def _begin_record(grammar: Any, engine_id: str, spec: str, record: GrammarRecord) -> None:
    try:
        scheduler.grammars_seen.keep(spec, None)
        scheduler.compiles["cached" if record.cached else "cold"].append(record.compile_seconds)
        scheduler.by_engine_id.keep(engine_id, record)
        scheduler.by_reply_id.keep(reply_id(engine_id), record)
        grammar._strictui_record = record  # fill_bitmask is told no request id
    except Exception as error:
        patching.report("fill", error)
    else:
        patching.wrap("fill", type(grammar), "fill_bitmask", timed_fill)


def timed_fill(original: Method) -> Method:
    note = scheduler.fills.append

    def fill_bitmask(grammar: Any, *args: Any, **kwargs: Any) -> Any:
        started = perf_counter()
        result = original(grammar, *args, **kwargs)
        seconds = perf_counter() - started
        try:
            note((grammar._strictui_record, seconds))
        except Exception as error:
            patching.report("fill", error)
        return result

    return fill_bitmask


def timed_accept(original: Method) -> Method:
    """On the manager, which sees committed tokens only; the grammar also sees drafts that it rolls back."""
    note, record_of = scheduler.accepts.append, scheduler.by_engine_id.get

    def accept_tokens(*args: Any, **kwargs: Any) -> Any:
        started = perf_counter()
        accepted = original(*args, **kwargs)
        now = perf_counter()
        try:
            record = record_of(args[1].request_id)
            if record is not None:
                note((record, now - started, now))
                if record.token_ids is not None:
                    record.token_ids += args[2]
                if accepted is False:
                    scheduler.rejections += 1
        except Exception as error:
            patching.report("accept", error)
        return accepted

    return accept_tokens
