"""The cells of the list on the Models screen."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.text import Text

from strictui.engine import hardware
from strictui.engine.fit.verdict import fitting_place
from strictui.engine.measurements import Measurement, speed_text
from strictui.engine.profiles.catalogue import BrokenProfile
from strictui.engine.profiles.profile import Profile
from strictui.model.machine import GB
from strictui.session.workstation import Workstation
from strictui.ui.models import memory_bars
from strictui.ui.models.listing import ProfileListing
from strictui.ui.models.scores import BOTH, RIGHT, WRONG, ProfileScores, score_cells
from strictui.ui.sizes import WIDE
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, cell
from strictui.ui.widgets.table import joined_cell

if TYPE_CHECKING:
    from strictui.runs.score.board import Score

Row = dict[str, Text]  # cells, by their headings
_NAME = "  Profile"
_NEED = "Needs GB"
_BARE_NEED = " GB"  # with no bar
_FITS = "Fits"
SPEED = "Tok/s"
_DOWNLOADED = "Downloaded"
_RUN_BEFORE = "Run before"
_CRAMPED = 76  # columns of the window, below which a score would leave no room for its profile's name
_ROOMY = 150  # columns of the window


@dataclass(frozen=True)
class ShownProfile:
    """A profile as the screen has it, with any edits."""

    profile: Profile
    is_edited: bool
    is_running: bool
    scores: ProfileScores | None
    measurement: Measurement | None  # of just this set-up

    @property
    def speed(self) -> float | None:
        return self.measurement.tokens_per_second if self.measurement else None

    @property
    def score(self) -> "Score | None":
        """That of just this set-up."""
        return self.scores.own if self.scores else None

    @property
    def is_unsaved(self) -> bool:
        return self.is_edited or self.profile.path is None


def headings_for(width: int, *, has_scores: bool, has_speeds: bool) -> list[str]:
    """The columns of the list in a window of some width. What was measured takes the room of what matters less."""
    speed = [SPEED] if has_speeds else []
    if width >= _ROOMY:
        if has_scores:
            return [_NAME, _NEED, _FITS, RIGHT, WRONG, *speed, _DOWNLOADED]
        return [_NAME, _NEED, _FITS, *speed, _DOWNLOADED, _RUN_BEFORE]
    if has_scores and width < _CRAMPED:
        return [_NAME, BOTH]
    if has_scores:
        return [_NAME, _NEED if width >= WIDE else _BARE_NEED, _FITS, BOTH, *speed]
    if width >= WIDE:
        return [_NAME, _NEED, _FITS, *speed, _DOWNLOADED]
    return [_NAME, _NEED, _FITS]


def broken_row(broken: BrokenProfile) -> Row:
    return {_NAME: cell(f"✗ {broken.name}", BAD), _FITS: cell("broken", BAD)}


def profile_row(shown: ShownProfile, listing: ProfileListing, bar_width: int, *, brief: bool) -> Row:
    profile = shown.profile
    workstation = listing.next_launch.workstation
    return {
        _NAME: _name_cell(shown, listing),
        _NEED: _need_cell(profile, workstation, bar_width),
        _BARE_NEED: Text(_need_figure(profile, workstation)),
        _FITS: cell("in use") if shown.is_running else _fit_cell(profile, workstation, brief=brief),
        SPEED: speed_cell(shown.measurement),
        _DOWNLOADED: cell("yes" if profile.model in listing.downloaded else "no"),
        _RUN_BEFORE: cell("yes" if workstation.measurements.has_run(profile) else "no"),
        **score_cells(shown.score),
    }


def speed_cell(measurement: Measurement | None) -> Text:
    speed = measurement.tokens_per_second if measurement else None
    return cell(speed_text(speed) if speed else "", right=True)


def _name_cell(shown: ShownProfile, listing: ProfileListing) -> Text:
    name = shown.profile.name
    mark = Text("  ")
    if shown.is_running:
        mark = Text("● ", GOOD)
    elif name == listing.best.profile.name:
        mark = Text("★ ", ACCENT)
    return joined_cell(mark, cell(f"{name} *" if shown.is_unsaved else name, "bold"))


def _need_figure(profile: Profile, workstation: Workstation) -> str:
    total = workstation.need(profile).total
    return f"{math.ceil(total / GB) if total else '?':>3}"


def _need_cell(profile: Profile, workstation: Workstation, bar_width: int) -> Text:
    """The profile's whole need, and the bar of the place that decides whether it fits."""
    parts = memory_bars.bar(memory_bars.tightest(workstation.memory_uses(profile)), bar_width)
    needed = hardware.gpus_needed(profile)
    gpus = workstation.gpus_for(profile)
    words = ""
    if needed > max(1, len(gpus)):
        words = f"on {needed} GPUs"
    elif workstation.fit(profile).obstacle == "number_format":
        words = "newer GPU" if gpus else "on a GPU"
    if words:  # a bar would say that memory decides
        parts = [(words if len(words) <= bar_width else "", MUTED)]
    return joined_cell(Text(f"{_need_figure(profile, workstation)} "), *(Text(*part) for part in parts))


def _fit_cell(profile: Profile, workstation: Workstation, *, brief: bool) -> Text:
    fit = workstation.fit(profile)
    if fit.fits is None:
        return cell("?")
    if not fit.fits:
        return cell("✗ no", BAD)
    if brief and len(fit.gpus) > 1:
        return cell("✓ yes", GOOD)
    return cell(f"✓ {fitting_place(fit, workstation.machine) or 'yes'}", GOOD)
