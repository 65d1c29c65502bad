"""`strictui engine`: installs, lists and removes vLLM environments."""

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say, say_blocks, tell
from strictui.cli.serving import agree_to_install, run_until_signalled
from strictui.engine.hardware import read_machine
from strictui.engine.install import installer, kernels
from strictui.engine.install.environments import engines_dir, find_engine, inspect_installed, installed_folders
from strictui.engine.install.requirements import require_installable
from strictui.report.document import Table
from strictui.util.errors import EngineError, InputError
from strictui.util.records import Record, to_json


class _ListedEngine(Record, frozen=True):
    """An engine as `engine list` gives it."""

    name: str
    version: str
    python: str
    in_use: bool


@click.group()
def engine() -> None:
    """Manage vLLM environments."""


@engine.command()
@click.argument("version", required=False)
@click.option("--from", "wheel", metavar="WHEEL", help="A wheel of your choice, by path or URL.")
@click.option("--cpu", is_flag=True, help="Install the CPU build, even beside a GPU.")
@click.option("--skip-checks", is_flag=True, help="Download it even if this machine fails a check.")
@click.option("--yes", is_flag=True, help="Do not ask before downloading.")
@json_option
def install(version: str | None, wheel: str | None, cpu: bool, skip_checks: bool, yes: bool, as_json: bool) -> None:
    """Install VERSION, by default the newest that is tested, and use it from now on."""
    if version and wheel:
        raise InputError("Give a version or --from, not both.")
    machine = read_machine()
    build = installer.choose_build(bool(machine.gpus) and not cpu, version, wheel)
    if not build.installed:
        if not skip_checks:
            for doubt in require_installable(build, machine):
                tell(f"Warning: {doubt}")
        agree_to_install(build.announcement, given=yes)
    installed = run_until_signalled(installer.install(build, tell))
    if as_json:
        print_json({"name": build.name, "python": installed.python, "version": installed.version})
    else:
        say(f"{build.name} is installed: {installed.python}")
    if offer := kernels.download_offer(installed, machine.gpus):
        tell(offer)


@engine.command("download-kernels")
@json_option
def download_kernels(as_json: bool) -> None:
    """Download FlashInfer's precompiled GPU kernels, several GB, into the engine in use."""
    in_use = find_engine()
    if in_use is None:
        raise EngineError("There is no engine. Run `strictui engine install` first.")
    run_until_signalled(kernels.download(in_use, tell))
    if as_json:
        print_json({"python": in_use.python})
    else:
        say(f"The kernels are installed for {in_use.python}.")


@engine.command("list")
@json_option
def list_engines(as_json: bool) -> None:
    """List the engines, with the one in use marked."""
    in_use = find_engine()
    finished = installed_folders()
    engines = [found for folder in finished if (found := inspect_installed(folder))]
    if in_use and all(each.python != in_use.python for each in engines):
        engines.insert(0, in_use)
    listed = [
        _ListedEngine(each.origin, each.version, each.python, in_use is not None and each.python == in_use.python)
        for each in engines
    ]
    unfinished = [folder.name for folder in installer.all_folders() if folder not in finished]
    if as_json:
        print_json({"engines": to_json(listed), "unfinished": unfinished})
        return
    rows = [["*" if each.in_use else "", each.name, each.version, each.python] for each in listed]
    say_blocks([Table(["", "engine", "version", "python"], rows)], wraps=False)
    for name in unfinished:
        say(f"{name} is unfinished: install it again, or remove it.")
    if not listed:
        say("No engine. Run `strictui engine install`.")


@engine.command()
@click.argument("name", required=False)
@json_option
def remove(name: str | None, as_json: bool) -> None:
    """Delete the installed engine NAME, or the only one."""
    names = [folder.name for folder in installer.all_folders()]
    if name is None:
        if len(names) != 1:
            raise InputError(f"Name the engine to remove. {engines_dir()} holds {', '.join(names) or 'none'}.")
        chosen = names[0]
    else:
        # A version alone will do, where only one engine has it.
        matching = [each for each in names if each == name or each.endswith(f"-{name}")]
        chosen = matching[0] if len(matching) == 1 else name
    installer.remove(chosen)
    if as_json:
        print_json({"removed": chosen})
    else:
        say(f"Removed {chosen}.")
