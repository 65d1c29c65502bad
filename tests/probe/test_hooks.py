"""The hooks on stand-ins for vLLM's classes. tests/engine_real runs them on vLLM itself."""

import importlib
import itertools
import math
import sys
from types import SimpleNamespace as Stub

import pytest

from strictui.probe import apply_hook, channel, figures, ledger, level_hook, patching, scheduler_hooks, xray

ID = "chatcmpl-a-0123abcd"


@pytest.fixture(autouse=True)
def fresh(monkeypatch):
    for book in (ledger.scheduler, ledger.worker):
        book.__init__()
    monkeypatch.setattr(patching, "faults", {})
    monkeypatch.setattr(patching, "fitted", {"level", "apply"})
    monkeypatch.setattr(channel, "serve", lambda: None)


def manager(static, grammar_slots=("__dict__",)):
    """A patched stand-in for StructuredOutputManager. Without slots, its grammars refuse the probe's record."""
    grammar = type("Grammar", (), {"__slots__": grammar_slots, "fill_bitmask": lambda self, mask, row: "filled"})
    create = staticmethod(lambda request, backend: grammar()) if static else lambda self, request: grammar()
    methods = {"__init__": lambda self: None, "_create_grammar": create, "accept_tokens": lambda *_: True}
    kind = type("Manager", (), methods)
    scheduler_hooks._patch(Stub(StructuredOutputManager=kind))
    scheduler_hooks._patch(Stub(StructuredOutputManager=kind))  # a second load must not count twice
    return kind()


def decode(engine, static, engine_id=ID, steps=3):
    request = Stub(request_id=engine_id, structured_output_request=Stub(structured_output_key="spec"))
    grammar = engine._create_grammar(request, None) if static else engine._create_grammar(request)
    apply = apply_hook.timed_apply(apply_hook.unpack_v2, lambda *_: None)
    for _ in range(steps):
        assert grammar.fill_bitmask(None, 0) == "filled"
        apply(None, Stub(is_cuda=False), None, [engine_id], None)
        assert engine.accept_tokens(request, [7])


@pytest.mark.parametrize("static", [False, True])
def test_figures_for_a_request_and_for_the_server(static):
    engine = manager(static)
    decode(engine, static)
    decode(engine, static, "chatcmpl-b-0123abcd", 2)
    apply_hook.timed_apply(apply_hook.unpack_v2, lambda *_: None)(None, Stub(is_cuda=False), None, ["_warmup_0_"], None)
    first, second, loose = (figures.for_request([channel.answer(f"chatcmpl-{name}")]) for name in "abc")
    assert [(each["masked"], each["mask"]["steps"]) for each in (first, second, loose)] == [
        (True, 3),
        (True, 2),
        (False, 0),
    ]
    assert [each["mask"]["compile_cached"] for each in (first, second)] == [False, True]
    whole = figures.for_server([channel.answer("")])
    assert whole["steps"] == 5
    assert whole["total_ms"] == pytest.approx(first["mask"]["total_ms"] + second["mask"]["total_ms"])


def test_a_hook_that_does_not_fit_is_not_available_and_serving_goes_on():
    decode(manager(False, grammar_slots=()), False)
    found = figures.for_request([channel.answer("chatcmpl-a")])
    assert found["mask"] is None and "fill hook does not fit" in found["unavailable"]["fill"]


def test_a_runner_with_other_arguments_still_runs():
    assert apply_hook.timed_apply(apply_hook.unpack_v2, lambda **_: "applied")(new=1) == "applied"
    assert "does not fit" in patching.faults["apply"]


def test_a_loose_request_is_not_claimed_unmasked_without_a_scheduler():
    assert figures.for_request([channel.answer("chatcmpl-a")])["masked"] is None


def test_cuda_events_are_read_once_they_are_done_and_never_waited_for(monkeypatch):
    done = []
    event = Stub(record=lambda: None, query=lambda: bool(done), elapsed_time=lambda other: 0.5)
    monkeypatch.setitem(sys.modules, "torch", Stub(cuda=Stub(Event=lambda enable_timing: event)))
    apply_hook.timed_apply(apply_hook.unpack_v2, lambda *_: None)(None, Stub(is_cuda=True), None, [ID, "other"], None)
    assert channel.answer("chatcmpl-a")["worker"] is None
    done.append(True)
    assert channel.answer("chatcmpl-a")["worker"]["apply"] == 0.00025
    assert channel.answer("")["worker"]["clock"] == "cuda_events"


def test_warm_up_requests_get_no_cuda_event_that_could_break_graph_capture(monkeypatch):
    made = []
    monkeypatch.setitem(sys.modules, "torch", Stub(cuda=Stub(Event=lambda enable_timing: made.append(1))))
    apply = apply_hook.timed_apply(apply_hook.unpack_v2, lambda *_: "applied")
    assert apply(None, Stub(is_cuda=True), None, ["_warmup_0_", "_warmup_1_"], None) == "applied"
    assert (made, list(ledger.worker.applies), patching.faults) == ([], [], {})


def test_time_is_per_generated_token_though_a_thought_has_no_fills(monkeypatch):
    clock = itertools.count(step=1e-4)  # every stage takes 100 µs
    for module in (scheduler_hooks, apply_hook):
        monkeypatch.setattr(module, "perf_counter", lambda: next(clock))
    engine = manager(False)
    request = Stub(request_id=ID, structured_output_request=Stub(structured_output_key="spec"))
    grammar = engine._create_grammar(request)
    apply = apply_hook.timed_apply(apply_hook.unpack_v2, lambda *_: None)
    for token in range(330):
        if token >= 300:
            grammar.fill_bitmask(None, 0)
        apply(None, Stub(is_cuda=False), None, [ID], None)
        engine.accept_tokens(request, [7])
    mask = figures.for_request([channel.answer("chatcmpl-a")])["mask"]
    assert (mask["steps"], mask["tokens"], mask["total_ms"]) == (30, 330, pytest.approx(69))
    whole = figures.for_server([channel.answer("")])
    assert (whole["token_us_p50"], whole["token_us_p99"]) == pytest.approx((200, 300))


def test_fills_on_several_threads_count_once_for_the_server_and_wholly_for_each_request():
    ledger.scheduler.running = True
    spans = {"a": (11, 12), "b": (13, 14), "c": (10, 15), "d": (14, 16), "e": (20, 21)}  # in the order that they end
    for name, (started, ended) in spans.items():
        record = ledger.scheduler.by_reply_id.keep(name, ledger.GrammarRecord(0, False, False))
        ledger.scheduler.timings.append((record, started, ended, None))
    assert channel.answer("")["scheduler"]["fill"] == 7
    assert [channel.answer(name)["scheduler"]["fill"] for name in spans] == [1, 1, 5, 2, 1]


@pytest.mark.parametrize("steps", [1, 3])
def test_apply_is_not_available_where_each_rank_samples_its_own_requests(monkeypatch, steps):
    monkeypatch.setattr(apply_hook, "_is_reporting_rank", apply_hook._is_reporting_rank.__wrapped__)
    sharder = type("BatchSharder", (), {"__init__": lambda self, max_num_reqs: None})
    apply_hook._patch_sharder(Stub(BatchSharder=sharder))
    assert patching.faults == {}  # vLLM imports it on every launch
    sharder(max_num_reqs=4)
    decode(manager(False), False, steps=steps)
    found, whole = figures.for_request([channel.answer("chatcmpl-a")]), figures.for_server([channel.answer("")])
    assert (found["mask"]["apply_ms"], found["mask"]["total_ms"], whole["total_ms"]) == (None, None, None)
    assert "batch-sharded" in found["unavailable"]["apply"] and found["mask"]["fill_ms"] > 0


def test_the_level_is_set_on_one_parser_only(monkeypatch):
    monkeypatch.setattr(level_hook, "_tool_levels", lambda: None)
    monkeypatch.setattr(level_hook, "_client_error", ValueError)
    own = {"tool_strict_level": 0, "tool_parser": None}
    parser = type("Parser", (), own | {"_apply_structural_tag": lambda self, request: self.tool_strict_level})
    tool_parser = Stub(structural_tag_model=None, get_structural_tag=None)
    level_hook._patch(
        Stub(DelegatingParser=parser, ToolParser=tool_parser, ToolStrictLevel=Stub(FUNCTION=1, PARAMETER=2))
    )
    levels = ("parameter", "function", "off", ["odd"])
    requests = [Stub(vllm_xargs={"strictui_level": level}, tools=[]) for level in levels]
    assert [parser()._apply_structural_tag(request) for request in requests] == [2, 1, requests[2], 0]


def test_a_module_is_patched_when_it_loads(tmp_path, monkeypatch):
    (tmp_path / "late_module.py").write_text("value = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    patching.when_imported("late_module", "level", lambda module: module.missing)
    assert importlib.import_module("late_module").value == 1 and "missing" in patching.faults["level"]


def row(wanted, allowed):
    """Five ids, the likeliest first, of which only `allowed` survive the mask."""
    logits = [math.log(p) for p in (0.9, 0.04, 0.03, 0.02, 0.01)]
    after = [logit if token in allowed else -math.inf for token, logit in zip(wanted, logits, strict=True)]
    kept = sorted(zip(after, wanted, strict=True), reverse=True)
    allowed_ids = [token for _, token in kept]
    allowed_logits = [logit for logit, _ in kept]
    log_total_allowed = math.log(sum(map(math.exp, after)))
    return [*wanted, *logits, *after, *allowed_ids, *allowed_logits, 0.0, log_total_allowed]


def test_xray_rows_become_text_even_across_a_split_character():
    ids = list("a北".encode())
    rows = [row([ord("x"), ids[0], 1, 2, 3], {ids[0]}), *(row([i, 1, 2, 3, 4], {i, 1, 2, 3, 4}) for i in ids[1:])]

    def text(tokens):
        return bytes(tokens).decode(errors="replace")

    tokens = xray.describe(rows, ids, text)["tokens"]
    assert [(each["text"], each["forced"]) for each in tokens] == [("a", True), ("", False), ("", False), ("北", False)]
    assert tokens[0]["removed"] == pytest.approx(0.96) and tokens[0]["top"][0]["text"] == "x"
    assert "do not line up" in xray.describe(rows, [ord("x"), *ids[1:]], text)["unavailable"]
    assert "2 rows for 4 tokens" in xray.describe(rows[:2], ids, text)["unavailable"]
