"""Merges the processes' answers into what the routes serve. An unknown figure is None, with its reason."""

import json
from typing import Any, TypedDict

from .channel import ProcessAnswer
from .ledger import SchedulerRequest, SchedulerSummary, WorkerRequest, WorkerSummary
from .protocol import HOOKS
from .quantiles import Spread, quantile

_MS_PER_SECOND = 1e3
_US_PER_SECOND = 1e6


class RequestFigures(TypedDict):
    """What the mask cost one request."""

    masked: bool | None  # None if the probe cannot tell
    mask: dict[str, Any] | None
    unavailable: dict[str, str]


class _StageFigures(TypedDict):
    """What one of fill, accept and apply costs the server: for a recent token, and in all."""

    us_p50: float | None
    us_p99: float | None
    total_ms: float | None


_UNKNOWN_STAGE: _StageFigures = {"us_p50": None, "us_p99": None, "total_ms": None}


def unavailable(answers: list[ProcessAnswer]) -> dict[str, str]:
    """The reason for each hook that gives no figure."""
    faults: dict[str, str] = {}
    fitted: set[str] = set()
    for answer in answers:
        faults.update(answer["faults"])
        fitted.update(answer["fitted"])
    if not any(answer["schedules"] for answer in answers):
        fitted -= {"compile", "accept"}
    missing = {hook: f"no vLLM process here reported the {hook} hook" for hook in HOOKS if hook not in fitted}
    reasons = missing | faults
    if "fill" not in faults:  # it is fitted by the first compile
        reasons.pop("fill", None)
    if "compile" in reasons:  # it ties the others to their request
        reasons = {"fill": reasons["compile"], "accept": reasons["compile"]} | reasons
    return reasons


def for_server(answers: list[ProcessAnswer]) -> dict[str, Any]:
    """The mask's figures for the whole server."""
    schedulers: list[SchedulerSummary] = _scheduler_parts(answers)
    workers: list[WorkerSummary] = _worker_parts(answers)
    steps = sum(part["steps"] for part in schedulers)
    tokens = sum(part["tokens"] for part in schedulers)
    missing = _missing_timings(answers, max(steps, tokens))

    stages = {
        "fill": _stage([part["recent_fills"] for part in schedulers], sum(part["fill"] for part in schedulers)),
        "accept": _stage([part["recent_accepts"] for part in schedulers], sum(part["accept"] for part in schedulers)),
        "apply": _stage([part["recent_applies"] for part in workers], sum(part["apply"] for part in workers)),
    }
    for name in stages:
        if name in missing:
            stages[name] = _UNKNOWN_STAGE
    scheduling = _stage([part["recent_tokens"] for part in schedulers], 0.0)
    if "fill" in missing or "accept" in missing:
        scheduling = _UNKNOWN_STAGE

    decode_seconds = sum(part["decode"] for part in schedulers) - sum(part["xray"] for part in workers)
    return {
        "steps": steps,
        "tokens": tokens,
        **stages,
        # Apply is timed in another process, so the quantiles are added, and the 99th percentile errs high.
        # Both do under speculative decoding, where one apply serves several tokens and counts for each.
        "token_us_p50": _sum_if_known([scheduling["us_p50"], stages["apply"]["us_p50"]]),
        "token_us_p99": _sum_if_known([scheduling["us_p99"], stages["apply"]["us_p99"]]),
        "total_ms": _sum_if_known([stage["total_ms"] for stage in stages.values()]),
        "decode_ms": _ms(max(0.0, decode_seconds)),
        "compile": {kind: _compile_figures(schedulers, kind) for kind in ("cold", "cached")},
        "compiling": sum(part["compiling"] for part in schedulers),
        "rejections": sum(part["rejections"] for part in schedulers),
        "clock": workers[0]["clock"] if workers else None,
        "unavailable": missing,
    }


def mask_seconds(answers: list[ProcessAnswer]) -> dict[str, float]:
    """The time that each step of the mask has taken since the server started, where that is known."""
    server = for_server(answers)
    totals_ms = {step: server[step]["total_ms"] for step in ("fill", "accept", "apply")}
    if "compile" not in server["unavailable"]:
        totals_ms["compile"] = _ms(sum(part["compile"] for part in _scheduler_parts(answers)))
    return {step: total / _MS_PER_SECOND for step, total in totals_ms.items() if total is not None}


def _stage(spreads: list[Spread], total_seconds: float) -> _StageFigures:
    """One stage's figures over every process. With data parallelism, the quantiles are the slowest engine's."""
    medians = [spread["p50"] for spread in spreads if spread["p50"] is not None]
    tails = [spread["p99"] for spread in spreads if spread["p99"] is not None]
    return {
        "us_p50": _us(max(medians, default=None)),
        "us_p99": _us(max(tails, default=None)),
        "total_ms": _ms(total_seconds),
    }


def _compile_figures(schedulers: list[SchedulerSummary], kind: str) -> dict[str, float | None]:
    times = [seconds for part in schedulers for seconds in part["compiles"][kind]]
    return {"last_ms": _ms(times[-1]) if times else None, "ms_p50": _ms(quantile(times, 0.5))}


def for_request(answers: list[ProcessAnswer]) -> RequestFigures:
    """The mask's figures for the one request that the processes were asked about."""
    schedulers: list[SchedulerRequest] = _scheduler_parts(answers)
    workers: list[WorkerRequest] = _worker_parts(answers)
    steps = max(schedulers[0]["steps"], schedulers[0]["tokens"]) if schedulers else 0
    missing = _missing_timings(answers, steps)
    if not schedulers and "compile" in missing:
        return {"masked": True if workers else None, "mask": None, "unavailable": missing}
    if not schedulers:
        nothing = {"steps": 0, "tokens": 0, "compile_ms": None, "fill_us_p50": None, "total_ms": 0.0}
        return {"masked": False, "mask": nothing, "unavailable": {}}
    if "fill" in missing:
        return {"masked": True, "mask": None, "unavailable": missing}

    scheduled = schedulers[0]
    apply_seconds = workers[0]["apply"] if workers else 0.0
    stages = {
        "fill_ms": _ms(scheduled["fill"]),
        "accept_ms": None if "accept" in missing else _ms(scheduled["accept"]),
        "apply_ms": None if "apply" in missing else _ms(apply_seconds),
    }
    mask = {
        "steps": scheduled["steps"],
        "tokens": None if "accept" in missing else scheduled["tokens"],
        "compile_ms": _ms(scheduled["compile"]),
        "compile_cached": scheduled["cached"],
        "fill_us_p50": _us(scheduled["fill_spread"]["p50"]),
        "fill_us_p99": _us(scheduled["fill_spread"]["p99"]),
        **stages,
        "total_ms": _sum_if_known(list(stages.values())),
    }
    return {"masked": True, "mask": mask, "unavailable": missing}


def held_levels(answers: list[ProcessAnswer]) -> Any:
    """The level of each of a request's tools. None unless the typed level or a policy made its grammar."""
    schedulers: list[SchedulerRequest] = _scheduler_parts(answers)
    return json.loads(schedulers[0]["held"] or "null") if schedulers else None


def xray_inputs(answers: list[ProcessAnswer]) -> tuple[list[list[float]], list[int]]:
    """A request's X-ray rows, and the ids of the tokens that were sampled from them."""
    workers: list[WorkerRequest] = _worker_parts(answers)
    schedulers: list[SchedulerRequest] = _scheduler_parts(answers)
    rows = workers[0]["rows"] if workers else []
    token_ids = schedulers[0]["token_ids"] if schedulers else None
    return rows, token_ids or []


def _missing_timings(answers: list[ProcessAnswer], steps: int) -> dict[str, str]:
    """The reason for each timing that is not known, given for how many steps the scheduler has decoded."""
    reasons = unavailable(answers)
    for hook in ("level", "policy", "parser", "guard"):
        reasons.pop(hook, None)
    appliers = [answer for answer in answers if answer["worker"]]
    if any("apply" not in answer["faults"] for answer in appliers):
        reasons.pop("apply", None)  # any fault was in a process that does not sample
    if steps > 1 and not appliers:
        reasons.setdefault("apply", "no worker on this machine reported the apply hook")
    return reasons


def _scheduler_parts(answers: list[ProcessAnswer]) -> list[Any]:
    """The schedulers' figures. The caller knows whether it asked for a summary or for a request."""
    return [answer["scheduler"] for answer in answers if answer["scheduler"]]


def _worker_parts(answers: list[ProcessAnswer]) -> list[Any]:
    return [answer["worker"] for answer in answers if answer["worker"]]


def _ms(seconds: float | None) -> float | None:
    return None if seconds is None else seconds * _MS_PER_SECOND


def _us(seconds: float | None) -> float | None:
    return None if seconds is None else seconds * _US_PER_SECOND


def _sum_if_known(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) if len(known) == len(values) else None
