"""The fake MCP server as a source of tools: as a command, in a file, and over HTTP."""

import json
import queue
import shlex
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.fakes import mcp_server
from tests.helpers import alive

NAMES = ["search", "fetch", "close"]
HEADER_KEY = "open-sesame"


def entry(behaviour, *arguments, **more):
    return {"command": sys.executable, "args": ["-S", mcp_server.__file__, behaviour, *arguments], **more}


def command(behaviour, *arguments):
    return "mcp:" + shlex.join([sys.executable, *entry(behaviour, *arguments)["args"]])


def server_file(**servers):
    Path("mcp.json").write_text(json.dumps({"mcpServers": servers}))
    return "mcp.json"


def started():
    return [int(pid) for pid in Path("pids").read_text().split()] if Path("pids").exists() else []


def left_running():
    assert started()
    return [pid for pid in started() if alive(pid)]


class _Handler(BaseHTTPRequestHandler):
    """/mcp is streamable, /locked is too but wants a key, /modern has no initialize, and /sse is the older kind."""

    def log_message(self, *_):
        pass

    def _send(self, status, reply=None):
        body = json.dumps(reply).encode() if reply else b""
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        reply = mcp_server.answer(path[1:] if path in ("/huge", "/wordy") else "paged", message)
        if path == "/locked" and self.headers["Authorization"] != f"Bearer {HEADER_KEY}":
            self._send(401)
        elif path in ("/mcp", "/locked"):
            self._send(200 if reply else 202, reply)
        elif path in ("/huge", "/wordy"):
            with suppress(OSError):  # the client hangs up on too much
                self._send(200 if reply else 202, reply)
        elif path in ("/unending", "/compressed"):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Encoding", "gzip" if path == "/compressed" else "identity")
            self.end_headers()
            with suppress(OSError):
                while True:
                    self.wfile.write(b" " * 100_000)
        elif path == "/modern":
            reply = mcp_server.answer("modern", message)
            named = (self.headers["Mcp-Protocol-Version"], self.headers["Mcp-Method"])
            self._send(200 if named == (mcp_server.MODERN, message["method"]) else 400, reply)
        elif path == "/messages":
            if reply:
                self.server.replies.put(reply)
            self._send(202)
        else:
            self._send(405 if path.startswith("/sse") else 404)

    def do_GET(self):
        if not self.path.startswith("/sse"):
            return self._send(404)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(b"event: endpoint\ndata: %s\n\n" % (b"/messages" if self.path == "/sse" else b"/locked"))
        while reply := self.server.replies.get():
            self.wfile.write(f"event: message\ndata: {json.dumps(reply)}\n\n".encode())
        return None


@contextmanager
def http_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.replies = queue.Queue()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.replies.put(None)
            server.shutdown()
