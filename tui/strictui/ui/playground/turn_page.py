"""What the playground and a stored case share: one turn on show, or the launch that it waits for.

The first frame has only the introduction. The panes and the comparison are imported and built when a turn needs them.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.playground.conversation import Turn
from strictui.session.session import Session
from strictui.ui.keys import action
from strictui.ui.playground.launch_panel import LaunchPanel
from strictui.ui.sizes import TALL
from strictui.ui.tasks import follow
from strictui.ui.text import ACCENT, MUTED, lines, plain, within
from strictui.ui.widgets.pages import Result, SessionPage
from strictui.util.text import one_line

if TYPE_CHECKING:
    from strictui.checks.totals import Totals
    from strictui.ui.playground.comparison.view import ComparisonView
    from strictui.ui.playground.lanes import Lanes

SELECT = [
    action("down", "select(1)", "X-ray", "Select the next field, and open its X-ray"),
    action("up", "select(-1)", "Field before", "Select the field before", show=False),
    action("pagedown", "turn_page(1)", "Page down", "Scroll the comparison down", show=False),
    action("pageup", "turn_page(-1)", "Page up", "Scroll the comparison up", show=False),
]
INSPECT = action("i", "inspect", "Inspect", "See the selected field's finding, the X-ray, the request and the stream")
RAW = action("w", "toggle_raw", "Raw", "Show the replies as they were written, or as fields again")
UNFOLD = action("z", "toggle_unfolded", "Unfold", "Show long values and the reasoning in full, or fold them")
RELAUNCH = action("f", "relaunch", "Fix and launch", "After a failed launch: apply its fix, and launch again")

_QUESTION_MARGIN = 22  # columns of its two lines that are left for who asked, and for wrapping

_WORDS = {
    "loose": "The model writes its tool call freely, and may break the schema.",
    "strict": "It writes under a mask: the call fits, but a value may get bent.",
    "mask": "At each token, it removes every choice that the schema forbids.",
}
_TERM_COLUMNS = 8
_MAX_TOOLS = 8


class TurnArea(Container, can_focus=True):
    """Holds whichever view of the turn is on show. It keeps the focus while those come and go."""


class TurnPage(SessionPage[Result]):
    """A page that shows one turn: its question, and then its lanes as they stream, or their comparison.

    Each subclass lists the actions above among its own, in the order of its key bar.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.shown: Turn | None = None
        self.busy = False  # while a turn streams
        self.tally: Totals | None = None  # the running count, for a page that keeps one
        self._question = Content()
        self._asked = Static(id="asked")
        self._opening_words = Content()
        self._listed_tools: list[Tool] = []
        self._introduction_text = Content()
        self._introduction = Static(id="introduction")
        self._launch = LaunchPanel(self.session)
        self._area = TurnArea(self._introduction, self._launch)
        self._lanes: Lanes | None = None
        self._comparison: ComparisonView | None = None

    @property
    def can_ask(self) -> bool:
        return self.session.has_server and not self.busy

    @property
    def results(self) -> list[LaneResult]:
        """The results of the turn on show, once it has ended."""
        return self.shown.results if self.shown and not self.busy else []

    @property
    def turn_in_view(self) -> bool:
        """Whether the turn is shown, and not the launch panel. A turn outlasts a stopped server."""
        session = self.session
        if session.state == "connecting":
            return not session.problem
        return session.has_server or (session.state == "stopped" and self.shown is not None)

    @property
    def _view(self) -> Widget:
        """What belongs in the turn's area at present."""
        if not self.turn_in_view:
            return self._launch
        if self.busy and self._lanes:
            return self._lanes
        return self._comparison if self.results and self._comparison else self._introduction

    @property
    def _comparison_in_view(self) -> ComparisonView | None:
        return self._comparison if self._view is self._comparison else None

    def guarded_fix_tools(self, turn: Turn) -> list[str]:
        """The tools for which this page's fix would try the guarded level."""
        return []

    def focus_turn(self) -> None:
        """Moves the focus to the turn, where letters are keys."""
        self.set_focus(self._area)

    def compose_turn(self) -> ComposeResult:
        self._show_view()
        yield self._asked
        yield self._area

    def on_mount(self) -> None:
        follow(self, self.session.changed, self.refresh_state)
        self.refresh_state()

    def on_descendant_focus(self) -> None:
        self._show_fix_hint()

    def refresh_state(self) -> None:
        """Shows the view of the turn that belongs, and the keys that apply."""
        self._show_view()
        self._show_fix_hint()
        self.refresh_bindings()

    def _show_view(self) -> None:
        view = self._view
        for each in filter(None, (self._introduction, self._launch, self._lanes, self._comparison)):
            each.display = each is view
        self._asked.display = self.turn_in_view and bool(self._question)

    def _show_fix_hint(self) -> None:
        key = "f" if self.focused in (None, self._area) else "esc, then f"
        self._launch.name_fix_key(key)
        if self._comparison:
            self._comparison.show_hint(f"{key} tries guarded" if self.can_ask else "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        comparison = self._comparison_in_view
        match action:
            case "relaunch":
                return self._launch.can_relaunch
            case "inspect":
                return bool(self.results)
            case "select" | "turn_page" | "toggle_raw":
                return comparison is not None
            case "toggle_unfolded":
                return comparison is not None and comparison.can_unfold
        return True

    def show_question(self, case: Case, note: str = "") -> None:
        """Shows a case's last message in at most two lines, with a note under it."""
        width = self.line_width
        room = 2 * width - _QUESTION_MARGIN
        message = case.last_message
        speaker = "Tool  " if message.role == "tool" else "You  "
        text = within(plain(one_line(message.text, room), "bold"), room)
        question = Content.assemble((speaker, f"bold {ACCENT}"), text)
        # Chinese has no spaces, so wrapping by words would leave "You" on a line by itself.
        has_wide_characters = question.cell_length > len(question)
        rows = question.fold(width) if has_wide_characters else [question]
        if note:
            rows.append(within(plain(one_line(note, room), MUTED), room))
        self._question = lines(rows)
        self._asked.update(self._question)

    def introduce(self, lanes: list[str], advice: str) -> None:
        """Sets what is shown while there is no turn. It may be called before the first frame."""
        self._opening_words = _introduction(lanes, advice)
        self._draw_introduction()

    def list_tools(self, tools: list[Tool]) -> None:
        """Sets the tools that the introduction lists, in a tall window."""
        self._listed_tools = tools
        self._draw_introduction()

    def _draw_introduction(self) -> None:
        text = self._opening_words
        if self._listed_tools and self.shown is None and self.app.size.height >= TALL:
            text = lines([text, Content(), _tool_list(self._listed_tools, self.line_width)])
        if text != self._introduction_text:
            self._introduction_text = text
            self._introduction.update(text)

    async def show_empty_lanes(self, names: list[str], advice: str, waiting: Turn | None = None) -> None:
        """Shows the introduction, with the lanes in use and some advice. `waiting` is a turn that has not been sent."""
        self.shown = waiting
        self._question = Content()
        if waiting:
            self.show_question(waiting.case, waiting.case.caption)
        self.introduce(names, advice)
        self.refresh_state()

    async def show(self, turn: Turn, note: str = "", summary: Content | None = None) -> None:
        """Shows a turn that has ended, with `summary` under it."""
        self.show_question(turn.case, note)
        self._compare(turn, summary)

    def _compare(self, turn: Turn, footer: Content | None = None) -> None:
        from strictui.ui.playground.comparison.table import Shown
        from strictui.ui.playground.comparison.view import ComparisonView

        self.shown = turn
        if turn.results:
            shown = Shown(turn, self.tally, footer, self.guarded_fix_tools(turn))
            if self._comparison:
                self._comparison.show(shown)
            else:
                self._comparison = ComparisonView(shown)
                self._area.mount(self._comparison)
        self.refresh_state()

    async def play(self, case: Case, lanes: list[str], note: str = "", request: Case | None = None) -> list[LaneResult]:
        """Sends a case to some lanes, streams their replies, and returns their results.

        `request` is the case as it is sent, where that has a policy which the turn itself should not keep. If the turn
        is cancelled, what had arrived stays on show.
        """
        from strictui.ui.playground.lanes import Lanes

        run = self.session.begin_turn(request or case, lanes)
        self.busy = True
        results = None
        try:
            if self._lanes is None:
                self._lanes = Lanes(self.session)
                await self._area.mount(self._lanes)
            await self._lanes.lay_out([each.column.label for each in run.columns])
            self.show_question(case, note)
            self.refresh_state()
            results = await self._lanes.play(run)
            return results
        finally:
            self.busy = False
            self.shown = Turn(case, results or run.results_so_far())
            if self._area.is_attached and self.is_running:
                self._compare(self.shown)

    def action_relaunch(self) -> None:
        self._launch.relaunch()

    def action_select(self, direction: int) -> None:
        if self._comparison:
            self.focus_turn()
            self._comparison.move(direction)

    def action_turn_page(self, direction: int) -> None:
        if self._comparison:
            self._comparison.turn_page(direction)

    def action_toggle_raw(self) -> None:
        if self._comparison:
            self._comparison.toggle_raw()
            self.refresh_state()

    def action_toggle_unfolded(self) -> None:
        if self._comparison:
            self._comparison.toggle_unfolded()
            self.refresh_state()

    def action_inspect(self) -> None:
        """Opens the inspector at the selected field's lane and finding, or else at the first problem."""
        from strictui.ui.playground.inspect import InspectSheet

        if self._comparison:
            self.app.push_screen(InspectSheet(self.session, *self._comparison.inspected()))


def _introduction(lanes: list[str], advice: str) -> Content:
    """The three words that the screen rests on, the lanes in use, and what to do next."""
    words = [plain(word.ljust(_TERM_COLUMNS), f"bold {ACCENT}") + meaning for word, meaning in _WORDS.items()]
    names = plain(" · ", MUTED).join(plain(name, "bold") for name in lanes)
    in_use = Content.assemble("Each prompt goes to ", "these lanes: " if len(lanes) > 1 else "one lane: ", names)
    return lines([*words, Content(), in_use, plain(advice, MUTED)])


def _tool_list(tools: list[Tool], width: int) -> Content:
    """The first of the tools that the model is offered, a line each, so that a newcomer knows what to ask for."""
    shown = [plain("The model is offered these tools. None is ever run.")]
    for tool in tools[:_MAX_TOOLS]:
        properties = tool.schema.get("properties")
        fields = ", ".join(properties) if isinstance(properties, dict) else ""
        call = plain(f"  {one_line(tool.name)}", "bold") + plain(f"({one_line(fields, width)})")
        shown.append(within(call + plain(f"  {one_line(tool.description or '', width)}", MUTED), width))
    if len(tools) > _MAX_TOOLS:
        shown.append(plain(f"  and {len(tools) - _MAX_TOOLS:,} more", MUTED))
    return lines(shown)
