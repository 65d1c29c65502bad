"""The tools on offer in the playground: which are on, and the file that they follow."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from strictui.api.cases import read_cases
from strictui.model.tools import Tool
from strictui.util.errors import InputError
from strictui.util.paths import EXAMPLES

MCP_SECONDS = 30  # for a server to start and list its tools, unless the user gives it longer
_EXAMPLE_TOOLS_ON = 6  # more would make each prompt slow on a CPU


class _FileStamp(NamedTuple):
    """What tells one version of a file from the next, without reading it."""

    modified_ns: int
    size: int


def _tools_in(path: Path) -> list[Tool]:
    """The tools of a file that is read without the user's asking, and so must start no server."""
    from strictui.tool_sources.sets import ToolSet
    from strictui.tool_sources.sources import read_file  # not needed for the first frame

    found = read_file(path)
    if not isinstance(found, ToolSet):
        raise InputError(f"{path} now names MCP servers, and none was started. Press t, then o, to open it.")
    return found.tools


@dataclass
class Toolbox:
    """A named list of tools, each of which is on or off. If it came from a file, it can tell when that changes."""

    name: str
    tools: list[Tool]
    path: Path | None = None
    off: set[str] = field(default_factory=set)  # the names of the tools that are not offered
    edited: bool = False  # since it was last read or saved

    def __post_init__(self) -> None:
        self._stamp = self._file_stamp()

    @staticmethod
    def examples() -> "Toolbox":
        """The tools of the example cases, with the first few on."""
        by_name: dict[str, Tool] = {}
        for case in read_cases(EXAMPLES):
            by_name.update(case.tools)
        tools = list(by_name.values())
        return Toolbox("examples", tools, off={tool.name for tool in tools[_EXAMPLE_TOOLS_ON:]})

    @staticmethod
    def open(path: Path) -> "Toolbox":
        return Toolbox(path.stem, _tools_in(path), path.absolute())

    @property
    def offered(self) -> list[Tool]:
        """The tools that are on."""
        return [tool for tool in self.tools if tool.name not in self.off]

    def replace(self, tool: Tool) -> None:
        """Puts a tool in place of the one that has its name."""
        self.tools = [tool if each.name == tool.name else each for each in self.tools]
        self.edited = True

    def follow(self, path: Path) -> None:
        """Follows a file to which all its tools, on or off, have just been written."""
        self.name = path.stem
        self.path = path.absolute()
        self.edited = False
        self._stamp = self._file_stamp()

    def changed_on_disk(self) -> bool:
        """Whether the file has changed since this was last asked. A file that has gone does not count."""
        before = self._stamp
        self._stamp = self._file_stamp()
        return self._stamp is not None and self._stamp != before

    def reload(self) -> None:
        """Reads the file again. A broken file raises, and leaves the tools as they were."""
        assert self.path
        self.tools = _tools_in(self.path)
        self.edited = False

    def _file_stamp(self) -> _FileStamp | None:
        try:
            if self.path is None or not self.path.is_file():
                return None
            status = self.path.stat()
        except OSError:
            return None
        return _FileStamp(status.st_mtime_ns, status.st_size)
