"""What Textual's colours need to work everywhere: in Rich text, and with NO_COLOR."""

from collections.abc import Mapping

from rich.segment import Segment
from rich.style import Style
from rich.theme import Theme
from textual.color import Color
from textual.filter import LineFilter

from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN


def rich_theme(variables: Mapping[str, str]) -> Theme:
    """Lets the Rich text of tables, reports and the log use the theme's colours, by the same names."""
    colours = {name: Color.parse(variables[name.removeprefix("$")]).rich_color for name in (GOOD, BAD, WARN, ACCENT)}
    return Theme({name: Style(color=colour) for name, colour in colours.items()} | {MUTED: Style()})


class AlwaysStyled(LineFilter):
    """Textual's filter for NO_COLOR crashes on a segment with no style, and some widgets draw those."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [each if each.style is not None else Segment(each.text, Style.null()) for each in segments]
