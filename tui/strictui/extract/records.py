"""A text's records with their reviews applied. The model's values are never overwritten: each edit is an entry."""

import getpass
import os
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import UNSET

from strictui.extract.form import RecordForm
from strictui.extract.tasks import ExtractedField, Failure, Review, Task, TaskAttempt, TaskEntry, TaskState, TaskStore
from strictui.runs.store.runs import ExtractionRun, RunStore
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.records import Record
from strictui.util.text import timestamp

ReviewDecision = Literal["confirmed", "rejected"]
STATES = ("candidate", "needs_review", "failed", "confirmed", "rejected")


class ReviewedCandidate(Record, frozen=True):
    """A candidate as it stands after its reviews."""

    values: Json
    missing: list[str]
    fields: dict[str, ExtractedField]  # as the model gave them
    decision: ReviewDecision | None
    reviews: list[Review]


class TextSummary(Record, frozen=True):
    """The Record of the command line: one text, and all that came of it."""

    task: str
    id: str
    state: TaskState | ReviewDecision
    error: Failure | None
    reason: str | None
    attempts: int
    attempt_log: list[TaskAttempt]
    candidates: list[ReviewedCandidate]


@dataclass(frozen=True)
class ExtractedText:
    """One text of a run, with its candidates. An `index` is a candidate's."""

    entry: TaskEntry
    task: Task
    form: RecordForm

    @property
    def size(self) -> int:
        """How many candidates it has, with any that a reviewer added."""
        return max([len(self.task.candidates), *(review.candidate + 1 for review in self.task.reviews)])

    @property
    def is_answered(self) -> bool:
        return self.task.state in ("candidate", "needs_review")

    @property
    def state(self) -> TaskState | ReviewDecision:
        """A decision once every candidate has one, and until then the state that extraction left."""
        decisions = {self.decision(index) for index in range(self.size)}
        if not decisions or None in decisions:
            return self.task.state
        return "confirmed" if "confirmed" in decisions else "rejected"

    @property
    def last_reason(self) -> str | None:
        return self.task.attempts[-1].reason if self.task.attempts else None

    def fields(self, index: int) -> dict[str, ExtractedField]:
        return self.task.candidates[index].fields if index < len(self.task.candidates) else {}

    def is_flagged(self, index: int, name: str) -> bool:
        field = self.fields(index).get(name)
        return field is not None and field.problem is not None

    def reviews(self, index: int) -> list[Review]:
        return [review for review in self.task.reviews if review.candidate == index]

    def model_values(self, index: int) -> Json:
        fields = self.fields(index)
        return {name: fields[name].value if name in fields else None for name in self.form.fields}

    def values(self, index: int) -> Json:
        """The model's values, with each edit applied."""
        edits = {review.field: review.value for review in self.reviews(index) if review.field is not UNSET}
        return self.model_values(index) | edits

    def decision(self, index: int) -> ReviewDecision | None:
        """The last review's. An edit after a decision takes the decision back."""
        reviews = self.reviews(index)
        if not reviews or reviews[-1].action == "edit":
            return None
        return "confirmed" if reviews[-1].action == "confirm" else "rejected"

    def reviewed(self, index: int) -> ReviewedCandidate:
        values = self.values(index)
        missing = [name for name, value in values.items() if value is None]
        return ReviewedCandidate(values, missing, self.fields(index), self.decision(index), self.reviews(index))

    def summary(self) -> TextSummary:
        return TextSummary(
            task=self.task.id,
            id=self.entry.source_id,
            state=self.state,
            error=self.task.error,
            reason=self.last_reason,
            attempts=len(self.task.attempts),
            attempt_log=self.task.attempts,
            candidates=[self.reviewed(index) for index in range(self.size)],
        )


def reviewer() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"


class ExtractedTexts:
    """The texts of one run, to read and to review. Each review returns the text as it then stands."""

    def __init__(self, store: RunStore, run: ExtractionRun) -> None:
        self.form = RecordForm(run.setup.texts.schema)
        self._tasks = TaskStore(store.database)
        self._run = run

    def all(self) -> list[ExtractedText]:
        return [self.get(entry) for entry in self._tasks.entries(self._run)]

    def get(self, entry: TaskEntry) -> ExtractedText:
        return ExtractedText(entry, self._tasks.task(entry.task_id), self.form)

    def edit(self, text: ExtractedText, index: int, name: str, value: Any) -> ExtractedText:
        if fault := self.form.faults(text.values(index) | {name: value}).get(name):
            raise InputError(f"{name}: {fault}.")
        review = Review(candidate=index, action="edit", field=name, value=value, who=reviewer(), at=timestamp())
        return self._add(text, review)

    def confirm(self, text: ExtractedText, index: int) -> ExtractedText:
        if faults := self.form.faults(self.get(text.entry).values(index), complete=True):
            listed = "; ".join(f"{name} {fault}" for name, fault in faults.items())
            raise InputError(f"{listed}. Edit it, or reject this one.")
        return self._add(text, Review(candidate=index, action="confirm", who=reviewer(), at=timestamp()))

    def reject(self, text: ExtractedText, index: int) -> ExtractedText:
        return self._add(text, Review(candidate=index, action="reject", who=reviewer(), at=timestamp()))

    def _add(self, text: ExtractedText, review: Review) -> ExtractedText:
        if not text.is_answered:
            raise InputError("This text has no answer to review yet. Retry it first.")
        self._tasks.add_review(text.task.id, review)
        return self.get(text.entry)
