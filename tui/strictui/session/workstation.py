"""This machine and the engine on it: what a profile would become here."""

from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from strictui.engine import hardware
from strictui.engine.catalogue import find_profile, load_catalogue
from strictui.engine.command import Command, build_command
from strictui.engine.environments import Engine, find_engine
from strictui.engine.flags import EngineFlags, cached_flags
from strictui.engine.hardware import read_machine
from strictui.engine.install import Build, choose_build
from strictui.engine.preflight import Concern, preflight
from strictui.engine.profile import Profile, parse_settings
from strictui.model.machine import Machine
from strictui.model.target import Target
from strictui.util.errors import EngineError


@dataclass(frozen=True)
class Workstation:
    """This machine, and the engine on it."""

    machine: Machine
    engine: Engine | None

    @staticmethod
    def survey() -> "Workstation":
        return Workstation(read_machine(), find_engine())

    @staticmethod
    def survey_for_dry_run() -> "Workstation":
        """A dry run needs no engine, so a broken one does not stop it."""
        with suppress(EngineError):
            return Workstation.survey()
        return Workstation(read_machine(), None)

    @property
    def cpu(self) -> bool:
        return self.engine.cpu if self.engine else not self.machine.gpus

    @property
    def missing_build(self) -> Build | None:
        return None if self.engine else choose_build(bool(self.machine.gpus))

    def best_profile(self) -> Profile:
        usable = replace(self.machine, gpus=[]) if self.cpu else self.machine
        return hardware.best_fit(load_catalogue()[0], usable)

    def chosen_profile(self, target: Target) -> Profile:
        profile = find_profile(target.profile) if target.profile else self.best_profile()
        return profile.with_flags(parse_settings(target.settings))

    def command(self, profile: Profile, port: int | None = None) -> Command:
        return build_command(profile, self.engine, cpu=self.cpu, port=port)

    def concerns(self, profile: Profile, flags: EngineFlags | None = None) -> list[Concern]:
        known = flags or (cached_flags(self.engine) if self.engine else None)
        return preflight(profile, self.command(profile), known, self.machine, cpu=self.cpu)
