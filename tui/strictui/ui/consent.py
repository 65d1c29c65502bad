"""The questions before a launch, or before a file's MCP servers are started, as dialogs."""

import asyncio

from textual.app import App, ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from strictui.engine.install.requirements import require_installable
from strictui.engine.profiles.profile import Profile
from strictui.model.target import Consent
from strictui.session.workstation import Question, Workstation
from strictui.ui.text import plain
from strictui.ui.widgets.dialogs import AskText, Confirm


class ConfirmServers(Confirm):
    """The question before a file's MCP servers are started. It scrolls, so that every command can be read whole."""

    HINT = "y Yes · ↑↓ Scroll · esc Cancel"
    BINDINGS = [("down", "scroll(1)", "Down"), ("up", "scroll(-1)", "Up")]

    def __init__(self, question: str) -> None:
        super().__init__("Allow these MCP servers?", "", "Allow")
        self._commands = VerticalScroll(Static(plain(f"{question}\n")))

    def compose_body(self) -> ComposeResult:
        yield self._commands

    def on_resize(self) -> None:
        self._commands.styles.max_height = max(1, self.size.height * 7 // 10)  # in rows, as for Choose

    def action_scroll(self, rows: int) -> None:
        self._commands.scroll_relative(y=rows, animate=False)


async def approve(app: App[None], profiles: list[Profile], consent: Consent) -> list[Profile] | None:
    """The profiles with the user's answers, or None if they declined anything. Nothing is asked twice."""
    workstation = await asyncio.to_thread(Workstation.survey)
    doubts: list[str] = []
    if build := workstation.missing_build:
        doubts = await asyncio.to_thread(require_installable, build, workstation.machine)
    agreed: set[Question] = set()
    approved = []
    for profile in profiles:
        answered = await _with_files(app, profile)
        if answered is None:
            return None
        for question in workstation.questions([answered]):
            if question in agreed or question.is_answered_by(consent):
                continue
            if not await app.push_screen_wait(_dialog(answered, question, doubts)):
                return None
            agreed.add(question)
        approved.append(answered)
    return approved


async def _with_files(app: App[None], profile: Profile) -> Profile | None:
    for flag, what in profile.unanswered.items():
        answer = await app.push_screen_wait(AskText(f"{profile.name} needs a file", f"Give {what}.", paths=True))
        if not answer:
            return None
        profile = profile.with_flags({flag: answer})
    return profile


def _dialog(profile: Profile, question: Question, doubts: list[str]) -> Confirm:
    """`doubts` are the checks of an install that could not be made."""
    title = f"Launch {profile.name}?"
    if question.about == "install":
        return Confirm(title, "\n\n".join([f"No vLLM was found. {question.message}", *doubts]), "Install")
    return Confirm(title, question.message, "Allow")
