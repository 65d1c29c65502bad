"""What the probe says of levels: the policy in force, those that a request got, and what its guard did."""

from typing import Annotated

from msgspec import Meta

from strictui.probe.policy import Policy, ToolLevel
from strictui.probe.protocol import GuardAction
from strictui.util.records import Record

_TokenCount = Annotated[int, Meta(ge=0, le=2**53)]


class PolicyStatus(Record, frozen=True):
    """The policy that a server applies to every client."""

    default: ToolLevel | None = None
    tools: dict[str, ToolLevel] = {}
    problem: str | None = None  # why its file, as it stands, is not the policy in force
    fallbacks: dict[str, str] = {}  # for each tool that was lately held at envelope though it should have more, why

    @property
    def policy(self) -> Policy:
        return Policy(self.default, self.tools)


class HeldLevels(Record, frozen=True):
    """The level at which the mask held each of one request's tools."""

    levels: dict[str, ToolLevel]
    fallbacks: dict[str, str]  # for each tool that was held at envelope though it should have more, why


def same_rules(first: PolicyStatus | None, second: PolicyStatus | None) -> bool:
    """Whether two policies have the same rules in the same order, which matters among patterns."""
    return (first or PolicyStatus()).policy.to_text() == (second or PolicyStatus()).policy.to_text()


class GuardOutcome(Record, frozen=True):
    """The guard's action, with a clause for each fault or respelling."""

    action: GuardAction
    reasons: list[str]

    @property
    def stepped_in(self) -> bool:
        """Whether the client got something other than what the model first wrote."""
        return self.action in ("respelled", "asked_again", "declined")


class WrittenCall(Record, frozen=True):
    """A call that the model wrote, and that the guard did not release as it was."""

    name: str
    arguments: str
    id: str


class GuardAttempt(Record, frozen=True):
    """The model's answer to one of the requests behind a guarded reply."""

    id: str
    calls: list[WrittenCall]
    prompt_tokens: _TokenCount | None
    completion_tokens: _TokenCount | None
