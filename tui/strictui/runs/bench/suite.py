"""A file of cases to run. It is read twice, a line at a time: once to check it, and once to send it."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

from msgspec import UNSET, structs

from strictui.api.bfcl_lines import is_bfcl_line
from strictui.api.cases import placed_cases, read_cases
from strictui.model.case import Case
from strictui.model.tools import unusable_note
from strictui.runs.bench import bfcl
from strictui.runs.bench.sample import sampled_positions
from strictui.runs.setup import SuiteInfo
from strictui.util.documents import read_entries
from strictui.util.errors import InputError
from strictui.util.paths import SAMPLE_NAME, SHIPPED_NAME, SUITE
from strictui.util.text import count

Item = TypeVar("Item")
_MAX_NOTES = 20


@dataclass(frozen=True)
class Suite:
    """A file in which every line has been checked to be a case."""

    info: SuiteInfo
    path: Path
    size: int
    is_recording: bool  # whether the tap wrote any of its cases
    is_trial: bool  # whether a trial made every one of them
    is_bfcl_file: bool = False  # whether it is one of BFCL's own files
    notes: Sequence[str] = ()  # what the user should know of how it was read
    sample: frozenset[int] | None = None  # the positions in its file of the only cases that it has

    @property
    def is_shipped(self) -> bool:
        """Whether strictui wrote its requests, and so chose their token limits."""
        source = self.info.source
        return self.is_bfcl_file or source in (SHIPPED_NAME, SAMPLE_NAME) or source.startswith("bfcl:")

    def with_untried(self, untried: dict[str, str]) -> "Suite":
        """A copy that names the tools for which a trial could make no case, which its file does not hold."""
        return replace(self, info=structs.replace(self.info, untried=untried or UNSET))

    def cases(self, limit: int) -> Iterator[tuple[int, Case]]:
        """The first cases, each with its position."""
        cases = islice(_within(self.sample, read_cases(self.path)), limit)
        return enumerate(map(bfcl.marked_if_unsatisfiable, cases) if self.is_bfcl_file else cases)

    def count(self, limit: int | None) -> int:
        return min(self.size, limit or self.size)


def open_suite(source: str) -> Suite:
    """`source` is a file, the name of the shipped suite or of its sample, or bfcl:CATEGORY."""
    if source.startswith("bfcl:"):
        return _read(bfcl.category_file(source.removeprefix("bfcl:")), source.replace(":", "-"), source)
    if source == SAMPLE_NAME:
        sample = sampled_positions(case.written_settings["kind"] for case in read_cases(SUITE))
        return _read(SUITE, source.replace(":", "-"), source, sample)
    if source == SHIPPED_NAME and not os.path.exists(source):
        return _read(SUITE, source, source)
    path = Path(os.path.expanduser(source))
    if not path.is_file():
        raise InputError(f"{path}: no such file. Give a file of chat requests, {SHIPPED_NAME}, or bfcl:CATEGORY.")
    return _read(path, path.stem, str(path.absolute()))


def _within(sample: frozenset[int] | None, items: Iterable[Item]) -> Iterator[Item]:
    return (item for position, item in enumerate(items) if sample is None or position in sample)


def _read(path: Path, name: str, source: str, sample: frozenset[int] | None = None) -> Suite:
    # Of the cases, not the bytes: saving a suite with other line ends does not change it.
    # Stored runs resume only while it is computed exactly so.
    digest = hashlib.sha256()
    size = 0
    is_recording = False
    is_trial = True
    has_labels = False
    unusable: dict[str, str] = {}  # a note for each such tool, by its name
    for place, case in _within(sample, placed_cases(read_entries(path), path)):
        has_labels = has_labels or case.settings.expected is not None
        for tool in case.withheld_tools:
            unusable.setdefault(tool.name, unusable_note(tool, place))
        digest.update(json.dumps([case.request, case.written_settings]).encode())
        size += 1
        is_recording = is_recording or case.is_recorded
        is_trial = is_trial and case.settings.schema_trial is not None
    notes = list(unusable.values())[:_MAX_NOTES]
    if len(unusable) > _MAX_NOTES:
        notes.append(f"{path}: {count(len(unusable) - _MAX_NOTES, 'other tool')} cannot be used either.")
    is_bfcl_file = is_bfcl_line(next(read_entries(path))[1])
    if is_bfcl_file and not has_labels:
        notes.append(f"{path}: it has no expected calls, because there is no possible_answer/{path.name} beside it.")
    info = SuiteInfo(name, source, digest.hexdigest())
    return Suite(info, path, size, is_recording, is_trial, is_bfcl_file, notes, sample)
