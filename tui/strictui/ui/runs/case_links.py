"""The lists of cases that a run's answer leads to, and text that opens one when it is clicked."""

from dataclasses import dataclass

from rich.style import Style
from rich.text import Text

from strictui.runs.bench.case_groups import CaseGroup, Counted
from strictui.runs.bench.report import BenchReport
from strictui.runs.bench.tool_rows import ToolRow, WorstCase
from strictui.ui.text import BAD, WARN, WORD_STYLES
from strictui.util.text import one_line

COLOURS: dict[Counted, str] = {word: style for word, style in WORD_STYLES.items() if word != "no_call"} | {
    "wrong_by_model": BAD,
    "wrong_by_mask": BAD,
    "declined_possible": WARN,
    "harmed": WARN,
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

    @staticmethod
    def of_worst(row: ToolRow, worst: WorstCase) -> "CaseLink":
        return CaseLink(
            row.name, f"The worst case of {one_line(row.name, _MAX_NAME_LENGTH)} in {worst.lane}", [worst.case]
        )

    def text(self, words: str) -> Text:
        """Words that open these cases when they are clicked. With no case they are plain."""
        text = Text(words)
        if self.numbers:
            text.stylize(self.colour)
            text.stylize(Style(underline=True, meta={"@click": f"screen.follow_link({self.tool!r}, {self.title!r})"}))
        return text


def count_link(group: CaseGroup) -> Text:
    return CaseLink.of(group).text(group.text)


def links_of(report: BenchReport, tool: str | None) -> list[CaseLink]:
    """Those of a tool, and then those of the bars. One with no case is left out."""
    links = []
    if row := next((row for row in report.tools if row.name == tool), None):
        links += [CaseLink.of_worst(row, worst) for worst in row.worst_cases]
        links += map(CaseLink.of, row.all_groups)
    links += [CaseLink.of(group) for bar in report.bars for group in bar.groups]
    return [link for link in links if link.numbers]
