"""What is stored of each text of an extraction: its task, the records found, the attempts, and the reviews."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import UNSET, UnsetType

from strictui.model.reply import Reply
from strictui.runs.setup import TaskSetup
from strictui.runs.store.database import Database
from strictui.runs.store.runs import ExtractionRun, Run, encode
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, loads
from strictui.util.records import Record, from_json, to_json

TaskState = Literal["queued", "candidate", "needs_review", "failed"]
Failure = Literal["network", "invalid", "unreliable"]
ProblemCode = Literal["invented_evidence", "unsupported", "instruction", "negated", "vague", "schema"]


class Problem(Record, frozen=True):
    """Why a field's value needs a person's review."""

    code: ProblemCode
    message: str


class ExtractedField(Record, frozen=True):
    """A value, and the quotation that is its evidence."""

    value: Any
    quote: str
    start: int | None = None  # where the quotation stands in the text, if it does
    end: int | None = None
    original: str | None = None  # the amount as it was written, where its unit was converted
    problem: Problem | None = None


class Candidate(Record, frozen=True):
    """One record as the model gave it. Edits never change it: each is a Review."""

    fields: dict[str, ExtractedField]
    missing: list[str]  # the fields that the model left null


class TaskAttempt(Record, frozen=True):
    """One request for a text's records."""

    request_id: str
    failure: Failure | None
    reason: str | None
    max_tokens: int
    at: str


class Review(Record, frozen=True, kw_only=True):
    """One thing that a person did to a candidate."""

    candidate: int
    action: Literal["edit", "confirm", "reject"]
    field: str | UnsetType = UNSET  # only an edit has a field and a value
    value: Any = UNSET
    who: str
    at: str


@dataclass(frozen=True)
class Task:
    """One text to extract from, and all that has come of it."""

    id: str
    text: str
    setup: TaskSetup
    state: TaskState  # as extraction left it; reviews do not change it
    error: Failure | None
    candidates: list[Candidate]
    attempts: list[TaskAttempt]
    reviews: list[Review]
    earlier_attempts: int  # made before it was last queued again


class TaskEntry(Record, frozen=True):
    """A text's place in a run. A run's digest is a hash of its entries' JSON."""

    source_id: str
    task_id: str
    expected: list[Json] | None  # the right records, in a labelled set


class TaskStore:
    """The extraction tasks of one database."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def enqueue(self, run: Run, setup: TaskSetup, entries: Iterable[tuple[TaskEntry, str]]) -> None:
        """Adds a run's entries, each with its text. What is already there is left as it is."""
        rows = self._database.rows
        with self._database.transaction():
            for position, (entry, text) in enumerate(entries):
                rows(
                    "INSERT OR IGNORE INTO tasks (id, text, setup) VALUES (?, ?, ?)",
                    (entry.task_id, encode(text), encode(setup.to_json())),
                )
                values = (run.id, position, encode(entry.source_id), entry.task_id, encode(entry.expected))
                rows("INSERT OR IGNORE INTO run_tasks VALUES (?, ?, ?, ?, ?)", values)
            self._recount_done("id = ?", run.id)

    def _recount_done(self, condition: str, value: Any) -> None:
        """Counts the finished entries afresh, in each run that meets an SQL condition with one parameter."""
        done = "SELECT count(*) FROM run_tasks JOIN tasks ON tasks.id = task WHERE run = runs.id AND state != 'queued'"
        self._database.rows(f"UPDATE runs SET done = ({done}) WHERE {condition}", (value,))

    def entries(self, run: Run) -> list[TaskEntry]:
        """A run's entries, in order."""
        rows = self._database.rows(
            "SELECT source, task, expected FROM run_tasks WHERE run = ? ORDER BY position", (run.id,)
        )
        with self._database.reading():
            return [TaskEntry(loads(source), task, loads(expected)) for source, task, expected in rows]

    def task(self, task_id: str) -> Task:
        """A task, with its attempts and its reviews in the order in which they were made."""
        rows = self._database.rows
        with self._database.reading():
            query = "SELECT text, setup, state, error, candidates, earlier_attempts FROM tasks WHERE id = ?"
            ((text, setup, state, error, candidates, earlier_attempts),) = rows(query, (task_id,))
            attempts = rows("SELECT entry FROM attempts WHERE task = ? ORDER BY id", (task_id,))
            reviews = rows("SELECT entry FROM reviews WHERE task = ? ORDER BY id", (task_id,))
            return Task(
                id=task_id,
                text=loads(text),
                setup=TaskSetup.from_json(loads(setup)),
                state=state,
                error=error,
                candidates=from_json(loads(candidates), list[Candidate]),
                attempts=[TaskAttempt.from_json(loads(entry)) for (entry,) in attempts],
                reviews=[Review.from_json(loads(entry)) for (entry,) in reviews],
                earlier_attempts=earlier_attempts,
            )

    def add_attempt(
        self, task_id: str, attempt: TaskAttempt, reply: Reply, state: TaskState, candidates: list[Candidate]
    ) -> None:
        """Stores an attempt and its outcome in one commit, so that a kill cannot part them."""
        rows = self._database.rows
        with self._database.transaction():
            rows(
                "INSERT INTO attempts (task, entry, exchange) VALUES (?, ?, ?)",
                (task_id, encode(attempt.to_json()), encode({"request": reply.request, "raw": reply.raw})),
            )
            # Another run may have finished it meanwhile, and it may have been reviewed since.
            changed = rows(
                "UPDATE tasks SET state = ?, error = ?, candidates = ? WHERE id = ? AND state = 'queued' RETURNING id",
                (state, attempt.failure, encode(to_json(candidates)), task_id),
            )
            if changed and state != "queued":
                self._add_to_done(task_id)

    def _add_to_done(self, task_id: str) -> None:
        """Counts a task as done in each run that holds it, once for each entry that it has there."""
        entries = "SELECT count(*) FROM run_tasks WHERE run = runs.id AND task = ?1"
        self._database.rows(
            f"UPDATE runs SET done = done + ({entries}) WHERE id IN (SELECT run FROM run_tasks WHERE task = ?1)",
            (task_id,),
        )

    def queue_failed_again(self, run: Run) -> None:
        """Queues a run's failed tasks again. Their attempts are kept, and counted as earlier ones."""
        with self._database.transaction():
            self._database.rows(
                "UPDATE tasks SET state = 'queued', "
                "earlier_attempts = (SELECT count(*) FROM attempts WHERE task = tasks.id) "
                "WHERE state = 'failed' AND id IN (SELECT task FROM run_tasks WHERE run = ?)",
                (run.id,),
            )
            self._recount_done("kind = ?", ExtractionRun.KIND)  # other runs may share these tasks

    def add_review(self, task_id: str, review: Review) -> None:
        query = "INSERT INTO reviews (task, entry) SELECT id, ? FROM tasks WHERE id = ? RETURNING id"
        if not self._database.rows(query, (encode(review.to_json()), task_id)):
            raise InputError("This record's run has been deleted, so the review was not stored.")
