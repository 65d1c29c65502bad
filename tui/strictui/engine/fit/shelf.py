"""Where a fit gets a model's files: from this machine, or else from what was kept of the Hub's answer."""

import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from strictui.engine.fit.files import Folder, ModelFiles, NotEstimated, read_files
from strictui.engine.profiles import models
from strictui.engine.profiles.profile import KEY_FLAGS, Profile, flag_text
from strictui.util.errors import InputError, refuse_newer
from strictui.util.files import read_text, write_text
from strictui.util.paths import data_dir
from strictui.util.records import BadRecord

_HUB_VARIABLES = ("HF_ENDPOINT", "HF_HUB_OFFLINE", "VLLM_USE_MODELSCOPE")
KEPT_VERSION = 1
FRESH_SECONDS = 7 * 24 * 3600  # after which the Hub is asked again, since a branch can move


class _Model(NamedTuple):
    name: str
    revision: str | None
    has_own_hub: (
        bool  # its profile keeps the engine from the user's Hub, which must then hear of neither it nor its key
    )

    @staticmethod
    def of(profile: Profile) -> "_Model":
        has_own_hub = any(profile.env.get(name, "0") not in ("0", os.environ.get(name)) for name in _HUB_VARIABLES)
        return _Model(profile.model, flag_text(profile.flags.get("revision")) or None, has_own_hub)

    @property
    def kept_path(self) -> Path:
        digest = hashlib.sha256(json.dumps([self.name, self.revision]).encode()).hexdigest()
        return data_dir() / "model-files" / f"{digest[:32]}.json"


class _Entry(NamedTuple):
    files: ModelFiles | None
    problem: str = ""  # why there are none
    is_wanted_from_hub: bool = False


class Shelf:
    """The files of the models that were looked at. Each is read once, and only `ask_hub` uses the network."""

    def __init__(self) -> None:
        self._entries: dict[_Model, _Entry] = {}
        self.answers = 0  # from the Hub, each of which outdates what was worked out before

    def files(self, profile: Profile) -> ModelFiles:
        """Raises NotEstimated."""
        entry = self._entry(_Model.of(profile))
        if entry.files is None:
            raise NotEstimated(entry.problem)
        return entry.files

    def wants_hub(self, profile: Profile) -> bool:
        """Whether `ask_hub` has anything to ask."""
        return self._entry(_Model.of(profile)).is_wanted_from_hub

    def ask_hub(self, profile: Profile) -> None:
        """Reads a model's files on the Hub, if they are wanted, and keeps them. This can take seconds."""
        model = _Model.of(profile)
        before = self._entry(model)
        if not before.is_wanted_from_hub:
            return
        from strictui.engine.fit.hub import read_from_hub

        token = flag_text(profile.flags.get("hf-token")) or profile.env.get(KEY_FLAGS["hf-token"])
        try:
            files = read_from_hub(model.name, model.revision, None if token == "true" else token)
        except NotEstimated as problem:
            self._take(model, _Entry(before.files, str(problem)))
            return
        self._take(model, _Entry(files))
        with suppress(InputError):  # a home that cannot be written only makes the next look slower
            kept = {"version": KEPT_VERSION, "model": model.name, "revision": model.revision} | files.to_json()
            write_text(model.kept_path, json.dumps(kept))

    def _take(self, model: _Model, answer: _Entry) -> None:
        self._entries[model] = answer
        self.answers += 1

    def _entry(self, model: _Model) -> _Entry:
        if model not in self._entries:
            self._entries[model] = _read_here(model)
        return self._entries[model]


def _read_here(model: _Model) -> _Entry:
    folder = Path(os.path.expanduser(model.name))
    if os.path.isdir(folder):
        return _read_folder(folder)
    if not models.is_hub_id(model.name):
        return _Entry(None, "It is neither a folder nor a Hub id.")
    if (snapshot := models.local_folder(model.name, model.revision)) and (entry := _read_folder(snapshot)).files:
        return entry
    if model.has_own_hub:
        return _Entry(None, "The Hub is not asked, since the profile is offline or names another.")
    return _read_kept(model.kept_path)


def _read_kept(path: Path) -> _Entry:
    """A file that is missing or damaged is asked for again. One of a newer strictui's is left alone."""
    from huggingface_hub.constants import is_offline_mode

    is_online = not is_offline_mode()
    why = "Its files have not been read from the Hub yet." if is_online else "The Hub's offline mode is on."
    unread = _Entry(None, why, is_wanted_from_hub=is_online)
    try:
        kept = json.loads(read_text(path))
        version = int(kept["version"])
        age = time.time() - path.stat().st_mtime
    except (InputError, OSError, ValueError, LookupError, TypeError):
        return unread
    try:
        refuse_newer(version, KEPT_VERSION, str(path))
        return _Entry(ModelFiles.from_json(kept), is_wanted_from_hub=is_online and age > FRESH_SECONDS)
    except InputError as newer:
        return _Entry(None, str(newer))
    except BadRecord:
        return unread


def _read_folder(folder: Path) -> _Entry:
    try:
        return _Entry(read_files(Folder(folder)))
    except NotEstimated as problem:
        return _Entry(None, str(problem))
