"""Two extractions side by side: which fields got worse, and which better."""

from collections import Counter

from strictui.runs.extract.records import Record
from strictui.runs.extract.scores import extraction_scores, scorable, verdicts
from strictui.runs.setup import setup_differences
from strictui.runs.store.runs import Run
from strictui.util.jsondata import Json


def compare_extractions(first: Run, old: list[Record], second: Run, new: list[Record]) -> Json:
    def faults(record: Record) -> Counter[tuple[str, str]]:
        return Counter((name, verdict) for name, verdict, _ in verdicts(record) if not verdict.startswith("right"))

    earlier = {record.entry.source_id: record for record in scorable(old)}
    moved: dict[str, list[Json]] = {"regressions": [], "improvements": []}
    for record in scorable(new):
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
