"""Actions and their keys. The key bar, the help, the More menu and the command palette are all made from these.

So is docs/reference/keys.md, by `make docs`. A letter means the same on every screen, which tests/ui/test_keys.py
holds. An action that no letter fits goes under More.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from textual import actions
from textual.binding import Binding, BindingsMap
from textual.dom import DOMNode
from textual.screen import Screen

MAIN_SCREENS = ("Models", "Playground", "Traffic", "Runs", "Log")  # the keys 1 to 5, and F2 to F6
_KEY_NAMES = {
    "escape": "esc",
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
    "delete": "del",
    "backspace": "⌫",
    "pagedown": "PgDn",
    "pageup": "PgUp",
    "underscore": "_",
}
_PUNCTUATION = {
    "slash": "/",
    "question_mark": "?",
    "full_stop": ".",
    "comma": ",",
    "equals_sign": "=",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
}
_MODIFIER_SIGNS = {"ctrl": "^", "shift": "⇧"}


def action(key: str, name: str, title: str, tooltip: str, *, show: bool = True, priority: bool = False) -> Binding:
    """A binding for one of our actions. Its tooltip is what tells it from Textual's own."""
    return Binding(key, name, title, show, priority=priority, tooltip=tooltip)


def more_action(name: str, title: str, tooltip: str) -> Binding:
    """An action with no key of its own, for a page's MORE."""
    return action("", name, title, tooltip, show=False)


def search_action(title: str, tooltip: str) -> Binding:
    """The binding of / to a screen's search box."""
    return action("slash", "search", title, tooltip)


EXPORT = action("E", "export_server", "Export", "Write a folder that runs this server and its policy on plain vLLM")
LOAD_TEST = action("L", "load_test", "Load test", "Measure what each lane costs as more requests run at once")
TAB_ACTIONS = [
    action("right_square_bracket", "next_view(1)", "Next tab", "Show the next tab"),
    action("left_square_bracket", "next_view(-1)", "Tab before", "Show the tab before", show=False),
]


@dataclass(frozen=True)
class ScreenAction:
    """One action that a screen offers, with every key that is bound to it."""

    binding: Binding  # the first one
    owner: DOMNode  # the screen or the app
    keys: list[str]  # as they are shown; none for an action under More
    applies: bool  # whether it can be used at present


def screen_actions(screen: Screen[Any]) -> list[ScreenAction]:
    """A screen's actions, then the app's. A dialog has only its own."""
    owners: list[DOMNode] = [screen] if screen.is_modal else [screen, screen.app]
    by_action: dict[str, ScreenAction] = {}
    for owner in owners:
        keyless = [("", binding) for binding in getattr(owner, "MORE", [])]
        for key, binding in [*_declared_bindings(type(owner)), *keyless]:
            if not binding.tooltip:
                continue  # one of Textual's own
            if binding.action not in by_action:
                _, name, parameters = actions.parse(binding.action)
                applies = owner.check_action(name, parameters) is True
                by_action[binding.action] = ScreenAction(binding, owner, [], applies)
            if key:
                by_action[binding.action].keys.append(key_name(key))
    return list(by_action.values())


@cache
def _declared_bindings(kind: type) -> BindingsMap:
    """The bindings of a class and its bases. Textual's `active_bindings` lacks those that do not apply at present."""
    merged = BindingsMap()
    for base in reversed(kind.__mro__):
        merged.key_to_bindings |= BindingsMap(vars(base).get("BINDINGS", [])).key_to_bindings
    return merged


def key_name(key: str) -> str:
    """A key as it is shown, such as F1 for "f1" and ^p for "ctrl+p"."""
    if key[0] == "f" and key[1:].isdigit():
        return key.upper()
    *modifiers, last = key.split("+")
    signs = "".join(_MODIFIER_SIGNS.get(modifier, f"{modifier}+") for modifier in modifiers)
    return signs + (_KEY_NAMES | _PUNCTUATION).get(last, last)


def is_typed(key: str) -> bool:
    """Whether a key is one of our punctuation marks, which a text box takes. Textual knows no character for some."""
    return key in _PUNCTUATION
