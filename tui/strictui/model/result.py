"""A judged reply, and a column's whole result for one case as it is shown, printed and stored."""

from collections.abc import Iterable
from typing import Any, Literal, Self, get_args

from msgspec import UNSET, UnsetType, field
from msgspec.structs import replace

from strictui.model.case import Message
from strictui.model.figures import MaskCost, Milliseconds, Xray
from strictui.model.findings import Change, Comparison, Finding, NotComparable
from strictui.model.levels import GuardOutcome
from strictui.model.reply import Call, Reply
from strictui.probe.policy import ToolLevel
from strictui.util.jsondata import Json, dumps, lookup
from strictui.util.records import BadRecord, Record, to_json

Outcome = Literal["valid", "invalid", "no_call", "error"]
# What an agent gets from a reply. The verdict and the gates count these, and `report/words.py` words them.
Word = Literal["right", "valid", "changed", "silently_wrong", "invalid", "declined", "no_call", "failed"]
WORDS: tuple[Word, ...] = get_args(Word)
VALID_CALL_WORDS: tuple[Word, ...] = ("valid", "changed", "silently_wrong")  # "right" may be words in place of a call


class JudgedCall(Call, frozen=True):
    """A call, with what its arguments decode to and whether they fit the tool's schema."""

    valid: bool = False
    decoded: Any = None  # with double encoding undone; None when the text cannot be read
    valid_once_decoded: bool = False


class Step(Record, frozen=True, array_like=True):
    """Something that a lane got on its way to the reply, such as a draft, a failed attempt or a program."""

    name: str
    text: str


class Usage(Record, frozen=True):
    """Tokens, over some requests. None where the server counted none of them."""

    prompt_tokens: int | None
    completion_tokens: int | None


class JudgedReply(Record, frozen=True, kw_only=True):
    """A reply whose shape has been checked."""

    outcome: Outcome
    calls: list[JudgedCall]
    findings: list[Finding]  # of the reply and of all its calls
    text: str = ""
    reasoning: str = ""
    error: str | None = None
    finish_reason: str | None = None
    cut_in_thought: bool = False  # the token limit came before the model's thought ended, so it shows nothing of calls
    guard: GuardOutcome | None = None  # None where no guard is known to have seen a call

    @property
    def was_declined(self) -> bool:
        return self.outcome == "no_call" and self.guard is not None and self.guard.action == "declined"

    @property
    def guard_stepped_in(self) -> bool:
        return self.guard is not None and self.guard.stepped_in

    @property
    def word(self) -> Word:
        """What the agent gets, as far as this reply's shape shows. A JudgedLane knows of its values too."""
        if self.outcome == "error" or self.cut_in_thought:
            return "failed"
        return "declined" if self.was_declined else self.outcome

    @property
    def tried_to_call(self) -> bool:
        return self.outcome in ("valid", "invalid") and not self.cut_in_thought

    @property
    def only_asks_user(self) -> bool:
        return self.outcome == "no_call" and self.has("ask_user")

    @property
    def valid_once_decoded(self) -> bool:
        """Whether double encoding is its only fault."""
        return {finding.code for finding in self.findings if finding.severity == "error"} == {"double_encoded"}

    @property
    def doubts(self) -> int:
        """How many values have a warning."""
        return len({(finding.call, finding.path) for finding in self.findings if finding.severity == "warning"})

    @property
    def calls_by_tool(self) -> dict[str, set[int]]:
        """For each tool that was called, the indexes of its calls."""
        indexes: dict[str, set[int]] = {}
        for index, call in enumerate(self.calls):
            indexes.setdefault(call.name, set()).add(index)
        return indexes

    @property
    def is_readable(self) -> bool:
        """Whether it arrived whole, and each of its calls decodes to an object."""
        is_lost = self.outcome == "error" or self.has("truncated", "runaway", "call_in_text", "program_failed")
        return not is_lost and all(isinstance(call.decoded, dict) for call in self.calls)

    def value_at(self, call: int, path: str) -> Any:
        """A value of a call, or UNSET if the call lacks it."""
        try:
            return lookup(self.calls[call].decoded, path)
        except LookupError:
            return UNSET

    def has(self, *codes: str) -> bool:
        return any(finding.code in codes for finding in self.findings)

    def findings_of(self, call: int | None) -> list[Finding]:
        """The findings of one call or, for None, those of the whole reply."""
        return [finding for finding in self.findings if finding.call == call]

    def as_message(self) -> Message:
        """The reply for a conversation's history. vLLM refuses arguments there that are not a JSON object."""
        calls = []
        for index, call in enumerate(self.calls):
            arguments = call.decoded if isinstance(call.decoded, dict) else {}
            calls.append(Call(call.name, dumps(arguments), call.id or f"call_{index}"))
        return Message("assistant", self.text, tuple(calls))

    def call_json(self, index: int) -> Json:
        """The Call of the command line."""
        return self.calls[index].to_json() | {"findings": to_json(self.findings_of(index))}


class LaneResult(JudgedReply, frozen=True, kw_only=True):
    """All that is known of one column's answer to one case. `evaluate` makes it."""

    label: str = field(name="lane")  # the column's, which is usually the name of its lane
    changes: Comparison = NotComparable.NO_BASELINE  # from the first column's calls
    masked: bool | None = None
    # The level of each tool that was called, where the probe says that the typed level or a policy held it.
    levels: dict[str, ToolLevel] | UnsetType = UNSET
    same_prompt: bool = True  # whether the model saw the prompt that the loose lane gives it
    mask: MaskCost | None = None
    xray: Xray | None = None
    caveats: list[str] = []  # what could not be measured or promised, and why
    steps: list[Step] = []
    duration_ms: Milliseconds = 0.0
    attempts: list[Reply]  # every request that the lane made

    @property
    def sent(self) -> list[Reply]:
        """The attempts whose requests came from here. A guard makes its second one inside the server."""
        return [attempt for attempt in self.attempts if attempt.request] or self.attempts

    @property
    def could_not_run(self) -> bool:
        """Whether the server cannot give its lane, so that no request was sent. Its error says why."""
        return self.outcome == "error" and not self.attempts

    @property
    def first_attempt(self) -> Reply | None:
        """What the model wrote before the guard saw it. None where the guard sent something else, and kept no copy."""
        if not self.attempts:
            return None
        written = self.attempts[0]
        if not self.guard_stepped_in:
            return replace(written, guard=None)
        if written.guard:  # this is the guard's own reply
            return None
        finish_reason = "length" if written.finish_reason == "length" else "tool_calls"
        return replace(written, finish_reason=finish_reason, raw="")

    @property
    def is_compared(self) -> bool:
        return not isinstance(self.changes, NotComparable)

    @property
    def known_changes(self) -> list[Change]:
        """The changes that were seen. An empty list shows that nothing changed only where `is_compared`."""
        return [] if isinstance(self.changes, NotComparable) else self.changes

    def level_of(self, tool: str) -> ToolLevel | None:
        """The level that the typed lane or a policy gave to a tool that was called, if either did."""
        return self.levels.get(tool) if self.levels else None

    @property
    def has_xray(self) -> bool:
        return self.xray is not None and bool(self.xray.tokens)

    @property
    def shows_forcing(self) -> bool:
        """Whether a forced value would have a finding."""
        return self.xray is not None and bool(self.xray.tokens) and not self.xray.unlocated

    @property
    def usage(self) -> Usage:
        return Usage(
            _total(attempt.prompt_tokens for attempt in self.attempts),
            _total(attempt.completion_tokens for attempt in self.attempts),
        )

    def to_json(self, *, with_wire: bool = False) -> Json:
        """The Lane of the command line. `with_wire` adds each request and raw reply, for storing."""
        fields: Json = {"lane": self.label} | to_json(replace(self, attempts=[]))
        if not self.is_compared:
            fields["changes"] = None
        for key in ("cut_in_thought", "guard") if with_wire else ():
            if not fields[key]:  # so that a result which an earlier release stored is saved unchanged
                del fields[key]
        fields["calls"] = [self.call_json(index) for index in range(len(self.calls))]
        fields["attempts"] = [attempt.to_json(with_wire=with_wire) for attempt in self.attempts]
        fields["requests"] = len(self.attempts)
        fields["usage"] = self.usage.to_json()
        return fields

    @classmethod
    def from_json(cls, data: Any) -> Self:
        if isinstance(data, dict) and data.get("changes") is None:
            data = {key: value for key, value in data.items() if key != "changes"}
        result = super().from_json(data)
        if any(finding.call is not None and finding.call >= len(result.calls) for finding in result.findings):
            raise BadRecord("A finding names a call that is not there", "findings")
        return result


def _total(numbers: Iterable[int | None]) -> int | None:
    known = [number for number in numbers if number is not None]
    return sum(known) if known else None
