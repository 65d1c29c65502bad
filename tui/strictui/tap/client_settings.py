"""The shell line that points each common client at a server, or at the tap."""

import shlex

from strictui.session.server import Server
from strictui.util.records import Record

_UNKNOWN_MODEL = "MODEL"
# Most clients will not start without a key. One that is in the shell is a provider's, and must not reach this server.
_KEY = '"${STRICTUI_API_KEY:-none}"'
_OPENAI_KEY = f"OPENAI_API_KEY={_KEY}"
# The token goes in the Authorization header, the only one that vLLM reads. ANTHROPIC_API_KEY does not.
_ANTHROPIC_KEY = f"ANTHROPIC_AUTH_TOKEN={_KEY}"


class ClientSetting(Record, frozen=True):
    """A client, the API that it speaks by default, a line to paste into a POSIX shell, and what else to know."""

    client: str
    api: str
    setting: str
    note: str


def client_settings(url: str, model: str, server: Server | None = None) -> list[ClientSetting]:
    """A line for each client. `url` is a root, and `model` is the server's model, or empty if that is unknown."""
    # Claude Code and Codex assume a far larger context than most servers have, and would compact too late.
    context = server.context if server else None
    url = url.rstrip("/")
    base_url = f"{url}/v1"
    if not model or not model.isprintable():  # such a name cannot be shown or pasted as one line
        model = _UNKNOWN_MODEL
    return [
        _openai_sdk(base_url),
        _openai_agents(base_url, model),
        _pydantic_ai(base_url, model),
        _langchain(base_url),
        _litellm(base_url, model),
        _anthropic_sdk(url),
        _claude_code(url, model, context),
        _codex(base_url, model, context, server.tool_parser if server else None),
    ]


def _openai_sdk(base_url: str) -> ClientSetting:
    line = f"export {_variables(OPENAI_BASE_URL=base_url)} {_OPENAI_KEY}"
    return ClientSetting("openai SDK", "chat", line, "The same line serves its Responses API.")


def _openai_agents(base_url: str, model: str) -> ClientSetting:
    variables = _variables(OPENAI_BASE_URL=base_url, OPENAI_DEFAULT_MODEL=model, OPENAI_AGENTS_DISABLE_TRACING="1")
    if model == model.lower():
        note = "It stops the upload of traces, which hold your prompts."
    else:  # the library puts its default model's name in lower case
        note = f"In your code, name the model openai/{model}."
    return ClientSetting("openai-agents", "responses", f"export {variables} {_OPENAI_KEY}", _note(model, note))


def _pydantic_ai(base_url: str, model: str) -> ClientSetting:
    variables = _variables(OPENAI_BASE_URL=base_url, PYDANTIC_AI_NO_VERSION_CHECK="1")
    note = _note(model, f"In your code, name the model openai:{model}.")
    return ClientSetting("pydantic-ai", "responses", f"export {variables} {_OPENAI_KEY}", note)


def _langchain(base_url: str) -> ClientSetting:
    # Each of these wins over its better-known twin, OPENAI_BASE_URL or LANGSMITH_TRACING.
    variables = _variables(OPENAI_API_BASE=base_url, LANGSMITH_TRACING_V2="false")
    note = "It is for ChatOpenAI, and stops the upload of traces to LangSmith."
    return ClientSetting("LangChain", "chat", f"export {variables} {_OPENAI_KEY}", note)


def _litellm(base_url: str, model: str) -> ClientSetting:
    # Without the second, it downloads its price list.
    variables = _variables(HOSTED_VLLM_API_BASE=base_url, LITELLM_LOCAL_MODEL_COST_MAP="true")
    note = _note(model, f"In your code, name the model hosted_vllm/{model}.")
    return ClientSetting("LiteLLM", "chat", f"export {variables} HOSTED_VLLM_API_KEY={_KEY}", note)


def _anthropic_sdk(url: str) -> ClientSetting:
    line = f"export {_variables(ANTHROPIC_BASE_URL=url)} {_ANTHROPIC_KEY}; unset ANTHROPIC_API_KEY"
    note = "Give its tool runner thread=False, since vLLM keeps no history."
    return ClientSetting("anthropic SDK", "messages", line, note)


def _claude_code(url: str, model: str, context: int | None) -> ClientSetting:
    variables = _variables(
        ANTHROPIC_BASE_URL=url,
        ANTHROPIC_MODEL=model,
        # Its subagents and background tasks ask for a model by one of these three sizes.
        ANTHROPIC_DEFAULT_OPUS_MODEL=model,
        ANTHROPIC_DEFAULT_SONNET_MODEL=model,
        ANTHROPIC_DEFAULT_HAIKU_MODEL=model,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
    if context:
        variables += f" CLAUDE_CODE_MAX_CONTEXT_TOKENS={context}"
    note = "" if context else "Set CLAUDE_CODE_MAX_CONTEXT_TOKENS to the server's context size."
    line = f"{variables} {_ANTHROPIC_KEY} ANTHROPIC_API_KEY= claude"
    return ClientSetting("Claude Code", "messages", line, _note(model, note))


def _codex(base_url: str, model: str, context: int | None, tool_parser: str | None) -> ClientSetting:
    overrides = [
        "model_provider=strictui",
        "model_providers.strictui.name=strictui",
        f"model_providers.strictui.base_url={base_url}",
        "model_providers.strictui.env_key=OPENAI_API_KEY",
        "analytics.enabled=false",
    ]
    if context:
        overrides.append(f"model_context_window={context}")
    if tool_parser == "openai":  # beside a built-in tool or a namespace it holds no arguments, so a lock refuses both
        overrides += ["web_search=disabled", "features.multi_agent=false"]
    note = "" if context else "Add -c model_context_window=N, with the server's context size."
    words = ["codex", f"--model={model}"]
    for override in overrides:
        words += ["-c", override]
    return ClientSetting("Codex", "responses", f"{_OPENAI_KEY} {shlex.join(words)}", _note(model, note))


def _variables(**values: str) -> str:
    """Assignments as a shell reads them."""
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in values.items())


def _note(model: str, note: str) -> str:
    """The note of a client that needs the model's name, which says so where the name is unknown."""
    if model == _UNKNOWN_MODEL:
        return f"{note} Put the server's model in place of {_UNKNOWN_MODEL}.".lstrip()
    return note
