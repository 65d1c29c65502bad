"""Choosing the playground's lanes."""

from strictui.lanes.registry import LANES
from strictui.ui.text import plain
from strictui.ui.widgets.dialogs import ChooseMany
from strictui.util.text import count

_MAIN_LANES = ("loose", "typed", "guarded", "strict")
_MORE = "more"


class LanesDialog(ChooseMany):
    """Offers loose, typed, guarded and strict, and any other lane that is in use. Its last row unfolds the rest."""

    def __init__(self, chosen: list[str], locked: list[str]) -> None:
        self._locked = locked
        listed = [name for name in LANES if name in _MAIN_LANES or name in chosen]
        self._folded = [name for name in LANES if name not in listed]
        options = [(self._label(name), name, name in chosen) for name in listed]
        if self._folded:
            options.append((f"{'More…':<9} {count(len(self._folded), 'other lane')}", _MORE, False))
        super().__init__("Lanes", options, "A lane is one way of getting a call. Each is compared with the first.")

    def _label(self, name: str) -> str:
        summary = "Locked: this server lets no request lift its mask." if name in self._locked else LANES[name].summary
        return f"{name:<9} {summary}"

    def on_ticks_changed(self) -> None:
        ticked = self._ticks.ticked
        if _MORE not in ticked:
            return
        names = sorted(LANES, key=lambda name: name in self._folded)
        self._ticks.fill([(plain(self._label(name)), name, name in ticked) for name in names])

    def action_confirm(self) -> None:
        if self._ticks.current == _MORE:
            self._ticks.action_select()
        else:
            super().action_confirm()

    def answer(self) -> list[str]:
        ticked = super().answer()
        return [name for name in LANES if name in ticked]
