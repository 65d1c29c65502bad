"""Merges the processes' answers into what the routes serve. An unknown figure is None, with its reason."""

from typing import Any

from .protocol import HOOKS
from .quantiles import quantile

Answers = list[dict[str, Any]]


def unavailable(answers: Answers) -> dict[str, str]:
    """For each hook that gives no figure, why."""
    faults = {hook: why for answer in answers for hook, why in answer["faults"].items()}
    fitted = {hook for answer in answers for hook in answer["fitted"]}
    if not any(answer.get("schedules") for answer in answers):
        fitted -= {"compile", "accept"}
    missing = {hook: f"no vLLM process here reported the {hook} hook" for hook in HOOKS if hook not in fitted}
    reasons = missing | faults
    if "fill" not in faults:  # it is fitted by the first compile
        reasons.pop("fill", None)
    if "compile" in reasons:  # it ties the others to their request
        reasons = {"fill": reasons["compile"], "accept": reasons["compile"]} | reasons
    return reasons


def _parts(answers: Answers, role: str) -> list[dict[str, Any]]:
    return [answer[role] for answer in answers if answer.get(role)]


def _scaled(seconds: float | None, unit: float) -> float | None:
    return None if seconds is None else seconds * unit


def _sum_if_known(values: list[float | None]) -> float | None:
    return None if None in values else sum(value or 0.0 for value in values)


def _missing(answers: Answers, steps: float, applied: bool) -> dict[str, str]:
    reasons = unavailable(answers)
    reasons.pop("level", None)
    if applied and "apply" in reasons and any(a.get("worker") and "apply" not in a["faults"] for a in answers):
        del reasons["apply"]  # the fault was in a process that does not sample
    if steps > 1 and not applied:
        reasons.setdefault("apply", "no worker on this machine reported the apply hook")
    return reasons


def for_server(answers: Answers) -> dict[str, Any]:
    schedulers, workers = _parts(answers, "scheduler"), _parts(answers, "worker")
    steps = sum(part["steps"] for part in schedulers)
    missing = _missing(answers, steps, bool(workers))
    spreads = {stage: [part["recent"][stage] for part in schedulers] for stage in ("fill", "accept")}
    spreads["apply"] = [part["recent"] for part in workers]
    stages = {}
    for stage, pairs in spreads.items():
        known = [] if stage in missing else [pair for pair in pairs if pair[0] is not None]
        total = sum(part[stage] for part in (workers if stage == "apply" else schedulers))
        stages[stage] = {  # with data parallelism, the slowest engine's
            "us_p50": _scaled(max((pair[0] for pair in known), default=None), 1e6),
            "us_p99": _scaled(max((pair[1] for pair in known), default=None), 1e6),
            "total_ms": None if stage in missing else total * 1e3,
        }
    compiles = {}
    for kind in ("cold", "cached"):
        times = [seconds for part in schedulers for seconds in part["compiles"][kind]]
        compiles[kind] = {
            "last_ms": _scaled(times[-1] if times else None, 1e3),
            "ms_p50": _scaled(quantile(times, 0.5), 1e3),
        }
    decode = sum(part["decode"] for part in schedulers) - sum(part["xray"] for part in workers)
    return {
        "steps": int(steps),
        **stages,
        "token_us_p50": _sum_if_known([stage["us_p50"] for stage in stages.values()]),
        "token_us_p99": _sum_if_known([stage["us_p99"] for stage in stages.values()]),
        "total_ms": _sum_if_known([stage["total_ms"] for stage in stages.values()]),
        "decode_ms": max(0.0, decode) * 1e3,
        "compile": compiles,
        "compiling": sum(part["compiling"] for part in schedulers),
        "rejections": sum(part["rejections"] for part in schedulers),
        "clock": workers[0]["clock"] if workers else None,
        "unavailable": missing,
    }


def for_request(answers: Answers) -> dict[str, Any]:
    record = next(iter(_parts(answers, "scheduler")), None)
    applied = next(iter(_parts(answers, "worker")), None)
    missing = _missing(answers, record["steps"] if record else 0, applied is not None)
    if record is None and "compile" in missing:
        return {"masked": True if applied else None, "mask": None, "unavailable": missing}
    if record is None:
        nothing = {"steps": 0, "compile_ms": None, "fill_us_p50": None, "total_ms": 0.0}
        return {"masked": False, "mask": nothing, "unavailable": {}}
    if "fill" in missing:
        return {"masked": True, "mask": None, "unavailable": missing}
    seconds = {
        "fill": record["fill"],
        "accept": record["accept"],
        "apply": applied["apply"] if applied else 0.0,
    }
    stages = {f"{stage}_ms": None if stage in missing else value * 1e3 for stage, value in seconds.items()}
    mask = {
        "steps": record["steps"],
        "compile_ms": record["compile"] * 1e3,
        "compile_cached": record["cached"],
        "fill_us_p50": _scaled(record["fill_spread"][0], 1e6),
        "fill_us_p99": _scaled(record["fill_spread"][1], 1e6),
        **stages,
        "total_ms": _sum_if_known(list(stages.values())),
    }
    return {"masked": True, "mask": mask, "unavailable": missing}


def xray_inputs(answers: Answers) -> tuple[list[list[float]], list[int]]:
    rows = [part["rows"] for part in _parts(answers, "worker")]
    token_ids = [part["token_ids"] or [] for part in _parts(answers, "scheduler")]
    return next(iter(rows), []), next(iter(token_ids), [])
