"""The forms that start a run, a sweep or an extraction."""

import shlex
from dataclasses import dataclass, field, replace

from strictui.engine.catalogue import find_profile
from strictui.lanes.registry import parse_lanes
from strictui.runs.bench.runner import PlanOptions
from strictui.runs.bench.sweep import Combination, combinations
from strictui.runs.setup import DEFAULT_CONCURRENCY, DEFAULT_LANES
from strictui.ui.widgets.dialogs import Answer
from strictui.ui.widgets.form import Form, Toggle
from strictui.ui.widgets.line import Line
from strictui.util.errors import InputError
from strictui.util.paths import SHIPPED_NAME


@dataclass(frozen=True)
class Order:
    source: str
    chosen: PlanOptions
    launches: list[Combination] = field(default_factory=list)


class _StartForm(Form[Answer]):
    HINT, CONFIRM = "tab Next · enter Start · esc Cancel", "Start"


class RunForm(_StartForm[Order]):
    def __init__(self, title: str = "Run a suite", message: str = "", **more: Line) -> None:
        fields: dict[str, Line | Toggle] = {
            "Suite": Line(SHIPPED_NAME, f"{SHIPPED_NAME}, bfcl:CATEGORY, or a file", paths=True),
            "Lanes": Line(",".join(DEFAULT_LANES)),
            "First cases": Line("", "all"),
            "Concurrency": Line("", str(DEFAULT_CONCURRENCY)),
            "X-ray": Toggle(False),
        }
        super().__init__(title, fields | more, message)

    def answer(self) -> Order:
        limit, concurrency = self.number("First cases", 1, 10**9), self.number("Concurrency", 1, 1024)
        chosen = PlanOptions(
            lanes=parse_lanes(self.text("Lanes")),
            concurrency=concurrency or DEFAULT_CONCURRENCY,
            limit=limit,
            xray=bool(self.switch("X-ray")),
        )
        return Order(self.text("Suite"), chosen)


class SweepForm(RunForm):
    def __init__(self, profile: str) -> None:
        super().__init__(
            "Sweep",
            "Each combination is launched in turn, so a server that was launched here is stopped first.",
            Profiles=Line(profile, "names, with spaces between"),
            Vary=Line("", "FLAG=A FLAG=B concurrency=1 concurrency=16"),
        )

    def answer(self) -> Order:
        order = super().answer()
        try:
            names, varied = shlex.split(self.text("Profiles")), shlex.split(self.text("Vary"))
        except ValueError as error:
            raise InputError(f"{error}. Quote as you would in a shell.") from error
        if not names:
            raise InputError("Name at least one profile.")
        return replace(
            order, launches=combinations(list(map(find_profile, names)), varied, [order.chosen["concurrency"]])
        )


class ExtractionForm(_StartForm[tuple[str, str, str]]):
    def __init__(self) -> None:
        fields = {
            "Texts": Line(SHIPPED_NAME, "JSON Lines, CSV or a folder", paths=True),
            "Schema": Line("", f"the JSON Schema of one record; {SHIPPED_NAME} needs none", paths=True),
            "Text column": Line("", "text"),
        }
        super().__init__("Extract records", fields)

    def answer(self) -> tuple[str, str, str]:
        return self.text("Texts"), self.text("Schema"), self.text("Text column")
