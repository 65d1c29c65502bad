"""One lane's judged answer to one case, as it is shown, printed and stored."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal

from strictui.model.findings import Change, Finding
from strictui.model.reply import Call, Turn, assistant_message
from strictui.util.jsondata import Json, dumps
from strictui.util.text import count, duration

Outcome = Literal["valid", "invalid", "no_call", "error"]
_VERDICTS = {"valid": "✓ valid", "invalid": "✗ invalid", "no_call": "○ no call", "error": "! error"}


@dataclass
class JudgedCall:
    name: str
    arguments: str
    id: str = ""
    valid: bool = False
    decoded: Any = None  # with double encoding undone; None when the text cannot be read
    valid_once_decoded: bool = False


@dataclass
class LaneResult:
    lane: str
    outcome: Outcome
    calls: list[JudgedCall] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)  # of the turn and of all its calls
    text: str = ""
    reasoning: str = ""
    error: str | None = None
    finish_reason: str | None = None
    changes: list[Change] | None = None
    masked: bool | None = None
    same_prompt: bool = True
    mask: Json | None = None
    xray: Json | None = None
    caveats: list[str] = field(default_factory=list)  # what could not be measured or promised, and why
    steps: list[list[str]] = field(default_factory=list)  # the name and text of a draft, attempt or program
    duration_ms: float = 0.0
    attempts: list[Turn] = field(default_factory=list)  # every request that the lane made

    @property
    def verdict(self) -> str:
        return "? ask the user" if self.only_asks_user else _VERDICTS[self.outcome]

    @property
    def tried_to_call(self) -> bool:
        return self.outcome in ("valid", "invalid")

    @property
    def only_asks_user(self) -> bool:
        return self.outcome == "no_call" and self.has("ask_user")

    @property
    def valid_once_decoded(self) -> bool:
        return {finding.code for finding in self.findings if finding.severity == "error"} == {"double_encoded"}

    @property
    def doubts(self) -> int:
        """How many values have a warning."""
        return len({(f.call, f.path) for f in self.findings if f.severity == "warning"})

    @property
    def value_verdict(self) -> str:
        """It never says that the values are right: only what was looked for, and not found."""
        if self.doubts:
            return f"⚠ check {count(self.doubts, 'value')}"
        traced = self.xray and self.xray["tokens"] and not self.xray.get("untied")
        return "nothing forced" if traced and self.calls else ""

    @property
    def all_caveats(self) -> list[str]:
        why = self.xray and (self.xray["unavailable"] or self.xray.get("untied"))
        return [*self.caveats, f"X-ray is n/a, because {why}."] if why and self.masked else self.caveats

    @property
    def usage(self) -> dict[str, int | None]:
        def total(numbers: list[int | None]) -> int | None:
            known = [number for number in numbers if number is not None]
            return sum(known) if known else None

        return {
            "prompt_tokens": total([turn.prompt_tokens for turn in self.attempts]),
            "completion_tokens": total([turn.completion_tokens for turn in self.attempts]),
        }

    @property
    def cost(self) -> str:
        tokens = self.usage["completion_tokens"]
        parts = [count(len(self.attempts), "request")] if len(self.attempts) > 1 else []
        parts += [] if tokens is None else [count(tokens, "token")]
        parts.append(duration(self.duration_ms))
        if self.mask:
            parts.append(f"mask {duration(self.mask['total_ms'])}" if self.mask["steps"] else "no mask")
        return " · ".join(parts)

    def has(self, *codes: str) -> bool:
        return any(finding.code in codes for finding in self.findings)

    def findings_of(self, call: int | None) -> list[Finding]:
        return [finding for finding in self.findings if finding.call == call]

    def as_message(self) -> Json:
        """The reply for a conversation's history. vLLM refuses arguments there that are not a JSON object."""
        calls = [
            Call(
                call.name,
                dumps(call.decoded if isinstance(call.decoded, dict) else {}),
                call.id or f"call_{n}",
            )
            for n, call in enumerate(self.calls)
        ]
        return assistant_message(self.text, calls)

    def call_json(self, index: int) -> Json:
        findings = [finding.to_json() for finding in self.findings_of(index)]
        return vars(self.calls[index]) | {"findings": findings}

    def to_json(self, *, with_exchanges: bool = False) -> Json:
        """The Lane of the command line. `with_exchanges` adds each request and raw reply, for storing."""
        private = ("logprobs", "figures") if with_exchanges else ("logprobs", "figures", "request", "raw")
        return vars(self) | {
            "calls": [self.call_json(index) for index in range(len(self.calls))],
            "findings": [finding.to_json() for finding in self.findings],
            "changes": None if self.changes is None else [change.to_json() for change in self.changes],
            "requests": len(self.attempts),
            "usage": self.usage,
            "attempts": [
                {key: value for key, value in vars(turn).items() if key not in private}
                | {"calls": [asdict(call) for call in turn.calls]}
                for turn in self.attempts
            ],
        }

    @staticmethod
    def from_json(data: Json) -> "LaneResult":
        changes = data.get("changes")
        nested: Json = {
            "calls": [JudgedCall(**_known(JudgedCall, call)) for call in data["calls"]],
            "findings": [Finding(**_known(Finding, finding)) for finding in data["findings"]],
            "changes": None if changes is None else [Change(**_known(Change, change)) for change in changes],
            "attempts": [
                replace(Turn(**_known(Turn, turn)), calls=[Call(**_known(Call, call)) for call in turn["calls"]])
                for turn in data["attempts"]
            ],
        }
        return LaneResult(**_known(LaneResult, data) | nested)


def _known(kind: Any, data: Json) -> Json:
    return {member.name: data[member.name] for member in fields(kind) if member.name in data}
