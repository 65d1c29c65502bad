"""A Hugging Face Hub on loopback, and models whose weights have a header and nothing else."""

import json
import math
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from tests.fakes.architectures import GRANITE, QWEN3, SMOLLM3

_WIDTHS = {"F32": 4, "I32": 4, "BF16": 2, "F16": 2, "F8_E4M3": 1}


@dataclass
class File:
    start: bytes
    size: int


def text_file(document):
    body = (document if isinstance(document, str) else json.dumps(document)).encode()
    return File(body, len(body))


def safetensors(tensors):
    """A file of tensors, each given by its name as a dtype followed by a shape."""
    header, end = {"__metadata__": {"format": "pt"}}, 0
    for name, (dtype, *shape) in tensors.items():
        start, end = end, end + math.prod(shape) * _WIDTHS[dtype]
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    return File(len(text).to_bytes(8, "little") + text, 8 + len(text) + end)


def model_of(config, parameters):
    weights = safetensors({"model.layers.0.mlp.weight": ("BF16", parameters, 1)})
    return {"config.json": text_file(config), "model.safetensors": weights}


GRANITE_FILES = model_of(GRANITE, 352_379_904)
SMOLLM3_FILES = model_of(SMOLLM3, 3_075_098_624)
QWEN3_FILES = model_of(QWEN3, 8_190_735_360)


def write_model(folder, files):
    """The files are sparse, so they take no room on the disk."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, file in files.items():
        with Path(folder, name).open("wb") as written:
            written.write(file.start)
            written.truncate(file.size)
    return str(folder)


class FakeHub:
    def __init__(self):
        self.models = {}  # the files of each, by its id, or by ID@REVISION
        self.gated = set()  # these need the token
        self.token = "hf_the_right_one"
        self.lists_sizes = True
        self.answering = threading.Event()
        self.answering.set()
        self.asked = []  # the paths of the requests
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server.hub, urlsplit(self.path).path
        hub.asked.append(path)
        hub.answering.wait()
        listing = re.fullmatch("/api/models/(.+?)(?:/revision/(.+))?", path)
        model, revision, *name = (listing or re.fullmatch("/(.+)/resolve/([^/]+)/(.+)", path)).groups()
        files = hub.models.get(model if revision in (None, "main") else f"{model}@{revision}")
        if files is None:
            self._send(404, {"X-Error-Code": "RevisionNotFound" if model in hub.models else "RepoNotFound"})
        elif listing:
            sizes = {key: file.size for key, file in files.items()} if hub.lists_sizes else {}
            siblings = [{"rfilename": key, "size": sizes.get(key)} for key in files]
            self._send(200, {}, json.dumps({"id": model, "sha": revision or "main", "siblings": siblings}).encode())
        elif model in hub.gated and self.headers["Authorization"] != f"Bearer {hub.token}":
            self._send(401, {"X-Error-Code": "GatedRepo"})
        else:
            file = files[name[0]]
            self._send(200, {"X-Linked-Size": file.size, "X-Repo-Commit": revision, "ETag": "tag"}, file.start)

    do_HEAD = do_GET

    def _send(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass
