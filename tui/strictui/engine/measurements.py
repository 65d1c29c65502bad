"""What each set-up took when it was last launched on this machine: memory, start-up time and speed.

Each set-up has a small file of its own, so two launches never write the same one, and a damaged one costs no other.
"""

import hashlib
import platform
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from strictui.engine.fit.verdict import needed_gb
from strictui.engine.hardware import HeldMemory
from strictui.engine.launch.command import Command
from strictui.engine.profiles.profile import Profile
from strictui.model.machine import Gpu
from strictui.util.documents import parse_json
from strictui.util.errors import InputError, refuse_newer
from strictui.util.files import read_text, write_text
from strictui.util.jsondata import dumps
from strictui.util.paths import data_dir
from strictui.util.records import BadRecord, Record

VERSION = 1

Positive = Annotated[float, Meta(gt=0, le=10**9)]


class StartUp(Record, frozen=True):
    """The time from vLLM's first import until it answered."""

    seconds: Positive
    downloaded: bool  # the weights, so the next launch will be quicker

    @property
    def summary(self) -> str:
        return f"{self.seconds:.0f} s, with its download" if self.downloaded else f"{self.seconds:.0f} s"


class Measurement(Record, frozen=True, kw_only=True):
    """The latest figures of one set-up. None is a figure that has never been measured."""

    version: int = VERSION
    machine: str
    profiles: list[str]  # the names under which it has been launched
    model: str
    measured: str  # when
    start_up: StartUp | None = None
    memory: HeldMemory | None = None
    tokens_per_second: Positive | None = None  # of one request with no mask, alone on the server

    @property
    def summary(self) -> str:
        """Its figures, as words to follow "Measured here:"."""
        memory = f"{needed_gb(self.memory.total)} GB" if self.memory else "memory n/a"
        start_up = f"started in {self.start_up.summary}" if self.start_up else "start-up n/a"
        speed = f"{speed_text(self.tokens_per_second)} tokens a second" if self.tokens_per_second else "speed n/a"
        return f"{memory}, {speed}, {start_up}"


def speed_text(tokens_per_second: float) -> str:
    return f"{tokens_per_second:.0f}" if tokens_per_second >= 10 else f"{tokens_per_second:.1f}"


def this_machine() -> str:
    """A hash of its name, which a run's export need not tell."""
    return hashlib.sha256(ascii(platform.node()).encode()).hexdigest()[:16]


def setup_id(command: Command, gpus: Sequence[Gpu]) -> str:
    """A name for a command on this machine, which changes with all that bears on its figures, and with no key."""
    secrets = command.secrets
    setup = {
        "machine": this_machine(),
        "gpus": [gpu.name for gpu in gpus],
        "engine": command.engine and [command.engine.package, command.engine.version],
        "model": command.public.model,
        "flags": command.public.bearing_flags,
        "env": {name: value for name, value in command.env.items() if not secrets.variable_holds_key(name, value)},
    }
    return hashlib.sha256(dumps(setup, sort_keys=True, ascii_only=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Measurements:
    """All that was measured on this machine, though others may share its home folder."""

    by_setup: dict[str, Measurement] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # a sentence for each file that could not be read

    @staticmethod
    def load() -> "Measurements":
        measurements = Measurements()
        for path in sorted(_folder().glob("*.json")):
            try:
                measurement = _read(path)
            except InputError as error:
                measurements.problems.append(str(error))
                continue
            if measurement.machine == this_machine():
                measurements.by_setup[path.stem] = measurement
        return measurements

    def has_run(self, profile: Profile) -> bool:
        """Whether a profile has been launched here, with any flags."""
        return any(profile.name in each.profiles for each in self._of_model(profile))

    def likely_start_up(self, profile: Profile, setup: str) -> StartUp | None:
        """The last start-up of this set-up, or else of the same model with other flags."""
        own = self.by_setup.get(setup)
        if own and own.start_up:
            return own.start_up
        newest_first = sorted(self._of_model(profile), key=lambda each: each.measured, reverse=True)
        return next((each.start_up for each in newest_first if each.start_up), None)

    def _of_model(self, profile: Profile) -> list[Measurement]:
        model = profile.public.model
        return [each for each in self.by_setup.values() if each.model == model]


def save_measurement(setup: str, new: Measurement) -> None:
    """Keeps a set-up's figures. One that was not measured this time stays as it was. Raises InputError."""
    path = _folder() / f"{setup}.json"
    earlier = _read(path) if path.exists() else new
    merged = Measurement(
        machine=new.machine,
        profiles=sorted({*earlier.profiles, *new.profiles}),
        model=new.model,
        measured=new.measured,
        start_up=new.start_up or earlier.start_up,
        memory=new.memory or earlier.memory,
        tokens_per_second=new.tokens_per_second or earlier.tokens_per_second,
    )
    write_text(path, dumps(merged.to_json(), indent=2) + "\n")


def _folder() -> Path:
    return data_dir() / "measurements"


def _read(path: Path) -> Measurement:
    fields = parse_json(read_text(path), path)
    if isinstance(fields, dict):
        refuse_newer(fields.get("version"), VERSION, str(path))
    try:
        return Measurement.from_json(fields)
    except BadRecord as error:
        raise InputError(f"{path}: this is not a measurement ({error}). Delete it.") from error
