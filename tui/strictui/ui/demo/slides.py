"""What the demo's slides share, and those that ask the model nothing: the definitions, a step's rule, and the recap."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from strictui.demo import captions
from strictui.demo.captions import Definition, recap
from strictui.demo.reveal import differences, field_rules, tools_to_show
from strictui.demo.script import Played, Script
from strictui.model.case import Case
from strictui.model.tools import Tool
from strictui.report.words import Line, harm_text
from strictui.ui import sizes
from strictui.ui.demo.large_type import LargeType, StyledPiece, words
from strictui.ui.text import ACCENT, MUTED, TONE, lines, painted, plain, within
from strictui.util.text import count, one_line

if TYPE_CHECKING:
    from strictui.session.server import Server

_SPEAKERS = {"user": "You", "tool": "Tool", "assistant": "Model", "system": "System"}
_LONGEST_REQUEST = 600  # characters

_MAX_TOOLS_SHOWN = 8
_STEPS_IN_VIEW = 7  # of the recap's list, in a small window
_LONGEST_NAME = 30  # characters
_LONGEST_PAIRS = 80


def _speaker(case: Case) -> str:
    """Who sent a case's last message, and how much came before it."""
    earlier = case.messages[:-1]
    last = case.last_message
    name = _SPEAKERS.get(last.role, one_line(last.role, 20))
    history = sum(message.role != "system" for message in earlier)
    return f"{name}, after {count(history, 'earlier message')}" if history else name


def _request_text(case: Case) -> str:
    return one_line(case.last_message.text, _LONGEST_REQUEST) or "(no text)"


def request_line(case: Case) -> Static:
    line = plain(f"{_speaker(case)}  ", f"bold {ACCENT}") + plain(_request_text(case), "bold")
    return Static(line, classes="request")


def caption(summary: Line, *more: str) -> Static:
    """The sentence at the foot of a slide. One that passes no verdict has no mark."""
    shown = [painted(Line(summary.text) if summary.tone == "unknown" else summary, "bold")]
    shown += [plain(text, MUTED) for text in more if text]
    return Static(lines(shown), classes="caption")


class Card(Vertical):
    """A word or a figure in large type, over what it means."""

    def __init__(self, word: str, meaning: str, style: str, neighbours: Iterable[str] = ()) -> None:
        peers = [[StyledPiece(each)] for each in neighbours]
        super().__init__(LargeType([StyledPiece(word, style)], peers=peers), Static(plain(meaning)))


def _defined(definition: Definition) -> Static:
    return Static(plain(f"{definition.word}  ", f"bold {ACCENT}") + plain(definition.meaning), classes="definition")


def _box(content: Content, title: str) -> VerticalScroll:
    box = VerticalScroll(Static(content), classes="box", can_focus=False)
    box.border_title = plain(title, "bold")
    return box


class OpeningSlide(Vertical):
    """Defines the mask, the two lanes and the X-ray."""

    def __init__(self, server: Server, steps: int) -> None:
        super().__init__()
        self._server = server
        self._steps = steps

    def compose(self) -> ComposeResult:
        yield LargeType(words("Valid, but is it right?"), classes="title")
        yield _defined(captions.MASK)
        lanes = (captions.LOOSE, captions.STRICT)
        yield Horizontal(*(Card(lane.word, lane.meaning, ACCENT, [each.word for each in lanes]) for lane in lanes))
        yield _defined(captions.XRAY)
        model = one_line(self._server.model.rpartition("/")[2])
        live = f"{model} answers {count(self._steps, 'request')}, live. Press space to begin."
        yield caption(Line(live), captions.limits_of(self._server))


class RuleSlide(Vertical):
    """A step before it is played: the request, and what the schema allows."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        self._case = case

    def compose(self) -> ComposeResult:
        case = self._case
        yield Static(plain(_speaker(case), f"bold {ACCENT}"), classes="request")
        yield LargeType(words(_request_text(case)))
        tools = tools_to_show(case)
        yield _box(_rules_text(tools), "What the schema allows")
        if case.caption:
            watch = caption(Line(one_line(case.caption, 400)))
            watch.border_title = "What to watch for"
            yield watch


def _rules_text(tools: list[Tool]) -> Content:
    if not tools:
        return plain("This request offers no tool, so there is no schema.", MUTED)
    shown = []
    for tool in tools[:_MAX_TOOLS_SHOWN]:
        shown.append(plain(one_line(tool.name), f"bold {ACCENT}"))
        rules = field_rules(tool)
        names = [plain(one_line(rule.name, _LONGEST_NAME)) for rule in rules]
        width = max((name.cell_length for name in names), default=0) + 3
        for name, rule in zip(names, rules, strict=True):
            required = plain("  required" if rule.required else "", MUTED)
            shown.append(
                Content.assemble("  ", name.pad_right(width - name.cell_length), plain(rule.rule, "bold"), required)
            )
    if others := tools[_MAX_TOOLS_SHOWN:]:
        shown.append(plain(f"And {count(len(others), 'other tool')}.", MUTED))
    return lines(shown)


class TypedSlide(Vertical):
    """Defines the cure, and lists the steps that call for it."""

    def __init__(self, script: Script) -> None:
        super().__init__()
        self._script = script

    def compose(self) -> ComposeResult:
        script = self._script
        yield Card(captions.TYPED.word, captions.TYPED.meaning, ACCENT)
        bent = {number: played for number, played in script.played_steps.items() if played.is_bent}
        if bent:
            rows = [_step_row(number, played, None, self.app.size.width) for number, played in bent.items()]
            yield _box(lines(rows), "What strict bent")
        yield caption(captions.caption_of_typed(list(script.played_steps.values()), script.typed_obstacle))


class RecapSlide(Vertical):
    """The figures, a line for each step, and the mask's cost."""

    def __init__(self, script: Script) -> None:
        super().__init__()
        self._script = script

    def compose(self) -> ComposeResult:
        steps = self._script.played_steps
        cures = {cure.number: cure.played for cure in self._script.cures if cure.played}
        told = recap(list(steps.values()), list(cures.values()), self._script.typed_obstacle)
        values = [figure.value for figure in told.figures[:-1]]  # the last, the mask's, has a wider card
        yield Horizontal(*(Card(each.value, each.label, TONE[each.tone], values) for each in told.figures))
        numbers = list(steps)
        if len(numbers) > _STEPS_IN_VIEW:
            numbers.sort(key=lambda number: not steps[number].is_bent)
        rows = [_step_row(number, steps[number], cures.get(number), self.app.size.width) for number in numbers]
        yield _box(lines(rows), "What strict did")
        yield Static(lines(map(plain, told.sentences)), classes="caption")


def _step_row(number: int, played: Played, cure: Played | None, window_width: int) -> Content:
    """A step in one line: what strict did, and what typed came to if it was asked."""
    summary = captions.caption_after(played)
    text = summary.text
    if played.is_bent:
        text = ", ".join(str(each) for each in differences(played))
        if len(text) > _LONGEST_PAIRS:  # cut short, two long values would look the same
            text = ", ".join(harm_text(harm) for harm in played.strict.harms)
    start = plain(f"{number:>2} {summary.mark} ", TONE[summary.tone])
    end = Content()
    if cure and cure.conclusion:
        verdict = captions.cure_verdict(cure.conclusion)
        end = plain(f"  typed: {verdict}", f"bold {TONE[captions.CURE_TONES[verdict]]}")
    margins = 13 if window_width >= sizes.WIDE else 9  # the paddings, the box's border and its scroll bar
    room = window_width - margins - start.cell_length - end.cell_length
    return start + within(plain(one_line(text, 400), "bold" if played.is_bent else ""), room) + end
