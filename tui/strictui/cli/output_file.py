"""The option by which a command names a file to write, with its --force."""

import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from strictui.cli.options import Handler
from strictui.engine.profiles.catalogue import user_profiles_dir
from strictui.outputs import Output
from strictui.tool_sources.sources import file_of


def output_option(flag: str, metavar: str, about: str) -> Callable[[Handler], Handler]:
    """Gives the handler one `output`, or None."""

    def decorate(handler: Handler) -> Handler:
        @click.option(flag, "output", type=click.Path(path_type=Path, dir_okay=False), metavar=metavar, help=about)
        @click.option("--force", is_flag=True, help=f"Let {flag} replace a recording, a suite or an input.")
        @functools.wraps(handler)
        def with_output(*args: Any, output: Path | None, force: bool, **options: Any) -> Any:
            if output is None:
                return handler(*args, output=None, **options)
            checked = Output(output, force, tuple(_named_files(click.get_current_context().params)))
            checked.refuse_input()
            return handler(*args, output=checked, **options)

        return with_output

    return decorate


def _named_files(parameters: dict[str, Any]) -> Iterator[Path]:
    """Each file that another argument may stand for, so that a new option needs no word here."""
    for name, given in parameters.items():
        if name in ("output", "name", "form") or not isinstance(given, str | Path | tuple):
            continue
        for word in map(str, given if isinstance(given, tuple) else [given]):
            yield file_of(word)[0]
            yield from map(Path, re.split(r"[\s=]|^mcp:", word))  # a flag's file, or an MCP server's script
            if module := re.fullmatch(r"([\w.]+):\w+", word):
                yield Path(module[1].replace(".", "/") + ".py")
            if name == "profile":
                yield from (user_profiles_dir() / f"{word}{suffix}" for suffix in (".yaml", ".yml"))
