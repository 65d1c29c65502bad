"""The probe's routes as the releases served them, on a ledger with known figures.

tests/engine_real checks their shape on a real vLLM.
"""

import math
import sys
from array import array
from pathlib import Path
from types import SimpleNamespace as Stub

import pytest

from strictui.probe import channel, held_note, ledger, machine, patching, routes
from strictui.probe.counting.book import CallBook
from strictui.probe.deployment import Deployment
from strictui.probe.protocol import HOOKS
from tests.fakes import nvml
from tests.release.golden import assert_as_released, shape_of

REPLY = "chatcmpl-strictui-xray-a"
ENGINE_ID = f"{REPLY}-0123abcd"
# The model wanted "x", and the mask left only "a".
ROW = [*b"xabcd", -0.25, -2, -3, -4, -5, -math.inf, -2, *[-math.inf] * 3, *b"axbcd", -2, *[-math.inf] * 4, 0, -2]
ROUTES = {
    "status": ["/v1/strictui/status"],
    "meters": ["/v1/strictui/meters"],
    "calls": ["/v1/strictui/calls"],
    "request": ["/v1/strictui/requests/{reply_id}", REPLY],
    "unmasked-request": ["/v1/strictui/requests/{reply_id}", "chatcmpl-b"],
}


def decode_one_token():
    scheduler, worker = ledger.scheduler, ledger.worker
    scheduler.running = True
    record = ledger.GrammarRecord(0.5, False, True)
    record.token_ids.append(ord("a"))
    scheduler.by_reply_id.keep(REPLY, record)
    scheduler.compiles["cold"].append(0.5)
    scheduler.timings.append((record, 0.0, 0.25, None))
    scheduler.timings.append((record, 0.875, 1.0, 1))
    worker.applies.append(([ENGINE_ID], 0.0625))
    worker.rows.append((ENGINE_ID, array("f", ROW), None))


def count_one_call():
    book = CallBook()
    call = {"at": 1.5, "api": "chat", "tool": "set_thermostat", "level": "envelope", "policy_level": "envelope"}
    book.add(call | {"outcome": "invalid", "rule": "degrees is over 30", "guard_obstacle": None})
    return book


@pytest.fixture
async def handlers(monkeypatch, tmp_path):
    async def ask_this_process(key="", with_book=False):
        return [channel.answer(key, with_book=with_book)]

    for book in (ledger.scheduler, ledger.worker):
        book.__init__()
    decode_one_token()
    monkeypatch.setattr(channel, "book", count_one_call())
    monkeypatch.setattr(channel, "serve", lambda: None)
    monkeypatch.setattr(channel, "ask_all", ask_this_process)
    monkeypatch.setattr(patching, "faults", {})
    monkeypatch.setattr(patching, "fitted", {*HOOKS, "policy", "parser"})
    monkeypatch.setattr(routes.metadata, "version", lambda name: "0.2.9")
    monkeypatch.setattr(machine.CpuMeter, "read", lambda self: 37.0)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: Stub(total=2**34, available=2**33))
    monkeypatch.setattr(nvml, "gpus", [nvml.card()])
    monkeypatch.setitem(sys.modules, "vllm.third_party.pynvml", nvml)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    found = {}
    plugin = routes.Routes()
    plugin.attach_router(
        Stub(get=lambda path: lambda handler: found.update({path: handler}), add_middleware=lambda *_, **__: None)
    )
    tokenizer = Stub(decode=lambda ids, skip_special_tokens: bytes(ids).decode())
    engine = Stub(model_config=Stub(model=str(tmp_path)), renderer=Stub(tokenizer=tokenizer))
    await plugin.init_state(
        engine,
        None,
        Stub(tool_call_parser="hermes", enable_auto_tool_choice=True, max_model_len=4096, api_key="sk-secret"),
    )
    return found


@pytest.mark.parametrize("name", ROUTES)
async def test_a_route(handlers, snapshot, name):
    route, *arguments = ROUTES[name]
    served = await handlers[route](*arguments)
    assert_as_released(f"probe-{name}", shape_of(served))
    assert served == snapshot


@pytest.mark.parametrize("name", ["status", "meters", "request"])
async def test_a_route_of_a_locked_server_whose_policy_is_in_trouble(handlers, snapshot, monkeypatch, name):
    monkeypatch.setenv("STRICTUI_POLICY", "policy.yaml")
    monkeypatch.setenv("STRICTUI_LOCKED", "1")
    monkeypatch.setattr(routes, "deployment", Deployment())
    routes.deployment.start()
    routes.deployment.note_fallback("note", "a $ref leads nowhere")
    Path("policy.yaml").write_text("version: 1\ndefault: tight\n")
    held = held_note.Held({"set_thermostat": "typed", "note": "envelope"}, {"note": "a $ref leads nowhere"})
    request = Stub(vllm_xargs=None)
    held_note.put(request, held)
    ledger.scheduler.by_reply_id[REPLY].held = held_note.text_in(request.vllm_xargs)

    route, *arguments = ROUTES[name]
    served = await handlers[route](*arguments)
    assert_as_released(f"probe-{name}-policy", shape_of(served))
    assert served == snapshot
