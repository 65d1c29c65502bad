"""The inspector: one lane of a turn, close up."""

from contextlib import suppress
from enum import IntEnum

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from strictui.api.apis import APIS
from strictui.api.snippets import as_curl, as_python
from strictui.model.case import Case
from strictui.model.figures import TokenChoice, Xray, XrayToken
from strictui.model.findings import Finding
from strictui.model.result import JudgedCall, LaneResult
from strictui.model.tools import Tool
from strictui.report.turn import LaneView
from strictui.report.words import finding_line, no_xray
from strictui.session.session import Session
from strictui.ui.keys import TAB_ACTIONS, action, more_action
from strictui.ui.playground.lane_text import transcript_text, verdict_text
from strictui.ui.tasks import tell
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, SEVERITY, WARN, clickable, fitting, lines, painted, plain, tabs
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.util.exact_json import BadJson, TextRange, parse_exact, value_spans
from strictui.util.jsondata import dumps, label, lookup
from strictui.util.schema import ValueSchema

_CHARACTERS_AROUND = 1500  # shown on each side of a marked value
_TOKENS_AROUND = 150  # shown on each side of the selected token
_PROBABILITY_BAR_COLUMNS = 20
_TABS_COLUMNS = 46  # of the heading, which leaves the rest to the verdict
_DEFAULT_URL = "http://127.0.0.1:8000"  # for a request that is copied while there is no server


class _View(IntEnum):
    """The inspector's tabs, in order."""

    FINDINGS = 0
    XRAY = 1
    REQUEST = 2
    STREAM = 3


_VIEW_NAMES = ("Findings", "X-ray", "Request", "Stream")


class InspectSheet(Sheet[None]):
    """Shows one lane's findings, X-ray, requests and raw stream."""

    ABOUT = "X-ray gives the model's top choices for each token before the mask. Forced tokens are underlined."
    BINDINGS = [
        action("right", "step(1)", "Next forced", "Go to the next forced token", priority=True),
        action("left", "step(-1)", "Back", "Go to the forced token before", show=False, priority=True),
        action("shift+right", "step(1, False)", "Next token", "Go to the next token", show=False),
        action("shift+left", "step(-1, False)", "Token before", "Go to the token before", show=False),
        action("l", "next_lane", "Lane", "Look at the next lane"),
        action("c", "copy('curl')", "Copy curl", "Copy the request as a curl command, without the key"),
        *TAB_ACTIONS,
    ]
    MORE = [
        more_action("copy('python')", "Copy Python", "Copy the request as a Python program, without the key"),
    ]

    def __init__(self, session: Session, lanes: list[LaneView], lane: int, finding: int) -> None:
        """It opens at the lane and the finding that have these indexes. Lane -1 is the last."""
        super().__init__()
        self.session = session
        self._lanes = lanes
        self._lane = lane % len(lanes)
        self._first_finding = finding
        self._view = _View.FINDINGS
        self._position = 0  # of the selected token
        self._findings = OptionList(compact=True)
        self._detail = Panel()

    @property
    def _result(self) -> LaneResult:
        return self._lanes[self._lane].judged.written

    @property
    def _tokens(self) -> list[XrayToken]:
        xray = self._result.xray
        return xray.tokens if xray else []

    def compose_body(self) -> ComposeResult:
        yield self._findings
        yield self._detail

    def on_mount(self) -> None:
        self._load_lane(self._first_finding)

    def on_option_list_option_highlighted(self) -> None:
        self._redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        match action:
            case "step":
                return self._view == _View.XRAY and self._result.has_xray
            case "copy":
                return bool(self._result.attempts)
        return True

    def _load_lane(self, finding: int) -> None:
        findings = self._result.findings
        self._findings.set_options(plain(painted(finding_line(each)).plain) for each in findings)
        self._findings.highlighted = min(finding, len(findings) - 1) if findings else None
        self._position = _first_position(self._tokens, findings[finding] if finding < len(findings) else None)
        self._show_view(self._view)

    def _show_view(self, view: _View) -> None:
        self._view = view
        self._findings.display = view == _View.FINDINGS and bool(self._result.findings)
        self.set_focus(self._findings if self._findings.display else self._detail)
        width = self.app.size.width - 2
        word = self._lanes[self._lane].judged.word
        heading = [*tabs(_VIEW_NAMES, view.value), verdict_text(self._result, word, width - _TABS_COLUMNS)]
        self.show_heading(fitting(heading, width))
        self._redraw()
        self.refresh_bindings()

    def _select_token(self, position: int) -> None:
        self._position = position
        self._redraw()

    def _redraw(self) -> None:
        attempts = self._result.sent
        match self._view:
            case _View.FINDINGS:
                content = self._findings_view()
            case _View.XRAY:
                content = self._xray_view()
            case _View.REQUEST:
                content = _numbered_by_request([dumps(reply.request, 2) for reply in attempts])
            case _View.STREAM:
                content = _numbered_by_request([reply.raw for reply in attempts])
        self._detail.show(content)

    def _findings_view(self) -> Content:
        result = self._result
        index = self._findings.highlighted
        if index is None or index >= len(result.findings):
            return plain("No findings.\n\n") + transcript_text(self._lanes[self._lane])
        return finding_detail(self._lanes[self._lane].turn.case, result, result.findings[index])

    def _xray_view(self) -> Content:
        xray = self._result.xray
        if xray and xray.tokens:
            return xray_text(xray, self._position)
        reason = (xray and xray.unavailable) or "it was not taken: it needs the probe"
        return plain(f"{no_xray(reason)} Press l for another lane.", MUTED)

    def action_view(self, view: int) -> None:
        self._show_view(_View(view))

    def action_next_view(self, direction: int) -> None:
        self.action_view((self._view + direction) % len(_View))

    def action_token(self, position: int) -> None:
        self._select_token(position)

    def action_step(self, direction: int, forced_only: bool = True) -> None:
        """Selects the next token or the one before, and wraps around at the ends."""
        stops = _forced_positions(self._tokens)
        if not (forced_only and stops):
            stops = list(range(len(self._tokens)))
        if direction > 0:
            later = [stop for stop in stops if stop > self._position]
            self._select_token(later[0] if later else stops[0])
        else:
            earlier = [stop for stop in stops if stop < self._position]
            self._select_token(earlier[-1] if earlier else stops[-1])

    def action_next_lane(self) -> None:
        self._lane = (self._lane + 1) % len(self._lanes)
        self._load_lane(finding=0)

    def action_copy(self, form: str) -> None:
        """Copies the lane's last request, as "curl" or as "python"."""
        request = self._result.sent[-1].request
        api = APIS[self._lanes[self._lane].turn.case.api]
        server = self.session.server
        url = server.client.url if server else _DEFAULT_URL
        if form == "curl":
            text = as_curl(url, api, request, with_key=server is not None and server.client.has_key)
        else:
            text = as_python(url, api, request)
        self.app.copy_to_clipboard(text)
        self._detail.show(plain(text))
        tell(self, "Copied, if your terminal allows it.")


def _numbered_by_request(texts: list[str]) -> Content:
    """A text for each of a lane's requests, under its number."""
    return lines(
        plain(f"Request {number} of {len(texts)}\n", MUTED) + plain(text) for number, text in enumerate(texts, 1)
    )


# A finding in its place


def finding_detail(case: Case, result: LaneResult, finding: Finding) -> Content:
    """A finding, then the call or the text that it is about, then the part of the schema that applies."""
    heading = Content.assemble(painted(finding_line(finding)), plain(f"  ({finding.code})", MUTED))
    shown = [heading, Content()]
    if finding.call is None:
        shown.append(plain(result.text or result.reasoning))
        return lines(shown)
    call = result.calls[finding.call]
    shown.append(_marked_call(call, finding))
    if tool := case.tools.get(call.name):
        shown += _schema_excerpt(tool, finding)
    return lines(shown)


def _marked_call(call: JudgedCall, finding: Finding) -> Content:
    """A call, with the finding's value marked. Arguments that were encoded twice are shown decoded, to mark it."""
    name = plain(call.name, f"bold {ACCENT}")
    arguments = call.arguments
    double_encoded = call.decoded is not None and arguments.lstrip().startswith('"')
    if double_encoded and finding.code != "double_encoded":
        name += plain(" (decoded)", MUTED)
        arguments = dumps(call.decoded)
    return lines([name, _marked_json(arguments, finding.path, SEVERITY[finding.severity])])


def _schema_excerpt(tool: Tool, finding: Finding) -> list[Content]:
    """The rule that a finding names or else the schema of its value, under a heading. It may have neither."""
    if finding.schema_path:
        parent_path, _, keyword = finding.schema_path.rpartition("/")
        try:
            parent = lookup(tool.schema, parent_path)
        except LookupError:
            return []
        heading = plain(f"\nThe schema, at {finding.schema_path}", MUTED)
        return [heading, _marked_json(dumps(parent, 2), f"/{keyword}", BAD)]
    if finding.path and (nodes := ValueSchema.at(tool.schema, finding.path).nodes):
        heading = plain(f"\nThe schema of {label(finding.path)}", MUTED)
        return [heading, plain(dumps(nodes[0], 2))]
    return []


def _marked_json(text: str, path: str | None, style: str) -> Content:
    """The part of a JSON text around `path`, with the value there marked."""
    start, end = _span_at(text, path)
    before = text[max(0, start - _CHARACTERS_AROUND) : start]
    after = text[end : end + _CHARACTERS_AROUND]
    return Content.assemble(plain(before), plain(text[start:end], f"reverse {style}"), plain(after))


def _span_at(text: str, path: str | None) -> TextRange:
    """The span of the value at `path` and its key or, if that is missing, of its nearest parent.

    It is empty when there is no path, or the text is not JSON.
    """
    nowhere = TextRange(0, 0)
    if path is None:
        return nowhere
    spans: dict[str, TextRange] = {}
    with suppress(BadJson):
        parse_exact(text)  # `value_spans` does not check that it is JSON
        for each in value_spans(text):
            first = each.key or each.value
            spans[each.path] = TextRange(first.start, each.value.end)
    while path and path not in spans:
        path, _, _ = path.rpartition("/")
    return spans.get(path, nowhere)


# The X-ray


def xray_text(xray: Xray, position: int) -> Content:
    """The X-ray at one token: what the mask did there, the model's choices, and the reply around it."""
    tokens = xray.tokens
    selected = tokens[position]
    heading = (
        f"Token {position + 1} of {len(tokens)} · {_forced_status(xray, position)}"
        f" · the mask removed {selected.removed:.1%}"
    )
    choices = [_choice_text(choice) for choice in selected.choices]
    nearby = range(max(0, position - _TOKENS_AROUND), min(len(tokens), position + _TOKENS_AROUND))
    reply = Content().join(_token_text(tokens[index], index, selected=index == position) for index in nearby)
    return lines([plain(heading, "bold"), *choices, Content(), reply])


def _forced_positions(tokens: list[XrayToken]) -> list[int]:
    return [position for position, token in enumerate(tokens) if token.forced]


def _first_position(tokens: list[XrayToken], finding: Finding | None) -> int:
    """The token to select first: the one behind `finding`, or else behind any, or a forced one, or the first."""
    forced = _forced_positions(tokens)
    for position in forced:
        if finding and (tokens[position].call, tokens[position].path) == (finding.call, finding.path):
            return position
    for position in forced:
        if tokens[position].finding and tokens[position].call is not None:
            return position
    return forced[0] if forced else 0


def _forced_status(xray: Xray, position: int) -> str:
    """Words for whether a token was forced and, if it was, for what that led to."""
    token = xray.tokens[position]
    forced = _forced_positions(xray.tokens)
    if not forced:
        return "no token was forced"
    if not token.forced:
        return "not forced"
    if token.finding and token.path:
        effect = f"{token.finding} {label(token.path)}"
    elif token.finding and token.call is None:
        effect = "outside the calls"
    elif token.finding:
        effect = token.finding
    elif xray.unlocated:
        effect = "place unknown"
    else:
        effect = "in syntax"
    return f"forced token {forced.index(position) + 1} of {len(forced)}: {effect}"


def _choice_text(choice: TokenChoice) -> Content:
    """One of the model's choices, as a row: what became of it, its probability, and its text."""
    if choice.masked:
        status = plain("✗ masked ", BAD)
    elif choice.chosen:
        status = plain("✓ chosen ", GOOD)
    else:
        status = plain("         ")
    bar = "▇" * round(choice.probability * _PROBABILITY_BAR_COLUMNS)
    return Content.assemble(
        status,
        f"{choice.probability:7.2%} ",
        (bar.ljust(_PROBABILITY_BAR_COLUMNS + 1), MUTED if choice.masked else ACCENT),
        plain(dumps(choice.text), "strike" if choice.masked else "bold"),
    )


def _token_text(token: XrayToken, position: int, *, selected: bool) -> Content:
    """One token of the reply, which a click selects."""
    text = token.text.replace("\n", "↵")
    if token.forced or selected:  # it must be seen, even if it is a tab or empty
        text = text.replace("\t", "→") or "∅"
    style = f"bold underline {WARN}" if token.forced else ""
    if selected:
        style += " reverse"
    return clickable(plain(text, style), f"screen.token({position})")
