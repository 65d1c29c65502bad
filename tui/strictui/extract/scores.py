"""Scores of an extraction against its labels. They judge the model's values, never a reviewer's."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any

from strictui.core.jsondata import Json, same
from strictui.core.table import Section
from strictui.core.text import one_line, percent
from strictui.extract.records import Record
from strictui.runtime.setup import own_setup_section, setup_differences, setup_section
from strictui.store.runs import Run

VERDICTS = ("right", "wrong", "missing", "invented", "rightly_empty")
_TITLES = {
    "json_validity": "JSON validity: first replies that were whole and on the schema",
    "field_accuracy": "Field accuracy: stated values that were extracted right",
    "missing_field_recall": "Missing-field recall: unstated fields that were left null",
    "false_fill_rate": "False-fill rate: filled values that the text does not state",
    "bad_fields_in_review": "Wrong or invented values whose record went to review",
    "bad_fields_flagged": "Wrong or invented values that were themselves flagged",
    "right_fields_flagged": "Right values that were flagged",
}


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


def _scored(records: list[Record]) -> list[Record]:
    """A server's failure is no fault of the model."""
    return [
        r for r in records if r.entry.expected is not None and r.task.state != "queued" and r.task.error != "network"
    ]


def extraction_scores(records: list[Record]) -> Json:
    def share(part: int, whole: int) -> Json:
        return {"share": part / whole if whole else None, "part": part, "whole": whole}

    fields: dict[str, Counter[str]] = {name: Counter() for record in records[:1] for name in record.form.fields}
    total: Counter[str] = Counter()
    for record in _scored(records):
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


def _shown(score: Json) -> str:
    return f"{percent(score['share'])} ({score['part']}/{score['whole']})"


def extraction_sections(run: Run, records: list[Record]) -> list[Section]:
    scores = extraction_scores(records)
    failed = [
        [r.entry.source_id, str(r.task.error), one_line(r.task.attempts[-1]["reason"])]
        for r in records
        if r.state == "failed"
    ]
    counts = [[name, *map(str, each.values())] for name, each in scores["fields"].items()]
    return [
        Section("Texts", ["state", "count"], [[state, str(n)] for state, n in scores["states"].items()]),
        *([Section("Failed, and kept for a retry", ["id", "kind", "reason"], failed)] if failed else []),
        Section(
            "Scores",
            ["score", "value"],
            [[title, _shown(scores[key])] for key, title in _TITLES.items() if scores[key]["whole"]],
        ),
        *([Section("Fields", ["field", *(v.replace("_", " ") for v in VERDICTS)], counts)] if _scored(records) else []),
        own_setup_section({key: value for key, value in run.setup.items() if key != "schema"}),
    ]


def compare_extractions(first: Run, old: list[Record], second: Run, new: list[Record]) -> Json:
    def faults(record: Record) -> Counter[tuple[str, str]]:
        return Counter((name, verdict) for name, verdict, _ in verdicts(record) if not verdict.startswith("right"))

    earlier = {record.entry.source_id: record for record in _scored(old)}
    moved: dict[str, list[Json]] = {"regressions": [], "improvements": []}
    for record in _scored(new):
        if before := earlier.get(record.entry.source_id):
            for kind, worse, better in (("regressions", record, before), ("improvements", before, record)):
                more = Counter(name for name, _ in faults(worse).elements()) - Counter(
                    name for name, _ in faults(better).elements()
                )
                moved[kind] += [
                    {"id": record.entry.source_id, "field": name, "fault": verdict}
                    for name, verdict in faults(worse)
                    if name in more
                ]
    setup = {key: pair for key, pair in setup_differences(first.setup, second.setup).items() if key != "schema"}
    return {
        "runs": [first.name, second.name],
        "setup": setup,
        "before": extraction_scores(old),
        "after": extraction_scores(new),
        **moved,
    }


def extraction_comparison_sections(comparison: Json) -> list[Section]:
    scores = [
        [title.partition(":")[0], _shown(comparison["before"][key]), _shown(comparison["after"][key])]
        for key, title in _TITLES.items()
    ]
    return [
        setup_section(comparison["setup"], comparison["runs"]),
        Section("Scores", ["score", "before", "after"], scores),
        *(
            Section(
                kind.capitalize(),
                ["id", "field", heading],
                [list(each.values()) for each in comparison[kind]],
                "" if comparison[kind] else "None.",
            )
            for kind, heading in (("regressions", "is now"), ("improvements", "was"))
        ),
    ]
