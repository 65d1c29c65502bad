"""A list with ticks. Textual's own tells ticked from unticked by colour alone."""

from collections.abc import Sequence

from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList


class Ticks(OptionList):
    BINDINGS = [("space", "select", "Tick")]

    class Changed(Message):
        pass

    def __init__(self, options: Sequence[tuple[Content, str, bool]] = ()) -> None:
        super().__init__(compact=True)
        self._rows: list[tuple[Content, str, bool]] = []
        self.fill(options)

    @property
    def ticked(self) -> list[str]:
        return [value for _, value, on in self._rows if on]

    def fill(self, options: Sequence[tuple[Content, str, bool]]) -> None:
        position, self._rows = self.highlighted or 0, list(options)
        self.set_options(self._prompt(index) for index in range(len(options)))
        self.highlighted = min(position, len(options) - 1) if options else None

    def relabel(self, index: int, text: Content) -> None:
        self._rows[index] = (text, *self._rows[index][1:])
        self.replace_option_prompt_at_index(index, self._prompt(index))

    def _prompt(self, index: int) -> Content:
        text, _, on = self._rows[index]
        return Content.assemble(("[✓] ", "bold") if on else "[ ] ", text)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        text, value, on = self._rows[event.option_index]
        self._rows[event.option_index] = text, value, not on
        self.relabel(event.option_index, text)
        self.post_message(self.Changed())
