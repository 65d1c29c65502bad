"""The three APIs in which vLLM takes tools, and how it names a request in each."""

from dataclasses import dataclass

from strictui.api.chat import ChatCase, ChatReader
from strictui.api.messages import MessagesCase, MessagesReader
from strictui.api.reader import ReplyReader
from strictui.api.responses import ResponsesCase, ResponsesReader
from strictui.api.wire_case import WireCase
from strictui.model.case import API_TITLES, ApiName
from strictui.util.jsondata import Json


@dataclass(frozen=True)
class Api:
    """One API: its route, and the classes that know its requests and its replies."""

    name: ApiName
    route: str
    case: type[WireCase]
    reader: type[ReplyReader]
    reply_id_prefix: str = "chatcmpl-"  # before the id that a request came with
    request_id_key: str | None = None  # the field that carries that id, where the X-Request-Id header does not
    round_suffix: str = ""  # after a reply's id, in the engine's name for the first round of its generation
    hides_refusals: bool = False  # whether vLLM garbles or drops an error that comes after a stream has begun

    @property
    def title(self) -> str:
        return API_TITLES[self.name]

    def with_request_id(self, body: Json, request_id: str) -> Json:
        return body | {self.request_id_key: request_id} if self.request_id_key else body

    def figures_id(self, reply_id: str) -> str:
        """The id under which the probe keeps a reply's figures."""
        return reply_id + self.round_suffix


CHAT = Api("chat", "/v1/chat/completions", ChatCase, ChatReader)
RESPONSES = Api(
    "responses",
    "/v1/responses",
    ResponsesCase,
    ResponsesReader,
    reply_id_prefix="",
    request_id_key="request_id",
    round_suffix="_0",
    hides_refusals=True,
)
MESSAGES = Api("messages", "/v1/messages", MessagesCase, MessagesReader, hides_refusals=True)
APIS = {api.name: api for api in (CHAT, RESPONSES, MESSAGES)}


def api_at(path: str) -> Api | None:
    """The API whose requests are posted to a path, which has no query."""
    return next((api for api in APIS.values() if api.route == path.rstrip("/")), None)
