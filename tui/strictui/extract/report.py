"""An extraction's report and a comparison's, as tables, and its records in other formats."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import chain

from strictui.extract.records import ExtractedText, ReviewedCandidate, TextSummary
from strictui.extract.scores import (
    VERDICTS,
    ExtractionComparison,
    ExtractionScores,
    FieldFault,
    Share,
    extraction_scores,
    scorable,
)
from strictui.report.document import Document, Section, Table
from strictui.report.files import as_html, as_markdown, csv_line
from strictui.runs.setup import differences_section, setup_section
from strictui.runs.store.runs import ExtractionRun, encode
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, dumps, is_number
from strictui.util.records import Record
from strictui.util.text import one_line, percent


class ExtractionSummary(Record, frozen=True):
    """All that `runs show` gives of an extraction."""

    run: str
    setup: Json
    records: list[TextSummary]
    scores: ExtractionScores


@dataclass(frozen=True)
class _NamedScore:
    """A score, with the words that a report gives it."""

    name: str
    meaning: str
    share: Share

    @property
    def title(self) -> str:
        return f"{self.name}: {self.meaning}" if self.meaning else self.name

    @property
    def shown(self) -> str:
        return f"{percent(self.share.share)} ({self.share.part}/{self.share.whole})"


def _named(scores: ExtractionScores) -> list[_NamedScore]:
    return [
        _NamedScore("JSON validity", "first replies that were whole and on the schema", scores.json_validity),
        _NamedScore("Field accuracy", "stated values that were extracted right", scores.field_accuracy),
        _NamedScore("Missing-field recall", "unstated fields that were left null", scores.missing_field_recall),
        _NamedScore("False-fill rate", "filled values that the text does not state", scores.false_fill_rate),
        _NamedScore("Wrong or invented values whose record went to review", "", scores.bad_fields_in_review),
        _NamedScore("Wrong or invented values that were themselves flagged", "", scores.bad_fields_flagged),
        _NamedScore("Right values that were flagged", "", scores.right_fields_flagged),
    ]


def extraction_summary(run: ExtractionRun, texts: list[ExtractedText]) -> ExtractionSummary:
    return ExtractionSummary(
        run.name, run.setup.to_json(), [text.summary() for text in texts], extraction_scores(texts)
    )


def extraction_sections(texts: list[ExtractedText]) -> list[Section]:
    scores = extraction_scores(texts)
    rows = [[state, str(number)] for state, number in scores.states.items()]
    sections = [Section("Texts", [Table(["state", "count"], rows)])]
    if failed := [text for text in texts if text.state == "failed"]:
        rows = [[text.entry.source_id, str(text.task.error), one_line(text.last_reason or "")] for text in failed]
        sections.append(Section("Failed, and kept for a retry", [Table(["id", "kind", "reason"], rows)]))
    rows = [[score.title, score.shown] for score in _named(scores) if score.share.whole]
    sections.append(Section("Scores", [Table(["score", "value"], rows)]))
    if scorable(texts):
        rows = [[name, *map(str, counts.values())] for name, counts in scores.fields.items()]
        headings = ["field", *(verdict.replace("_", " ") for verdict in VERDICTS)]
        sections.append(Section("Fields", [Table(headings, rows)]))
    return sections


def comparison_sections(comparison: ExtractionComparison) -> list[Section]:
    pairs = zip(_named(comparison.before), _named(comparison.after), strict=True)
    scores = [[before.name, before.shown, after.shown] for before, after in pairs]
    return [
        differences_section(comparison.setup, comparison.runs),
        Section("Scores", [Table(["score", "before", "after"], scores)]),
        _faults_section("Regressions", "is now", comparison.regressions),
        _faults_section("Improvements", "was", comparison.improvements),
    ]


def _faults_section(title: str, heading: str, faults: list[FieldFault]) -> Section:
    rows: list[list[str]] = [[fault.id, fault.field, fault.fault] for fault in faults]
    return Section(title, [Table(["id", "field", heading], rows)], "" if rows else "None.")


@dataclass(frozen=True)
class _ExportedRow:
    """A candidate, or a text that has none."""

    text: ExtractedText
    index: int
    state: str
    candidate: ReviewedCandidate | None

    def to_json(self) -> Json:
        head = {
            "id": self.text.entry.source_id,
            "task": self.text.task.id,
            "candidate": self.index,
            "state": self.state,
        }
        return head | (self.candidate.to_json() if self.candidate else {"values": {}, "decision": None})

    def cells(self) -> list[object]:
        values = self.candidate.values if self.candidate else {}
        fields = [_cell(values.get(name)) for name in self.text.form.fields]
        return [self.text.entry.source_id, self.index, self.state, *fields]


def _exported_rows(texts: list[ExtractedText]) -> Iterator[_ExportedRow]:
    for text in texts:
        if not text.size:
            yield _ExportedRow(text, 0, text.task.state, None)
        for index in range(text.size):
            yield _ExportedRow(text, index, text.decision(index) or text.task.state, text.reviewed(index))


def _cell(value: object) -> object:
    if value is None:
        return ""
    return value if isinstance(value, str) or is_number(value) else dumps(value)


def export_records(run: ExtractionRun, texts: list[ExtractedText], form: str, states: Container[str]) -> Iterator[str]:
    """The candidates that are in one of `states`, a piece at a time."""
    if form == "k2vv":
        raise InputError("K2VV's format is for tool calls. Export an extraction as jsonl, csv, md or html.")
    rows = [row for row in _exported_rows(texts) if row.state in states]
    if form == "jsonl":
        return (encode(row.to_json()) + "\n" for row in rows)
    headings = ["id", "candidate", "state", *(texts[0].form.fields if texts else [])]
    if form == "csv":
        return chain([csv_line(headings)], (csv_line(row.cells()) for row in rows))
    records = Section("Records", [Table(headings, [list(map(str, row.cells())) for row in rows])])
    sections = [records, *extraction_sections(texts), setup_section(run.setup)]
    document = Document(f"strictui extraction {run.name}", sections)
    return as_markdown(document) if form == "md" else as_html(document)
