"""The probe's place in vLLM's app: it guards each request that has a guarded tool, and has every call counted."""

import json

from ..util.jsondata import Json
from . import asking, fitting
from .asking import Passage
from .counting.copying import ReplyCopy
from .counting.counter import CallCounter, Finished, counter
from .deployment import deployment
from .guard.chat import ChatRequest
from .guard.checking import Offer
from .guard.exchange import App, AsgiMessage, Exchange, Receive, Ruled, Send, send_json
from .guard.messages import MessagesRequest
from .guard.responses import ResponsesRequest
from .guard.wire import Request
from .policy import Policy
from .protocol import OWN_PREFIX

# By the end of the path, since a server may have a root path.
APIS: dict[str, type[Request]] = {
    "/v1/chat/completions": ChatRequest,
    "/v1/responses": ResponsesRequest,
    "/v1/messages": MessagesRequest,
    "/invocations": ChatRequest,
}
_PARSES_TOKENS = "/v1/chat/completions/derender"  # it makes calls of tokens that were generated elsewhere
_MAKE_NO_CALLS = ("/render", "/tokenize", "/count_tokens")
_CANNOT = "This server guards its tool calls, and cannot guard this request."


class Guard:
    """An ASGI middleware. The level hook refuses a guarded tool on any route that this does not vouch for."""

    def __init__(self, app: App, counter: CallCounter = counter) -> None:
        self._app = app
        self._counter = counter

    async def __call__(self, scope: AsgiMessage, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            await self._app(scope, receive, send)
            return
        path = scope["path"]
        policy = deployment.policy()
        api = next((api for end, api in APIS.items() if path.endswith(end)), None)
        if api is None and path.endswith(_PARSES_TOKENS) and "guarded" in policy.levels:
            await send_json(send, 400, Request.error(400, f"{_CANNOT} Send it to /v1/chat/completions."))
        elif api is None:
            with asking.passing(Passage(policy, is_safe=path.endswith(_MAKE_NO_CALLS))):
                await self._app(scope, receive, send)
        elif (body := await _read(receive)) is not None:
            passage = Passage(policy, is_safe=False)
            copy = None if _is_own(scope) else ReplyCopy(send)
            ruled = None
            try:
                with asking.passing(passage):
                    ruled = await self._serve(api, passage, body, scope, receive, copy or send)
            finally:
                if copy:
                    self._counter.take(Finished(api, body, passage, copy, ruled))

    async def _serve(
        self, api: type[Request], passage: Passage, body: bytes, scope: AsgiMessage, receive: Receive, send: Send
    ) -> Ruled | None:
        """Answers a request, and returns the guard's rulings if it made any."""
        policy = passage.server_policy
        if fitting.misfit and not policy.is_empty:  # the policy was written after the server started
            await send_json(send, 500, api.error(500, f"The policy cannot be applied, because {fitting.misfit}."))
            return None
        if watched := _watched(api, body, policy):
            passage.is_safe = True
            request, offer = watched
            obstacle = (
                f"The guarded level cannot run, because {fitting.misfit}." if fitting.misfit else request.obstacle()
            )
            if obstacle is None:
                exchange = Exchange(self._app, scope, send, request, offer)
                await exchange.run(body, receive)
                return exchange.ruled
            if offer.schemas:
                await send_json(send, 400, api.error(400, f"{_CANNOT} {obstacle}"))
                return None
        await self._app(scope, _replaying(body, receive), send)
        return None


def _is_own(scope: AsgiMessage) -> bool:
    """Whether strictui sent a request. Its loose lanes and its trials fail on purpose, and would hide an agent's."""
    request_id: bytes = dict(scope["headers"]).get(b"x-request-id", b"")
    return request_id.startswith(OWN_PREFIX.encode())


def _watched(api: type[Request], body: bytes, server_policy: Policy) -> tuple[Request, Offer] | None:
    """A request and its tools, if it has one that is guarded. A model may also call one that was not offered."""
    if "guarded" not in server_policy.levels and b"guarded" not in body:
        return None
    try:
        fields: Json = json.loads(body)
        if api is ChatRequest and "messages" not in fields:  # /invocations takes other kinds of request too
            return None
        request = api(fields)
        schemas = request.schemas()
        policy = asking.guarding_policy(fields.get("vllm_xargs") or {}, server_policy)
    except Exception:  # vLLM refuses it in its own words, or else the level hook does
        return None
    offer = Offer(schemas, policy)
    return (request, offer) if policy.default == "guarded" or any(map(offer.guards, schemas)) else None


async def _read(receive: Receive) -> bytes | None:
    """A request's body, or None if its client hangs up first."""
    chunks = []
    while (message := await receive())["type"] == "http.request":
        chunks.append(message.get("body", b""))
        if not message.get("more_body"):
            return b"".join(chunks)
    return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    """`receive`, which first gives the body that was read from it."""
    unread = [body]

    async def receive_again() -> AsgiMessage:
        return {"type": "http.request", "body": unread.pop(), "more_body": False} if unread else await receive()

    return receive_again
