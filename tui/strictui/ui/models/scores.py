"""The scores as the Models screen shows them: in a profile's row, and in its description.

The libraries that read a score are loaded only once there is a store to read.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rich.text import Text
from textual.content import Content

from strictui.engine.profiles.policy_file import policy_of
from strictui.engine.profiles.profile import Profile
from strictui.report.words import verdict, word_text
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.ui.text import GOOD, MUTED, TONE, WARN, WORD_STYLES, cell, plain
from strictui.ui.widgets.table import joined_cell
from strictui.util.errors import InputError
from strictui.util.text import count

if TYPE_CHECKING:
    from strictui.runs.bench.scores import ParserHint
    from strictui.runs.score.board import Board, Score
    from strictui.session.origin import ServerInfo

RIGHT = word_text("right").capitalize()
WRONG = word_text("silently_wrong").capitalize()
BOTH = "Score"  # the one column that stands for those two in a narrow list
_MOST_OTHERS = 2  # set-ups in a description, which has few lines


@dataclass(frozen=True)
class ProfileScores:
    """The scores of one profile on one board."""

    board: Board
    setup: ServerInfo | None  # that the profile now stands for; None if its policy cannot be read
    own: Score | None  # of that very set-up
    others: list[Score]  # of its other set-ups, the newest first

    @staticmethod
    def of(profile: Profile, board: Board, session: Session, workstation: Workstation) -> ProfileScores | None:
        """None for a profile that has no score there."""
        scores = board.of_profile(profile.name)
        if not scores:
            return None
        setup = _setup_now(profile, session, workstation)
        own = next((score for score in scores if setup and score.is_of(setup)), None)
        return ProfileScores(board, setup, own, [score for score in scores if score is not own])

    @property
    def hint(self) -> ParserHint | None:
        """That of its own score. Once the parser that it names has been scored too, that score says more."""
        hint = self.own.hint if self.own else None
        tried = {other.run.setup.tool_parser for other in self.others}
        return None if hint and hint.parser and hint.parser in tried else hint

    @property
    def offer(self) -> ParserHint | None:
        """Its hint, if that names a parser to try."""
        return self.hint if self.hint and self.hint.parser else None

    def own_lines(self) -> list[Content]:
        if self.own is None:
            return [plain("This set-up has no score. Press S while it runs.", MUTED)]
        basis = f" of {self.board.subject}, as its clients get them."
        shown = [plain(self.own.counts.capitalize(), "bold") + plain(basis)]
        if hint := self.hint:
            step = f"Press f for {hint.parser}." if hint.parser else "Press = to see why."
            shown.append(plain(f"⚠ Its tool parser may not suit this model. {step}", WARN))
        return shown

    def other_lines(self) -> list[Content]:
        """Its other set-ups, each with what differed."""
        shown = []
        for other in self.others[:_MOST_OTHERS]:
            settings = other.differences_from(self.setup) if self.setup else "other settings"
            shown.append(_beside(f"With {settings}", other, self.own))
        if left_out := len(self.others[_MOST_OTHERS:]):
            shown.append(plain(f"Press = for {count(left_out, 'more set-up')}.", MUTED))
        return shown


def score_lines(scores: ProfileScores | None, ranked: list[Score], problem: str) -> list[Content]:
    """What a description says of a profile's scores. `ranked` has those in the list, the best first."""
    shown = [*scores.own_lines(), *scores.other_lines()] if scores else []
    if scores and (own := scores.own):
        rivals = [score for score in ranked if score.profile != own.profile]
        shown += [_beside(f"The best other profile is {rival.profile}", rival, own) for rival in rivals[:1]]
    if problem:
        shown.append(plain(f"⚠ Scores may be missing. {problem}", WARN))
    return shown


def _beside(label: str, other: Score, own: Score | None) -> Content:
    """Another score's counts never stand beside a profile's own without a word on chance."""
    line = plain(f"{label}: {other.counts}")
    if own is None:
        return line + plain(".")
    standing = other.against(own)
    return Content.assemble(line, ", ", plain(f"which is {standing.text}", TONE[standing.tone]), ".")


def _setup_now(profile: Profile, session: Session, workstation: Workstation) -> ServerInfo | None:
    """A profile that is running has the policy of its server, which may have been deployed since the launch."""
    from strictui.runs.score.scoring import setup_of

    profile = profile.with_policy(session.policy)
    launch = session.running_launch
    if session.server and launch and launch.profile == profile:
        return setup_of(profile, workstation, session.server.rules)
    with suppress(InputError):
        return setup_of(profile, workstation, policy_of(profile))
    return None


def score_cells(score: Score | None) -> dict[str, Text]:
    """By their headings. They are empty without a score, and a score of failed requests has no counts."""
    if score is None:
        return dict.fromkeys((RIGHT, WRONG, BOTH), cell(""))
    if score.is_blank:
        failed = cell(word_text("failed"), WORD_STYLES["failed"], right=True)
        return {RIGHT: failed, WRONG: cell("n/a", right=True), BOTH: failed}
    wrong_style = WORD_STYLES["silently_wrong"] if score.wrong else ""
    right = Text(f"{verdict('right').mark}{score.right:<2} ", GOOD)
    return {
        RIGHT: cell(f"{score.right}/{score.run.total}", GOOD, right=True),
        WRONG: cell(str(score.wrong), wrong_style, right=True),
        BOTH: joined_cell(right, Text(f"{verdict('silently_wrong').mark}{score.wrong}", wrong_style)),
    }
