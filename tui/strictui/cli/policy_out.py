"""The --policy-out option, which writes a run's answer as a policy."""

from pathlib import Path

import click

from strictui.cli.output import tell
from strictui.engine.profiles.policy_file import existing_policy, save_policy
from strictui.runs.bench.report import BenchReport
from strictui.util.text import count, one_line


def _checked(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """A file that is no policy is refused now, and not after the run."""
    if path:
        existing_policy(path)
    return path


policy_out_option = click.option(
    "--policy-out",
    type=click.Path(path_type=Path, dir_okay=False),
    metavar="F",
    callback=_checked,
    help="Write each tool's level as a policy. One that is there keeps its other rules.",
)


def write_recommended_policy(path: Path, report: BenchReport) -> None:
    """Also names, on standard error, each rule that it changed or had to keep, and each tool with no level."""
    start = existing_policy(path)
    edit = report.policy_edit(start)
    save_policy(path, edit.policy)
    tell(f"Wrote the policy to {path}. Deploy it with `strictui serve PROFILE --policy {path}`.")
    for change in edit.changes if start else ():
        tell(f"  {change}")
    for sentence in edit.kept:
        tell(f"Warning: {sentence}")
    if undecided := report.scores.undecided_tools:
        names = one_line(", ".join(undecided))
        tell(f"Warning: this run found no level for {count(len(undecided), 'tool')}: {names}")
