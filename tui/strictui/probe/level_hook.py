"""Decides how much of a request's calls the mask holds, with the prompt left as it is.

One wrapper admits a request, before any parser has changed it. Another stands around the building of its tag.
"""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from types import ModuleType
from typing import Any

from . import asking, held_note, lock, patching
from .asking import MaskLevels
from .deployment import deployment
from .patching import Method
from .policy import Policy
from .policy_reader import BadPolicy
from .protocol import LEVEL_KEY
from .tool_levels import NO_TAG, ToolLevels, named_functions

UNGUARDED_ROUTE = (
    "This server guards its tool calls, and cannot guard this request. "
    "Send it to /v1/chat/completions, /v1/responses or /v1/messages."
)


def install() -> None:
    patching.when_imported("vllm.parser.abstract_parser", "level", _patch)
    patching.when_imported("vllm.parser.parser_manager", "policy", _patch_manager)


def _patch_manager(module: ModuleType) -> None:
    """Some parsers rewrite a request before the tag's step, and some never take it. All are made here."""

    def wrapper_for(original: Method) -> Method:
        def get_parser(*args: Any, **kwargs: Any) -> Any:
            parser_class = original(*args, **kwargs)
            if parser_class is not None:
                patching.wrap("parser", parser_class, "adjust_request", _admitting)
            return parser_class

        return get_parser

    patching.wrap("policy", module.ParserManager, "get_parser", wrapper_for)


def _admitting(original: Method) -> Method:
    def adjust_request(parser: Any, request: Any) -> Any:
        if held_note.is_on(request):  # a later round of a Responses tool loop: its grammar is ours, and is ready
            return request
        free_tools = None
        try:
            policy = _policy_for(request)
            refusal = _refusal(policy, parser, request) if _may_call(request) else None
            if policy and "guarded" in policy.levels:
                free_tools = _tool_levels().without_guarded_schemas(policy, parser, request)
        except BadPolicy as error:
            refusal = str(error)
        except Exception as error:
            patching.report("policy", error)
            refusal = _misfit("policy") if _is_held(request) else None
        if refusal:
            raise _client_error(refusal)
        own_grammars = _grammars(request)
        with _offering(request, free_tools):
            adjusted = original(parser, request)
        with suppress(Exception):  # the counts then say that the level is unknown
            asking.note_mask(_mask_levels(parser, adjusted, own_grammars))
        if deployment.locked and not held_note.is_on(adjusted):
            held_note.put(adjusted, None)
        return adjusted

    return adjust_request


def _grammars(request: Any) -> tuple[Any, Any]:
    """The two places in which a parser may put a grammar. Only a Responses request has the second."""
    return getattr(request, "structured_outputs", None), getattr(request, "text", None)


def _mask_levels(parser: Any, adjusted: Any, own_grammars: tuple[Any, Any]) -> MaskLevels:
    """The levels of the grammar that a request was seen to get, whatever the flags and the policy asked for."""
    if held := held_note.levels_on(adjusted):
        return MaskLevels("envelope", held)
    constraint, text_format = _grammars(adjusted)
    own_constraint, own_text_format = own_grammars
    if constraint is None or constraint is own_constraint:
        has_new_format = text_format is not own_text_format and getattr(text_format, "format", None) is not None
        return MaskLevels("strict" if has_new_format else "loose")
    if constraint.json is not None:  # a parser with no structural tag holds a forced call to its whole schema
        return MaskLevels("strict")
    if constraint.structural_tag is not None and getattr(parser.tool_strict_level, "name", None) == "PARAMETER":
        return MaskLevels("strict")
    marked = [name for name, each in named_functions(adjusted.tools).items() if getattr(each, "strict", None)]
    return MaskLevels("envelope", dict.fromkeys(marked, "strict"))


def _refusal(policy: Policy | None, parser: Any, request: Any) -> str | None:
    """Why a request may not or cannot have what it asks for. Nothing runs in its place."""
    if deployment.locked and (refusal := lock.refusal(request)):
        return refusal
    guarding = asking.guarding_policy(_asked(request), asking.server_policy())
    guarded = [guarding.level_for(name) == "guarded" for name in named_functions(request.tools)]
    if any(guarded) and not asking.is_safe():
        return UNGUARDED_ROUTE
    needs_mask = not (guarded and all(guarded))
    if deployment.locked and needs_mask and _tool_levels().is_freed_by_other_tools(parser, request):
        return f"{lock.LOCKED}, as a tool that is no plain function would with this model. Send only functions."
    if policy is None or policy.levels == {"guarded"} or not asking.has_own_policy(_asked(request)):
        return None
    obstacle = _tool_levels().typed_obstacle(parser, request)
    if obstacle and "typed" in policy.levels:
        return f"The typed level cannot be applied, because {obstacle}."
    return f"The policy cannot be applied, because {obstacle}." if obstacle == NO_TAG else None


@contextmanager
def _offering(request: Any, tools: list[Any] | None) -> Iterator[None]:
    """Shows a parser other tools than the request has, unless they are None."""
    offered = request.tools
    if tools is not None:
        request.tools = tools
    try:
        yield
    finally:
        if tools is not None:
            request.tools = offered


def _patch(module: ModuleType) -> None:
    vllm_levels = {"function": module.ToolStrictLevel.FUNCTION, "parameter": module.ToolStrictLevel.PARAMETER}
    _ = module.DelegatingParser.tool_strict_level  # without it, setting a level would silently do nothing
    # Each is needed only once a request comes, which is too late to refuse to start.
    _ = (
        module.DelegatingParser.tool_parser,
        module.ToolParser.structural_tag_model,
        module.ToolParser.get_structural_tag,
    )
    _tool_levels()
    _client_error("")

    def wrapper_for(original: Method) -> Method:
        def apply_structural_tag(parser: Any, *args: Any, **kwargs: Any) -> Any:
            def build_tag() -> Any:
                return original(parser, *args, **kwargs)

            try:
                request = args[0] if args else kwargs["request"]
                level = _asked(request).get(LEVEL_KEY)
                if level == "off":
                    return request
                if isinstance(level, str) and level in vllm_levels:
                    parser.tool_strict_level = vllm_levels[level]  # each request has its own parser
                policy = _policy_for(request)
                is_held = (policy is not None or deployment.locked) and _may_call(request)
            except Exception as error:
                patching.report("level", error)
                if deployment.locked or not asking.server_policy().is_empty:
                    raise _client_error(_misfit("level")) from error
                is_held = False
            if not is_held:
                return build_tag()
            with _choice_that_gets_a_tag(request):
                return _apply(policy, parser, request, build_tag) if policy else build_tag()

        return apply_structural_tag

    patching.wrap("level", module.DelegatingParser, "_apply_structural_tag", wrapper_for)


def _asked(request: Any) -> dict[str, Any]:
    return getattr(request, "vllm_xargs", None) or {}


def _may_call(request: Any) -> bool:
    return bool(request.tools) and request.tool_choice != "none"


def _is_held(request: Any) -> bool:
    """Whether a policy or the lock has a say in a request, so that it must fail if the probe does."""
    return deployment.locked or asking.has_own_policy(_asked(request)) or not asking.server_policy().is_empty


def _policy_for(request: Any) -> Policy | None:
    """The policy that holds for a request, or None to leave it to vLLM's levels. Raises BadPolicy."""
    if not _may_call(request):
        return None
    policy = asking.masking_policy(_asked(request), asking.server_policy())
    return None if policy.is_empty else policy


@lru_cache(maxsize=1)
def _tool_levels() -> ToolLevels:
    return ToolLevels(importlib.import_module("vllm.tool_parsers.structural_tag_registry"))


@contextmanager
def _choice_that_gets_a_tag(request: Any) -> Iterator[None]:
    """vLLM builds no tag for a tool_choice such as `allowed_tools`, though the model may call. It gets `auto`'s."""
    choice = request.tool_choice
    if not lock.forces_a_call(request):
        request.tool_choice = "auto"
    try:
        yield
    finally:
        request.tool_choice = choice


def _apply(policy: Policy, parser: Any, request: Any, build_tag: Callable[[], Any]) -> Any:
    """Applies a policy. If the probe does not fit this vLLM, the request is refused with that reason."""
    fields = dict(request.__dict__)
    own_level = parser.tool_strict_level
    try:
        adjusted, held = _tool_levels().apply(policy, parser, request, build_tag)
    except Exception as error:
        request.__dict__.update(fields)
        parser.tool_strict_level = own_level
        build_tag()  # if the fault is the request's, vLLM refuses it here in its own words
        patching.report("policy", error)
        raise _client_error(_misfit("policy")) from error
    if held:
        held_note.put(adjusted, held)
        if not asking.has_own_policy(_asked(request)):  # the status speaks of the server's policy alone
            for tool, reason in held.fallbacks.items():
                deployment.note_fallback(tool, reason)
    return adjusted


def _misfit(hook: str) -> str:
    return f"The levels cannot be applied, because {patching.faults[hook]}."


def _client_error(message: str) -> Exception:
    """The error that vLLM answers with status 400."""
    error: Exception = importlib.import_module("vllm.exceptions").VLLMValidationError(message)
    return error
