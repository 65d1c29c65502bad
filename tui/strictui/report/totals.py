"""A lane's totals, in a few words."""

from strictui.checks.totals import LaneTotals


def totals_text(totals: LaneTotals) -> str:
    """Such as "valid 3/3 · values changed in 1". It is empty for a lane that has had no turn."""
    if not (totals.answered or totals.errors):
        return ""
    text = f"valid {totals.valid}/{totals.tried}"
    return f"{text} · values changed in {totals.harmed}" if totals.compared else text
