"""The tools on offer: switch them, set their levels, edit a schema, and see its audit."""

import asyncio
import shlex
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static

from strictui.audit.auditor import audit_tool, fix_tool
from strictui.audit.findings import AuditFinding
from strictui.audit.fixes import field_name
from strictui.audit.formats import what_is_tested
from strictui.model.findings import Severity
from strictui.model.tools import Tool, tools_from, tools_text
from strictui.playground.conversation import Conversation
from strictui.playground.draft_policy import DRAFT_LANE, DraftPolicy, ServerLevel, draft_obstacle, server_level
from strictui.playground.toolbox import Toolbox
from strictui.report.words import MARKS
from strictui.session.server import Server
from strictui.session.session import Session
from strictui.tool_sources.sets import ToolSet
from strictui.ui.keys import action, more_action
from strictui.ui.messages import ScoreRequested, TrialRequested
from strictui.ui.opening import Preferences
from strictui.ui.playground.source_dialog import OpenSource
from strictui.ui.tasks import background, cancel, follow, tell
from strictui.ui.text import ACCENT, BAD, GOOD, MUTED, SEVERITY, lines, plain
from strictui.ui.widgets.dialogs import Confirm, Viewer, ask_where_to_save
from strictui.ui.widgets.editor import Editor
from strictui.ui.widgets.pages import Sheet
from strictui.ui.widgets.panel import Panel
from strictui.ui.widgets.ticks import Ticks
from strictui.util.documents import parse_json
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import dumps, show
from strictui.util.text import count, one_line

_TYPING_PAUSE_SECONDS = 0.3  # an edit is audited only once the typing has stopped for this long
_MAX_EXAMPLE_CHARACTERS = 200
_TESTING = "Testing it on the grammar…"
_LIST_ACTIONS = ("tick", "edit", "open", "add", "save", "fix", "examples", "all", "level", "save_policy", "trial")

_LEVEL_COLUMNS = len("envelope* ")
_MEANINGS: dict[ServerLevel, str] = {
    "guarded": "only valid calls are released, and no value that you gave is changed.",
    "envelope": "the mask holds the call's markup and the tool's name.",
    "typed": "the mask holds each value's type, and never a value.",
    "strict": "the mask holds the whole schema, and may bend a value to fit it.",
    "no mask": "a client that asks for nothing gets no mask.",
    "unknown": "nothing has shown what a client gets for this tool.",
}


def _audit_text(findings: list[AuditFinding], parser: str | None) -> Content:
    """A tool's audit, under a line that says what was tested. The fields that force invention share the last line."""
    shown = [plain(f"Tested as {what_is_tested(parser)}.", MUTED)]
    if not findings:
        shown.append(plain("No gap found.", GOOD))
    invented = []
    for finding in findings:
        if finding.code == "forces_invention":
            invented.append(field_name(finding.path))
        else:
            shown += _finding_lines(finding)
    if invented:
        shown.append(plain(f"· forces_invention {', '.join(invented)}: required, with no default and no null", MUTED))
    return lines(shown)


def _finding_lines(finding: AuditFinding) -> list[Content]:
    heading = f"{MARKS[finding.severity]} {finding.code} {field_name(finding.path)}".rstrip()
    shown = [plain(f"{heading}: ", f"bold {SEVERITY[finding.severity]}") + plain(finding.message)]
    if finding.example is not None:
        shown.append(plain(f"  example: {show(finding.example, _MAX_EXAMPLE_CHARACTERS)}", MUTED))
    if finding.fix_advice:
        shown.append(plain(f"  fix: {finding.fix_advice}", MUTED))
    if finding.needs_action:
        shown.append(plain(f"  typed: {finding.typed_advice}", MUTED))
    return shown


def _editable_schema(tool: Tool) -> str:
    """A tool's schema as JSON text. It is escaped to ASCII if it holds a character that cannot be shown."""
    is_printable = dumps(tool.schema).isprintable()
    return dumps(tool.schema, 2, ascii_only=not is_printable)


class ToolsSheet(Sheet[None]):
    """Lists the conversation's tools, beside the highlighted one's schema and audit."""

    ABOUT = (
        "A valid edit takes effect as you type, and stays in the app until you save. No tool is ever run.\n"
        "A tool's level is how much of its call the mask holds: the markup and the name (envelope), the keys and "
        "types too (typed), or the whole schema (strict). A level with a * was chosen here. Only the as_is lane "
        "gets it, until you save it as a policy that the server follows."
    )
    BINDINGS = [
        action("space", "tick", "On/off", "Offer this tool, or stop offering it"),
        action(
            "right",
            "level",
            "Level",
            "Give this tool the next level: guarded, envelope, typed, strict, the server's",
            priority=True,
        ),
        action("d", "save_policy", "Deploy", "Save the levels as a policy file"),
        action("v", "trial", "Verdict", "Run a trial of the tools that are on, to find the level for each"),
        action("enter", "edit", "Edit", "Edit this tool's schema; esc comes back to the list", priority=True),
        action("o", "open", "Open", "Open a tool file, a recording or an MCP server"),
        action("s", "save", "Save", "Write these tools to a file"),
        action("f", "fix", "Fix", "Apply the audit's fixes to this tool"),
        action("a", "add", "Add", "Add the tools of another source to these"),
        action("S", "score", "Score", "Score the server in use on the tools that are on"),
    ]
    MORE = [
        more_action("all", "All", "Switch all tools on, or off"),
        more_action("examples", "Examples", "Go back to the example tools"),
    ]

    def __init__(
        self, session: Session, conversation: Conversation, preferences: Preferences, mcp_seconds: float
    ) -> None:
        super().__init__()
        self._mcp_seconds = mcp_seconds
        self.session = session
        self._preferences = preferences
        self._conversation = conversation
        self._ticks = Ticks()
        self._editor = Editor(numbered=True)
        self._report = Panel(title="Audit")
        self._level_note = Static(id="level")
        self._worst: dict[str, Severity] = {}  # of each audited tool's findings
        self._editing: Tool | None = None  # the tool whose schema is in the editor

    @property
    def _toolbox(self) -> Toolbox:
        return self._conversation.toolbox

    def compose_body(self) -> ComposeResult:
        with Horizontal():
            yield self._ticks
            with Vertical():
                yield self._editor
                yield self._report
        yield self._level_note

    def on_mount(self) -> None:
        self._editor.border_title = "Schema"
        self.fill()
        follow(self, self.session.changed, self._show_levels)

    def fill(self) -> None:
        """Shows the toolbox as it stands, and audits each of its tools."""
        toolbox = self._toolbox
        self.show_heading(f"Tools: {toolbox.path or toolbox.name}")
        self._worst = {}
        self._ticks.fill([(self._row(tool), tool.name, tool.name not in toolbox.off) for tool in toolbox.tools])
        self._editing = None
        if toolbox.tools:
            self._load_highlighted_tool()
        else:
            self._show_no_tools()
        self._mark_all()

    def _show_no_tools(self) -> None:
        cancel(self, self._audit)
        self._editor.load_text("")
        self._report.say("No tools. Press o to open a file.")
        self._show_level_note()

    def _row(self, tool: Tool) -> Content:
        """A tool's level, the mark of its worst finding, and its name."""
        worst = self._worst.get(tool.name, "note")
        mark = " " if worst == "note" else MARKS[worst]
        level = _level_cell(tool, self._conversation.draft, self.session.server)
        return level + plain(f"{mark} ", SEVERITY[worst]) + plain(tool.name)

    def _show_levels(self) -> None:
        tools = self._toolbox.tools
        if len(tools) == self._ticks.option_count:
            self._ticks.relabel_all([self._row(tool) for tool in tools])
        self._show_level_note()

    def _show_level_note(self) -> None:
        tool = self._editing
        self._level_note.update(_level_note(tool, self._conversation.draft, self.session.server) if tool else "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in _LIST_ACTIONS:
            return not self._editor.has_focus  # where their keys are text
        return True

    def on_descendant_focus(self) -> None:
        self._ticks.set_class(self.focused is not self._ticks, "-aside")  # it gives the schema its spare room

    def on_option_list_option_highlighted(self) -> None:
        self._load_highlighted_tool()

    def _load_highlighted_tool(self) -> None:
        """Puts the highlighted tool's schema in the editor, whose change then starts the audit."""
        tools = self._toolbox.tools
        index = self._ticks.highlighted
        if index is None or index >= len(tools):
            return
        tool = tools[index]
        if tool != self._editing:
            self._editing = tool
            cancel(self, self._audit)  # what the panel says, or was about to, is of another tool
            self._report.say(_TESTING)
            self._editor.load_text(_editable_schema(tool))
            self._show_level_note()

    def on_ticks_changed(self) -> None:
        self._toolbox.off = {tool.name for tool in self._toolbox.tools} - set(self._ticks.ticked)

    def on_text_area_changed(self) -> None:
        tool = self._editing
        if tool is None:
            return
        try:
            schema = parse_json(self._editor.text, "The schema")
            (edited,) = tools_from([{"name": tool.name, "parameters": schema}], "The schema")
        except InputError as error:
            cancel(self, self._audit)
            self._editor.add_class("-broken")
            self._report.show(lines([plain(f"✗ {error}", BAD), plain("The last valid schema stays in use.", MUTED)]))
            return
        self._editor.remove_class("-broken")
        if dumps(edited.schema) != dumps(tool.schema):
            tool = tool.with_schema(edited.schema)
            self._editing = tool
            self._toolbox.replace(tool)
        self._audit(tool)

    @background
    async def _audit(self, tool: Tool) -> None:
        self._report.say(_TESTING)
        await asyncio.sleep(_TYPING_PAUSE_SECONDS if self._editor.has_focus else 0)
        parser = self.session.tool_parser
        findings, basis = await self.session.grammar.ask(
            lambda grammar: (audit_tool(tool, grammar, parser), grammar.basis)
        )
        self._report.show(_audit_text(findings, parser))
        self._report.border_title = plain(f"Audit, on {basis}")
        self._mark(tool, findings)

    @background
    async def _mark_all(self) -> None:
        for tool in list(self._toolbox.tools):
            findings = await self.session.grammar.ask(partial(audit_tool, tool, parser=self.session.tool_parser))
            self._mark(tool, findings)

    def _mark(self, tool: Tool, findings: list[AuditFinding]) -> None:
        """Marks a tool in the list with its worst finding, unless the tools changed during the audit."""
        tools = self._toolbox.tools
        if tool not in tools or len(tools) != self._ticks.option_count:
            return
        self._worst[tool.name] = findings[0].severity if findings else "note"
        self._ticks.relabel(tools.index(tool), self._row(tool))

    def action_tick(self) -> None:
        self._ticks.action_select()

    def action_all(self) -> None:
        toolbox = self._toolbox
        if toolbox.off:
            toolbox.off = set()
        else:
            toolbox.off = {tool.name for tool in toolbox.tools}
        self.fill()

    def _server_for_levels(self) -> Server:
        """The server in use. Raises if there is none, or it takes no levels."""
        server = self.session.ready_server()
        if obstacle := draft_obstacle(server):
            raise EngineError(f"A tool's level cannot be set here, because {obstacle}.")
        return server

    def action_level(self) -> None:
        self._load_highlighted_tool()  # the key may come before the list has told of its move
        if self._editing is None:
            return
        try:
            server = self._server_for_levels()
        except EngineError as error:
            tell(self, str(error), "warning")
            return
        following = self._conversation.draft.levels_after(self._editing.name)
        level = next((each for each in following if not server.level_obstacle(each)), None)
        if following and level != following[0]:
            tell(
                self, f"The {following[0]} level is skipped, because {server.level_obstacle(following[0])}.", "warning"
            )
        if self._conversation.set_level(self._editing.name, level):
            tell(self, f"The {DRAFT_LANE} lane was added. It shows these levels on the next turn.")
        self._show_levels()

    @background
    async def action_save_policy(self) -> None:
        draft = self._conversation.draft
        server = self._server_for_levels()
        if not draft.levels:
            tell(self, "No level has been chosen here, so there is nothing to save. Press → to choose one.")
            return
        followed = self.session.profile.policy_file if self.session.launch and self.session.profile else None
        hint = "It gets the server's policy, with the levels that you chose."
        if server.policy is None:
            hint = "It gets the levels that you chose, and guards every other tool."
        if followed:
            hint += " The server follows this file, so every client gets them at once."
        output = await ask_where_to_save(self.app, "Save the policy", str(followed or "policy.yaml"), hint)
        if output is None:
            return
        path = output.path  # a policy is edited in its place, and a file that is none is refused
        if await draft.save(path, server):
            tell(self, f"Saved {path}. The server applies these levels to every client.")
        elif path == followed:
            tell(self, f"Saved {path}, but the server does not report these levels. F12 shows its state.", "warning")
        else:
            option = f"--policy {shlex.quote(str(path))}"
            advice = f"To deploy it, give `{option}` to `strictui serve` or `strictui export`."
            self.app.push_screen(Viewer("Policy saved", plain(f"Other clients do not get these levels yet. {advice}")))
        self.session.changed.publish()

    def _tools_to_run(self) -> list[Tool]:
        self.session.ready_server()  # without one, this sheet stays
        if not self._toolbox.offered:
            raise InputError("No tool is on, so there is nothing to try. Press space to switch one on.")
        return self._toolbox.offered

    @background
    async def action_score(self) -> None:
        self.post_message(ScoreRequested(self._tools_to_run()))

    @background
    async def action_trial(self) -> None:
        tools = self._tools_to_run()
        names = one_line(", ".join(tool.name for tool in tools))
        self.post_message(TrialRequested(tools, f"This trial is of the {count(len(tools), 'tool')} on offer: {names}"))

    def action_edit(self) -> None:
        self._editor.focus()

    def action_back(self) -> None:
        if self._editor.has_focus:
            self._ticks.focus()
        else:
            super().action_back()

    async def _may_replace(self) -> bool:
        """Whether the tools may be replaced. If they have edits that are not saved, the user decides."""
        if not self._toolbox.edited:
            return True
        question = Confirm("Replace the tools?", "They have edits that are not saved.", "Replace")
        return bool(await self.app.push_screen_wait(question))

    def _use(self, toolbox: Toolbox) -> None:
        """Gives the conversation a toolbox, and remembers its file for the next start."""
        self._conversation.use_tools(toolbox)
        self._preferences.remember("tools", str(toolbox.path) if toolbox.path else None)
        self.fill()

    @background
    async def action_open(self) -> None:
        found = await self.app.push_screen_wait(OpenSource("Open a tool file or an MCP server", self._mcp_seconds))
        if found and await self._may_replace():
            self._use(Toolbox(found.name, found.tools, found.path.absolute() if found.path else None))
            self._tell_notes(found)

    @background
    async def action_add(self) -> None:
        before = self._toolbox
        held = ToolSet(before.name, str(before.path or before.name), before.tools)
        found = await self.app.push_screen_wait(OpenSource("Add tools", self._mcp_seconds, held))
        if found is None:
            return
        if found.tools == before.tools:
            tell(self, "These tools are all here already.")
        else:
            off = before.off & {tool.name for tool in found.tools}
            self._use(Toolbox(found.name, found.tools, off=off, edited=before.edited))
            tell(self, f"Added {count(len(found.tools) - len(held.tools), 'tool')}. Press s to keep all in a file.")
        self._tell_notes(found)

    def _tell_notes(self, found: ToolSet) -> None:
        if found.notes:
            self.app.push_screen(Viewer("About these tools", lines([plain(note) for note in found.notes])))

    @background
    async def action_examples(self) -> None:
        if await self._may_replace():
            self._use(Toolbox.examples())

    @background
    async def action_save(self) -> None:
        hint = "They are written as OpenAI tools."
        if output := await ask_where_to_save(self.app, "Save the tools", "tools.json", hint):
            output.write([tools_text(self._toolbox.tools)])
            self._toolbox.follow(output.path)
            self._use(self._toolbox)

    @background
    async def action_fix(self) -> None:
        if self._editing is None:
            return
        fixing = partial(fix_tool, self._editing, parser=self.session.tool_parser)
        fixed, fixes = await self.session.grammar.ask(fixing)
        if not fixes:  # the others are offered only once no safe one is left
            fixed, fixes = await self.session.grammar.ask(partial(fixing, every_fix=True))
        if not fixes:
            tell(self, "The audit has no fix for this tool.")
            return
        message = "\n".join(f"• {fix.summary}: {fix.meaning}" for fix in fixes)
        if any(fix.needs_agent_change for fix in fixes):
            message = f"The tool may reject these calls until you change its agent.\n\n{message}"
        if await self.app.push_screen_wait(Confirm(f"Fix {fixed.name}?", message, "Apply")):
            self._toolbox.replace(fixed)
            self.fill()


def _level_cell(tool: Tool, draft: DraftPolicy, server: Server | None) -> Content:
    """A tool's level, for its row. A star marks one that was chosen here."""
    if chosen := draft.in_use(server).get(tool.name):
        return plain(f"{chosen}*".ljust(_LEVEL_COLUMNS), f"bold {ACCENT}")
    return plain(server_level(server, tool).ljust(_LEVEL_COLUMNS))


def _level_note(tool: Tool, draft: DraftPolicy, server: Server | None) -> Content:
    """Two lines: what a tool's level means, and who gets it."""
    own = server_level(server, tool)
    chosen = draft.in_use(server).get(tool.name)
    level = chosen or own
    if server is None:
        source = "No server is ready."
    elif chosen:
        source = f"* Chosen here, for the as_is lane only. The server's level is {own}."
    elif obstacle := draft_obstacle(server):
        source = f"It cannot be set here, because {obstacle}."
    elif server.policy:
        source = "This is the server's level, under its policy. Press → to try another."
    else:
        source = "This is the server's level. Press → to try another."
    return Content.assemble(plain(f"{level.capitalize()}: ", "bold"), _MEANINGS[level], "\n", plain(source, MUTED))
