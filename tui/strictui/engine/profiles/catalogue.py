"""The shipped profiles and the user's own."""

from dataclasses import dataclass
from pathlib import Path

from strictui.engine.profiles.profile import Profile
from strictui.engine.profiles.profile_file import read_profile, user_profiles_dir
from strictui.util.errors import InputError, did_you_mean
from strictui.util.paths import shipped_profiles_dir

_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class BrokenProfile:
    """A profile's file that cannot be read, and why."""

    name: str
    path: Path
    problem: str


def _profile_files() -> list[Path]:
    """The file of every profile. The user's come after the shipped ones, so that they win by name."""
    files = []
    for folder in (shipped_profiles_dir(), user_profiles_dir()):
        files += sorted(path for path in folder.glob("*") if path.suffix in _SUFFIXES)
    return files


def load_catalogue() -> tuple[list[Profile], list[BrokenProfile]]:
    """Returns the profiles, the user's first and then by size, and the files that could not be read.

    A user's profile takes the place of a shipped one of its name. A broken one hides nothing.
    """
    profiles: dict[str, Profile] = {}
    broken = []
    for path in _profile_files():
        try:
            profiles[path.stem] = read_profile(path)
        except InputError as error:
            broken.append(BrokenProfile(path.stem, path, str(error)))
    ordered = sorted(profiles.values(), key=lambda profile: (profile.shipped, profile.memory_gb or 0, profile.name))
    return ordered, broken


def find_profile(name: str) -> Profile:
    """The profile that has this name, or that is in the file at this path."""
    if name.endswith(_SUFFIXES) or Path(name).is_file():
        return read_profile(Path(name).expanduser())
    paths = {path.stem: path for path in _profile_files()}
    if name not in paths:
        raise InputError(f"No profile is named {name}.{did_you_mean(name, paths)} See `strictui profiles`.")
    return read_profile(paths[name])
