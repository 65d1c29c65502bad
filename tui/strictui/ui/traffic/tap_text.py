"""A request that passed the tap, as a row and in full."""

import time
from typing import get_args

from rich.text import Text
from textual.content import Content

from strictui.model.figures import MaskCost
from strictui.model.findings import Severity
from strictui.model.result import LaneResult
from strictui.report import words
from strictui.report.turn import lone_view
from strictui.report.words import MARKS
from strictui.tap.tally import TrafficTally
from strictui.tap.traffic_log import LoggedRequest
from strictui.ui.playground.lane_text import transcript_text
from strictui.ui.text import (
    ACCENT,
    BAD,
    MUTED,
    SEVERITY,
    TONE,
    WARN,
    cell,
    chopped,
    lines,
    plain,
    within,
)
from strictui.ui.widgets.table import joined_cell
from strictui.util.text import count, duration, one_line, printable

_SHORT_API_NAMES = {"chat": "chat", "responses": "resp", "messages": "msg"}
_STAGES = {"running": ("▸ running", ACCENT), "judging": ("▸ judging", ACCENT), "unjudged": ("? not judged", WARN)}


def verdict(request: LoggedRequest) -> tuple[str, str]:
    """A request's verdict and its style. A valid call with a warning never looks like a clean one."""
    result = request.result
    if result is None or request.word is None:
        return _STAGES[request.stage]
    said = words.verdict(request.word, is_doubted=result.doubts > 0)
    return str(said), TONE[said.tone]


def matches(request: LoggedRequest, wanted: list[str]) -> bool:
    """Whether each word begins its outcome, its API or a severity that it has, or is part of a tool or a finding."""
    if not wanted:
        return True
    states: list[str] = [request.stage]
    names = [name.casefold() for name in request.tool_names]
    if result := request.result:
        states = [result.outcome, result.word]
        states += [finding.severity for finding in result.findings if finding.severity != "error"]
        names += [finding.code for finding in result.findings]
    states.append(request.api.name)

    def has(word: str) -> bool:
        return any(state.startswith(word) for state in states) or any(word in name for name in names)

    return all(has(word) for word in wanted)


def row(request: LoggedRequest, is_wide: bool) -> list[Text]:
    """The cells for its time, API, tools, verdict, findings, latency, mask time and prompt."""
    result = request.result
    latency = duration(request.elapsed_ms)
    if request.stage == "running":
        latency = _whole_seconds(request)
    return [
        cell(time.strftime("%H:%M:%S", time.localtime(request.at))),
        cell(request.api.name if is_wide else _SHORT_API_NAMES[request.api.name], MUTED),
        cell(", ".join(request.tool_names)),
        cell(*verdict(request)),
        _findings_cell(result) if result else cell(_progress(request), MUTED),
        cell(latency, right=True),
        cell(_mask_time(result.mask) if result else "", right=True),
        cell(request.case.prompt if request.case else ""),
    ]


def _whole_seconds(request: LoggedRequest) -> str:
    return f"{request.elapsed_ms // 1000:.0f} s"


def _progress(request: LoggedRequest) -> str:
    """What a running request is doing, as far as its stream shows."""
    reply = request.so_far
    if request.stage != "running":
        return ""
    if reply.calls or reply.text:
        return "writing…"
    return "thinking…" if reply.reasoning else "waiting…"


def _findings_cell(result: LaneResult) -> Text:
    """Each kind of finding once, with its mark and its colour. The gravest come first, and so are never cut off."""
    kinds = dict.fromkeys((finding.severity, finding.code) for finding in result.findings)
    gravest_first = sorted(kinds, key=lambda kind: get_args(Severity).index(kind[0]))
    parts = [cell(f"{MARKS[severity]} {code}", SEVERITY[severity]) for severity, code in gravest_first]
    return joined_cell(Text(", ").join(parts))


def _mask_time(mask: MaskCost | None) -> str:
    if mask is None:
        return "n/a"
    return duration(mask.total_ms) if mask.generated_tokens else "none"


def _heading(request: LoggedRequest, more: str = "") -> Content:
    """Its verdict and its prompt."""
    said, style = verdict(request)
    prompt = one_line(request.case.prompt) if request.case else ""
    return plain(f"{said}{more}  ", f"bold {style}") + plain(prompt, "bold")


def _obstacles(request: LoggedRequest) -> list[Content]:
    """Why a replay will lack the request, if it will."""
    shown = []
    if request.recording_fault:
        shown.append(plain(f"It was not recorded: {request.recording_fault}", BAD))
    if request.case and request.case.replay_obstacle:
        shown.append(plain(request.case.replay_obstacle, WARN))
    return shown


def settled_text(request: LoggedRequest) -> Content:
    """A judged request's whole result, or why it has none."""
    result = request.result
    if result is None or request.case is None:
        why = plain(f"It passed, but was not judged: {request.fault}", WARN)
        return lines([_heading(request), why, *_obstacles(request)])
    to_check = f", check {count(result.doubts, 'value')}" if result.outcome == "valid" and result.doubts else ""
    return lines([_heading(request, to_check), *_obstacles(request), transcript_text(lone_view(request.case, result))])


def left_out_line(tally: TrafficTally, unrecorded: int, width: int) -> Content:
    """One line on the requests that have no verdict or are not recorded, gravest first. It is empty if none are."""
    parts = []
    if unrecorded:
        parts.append(plain(f"{unrecorded:,} not recorded", f"bold {BAD}"))
    if tally.unjudged.total:
        parts.append(plain(f"{tally.unjudged.total:,} not judged", WARN))
    if tally.refused.total:
        parts.append(plain(f"{tally.refused.total:,} refused", WARN))
    if tally.other_routes.total:
        counted = tally.other_routes.most_common()
        # A POST may be a turn that the user expects to see, so those come first.
        routes = [plain(f"{number:,} {route}", WARN) for route, number in counted if route.startswith("POST")]
        routes += [plain(f"{number:,} {route}", MUTED) for route, number in counted if not route.startswith("POST")]
        parts.append(plain("passed unjudged: ", MUTED) + plain(", ", MUTED).join(routes))
    return within(Content(" · ").join(parts), width)


def running_text(request: LoggedRequest, width: int, height: int) -> Content:
    """A request that has no verdict yet, with as much of the end of its reply as fits in a box."""
    reply = request.so_far
    parts = [(reply.reasoning, f"italic {MUTED}"), (reply.text, "")]
    for call in reply.calls:
        parts += [(call.name, f"bold {ACCENT}"), (call.arguments, "")]
    rows = []
    for text, style in parts:
        end = printable(text.strip()[-max(1, width * height) :]).replace("\t", "    ")
        rows += [plain(piece, style) for line in end.splitlines() for piece in chopped(line, width)]
    if not rows:
        rows = [plain("Nothing has streamed yet. A reply that is not streamed shows once it is whole.", MUTED)]
    heading = within(_heading(request, f", {_whole_seconds(request)}"), width)
    return lines([heading, *rows[-max(1, height - 1) :]])
