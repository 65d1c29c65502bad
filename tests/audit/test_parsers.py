"""The audit for a tool parser, on the known rules."""

import json
from pathlib import Path

import pytest

from strictui.audit.auditor import audit, audit_tool, fix_tool
from strictui.audit.findings import MatchResult
from strictui.audit.formats import JSON, format_of, what_is_tested
from strictui.audit.known_rules import KnownRules
from strictui.engine import parsers
from strictui.model.tools import Tool
from tests.audit import xml_cases
from tests.audit.cases import TEXT
from tests.audit.xml_cases import CLOSED, FAULTS, INTEGER, NOT_EMPTY, OPEN, XML_PARSERS, serious
from tests.helpers import obj, read_tools

RULES = KnownRules()
each_xml_parser = pytest.mark.parametrize("parser", XML_PARSERS)


@each_xml_parser
@pytest.mark.parametrize("name", OPEN)
def test_an_open_string_frees_an_integer_and_its_fix_closes_it(name, parser):
    xml_cases.check_open(OPEN[name], RULES, parser)


@each_xml_parser
@pytest.mark.parametrize("name", CLOSED)
def test_a_string_that_ends_at_its_tag_has_no_finding(name, parser):
    assert serious(CLOSED[name], RULES, parser) == []


@each_xml_parser
@pytest.mark.parametrize(("schema", "expected", "words"), FAULTS)
def test_each_fault_is_found_in_xml(schema, expected, words, parser):
    xml_cases.check_fault(schema, expected, words, RULES, parser)


@each_xml_parser
def test_xml_blocks_no_quote_and_lets_an_empty_string_through(parser):
    xml_cases.check_quotes_and_empty_string(RULES, parser)


def test_qwens_xml_lets_blanks_into_an_enum():
    xml_cases.check_blanks_around_a_choice(RULES)


@pytest.mark.parametrize("parser", [None, "hermes"])
def test_json_has_no_open_string(parser):
    found = serious(OPEN["required"], RULES, parser)
    assert [(each.code, each.example_text) for each in found] == [("overblocked", None)]


def test_the_audit_says_where_a_parser_orders_keys_in_another_way_than_it_tests():
    assert "any order" in what_is_tested("ergo") and "any order" not in what_is_tested("hermes")


def test_every_format_in_the_table_is_tested():
    tested = {format_of(parser).name for parser in [None, *XML_PARSERS]}
    assert tested == set(parsers.TAGGED.values()) - {None}


def test_a_fault_that_is_no_open_strings_doing_is_not_blamed_on_one():
    schema = obj(s=NOT_EMPTY, seats={"type": "array", "items": TEXT, "uniqueItems": True})
    blamed = {each.path: "closing tag" in each.message for each in serious(schema, RULES, "qwen3_coder")}
    assert blamed["/properties/seats/type"] and not blamed["/properties/seats/uniqueItems"]


def test_an_open_string_that_cannot_be_closed_is_reported_with_no_fix():
    schema = obj(s=NOT_EMPTY | {"if": {"const": "a"}, "then": {}}, n=INTEGER)
    (finding,) = [each for each in serious(schema, RULES, "glm47") if each.path == "/properties/n/type"]
    assert finding.fixes == ()


def test_fixing_an_open_string_also_fixes_the_key_order_that_it_hid():
    fixed, _ = fix_tool(Tool("t", None, obj("a", "b", s=NOT_EMPTY, a=TEXT, b=TEXT)), RULES, "glm47", every_fix=True)
    assert serious(fixed.schema, RULES, "glm47") == []


@pytest.mark.parametrize(
    ("parser", "code", "words"),
    [
        ("gemma4", "not_enforced", "no structural tag"),
        ("mistral", "untested", "code of its own"),
        ("kimi_k3", "untested", "code of its own"),
        ("qwen3_codr", "untested", "Did you mean qwen3_coder?"),
    ],
)
def test_a_parser_that_cannot_be_tested_is_never_clean(parser, code, words):
    sound = Tool("sound", None, CLOSED["plain"])
    (finding,) = audit_tool(sound, RULES, parser)
    assert (finding.code, finding.severity) == (code, "error") and words in finding.message
    broken = Tool("broken", None, obj(a={"type": "str"}))
    assert [each.code for each in audit([sound, broken], RULES, parser)] == ["invalid_schema", code]


def test_a_format_that_the_engine_lacks_is_blamed_on_no_tool():
    class OnlyJson(KnownRules):
        def match(self, schema, instances, call_format=JSON):
            return super().match(schema, instances) if call_format is JSON else MatchResult([], "unknown style")

    (finding,) = audit([Tool("t", None, OPEN["required"])], OnlyJson(), "deepseek_v41")
    assert (finding.tool, finding.code) == (None, "untested")


def test_a_tool_is_not_called_clean_when_a_later_question_times_out():
    class SlowOnParts(KnownRules):
        def match(self, schema, instances, call_format=JSON):
            if "p" in schema.get("properties", {}):
                return MatchResult([], "it took over 10 s", timed_out=True)
            return super().match(schema, instances, call_format)

    findings = audit_tool(Tool("t", None, OPEN["required"]), SlowOnParts(), "glm47")
    assert "it was not tested" in findings[0].message


@pytest.fixture
def tools(cli):
    Path("t.json").write_text(json.dumps([{"name": "t", "parameters": OPEN["required"]}]))
    return "t.json"


def test_the_command_says_that_it_tested_json(cli, tools):
    assert "Tested as JSON calls, since no tool parser is known" in cli("audit", tools).out
    report = cli("audit", tools, "--json").json
    assert (report["parser"], report["format"]) == (None, "json")


def test_the_command_follows_a_parser_or_a_profile(cli, tools):
    Path("p.yaml").write_text("model: org/model\nflags:\n  tool-call-parser: qwen3_coder\n")
    report = cli("audit", tools, "--parser", "qwen3_coder", "--json").json
    assert report == cli("audit", tools, "--profile", "p.yaml", "--json").json
    assert (report["parser"], report["format"]) == ("qwen3_coder", "qwen_xml")
    assert report["findings"][0]["path"] == "/properties/n/type"

    done = cli("audit", tools, "--parser", "qwen3_coder", "--fix", "--only", "unenforced", "-o", "new.json")
    assert done.status == 0 and "Qwen's XML" in done.out and r"<parameter=n>\na\n</parameter>" in done.out
    (fixed,) = read_tools(Path("new.json"))
    assert serious(fixed.schema, RULES, "qwen3_coder") == []
    assert not fixed.validator.is_valid({"s": "", "n": 1})


@pytest.mark.parametrize("parser", ["gemma4", "hy_v4"])
def test_the_command_fails_when_it_could_test_no_call(cli, tools, parser):
    done = cli("audit", tools, "--parser", parser)
    assert done.status == 1 and "no call tested" in done.out
    assert cli("audit", tools, "--parser", parser, "--json").json["format"] is None


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--parser", "qwen_coder"], "Did you mean qwen3_coder?"),
        (["--parser", ""], "hermes"),
        (["--parser", "hermes", "--profile", "granite-350m"], "Give one of them"),
        (["--profile", "bare.yaml"], "sets no tool-call-parser"),
        (["--profile", "granite-350"], "granite-350m"),
    ],
)
def test_the_command_refuses_a_parser_that_it_cannot_tell(cli, tools, options, words):
    Path("bare.yaml").write_text("model: org/model\n")
    done = cli("audit", tools, *options)
    assert done.status == 2 and words in done.err
