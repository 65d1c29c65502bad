"""What the guard did with this process's latest replies."""

from collections.abc import Sequence
from typing import Any, TypedDict

from ..ledger import Recent
from ..protocol import OWN_PREFIX
from .wire import Reply

_RESPONSES_ROUND = "_0"  # the engine's id for a response has this ending, and the routes take either id


class Attempt(TypedDict):
    """What the model wrote in answer to one request, before the guard ruled on it."""

    id: str
    calls: list[dict[str, str]]  # each has a name, arguments and an id
    prompt_tokens: int | None
    completion_tokens: int | None


class GuardRecord(TypedDict):
    """What the guard did with one reply."""

    guard: dict[str, Any]  # its action and its reasons
    attempts: list[Attempt]  # only of strictui's own requests, and only if the guard changed the reply


_records = Recent()


def note(reply_id: str, guard: dict[str, Any], attempts: Sequence[Reply]) -> None:
    is_kept = OWN_PREFIX in reply_id and guard["action"] not in ("released", "unchecked")
    _records.keep(reply_id, GuardRecord(guard=guard, attempts=list(map(_attempt, attempts)) if is_kept else []))


def find(reply_id: str) -> GuardRecord | None:
    record: GuardRecord | None = _records.get(reply_id) or _records.get(reply_id.removesuffix(_RESPONSES_ROUND))
    return record


def _attempt(reply: Reply) -> Attempt:
    choice = reply.choices().get(0)
    calls = [{"name": call.name, "arguments": call.arguments, "id": call.id} for call in choice.calls] if choice else []
    usage = reply.usage or {}
    return {
        "id": reply.id,
        "calls": calls,
        "prompt_tokens": usage.get("prompt_tokens", usage.get("input_tokens")),
        "completion_tokens": usage.get("completion_tokens", usage.get("output_tokens")),
    }
