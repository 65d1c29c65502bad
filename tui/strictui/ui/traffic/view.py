"""What the two tabs of the Traffic screen have in common."""

from textual.containers import Vertical
from textual.content import Content
from textual.message import Message

from strictui.session.session import Session
from strictui.tap.client_settings import ClientSetting, client_settings
from strictui.ui.widgets.pages import Page

PANEL_EDGES = 2  # the cells by which a panel's text is narrower than a status line


class TrafficView(Vertical):
    """One tab. It draws only while it is shown, and its screen asks it to when it comes into view."""

    class Drawn(Message):
        """Its status may have changed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.wanted: list[str] = []  # the words of the filter

    @property
    def is_shown(self) -> bool:
        return self.is_attached and self.display and self.screen.is_active

    @property
    def page(self) -> Page[None]:
        assert isinstance(self.screen, Page)
        return self.screen

    @property
    def url(self) -> str:
        """The root of the address at which an agent's calls come into this view."""
        raise NotImplementedError

    def client_settings(self) -> list[ClientSetting]:
        server = self.session.server
        return client_settings(self.url, server.model if server else "", server)

    def draw(self) -> None:
        raise NotImplementedError

    def status(self) -> list[Content]:
        """The parts of its status line, the most important first."""
        raise NotImplementedError

    def can(self, action: str) -> bool:
        """Whether one of the screen's actions applies to it at present."""
        raise NotImplementedError

    def inspect(self) -> None:
        raise NotImplementedError
