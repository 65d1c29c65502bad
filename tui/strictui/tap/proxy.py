"""The pass-through: 127.0.0.1 to one server, unchanged in both directions."""

import asyncio
from urllib.parse import unquote

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from strictui.api import chat
from strictui.api.http import open_session
from strictui.engine import ports
from strictui.tap.watcher import ProxiedRequest, Watcher
from strictui.util.errors import InputError

DEFAULT_PORT = 8787
MAX_BODY_BYTES = 32 * 2**20
_HOST = "127.0.0.1"
_OWN_NAMES = (_HOST, "localhost")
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
_NEVER_ADDED = ("User-Agent", "Accept", "Accept-Encoding", "Content-Type")


def _passed_on(headers: "CIMultiDictProxy[str]") -> "CIMultiDict[str]":
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in _HOP_HEADERS)


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response(
        {"error": {"message": f"strictui tap: {message}", "type": "tap", "code": status}}, status=status
    )


class Tap:
    def __init__(self, upstream: str, watcher: Watcher) -> None:
        self.upstream = upstream
        self.watcher = watcher
        self.port = 0
        self._session = open_session(decompress=False)
        # With handler_cancellation, a client that hangs up cancels its handler, which closes the upstream request.
        server = web.Server(self._handle, handler_cancellation=True, auto_decompress=False, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=1)

    @property
    def url(self) -> str:
        return f"http://{_HOST}:{self.port}"

    async def start(self, port: int | None = None) -> None:
        """By default, on the first free port from the usual. Port 0 takes any."""
        claim = ports.claim_free(_HOST, DEFAULT_PORT) if port is None else ports.try_claim(_HOST, port)
        if claim is None:
            raise InputError(
                f"Port {port} is in use. Port {ports.first_free(_HOST, (port or 0) + 1)} is free: use that."
            )
        try:
            await self._runner.setup()
            await web.TCPSite(self._runner, _HOST, claim.port, backlog=1024).start()
        finally:
            claim.release()
        self.port = self._runner.addresses[0][1]

    async def stop(self) -> None:
        await self._runner.cleanup()
        await self._session.close()
        await self.watcher.close()

    def _objection(self, request: web.BaseRequest) -> web.Response | None:
        # A web page can reach loopback, by its address or by a name of its own that resolves there.
        host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
        own_origins = [None, *(f"http://{name}:{self.port}" for name in _OWN_NAMES)]
        from_a_page = origin not in own_origins or request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if (host.rpartition(":")[0] or host) not in _OWN_NAMES or from_a_page:
            return _refusal(403, "a foreign Host or Origin is refused.")
        path = unquote(request.rel_url.raw_path)
        if not path.startswith("/v1/") or ".." in path.replace("\\", "/").split("/"):
            return _refusal(404, f"only /v1 routes pass. Use {self.url}/v1 as the base URL.")
        return None

    async def _read_body(self, request: web.BaseRequest) -> bytes | None:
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

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if (objection := self._objection(request)) is not None:
            return objection
        body = await self._read_body(request)
        if body is None:
            return _refusal(413, f"the body is past the limit of {MAX_BODY_BYTES // 2**20} MiB.")
        proxied = ProxiedRequest(body, request.headers.get("Content-Encoding", ""))
        if request.method != "POST" or request.path.rstrip("/") != chat.ROUTE:
            return await self._forward(request, proxied)
        self.watcher.began(proxied)
        try:
            return await self._forward(request, proxied)
        except asyncio.CancelledError:
            proxied.cut_short = "The client hung up."
            raise
        finally:
            self.watcher.ended(proxied)

    async def _forward(self, request: web.BaseRequest, proxied: ProxiedRequest) -> web.StreamResponse:
        response = web.StreamResponse()
        try:
            async with self._session.request(
                request.method,
                URL(self.upstream + request.rel_url.raw_path_qs, encoded=True),
                data=proxied.request or None,
                headers=_passed_on(request.headers),
                skip_auto_headers=_NEVER_ADDED,
                allow_redirects=False,
            ) as upstream:
                proxied.status, proxied.reply_encoding = upstream.status, upstream.headers.get("Content-Encoding", "")
                response = web.StreamResponse(status=upstream.status, headers=_passed_on(upstream.headers))
                await response.prepare(request)
                async for chunk in upstream.content.iter_any():
                    proxied.note(chunk)
                    await response.write(chunk)  # this waits for a slow client, and so does the server
                await response.write_eof()
        except (aiohttp.ClientError, OSError):
            proxied.cut_short = "The connection broke."
            if not response.prepared:
                return _refusal(502, f"{self.upstream} did not answer. Check that the server is running.")
            if request.transport:  # a clean end would pass a cut-off reply for a whole one
                request.transport.close()
        return response
