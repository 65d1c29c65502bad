"""`strictui servers`: lists the servers that were left running."""

import time

import click

from strictui.cli.options import json_option
from strictui.cli.output import print_json, say, tell
from strictui.engine.left import LeftServer, find_left
from strictui.util.records import Record

NONE_LEFT = "Found no server that was left running."


class Listed(Record, frozen=True):
    """A server, as `servers` and `stop` print it."""

    url: str
    pid: int
    model: str
    profile: str
    port: int

    @staticmethod
    def of(server: LeftServer) -> "Listed":
        return Listed(server.url, server.engine.pid, server.model, server.profile, server.port)


def running_servers() -> list[LeftServer]:
    """The servers that are left running, by port. It warns of one that has ended, and of a record it cannot read."""
    found = find_left()
    for warning in found.warnings:
        tell(f"Warning: {warning}")
    return sorted(found.running, key=lambda server: server.port)


@click.command()
@json_option
def servers(as_json: bool) -> None:
    """List the servers that were left running, by the app or by `serve --detach`."""
    running = running_servers()
    if as_json:
        print_json({"servers": [Listed.of(server).to_json() | {"log": str(server.log_path)} for server in running]})
        return
    if not running:
        say(f"{NONE_LEFT} To leave one, run `strictui serve PROFILE --detach`.")
    for server in running:
        since = time.strftime("%Y-%m-%d %H:%M", time.localtime(server.left_at))
        say(f"{server.url}  {server.profile} ({server.model})")
        say(f"  Process {server.engine.pid}, left running on {since}")
        say(f"  Log: {server.log_path}")
