"""Review of an extraction: the source beside the fields, with the evidence marked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import OptionList

from strictui.extract.records import ExtractedText, ExtractedTexts
from strictui.extract.tasks import ExtractedField, Review
from strictui.runs.store.runs import ExtractionRun, open_store
from strictui.ui.keys import action
from strictui.ui.runs.jobs import from_store
from strictui.ui.tasks import background, tell
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, fitting, lines, plain
from strictui.ui.widgets.dialogs import AskText
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.util import schema as schemas
from strictui.util.errors import InputError
from strictui.util.exact_json import BadJson, parse_exact
from strictui.util.jsondata import dumps, show

MAX_QUOTATION_LENGTH = 300
_STATE_STYLES = {"confirmed": GOOD, "needs_review": WARN, "failed": BAD}


@dataclass(frozen=True, order=True)
class _Position:
    """Where a candidate stands in an extraction: the index of its text, and its index within that text."""

    text: int
    candidate: int


_START = _Position(0, 0)


class ReviewSheet(Sheet[None]):
    """An extraction's candidates, one at a time, to edit and to confirm or reject."""

    AUTO_FOCUS = "OptionList"
    ABOUT = (
        "The model's value is kept beside each edit, with who made it and when. Only confirmed records are exported."
    )
    BINDINGS = [
        action("enter", "edit", "Edit", "Change this field; an empty value is null", priority=True),
        action("y", "decide('confirm')", "Yes, confirm", "Confirm this candidate, if its required fields are there"),
        action("delete,backspace", "decide('reject')", "Reject", "Reject this candidate"),
        action("space", "next_doubt", "Next ⚠", "Go to the next one that needs review", priority=True),
        action("right", "move(1)", "Next", "Go to the next candidate", priority=True),
        action("left", "move(-1)", "Before", "Go to the candidate before", priority=True),
        action("a", "add", "Add", "Add a record that the model missed"),
    ]

    def __init__(self, run: ExtractionRun) -> None:
        super().__init__()
        self._run = run
        self._texts: list[ExtractedText] = []
        self._position = _START
        self._fields = OptionList()
        self._source = Panel("Reading…", title="Text")
        self._evidence = Panel(title="Evidence")

    def compose_body(self) -> ComposeResult:
        with Horizontal():
            yield self._source
            with Vertical():
                yield self._fields
                yield self._evidence

    @background
    async def on_mount(self) -> None:
        self._fields.border_title = "Fields"
        self._texts = await from_store(lambda store: ExtractedTexts(store, self._run).all())
        doubts = self._doubts()
        self._go_to(doubts[0] if doubts else _START)

    def on_option_list_option_highlighted(self) -> None:
        self._show_evidence()

    def on_option_list_option_selected(self) -> None:
        self.action_edit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "edit" | "decide" | "add":
                return bool(self._texts) and self._text.is_answered
            case "move":
                return bool(self._texts)
            case "next_doubt":
                return bool(self._doubts())
        return True

    # Moving among the candidates

    @property
    def _text(self) -> ExtractedText:
        """The text that is shown."""
        return self._texts[self._position.text]

    @property
    def _field_name(self) -> str:
        """The name of the field under the cursor."""
        return self._text.form.fields[self._fields.highlighted or 0]

    def _positions(self) -> list[_Position]:
        """Every candidate's position, in order. A text with no candidate has one too, so that it can be seen."""
        positions: list[_Position] = []
        for index, text in enumerate(self._texts):
            positions += [_Position(index, candidate) for candidate in range(max(1, text.size))]
        return positions

    def _doubts(self) -> list[_Position]:
        """The positions of the candidates that still need review."""
        doubts = []
        for position in self._positions():
            text = self._texts[position.text]
            if text.state == "needs_review" and not text.decision(position.candidate):
                doubts.append(position)
        return doubts

    def _go_to(self, position: _Position) -> None:
        """Shows a candidate, with the cursor on its first field that is doubted."""
        self._position = position
        if not self._texts:
            return
        flagged = [self._text.is_flagged(position.candidate, name) for name in self._text.form.fields]
        self._show_candidate(flagged.index(True) if any(flagged) else 0)

    def action_move(self, direction: int) -> None:
        """Goes to the next candidate, or with a negative direction to the one before. It stops at either end."""
        here = self._position
        if direction > 0:
            later = [position for position in self._positions() if position > here]
            self._go_to(min(later, default=here))
        else:
            earlier = [position for position in self._positions() if position < here]
            self._go_to(max(earlier, default=here))

    def action_next_doubt(self) -> None:
        doubts = self._doubts()
        later = [position for position in doubts if position > self._position]
        self._go_to(later[0] if later else doubts[0])

    def action_add(self) -> None:
        """Goes to an empty candidate after this text's last. Nothing is stored until it is reviewed."""
        self._go_to(_Position(self._position.text, self._text.size))

    # Showing a candidate

    def _show_candidate(self, cursor_row: int) -> None:
        self.show_heading(fitting(self._heading_parts(), self.line_width, " · "))
        self._fields.set_options(_field_rows(self._text, self._position.candidate))
        self._fields.highlighted = cursor_row
        self._show_evidence()
        self.refresh_bindings()

    def _heading_parts(self) -> list[Content]:
        text = self._text
        candidate = self._position.candidate
        state = text.decision(candidate) or text.task.state
        which = f"candidate {candidate + 1} of {max(text.size, candidate + 1)}" if text.size else "no record found"
        return [
            plain(f"{self._position.text + 1}/{len(self._texts)}", "bold"),
            plain(state.replace("_", " "), f"bold {_STATE_STYLES.get(state, '')}"),
            plain(which),
            plain(text.entry.source_id),
            plain(f"{len(self._doubts())} to review", MUTED),
        ]

    def _show_evidence(self) -> None:
        """Marks the evidence for the field under the cursor in the text, and says what is known of that field."""
        text = self._text
        candidate = self._position.candidate
        field = text.fields(candidate).get(self._field_name)
        self._source.show(_marked_source(text.task.text, field))
        self.call_after_refresh(self._scroll_to_evidence)

        notes: list[Content] = []
        if text.state == "failed":
            notes += [plain(f"{attempt.failure}: {attempt.reason}", BAD) for attempt in text.task.attempts]
        if field:
            notes += _field_notes(field)
        for review in text.reviews(candidate):
            if review.action != "edit" or review.field == self._field_name:
                notes.append(_review_note(review))
        self._evidence.show(lines(notes) if notes else plain("The model gave none.", MUTED))

    def _scroll_to_evidence(self) -> None:
        """Puts the marked words in the middle of their panel, or shows the text from its start if none are."""
        field = self._text.fields(self._position.candidate).get(self._field_name)
        start = (field.start or 0) if field else 0
        panel = self._source.scrollable_content_region
        row = plain(self._text.task.text[: start + 1]).get_height({}, max(1, panel.width))
        self._source.scroll_to(y=row - panel.height // 2, animate=False)

    # Reviewing a candidate

    @background
    async def action_edit(self) -> None:
        name = self._field_name
        value = self._text.values(self._position.candidate)[name]

        def store_edit(typed: str) -> None:
            edited = self._parse_value(name, typed)
            self._add_review(lambda texts, text, candidate: texts.edit(text, candidate, name, edited))

        await self.app.push_screen_wait(AskText(name, "Leave it empty for null.", _as_typed(value), use=store_edit))

    def action_decide(self, decision: str) -> None:
        try:
            self._add_review(ExtractedTexts.confirm if decision == "confirm" else ExtractedTexts.reject)
        except InputError as error:
            tell(self, str(error), "error")
        else:
            self.action_move(1)

    def _add_review(self, review: Callable[[ExtractedTexts, ExtractedText, int], ExtractedText]) -> None:
        """Stores an edit or a decision on the candidate that is shown, and shows it again."""
        with open_store() as store:
            reviewed = review(ExtractedTexts(store, self._run), self._text, self._position.candidate)
        # Two texts that are the same share one task.
        for index, text in enumerate(self._texts):
            if text.task.id == reviewed.task.id:
                self._texts[index] = replace(text, task=reviewed.task)
        self._show_candidate(self._fields.highlighted or 0)

    def _parse_value(self, name: str, typed: str) -> Any:
        """The value that was typed for a field. It is read as JSON, unless the field may be a string."""
        if not typed:
            return None
        if any("string" in schemas.types(node) for node in self._text.form.nodes(name)):
            return typed
        try:
            return parse_exact(typed)
        except BadJson:
            return typed


def _as_typed(value: Any) -> str:
    """A field's value as a person would type it."""
    if value is None:
        return ""
    return value if isinstance(value, str) else dumps(value)


def _field_rows(text: ExtractedText, candidate: int) -> list[Content]:
    """A row for each field of a candidate: a mark if it is edited or doubted, its name, and its value."""
    model_values = text.model_values(candidate)
    required = schemas.required(text.form.schema)
    name_width = max(map(cell_len, text.form.fields)) + 2
    rows = []
    for name, value in text.values(candidate).items():
        if value != model_values[name]:
            mark = plain("✎ ", ACCENT)
        elif text.is_flagged(candidate, name):
            mark = plain("⚠ ", WARN)
        else:
            mark = plain("  ")
        padding = " " * (name_width - cell_len(name))
        rows.append(Content.assemble(mark, plain(name + padding), _shown_value(value, required=name in required)))
    return rows


def _shown_value(value: Any, *, required: bool) -> Content:
    if value is not None:
        return plain(show(value), "bold")
    if required:
        return plain("missing, required", WARN)
    return plain("missing", MUTED)


def _marked_source(source: str, field: ExtractedField | None) -> Content:
    """A text with a field's evidence marked in it."""
    if field is None:
        return plain(source)
    start = field.start or 0
    end = field.end or 0
    colour = WARN if field.problem else GOOD
    return Content.assemble(
        plain(source[:start]),
        plain(source[start:end], f"bold reverse {colour}"),
        plain(source[end:]),
    )


def _field_notes(field: ExtractedField) -> list[Content]:
    """The lines that give a field's problem, its quotation and the model's value."""
    notes = []
    if field.problem:
        notes.append(plain(f"⚠ {field.problem.message}", WARN))
    notes.append(plain(f"Quotation: {show(field.quote, MAX_QUOTATION_LENGTH)}"))
    conversion = f", converted from {field.original}" if field.original else ""
    notes.append(plain(f"The model: {show(field.value)}{conversion}"))
    return notes


def _review_note(review: Review) -> Content:
    """The line that says who did what to a candidate, and when."""
    what = f"set it to {show(review.value)}" if review.action == "edit" else f"{review.action}ed it"
    when = review.at[:16].replace("T", " ")  # to the minute
    return plain(f"{review.who} {what}, {when} UTC", MUTED)
