"""A command as a person reads it: one setting a line, without its keys, and with its edits marked."""

import shlex
from dataclasses import dataclass, replace
from typing import Literal

from strictui.engine.launch.command import Command, flag_words
from strictui.engine.profiles.profile import flag_text
from strictui.util.jsondata import Json, same

LineEdit = Literal["added", "changed", "removed"]


@dataclass(frozen=True)
class CommandLine:
    """The program with its model, one flag, or one variable, as it is written for a shell."""

    kind: Literal["program", "flag", "variable"]
    text: str
    edit: LineEdit | None = None
    old_value: str = ""  # of a line that was changed


def command_lines(command: Command, unedited: Command) -> list[CommandLine]:
    """The program, the flags and then the variables, each marked with how it differs from `unedited`."""
    shown = command.public
    shown_before = unedited.public
    program = CommandLine("program", shlex.join([*shown.program, shown.model]))
    if command.model != unedited.model:
        program = replace(program, edit="changed", old_value=shown_before.model)
    lines = [program]
    for name, edit in _edits(command.flags, unedited.flags).items():
        value = (shown_before if edit == "removed" else shown).flags[name]
        old_value = flag_text(shown_before.flags[name]) if edit == "changed" else ""
        if words := flag_words(name, value):
            lines.append(CommandLine("flag", shlex.join(words), edit, old_value))
        elif edit == "changed":  # a switch that has no --no- form is switched off by leaving it out
            lines.append(CommandLine("flag", shlex.join(flag_words(name, shown_before.flags[name])), "removed"))
    for name, edit in _edits(command.env, unedited.env).items():
        value = (shown_before if edit == "removed" else shown).env[name]
        old_value = shown_before.env[name] if edit == "changed" else ""
        lines.append(CommandLine("variable", _assignment(name, value), edit, old_value))
    return lines


def _edits(settings: Json, before: Json) -> dict[str, LineEdit | None]:
    """What became of each setting, with those that were removed at the end."""
    edits: dict[str, LineEdit | None] = {}
    for name, value in settings.items():
        if name not in before:
            edits[name] = "added"
        else:
            edits[name] = None if same(value, before[name]) else "changed"
    for name in before:
        edits.setdefault(name, "removed")
    return edits


def _assignment(name: str, value: str) -> str:
    return f"{name}={shlex.quote(value)}"


def hidden_settings(command: Command) -> list[str]:
    """The names of the settings whose values are not shown or copied whole."""
    public = command.public
    settings = {"model": command.model, **command.flags, **command.env}
    shown = {"model": public.model, **public.flags, **public.env}
    return [name for name, value in settings.items() if shown[name] != value]


def script_to_paste(command: Command) -> str:
    """The command to paste into a shell, one setting a line."""
    public = command.to_paste
    variables = public.assignments()
    program, *flags = [line.text for line in command_lines(public, public) if line.kind != "variable"]
    return " \\\n".join([*variables, program, *(f"  {flag}" for flag in flags)])
