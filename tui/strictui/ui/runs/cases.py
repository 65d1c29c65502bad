"""A run's cases: their list with its filter, and one case with its lanes compared.

The store is read only while the list is shown.
"""

import asyncio
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from strictui.playground.conversation import Turn
from strictui.report.document import Link
from strictui.report.turn import TurnView
from strictui.report.words import verdict as verdict_of
from strictui.runs.bench.listing import CaseListing, CaseRow, ListedResult, listed_cases
from strictui.runs.store.runs import BenchRun
from strictui.session.session import Session
from strictui.ui.keys import action
from strictui.ui.messages import OpenInPlayground
from strictui.ui.playground.turn_page import INSPECT, RAW, SELECT, UNFOLD, TurnPage
from strictui.ui.runs.jobs import from_store
from strictui.ui.tasks import background
from strictui.ui.text import MUTED, WARN, WORD_STYLES, cell, fitting, lines, painted, plain
from strictui.ui.widgets.line import Search
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.table import ItemTable
from strictui.util.errors import InputError

MAX_LISTED = 500
LANE_WIDTH = 24  # with fewer cells than this for each lane, a mark stands in place of its verdict
BRIEF_HEADING_LENGTH = 7
TYPING_PAUSE_SECONDS = 0.15  # a read of the store cannot be called off, so one is not begun for every letter


class CaseList(Vertical):
    """All of a run's cases, or those behind one count."""

    def __init__(self, run: BenchRun) -> None:
        super().__init__()
        self.table: ItemTable[CaseRow] = ItemTable()
        self.behind: Link | None = None
        self._run = run
        self._status = Static(id="status")
        self._search = Search("Filter by number, tool, finding or prompt")

    def compose(self) -> ComposeResult:
        yield self._status
        yield self._search
        yield self.table

    def show(self, behind: Link | None) -> None:
        """Lists the cases behind a count, or all. A filter lasts as long as that choice does."""
        if behind != self.behind:
            self.behind = behind
            self.table.fill([], [])
            with self._search.prevent(Search.Changed):
                self._search.value = ""
        self._list()

    def catch_up(self) -> None:
        """Lists the cases again, for a run that has just ended. The cursor stays where it is."""
        if self.display:
            self._list(keep_cursor=True)

    def on_input_changed(self) -> None:
        if self.display:
            self._list(TYPING_PAUSE_SECONDS)

    @background
    async def _list(self, pause: float = 0, *, keep_cursor: bool = False) -> None:
        self._say("Reading the cases…")
        await asyncio.sleep(pause)
        numbers = self.behind.numbers if self.behind else None
        typed = self._search.value
        listing = await from_store(partial(listed_cases, run=self._run, numbers=numbers, typed=typed, limit=MAX_LISTED))
        lanes = self._run.lanes
        brief = len(lanes) * LANE_WIDTH > self.app.size.width - LANE_WIDTH
        headings = [lane[:BRIEF_HEADING_LENGTH] for lane in lanes] if brief else lanes
        rows = [(row, _cells(row, lanes, brief=brief)) for row in listing.rows]
        self.table.fill(["#", *headings, "Prompt"], rows, start=None if keep_cursor else 0)
        self._say(_how_many(listing, is_filtered=bool(typed.strip())))
        self.screen.refresh_bindings()

    def _say(self, note: str) -> None:
        title = self.behind.title if self.behind else "All cases"
        self._status.update(plain(title, "bold") + plain(f"  {note}", MUTED))


def _how_many(listing: CaseListing, *, is_filtered: bool) -> str:
    if not listing.found:
        return "Nothing matches the filter." if is_filtered else "No case has been run yet."
    if listing.found > len(listing.rows):
        return f"These are the first {len(listing.rows)} of {listing.found:,}."
    return f"The filter leaves {listing.found}." if is_filtered else ""


def _cells(row: CaseRow, lanes: list[str], *, brief: bool) -> list[Text]:
    verdicts = [_verdict_cell(row.verdicts.get(lane), brief=brief) for lane in lanes]
    return [cell(str(row.number), right=True), *verdicts, cell(row.prompt)]


def _verdict_cell(verdict: ListedResult | None, *, brief: bool) -> Text:
    if verdict is None:
        return Text()
    word = verdict.word
    said = verdict_of(word)
    shown = Text.assemble((said.mark if brief else str(said), WORD_STYLES[word]))
    if verdict.doubted and said.mark != "⚠":
        shown.append(" ⚠", WARN)
    return shown


class CaseSheet(TurnPage[int], Sheet[int]):
    """Shows the cases of a list, one at a time. It closes with the index of the one on show."""

    ABOUT = "These are the stored replies, so no server is needed. Each mask is judged against the loose lane."
    AUTO_FOCUS = ""
    BINDINGS = [
        action("right", "step(1)", "Next", "Show the next case of the list", priority=True),
        action("left", "step(-1)", "Previous", "Show the case before", show=False, priority=True),
        action("enter", "open", "Playground", "Open this case in the playground, to send it again or try a fix"),
        *SELECT,
        INSPECT,
        RAW,
        UNFOLD,
    ]

    def __init__(self, session: Session, run: BenchRun, title: str, positions: list[int], index: int) -> None:
        """`positions` are those of the list's cases, and `title` says which cases they are."""
        super().__init__(session)
        self._run = run
        self._title = title
        self._positions = positions
        self._index = index

    @property
    def turn_in_view(self) -> bool:
        return True

    def compose_body(self) -> ComposeResult:
        yield from self.compose_turn()

    def on_mount(self) -> None:
        self._load()

    @background
    async def _load(self) -> None:
        position = self._positions[self._index]
        stored = await from_store(lambda store: store.case(self._run, position))
        if stored is None:
            raise InputError(f"{self._run.name} no longer has case {position + 1}. Press esc to go back.")
        place = plain(f"{self._index + 1} of {len(self._positions)}", MUTED)
        self.show_heading(fitting([plain(f"Case {stored.number}", "bold"), place, plain(self._title)], self.line_width))
        judged = stored.judged(self._run.lanes)
        turn = Turn(stored.case, judged.results, aside=list(judged.aside))
        await self.show(turn, stored.case.caption, _effects_text(turn.view))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "step":
                return len(self._positions) > 1
            case "open":
                return self.shown is not None
        return super().check_action(action, parameters)

    def action_step(self, direction: int) -> None:
        self._index = (self._index + direction) % len(self._positions)
        self._load()

    def action_open(self) -> None:
        if self.shown:
            self.post_message(OpenInPlayground(self.shown))

    def action_back(self) -> None:
        self.close(self._index)


def _effects_text(turn: TurnView) -> Content:
    """A line for each lane but loose. Those that did harm come first."""
    lanes = sorted(turn.lanes, key=lambda lane: not lane.judged.harms)
    return lines(painted(replace(lane.effect, place=lane.name.capitalize())) for lane in lanes if lane.effect)
