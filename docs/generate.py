"""Writes the reference pages of commands and keys from the code's own declarations. `make docs` runs it."""

import pkgutil
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

import click
from textual.binding import Binding
from textual.dom import DOMNode

import strictui.ui
from strictui.cli.main import strictui as root_command
from strictui.ui.keys import key_name
from strictui.ui.playground.prompt import Prompt

REFERENCE = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by `make docs`. Edit the code, or docs/generate.py. -->"

COMMANDS_OPENING = """\
# Commands

`strictui COMMAND --help` gives the same texts, with each number's range. [JSON and exit statuses](json.md) has what a
script can rely on."""

VARIABLES = """\
## Environment variables

- `STRICTUI_HOME`: One folder for config, data and engines.
- `STRICTUI_ENGINE`: The Python that has vLLM.
- `STRICTUI_API_KEY`: The key for a server that you name by its URL. No other key is ever sent there. A server that
  strictui launches takes vLLM's own `VLLM_API_KEY`."""

KEYS_OPENING = """\
# Keys

The bar at the foot of each screen shows the keys that apply there, and the screen's help explains each one. A letter
means the same on every screen, and a capital is another key. Inside a text box, letters, digits and punctuation are
text, but function keys still work. Here `^` means Ctrl, and `⇧` Shift."""

ALT_NOTE = "Alt with any other letter leaves the box and presses that letter."

MOUSE = """\
## The mouse and tmux

You can click the tabs, the bar's keys, a comparison's fields and an X-ray's tokens. A double click opens a row.

Copying uses the terminal's OSC 52 escape code. In tmux, that needs `set -g set-clipboard on`, and the mouse needs
`set -g mouse on`."""

# The title of each class that declares keys, in the page's order. One that is missing here stops the generator.
SCREEN_TITLES = {
    "MainScreen": "Main screens",
    "Sheet": "Other screens",
    "ModelsScreen": "Models",
    "FlagsSheet": "A profile's flags",
    "ScoresSheet": "Scores",
    "PlaygroundScreen": "Playground",
    "ToolsSheet": "Tools",
    "InspectSheet": "Inspect",
    "TurnsSheet": "History",
    "PinsSheet": "Pins",
    "DemoSheet": "Demo",
    "TrafficScreen": "Traffic",
    "RunsScreen": "Runs",
    "RunSheet": "A run's report",
    "CaseSheet": "A case",
    "LoadSheet": "A load test",
    "ReviewSheet": "An extraction's review",
    "LogScreen": "Log",
    "MetersSheet": "Meters",
}
DIALOG_TITLES = {
    "Dialog": "Any dialog",
    "Confirm": "A question",
    "ConfirmServers": "MCP commands",
    "KeepFix": "After a fix",
    "LeaveOrStop": "Leave or stop",
    "AskAtQuit": "At quitting, also",
    "Ticks": "A checklist",
    "ChooseMany": "A choice of several",
    "Toggle": "A switch",
    "Search": "A search box",
}
PROMPT_ACTIONS = ("send", "leave_prompt")  # the playground's, which are listed with the prompt box


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(text, 120, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(wrapped(f"- {item}", "  ") for item in items)


def page(*blocks: str) -> str:
    return "\n\n".join(block for block in blocks if block) + "\n"


def every_command(command: click.Command = root_command, path: str = "strictui") -> Iterator[tuple[str, click.Command]]:
    """Each command that does something, with the words that name it."""
    if not isinstance(command, click.Group) or command.invoke_without_command:
        yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from every_command(command.get_command(context, name), f"{path} {name}")


def prose(help_text: str) -> str:
    """A help text on one line, with the options that it names as code."""
    return re.sub(r"`[^`]*`|(?<![\w-])(--[a-z][a-z-]*|-[a-z]\b)", _as_code, " ".join(help_text.split()))


def _as_code(match: re.Match[str]) -> str:
    return f"`{match[1]}`" if match[1] else match[0]


def value_name(option: click.Option) -> str:
    if isinstance(option.type, click.Choice):
        return "|".join(option.type.choices)
    kind = option.type.name.split()[0]
    return option.metavar or {"integer": "N", "float": "X", "path": "F"}.get(kind, kind.upper())


def option_lines(command: click.Command) -> dict[str, str]:
    """The line of each visible option, by the option's name."""
    lines = {}
    for option in command.params:
        if not isinstance(option, click.Option) or option.hidden:
            continue
        if not option.help:
            raise SystemExit(f"{option.opts[-1]} of `{command.name}` has no help text.")
        usage = "/".join([*option.opts, *option.secondary_opts]) + ("" if option.is_flag else f" {value_name(option)}")
        default = f" By default {option.default}." if option.show_default else ""
        lines[option.opts[-1]] = f"`{usage}`{' (required)' if option.required else ''}: {prose(option.help)}{default}"
    return lines


def shared_options(commands: Iterable[click.Command]) -> dict[str, str]:
    """The lines that several commands have. A name has only its commonest line here, so that it means one thing."""
    uses = Counter(entry for command in commands for entry in option_lines(command).items())
    shared = {}
    for (name, line), times in uses.most_common():
        if times > 1:
            shared.setdefault(name, line)
    return dict(sorted(shared.items()))


def command_blocks(path: str, command: click.Command, shared: dict[str, str]) -> list[str]:
    context = click.Context(command)
    arguments = [param.make_metavar(context) for param in command.params if isinstance(param, click.Argument)]
    lines = option_lines(command)
    taken = ", ".join(f"`{name}`" for name, line in lines.items() if shared.get(name) == line)
    return [
        f"## `{' '.join([path, *arguments])}`",
        wrapped(prose(command.help)),
        bullets(line for name, line in lines.items() if shared.get(name) != line),
        wrapped(f"[Shared](#shared-options): {taken}") if taken else "",
    ]


def commands_page() -> str:
    commands = dict(every_command())
    shared = shared_options(commands.values())
    blocks = [block for path, command in commands.items() for block in command_blocks(path, command, shared)]
    return page(COMMANDS_OPENING, NOTICE, *blocks, "## Shared options", bullets(shared.values()), VARIABLES)


def declarations() -> dict[str, list[Binding]]:
    """The keys and actions of each class of the app that declares any, by the class's name."""
    modules = [import_module(found.name) for found in pkgutil.walk_packages(strictui.ui.__path__, "strictui.ui.")]
    return {
        name: bindings
        for module in modules
        for name, kind in vars(module).items()
        if isinstance(kind, type) and issubclass(kind, DOMNode) and kind.__module__ == module.__name__
        if (bindings := declared(kind))
    }


def declared(kind: type) -> list[Binding]:
    """A class's own bindings that have a label, and then its actions that have no key."""
    listed = [*vars(kind).get("BINDINGS", []), *vars(kind).get("MORE", [])]
    bindings = [Binding(*entry) if isinstance(entry, tuple) else entry for entry in listed]
    return [binding for binding in bindings if binding.description]


def keys_text(keys: Iterable[str]) -> str:
    return " ".join(f"`{key_name(key)}`" for key in keys)


def explained(bindings: Iterable[Binding]) -> list[str]:
    """A line for each tooltip, with all of its keys."""
    keys: dict[str, list[str]] = {}
    for binding in bindings:
        keys.setdefault(binding.tooltip, []).extend(binding.key.split(","))
    return [f"{keys_text(names)}: {tooltip}." for tooltip, names in keys.items()]


def labelled(bindings: list[Binding]) -> str:
    """Each key with its label, as the key bar has them, and then the actions that have no key."""
    keyed = "; ".join(f"{keys_text(each.key.split(','))} {each.description}" for each in bindings if each.key)
    keyless = "; ".join(each.description for each in bindings if not each.key)
    return f"{keyed}. Under More: {keyless}." if keyless else f"{keyed}."


def keys_page() -> str:
    bindings = declarations()
    everywhere = bindings.pop("StrictuiApp") + bindings.pop("Page")
    editing = bindings.pop("Prompt")
    if untitled := bindings.keys() - SCREEN_TITLES.keys() - DIALOG_TITLES.keys():
        raise SystemExit(f"docs/generate.py needs a title for {', '.join(sorted(untitled))}.")
    playground = bindings["PlaygroundScreen"]
    bindings["PlaygroundScreen"] = [each for each in playground if each.action not in PROMPT_ACTIONS]
    prompt = explained(each for each in playground if each.action in PROMPT_ACTIONS)
    prompt += [f"{keys_text(keys)}: {text}." for keys, text in Prompt.TAKEN_KEYS.items()]
    return page(
        KEYS_OPENING,
        NOTICE,
        "## Everywhere",
        bullets(explained(everywhere)),
        "## Screens",
        bullets(f"**{title}:** {labelled(bindings[name])}" for name, title in SCREEN_TITLES.items()),
        "## The prompt box",
        bullets(prompt),
        wrapped(f"It edits as readline does: {labelled(editing)} {ALT_NOTE}"),
        "## Dialogs and boxes",
        bullets(f"**{title}:** {labelled(bindings[name])}" for name, title in DIALOG_TITLES.items()),
        MOUSE,
    )


PAGES = {REFERENCE / "commands.md": commands_page, REFERENCE / "keys.md": keys_page}

if __name__ == "__main__":
    for path, text in PAGES.items():
        path.write_text(text(), encoding="utf-8")
