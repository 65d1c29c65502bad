"""A benchmark's details, as tables and a chart, and a sweep's tables."""

from collections.abc import Sequence

from strictui.engine.profiles.models import suggested_reasoning_parser
from strictui.report.document import Chart, Point, Section, Table
from strictui.report.words import WHY_UNKNOWN, word_text
from strictui.runs.bench import verdict
from strictui.runs.bench.scores import Interval, LaneEffects, LaneScores, Outcomes, RunScores, ToolAdvice
from strictui.runs.bench.tool_rows import in_report_order
from strictui.runs.setup import FailedLaunch
from strictui.runs.store.runs import BenchRun
from strictui.util.text import count, duration, one_line, percent

CASES_LISTED = 12
ScoresByLane = dict[str, LaneScores]
_SHAPE, _VALUES = "valid shape", "right values"


def details(run: BenchRun, scores: RunScores) -> list[Section]:
    """Those that have something to say."""
    sections = [
        _mask_effects(scores),
        _schema_fixes(scores.advice),
        _unknown_turns(scores),
        Section("Thinking", note=thinking_note(run, scores.lanes)),
        _unsatisfiable(scores.unsatisfiable_cases),
        overview(scores.lanes),
        _shape(scores.lanes),
        _values(scores.lanes),
        _cost(scores),
        _against_first(scores.lanes),
        _noise(scores),
        Section("How a level is chosen", note=verdict.RULE),
    ]
    return [section for section in sections if not section.is_empty]


def chart(lanes: ScoresByLane) -> Section:
    """A lane that has answered nothing is left out."""
    points = []
    for name, lane in lanes.items():
        measures = (
            (_SHAPE, lane.schema_accuracy, lane.schema_accuracy_interval),
            (_VALUES, lane.task_accuracy, lane.task_accuracy_interval),
        )
        shares = {measure: (share, *ends) for measure, share, ends in measures if share is not None and ends}
        if lane.latency_ms.p50 is not None:
            points.append(Point(name, lane.latency_ms.p50 / 1000, shares))
    if not points:
        return Section("Shape, values and time", note="No lane has answered yet.")
    measured = [measure for measure in (_SHAPE, _VALUES) if any(measure in point.shares for point in points)]
    return Section("Shape, values and time", [Chart(measured, "median time a turn", points)])


def _figures(title: str, headings: list[str], rows: list[list[str]], note: str = "") -> Section:
    return Section(title, [Table(headings, rows).without_empty_columns()], note)


def overview(lanes: ScoresByLane) -> Section:
    rows = [
        [
            name,
            _rate(lane.schema_accuracy, lane.schema_accuracy_interval),
            _rate(lane.task_accuracy, lane.task_accuracy_interval),
            percent(lane.valid_and_right),
            _per_turn(lane.usage.completion_tokens, lane),
            duration(lane.latency_ms.p50),
            str(lane.errors),
        ]
        for name, lane in lanes.items()
    ]
    note = "Brackets hold 95% intervals. Values are judged once decoded. Tokens are generated ones, a turn."
    return _figures("Lanes", ["lane", _SHAPE, _VALUES, "both", "tokens", "median", "errors"], rows, note)


def thinking_note(run: BenchRun, lanes: ScoresByLane) -> str:
    """What the model's thinking did to a run's scores, and what to change. It is empty if it did nothing."""
    sentences = []
    cut = [f"{lane.cut_in_thought_turns} in {name}" for name, lane in lanes.items() if lane.cut_in_thought_turns]
    if cut:
        plan = run.setup.plan
        fix = "Raise --max-tokens" if plan.max_tokens or plan.thinking == "on" else "Give it room with --thinking on"
        sentences.append(f"Turns that ran out of tokens while thinking count in no accuracy: {', '.join(cut)}. {fix}.")
    if any(lane.thought_in_text_turns for lane in lanes.values()):
        parser = suggested_reasoning_parser(run.setup.server.model) or "NAME"
        sentences.append(f"The model thought in its text. Launch it with --reasoning-parser {parser}.")
    return " ".join(sentences)


def sweep_sections(rows: list[tuple[BenchRun, RunScores]]) -> list[Section]:
    """How each combination ran, what its lanes scored, and what went wrong."""
    launches = []
    lanes = []
    troubles = []
    for run, scores in rows:
        combination = run.name.partition("/")[2]
        launches.append([combination, _state(run), _number(scores.tokens_per_second, 1)])
        for name, lane in scores.lanes.items() if not isinstance(run.setup.server, FailedLaunch) else ():
            shape = _rate(lane.schema_accuracy, lane.schema_accuracy_interval)
            wrong = _wrong(lane, scores.outcomes[name])
            lanes.append([combination, name, shape, percent(lane.valid_and_right), wrong, _mask_time(lane)])
        messages = filter(None, [run.problem, *(each.message for each in scores.unanswered)])
        troubles += [Section(run.name, note=message) for message in messages]
    headings = ["combination", "lane", _SHAPE, word_text("right"), word_text("silently_wrong"), "mask/token"]
    tables = [_figures("Sweep", ["combination", "strict", "tok/s"], launches), _figures("Scores", headings, lanes)]
    return [*(table for table in tables if not table.is_empty), *troubles]


def _state(run: BenchRun) -> str:
    """What came of a sweep's row: whether strict was enforced, if it ran to its end."""
    if isinstance(run.setup.server, FailedLaunch):
        return f"failed: {run.setup.server.cause}"
    if run.state != "done":
        return run.state
    state = str(run.setup.sweep.strict) if run.setup.sweep else run.state
    # The proof alone would call a typed policy envelope_only.
    return f"{state}, under a policy" if run.setup.server.policy else state


def _wrong(lane: LaneScores, outcomes: Outcomes) -> str:
    """A lane's silently wrong turns or, where no case expects a call, the nearest thing that is known."""
    if lane.silently_wrong is None and outcomes.changed:
        return f"{len(outcomes.changed):,} changed"
    return _number(lane.silently_wrong)


def _mask_effects(scores: RunScores) -> Section:
    lanes = in_report_order(scores.effects)
    rows = []
    for name, tool in scores.advice.items():
        if tool.lanes:
            rows.append([one_line(name, 64), *(_effects_text(tool.lanes.get(lane)) for lane in lanes)])
    if lanes:
        rows.append(["all turns", *(_effects_text(scores.effects[lane]) for lane in lanes)])
    note = "Each count is of turns: harmed / helped / the same / unknown, against what the model writes with no mask."
    return Section("What the mask did", [Table(["tool", *lanes], rows)], note if rows else "")


def _effects_text(effects: LaneEffects | None) -> str:
    if effects is None:
        return ""
    return " / ".join(f"{len(each):,}" for each in (effects.harmed, effects.helped, effects.same, effects.unknown))


def _shape(lanes: ScoresByLane) -> Section:
    rows = [
        [
            name,
            f"{lane.valid_turns}/{lane.tool_call_turns}",
            str(lane.valid_once_decoded_turns),
            percent(lane.k2vv_schema_accuracy),
            ", ".join(f"{code} {turns}" for code, turns in lane.failures.items()),
        ]
        for name, lane in lanes.items()
    ]
    # A program's calls never finish a reply as tool calls, so K2VV leaves every one of them out.
    differing = [
        f"{name} {_listed(lane.k2vv_differs)}"
        for name, lane in lanes.items()
        if lane.k2vv_differs and name != "program"
    ]
    note = f"K2VV scores these cases otherwise: {'; '.join(differing)}." if differing else ""
    return _figures("Shape", ["lane", "valid", "once decoded", "K2VV", "failures"], rows, note)


def _values(lanes: ScoresByLane) -> Section:
    rows = [
        [
            name,
            _number(lane.changed_turns),
            _number(lane.forced_values),
            _number(lane.dropped_keys),
            _number(lane.ungrounded_values),
            _number(lane.ask_user_turns),
            percent(lane.trigger_similarity),
        ]
        for name, lane in lanes.items()
    ]
    return _figures("Values", ["lane", "changed", "forced", "keys lost", "ungrounded", "asks user", "trigger F1"], rows)


def _cost(scores: RunScores) -> Section:
    rows = [
        [
            name,
            _number(lane.requests),
            _per_turn(lane.usage.prompt_tokens, lane),
            duration(lane.latency_ms.p95),
            _number(lane.tokens_per_second, 1),
            _mask_time(lane),
        ]
        for name, lane in scores.lanes.items()
    ]
    note = f"All requests together made {_number(scores.tokens_per_second, 1)} tokens a second."
    return _figures("Cost", ["lane", "requests", "prompt tokens", "p95", "tok/s each", "mask/token"], rows, note)


def _against_first(lanes: ScoresByLane) -> Section:
    rows = []
    for name, lane in lanes.items():
        if lane.against_first is None:
            continue
        for score, test in (("shape", lane.against_first.shape), ("task", lane.against_first.task)):
            if test.pairs:
                flips = f"+{test.gained} −{test.lost}"
                rows.append([name, score, str(test.pairs), flips, f"{test.difference:+.0%}", f"{test.p_value:.2g}"])
    headings = ["lane", "score", "pairs", "flips", "difference", "p"]
    return Section("Against the first lane", [Table(headings, rows)], "McNemar's exact test." if rows else "")


def _schema_fixes(tools: dict[str, ToolAdvice]) -> Section:
    rows = []
    for name, tool in tools.items():
        entries = [*tool.fixes, *(f"the audit finds {gap}" for gap in tool.gaps)]
        if tool.needs_agent_change:
            entries.append("the agent must change for this, since the tool may reject a null")
        if tool.audited_as:
            entries.append(f"audited as {tool.audited_as}")
        rows += [["" if index else one_line(name, 64), entry] for index, entry in enumerate(entries)]
    return Section("Schema fixes", [Table(["tool", "fix"], rows)])


def _unknown_turns(scores: RunScores) -> Section:
    rows = [
        [name, f"{turns:,}", WHY_UNKNOWN[why]]
        for name, effects in scores.effects.items()
        for why, turns in effects.unknown_because.items()
    ]
    return Section("Unknown turns", [Table(["lane", "turns", "because"], rows)])


def _unsatisfiable(numbers: list[int]) -> Section:
    note = f"These offer a field that no value can fit, so no lane can fill it validly: {_listed(numbers)}."
    return Section("Unsatisfiable cases", note=note if numbers else "")


def _noise(scores: RunScores) -> Section:
    noise = scores.noise
    if noise is None:
        note = "Loose was not asked twice, so noise was not measured. Add --noise to measure it."
    elif noise.differing:
        note = f"Loose differed from itself in {len(noise.differing):,} of {count(noise.cases, 'turn')}"
        note += f": {_listed(noise.differing)}."
    else:
        note = f"Loose differed from itself in none of {count(noise.cases, 'turn')}."
    return Section("Noise", note=note)


def _rate(share: float | None, interval: Interval | None) -> str:
    if interval is None:
        return "n/a"
    low, high = interval
    return f"{percent(share)} ({low * 100:.0f}–{high * 100:.0f})"


def _number(value: float | None, digits: int = 0) -> str:
    return "n/a" if value is None else f"{value:,.{digits}f}"


def _per_turn(tokens: int | None, lane: LaneScores) -> str:
    return "n/a" if tokens is None or not lane.turns else _number(tokens / lane.turns)


def _listed(numbers: Sequence[int]) -> str:
    shown = [f"#{number}" for number in numbers[:CASES_LISTED]]
    if len(numbers) > CASES_LISTED:
        shown.append("…")
    return ", ".join(shown)


def _mask_time(lane: LaneScores) -> str:
    if lane.mask is None:
        return "n/a"
    return duration(lane.mask.ms_per_token) if lane.mask.tokens else "none"
