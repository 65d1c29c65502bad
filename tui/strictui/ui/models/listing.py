"""The profiles to choose from, with a new one for each model that is here and has none."""

from contextlib import suppress
from dataclasses import dataclass

from strictui.engine import models
from strictui.engine.catalogue import BrokenProfile, load_catalogue
from strictui.engine.profile import Profile
from strictui.probe.machine import MachineReader
from strictui.util.errors import InputError
from strictui.util.jsondata import Json

Entry = Profile | BrokenProfile


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    downloaded: set[str]
    machine: Json

    @staticmethod
    def gather() -> "Listing":
        profiles, broken = load_catalogue()
        named = {profile.model for profile in profiles}
        for model in models.cached_models():
            with suppress(InputError):
                profiles += [] if model in named else [models.profile_for(model)]
        here = {profile.model for profile in profiles if models.local_folder(profile.model)}
        return Listing([*profiles, *broken], here, MachineReader().read())
