"""`strictui doctor`: checks this machine or a profile's launch, explains a log, or writes a ticket."""

import asyncio
import platform
import re
import sys
from contextlib import suppress
from itertools import chain
from pathlib import Path

import click
from msgspec.structs import replace

from strictui import __version__
from strictui.cli.options import checked_policy, json_option, launch_options, policy_option
from strictui.cli.output import print_json, say, tell
from strictui.cli.serving import approve, launched, run_until_signalled
from strictui.engine import hardware
from strictui.engine.diagnosis import read_log
from strictui.engine.fit.verdict import best_fit
from strictui.engine.install.requirements import Check, check_machine
from strictui.engine.launch.command import Command
from strictui.engine.profiles.catalogue import load_catalogue
from strictui.engine.profiles.profile import Profile
from strictui.model.target import Consent, PolicyChoice, Target
from strictui.probe.protocol import POLICY_VARIABLE
from strictui.selfcheck import Expected, check_server
from strictui.session.launch import LaunchRefused
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.util.errors import EngineError, InputError
from strictui.util.files import open_text
from strictui.util.jsondata import Json
from strictui.util.records import Record

_GLYPHS = {"ok": "✓", "failed": "✗", "unknown": "?"}
_EXIT_SECONDS = 30  # for an engine that has died to end, so that its log can be explained


@click.command()
@click.option("--log", type=click.Path(path_type=Path), help="Explain this vLLM log instead.")
@click.option("--profile", metavar="P", help="Launch this profile, and check each of the probe's readings.")
@policy_option
@launch_options
@json_option
def doctor(
    log: Path | None,
    profile: str | None,
    policy: PolicyChoice | None,
    settings: tuple[str, ...],
    consent: Consent,
    as_json: bool,
) -> None:
    """Check this machine or a profile's launch, or explain a vLLM log."""
    if log and profile:
        raise click.UsageError("--log explains a log, and --profile launches. Give one of them.")
    if not profile and (settings or policy or consent != Consent()):
        raise click.UsageError("--set, --policy, --level, --yes and --trust go with --profile.")
    if log:
        _explain(log, as_json)
    elif profile:
        target = Target(profile=profile, settings=settings, consent=consent, policy=checked_policy(policy))
        _check_profile(target, as_json)
    elif as_json:
        print_json({"checks": _checks_json(_checks())})
    else:
        _say_checks(_checks())


def _checks_json(checks: list[Check]) -> list[Json]:
    return [check.to_json() | {"ok": check.state == "ok"} for check in checks]


def _say_checks(checks: list[Check]) -> None:
    for check in checks:
        say(f"{_GLYPHS[check.state]} {check.name:<9} {check.message}")


def _check_profile(target: Target, as_json: bool) -> None:
    """Prints the report whatever happened. The status is 3 if the launch failed, and 1 if another check did."""
    workstation = Workstation.survey()
    profile = approve(workstation.chosen_profile(target), workstation, target.consent)
    ticket = run_until_signalled(_launch_and_check(profile, workstation))
    if as_json:
        print_json({"setup": ticket.setup.to_json(), "checks": _checks_json(ticket.checks)})
    else:
        for name, value in ticket.setup.to_json().items():
            say(f"{name:<11} {value or 'n/a'}")
        say()
        _say_checks(ticket.checks)
        say(f"\n{_conclusion(ticket.checks)}")
    failed = {check.name for check in ticket.checks if check.state == "failed"}
    if failed:
        sys.exit(EngineError.exit_status if "launch" in failed else 1)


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


async def _launch_and_check(profile: Profile, workstation: Workstation) -> Ticket:
    session = Session()
    server = None
    checks = []
    try:
        async with launched(session, profile, workstation) as server:
            assert session.launch
            seconds = sum(stage.seconds for stage in session.launch.log.stages)
            warnings = [concern.message for concern in session.launch.warnings]
            checks.append(Check("launch", "ok", " ".join([f"It was ready in {seconds:.0f} s.", *warnings])))
            tell("Checking each hook and reading")
            checks += await check_server(server, Expected.of(session.launch))
            if not await server.answers():
                with suppress(TimeoutError):
                    raise await asyncio.wait_for(session.engine_failure(), _EXIT_SECONDS)
                raise EngineError("The server stopped answering during the checks.")
    except (EngineError, LaunchRefused) as error:
        checks.append(Check("launch", "failed", str(error)))
    # After the launch, which may have installed the engine, and whose memory is now free.
    machine_checks = await asyncio.to_thread(check_machine, hardware.read_machine())
    command = session.launch.command if session.launch else workstation.command(profile)
    return _write_ticket(profile.name, command, server, machine_checks + checks)


def _conclusion(checks: list[Check]) -> str:
    sentences = [f"{sum(check.state == 'ok' for check in checks)} of {len(checks)} checks passed."]
    for state, heading in (("failed", "These failed"), ("unknown", "These could not be checked")):
        if names := dict.fromkeys(check.name for check in checks if check.state == state):
            sentences.append(f"{heading}: {', '.join(names)}.")
    return " ".join(sentences)


def _explain(log: Path, as_json: bool) -> None:
    with open_text(log, errors="replace") as file:
        lines = iter(lambda: file.readline(100_000), "")
        first = next(lines, None)
        if first is None:
            raise InputError(f"{log}: it is empty. Give vLLM's output, with its standard error.")
        reading = read_log(chain([first], lines))
    diagnosis = reading.failure
    healthy = "This log shows no failure."
    if not reading.became_ready:
        healthy += " Nor does it show a server that became ready: give all of vLLM's output, with its standard error."
    if as_json:
        print_json(diagnosis.to_json() if diagnosis else {"cause": None, "message": healthy, "fix": None})
    else:
        say(f"{log}, line {diagnosis.line_number}: {diagnosis}" if diagnosis else healthy)


def _checks() -> list[Check]:
    machine = hardware.read_machine()
    profiles, broken = load_catalogue()
    suited = best_fit(profiles, machine)
    return [
        *check_machine(machine),
        Check("profiles", "ok", f"{len(profiles)}; {suited.name} suits this machine"),
        *(Check("profiles", "failed", profile.problem) for profile in broken),
    ]


def _write_ticket(profile: str, command: Command, server: Server | None, checks: list[Check]) -> Ticket:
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
