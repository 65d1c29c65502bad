"""The demo's top line: where it is, and how far it has to go."""

from textual.content import Content

from strictui.demo.script import SceneKind, Script
from strictui.ui.text import ACCENT, MUTED, fitting, plain

_TITLE = "Loose against strict"
_MAX_MARKS = 12  # with more steps than this, each mark stands for several


def progress_line(script: Script, width: int) -> Content:
    place = fitting([plain(_TITLE, "bold"), plain(_place(script))], width, " · ")
    track = _track(script)
    room = width - place.cell_length - track.cell_length
    return Content.assemble(place, " " * room, track) if room > 0 else place


def _place(script: Script) -> str:
    step = script.scene.step
    if step is None:
        return {SceneKind.OPENING: "The lanes", SceneKind.TYPED: "The cure", SceneKind.RECAP: "Recap"}[
            script.scene.stage
        ]
    if step.cures:
        return f"Cure {script.cures.index(step) + 1} of {len(script.cures)}"
    return f"Step {step.number} of {len(script.steps)}"


def _track(script: Script) -> Content:
    """A mark for the steps, filled up to the one on show, and then the two parts that follow them."""
    stage = script.scene.stage
    step = script.scene.step
    total = len(script.steps)
    in_cure = stage == SceneKind.TYPED or (step is not None and step.cures is not None)
    reached = total
    if stage == SceneKind.OPENING:
        reached = 0
    elif step and not in_cure:
        reached = step.number
    marks = min(total, _MAX_MARKS)
    filled = -(-reached * marks // total)
    dots = [plain("●", ACCENT)] * filled + [plain("○", MUTED)] * (marks - filled)
    return Content(" ").join(
        [*dots, _part("typed", is_current=in_cure), _part("recap", is_current=stage == SceneKind.RECAP)]
    )


def _part(name: str, *, is_current: bool) -> Content:
    return plain(f"▸{name}", f"bold {ACCENT}") if is_current else plain(f" {name}", MUTED)
