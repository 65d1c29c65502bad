"""The self-check's report, in a form that can be pasted into a public bug ticket."""

import platform
import re
from pathlib import Path

from msgspec.structs import replace

from strictui import __version__
from strictui.engine.install.requirements import Check
from strictui.engine.launch.command import Command
from strictui.probe.protocol import POLICY_VARIABLE
from strictui.session.server import Server
from strictui.util.records import Record


class TicketSetup(Record, frozen=True):
    """What was launched, and on what."""

    strictui: str
    system: str
    profile: str
    model: str
    revision: str | None
    vllm: str | None
    xgrammar: str | None
    command: str


class Ticket(Record, frozen=True):
    """A launch's set-up and its checks. It has no key, and no name of the user or the host."""

    setup: TicketSetup
    checks: list[Check]


def write_ticket(profile: str, command: Command, server: Server | None, checks: list[Check]) -> Ticket:
    """`server` is None if the launch failed."""
    withheld = command.withheld

    def public(text: str) -> str:
        if policy_file := command.env.get(POLICY_VARIABLE):
            text = text.replace(policy_file, "<policy>")
        return _without_home(withheld.public_text(text))

    probe = server.probe if server else None
    setup = TicketSetup(
        strictui=__version__,
        system=f"{platform.system()} {platform.release()} on {platform.machine()}",
        profile=public(profile),
        model=public(command.model),
        revision=probe.revision if probe else None,
        vllm=server.version if server else None,
        xgrammar=probe.xgrammar if probe else None,
        command=public(command.shell_line()),
    )
    return Ticket(setup, [replace(check, message=public(check.message)) for check in checks])


def _without_home(text: str) -> str:
    """The home folder's path usually holds the user's name."""
    home = str(Path.home()).rstrip("/")
    return re.sub(rf"(?<![\w/]){re.escape(home)}(?![\w.-])", "~", text) if home else text
