"""A lane's judged reply, as text."""

from textual.content import Content

from strictui.model.findings import MARKS, Finding
from strictui.model.result import LaneResult
from strictui.ui.text import ACCENT, BAD, MUTED, OUTCOME, SEVERITY, WARN, clickable, lines, plain
from strictui.util.jsondata import label
from strictui.util.text import shorten

MAX_ARGUMENTS = 1000  # so that the findings stay in view; the inspector has the rest
_NAMED_CODES = ("forced", "steered", "repaired")


def verdict(result: LaneResult, width: int) -> Content:
    shape = plain(result.verdict, f"bold {OUTCOME[result.outcome]}")
    values = plain(result.value_verdict, f"bold {WARN}" if result.doubts else MUTED)
    both = Content("  ").join([plain(result.label, "bold"), shape, *([values] if values else [])])
    short = Content("  ").join(
        [plain(result.label, "bold"), shape, *([plain(f"⚠ {result.doubts}", WARN)] if result.doubts else [])]
    )
    return both if both.cell_length <= width else short


def finding_text(finding: Finding) -> Content:
    style = SEVERITY[finding.severity]
    place = plain(f"{label(finding.path)} ", f"bold {style}") if finding.path else ""
    code = f"{finding.code}: " if finding.code in _NAMED_CODES else ""
    return Content.assemble((f"{MARKS[finding.severity]} ", style), place, plain(code + finding.message, style))


def judged(result: LaneResult, lane_index: int | None = None, *, reasoning_open: bool = False) -> Content:
    """With the index of its lane on a turn's page, the findings and the reasoning can be clicked."""

    def acting(content: Content, action: str) -> Content:
        return content if lane_index is None else clickable(content, action)

    shown = [plain(f"! {result.error}", BAD)] if result.error else []  # first, or a long reply would hide it
    if result.reasoning:
        heading = f"{'▾' if reasoning_open else '▸'} reasoning, {len(result.reasoning):,} characters"
        shown.append(acting(plain(heading, MUTED), "screen.toggle_reasoning"))
        shown += [plain(result.reasoning.strip(), f"italic {MUTED}")] if reasoning_open else []
    shown += [plain(f"{step.name}: {shorten(step.text.strip(), 1000)}", MUTED) for step in result.steps]
    shown += [plain(result.text.strip())] if result.text.strip() else []
    # A value that was forced is also unsupported; one line for it says more than two.
    forced = {(f.call, f.path) for f in result.findings if f.code == "forced"}
    listed = [(n, f) for n, f in enumerate(result.findings) if f.code != "ungrounded" or (f.call, f.path) not in forced]

    def findings(call: int | None) -> list[Content]:
        return [acting(finding_text(f), f"screen.inspect({lane_index}, {n})") for n, f in listed if f.call == call]

    for index, call in enumerate(result.calls):
        shown += [plain(call.name, f"bold {ACCENT}"), plain(shorten(call.arguments.strip(), MAX_ARGUMENTS))]
        shown += findings(index)
    shown += findings(None)
    shown += [plain(f"· {caveat}", MUTED) for caveat in result.all_caveats]
    return lines([*shown, plain(result.cost, MUTED)])


def changes_text(results: list[LaneResult]) -> Content:
    shown = []
    for result in results[1:]:
        name = result.label.capitalize()
        if result.known_changes:
            several = len(result.calls) > 1
            each = [
                f"call {c.call + 1}: {c}" if several and c.call is not None else str(c)
                for c in result.known_changes[:50]
            ]
            shown.append(Content.assemble(plain(f"{name} changed  ", f"bold {WARN}"), plain("  ·  ".join(each))))
        elif not result.is_compared:
            shown.append(plain(f"{name} cannot be compared with {results[0].label}: a reply cannot be read", MUTED))
        elif result.calls:
            shown.append(plain(f"{name} changed nothing", MUTED))
    return lines(shown)
