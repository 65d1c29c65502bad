"""What reaches the terminal first. A busy machine may show it for seconds."""

import pytest
from textual._compositor import LayoutUpdate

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
