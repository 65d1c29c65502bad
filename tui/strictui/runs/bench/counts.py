"""The counts behind a lane's scores, or behind one tool's."""

from array import array
from collections import Counter, defaultdict

from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.probe.quantiles import quantile
from strictui.runs.bench import k2vv
from strictui.runs.bench.statistics import rate, wilson
from strictui.util.jsondata import Json


def is_right(case: Case, result: LaneResult) -> bool | None:
    """None where the case expects nothing in particular, or the server failed."""
    return None if case.meta.get("expected") is None or result.error else not result.has("unexpected")


class Counts:
    """For one lane, or for one tool in it."""

    def __init__(self) -> None:
        self.of: Counter[str] = Counter()
        self.sums: dict[str, float] = defaultdict(float)
        self.failures: Counter[str] = Counter()
        self.latencies = array("f")

    def add(self, case: Case, result: LaneResult, calls: set[int] | None = None) -> None:
        findings = [f for f in result.findings if calls is None or f.call in calls or f.call is None]
        right, theirs, usage = is_right(case, result), k2vv.calls_valid(case, result), result.usage
        valid = result.tried_to_call and all(finding.severity != "error" for finding in findings)
        marks = {
            "turns": True,
            "tried": result.tried_to_call,
            "valid": valid,
            "once_decoded": result.valid_once_decoded,
            "asks_user": result.only_asks_user,
            "k2vv_tried": theirs is not None,
            "k2vv_valid": bool(theirs),
            "tasks": right is not None,
            "right": bool(right),
            "usable": bool(right) and result.outcome != "invalid",
            "compared": result.changes is not None,
            "changed": any(calls is None or c.call is None or c.call in calls for c in result.changes or []),
            "traced": bool(result.xray and result.xray["tokens"]),
            "forced": sum(f.code == "forced" for f in findings),
            "dropped": sum(f.code == "dropped_key" and f.severity == "warning" for f in findings),
            "ungrounded": sum(f.code == "ungrounded" and f.severity == "warning" for f in findings),
            "requests": len(result.attempts),
            "prompt_tokens": usage["prompt_tokens"] or 0,
            "completion_tokens": usage["completion_tokens"] or 0,
            "counted": usage["completion_tokens"] is not None,
        }
        for name, amount in marks.items():
            self.of[name] += amount
        self.failures.update({finding.code for finding in findings if finding.severity == "error"})
        self.latencies.append(result.duration_ms)
        if result.mask and result.mask["total_ms"] is not None:
            self.of["measured"] += 1
            for name in ("steps", "total_ms", "compile_ms"):
                self.sums[name] += result.mask[name] or 0

    def to_json(self, *, compared: bool) -> Json:
        of, sums = self.of, self.sums
        mask = {"steps": int(sums["steps"]), "total_ms": sums["total_ms"], "compile_ms": sums["compile_ms"]}
        return {
            "turns": of["turns"],
            "tool_call_turns": of["tried"],
            "valid_turns": of["valid"],
            "schema_accuracy": rate(of["valid"], of["tried"]),
            "schema_accuracy_interval": wilson(of["valid"], of["tried"]),
            "k2vv_schema_accuracy": rate(of["k2vv_valid"], of["k2vv_tried"]),
            "valid_once_decoded_turns": of["once_decoded"],
            "ask_user_turns": of["asks_user"],
            "task_accuracy": rate(of["right"], of["tasks"]),
            "task_accuracy_interval": wilson(of["right"], of["tasks"]),
            "valid_and_right": rate(of["usable"], of["tasks"]),
            "changed_turns": of["changed"] if compared else None,
            "forced_values": of["forced"] if of["traced"] else None,
            "dropped_keys": of["dropped"] if of["traced"] else None,
            "ungrounded_values": of["ungrounded"],
            "failures": dict(self.failures.most_common()),
            "requests": of["requests"],
            "usage": {name: of[name] if of["counted"] else None for name in ("prompt_tokens", "completion_tokens")},
            "latency_ms": {"p50": quantile(self.latencies, 0.5), "p95": quantile(self.latencies, 0.95)},
            "tokens_per_second": rate(of["completion_tokens"] * 1000, sum(self.latencies)) if of["counted"] else None,
            "mask": mask | {"ms_per_token": rate(sums["total_ms"], sums["steps"])} if of["measured"] else None,
        }
