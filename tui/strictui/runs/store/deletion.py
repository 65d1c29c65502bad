"""Deleting runs, with all that only they need, and giving the space back."""

from collections.abc import Iterable
from contextlib import ExitStack

from strictui.runs.store import cache
from strictui.runs.store.database import Database
from strictui.runs.store.parts import Parts
from strictui.runs.store.runs import BenchRun, LoadRun, Run, RunStore
from strictui.util.records import Record
from strictui.util.text import count

_RUNS_NAMED = 3
_TASKS_ONLY_IN_RUN = "SELECT task FROM run_tasks WHERE run = ?1 EXCEPT SELECT task FROM run_tasks WHERE run != ?1"


class Deletion(Record, frozen=True):
    """What was deleted, and the space that came of it."""

    deleted: list[str]  # the runs' names
    reviews: int
    freed_bytes: int
    store_bytes: int  # what is left, with the cache
    warnings: list[str]

    @property
    def summary(self) -> str:
        what = ", ".join(self.deleted) if len(self.deleted) <= _RUNS_NAMED else count(len(self.deleted), "run")
        if self.reviews:
            what += f", with {count(self.reviews, 'review')}"
        return f"Deleted {what}. That freed {_size(self.freed_bytes)}, and the store takes {_size(self.store_bytes)}."


def named_runs(store: RunStore, names: Iterable[str]) -> list[Run]:
    """Each run that is named, once. A sweep's name stands for its rows. Raises InputError for any other name."""
    runs: dict[int, Run] = {}
    for name in names:
        if not store.find(name) and (rows := store.sweep_rows(name)):
            runs |= {row.id: row for row in rows}
        else:
            run = store.get(name)
            runs[run.id] = run
    return list(runs.values())


def what_is_lost(store: RunStore, run: Run) -> str:
    """Some sentences for a user who is about to delete a run."""
    if isinstance(run, BenchRun):
        lost = f"This deletes {run.name}: its report, and the requests and replies of {count(run.done, 'case')}."
        kept = "The sweep's other rows stay." if run.setup.sweep else "Its suite stays."
        if run.setup.pin:
            kept = "It is a pin, so it leaves the sheet of pins too."
    elif isinstance(run, LoadRun):
        lost = f"This deletes {run.name}: all that it measured."
        kept = "Its suite stays."
    else:
        reviews = _reviews_only_in(store.database, run)
        lost = f"This deletes {run.name}: the records of {count(run.done, 'text')}, and {count(reviews, 'review')}."
        kept = "Texts that another run has too stay, with their reviews."
    return f"{lost} {kept} It cannot be undone."


def delete_runs(store: RunStore, runs: list[Run]) -> Deletion:
    """Deletes all of them or none. Raises InputError if another strictui is working on one."""
    database = store.database
    size_before = database.size() + cache.size()
    sweeps = {run.setup.sweep.sweep for run in runs if isinstance(run, BenchRun) and run.setup.sweep}
    with ExitStack() as claims:
        for sweep in sweeps:
            claims.enter_context(store.claimed_sweep(sweep))
        for run in runs:
            claims.enter_context(store.claimed(run))
        database.rows("PRAGMA secure_delete = ON")  # or prompts would linger in the pages that stay
        with database.transaction():
            reviews = sum(_release_tasks(database, run) for run in runs)
            Parts(database).release(run.id for run in runs)
            for run in runs:
                store.remove(run)
            remaining = store.ids()
    cache.keep_only(remaining)
    problem = database.shrink()
    size = database.size() + cache.size()
    return Deletion([run.name for run in runs], reviews, max(0, size_before - size), size, [problem] if problem else [])


def _reviews_only_in(database: Database, run: Run) -> int:
    """The number of reviews of the extraction tasks that no other run has."""
    ((reviews,),) = database.rows(f"SELECT count(*) FROM reviews WHERE task IN ({_TASKS_ONLY_IN_RUN})", (run.id,))
    return int(reviews)


def _release_tasks(database: Database, run: Run) -> int:
    """Deletes a run's entries, and the tasks that no other run has. Returns how many reviews went with them."""
    reviews = _reviews_only_in(database, run)
    for table, column in (("reviews", "task"), ("attempts", "task"), ("tasks", "id")):
        database.rows(f"DELETE FROM {table} WHERE {column} IN ({_TASKS_ONLY_IN_RUN})", (run.id,))
    database.rows("DELETE FROM run_tasks WHERE run = ?", (run.id,))
    return reviews


def _size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
