"""Trying a schema's fix on the turn on show, and keeping it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from strictui.audit.turn_fixes import fixes_for_values, fixes_from_audit, with_fixes
from strictui.checks.changes import compared_with_first
from strictui.lanes.registry import LANES
from strictui.model.case import CaseSettings
from strictui.model.findings import NotComparable
from strictui.session.conversation import Turn
from strictui.ui.tasks import background, tell
from strictui.ui.widgets.dialogs import Confirm

if TYPE_CHECKING:
    from strictui.ui.playground.screen import PlaygroundScreen


@background
async def try_fix(screen: PlaygroundScreen) -> None:
    shown = screen.shown
    if shown is None:
        return
    if shown.case.settings.fixed:
        await _keep_fix(screen, shown)
        return
    case, before = shown.case, shown.result("strict") or shown.results[-1]
    cures = fixes_for_values(case, before) or await screen.strictui.grammar.ask(
        lambda grammar: fixes_from_audit(case, before, grammar)
    )
    if not cures:
        tell(screen, "No change to the schema is known to cure this turn.")
        return
    fixes = [fix for each in cures.values() for fix in each]
    fixed = (
        with_fixes(case, cures)
        .without_settings()
        .with_settings(CaseSettings(fixed=[f"{fix.summary}: {fix.meaning}" for fix in fixes]))
    )
    note = "Fix: " + "; ".join(fix.summary for fix in fixes)
    (after,) = await screen.play(fixed, [before.label if before.label in LANES else "strict"], note)
    pair = compared_with_first(
        [replace(before, label="before", changes=NotComparable.NO_BASELINE), replace(after, label="after")]
    )
    await screen.show(Turn(fixed, pair), f"{note}. ^f keeps it.")


async def _keep_fix(screen: PlaygroundScreen, shown: Turn) -> None:
    if await screen.app.push_screen_wait(
        Confirm("Keep this fix?", "\n\n".join(shown.case.settings.fixed or []), "Keep")
    ):
        conversation = screen.conversation
        if not shown.case.tools.keys() <= {tool.name for tool in conversation.toolbox.tools}:
            conversation.rewind(shown.case)
        for tool in shown.case.tools.values():
            conversation.toolbox.replace(tool)
        screen.refresh_state()
        tell(screen, "The playground now uses the fixed tools. To write them to a file, press ^t, then s.")
