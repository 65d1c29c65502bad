"""The lists of cases that a run's answer leads to, and text that opens one when it is clicked."""

from dataclasses import dataclass

from rich.style import Style
from rich.text import Text

from strictui.runs.bench.case_groups import CaseGroup, Counted, effect_groups, outcome_groups
from strictui.runs.bench.scores import RunScores
from strictui.runs.bench.tool_rows import ToolRow
from strictui.ui.text import ACCENT, BAD, GOOD, WARN
from strictui.util.text import count, one_line

COLOURS: dict[Counted, str] = {
    "harmed": WARN,
    "helped": GOOD,
    "right": GOOD,
    "refused": ACCENT,
    "silently_wrong": BAD,
    "declined": WARN,
    "error": BAD,
}
_MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class CaseLink:
    """Some cases: those behind a count, or a tool's worst. No two of one tool, or of none, share a title."""

    tool: str | None
    title: str
    numbers: list[int]
    colour: str = ""

    @staticmethod
    def of(group: CaseGroup) -> "CaseLink":
        return CaseLink(group.tool, group.title, group.numbers, COLOURS.get(group.counted, ""))

    def text(self, words: str) -> Text:
        """Words that open these cases when they are clicked. With no case they are plain."""
        text = Text(words)
        if self.numbers:
            text.stylize(self.colour)
            text.stylize(Style(underline=True, meta={"@click": f"screen.follow_link({self.tool!r}, {self.title!r})"}))
        return text


def count_link(group: CaseGroup) -> Text:
    return CaseLink.of(group).text(group.text)


def masked_lanes(scores: RunScores) -> list[str]:
    """The lanes whose effects were judged, with strict and then typed first."""
    return sorted(scores.effects, key=lambda lane: (lane != "strict", lane != "typed"))


def tool_groups(row: ToolRow, lane: str) -> list[CaseGroup]:
    return effect_groups(lane, row.advice.lanes.get(lane), row.name)


def worst_case(row: ToolRow) -> CaseLink:
    worst = row.advice.worst
    return CaseLink(
        row.name, f"The worst case of {one_line(row.name, _MAX_NAME_LENGTH)}", [worst.case] if worst else []
    )


def worst_in_typed(row: ToolRow) -> CaseLink:
    worst = row.advice.lanes["typed"].worst if row.worst_in_typed else None
    title = f"The worst case of {one_line(row.name, _MAX_NAME_LENGTH)} in typed"
    return CaseLink(row.name, title, [worst.case] if worst else [])


def given_up(row: ToolRow) -> CaseLink:
    numbers = row.advice.typed_gives_up
    title = f"{count(len(numbers), 'case')} of {one_line(row.name, _MAX_NAME_LENGTH)} that only strict helped"
    return CaseLink(row.name, title, numbers)


def links_of(scores: RunScores, tool: str | None) -> list[CaseLink]:
    """Those of a tool, and then those of the lanes' outcomes. One with no case is left out."""
    links = []
    if tool is not None and tool in scores.advice:
        row = ToolRow(tool, scores.advice[tool])
        links += [CaseLink.of(group) for lane in masked_lanes(scores) for group in tool_groups(row, lane)]
        links += [worst_case(row), worst_in_typed(row), given_up(row)]
    links += [CaseLink.of(group) for lane in scores.lanes for group in outcome_groups(scores, lane)]
    return [link for link in links if link.numbers]
