"""The hint that the tool parser may not suit the model, and which parser it offers."""

import pytest

from strictui.checks.reply import markup
from strictui.engine import parsers
from tests.fakes.server import Reply
from tests.fakes.suite_taker import encoded, in_text, taker

GRANITE = "ibm-granite/granite-4.0-350m"
QWEN_XML = "<tool_call>\n<function={name}>\n<parameter=x>1</parameter></function></tool_call>"


@pytest.fixture
def bench(cli, server):
    def run(model, script, *options):
        server.models, server.script = [model], script
        return cli("bench", "builtin:sample", "--url", server.url, "--lanes", "loose,as_is", *options)

    return run


def test_granite_is_offered_its_own_parser_with_the_trade_off_in_every_form_of_the_report(bench, cli):
    printed = " ".join(bench(GRANITE, taker(loose=encoded), "--name", "a").out.split())
    hint = cli("runs", "show", "a", "--json").json["parser_hint"]
    assert (hint["parser"], hint["needs_guard"]) == ("granite4", True)
    assert "about 27 right and 0 silently wrong, against 27 and 0 now" in hint["message"]
    assert "strict does nothing with it" in hint["message"]
    assert hint["message"] in printed and "--set tool-call-parser=granite4 --level guarded" in printed
    assert "may not suit this model" in cli("runs", "export", "a", "--format", "md").out


def test_a_parser_whose_calls_would_be_worse_is_not_offered(bench):
    def encoded_and_one_too_few(calls):
        return encoded(calls[:1])

    hint = bench(GRANITE, taker(loose=encoded_and_one_too_few), "--json").json["parser_hint"]
    assert hint["parser"] is None
    assert "not advised: it would give about 24 right and 3 silently wrong, against 27 and 0 now" in hint["message"]


@pytest.mark.parametrize(
    ("model", "loose", "offered", "needs_guard"),
    [
        ("Qwen/Qwen3-Coder-30B", in_text(QWEN_XML), "qwen3_xml", False),
        ("unheard-of", in_text(QWEN_XML), "qwen3_coder", False),
        ("unheard-of", in_text("<|tool_call>call:{name}{}<tool_call|>"), "gemma4", True),
        ("Llama-3.1-8B", in_text('{"name": "{name}", "parameters": {}}'), "llama3_json", False),
        ("unheard-of", in_text('{"name": "{name}", "parameters": {}}'), None, False),
        ("Llama-3.1-8B", in_text('<tool_call>{"name": "{name}", broken'), None, False),
        ("Qwen/Qwen3-8B", encoded, None, False),
        ("granite-4.2-8b", encoded, None, False),
    ],
)
def test_only_a_parser_that_is_known_to_suit_is_offered(bench, model, loose, offered, needs_guard):
    hint = bench(model, taker(loose=loose), "--json").json["parser_hint"]
    assert (hint["parser"], hint["needs_guard"]) == (offered, needs_guard)
    assert hint["message"].startswith("The hermes parser may not suit this model: of 19 invalid loose turns, 19 ")
    assert offered or hint["message"].count(". ") == 0


def test_there_is_no_hint_where_most_faults_are_of_another_kind(bench):
    def mostly_unknown_tools(calls):
        return encoded(calls) if len(calls) > 1 else Reply([("nonesuch", {})])

    assert "parser_hint" not in bench(GRANITE, taker(loose=mostly_unknown_tools), "--json").json
    assert "parser_hint" not in bench(GRANITE, taker(), "--json").json


def test_each_parser_that_a_markup_names_is_one_of_vllms():
    assert {name for readers in markup._READERS.values() for name in readers} <= set(parsers.ALL)
