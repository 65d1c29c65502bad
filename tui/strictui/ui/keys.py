"""Actions and their keys. The key bar, the help and the command palette are all made from these."""

from dataclasses import dataclass
from typing import Any

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

MAIN_SCREENS = (("f2", "Models"), ("f3", "Playground"), ("f4", "Traffic"), ("f5", "Runs"), ("f6", "Log"))
_KEY_NAMES = {"escape": "esc", "slash": "/", "left": "←", "right": "→", "delete": "del", "backspace": "⌫"}
_MODIFIER_SIGNS = {"ctrl": "^", "shift": "⇧"}


def action(key: str, name: str, title: str, tooltip: str, *, show: bool = True, priority: bool = False) -> Binding:
    """A binding for one of our actions. Its tooltip is what tells it from Textual's own."""
    return Binding(key, name, title, show, priority=priority, tooltip=tooltip)


def search_action(title: str, tooltip: str) -> Binding:
    """The binding of / to a screen's search box.

    It has priority, or letters typed just after it would be taken for the screen's keys.
    """
    return action("slash", "search", title, tooltip, priority=True)


@dataclass(frozen=True)
class ScreenAction:
    """One action that a screen offers, with every key that is bound to it."""

    binding: Binding  # the first one
    owner: DOMNode  # the screen or the app
    keys: list[str]  # as they are shown
    applies: bool  # whether it can be used at present


def screen_actions(screen: Screen[Any]) -> list[ScreenAction]:
    """A screen's actions, then the app's. A dialog has only its own."""
    owners: list[DOMNode] = [screen] if screen.is_modal else [screen, screen.app]
    by_action: dict[str, ScreenAction] = {}
    for owner in owners:
        for key, binding in owner._bindings:
            if not binding.tooltip:
                continue  # one of Textual's own
            if binding.action not in by_action:
                applies = screen.app._check_action_state(binding.action, owner) is True
                by_action[binding.action] = ScreenAction(binding, owner, [], applies)
            by_action[binding.action].keys.append(key_name(key))
    return list(by_action.values())


def key_name(key: str) -> str:
    """A key as it is shown, such as F1 for "f1" and ^p for "ctrl+p"."""
    if key[0] == "f" and key[1:].isdigit():
        return key.upper()
    *modifiers, last = key.split("+")
    signs = "".join(_MODIFIER_SIGNS[modifier] for modifier in modifiers)
    return signs + _KEY_NAMES.get(last, last)
