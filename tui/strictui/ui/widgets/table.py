"""A table whose rows stand for things."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.coordinate import Coordinate
from textual.widgets import DataTable

Item = TypeVar("Item")
NARROWEST_COLUMN = 8


def joined_cell(*parts: Text) -> Text:
    """One cell, of parts that each keep their style."""
    return Text.assemble(*parts, overflow="ellipsis", no_wrap=True)


def _full_widths(headings: Sequence[str], rows: Sequence[Sequence[Text]]) -> list[int]:
    widths = []
    for column, heading in enumerate(headings):
        widest_cell = max((cells[column].cell_len for cells in rows), default=0)
        widths.append(max(len(heading), widest_cell))
    return widths


class ItemTable(DataTable[Text], Generic[Item]):
    """A table in which each row stands for an item.

    It narrows its widest columns to fit its width. Enter, or a double click, goes to its screen.
    """

    def __init__(self, id: str | None = None) -> None:
        super().__init__(cursor_type="row", id=id)
        self._headings: Sequence[str] = ()
        self._listed: list[tuple[Item, Sequence[Text]]] = []
        self._fitted_to = 0  # its width when it was last filled

    @property
    def current(self) -> Item | None:
        """The item under the cursor, if there is one."""
        if not 0 <= self.cursor_row < len(self._listed):
            return None
        item, _ = self._listed[self.cursor_row]
        return item

    @property
    def items(self) -> list[Item]:
        return [item for item, _ in self._listed]

    @property
    def _width(self) -> int:
        return self.outer_size.width or self.app.size.width  # it has none until it is first laid out

    def fill(
        self, headings: Sequence[str], rows: Iterable[tuple[Item, Sequence[Text]]], start: int | None = None
    ) -> None:
        """Replaces all the rows, each of which is an item and its cells.

        The cursor stays on its row unless `start` is given. Cells past the last heading are left out.
        """
        position = self.cursor_row if start is None else start
        self._headings = headings
        self._listed = list(rows)
        self._fitted_to = self._width
        self.clear(columns=True)
        for heading, width in zip(headings, self._widths(), strict=True):
            self.add_column(Text(heading, overflow="ellipsis", no_wrap=True), width=width)
        self.add_rows(cells[: len(headings)] for _, cells in self._listed)
        self.move_cursor(row=max(0, min(position, len(self._listed) - 1)))

    def update_rows(self, rows: Iterable[tuple[Item, Sequence[Text]]]) -> None:
        """Gives the same rows new cells, and paints only those that changed, unless a column must grow or shrink."""
        before = self._listed
        self._listed = list(rows)
        if self._widths() != [column.width for column in self.ordered_columns]:
            scrolled_to = self.scroll_y
            self.fill(self._headings, self._listed)
            self.call_after_refresh(self.scroll_to, y=scrolled_to, animate=False)
            return
        for row, ((_, old_cells), (_, cells)) in enumerate(zip(before, self._listed, strict=True)):
            for column in range(len(self._headings)):
                old = old_cells[column]
                if cells[column] != old or cells[column].style != old.style:
                    self.update_cell_at(Coordinate(row, column), cells[column])

    def _widths(self) -> list[int]:
        """The width of each column.

        DataTable would measure them only when idle, and keep any row that it drew before that.
        """
        widths = _full_widths(self._headings, [cells for _, cells in self._listed])
        room = self._room(len(widths))
        while widths and sum(widths) > room and max(widths) > NARROWEST_COLUMN:
            widest = widths.index(max(widths))
            widths[widest] -= 1
        return widths

    def _room(self, columns: int) -> int:
        return self._width - 2 * self.cell_padding * columns - 1  # the last cell is the scroll bar's

    def spare_width(self, headings: Sequence[str], rows: Sequence[Sequence[Text]]) -> int:
        """The cells that these rows would leave over, for a column that can grow."""
        return self._room(len(headings)) - sum(_full_widths(headings, rows))

    def watch_virtual_size(self) -> None:
        # While a layout is pending, Textual keeps a height that it worked out before the rows were measured.
        self._box_model_cache.clear()

    def on_resize(self) -> None:
        if self._headings and self._fitted_to != self._width:
            self.fill(self._headings, self._listed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "select_cursor"  # its key, Enter, belongs to the screen

    def on_click(self, event: events.Click) -> None:
        is_double = event.chain == 2
        on_a_row = event.style.meta.get("row", -1) >= 0  # the headings are row -1
        if is_double and on_a_row:
            self.app.simulate_key("enter")
