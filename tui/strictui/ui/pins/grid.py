"""The pins side by side, as lines of text: a column for each set-up, rows of totals, and then a row for each prompt."""

import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from rich.cells import cell_len
from textual.content import Content

from strictui.checks.turn.judged_lane import Effect
from strictui.model.case import Case
from strictui.report.words import verdict
from strictui.runs.pins.board import PinBoard
from strictui.runs.pins.contrast import differs, gigabytes, headings, rate_text
from strictui.runs.pins.pin import Pin
from strictui.ui.text import ACCENT, GOOD, MUTED, TONE, WARN, chopped, clickable, lines, plain, within
from strictui.util.text import duration, one_line

_NARROWEST_LABEL = 16  # cells
_WIDEST_LABEL = 70
_NARROWEST_LANE = 8  # each with the gap that follows it
_WORDY_LANE = 12  # which has room for a verdict's words
_ROOMY_LABEL = 30
# The width of a lane, and the least that the labels must then get. The first that fits is taken.
_LAYOUTS = ((14, _ROOMY_LABEL), (_WORDY_LANE, _NARROWEST_LABEL), (10, 18), (9, 18))
_NARROWEST_COLUMN = 16
_ROOMY_COLUMN = 28  # which a heading gets, where the window has the room
_RULE = plain("│", "$foreground 35%")


@dataclass(frozen=True)
class Figure:
    """One row of totals. It has a value for each lane of a column, or else one for the whole column."""

    label: str
    meaning: str
    of_lane: Callable[[Pin, str], Content] | None = None
    of_pin: Callable[[Pin], Content] | None = None


def _figure(text: str) -> Content:
    return plain(text, MUTED if text.startswith("n/a") else "")


def _share(part: int, whole: int, style: str = "") -> Content:
    return plain(f"{part}/{whole}", style if part else "") if whole else _figure("n/a")


def _valid(pin: Pin, lane: str) -> Content:
    totals = pin.totals.lane(lane)
    return _share(totals.valid, totals.sent)


def _warned(pin: Pin, lane: str) -> Content:
    totals = pin.totals.lane(lane)
    return _share(totals.warned, totals.sent, WARN)


def _with_effect(effect: Effect, style: str, pin: Pin, lane: str) -> Content:
    totals = pin.totals.lane(lane)
    return Content() if lane == "loose" else _share(totals.effects[effect], totals.compared, style)


def _mask_cost(pin: Pin, lane: str) -> Content:
    totals = pin.totals.lane(lane)
    if totals.unmasked and totals.unmasked == totals.answered:
        return plain("no mask", MUTED)
    return _figure(duration(totals.mask.ms_per_token))


def _memory(pin: Pin) -> Content:
    memory = pin.origin.memory
    if memory.ram is not None:
        return plain(f"{gigabytes(memory.ram)} of RAM")
    return _figure("n/a: on the CPU" if pin.origin.setup.gpus == [] else gigabytes(memory.vram))


FIGURES = (
    Figure(
        "Valid",
        "Turns whose calls all fit their schemas. A valid call may still hold a wrong value.",
        _valid,
    ),
    Figure(
        "With warnings",
        "Turns with a value to check, such as one that was forced or is not in the conversation.",
        _warned,
    ),
    Figure(
        "Changed",
        "Turns in which the mask bent, cut or dropped something, out of those in which its effect is known.",
        partial(_with_effect, "harmed", WARN),
    ),
    Figure(
        "Repaired",
        "Turns that the mask made valid and left unchanged, out of those in which its effect is known.",
        partial(_with_effect, "helped", GOOD),
    ),
    Figure(
        "Tokens a second",
        "The median from request to end, without grammar compile time. A prompt that the server has cached is faster.",
        lambda pin, lane: _figure(rate_text(pin.speed(lane).tokens_per_second)),
    ),
    Figure(
        "First token",
        "The median wait for a reply's first text, without grammar compile time. A cached prompt shortens it.",
        lambda pin, lane: _figure(duration(pin.speed(lane).first_token_ms)),
    ),
    Figure(
        "Mask per token",
        "The time to fill, apply and advance the mask, for each token. It needs the probe.",
        _mask_cost,
    ),
    Figure(
        "VRAM",
        "The GPU memory of the server alone. vLLM fills its share with cache, so a smaller model may take as much.",
        of_pin=_memory,
    ),
)


@dataclass(frozen=True)
class PinColumn:
    """A pin or the replay, as it is shown."""

    index: int
    pin: Pin
    name: str  # its number, or "now"
    phrases: list[str]  # what tells its set-up from the others
    lanes: list[str]


def columns_of(board: PinBoard) -> list[PinColumn]:
    pins = board.columns
    if not pins:
        return []
    every_lane = list(dict.fromkeys(result.label for turn in board.prompts.values() for result in turn.results))
    columns = []
    for index, (pin, phrases) in enumerate(zip(pins, headings([pin.origin.setup for pin in pins]), strict=True)):
        if not pin.is_replay:
            columns.append(PinColumn(index, pin, str(index + 1), phrases, pin.lanes))
        else:
            columns.append(PinColumn(index, pin, "now", phrases, every_lane))
    return columns


def prompt_label(case: Case) -> str:
    message = case.last_message
    return one_line(f"Tool: {message.text}" if message.role == "tool" else message.text)


def padded(content: Content, width: int) -> Content:
    cut = within(content, width)
    return cut + " " * (width - cut.cell_length)


class Grid:
    """The columns that fit a width: the selected one, the first, and as many of their neighbours as can be."""

    def __init__(self, columns: list[PinColumn], selected: int, width: int, prompts: Iterable[Case]) -> None:
        self._first = columns[0]
        self._selected = selected
        room = width - _NARROWEST_LABEL
        self._shown = _fitting(columns, selected, room)
        self._hidden = len(columns) - len(self._shown)
        fitting = (lane for lane, label in _LAYOUTS if _width(self._shown, lane) + label <= width)
        self._lane_width = next(fitting, _NARROWEST_LANE)
        is_roomy = _width(self._shown, self._lane_width, _ROOMY_COLUMN) + _ROOMY_LABEL <= width
        self._least = _ROOMY_COLUMN if is_roomy else _NARROWEST_COLUMN
        spare = width - _width(self._shown, self._lane_width, self._least)
        longest = max(cell_len(prompt_label(case)) for case in prompts)
        self._label_width = max(_NARROWEST_LABEL, min(_WIDEST_LABEL, spare, longest + 2))

    def header(self, most_rows: int) -> Content:
        """Each column's heading, on at most `most_rows` rows, above the names of its lanes."""
        titles = [self._title_rows(column, most_rows) for column in self._shown]
        rows = []
        for row in range(max(map(len, titles))):
            cells = []
            for column, title in zip(self._shown, titles, strict=True):
                style = f"bold reverse {ACCENT}" if column.index == self._selected else "bold"
                text = padded(plain(title[row] if row < len(title) else ""), self._room(column)).stylize(style)
                cells.append(clickable(text, f"screen.select_column({column.index})"))
            rows.append(self._line(Content(), cells))
        more = plain(f"← → {self._hidden} more" if self._hidden else "", ACCENT)
        lanes = (self._lanes(plain(lane, MUTED) for lane in column.lanes) for column in self._shown)
        return lines([*rows, self._line(more, lanes)])

    def _title_rows(self, column: PinColumn, most_rows: int) -> list[str]:
        room = self._room(column)
        name = f"▸{column.name}" if column.index == self._selected else column.name
        first, *others = column.phrases
        opening = f"{name}: {first}" if column.pin.is_replay else f"{name} {first}"
        rows = [row for phrase in (opening, *others) for row in _wrapped(phrase, room)]
        if len(rows) > most_rows:
            rows[most_rows - 1 :] = [f"{rows[most_rows - 1]} …"]
        return rows

    def figure_row(self, figure: Figure) -> Content:
        cells = []
        for column in self._shown:
            if figure.of_pin:
                cells.append(figure.of_pin(column.pin))
            elif figure.of_lane and column.pin.turns:
                cells.append(self._lanes(figure.of_lane(column.pin, lane) for lane in column.lanes))
            else:
                cells.append(Content())
        return self._line(plain(figure.label, "bold"), cells)

    def prompt_row(self, key: str, case: Case, *, is_asked: bool) -> Content:
        """`is_asked` says that the replay is at this prompt."""
        cells = []
        for column in self._shown:
            if key in column.pin.turns:
                cells.append(self._lanes(self._verdict(column, key, lane) for lane in column.lanes))
            elif is_asked and column.pin.is_replay:
                cells.append(plain("◌ asking…", ACCENT))
            else:
                cells.append(plain("· not asked", MUTED))
        return self._line(plain(prompt_label(case)), cells)

    def _verdict(self, column: PinColumn, key: str, lane: str) -> Content:
        """A lane's verdict, its last word or only its glyph, as fits. It is marked if it differs from pin 1's."""
        judged = column.pin.turns[key].judged.lane(lane)
        if judged is None:
            return plain("·", MUTED)
        result = judged.result
        if result.could_not_run:
            return plain("– not run" if self._lane_width >= _WORDY_LANE else "–", MUTED)
        said = verdict(judged.word, is_doubted=result.doubts > 0)
        first = self._first.pin.turns.get(key)
        is_other = column is not self._first and differs(first.result(lane) if first else None, result)
        mark = plain(" ≠" if is_other else "", f"bold {ACCENT}")
        room = self._lane_width - mark.cell_length if self._lane_width >= _WORDY_LANE else 0
        fitting = (text for text in (str(said), f"{said.mark} {said.text.split()[-1]}") if len(text) < room)
        return plain(next(fitting, said.mark), TONE[said.tone]) + mark

    def _room(self, column: PinColumn) -> int:
        return _width([column], self._lane_width, self._least) - _RULE.cell_length

    def _lanes(self, cells: Iterable[Content]) -> Content:
        return Content(" ").join(padded(cell, self._lane_width - 1) for cell in cells)

    def _line(self, label: Content, cells: Iterable[Content]) -> Content:
        parts = [padded(label, self._label_width)]
        for column, cell in zip(self._shown, cells, strict=True):
            parts += [_RULE, padded(cell, self._room(column))]
        return Content.assemble(*parts)


def _width(columns: list[PinColumn], lane_width: int, least: int = _NARROWEST_COLUMN) -> int:
    return sum(max(least, len(column.lanes) * lane_width) for column in columns)


def _fitting(columns: list[PinColumn], selected: int, room: int) -> list[PinColumn]:
    nearest_first = sorted(columns[1:], key=lambda column: abs(column.index - selected))
    shown = [columns[selected]]
    for column in (columns[0], *nearest_first):
        if column.index != selected and _width([*shown, column], _NARROWEST_LANE) <= room:
            shown.append(column)
    return sorted(shown, key=lambda column: column.index)


def _wrapped(phrase: str, width: int) -> list[str]:
    """A phrase as rows, broken at spaces and hyphens unless it has wide characters."""
    return textwrap.wrap(phrase, width) if cell_len(phrase) == len(phrase) else chopped(phrase, width)
