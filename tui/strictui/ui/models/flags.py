"""The flag editor."""

import asyncio
import re
from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.widgets import Static

from strictui.engine.command import SECRET_FLAGS
from strictui.engine.flags import FIRST_FLAGS, EngineFlags, load_flags
from strictui.engine.importing import export_command, export_config
from strictui.engine.preflight import Concern
from strictui.engine.profile import Profile, flag_name, flag_text, flag_value
from strictui.engine.profile_file import save_profile, user_profiles_dir
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.ui.keys import action, search_action
from strictui.ui.tasks import background, tell
from strictui.ui.text import GOOD, MUTED, SEVERITY, WARN, cell, lines, plain
from strictui.ui.widgets.dialogs import AskText, Choose, Confirm, Viewer
from strictui.ui.widgets.files import ask_where_to_save
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.search import Search
from strictui.ui.widgets.table import Table
from strictui.util.errors import EngineError, InputError
from strictui.util.files import write_text
from strictui.util.secrets import HIDDEN, is_secret

_EXAMPLES = {
    "structured-outputs-config": 'For example {"backend": "xgrammar"}.',
    "speculative-config": 'For example {"method": "ngram", "num_speculative_tokens": 3}.',
}


class FlagsSheet(Sheet[bool]):
    """Answers True to launch. `profile` holds the edits, and `saved` what was last written."""

    AUTO_FOCUS = "Table"
    ABOUT = "Flags, choices, defaults and help come from the installed vLLM. A bold value is set by this profile."
    BINDINGS = [
        action("enter", "edit", "Edit", "Change this flag"),
        action("l", "launch", "Launch", "Launch with these flags"),
        action("s", "save", "Save", "Save as a profile of your own"),
        search_action("Search", "Search the flags"),
        action("f", "fix", "Fix", "Apply the fix of the first problem"),
        action("delete,backspace", "unset", "Unset", "Take this flag out of the profile"),
        action("x", "export", "Export", "Export as a command line or a config file"),
        action("v", "variable", "Env", "Set an environment variable"),
    ]

    def __init__(self, session: Session, profile: Profile) -> None:
        super().__init__(f"Flags of {profile.name}")
        self.session = session
        self.profile = profile
        self.saved: Profile | None = None
        self._detail = Panel()
        self._table: Table[str] = Table()
        self._search = Search("Search the flags")
        self._workstation: Workstation | None = None
        self._known: EngineFlags | None = None
        self._concerns: list[Concern] = []
        self._waiting = "Looking for the engine…"

    def compose_body(self) -> ComposeResult:
        yield self._search
        yield self._table
        yield Static(id="flag-help")
        yield self._detail

    @background
    async def on_mount(self) -> None:
        self._fill()
        try:
            workstation = self._workstation = await asyncio.to_thread(Workstation.survey)
            self._waiting = "No engine is installed yet, so flags are not listed or checked."
            if workstation.engine:
                self._waiting = f"Asking vLLM {workstation.engine.version} for its flags, once. It takes half a minute."
                self._fill()
                self._known, self._waiting = await load_flags(workstation.engine), ""
        except EngineError as error:
            self._waiting = str(error)
        self._fill()

    def on_input_changed(self) -> None:
        self._fill(0)

    def _fill(self, start: int | None = None) -> None:
        known = self._known.flags if self._known else {}
        effective = self._workstation.command(self.profile).flags if self._workstation else {}
        typed = flag_name(self._search.value)
        names = [
            n for n in dict.fromkeys([*FIRST_FLAGS, *self.profile.flags, *effective, *sorted(known)]) if typed in n
        ]
        if typed and not self._known and typed not in names:
            names.append(typed)
        rows = []
        for name in names:
            value = flag_text(self.profile.flags.get(name, effective.get(name)))
            shown = cell(HIDDEN if name in SECRET_FLAGS and value else value, "bold" * (name in self.profile.flags))
            default = flag_text(known[name].default) if name in known else ""
            rows.append((name, [cell(name), shown, cell(default)]))
        self._table.fill(["Flag", "Value", "vLLM's default"], rows, start)
        self._describe()

    def _describe(self) -> None:
        shown = [plain(self._waiting, MUTED)] if self._waiting else []
        if self._workstation:
            command, launch = self._workstation.command(self.profile), self.session.launch
            concerns = self._concerns = self._workstation.concerns(self.profile, self._known)
            shown += [
                plain(f"{'✗' if c.severity == 'error' else '⚠'} {c.message}", SEVERITY[c.severity]) for c in concerns
            ]
            shown += [plain("✓ The checks found nothing.", GOOD)] if self._known and not concerns else []
            if launch and self.session.state != "failed":
                differences = "; ".join(command.differences_from(launch.command))
                shown.append(
                    plain(f"Differs from the running server: {differences}", WARN)
                    if differences
                    else plain("The same as the running server.", MUTED)
                )
            shown.append(plain(f"$ {command.shell_line()}"))
        self._detail.show(lines(shown))
        self.refresh_bindings()

    def _help(self, name: str) -> str:
        flag = self._known.find(name) if self._known else None
        return f"{flag.help if flag else ''} {_EXAMPLES.get(name, '')}".strip()

    def on_data_table_row_highlighted(self) -> None:
        self.query_one("#flag-help", Static).update(plain(self._help(self._table.current or ""), MUTED))
        self.refresh_bindings()

    def _cure(self) -> dict[str, Any]:
        return next((concern.flags for concern in self._concerns if concern.flags), {})

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "fix":
            return bool(self._cure())
        return action != "unset" or self._table.current in self.profile.flags

    def _change(self, changes: dict[str, Any]) -> None:
        changed = self.profile.with_flags(changes)
        self.profile = replace(
            changed,
            flags={name: value for name, value in changed.flags.items() if value is not None or name not in changes},
        )
        self._fill()

    @background
    async def action_edit(self) -> None:
        name = self._table.current
        if name is None:
            return
        if name in SECRET_FLAGS:
            raise InputError(f"Keys stay out of profiles. Set {SECRET_FLAGS[name]} in the environment instead.")
        flag, current = self._known.find(name) if self._known else None, flag_text(self.profile.flags.get(name))
        choices = (
            ["true", "false"] if flag and flag.kind == "switch" else self._known.choices(name) if self._known else []
        )
        if choices and self._known:
            untagged = self._known.tool_parsers if name == "tool-call-parser" else {}
            options = [("(unset)", "")] + [
                (c + "  (no structural tag)" * (untagged.get(c) is False), c) for c in choices
            ]
            start = choices.index(current) + 1 if current in choices else 0
            text = await self.app.push_screen_wait(Choose(f"--{name}", options, self._help(name)[:300], start))
        else:
            text = await self.app.push_screen_wait(AskText(f"--{name}", self._help(name)[-600:], current))
        if text is not None:
            self._change({name: flag_value(text)})

    def action_unset(self) -> None:
        self._change({str(self._table.current): None})

    def action_fix(self) -> None:
        self._change(self._cure())

    def action_launch(self) -> None:
        errors = [c.message for c in self._concerns if c.severity == "error" and not self.profile.unanswered]
        if errors:
            tell(self, errors[0], "error")
        else:
            self.close(True)

    def _with_variable(self, setting: str) -> Profile:
        name, equals, value = setting.partition("=")
        if not equals or not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise InputError("Write NAME=value.")
        if is_secret(name):
            raise InputError("Keys stay out of profiles. Set it in the environment that starts strictui.")
        return replace(
            self.profile, env={k: v for k, v in (self.profile.env | {name: value}).items() if v or k != name}
        )

    @background
    async def action_variable(self) -> None:
        dialog = AskText("Environment", "NAME=value sets a variable, and NAME= removes it.", use=self._with_variable)
        changed = await self.app.push_screen_wait(dialog)
        self.profile = changed or self.profile
        self._fill()

    @background
    async def action_save(self) -> None:
        suggested = f"my-{self.profile.name}" if self.profile.shipped else self.profile.name
        name = await self.app.push_screen_wait(AskText("Save as", f"It goes in {user_profiles_dir()}.", suggested))
        if not name:
            return
        taken = [path for path in user_profiles_dir().glob("*") if path.stem == name and path != self.profile.path]
        agreed = (
            await self.app.push_screen_wait(Confirm("Save as", f"{taken[0]} exists.", "Replace")) if taken else True
        )
        if agreed:
            self.profile = self.saved = await asyncio.to_thread(partial(save_profile, self.profile, name))
            self.show_heading(f"Flags of {name}")
            tell(self, f"Saved {self.saved.path}.")

    @background
    async def action_export(self) -> None:
        form = await self.app.push_screen_wait(
            Choose("Export", [("A vllm serve command", "line"), ("A --config file", "file")])
        )
        if form == "line":
            self.app.copy_to_clipboard(export_command(self.profile))
            self.app.push_screen(Viewer("Copied, if your terminal allows it", plain(export_command(self.profile))))
        elif form and (path := await ask_where_to_save(self.app, "Export", f"{self.profile.name}.vllm.yaml")):
            write_text(path, export_config(self.profile))
            tell(self, f"Wrote {path}.")
