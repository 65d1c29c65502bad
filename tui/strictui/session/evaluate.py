"""The one pipeline from a reply to its result. The playground, `ask`, `bench`, the tap and `check` all end here."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from strictui.checks.grounding.checker import GroundingChecker
from strictui.checks.reply.expectation import unexpected
from strictui.checks.reply.markup import thought_in_text
from strictui.checks.reply.shape import check_shape
from strictui.checks.xray.forcing import check_forcing
from strictui.engine.parsers import frees_arguments
from strictui.engine.profiles.models import begins_in_thought, suggested_reasoning_parser
from strictui.lanes.base import ENVELOPE, GUARDED, STRICT, Answer, Lane
from strictui.model.case import Case
from strictui.model.figures import MaskCost, RequestFigures, Xray
from strictui.model.findings import Finding
from strictui.model.levels import HeldLevels
from strictui.model.reply import Call, Reply
from strictui.model.result import JudgedReply, LaneResult, Step
from strictui.probe.policy import ToolLevel
from strictui.report.words import NO_PROBE, fallback_warnings, guard_deed
from strictui.session.server import Server


@dataclass(frozen=True)
class Column:
    """One place for a result beside the others: a lane on a server, under a label.

    The label is usually the lane's name. It is apart so that one lane can stand twice, as before and after a fix.
    """

    label: str
    server: Server
    lane: Lane


@dataclass(frozen=True)
class Observation:
    """An answer, and all that was seen while it came."""

    answer: Answer
    attempts: list[Reply]  # every request that it took
    duration_ms: float = 0.0
    column: Column | None = None  # None for a reply that someone else asked for
    xray_asked: bool = False


def evaluate(case: Case, observed: Observation) -> LaneResult:
    """Judges an answer's shape and values, and adds what the probe measured. It sends no request."""
    answer = observed.answer
    column = observed.column
    in_thought = column is not None and _text_begins_in_thought(case, column.server)
    judged = check_shape(answer.shape_case or case, answer.reply, answer.findings, begins_in_thought=in_thought)

    figures = [attempt.figures or RequestFigures() for attempt in observed.attempts]
    masked = _mask_ran(figures)
    xray = _xray(figures, masked, judged) if observed.xray_asked else None
    caveats = [*answer.caveats, *(f"Some mask figures are n/a, because {why}." for why in _missing_figures(figures))]
    held = figures[-1].held if figures else None
    if held:
        caveats += fallback_warnings(held.fallbacks)
    if judged.guard and judged.guard.action == "unchecked":
        caveats.append(f"The guard {guard_deed(judged.guard)}.")
    if case.replay_obstacle and case.is_recorded and judged.calls:
        caveats.append("Its values were not checked, since the request does not hold the whole conversation.")
    if column and judged.outcome != "error" and case.may_call:
        masked = _inferred_from_proof(column, masked)
        caveats += _mask_caveats(case, column, masked)

    levels = _levels_in_grammar(case, held, column)
    value_findings, xray = _check_values(case, judged, _as_written(judged, observed.attempts), xray, levels)
    return LaneResult(
        label=column.label if column else "as_is",
        outcome=judged.outcome,
        calls=judged.calls,
        findings=judged.findings + value_findings + _thought_notes(judged, column),
        text=judged.text,
        reasoning=judged.reasoning,
        error=judged.error,
        finish_reason=judged.finish_reason,
        cut_in_thought=judged.cut_in_thought,
        guard=judged.guard,
        masked=masked,
        levels=_levels_of_calls(held, judged, observed.attempts),
        same_prompt=column is None or _keeps_prompt(case, column),
        mask=_mask_cost(figures),
        xray=xray,
        caveats=caveats,
        steps=[*answer.steps, *_guard_steps(judged, observed.attempts)],
        duration_ms=observed.duration_ms,
        attempts=observed.attempts,
    )


def _guard_steps(judged: JudgedReply, attempts: list[Reply]) -> list[Step]:
    """What the model wrote and what the guard did with it, where that is not what the client got."""
    if judged.guard is None or not judged.guard.stepped_in:
        return []
    steps = []
    # An attempt that still has the guard's report is the reply itself, as the tap sees it.
    written = [attempt for attempt in attempts if attempt.guard is None]
    for name, attempt in zip(("the model wrote", "asked again, it wrote"), written, strict=False):
        calls = " ".join(f"{call.name} {call.arguments}" for call in attempt.calls)
        steps.append(Step(name, calls or "no call"))
    if not judged.was_declined:  # then the reply's own words say it
        steps.append(Step("the guard", guard_deed(judged.guard)))
    return steps


def _text_begins_in_thought(case: Case, server: Server) -> bool:
    return case.params.thinking is not False and server.lacks_reasoning_parser and begins_in_thought(server.model)


def _thought_notes(judged: JudgedReply, column: Column | None) -> list[Finding]:
    """A note that names a reasoning parser, if the model thought in its text."""
    found = thought_in_text(judged.text)
    is_unmarked = judged.cut_in_thought and not judged.reasoning
    if not is_unmarked and (found is None or not found.thought.strip()):
        return []
    parser = suggested_reasoning_parser(column.server.model) if column else None
    if parser is None and found:
        parser = found.parser
    message = f"the model thought in its text; launch it with --reasoning-parser {parser or 'NAME'}"
    return [Finding("thought_in_text", "note", message)]


def _as_written(judged: JudgedReply, attempts: list[Reply]) -> list[Call]:
    """A reply's calls as the last request's tokens spell them, which a lane may have rewritten since."""
    if attempts and [call.name for call in attempts[-1].calls] == [call.name for call in judged.calls]:
        return attempts[-1].calls
    return list(judged.calls)


def _levels_in_grammar(case: Case, held: HeldLevels | None, column: Column | None) -> dict[str, ToolLevel]:
    """The level of each tool, where it is known. The probe reports none for the envelope lane, which vLLM builds."""
    if held:
        return held.levels
    if column and column.lane is ENVELOPE and column.server.sets_level and frees_arguments(column.server.tool_parser):
        return dict.fromkeys(case.tools, "envelope")
    return {}


def _check_values(
    case: Case, judged: JudgedReply, written: list[Call], xray: Xray | None, levels: dict[str, ToolLevel]
) -> tuple[list[Finding], Xray | None]:
    """The doubts about a reply's values, and its X-ray with the forced tokens tied to them."""
    if judged.outcome == "error" or case.replay_obstacle:  # a saved call may come with no conversation
        return [], xray
    grounding = GroundingChecker(case)
    findings = []
    if xray and xray.tokens and not judged.was_declined:
        forcing = check_forcing(case, judged, written, xray, grounding.everything, levels)
        findings += forcing.findings
        xray = forcing.xray
    for index, call in enumerate(judged.calls):
        findings += grounding.findings(call, index)
    findings += unexpected(case, judged)
    return findings, xray


def _mask_ran(figures: Sequence[RequestFigures]) -> bool | None:
    """Whether a mask ran in any of a lane's requests, or None if the probe could not tell."""
    if any(request.masked for request in figures):
        return True
    if figures and all(request.masked is False for request in figures):
        return False
    return None


def _levels_of_calls(
    held: HeldLevels | None, judged: JudgedReply, attempts: list[Reply]
) -> dict[str, ToolLevel] | UnsetType:
    """Only the tools that were called are kept, since a request may offer hundreds."""
    called = [call.name for call in (attempts[0].calls if judged.was_declined and attempts else judged.calls)]
    if held:
        return {name: held.levels[name] for name in called if name in held.levels}
    return UNSET


def _mask_cost(figures: Sequence[RequestFigures]) -> MaskCost | None:
    """The mask's cost over all of a lane's requests, or None unless each of them was measured."""
    costs = [request.mask for request in figures if request.mask]
    if not costs or len(costs) < len(figures):
        return None
    counted = [cost for cost in costs if cost.generated_tokens] or costs
    if len(counted) == 1:
        return counted[0]
    return replace(
        counted[-1],  # quantiles do not add up, so the last request's stand
        steps=sum(cost.steps for cost in counted),
        tokens=sum(cost.generated_tokens for cost in counted),
        compile_ms=_sum_if_known([cost.compile_ms for cost in counted]),
        fill_ms=_sum_if_known([cost.fill_ms for cost in counted]),
        accept_ms=_sum_if_known([cost.accept_ms for cost in counted]),
        apply_ms=_sum_if_known([cost.apply_ms for cost in counted]),
        total_ms=_sum_if_known([cost.total_ms for cost in counted]),
    )


def _sum_if_known(values: Sequence[float | UnsetType | None]) -> float | None:
    if None in values or UNSET in values:
        return None
    return sum(value or 0 for value in values)


def _missing_figures(figures: Sequence[RequestFigures]) -> list[str]:
    """The probe's reasons for the figures that it could not give, each once."""
    return list(dict.fromkeys(why for request in figures for why in request.unavailable.values()))


def _xray(figures: Sequence[RequestFigures], masked: bool | None, judged: JudgedReply) -> Xray:
    """The last request's X-ray, or an empty one that says why there is none."""
    if figures and figures[-1].xray:
        return figures[-1].xray
    if masked is False:
        return Xray([], "no mask ran")
    if judged.error:
        return Xray([], "the request failed")
    reasons = _missing_figures(figures)
    return Xray([], reasons[0] if reasons else NO_PROBE)


def _keeps_prompt(case: Case, column: Column) -> bool:
    """Whether the model saw the same prompt as in the loose lane. A tool's strict mark is part of the prompt."""
    keeps_marks = column.lane.masks is None and any(tool.strict is not None for tool in case.tools.values())
    return column.lane.same_prompt and column.server.sets_level and not keeps_marks


def _cannot_lift_mask(column: Column) -> bool:
    return column.lane.masks is False and not column.server.sets_level


def _inferred_from_proof(column: Column, masked: bool | None) -> bool | None:
    """Where the probe cannot lift the mask, a server that was proved to mask has masked a loose request too.

    And one that was proved not to hold the strict lane has masked none of its requests.
    """
    if masked is None and column.lane is STRICT and column.server.proof.strict_lane == "not_enforced":
        return False
    if masked is None and _cannot_lift_mask(column) and column.server.proof.strict in ("enforced", "envelope_only"):
        return True
    return masked


def _mask_caveats(case: Case, column: Column, masked: bool | None) -> list[str]:
    """Says so where the mask did not do, or may not have done, what the lane means it to."""
    if masked is None and _cannot_lift_mask(column):
        surely_free = column.server.proof.strict == "not_enforced" and case.params.tool_mode == "auto"
        if not surely_free:
            return ["It may be masked all the same: without the probe, the server's own level applies."]
    if masked and column.lane.masks is False:
        return ["It was masked all the same: this server or parser does not let the mask be lifted."]
    if masked is False and column.lane.masks and column.lane is not GUARDED:
        return ["No mask ran, so nothing was enforced: this server's tool parser may have no structural tag."]
    return []
