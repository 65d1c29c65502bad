"""The `strictui` command. Subcommands load on use, so that the app's first frame waits for none of them."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from strictui import __version__
from strictui.cli.opening import open_app
from strictui.cli.options import server_options, thinking_option
from strictui.cli.tool_source import ToolRequest, tools_option
from strictui.model.case import Thinking
from strictui.model.target import Target
from strictui.util.errors import StrictuiError
from strictui.util.logs import log_unexpected
from strictui.util.text import printable

# Each has a module of its name.
_COMMANDS = (
    "ask",
    "audit",
    "bench",
    "check",
    "demo",
    "doctor",
    "engine",
    "export",
    "extract",
    "load",
    "profiles",
    "runs",
    "serve",
    "servers",
    "stop",
    "sweep",
    "tap",
    "trial",
)


class _LazyGroup(click.Group):
    """Imports a command only when it is asked for, since most of them bring aiohttp."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"strictui.cli.{cmd_name}"), cmd_name)
        return command


@click.group(cls=_LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="strictui")
@server_options
@tools_option()
@click.option("--open", "conversation", type=click.Path(path_type=Path), help="A saved conversation to reopen.")
@thinking_option
@click.pass_context
def strictui(
    context: click.Context, target: Target, tools: ToolRequest, conversation: Path | None, thinking: Thinking | None
) -> None:
    """See what strict tool decoding on vLLM fixes, costs and changes. With no command, opens the app."""
    if context.invoked_subcommand:
        if target != Target() or tools != ToolRequest() or conversation or thinking:
            raise click.UsageError(f"Put the options after the command: strictui {context.invoked_subcommand} ...")
        return
    open_app(target, tools=tools, conversation=conversation, thinking=thinking)


def main() -> None:
    stream: Any
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")
    try:
        strictui(prog_name="strictui")
    except StrictuiError as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(error.exit_status)
    except OSError as error:  # such as standard output on a full disk
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        click.echo(f"Error: {printable(str(error))}. Check the path and the free disk space.", err=True)
        sys.exit(2)
    except Exception as error:
        click.echo(f"Unexpected error: {printable(log_unexpected(error))}", err=True)
        sys.exit(1)  # as Python's own status for an uncaught exception
