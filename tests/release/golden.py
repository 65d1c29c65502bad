"""The shapes that the releases promised, and the check that today's output still has them.

A shape is a set of pairs, each a path and a type that was found there. In a path, `[]` stands for every member of a
list, and `*` for every member of an object whose keys are data. Besides JSON's types there are `any`, for a value that
is data, and `absent`, for a key that only some members have. The path `exit` has the exit status in place of a type.

Each release has one file in `shapes`, with what it added to the earlier ones. A heading names some outputs, and the
lines under it belong to the shape of each. A line leaves a file only with an upgrade step in the changelog.
"""

import os
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

SHAPES = Path(__file__).parent / "shapes"
INPUTS = Path(__file__).parent / "inputs"
STORED = Path(__file__).parent / "stored"

# The objects whose keys are data, such as the names of tools, lanes, flags or codes.
_KEYED_BY_DATA = re.compile(
    r"/(advice|effects|env|failures|fallbacks|fields|flags|lanes|levels|outcomes|rules|states|tools|unavailable"
    r"|unknown_because|untried|values|varied)$"
)
# The values that are data whatever they hold, such as a call's arguments, a schema or a request that a lane sent.
_DATA = re.compile(
    r"/(asked|decoded|example|input_schema|original|parameters|setup/schema|value|(flags|setup|values|varied)/\*"
    r"|attempts/\[]/request|expected/\[]/arguments|(changes|findings)/\[]/(before|after))$"
)
_TYPES = {dict: "object", list: "array", str: "string", int: "number", float: "number", bool: "boolean"}
_NO_VALUE = {"null", "absent"}


def shape_of(*documents, keyed_by_data=()):
    """The merged shape of some documents. `keyed_by_data` has the paths of further objects whose keys are data."""

    def pairs(path, values):
        if _DATA.search(path):
            yield path, "any"
            return
        yield from ((path, "null" if value is None else _TYPES[type(value)]) for value in values)
        if members := [member for value in values if isinstance(value, list) for member in value]:
            yield from pairs(f"{path}/[]", members)
        objects = [value for value in values if isinstance(value, dict)]
        if path in keyed_by_data or _KEYED_BY_DATA.search(path):
            if members := [member for each in objects for member in each.values()]:
                yield from pairs(f"{path}/*", members)
            return
        for key in {key for each in objects for key in each}:
            members = [each[key] for each in objects if key in each]
            yield from pairs(f"{path}/{key}", members)
            if len(members) < len(objects):
                yield f"{path}/{key}", "absent"

    return set(pairs("output", documents))


def _grouped(pairs):
    groups = defaultdict(set)
    for key, member in pairs:
        groups[key].add(member)
    return dict(groups)


def breaks(promised, today, nullable=()):
    """A sentence for each key that today's shape has lost, and for each type that it should not have.

    An empty list breaks nothing. Nor does a null, if its path is `nullable` or other members still have a value there.
    A key that was only ever null may take any type.
    """
    found = _grouped(today)
    for path, types in sorted(_grouped(promised).items()):
        parent, _, key = path.rpartition("/")
        if path not in found:
            if not parent or (key not in ("[]", "*") and "object" in found.get(parent, ())):
                yield f"{path} is gone"
            continue
        new = found[path] - types
        if path in nullable or found[path] - _NO_VALUE:
            new -= {"null"}
        if types <= _NO_VALUE:
            new &= {"absent"}
        if new:
            yield f"{path} was {' or '.join(sorted(types))}, and is {' or '.join(sorted(new))}"


def read_shapes(file):
    """What a release's file promises, as pairs of an output's name and one pair of its shape."""
    names = []
    for line in file.read_text().splitlines():
        if line.startswith("["):
            names = line.strip("[]").split()
        elif line:
            path, kind = line.split()
            yield from ((name, (path, kind)) for name in names)


def add_shape(file, name, shape):
    """Adds to a release's file, in which each line stands once, under the names of all the outputs that have it."""
    promises = [*(read_shapes(file) if file.exists() else []), *((name, pair) for pair in shape)]
    names_by_line = _grouped((" ".join(pair), output) for output, pair in promises)
    sections = _grouped((" ".join(sorted(names)), line) for line, names in names_by_line.items())
    file.write_text("\n".join("\n".join([f"[{names}]", *sorted(sections[names]), ""]) for names in sorted(sections)))


@cache
def _promised():
    """The shape of each output, over all the releases."""
    return _grouped(promise for file in SHAPES.glob("*.txt") for promise in read_shapes(file))


def assert_as_released(name, today):
    """Checks the shape of an output. With WRITE_SHAPES set, what is new in it is added to the file of that name."""
    promised = _promised().get(name, set())
    nullable = {path for shape in _promised().values() for path, kind in shape if kind == "null"}
    found = list(breaks(promised, today, nullable))
    assert not found, "\n".join([f"The output {name} breaks what a release promised:", *found])
    if release := os.environ.get("WRITE_SHAPES"):
        add_shape(SHAPES / f"{release}.txt", name, today - promised)
    else:
        assert promised, f"The output {name} has no shape yet. Run its test once with WRITE_SHAPES=next."


TIMES = ("duration_ms", "first_token_ms", "p50", "p95", "tokens_per_second", "at")
VARYING = (*TIMES, "request_id", "strictui", "pid", "OMP_NUM_THREADS")
EXTRACT = "extract texts.jsonl --schema builtin --attempts 2"
