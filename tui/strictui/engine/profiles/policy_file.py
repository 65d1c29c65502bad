"""Policies as YAML files: read as the server reads them, and saved with their comments."""

import io
import os
import re
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from strictui.engine.profiles.profile import Profile
from strictui.engine.profiles.run_notes import NOTE_LINE, RunNote, confirms_anew, note_lines, notes_in, with_note
from strictui.probe.policy import POLICY_VERSION, Policy
from strictui.probe.policy_reader import MAX_POLICY_BYTES, BadPolicy, parse_policy, read_policy
from strictui.util.errors import InputError
from strictui.util.files import read_text, write_text
from strictui.util.yamltext import yaml_errors

_HEADING = (
    "# A level is guarded, envelope, typed or strict. An exact name wins, and then the first pattern that fits.\n"
)
# Up to a document's `---`. ruamel keeps no comment from there.
_PREAMBLE = re.compile(r"(?:[ \t]*(?:[#%].*)?\n)*---[ \t]*(?:#.*)?\n")


def load_policy(path: Path) -> Policy:
    """The policy in its own file, or in a profile that holds one. Raises InputError with the line of a fault."""
    if os.path.exists(path) and not os.path.isfile(path):  # reading a pipe would wait, and would empty it
        raise InputError(f"{path}: a policy must be an ordinary file, which the server can read again. Give its path.")
    try:
        return read_policy(str(path))
    except BadPolicy as error:
        raise InputError(str(error)) from error


def policy_of(profile: Profile) -> Policy:
    """The policy with which a profile's server starts. It may be empty. Raises InputError."""
    return load_policy(profile.policy_file) if profile.policy_file else Policy(profile.level)


def existing_policy(path: Path) -> Policy | None:
    """None for a file that is new or empty. Raises InputError for one that is no policy."""
    return load_policy(path) if _is_written(path) else None


def _is_written(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def policy_yaml(policy: Policy) -> str:
    """The text of a new file."""
    return _HEADING + _edited(CommentedMap(), policy)


def load_notes(path: Path) -> list[RunNote]:
    """The runs that a policy's file notes. A file that is new has none."""
    return notes_in(read_text(path), path) if _is_written(path) else []


def notes_after_run(path: Path, policy: Policy, note: RunNote | None) -> list[RunNote] | None:
    """The notes for a file that a run gives this policy, or None if the run brings nothing new to it."""
    notes = load_notes(path)
    if note and (policy != existing_policy(path) or confirms_anew(note, notes, policy)):
        return with_note(notes, note, policy)
    return None


def save_policy(path: Path, policy: Policy, notes: list[RunNote] | None = None) -> None:
    """Writes a policy. A file that is there keeps its comments, and one that is not a sound policy is left alone.

    It keeps its notes of runs too, unless others are given.
    """
    before = read_text(path) if existing_policy(path) else ""
    text = _edited_text(NOTE_LINE.sub("", before), policy, path) if before else policy_yaml(policy)
    kept = "".join(f"{found[0].rstrip()}\n" for found in NOTE_LINE.finditer(before))
    noted = text + (kept if notes is None else note_lines(notes))
    if len(noted.encode(errors="replace")) <= MAX_POLICY_BYTES:  # the rules matter more
        text = noted
    try:
        parse_policy(text, str(path))
    except BadPolicy as error:
        raise InputError(f"The policy was not saved. {error}") from error
    write_text(path, text)


def _edited_text(text: str, policy: Policy, path: Path) -> str:
    found = _PREAMBLE.match(text)
    preamble = found[0] if found else ""
    with yaml_errors(path):
        return preamble + _edited(_round_trip().load(text.removeprefix(preamble)), policy)


def _round_trip() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    return yaml


def _edited(document: CommentedMap, policy: Policy) -> str:
    """The text of a policy's or a profile's document, once it holds `policy`."""
    fields = document["policy"] if "model" in document else document
    fields.setdefault("version", POLICY_VERSION)
    if policy.default:
        fields["default"] = policy.default
    else:
        fields.pop("default", None)
    if policy.tools and not fields.get("tools"):
        fields["tools"] = CommentedMap()
    if (tools := fields.get("tools")) is not None:
        for name in [name for name in tools if name not in policy.tools]:
            del tools[name]
        for name, level in policy.tools.items():
            tools[name if name.isprintable() else DoubleQuotedScalarString(name)] = level
            tools.move_to_end(name)  # the order of patterns matters
    text = io.StringIO()
    _round_trip().dump(document, text)
    return text.getvalue()
