"""This machine and the engine on it: what a profile would become here, and what must be asked first."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from msgspec import structs

from strictui.engine import hardware
from strictui.engine.fit import verdict
from strictui.engine.fit.need import Need, estimate
from strictui.engine.fit.shelf import Shelf
from strictui.engine.fit.verdict import Fit, MemoryUse
from strictui.engine.install.environments import Engine, EngineFlags, cached_flags, find_engine
from strictui.engine.install.installer import Build, choose_build
from strictui.engine.launch.command import Command, Placement, build_command, place, place_anywhere
from strictui.engine.launch.preflight import Concern, preflight
from strictui.engine.measurements import Measurement, Measurements, StartUp, setup_id
from strictui.engine.profiles.catalogue import find_profile, load_catalogue
from strictui.engine.profiles.config_file import with_config_read
from strictui.engine.profiles.profile import Profile, parse_settings
from strictui.model.machine import Gpu, Machine
from strictui.model.target import Consent, Target
from strictui.util.errors import EngineError, StrictuiError


@dataclass(frozen=True)
class Question:
    """Something that the user must agree to before a launch. Each front end asks it in its own way."""

    about: Literal["trust", "install"]
    message: str

    def is_answered_by(self, consent: Consent) -> bool:
        return consent.install if self.about == "install" else consent.trust


@dataclass(frozen=True)
class BestFit:
    """The profile to suggest for a first launch."""

    profile: Profile
    reason: str  # as a clause


@dataclass(frozen=True)
class Workstation:
    """This machine, and the engine on it, as they were when they were surveyed."""

    machine: Machine
    engine: Engine | None

    @staticmethod
    def survey(machine: Machine | None = None) -> "Workstation":
        """This starts the engine's Python, so it takes a moment. The machine is read, unless a reading is given."""
        return Workstation(machine or hardware.read_machine(), find_engine())

    @staticmethod
    def survey_for_dry_run() -> "Workstation":
        """A dry run needs no engine, so a broken one does not stop it."""
        with suppress(EngineError):
            return Workstation.survey()
        return Workstation(hardware.read_machine(), None)

    @property
    def cpu(self) -> bool:
        """Whether a launch here would run on the CPU."""
        return self.engine.cpu if self.engine else not self.machine.gpus

    @property
    def missing_build(self) -> Build | None:
        """What a launch would have to install first."""
        return None if self.engine else choose_build(bool(self.machine.gpus))

    def chosen_profile(self, target: Target, last_used: str | None = None) -> Profile:
        """The profile that was named, or else the last one used, or else one that fits, with the target's changes."""
        base = self._base_profile(target.profile, last_used)
        return base.with_flags(parse_settings(target.settings)).with_policy(target.policy)

    def _base_profile(self, named: str | None, last_used: str | None) -> Profile:
        if named:
            return find_profile(named)
        if last_used:
            with suppress(StrictuiError):  # it may have been deleted since
                return find_profile(last_used)
        profiles, _ = load_catalogue()
        return self.best_fit(profiles).profile

    def best_fit(self, profiles: list[Profile]) -> BestFit:
        machine = structs.replace(self.machine, gpus=[]) if self.cpu else self.machine
        best = verdict.best_fit(profiles, machine)
        return BestFit(best, verdict.why_best_fit(best, machine))

    @cached_property
    def shelf(self) -> Shelf:
        return Shelf()

    def need(self, profile: Profile) -> Need:
        """The memory that a launch of the profile needs here. Every fit goes by this, and it never uses the network."""
        key = (repr(with_config_read(profile)), self.shelf.answers)
        if key not in self._needs:
            self._needs[key] = self._work_out_need(profile)
        return self._needs[key]

    @cached_property
    def _needs(self) -> dict[tuple[str, int], Need]:
        """Those that were worked out. A list of profiles asks for each several times at every key."""
        return {}

    def _work_out_need(self, profile: Profile) -> Need:
        measurement = self.measurement(profile)
        held = measurement.memory if measurement else None
        profile = with_config_read(profile)
        placement = None if self.cpu else place_anywhere(profile)
        command = build_command(profile, self.engine, cpu=self.cpu, placement=placement)
        launched = replace(profile, flags=command.flags, env=command.env)
        return estimate(launched, self.shelf, self._room(profile), held, cpu=self.cpu)

    def wants_hub(self, profile: Profile) -> bool:
        """Whether the Hub could tell more of a profile's need."""
        return self.shelf.wants_hub(with_config_read(profile))

    def ask_hub(self, profile: Profile) -> None:
        """Reads what `need` wants from the Hub, which can take seconds."""
        self.shelf.ask_hub(with_config_read(profile))

    def fit(self, profile: Profile) -> Fit:
        profile = with_config_read(profile)
        return verdict.judge(profile, self.need(profile), self._room(profile), cpu=self.cpu)

    def memory_uses(self, profile: Profile) -> list[MemoryUse]:
        profile = with_config_read(profile)
        return verdict.memory_uses(profile, self.need(profile), self._room(profile), self.machine)

    def _room(self, profile: Profile) -> hardware.Room:
        return hardware.room_for(profile, self.machine, on_cpu=self.cpu)

    def command(self, profile: Profile, port: int | None = None) -> Command:
        profile = with_config_read(profile)
        placement = None if self.cpu else self._placement(profile)
        command = build_command(profile, self.engine, cpu=self.cpu, port=port, placement=placement)
        return command.following(profile.policy_file) if profile.policy_file else command

    @cached_property
    def measurements(self) -> Measurements:
        return Measurements.load()

    def steady_command(self, profile: Profile) -> Command:
        """A profile's command without what follows the memory that is free, so it is the same at every launch."""
        return build_command(with_config_read(profile), self.engine, cpu=self.cpu)

    def setup_id(self, profile: Profile) -> str:
        return setup_id(self.steady_command(profile), self.gpus_for(profile))

    def measurement(self, profile: Profile) -> Measurement | None:
        """What a profile took here, when it was last launched with just these flags."""
        if not self.measurements.by_setup:
            return None
        return self.measurements.by_setup.get(self.setup_id(profile))

    def expected_start_up(self, profile: Profile) -> StartUp | None:
        return self.measurements.likely_start_up(profile, self.setup_id(profile))

    def _placement(self, profile: Profile) -> Placement:
        return place(profile, self.machine, self.fit(profile).fits)

    def gpus_for(self, profile: Profile) -> list[Gpu]:
        """The GPUs that a launch of the profile takes here."""
        return [] if self.cpu else hardware.chosen_gpus(with_config_read(profile), self.machine)

    def concerns(self, profile: Profile, flags: EngineFlags | None = None) -> list[Concern]:
        """What the checks before a launch find. Without `flags`, they use the engine's cached ones, if any."""
        if flags is None and self.engine:
            flags = cached_flags(self.engine)
        return preflight(profile, self.command(profile), flags, self.fit(profile))

    def questions(self, profiles: list[Profile]) -> list[Question]:
        """All that must be agreed to before these profiles are launched, each once."""
        concerns = [concern for profile in profiles for concern in self.concerns(profile)]
        questions = [Question("trust", concern.message) for concern in concerns if concern.severity == "consent"]
        if build := self.missing_build:
            questions.append(Question("install", build.announcement))
        return list(dict.fromkeys(questions))
