"""Runs, with each case's request and each lane's result."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from filelock import FileLock, Timeout

from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.runs.store.database import Database
from strictui.util.errors import InputError, did_you_mean
from strictui.util.files import writing
from strictui.util.jsondata import Json, dumps, loads
from strictui.util.text import timestamp

PAGE = 100


def encode(value: Any) -> str:
    """ASCII, so that half of a character cannot break the store."""
    return dumps(value, ascii_only=True)


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    kind: str  # bench or extract
    created: str
    setup: Json
    total: int
    done: int
    seconds: float
    problem: str | None  # why its launch failed

    @property
    def state(self) -> str:
        return "failed" if self.problem else "done" if self.done >= self.total else "unfinished"

    def to_json(self) -> Json:
        return {key: value for key, value in vars(self).items() if key != "id"} | {"state": self.state}


@dataclass(frozen=True)
class StoredCase:
    position: int  # from 0; people see it from 1
    case: Case
    results: dict[str, LaneResult]
    finished: dict[str, str]


class RunStore:
    def __init__(self, database: Database) -> None:
        self.database = database

    def _runs(self, where: str = "", values: tuple[Any, ...] = ()) -> list[Run]:
        columns = "id, name, kind, created, setup, total, done, seconds, problem"
        rows = self.database.rows(f"SELECT {columns} FROM runs {where} ORDER BY id DESC", values)
        with self.database.reading():
            return [Run(row[0], row[1], row[2], row[3], loads(row[4]), *row[5:]) for row in rows]

    def all(self) -> list[Run]:
        return self._runs()

    def find(self, name: str) -> Run | None:
        return next(iter(self._runs("WHERE name = ?", (name,))), None)

    def get(self, name: str) -> Run:
        if run := self.find(name):
            return run
        hint = did_you_mean(name, [run.name for run in self.all()])
        raise InputError(f"No run is named {name}.{hint} See `strictui runs list`.")

    def free_name(self, stem: str) -> str:
        taken = {run.name.partition("/")[0] for run in self.all()}
        return next(name for n in range(1, len(taken) + 2) if (name := f"{stem}-{n}") not in taken)

    def create(self, name: str | None, kind: str, setup: Json, total: int, problem: str | None = None) -> Run:
        """Without a name, it is named after its suite."""
        with self.database.transaction():
            name = name or self.free_name(setup["suite"])
            self.refuse_taken(name)
            self.database.rows(
                "INSERT INTO runs (name, kind, created, setup, total, problem) VALUES (?, ?, ?, ?, ?, ?)",
                (name, kind, timestamp(), encode(setup), total, problem and problem.encode(errors="replace").decode()),
            )
        return self.get(name)

    def refuse_taken(self, name: str) -> None:
        if self.find(name):
            raise InputError(f"A run is already named {name}. Choose another name, or go on with --resume {name}.")

    def forget_failed(self, run: Run) -> None:
        self.database.rows("DELETE FROM runs WHERE id = ? AND problem IS NOT NULL", (run.id,))

    @contextmanager
    def claimed(self, run: Run) -> Iterator[None]:
        """Keeps two strictui instances from working on one run."""
        path = self.database.path.parent / "locks" / f"run-{run.id}.lock"
        lock = FileLock(path, timeout=0)
        with writing(path):
            try:
                lock.acquire()
            except Timeout as error:
                raise InputError(f"Another strictui is running {run.name}. Wait for it, or stop it.") from error
        try:
            yield
        finally:
            lock.release()

    def add_result(
        self, run: Run, position: int, case: Case, lane: str, result: LaneResult, *, last: bool, seconds: float
    ) -> None:
        """Committed before it returns. `last` says that it completes its case."""
        database = self.database
        with database.transaction():
            database.rows("INSERT OR IGNORE INTO cases VALUES (?, ?, ?)", (run.id, position, encode(case.to_json())))
            stored = encode(result.to_json(with_exchanges=True))
            database.rows(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)", (run.id, position, lane, timestamp(), stored)
            )
            database.rows("UPDATE runs SET done = done + ?, seconds = ? WHERE id = ?", (last, seconds, run.id))

    def cases(self, run: Run, start: int = 0, stop: int | None = None) -> Iterator[StoredCase]:
        """In order, a page at a time, so that a run of any size can be read."""
        stop = run.total if stop is None else stop
        for first in range(start, stop, PAGE):
            span = (run.id, first, min(stop, first + PAGE))
            where = "WHERE run = ? AND position >= ? AND position < ? ORDER BY position"
            results = self.database.rows(f"SELECT position, lane, finished, result FROM results {where}", span)
            page: dict[int, StoredCase] = {}
            with self.database.reading():
                for position, text in self.database.rows(f"SELECT position, request FROM cases {where}", span):
                    request = loads(text)
                    meta = {key: value for key, value in request.pop("strictui").items() if key != "version"}
                    page[position] = StoredCase(position, Case(request, meta), {}, {})
                for position, lane, finished, text in results:
                    page[position].results[lane] = LaneResult.from_json(loads(text))
                    page[position].finished[lane] = finished
            yield from page.values()

    def case(self, run: Run, position: int) -> StoredCase | None:
        return next(self.cases(run, position, position + 1), None)


@contextmanager
def open_store() -> Iterator[RunStore]:
    with closing(Database()) as database:
        yield RunStore(database)
