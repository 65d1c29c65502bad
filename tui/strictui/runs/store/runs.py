"""Runs, with each case's request and each lane's result."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from filelock import FileLock, Timeout

from strictui.api.cases import logins_in, stored_case, without_logins
from strictui.checks.turn.judged_turn import JudgedTurn, judge_turn
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.runs.setup import BenchSetup, ExtractionSetup, LoadSetup, Setup
from strictui.runs.store.database import Database, StoreError
from strictui.runs.store.parts import SHORTEST_SHARED, Parts
from strictui.util.errors import InputError, did_you_mean
from strictui.util.files import writing
from strictui.util.jsondata import Json, dumps, loads, with_texts
from strictui.util.records import Record
from strictui.util.secrets import Secrets
from strictui.util.text import timestamp

PAGE = 100
_IN_SPAN = "WHERE run = ? AND position >= ? AND position < ?"
RunState = Literal["done", "unfinished", "failed"]


def encode(value: Any) -> str:
    """JSON in ASCII, so that half of a character cannot break the store."""
    return dumps(value, ascii_only=True)


class ListedRun(Record, frozen=True):
    """A run as `runs list` gives it."""

    name: str
    kind: str
    created: str
    setup: Json
    total: int
    done: int
    seconds: float
    problem: str | None
    state: RunState


@dataclass(frozen=True)
class Run:
    """A stored run of any kind, as it stood when it was read."""

    KIND: ClassVar[str]  # as it is stored

    id: int
    name: str
    created: str
    setup: Setup
    total: int  # cases, texts or spells
    done: int
    seconds: float
    problem: str | None  # why its launch failed

    @property
    def state(self) -> RunState:
        if self.problem:
            return "failed"
        return "done" if self.done >= self.total else "unfinished"

    @property
    def pages(self) -> list[range]:
        """Its positions, in the portions in which they are cached."""
        return [range(first, min(self.total, first + PAGE)) for first in range(0, self.total, PAGE)]

    def listed(self) -> ListedRun:
        return ListedRun(
            name=self.name,
            kind=self.KIND,
            created=self.created,
            setup=self.setup.to_json(),
            total=self.total,
            done=self.done,
            seconds=self.seconds,
            problem=self.problem,
            state=self.state,
        )


@dataclass(frozen=True)
class BenchRun(Run):
    """A suite, run in some lanes."""

    KIND = "bench"
    setup: BenchSetup

    @property
    def lanes(self) -> list[str]:
        return self.setup.plan.lanes

    def require_lane(self, lane: str) -> None:
        if lane not in self.lanes:
            raise InputError(f"{self.name} has no {lane} lane. It has {', '.join(self.lanes)}.")


@dataclass(frozen=True)
class ExtractionRun(Run):
    """Records, extracted from some texts."""

    KIND = "extract"
    setup: ExtractionSetup


@dataclass(frozen=True)
class LoadRun(Run):
    """Some lanes, timed at rising concurrency."""

    KIND = "load"
    setup: LoadSetup


@dataclass(frozen=True)
class StoredCase:
    """A case of a run, with its results in the order in which they arrived. Both mappings are by column label."""

    position: int  # from 0
    case: Case
    results: dict[str, LaneResult]
    finished: dict[str, str]  # when each result arrived

    @property
    def number(self) -> int:
        """Its position as people see it."""
        return self.position + 1

    def judged(self, lanes: list[str]) -> JudgedTurn:
        return judge_results(self.case, self.results, lanes)


def judge_results(case: Case, results: dict[str, LaneResult], lanes: list[str]) -> JudgedTurn:
    """A case's results in the order of `lanes`, with any others as evidence. The judgement is never stored."""
    aside = [result for label, result in results.items() if label not in lanes]
    return judge_turn(case, [results[lane] for lane in lanes if lane in results], aside)


def _read_run(row: Any) -> Run:
    run_id, name, kind, created, setup, total, done, seconds, problem = row
    if kind == ExtractionRun.KIND:
        return ExtractionRun(
            run_id, name, created, ExtractionSetup.from_json(loads(setup)), total, done, seconds, problem
        )
    if kind == LoadRun.KIND:
        return LoadRun(run_id, name, created, LoadSetup.from_json(loads(setup)), total, done, seconds, problem)
    return BenchRun(run_id, name, created, BenchSetup.from_json(loads(setup)), total, done, seconds, problem)


def _request_stretches(request: Json) -> Iterator[str]:
    """The stretches of a request's text that others may repeat: each of its values, whatever its API calls them."""
    return (encode(value) for value in request.values() if isinstance(value, str | list | dict))


def _result_stretches(result: LaneResult) -> Iterator[str]:
    for attempt in result.attempts:
        yield from _request_stretches(attempt.request)
        # A reply may quote the tools and instructions of its request, in one long line.
        yield from (encode(line)[1:-1] for line in attempt.raw.split("\n") if len(line) >= SHORTEST_SHARED)


class RunStore:
    """The runs of one database, and the cases and results of its benchmarks."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._parts = Parts(database)

    def _runs(self, where: str = "", values: tuple[Any, ...] = ()) -> list[Run]:
        columns = "id, name, kind, created, setup, total, done, seconds, problem"
        rows = self.database.rows(f"SELECT {columns} FROM runs {where} ORDER BY id DESC", values)
        with self.database.reading():
            return [_read_run(row) for row in rows]

    def all(self) -> list[Run]:
        """Every run, the newest first."""
        return self._runs()

    def ids(self) -> list[int]:
        return [run_id for (run_id,) in self.database.rows("SELECT id FROM runs")]

    def find(self, name: str) -> Run | None:
        found = self._runs("WHERE name = ?", (name,))
        return found[0] if found else None

    def get(self, name: str) -> Run:
        if run := self.find(name):
            return run
        hint = did_you_mean(name, [run.name for run in self.all()])
        raise InputError(f"No run is named {name}.{hint} See `strictui runs list`.")

    def get_bench(self, name: str) -> BenchRun:
        run = self.get(name)
        if not isinstance(run, BenchRun):
            kind = "a load run" if isinstance(run, LoadRun) else "an extraction"
            raise InputError(f"{name} is {kind}, and this needs the run of a suite. Name one of those.")
        return run

    def sweep_rows(self, sweep: str) -> list[BenchRun]:
        """The runs of a sweep, in the order in which they began."""
        benchmarks = [run for run in reversed(self.all()) if isinstance(run, BenchRun)]
        return [run for run in benchmarks if run.setup.sweep and run.setup.sweep.sweep == sweep]

    def pins(self) -> list[BenchRun]:
        """The runs that are pins, the oldest first."""
        return [run for run in reversed(self.all()) if isinstance(run, BenchRun) and run.setup.pin]

    def free_name(self, stem: str) -> str:
        """The first of STEM-1, STEM-2 and so on that no run or sweep has."""
        taken = {run.name.partition("/")[0] for run in self.all()}
        number = 1
        while f"{stem}-{number}" in taken:
            number += 1
        return f"{stem}-{number}"

    def refuse_taken(self, name: str, *, may_resume: bool = True) -> None:
        if run := self.find(name):
            resume = f", or go on with --resume {name}" if may_resume and not isinstance(run, LoadRun) else ""
            raise InputError(f"A run is already named {name}. Choose another name{resume}.")

    def create_bench(
        self, name: str | None, setup: BenchSetup, total: int, problem: str | None = None, *, created: str | None = None
    ) -> BenchRun:
        """Without a name, it is named after its suite, or as a score."""
        with self.database.transaction():
            name = name or self.free_name(setup.suite.name if setup.score is None else "score")
            self._insert(name, BenchRun.KIND, setup, total, problem, created)
        return self.get_bench(name)

    def create_extraction(self, name: str, setup: ExtractionSetup, total: int) -> Run:
        with self.database.transaction():
            self._insert(name, ExtractionRun.KIND, setup, total)
        return self.get(name)

    def create_load(self, name: str | None, setup: LoadSetup) -> LoadRun:
        with self.database.transaction():
            name = name or self.free_name(LoadRun.KIND)
            self._insert(name, LoadRun.KIND, setup, setup.plan.spells)
        run = self.get(name)
        assert isinstance(run, LoadRun)
        return run

    def _insert(
        self, name: str, kind: str, setup: Setup, total: int, problem: str | None = None, created: str | None = None
    ) -> None:
        self.refuse_taken(name)
        if problem:
            problem = problem.encode(errors="replace").decode()  # a log may hold half of a character
        # A deleted run's id is never given again, since a screen, a lock or a cache elsewhere may still hold it.
        ((last_id,),) = self.database.rows(
            "SELECT max(id) FROM (SELECT id FROM runs UNION SELECT id FROM deleted_runs)"
        )
        self.database.rows(
            "INSERT INTO runs (id, name, kind, created, setup, total, problem) VALUES (?, ?, ?, ?, ?, ?, ?)",
            ((last_id or 0) + 1, name, kind, created or timestamp(), encode(setup.to_json()), total, problem),
        )

    def revise(self, run: Run, setup: Setup, total: int, *, emptied: Iterable[int]) -> None:
        """Makes room in a pin for more cases, and for new ones at the positions that are `emptied`.

        It must be called within the transaction that adds their results.
        """
        self._refuse_deleted(run)
        rows = self.database.rows
        for position in emptied:
            rows("DELETE FROM results WHERE run = ? AND position = ?", (run.id, position))
            rows("DELETE FROM cases WHERE run = ? AND position = ?", (run.id, position))
        rows(
            "UPDATE runs SET setup = ?2, total = ?3, done = (SELECT count(*) FROM cases WHERE run = ?1) WHERE id = ?1",
            (run.id, encode(setup.to_json()), total),
        )

    def forget_failed(self, run: Run) -> None:
        """Deletes the row of a launch that failed, so that it can be tried again under its name."""
        self.database.rows("DELETE FROM runs WHERE id = ? AND problem IS NOT NULL", (run.id,))

    def remove(self, run: Run) -> None:
        """Deletes a run's own rows, within the transaction of `delete_runs`."""
        rows = self.database.rows
        rows("DELETE FROM results WHERE run = ?", (run.id,))
        rows("DELETE FROM cases WHERE run = ?", (run.id,))
        rows("DELETE FROM load_entries WHERE run = ?", (run.id,))
        rows("DELETE FROM runs WHERE id = ?", (run.id,))
        rows("INSERT INTO deleted_runs VALUES (?)", (run.id,))

    def _refuse_deleted(self, run: Run) -> None:
        if not self.database.rows("SELECT 1 FROM runs WHERE id = ? AND name = ?", (run.id, run.name)):
            raise InputError(f"{run.name} has been deleted meanwhile. See `strictui runs list`.")

    @contextmanager
    def claimed(self, run: Run) -> Iterator[None]:
        """Keeps two strictui instances from working on one run."""
        with self._locked(f"run-{run.id}", run.name):
            self._refuse_deleted(run)
            yield

    def claimed_sweep(self, sweep: str) -> AbstractContextManager[None]:
        """As `claimed`, for all of a sweep's rows. It also holds during a launch, when no row is running."""
        digest = hashlib.sha256(ascii(sweep).encode()).hexdigest()[:16]
        return self._locked(f"sweep-{digest}", f"the sweep {sweep}")

    @contextmanager
    def _locked(self, name: str, what: str) -> Iterator[None]:
        path = self.database.path.parent / "locks" / f"{name}.lock"
        lock = FileLock(path, timeout=0)
        with writing(path):
            try:
                lock.acquire()
            except Timeout as error:
                raise InputError(f"Another strictui is running {what}. Wait for it, or stop it.") from error
        try:
            yield
        finally:
            lock.release()

    def add_result(
        self, run: Run, position: int, case: Case, result: LaneResult, *, completes_case: bool, seconds: float
    ) -> None:
        """Commits one result, and the `seconds` that the run has taken so far."""
        database = self.database
        with database.transaction():
            if not database.rows("SELECT 1 FROM cases WHERE run = ? AND position = ?", (run.id, position)):
                row = self._parts.pack(run.id, encode(case.to_json()), _request_stretches(case.request))
                database.rows("INSERT INTO cases VALUES (?, ?, ?)", (run.id, position, row))
            row = self._parts.pack(run.id, encode(result.to_json(with_wire=True)), _result_stretches(result))
            database.rows(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)",
                (run.id, position, result.label, timestamp(), row),
            )
            database.rows(
                "UPDATE runs SET done = done + ?, seconds = ? WHERE id = ?", (completes_case, seconds, run.id)
            )

    def cases(self, run: Run) -> Iterator[StoredCase]:
        """A run's cases in order. They are read one at a time, so that a run of any size can be."""
        for positions in run.pages:
            yield from self.page(run, positions)

    def case(self, run: Run, position: int) -> StoredCase | None:
        """Raises InputError if the run has been deleted, which must not pass for a gap or for damage."""
        try:
            stored = self._read_case(run, position)
        except StoreError:
            self._refuse_deleted(run)
            raise
        if stored is None:
            self._refuse_deleted(run)
        return stored

    def _read_case(self, run: Run, position: int) -> StoredCase | None:
        where = "WHERE run = ? AND position = ?"
        place = (run.id, position)
        # Results first: a run in progress may add some meanwhile, and each must find its case.
        results = self.database.rows(f"SELECT lane, finished, result FROM results {where} ORDER BY rowid", place)
        requests = self.database.rows(f"SELECT request FROM cases {where}", place)
        if not requests and not results:
            return None
        known: dict[int, bytes] = {}
        with self.database.reading():
            request = loads(self._parts.unpack(requests[0][0], known))
            logins = list(logins_in(request))  # which earlier releases kept, such as one in an MCP server's path
            stored = StoredCase(position, stored_case(without_logins(request) if logins else request), {}, {})
            for label, finished, row in results:
                result = loads(self._parts.unpack(row, known))
                if logins:
                    result = with_texts(result, Secrets(logins).without_copies)
                stored.results[label] = LaneResult.from_json(result)
                stored.finished[label] = finished
        return stored

    def stamp(self, run: Run, positions: range) -> str:
        """A hash that changes whenever a result is added or replaced at some positions. It reads only one of them.

        Results go only with their run, or to be replaced, and each that is written takes the highest rowid. The newest
        one's row, which has its request's id and its timings, tells them from the results of another store.
        """
        query = f"SELECT count(*), max(rowid) FROM results {_IN_SPAN}"
        ((count, rowid),) = self.database.rows(query, (run.id, positions.start, positions.stop))
        newest = self.database.rows("SELECT finished, result FROM results WHERE rowid = ?", (rowid,))
        return hashlib.sha256(ascii((count, rowid, newest)).encode()).hexdigest()

    def page(self, run: Run, positions: range) -> Iterator[StoredCase]:
        """The cases that are stored at some positions, in order. Only one is in memory at a time."""
        for position in positions:
            if stored := self.case(run, position):
                yield stored


@contextmanager
def open_store() -> Iterator[RunStore]:
    with closing(Database()) as database:
        yield RunStore(database)
