"""The prompt box: Enter sends, and the arrows recall earlier prompts."""

from collections import deque

from textual import events

from strictui.ui.widgets.editor import Editor

_NEW_LINE = ("ctrl+j", "shift+enter", "alt+enter")


class Prompt(Editor):
    def __init__(self) -> None:
        super().__init__(placeholder="Type a prompt, or press ^n for an example")
        self._earlier: deque[str] = deque(maxlen=200)
        self._back = 0
        self._draft = ""

    def take(self) -> None:
        """Clears the box, and keeps its text for recall."""
        if self.text.strip() and self.text not in list(self._earlier)[-1:]:
            self._earlier.append(self.text)
        self._back = 0
        self.show("")

    async def on_key(self, event: events.Key) -> None:
        row = self.cursor_location[0]
        if event.key in _NEW_LINE:
            self.insert("\n")
        elif event.key == "up" and row == 0 and self._back < len(self._earlier):
            self._draft = self._draft if self._back else self.text
            self._recall(self._back + 1)
        elif event.key == "down" and row == self.document.line_count - 1 and self._back:
            self._recall(self._back - 1)
        elif event.key == "enter":
            # From here, and not by a priority binding, which would overtake the letters typed just before it.
            await self.run_action("screen.send")
        else:
            return
        event.stop()
        event.prevent_default()

    def _recall(self, back: int) -> None:
        self._back = back
        self.show(self._earlier[-back] if back else self._draft)
