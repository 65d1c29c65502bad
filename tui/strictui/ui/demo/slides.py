"""What the demo's slides share, and those that ask the model nothing: the definitions, a step's rule, and the cost."""

from collections.abc import Iterable

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from strictui.demo import captions
from strictui.demo.captions import Definition
from strictui.demo.cost import cost_figures
from strictui.demo.reveal import field_rules, tools_to_show
from strictui.demo.story import Story
from strictui.model.case import Case
from strictui.model.tools import Tool
from strictui.report.terminal import Painter
from strictui.report.words import Line
from strictui.ui.demo.large_type import LargeType, StyledPiece, words
from strictui.ui.text import ACCENT, MUTED, TONE, lines, painted, plain
from strictui.util.text import count, one_line

_SPEAKERS = {"user": "You", "tool": "Tool", "assistant": "Model", "system": "System"}
_LONGEST_REQUEST = 600  # characters

_MAX_TOOLS_SHOWN = 8
_STEPS_IN_VIEW = 3  # of the table, in a small window
_BESIDE_REQUEST = 51  # columns of a window that the verdicts and their box usually need
_REQUEST_WIDTHS = (12, 70)  # the least and the most
_LONGEST_NAME = 30  # characters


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


def caption(said: Line, hint: str = "") -> Static:
    """The words at the foot of a slide, and then any hint of a key. Those that pass no verdict have no mark."""
    shown = painted(Line(said.text) if said.tone == "unknown" else said, "bold")
    return Static(lines([shown, plain(hint, MUTED)]) if hint else shown, classes="caption")


class Card(Vertical):
    """A word or a figure in large type, over what it means."""

    def __init__(self, word: str, meaning: str, style: str, neighbours: Iterable[str] = ()) -> None:
        peers = [[StyledPiece(each)] for each in neighbours]
        super().__init__(LargeType([StyledPiece(word, style)], peers=peers), Static(plain(meaning)))


def _defined(definition: Definition) -> Static:
    return Static(plain(f"{definition.word}  ", f"bold {ACCENT}") + plain(definition.meaning), classes="definition")


def _box(content: RenderableType | Content, title: str) -> VerticalScroll:
    box = VerticalScroll(Static(content), classes="box", can_focus=False)
    box.border_title = plain(title, "bold")
    return box


def opening_slide(said: Line) -> ComposeResult:
    """Defines the mask, the two lanes and the X-ray."""
    yield LargeType(words(captions.QUESTION), classes="title")
    yield _defined(captions.MASK)
    lanes = (captions.LOOSE, captions.STRICT)
    yield Horizontal(*(Card(lane.word, lane.meaning, ACCENT, [each.word for each in lanes]) for lane in lanes))
    yield _defined(captions.XRAY)
    yield caption(said, "Press space to begin.")


def rule_slide(case: Case, said: Line) -> ComposeResult:
    """A step before it is played: the request, and what the schema allows."""
    yield Static(plain(_speaker(case), f"bold {ACCENT}"), classes="request")
    yield LargeType(words(_request_text(case)))
    yield _box(_rules_text(tools_to_show(case)), "What the schema allows")
    if said.text:
        watch = caption(said)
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


def guard_slide(story: Story, said: Line, width: int) -> ComposeResult:
    """Defines the cure, over the outcomes that call for it."""
    yield Card(captions.GUARDED.word, captions.GUARDED.meaning, ACCENT)
    yield _outcomes(story, width, with_guarded=False)
    yield caption(said)


def cost_slide(story: Story, said: Line, width: int) -> ComposeResult:
    """The figures, and the outcomes that they bought."""
    figures = cost_figures(story)
    values = [figure.value for figure in figures]
    yield Horizontal(*(Card(each.value, each.label, TONE[each.tone], values) for each in figures))
    yield _outcomes(story, width, with_guarded=True)
    yield Static(plain(said.text), classes="caption")


def _outcomes(story: Story, width: int, *, with_guarded: bool) -> VerticalScroll:
    scroll_bar = 2 if len(story.steps) > _STEPS_IN_VIEW else 0
    longest = min(max(width - _BESIDE_REQUEST - scroll_bar, _REQUEST_WIDTHS[0]), _REQUEST_WIDTHS[1])
    table = captions.outcomes(story, longest, with_guarded=with_guarded)
    return _box(Painter(TONE).block(table), "What your agent gets")
