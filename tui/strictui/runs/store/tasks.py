"""Extraction tasks, their attempts and their reviews. Runs share a task that has the same id."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from strictui.model.reply import Turn
from strictui.runs.store.database import Database
from strictui.runs.store.runs import Run, encode
from strictui.util.jsondata import Json, loads
from strictui.util.text import timestamp

QUEUED = "queued"


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    setup: Json  # the model and its revision, and the prompt's and schema's versions
    state: str  # as extraction left it: queued, candidate, needs_review or failed
    error: str | None
    candidates: list[Json]  # as the model gave them; edits stand in `reviews`
    attempts: list[Json]
    reviews: list[Json]
    earlier_attempts: int  # made before it was last queued again


@dataclass(frozen=True)
class Entry:
    """A text of a run."""

    source_id: str
    task_id: str
    expected: list[Json] | None


class TaskStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def enqueue(self, run: Run, setup: Json, entries: Iterable[tuple[Entry, str]]) -> None:
        """What is already there is left as it is."""
        rows = self._database.rows
        with self._database.transaction():
            for position, (entry, text) in enumerate(entries):
                rows(
                    "INSERT OR IGNORE INTO tasks (id, text, setup) VALUES (?, ?, ?)",
                    (entry.task_id, encode(text), encode(setup)),
                )
                values = (run.id, position, encode(entry.source_id), entry.task_id, encode(entry.expected))
                rows("INSERT OR IGNORE INTO run_tasks VALUES (?, ?, ?, ?, ?)", values)
            self._count_done("id = ?", run.id)

    def _count_done(self, which: str, value: Any) -> None:
        done = "SELECT count(*) FROM run_tasks JOIN tasks ON tasks.id = task WHERE run = runs.id AND state != 'queued'"
        self._database.rows(f"UPDATE runs SET done = ({done}) WHERE {which}", (value,))

    def entries(self, run: Run) -> list[Entry]:
        rows = self._database.rows(
            "SELECT source, task, expected FROM run_tasks WHERE run = ? ORDER BY position", (run.id,)
        )
        with self._database.reading():
            return [Entry(loads(source), task, loads(expected)) for source, task, expected in rows]

    def task(self, task_id: str) -> Task:
        rows = self._database.rows
        with self._database.reading():
            query = "SELECT text, setup, state, error, candidates, earlier_attempts FROM tasks WHERE id = ?"
            ((text, setup, state, error, candidates, earlier),) = rows(query, (task_id,))
            attempts, reviews = (
                [loads(entry) for (entry,) in rows(f"SELECT entry FROM {table} WHERE task = ? ORDER BY id", (task_id,))]
                for table in ("attempts", "reviews")
            )
            return Task(task_id, loads(text), loads(setup), state, error, loads(candidates), attempts, reviews, earlier)

    def add_attempt(
        self, task_id: str, attempt: Json, turn: Turn, state: str, error: str | None, candidates: list[Json]
    ) -> None:
        """With its outcome, in one commit, so that a kill cannot part them."""
        rows = self._database.rows
        with self._database.transaction():
            entry = encode(attempt | {"at": timestamp()})
            rows(
                "INSERT INTO attempts (task, entry, exchange) VALUES (?, ?, ?)",
                (task_id, entry, encode({"request": turn.request, "raw": turn.raw})),
            )
            # Another run may have finished it meanwhile, and it may have been reviewed since.
            change = (
                "UPDATE tasks SET state = ?, error = ?, candidates = ? WHERE id = ? AND state = 'queued' RETURNING id"
            )
            if rows(change, (state, error, encode(candidates), task_id)) and state != QUEUED:
                added = "SELECT count(*) FROM run_tasks WHERE run = runs.id AND task = ?1"
                rows(
                    f"UPDATE runs SET done = done + ({added}) WHERE id IN (SELECT run FROM run_tasks WHERE task = ?1)",
                    (task_id,),
                )

    def queue_failed_again(self, run: Run) -> None:
        with self._database.transaction():
            self._database.rows(
                "UPDATE tasks SET state = 'queued', "
                "earlier_attempts = (SELECT count(*) FROM attempts WHERE task = tasks.id) "
                "WHERE state = 'failed' AND id IN (SELECT task FROM run_tasks WHERE run = ?)",
                (run.id,),
            )
            self._count_done("kind = ?", "extract")

    def add_review(self, task_id: str, review: Json) -> None:
        self._database.rows(
            "INSERT INTO reviews (task, entry) VALUES (?, ?)", (task_id, encode(review | {"at": timestamp()}))
        )
