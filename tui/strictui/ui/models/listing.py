"""What the Models screen reads from this machine: the profiles, and what a launch of each would be."""

from contextlib import suppress
from dataclasses import dataclass

from strictui.engine import hardware
from strictui.engine.launch import ports
from strictui.engine.launch.command import DEFAULT_PORT, Command
from strictui.engine.profiles import models
from strictui.engine.profiles.catalogue import BrokenProfile, load_catalogue, read_profile
from strictui.engine.profiles.profile import Profile
from strictui.model.target import PolicyChoice
from strictui.session.launch import names_port
from strictui.session.session import Session
from strictui.session.workstation import BestFit, Workstation
from strictui.util.errors import EngineError, InputError

ListedProfile = Profile | BrokenProfile


@dataclass(frozen=True)
class NextLaunch:
    """This machine and its engine as the session's next launch would find them."""

    workstation: Workstation
    free_port: int  # for a profile that names none
    policy: PolicyChoice | None  # that the user gave for every launch
    engine_problem: str = ""  # why the engine that the user named cannot be used

    @staticmethod
    def survey(session: Session) -> "NextLaunch":
        """This starts the engine's Python, so call it in a thread."""
        machine = session.machine_for_launch()
        port = _next_port(session)
        try:
            return NextLaunch(Workstation.survey(machine), port, session.policy)
        except EngineError as error:
            return NextLaunch(Workstation(machine, None), port, session.policy, str(error))

    def command(self, profile: Profile) -> Command:
        port = None if names_port(profile) else self.free_port
        return self.workstation.command(profile.with_policy(self.policy), port)


def _next_port(session: Session) -> int:
    """The first free port from the usual one, counting that of the server which a launch would stop."""
    free = ports.first_free("127.0.0.1", DEFAULT_PORT)
    if launch := session.running_launch:
        freed = hardware.whole_number(launch.command.flags["port"], default=0)
        if launch.pid and DEFAULT_PORT <= freed < free:
            return freed
    return free


@dataclass(frozen=True)
class ProfileListing:
    """The profiles to choose from, and what this machine has for them."""

    entries: list[ListedProfile]
    downloaded: set[str]  # the models whose weights are here
    next_launch: NextLaunch
    best: BestFit

    def profile_named(self, name: str) -> Profile | None:
        return next((entry for entry in self.entries if isinstance(entry, Profile) and entry.name == name), None)


def read_listing(session: Session) -> ProfileListing:
    """Reads every profile, with the one in use, and makes a new one for each model that is here and has none."""
    profiles, broken = load_catalogue()
    next_launch = NextLaunch.survey(session)
    best = next_launch.workstation.best_fit(profiles)
    in_use = session.profile
    if in_use and in_use.path and all(profile.name != in_use.name for profile in profiles):
        with suppress(InputError):  # its file may have gone since
            profiles.insert(0, read_profile(in_use.path))
    with_a_profile = {profile.model for profile in profiles}
    for model in models.cached_models():
        if model not in with_a_profile:
            with suppress(InputError):
                profiles.append(models.profile_for(model))
    downloaded = {profile.model for profile in profiles if models.local_folder(profile.model)}
    for profile in profiles:
        next_launch.workstation.need(profile)  # so that its files are read here, and not as its row is drawn
    return ProfileListing([*profiles, *broken], downloaded, next_launch, best)
