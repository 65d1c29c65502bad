"""The settings that suit a launch to this machine's GPUs as they are now."""

import math
from dataclasses import dataclass, field

from strictui.engine import hardware
from strictui.engine.profiles.profile import Profile
from strictui.model.machine import Gpu, Machine
from strictui.util.jsondata import Json

# vLLM's own 256 or more take memory for graphs and sampling, which a smaller GPU needs for its cache.
_FEW_SEQUENCES = 64
_ROOMY = 64 * hardware.GB


@dataclass(frozen=True)
class Placement:
    """Defaults for one launch. The profile's own flags and variables win over them."""

    flags: Json = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)


def place_anywhere(profile: Profile) -> Placement:
    """The part of a placement that suits any GPU."""
    if hardware.spans_machines(profile):  # a cluster's other GPUs cannot be seen from here
        return Placement()
    return Placement({"max-model-len": "auto"})


def place(profile: Profile, machine: Machine) -> Placement:
    """Sends a launch to the GPUs that `hardware.fit` judged, and sizes it for them."""
    gpus = hardware.chosen_gpus(profile, machine)
    flags = place_anywhere(profile).flags
    if not gpus or not flags:
        return Placement()
    if any((hardware.memory_to_give(gpu) or 0) < _ROOMY for gpu in gpus):
        flags["max-num-seqs"] = _FEW_SEQUENCES
    if share := _share_that_leaves_room(profile, gpus, machine):
        flags[hardware.SHARE_FLAG] = share
    env = {}
    if hardware.leaves_gpus_open(profile) and len(gpus) < len(hardware.usable_gpus(profile, machine)):
        env[hardware.VISIBLE_DEVICES] = ",".join(map(hardware.device_id, gpus))
    return Placement(flags, env)


def _share_that_leaves_room(profile: Profile, gpus: list[Gpu], machine: Machine) -> float | None:
    """A value for gpu-memory-utilization where something else uses a GPU. Unset, vLLM takes all but 1 GiB."""
    if not any(map(hardware.room_for_others, gpus)) or profile.flags.get("kv-cache-memory-bytes"):
        return None
    if hardware.fit(profile, machine).fits is False:  # the user is warned, and a cap would only make it sure to fail
        return None
    shares = []
    for gpu in gpus:
        size = hardware.memory_to_give(gpu)
        if size is None or not gpu.memory_total:
            return None
        shares.append((size - hardware.OUTSIDE_SHARE) / gpu.memory_total)
    share = math.floor(min(shares) * 1000) / 1000
    return share if share > 0 else None
