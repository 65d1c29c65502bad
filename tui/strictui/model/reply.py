"""What a server answered to one request."""

from dataclasses import dataclass, field

from strictui.util.jsondata import Json

RUNAWAY_WHITESPACE = 1000  # this many blank characters in a row is a loop, not formatting


@dataclass
class Call:
    name: str = ""
    arguments: str = ""  # as the model wrote them
    id: str = ""


@dataclass
class Turn:
    """It grows while its reply streams."""

    calls: list[Call] = field(default_factory=list)
    text: str = ""
    reasoning: str = ""
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    error: str | None = None
    status: int | None = None  # the HTTP status of an error; None when the connection failed
    runaway: bool = False
    quirks: list[str] = field(default_factory=list)  # ways in which the stream strayed from the format
    logprobs: list[Json] = field(default_factory=list)
    id: str = ""  # the server's
    request_id: str = ""  # ours, which a request has even when no reply came
    request: Json = field(default_factory=dict)
    raw: str = ""
    duration_ms: float = 0.0
    first_token_ms: float | None = None
    figures: Json | None = None  # what the probe measured

    @property
    def is_retryable(self) -> bool:
        """Whether the same request may succeed later."""
        return self.error is not None and (self.status in (None, 408, 429) or (self.status or 0) >= 500)


def assistant_message(text: str, calls: list[Call]) -> Json:
    """A reply as it goes back into a conversation."""
    message: Json = {"role": "assistant", "content": text or (None if calls else "")}
    if calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in calls
        ]
    return message
