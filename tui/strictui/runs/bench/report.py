"""What a benchmark's report says in every format, with its details as tables, and a sweep's table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from strictui.engine.models import suggested_reasoning_parser
from strictui.engine.policy_file import policy_text
from strictui.probe.policy import TOOL_LEVELS, Policy
from strictui.report.words import WHY_UNKNOWN
from strictui.runs.bench import bfcl, levels
from strictui.runs.bench.case_groups import POLICY, Anchors, Bar, bars
from strictui.runs.bench.outcomes import Levels, OutcomeTable, outcomes_of
from strictui.runs.bench.policy_edit import PolicyEdit, policy_edit
from strictui.runs.bench.scores import LaneEffects, LaneScores, Outcomes, RunScores, ToolAdvice, levels_in
from strictui.runs.bench.statistics import Interval
from strictui.runs.bench.tool_rows import ToolRow, in_report_order, trial_note
from strictui.runs.setup import FailedLaunch, setup_section
from strictui.runs.store.runs import BenchRun
from strictui.util.tables import Section, figures_section
from strictui.util.text import count, duration, one_line, percent

CASES_LISTED = 12
Lanes = dict[str, LaneScores]


@dataclass(frozen=True)
class BenchReport:
    """A run and its scores, and the tables that show them."""

    run: BenchRun
    scores: RunScores
    turns: OutcomeTable
    chosen: Levels = field(default_factory=dict)  # the levels that the user gave in place of the recommended ones

    @property
    def cases(self) -> int:
        """How many every lane has answered. The scores are of these."""
        return max((lane.cases for lane in self.scores.lanes.values()), default=0)

    @property
    def subject(self) -> str:
        """What was run, in a line."""
        setup = self.run.setup
        return f"Model {setup.server.model} · suite {setup.suite.name} · {count(self.cases, 'case')}"

    @property
    def warnings(self) -> list[str]:
        """What must be read before the answer."""
        failure = [f"The launch failed. {self.scores.problem}"] if self.scores.problem else []
        return [*failure, *self.scores.warnings]

    @property
    def trial_note(self) -> str:
        return trial_note(self.scores)

    @property
    def levels(self) -> Levels:
        """The level of each tool that has one."""
        return {**levels_in(self.scores.advice), **self.chosen}

    @cached_property
    def bars(self) -> list[Bar]:
        """The policy's, then those of strict and guarded for every tool, and then the other lanes'."""
        scores = self.scores
        if not self.cases:
            return []
        labels = {}
        outcomes = scores.outcomes | {POLICY: scores.policy_outcomes}
        if self.chosen:
            labels[POLICY] = "your policy"
            outcomes[POLICY] = outcomes_of(self.turns.under_policy(self.levels))
        elif len(scores.policy_outcomes.not_run) < self.cases and scores.outcomes.keys() & {"guarded", "strict"}:
            labels[POLICY] = "recommended"
        for lane in sorted(in_report_order(list(scores.outcomes)), key=lambda lane: lane != "strict"):
            labels[lane] = f"all {lane}" if lane in TOOL_LEVELS else lane
        return bars(outcomes, labels)

    @cached_property
    def tools(self) -> list[ToolRow]:
        """The worst comes first."""
        return [ToolRow(name, advice, self.chosen.get(name)) for name, advice in self.scores.advice.items()]

    @property
    def masked_lanes(self) -> list[str]:
        return in_report_order(list(self.scores.effects))

    @property
    def anchors(self) -> Anchors:
        groups = [group for bar in self.bars for group in bar.groups]
        return Anchors(self.scores, [*groups, *(group for tool in self.tools for group in tool.all_groups)])

    @property
    def thinking_note(self) -> str:
        return _thinking_note(self.run, self.scores.lanes)

    def policy_edit(self, start: Policy | None = None) -> PolicyEdit:
        return policy_edit(self.scores.advice, start, self.chosen)

    @property
    def has_policy(self) -> bool:
        """Whether the run has anything to say of any tool."""
        return bool(self.levels or self.policy_edit().policy.tools)

    @property
    def policy(self) -> str:
        """The text of the recommended policy, if there is one."""
        return policy_text(self.policy_edit().policy) if self.has_policy else ""

    @property
    def policy_note(self) -> str:
        note = "Save this as policy.yaml, and deploy it with `strictui serve PROFILE --policy policy.yaml`."
        if undecided := len(self.scores.undecided_tools):
            note += f" It guards the {count(undecided, 'tool')} with no level."
        return note

    @property
    def setup_section(self) -> Section:
        from_bfcl = self.run.setup.suite.source.startswith("bfcl:")
        return setup_section(self.run.setup, bfcl.CREDIT if from_bfcl else "")

    @property
    def detail_sections(self) -> list[Section]:
        """Everything but the answer, the tools and the outcomes. The set-up comes last."""
        scores = self.scores
        if not self.cases:
            return [self.setup_section]
        sections = [
            _mask_effects(scores, self.masked_lanes),
            _schema_fixes(scores.advice),
            _unknown_turns(scores),
            Section("Thinking", [], [], self.thinking_note),
            _unsatisfiable(scores.unsatisfiable_cases),
            overview(scores.lanes),
            _shape(scores.lanes),
            _values(scores.lanes),
            _cost(scores),
            _against_first(scores.lanes),
            _noise(scores),
            Section("How a level is chosen", [], [], levels.RULE),
        ]
        return [*(section for section in sections if section.rows or section.note), self.setup_section]


@dataclass(frozen=True)
class PlotPoint:
    """One lane in a plot of accuracy against time."""

    lane: str
    seconds: float  # the median of its turns
    schema_accuracy: float | None
    task_accuracy: float | None


def plot_points(lanes: Lanes) -> list[PlotPoint]:
    return [
        PlotPoint(name, lane.latency_ms.p50 / 1000, lane.schema_accuracy, lane.task_accuracy)
        for name, lane in lanes.items()
        if lane.latency_ms.p50 is not None
    ]


def overview(lanes: Lanes) -> Section:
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
    return figures_section(
        "Lanes", ["lane", "valid shape", "right values", "both", "tokens", "median", "errors"], rows, note
    )


def _thinking_note(run: BenchRun, lanes: Lanes) -> str:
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


def sweep_section(reports: list[BenchReport]) -> Section:
    headings = ["combination", "strict", "lane", "valid shape", "right", "silently wrong", "tok/s", "mask/token"]
    return figures_section("Sweep", headings, [row for report in reports for row in _sweep_rows(report)])


def _sweep_rows(report: BenchReport) -> list[list[str]]:
    run = report.run
    combination = run.name.partition("/")[2]
    if isinstance(run.setup.server, FailedLaunch):
        return [[combination, f"failed: {run.setup.server.cause}", "", "", "", "", "", ""]]
    state = str(run.setup.sweep.strict) if run.setup.sweep and run.state == "done" else run.state
    if run.setup.server.policy and run.state == "done":  # the proof alone would call a typed policy envelope_only
        state += ", under a policy"
    return [
        [
            combination,
            state,
            name,
            _rate(lane.schema_accuracy, lane.schema_accuracy_interval),
            percent(lane.valid_and_right),
            _wrong(lane, report.scores.outcomes[name]),
            _number(report.scores.tokens_per_second, 1),
            _mask_time(lane),
        ]
        for name, lane in report.scores.lanes.items()
    ]


def _wrong(lane: LaneScores, outcomes: Outcomes) -> str:
    """A lane's silently wrong turns or, where no case expects a call, the nearest thing that is known."""
    if lane.silently_wrong is None and outcomes.changed:
        return f"{len(outcomes.changed):,} changed"
    return _number(lane.silently_wrong)


def _mask_effects(scores: RunScores, lanes: list[str]) -> Section:
    rows = []
    for name, tool in scores.advice.items():
        if tool.lanes:
            rows.append([one_line(name, 64), *(_effects_text(tool.lanes.get(lane)) for lane in lanes)])
    if lanes:
        rows.append(["all turns", *(_effects_text(scores.effects[lane]) for lane in lanes)])
    note = "Each count is of turns: harmed / helped / the same / unknown, against what the model writes with no mask."
    return Section("What the mask did", ["tool", *lanes], rows, note if rows else "")


def _effects_text(effects: LaneEffects | None) -> str:
    if effects is None:
        return ""
    return " / ".join(f"{len(each):,}" for each in (effects.harmed, effects.helped, effects.same, effects.unknown))


def _shape(lanes: Lanes) -> Section:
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
    return figures_section("Shape", ["lane", "valid", "once decoded", "K2VV", "failures"], rows, note)


def _values(lanes: Lanes) -> Section:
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
    return figures_section(
        "Values", ["lane", "changed", "forced", "keys lost", "ungrounded", "asks user", "trigger F1"], rows
    )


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
    return figures_section("Cost", ["lane", "requests", "prompt tokens", "p95", "tok/s each", "mask/token"], rows, note)


def _against_first(lanes: Lanes) -> Section:
    rows = []
    for name, lane in lanes.items():
        if lane.against_first is None:
            continue
        for score, test in (("shape", lane.against_first.shape), ("task", lane.against_first.task)):
            if test.pairs:
                flips = f"+{test.gained} −{test.lost}"
                rows.append([name, score, str(test.pairs), flips, f"{test.difference:+.0%}", f"{test.p_value:.2g}"])
    headings = ["lane", "score", "pairs", "flips", "difference", "p"]
    return Section("Against the first lane", headings, rows, "McNemar's exact test." if rows else "")


def _schema_fixes(tools: dict[str, ToolAdvice]) -> Section:
    rows = []
    for name, tool in tools.items():
        entries = [*tool.fixes, *(f"the audit finds {gap}" for gap in tool.gaps)]
        if tool.needs_agent_change:
            entries.append("the agent must change for this, since the tool may reject a null")
        if tool.audited_as:
            entries.append(f"audited as {tool.audited_as}")
        rows += [["" if index else one_line(name, 64), entry] for index, entry in enumerate(entries)]
    return Section("Schema fixes", ["tool", "fix"], rows)


def _unknown_turns(scores: RunScores) -> Section:
    rows = [
        [name, f"{turns:,}", WHY_UNKNOWN[why]]
        for name, effects in scores.effects.items()
        for why, turns in effects.unknown_because.items()
    ]
    return Section("Unknown turns", ["lane", "turns", "because"], rows)


def _unsatisfiable(numbers: list[int]) -> Section:
    note = f"These offer a field that no value can fit, so no lane can fill it validly: {_listed(numbers)}."
    return Section("Unsatisfiable cases", [], [], note if numbers else "")


def _noise(scores: RunScores) -> Section:
    noise = scores.noise
    if noise is None:
        note = "Loose was not asked twice, so noise was not measured. Add --noise to measure it."
    elif noise.differing:
        note = f"Loose differed from itself in {len(noise.differing):,} of {count(noise.cases, 'turn')}"
        note += f": {_listed(noise.differing)}."
    else:
        note = f"Loose differed from itself in none of {count(noise.cases, 'turn')}."
    return Section("Noise", [], [], note)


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
