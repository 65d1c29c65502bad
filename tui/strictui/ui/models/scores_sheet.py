"""Every set-up that was scored on this machine, the best first."""

from rich.text import Text
from textual.app import ComposeResult
from textual.content import Content

from strictui.engine.measurements import Measurements
from strictui.runs.score.board import Board, Score
from strictui.runs.setup import known_differences
from strictui.session.session import Session
from strictui.ui.keys import TAB_ACTIONS, action
from strictui.ui.models.rows import SPEED, speed_cell
from strictui.ui.models.scorer import Scorer
from strictui.ui.models.scores import BOTH, RIGHT, WRONG, score_cells
from strictui.ui.runs.run_sheet import RunSheet
from strictui.ui.sizes import WIDE
from strictui.ui.text import MUTED, TONE, WARN, cell, fitting, lines, plain, tabs
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import ItemTable, joined_cell

_NO_SCORE = "Nothing has been scored on these cases. Go back with esc, and press S."


class ScoresSheet(Sheet[None]):
    """A tab for each set of cases, since scores on different cases cannot be compared."""

    AUTO_FOCUS = "ItemTable"
    ABOUT = (
        "A score counts what a set-up's own clients get, which is the as_is lane. A difference is within chance "
        "unless McNemar's test gives p < 0.05, which takes at least six cases.\n"
        "Each tab is one set of cases. Models shows the tab that you leave open, and S scores on its cases. To score "
        "on your own tools, press t in the playground, and then S."
    )
    BINDINGS = [action("enter", "open", "Open", "Read the run behind this score"), *TAB_ACTIONS]

    def __init__(self, session: Session, scorer: Scorer, measurements: Measurements, profile: str | None) -> None:
        """The cursor starts on the latest score of `profile`, if that has one."""
        super().__init__()
        assert scorer.boards
        self._session = session
        self._scorer = scorer
        self._boards = scorer.boards.all
        self._measurements = measurements
        self._profile = profile
        self._table: ItemTable[Score] = ItemTable()
        self._detail = Panel()
        self._tab = next(index for index, board in enumerate(self._boards) if board is scorer.board)

    @property
    def _board(self) -> Board:
        return self._boards[self._tab]

    def compose_body(self) -> ComposeResult:
        yield self._table
        yield self._detail

    def on_mount(self) -> None:
        self.action_view(self._tab)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "open":
                return self._table.current is not None
            case "next_view":
                return len(self._boards) > 1
        return True

    def action_view(self, view: int) -> None:
        self._tab = view
        board = self._board
        self._scorer.chosen = board.suite.digest
        first = max(0, view - 1)  # so that the open tab is in sight, however many there are
        shown = tabs([each.subject for each in self._boards], view)[first:]
        self.show_heading(fitting([plain("Scores", "bold"), *shown], self.line_width))
        ranked = sorted(board.scores, key=lambda score: score.merit)
        latest = board.of_profile(self._profile or "")
        counts = [RIGHT, WRONG] if self.app.size.width >= WIDE else [BOTH]
        rows = [(score, self._row(score, ranked[0], counts)) for score in ranked]
        self._table.fill(["Set-up", *counts, SPEED, "To the first"], rows, ranked.index(latest[0]) if latest else 0)
        self._show_detail()

    def action_next_view(self, direction: int) -> None:
        self.action_view((self._tab + direction) % len(self._boards))

    def _row(self, score: Score, first: Score, counts: list[str]) -> list[Text]:
        cells = score_cells(score)
        standing = score.against(first)
        return [
            joined_cell(cell(score.profile, "bold"), Text(" "), cell(self._own_settings(score))),
            *(cells[heading] for heading in counts),
            speed_cell(self._measurements.by_setup.get(score.measurement or "")),
            cell("" if score is first else standing.text, TONE[standing.tone]),
        ]

    def _own_settings(self, score: Score) -> str:
        """Those that tell it from its profile's other set-ups."""
        phrases: dict[str, str] = {}
        for other in self._board.of_profile(score.profile):
            phrases |= known_differences(other.setup, score.setup)
        return ", ".join(phrases.values())

    def on_data_table_row_highlighted(self) -> None:
        self._show_detail()

    def _show_detail(self) -> None:
        score = self._table.current
        self._detail.border_title = plain(f"{score.run.name}, {score.run.created[:10]}" if score else "")
        self._detail.show(self._about(score) if score else plain(_NO_SCORE, MUTED))
        self.refresh_bindings()

    def _about(self, score: Score) -> Content:
        settings = self._own_settings(score)
        shown = [
            plain(score.profile, "bold") + plain(f" with {settings}" if settings else ""),
            plain(f"{score.counts.capitalize()} of {self._board.subject}, as its clients get them (the as_is lane)."),
        ]
        if score.hint:
            shown.append(plain(f"⚠ {score.hint.message}", WARN))
        if any(other.against(score).tone == "note" for other in self._board.scores if other is not score):
            shown.append(plain("So few cases show only a large difference. For a small one, run a whole suite.", MUTED))
        return lines(shown)

    def action_open(self) -> None:
        if score := self._table.current:
            self.app.push_screen(RunSheet(self._session, score.run))
