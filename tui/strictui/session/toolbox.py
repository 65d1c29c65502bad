"""The tools on offer in the playground: which are on, and the file that they follow."""

from dataclasses import dataclass, field
from pathlib import Path

from strictui.api.cases import read_cases
from strictui.model.tools import Tool, read_tools, tools_text
from strictui.util.files import write_text
from strictui.util.paths import EXAMPLES

_EXAMPLE_TOOLS_ON = 6  # more would make each prompt slow on a CPU


@dataclass
class Toolbox:
    name: str
    tools: list[Tool]
    path: Path | None = None
    off: set[str] = field(default_factory=set)
    edited: bool = False

    def __post_init__(self) -> None:
        self._stamp = self._file_stamp()

    @staticmethod
    def examples() -> "Toolbox":
        tools = list({name: tool for case in read_cases(EXAMPLES) for name, tool in case.tools.items()}.values())
        return Toolbox("examples", tools, off={tool.name for tool in tools[_EXAMPLE_TOOLS_ON:]})

    @staticmethod
    def open(path: Path) -> "Toolbox":
        return Toolbox(path.stem, read_tools(path), path.absolute())

    @property
    def offered(self) -> list[Tool]:
        return [tool for tool in self.tools if tool.name not in self.off]

    def replace(self, tool: Tool) -> None:
        self.tools = [tool if each.name == tool.name else each for each in self.tools]
        self.edited = True

    def save(self, path: Path) -> None:
        write_text(path, tools_text(self.tools))
        self.name, self.path, self.edited = path.stem, path.absolute(), False
        self._stamp = self._file_stamp()

    def changed_on_disk(self) -> bool:
        """True once for each change."""
        before, self._stamp = self._stamp, self._file_stamp()
        return self._stamp not in (None, before)

    def reload(self) -> None:
        """A broken file raises, and leaves the tools as they were."""
        assert self.path
        self.tools, self.edited = read_tools(self.path), False

    def _file_stamp(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat() if self.path and self.path.is_file() else None
        except OSError:
            return None
        return (status.st_mtime_ns, status.st_size) if status else None
