"""A lane's result, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from strictui.model.findings import MARKS, Finding
from strictui.model.result import LaneResult
from strictui.model.words import Word, marked_word
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, SEVERITY, WARN, WORD_STYLES, lines, plain
from strictui.util.jsondata import label
from strictui.util.text import shorten

if TYPE_CHECKING:  # it brings the checks, which the first frame has no need of
    from strictui.checks.conclusion import Conclusion

_MAX_ARGUMENT_CHARACTERS = 1000  # so that the findings stay in view; the inspector has the rest
_MAX_STEP_CHARACTERS = 1000
_CODES_SHOWN = ("forced", "steered", "unexplained", "repaired")  # other findings show only their message


def word_mark(word: Word) -> Content:
    """What the agent gets, with its mark and in its colour."""
    return plain(marked_word(word), f"bold {WORD_STYLES[word]}")


def verdict(result: LaneResult, word: Word, width: int) -> Content:
    """A result's label, its word and its verdict on values. If that is too wide, the doubts are only counted."""
    gap = Content("  ")
    shape = gap.join([plain(result.heading, "bold"), word_mark(word)])
    full = shape
    if result.value_verdict:
        full = gap.join([shape, plain(result.value_verdict, f"bold {WARN}" if result.doubts else MUTED)])
    if full.cell_length <= width:
        return full
    if result.doubts:
        return gap.join([shape, plain(f"⚠ {result.doubts}", WARN)])
    return shape


def finding_text(finding: Finding) -> Content:
    """A finding's mark, place and message."""
    style = SEVERITY[finding.severity]
    place = plain(f"{label(finding.path)} ", f"bold {style}") if finding.path else ""
    code = f"{finding.code}: " if finding.code in _CODES_SHOWN else ""
    return Content.assemble((f"{MARKS[finding.severity]} ", style), place, plain(code + finding.message, style))


def result_text(result: LaneResult) -> Content:
    """A whole result: its reply, with each call's findings under that call, and then its caveats and cost."""
    shown = []
    if result.error:  # first, or a long reply would hide it
        shown.append(plain(f"! {result.error}", BAD))
    if result.reasoning:
        shown.append(plain(f"▸ reasoning, {len(result.reasoning):,} characters", MUTED))
    for step in result.steps:
        shown.append(plain(f"{step.name}: {shorten(step.text.strip(), _MAX_STEP_CHARACTERS)}", MUTED))
    if text := result.text.strip():
        shown.append(plain(text))
    for index, call in enumerate(result.calls):
        shown.append(plain(call.name, f"bold {ACCENT}"))
        shown.append(plain(shorten(call.arguments.strip(), _MAX_ARGUMENT_CHARACTERS)))
        shown += map(finding_text, without_repeats(result.findings_of(index)))
    shown += map(finding_text, result.findings_of(None))
    if left_to_validation(result):
        shown.append(plain("· Typed leaves this to your agent.", ACCENT))
    shown += [plain(f"· {caveat}", MUTED) for caveat in result.all_caveats]
    shown.append(plain(result.cost, MUTED))
    return lines(shown)


def left_to_validation(result: LaneResult) -> bool:
    """Whether its only errors are the kind that the typed level is meant to let through."""
    errors = [finding for finding in result.findings if finding.severity == "error"]
    return bool(errors) and all(
        error.code == "schema" and error.call is not None and result.level_of(result.calls[error.call].name) == "typed"
        for error in errors
    )


def without_repeats(findings: list[Finding]) -> list[Finding]:
    """The findings that each add something. A forced value is also unsupported, and one line says more than two."""
    forced = {(finding.call, finding.path) for finding in findings if finding.code == "forced"}
    return [each for each in findings if each.code != "ungrounded" or (each.call, each.path) not in forced]


def conclusion_text(conclusion: Conclusion) -> Content:
    """What a fix cured, what it did not, what is unknown, and what the agent must now do."""
    parts = [
        ("Cured", GOOD, conclusion.cured),
        ("Not cured", WARN, conclusion.not_cured),
        ("Unknown", WARN, conclusion.unknown),
        ("What now", ACCENT, [conclusion.next_step]),
    ]
    return lines(plain(f"{name}  ", f"bold {style}") + plain(" ".join(said)) for name, style, said in parts if said)
