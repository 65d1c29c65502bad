"""The widget that shows a comparison, scrolls it, and keeps its selected row."""

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from strictui.report.turn import LaneView
from strictui.ui.playground.comparison.table import ComparisonTable, Shown
from strictui.ui.sizes import TALL

_SIDES = 2  # columns: the padding on the left, and the scrollbar


class ComparisonView(ScrollView, can_focus=False):
    """A turn that has ended. Only the lines in view are drawn."""

    ALLOW_SELECT = False

    def __init__(self, shown: Shown) -> None:
        super().__init__()
        self.auto_links = False
        self._raw = False
        self._unfolded = False
        self._hint = ""
        self._selected: int | None = None  # the index of an entry
        self._opened = range(0)  # the lines of that entry and its X-ray
        self._was_chosen = False  # whether the user has selected a row, or closed one
        self._lines: list[Content] = []
        self._strips: dict[int, Strip] = {}
        self._shown = shown
        self._table: ComparisonTable | None = None

    @property
    def table(self) -> ComparisonTable:
        """The table at the window's size. It is made when it is first needed."""
        width = self.app.size.width - _SIDES
        spaced = self.app.size.height >= TALL
        if self._table is None or (self._table.width, self._table.spaced) != (width, spaced):
            self._table = ComparisonTable(self._shown, width, unfolded=self._unfolded, raw=self._raw, spaced=spaced)
        return self._table

    @property
    def can_unfold(self) -> bool:
        return self._unfolded or bool(self.table.folded)

    def show(self, shown: Shown) -> None:
        self._shown = shown
        self._start_afresh()

    def toggle_raw(self) -> None:
        self._raw = not self._raw
        self._start_afresh()

    def toggle_unfolded(self) -> None:
        """Shows long values, reasoning and steps in full, or folds them again.

        Unfolding goes to the selected row if that was folded, or else to the first one that was.
        """
        table = self.table
        index = self._selected if self._was_chosen else None
        if not self._unfolded and table.folded and index not in table.folded:
            index = table.folded[0]
        before = None if index is None else table.entries[index]
        self._unfolded = not self._unfolded
        self._start_afresh()
        entries = self.table.entries
        same_rows = (
            place
            for place in self.table.selectable
            if before and (entries[place].label, entries[place].call) == (before.label, before.call)
        )
        # The line that stood for some more fields has given its place to the first of them.
        if index is not None:
            self._choose(next(same_rows, index if index in self.table.selectable else None))

    def show_hint(self, hint: str) -> None:
        """Names the key that tries guarded, or with "" none."""
        if hint != self._hint:
            self._hint = hint
            self._arrange()

    def inspected(self) -> tuple[list[LaneView], int, int]:
        """The lanes, with the indexes of the lane and the finding that the selected row is about."""
        table = self.table
        index = table.first_problem if self._selected is None else self._selected
        lane, finding = (None if index is None else table.finding_of(index)) or (-1, 0)
        return table.columns, lane, finding

    def move(self, direction: int) -> None:
        """Selects the next row or the one before. It first scrolls through a row that is taller than the view."""
        top = self.scroll_offset.y
        height = self.size.height
        step = max(1, height // 2)
        rows = self.table.selectable
        if self._selected is None:
            first = self.table.first_problem
            self._choose(next(iter(rows), None) if first is None else first)
        elif direction > 0 and self._opened.stop > top + height and self._opened.start < top + height:
            self.scroll_to(y=min(top + step, self._opened.stop - height), animate=False)
        elif direction < 0 and self._opened.start < top + self._covered(top) and self._opened.stop > top:
            self.scroll_to(y=max(top - step, self._opened.start - len(self.table.heading)), animate=False)
        elif 0 <= (place := rows.index(self._selected) + direction) < len(rows):
            self._choose(rows[place])
        else:  # past the last row are the footnotes, and before the first is the sentence
            self.scroll_to(y=top + direction * step, animate=False)

    def turn_page(self, direction: int) -> None:
        page = max(1, self.size.height - len(self.table.heading))
        self.scroll_to(y=self.scroll_offset.y + direction * page, animate=False)

    def on_resize(self) -> None:
        self._arrange()

    def on_show(self) -> None:
        self._arrange()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or "@click" in event.style.meta or offset.y < self._covered(self.scroll_offset.y):
            return
        line = offset.y + self.scroll_offset.y
        if line in self._opened:
            self._choose(None if self._was_chosen else self._selected)
            return
        if line >= self._opened.stop:
            line -= len(self._lines) - len(self.table.lines)
        for index in self.table.selectable:
            if line in self.table.spans[index]:
                self._choose(index)

    def notify_style_update(self) -> None:
        self._strips.clear()
        super().notify_style_update()

    def render_line(self, y: int) -> Strip:
        top = self.scroll_offset.y
        index = self.table.heading[y] if y < self._covered(top) else top + y
        width = self.size.width
        if index >= len(self._lines) or not self._lines[index]:
            return Strip.blank(width, self.rich_style)
        if index not in self._strips:
            line = self._lines[index]
            self._strips[index] = Visual.to_strips(self, line, line.cell_length, 1, self.visual_style)[0]
        return self._strips[index].crop_extend(0, width, self.rich_style)

    def _covered(self, top: int) -> int:
        """How many rows at the top of the view hold the heading, which has scrolled away."""
        heading = self.table.heading
        return len(heading) if top > heading.start and self.size.height > 2 * len(heading) else 0

    def _start_afresh(self) -> None:
        self._table = None
        self._selected = None
        self._was_chosen = False
        self._arrange()
        self.scroll_to(y=0, animate=False)

    def _choose(self, index: int | None) -> None:
        self._selected = index
        self._was_chosen = True
        self._arrange()
        if index is not None:
            overhang = self._opened.stop - self.size.height
            top = max(self.scroll_offset.y, overhang) if overhang > 0 else 0  # the sentence stays in view if it can
            top = min(top, self._opened.start - len(self.table.heading))
            self.set_scroll(
                None, max(0, top)
            )  # the scrollbar has not yet learnt of the new lines, and would stop short
            self.scroll_target_y = self.scroll_y

    def _has_room_for_box(self, index: int) -> bool:
        """Whether an entry's X-ray can be seen whole, without pushing another problem out of view."""
        table = self.table
        box = table.box(index)
        last_problem = max(place for place, entry in enumerate(table.entries) if entry.is_problem)
        return bool(box) and table.spans[last_problem].stop + len(box) <= self.size.height

    def _arrange(self) -> None:
        """Makes the lines again. Until the user chooses a row, the first problem is open if there is room."""
        table = self.table
        if not self._was_chosen:
            first = table.first_problem
            self._selected = first if first is not None and self._has_room_for_box(first) else None
        self._lines = table.lines
        self._opened = range(0)
        if self._selected is not None:
            span = table.spans[self._selected]
            opened = table.opened(self._selected, self._hint)
            self._lines = [*table.lines[: span.start], *opened, *table.lines[span.stop :]]
            self._opened = range(span.start, span.start + len(opened))
        self._strips.clear()
        self.virtual_size = Size(table.width, len(self._lines))
        self.refresh()
