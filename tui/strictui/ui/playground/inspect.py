"""One lane of a turn, close up."""

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import OptionList

from strictui.api.chat import as_curl, as_python
from strictui.model.result import LaneResult
from strictui.session.conversation import Turn
from strictui.session.session import Session
from strictui.ui.keys import action
from strictui.ui.playground.inspect_text import finding_detail, xray_text
from strictui.ui.playground.lane_text import finding_text, judged, verdict
from strictui.ui.tasks import tell
from strictui.ui.text import MUTED, fitting, lines, plain, tabs
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.util.jsondata import dumps

_VIEWS = ("Findings", "X-ray", "Request", "Stream")
FINDINGS, XRAY, REQUEST, STREAM = range(4)


class InspectSheet(Sheet[None]):
    ABOUT = "X-ray gives the model's top choices for each token before the mask. Forced tokens are underlined."
    BINDINGS = [
        action("right", "step(1)", "Next forced", "Go to the next forced token", priority=True),
        action("left", "step(-1)", "Back", "Go to the forced token before", show=False, priority=True),
        action("shift+right", "step(1, False)", "Next token", "Go to the next token", show=False),
        action("shift+left", "step(-1, False)", "Token before", "Go to the token before", show=False),
        action("l", "next_lane", "Lane", "Look at the next lane"),
        action("c", "copy('curl')", "Copy curl", "Copy the request as a curl command, without the key"),
        action("p", "copy('python')", "Copy Python", "Copy the request as a Python program, without the key"),
        *(action(str(n + 1), f"view({n})", name, f"Show the {name}", show=False) for n, name in enumerate(_VIEWS)),
    ]

    def __init__(self, session: Session, turn: Turn, lane: int, finding: int) -> None:
        super().__init__()
        self.session = session
        self._turn, self._lane = turn, lane % len(turn.results)
        self._view, self._position, self._first_finding = FINDINGS, 0, finding
        self._findings, self._detail = OptionList(compact=True), Panel()

    @property
    def _result(self) -> LaneResult:
        return self._turn.results[self._lane]

    @property
    def _forced(self) -> list[int]:
        tokens = self._result.xray.tokens if self._result.xray else []
        return [index for index, token in enumerate(tokens) if token.forced]

    def compose_body(self) -> ComposeResult:
        yield self._findings
        yield self._detail

    def on_mount(self) -> None:
        self._load_lane(self._first_finding)

    def _load_lane(self, finding: int) -> None:
        result = self._result
        self._findings.set_options(plain(finding_text(each).plain) for each in result.findings)
        self._findings.highlighted = min(finding, len(result.findings) - 1) if result.findings else None
        tied = [index for index in self._forced if result.xray and result.xray.tokens[index].finding]
        self._position = next(iter(tied or self._forced), 0)
        self.action_view(self._view)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        traced = self._result.has_xray
        return {"step": self._view == XRAY and traced, "copy": bool(self._result.attempts)}.get(action, True)

    def action_view(self, view: int) -> None:
        self._view = view
        self._findings.display = view == FINDINGS and bool(self._result.findings)
        self.set_focus(self._findings if self._findings.display else self._detail)
        width = self.app.size.width - 2
        self.show_heading(fitting([*tabs(_VIEWS, view), verdict(self._result, width - 46)], width))
        self._redraw()
        self.refresh_bindings()

    def on_option_list_option_highlighted(self) -> None:
        self._redraw()

    def _redraw(self) -> None:
        self._detail.show(self._text())

    def _text(self) -> Content:
        result, index = self._result, self._findings.highlighted
        if self._view == FINDINGS and index is not None and index < len(result.findings):
            return finding_detail(self._turn.case, result, result.findings[index])
        if self._view == FINDINGS:
            return plain("No findings.\n\n") + judged(result)
        if self._view == XRAY and result.xray and result.xray.tokens:
            return xray_text(result.xray, self._position)
        if self._view == XRAY:
            why = result.xray.unavailable if result.xray else "it was not taken: it needs the probe"
            return plain(f"X-ray is n/a, because {why}. Press l for another lane.", MUTED)
        texts = [dumps(reply.request, 2) if self._view == REQUEST else reply.raw for reply in result.attempts]
        return lines(plain(f"Request {n} of {len(texts)}\n", MUTED) + plain(text) for n, text in enumerate(texts, 1))

    def action_step(self, direction: int, forced_only: bool = True) -> None:
        assert self._result.xray
        stops = (self._forced if forced_only else []) or range(len(self._result.xray.tokens))
        ahead = [index for index in stops if (index - self._position) * direction > 0] or list(stops)
        self.action_token(ahead[0 if direction > 0 else -1])

    def action_token(self, position: int) -> None:
        self._position = position
        self._redraw()

    def action_next_lane(self) -> None:
        self._lane = (self._lane + 1) % len(self._turn.results)
        self._load_lane(0)

    def action_copy(self, form: str) -> None:
        server, request = self.session.server, self._result.attempts[-1].request
        url, with_key = (server.client.url, server.client.has_key) if server else ("http://127.0.0.1:8000", False)
        text = as_curl(url, request, with_key=with_key) if form == "curl" else as_python(url, request)
        self.app.copy_to_clipboard(text)
        self._detail.show(plain(text))
        tell(self, "Copied, if your terminal allows it.")
