"""What a server's guard did with a reply's calls."""

from typing import Annotated

from msgspec import Meta

from strictui.probe.protocol import GuardAction
from strictui.util.records import Record

_TokenCount = Annotated[int, Meta(ge=0, le=2**53)]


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
