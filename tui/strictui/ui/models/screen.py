"""Profiles and models: which fit, which are here, and which to start."""

import asyncio
from contextlib import suppress

from rich.text import Text
from textual.app import ComposeResult

from strictui.engine import hardware, models
from strictui.engine.catalogue import BrokenProfile
from strictui.engine.profile import Profile
from strictui.model.machine import Gpu
from strictui.session.session import Session
from strictui.ui.keys import action, search_action
from strictui.ui.messages import LaunchRequested, StopRequested
from strictui.ui.models.flags import FlagsSheet
from strictui.ui.models.importing import ImportDialog
from strictui.ui.models.listing import Entry, Listing
from strictui.ui.tasks import background, follow, tell
from strictui.ui.text import BAD, GOOD, MUTED, WARN, cell, lines, plain
from strictui.ui.widgets.dialogs import ChooseMany
from strictui.ui.widgets.pages import MainScreen
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.search import Search
from strictui.ui.widgets.table import Table
from strictui.util.errors import InputError


class ModelsScreen(MainScreen):
    NAME = "Models"
    AUTO_FOCUS = "Table"
    ABOUT = (
        "Type any Hub id or folder in the search box to make a profile of it. Fit goes by the memory that is free now."
    )
    BINDINGS = [
        action("enter", "start", "Start", "Launch this profile, in place of any running server"),
        action("e", "edit", "Flags", "Edit this profile's flags; save or export it"),
        search_action("Search", "Search, or type a Hub id or a folder"),
        action("x", "stop", "Stop", "Stop the server, or leave an attached one"),
        action("r", "restart", "Restart", "Launch the last profile again"),
        action("g", "gpus", "GPUs", "Choose the GPUs for this profile"),
        action("i", "import", "Import", "Make a profile of a vllm serve command or config file"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._table: Table[Entry] = Table()
        self._search = Search("Search, or type a Hub id or a folder", paths=True)
        self._detail = Panel("Reading the profiles…")
        self._listing: Listing | None = None
        self._edited: dict[str, Profile] = {}  # changes that are not saved, by name

    def compose_body(self) -> ComposeResult:
        yield self._search
        yield self._table
        yield self._detail

    def on_mount(self) -> None:
        follow(self, self.session.changed, self._fill)

    @background
    async def on_screen_resume(self) -> None:
        first, self._listing = self._listing is None, await asyncio.to_thread(Listing.gather)
        self._fill(self.session.name if first else None)

    def on_resize(self) -> None:
        self._fill()

    def on_input_changed(self) -> None:
        self._fill("")

    def _entries(self, listing: Listing) -> list[Entry]:
        typed = self._search.value.strip()
        known = {entry.name for entry in listing.entries}
        entries = [self._edited.get(e.name, e) if isinstance(e, Profile) else e for e in listing.entries]
        entries += [profile for name, profile in self._edited.items() if name not in known]
        found = [e for e in entries if typed.casefold() in f"{e.name} {getattr(e, 'model', '')}".casefold()]
        if typed and all(getattr(entry, "model", "") != typed for entry in found) and ("/" in typed or not found):
            with suppress(InputError):
                found.append(models.profile_for(typed))
        return found

    def _fill(self, go_to: str | None = None) -> None:
        if self._listing is None:
            return
        entries = self._entries(self._listing)
        start = None if go_to is None else next((n for n, e in enumerate(entries) if e.name == go_to), 0)
        headings = ["", "Profile", "Needs", "Fits", "Downloaded", "Run before"] + ["Model"] * self.is_wide
        self._table.fill(headings, [(entry, self._row(entry, self._listing)) for entry in entries], start)
        self.on_data_table_row_highlighted()

    def _row(self, entry: Entry, listing: Listing) -> list[Text]:
        if isinstance(entry, BrokenProfile):
            return [cell("✗", BAD), cell(entry.name, BAD), cell("broken", BAD), *[cell("")] * 4]
        session = self.session
        running = session.launch is not None and session.name == entry.name and session.state != "failed"
        fits = {True: cell("✓ yes", GOOD), False: cell("✗ no"), None: cell("?")}
        return [
            cell("●" if running else ""),
            cell(entry.name + " *" * (entry.name in self._edited or entry.path is None), "bold"),
            cell(f"{entry.memory_gb:g} GB" if entry.memory_gb else "?", right=True),
            cell("in use") if running else fits[hardware.fit(entry, listing.machine).fits],
            cell("yes" if entry.model in listing.downloaded else "no"),
            cell("yes" if entry.tested else "never"),
            cell(entry.model),
        ]

    def on_data_table_row_highlighted(self) -> None:
        entry = self._table.current
        if isinstance(entry, Profile) and self._listing:
            parsers = [
                f"{kind} parser {entry.flags[key]}"
                for kind, key in (("tool", "tool-call-parser"), ("reasoning", "reasoning-parser"))
                if entry.flags.get(key)
            ]
            shown = [plain(entry.model, "bold") + plain(f"  {', '.join(parsers)}", MUTED), plain(entry.notes)]
            shown.append(plain(f"Memory: {hardware.fit(entry, self._listing.machine).detail}.", MUTED))
            if entry.name in self._edited or entry.path is None:
                shown.append(plain("* Not saved. Press e, then s.", WARN))
        else:
            shown = [
                plain(entry.problem, BAD)
                if isinstance(entry, BrokenProfile)
                else plain("No profile, Hub id or folder matches.", MUTED)
            ]
        self._detail.show(lines(filter(None, shown)))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        session, chosen = self.session, isinstance(self._table.current, Profile)
        return {
            "start": chosen,
            "edit": chosen,
            "gpus": chosen and bool(self._listing and self._listing.machine.gpus),
            "stop": session.state not in ("stopped", "failed", "stopping"),
            "restart": session.profile is not None,
        }.get(action, True)

    def action_start(self) -> None:
        if isinstance(profile := self._table.current, Profile):
            self.post_message(LaunchRequested(profile))

    def action_stop(self) -> None:
        self.post_message(StopRequested())

    def action_restart(self) -> None:
        if profile := self.session.profile:
            self.post_message(LaunchRequested(profile))

    @background
    async def action_edit(self) -> None:
        if isinstance(profile := self._table.current, Profile):
            await self._edit(profile)

    @background
    async def action_import(self) -> None:
        if profile := await self.app.push_screen_wait(ImportDialog()):
            await self._edit(profile)

    async def _edit(self, profile: Profile) -> None:
        sheet = FlagsSheet(self.session, profile)
        launch = await self.app.push_screen_wait(sheet)
        if sheet.saved:
            self._edited.pop(profile.name, None)
        if sheet.profile != (sheet.saved or profile) or sheet.profile.path is None:
            self._edited[sheet.profile.name] = sheet.profile
        self._listing = await asyncio.to_thread(Listing.gather)
        self._fill(sheet.profile.name)
        if launch:
            self.post_message(LaunchRequested(sheet.profile))

    @background
    async def action_gpus(self) -> None:
        profile, listing = self._table.current, self._listing
        if not isinstance(profile, Profile) or listing is None:
            return
        used = hardware.usable_gpus(profile, listing.machine)
        options = [
            (
                f"{gpu.index}  {gpu.name}  {_free(gpu)}",
                gpu.uuid if gpu.mig and gpu.uuid else str(gpu.index),
                gpu in used,
            )
            for gpu in listing.machine.gpus
        ]
        if chosen := await self.app.push_screen_wait(ChooseMany(f"GPUs for {profile.name}", options)):
            self._edited[profile.name] = profile.with_env({"CUDA_VISIBLE_DEVICES": ",".join(chosen)})
            self._fill()
            if len(chosen) != hardware.gpus_needed(profile):
                tell(self, f"It uses {hardware.gpus_needed(profile)} of them. Press e to set tensor-parallel-size.")


def _free(gpu: Gpu) -> str:
    free = gpu.memory_free
    return "memory n/a" if free is None else f"{free / hardware.GB:.0f} GB free"
