"""A tool's level, as the Tools sheet shows it."""

from textual.content import Content

from strictui.model.tools import Tool
from strictui.playground.draft_policy import DraftPolicy, ServerLevel, draft_obstacle, server_level
from strictui.session.server import Server
from strictui.ui.text import ACCENT, MUTED, plain

_LEVEL_COLUMNS = len("envelope* ")
_MEANINGS: dict[ServerLevel, str] = {
    "guarded": "only valid calls are released, and no value that you gave is changed.",
    "envelope": "the mask holds the call's markup and the tool's name.",
    "typed": "the mask holds each value's type, and never a value.",
    "strict": "the mask holds the whole schema, and may bend a value to fit it.",
    "no mask": "a client that asks for nothing gets no mask.",
    "unknown": "nothing has shown what a client gets for this tool.",
}


def level_cell(tool: Tool, draft: DraftPolicy, server: Server | None) -> Content:
    """A tool's level, for its row. A star marks one that was chosen here."""
    if chosen := draft.in_use(server).get(tool.name):
        return plain(f"{chosen}*".ljust(_LEVEL_COLUMNS), f"bold {ACCENT}")
    return plain(server_level(server, tool).ljust(_LEVEL_COLUMNS))


def level_note(tool: Tool, draft: DraftPolicy, server: Server | None) -> Content:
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
