"""What all screens share: the app, help, and the bars."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import ModalScreen, Screen

from strictui.ui.text import ACCENT, lines, plain
from strictui.ui.widgets.bars import KeyBar, TopBar, actions_of, key_name
from strictui.ui.widgets.words import Words

if TYPE_CHECKING:
    from strictui.ui.app import StrictuiApp

Result = TypeVar("Result")


def action(key: str, name: str, title: str, tooltip: str, *, show: bool = True, priority: bool = False) -> Binding:
    """Its tooltip puts it in the help and the command palette."""
    return Binding(key, name, title, show, priority=priority, tooltip=tooltip)


class _Page(Screen[Result]):
    BINDINGS = [action("f1", "help", "Help", "List the keys of this screen")]
    ABOUT = ""

    @property
    def strictui(self) -> StrictuiApp:
        return cast("StrictuiApp", self.app)

    def action_search(self) -> None:
        self.query_one("Search").focus()

    def action_help(self) -> None:
        from strictui.ui.widgets.dialogs import Viewer

        rows = [(" ".join(map(key_name, keys)), binding.tooltip) for binding, _, keys in actions_of(self)]
        rows += [("^p", "Search these actions, and change the theme"), ("tab", "Move between the panels")]
        keys = lines(Content.assemble((f"{key:<9}", f"bold {ACCENT}"), text) for key, text in rows)
        self.app.push_screen(Viewer("Help", Content.assemble(self.ABOUT + "\n\n" if self.ABOUT else "", keys)))


class Place(_Page[None]):
    """One of the screens that the top bar names."""

    PLACE = ""
    BINDINGS = [action("f12", "about_server", "Server", "Say why strict counts as on or off here", show=False)]

    def compose(self) -> ComposeResult:
        yield TopBar(self.strictui.link, self.PLACE)
        yield from self.compose_body()
        yield KeyBar()

    def compose_body(self) -> ComposeResult:
        yield from ()

    def action_about_server(self) -> None:
        from strictui.ui.about import about_server
        from strictui.ui.widgets.dialogs import Viewer

        self.app.push_screen(Viewer("This server", about_server(self.strictui.link)))


class Sheet(_Page[Result | None], ModalScreen[Result | None], Generic[Result]):
    """A whole screen that opens over another, and goes back to it."""

    BINDINGS = [action("escape", "back", "Back", "Go back")]
    heading = ""

    def compose(self) -> ComposeResult:
        yield Words(plain(self.heading, "bold"), id="heading")
        yield from self.compose_body()
        yield KeyBar()

    def compose_body(self) -> ComposeResult:
        yield from ()

    def action_back(self) -> None:
        self.close(None)

    def close(self, result: Result | None) -> None:
        if self.app.screen is self:  # a second key press may arrive before the first has closed it
            self.dismiss(result)
