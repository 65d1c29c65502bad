"""Asks for a source of tools, and reads it in the background."""

import asyncio
from dataclasses import replace

from textual.content import Content
from textual.widgets import Static

from strictui.tool_sources.mcp_servers import ServerFile
from strictui.tool_sources.sets import Clash, OnClash, ToolSet, join
from strictui.tool_sources.sources import Servers, list_servers, picked, read_source
from strictui.ui.consent import ConfirmServers
from strictui.ui.tasks import background, cancel
from strictui.ui.text import BAD, MUTED, plain
from strictui.ui.widgets.dialogs import AskText, Choose, ChooseMany, Viewer
from strictui.util.errors import InputError, StrictuiError
from strictui.util.text import count, one_line

_HINT = (
    "Give a file of tools, a recording or an mcpServers file; → completes a name. For a live server, give "
    "mcp:COMMAND or mcp:URL. Its tools are listed, and never called."
)
_WAYS_OUT: list[tuple[str, OnClash]] = [
    ("Keep each, with its source's name before it", "prefix"),
    ("Keep only the first", "first"),
]


class OpenSource(AskText):
    """Answers with a ToolSet: the source's tools, after those that are `held`. A failure leaves it open."""

    def __init__(self, title: str, mcp_seconds: float, held: ToolSet | None = None) -> None:
        super().__init__(title, _HINT, paths=True)
        self._mcp_seconds = mcp_seconds
        self._held = [held] if held and held.tools else []
        self._reading: str | None = None  # the source that is being read
        self._found: ToolSet | None = None

    def action_confirm(self) -> None:
        source = self.answer()
        if source != self._reading:  # a second Enter must not start its servers again
            self._reading = source
            self._read(source)

    def action_cancel(self) -> None:
        cancel(self, self._read)
        super().action_cancel()

    def on_screen_resume(self) -> None:
        if self._found:  # it came while another screen was in front
            self._close(self._found)

    def _say(self, text: Content) -> None:
        self.query_one("#problem", Static).update(text)
        self.set_class(bool(text), "-problem")

    def _show_failure(self, message: str) -> None:
        """One of several lines, as for many servers, may not fit in this dialog, and so gets one that scrolls."""
        first, _, rest = message.partition("\n")
        self._say(plain(first, BAD))
        if rest:
            self.app.push_screen(Viewer("No tools were taken", plain(message)))

    @background
    async def _read(self, source: str) -> None:
        try:
            self._found = await self._tools_of(source)
        except StrictuiError as error:
            self._show_failure(str(error))
            return
        finally:
            if self._reading == source:
                self._reading = None
        self._say(plain(""))
        if self._found:
            self._close(self._found)

    async def _tools_of(self, source: str) -> ToolSet | None:
        """None if the user backs out of a question."""
        if not source:
            raise InputError("Type a path, mcp:COMMAND or mcp:URL.")
        self._say(plain("Reading it…", MUTED))
        found = await asyncio.to_thread(read_source, source)
        if isinstance(found, ToolSet):
            return await self._joined([found], [])
        servers = await self._pick(found) if isinstance(found, ServerFile) else found
        if servers is None:
            return None
        if servers.question and not await self.app.push_screen_wait(ConfirmServers(servers.question)):
            return None
        waiting = f"Waiting up to {self._mcp_seconds:g} s for {count(len(servers.servers), 'MCP server')}…"
        self._say(plain(waiting, MUTED))
        notes = list(servers.notes)

        def warn(note: str) -> None:
            notes.append(note)
            self._say(plain(f"{waiting}\n{note}", MUTED))

        return await self._joined(await list_servers(servers, self._mcp_seconds, warn), notes)

    async def _pick(self, file: ServerFile) -> Servers | None:
        if len(file.entries) == 1 and not file.projects:
            return picked(file)
        options = []
        for name in file.entries:
            why = file.why_left_out(name)
            options.append((one_line(f"{name} ({why})" if why else name), name, why is None))
        names = await self.app.push_screen_wait(ChooseMany("Which servers?", options))
        return picked(file, names) if names else None

    async def _joined(self, sets: list[ToolSet], notes: list[str]) -> ToolSet | None:
        sets = self._held + sets
        try:
            joined = join(sets)
        except Clash as clash:
            way_out = await self.app.push_screen_wait(Choose("Names clash", _WAYS_OUT, str(clash)))
            if way_out is None:
                return None
            joined = join(sets, way_out)
        return replace(joined, notes=[*notes, *joined.notes])
