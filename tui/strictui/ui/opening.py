"""What the command line asked the app to open with."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from strictui.model.case import Case, Thinking
from strictui.model.target import Target
from strictui.model.tools import Tool
from strictui.playground.toolbox import MCP_SECONDS


@dataclass(frozen=True)
class Opening:
    """The server to use, and the tools, saved conversation or demo to show first."""

    target: Target = field(default_factory=Target)
    tools: list[Tool] | None = None
    tools_name: str = ""
    tools_path: Path | None = None
    conversation: list[Case] | None = None
    demo: list[Case] | None = None
    thinking: Thinking | None = None
    tools_notes: Sequence[str] = ()
    mcp_seconds: float = MCP_SECONDS
