"""From a run's answer to a policy: on the running server, or in a file."""

import asyncio
import shlex
from pathlib import Path
from typing import Any

from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from strictui.engine.profiles.policy_file import existing_policy, notes_after_run
from strictui.playground.draft_policy import write_policy
from strictui.runs.bench.policy_edit import PolicyEdit
from strictui.runs.bench.report import BenchReport
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.ui.text import BAD, GOOD, WARN, lines, plain
from strictui.ui.widgets.dialogs import AskText, Confirm, Viewer, to_path
from strictui.util.errors import InputError
from strictui.util.text import count

_SUGGESTED_FILE = "policy.yaml"


class _ConfirmEdit(Confirm):
    """A question whose text scrolls, since a policy may have hundreds of rules."""

    def __init__(self, title: str, text: Content, verb: str) -> None:
        super().__init__(title, "", verb)
        self._text = text

    def compose_body(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text))


class Deployer:
    """Takes the user through deploying the policy that one run recommends, with any levels that they chose."""

    def __init__(self, app: App[Any], session: Session, report: BenchReport, *, is_busy: bool) -> None:
        """`is_busy` says that another run is in progress. Raises InputError if this one recommends nothing."""
        if not report.has_policy:
            raise InputError("No tool has a level yet, so there is no policy. Press v to run a trial.")
        self._app = app
        self._session = session
        self._report = report
        self._run = report.run
        self._scores = report.scores
        self._is_busy = is_busy

    @property
    def _server(self) -> Server | None:
        return self._session.server if self._session.state == "ready" else None

    async def apply(self) -> None:
        """Writes the file that the server follows or, where there is none to write, offers to save one."""
        server = self._server
        launch = self._session.launch
        if server is None:
            await self.save("no server is ready")
        elif obstacle := server.obstacle_to(self._report.policy_edit().policy):
            await self.save(obstacle)
        elif launch is None or launch.policy_file is None:
            await self.save("this server was not launched here, so its policy's file is not known")
        else:
            await self._write(launch.policy_file)

    async def save(self, obstacle: str = "") -> None:
        """Asks for a file, and writes it. `obstacle` says why the policy is not applied, and follows "because"."""
        message = "A policy that is already in the file keeps its other rules."
        if obstacle:
            message = f"The policy cannot be applied from here, because {obstacle}. You can save it instead. {message}"
        question = AskText("Save the policy", message, _SUGGESTED_FILE, paths=True, use=_policy_path)
        if path := await self._app.push_screen_wait(question):
            await self._write(path)

    async def _write(self, path: Path) -> None:
        edit = await self._agreed_edit(path)
        if edit is None:
            return
        server = self._server
        notes = await asyncio.to_thread(notes_after_run, path, edit.policy, self._report.note)
        in_force = await write_policy(path, edit.policy, server, notes)
        self._session.changed.publish()
        if in_force:
            title = "Policy in force"
            said = [plain("The server reports this policy in force, for every client.", GOOD)]
        elif self._is_followed(path):
            title = "Policy not in force"
            fault = f", because {server.policy_fault}" if server and server.policy_fault else ""
            said = [plain(f"The file was written, but the server does not report it in force{fault}.", BAD)]
        else:
            title = "Policy saved"
            said = [plain("No server was seen to apply it.")]
        cautions = [plain(f"⚠ {caution}", WARN) for caution in self._cautions(path)]
        parts = [lines([*said, plain(self._whereabouts(path)), *cautions]), self._edit_text(edit)]
        self._app.push_screen(Viewer(title, Content("\n\n").join(parts)))

    async def _agreed_edit(self, path: Path) -> PolicyEdit | None:
        """The edit to a file, or None if the user declines. They are asked again if the file changes meanwhile."""
        edit = await self._edit_of(path)
        while question := self._question(path, edit):
            if not await self._app.push_screen_wait(question):
                return None
            agreed = edit
            edit = await self._edit_of(path)
            if edit == agreed:
                break
        return edit

    async def _edit_of(self, path: Path) -> PolicyEdit:
        """It starts from the file's policy or, for a new file, from the server's."""
        before = await asyncio.to_thread(existing_policy, path)
        if before is None and (server := self._server):
            await server.refresh_policy()
            before = server.policy.policy if server.policy else None
        if before and before.is_empty:
            before = None
        return self._report.policy_edit(before)

    def _question(self, path: Path, edit: PolicyEdit) -> Confirm | None:
        """What to ask first: for a file of the user's own, and for a server whose clients may get a wrong answer."""
        if not edit.changes:
            return None
        is_followed = self._is_followed(path)
        cautions = self._cautions(path)
        overwrites = path.exists() and not self._is_private(path)
        if not (overwrites or (is_followed and cautions)):
            return None
        said = [plain(f"⚠ {caution}", WARN) for caution in cautions]
        if overwrites:
            said.append(plain(f"This changes {path}. Its other rules and its comments stay."))
        if is_followed:
            said.append(plain("Every client of the server gets these levels at once."))
        text = Content("\n\n").join([lines(said), self._edit_text(edit)])
        verb = "Apply" if is_followed else "Save"
        return _ConfirmEdit(f"{verb} this policy?", text, verb)

    def _is_followed(self, path: Path) -> bool:
        launch = self._session.launch
        return bool(launch and launch.policy_file and launch.policy_file.resolve() == path.resolve())

    def _is_private(self, path: Path) -> bool:
        """Whether it is the file that strictui made for a server that was launched with no policy."""
        return self._is_followed(path) and bool(self._session.launch and self._session.launch.policy_is_private)

    def _whereabouts(self, path: Path) -> str:
        if self._is_private(path):
            return "It lasts until this server stops. To keep it, close this and press s, or E to export the server."
        if self._is_followed(path):
            return f"It is in {path}, which the server follows."
        option = f"--policy {shlex.quote(str(path))}"
        return f"It is in {path}. To deploy it, give `{option}` to `strictui serve` or `strictui export`."

    def _cautions(self, path: Path) -> list[str]:
        """The reasons to doubt that the run's answer holds for the server in use."""
        cautions = list(self._scores.warnings)
        server = self._server
        if server is None:
            return cautions
        model = self._run.setup.server.model
        if model != server.model:
            cautions.insert(0, f"This run was made on {model}, but the server runs {server.model}. Levels may differ.")
        if not self._is_followed(path):
            return cautions
        if server.typed_obstacle and "typed" in self._report.levels.values():
            cautions.append(f"This server holds a typed tool at envelope, because {server.typed_obstacle}.")
        if self._run.state == "unfinished":
            cautions.append("A run cannot be resumed under another policy than it began with.")
        if self._is_busy:
            cautions.append("Another run is in progress, and its as_is lane would change midway.")
        return cautions

    def _edit_text(self, edit: PolicyEdit) -> Content:
        """The tools that got no level, with what they get instead, and then the changes."""
        shown = []
        if undecided := [name for name in self._scores.undecided_tools if name not in self._report.chosen]:
            given = [f"{name} ({edit.policy.level_for(name) or 'no rule'})" for name in undecided]
            heading = plain(f"This run found no level for {count(len(undecided), 'tool')}.", f"bold {WARN}")
            shown += [heading + plain(" The policy leaves each at:"), plain(f"{', '.join(given)}\n")]
        shown += [plain(f"⚠ {sentence}", WARN) for sentence in edit.kept]
        shown += [plain(change) for change in edit.changes] or [plain("No rule had to change.")]
        return lines(shown)


def _policy_path(text: str) -> Path:
    """The path that was typed. A file that is no policy is refused while another can still be typed."""
    path = to_path(text)
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not an ordinary file. Give another path.")
        existing_policy(path)
    except (OSError, ValueError) as error:
        raise InputError(f"That path cannot be used: {error}. Give another.") from error
    return path
