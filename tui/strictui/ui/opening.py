"""What the app opens with: what the command line asked for, and what it remembers from its last run."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from strictui.model.case import Case, Thinking
from strictui.model.target import Target
from strictui.model.tools import Tool
from strictui.playground.toolbox import MCP_SECONDS
from strictui.util.errors import InputError, refuse_newer
from strictui.util.files import write_text
from strictui.util.paths import config_dir

PREFERENCES_VERSION = 1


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


class Preferences:
    """The remembered values, by name. A file that is missing or damaged counts as empty."""

    def __init__(self) -> None:
        self._path = config_dir() / "preferences.json"
        self._values: dict[str, object] = {}
        self.problem: str | None = None  # set for a file from a newer version, which is left as it is
        try:
            values = json.loads(self._path.read_bytes())
            refuse_newer(values["version"], PREFERENCES_VERSION, str(self._path))
            self._values = values
        except InputError as error:
            self.problem = str(error)
        except (OSError, ValueError, LookupError, TypeError):
            pass

    def get(self, name: str) -> str | None:
        value = self._values.get(name)
        return value if isinstance(value, str) else None

    def remember(self, name: str, value: str | None) -> None:
        """Sets a value, and writes the file if that changed it."""
        if self.problem is not None or self.get(name) == value:
            return
        self._values |= {"version": PREFERENCES_VERSION, name: value}
        with suppress(InputError):  # forgetting a theme is not worth an interruption
            write_text(self._path, json.dumps(self._values, indent=2))
