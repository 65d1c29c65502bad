"""The HTTP client for one server, which turns each failure into a message, and asks the probe's routes."""

import asyncio
import json
from typing import Any
from urllib.parse import quote

import aiohttp
from msgspec.structs import replace
from yarl import URL

from strictui.api.apis import APIS, Api
from strictui.api.metrics import Counters, read_counters
from strictui.api.reader import ReplyReader
from strictui.api.refusals import refusal
from strictui.model.calls import CallCounts
from strictui.model.figures import RequestFigures, ServerFigures
from strictui.model.levels import PolicyStatus
from strictui.model.reply import Reply
from strictui.probe.protocol import ROUTES
from strictui.util.errors import EngineError, InputError
from strictui.util.jsondata import Json, dumps
from strictui.util.records import BadRecord, Record
from strictui.util.retries import seconds_to_wait
from strictui.util.secrets import HIDDEN, SHORTEST_KEY

CONNECT_SECONDS = 5.0
READING_SECONDS = 5.0  # for figures and other small answers
STALL_SECONDS = 300.0  # a reply may wait in a queue or for a slow compile, but not for ever
MAX_PAGE_BYTES = 64_000_000
# vLLM closes a connection that has idled for 5 s; letting go first avoids a race with it.
_KEEPALIVE_SECONDS = 4

NO_ANSWER = "the probe did not answer"
XRAY_SECONDS = 30  # turning a long reply's X-ray into text takes a while


class Refused(EngineError):
    """The server answered, but not with what was asked for."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def base_url(url: str) -> str:
    """The server's root, from a URL given with or without its scheme, /v1 or an API's route."""
    url = url.strip()
    if "://" not in url:
        url = f"http://{url}"
    try:
        parsed = URL(url)
        usable = parsed.scheme in ("http", "https") and parsed.host and parsed.port
    except ValueError:
        usable = False
    if not usable:
        raise InputError("--url is not an HTTP address. Give one like http://127.0.0.1:8000.")
    if parsed.user or parsed.password or parsed.query_string:
        raise InputError("--url must hold no key or query. Put the key in STRICTUI_API_KEY.")
    root = str(parsed.with_fragment(None)).rstrip("/")
    for api in APIS.values():
        if root.endswith(api.route):
            return root.removesuffix(api.route)
    return root.removesuffix("/chat/completions").removesuffix("/v1")


def open_session(*, decompress: bool = True) -> aiohttp.ClientSession:
    """A session without aiohttp's limits of 100 connections and 300 s."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEPALIVE_SECONDS),
        timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=decompress,
    )


class Client:
    """The connection to one server. Its key goes to no other, and is hidden in all that it answers."""

    def __init__(self, url: str, key: str | None = None) -> None:
        self.url = base_url(url)
        self.stall_seconds = STALL_SECONDS
        self.cache_salt: str | None = None  # requests with different ones share nothing of the server's prefix cache
        self._key = key.strip() if key else None
        if self._key and not (self._key.isascii() and self._key.isprintable()):
            raise InputError("The API key holds characters that a header cannot. Set STRICTUI_API_KEY again.")
        self._headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._session = open_session()

    @property
    def key(self) -> str | None:
        """Only for another client of the same server."""
        return self._key

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    async def close(self) -> None:
        await self._session.close()

    async def get_text(self, path: str, seconds: float = READING_SECONDS) -> str:
        """The page at `path`. Raises Refused for any status but 200, and EngineError if no whole page comes."""
        body = bytearray()
        try:
            async with (
                asyncio.timeout(seconds),
                self._live_session().get(self.url + path, headers=self._headers, allow_redirects=False) as response,
            ):
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > MAX_PAGE_BYTES:
                        raise EngineError(f"{self.url}{path} answered with too much. Check the URL.")
        except (aiohttp.ClientError, OSError) as error:
            raise EngineError(self._failure_message(error, seconds)) from error
        text = body.decode(errors="replace")
        if response.status != 200:
            raise Refused(response.status, self._hide_key(f"{self.url}{path}: {refusal(response.status, text)}"))
        return self._hide_key(text) if len(self._key or "") >= SHORTEST_KEY else text

    async def get_json(self, path: str, seconds: float = READING_SECONDS) -> Json:
        """The JSON object at `path`. Raises as `get_text` does, and Refused for a page that is something else."""
        try:
            answer: Any = json.loads(await self.get_text(path, seconds))
        except (ValueError, RecursionError):
            answer = None
        if not isinstance(answer, dict):
            raise Refused(200, f"{self.url}{path} did not answer with a JSON object. Check the URL.")
        return answer

    async def send(self, api: Api, reader: ReplyReader) -> Reply:
        """Sends the reader's request, and feeds it the reply as that arrives. A failure becomes the reply's error."""
        reader.key = self._key
        wait_seconds = None
        body = api.with_request_id(reader.request, reader.request_id)
        if self.cache_salt:
            body = body | {"cache_salt": self.cache_salt}
        try:
            async with self._live_session().post(
                self.url + api.route,
                data=dumps(body, ascii_only=True),
                headers=self._headers | {"Content-Type": "application/json", "X-Request-Id": reader.request_id},
                timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=self.stall_seconds),
                allow_redirects=False,
            ) as response:
                reader.status = response.status
                wait_seconds = seconds_to_wait(response.headers.get("Retry-After"))
                async for chunk in response.content.iter_any():
                    reader.feed(chunk)
                    if reader.done:
                        break  # leaving early closes the connection, which cancels the request
        except (aiohttp.ClientError, OSError) as error:
            message = self._failure_message(error, self.stall_seconds)
            reader.connection_failed(message, stalled=isinstance(error, TimeoutError))
        reply = reader.finish()
        if reply.error:
            error_text = self._hide_key(reply.error)
            return replace(reply, error=error_text, raw=self._hide_key(reply.raw), retry_after_seconds=wait_seconds)
        return reply

    def _live_session(self) -> aiohttp.ClientSession:
        """The session. Once it is closed, a request fails as on a broken connection."""
        if self._session.closed:  # the server was stopped under a turn or a run
            raise aiohttp.ClientConnectionError
        return self._session

    def _hide_key(self, text: str) -> str:
        return text.replace(self._key, HIDDEN) if self._key else text

    def _failure_message(self, error: Exception, seconds: float) -> str:
        """What to tell the user about a request that failed, after waiting for at most `seconds`."""
        if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            return f"Nothing answers at {self.url}. Start the server, or check the URL."
        if isinstance(error, TimeoutError):
            return f"{self.url} sent nothing for {seconds:g} s. It may be stuck: see its log."
        return f"The connection to {self.url} broke. Check that the server is still running."


class ProbeStatus(Record, frozen=True):
    """What the probe says of itself and of the server that it runs in."""

    unavailable: dict[str, str]  # for each hook that does not fit this vLLM, why
    flags: Json  # those of the server's flags that bear on a result
    levels: list[str]  # that a request can ask for; it would ignore any other
    xgrammar: str | None = None
    revision: str | None = None  # of the model's weights
    locked: list[str] = []  # the levels that it refuses, since they would lift its mask
    policy: PolicyStatus | None = None
    policy_file: str | None = None  # as the server sees it, which may be in a container or on another machine


async def probe_status(client: Client) -> ProbeStatus | None:
    """None for a server without the probe, or with one so old that its status cannot be read."""
    try:
        return ProbeStatus.from_json(await client.get_json(f"{ROUTES}/status"))
    except (Refused, BadRecord):
        return None


async def server_figures(client: Client) -> ServerFigures | None:
    """None if the probe did not answer."""
    try:
        return ServerFigures.from_json(await client.get_json(f"{ROUTES}/meters"))
    except (EngineError, BadRecord):
        return None


async def server_counters(client: Client) -> Counters:
    """vLLM's own figures. If it does not give its page, each of them is None."""
    try:
        return read_counters(await client.get_text("/metrics"))
    except EngineError:
        return Counters()


async def call_counts(client: Client) -> CallCounts | None:
    """None if the probe did not answer."""
    try:
        return CallCounts.from_json(await client.get_json(f"{ROUTES}/calls"))
    except (EngineError, BadRecord):
        return None


async def request_figures(client: Client, reply_id: str) -> RequestFigures:
    """If the probe does not answer, every figure is unknown, for that reason."""
    try:
        route = f"{ROUTES}/requests/{quote(reply_id, safe='')}"
        return RequestFigures.from_json(await client.get_json(route, seconds=XRAY_SECONDS))
    except (EngineError, BadRecord):
        return RequestFigures(unavailable={"mask": NO_ANSWER})
