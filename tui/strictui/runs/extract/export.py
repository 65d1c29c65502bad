"""Extracted records in other formats: the confirmed ones, unless more are asked for."""

from collections.abc import Container, Iterator
from itertools import chain

from strictui.runs.extract.records import Record
from strictui.runs.extract.report import extraction_sections
from strictui.runs.store.runs import Run, encode
from strictui.util import tables
from strictui.util.errors import InputError
from strictui.util.jsondata import Json, dumps, is_number
from strictui.util.tables import Section


def _rows(records: list[Record], states: Container[str]) -> Iterator[Json]:
    for record in records:
        whole = record.to_json()
        candidates: list[Json] = whole["candidates"] or [{"values": {}, "decision": None}]
        for index, candidate in enumerate(candidates):
            if (state := candidate["decision"] or record.task.state) in states:
                yield {"id": whole["id"], "task": whole["task"], "candidate": index, "state": state} | candidate


def export_records(run: Run, records: list[Record], form: str, states: Container[str]) -> Iterator[str]:
    if form == "k2vv":
        raise InputError("K2VV's format is for tool calls. Export an extraction as jsonl, csv, md or html.")
    if form == "jsonl":
        return (encode(row) + "\n" for row in _rows(records, states))
    names = records[0].form.fields if records else []
    headings = ["id", "candidate", "state", *names]
    table = [
        [row["id"], row["candidate"], row["state"], *(_cell(row["values"].get(name)) for name in names)]
        for row in _rows(records, states)
    ]
    if form == "csv":
        return chain([tables.csv_line(headings)], map(tables.csv_line, table))
    sections = [
        Section("Records", headings, [list(map(str, row)) for row in table]),
        *extraction_sections(run, records),
    ]
    title = f"strictui extraction {run.name}"
    return (
        tables.markdown(title, sections)
        if form == "md"
        else tables.html_page(title, map(tables.html_section, sections))
    )


def _cell(value: object) -> object:
    return "" if value is None else value if isinstance(value, str) or is_number(value) else dumps(value)
