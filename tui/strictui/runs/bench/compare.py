"""Two benchmarks side by side: what differed in the set-up, and which cases flipped."""

from collections import Counter
from collections.abc import Collection, Iterator

from strictui.report.document import Section, Table
from strictui.report.words import word_text
from strictui.runs.bench import k2vv
from strictui.runs.bench.counts import Triggers
from strictui.runs.bench.derived import CaseSummary, ResultSummary, case_summaries, scored_run
from strictui.runs.bench.scores import LaneScores, PairedCounts, PairedTest
from strictui.runs.setup import Differences, differences_section, setup_differences
from strictui.runs.store.runs import BenchRun, RunStore
from strictui.util.errors import InputError
from strictui.util.records import Record
from strictui.util.text import one_line, percent

CaseKey = tuple[str, int]  # a hash of what was asked, and how many cases of the run have asked that so far
LaneResults = tuple[ResultSummary | None, ...]  # of one case, in the lanes that are compared


class Flip(Record, frozen=True):
    """A case in which the agent gets something else in the second run."""

    case: int  # its number in the second run
    lane: str
    before: str
    after: str
    prompt: str


class LaneComparison(Record, frozen=True):
    """One lane's scores in each of two runs, and the tests of their difference."""

    before: LaneScores
    after: LaneScores
    shape: PairedTest
    task: PairedTest
    trigger_similarity: float | None


class BenchComparison(Record, frozen=True):
    """All that `runs compare` gives of two benchmarks."""

    runs: list[str]
    setup: Differences
    matched: int  # cases that are in both
    lanes: dict[str, LaneComparison]
    flips: list[Flip]


def _keyed(store: RunStore, run: BenchRun) -> Iterator[tuple[CaseKey, CaseSummary]]:
    """Cases pair by what was asked, so a suite that grew, or whose schemas were fixed, still compares."""
    seen: Counter[str] = Counter()
    for summary in case_summaries(store, run):
        seen[summary.asked] += 1
        yield (summary.asked, seen[summary.asked]), summary


def _results_by_case(store: RunStore, run: BenchRun, lanes: Collection[str]) -> dict[CaseKey, LaneResults]:
    """A long run has few distinct answers in short, so the cases that have the same one share it."""
    distinct: dict[LaneResults, LaneResults] = {}
    by_case = {}
    for key, summary in _keyed(store, run):
        results = tuple(summary.results.get(lane) for lane in lanes)
        by_case[key] = distinct.setdefault(results, results)
    return by_case


def _lane_pairs(first: BenchRun, second: BenchRun) -> dict[str, str]:
    """For each lane of `second` that is compared, its partner in `first`."""
    shared = {lane: lane for lane in first.lanes if lane in second.lanes}
    return shared or {second.lanes[0]: first.lanes[0]}


def _add_pair(counts: PairedCounts, before: ResultSummary, after: ResultSummary) -> None:
    if "error" in (before.outcome, after.outcome):
        return
    counts.trigger.add(before.triggered, after.triggered)
    if before.tried_to_call and after.tried_to_call:
        counts.shape.add(before.outcome == "valid", after.outcome == "valid")
    if before.right is not None and after.right is not None:
        counts.task.add(before.right, after.right)


def compare_runs(store: RunStore, first: BenchRun, second: BenchRun) -> BenchComparison:
    old_scores = scored_run(store, first).scores.lanes
    new_scores = scored_run(store, second).scores.lanes
    partners = _lane_pairs(first, second)
    earlier = _results_by_case(store, first, partners.values())
    paired = {lane: PairedCounts() for lane in partners}
    flips = []
    matched = 0
    for key, summary in _keyed(store, second):
        if key not in earlier:
            continue
        matched += 1
        for lane, before in zip(partners, earlier[key], strict=True):
            after = summary.results.get(lane)
            if before is None or after is None:
                continue
            _add_pair(paired[lane], before, after)
            if before.word != after.word:
                flips.append(Flip(summary.number, lane, word_text(before.word), word_text(after.word), summary.prompt))

    lanes = {
        lane: LaneComparison(
            before=old_scores[partners[lane]],
            after=new_scores[lane],
            shape=counts.shape.test(),
            task=counts.task.test(),
            trigger_similarity=counts.trigger.f1,
        )
        for lane, counts in paired.items()
    }
    return BenchComparison(
        [first.name, second.name], setup_differences(first.setup, second.setup), matched, lanes, flips
    )


def comparison_sections(comparison: BenchComparison) -> list[Section]:
    scores = []
    for name, lane in comparison.lanes.items():
        for title, before, after, test in (
            ("valid shape", lane.before.schema_accuracy, lane.after.schema_accuracy, lane.shape),
            ("right values", lane.before.task_accuracy, lane.after.task_accuracy, lane.task),
        ):
            if test.pairs:
                flipped = f"+{test.gained} −{test.lost}"
                scores.append([name, title, percent(before, 1), percent(after, 1), flipped, f"{test.p_value:.2g}"])
    similar = ", ".join(f"{name} {percent(lane.trigger_similarity)}" for name, lane in comparison.lanes.items())
    note = f"{comparison.matched} cases are in both runs. Trigger similarity: {similar}."
    flips = [
        [str(flip.case), flip.lane, flip.before, flip.after, one_line(flip.prompt, 60)] for flip in comparison.flips
    ]
    flipped_cases = Table(["case", "lane", "before", "after", "prompt"], flips)
    return [
        differences_section(comparison.setup, comparison.runs),
        Section("Scores", [Table(["lane", "score", "before", "after", "flips", "p"], scores)], note),
        Section("Cases that flipped", [flipped_cases], "" if flips else "None."),
    ]


def reference_triggers(store: RunStore, reference: str, suite_digest: str) -> Triggers:
    """`reference` is RUN, for its first lane, or RUN:LANE."""
    name = reference
    lane = ""
    if ":" in reference and not store.find(reference):
        name, _, lane = reference.rpartition(":")
    run = store.get_bench(name)
    if run.setup.suite.digest != suite_digest:
        raise InputError(f"{name} ran another suite, so it cannot be the reference. Choose a run of this one.")
    lane = lane or run.lanes[0]
    run.require_lane(lane)
    triggers = {}
    for stored in store.cases(run):
        result = stored.results.get(lane)
        if result and not result.error:
            triggers[stored.position] = k2vv.triggered(result)
    return triggers
