"""A stored benchmark in the formats that programs read, a piece at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from strictui.checks.turn.judged_lane import JudgedLane
from strictui.model.result import LaneResult
from strictui.report.files import csv_line
from strictui.report.words import change_text
from strictui.runs.bench import k2vv
from strictui.runs.store.runs import BenchRun, RunStore, StoredCase, encode
from strictui.util.errors import InputError
from strictui.util.jsondata import label

_HEADINGS = ["case", "lane", "prompt", "outcome", "right", "calls", "text", "findings", "changes", "error"]
_COST_HEADINGS = ["requests", "prompt_tokens", "completion_tokens", "duration_ms", "mask_ms"]


class _Details(NamedTuple):
    """What a result holds, as texts."""

    calls: str
    text: str
    findings: str
    changes: str
    error: str | None


def chosen_lanes(run: BenchRun, lane: str | None, form: str) -> list[str]:
    """The lane that was asked for, or else all of them."""
    if lane:
        run.require_lane(lane)
        return [lane]
    if form == "k2vv" and len(run.lanes) > 1:
        raise InputError(f"A K2VV file holds one lane. Choose one of {', '.join(run.lanes)} with --lane.")
    return run.lanes


def as_k2vv(store: RunStore, run: BenchRun, lanes: list[str]) -> Iterator[str]:
    for stored, lane in _results(store, run, lanes):
        yield encode(k2vv.result_line(stored, lane.label)) + "\n"


def as_jsonl(store: RunStore, run: BenchRun, lanes: list[str]) -> Iterator[str]:
    for stored, lane in _results(store, run, lanes):
        head = {"case": stored.number, "request": stored.case.to_json()}
        yield encode(head | lane.result.to_json(with_wire=True)) + "\n"


def as_csv(store: RunStore, run: BenchRun, lanes: list[str]) -> Iterator[str]:
    yield csv_line(_HEADINGS + _COST_HEADINGS)
    for stored, lane in _results(store, run, lanes):
        result = lane.result
        cost = [
            len(result.attempts),
            result.usage.prompt_tokens,
            result.usage.completion_tokens,
            round(result.duration_ms),
            result.mask.total_ms if result.mask else None,
        ]
        yield csv_line([*_cells(stored, lane), *cost])


def _results(store: RunStore, run: BenchRun, lanes: list[str]) -> Iterator[tuple[StoredCase, JudgedLane]]:
    for stored in store.cases(run):
        for lane in stored.judged(run.lanes).lanes:
            if lane.label in lanes:
                yield stored, lane


def _details(result: LaneResult) -> _Details:
    return _Details(
        calls="\n".join(f"{call.name} {call.arguments}" for call in result.calls),
        text=result.text,
        findings="\n".join(f"{finding.code} {label(finding.path)}: {finding.message}" for finding in result.findings),
        changes="\n".join(map(change_text, result.known_changes)),
        error=result.error,
    )


def _cells(stored: StoredCase, lane: JudgedLane) -> list[object]:
    result = lane.result
    return [stored.number, result.label, stored.case.prompt, result.outcome, lane.is_right, *_details(result)]
