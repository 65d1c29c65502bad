import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

import click

from strictui.cli.consent import ask_consent
from strictui.cli.options import json_option, launch_options
from strictui.cli.output import print_json, progress_bar, say, show_report, tell
from strictui.cli.planning import Gate, plan_options
from strictui.cli.serving import launched
from strictui.cli.signals import run_until_signalled
from strictui.engine.catalogue import find_profile
from strictui.engine.profile import Profile, parse_settings
from strictui.model.target import Consent
from strictui.runs.bench.runner import PlanOptions, Runner, make_plan
from strictui.runs.bench.suite import open_suite
from strictui.runs.bench.sweep import Combination, Sweep, combinations
from strictui.runs.reports import sweep_report, sweep_reports
from strictui.runs.setup import DEFAULT_CONCURRENCY
from strictui.runs.store.runs import open_store
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.util.errors import EngineError, InputError


@click.command()
@click.argument("source", metavar="SUITE")
@click.option("--profile", "profiles", multiple=True, required=True, metavar="P", help="Repeat it for each profile.")
@click.option(
    "--vary", multiple=True, metavar="FLAG=VALUE", help="Repeat it for each value; an empty one unsets the flag."
)
@click.option("--concurrency", "loads", multiple=True, type=click.IntRange(1, 1024), help="Repeat it to vary the load.")
@launch_options
@plan_options
@click.option("--dry-run", is_flag=True, help="List the launches, and what the checks say of each.")
@json_option
def sweep(
    source: str,
    profiles: tuple[str, ...],
    vary: tuple[str, ...],
    loads: tuple[int, ...],
    settings: tuple[str, ...],
    consent: Consent,
    chosen: PlanOptions,
    name: str | None,
    resume: str | None,
    min_schema_accuracy: float | None,
    gate_lane: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Run SUITE on each combination of profiles and flag values. Exits 1 if one misses a gate."""
    bases = [find_profile(each).with_flags(parse_settings(settings)) for each in profiles]
    todo, suite = combinations(bases, vary, list(loads) or [DEFAULT_CONCURRENCY]), open_suite(source)
    if dry_run:
        _show(todo, Workstation.survey_for_dry_run(), as_json)
        return
    with open_store() as store, ExitStack() as bar:
        name = resume or name or store.free_name("sweep")
        earlier = next(iter(store.sweep_rows(name)), None)
        if bool(earlier) != bool(resume):
            raise InputError(
                f"A sweep is already named {name}. Use --resume."
                if earlier
                else f"No sweep is named {name}. See `strictui runs list`."
            )
        plan = make_plan(suite, chosen, earlier)
        gate, work = Gate(min_schema_accuracy, gate_lane, plan), Sweep(store, name, suite, plan, todo)
        ask_consent([each.profile for each in todo], Workstation.survey(), consent)

        def show_progress(runner: Runner) -> None:
            bar.close()
            runner.on_case = bar.enter_context(progress_bar(runner.run.name, runner.run.total))

        @asynccontextmanager
        async def launch(profile: Profile) -> AsyncIterator[Server]:
            async with launched(Session(), profile, Workstation.survey()) as server:
                with bar:
                    yield server

        work.on_runner = show_progress
        tell(f"Sweep {name}. If it is stopped, run the same command with --resume {name}")
        run_until_signalled(work.finish(launch))
        rows = sweep_reports(store, work.rows())
    show_report(sweep_report(name, rows), as_json)
    passed = [gate.passes(row.scores) for row in rows]  # a list, so that each row's verdict is printed
    if not all(passed):
        sys.exit(1)
    if all(row.run.state != "done" for row in rows):
        raise EngineError("No combination ran to its end.")


def _show(todo: list[Combination], workstation: Workstation, as_json: bool) -> None:
    launches = []
    for each in todo:
        command, problems = workstation.command(each.profile), [c.message for c in workstation.concerns(each.profile)]
        rows = [each.label(load) for load in each.concurrencies]
        launches.append({"rows": rows, "argv": command.argv, "env": command.shown_env, "warnings": problems})
        if not as_json:
            say("\n".join([*rows, f"  $ {command.shell_line()}", *(f"  ⚠ {problem}" for problem in problems)]))
    if as_json:
        print_json({"launches": launches})
