"""A table whose rows stand for things."""

from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual.widgets import DataTable

Item = TypeVar("Item")


class Table(DataTable[Text], Generic[Item]):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(cursor_type="row", id=id)
        self._items: list[Item] = []

    @property
    def current(self) -> Item | None:
        return self._items[self.cursor_row] if 0 <= self.cursor_row < len(self._items) else None

    def fill(
        self, headings: Sequence[str], rows: Iterable[tuple[Item, Sequence[Text]]], start: int | None = None
    ) -> None:
        """The cursor stays on its row unless `start` is given."""
        position, listed = self.cursor_row if start is None else start, list(rows)
        self._items = [item for item, _ in listed]
        self.clear(columns=True)
        # DataTable measures its columns only when idle, and keeps any row that it drew before that.
        for index, heading in enumerate(headings):
            self.add_column(Text(heading), width=max([len(heading), *(cells[index].cell_len for _, cells in listed)]))
        self.add_rows(cells[: len(headings)] for _, cells in listed)
        self.move_cursor(row=max(0, min(position, len(listed) - 1)))
