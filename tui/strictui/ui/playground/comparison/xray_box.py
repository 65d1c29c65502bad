"""The box that opens under a selected row: what the mask did there, or why that is not known."""

from dataclasses import dataclass, field

from textual.content import Content

from strictui.report.turn import TurnView
from strictui.report.xray import (
    ForcedChoice,
    field_xray,
    odds,
    probability_bar,
)
from strictui.ui.playground.comparison.entries import TableEntry
from strictui.ui.text import ACCENT, BAD, MUTED, clickable, painted, plain, within
from strictui.util.text import and_joined

_MAX_WIDTH = 116
_BAR_COLUMNS = 20
_NARROW_BAR_COLUMNS = 10
_NARROW = 90  # columns
_MAX_TOKEN_COLUMNS = 16
_FRAME = 4  # columns that the border and its padding take


@dataclass
class _Section:
    """A part of the box, under a title in its border."""

    title: Content
    lines: list[Content] = field(default_factory=list)


def xray_box(turn: TurnView, entry: TableEntry, width: int, *, rule: str, hint: str) -> list[Content]:
    """The box for a call or a field. `rule` is one that its row had no room for, and `hint` names a key for a fix."""
    if entry.call is None:
        return []
    width = max(2 * _FRAME, min(width, _MAX_WIDTH))
    xray = field_xray(turn, entry.call, entry.row)
    sections = [_choice_section(choice, names, entry.rule, width) for choice, names in xray.choices]
    sections = sections or [_Section(plain("X-ray", "bold"))]
    sections[-1].lines += map(painted, xray.notes)
    if rule:
        sections[-1].lines.append(plain(f"The schema: {rule}", MUTED))
    return _framed(sections, width, clickable(plain(hint, f"bold {ACCENT}"), "screen.try_fix"))


def _choice_section(choice: ForcedChoice, names: list[str], rule: str, width: int) -> _Section:
    before = choice.before.replace("\n", "↵")
    title = plain(f"X-ray of {within(plain(and_joined(names)), width // 4).plain}", "bold")
    title += plain(": the token after …", MUTED) + plain(before) if before else plain(": the first token", MUTED)
    wanted = _token(choice.wanted)
    got = _token(choice.got)
    token_width = max(wanted.cell_length, got.cell_length)
    bar_width = _NARROW_BAR_COLUMNS if width < _NARROW else _BAR_COLUMNS

    def line(name: str, token: Content, probability: float | None, style: str) -> Content:
        bar = plain(probability_bar(probability, bar_width).ljust(bar_width), style)
        gap = " " * (token_width - token.cell_length + 2)
        return Content.assemble(f"{name:<8}", token, gap, bar, f" {odds(probability):>5}")

    blocker = (choice.rule or "the mask").removesuffix(f", {rule}")  # the row already spells that out
    blocked = plain(f"  ✗ blocked by {blocker}", BAD)
    lines = [
        within(line("wanted", wanted, choice.wanted_probability, BAD) + blocked, width - _FRAME),
        within(line("got", got, choice.got_probability, ACCENT), width - _FRAME),
    ]
    return _Section(title, lines)


def _token(text: str) -> Content:
    """A token with its white space made visible."""
    visible = text.replace(" ", "␣").replace("\n", "↵").replace("\t", "→") or "∅"
    return within(plain(visible, "bold"), _MAX_TOKEN_COLUMNS)


def _framed(sections: list[_Section], width: int, hint: Content) -> list[Content]:
    def border(text: str) -> Content:
        return plain(text, ACCENT)

    inner = width - _FRAME
    lines = []
    for index, section in enumerate(sections):
        left, right = "├┤" if index else "╭╮"
        title = within(section.title, inner)
        lines.append(
            Content.assemble(border(f"{left} "), title, border(f" {'─' * (inner - title.cell_length)}{right}"))
        )
        for line in section.lines:
            for row in line.wrap(inner):
                lines.append(Content.assemble(border("│ "), row, " " * (inner - row.cell_length), border(" │")))
    hint = within(hint.pad(1, 1), inner) if hint else hint
    lines.append(Content.assemble(border(f"╰{'─' * (width - 3 - hint.cell_length)}"), hint, border("─╯")))
    return lines
