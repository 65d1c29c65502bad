"""Trying a turn's fixes one after another, and keeping one.

The first frame has no turn, so what finds the fixes and asks about them is imported on first use.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from strictui.api.refusals import is_grammar_error
from strictui.model.case import Case
from strictui.model.result import LaneResult
from strictui.playground.conversation import Conversation, Turn
from strictui.playground.draft_policy import DRAFT_LANE
from strictui.ui.playground.turn_page import TurnPage
from strictui.ui.tasks import tell

if TYPE_CHECKING:
    from strictui.playground.fix_trial import FixTrial


def may_have_a_fix(result: LaneResult) -> bool:
    """Whether a result shows something that the guarded level or a change to the schema might fix."""
    if result.label == "loose":
        return False
    return is_grammar_error(result.error or "") or bool(result.findings or result.known_changes)


class Fixer:
    """Plays fixes on a page, and gives the one that the user keeps to a conversation."""

    def __init__(self, page: TurnPage[None], conversation: Conversation) -> None:
        self._page = page
        self._conversation = conversation
        self._trials: list[FixTrial] = []  # the last fix that was tried, and then the others for its turn

    async def fix(self, turn: Turn) -> None:
        """Tries the first fix for a turn or, if that is already a fix on trial, offers to keep it."""
        from strictui.playground.fix_trial import find_fixes

        if turn.conclusion or turn.case.settings.fixed:
            await self._offer_to_keep(turn)
            return
        offer = await find_fixes(turn, self._page.session.ready_server(), self._page.session.grammar)
        if offer.guard_obstacle:
            tell(self._page, f"The guarded level cannot be tried, because {offer.guard_obstacle}.", "warning")
        if offer.trials:
            await self._try(offer.trials)
        else:
            tell(self._page, "No change to the schema is known to fix this turn.")

    async def _try(self, trials: list[FixTrial]) -> None:
        """Plays the first of some fixes. The others stay on offer."""
        trial, *others = trials
        note = f"Fix: {trial.summary}"
        (after,) = await self._page.play(
            trial.case, [trial.lane], note, trial.request(self._page.session.ready_server())
        )
        self._trials = trials
        advice = "f keeps it, or tries another." if others else "f keeps it."
        await self._page.show(trial.beside_before(after), f"{note}. {advice}")

    async def _offer_to_keep(self, turn: Turn) -> None:
        from strictui.ui.playground.keep_fix import KeepFix

        # A turn with fixed schemas that was sent again, or reopened, has no trial.
        trials = self._trials if turn.conclusion else []
        trial = trials[0] if trials else None
        meaning = trial.meaning if trial else turn.case.settings.fixed or []
        other = trials[1].summary if len(trials) > 1 else None
        answer = await self._page.app.push_screen_wait(KeepFix(meaning, turn.conclusion, other))
        if answer == "other":
            await self._try([*trials[1:], trials[0]])
        elif answer == "keep":
            self._keep_fix(turn.case, trial.guarded if trial else [])

    def _keep_fix(self, fixed: Case, guarded: list[str]) -> None:
        """Gives some tools the guarded level or, if none is named, takes over the case's schemas."""
        conversation = self._conversation
        if not fixed.tools.keys() <= {tool.name for tool in conversation.toolbox.tools}:
            conversation.rewind(fixed)
        for name in guarded:
            conversation.set_level(name, "guarded")
        if guarded:
            kept = f"The {DRAFT_LANE} lane is on, and now guards {' and '.join(guarded)}."
            tell(self._page, f"{kept} To save that as a policy, press t, then d.")
        else:
            for tool in fixed.tools.values():
                conversation.toolbox.replace(tool)
            tell(self._page, "The playground now uses the fixed tools. To write them to a file, press t, then s.")
        self._page.refresh_state()
