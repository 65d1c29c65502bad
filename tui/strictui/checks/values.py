"""The doubts about a turn's values. They never make a call invalid."""

from strictui.checks.expectation import unexpected
from strictui.checks.forcing import forcing_findings
from strictui.checks.grounding.checker import GroundingChecker
from strictui.model.case import Case
from strictui.model.result import LaneResult


def check_values(case: Case, result: LaneResult) -> None:
    """Adds its findings to `result`."""
    if result.outcome == "error":
        return
    grounds = GroundingChecker(case)
    if result.xray and result.xray["tokens"]:
        result.findings += forcing_findings(case, result, grounds.everything)
    for index, call in enumerate(result.calls):
        result.findings += grounds.findings(call, index)
    if case.meta.get("expected") is not None:
        result.findings += unexpected(case, result)
