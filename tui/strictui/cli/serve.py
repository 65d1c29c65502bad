import click

from strictui.cli.consent import approve
from strictui.cli.options import json_option, launch_options
from strictui.cli.output import print_json, say, tell
from strictui.cli.serving import launched
from strictui.cli.signals import run_until_signalled
from strictui.engine.profile import Profile
from strictui.model.target import Consent, Target
from strictui.session.launch import refuse_errors
from strictui.session.proof import prove
from strictui.session.session import Session
from strictui.session.workstation import Workstation


@click.command()
@click.argument("profile")
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8000.")
@launch_options
@click.option("--dry-run", is_flag=True, help="Show what would run.")
@json_option
def serve(
    profile: str, port: int | None, settings: tuple[str, ...], consent: Consent, dry_run: bool, as_json: bool
) -> None:
    """Launch PROFILE with the probe, print one line once ready, and serve until signalled."""
    target = Target(profile=profile, settings=settings)
    workstation = Workstation.survey_for_dry_run() if dry_run else Workstation.survey()
    chosen = workstation.chosen_profile(target).with_flags({"port": port} if port else {})
    if dry_run:
        _show(chosen, workstation, as_json)
    else:
        run_until_signalled(_serve(approve(chosen, workstation, consent), workstation, as_json), signal_is_done=True)


def _show(profile: Profile, workstation: Workstation, as_json: bool) -> None:
    command, concerns = workstation.command(profile), workstation.concerns(profile)
    # What this machine lacks is no fault of the command, which may be meant for another.
    refuse_errors([concern for concern in concerns if concern.code in ("bad_flag", "unknown_parser")])
    for concern in concerns:
        tell(f"Warning: {concern.message}")
    if as_json:
        print_json({"argv": command.argv, "env": command.shown_env, "warnings": [c.message for c in concerns]})
    else:
        say(command.shell_line())


async def _serve(profile: Profile, workstation: Workstation, as_json: bool) -> None:
    session = Session()
    async with launched(session, profile, workstation) as server:
        assert session.launch
        tell("Testing whether strict is on")
        proof = await prove(server)
        facts = {"url": server.client.url, "pid": session.launch.pid, "model": server.model, "vllm": server.version}
        if as_json:
            print_json(facts | {"strict": proof.strict, "reason": proof.reason, "strict_lane": proof.strict_lane})
        else:
            where = f"{server.model} at {server.client.url} (vLLM {server.version})"
            say(f"Serving {where}; {proof.summary}: {proof.reason}.")
        raise await session.engine_failure()
