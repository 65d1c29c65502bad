import json

from tests.fakes.server import Reply

FIELDS = ("gpu_model", "count", "duration_hours", "city")


def candidate(**fields):
    """Each field is (quotation, value)."""
    return {
        name: dict(zip(("quote", "value"), fields[name], strict=True)) if name in fields else None for name in FIELDS
    }


def answer(*candidates):
    return Reply(text=json.dumps({"candidates": candidates}))


ORDER = "We need 8 H100 in Oslo for 2 days."
RIGHT = candidate(
    gpu_model=("H100", "H100"), count=("8 H100", 8), duration_hours=("2 days", 2), city=("in Oslo", "Oslo")
)
