"""A stored run in other formats, a piece at a time."""

from collections.abc import Iterator

from strictui.checks.changes import compare_with_first
from strictui.model.result import LaneResult
from strictui.runs.bench import k2vv
from strictui.runs.bench.charts import charts
from strictui.runs.bench.counts import is_right
from strictui.runs.bench.report import run_sections
from strictui.runs.store.runs import Run, RunStore, StoredCase, encode
from strictui.util import tables
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, label
from strictui.util.tables import Section
from strictui.util.text import one_line

_COLUMNS = ("case", "lane", "prompt", "outcome", "right", "calls", "text", "findings", "changes", "error")
_FIGURES = ("requests", "prompt_tokens", "completion_tokens", "duration_ms", "mask_ms")


def compared_cases(store: RunStore, run: Run) -> Iterator[StoredCase]:
    for stored in store.cases(run):
        compared(stored, run)
        yield stored


def compared(stored: StoredCase, run: Run) -> list[LaneResult]:
    """A case's results in the run's order, with their changes, which are not stored."""
    results = [stored.results[lane] for lane in run.setup["lanes"] if lane in stored.results]
    if run.setup["lanes"][0] in stored.results:
        compare_with_first(results)
    return results


def chosen_lanes(run: Run, lane: str | None, form: str) -> list[str]:
    lanes: list[str] = run.setup["lanes"]
    if lane and lane not in lanes:
        raise InputError(f"{run.name} has no {lane} lane. It has {', '.join(lanes)}.")
    if form == "k2vv" and not lane and len(lanes) > 1:
        raise InputError(f"A K2VV file holds one lane. Choose one of {', '.join(lanes)} with --lane.")
    return [lane] if lane else lanes


def export_lines(store: RunStore, run: Run, form: str, lanes: list[str]) -> Iterator[str]:
    """As k2vv, jsonl or csv."""
    if form == "csv":
        yield tables.csv_line(_COLUMNS + _FIGURES)
    for stored, result in _results(store, run, lanes):
        if form == "k2vv":
            yield encode(k2vv.result_line(stored, result.lane)) + "\n"
        elif form == "jsonl":
            head = {"case": stored.position + 1, "request": stored.case.to_json()}
            yield encode(head | result.to_json(with_exchanges=True)) + "\n"
        else:
            figures = [
                len(result.attempts),
                *result.usage.values(),
                round(result.duration_ms),
                (result.mask or {}).get("total_ms"),
            ]
            yield tables.csv_line([*_cells(stored, result), *figures])


def export_report(store: RunStore, run: Run, form: str, lanes: list[str], report: Json) -> Iterator[str]:
    """As md or html. The scores cover every lane, and the cases the chosen ones."""
    title, sections = f"strictui run {run.name}", run_sections(report)
    if form == "md":
        rows = [
            [one_line("" if c is None else str(c), 300) for c in _cells(*each)] for each in _results(store, run, lanes)
        ]
        return tables.markdown(title, [*sections, Section("Cases", list(_COLUMNS), rows)])

    def body() -> Iterator[str]:
        yield tables.html_section(sections[0])
        yield charts(report["lanes"])
        yield from map(tables.html_section, sections[1:])
        yield "<h2>Cases</h2>\n"
        for stored in compared_cases(store, run):
            yield _html_case(stored, [stored.results[lane] for lane in lanes if lane in stored.results])

    return tables.html_page(title, body())


def _results(store: RunStore, run: Run, lanes: list[str]) -> Iterator[tuple[StoredCase, LaneResult]]:
    return ((each, each.results[lane]) for each in compared_cases(store, run) for lane in lanes if lane in each.results)


def _cells(stored: StoredCase, result: LaneResult) -> list[object]:
    return [
        *(stored.position + 1, result.lane, stored.case.prompt, result.outcome, is_right(stored.case, result)),
        "\n".join(f"{call.name} {call.arguments}" for call in result.calls),
        result.text,
        "\n".join(f"{f.code} {label(f.path)}: {f.message}" for f in result.findings),
        "\n".join(map(str, result.changes or [])),
        result.error,
    ]


def _html_case(stored: StoredCase, results: list[LaneResult]) -> str:
    verdicts = " · ".join(f"{result.lane} {result.verdict}" for result in results)
    summary = f"{stored.position + 1}. {one_line(stored.case.prompt, 80)} ({verdicts})"
    blocks = [
        "\n".join(filter(None, [f"{r.lane}: {r.verdict}", *map(str, filter(None, _cells(stored, r)[5:]))]))
        for r in results
    ]
    shown = "".join(f"<pre>{tables.escaped(text)}</pre>" for text in [stored.case.prompt, *blocks])
    return f"<details><summary>{tables.escaped(summary)}</summary>{shown}</details>\n"
