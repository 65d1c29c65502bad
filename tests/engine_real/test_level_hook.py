"""Levels, policies and the lock, on each of vLLM's own parsers, for chat and for Responses. No server runs."""

import json

import pytest

from strictui.engine import parsers
from tests.engine_real.hooked import Attempt, at_level, chat, function, responses, written
from tests.helpers import obj

SCHEMA = obj(amount={"type": "integer", "maximum": 500}, unit={"enum": ["kg", "g"]}) | {"additionalProperties": False}
VALID = {"amount": 5, "unit": "kg"}
OUT_OF_BOUNDS = {"amount": 750, "unit": "stone"}
MISTYPED = {"amount": "many", "unit": "kg"}
LEVEL_BY_ACCEPTED = {(True, False, False): "strict", (True, True, False): "typed", (True, True, True): "envelope"}
LEVELS = {"refund_order": "typed", "lookup_order": "strict", "browser_open": "envelope"}
TOOLS = [function(name, SCHEMA) for name in LEVELS]
POLICY = 'default: typed\ntools: {lookup_order: strict, "browser_*": envelope}'
SEARCH = {"type": "web_search_preview"}
NAMESPACE = {"type": "namespace", "name": "shop", "description": "A shop.", "tools": TOOLS[:2]}
SOME = ("hermes", "qwen3_coder", "glm47", "openai")
each_api = pytest.mark.parametrize("api", [chat, responses])
some_parsers = pytest.mark.parametrize("parser", SOME)


@pytest.fixture
def able(hooked):
    """The engine's parsers that give xgrammar a whole schema."""
    names = [name for name in hooked.parsers if parsers.TAGGED.get(name)]
    assert set(names) >= {*SOME, "llama3_json", "deepseek_v31", "deepseek_v32", "minimax_m2", "kimi_k2"}
    return names


def observed(hooked, parser, body, names=LEVELS, **server):
    """The outcome, and the level at which its grammar is seen to hold each tool."""
    attempts = [Attempt(name, written(parser, call)) for name in names for call in (VALID, OUT_OF_BOUNDS, MISTYPED)]
    outcome = hooked.send(parser, body, attempts, **server)
    assert outcome.refusal is None and outcome.request_kept, parser
    seen = [tuple(outcome.accepted[start : start + 3]) for start in range(0, len(attempts), 3)]
    return outcome, {name: LEVEL_BY_ACCEPTED.get(each, each) for name, each in zip(names, seen, strict=True)}


def named(api, name):
    return {"type": "function", "function": {"name": name}} if api is chat else {"type": "function", "name": name}


@each_api
@pytest.mark.parametrize("choice", ["auto", "required"])
def test_each_tool_gets_its_level_and_the_report_says_so(hooked, able, api, choice):
    for parser in able:
        outcome, levels = observed(hooked, parser, api(*TOOLS, tool_choice=choice), policy=POLICY)
        assert levels == LEVELS, parser
        assert outcome.held == {"levels": LEVELS, "fallbacks": {}}, parser


@each_api
def test_a_named_tool_gets_its_level(hooked, able, api):
    for parser in able:
        for name, level in LEVELS.items():
            body = api(*TOOLS, tool_choice=named(api, name))
            assert observed(hooked, parser, body, [name], policy=POLICY)[1] == {name: level}, parser


@each_api
def test_a_single_call_is_still_enforced(hooked, able, api):
    for parser in able:
        body = api(*TOOLS, parallel_tool_calls=False)
        assert observed(hooked, parser, body, policy=POLICY)[1] == LEVELS, parser
    twice = [Attempt("refund_order", written("hermes", VALID), times=2)]
    for parallel in (True, False):
        body = api(*TOOLS, parallel_tool_calls=parallel)
        assert hooked.send("hermes", body, twice, policy=POLICY).accepted == [parallel]


@each_api
@some_parsers
def test_a_clients_strict_mark_stays_unless_the_policy_names_the_tool(hooked, parser, api):
    body = api(*(tool | {"strict": True} for tool in TOOLS))
    assert observed(hooked, parser, body, policy=POLICY)[1] == LEVELS | {"refund_order": "strict"}
    body = api(*(tool | {"strict": False} for tool in TOOLS))
    assert observed(hooked, parser, body, policy=POLICY, flag="parameter")[1] == LEVELS


@pytest.mark.parametrize(("flag", "level"), [(None, "envelope"), ("function", "envelope"), ("parameter", "strict")])
def test_a_tool_that_the_policy_leaves_out_has_the_servers_level(hooked, flag, level):
    outcome, levels = observed(hooked, "hermes", chat(*TOOLS), policy="tools: {refund_order: typed}", flag=flag)
    assert levels == outcome.held["levels"] == dict.fromkeys(LEVELS, level) | {"refund_order": "typed"}


@each_api
@pytest.mark.parametrize("parser", ["hermes", "qwen3_coder", "openai"])  # GLM's own envelope holds more than a name
@pytest.mark.parametrize("server", [{"policy": POLICY}, {"flag": "function"}, {"flag": "parameter"}, {}])
def test_a_call_is_counted_at_the_level_that_its_grammar_holds(hooked, parser, api, server):
    outcome, levels = observed(hooked, parser, api(TOOLS[0] | {"strict": True}, *TOOLS[1:]), **server)
    assert outcome.counted == levels


@each_api
def test_a_call_with_no_mask_is_counted_as_loose_whatever_the_flag_says(hooked, api):
    def counted(parser, **fields):
        attempt = Attempt("refund_order", "{}")
        return hooked.send(parser, api(*TOOLS, **fields), [attempt], flag="parameter").counted["refund_order"]

    assert counted("hermes", **at_level("off")) == counted("granite4") == "loose"
    assert counted("granite4", tool_choice="required") == "strict"


def test_a_requests_level_comes_before_its_policy_and_that_before_the_servers(hooked):
    def levels(**asked):
        return set(observed(hooked, "hermes", chat(*TOOLS, vllm_xargs=asked), policy=POLICY)[1].values())

    assert levels(strictui_policy="default: envelope") == {"envelope"}
    assert levels(strictui_policy="default: envelope", strictui_level="typed") == {"typed"}
    assert levels(strictui_policy="broken", strictui_level="parameter") == {"strict"}
    assert hooked.send("hermes", chat(*TOOLS, **at_level("off")), policy=POLICY).tag is None
    assert "line 1" in hooked.send("hermes", chat(*TOOLS, vllm_xargs={"strictui_policy": "default: typo"})).refusal


def test_a_namespace_and_a_built_in_tool_leave_each_level_as_it_is(hooked, able):
    levels = {"shop__refund_order": "typed", "shop__lookup_order": "strict", "browser_open": "envelope"}
    policy = POLICY.replace("lookup_order", "shop__lookup_order")
    for parser in set(able) - {"openai"}:
        outcome, seen = observed(hooked, parser, responses(NAMESPACE, SEARCH, TOOLS[2]), levels, policy=policy)
        assert seen == outcome.held["levels"] == levels, parser


@pytest.mark.parametrize("other", [SEARCH, NAMESPACE])
def test_harmony_holds_no_arguments_beside_another_kind_of_tool_and_the_probe_says_so(hooked, other):
    outcome = hooked.send("openai", responses(*TOOLS, other), policy=POLICY)
    assert '"json_schema"' not in outcome.tag
    assert outcome.held["levels"] == dict.fromkeys(LEVELS, "envelope")
    assert list(outcome.held["fallbacks"]) == list(outcome.status["fallbacks"]) == ["refund_order", "lookup_order"]
    assert "built-in tool" in hooked.send("openai", responses(*TOOLS, other, **at_level("typed"))).refusal
    assert "lift its mask" in hooked.send("openai", responses(*TOOLS, other), policy=POLICY, locked=True).refusal
    body = responses(*TOOLS, other, tool_choice=named(responses, "refund_order"))
    assert observed(hooked, "openai", body, ["refund_order"], policy=POLICY)[1] == {"refund_order": "typed"}


@some_parsers
def test_a_list_of_allowed_tools_does_not_lift_the_mask(hooked, parser):
    choice = {"type": "allowed_tools", "mode": "auto", "tools": [{"type": "function", "name": "refund_order"}]}
    body = responses(*TOOLS, tool_choice=choice)
    assert observed(hooked, parser, body, policy=POLICY)[1] == LEVELS
    assert set(observed(hooked, parser, body, locked=True, flag="parameter")[1].values()) == {"strict"}


@pytest.mark.parametrize(
    "schema",
    [
        obj(amount={"$ref": "#/$defs/missing"}),
        obj(amount={"$ref": "other.json"}),
        obj(amount={"type": "int"}),
        obj(amount={"anyOf": 3}),
        obj(amount=[]),
        {"$ref": "#"},
        {"type": "string"},
        {"type": "object", "properties": ["amount"]},
    ],
)
@some_parsers
def test_a_schema_that_cannot_be_relaxed_falls_back_with_a_warning(hooked, parser, schema):
    body = chat(function("refund_order", schema), *TOOLS[1:])
    outcome, levels = observed(hooked, parser, body, policy=POLICY)
    assert levels == outcome.held["levels"] == LEVELS | {"refund_order": "envelope"}
    assert list(outcome.held["fallbacks"]) == ["refund_order"]
    assert outcome.status["fallbacks"] == outcome.held["fallbacks"]
    assert len(outcome.warnings) == 1 and "refund_order" in outcome.warnings[0]


def test_a_fallback_of_a_requests_own_level_is_not_laid_to_the_servers_policy(hooked):
    outcome = hooked.send("hermes", chat(function("odd", {"$ref": "#"}), **at_level("typed")), policy="default: strict")
    assert list(outcome.held["fallbacks"]) == ["odd"]
    assert outcome.status["fallbacks"] == {}


def test_a_parser_refuses_typed_where_the_table_of_parsers_says_that_it_cannot(hooked):
    known = [name for name in hooked.parsers if name in parsers.ALL]
    assert set(known) >= {"hy_v4", "kimi_k3", "mistral", "pythonic", "granite4"}
    for parser in known:
        typed = hooked.send(parser, chat(*TOOLS, **at_level("typed")))
        assert (typed.refusal is None) == (parsers.typed_obstacle(parser) is None), parser
        assert typed.refusal is None or "cannot be applied, because this server's tool parser" in typed.refusal
        strict = hooked.send(parser, chat(*TOOLS, vllm_xargs={"strictui_policy": "default: strict"}))
        assert (strict.refusal is None) == (parsers.policy_obstacle(parser) is None), parser


def test_a_servers_policy_never_fails_a_request_on_a_parser_that_cannot_type(hooked):
    for parser in filter(parsers.typed_obstacle, hooked.parsers):
        outcome = hooked.send(parser, chat(*TOOLS, tool_choice="required"), policy=POLICY)
        assert outcome.refusal is None, parser
        if parser in parsers.TAGGED:
            assert outcome.held["levels"] == LEVELS | {"refund_order": "envelope"}, parser
            assert "own rules" in outcome.held["fallbacks"]["refund_order"], parser
        else:
            assert outcome.held is None, parser


@each_api
@pytest.mark.parametrize("server", [{"policy": POLICY}, {"policy": POLICY, "locked": True}, {"locked": True}])
def test_a_second_round_changes_nothing(hooked, able, api, server):
    for parser in able:
        once, twice = (hooked.send(parser, api(*TOOLS), rounds=n, flag="parameter", **server) for n in (1, 2))
        assert once.tag and twice == once, parser


ANY_TEXT = {"type": "structural_tag", "format": {"type": "any_text"}}
LIFTS = [
    *map(at_level, ("off", "function", "typed")),
    {"vllm_xargs": {"strictui_policy": "default: envelope"}},
    {"vllm_xargs": {"strictui_level": "off", "strictui_held": "null"}},
    {"structured_outputs": {"regex": ".*"}},
    {"structured_outputs": {"grammar": "root ::= [^a]*"}},
    {"structured_outputs": {"choice": ["<tool_call>"]}},
    {"structured_outputs": {"structural_tag": json.dumps(ANY_TEXT)}},
]


@some_parsers
def test_a_locked_server_refuses_each_way_to_lift_its_mask(hooked, parser):
    bodies = [api(*TOOLS, **lift) for api in (chat, responses) for lift in LIFTS]
    bodies += [chat(*TOOLS, response_format=ANY_TEXT), chat(*TOOLS, use_beam_search=True)]
    for body in bodies:
        assert "lets no request lift its mask" in hooked.send(parser, body, policy=POLICY, locked=True).refusal
        assert hooked.send(parser, body, policy=POLICY).refusal is None


@some_parsers
def test_a_locked_server_leaves_ordinary_requests_alone(hooked, parser):
    answer = {"name": "answer", "schema": obj(text={"type": "string"})}
    for body in (
        chat(*TOOLS),
        chat(*TOOLS, tool_choice=None),
        chat(*TOOLS, response_format={"type": "json_schema", "json_schema": answer}),
        chat(*TOOLS, response_format={"type": "json_object"}),
        chat(*TOOLS, tool_choice="required", structured_outputs={"regex": ".*"}),  # vLLM drops this grammar
        responses(*TOOLS, text={"format": {"type": "json_schema", **answer}}),
    ):
        assert observed(hooked, parser, body, policy=POLICY, locked=True)[1] == LEVELS
    tighter = chat(*TOOLS, **at_level("parameter"))
    assert set(observed(hooked, parser, tighter, policy=POLICY, locked=True)[1].values()) == {"strict"}
    no_tools = {"model": "m", "messages": [], "structured_outputs": {"regex": "a+"}, **at_level("off")}
    assert hooked.send(parser, no_tools, policy=POLICY, locked=True).refusal is None


def test_a_request_that_vllm_refuses_is_no_fault_of_the_hook(hooked):
    body = responses(*TOOLS, text={"format": {"type": "json_object"}}, structured_outputs={"json_object": True})
    assert "Cannot specify both" in hooked.send("hermes", body, policy=POLICY, locked=True).refusal


@each_api
def test_a_client_cannot_forge_the_report(hooked, api):
    forged = {"strictui_held": json.dumps({"levels": {"browser_open": "strict"}, "fallbacks": {}})}
    assert hooked.send("hermes", api(*TOOLS, vllm_xargs=forged), policy=POLICY).held["levels"] == LEVELS
    assert hooked.send("hermes", api(*TOOLS, vllm_xargs=forged), flag="function").held is None
    past_the_hook = api(*TOOLS, vllm_xargs=forged, tool_choice="none", structured_outputs={"regex": "a+"})
    assert hooked.send("hermes", past_the_hook, policy=POLICY).held is None


def test_a_client_cannot_have_a_strict_tool_relaxed(hooked):
    tools = [function(name, SCHEMA | {"x-strictui-typed": name}) for name in LEVELS]
    assert observed(hooked, "hermes", chat(*tools), policy=POLICY)[1] == LEVELS


@each_api
def test_guarded_has_the_mask_of_typed_even_for_a_tool_that_is_marked_strict(hooked, able, api):
    for parser in able:
        body = api(*(tool | {"strict": True} for tool in TOOLS))
        outcome, levels = observed(hooked, parser, body, policy="default: guarded", locked=True, flag="parameter")
        assert levels == dict.fromkeys(LEVELS, "typed"), parser
        assert outcome.held == {"levels": dict.fromkeys(LEVELS, "guarded"), "fallbacks": {}}, parser


@each_api
@pytest.mark.parametrize("choice", ["auto", "required", "named"])
def test_no_parser_holds_a_guarded_value_to_its_rule(hooked, api, choice):
    tool = function("weigh", obj(unit={"type": "string", "enum": ["zqxvorp"]}), strict=True)
    body = api(tool, tool_choice=named(api, "weigh") if choice == "named" else choice)
    would_hold = []
    for parser in hooked.parsers:
        if (parser, api) == ("hy_v4", responses):  # vLLM cannot make this parser for that API's tools
            continue
        guarded = hooked.send(parser, body | at_level("guarded"), flag="parameter")
        plain = hooked.send(parser, body, flag="parameter")
        assert guarded.refusal in (None, plain.refusal), parser
        assert guarded.refusal or (guarded.request_kept == plain.request_kept and "zqxvorp" not in guarded.grammar), (
            parser
        )
        would_hold += [parser] * ("zqxvorp" in plain.grammar)
    assert "hermes" in would_hold and ("granite4" in would_hold or choice == "auto")


def test_a_guarded_tool_whose_schema_cannot_be_typed_stays_guarded(hooked):
    outcome = hooked.send("hermes", chat(function("odd", {"$ref": "#"})), policy="default: guarded")
    assert (outcome.held, outcome.warnings) == ({"levels": {"odd": "guarded"}, "fallbacks": {}}, [])


@pytest.mark.parametrize("parser", ["hermes", "granite4"])
def test_a_guarded_tool_is_refused_on_a_route_that_the_guard_does_not_watch(hooked, parser):
    def refusal(body, policy, **server):
        return hooked.send(parser, body, policy=policy, is_watched=False, **server).refusal

    assert "cannot guard this request" in refusal(chat(*TOOLS), "tools: {refund_order: guarded}")
    assert "cannot guard this request" in refusal(responses(NAMESPACE), "tools: {shop__refund_order: guarded}")
    assert "cannot guard this request" in refusal(
        chat(*TOOLS, **at_level("parameter")), "default: guarded", locked=True
    )
    assert refusal(chat(*TOOLS), "tools: {other: guarded}") is None
