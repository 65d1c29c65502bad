"""The texts of the inspector: a finding in its place, and the X-ray."""

from contextlib import suppress

from textual.content import Content

from strictui.model.case import Case
from strictui.model.figures import Xray
from strictui.model.findings import Finding
from strictui.model.result import JudgedCall, LaneResult
from strictui.ui.playground.lane_text import finding_text
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, SEVERITY, WARN, clickable, lines, plain
from strictui.util import schema as schemas
from strictui.util.exact_json import BadJson, parse_exact, value_spans
from strictui.util.jsondata import dumps, label, lookup

AROUND = 1500  # characters shown on each side of a place
TOKENS_AROUND = 150


def _with_place(text: str, path: str | None, style: str) -> Content:
    """JSON text with the value at `path` marked, or its nearest holder when it is missing."""
    spans: dict[str, tuple[int, int]] = {}
    with suppress(BadJson):
        parse_exact(text)
        spans = {each.path: ((each.key or each.value)[0], each.value[1]) for each in value_spans(text)}
    while path and path not in spans:
        path = path.rpartition("/")[0]
    start, end = spans.get(path, (0, 0)) if path is not None else (0, 0)
    before = text[max(0, start - AROUND) : start]
    return Content.assemble(plain(before), plain(text[start:end], f"reverse {style}"), plain(text[end : end + AROUND]))


def _arguments(call: JudgedCall, finding: Finding) -> Content:
    encoded = finding.code != "double_encoded" and call.decoded is not None and call.arguments.lstrip().startswith('"')
    shown = _with_place(dumps(call.decoded) if encoded else call.arguments, finding.path, SEVERITY[finding.severity])
    return Content.assemble(plain(call.name, f"bold {ACCENT}"), plain(" (decoded)" * encoded, MUTED), "\n", shown)


def finding_detail(case: Case, result: LaneResult, finding: Finding) -> Content:
    shown = [Content.assemble(finding_text(finding), plain(f"  ({finding.code})", MUTED)), Content()]
    if finding.call is None:
        return lines([*shown, plain(result.text or result.reasoning)])
    call = result.calls[finding.call]
    shown.append(_arguments(call, finding))
    tool = case.tools.get(call.name)
    if tool and finding.schema_path:
        owner, _, keyword = finding.schema_path.rpartition("/")
        with suppress(LookupError):
            rule = _with_place(dumps(lookup(tool.schema, owner), 2), f"/{keyword}", BAD)
            shown += [plain(f"\nThe schema, at {finding.schema_path}", MUTED), rule]
    elif tool and finding.path and (nodes := schemas.describing(tool.schema, finding.path)):
        shown += [plain(f"\nThe schema of {label(finding.path)}", MUTED), plain(dumps(nodes[0], 2))]
    return lines(shown)


def _visible(text: str) -> str:
    return text.replace("\n", "↵").replace("\t", "→") or "∅"


def xray_text(xray: Xray, position: int) -> Content:
    tokens = xray.tokens
    pieces = []
    for index in range(max(0, position - TOKENS_AROUND), min(len(tokens), position + TOKENS_AROUND)):
        token = tokens[index]
        style = f"bold underline {WARN}" if token.forced else ""
        text = _visible(token.text) if token.forced or index == position else token.text.replace("\n", "↵")
        pieces.append(
            clickable(plain(text, f"{style} reverse" if index == position else style), f"screen.token({index})")
        )
    token = tokens[position]
    forced = [index for index, each in enumerate(tokens) if each.forced]
    if not token.forced:
        standing = "not forced" if forced else "no token was forced"
    else:
        place = f" {label(token.path)}" if token.path else ""
        what = f"{token.finding}{place}" if token.finding else "place unknown" if xray.unlocated else "in syntax"
        standing = f"forced token {forced.index(position) + 1} of {len(forced)}: {what}"
    heading = f"Token {position + 1} of {len(tokens)} · {standing} · the mask removed {token.removed:.1%}"
    choices = [
        Content.assemble(
            ("✗ masked ", BAD) if choice.masked else ("✓ chosen ", GOOD) if choice.chosen else " " * 9,
            f"{choice.probability:7.2%} ",
            (f"{'▇' * round(choice.probability * 20):<21}", MUTED if choice.masked else ACCENT),
            plain(dumps(choice.text), "strike" if choice.masked else "bold"),
        )
        for choice in token.choices
    ]
    return lines([plain(heading, "bold"), *choices, Content(), Content().join(pieces)])
