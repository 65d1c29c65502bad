"""A table whose rows stand for things."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.widgets import DataTable

Item = TypeVar("Item")
NARROWEST_COLUMN = 8


class Table(DataTable[Text], Generic[Item]):
    """It spans the window, and narrows its widest columns to fit. Enter, or a double click, goes to its screen."""

    def __init__(self) -> None:
        super().__init__(cursor_type="row")
        self._headings: Sequence[str] = ()
        self._listed: list[tuple[Item, Sequence[Text]]] = []
        self._fitted_to = 0

    @property
    def current(self) -> Item | None:
        return self._listed[self.cursor_row][0] if 0 <= self.cursor_row < len(self._listed) else None

    def fill(
        self, headings: Sequence[str], rows: Iterable[tuple[Item, Sequence[Text]]], start: int | None = None
    ) -> None:
        """The cursor stays on its row unless `start` is given. Cells past the last heading are left out."""
        position = self.cursor_row if start is None else start
        self._headings, self._listed, self._fitted_to = headings, list(rows), self.app.size.width
        self.clear(columns=True)
        for heading, width in zip(headings, self._widths(), strict=True):
            self.add_column(Text(heading, overflow="ellipsis", no_wrap=True), width=width)
        self.add_rows(cells[: len(headings)] for _, cells in self._listed)
        self.move_cursor(row=max(0, min(position, len(self._listed) - 1)))

    def _widths(self) -> list[int]:
        # DataTable would measure them only when idle, and keep any row that it drew before that.
        widths = [
            max([len(heading), *(cells[index].cell_len for _, cells in self._listed)])
            for index, heading in enumerate(self._headings)
        ]
        room = self._fitted_to - 2 * self.cell_padding * len(widths) - 1  # the last cell is the scroll bar's
        while widths and sum(widths) > room and max(widths) > NARROWEST_COLUMN:
            widths[widths.index(max(widths))] -= 1
        return widths

    def on_resize(self) -> None:
        if self._headings and self._fitted_to != self.app.size.width:
            self.fill(self._headings, self._listed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "select_cursor"

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.style.meta.get("row", -1) >= 0:
            self.app.simulate_key("enter")
