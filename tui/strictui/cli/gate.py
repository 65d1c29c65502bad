"""The options of `bench`, `trial` and `sweep` that make a run fail in CI."""

import functools
from typing import Any

import click

from strictui.cli.options import Handler
from strictui.cli.output import tell
from strictui.runs.bench.gates import Gate
from strictui.runs.bench.report import BenchReport

_SHARE = click.FloatRange(0, 1)
_NUMBER = click.IntRange(0)
_LANE_HELP = (
    "The lane that the gates judge. By default --min-right and --max-wrong judge the recommended policy of a run "
    "that has guarded and strict. Otherwise it is strict, or else the last lane."
)


def passes(gate: Gate, report: BenchReport) -> bool:
    """Whether a run passes, which it also says on standard error."""
    if not gate.has_limit:
        return True
    ruling = gate.ruling(report)
    tell(f"{report.run.name} {'passed' if ruling.passes else 'missed'} the gate: {ruling.clause}.")
    return ruling.passes


def gate_options(handler: Handler) -> Handler:
    """Gives the handler one `gate` for all of them."""

    @click.option(
        "--min-right", type=_SHARE, metavar="FRACTION", help="Exit 1 if less of the cases that expect a call are right."
    )
    @click.option("--max-wrong", type=_NUMBER, metavar="N", help="Exit 1 if more turns than this are silently wrong.")
    @click.option("--max-harm", type=_NUMBER, metavar="N", help="Exit 1 if the mask harmed more turns than this.")
    @click.option("--min-schema-accuracy", type=_SHARE, metavar="X", help="Exit 1 if less of the calls are valid.")
    @click.option("--gate-lane", metavar="L", help=_LANE_HELP)
    @functools.wraps(handler)
    def with_gate(
        *args: Any,
        min_right: float | None,
        max_wrong: int | None,
        max_harm: int | None,
        min_schema_accuracy: float | None,
        gate_lane: str | None,
        **options: Any,
    ) -> Any:
        return handler(*args, gate=Gate(min_right, max_wrong, min_schema_accuracy, max_harm, gate_lane), **options)

    return with_gate
