"""The box that opens under a selected row: what the mask did there, or why that is not known."""

from dataclasses import dataclass, field

from textual.content import Content

from strictui.checks.forced_choice import ForcedChoice, forced_choice, syntax_choice, why_no_xray
from strictui.checks.turn.alignment import AlignedCall, Row
from strictui.model.case import Case
from strictui.model.findings import MARKS
from strictui.model.result import LaneResult
from strictui.ui.playground.comparison.entries import Column, Entry, is_abridged
from strictui.ui.playground.lane_text import without_repeats
from strictui.ui.text import ACCENT, BAD, MUTED, SEVERITY, clickable, plain, within

_MAX_WIDTH = 116
_BAR_COLUMNS = 20
_NARROW_BAR_COLUMNS = 10
_NARROW = 90  # columns
_MAX_TOKEN_COLUMNS = 16
_CHARACTERS_BEFORE = 24
_EIGHTHS = " ▏▎▍▌▋▊▉"
_FRAME = 4  # columns that the border and its padding take


@dataclass
class _Section:
    """A part of the box, under a title in its border."""

    title: Content
    lines: list[Content] = field(default_factory=list)


def xray_box(case: Case, columns: list[Column], entry: Entry, width: int, *, rule: str, hint: str) -> list[Content]:
    """The box for a call or a field. `rule` is one that its row had no room for, and `hint` names a key for a fix."""
    if entry.call is None:
        return []
    width = max(2 * _FRAME, min(width, _MAX_WIDTH))
    choices: dict[tuple[str, str, str], tuple[ForcedChoice, list[str]]] = {}
    quiet: dict[str | None, list[str]] = {}  # the lanes that show no forced token here, by why they cannot
    for lane, column in enumerate(columns):
        if entry.call.lanes[lane] is None:
            continue
        if choice := _choice_behind(case, column.result, lane, entry.call, entry.row):
            key = (choice.before[-_CHARACTERS_BEFORE:], choice.wanted, choice.got)
            choices.setdefault(key, (choice, []))[1].append(column.name)
        elif column.result.masked or (column.result.masked is None and column.result.label != "loose"):
            quiet.setdefault(why_no_xray(column.result), []).append(column.name)

    sections = [_choice_section(choice, names, entry.rule, width) for choice, names in choices.values()]
    sections = sections or [_Section(plain("X-ray", "bold"))]
    notes = sections[-1].lines
    notes += _whole_findings(columns, entry)
    for why, names in quiet.items():
        lanes = _in_a_sentence(names)
        note = f"X-ray is n/a in {lanes}, because {why}." if why else f"No forced token is tied to this in {lanes}."
        notes.append(plain(note, MUTED))
    if not (choices or quiet):
        notes.append(plain("There is no X-ray, because this call was written without a mask.", MUTED))
    if rule:
        notes.append(plain(f"The schema: {rule}", MUTED))
    return _framed(sections, width, clickable(plain(hint, f"bold {ACCENT}"), "screen.try_fix"))


def _choice_behind(
    case: Case, result: LaneResult, lane: int, call: AlignedCall, row: Row | None
) -> ForcedChoice | None:
    own = call.lanes[lane]
    assert own
    if row is None:
        # Syntax belongs to no call, so it can be shown under one only where there is no other.
        syntax = syntax_choice(case, result) if len(result.calls) == 1 else None
        return forced_choice(case, result, own.index, None) or syntax
    choice = forced_choice(case, result, own.index, row.path)
    path = row.path
    # A member was lost where the object or the list that holds it was closed.
    while choice is None and path and row.cells[lane].is_absent:
        path = path.rpartition("/")[0]
        outer = forced_choice(case, result, own.index, path)
        if outer and (outer.path or "") == path:
            choice = outer
    return choice


def _whole_findings(columns: list[Column], entry: Entry) -> list[Content]:
    """The messages that the row's cells had only a word for, each once."""
    lanes: dict[tuple[str, str, str], list[str]] = {}
    for column, findings in zip(columns, entry.findings, strict=True):
        for finding in filter(is_abridged, without_repeats(findings)):
            key = (MARKS[finding.severity], finding.message, SEVERITY[finding.severity])
            lanes.setdefault(key, []).append(column.name)
    return [plain(f"{mark} In {_in_a_sentence(names)}, {text}.", style) for (mark, text, style), names in lanes.items()]


def _in_a_sentence(names: list[str]) -> str:
    """Some columns' names as they follow "in", where "before" and "after" alone would not read."""
    return _and_joined([f"the call {name} the fix" if name in ("before", "after") else name for name in names])


def _choice_section(choice: ForcedChoice, names: list[str], rule: str, width: int) -> _Section:
    before = choice.before[-_CHARACTERS_BEFORE:].replace("\n", "↵")
    title = plain(f"X-ray of {within(plain(_and_joined(names)), width // 4).plain}", "bold")
    title += plain(": the token after …", MUTED) + plain(before) if before else plain(": the first token", MUTED)
    wanted = _token(choice.wanted)
    got = _token(choice.got)
    token_width = max(wanted.cell_length, got.cell_length)
    bar_width = _NARROW_BAR_COLUMNS if width < _NARROW else _BAR_COLUMNS

    def line(name: str, token: Content, probability: float | None, style: str) -> Content:
        bar = plain(_bar(probability or 0, bar_width), style)
        gap = " " * (token_width - token.cell_length + 2)
        return Content.assemble(f"{name:<8}", token, gap, bar, f" {_odds(probability):>5}")

    blocker = (choice.rule or "the mask").removesuffix(f", {rule}")  # the row already spells that out
    blocked = plain(f"  ✗ blocked by {blocker}", BAD)
    lines = [
        within(line("wanted", wanted, choice.wanted_probability, BAD) + blocked, width - _FRAME),
        within(line("got", got, choice.got_probability, ACCENT), width - _FRAME),
    ]
    return _Section(title, lines)


def _and_joined(names: list[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _token(text: str) -> Content:
    """A token with its white space made visible."""
    visible = text.replace(" ", "␣").replace("\n", "↵").replace("\t", "→") or "∅"
    return within(plain(visible, "bold"), _MAX_TOKEN_COLUMNS)


def _bar(probability: float, width: int) -> str:
    whole, eighths = divmod(max(1, round(min(probability, 1) * width * 8)), 8)
    return ("█" * whole + _EIGHTHS[eighths].strip()).ljust(width)


def _odds(probability: float | None) -> str:
    if probability is None:
        return "n/a"
    if probability < 0.001:
        return "<0.1%"
    return ">99%" if 0.999 < probability < 1 else f"{probability:.1%}".replace("100.0", "100")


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
