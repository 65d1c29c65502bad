"""What a command does with a benchmark's report: it shows that or its cases, and writes its answer as a policy."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from strictui.checks.turn.judged_lane import Effect, WhyUnknown
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.cli.output import print_json, print_pieces, say, say_blocks, tell
from strictui.cli.turn import say_lane
from strictui.engine.profiles.policy_file import existing_policy, notes_after_run, save_policy
from strictui.report.document import Block, Code, Paragraph
from strictui.report.turn import TurnView
from strictui.report.words import harm_text
from strictui.runs.bench.case_groups import CaseGroup
from strictui.runs.bench.report import BenchReport, case_card
from strictui.runs.store.runs import BenchRun, RunStore, StoredCase, encode
from strictui.util.errors import InputError
from strictui.util.jsondata import Json
from strictui.util.records import Record, to_json
from strictui.util.text import count, one_line

_MOST_TELLING = ("silently_wrong", "changed", "invalid", "declined", "failed")


class _MaskEffect(Record, frozen=True):
    """What one lane's mask did to a case, in the JSON."""

    effect: Effect
    harms: list[str]  # the worst comes first
    unknown_because: WhyUnknown | None


def say_report(report: BenchReport, *, with_details: bool) -> None:
    lines = say_blocks([*report.blocks("full" if with_details else "brief"), *_next_steps(report, with_details)])
    if sys.stdout.isatty() and lines >= shutil.get_terminal_size().lines:  # the answer has scrolled away
        say()
        say_blocks([*report.answer(), *report.bars()])


def _next_steps(report: BenchReport, with_details: bool) -> list[Block]:
    name = shlex.quote(report.run.name)
    commands = {} if with_details else {"The details:": f"show {name}"}
    if group := _most_telling(report):
        commands["A count's cases:"] = f"show {name} --cases {group.lane}:{group.counted}"
    commands["A page to send:"] = f"export {name} --format html -o report.html"
    stored = [] if with_details else [Paragraph(f"Stored as {report.run.name}.")]
    return [Paragraph(""), *stored, *(Code(f"{label:<18}strictui runs {rest}") for label, rest in commands.items())]


def _most_telling(report: BenchReport) -> CaseGroup | None:
    """The count whose cases a reader most likely wants: the gravest, in the first bar that has it."""
    groups = [group for group in report.groups if group.numbers]
    ranks = {counted: rank for rank, counted in enumerate(_MOST_TELLING)}
    return min(groups, key=lambda group: ranks.get(group.counted, len(ranks)), default=None)


def show_case(store: RunStore, run: BenchRun, number: int, as_json: bool) -> None:
    stored = _stored(store, run, number)
    if as_json:
        print_json(_case_json(stored, run))
        return
    say(f"You: {stored.case.prompt}")
    turn = stored.judged(run.lanes)
    effects = _mask_effects(turn, run)
    for lane in TurnView(turn).lanes:
        say_lane(lane)
        if lane.name in effects:
            say(f"  the mask's effect: {lane.effect}")


def show_cases(store: RunStore, run: BenchRun, group: CaseGroup, as_json: bool) -> None:
    """The cases are read and printed one at a time, so that there may be any number."""
    cases = (_stored(store, run, number) for number in group.numbers)
    if as_json:
        print_pieces(_json_pieces(run, group, cases))
        return
    say(f"{group.title}.")
    if group.unknown:
        say(f"It is not known of {count(len(group.unknown), 'more case')}.")
    for stored in cases:
        say()
        say_blocks([case_card(stored, run, run.lanes)])


def _stored(store: RunStore, run: BenchRun, number: int) -> StoredCase:
    found = store.case(run, number - 1) if number <= run.total else None
    if found is None:
        raise InputError(f"{run.name} has no stored case {number}. It has {run.done} of {run.total}.")
    return found


def _mask_effects(turn: JudgedTurn, run: BenchRun) -> dict[str, _MaskEffect]:
    """As in the counts, a mask's effect is told only once every lane has answered."""
    lanes = turn.masked_lanes if len(turn.lanes) == len(run.lanes) else []
    return {lane.label: _MaskEffect(lane.effect, list(map(harm_text, lane.harms)), lane.why_unknown) for lane in lanes}


def _case_json(stored: StoredCase, run: BenchRun) -> Json:
    turn = stored.judged(run.lanes)
    return {
        "case": stored.number,
        "request": stored.case.to_json(),
        "lanes": [result.to_json() for result in turn.results],
        "effects": to_json(_mask_effects(turn, run)),
    }


def _json_pieces(run: BenchRun, group: CaseGroup, cases: Iterator[StoredCase]) -> Iterator[str]:
    """One JSON object, whose list of cases is never whole in memory."""
    head = {"run": run.name, "lane": group.lane, "what": group.counted, "tool": group.tool, "unknown": group.unknown}
    yield encode(head).removesuffix("}") + ', "cases": ['
    for index, stored in enumerate(cases):
        yield (", " if index else "") + encode(_case_json(stored, run))
    yield "]}\n"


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
    help="Write each tool's level to this policy file, which keeps its other rules.",
)


def write_recommended_policy(path: Path, report: BenchReport) -> None:
    """Also names, on standard error, each rule that it changed or had to keep, and each tool with no level."""
    start = existing_policy(path)
    edit = report.policy_edit(start)
    save_policy(path, edit.policy, notes_after_run(path, edit.policy, report.note))
    tell(f"Wrote the policy to {path}. Deploy it with `strictui serve PROFILE --policy {path}`.")
    for change in edit.changes if start else ():
        tell(f"  {change}")
    for sentence in edit.kept:
        tell(f"Warning: {sentence}")
    if undecided := report.scores.undecided_tools:
        names = one_line(", ".join(undecided))
        tell(f"Warning: this run found no level for {count(len(undecided), 'tool')}: {names}")
