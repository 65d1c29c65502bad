"""Scores of an extraction against its labels. They judge the model's values, never a reviewer's."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

from strictui.runs.extract.records import Record
from strictui.util.jsondata import Json, same

VERDICTS = ("right", "wrong", "missing", "invented", "rightly_empty")


def _equal(got: Any, wanted: Any) -> bool:
    both_text = isinstance(got, str) and isinstance(wanted, str)
    return bool(got.casefold().split() == wanted.casefold().split()) if both_text else same(got, wanted)


def _verdict(got: Any, wanted: Any) -> str:
    if wanted is None:
        return "rightly_empty" if got is None else "invented"
    return "missing" if got is None else "right" if _equal(got, wanted) else "wrong"


def verdicts(record: Record) -> Iterator[tuple[str, str, bool]]:
    """Each field's name, its verdict, and whether it was flagged. Candidates pair with the likeliest labels."""
    expected, count = record.entry.expected or [], len(record.task.candidates)

    def agreement(pair: tuple[int, int]) -> int:
        return sum(
            _verdict(value, expected[pair[1]].get(name)) == "right"
            for name, value in record.model_values(pair[0]).items()
        )

    pairs: dict[int, int] = {}
    for index, label in sorted(product(range(count), range(len(expected))), key=agreement, reverse=True):
        if index not in pairs and label not in pairs.values():
            pairs[index] = label
    for index in range(count):
        wanted = expected[pairs[index]] if index in pairs else {}
        for name, value in record.model_values(index).items():
            if index in pairs or value is not None:
                yield name, _verdict(value, wanted.get(name)), bool(record.fields(index).get(name, {}).get("problem"))
    for label in set(range(len(expected))) - set(pairs.values()):
        yield from ((name, "missing", False) for name in record.form.fields if expected[label].get(name) is not None)


def scorable(records: list[Record]) -> list[Record]:
    """A server's failure is no fault of the model."""
    return [
        r for r in records if r.entry.expected is not None and r.task.state != "queued" and r.task.error != "network"
    ]


def extraction_scores(records: list[Record]) -> Json:
    def share(part: int, whole: int) -> Json:
        return {"share": part / whole if whole else None, "part": part, "whole": whole}

    fields: dict[str, Counter[str]] = {name: Counter() for record in records[:1] for name in record.form.fields}
    total: Counter[str] = Counter()
    for record in scorable(records):
        for name, verdict, flagged in verdicts(record):
            fields[name][verdict] += 1
            kind = "bad" if verdict in ("wrong", "invented") else verdict
            total.update(
                [verdict, *[f"{kind} flagged"] * flagged, *[f"{kind} reviewed"] * (record.task.state == "needs_review")]
            )
    firsts = [a for r in records for a in [a for a in r.task.attempts if a["failure"] != "network"][:1]]
    bad = total["wrong"] + total["invented"]
    return {
        "states": dict(Counter(record.state for record in records)),
        "json_validity": share(sum(attempt["failure"] != "invalid" for attempt in firsts), len(firsts)),
        "field_accuracy": share(total["right"], total["right"] + total["wrong"] + total["missing"]),
        "missing_field_recall": share(total["rightly_empty"], total["rightly_empty"] + total["invented"]),
        "false_fill_rate": share(total["invented"], total["right"] + bad),
        "bad_fields_in_review": share(total["bad reviewed"], bad),
        "bad_fields_flagged": share(total["bad flagged"], bad),
        "right_fields_flagged": share(total["right flagged"], total["right"]),
        "fields": {name: {verdict: counts[verdict] for verdict in VERDICTS} for name, counts in fields.items()},
    }
