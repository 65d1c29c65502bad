"""What an extraction stores of each text: the records that the model found, the attempts, and the reviews."""

from typing import Any, Literal

from msgspec import UNSET, UnsetType

from strictui.util.records import Record

TaskState = Literal["queued", "candidate", "needs_review", "failed"]
Failure = Literal["network", "invalid", "unreliable"]
ProblemCode = Literal["invented_evidence", "unsupported", "instruction", "negated", "vague", "schema"]


class Problem(Record, frozen=True):
    """Why a field's value needs a person's review."""

    code: ProblemCode
    message: str


class ExtractedField(Record, frozen=True):
    """A value, and the quotation that is its evidence."""

    value: Any
    quote: str
    start: int | None = None  # where the quotation stands in the text, if it does
    end: int | None = None
    original: str | None = None  # the amount as it was written, where its unit was converted
    problem: Problem | None = None


class Candidate(Record, frozen=True):
    """One record as the model gave it. Edits never change it: each is a Review."""

    fields: dict[str, ExtractedField]
    missing: list[str]  # the fields that the model left null


class TaskAttempt(Record, frozen=True):
    """One request for a text's records."""

    request_id: str
    failure: Failure | None
    reason: str | None
    max_tokens: int
    at: str


class Review(Record, frozen=True, kw_only=True):
    """One thing that a person did to a candidate."""

    candidate: int
    action: Literal["edit", "confirm", "reject"]
    field: str | UnsetType = UNSET  # only an edit has a field and a value
    value: Any = UNSET
    who: str
    at: str
