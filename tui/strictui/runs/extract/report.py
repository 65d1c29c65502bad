"""An extraction's report, and a comparison's, as tables."""

from strictui.runs.extract.records import Record
from strictui.runs.extract.scores import VERDICTS, extraction_scores, scorable
from strictui.runs.setup import own_setup_section, setup_section
from strictui.runs.store.runs import Run
from strictui.util.jsondata import Json
from strictui.util.tables import Section
from strictui.util.text import one_line, percent

_TITLES = {
    "json_validity": "JSON validity: first replies that were whole and on the schema",
    "field_accuracy": "Field accuracy: stated values that were extracted right",
    "missing_field_recall": "Missing-field recall: unstated fields that were left null",
    "false_fill_rate": "False-fill rate: filled values that the text does not state",
    "bad_fields_in_review": "Wrong or invented values whose record went to review",
    "bad_fields_flagged": "Wrong or invented values that were themselves flagged",
    "right_fields_flagged": "Right values that were flagged",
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
        *(
            [Section("Fields", ["field", *(v.replace("_", " ") for v in VERDICTS)], counts)]
            if scorable(records)
            else []
        ),
        own_setup_section({key: value for key, value in run.setup.items() if key != "schema"}),
    ]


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
