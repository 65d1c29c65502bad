"""The meters in the app: on every page, above its work, and with the whole window."""

from itertools import groupby

import pytest

from strictui.model.figures import Sample
from strictui.model.target import Target
from strictui.ui.app import StrictuiApp
from strictui.ui.meters.view import Meters
from strictui.ui.opening import Opening
from strictui.ui.widgets.pages import Sheet
from tests.fakes.samples import play_a_minute, sample
from tests.fakes.server import gpu
from tests.helpers import until


class Roomy(Sheet[None]):
    """A sheet that was given no session, and has rows to spare."""

    def compose_body(self):
        return ()

    def meter_room(self):
        return "most"


@pytest.fixture
def unconnected(monkeypatch):
    monkeypatch.setattr(StrictuiApp, "connect", lambda self: None)


@pytest.fixture
def painted(monkeypatch):
    """Each row of any meters that is painted."""
    rows = []
    render_line = Meters.render_line
    monkeypatch.setattr(Meters, "render_line", lambda self, y: rows.append((self, y)) or render_line(self, y))
    return rows


async def test_every_main_screen_has_live_meters_and_a_key_or_a_click_enlarges_them(open_app, server):
    async with open_app() as user:
        for utilisation, key in enumerate(("f2", "f4", "f5", "f6", "f3"), 71):
            server.machine["gpus"][0]["utilisation"] = utilisation
            await user.press(key)
            await user.sees(f"{utilisation}%", "of decode", "tok/s")
        await user.press("f10")
        await user.sees("turn began", "╭ VRAM · 19.3/26 GB", "╰ 60 s")
        await user.press("right_square_bracket")
        await user.sees("╰ 5 min")
        await user.press("escape")
        assert user.app.screen is user.playground
        await user.pilot.click(Meters)
        await user.sees("turn began")
        await user.press("m", "f4", "m")
        await user.sees("turn began")
        await user.press("m")
        assert len(user.app.screen_stack) == 1


@pytest.mark.parametrize(
    ("size", "when_empty", "above_work"), [((80, 24), 9, 1), ((120, 36), 12, 7), ((160, 48), 24, 9)]
)
async def test_the_meters_give_way_to_the_first_turn_and_then_stay_still(
    open_app, monkeypatch, size, when_empty, above_work
):
    heights = []
    monkeypatch.setattr(Meters, "on_resize", lambda self, event: heights.append(event.size.height), raising=False)
    async with open_app(size=size) as user:
        for keys in (["enter"], ["escape", "space"], ["space"]):
            await user.finishes(*keys)
        await user.press("down", "w", "left_square_bracket", "n")
        assert [height for height, _ in groupby(heights)] == [when_empty, above_work]
        for key in ("f4", "f5"):
            await user.press(key)
            await until(lambda: user.app.screen.query_one(Meters).size.height == above_work)


async def test_the_meters_follow_the_windows_size(open_app, unconnected):
    async with open_app(ready=False) as user:
        await user.pilot.resize_terminal(120, 50)
        await user.sees("╭ KV cache")
        await user.pilot.resize_terminal(120, 16)
        await user.sees("Machine n/a │ Mask n/a │ Server n/a")


async def test_only_changed_rows_of_the_meters_in_view_are_painted(open_app, unconnected, painted):
    async with open_app(ready=False) as user:
        session = user.app.session
        for step in range(40):
            session.add_sample(sample(gpu(), tokens_per_second=0, running=0), step * 2)
        sheet = Roomy()
        await user.app.push_screen(sheet)
        await user.sees("╭ GPU 0", "61°C")
        painted.clear()
        session.add_sample(sample(gpu(), tokens_per_second=0, running=0), 80)
        await user.pilot.pause()
        assert painted == []
        session.add_sample(sample(gpu(temperature=62), tokens_per_second=0, running=0), 82)
        await user.sees("62°C")
        assert painted == [(sheet.query_one(Meters), 0)]
        session.add_sample(Sample(lost=True), 84)
        await user.press("escape")
        await user.sees("lost")


@pytest.mark.parametrize(("gpus", "size"), [(1, (120, 35)), (8, (80, 24))], ids=["1-120x35", "8-80x24"])
def test_the_whole_window(snap_compare, unconnected, gpus, size):
    async def opened(pilot):
        play_a_minute(pilot.app.session, gpus)
        await pilot.press("f10")
        await until(lambda: len(pilot.app.screen_stack) == 2)
        await pilot.pause()

    assert snap_compare(StrictuiApp(Opening(Target(profile="qwen3-8b"))), run_before=opened, terminal_size=size)
