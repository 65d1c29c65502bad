"""The forms that start a run, a sweep or an extraction."""

import shlex
from dataclasses import dataclass, field, replace

from strictui.engine.profiles.catalogue import find_profile
from strictui.extract.decoding import check_encoding
from strictui.extract.sources import ReadOptions
from strictui.lanes.registry import parse_lanes
from strictui.runs.bench.runner import PlanOptions
from strictui.runs.bench.sweep import Combination, combinations
from strictui.runs.setup import DEFAULT_CONCURRENCY, DEFAULT_LANES
from strictui.ui.widgets.dialogs import Answer, Form, Toggle
from strictui.ui.widgets.line import LineInput
from strictui.util.errors import InputError
from strictui.util.paths import SHIPPED_NAME

MAX_CASES = 10**9
MAX_CONCURRENCY = 1024


@dataclass(frozen=True)
class RunOptions:
    """What the user chose for a run or a sweep."""

    suite: str  # a name or a path
    plan: PlanOptions
    launches: list[Combination] = field(default_factory=list)  # only a sweep has any


@dataclass(frozen=True)
class ExtractionOptions:
    """What the user chose for an extraction."""

    texts: str
    schema: str  # empty if none was given
    reading: ReadOptions


class StartForm(Form[Answer]):
    """A form whose answer starts a job."""

    HINT = "tab Next · enter Start · esc Cancel"
    CONFIRM = "Start"


class RunForm(StartForm[RunOptions]):
    """The form that starts a run of a suite."""

    def __init__(self, title: str = "Run a suite", message: str = "", **more_fields: LineInput) -> None:
        fields: dict[str, LineInput | Toggle] = {
            "Suite": LineInput(SHIPPED_NAME, f"{SHIPPED_NAME}, bfcl:CATEGORY, or a file", paths=True),
            "Lanes": LineInput("", f"{','.join(DEFAULT_LANES)}; guarded too for a recording or a trial"),
            "First cases": LineInput("", "all"),
            "Concurrency": LineInput("", str(DEFAULT_CONCURRENCY)),
            "X-ray": Toggle(None, "default"),
            "Thinking": Toggle(None, "default"),
        }
        super().__init__(title, fields | more_fields, message)

    def answer(self) -> RunOptions:
        limit = self.number("First cases", 1, MAX_CASES)
        concurrency = self.number("Concurrency", 1, MAX_CONCURRENCY)
        plan = PlanOptions(concurrency=concurrency or DEFAULT_CONCURRENCY, limit=limit)
        # What is left as offered is for `make_plan` to choose, as it is on the command line.
        if lanes := self.text("Lanes"):
            plan["lanes"] = parse_lanes(lanes)
        if (xray := self.switch("X-ray")) is not None:
            plan["xray"] = xray
        if (thinking := self.switch("Thinking")) is not None:
            plan["thinking"] = "on" if thinking else "off"
        return RunOptions(self.text("Suite"), plan)


class SweepForm(RunForm):
    """The form that starts a sweep: a run's fields, then the profiles and what to vary."""

    def __init__(self, profile: str) -> None:
        super().__init__(
            "Sweep",
            "Each combination is launched in turn, so a server that was launched or found is stopped first.",
            Profiles=LineInput(profile, "names, with spaces between"),
            Vary=LineInput("", "FLAG=A FLAG=B concurrency=1 concurrency=16"),
        )

    def answer(self) -> RunOptions:
        options = super().answer()
        try:
            names = shlex.split(self.text("Profiles"))
            varied = shlex.split(self.text("Vary"))
        except ValueError as error:
            raise InputError(f"{error}. Quote as you would in a shell.") from error
        if not names:
            raise InputError("Name at least one profile.")
        profiles = [find_profile(name) for name in names]
        launches = combinations(profiles, varied, [options.plan["concurrency"]])
        return replace(options, launches=launches)


class ExtractionForm(StartForm[ExtractionOptions]):
    """The form that starts an extraction."""

    def __init__(self) -> None:
        fields = {
            "Texts": LineInput(SHIPPED_NAME, "JSON Lines, CSV, a mail or a folder", paths=True),
            "Schema": LineInput("", f"the JSON Schema of one record; {SHIPPED_NAME} needs none", paths=True),
            "Text column": LineInput("", "text"),
            "Encoding": LineInput("", "UTF-8; or a name, such as cp1252"),
        }
        super().__init__("Extract records", fields)

    def answer(self) -> ExtractionOptions:
        reading = ReadOptions(text_column=self.text("Text column") or None, encoding=self.text("Encoding") or None)
        if reading.encoding:
            check_encoding(reading.encoding)
        return ExtractionOptions(self.text("Texts"), self.text("Schema"), reading)
