"""The fit on the Models screen and in the flag editor, as the Hub answers and the flags change."""

import pytest

from strictui.model.target import Target
from strictui.probe.machine import MachineReader
from strictui.ui.models import hub_reader
from tests.fakes.hub import QWEN3_FILES, SMOLLM3_FILES
from tests.fakes.server import gpu, machine_json


@pytest.fixture(autouse=True)
def an_idle_gpu(monkeypatch):
    monkeypatch.setattr(MachineReader, "read", lambda self: machine_json(gpu(memory_used=0)))


async def test_the_profiles_figure_shows_until_the_hub_answers_and_edits_change_the_estimate(open_app, hub):
    hub.models["Qwen/Qwen3-8B"] = QWEN3_FILES
    hub.answering.clear()
    async with open_app(Target(), size=(160, 48), ready=False) as user:
        await user.sees("needs 21 GB", "The need is the profile's figure.")
        hub.answering.set()
        await user.sees("needs 25.5 GB", "cache 6.0 for 40,960 tokens", "not here yet")
        assert hub.asked[0] == "/api/models/Qwen/Qwen3-8B"
        await user.press("e")
        await user.sees("Flags of qwen3-8b", "needs 25.5 GB")
        await user.press("slash", *"kv-cache-dtype", "enter", "enter")
        await user.answer("--kv-cache-dtype", "fp8")
        await user.sees("needs 22.5 GB")
        await user.press("escape", "escape")
        await user.sees("qwen3-8b *", "needs 22.5", "cache 3.0")


async def test_a_name_is_sent_to_the_hub_only_once_it_is_typed(open_app, hub, monkeypatch):
    hub.models["org/small"] = SMOLLM3_FILES
    async with open_app(Target(), ready=False) as user:
        await user.sees("qwen3-8b")
        monkeypatch.setattr(hub_reader, "PAUSE_SECONDS", 3)  # longer than a key takes on a busy machine
        await user.press("slash", *"org/small")
        await user.sees("needs 14 GB", "65,536")
        assert [path for path in hub.asked if path.startswith("/api/models/or")] == ["/api/models/org/small"]
