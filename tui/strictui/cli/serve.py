"""`strictui serve`: launches a profile with the probe, and keeps it up or leaves it running."""

import click

from strictui.cli.options import checked_policy, json_option, launch_options, policy_option
from strictui.cli.output import print_json, say, tell
from strictui.cli.serving import approve, launched, run_until_signalled
from strictui.engine.profiles.profile import Profile
from strictui.model.levels import PolicyStatus
from strictui.model.target import Consent, PolicyChoice, Target
from strictui.probe.policy import ToolLevel
from strictui.session.launch import refuse_errors
from strictui.session.proof import prove
from strictui.session.server import Strictness
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.util.records import Record

# A dry run refuses these. What this machine lacks is no fault of the command, which may be meant for another.
_FAULTS_OF_THE_COMMAND = ("bad_flag", "unknown_parser", "bad_policy", "policy_not_applied")


class _Ready(Record, frozen=True):
    """The line that is printed once the server is up."""

    url: str
    pid: int | None
    model: str
    vllm: str | None
    strict: Strictness
    reason: str
    strict_lane: Strictness
    policy: PolicyStatus | None  # the one in force
    held: ToolLevel | None  # the level at which it held the proof's tool


@click.command()
@click.argument("profile")
@click.option("--port", type=click.IntRange(1, 65535), help="The port; by default the first free one from 8000.")
@policy_option
@launch_options
@click.option("--detach", is_flag=True, help="Return once it is ready, and leave it running until `strictui stop`.")
@click.option("--dry-run", is_flag=True, help="Show what would run.")
@json_option
def serve(
    profile: str,
    port: int | None,
    policy: PolicyChoice | None,
    settings: tuple[str, ...],
    consent: Consent,
    detach: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Launch PROFILE with the probe, print one line once ready, and serve until signalled."""
    target = Target(profile=profile, settings=settings, policy=checked_policy(policy))
    workstation = Workstation.survey_for_dry_run() if dry_run else Workstation.survey()
    chosen = workstation.chosen_profile(target)
    if port:
        chosen = chosen.with_flags({"port": port})
    if dry_run:
        _show(chosen, workstation, as_json)
    else:
        chosen = approve(chosen, workstation, consent)
        run_until_signalled(_serve(chosen, workstation, detach, as_json), signal_is_done=not detach)


def _show(profile: Profile, workstation: Workstation, as_json: bool) -> None:
    command = workstation.command(profile)
    concerns = workstation.concerns(profile)
    refuse_errors([concern for concern in concerns if concern.code in _FAULTS_OF_THE_COMMAND])
    for concern in concerns:
        tell(f"Warning: {concern.message}")
    if as_json:
        public = command.public
        print_json({"argv": public.argv, "env": public.env, "warnings": [concern.message for concern in concerns]})
    else:
        say(command.shell_line())


async def _serve(profile: Profile, workstation: Workstation, detach: bool, as_json: bool) -> None:
    session = Session()
    async with launched(session, profile, workstation) as server:
        assert session.launch
        tell("Testing whether strict is on")
        proof = await prove(server)
        await session.measure_speed()
        left = session.launch.leave() if detach else None
        if as_json:
            ready = _Ready(
                url=server.client.url,
                pid=session.launch.pid,
                model=server.model,
                vllm=server.version,
                strict=proof.strict,
                reason=proof.reason,
                strict_lane=proof.strict_lane,
                policy=proof.policy,
                held=proof.held,
            )
            print_json(ready.to_json())
        else:
            where = f"{server.model} at {server.client.url} (vLLM {server.version})"
            say(f"Serving {where}; {proof.summary}: {proof.reason}.")
        if left is None:
            raise await session.engine_failure()
        tell(f"It is left running. {left.how_to_stop}\nLog: {left.log_path}")
