"""Review of an extraction: the source beside the fields, with the evidence marked."""

from collections.abc import Callable
from typing import Any

from rich.cells import cell_len
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import OptionList

from strictui.runs.extract.records import ExtractedText, ExtractedTexts
from strictui.runs.store.runs import ExtractionRun, open_store
from strictui.ui.keys import action
from strictui.ui.runs.reading import from_store
from strictui.ui.tasks import background, tell
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, WARN, fitting, lines, plain
from strictui.ui.widgets.dialogs import AskText
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.util import schema as schemas
from strictui.util.errors import InputError
from strictui.util.exact_json import BadJson, parse_exact
from strictui.util.jsondata import dumps, show

BEFORE_EVIDENCE = 200  # characters shown above it, in a text too long for the panel
_STYLES = {"confirmed": GOOD, "needs_review": WARN, "failed": BAD}


class ReviewSheet(Sheet[None]):
    AUTO_FOCUS = "OptionList"
    ABOUT = (
        "The model's value is kept beside each edit, with who made it and when. Only confirmed records are exported."
    )
    BINDINGS = [
        action("enter", "edit", "Edit", "Change this field; an empty value is null", priority=True),
        action("c", "decide('confirm')", "Confirm", "Confirm this candidate, if its required fields are there"),
        action("r", "decide('reject')", "Reject", "Reject this candidate"),
        action("right", "move(1)", "Next", "Go to the next candidate", priority=True),
        action("left", "move(-1)", "Before", "Go to the candidate before", priority=True),
        action("n", "next_doubt", "Next ⚠", "Go to the next one that needs review"),
        action("a", "add", "Add", "Add a record that the model missed"),
    ]

    def __init__(self, run: ExtractionRun) -> None:
        super().__init__()
        self._run = run
        self._records: list[ExtractedText] = []
        self._place = (0, 0)  # the text, and its candidate
        self._fields, self._source, self._note = OptionList(), Panel("Reading…", title="Text"), Panel(title="Evidence")

    def compose_body(self) -> ComposeResult:
        with Horizontal():
            yield self._source
            with Vertical():
                yield self._fields
                yield self._note

    @background
    async def on_mount(self) -> None:
        self._fields.border_title = "Fields"
        self._records = await from_store(lambda store: ExtractedTexts(store, self._run).all())
        self._go_to(next(iter(self._doubts()), (0, 0)))

    def _places(self) -> list[tuple[int, int]]:
        return [(n, index) for n, record in enumerate(self._records) for index in range(max(1, record.size))]

    def _doubts(self) -> list[tuple[int, int]]:
        return [
            (n, i)
            for n, i in self._places()
            if self._records[n].state == "needs_review" and not self._records[n].decision(i)
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in ("edit", "decide", "add", "move", "next_doubt"):
            return True
        answered = bool(self._records) and self._records[self._place[0]].is_answered
        return {"move": bool(self._records), "next_doubt": bool(self._doubts())}.get(action, answered)

    def _go_to(self, place: tuple[int, int]) -> None:
        """The cursor starts on the first field that is doubted."""
        self._place = place
        if self._records:
            record = self._records[place[0]]
            problems = [record.is_flagged(place[1], name) for name in record.form.fields]
            self._show(next((row for row, problem in enumerate(problems) if problem), 0))

    def _show(self, row: int) -> None:
        record, index = self._records[self._place[0]], self._place[1]
        state = record.decision(index) or record.task.state
        parts = [
            plain(f"{self._place[0] + 1}/{len(self._records)}", "bold"),
            plain(state.replace("_", " "), f"bold {_STYLES.get(state, '')}"),
            plain(f"candidate {index + 1} of {max(record.size, index + 1)}" if record.size else "no record found"),
            plain(record.entry.source_id),
            plain(f"{len(self._doubts())} to review", MUTED),
        ]
        self.show_heading(fitting(parts, self.app.size.width - 2, " · "))
        own, widest = record.model_values(index), max(map(cell_len, record.form.fields))
        rows = []
        for name, value in record.values(index).items():
            problem = record.is_flagged(index, name)
            mark = ("✎ ", ACCENT) if value != own[name] else ("⚠ ", WARN) if problem else "  "
            needed = name in schemas.required(record.form.schema)
            shown = (
                plain("missing" + ", required" * needed, WARN if needed else MUTED)
                if value is None
                else plain(show(value), "bold")
            )
            rows.append(Content.assemble(mark, plain(name + " " * (widest + 2 - cell_len(name))), shown))
        self._fields.set_options(rows)
        self._fields.highlighted = row
        self.on_option_list_option_highlighted()
        self.refresh_bindings()

    def _field_name(self) -> str:
        return self._records[0].form.fields[self._fields.highlighted or 0]

    def on_option_list_option_highlighted(self) -> None:
        record, index, name = self._records[self._place[0]], self._place[1], self._field_name()
        field, text = record.fields(index).get(name), record.task.text
        start, end = (field.start or 0, field.end or 0) if field else (0, 0)
        first = max(0, start - BEFORE_EVIDENCE) if len(text) > self.app.size.area // 4 else 0
        marked = plain(text[start:end], f"bold reverse {WARN if field and field.problem else GOOD}")
        self._source.show(Content.assemble("…" * bool(first), plain(text[first:start]), marked, plain(text[end:])))
        notes = [plain(f"{a.failure}: {a.reason}", BAD) for a in record.task.attempts if record.state == "failed"]
        if field:
            notes += [plain(f"⚠ {field.problem.message}", WARN)] if field.problem else []
            notes.append(plain(f"Quotation: {show(field.quote, 300)}"))
            notes.append(
                plain(
                    f"The model: {show(field.value)}" + (f", converted from {field.original}" if field.original else "")
                )
            )
        for review in record.reviews(index):
            if review.action != "edit" or review.field == name:
                what = f"set it to {show(review.value)}" if review.action == "edit" else f"{review.action}ed it"
                notes.append(plain(f"{review.who} {what}, {review.at[:16].replace('T', ' ')} UTC", MUTED))
        self._note.show(lines(notes) if notes else plain("The model gave none.", MUTED))

    def _change(self, change: Callable[[ExtractedTexts, ExtractedText, int], ExtractedText]) -> bool:
        number, index = self._place
        with open_store() as store:
            changed = change(ExtractedTexts(store, self._run), self._records[number], index)
        # Two texts that are the same share one task.
        self._records = [
            ExtractedText(r.entry, changed.task, r.form) if r.task.id == changed.task.id else r for r in self._records
        ]
        self._show(self._fields.highlighted or 0)
        return True

    def _typed_value(self, name: str, text: str) -> Any:
        if not text or any("string" in schemas.types(node) for node in self._records[0].form.nodes(name)):
            return text or None
        try:
            return parse_exact(text)
        except BadJson:
            return text

    def on_option_list_option_selected(self) -> None:
        self.action_edit()

    @background
    async def action_edit(self) -> None:
        name = self._field_name()
        value = self._records[self._place[0]].values(self._place[1])[name]

        def use(text: str) -> bool:
            return self._change(
                lambda records, record, index: records.edit(record, index, name, self._typed_value(name, text))
            )

        current = "" if value is None else value if isinstance(value, str) else dumps(value)
        await self.app.push_screen_wait(AskText(name, "Leave it empty for null.", current, use=use))

    def action_decide(self, decision: str) -> None:
        try:
            self._change(ExtractedTexts.confirm if decision == "confirm" else ExtractedTexts.reject)
        except InputError as error:
            tell(self, str(error), "error")
        else:
            self.action_move(1)

    def action_move(self, direction: int) -> None:
        ahead = [
            place
            for place in self._places()[::direction]
            if (place > self._place if direction > 0 else place < self._place)
        ]
        self._go_to(next(iter(ahead), self._place))

    def action_next_doubt(self) -> None:
        doubts = self._doubts()
        self._go_to(next((place for place in doubts if place > self._place), doubts[0]))

    def action_add(self) -> None:
        self._go_to((self._place[0], self._records[self._place[0]].size))
