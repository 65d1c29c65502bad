"""Whether a need fits the memory that is there, in words and as figures for bars."""

import math
from dataclasses import dataclass
from typing import Literal

from strictui.engine import hardware
from strictui.engine.fit.need import CPU_CACHE_VARIABLE, LEAST_CONTEXT, Need, stated_need
from strictui.engine.hardware import SHARE_FLAG, Room, gpu_names, in_gb
from strictui.engine.profiles.profile import Profile
from strictui.model.machine import GB, Gpu, Machine

Obstacle = Literal["too_few_gpus", "number_format", "context_too_long", "out_of_memory"]

# For a GPU, the largest first: ungated, with no remote code and no questions.
_FIRST_CHOICES = ("qwen3-8b", "qwen3-14b-awq", "qwen3-8b-awq", "qwen3-4b-awq")
ANYWHERE = "granite-350m"  # the profile that runs on any machine


@dataclass(frozen=True)
class Fit:
    """Whether a profile fits a machine, or None if that cannot be told."""

    fits: bool | None
    detail: str  # the reason, as words to follow the profile's name
    need: Need
    gpus: list[Gpu]  # those that it would take
    obstacle: Obstacle | None = None  # why it does not fit

    @property
    def shorter_context_fits(self) -> bool:
        """Whether it does not fit, and would with a shorter context that is still of use."""
        need = self.need
        if self.obstacle not in ("context_too_long", "out_of_memory") or not need.longest_context:
            return False
        return min(LEAST_CONTEXT, need.context_limit or 0) <= need.longest_context < (need.context or 0)

    @property
    def headline(self) -> str:
        """The reason and the longest context, as sentences."""
        subject = "It" if self.obstacle in ("number_format", "context_too_long") else "Memory:"
        return f"{subject} {self.detail}. {self._longest_context()}".strip()

    @property
    def workings(self) -> str:
        """The parts of the need, or else why there is no estimate, as sentences."""
        return " ".join(filter(None, [self._parts(), self._basis(), self.need.note]))

    def _longest_context(self) -> str:
        longest = self.need.longest_context
        if not longest or self.obstacle in ("too_few_gpus", "number_format"):
            return ""
        if longest == self.need.context_limit:
            return "" if self.obstacle else f"The longest context that fits is its limit, {longest:,} tokens."
        return f"The longest context that fits is {longest:,} tokens."

    def _parts(self) -> str:
        need = self.need
        if need.basis == "profile" or need.total is None or need.weights is None or need.cache is None:
            return ""
        cache = need.reserved_cache or need.cache
        purpose = f"for {need.context:,} tokens"
        if need.reserved_cache:
            purpose = f"reserved ({need.cache / GB:.1f} {purpose})"
        overhead = max(0, need.total - need.weights - cache)
        source = "GB, going by its last launch" if need.basis == "measured" else "Estimated GB"
        return (
            f"{source}: weights {need.weights / GB:.1f}, cache {cache / GB:.1f} {purpose}, "
            f"overhead {overhead / GB:.1f}."
        )

    def _basis(self) -> str:
        if self.need.basis != "profile" or self.need.total in (None, self.need.least):
            return ""
        return "The need is the profile's figure." if self.gpus else "The need is the profile's figure, for a GPU."


@dataclass(frozen=True)
class MemoryUse:
    """One GPU's memory, or the RAM, and what a launch asks of it. Sizes are bytes, or None if they are not known."""

    place: str  # such as "GPU 1" or "RAM"
    total: int | None
    available: int | None  # to the launch
    needed: int | None
    is_used: bool = True  # whether the launch would run on it


def needed_gb(size: int) -> str:
    """A need in GB. It is rounded up, so that too much never reads as little enough."""
    return f"{math.ceil(size / (GB // 10)) / 10:g}"


def judge(profile: Profile, need: Need, room: Room, *, cpu: bool) -> Fit:
    """Whether a need fits the GPUs that its profile would take, or the free RAM if there are none."""
    gpus = room.gpus
    count = hardware.gpus_needed(profile)
    if hardware.spans_machines(profile):
        return Fit(None, f"needs {count} GPUs across a cluster", need, [])
    if count > max(1, len(gpus)):
        return Fit(False, f"needs {count} GPUs, and has {len(gpus)}", need, gpus, "too_few_gpus")
    if cpu and need.is_quantised and need.basis != "measured":
        return Fit(False, "is quantised for a GPU, and the engine here runs on the CPU", need, gpus, "number_format")
    if problem := hardware.format_problem(profile, gpus):
        return Fit(False, problem, need, gpus, "number_format")
    if need.context and need.context_limit and need.context > need.context_limit:
        detail = f"asks for {need.context:,} tokens, and the model takes at most {need.context_limit:,}"
        return Fit(False, detail, need, gpus, "context_too_long")
    return _fit_in_memory(profile, need, room, cpu)


def _fit_in_memory(profile: Profile, need: Need, room: Room, cpu: bool) -> Fit:
    gpus = room.gpus
    size = need.total or need.least
    if not size:
        return Fit(None, "its memory need is not known", need, gpus)
    needs = f"needs {needed_gb(size)} GB"
    if need.basis == "measured":
        needs = f"{needs} as measured"
    elif need.basis == "profile" and size == need.least:
        needs = f"needs at least {needed_gb(size)} GB"
    if room.size is None:
        return Fit(None, f"{needs}, and free memory is n/a", need, gpus)
    available = room.size * hardware.shards(profile)
    detail = f"{needs}, and {_given(profile, available, gpus)}"
    if size > available:
        return Fit(False, detail, need, gpus, "out_of_memory")
    if need.reserved_cache is not None and need.context and need.context > (need.longest_context or 0):
        setting = CPU_CACHE_VARIABLE if cpu else "kv-cache-memory-bytes"
        detail = f"needs more cache for {need.context:,} tokens than the {in_gb(need.reserved_cache)} of {setting}"
        return Fit(False, detail, need, gpus, "context_too_long")
    is_only_a_floor = need.basis == "profile" and size == need.least
    return Fit(None if is_only_a_floor else True, detail, need, gpus)


def _given(profile: Profile, available: int, gpus: list[Gpu]) -> str:
    if not gpus:
        return f"{in_gb(available)} of RAM is free"
    limit = ""
    if for_others := max(map(hardware.room_for_others, gpus)):
        limit = f", which leaves {in_gb(for_others)} for a desktop or other work"
    if share := hardware.stated_share(profile.flags):
        limit = f" at {SHARE_FLAG} {share}"
    return f"{gpu_names(gpus)} can give {in_gb(available)}{limit}"


def memory_uses(profile: Profile, need: Need, room: Room, machine: Machine) -> list[MemoryUse]:
    """The figures behind a fit: for each of the machine's GPUs, or for the RAM if a launch would take none."""
    needed = None
    if need.total is not None and not hardware.spans_machines(profile):
        needed = math.ceil(need.total / hardware.shards(profile))
    if not room.gpus:
        can_run = hardware.gpus_needed(profile) == 1
        return [MemoryUse("RAM", machine.host.ram_total, hardware.free_ram(machine), needed if can_run else None)]
    uses = []
    for gpu in machine.gpus:
        if gpu in room.gpus:
            uses.append(MemoryUse(gpu_names([gpu]), gpu.memory_total, hardware.memory_to_take(profile, gpu), needed))
        else:
            uses.append(MemoryUse(gpu_names([gpu]), gpu.memory_total, hardware.memory_to_give(gpu), 0, is_used=False))
    return uses


def fitting_place(found: Fit, machine: Machine) -> str | None:
    """The names of the GPUs that a profile fits, if they are only some of the machine's."""
    if found.fits and 0 < len(found.gpus) < len(machine.gpus):
        return gpu_names(found.gpus)
    return None


def _stated_fit(profile: Profile, machine: Machine) -> Fit:
    """The first choice goes by the profiles' own figures, so that it is the same with and without a network."""
    return judge(profile, stated_need(profile), hardware.room_for(profile, machine), cpu=False)


def best_fit(profiles: list[Profile], machine: Machine) -> Profile:
    """The profile to suggest for a first launch on this machine."""
    by_name = {profile.name: profile for profile in profiles}
    if hardware.usable_gpus(None, machine):
        for name in _FIRST_CHOICES:
            if _stated_fit(by_name[name], machine).fits:
                return by_name[name]
    return by_name[ANYWHERE]


def why_best_fit(best: Profile, machine: Machine) -> str:
    """The reason for the choice of `best_fit`, as a clause."""
    found = _stated_fit(best, machine)
    if best.name in _FIRST_CHOICES:
        return f"it is the largest recommended model that fits {gpu_names(found.gpus)}"
    if not found.gpus:
        return "it is the smallest, and it would run on the CPU"
    if found.fits is None:
        return "it is the smallest, and the free memory is not known"
    return f"none of the larger recommended models fits {gpu_names(found.gpus)}"
