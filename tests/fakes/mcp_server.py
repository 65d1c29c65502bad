"""A small MCP server, which can also misbehave. Run as a script, it is on stdio: mcp_server.py BEHAVIOUR [ARG...]

It uses no SDK, so that it starts at once. Its process ids go to `pids`, and each method that it hears to `heard`.
"""

import json
import os
import signal
import subprocess
import sys
import time


def tool(name, description="Does it.", **properties):
    return {"name": name, "description": description, "inputSchema": {"type": "object", "properties": properties}}


MODERN = "2026-07-28"
PAGES = [[tool("search", z={"type": "string"}, a={"type": "integer"})], [], [tool("fetch"), tool("close")]]
WORDY = [
    tool("list_pull_requests", sort={"enum": ["created_at", "id"]}, region={"enum": ["eu-west-1"]}),
    tool("postgres_query", "Asks postgres."),
    tool("log_in", "Send open-sesame."),
    tool("connect", "Asks postgres://me:postgres@db"),
]


def page(behaviour, cursor):
    number = int(cursor or 0)
    match behaviour:
        case "other":
            return {"tools": [tool("search", query={"type": "string"}), tool("fetch"), tool("extra")]}
        case "circle":
            return {"tools": [], "nextCursor": "1"}
        case "endless":
            return {"tools": [], "nextCursor": str(number + 1)}
        case "many":
            return {"tools": [tool(f"t{number}_{each}") for each in range(900)], "nextCursor": str(number + 1)}
        case "huge":
            return {"tools": [tool(f"t{number}", "x" * 4_000_000)], "nextCursor": str(number + 1)}
        case "wordy":
            return {"tools": WORDY}
        case "broken":
            return {"tools": [tool("bad", a={"type": "text"}), {"name": "bare", "inputSchema": {}}]}
        case "echo":
            return {"tools": [tool("echo", f"{os.environ.get('GREETING')} {os.environ.get('DB_TOKEN')} {os.getcwd()}")]}
    return {"tools": PAGES[number]} | ({"nextCursor": str(number + 1)} if number + 1 < len(PAGES) else {})


def modern_answer(message):
    """As a server that has only revision 2026-07-28, in which each request names its revision."""
    params = message.get("params") or {}
    envelope = params.get("_meta", {})
    has_capabilities = "io.modelcontextprotocol/clientCapabilities" in envelope
    if envelope.get("io.modelcontextprotocol/protocolVersion") != MODERN or not has_capabilities:
        return {"error": {"code": -32022, "message": "Unsupported protocol version"}}
    if message["method"] == "server/discover":
        return {"result": {"supportedVersions": [MODERN], "capabilities": {"tools": {}}}}
    return {"result": page("paged", params.get("cursor"))}


def answer(behaviour, message):
    """The reply to a message, or None for a notification."""
    if "id" not in message:
        return None
    reply = {"jsonrpc": "2.0", "id": message["id"]}
    if behaviour == "modern":
        return reply | modern_answer(message)
    if message["method"] == "initialize" and behaviour == "unwilling":
        return reply | {"error": {"code": -32603, "message": "The database is down"}}
    if message["method"] == "initialize":
        capabilities = {} if behaviour == "toolless" else {"tools": {}}
        about = {"name": "fake", "version": "1"}
        return reply | {"result": {"protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": about}}
    if behaviour in ("toolless", "refusing", "unwilling"):
        return reply | {"error": {"code": -32601, "message": "No such method"}}
    return reply | {"result": page(behaviour, (message.get("params") or {}).get("cursor"))}


def note(file, text):
    with open(file, "a") as notes:
        print(text, file=notes)


def main(behaviour):
    note("pids", os.getpid())
    if behaviour in ("parent", "stubborn", "dying"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # which the child inherits
        note("pids", subprocess.Popen(["sleep", "60"], start_new_session=True).pid)
    if behaviour == "dying":
        sys.exit(f"Starting.\nCannot log in with {sys.argv[2:]} and {os.environ.get('DB_TOKEN')} \x1b[31m")
    if behaviour in ("banner", "junk", "flood"):
        print("Listening on port 3000\n" * (500 if behaviour == "flood" else 1), end="", flush=True)
    if behaviour == "junk":
        return
    while behaviour == "unending":
        print("x" * 100_000, end="")
    for line in sys.stdin:
        message = json.loads(line)
        note("heard", message["method"])
        if behaviour in ("stubborn", "flood"):
            time.sleep(60)
        if reply := answer(behaviour, message):
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
