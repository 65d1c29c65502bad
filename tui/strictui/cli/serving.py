"""A server for the length of a command: the questions before a launch, its progress and news, and a clean end."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager
from typing import Any, TypeVar

import click

from strictui.cli.output import tell
from strictui.cli.servers import running_servers
from strictui.engine.install.requirements import require_installable
from strictui.engine.log import LaunchLog
from strictui.engine.profiles.profile import Profile
from strictui.model.levels import PolicyStatus, same_rules
from strictui.model.target import Consent, Target
from strictui.report.words import policy_summary
from strictui.session.launch import refuse_errors, require_lanes
from strictui.session.news import ServerNews
from strictui.session.server import WITHOUT_PROBE, Server
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError
from strictui.util.text import printable

POLL_SECONDS = 2.0

Result = TypeVar("Result")
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class _PrintedLog(LaunchLog):
    """A launch's log that prints each stage, and its progress, as they come."""

    def begin(self, name: str) -> None:
        if not self.stages or self.stages[-1].name != name:
            tell(f"[{sum(stage.seconds for stage in self.stages):4.0f} s] {name}")
        super().begin(name)

    def show_progress(self, detail: str) -> None:
        if self.stages and detail != self.stages[-1].detail and not detail.startswith("+"):
            tell(f"         {detail}")
        super().show_progress(detail)


@asynccontextmanager
async def launched(session: Session, profile: Profile, workstation: Workstation) -> AsyncIterator[Server]:
    """The session's launch, with its stages and warnings on standard error."""
    tell(f"Launching {profile.name} ({profile.public.model})")
    if expected := workstation.expected_start_up(profile):
        tell(f"Last time it took {expected.summary}.")
    for left in running_servers():
        tell(f"Warning: {left.whereabouts} It holds its port and its memory. {left.how_to_stop}")
    warned = [concern for concern in workstation.concerns(profile) if concern.severity == "warning"]
    for concern in warned:
        tell(f"Warning: {concern.message}")
    log = _PrintedLog()
    try:
        async with session.launched(profile, workstation, log) as server:
            assert session.launch
            # The checks know more once the engine has listed its flags.
            for concern in session.launch.warnings:
                if concern not in warned:
                    tell(f"Warning: {concern.message}")
            async with telling_policy_news(server, has_policy_file=profile.policy_file is not None):
                yield server
    finally:
        if log.trouble:
            tell(f"Warning: {log.trouble}.")


class Serving:
    """A command's server. It is made before the event loop starts, since it may ask questions."""

    def __init__(self, target: Target, *, may_choose_profile: bool = False, lanes: Iterable[str] = ()) -> None:
        """Nothing is launched for a run whose `lanes` the profile is known not to give."""
        self._target = target
        self._launch: tuple[Profile, Workstation] | None = None
        if target.url:
            return
        if not (target.profile or may_choose_profile):
            raise InputError("Name a server: --url for a running one, or --profile to launch one.")
        workstation = Workstation.survey()
        profile = workstation.chosen_profile(target)
        require_lanes(profile, lanes)
        self._launch = approve(profile, workstation, target.consent), workstation

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Server]:
        if self._launch:
            async with launched(Session(), *self._launch) as server:
                yield server
        else:
            async with Session().attached(self._target) as server:
                if server.probe is None:
                    tell(WITHOUT_PROBE)
                async with telling_policy_news(server):
                    yield server


def _can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _agrees(question: str) -> bool:
    return _can_ask() and click.confirm(printable(question), err=True)


def agree_to_install(announcement: str, *, given: bool) -> None:
    """What will be downloaded is said even when consent was `given` beforehand."""
    tell(announcement)
    if not given and not _agrees("Install it?"):
        raise InputError("No vLLM was found. Add --yes to install it, or set STRICTUI_ENGINE to a Python that has it.")


def agree_to_servers(announcement: str, *, given: bool) -> None:
    """What a file of MCP servers would run is said even when consent was `given` beforehand."""
    tell(announcement)
    if not given and not _agrees("Allow it?"):
        raise InputError("No MCP server was started. Add --trust-mcp to allow that.")


def ask_consent(profiles: list[Profile], workstation: Workstation, consent: Consent) -> None:
    """Raises unless the user agrees to all that these launches need."""
    if build := workstation.missing_build:
        for doubt in require_installable(build, workstation.machine):
            tell(f"Warning: {doubt}")
    for question in workstation.questions(profiles):
        given = question.is_answered_by(consent)
        if question.about == "install":
            agree_to_install(question.message, given=given)
        elif not given and not _agrees(f"{question.message} Go on?"):
            raise InputError(f"{question.message} Add --trust to allow that.")


def approve(profile: Profile, workstation: Workstation, consent: Consent) -> Profile:
    """Asks what must be asked before a launch. Returns the profile with the answers."""
    if _can_ask():
        answers = {flag: click.prompt(printable(f"Give {what}"), err=True) for flag, what in profile.unanswered.items()}
        profile = profile.with_flags(answers)
    refuse_errors(workstation.concerns(profile))
    ask_consent([profile], workstation, consent)
    return profile


@asynccontextmanager
async def telling_policy_news(server: Server, *, has_policy_file: bool = False) -> AsyncIterator[None]:
    """Tells the server's warnings, and later ones as they come. A server with no policy is never polled."""
    news = ServerNews()
    _tell_warnings(news, server)
    if server.probe is None or not (has_policy_file or server.policy):
        yield
        return
    following = asyncio.create_task(_follow(server, news))
    try:
        yield
    finally:
        following.cancel()


async def _follow(server: Server, news: ServerNews) -> None:
    before = server.policy
    while True:
        await asyncio.sleep(POLL_SECONDS)
        await server.refresh_policy()
        if not server.policy_fault:
            _tell_change(before, server.policy)
        _tell_warnings(news, server)
        before = server.policy


def _tell_change(before: PolicyStatus | None, now: PolicyStatus | None) -> None:
    summary = policy_summary(now or PolicyStatus())
    if not same_rules(before, now):
        tell(f"The policy has changed, and is now: {summary}.")
    elif before and before.problem and not (now and now.problem):
        tell(f"The policy's file is sound again, and the policy is still: {summary}.")


def _tell_warnings(news: ServerNews, server: Server) -> None:
    for warning in news.take(server):
        tell(f"Warning: {warning}")


def run_until_signalled(work: Coroutine[Any, Any, Result], *, signal_is_done: bool = False) -> Result:
    """Runs `work` to its end. A signal cancels it, so that it cleans up, and then exits with 128 + the signal.

    With `signal_is_done`, as for a server, a signal is the usual way to end, and the status is 0.
    """
    received: list[int] = []

    async def guarded() -> Result:
        task = asyncio.ensure_future(work)

        def cancel(number: int) -> None:
            received.append(number)
            task.cancel()

        for number in _SIGNALS:
            under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
            if not under_nohup:
                asyncio.get_running_loop().add_signal_handler(number, cancel, number)
        return await task

    try:
        return asyncio.run(guarded())
    except asyncio.CancelledError:
        sys.exit(0 if signal_is_done else 128 + received[0])
