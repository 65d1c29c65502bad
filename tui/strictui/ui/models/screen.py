"""The model picker: which profiles fit, which are here, and the command that would start one."""

import asyncio
import itertools
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from strictui.engine import hardware
from strictui.engine.profiles import models
from strictui.engine.profiles.catalogue import BrokenProfile
from strictui.engine.profiles.profile import Profile
from strictui.model.machine import GB, Gpu
from strictui.model.tools import Tool
from strictui.session.session import Session, load_off_thread
from strictui.ui.keys import action, more_action, search_action
from strictui.ui.messages import LaunchRequested, StopRequested
from strictui.ui.meters.view import MeterRoom
from strictui.ui.models import memory_bars
from strictui.ui.models.command_view import CommandView
from strictui.ui.models.description import description
from strictui.ui.models.flags import FlagsSheet
from strictui.ui.models.hub_reader import HubReader
from strictui.ui.models.import_dialog import ImportDialog
from strictui.ui.models.listing import ListedProfile, ProfileListing, read_listing
from strictui.ui.models.rows import ShownProfile, broken_row, headings_for, profile_row
from strictui.ui.models.scorer import Scorer
from strictui.ui.models.scores import ProfileScores, score_lines
from strictui.ui.runs.job_slot import BUSY, JobSlot
from strictui.ui.tasks import background, cancel, follow, tell
from strictui.ui.text import ACCENT, BAD, MUTED, fitting, plain
from strictui.ui.widgets.dialogs import ChooseMany
from strictui.ui.widgets.line import Search
from strictui.ui.widgets.pages import MainScreen
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import ItemTable
from strictui.util.errors import InputError

if TYPE_CHECKING:
    from strictui.runs.bench.scores import ParserHint
    from strictui.runs.score.board import Score

_PROGRESS_SECONDS = 0.5
_LEAST_ROWS_FOR_PANELS = 42  # in a lower window, the meters would cut the command beside the list
_DETAIL_ROWS = 8
_TALL_DETAIL_ROWS = 11
_TALL_WINDOW = 46  # rows, in which every shipped profile is still in sight above taller boxes
_SHORTEST_BAR = 6
_LONGEST_BAR = 30


class ModelsScreen(MainScreen):
    """The list of profiles, with the command, the description and the memory of the one under the cursor."""

    NAME = "Models"
    AUTO_FOCUS = "ItemTable"
    ABOUT = (
        "A profile is a model with the flags to serve it. ★ marks the best fit, ● the one in use, and * one that is "
        f"not saved. A bar is a whole GPU's memory, or the RAM: {memory_bars.LEGEND}. In the command, + is added, "
        "~ is changed and - is removed; tab goes there to scroll it. Type any Hub id or folder in the search box to "
        "make a profile of it. Fit goes by the GPUs with the most free memory, and counts what stopping a server that "
        "was launched here would free.\n"
        "S scores the running set-up on a few fixed cases, as its clients get them: ✓ counts the right ones, and ⚠ the "
        "silently wrong. Profiles with a score come first, the best on top. Tok/s is the speed of one request, as it "
        "was measured at that set-up's last launch here."
    )
    BINDINGS = [
        action("escape", "stop_score", "Stop scoring", "Stop the score in progress"),
        action("enter", "start", "Launch", "Launch this profile, in place of any running server"),
        action("e", "edit", "Edit flags", "Edit this profile's flags; save or export it"),
        action("S", "score", "Score", "Score how well the running set-up calls tools, on a few fixed cases"),
        action("equals_sign", "compare", "Compare", "Compare all the set-ups that were scored, and open their runs"),
        action("f", "fix_parser", "Fix parser", "Launch this profile with the tool parser that its score suggests"),
        action("c", "copy", "Copy", "Copy the command, without its keys"),
        search_action("Search", "Search, or type a Hub id or a folder"),
        action("x", "stop", "Stop", "Stop a score in progress, or else the server; let go of an attached one"),
        action("r", "restart", "Restart", "Launch the last profile again"),
        action("u", "gpus", "Use GPUs", "Choose the GPUs for this profile"),
        action("o", "import", "Open a command", "Make a profile of a command, script or Compose file"),
    ]
    MORE = [more_action("discard", "Discard edits", "Go back to this profile as it is saved")]

    def __init__(self, session: Session, slot: JobSlot) -> None:
        super().__init__(session)
        self._scorer = Scorer(session, slot)
        self._advice = Static(id="advice")
        self._table: ItemTable[ListedProfile] = ItemTable()
        self._search = Search("Search, or type a Hub id or a folder", paths=True)
        self._command = CommandView()
        self._detail = Panel("Reading the profiles…", id="profile")
        self._memory = Panel(title="Memory", id="memory")
        self._memory.border_subtitle = memory_bars.LEGEND
        self._hub = HubReader(self, self._fill)
        self._ranked: list[Score] = []  # the scores in the list, the best first
        self._listing: ProfileListing | None = None
        self._edited: dict[str, Profile] = {}  # changes that are not saved, by name
        self._made: dict[str, Profile] = {}  # what those were made from, for one that has no file
        self._launched: Profile | None = None  # the session's profile when it was last looked at

    def compose_body(self) -> ComposeResult:
        yield self._advice
        yield Horizontal(Vertical(self._search, self._table), self._command, classes="beside-command")
        yield Horizontal(self._detail, self._memory, id="details")

    def meter_room(self) -> MeterRoom:
        return "row" if self.app.size.height >= _LEAST_ROWS_FOR_PANELS else "line"

    def _size_details(self) -> None:
        """Sets the height of the boxes under the list, in which each GPU has a line."""
        gpus = self._listing.next_launch.workstation.machine.gpus if self._listing else []
        usual = _TALL_DETAIL_ROWS if self.app.size.height >= _TALL_WINDOW else _DETAIL_ROWS
        self.query_one("#details").styles.height = max(usual, len(gpus) + 2)

    def on_mount(self) -> None:
        follow(self, self.session.changed, self._fill)
        follow(self, self.session.changed, self._stop_score_without_server)
        follow(self, self.session.measured, self._show_measurement)

    @background
    async def _show_measurement(self) -> None:
        if self.is_current:  # otherwise the listing is read when the screen is next shown
            await self._read_listing()
            self._fill()

    @background
    async def on_screen_resume(self) -> None:
        self._read_scores()
        first_visit = self._listing is None
        listing = await self._read_listing()
        in_use = self.session.profile
        launched_since = in_use != self._launched
        if in_use and launched_since:
            self._keep_edits_of(in_use, listing)
        self._launched = in_use
        if first_visit or launched_since:
            self._fill(go_to=(in_use or listing.best.profile).name)
        else:
            self._fill()

    async def _read_listing(self) -> ProfileListing:
        self._listing = await asyncio.to_thread(read_listing, self.session)
        self._size_details()
        return self._listing

    def _keep_edits_of(self, launched: Profile, listing: ProfileListing) -> None:
        """Takes what --set, a fix or an answer changed in a launched profile as edits, so that Enter repeats them."""
        saved = listing.profile_named(launched.name)
        if saved and saved.path == launched.path and saved.file_time != launched.file_time:
            return  # its file has changed since, and the next launch follows the file
        if self.session.policy:  # it holds for every launch, and is no part of a profile
            own = self._edited.get(launched.name) or saved
            launched = replace(launched, policy_file=own.policy_file if own else None, level=None)
        self._keep(launched, self._unedited(launched))

    def _keep(self, profile: Profile, unedited: Profile) -> None:
        """Lists a profile in place of the one of its name, until the app ends, unless that is how it is saved."""
        if profile == unedited and profile.path:
            self._edited.pop(profile.name, None)
        else:
            self._edited[profile.name] = profile
            self._made[profile.name] = unedited

    def on_resize(self) -> None:
        self._size_details()
        self.call_after_refresh(self._fill)  # the bars go by the widths of their boxes

    def on_input_changed(self) -> None:
        self._hub.pause()
        self._fill(go_to="")  # no profile has this name, so the cursor goes to the top

    def on_data_table_row_highlighted(self) -> None:
        self._show_detail()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        on_a_profile = isinstance(self._table.current, Profile)
        match action:
            case "start" | "edit" | "copy":
                return on_a_profile
            case "score":
                return not self._scorer.is_busy and self.session.state not in ("stopped", "failed", "stopping")
            case "stop_score":
                return self._scorer.is_busy
            case "compare":
                return bool(self._scorer.boards and any(board.scores for board in self._scorer.boards.all))
            case "fix_parser":
                return self._parser_offer() is not None
            case "discard":
                return self._table.current is not None and self._table.current.name in self._edited
            case "gpus":
                return (
                    on_a_profile
                    and self._listing is not None
                    and bool(self._listing.next_launch.workstation.machine.gpus)
                )
            case "stop":
                return self.session.state not in ("stopped", "failed", "stopping")
            case "restart":
                return self.session.profile is not None
        return True

    # The list and the description

    def _fill(self, go_to: str | None = None) -> None:
        """Fills the table. The cursor stays on its profile, unless `go_to` names a profile."""
        listing = self._listing
        if listing is None:
            return
        entries = _matching(self._with_edits(listing.entries), self._search.value.strip())
        shown = {entry.name: self._shown(entry) for entry in entries if isinstance(entry, Profile)}
        self._ranked = sorted((each.score for each in shown.values() if each.score), key=lambda score: score.merit)
        places = {score.profile: place for place, score in enumerate(self._ranked)}
        entries.sort(key=lambda entry: places.get(entry.name, len(places)))
        names = [entry.name for entry in entries]
        current = self._table.current
        start = None
        if go_to is not None:
            start = names.index(go_to) if go_to in names else 0
        elif current and current.name in names:
            start = names.index(current.name)
        has_speeds = any(each.speed for each in shown.values())
        headings = headings_for(self.app.size.width, has_scores=bool(places), has_speeds=has_speeds)
        self.set_class(bool(places), "-scored")

        def cells(entry: ListedProfile, bar_width: int) -> list[Text]:
            if isinstance(entry, BrokenProfile):
                row = broken_row(entry)
            else:
                row = profile_row(shown[entry.name], listing, bar_width, brief=not self.is_wide)
            return [row.get(heading, Text()) for heading in headings]

        spare = self._table.spare_width(headings, [cells(entry, _SHORTEST_BAR) for entry in entries])
        bar_width = min(_LONGEST_BAR, _SHORTEST_BAR + max(0, spare))
        self._table.fill(headings, [(entry, cells(entry, bar_width)) for entry in entries], start)
        self._show_detail()

    def _with_edits(self, entries: list[ListedProfile]) -> list[ListedProfile]:
        """The entries with each edited profile in place of its original, and the new ones at the end."""
        edited: list[ListedProfile] = []
        for entry in entries:
            if isinstance(entry, Profile) and entry.name in self._edited:
                edited.append(self._edited[entry.name])
            else:
                edited.append(entry)
        listed_names = {entry.name for entry in entries}
        edited += [profile for name, profile in self._edited.items() if name not in listed_names]
        return edited

    def _unedited(self, profile: Profile) -> Profile:
        """A profile as it is saved or, if it never was, as it was made."""
        saved = self._listing.profile_named(profile.name) if self._listing else None
        return saved or self._made.get(profile.name, profile)

    def _shown(self, profile: Profile) -> ShownProfile:
        is_running = self.session.running_launch is not None and self.session.name == profile.name
        scores = None
        if self._listing and (board := self._scorer.board):
            scores = ProfileScores.of(profile, board, self.session, self._listing.next_launch.workstation)
        return ShownProfile(
            profile,
            is_edited=profile.name in self._edited,
            is_running=is_running,
            scores=scores,
            measurement=self._listing.next_launch.workstation.measurement(profile) if self._listing else None,
        )

    def _show_detail(self) -> None:
        entry = self._table.current
        if self._listing is None:
            return
        if isinstance(entry, Profile):
            launch = self._listing.next_launch
            self._command.show_command(launch.command(entry), launch.command(self._unedited(entry)))
            self._detail.border_title = plain(entry.name)
            shown = self._shown(entry)
            scores = score_lines(shown.scores, self._ranked, self._scorer.problem)
            self._detail.show(description(shown, self._listing, self.session, scores))
            self._memory.show(memory_bars.memory_text(launch.workstation.memory_uses(entry), self._memory.size.width))
        else:
            self._command.clear("There is nothing to launch.")
            self._memory.say("No profile is chosen.")
            self._detail.border_title = plain(entry.name if entry else "")
            if entry:
                self._detail.say(entry.problem, BAD)
            else:
                self._detail.say("No profile, Hub id or folder matches.")
        self._show_advice()
        self.refresh_bindings()
        self._ask_hub(self._listing)

    def _ask_hub(self, listing: ProfileListing) -> None:
        """Asks about the profile under the cursor first. A search that is not yet owner/name is not asked about."""
        wanted = self._with_edits(listing.entries)
        current = self._table.current
        if isinstance(current, Profile) and (current in wanted or "/" in current.model):
            wanted.insert(0, current)
        self._hub.want(listing.next_launch.workstation, [each for each in wanted if isinstance(each, Profile)])

    def _show_advice(self) -> None:
        if self._scorer.is_busy:
            self._advice.update(self._scorer.progress(self.line_width), layout=False)
        elif self._listing:
            self._advice.update(self._advice_line(self._listing), layout=False)

    def _advice_line(self, listing: ProfileListing) -> Content:
        """What to do here, and what Enter would do."""
        if self.session.running_launch:
            first = f"Choose a model with ↑ ↓. Enter stops {self.session.name} and launches it."
        elif listing.next_launch.workstation.engine or listing.next_launch.engine_problem:
            first = "Choose a model with ↑ ↓, and press Enter to launch it."
        else:
            first = "Choose a model with ↑ ↓. Enter offers to install vLLM, and then launches it."
        parts = [plain(first, "bold"), plain("★ is the best fit.", ACCENT)]
        parts.append(plain("To change a flag first, press e.", MUTED))
        return fitting(parts, self.line_width, " ")

    # Scores

    @background
    async def _read_scores(self) -> None:
        """The list does not wait for the store."""
        await self._scorer.read()
        if self._scorer.boards:
            self._fill()

    def action_score(self) -> None:
        self.score(None)

    def score(self, tools: list[Tool] | None) -> None:
        if self._scorer.is_busy:
            tell(self, BUSY, "error")
        else:
            self._score(tools)

    @background
    async def _score(self, tools: list[Tool] | None) -> None:
        timer = self.set_interval(_PROGRESS_SECONDS, self._show_advice)
        self.call_next(self._show_detail)
        try:
            run = await self._scorer.score(tools, partial(tell, self, severity="warning"), self.action_stop_score)
        finally:
            timer.stop()
            self.call_next(self._show_detail)
        await load_off_thread("strictui.ui.runs.run_sheet")
        from strictui.ui.runs.run_sheet import RunSheet

        if self.session.running_launch:
            self._fill(go_to=self.session.name)
        elif self.app.screen is self:  # an attached server is no profile, so no row has its score
            self.app.push_screen(RunSheet(self.session, run))
            return
        if self.app.screen is not self:
            tell(self, f"{run.name} is done.")

    def action_stop_score(self) -> None:
        cancel(self, self._score)

    def _stop_score_without_server(self) -> None:
        if self._scorer.has_lost_its_server:
            self.action_stop_score()

    @background
    async def action_compare(self) -> None:
        await load_off_thread("strictui.ui.models.scores_sheet")
        from strictui.ui.models.scores_sheet import ScoresSheet

        if self._listing and self.app.screen is self:  # a second key press may arrive before the first has opened it
            entry = self._table.current
            measurements = self._listing.next_launch.workstation.measurements
            self.app.push_screen(ScoresSheet(self.session, self._scorer, measurements, entry.name if entry else None))

    def _parser_offer(self) -> "ParserHint | None":
        profile = self._table.current
        scores = self._shown(profile).scores if isinstance(profile, Profile) else None
        return scores.offer if scores else None

    @background
    async def action_fix_parser(self) -> None:
        from strictui.ui.parser_fix import launch_with_parser

        if isinstance(profile := self._table.current, Profile) and (hint := self._parser_offer()):
            await launch_with_parser(self, self.session, profile, hint)

    # Actions

    def action_start(self) -> None:
        if isinstance(profile := self._table.current, Profile):
            self.post_message(LaunchRequested(profile))

    def action_copy(self) -> None:
        self._command.copy()

    def action_discard(self) -> None:
        if entry := self._table.current:
            self._edited.pop(entry.name, None)
            self._made.pop(entry.name, None)
            self._fill()

    def action_stop(self) -> None:
        if self._scorer.is_busy:
            self.action_stop_score()
        else:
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
            listed = self._with_edits(self._listing.entries if self._listing else [])
            await self._edit(replace(profile, name=_unused_name(profile.name, {entry.name for entry in listed})))

    async def _edit(self, profile: Profile) -> None:
        """Opens the flag editor. What it leaves unsaved is kept until the app ends."""
        sheet = FlagsSheet(self.session, profile, self._unedited(profile))
        launch = await self.app.push_screen_wait(sheet)
        if sheet.saved:
            self._edited.pop(profile.name, None)
        self._keep(sheet.profile, sheet.unedited)
        if launch:
            self.post_message(LaunchRequested(sheet.profile))
        if sheet.saved:
            await self._read_listing()
        self._fill(go_to=sheet.profile.name)

    @background
    async def action_gpus(self) -> None:
        profile = self._table.current
        if not isinstance(profile, Profile) or self._listing is None:
            return
        machine = self._listing.next_launch.workstation.machine
        used = hardware.chosen_gpus(profile, machine)
        options = [(_gpu_label(gpu), hardware.device_id(gpu), gpu in used) for gpu in machine.gpus]
        chosen = await self.app.push_screen_wait(ChooseMany(f"GPUs for {profile.name}", options))
        if not chosen:
            return
        self._keep(profile.with_env({hardware.VISIBLE_DEVICES: ",".join(chosen)}), self._unedited(profile))
        self._fill()
        needed = hardware.gpus_needed(profile)
        if len(chosen) != needed:
            tell(self, f"It uses {needed} of them. Press e to set tensor-parallel-size.")


def _matching(entries: list[ListedProfile], typed: str) -> list[ListedProfile]:
    """The entries that a search finds, with a new profile at the end if it may name a model that has none."""
    found = [entry for entry in entries if typed.casefold() in f"{entry.name} {_model_of(entry)}".casefold()]
    has_a_profile = any(_model_of(entry) == typed for entry in found)
    may_be_a_model = "/" in typed or not found
    if typed and may_be_a_model and not has_a_profile:
        with suppress(InputError):
            found.append(models.profile_for(typed))
    return found


def _unused_name(name: str, taken: set[str]) -> str:
    """A name for an imported profile, under which it hides no other."""
    numbered = (f"my-{name}-{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name, f"my-{name}"], numbered) if each not in taken)


def _model_of(entry: ListedProfile) -> str:
    return entry.model if isinstance(entry, Profile) else ""


def _gpu_label(gpu: Gpu) -> str:
    free = "memory n/a" if gpu.memory_free is None else f"{gpu.memory_free / GB:.0f} GB free"
    return f"{gpu.index}  {gpu.name}  {free}"
