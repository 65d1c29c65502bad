"""The tools of one source, and joining those of several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from strictui.model.tools import MAX_TOOLS, Tool
from strictui.util.errors import InputError
from strictui.util.jsondata import dumps
from strictui.util.text import count, one_line

OnClash = Literal["refuse", "first", "prefix"]
_MAX_CLASHES_SHOWN = 10


@dataclass(frozen=True)
class ToolSet:
    """The tools that a source gave. Its name and its label hold no key."""

    name: str  # one word, for a heading or a prefix
    label: str  # which source it was, in a message
    tools: list[Tool]
    notes: Sequence[str] = ()  # what the user should know of how it was read
    path: Path | None = None  # the plain tool file that holds exactly these tools, if there is one


class Clash(InputError):
    """Sources give different tools the same name. Each front end adds its own way out."""


def _meaning(tool: Tool) -> tuple[str, str]:
    """What two tools of one name must share to be the same. The order of keys counts, since a grammar holds it."""
    return tool.description or "", dumps(tool.schema)


def join(sets: Sequence[ToolSet], on_clash: OnClash = "refuse") -> ToolSet:
    """All the tools of some sets, in their order. A tool that several hold alike is taken once."""
    if len(sets) == 1:
        return sets[0]
    versions: dict[str, list[tuple[ToolSet, Tool]]] = {}
    distinct = []
    for source in sets:
        for tool in source.tools:
            earlier = versions.setdefault(tool.name, [])
            if all(_meaning(tool) != _meaning(other) for _, other in earlier):
                earlier.append((source, tool))
                distinct.append((source, tool))
    clashes = {name: [source for source, _ in found] for name, found in versions.items() if len(found) > 1}
    if clashes and on_clash == "refuse":
        raise Clash(_clash_text(clashes))

    tools = []
    notes = [note for source in sets for note in source.notes]
    taken = set(versions)
    for source, tool in distinct:
        name = one_line(tool.name, 60)
        if tool.name not in clashes:
            tools.append(tool)
        elif on_clash == "prefix":
            tools.append(replace(tool, name=_prefixed(tool, source, taken)))
            taken.add(tools[-1].name)
            notes.append(f"{name} of {source.label} is named {one_line(tools[-1].name)} here.")
        elif source is clashes[tool.name][0]:
            tools.append(tool)
        else:
            notes.append(f"{name} of {source.label} was left out, for that of {clashes[tool.name][0].label}.")
    if len(tools) > MAX_TOOLS:
        raise InputError(f"The sources have {len(tools):,} tools, past the limit of {MAX_TOOLS:,}. Name fewer.")
    names = " + ".join(dict.fromkeys(source.name for source in sets))
    return ToolSet(names, " + ".join(source.label for source in sets), tools, notes)


def _prefixed(tool: Tool, source: ToolSet, taken: set[str]) -> str:
    """A name that starts with the source's, and a number too where two sources are named alike."""
    prefix = re.sub(r"[^A-Za-z0-9_-]+", "_", source.name).strip("_") or "source"
    name = f"{prefix}__{tool.name}"
    number = 1
    while name in taken:
        number += 1
        name = f"{prefix}{number}__{tool.name}"
    return name


def _clash_text(clashes: dict[str, list[ToolSet]]) -> str:
    lines = [f"Different tools share {count(len(clashes), 'name')}:"]
    for name, sources in list(clashes.items())[:_MAX_CLASHES_SHOWN]:
        lines.append(f"  {one_line(name, 60)} is in {' and in '.join(source.label for source in sources)}")
    if len(clashes) > _MAX_CLASHES_SHOWN:
        lines.append(f"  and {len(clashes) - _MAX_CLASHES_SHOWN:,} more")
    return "\n".join(lines)
