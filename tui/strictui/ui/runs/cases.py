"""A run's cases as rows, and the filter over them."""

from dataclasses import dataclass

from rich.text import Text

from strictui.model.result import Outcome
from strictui.runs.store.runs import BenchRun, RunStore
from strictui.ui.text import OUTCOME, WARN, cell
from strictui.ui.widgets.table import Table
from strictui.util.text import one_line

MAX_LISTED = 500
COLUMNS_FOR_A_LANE = 24  # with less, each lane gets a mark in place of its verdict


@dataclass(frozen=True)
class CaseRow:
    position: int
    prompt: str
    verdicts: dict[str, tuple[str, Outcome, bool]]  # by lane: the verdict, the outcome, and whether a value is doubted
    words: str  # that the filter looks among

    def matches(self, numbers: set[str], texts: list[str]) -> bool:
        return (not numbers or str(self.position + 1) in numbers) and all(f" {text}" in self.words for text in texts)

    def verdict_cell(self, lane: str, *, brief: bool) -> Text:
        verdict, outcome, doubted = self.verdicts.get(lane, (" ", "no_call", False))
        shape, doubt = (verdict[0], "⚠") if brief else (verdict, " ⚠")
        return Text.assemble((shape, OUTCOME[outcome]), (doubt * doubted, WARN))


def case_rows(store: RunStore, run: BenchRun) -> list[CaseRow]:
    rows = []
    for each in store.cases(run):
        results = each.compared(run.lanes)
        words = {w for r in results for w in (r.outcome, *(c.name for c in r.calls), *(f.code for f in r.findings))}
        words |= {"changed"} if any(result.known_changes for result in results) else set()
        verdicts = {result.label: (result.verdict, result.outcome, bool(result.doubts)) for result in results}
        prompt = one_line(each.case.prompt, 160)
        rows.append(CaseRow(each.position, prompt, verdicts, f" {prompt} {' '.join(words)}".casefold()))
    return rows


def list_cases(table: Table[CaseRow], rows: list[CaseRow], lanes: list[str], typed: str) -> None:
    words = typed.casefold().replace(",", " ").replace("#", " ").split()
    numbers, texts = {w for w in words if w.isdecimal()}, [w for w in words if not w.isdecimal()]
    found = [row for row in rows if row.matches(numbers, texts)]
    brief = len(lanes) * COLUMNS_FOR_A_LANE > table.app.size.width

    def cells(row: CaseRow) -> list[Text]:
        verdicts = [row.verdict_cell(lane, brief=brief) for lane in lanes]
        return [cell(str(row.position + 1), right=True), *verdicts, cell(row.prompt)]

    cut = f" (the first {MAX_LISTED} of {len(found):,})" if len(found) > MAX_LISTED else ""
    prompts = f"Prompt{cut}" if found or not rows else "Nothing matches the filter."
    headings = ["#", *(lane[:3] if brief else lane for lane in lanes), prompts]
    table.fill(headings, [(row, cells(row)) for row in found[:MAX_LISTED]], 0)
