"""A stored run's scores and the summaries of its cases: from the cache where that is current, or else from the store.

They are always worked out from the stored cases, in order, even while the run goes. The runner's own counts will not
do, since they take the cases in the order in which they end, and may have a reference.
"""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Iterator

from strictui.runs.bench.case_summaries import CaseSummary, pack, unpack
from strictui.runs.bench.counts import RunCounts, ScoredRun
from strictui.runs.store import cache
from strictui.runs.store.database import StoreError
from strictui.runs.store.runs import PAGE, BenchRun, RunStore, StoredCase
from strictui.util.records import Record

CASES_A_STEP = 2  # more than one, so that a follower catches up after a slow case, and few, so that no stream waits
# By a run's id. Two screens may ask for one run at once, and the second then finds the work of the first.
_reading: dict[int, threading.Lock] = defaultdict(threading.Lock)


class _Pages(Record, frozen=True):
    """For each page of a run's cases, the store's stamp and their packed summaries."""

    stamps: list[str | None]  # None for a page that changed while it was being read
    packed: list[bytes]


def scored_run(store: RunStore, run: BenchRun) -> ScoredRun:
    """The scores of those of a run's cases that every lane has answered."""
    with _reading[run.id]:
        stamps = _stamps(store, run)
        if scored := cache.load(_scores_name(run), _scores_sources(run, stamps), ScoredRun):
            return scored
        derivation = _Derivation(run)
        for stored in store.cases(run):
            derivation.add(stored)
        return derivation.save(run, stamps, _stamps(store, run))


def case_summaries(store: RunStore, run: BenchRun) -> Iterator[CaseSummary]:
    """In order. Of a run in progress, only the pages that have changed are read again."""
    with _reading[run.id]:
        stamps = _stamps(store, run)
        pages = cache.load(_pages_name(run), _identity(run), _Pages)
        if pages is None or pages.stamps != stamps:
            pages = _current_pages(store, run, stamps, pages)
            cache.save(_pages_name(run), _identity(run), pages)
    for packed in pages.packed:
        yield from unpack(packed)


def _current_pages(store: RunStore, run: BenchRun, stamps: list[str], earlier: _Pages | None) -> _Pages:
    packed = []
    for index, positions in enumerate(run.pages):
        if earlier and earlier.stamps[index] == stamps[index]:
            packed.append(earlier.packed[index])
        else:
            packed.append(pack([_summary(stored, run.lanes) for stored in store.page(run, positions)]))
    return _Pages(_unchanged(stamps, _stamps(store, run)), packed)


def _summary(stored: StoredCase, lanes: list[str]) -> CaseSummary:
    return CaseSummary.of(stored.position, stored.judged(lanes))


class RunFollower:
    """Fills the cache as a run goes, a few cases behind it. The run must be claimed, so that no other writes to it."""

    def __init__(self, store: RunStore, run: BenchRun) -> None:
        self._store = store
        self._run = run
        self._derivation = _Derivation(run)
        self._next = 0  # the first position that has not been added
        self._finished: set[int] = set()  # the positions from there on that the runner is done with
        self._is_damaged = False

    def case_finished(self, position: int) -> None:
        """Takes note that nothing more will be stored for a case."""
        self._finished.add(position)
        for _ in range(CASES_A_STEP):
            if self._next in self._finished:
                self._add_next()

    async def finish(self, run: BenchRun) -> ScoredRun | None:
        """Saves the scores of the run as it has ended. There are none if a case cannot be read back."""
        while self._next < run.total:
            self._add_next()
            await asyncio.sleep(0)
        if self._is_damaged:
            return None
        stamps = _stamps(self._store, run)
        return self._derivation.save(run, stamps, stamps)

    def _add_next(self) -> None:
        try:
            if stored := self._store.case(self._run, self._next):
                self._derivation.add(stored)
        except StoreError:  # that is no reason to stop the run, and whoever reads it will be told
            self._is_damaged = True
        self._finished.discard(self._next)
        self._next += 1


class _Derivation:
    """The counts and the summaries of a run's cases, which are added in order."""

    def __init__(self, run: BenchRun) -> None:
        self._lanes = run.lanes
        self._counts = RunCounts(run.lanes)
        self._packed: list[bytes] = []
        self._open_page: list[CaseSummary] = []

    def add(self, stored: StoredCase) -> None:
        self._pack_pages_before(stored.position // PAGE)
        turn = stored.judged(self._lanes)
        self._open_page.append(CaseSummary.of(stored.position, turn))
        if stored.results.keys() >= set(self._lanes):
            self._counts.add(stored.position, turn)

    def _pack_pages_before(self, index: int) -> None:
        while len(self._packed) < index:
            self._packed.append(pack(self._open_page))
            self._open_page = []

    def save(self, run: BenchRun, before: list[str], after: list[str]) -> ScoredRun:
        """`before` and `after` are the store's stamps from either side of the reading."""
        self._pack_pages_before(len(before))
        cache.save(_pages_name(run), _identity(run), _Pages(_unchanged(before, after), self._packed))
        scored = self._counts.scored(run)
        if before == after:
            cache.save(_scores_name(run), _scores_sources(run, before), scored)
        return scored


def _stamps(store: RunStore, run: BenchRun) -> list[str]:
    return [store.stamp(run, positions) for positions in run.pages]


def _unchanged(before: list[str], after: list[str]) -> list[str | None]:
    return [old if old == new else None for old, new in zip(before, after, strict=True)]


def _pages_name(run: BenchRun) -> str:
    return f"{run.id}-cases"


def _scores_name(run: BenchRun) -> str:
    return f"{run.id}-scores"


def _identity(run: BenchRun) -> list[object]:
    """What tells a run from another that has had its id, and stays the same as it goes."""
    return [run.name, run.created, run.total, run.setup.to_json()]


def _scores_sources(run: BenchRun, stamps: list[str]) -> list[object]:
    return [run.listed().to_json(), stamps]
