"""Two runs side by side: what differed in the set-up, and which cases flipped."""

import json
from collections import Counter
from collections.abc import Iterator

from strictui.runs.bench import k2vv
from strictui.runs.bench.counts import is_right
from strictui.runs.bench.scores import Scores
from strictui.runs.bench.statistics import Paired
from strictui.runs.setup import setup_differences, setup_section
from strictui.runs.store.runs import Run, RunStore, StoredCase
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.tables import Section
from strictui.util.text import one_line, percent

State = tuple[str, bool | None, bool]  # outcome, right, finished with tool calls


def _keyed(store: RunStore, run: Run) -> Iterator[tuple[tuple[int, int], StoredCase]]:
    """Cases pair by what was asked, so a suite that grew, or whose schemas were fixed, still compares."""
    seen: Counter[int] = Counter()
    for stored in store.cases(run):
        key = hash(json.dumps([stored.case.messages, sorted(stored.case.tools)], default=str))
        seen[key] += 1
        yield (key, seen[key]), stored


def _state(stored: StoredCase, lane: str) -> State | None:
    result = stored.results.get(lane)
    return (result.outcome, is_right(stored.case, result), k2vv.triggered(result)) if result else None


def _words(state: State) -> str:
    return state[0] + {True: ", right", False: ", wrong", None: ""}[state[1]]


def compare_runs(store: RunStore, first: Run, second: Run) -> Json:
    shared = [lane for lane in first.setup["lanes"] if lane in second.setup["lanes"]]
    pairs = [(lane, lane) for lane in shared] or [(first.setup["lanes"][0], second.setup["lanes"][0])]
    earlier = {key: [_state(stored, lane) for lane, _ in pairs] for key, stored in _keyed(store, first)}
    tests = {lane: {"shape": Paired(), "task": Paired(), "trigger": Paired()} for _, lane in pairs}
    flips, matched = [], 0
    for key, stored in _keyed(store, second):
        matched += key in earlier
        for before, (_, lane) in zip(earlier.get(key, []), pairs, strict=False):
            after = _state(stored, lane)
            if before is None or after is None:
                continue
            if before[:2] != after[:2]:
                prompt = one_line(stored.case.prompt)
                flips.append(
                    {
                        "case": stored.position + 1,
                        "lane": lane,
                        "before": _words(before),
                        "after": _words(after),
                        "prompt": prompt,
                    }
                )
            if "error" not in (before[0], after[0]):
                tests[lane]["trigger"].add(before[2], after[2])
                if "no_call" not in (before[0], after[0]):
                    tests[lane]["shape"].add(before[0] == "valid", after[0] == "valid")
                if before[1] is not None and after[1] is not None:
                    tests[lane]["task"].add(before[1], after[1])
    old, new = Scores.of_run(store, first), Scores.of_run(store, second)
    lanes = {
        lane: {
            "before": old.lane_json(old_lane),
            "after": new.lane_json(lane),
            "shape": tests[lane]["shape"].to_json(),
            "task": tests[lane]["task"].to_json(),
            "trigger_similarity": tests[lane]["trigger"].f1,
        }
        for old_lane, lane in pairs
    }
    return {
        "runs": [first.name, second.name],
        "setup": setup_differences(first.setup, second.setup),
        "matched": matched,
        "lanes": lanes,
        "flips": flips,
    }


def comparison_sections(comparison: Json) -> list[Section]:
    scores = [
        [
            lane,
            title,
            percent(each["before"][name], 1),
            percent(each["after"][name], 1),
            f"+{test['gained']} −{test['lost']}",
            f"{test['p']:.2g}",
        ]
        for lane, each in comparison["lanes"].items()
        for title, name, test in (
            ("valid shape", "schema_accuracy", each["shape"]),
            ("right values", "task_accuracy", each["task"]),
        )
        if test["pairs"]
    ]
    similar = ", ".join(f"{lane} {percent(each['trigger_similarity'])}" for lane, each in comparison["lanes"].items())
    flips = [
        [str(flip["case"]), flip["lane"], flip["before"], flip["after"], one_line(flip["prompt"], 60)]
        for flip in comparison["flips"]
    ]
    note = f"{comparison['matched']} cases are in both runs. Trigger similarity: {similar}."
    return [
        setup_section(comparison["setup"], comparison["runs"]),
        Section("Scores", ["lane", "score", "before", "after", "flips", "p"], scores, note),
        Section("Cases that flipped", ["case", "lane", "before", "after", "prompt"], flips, "" if flips else "None."),
    ]


def reference_triggers(store: RunStore, named: str, suite_hash: str) -> dict[int, bool]:
    """`named` is RUN, for its first lane, or RUN:LANE."""
    name, _, lane = (named, "", "") if store.find(named) or ":" not in named else named.rpartition(":")
    run = store.get(name)
    if run.setup.get("suite_hash") != suite_hash:
        raise InputError(f"{name} ran another suite, so it cannot be the reference. Choose a run of this one.")
    lane = lane or run.setup["lanes"][0]
    if lane not in run.setup["lanes"]:
        raise InputError(f"{name} has no {lane} lane. It has {', '.join(run.setup['lanes'])}.")
    results = ((stored.position, stored.results.get(lane)) for stored in store.cases(run))
    return {position: k2vv.triggered(result) for position, result in results if result and not result.error}
