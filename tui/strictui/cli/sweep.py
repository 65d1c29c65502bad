"""`strictui sweep`: runs a suite on each combination of profiles and flag values."""

import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

import click

from strictui.cli.options import checked_policy, json_option, launch_options, policy_option
from strictui.cli.output import print_json, progress_bar, say, show_report, tell
from strictui.cli.serving import ask_consent, launched, run_until_signalled
from strictui.cli.suite_run import gate_options, passes, plan_options, replacing_tools_option, tell_notes
from strictui.engine.profiles.catalogue import find_profile
from strictui.engine.profiles.policy_file import load_policy
from strictui.engine.profiles.profile import Profile, parse_settings
from strictui.model.target import Consent, PolicyChoice
from strictui.runs.bench.gates import Gate
from strictui.runs.bench.runner import PlanOptions, Runner, make_plan
from strictui.runs.bench.suite import open_suite
from strictui.runs.bench.sweep import Combination, Sweep, combinations
from strictui.runs.setup import DEFAULT_CONCURRENCY
from strictui.runs.store.runs import open_store
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.stored_runs import sweep_report, sweep_reports
from strictui.util.errors import EngineError, InputError


@click.command()
@click.argument("source", metavar="SUITE")
@click.option(
    "--profile", "profiles", multiple=True, required=True, metavar="P", help="A profile to launch. Repeat it for more."
)
@click.option(
    "--vary",
    multiple=True,
    metavar="FLAG=VALUE",
    help="A value to try for a flag; empty unsets it. Repeat it for more.",
)
@click.option(
    "--concurrency",
    "loads",
    multiple=True,
    type=click.IntRange(1, 1024),
    help="Cases at once. Repeat it to vary the load.",
)
@policy_option
@launch_options
@plan_options
@replacing_tools_option
@gate_options
@click.option("--dry-run", is_flag=True, help="List the launches, and what the checks say of each.")
@json_option
def sweep(
    source: str,
    profiles: tuple[str, ...],
    vary: tuple[str, ...],
    loads: tuple[int, ...],
    policy: PolicyChoice | None,
    settings: tuple[str, ...],
    consent: Consent,
    chosen: PlanOptions,
    name: str | None,
    resume: str | None,
    gate: Gate,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Run SUITE on each combination of profiles and flag values. Exits 1 if one misses a gate."""
    policy = checked_policy(policy)
    flags = parse_settings(settings)
    bases = [find_profile(profile).with_flags(flags).with_policy(policy) for profile in profiles]
    for base in bases:
        if base.policy_file:
            load_policy(base.policy_file)  # now, and not when its row comes, hours later
    launches = combinations(bases, vary, list(loads) or [DEFAULT_CONCURRENCY])
    suite = open_suite(source)
    tell_notes(suite)
    if dry_run:
        _show(launches, Workstation.survey_for_dry_run(), as_json)
        return
    with open_store() as store:
        name = resume or name or store.free_name("sweep")
        earlier = store.sweep_rows(name)
        if earlier and not resume:
            raise InputError(f"A sweep is already named {name}. Use --resume.")
        if resume and not earlier:
            raise InputError(f"No sweep is named {name}. See `strictui runs list`.")
        plan = make_plan(suite, chosen, earlier[0] if earlier else None)
        gate.check(plan)
        ask_consent([launch.profile for launch in launches], Workstation.survey(), consent)
        work = Sweep(store, name, suite, plan, launches)
        tell(f"Sweep {name}. If it is stopped, run the same command with --resume {name}")
        run_until_signalled(_finish(work))
        rows = sweep_reports(store, work.rows())
    show_report(sweep_report(name, rows), as_json)
    passed = [passes(gate, row) for row in rows]  # a list, so that each row's verdict is printed
    if not all(passed):
        sys.exit(1)
    if all(row.run.state != "done" for row in rows):
        raise EngineError("No combination ran to its end.")


async def _finish(work: Sweep) -> None:
    """With each launch's stages, and a progress bar for each row."""
    current_bar = ExitStack()

    def show_progress(runner: Runner) -> None:
        current_bar.close()
        bar = progress_bar(runner.run.name, runner.run.total, lambda: runner.time_left)
        runner.on_case = current_bar.enter_context(bar)

    @asynccontextmanager
    async def launch(profile: Profile) -> AsyncIterator[Server]:
        async with launched(Session(), profile, Workstation.survey()) as server:
            with current_bar:
                yield server

    work.on_runner = show_progress
    work.on_refusal = tell
    await work.finish(launch)


def _show(launches: list[Combination], workstation: Workstation, as_json: bool) -> None:
    listed = []
    for launch in launches:
        command = workstation.command(launch.profile)
        warnings = [concern.message for concern in workstation.concerns(launch.profile)]
        rows = [launch.label(load) for load in launch.concurrencies]
        public = command.public
        listed.append({"rows": rows, "argv": public.argv, "env": public.env, "warnings": warnings})
        if not as_json:
            say("\n".join([*rows, f"  $ {command.shell_line()}", *(f"  ⚠ {warning}" for warning in warnings)]))
    if as_json:
        print_json({"launches": listed})
