"""The profiles to choose from, with a new one for each model that is here and has none."""

from contextlib import suppress
from dataclasses import dataclass

from strictui.engine import models
from strictui.engine.catalogue import BrokenProfile, load_catalogue
from strictui.engine.hardware import read_machine
from strictui.engine.profile import Profile
from strictui.model.machine import Machine
from strictui.util.errors import InputError

Entry = Profile | BrokenProfile


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    downloaded: set[str]
    machine: Machine

    @staticmethod
    def gather() -> "Listing":
        profiles, broken = load_catalogue()
        named = {profile.model for profile in profiles}
        for model in models.cached_models():
            with suppress(InputError):
                profiles += [] if model in named else [models.profile_for(model)]
        here = {profile.model for profile in profiles if models.local_folder(profile.model)}
        return Listing([*profiles, *broken], here, read_machine())
