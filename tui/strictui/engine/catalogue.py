"""The shipped profiles and the user's own."""

from dataclasses import dataclass
from pathlib import Path

from strictui.engine.profile import Profile
from strictui.engine.profile_file import read_profile, user_profiles_dir
from strictui.util.errors import InputError, did_you_mean
from strictui.util.paths import shipped_profiles_dir


@dataclass(frozen=True)
class BrokenProfile:
    name: str
    path: Path
    problem: str


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.suffix in (".yaml", ".yml"))


def load_catalogue() -> tuple[list[Profile], list[BrokenProfile]]:
    """A user's profile takes the place of a shipped one of its name. A broken one hides nothing."""
    profiles: dict[str, Profile] = {}
    broken = []
    for path in _files(shipped_profiles_dir()) + _files(user_profiles_dir()):
        try:
            profiles[path.stem] = read_profile(path)
        except InputError as error:
            broken.append(BrokenProfile(path.stem, path, str(error)))
    return sorted(profiles.values(), key=lambda p: (p.shipped, p.memory_gb or 0, p.name)), broken


def find_profile(name: str) -> Profile:
    """By name, or by its file."""
    if name.endswith((".yaml", ".yml")) or Path(name).is_file():
        return read_profile(Path(name).expanduser())
    paths = {path.stem: path for path in _files(shipped_profiles_dir()) + _files(user_profiles_dir())}
    if name not in paths:
        raise InputError(f"No profile is named {name}.{did_you_mean(name, paths)} See `strictui profiles`.")
    return read_profile(paths[name])
