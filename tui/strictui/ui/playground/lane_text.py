"""A lane's verdict, its transcript and a fix's conclusion, painted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from strictui.model.result import LaneResult, Word
from strictui.report import words
from strictui.ui.text import MUTED, TONE, WARN, lines, painted, plain

if TYPE_CHECKING:  # they bring the checks, which the first frame has no need of
    from strictui.report.conclusion import Conclusion
    from strictui.report.turn import LaneView

_MAX_ARGUMENT_CHARACTERS = 1000  # so that the findings stay in view; the inspector has the rest


def verdict_text(result: LaneResult, word: Word, width: int) -> Content:
    """A result's label, its word and its verdict on values. If that is too wide, the doubts are only counted."""
    gap = Content("  ")
    shape = gap.join([plain(words.heading(result), "bold"), painted(words.verdict(word), "bold")])
    values = plain(words.value_verdict(result), f"bold {WARN}" if result.doubts else MUTED)
    full = gap.join([shape, values]) if values else shape
    if full.cell_length <= width:
        return full
    return gap.join([shape, plain(f"⚠ {result.doubts}", WARN)]) if result.doubts else shape


def transcript_text(lane: LaneView) -> Content:
    """A lane's whole transcript, and then its cost."""
    return lines([*map(painted, lane.transcript(_MAX_ARGUMENT_CHARACTERS)), plain(words.cost(lane.result), MUTED)])


def conclusion_text(conclusion: Conclusion) -> Content:
    return lines(plain(f"{part.place}  ", f"bold {TONE[part.tone]}") + plain(part.text) for part in conclusion.lines)
