"""Which of a server's warnings its user has not yet been told."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:  # it brings aiohttp, which the first frame must not wait for
    from strictui.session.server import Server


class ServerNews:
    """Gives each warning once for as long as it stands. One that ends and comes back is new again."""

    def __init__(self) -> None:
        self._told: list[str] = []

    def take(self, server: Server | None) -> list[str]:
        warnings = server.warnings if server else []
        new = [warning for warning in warnings if warning not in self._told]
        self._told = warnings
        return new
