"""A request as a command or a program. The key is never in it: it is read from the environment."""

import pprint
import shlex

from strictui.util.jsondata import Json, dumps


def as_curl(url: str, request: Json, *, with_key: bool) -> str:
    key = ' -H "Authorization: Bearer $STRICTUI_API_KEY"' if with_key else ""
    address = shlex.quote(url + "/v1/chat/completions")
    return (
        f"curl -N {address} -H 'Content-Type: application/json'{key} -d {shlex.quote(dumps(request, ascii_only=True))}"
    )


def as_python(url: str, request: Json) -> str:
    model, messages = request.get("model"), request.get("messages")
    own = ("model", "messages", "stream", "stream_options")
    extra = {key: value for key, value in request.items() if key not in own}
    return (
        "import os\n\nfrom openai import OpenAI\n\n"
        f'client = OpenAI(base_url={url + "/v1"!r}, api_key=os.environ.get("STRICTUI_API_KEY", "none"))\n'
        f"messages = {pprint.pformat(messages, sort_dicts=False)}\n"
        f"settings = {pprint.pformat(extra, sort_dicts=False)}\n"
        f"reply = client.chat.completions.create(model={model!r}, messages=messages, extra_body=settings)\n"
        "print(reply.choices[0].message)\n"
    )
