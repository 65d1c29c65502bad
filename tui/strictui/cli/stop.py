"""`strictui stop`: stops a server that was left running."""

import asyncio

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say
from strictui.cli.servers import NONE_LEFT, Listed, running_servers
from strictui.engine.left import LeftServer
from strictui.util.errors import InputError

_OTHERS = "Any other server ends with the app or the command that started it."


@click.command()
@click.argument("port", type=click.IntRange(1, 65535), required=False)
@json_option
def stop(port: int | None, as_json: bool) -> None:
    """Stop the server that was left running on PORT, or else the only one."""
    server = _chosen(running_servers(), port)
    asyncio.run(server.stop())
    if as_json:
        print_json(Listed.of(server).to_json())
    else:
        say(f"Stopped {server.profile} at {server.url}.")


def _chosen(running: list[LeftServer], port: int | None) -> LeftServer:
    if not running:
        raise InputError(f"{NONE_LEFT} {_OTHERS}")
    choices = ", or ".join(f"`strictui stop {server.port}` for {server.profile}" for server in running)
    if port is None:
        if len(running) > 1:
            raise InputError(f"{len(running)} servers are running, so name a port. Run {choices}.")
        return running[0]
    for server in running:
        if server.port == port:
            return server
    raise InputError(f"No server was left running on port {port}. Run {choices}.")
