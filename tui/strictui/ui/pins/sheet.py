"""The pins beside a replay of their prompts on the server in use, with the selected row in detail under them."""

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList, Static

from strictui.playground.conversation import Turn
from strictui.report.calls import DIFFERS, ValueView
from strictui.report.turn import LaneView, TurnView
from strictui.report.words import MARKS
from strictui.runs.pins.board import PinBoard, Replay
from strictui.runs.pins.contrast import contrast, described
from strictui.session.origin import current_origin
from strictui.session.session import Session
from strictui.ui import sizes
from strictui.ui.keys import action
from strictui.ui.messages import OpenInPlayground
from strictui.ui.pins.grid import FIGURES, Figure, Grid, PinColumn, columns_of, padded, prompt_label
from strictui.ui.tasks import background, cancel, follow, tell
from strictui.ui.text import ACCENT, BAD, MUTED, SEVERITY, WARN, lines, painted, plain, within
from strictui.ui.widgets.dialogs import Confirm
from strictui.ui.widgets.pages import SessionPage, Sheet
from strictui.ui.widgets.panel import ClickableText, Panel
from strictui.util.jsondata import label
from strictui.util.text import count, one_line

_HOW_TO_BEGIN = """\
Nothing is pinned yet. A pin keeps results after their server has gone.

1. Send a few prompts in the playground. Then press esc, and p to pin them.
2. Press 1, change the model or a flag, and launch it.
3. Press = to replay the same prompts beside the pinned ones."""
_HOW_TO_GO_ON = "Change the model or a flag under 1 Models and launch it. Then = replays these prompts beside this pin."
_FEW_TURNS = 10

_NAME_WIDTH = 4  # cells, for "now" and a gap
_MAX_FIELDS = 40  # of one call; no line could show more
_MAX_ERROR = 400  # characters
_DIFFERS = plain(f"{DIFFERS} ", f"bold {ACCENT}")


class _Rows(OptionList):
    """The grid's rows. Enter, or a double click, goes to the sheet."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("select", "scroll_left", "scroll_right")

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2:
            self.app.simulate_key("enter")


class PinsSheet(SessionPage[None], Sheet[None]):
    """Shows the board, and replays its prompts whenever it is in front of a server with a new set-up."""

    AUTO_FOCUS = "_Rows"
    ABOUT = (
        "Each column is one set-up, headed by how it differs from pin 1. ≠ marks an answer that differs from "
        "pin 1's. ✓ is valid, ⚠ has a value to check or was harmed, ✗ is invalid, ○ made no call, and ! failed.\n"
        "Select a row of totals to see what it means, and each whole set-up."
    )
    FOLLOWS_A_LAUNCH = True
    BINDINGS = [
        action("enter", "open", "Open", "Show the selected column's turn in the playground"),
        action("p", "pin", "Pin", "Keep the replay as a further column"),
        action("r", "replay", "Run again", "Replay the pinned prompts on the server in use"),
        action("x", "stop", "Stop", "Stop the replay"),
        action("delete", "remove", "Remove", "Remove the selected pin"),
        action("right", "move(1)", "Column", "Select the next column"),
        action("left", "move(-1)", "Column before", "Select the column before", show=False),
    ]

    def __init__(self, session: Session, board: PinBoard) -> None:
        super().__init__(session)
        self._board = board
        self._columns: list[PinColumn] = []
        self._prompts: dict[str, Turn] = {}  # as they were last drawn
        self._selected = len(board.columns) - 1
        self._listed: list[Figure | str] = []  # for each row, its figure or the key of its case
        self._asked_again = False  # a replay was asked for, and waits for the server
        self._declined = False  # the wait for a launch was stopped
        self._sentence = Static(id="pins-sentence")
        self._status = Static(id="pins-status")
        self._header = ClickableText(id="pins-header")
        self._rows = _Rows(compact=True)
        self._detail = Panel()

    def compose_body(self) -> ComposeResult:
        yield from (self._sentence, self._status, self._header, self._rows, self._detail)

    def on_mount(self) -> None:
        follow(self, self.session.changed, self._catch_up)

    def on_screen_resume(self) -> None:
        self._catch_up()

    def on_resize(self) -> None:
        self._redraw()

    def on_unmount(self) -> None:
        """Textual cancels the replay's worker, which may not have begun, and so cannot be left to say this."""
        if self._board.replay and self._is_replaying:
            self._board.replay.state = "paused"

    # The replay

    @property
    def _is_replaying(self) -> bool:
        return self._board.replay is not None and self._board.replay.state == "running"

    @property
    def _server_is_coming(self) -> bool:
        """The proof counts, since its requests would slow the first turn."""
        return self.session.state in ("connecting", "starting") or self.session.proving

    @property
    def _is_waiting(self) -> bool:
        return bool(self._board.pins) and self._server_is_coming and not self._declined

    def _catch_up(self) -> None:
        """Begins any replay that is due, and shows how things stand."""
        if not self.is_active:
            return
        origin = current_origin(self.session)
        if origin and not (self._is_replaying or self._server_is_coming or self._declined):
            if replay := self._board.replay_due(origin, again=self._asked_again):
                self._selected = len(self._board.pins)
                replay.state = "running"  # at once, or a second event could begin it twice
                self._run(replay)
            self._asked_again = False
        self._redraw()

    @background
    async def _run(self, replay: Replay) -> None:
        await replay.run(self.session, self._board.prompts, self._redraw)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        replay = self._board.replay
        match action:
            case "open":
                return self._turn is not None
            case "pin":
                return replay is not None and bool(replay.pin.turns) and not self._is_replaying
            case "replay":
                has_server = self.session.state == "ready" or self._server_is_coming
                return bool(self._board.pins) and has_server and not self._is_replaying
            case "stop":
                return self._is_replaying or self._is_waiting
            case "remove":
                return bool(self._columns) and self._selected < len(self._board.pins) and not self._is_replaying
            case "move":
                return len(self._columns) > 1
        return super().check_action(action, parameters) is True

    def action_replay(self) -> None:
        self._asked_again = True
        self._declined = False
        self._catch_up()

    def action_stop(self) -> None:
        if self._board.replay and self._is_replaying:
            self._board.replay.state = "stopped"
            cancel(self, self._run)
        else:
            self._declined = True
            self._asked_again = False
        self._redraw()

    @background
    async def action_pin(self) -> None:
        await self._board.pin_replay()
        tell(self, f"The replay is now pin {len(self._board.pins)}. Launch another set-up, and press = again.")
        self._redraw()

    @background
    async def action_remove(self) -> None:
        column = self._columns[self._selected]
        message = f"Pin {column.name} ({column.phrases[0]}) holds {count(len(column.pin.turns), 'turn')}."
        if await self.app.push_screen_wait(Confirm("Remove this pin?", message, "Remove")):
            await self._board.remove(column.pin)
            self._redraw()

    # The selection

    @property
    def _row(self) -> Figure | str | None:
        index = self._rows.highlighted
        return self._listed[index] if index is not None and index < len(self._listed) else None

    @property
    def _turn(self) -> Turn | None:
        row = self._row
        return self._columns[self._selected].pin.turns.get(row) if isinstance(row, str) else None

    def action_move(self, step: int) -> None:
        self.action_select_column(self._selected + step)

    def action_select_column(self, index: int) -> None:
        self._selected = index
        self._redraw()

    def action_open(self) -> None:
        if turn := self._turn:
            column = self._columns[self._selected]
            whose = "the replay" if column.pin.is_replay else f"pin {column.name}"
            model = column.pin.origin.setup.short_model  # the top bar names another
            tell(self, f"This turn is from {whose}, on {model}.")
            self.post_message(OpenInPlayground(turn))

    def on_option_list_option_highlighted(self) -> None:
        self._show_detail()
        self.refresh_bindings()

    # Drawing

    def _redraw(self) -> None:
        if not (self.is_attached and self.is_current):
            return
        board = self._board
        self._columns = columns_of(board)
        self._selected = max(0, min(self._selected, len(self._columns) - 1))
        self.set_class(not self._columns, "-empty")
        self._status.update(lines([*self._refusals(), *filter(None, [self._status_text()])]))
        if self._columns:
            self.show_heading(f"Pins · {count(len(board.pins), 'pin')} · {count(len(board.prompts), 'prompt')}")
            headline, *others = self._sentences()
            self._sentence.update(Content(" ").join([plain(headline, "bold"), *map(plain, others)]))
            self._fill_grid()
            self._show_detail()
        else:
            self._listed = []
            self.show_heading("Pins")
            self._sentence.update(plain(_HOW_TO_BEGIN))
        self.refresh_bindings()

    def _fill_grid(self) -> None:
        prompts = self._prompts = self._board.prompts
        grid = Grid(self._columns, self._selected, self.line_width, (turn.case for turn in prompts.values()))
        self._header.update(grid.header(3 if self.app.size.height >= sizes.TALL else 2))
        asking = self._board.replay.asking if self._board.replay else None
        rows = [grid.figure_row(figure) for figure in FIGURES]
        rows += [grid.prompt_row(key, turn.case, is_asked=key == asking) for key, turn in prompts.items()]
        listed: list[Figure | str] = [*FIGURES, *prompts]
        if listed == self._listed:  # the list keeps its place
            for index, row in enumerate(rows):
                self._rows.replace_option_prompt_at_index(index, row)
            return
        self._listed = listed
        self._rows.styles.max_height = len(rows)
        self._rows.set_options(rows)
        self._rows.highlighted = len(FIGURES)

    def _show_detail(self) -> None:
        row = self._row
        if row is None:
            return
        first = self._columns[0]
        selected = self._columns[self._selected]
        columns = self._columns
        is_short = self.app.size.height < sizes.TALL
        if is_short:  # only the first few lines are in view
            columns = sorted(columns, key=lambda column: (column is not selected, column is not first))
        if isinstance(row, Figure):
            title = row.label
            self._detail.show(_figure_detail(row, columns))
        else:
            title = prompt_label(self._prompts[row].case)
            self._detail.show(_prompt_detail(row, first, columns, self.line_width - 1, is_brief=is_short))
        self._detail.border_title = within(plain(title, "bold"), self.line_width - 4)

    def _sentences(self) -> list[str]:
        """Sets the selected column, or else the last, against the first."""
        first, *others = self._columns
        if not others:
            return [_HOW_TO_GO_ON]
        other = self._columns[self._selected] if self._selected else others[-1]
        if other.pin.turns:
            return contrast(first.pin, other.pin)
        return ["The replay has no answer yet."]

    def _refusals(self) -> list[Content]:
        return [plain(f"✗ {refusal}", BAD) for refusal in self._board.refusals]

    def _status_text(self) -> Content | None:
        """What the replay is doing or waiting for, or else how little the speeds rest on."""
        board = self._board
        replay = board.replay
        if not board.pins:
            return None
        total = len(board.prompts)
        done = total - len(replay.lacks(board.prompts)) if replay else 0
        if self._is_replaying:
            return plain(f"◌ Replaying prompt {min(done + 1, total)} of {total}…", ACCENT)
        if self._is_waiting:
            return plain(f"◌ Waiting for {self.session.name or 'the server'} to be ready…", ACCENT)
        if replay and done < total:
            why = f", because {replay.problem}" if replay.problem else ""
            return plain(f"⚠ The replay stopped after {done} of {count(total, 'prompt')}{why}.", WARN)
        return plain(" ".join(filter(None, [self._server_note(), self._speed_note()])), MUTED)

    def _server_note(self) -> str:
        """Why nothing is replayed."""
        origin = current_origin(self.session)
        if self.session.state == "failed":
            return f"{self.session.name or 'The server'} failed; the playground says why."
        if origin is None:
            return "No server is ready."
        alike = [column for column in self._columns if column.pin.looks_like(origin)]
        if alike and self._board.replay is None:
            return f"The server in use looks like pin {alike[-1].name}."
        return ""

    def _speed_note(self) -> str:
        timed = {column.pin.speed(lane).turns for column in self._columns for lane in column.lanes} - {0}
        if not timed:
            return ""
        least = f"{min(timed)} to " if len(timed) > 1 else ""
        return f"Speeds rest on {'only ' if min(timed) < _FEW_TURNS else ''}{least}{count(max(timed), 'turn')}."


def _figure_detail(figure: Figure, columns: list[PinColumn]) -> Content:
    """What a figure means, and each column's whole set-up."""
    setups = [_name(column) + plain(described(column.pin), MUTED) for column in columns]
    return lines([plain(figure.meaning), *setups])


def _prompt_detail(key: str, first: PinColumn, columns: list[PinColumn], width: int, *, is_brief: bool) -> Content:
    """For each column that has the prompt, its lanes' calls, and a line on what happened unless it `is_brief`."""
    shown = []
    for column in columns:
        turn = column.pin.turns.get(key)
        if turn is None:
            continue
        rows = _lane_lines(turn, None if column is first else first.pin.turns.get(key), width - _NAME_WIDTH)
        if not is_brief:
            rows.insert(0, within(painted(turn.view.summary), width - _NAME_WIDTH))
        shown.append(_name(column) + rows[0])
        shown += [row.pad_left(_NAME_WIDTH) for row in rows[1:]]
    return lines(shown)


def _name(column: PinColumn) -> Content:
    return padded(plain(column.name, "bold"), _NAME_WIDTH)


def _lane_lines(turn: Turn, first: Turn | None, width: int) -> list[Content]:
    lane_width = max(len(result.label) for result in turn.results) + 2
    shown = []
    for judged in turn.judged.lanes:
        start = padded(plain(judged.label, MUTED), lane_width)
        if judged.result.error:  # it says why, so it wraps where a call is cut
            shown.append(start + plain(one_line(judged.result.error, _MAX_ERROR), BAD))
            continue
        before = first.judged.lane(judged.label) if first else None
        beside = TurnView.of(before, judged) if before and not before.result.error else TurnView.of(judged)
        for answer in _answer_lines(beside.lanes[-1]):
            shown.append(within(start + answer, width))
            start = Content(" " * start.cell_length)
    return shown


def _answer_lines(lane: LaneView) -> list[Content]:
    """A line for each call, or else for the reply's words. Values that differ from the first pin's lead."""
    if not lane.result.calls:
        return [plain(one_line(lane.gist), "italic")]
    shown = []
    for call in lane.turn.calls:
        own = call.lanes[-1]
        if own is None:
            shown.append(_DIFFERS + plain(f"no call to {call.name}", f"bold {ACCENT}"))
            continue
        parts = [(_DIFFERS if call.lanes[0] is None else Content()) + plain(call.name, "bold")]
        if not own.is_readable:
            parts.append(plain(one_line(own.call.arguments), BAD))
        values = sorted(call.values_of(lane.index), key=lambda value: (not value.differs, not value.findings))
        shown.append(Content("  ").join([*parts, *map(_field, values[:_MAX_FIELDS])]))
    return shown


def _field(value: ValueView) -> Content:
    text = plain(f"{label(value.path)} ", MUTED) + plain(value.text(), "bold" if value.differs else "")
    if value.fault:
        text += plain(f" {MARKS[value.fault.severity]}", SEVERITY[value.fault.severity])
    return _DIFFERS + text if value.differs else text
