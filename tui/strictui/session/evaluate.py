"""Runs a case through its lanes. The playground, `ask`, `bench` and replays all come this way."""

import asyncio
import time

from strictui.api.reply import is_grammar_error
from strictui.audit.blame import blame_grammar
from strictui.checks.changes import compare_with_first
from strictui.checks.values import check_values
from strictui.lanes.base import Lane, Requester
from strictui.lanes.registry import LANES
from strictui.model.case import Case
from strictui.model.figures import NO_PROBE
from strictui.model.result import LaneResult
from strictui.session.server import Server
from strictui.util.jsondata import Json

_SUMMED = ("steps", "compile_ms", "fill_ms", "accept_ms", "apply_ms", "total_ms")


async def run_case(server: Server, case: Case, lanes: list[str], *, xray: bool = False) -> list[LaneResult]:
    """All lanes at once, each compared with the first."""
    results = await asyncio.gather(*(run_lane(server, server.requester(xray=xray), case, name) for name in lanes))
    compare_with_first(results)
    return results


async def run_lane(server: Server, requester: Requester, case: Case, name: str) -> LaneResult:
    """`requester.turns` shows the replies as they stream."""
    lane, started = LANES[name], time.perf_counter()
    result = await lane.run(requester, case)
    result.lane, result.attempts = name, requester.turns
    result.duration_ms = (time.perf_counter() - started) * 1000
    as_marked = lane.masks is None and any(tool.strict is not None for tool in case.tools.values())
    result.same_prompt = lane.same_prompt and requester.sets_level and not as_marked
    take_figures(result, xray=requester.xray)
    result.caveats += _caveats(server, lane, case, result)
    if result.error and is_grammar_error(result.error):
        result.error += " " + await asyncio.to_thread(blame_grammar, list(case.tools.values()))
    check_values(case, result)
    return result


def take_figures(result: LaneResult, *, xray: bool = False) -> None:
    """Moves what the probe measured for each of a lane's requests onto its result."""
    figures = [turn.figures or {} for turn in result.attempts]
    masked = [each.get("masked") for each in figures]
    result.masked = True if True in masked else False if masked and None not in masked else None
    masks: list[Json] = [each["mask"] for each in figures if each.get("mask")]
    if masks and len(masks) == len(figures):
        ran = [mask for mask in masks if mask["steps"]] or masks
        result.mask = dict(ran[-1])
        for key in _SUMMED if len(ran) > 1 else ():
            values = [mask.get(key) for mask in ran]
            result.mask[key] = None if None in values else sum(value or 0 for value in values)
    reasons = {why: None for each in figures for why in (each.get("unavailable") or {}).values()}
    result.caveats += [f"Some mask figures are n/a, because {why}." for why in reasons]
    if xray:
        unseen = next(iter(reasons), NO_PROBE)
        why = "no mask ran" if result.masked is False else "the request failed" if result.error else unseen
        result.xray = (figures[-1].get("xray") if figures else None) or {"tokens": [], "unavailable": why}


def _caveats(server: Server, lane: Lane, case: Case, result: LaneResult) -> list[str]:
    if result.outcome == "error" or not case.tools or case.request.get("tool_choice") == "none":
        return []
    if lane.masks is False and result.masked is None and not server.sets_level:
        if server.proof.strict in ("enforced", "envelope_only"):
            result.masked = True
        elif server.proof.strict != "not_enforced" or case.request.get("tool_choice", "auto") != "auto":
            return ["It may be masked all the same: without the probe, the server's own level applies."]
    if lane.masks is False and result.masked:
        return ["It was masked all the same: this server or parser does not let the mask be lifted."]
    if lane.masks and result.masked is False:
        return ["No mask ran, so nothing was enforced: this server's tool parser may have no structural tag."]
    return []
