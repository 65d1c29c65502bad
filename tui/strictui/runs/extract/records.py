"""A task with its reviews applied. The model's values are never overwritten: each edit is a separate entry."""

import getpass
import os
from dataclasses import dataclass
from typing import Any

from strictui.runs.extract.form import Form
from strictui.runs.store.runs import Run, RunStore
from strictui.runs.store.tasks import Entry, Task, TaskStore
from strictui.util.errors import InputError
from strictui.util.jsondata import Json

STATES = ("candidate", "needs_review", "failed", "confirmed", "rejected")
_DECISIONS = {"confirm": "confirmed", "reject": "rejected"}


@dataclass(frozen=True)
class Record:
    entry: Entry
    task: Task
    form: Form

    @property
    def size(self) -> int:
        """Its candidates, with any that a reviewer added."""
        return max([len(self.task.candidates), *(review["candidate"] + 1 for review in self.task.reviews)])

    def fields(self, index: int) -> Json:
        fields: Json = self.task.candidates[index]["fields"] if index < len(self.task.candidates) else {}
        return fields

    def reviews(self, index: int) -> list[Json]:
        return [review for review in self.task.reviews if review["candidate"] == index]

    def model_values(self, index: int) -> Json:
        return {name: self.fields(index).get(name, {}).get("value") for name in self.form.fields}

    def values(self, index: int) -> Json:
        return self.model_values(index) | {r["field"]: r["value"] for r in self.reviews(index) if r["action"] == "edit"}

    def decision(self, index: int) -> str | None:
        """An edit after a decision takes the decision back."""
        return next((_DECISIONS.get(review["action"]) for review in reversed(self.reviews(index))), None)

    @property
    def state(self) -> str:
        decisions = {self.decision(index) for index in range(self.size)}
        if not decisions or None in decisions:
            return self.task.state
        return "confirmed" if "confirmed" in decisions else "rejected"

    def to_json(self) -> Json:
        candidates = [
            {
                "values": self.values(index),
                "missing": [name for name, value in self.values(index).items() if value is None],
                "fields": self.fields(index),
                "decision": self.decision(index),
                "reviews": self.reviews(index),
            }
            for index in range(self.size)
        ]
        attempts = self.task.attempts
        return {
            "task": self.task.id,
            "id": self.entry.source_id,
            "state": self.state,
            "error": self.task.error,
            "reason": attempts[-1]["reason"] if attempts else None,
            "attempts": len(attempts),
            "attempt_log": attempts,
            "candidates": candidates,
        }


def reviewer() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"


class Records:
    def __init__(self, store: RunStore, run: Run) -> None:
        self.form = Form(run.setup["schema"])
        self._tasks, self._run = TaskStore(store.database), run

    def all(self) -> list[Record]:
        return [self.get(entry) for entry in self._tasks.entries(self._run)]

    def get(self, entry: Entry) -> Record:
        return Record(entry, self._tasks.task(entry.task_id), self.form)

    def edit(self, record: Record, index: int, name: str, value: Any) -> Record:
        if fault := self.form.faults(record.values(index) | {name: value}).get(name):
            raise InputError(f"{name}: {fault}.")
        return self._add(record, {"candidate": index, "action": "edit", "field": name, "value": value})

    def confirm(self, record: Record, index: int) -> Record:
        if faults := self.form.faults(self.get(record.entry).values(index), complete=True):
            raise InputError(
                "; ".join(f"{name} {fault}" for name, fault in faults.items()) + ". Edit it, or reject this one."
            )
        return self._add(record, {"candidate": index, "action": "confirm"})

    def reject(self, record: Record, index: int) -> Record:
        return self._add(record, {"candidate": index, "action": "reject"})

    def _add(self, record: Record, review: Json) -> Record:
        if record.task.state not in ("candidate", "needs_review"):
            raise InputError("This text has no answer to review yet. Retry it first.")
        self._tasks.add_review(record.task.id, review | {"who": reviewer()})
        return self.get(record.entry)
