from rich.text import Text
from textual.app import App

from strictui.ui.widgets.table import ItemTable


class TableApp(App):
    CSS = "ItemTable { height: auto; }"

    def compose(self):
        yield ItemTable()


async def test_a_table_grows_to_its_rows_though_a_frame_comes_before_it_has_measured_them():
    async with TableApp().run_test() as pilot:
        table = pilot.app.query_one(ItemTable)
        await pilot.pause(0.05)
        table.styles.max_height = 10
        table.fill(["Tool"], [(name, [Text(name)]) for name in "abc"])
        pilot.app.screen._clear_arrangement_cache()
        pilot.app.screen._refresh_layout()
        await pilot.pause(0.1)
        assert table.size.height == 4
