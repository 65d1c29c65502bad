"""A lane's reply, once it has been judged beside the others of its turn."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

from msgspec import UNSET

from strictui.checks.reply.obstacles import Obstacle
from strictui.checks.reply.shape import as_the_model_wrote
from strictui.checks.turn.changes import counterparts
from strictui.checks.turn.harms import Harm, Stated
from strictui.model.case import Case
from strictui.model.findings import Change, Finding
from strictui.model.result import LaneResult, Word
from strictui.util.jsondata import is_within, same

Effect = Literal["harmed", "helped", "same", "unknown"]
EFFECTS: tuple[Effect, ...] = get_args(Effect)
WhyUnknown = Literal["no_mask", "no_tools", "loose_masked", "no_baseline", "token_limit", "failed", "noise", Obstacle]
Doer = Literal["model", "mask"]


@dataclass(frozen=True)
class FaultyValue:
    """A value of a reply that was changed, lost or made up."""

    call: int
    path: str
    doer: Doer


@dataclass(frozen=True, eq=False)
class JudgedLane:
    """What the agent gets from one lane of a turn, and what that lane's mask did."""

    case: Case
    stated: Stated
    result: LaneResult  # with its changes from the first lane, and a warning for each key that it made up
    loose: LaneResult | None = None  # the turn's loose reply, whatever became of it; None in that lane itself
    baseline: LaneResult | None = None  # the reply that shows what the model writes by itself
    changes: list[Change] | None = None  # from the baseline; None where the two cannot be compared
    tools: list[str] = field(default_factory=list)  # those that it or loose called, and the one on trial
    losses: list[Harm] = field(default_factory=list)  # all that is worse than in the baseline, the worst first
    helped_tools: frozenset[str] = frozenset()
    why_unknown: WhyUnknown | None = None  # why the difference from the baseline cannot be put down to the mask

    @property
    def label(self) -> str:
        return self.result.label

    # What the agent gets

    @property
    def is_right(self) -> bool | None:
        """Whether its values are the expected ones, once decoded. None where that is not known."""
        if self.case.settings.expected is None or self.result.word == "failed":
            return None
        return not self.result.has("unexpected")

    @property
    def word(self) -> Word:
        by_shape = self.result.word
        if by_shape in ("valid", "no_call") and self.is_right:
            return "right"
        if by_shape != "valid":
            return by_shape
        if self.is_right is False:
            return "silently_wrong"
        return "changed" if self.harms else "valid"

    @property
    def doer(self) -> Doer | None:
        """Whose doing it is that the reply is silently wrong. None where it is not, or nothing shows whose."""
        if self.word != "silently_wrong":
            return None
        was_asked_again = self.result.guard is not None and self.result.guard.action == "asked_again"
        baseline = self.baseline
        if baseline and baseline.has("unexpected") and (baseline.outcome == "valid" or baseline.valid_once_decoded):
            return "model"  # its own call would have been wrong too, whatever the mask added
        if self.harms and not was_asked_again:
            return "mask"
        return "model" if self.why_unknown in (None, "no_mask", "noise") else None

    # What the mask did

    @property
    def harms(self) -> list[Harm]:
        """The losses that are the mask's doing."""
        return [] if self.why_unknown else self.losses

    def harms_to(self, tool: str) -> list[Harm]:
        return [harm for harm in self.harms if harm.call is None or self.result.calls[harm.call].name == tool]

    @property
    def effect(self) -> Effect:
        return self._effect(is_harmed=bool(self.harms), is_helped=bool(self.helped_tools))

    def effect_on(self, tool: str) -> Effect:
        return self._effect(is_harmed=bool(self.harms_to(tool)), is_helped=tool in self.helped_tools)

    def _effect(self, *, is_harmed: bool, is_helped: bool) -> Effect:
        if self.why_unknown:
            return "unknown"
        if is_harmed:
            return "harmed"
        return "helped" if is_helped else "same"

    @property
    def may_be_noise(self) -> bool:
        """Whether it shows a harm that asking both lanes again could explain away."""
        result = self.result
        return bool(self.harms) and not (result.has_xray or result.outcome == "error" or result.was_declined)

    # Its values

    @cached_property
    def written(self) -> LaneResult:
        """Its result or, where the guard declined, the same with the calls that were held back."""
        return as_the_model_wrote(self.case, self.result)

    @cached_property
    def baseline_calls(self) -> dict[int, int]:
        """For each of its calls that the baseline makes too, that call's index there."""
        return counterparts(self.result, self.baseline)

    def baseline_value(self, call: int, path: str) -> Any:
        """What the baseline has in place of one of its values, or UNSET."""
        if self.baseline is None or call not in self.baseline_calls:
            return UNSET
        return self.baseline.value_at(self.baseline_calls[call], path)

    @cached_property
    def models_own(self) -> list[Finding] | None:
        """Its `ungrounded` findings on values that loose gave too, or None with no unmasked reply to go by."""
        if self.loose is None or self.loose.masked or self.loose.outcome == "error":
            return None
        shared = []
        for finding in self.result.findings if self.baseline is self.loose else []:
            if finding.code == "ungrounded" and finding.call is not None and finding.path is not None:
                unmasked = self.baseline_value(finding.call, finding.path)
                if unmasked is not UNSET and same(unmasked, self.result.value_at(finding.call, finding.path)):
                    shared.append(finding)
        return shared

    @cached_property
    def faulty_values(self) -> list[FaultyValue]:
        """Each value that it lost, or that the conversation does not support, with whose doing that is."""
        doers: dict[tuple[int, str], Doer] = {}
        for finding in self.result.findings:
            is_made_up = finding.code == "ungrounded" and finding.severity == "warning"
            if is_made_up and finding.call is not None and finding.path is not None:
                doers[finding.call, finding.path] = "model"
        for harm in self.losses:
            if harm.call is not None and harm.path is not None:
                doers[harm.call, harm.path] = "model" if self.why_unknown else "mask"

        # An object stands for a lost key whose name is not known. Where the key is known after all, it takes its place.
        found = []
        for call, path in doers:
            if not any(index == call and each != path and is_within(each, path) for index, each in doers):
                outer = [doer for (index, each), doer in doers.items() if index == call and is_within(path, each)]
                found.append(FaultyValue(call, path, "mask" if "mask" in outer else "model"))
        return found
