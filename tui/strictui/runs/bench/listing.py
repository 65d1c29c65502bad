"""The list of a run's cases: a small row for each, and the filter that chooses among them."""

from collections.abc import Collection

from strictui.model.result import Word
from strictui.runs.bench.derived import CaseSummary, case_summaries
from strictui.runs.store.runs import BenchRun, RunStore
from strictui.util.records import Record
from strictui.util.text import shorten

MAX_PROMPT_LENGTH = 160


class ListedResult(Record, frozen=True):
    """The little that the list of cases shows of one result."""

    word: Word
    doubted: bool  # whether any of its values is


class CaseRow(Record, frozen=True):
    """One case in the list of a run's cases."""

    position: int  # from 0
    prompt: str  # on one line, and cut to MAX_PROMPT_LENGTH
    verdicts: dict[str, ListedResult]  # of each lane that has answered

    @property
    def number(self) -> int:
        """Its position as people see it."""
        return self.position + 1


class CaseListing(Record, frozen=True):
    """The first of the cases that match a filter."""

    rows: list[CaseRow]
    found: int  # how many match in all


def listed_cases(
    store: RunStore, run: BenchRun, *, numbers: Collection[int] | None, typed: str, limit: int
) -> CaseListing:
    """The first `limit` of the cases that match the filter `typed`. With `numbers`, only those cases are looked at.

    A case matches any one of the filter's numbers, and each of its other terms as the start of a word.
    """
    terms = typed.casefold().replace(",", " ").replace("#", " ").split()
    typed_numbers = {term for term in terms if term.isdecimal()}
    prefixes = [term for term in terms if not term.isdecimal()]
    kept = None if numbers is None else set(numbers)
    rows = []
    found = 0
    for summary in case_summaries(store, run):
        if kept is not None and summary.number not in kept:
            continue
        if typed_numbers and str(summary.number) not in typed_numbers:
            continue
        if prefixes and not _has_words(summary, prefixes):
            continue
        found += 1
        if found <= limit:
            rows.append(_row(summary))
    return CaseListing(rows, found)


def _has_words(summary: CaseSummary, prefixes: list[str]) -> bool:
    searchable = f" {shorten(summary.prompt, MAX_PROMPT_LENGTH)} {summary.keywords}".casefold()
    return all(f" {prefix}" in searchable for prefix in prefixes)


def _row(summary: CaseSummary) -> CaseRow:
    verdicts = {lane: ListedResult(each.word, each.doubted) for lane, each in summary.results.items()}
    return CaseRow(summary.position, shorten(summary.prompt, MAX_PROMPT_LENGTH), verdicts)
