"""Scores of an extraction against its labels, and of one against another. A reviewer's values never count."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from strictui.checks.turn.changes import closest_pairs
from strictui.extract.records import ExtractedText
from strictui.runs.setup import Differences, setup_differences
from strictui.runs.store.runs import ExtractionRun
from strictui.util.jsondata import same
from strictui.util.records import Record

FieldVerdict = Literal["right", "wrong", "missing", "invented", "rightly_empty"]
VERDICTS: tuple[FieldVerdict, ...] = get_args(FieldVerdict)


class Share(Record, frozen=True):
    """A fraction with its counts. It is None where there was nothing to count."""

    share: float | None
    part: int
    whole: int

    @staticmethod
    def of(part: int, whole: int) -> "Share":
        return Share(part / whole if whole else None, part, whole)


class ExtractionScores(Record, frozen=True):
    """How an extraction did against its labels. docs/reference/extraction.md defines each score."""

    states: dict[str, int]  # how many texts are in each
    json_validity: Share
    field_accuracy: Share
    missing_field_recall: Share
    false_fill_rate: Share
    bad_fields_in_review: Share
    bad_fields_flagged: Share
    right_fields_flagged: Share
    fields: dict[str, dict[FieldVerdict, int]]


class FieldFault(Record, frozen=True):
    """A field of one text that was wrong, missing or invented."""

    id: str  # of the text
    field: str
    fault: FieldVerdict


class ExtractionComparison(Record, frozen=True):
    """All that `runs compare` gives of two extractions."""

    runs: list[str]
    setup: Differences
    before: ExtractionScores
    after: ExtractionScores
    regressions: list[FieldFault]  # faults of the second run
    improvements: list[FieldFault]  # faults of the first


@dataclass(frozen=True)
class _JudgedField:
    """One field of one candidate, against its label."""

    name: str
    verdict: FieldVerdict
    flagged: bool  # whether the check of its evidence found a problem
    in_review: bool  # whether its text went to review


def scorable(texts: list[ExtractedText]) -> list[ExtractedText]:
    """The labelled texts that were answered. A server's failure is no fault of the model."""
    return [
        text
        for text in texts
        if text.entry.expected is not None and text.task.state != "queued" and text.task.error != "network"
    ]


def extraction_scores(texts: list[ExtractedText]) -> ExtractionScores:
    judged = [field for text in scorable(texts) for field in _judged_fields(text)]
    total = Counter(field.verdict for field in judged)
    by_field = Counter((field.name, field.verdict) for field in judged)
    right = [field for field in judged if field.verdict == "right"]
    bad = [field for field in judged if field.verdict in ("wrong", "invented")]
    names = texts[0].form.fields if texts else []
    return ExtractionScores(
        states=dict(Counter(text.state for text in texts)),
        json_validity=_json_validity(texts),
        field_accuracy=Share.of(total["right"], total["right"] + total["wrong"] + total["missing"]),
        missing_field_recall=Share.of(total["rightly_empty"], total["rightly_empty"] + total["invented"]),
        false_fill_rate=Share.of(total["invented"], len(right) + len(bad)),
        bad_fields_in_review=Share.of(sum(field.in_review for field in bad), len(bad)),
        bad_fields_flagged=Share.of(sum(field.flagged for field in bad), len(bad)),
        right_fields_flagged=Share.of(sum(field.flagged for field in right), len(right)),
        fields={name: {verdict: by_field[name, verdict] for verdict in VERDICTS} for name in names},
    )


def compare_extractions(
    first: ExtractionRun, old: list[ExtractedText], second: ExtractionRun, new: list[ExtractedText]
) -> ExtractionComparison:
    earlier = {text.entry.source_id: text for text in scorable(old)}
    regressions = []
    improvements = []
    for text in scorable(new):
        if before := earlier.get(text.entry.source_id):
            regressions += _extra_faults(text, before)
            improvements += _extra_faults(before, text)
    return ExtractionComparison(
        runs=[first.name, second.name],
        setup=setup_differences(first.setup, second.setup),
        before=extraction_scores(old),
        after=extraction_scores(new),
        regressions=regressions,
        improvements=improvements,
    )


def _json_validity(texts: list[ExtractedText]) -> Share:
    """Of each text's first reply, not counting requests that the server failed."""
    first_replies = []
    for text in texts:
        first_replies += [attempt for attempt in text.task.attempts if attempt.failure != "network"][:1]
    return Share.of(sum(attempt.failure != "invalid" for attempt in first_replies), len(first_replies))


def _faults(text: ExtractedText) -> list[FieldFault]:
    faulty = [field for field in _judged_fields(text) if field.verdict not in ("right", "rightly_empty")]
    return [FieldFault(text.entry.source_id, field.name, field.verdict) for field in faulty]


def _extra_faults(worse: ExtractedText, better: ExtractedText) -> list[FieldFault]:
    """The faults of `worse`, in the fields where it has more of them than `better` has."""
    faults = _faults(worse)
    extra = Counter(fault.field for fault in faults) - Counter(fault.field for fault in _faults(better))
    return [fault for fault in dict.fromkeys(faults) if fault.field in extra]


def _verdict(got: Any, wanted: Any) -> FieldVerdict:
    if wanted is None:
        return "rightly_empty" if got is None else "invented"
    if got is None:
        return "missing"
    if isinstance(got, str) and isinstance(wanted, str):
        equal = got.casefold().split() == wanted.casefold().split()
    else:
        equal = same(got, wanted)
    return "right" if equal else "wrong"


def _judged_fields(text: ExtractedText) -> Iterator[_JudgedField]:
    """Each field of each candidate against the likeliest label, and each field of a label that none matched."""
    labels = text.entry.expected or []
    candidates = [text.model_values(index) for index in range(len(text.task.candidates))]
    in_review = text.task.state == "needs_review"

    def distance(index: int, label: int) -> int:
        return sum(_verdict(value, labels[label].get(name)) != "right" for name, value in candidates[index].items())

    label_of = dict(closest_pairs(len(candidates), len(labels), distance))
    for index, values in enumerate(candidates):
        wanted = labels[label_of[index]] if index in label_of else {}
        for name, value in values.items():
            if index in label_of or value is not None:
                yield _JudgedField(name, _verdict(value, wanted.get(name)), text.is_flagged(index, name), in_review)
    unmatched = [label for number, label in enumerate(labels) if number not in label_of.values()]
    for label in unmatched:
        for name in text.form.fields:
            if label.get(name) is not None:
                yield _JudgedField(name, "missing", flagged=False, in_review=in_review)
