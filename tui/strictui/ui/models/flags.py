"""The flag editor."""

import asyncio
from dataclasses import replace
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from strictui.engine.install.environments import FIRST_FLAGS, EngineFlags, load_flags
from strictui.engine.launch.command import build_command
from strictui.engine.launch.preflight import Concern
from strictui.engine.profiles.catalogue import save_profile, user_profiles_dir
from strictui.engine.profiles.config_file import with_config_read
from strictui.engine.profiles.profile import (
    VARIABLE_NAME,
    Profile,
    flag_name,
    flag_text,
    flag_value,
    key_variable,
    policy_path,
)
from strictui.probe.protocol import POLICY_VARIABLE
from strictui.session.session import Session
from strictui.ui.keys import action, more_action, search_action
from strictui.ui.models.command_view import CommandView, difference_line
from strictui.ui.models.hub_reader import HubReader
from strictui.ui.models.listing import NextLaunch
from strictui.ui.tasks import background, tell
from strictui.ui.text import GOOD, MUTED, SEVERITY, cell, lines, plain
from strictui.ui.widgets.dialogs import AskText, Choose, Confirm, Viewer, ask_where_to_save
from strictui.ui.widgets.line import Search
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.table import ItemTable
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json
from strictui.util.secrets import HIDDEN, names_key
from strictui.util.text import shorten

HELP_ABOVE_CHOICES = 300  # characters of a flag's help, from its start
HELP_ABOVE_TEXT = 600  # from its end, where the example is
NARROW_VALUE_LENGTH = 12
_EXAMPLES = {
    "structured-outputs-config": 'For example {"backend": "xgrammar"}.',
    "speculative-config": 'For example {"method": "ngram", "num_speculative_tokens": 3}.',
}


class FlagsSheet(Sheet[bool]):
    """The editor of one profile's flags, which closes with True if the user asks for a launch.

    `profile` holds the edits, which are marked against `unedited`, and `saved` what was last written.
    """

    AUTO_FOCUS = "ItemTable"
    ABOUT = (
        "Flags, choices, defaults and help come from the installed vLLM. A bold value is set by this profile. In the "
        "command, + is added, ~ is changed and - is removed since the profile was saved."
    )
    BINDINGS = [
        action("enter", "edit", "Edit", "Change this flag"),
        action("r", "launch", "Run", "Launch with these flags"),
        action("s", "save", "Save", "Save as a profile of your own"),
        search_action("Search", "Search the flags"),
        action("c", "copy", "Copy", "Copy the command, without its keys"),
        action("f", "fix", "Fix", "Apply the fix of the first problem"),
        action("delete,backspace", "unset", "Unset", "Take this flag out of the profile"),
        action("a", "variable", "Add a variable", "Set an environment variable"),
    ]
    MORE = [
        more_action("export", "Export", "Export as a command line or a config file"),
    ]

    def __init__(self, session: Session, profile: Profile, unedited: Profile) -> None:
        super().__init__(f"Flags of {profile.name}")
        self.session = session
        self.profile = profile
        self.saved: Profile | None = None
        self.unedited = unedited
        self._command = CommandView("Looking for the engine…")
        self._detail = Panel(title="Checks", id="checks")
        self._table: ItemTable[str] = ItemTable()
        self._search = Search("Search the flags")
        self._hub = HubReader(self, self._fill)
        self._next_launch: NextLaunch | None = None
        self._known: EngineFlags | None = None
        self._concerns: list[Concern] = []
        self._notice = "Looking for the engine…"  # why the engine's flags are not known

    def compose_body(self) -> ComposeResult:
        yield Horizontal(Vertical(self._search, self._table), self._command, classes="beside-command")
        yield Static(id="flag-help")
        yield self._detail

    @background
    async def on_mount(self) -> None:
        self._fill()
        try:
            await self._load_known_flags()
        except EngineError as error:
            self._notice = str(error)
        self._fill()

    async def _load_known_flags(self) -> None:
        """Finds the installed engine, and asks it for its flags."""
        self._next_launch = await asyncio.to_thread(NextLaunch.survey, self.session)
        engine = self._next_launch.workstation.engine
        if engine is None:
            not_installed = "No engine is installed yet, so flags are not listed or checked."
            self._notice = self._next_launch.engine_problem or not_installed
            return
        self._notice = f"Asking vLLM {engine.version} for its flags, once. It takes half a minute."
        self._fill()
        self._known = await load_flags(engine)
        self._notice = ""

    def on_resize(self) -> None:
        self._fill()

    def on_input_changed(self) -> None:
        self._fill(start=0)

    def on_data_table_row_highlighted(self) -> None:
        name = self._table.current or ""
        described = self._help(name)
        if not self.is_wide and (default := self._default(name)):  # the list has no room for it
            described = f"vLLM's default is {default}. {described}"
        self.query_one("#flag-help", Static).update(plain(described, MUTED))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "fix":
                return bool(self._first_fix())
            case "copy":
                return self._next_launch is not None
            case "unset":
                return self._table.current in self.profile.flags
        return True

    # The list and the checks

    def _fill(self, start: int | None = None) -> None:
        """Fills the table, and checks the profile again. The cursor stays on its row unless `start` is given."""
        effective = self._next_launch.command(self.profile).public.flags if self._next_launch else {}
        effective |= self.profile.public.flags
        rows = [(name, self._row(name, effective)) for name in self._listed_names(effective)]
        headings = ["Flag", "Value"]
        if self.is_wide:
            headings.append("vLLM's default")
        self._table.fill(headings, rows, start)
        self._check_profile()

    def _listed_names(self, effective: Json) -> list[str]:
        """The flags that match the search: those that matter most, then those that are set, then the rest."""
        known = sorted(self._known.flags) if self._known else []
        every_name = dict.fromkeys([*FIRST_FLAGS, *self.profile.flags, *effective, *known])
        typed = flag_name(self._search.value)
        names = [name for name in every_name if typed in name]
        if typed and not self._known and typed not in names:
            names.append(typed)  # without the engine's list, any name may be a flag
        return names

    def _row(self, name: str, effective: Json) -> list[Text]:
        """A flag's cells. `effective` holds the profile's flags and those that strictui adds, without keys."""
        value = flag_text(effective.get(name))
        if not self.is_wide:  # the flag's name matters more, and the command has the whole value
            value = shorten(value, NARROW_VALUE_LENGTH)
        style = "bold" if name in self.profile.flags else ""
        return [cell(name), cell(value, style), cell(self._default(name))]

    def _default(self, name: str) -> str:
        flag = self._known.flags.get(name) if self._known else None
        return flag_text(flag.default) if flag else ""

    def _check_profile(self) -> None:
        """Finds the concerns about the profile, and shows them and its command."""
        shown = []
        if self.profile.path is None and self.profile.notes:  # how it was made, and what an import left out
            shown.append(plain(self.profile.notes))
        if self._notice:
            shown.append(plain(self._notice, MUTED))
        if launch := self._next_launch:
            as_launched = self.profile.with_policy(self.session.policy)
            command = launch.command(self.profile)
            self._command.show_command(command, launch.command(self.unedited))
            self._concerns = launch.workstation.concerns(as_launched, self._known)
            fit = launch.workstation.fit(self.profile)
            shown += [_concern_line(concern) for concern in self._concerns]
            if fit.obstacle is None:  # or else a concern has said why
                shown.append(plain(fit.headline))
            if self._known and not self._concerns:
                shown.append(plain("✓ The checks found nothing.", GOOD))
            if self.session.launch and self.session.state != "failed":
                shown.append(difference_line(command, self.session.launch.command))
            if fit.workings:
                shown.append(plain(fit.workings, MUTED))
            self._hub.want(launch.workstation, [self.profile])
        self._detail.show(lines(shown))
        self.refresh_bindings()

    def _help(self, name: str) -> str:
        """What vLLM says of a flag, followed by our example if there is one."""
        flag = self._known.find(name) if self._known else None
        described = flag.help if flag else ""
        example = _EXAMPLES.get(name, "")
        return f"{described} {example}".strip()

    def _first_fix(self) -> Json:
        """The change of flags that fixes the first concern that has one. It is empty if none has."""
        for concern in self._concerns:
            if concern.flags:
                return concern.flags
        return {}

    # Editing

    def _set_flags(self, changes: Json) -> None:
        """Changes flags of the profile. A value of None takes its flag out."""
        changed = self.profile.with_flags(changes)
        unset = {name for name in changes if changed.flags.get(name) is None}
        kept = {name: value for name, value in changed.flags.items() if name not in unset}
        self.profile = replace(changed, flags=kept)
        self._fill()

    @background
    async def action_edit(self) -> None:
        name = self._table.current
        if name is None:
            return
        if variable := key_variable(name):
            raise InputError(f"Keys stay out of profiles. Set {variable} in the environment instead.")
        text = await self._ask_for_value(name)
        if text is not None and HIDDEN not in text:
            self._set_flags({name: flag_value(text)})

    async def _ask_for_value(self, name: str) -> str | None:
        """The value that the user chooses or types for a flag, or None if they cancel."""
        current = flag_text(self.profile.public.flags.get(name))

        def checked(text: str) -> str:
            if HIDDEN in text and text != current:
                raise InputError(f"{HIDDEN} stands for a key, which is not shown. Type the key in its place.")
            return text

        choices = self._choices(name)
        if not choices:
            question = AskText(f"--{name}", self._help(name)[-HELP_ABOVE_TEXT:], current, use=checked)
            return await self.app.push_screen_wait(question)
        options = [("(unset)", "")]
        options += [(self._choice_label(name, choice), choice) for choice in choices]
        start = choices.index(current) + 1 if current in choices else 0
        dialog = Choose(f"--{name}", options, self._help(name)[:HELP_ABOVE_CHOICES], start)
        return await self.app.push_screen_wait(dialog)

    def _choices(self, name: str) -> list[str]:
        """The values that a flag accepts, or an empty list if they are not limited or not known."""
        if self._known is None:
            return []
        flag = self._known.find(name)
        if flag and flag.kind == "switch":
            return ["true", "false"]
        return self._known.choices(name)

    def _choice_label(self, name: str, choice: str) -> str:
        if name == "tool-call-parser" and self._known and self._known.tool_parsers.get(choice) is False:
            return f"{choice}  (no structural tag)"
        return choice

    def action_unset(self) -> None:
        self._set_flags({str(self._table.current): None})

    def action_fix(self) -> None:
        self._set_flags(self._first_fix())

    @background
    async def action_variable(self) -> None:
        dialog = AskText("Environment", "NAME=value sets a variable, and NAME= removes it.", use=self._with_variable)
        if changed := await self.app.push_screen_wait(dialog):
            self.profile = changed
        self._fill()

    def _with_variable(self, setting: str) -> Profile:
        """The profile with NAME=value in its environment, or without that variable if the value is empty."""
        name, equals, value = setting.partition("=")
        if not equals or not VARIABLE_NAME.fullmatch(name):
            raise InputError("Write NAME=value.")
        if value and names_key(name, surely=True):
            raise InputError("Keys stay out of profiles. Set it in the environment that starts strictui.")
        if name == POLICY_VARIABLE:
            return replace(self.profile, policy_file=policy_path(value, Path.cwd()) if value else None)
        env = self.profile.env | {name: value}
        if not value:
            del env[name]
        return replace(self.profile, env=env)

    # Launching, saving and exporting

    def action_launch(self) -> None:
        errors = [concern.message for concern in self._concerns if concern.severity == "error"]
        if errors and not self.profile.unanswered:  # the launch asks for what is unanswered
            tell(self, errors[0], "error")
        else:
            self.close(True)

    def action_copy(self) -> None:
        self._command.copy()

    @background
    async def action_save(self) -> None:
        suggested = f"my-{self.profile.name}" if self.profile.shipped else self.profile.name
        name = await self.app.push_screen_wait(AskText("Save as", f"It goes in {user_profiles_dir()}.", suggested))
        if not name:
            return
        taken = [path for path in user_profiles_dir().glob("*") if path.stem == name and path != self.profile.path]
        if taken and not await self.app.push_screen_wait(Confirm("Save as", f"{taken[0]} exists.", "Replace")):
            return
        self.saved = await asyncio.to_thread(save_profile, self.profile, name)
        self.profile = self.saved
        self.unedited = self.saved
        self._fill()
        self.show_heading(f"Flags of {name}")
        tell(self, f"Saved {self.saved.path}.")

    @background
    async def action_export(self) -> None:
        options = [("A vllm serve command", "line"), ("A --config file", "file")]
        has_policy = self.profile.policy_file or self.session.policy
        note = "Neither of these applies the policy. Once it runs, E exports a server that does." if has_policy else ""
        command = build_command(with_config_read(self.profile), None, cpu=False)
        match await self.app.push_screen_wait(Choose("Export", options, note)):
            case "line":
                command_line = command.shell_line()
                self.app.copy_to_clipboard(command_line)
                self.app.push_screen(Viewer("Copied, if your terminal allows it", plain(command_line)))
            case "file":
                if output := await ask_where_to_save(self.app, "Export", f"{self.profile.name}.vllm.yaml"):
                    output.write([command.config_file()])
                    tell(self, f"Wrote {output.path}.")


def _concern_line(concern: Concern) -> Content:
    mark = "✗" if concern.severity == "error" else "⚠"
    return plain(f"{mark} {concern.message}", SEVERITY[concern.severity])
