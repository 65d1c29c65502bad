"""Actions and their keys. The key bar, the help and the command palette are all made from these."""

from dataclasses import dataclass
from typing import Any

from textual.binding import Binding
from textual.dom import DOMNode
from textual.screen import Screen

MAIN_SCREENS = (("f2", "Models"), ("f3", "Playground"), ("f4", "Traffic"), ("f5", "Runs"), ("f6", "Log"))
_KEY_NAMES = {"escape": "esc", "slash": "/", "left": "←", "right": "→", "delete": "del", "backspace": "⌫"}


def action(key: str, name: str, title: str, tooltip: str, *, show: bool = True, priority: bool = False) -> Binding:
    """Its tooltip is what marks a binding as ours."""
    return Binding(key, name, title, show, priority=priority, tooltip=tooltip)


def search_action(title: str, tooltip: str) -> Binding:
    """With priority, or letters typed just after it would be taken for the screen's keys."""
    return action("slash", "search", title, tooltip, priority=True)


@dataclass
class Offer:
    binding: Binding
    owner: DOMNode
    keys: list[str]
    applies: bool


def offers(screen: Screen[Any]) -> list[Offer]:
    """A screen's actions, then the app's."""
    found: dict[str, Offer] = {}
    for owner in (screen,) if screen.is_modal else (screen, screen.app):
        for key, binding in owner._bindings:
            if binding.tooltip and binding.action not in found:
                found[binding.action] = Offer(
                    binding, owner, [], screen.app._check_action_state(binding.action, owner) is True
                )
            if binding.tooltip:
                found[binding.action].keys.append(key_name(key))
    return list(found.values())


def key_name(key: str) -> str:
    if key[0] == "f" and key[1:].isdigit():
        return key.upper()
    *held, last = key.split("+")
    return "".join({"ctrl": "^", "shift": "⇧"}[each] for each in held) + _KEY_NAMES.get(last, last)
