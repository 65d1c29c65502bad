"""The notes at the end of a policy's file, which say what runs its levels came from.

Each is a comment, so every probe reads the policy as before. It has all that an export says of the run, since the
policy may go where the run's store does not.
"""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from strictui.probe.policy import Policy, ToolLevel
from strictui.util.errors import InputError, refuse_newer
from strictui.util.jsondata import dumps, loads
from strictui.util.records import Record

NOTE_VERSION = 1
_START = "# strictui run: "
NOTE_LINE = re.compile(rf"(?m)^{_START}(.*)$\n?")


class _Versioned(Record, frozen=True):
    version: int


class RunNote(_Versioned, frozen=True):
    """A run, what it was measured on, and the level that its verdict gave each tool."""

    name: str
    created: str  # which tells it from a later run of the same name
    model: str  # as the server named it
    revision: str | None
    vllm: str | None
    levels: dict[str, ToolLevel]

    def kept_by(self, policy: Policy) -> set[str]:
        """The tools to which a policy gives the level that this run found."""
        return {tool for tool, level in self.levels.items() if policy.level_for(tool) == level}

    def has_setup_of(self, other: "RunNote") -> bool:
        return (self.model, self.revision, self.vllm) == (other.model, other.revision, other.vllm)


def notes_in(text: str, source: object) -> list[RunNote]:
    """A policy's notes, the oldest first. Raises InputError for one that is damaged, or is of a newer version."""
    notes = []
    for found in NOTE_LINE.finditer(text):
        try:
            fields = loads(found[1])
            refuse_newer(_Versioned.from_json(fields).version, NOTE_VERSION, f"{source}: its note of a run")
            notes.append(RunNote.from_json(fields))
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, found.start()) + 1
            raise InputError(f"{source}, line {line}: this note of a run is damaged. Delete the line.") from error
    return notes


def note_lines(notes: Iterable[RunNote]) -> str:
    return "".join(f"{_START}{dumps(note.to_json(), ascii_only=True)}\n" for note in notes)


def confirms_anew(note: RunNote, notes: list[RunNote], policy: Policy) -> bool:
    """Whether a run bears out a level of the policy that no run on the same set-up has."""
    known = {tool for earlier in notes if earlier.has_setup_of(note) for tool in earlier.kept_by(policy)}
    return bool(note.kept_by(policy) - known)


def with_note(notes: list[RunNote], note: RunNote, policy: Policy) -> list[RunNote]:
    """The notes after another run. An earlier one stays only for the levels that still rest on it alone."""
    confirmed = note.kept_by(policy)
    kept = []
    for earlier in notes:
        tools = earlier.kept_by(policy) - confirmed
        if tools:
            kept.append(replace(earlier, levels={tool: at for tool, at in earlier.levels.items() if tool in tools}))
    return [*kept, note]
