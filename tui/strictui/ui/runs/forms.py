"""The forms that start a run, a sweep or an extraction."""

import shlex
from dataclasses import dataclass, field

from textual.app import ComposeResult
from textual.containers import Grid
from textual.widgets import Label

from strictui.core.errors import InputError
from strictui.engine.catalogue import find_profile
from strictui.engine.hardware import whole_number
from strictui.lanes.registry import parse_lanes
from strictui.suites.runner import Plan
from strictui.suites.sweep import Combination, combinations
from strictui.ui.widgets.dialogs import Dialog, Line

_SUITE = {
    "suite": ("Suite", "builtin", "builtin, bfcl:CATEGORY, or a file"),
    "lanes": ("Lanes", "loose,strict", ""),
    "limit": ("First cases", "", "all"),
    "concurrency": ("Concurrency", "8", ""),
    "xray": ("X-ray", "off", "on or off"),
}
_SWEEP = {
    "profiles": ("Profiles", "", "names, with spaces between"),
    "vary": ("Vary", "", "FLAG=A FLAG=B concurrency=1 concurrency=16"),
}
_EXTRACTION = {
    "texts": ("Texts", "builtin", "JSON Lines, CSV or a folder"),
    "schema": ("Schema", "", "the JSON Schema of one record"),
    "column": ("Text column", "", "text"),
}


@dataclass(frozen=True)
class Order:
    source: str
    plan: Plan
    launches: list[Combination] = field(default_factory=list)


class _Form(Dialog[object]):
    HINT = "tab Next · enter Start · esc Cancel"
    CONFIRM = "Start"

    def __init__(self, title: str, message: str, fields: dict[str, tuple[str, str, str]]) -> None:
        super().__init__(title, message)
        self._fields = fields

    def compose_body(self) -> ComposeResult:
        with Grid(classes="form"):
            for name, (title, value, placeholder) in self._fields.items():
                yield Label(title)
                yield Line(value, placeholder, paths=name in ("suite", "texts", "schema"), id=name)

    def typed(self, name: str) -> str:
        return self.query_one(f"#{name}", Line).value.strip()


class RunForm(_Form):
    """With a profile's name to start from, it is a sweep."""

    def __init__(self, profile: str | None = None) -> None:
        sweep = {} if profile is None else _SWEEP | {"profiles": ("Profiles", profile, _SWEEP["profiles"][2])}
        message = "Each combination is launched in turn, so a server that was launched here is stopped first."
        super().__init__("Sweep" if sweep else "Run a suite", message if sweep else "", _SUITE | sweep)

    def answer(self) -> Order:
        limit, concurrency = (whole_number(self.typed(name)[:9], 0) for name in ("limit", "concurrency"))
        if not 1 <= concurrency <= 1024 or (self.typed("limit") and not limit):
            raise InputError("First cases must be a whole number above 0, and concurrency one from 1 to 1024.")
        if self.typed("xray") not in ("on", "off"):
            raise InputError("X-ray must be on or off.")
        plan = Plan(parse_lanes(self.typed("lanes")), concurrency, limit or None, self.typed("xray") == "on")
        if "vary" not in self._fields:
            return Order(self.typed("suite"), plan)
        try:
            names, varied = shlex.split(self.typed("profiles")), shlex.split(self.typed("vary"))
        except ValueError as error:
            raise InputError(f"{error}. Quote as you would in a shell.") from error
        if not names:
            raise InputError("Name at least one profile.")
        return Order(self.typed("suite"), plan, combinations(list(map(find_profile, names)), varied, [concurrency]))


class ExtractionForm(_Form):
    def __init__(self) -> None:
        super().__init__("Extract records", "", _EXTRACTION)

    def answer(self) -> list[str]:
        return [self.typed(name) for name in _EXTRACTION]
