"""The pass-through: 127.0.0.1 to one server, unchanged in both directions. It adds no key and follows no redirect."""

import asyncio
import time
from urllib.parse import unquote

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from strictui.api.apis import APIS, MESSAGES, Api, api_at
from strictui.api.http import open_session
from strictui.engine.launch import ports
from strictui.tap.tally import route_name
from strictui.tap.watcher import ProxiedRequest, Watcher
from strictui.util.errors import InputError

DEFAULT_PORT = 8787
MAX_BODY_BYTES = 32 * 2**20
_HOST = "127.0.0.1"
_OWN_NAMES = (_HOST, "localhost")
_BACKLOG = 1024  # connections that wait to be accepted
_ARRIVAL_SECONDS = 2  # for which a tap that is stopping waits for the bodies that are on their way
_POLL_SECONDS = 0.02
# The kinds of error that a client of the Messages API knows, by status.
_MESSAGES_ERRORS = {403: "permission_error", 404: "not_found_error", 413: "request_too_large", 502: "api_error"}
# These describe one connection, so each side has its own.
_HOP_HEADERS = frozenset(
    (
        "connection",
        "keep-alive",
        "proxy-authorization",
        "proxy-connection",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
        "host",
        "expect",
    )
)
# aiohttp would add these to a request that lacks them.
_NEVER_ADDED = ("User-Agent", "Accept", "Accept-Encoding", "Content-Type")


def _passed_on(headers: "CIMultiDictProxy[str]") -> "CIMultiDict[str]":
    """The headers that go on to the other side."""
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _HOP_HEADERS)


def _error(request: web.BaseRequest, status: int, message: str) -> web.Response:
    """An error of the tap's own, in the form that the request's client reads."""
    message = f"strictui tap: {message}"
    if request.path.startswith(MESSAGES.route) or "anthropic-version" in request.headers:
        kind = _MESSAGES_ERRORS.get(status, "invalid_request_error")
        return web.json_response({"type": "error", "error": {"type": kind, "message": message}}, status=status)
    return web.json_response({"error": {"message": message, "type": "tap", "code": status}}, status=status)


def _has_own_host(request: web.BaseRequest) -> bool:
    """Whether the Host header, with or without a port, names this machine."""
    host = request.headers.get("Host", "").lower()
    before_port, _, _ = host.rpartition(":")
    return (before_port or host) in _OWN_NAMES


def _is_from_foreign_page(request: web.BaseRequest, port: int) -> bool:
    """Whether a browser says that it sends the request for a page from elsewhere."""
    origin = request.headers.get("Origin")
    if origin is not None and origin not in [f"http://{name}:{port}" for name in _OWN_NAMES]:
        return True
    return request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")


def _is_under_v1(request: web.BaseRequest) -> bool:
    """Whether the path starts with /v1/, and cannot climb out of it however the server decodes it."""
    path = unquote(request.rel_url.raw_path)
    segments = path.replace("\\", "/").split("/")
    return path.startswith("/v1/") and ".." not in segments


def _is_websocket(request: web.BaseRequest) -> bool:
    return request.headers.get("Upgrade", "").lower() == "websocket"


def _judged_api(request: web.BaseRequest) -> Api | None:
    """The API in which a request asks for a model's reply. No other request is judged or recorded."""
    return api_at(request.path) if request.method == "POST" else None


async def _read_body(request: web.BaseRequest) -> bytes | None:
    """The whole body, or None if it is past the limit."""
    if (request.content_length or 0) > MAX_BODY_BYTES:
        return None
    if request.headers.get("Expect", "").lower() == "100-continue" and request.transport:
        request.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            return None
    return bytes(body)


class Tap:
    """A proxy on loopback that passes /v1 requests to one server, and shows each request to a watcher."""

    def __init__(self, upstream: str, watcher: Watcher) -> None:
        self.upstream = upstream
        self.watcher = watcher
        self.port = 0
        self._stopping = False
        self._arriving = 0  # requests whose bodies are being read
        self._session = open_session(decompress=False)
        # With handler_cancellation, a client that hangs up cancels its handler, which closes the upstream request.
        self._server = web.Server(self._handle, handler_cancellation=True, auto_decompress=False, access_log=None)
        self._runner = web.ServerRunner(self._server, shutdown_timeout=1)

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self.port}"

    async def start(self, port: int | None = None) -> None:
        """Starts listening, by default on the first free port from DEFAULT_PORT. Port 0 takes any."""
        claim = ports.claim_free(_HOST, DEFAULT_PORT) if port is None else ports.try_claim(_HOST, port)
        if claim is None:
            free_port = ports.first_free(_HOST, (port or 0) + 1)
            raise InputError(f"Port {port} is in use. Port {free_port} is free: use that.")
        try:
            await self._runner.setup()
            await web.TCPSite(self._runner, _HOST, claim.port, backlog=_BACKLOG).start()
        finally:
            claim.release()
        _, self.port = self._runner.addresses[0]

    async def stop(self) -> None:
        """Returns once every request that had arrived is in the recording."""
        self._stopping = True
        try:
            await self._stop_listening()
            await self._runner.cleanup()
        finally:
            await self._session.close()
            await self.watcher.close()

    async def _stop_listening(self) -> None:
        """Takes no new connection, but lets requests arrive that were already sent. Cleaning up would drop them."""
        await self._wait_for_arrivals()  # closing the port would reset the connections that wait to be accepted
        for site in self._runner.sites:
            await site.stop()
        await self._wait_for_arrivals()

    async def _wait_for_arrivals(self) -> None:
        deadline = time.monotonic() + _ARRIVAL_SECONDS
        seen = None
        while (self._arriving or seen != self._server.requests_count) and time.monotonic() < deadline:
            seen = self._server.requests_count
            await asyncio.sleep(_POLL_SECONDS)

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        # A web page can reach loopback, by its address or by a name of its own that resolves there.
        if not _has_own_host(request) or _is_from_foreign_page(request, self.port):
            return self._refuse(request, 403, "a foreign Host or Origin is refused.")
        if not _is_under_v1(request):
            return self._refuse(request, 404, f"only /v1 routes pass. {self._base_url_advice}")
        if _is_websocket(request):
            return self._refuse(request, 426, "a WebSocket does not pass. Set the client to use plain HTTP.")
        api = _judged_api(request)
        body = await self._receive(request, api)
        if body is None:
            too_large = f"the body is past the limit of {MAX_BODY_BYTES // 2**20} MiB."
            if api:
                self.watcher.missed(too_large)
            return self._refuse(request, 413, too_large)
        if api is None:
            self._count_unjudged(request)
            return await self._forward(request, body, None)

        proxied = ProxiedRequest(api, body, request.headers.get("Content-Encoding", ""))
        try:
            await self.watcher.began(proxied)
            return await self._forward(request, body, proxied)
        except asyncio.CancelledError:
            proxied.cut_short = "The tap was switched off." if self._stopping else "The client hung up."
            raise
        finally:
            self.watcher.ended(proxied)

    @property
    def _base_url_advice(self) -> str:
        return f"Use {self.url}/v1 as the base URL, or {self.url} for an Anthropic client."

    async def _receive(self, request: web.BaseRequest, api: Api | None) -> bytes | None:
        """As `_read_body`, but a request that never arrives whole is counted."""
        self._arriving += 1
        try:
            return await _read_body(request)
        except (asyncio.CancelledError, Exception):
            self.watcher.refused(f"{route_name(request.method, request.path)} (cut off)", None)
            if api:
                self.watcher.missed("the connection ended before all of its body had arrived.")
            raise
        finally:
            self._arriving -= 1

    def _refuse(self, request: web.BaseRequest, status: int, reason: str) -> web.Response:
        route = route_name(request.method, request.path)
        may_be_a_turn = request.method == "POST" or _is_websocket(request)
        self.watcher.refused(f"{route} ({status})", f"{route} was refused: {reason}" if may_be_a_turn else None)
        return _error(request, status, reason)

    def _count_unjudged(self, request: web.BaseRequest) -> None:
        route = route_name(request.method, request.path)
        advice = f"The tap reads {', '.join(api.route for api in APIS.values())}."
        if request.path.startswith("/v1/v1/"):
            advice = self._base_url_advice
        warning = f"{route} passed, but is neither judged nor recorded. {advice}"
        self.watcher.passed_by(route, warning if request.method == "POST" else None)

    async def _forward(
        self, request: web.BaseRequest, body: bytes, proxied: ProxiedRequest | None
    ) -> web.StreamResponse:
        """Sends a request on to the server, and streams the reply back, with a copy of it in any `proxied`."""
        response = web.StreamResponse()
        try:
            async with self._session.request(
                request.method,
                URL(self.upstream + request.rel_url.raw_path_qs, encoded=True),
                data=body or None,
                headers=_passed_on(request.headers),
                skip_auto_headers=_NEVER_ADDED,
                allow_redirects=False,
            ) as upstream:
                if proxied:
                    proxied.status = upstream.status
                    proxied.reply_encoding = upstream.headers.get("Content-Encoding", "")
                response = web.StreamResponse(status=upstream.status, headers=_passed_on(upstream.headers))
                await response.prepare(request)
                async for chunk in upstream.content.iter_any():
                    if proxied:
                        proxied.add_to_reply(chunk)
                    await response.write(chunk)  # this waits for a slow client, and so does the server
                await response.write_eof()
        except (aiohttp.ClientError, OSError):
            if proxied:
                proxied.cut_short = "The connection broke."
            if not response.prepared:
                return _error(request, 502, f"{self.upstream} did not answer. Check that the server is running.")
            if request.transport:  # a clean end would pass a cut-off reply for a whole one
                request.transport.close()
        return response
