"""A file of cases to run. It is read twice, a line at a time: once to check it, and once to send it."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from strictui.model.case import Case, read_cases
from strictui.runs.bench import bfcl
from strictui.util.errors import InputError
from strictui.util.paths import SHIPPED_NAME, SUITE


@dataclass(frozen=True)
class Suite:
    name: str
    source: str  # as `bench` takes it
    path: Path
    digest: str
    size: int
    recorded: bool

    def cases(self, limit: int) -> Iterator[tuple[int, Case]]:
        return enumerate(islice(read_cases(self.path), limit))


def open_suite(source: str) -> Suite:
    if source.startswith("bfcl:"):
        path, name = bfcl.category_file(source.removeprefix("bfcl:")), source.replace(":", "-")
    elif source == SHIPPED_NAME and not os.path.exists(source):
        path, name = SUITE, source
    else:
        path = Path(os.path.expanduser(source))
        name, source = path.stem, str(path.absolute())
        if not path.is_file():
            raise InputError(f"{path}: no such file. Give a file of chat requests, {SHIPPED_NAME}, or bfcl:CATEGORY.")
    # Of the cases, not the bytes: saving a suite with other line ends does not change it.
    digest, size, recorded = hashlib.sha256(), 0, False
    for case in read_cases(path):
        digest.update(json.dumps([case.request, case.meta]).encode())
        size, recorded = size + 1, recorded or "recorded" in case.meta
    return Suite(name, source, path, digest.hexdigest(), size, recorded)
