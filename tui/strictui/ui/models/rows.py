"""The cells of the list on the Models screen."""

import math
from dataclasses import dataclass

from rich.text import Text

from strictui.engine import hardware
from strictui.engine.fit.verdict import fitting_place
from strictui.engine.profiles.catalogue import BrokenProfile
from strictui.engine.profiles.profile import Profile
from strictui.model.machine import GB
from strictui.session.workstation import Workstation
from strictui.ui.models import memory_bars
from strictui.ui.models.listing import ProfileListing
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, cell
from strictui.ui.widgets.table import joined_cell


@dataclass(frozen=True)
class ShownProfile:
    """A profile as the screen has it, with any edits."""

    profile: Profile
    is_edited: bool
    is_running: bool

    @property
    def is_unsaved(self) -> bool:
        return self.is_edited or self.profile.path is None


def broken_row(broken: BrokenProfile) -> list[Text]:
    return [cell(f"✗ {broken.name}", BAD), cell(""), cell("broken", BAD), cell(""), cell("")]


def profile_row(shown: ShownProfile, listing: ProfileListing, bar_width: int, *, brief: bool) -> list[Text]:
    profile = shown.profile
    workstation = listing.next_launch.workstation
    return [
        _name_cell(shown, listing),
        _need_cell(profile, workstation, bar_width),
        cell("in use") if shown.is_running else _fit_cell(profile, workstation, brief=brief),
        cell("yes" if profile.model in listing.downloaded else "no"),
        cell("yes" if workstation.measurements.has_run(profile) else "no"),
    ]


def _name_cell(shown: ShownProfile, listing: ProfileListing) -> Text:
    name = shown.profile.name
    mark = Text("  ")
    if shown.is_running:
        mark = Text("● ", GOOD)
    elif name == listing.best.profile.name:
        mark = Text("★ ", ACCENT)
    return joined_cell(mark, cell(f"{name} *" if shown.is_unsaved else name, "bold"))


def _need_cell(profile: Profile, workstation: Workstation, bar_width: int) -> Text:
    """The profile's whole need, and the bar of the place that decides whether it fits."""
    total = workstation.need(profile).total
    need = f"{math.ceil(total / GB)}" if total else "?"
    parts = memory_bars.bar(memory_bars.tightest(workstation.memory_uses(profile)), bar_width)
    needed = hardware.gpus_needed(profile)
    if needed > max(1, len(workstation.gpus_for(profile))):
        words = f"on {needed} GPUs"
        parts = [(words if len(words) <= bar_width else "", MUTED)]
    return joined_cell(Text(f"{need:>3} "), *(Text(*part) for part in parts))


def _fit_cell(profile: Profile, workstation: Workstation, *, brief: bool) -> Text:
    fit = workstation.fit(profile)
    if fit.fits is None:
        return cell("?")
    if not fit.fits:
        return cell("✗ no", BAD)
    if brief and len(fit.gpus) > 1:
        return cell("✓ yes", GOOD)
    return cell(f"✓ {fitting_place(fit, workstation.machine) or 'yes'}", GOOD)
