"""Gives each of a request's tools its own level, in the grammar alone.

At vLLM's level `function`, a tool that is marked strict is held to its schema, and any other to the envelope. So vLLM
builds its tag from copies of the tools with the marks that are wanted, and the prompt keeps the originals.
"""

import json
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .held_note import Held
from .policy import Policy, ToolLevel
from .typed_tag import marked, with_typed_schemas

NO_TAG = "this server's tool parser builds no structural tag"
OWN_RULES = "this server's tool parser makes its own rules from a schema"
OTHER_TOOLS = "this server's tool parser holds no arguments beside a built-in tool or a namespace"


class ToolLevels:
    """Applies policies with the help of vLLM's registry of structural tags."""

    def __init__(self, registry: ModuleType) -> None:
        self._tag_tools = registry.get_structural_tag_tools
        self._vllm_levels = registry.ToolStrictLevel
        self._obstacles: dict[type, str | None] = {}  # by the class of the tool parser

    def typed_obstacle(self, parser: Any, request: Any) -> str | None:
        """Why a request's tools cannot be held at the typed level, if they cannot."""
        if obstacle := self._parser_obstacle(parser, request):
            return obstacle
        return OTHER_TOOLS if self.is_freed_by_other_tools(parser, request) else None

    def is_freed_by_other_tools(self, parser: Any, request: Any) -> bool:
        """Whether a tool of another kind keeps the functions' schemas out of the tag, as it does with harmony."""
        tools = self._tools(parser, request)
        if all(map(_is_function, tools)) or not any(_is_function(tool) or tool.type == "namespace" for tool in tools):
            return False
        if not any(map(_is_function, tools)):
            return True  # the tag would have seen a namespace's functions if it held them
        choice = request.tool_choice if _is_function_choice(request.tool_choice) else "required"
        return self._trial(parser, request, tools, choice) == OWN_RULES

    def _parser_obstacle(self, parser: Any, request: Any) -> str | None:
        tool_parser = parser.tool_parser
        if tool_parser is None or not tool_parser.structural_tag_model:
            return NO_TAG
        kind = type(tool_parser)
        if kind not in self._obstacles:
            functions = [tool for tool in self._tools(parser, request) if _is_function(tool)]
            if not functions:
                return None
            self._obstacles[kind] = self._trial(parser, request, functions[:1], "required")
        return self._obstacles[kind]

    def _trial(self, parser: Any, request: Any, tools: list[Any], choice: Any) -> str | None:
        """Builds a tag in which each function has a sample schema, and says why that is not in it, if it is not."""
        sample = {"strict": True, "parameters": marked({"type": "object"}, "sample")}
        samples = [_with_fields(tool, sample) if _is_function(tool) else tool for tool in tools]
        trial = request.model_copy(update={"tools": samples, "tool_choice": choice})
        tag = parser.tool_parser.get_structural_tag(trial, reasoning=False, strict_level=self._vllm_levels.FUNCTION)
        if tag is None:
            return NO_TAG
        return None if with_typed_schemas(json.dumps(tag.model_dump())).typed else OWN_RULES

    def apply(self, policy: Policy, parser: Any, request: Any, build_tag: Callable[[], Any]) -> tuple[Any, Held | None]:
        """Calls `build_tag`, which is vLLM's own step, so that the request gets the policy's levels.

        It gives what that step gave, and the levels, unless the policy had no part in the grammar.
        """
        tools = self._tools(parser, request)
        wanted = {}
        for function in (_function(tool) for tool in tools if _is_function(tool)):
            wanted[function.name] = policy.level_for(function.name, marked_strict=function.strict is True)
        if not any(wanted.values()):
            return build_tag(), None
        own_level: ToolLevel = "strict" if parser.tool_strict_level == self._vllm_levels.PARAMETER else "envelope"
        levels = {name: level or own_level for name, level in wanted.items()}
        masks: dict[str, ToolLevel] = {name: "typed" if level == "guarded" else level for name, level in levels.items()}
        fallbacks = {}
        if obstacle := self.typed_obstacle(parser, request):
            lost = ("typed", "strict") if obstacle == OTHER_TOOLS else ("typed",)
            fallbacks = {name: obstacle for name, mask in masks.items() if mask in lost}
            masks |= dict.fromkeys(fallbacks, "envelope")

        offered = request.tools
        own_constraint = request.structured_outputs
        parser.tool_strict_level = self._vllm_levels.FUNCTION  # each request has its own parser
        request.tools = [_at_level(tool, masks) for tool in tools]
        try:
            adjusted = build_tag()
        finally:
            request.tools = offered  # harmony renders its prompt after this
        constraint = adjusted.structured_outputs
        if constraint is own_constraint:  # vLLM built no tag
            return adjusted, None
        if "typed" in masks.values():
            tag = with_typed_schemas(constraint.structural_tag)
            constraint.structural_tag = tag.text
            fallbacks |= tag.fallbacks
        # A guarded tool loses nothing with its mask, since its calls are checked all the same.
        fallbacks = {name: reason for name, reason in fallbacks.items() if levels[name] != "guarded"}
        return adjusted, Held(levels | dict.fromkeys(fallbacks, "envelope"), fallbacks)

    def without_guarded_schemas(self, policy: Policy, parser: Any, request: Any) -> list[Any] | None:
        """The tools to show a parser that has no structural tag, or None for one that has.

        Such a parser may make a grammar of its own, as most do for a required call. It must not bend a guarded value.
        """
        if self._parser_obstacle(parser, request) != NO_TAG:
            return None
        return [_without_schema(tool, policy) for tool in request.tools]

    def _tools(self, parser: Any, request: Any) -> list[Any]:
        """The tools as a tag sees them. Most see only functions, and a namespace's by their whole names."""
        model = parser.tool_parser.structural_tag_model if parser.tool_parser else None
        return list(self._tag_tools(model, request.tools, "auto")) if model else []


def named_functions(tools: list[Any]) -> dict[str, Any]:
    """A request's functions, by the names under which the model sees them."""
    by_name: dict[str, Any] = {}
    for tool in tools:
        if tool.type == "namespace":
            by_name |= {f"{tool.name}__{member.name}": member for member in tool.tools}
        elif _is_function(tool):
            by_name[_function(tool).name] = _function(tool)
    return by_name


def _without_schema(tool: Any, policy: Policy, prefix: str = "") -> Any:
    if tool.type == "namespace":
        members = [_without_schema(member, policy, f"{tool.name}__") for member in tool.tools]
        return tool.model_copy(update={"tools": members})
    if _is_function(tool) and policy.level_for(prefix + _function(tool).name) == "guarded":
        return _with_fields(tool, {"strict": False, "parameters": {"type": "object", "additionalProperties": True}})
    return tool


def _function(tool: Any) -> Any:
    """What has a tool's name, schema and mark. Chat keeps them under `function`, and Responses on the tool itself."""
    return tool.__dict__.get("function", tool)


def _is_function(tool: Any) -> bool:
    return bool(tool.type == "function")


def _is_function_choice(choice: Any) -> bool:
    return getattr(choice, "type", None) == "function"


def _with_fields(tool: Any, fields: dict[str, Any]) -> Any:
    function = _function(tool)
    changed = function.model_copy(update=fields)
    return changed if function is tool else tool.model_copy(update={"function": changed})


def _at_level(tool: Any, levels: dict[str, ToolLevel]) -> Any:
    if not _is_function(tool):
        return tool
    function = _function(tool)
    level = levels[function.name]
    if level == "typed":
        return _with_fields(tool, {"strict": True, "parameters": marked(function.parameters, function.name)})
    if level == "strict":
        return _with_fields(tool, {"strict": True})
    return _with_fields(tool, {"strict": False, "parameters": None})  # given a schema, GLM's tag holds its enums
