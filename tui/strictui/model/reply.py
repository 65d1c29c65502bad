"""What a server answered to one request, whichever API carried it."""

from strictui.model.figures import Count, RequestFigures
from strictui.model.levels import GuardOutcome
from strictui.util.jsondata import Json
from strictui.util.records import Record

RUNAWAY_WHITESPACE = 1000  # this many blank characters in a row is a loop, not formatting

CANCELLED = "Cancelled."  # the error of a reply that the user stopped


class Call(Record, frozen=True):
    """A tool call, with its arguments as the model wrote them."""

    name: str
    arguments: str
    id: str = ""


class ScoredToken(Record, frozen=True):
    """A token of a reply, with the logprobs of the likeliest tokens at its step."""

    text: str
    top_logprobs: list[float]


class Reply(Record, frozen=True):
    """One request and the reply received so far."""

    calls: list[Call] = []
    text: str = ""
    reasoning: str = ""
    finish_reason: str | None = None
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    error: str | None = None
    status: int | None = None  # the HTTP status of an error; None when the connection failed
    runaway: bool = False
    quirks: list[str] = []  # ways in which the stream strayed from the format
    logprobs: list[ScoredToken] = []
    id: str = ""  # the server's
    request_id: str = ""  # ours, which a request has even when no reply came
    request: Json = {}  # as it was sent
    raw: str = ""  # the body as it was received
    duration_ms: float = 0.0
    first_token_ms: float | None = None
    figures: RequestFigures | None = None  # None where no probe was asked
    guard: GuardOutcome | None = None  # None where no guard is known to have seen a call
    other_choices: list["Reply"] = []  # after the first, of a request that asked for several
    retry_after_seconds: float | None = None  # how long the server asked a client to wait

    @property
    def was_declined(self) -> bool:
        """Whether its text is the guard's, in place of the model's calls."""
        return self.guard is not None and self.guard.action == "declined" and not self.calls

    @property
    def is_retryable(self) -> bool:
        """Whether it failed in a way that the same request may get past later."""
        if self.error is None:
            return False
        return self.status is None or self.status in (408, 429) or self.status >= 500

    def to_json(self, *, with_wire: bool = False) -> Json:
        """`with_wire` adds the request and the raw reply, for storing."""
        fields = super().to_json()
        del fields["logprobs"], fields["figures"], fields["guard"]  # a result keeps what was made of these
        del fields["other_choices"], fields["retry_after_seconds"]  # which matter only as the reply arrives
        if not with_wire:
            del fields["request"], fields["raw"]
        return fields
