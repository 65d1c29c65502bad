"""Wires the screens to the session, and answers their messages.

The first frame shows only the playground, or on a first start Models. Every screen but the playground brings heavy
libraries, such as aiohttp, SQLite or Textual's tables, so each is imported when it is first opened.
"""

from __future__ import annotations

import asyncio
import gc
import signal
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from rich.theme import Theme
from textual import events
from textual.app import App, SystemCommand
from textual.color import Color
from textual.filter import LineFilter
from textual.screen import Screen

from strictui.session.news import ServerNews
from strictui.session.session import Session, load_off_thread
from strictui.ui import messages, sizes
from strictui.ui.key_queue import KeyQueue
from strictui.ui.keys import MAIN_SCREENS, action, screen_actions
from strictui.ui.opening import Opening, Preferences
from strictui.ui.playground.screen import PlaygroundScreen
from strictui.ui.runs.job_slot import JobSlot
from strictui.ui.tasks import background, cancel, tell
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN
from strictui.ui.widgets.pages import Page
from strictui.util.logs import log_traceback, traceback_text
from strictui.util.paths import servers_dir
from strictui.util.text import printable

if TYPE_CHECKING:
    from strictui.engine.left import LeftServer
    from strictui.engine.profiles.profile import Profile
    from strictui.model.target import Consent
    from strictui.runs.load.plan import LoadOptions
    from strictui.runs.pins.board import PinBoard
    from strictui.session.server import Server
    from strictui.ui.runs.screen import RunsScreen

_QUIT = "Quit; it asks whether to stop a launched server, or leave it running"
_FIRST_STYLES = ["app.tcss", "meters/meters.tcss", "playground/turn.tcss"]  # what the first frame needs


class AlwaysStyled(LineFilter):
    """A filter that gives every segment a style.

    Textual's filter for NO_COLOR crashes on a segment with no style, and some widgets draw those.
    """

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(segment.text, Style.null()) if segment.style is None else segment for segment in segments]


_ALWAYS_STYLED = AlwaysStyled()  # only one, since Textual caches a line by its filter


class StrictuiApp(App[None]):
    """The five main screens, each a Textual mode, around one session."""

    TITLE = "strictui"
    CSS_PATH = list(_FIRST_STYLES)
    DEFAULT_MODE = "playground"
    HORIZONTAL_BREAKPOINTS = sizes.WIDTH_CLASSES
    VERTICAL_BREAKPOINTS = sizes.HEIGHT_CLASSES
    BINDINGS = [
        *(
            action(f"{number},f{number + 1}", f"switch_mode('{name.lower()}')", name, f"Go to {name}", show=False)
            for number, name in enumerate(MAIN_SCREENS, 1)
        ),
        action("ctrl+p", "command_palette", "Commands", "Search these actions, and change the theme", show=False),
        # ^q works in a dialog too; ^c does not, since it copies selected text first.
        action("ctrl+q", "quit", "Quit", _QUIT, show=False, priority=True),
        action("q,ctrl+c", "quit", "Quit", _QUIT, show=False),
    ]

    def __init__(self, opening: Opening) -> None:
        super().__init__()
        self.session = Session(opening.target.policy)
        self._job_slot = JobSlot()
        self._keys = KeyQueue(self)
        self._news = ServerNews()
        self._opening = opening
        self._pins: PinBoard | None = None
        self._spared: set[LeftServer] = set()  # the left servers beside which the user has agreed to launch
        self._preferences = Preferences()
        # --trust was given for the profile on the command line, not for one that is chosen later.
        self._later_consent = replace(opening.target.consent, trust=False)
        self.add_mode("playground", lambda: PlaygroundScreen(self.session, self._preferences, opening))
        self.add_mode("models", self._models_screen)
        self.add_mode("traffic", self._traffic_screen)
        self.add_mode("runs", self._runs_screen)
        self.add_mode("log", self._log_screen)
        self.animation_level = "none"
        if (theme := self._preferences.get("theme")) in self.available_themes:
            self.theme = str(theme)

    def _models_screen(self) -> Screen[None]:
        from strictui.ui.models.screen import ModelsScreen

        return ModelsScreen(self.session, self._job_slot)

    def _traffic_screen(self) -> Screen[None]:
        from strictui.ui.traffic.screen import TrafficScreen

        return TrafficScreen(self.session)

    def _runs_screen(self) -> Screen[None]:
        from strictui.ui.runs.screen import RunsScreen

        return RunsScreen(self.session, self._later_consent, self._job_slot)

    def _log_screen(self) -> Screen[None]:
        from strictui.ui.log_screen import LogScreen

        return LogScreen(self.session)

    @property
    def _playground(self) -> PlaygroundScreen:
        screen = self.get_screen_stack("playground")[0]
        assert isinstance(screen, PlaygroundScreen)
        return screen

    @property
    def _runs(self) -> RunsScreen:
        """The Runs screen, which exists once it has been opened."""
        from strictui.ui.runs.screen import RunsScreen

        screen = self.get_screen_stack("runs")[0]
        assert isinstance(screen, RunsScreen)
        return screen

    # Starting and ending

    async def on_mount(self) -> None:
        self.session.changed.subscribe(self._tell_news)
        self.theme_changed_signal.subscribe(self, lambda _: self._theme_changed())
        if not self.is_headless:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
        if self._has_no_server_in_mind and not _may_have_left_servers():
            self._read_later_styles()
            await self._open_on_models()  # nothing has been painted yet, so the playground is never seen

    def on_ready(self) -> None:
        """Everything that the first frame did not have to wait for."""
        if not gc.isenabled():  # the command line paused it for the first frame
            gc.freeze()  # what the imports made stays for good, and need not be searched at each collection
            gc.enable()
        self._read_later_styles()
        if self._opening.demo:  # first, so that it cannot cover a question about the launch
            self.on_demo_requested(messages.DemoRequested(self._opening.demo, self._opening.thinking))
        self._playground.open_files()
        self.connect()

    def _read_later_styles(self) -> None:
        folder = Path(__file__).parent
        later_styles = set(folder.rglob("*.tcss")) - {folder / name for name in _FIRST_STYLES}
        self.stylesheet.read_all(sorted(later_styles))
        self._share_colours()

    async def action_quit(self) -> None:
        """Quitting again while the app asks is an answer."""
        from strictui.ui.leaving import AskAtQuit

        if isinstance(self.screen, AskAtQuit):
            self.screen.action_confirm()
        else:
            self._ask_and_quit()

    @background
    async def _ask_and_quit(self) -> None:
        """Asks first what becomes of a server that was launched or found here."""
        from strictui.ui.leaving import AskAtQuit

        session = self.session
        fate = None
        if session.running_launch and session.state != "stopping":
            question = AskAtQuit(session.running_launch, is_loading=not session.has_server, has_tap=session.has_tap)
            fate = await self.push_screen_wait(question)
            if fate is None:
                return
        if fate == "leave":
            left = await session.leave()
            self.exit(message=Text(printable(f"{left.whereabouts}\n{left.how_to_stop}")))
            return
        if fate == "stop" or session.state == "stopping":
            await session.stop()
        self.exit()

    async def on_unmount(self) -> None:
        await self.session.close()

    def _fatal_error(self) -> None:
        """Reports a crash. Textual's own report prints each frame's variables, which may hold a key."""
        error = self._exception
        assert error
        self.panic(Text(f"{traceback_text(error)}\nstrictui stopped on an unexpected error. {log_traceback(error)}"))

    async def on_event(self, event: events.Event) -> None:
        is_new_input = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if is_new_input and self._keys.holds_back(event):  # type: ignore[arg-type]
            return
        await super().on_event(event)

    # The server

    @property
    def _has_no_server_in_mind(self) -> bool:
        """Whether neither the command line nor an earlier run gives a reason to use any one server."""
        opening = self._opening
        target = opening.target
        has_a_purpose = target.url or target.profile or target.settings or opening.demo or opening.conversation
        return not (has_a_purpose or self._preferences.get("profile"))

    @background
    async def connect(self) -> None:
        """Attaches to the named server, finds a left one, or launches a profile. A first run lets the user pick."""
        if self._preferences.problem:
            tell(self, self._preferences.problem, "warning")
        target = self._opening.target
        if target.url:
            await self.session.keep_attached(target, self._choose_model, self._warn_without_probe)
            return
        if await self._go_on_with_left_server():
            return
        if self._has_no_server_in_mind:
            await self._open_on_models()
            return
        await load_off_thread("strictui.ui.consent")
        from strictui.session.workstation import Workstation

        last_used = self._preferences.get("profile")
        try:
            profile = await asyncio.to_thread(lambda: Workstation.survey().chosen_profile(target, last_used))
            if self.session.state != "connecting" or self.session.profile:
                return  # the user has stopped it, or launched another, meanwhile
            if not await self._launch(profile, target.consent):
                self.session.become("stopped")
        except Exception as error:
            self.session.fail(error)

    async def _open_on_models(self) -> None:
        self.session.watch_machine()
        self.session.become("stopped")
        await self.switch_mode("models")

    async def _go_on_with_left_server(self) -> bool:
        """False if no server was left running that the command line could mean."""
        if not _may_have_left_servers():
            return False
        await load_off_thread("strictui.ui.finding")
        from strictui.ui.finding import go_on_with_left

        try:
            return await go_on_with_left(self, self.session, self._opening.target)
        except Exception as error:
            self.session.fail(error)
            return True

    async def _choose_model(self, models: list[str]) -> str:
        from strictui.ui.widgets.dialogs import Choose

        return await self.push_screen_wait(Choose("Which model?", [(name, name) for name in models])) or models[0]

    def _warn_without_probe(self, server: Server) -> None:
        from strictui.session.server import WITHOUT_PROBE

        if server.probe is None:
            tell(self, WITHOUT_PROBE)

    def _tell_news(self) -> None:
        if warnings := self._news.take(self.session.server):
            tell(self, "\n".join(warnings), "warning")

    async def _launch(self, profile: Profile, consent: Consent) -> bool:
        """Asks what must be asked, and begins the launch. False if the user declined."""
        await load_off_thread("strictui.ui.finding")
        from strictui.ui.consent import approve
        from strictui.ui.finding import make_room

        approved = await approve(self, [profile.with_policy(self.session.policy)], consent)
        if approved is None or not await make_room(self, self.session, profile.name, self._spared):
            return False
        await self.session.keep_launched(approved[0])
        if profile.path:
            self._preferences.remember("profile", profile.name if profile.shipped else str(profile.path.absolute()))
        return True

    # The screens' messages

    @background
    async def on_launch_requested(self, message: messages.LaunchRequested) -> None:
        await load_off_thread("strictui.ui.consent")
        if await self._launch(message.profile, self._later_consent):
            await self._go_to("playground", for_a_launch=True)

    @background
    async def on_stop_requested(self, message: messages.StopRequested) -> None:
        await self.session.stop()

    @background
    async def on_open_in_playground(self, message: messages.OpenInPlayground) -> None:
        await self._go_to("playground")
        self._playground.open_turn(message.turn)

    @background
    async def on_replay_requested(self, message: messages.ReplayRequested) -> None:
        await self._go_to("runs")
        self._runs.replay(message.recording)

    @background
    async def on_trial_requested(self, message: messages.TrialRequested) -> None:
        await self._go_to("runs")
        self._runs.trial(message.tools, message.about)

    @background
    async def on_score_requested(self, message: messages.ScoreRequested) -> None:
        from strictui.ui.models.screen import ModelsScreen

        await self._go_to("models")
        assert isinstance(self.screen, ModelsScreen)
        self.screen.score(message.tools)

    @background
    async def on_resume_requested(self, message: messages.ResumeRequested) -> None:
        await self._go_to("runs")
        self._runs.resume(message.run)

    @background
    async def on_pin_requested(self, message: messages.PinRequested) -> None:
        board = await self._pin_board()
        pinned = await board.pin_turns(message.turns)
        tell(self, f"{pinned} Change the model or a flag, then press = to compare.")

    @background
    async def on_pins_requested(self, message: messages.PinsRequested) -> None:
        asked_from = self.screen
        board = await self._pin_board()
        await board.refresh()
        await load_off_thread("strictui.ui.pins.sheet")
        from strictui.ui.pins.sheet import PinsSheet

        if self.screen is asked_from and not isinstance(asked_from, PinsSheet):
            self.push_screen(PinsSheet(self.session, board))

    async def _pin_board(self) -> PinBoard:
        await load_off_thread("strictui.runs.pins.board")
        from strictui.runs.pins.board import PinBoard

        self._pins = self._pins or PinBoard()
        return self._pins

    def on_export_requested(self, message: messages.ExportRequested) -> None:
        # To begin again would cancel one whose folder is still being written.
        if not any(worker.group == self._export.__name__ and not worker.is_finished for worker in self.workers):
            self._export(message)

    @background
    async def _export(self, message: messages.ExportRequested) -> None:
        await load_off_thread("strictui.ui.export")
        from strictui.ui.export import export_in_use

        await export_in_use(self, self.session, message.verdict, self._playground.conversation.draft.levels)

    def on_demo_requested(self, message: messages.DemoRequested) -> None:
        from strictui.ui.demo.screen import DemoSheet

        if self.session.reserved_because:
            tell(self, self.session.reserved_because, "error")
        else:
            self.push_screen(DemoSheet(self.session, message.cases, message.thinking))

    def on_load_test_requested(self, message: messages.LoadTestRequested) -> None:
        if self.screen is message.screen:  # a second key press may arrive before the first has been answered
            self._offer_load_test()

    @background
    async def _offer_load_test(self) -> None:
        await load_off_thread("strictui.ui.runs.load_test")
        from strictui.ui.runs.load_test import ask_for_load, show_load

        if (job := self._job_slot.job) and job.load_progress:
            await show_load(self, job)
        elif self._playground.busy:
            tell(self, "The playground's turn would spoil a load test. Wait for it, or cancel it.", "error")
        elif options := await ask_for_load(self, self.session, self._job_slot):
            self._load_test(options)

    @background
    async def _load_test(self, options: LoadOptions) -> None:
        from strictui.ui.runs.load_test import do_load

        await do_load(self, self.session, self._job_slot, options, partial(cancel, self, self._load_test))

    def on_run_stop_requested(self) -> None:
        self._job_slot.stop()

    def on_help_requested(self, message: messages.HelpRequested) -> None:
        from strictui.ui.help import keys_help

        if self.screen is message.screen:  # a second key press may arrive before the first has opened it
            self.push_screen(keys_help(message.screen, message.about))

    @background
    async def on_more_requested(self, message: messages.MoreRequested) -> None:
        from strictui.ui.help import more_menu

        if self.screen is message.screen and (chosen := await self.push_screen_wait(more_menu(message.screen))):
            await self.run_action(chosen.binding.action, chosen.owner)

    def on_server_info_requested(self) -> None:
        from strictui.ui.help import server_help

        if not self.screen.is_modal:
            self.push_screen(server_help(self.session))

    async def _go_to(self, mode: str, *, for_a_launch: bool = False) -> None:
        """To a main screen itself, past any sheet that was left open over it. A launch stops at one that follows it."""
        await self.switch_mode(mode)
        while len(self.screen_stack) > 1:
            if for_a_launch and isinstance(self.screen, Page) and self.screen.FOLLOWS_A_LAUNCH:
                return
            await self.screen.dismiss()

    # Looks

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [_ALWAYS_STYLED, *filters] if self.no_color else filters

    def _theme_changed(self) -> None:
        self._preferences.remember("theme", self.theme)
        self._share_colours()

    def _share_colours(self) -> None:
        self.console.push_theme(_rich_theme(self.get_css_variables()))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for entry in screen_actions(screen):
            if entry.applies and entry.binding.action != "command_palette":
                run = partial(self.run_action, entry.binding.action, entry.owner)
                yield SystemCommand(entry.binding.description, entry.binding.tooltip, run)
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)


def _may_have_left_servers() -> bool:
    """A look at their records alone, which is quick enough for the first frame."""
    return any(servers_dir().glob("*.json"))


def _rich_theme(variables: Mapping[str, str]) -> Theme:
    """A theme that lets the Rich text of tables, reports and the log use the app's colours, by the same names."""
    styles = {MUTED: Style()}
    for name in (GOOD, BAD, WARN, ACCENT):
        colour = Color.parse(variables[name.removeprefix("$")])
        styles[name] = Style(color=colour.rich_color)
    return Theme(styles)
