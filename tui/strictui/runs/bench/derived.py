"""What is worked out from a stored run and kept in a cache: its scores, their audit, and a summary of each case.

A summary has the little that the list of cases and a comparison need, so that a whole run's fit in memory.

All is worked out from the stored cases, in order, even while the run goes. The runner's own counts will not do,
since they take the cases in the order in which they end, and may have a reference.
"""

import asyncio
import hashlib
import threading
import zlib
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import asdict, replace

from strictui.audit.grammar import EngineGrammar, open_grammar
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.engine.install.environments import find_engine
from strictui.model.case import Case
from strictui.model.result import Outcome, Word
from strictui.model.tools import tools_as_sent
from strictui.report.words import word_text
from strictui.runs.bench import k2vv
from strictui.runs.bench.advice import SchemaFixes
from strictui.runs.bench.counts import RunCounts, ScoredRun
from strictui.runs.bench.scores import RunScores
from strictui.runs.store import cache
from strictui.runs.store.database import StoreError
from strictui.runs.store.runs import PAGE, BenchRun, RunStore, StoredCase, encode
from strictui.util.jsondata import Json, loads
from strictui.util.records import Record, from_json, to_json
from strictui.util.text import one_line

CASES_A_STEP = 2  # more than one, so that a follower catches up after a slow case, and few, so that no stream waits
# By a run's id. Two screens may ask for one run at once, and the second then finds the work of the first.
_reading: dict[int, threading.Lock] = defaultdict(threading.Lock)


class ResultSummary(Record, frozen=True, array_like=True):
    """One lane's answer to a case, in short."""

    word: Word
    outcome: Outcome
    doubted: bool  # whether any of its values is
    right: bool | None
    triggered: bool
    tried_to_call: bool

    @staticmethod
    def of(lane: JudgedLane) -> "ResultSummary":
        result = lane.result
        return ResultSummary(
            word=lane.word,
            outcome=result.outcome,
            doubted=bool(result.doubts),
            right=lane.is_right,
            triggered=k2vv.triggered(result),
            tried_to_call=result.tried_to_call,
        )


class CaseSummary(Record, frozen=True, array_like=True):
    """A stored case, in short."""

    position: int  # from 0
    prompt: str  # on one line
    asked: str  # a hash of its messages, and of the names of its tools
    keywords: str  # the words that find it, besides those of its prompt
    results: dict[str, ResultSummary]  # of each lane that has answered

    @staticmethod
    def of(position: int, turn: JudgedTurn) -> "CaseSummary":
        case = turn.case
        return CaseSummary(
            position=position,
            prompt=one_line(case.prompt),
            asked=_asked(case),
            keywords=" ".join(sorted(_keywords(turn))),
            results={lane.label: ResultSummary.of(lane) for lane in turn.lanes},
        )

    @property
    def number(self) -> int:
        """Its position as people see it."""
        return self.position + 1


def _pack(summaries: list[CaseSummary]) -> bytes:
    """Some summaries, compressed."""
    return zlib.compress(encode(to_json(summaries)).encode())


def _unpack(packed: bytes) -> list[CaseSummary]:
    return from_json(loads(zlib.decompress(packed).decode()), list[CaseSummary])


def _asked(case: Case) -> str:
    return hashlib.blake2b(ascii([case.conversation_hash, *sorted(case.tools)]).encode(), digest_size=8).hexdigest()


def _keywords(turn: JudgedTurn) -> set[str]:
    words: set[str] = set()
    for lane in turn.lanes:
        result = lane.result
        words.update((result.outcome, *word_text(lane.word).replace(",", "").split()))
        words.update(call.name for call in result.calls)
        words.update(finding.code for finding in result.findings)
        if result.known_changes:
            words.add("changed")
    return words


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
        yield from _unpack(packed)


def _current_pages(store: RunStore, run: BenchRun, stamps: list[str], earlier: _Pages | None) -> _Pages:
    packed = []
    for index, positions in enumerate(run.pages):
        if earlier and earlier.stamps[index] == stamps[index]:
            packed.append(earlier.packed[index])
        else:
            packed.append(_pack([_summary(stored, run.lanes) for stored in store.page(run, positions)]))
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
            self._packed.append(_pack(self._open_page))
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


class _View(Record, frozen=True):
    """The fields of a tool's advice that the audit gives."""

    fixes: list[str]
    gaps: list[str]
    audited_as: str | None
    needs_agent_change: bool


class _Audit(Record, frozen=True):
    """The audit's view of each of some tools, by its name."""

    views: dict[str, _View]


def audited_scores(run: BenchRun, scored: ScoredRun) -> RunScores:
    """Raises EngineError if there is a tool to audit, and STRICTUI_ENGINE names no engine."""
    if not scored.tools_to_audit:
        return scored.scores
    advice = dict(scored.scores.advice)
    for name, view in _audit(run, scored.tools_to_audit).views.items():
        advice[name] = replace(advice[name], **asdict(view))
    return replace(scored.scores, advice=advice)


def _audit(run: BenchRun, tools: list[Json]) -> _Audit:
    engine = find_engine()  # which reads only its packages' metadata
    xgrammar = [engine.python, engine.xgrammar] if engine and engine.xgrammar else None
    parser = run.setup.tool_parser
    name = f"{run.id}-audit"
    sources = [tools, parser, xgrammar]
    if audit := cache.load(name, sources, _Audit):
        return audit

    views = {}
    with open_grammar() as grammar:
        for written in tools:
            (tool,) = tools_as_sent([written]).values()
            found = SchemaFixes(tool)
            found.consult_audit(grammar, parser)
            views[tool.name] = _View(found.summaries, found.gaps, found.audited_as, found.needs_agent_change)
    audit = _Audit(views)
    # The known rules also stand in for an xgrammar that does not start, and that may be mended by the next reading.
    if isinstance(grammar, EngineGrammar) == bool(xgrammar):
        cache.save(name, sources, audit)
    return audit
