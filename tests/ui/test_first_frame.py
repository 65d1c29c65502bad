"""What reaches the terminal first. A busy machine may show it for seconds."""

import pytest
from textual._compositor import LayoutUpdate

from strictui.model.target import Target
from strictui.ui.app import StrictuiApp
from tests.helpers import until


@pytest.fixture
def frames(monkeypatch):
    """For each update that Textual sends to the terminal: the app's mode, and whether it paints the whole window."""
    sent = []
    display = StrictuiApp._display

    def record(app, screen, update):
        if update is not None and not app._batch_count:
            sent.append((app.current_mode, isinstance(update, LayoutUpdate)))
        display(app, screen, update)

    monkeypatch.setattr(StrictuiApp, "_display", record)
    return sent


async def test_a_screens_first_frame_is_whole(open_app, frames):
    async with open_app() as user:
        assert frames[0] == ("playground", True)
        await user.press("f5")
        await until(lambda: frames[-1][0] == "runs")
        assert next(is_whole for mode, is_whole in frames if mode == "runs")


async def test_a_first_start_shows_models_and_nothing_before_it(open_app, frames):
    async with open_app(Target(), ready=False) as user:
        await user.sees("○ no server", "Choose a model")
        assert frames[0] == ("models", True) and {mode for mode, _ in frames} == {"models"}
        await user.press("f3", "escape", "t")
        await user.sees("set_thermostat")
