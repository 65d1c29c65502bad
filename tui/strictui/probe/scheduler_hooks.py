"""Times compile, fill and accept, which run in the scheduler's process."""

from time import perf_counter
from types import ModuleType
from typing import Any

from . import channel, held_note, patching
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
    """Wraps the manager's constructor, which shows that this process holds a scheduler."""

    def initialise(*args: Any, **kwargs: Any) -> None:
        original(*args, **kwargs)
        scheduler.running = True
        channel.serve()

    return initialise


def timed_compile(original: Method) -> Method:
    """Wraps the making of a request's grammar, which begins that request's record.

    vLLM's own check of the grammar, in the API process, is not timed.
    """

    def create_grammar(*args: Any, **kwargs: Any) -> Any:
        try:
            # A method up to vLLM 0.32 and a static one after, so the request has no fixed position.
            arguments = [*args, *kwargs.values()]
            request = next(each for each in arguments if hasattr(each, "structured_output_request"))
            engine_id = request.request_id
            grammar_key = str(hash(request.structured_output_request.structured_output_key))
        except Exception as error:
            patching.report("compile", error)
            return original(*args, **kwargs)
        cached = grammar_key in scheduler.grammars_seen
        scheduler.compiling.add(engine_id)
        started = perf_counter()
        try:
            grammar = original(*args, **kwargs)
        finally:
            scheduler.compiling.discard(engine_id)
        record = GrammarRecord(perf_counter() - started, cached, xray=XRAY_PREFIX in engine_id, held=_held(request))
        _begin_record(grammar, engine_id, grammar_key, record)
        return grammar

    return create_grammar


def _held(request: Any) -> str | None:
    """The level hook's note of each tool's level, which came along with a request."""
    return held_note.text_in(getattr(getattr(request, "sampling_params", None), "extra_args", None))


def _begin_record(grammar: Any, engine_id: str, grammar_key: str, record: GrammarRecord) -> None:
    """Files a request's record, and fits the fill hook to its grammar's class, which is not known sooner."""
    try:
        scheduler.grammars_seen.keep(grammar_key, None)
        scheduler.compiles["cached" if record.cached else "cold"].append(record.compile_seconds)
        scheduler.compile_seconds += record.compile_seconds
        scheduler.by_engine_id.keep(engine_id, record)
        scheduler.by_reply_id.keep(reply_id(engine_id), record)
        grammar._strictui_record = record  # fill_bitmask is told no request id
    except Exception as error:
        patching.report("fill", error)
    else:
        patching.wrap("fill", type(grammar), "fill_bitmask", timed_fill)


def timed_fill(original: Method) -> Method:
    """Wraps a grammar's `fill_bitmask`, which runs for every token of a masked request after its reasoning."""
    note = scheduler.timings.append

    def fill_bitmask(grammar: Any, *args: Any, **kwargs: Any) -> Any:
        started = perf_counter()
        result = original(grammar, *args, **kwargs)
        try:
            note((grammar._strictui_record, started, perf_counter(), None))
        except Exception as error:
            patching.report("fill", error)
        return result

    return fill_bitmask


def timed_accept(original: Method) -> Method:
    """Wraps the manager's `accept_tokens(self, request, token_ids)`, which runs for every token.

    The manager sees committed tokens only; the grammar also sees drafts that it rolls back.
    """
    note = scheduler.timings.append
    record_of = scheduler.by_engine_id.get

    def accept_tokens(*args: Any, **kwargs: Any) -> Any:
        started = perf_counter()
        accepted = original(*args, **kwargs)
        now = perf_counter()
        try:
            record = record_of(args[1].request_id)
            if record is not None:
                note((record, started, now, len(args[2])))
                if record.token_ids is not None:
                    record.token_ids += args[2]
                if accepted is False:
                    scheduler.rejections += 1
        except Exception as error:
            patching.report("accept", error)
        return accepted

    return accept_tokens
