"""A stored case as a report shows it, in the terminal, in Markdown and in HTML alike."""

from strictui.report.document import Block, CaseCard, Paragraph, Quote, Section, Span
from strictui.report.turn import LONGEST_TEXT, LaneView, TurnView
from strictui.report.words import Line, Tone
from strictui.runs.store.runs import BenchRun, StoredCase
from strictui.util.text import shorten

_VALUE_KINDS: dict[Tone, str] = {"warning": "harmed", "bad": "invalid"}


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
