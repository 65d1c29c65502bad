"""The one assembly of a benchmark's report. The terminal, the app, Markdown and HTML each show parts of it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from strictui.engine.profiles.policy_file import policy_yaml
from strictui.engine.profiles.run_notes import NOTE_VERSION, RunNote
from strictui.probe.policy import TOOL_LEVELS, Policy
from strictui.report.document import (
    Bars,
    Block,
    CaseCard,
    Code,
    Document,
    Link,
    Listing,
    Paragraph,
    Quote,
    Section,
    Span,
    warning_paragraphs,
    with_commands,
)
from strictui.report.turn import LONGEST_TEXT, LaneView, TurnView
from strictui.report.words import Line, Tone
from strictui.runs.bench import bfcl, details
from strictui.runs.bench.case_groups import (
    POLICY,
    CaseGroup,
    meanings,
    name_of,
    numbers_of,
    parts_in,
    possible_declines,
)
from strictui.runs.bench.outcomes import Levels, OutcomeTable, outcomes_of
from strictui.runs.bench.policy_edit import PolicyEdit, policy_edit
from strictui.runs.bench.scores import Outcomes, RunScores, levels_in
from strictui.runs.bench.tool_rows import ToolRow, in_report_order
from strictui.runs.setup import setup_section
from strictui.runs.store.runs import BenchRun, RunStore, StoredCase
from strictui.session.origin import ServerInfo
from strictui.util.text import count, one_line, shorten

_MOST_UNCALLED_ROWS = 2  # more tools than this that were never called share one sentence
_ABOUT_LEVELS = (
    "A mask holds a call to a grammar. Strict holds the whole schema, and typed only each value's type. Guarded "
    "decodes as typed, and then releases only valid calls. Loose has no mask. Each count opens its cases."
)

_VALUE_KINDS: dict[Tone, str] = {"warning": "harmed", "bad": "invalid"}


@dataclass(frozen=True)
class BenchReport:
    """A run and its scores, and the blocks that show them."""

    run: BenchRun
    scores: RunScores
    turns: OutcomeTable
    chosen: Levels = field(default_factory=dict)  # the levels that the user gave in place of the recommended ones

    @property
    def cases(self) -> int:
        """How many every lane has answered. The scores are of these."""
        return max((lane.cases for lane in self.scores.lanes.values()), default=0)

    @property
    def levels(self) -> Levels:
        """The level of each tool that has one."""
        return {**levels_in(self.scores.advice), **self.chosen}

    def policy_edit(self, start: Policy | None = None) -> PolicyEdit:
        return policy_edit(self.scores.advice, start, self.chosen)

    @property
    def note(self) -> RunNote | None:
        """What a policy says of this run. There is none for one whose launch failed."""
        server = self.run.setup.server
        if not isinstance(server, ServerInfo):
            return None
        server = server.public()
        model = server.short_model if server.model.startswith(("/", "~", ".")) else server.model  # it may be shared
        levels = dict(levels_in(self.scores.advice))
        return RunNote(NOTE_VERSION, self.run.name, self.run.created, model, server.revision, server.vllm, levels)

    @property
    def has_policy(self) -> bool:
        """Whether the run has anything to say of any tool."""
        return bool(self.levels or self.policy_edit().policy.tools)

    @cached_property
    def tools(self) -> list[ToolRow]:
        """The worst comes first."""
        return [ToolRow(name, advice, self.chosen.get(name)) for name, advice in self.scores.advice.items()]

    @cached_property
    def _outcomes(self) -> dict[str, Outcomes]:
        """Those that get a bar: the policy's, then those of strict and guarded for every tool, and then the others."""
        scores = self.scores
        if not self.cases:
            return {}
        shown = {}
        if self.chosen:
            shown[POLICY] = outcomes_of(self.turns.under_policy(self.levels))
        elif len(scores.policy_outcomes.not_run) < self.cases and scores.outcomes.keys() & {"guarded", "strict"}:
            shown[POLICY] = scores.policy_outcomes
        lanes = sorted(in_report_order(scores.outcomes), key=lambda lane: lane != "strict")
        return shown | {lane: scores.outcomes[lane] for lane in lanes}

    @cached_property
    def groups(self) -> list[CaseGroup]:
        """Each part of each bar, even an empty one."""
        parts = parts_in(self._outcomes.values())
        return [
            CaseGroup(lane, part, numbers_of(each, part)) for lane, each in self._outcomes.items() for part in parts
        ]

    def links(self, tools: list[ToolRow]) -> list[Link]:
        """Those of some tools, and then those of the bars."""
        of_bars = [group.link for group in self.groups if group.numbers]
        return [*(link for tool in tools for link in tool.links), *of_bars]

    # The parts

    def answer(self) -> list[Paragraph]:
        """What must be read first, and then the answer in a sentence."""
        if self.scores.problem:
            failure = Span("The launch failed.", "bad")
            return [Paragraph(failure, "headline"), Paragraph(with_commands(self.scores.problem), "warning")]
        return [*warning_paragraphs(self.scores.warnings), Paragraph(self.scores.answer, "headline")]

    def hint(self, key: str = "") -> list[Paragraph]:
        """That the tool parser may not suit the model, where the run shows that. `key` launches a better one."""
        hint = self.scores.parser_hint
        if not hint:
            return []
        text = [Span("Hint: ", "warning", "strong"), Span(hint.message)]
        if hint.parser and key:
            text.append(Span(f" Press {key} to try it."))
        elif hint.parser:
            options = f"--set tool-call-parser={hint.parser}{' --level guarded' if hint.needs_guard else ''}"
            text += with_commands(f" To try it, launch with `{options}`.")
        return [Paragraph(text, "warning")]

    def bars(self) -> list[Bars]:
        """There are none until a case has been run."""
        rows: dict[Span, list[Link]] = {}
        for group in self.groups:
            rows.setdefault(self._label(group.lane), []).append(group.link)
        parts = [name_of(part) for part in parts_in(self._outcomes.values())]
        return [Bars((count(self.cases, "case"), "an agent gets"), parts, rows)] if rows else []

    def _label(self, lane: str) -> Span:
        if lane == POLICY:
            return Span("your policy" if self.chosen else "recommended", role="strong")
        return Span(f"all {lane}" if lane in TOOL_LEVELS else lane)

    def bars_note(self, *, is_brief: bool = False) -> str:
        """What to bear in mind of the counts. A brief one explains no word."""
        shown = self._outcomes.values()
        sentences = [possible_declines(shown), "" if is_brief else meanings(parts_in(shown))]
        made = self.scores.trial_cases
        if made and made == self.cases:
            sentences.append("A trial's cases are meant to tempt the model, so these counts are not rates.")
        elif made:
            sentences.append(f"A trial made {made:,} of these cases.")
            sentences.append("They are meant to tempt the model, so the counts are not rates.")
        return " ".join(filter(None, sentences))

    def _tools(self, note: str, *, is_brief: bool) -> Section:
        tools = self.tools
        uncalled = [one_line(tool.name, 64) for tool in tools if tool.advice.no_level == "never_called"]
        rest: list[Block] = []
        if len(uncalled) > _MOST_UNCALLED_ROWS:
            tools = [tool for tool in tools if tool.advice.no_level != "never_called"]
            sentence = f"· {count(len(uncalled), 'tool')} were never called, and need a trial: {', '.join(uncalled)}."
            rest.append(Paragraph(sentence))
        lanes = in_report_order(dict.fromkeys(lane for tool in tools for lane in tool.lanes))
        headings = ["Tool", "Deploy", *(f"In {lane}" for lane in lanes), "Evidence"]
        listing = [Listing(headings, [tool.entry(is_brief=is_brief) for tool in tools])] if tools else []
        return Section("Tools, worst first", [*listing, *rest], note)

    def _policy(self) -> Section:
        note = "Save this as policy.yaml, and deploy it with `strictui serve PROFILE --policy policy.yaml`."
        if undecided := len(self.scores.undecided_tools):
            note += f" It guards the {count(undecided, 'tool')} with no level."
        return Section("The policy", [Code(policy_yaml(self.policy_edit().policy))], with_commands(note))

    def details(self) -> list[Section]:
        """The set-up comes last."""
        from_bfcl = self.run.setup.suite.source.startswith("bfcl:")
        setup = setup_section(self.run.setup, bfcl.CREDIT if from_bfcl else "")
        return [*details.details(self.run, self.scores), setup] if self.cases else [setup]

    # The whole

    def summary(self) -> list[Block]:
        """The answer, the bars and each lane's scores, for a list of runs."""
        if not self.cases:
            return [*self.answer()]
        outcomes: list[Block] = [Paragraph(""), *self.bars(), Paragraph(self.bars_note(), "note")]
        return [*self.answer(), *outcomes, *self.hint(), details.overview(self.scores.lanes)]

    def blocks(self, form: Literal["brief", "full", "file"]) -> list[Block]:
        """A brief report has no details. A file, which is for other readers too, adds the policy and a chart."""
        setup = self.run.setup
        subject = f"Model {setup.server.model} · suite {setup.suite.name} · {count(self.cases, 'case')}"
        blocks: list[Block] = [*self.answer(), Paragraph(subject, "note")]
        if self.cases:
            blocks.append(Section("What an agent would get", self.bars(), self.bars_note()))
        if hint := self.hint():
            blocks.append(Section("The tool parser", hint))
        if self.tools:
            blocks.append(self._tools(_ABOUT_LEVELS if form == "file" else "", is_brief=form == "brief"))
        if form == "file" and self.has_policy:
            blocks.append(self._policy())
        if form != "brief":
            chart = [details.chart(self.scores.lanes)] if form == "file" and self.cases else []
            blocks.append(Section("Details", [*chart, *self.details()]))
        elif note := details.thinking_note(self.run, self.scores.lanes):
            blocks.append(Section("Thinking", note=note))
        return blocks

    def document(self, store: RunStore, lanes: list[str]) -> Document:
        """The scores cover every lane, and the cases the chosen ones. The cases are read as they are written."""
        run = self.run
        cases = (case_card(stored, run, lanes) for stored in store.cases(run))
        return Document(
            title=f"strictui run {run.name} · {run.created[:16].replace('T', ' ')} UTC",
            blocks=self.blocks("file"),
            links=self.links(self.tools),
            cases=None if run.problem else cases,
            worst_cases={worst.case for tool in self.tools for worst in tool.worst_cases.values()},
        )


def case_card(stored: StoredCase, run: BenchRun, lanes: list[str]) -> CaseCard:
    """With the answers of `lanes`. As in the counts, a mask's effect is told only once every lane has answered."""
    turn = TurnView(stored.judged(run.lanes))
    notes = [f"Expected: {turn.expected}"] if turn.expected else []
    waiting = [lane for lane in run.lanes if lane not in stored.results]
    if waiting:
        notes.append(f"It is in no count, because it has no answer from {', '.join(waiting)}.")
    shown = [_lane(lane, with_effect=not waiting) for lane in turn.lanes if lane.name in lanes]
    return CaseCard(stored.number, shorten(stored.case.prompt, LONGEST_TEXT), notes, shown)


def _lane(lane: LaneView, *, with_effect: bool) -> Section:
    reply = [_reply_span(line) for line in lane.reply]
    blocks: list[Block] = [Quote(reply)] if reply else []
    if with_effect and (effect := lane.effect):
        blocks.append(Paragraph(Span(str(effect), effect.tone, kind=lane.judged.effect)))
    blocks += [Paragraph(Span(str(remark), "note")) for remark in lane.remarks]
    verdict = Span(lane.verdict.text, lane.verdict.tone, "count", kind=lane.judged.word)
    return Section([f"{lane.heading}: ", verdict], blocks)


def _reply_span(line: Line) -> Span:
    """A value with no mark is indented as far as one that has a mark."""
    if line.mark and line.tone != "note":
        return Span(str(line), line.tone, "marked", kind=_VALUE_KINDS.get(line.tone, ""))
    return Span("  " * line.depth + str(line), line.tone)
