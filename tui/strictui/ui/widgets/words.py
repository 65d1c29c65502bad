"""Text with parts that can be clicked."""

from textual.widgets import Static


class Words(Static):
    """Text whose clickable parts keep their own colours, which Textual would replace with its link colour."""

    def on_mount(self) -> None:
        self.auto_links = False
