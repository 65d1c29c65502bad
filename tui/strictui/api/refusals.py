"""A server's error messages, with the cause or the fix added where vLLM's own words hide it."""

import json

from strictui.util.jsondata import Json
from strictui.util.text import one_line

_ADVICE = {
    401: "Set STRICTUI_API_KEY to the server's key.",
    403: "Set STRICTUI_API_KEY to the server's key.",
    429: "The server is limiting requests: wait, or lower the concurrency.",
    500: "See the server's log.",
}


def error_message(body: Json) -> str:
    """The message of an error, in any of the shapes that vLLM and the proxies before it send."""
    error = body.get("error") or body
    if not isinstance(error, dict):
        return explain(str(error))
    return explain(str(error.get("message") or error.get("detail") or error))


def error_status(body: Json) -> int:
    """The status of an error that came inside a reply, after HTTP 200."""
    error = body.get("error") or body
    code = error.get("code") if isinstance(error, dict) else None
    return int(code) if isinstance(code, int) else 500


def refusal(status: int, body: str) -> str:
    """A sentence for an answer whose status is not 200."""
    try:
        said = error_message(json.loads(body))
    except (ValueError, AttributeError, RecursionError):
        said = explain(body)
    said = said or "no reason given"
    if not said.endswith("."):
        said += "."
    return f"HTTP {status}: {said} {_ADVICE.get(status, '')}".strip()


def is_grammar_error(message: str) -> bool:
    return "Invalid structural tag" in message or "Invalid grammar specification" in message


def refuses_thinking_switch(message: str) -> bool:
    """Mistral's tokenizers have no chat template, and vLLM refuses any request that has arguments for one."""
    return "chat_template is not supported for Mistral" in message


def explain(message: str) -> str:
    message = one_line(message, 600)
    if "'triggers'" in message or "Invalid grammar specification" in message:
        return (
            f"{message.rstrip('.')}. The guidance backend cannot compile tool grammars. Launch with "
            """--structured-outputs-config '{"backend":"xgrammar"}'; if the backend is auto, audit the tools."""
        )
    return message
