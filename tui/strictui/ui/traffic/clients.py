"""The lines that point common clients at the server or at the tap."""

from typing import Any

from textual.app import App
from textual.content import Content

from strictui.tap.client_settings import ClientSetting
from strictui.ui.text import ACCENT, MUTED, lines, plain, within
from strictui.ui.widgets.dialogs import Choose, Viewer


def settings_text(url: str, settings: list[ClientSetting], width: int) -> Content:
    """What a view shows until an agent has come: the address, and a row for each client."""
    rows = [
        plain(f"Set your agent's base URL to {url}/v1 to see its calls."),
        plain("Or press c to copy the whole line for one of these clients.", MUTED),
        plain(""),
    ]
    for setting in settings:
        name = plain(setting.client.ljust(_name_width(settings)), ACCENT)
        rows.append(within(name + plain(setting.setting, MUTED), width))
    return lines(rows)


async def copy_a_setting(app: App[Any], settings: list[ClientSetting]) -> None:
    """Asks for a client, and copies its line. The line is shown too, for a terminal that does not allow copying."""
    options = [(f"{setting.client.ljust(_name_width(settings))}{setting.api} API", setting) for setting in settings]
    chosen = await app.push_screen_wait(Choose("Copy the setting for", options))
    if chosen is None:
        return
    app.copy_to_clipboard(chosen.setting)
    advice = f"\nPaste it into the shell that starts your agent. {chosen.note}".rstrip()
    app.push_screen(Viewer("Copied, if your terminal allows it", plain(chosen.setting), plain(advice, MUTED)))


def _name_width(settings: list[ClientSetting]) -> int:
    return max(len(setting.client) for setting in settings) + 2
