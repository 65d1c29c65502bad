"""What Textual's colours need to work everywhere: in Rich text, and with NO_COLOR."""

from collections.abc import Mapping

from rich.segment import Segment
from rich.style import Style
from rich.theme import Theme
from textual.color import Color
from textual.filter import LineFilter

from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN


def rich_theme(variables: Mapping[str, str]) -> Theme:
    """A theme that lets the Rich text of tables, reports and the log use the app's colours, by the same names."""
    styles = {MUTED: Style()}
    for name in (GOOD, BAD, WARN, ACCENT):
        colour = Color.parse(variables[name.removeprefix("$")])
        styles[name] = Style(color=colour.rich_color)
    return Theme(styles)


class AlwaysStyled(LineFilter):
    """A filter that gives every segment a style.

    Textual's filter for NO_COLOR crashes on a segment with no style, and some widgets draw those.
    """

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(segment.text, Style.null()) if segment.style is None else segment for segment in segments]
