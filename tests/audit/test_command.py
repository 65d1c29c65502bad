"""What `strictui audit` shows, and what `--fix` writes, on the known rules."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from strictui.audit.auditor import audit_tool, fix_tool
from strictui.audit.known_rules import KnownRules
from strictui.model.tools import Tool
from tests.audit.cases import FREE, PRICE, TEXT
from tests.helpers import obj, read_tools

RULES = KnownRules()
NUMBER = {"type": "number"}
READ_FILE = obj("head", "tail", path=TEXT, tail=NUMBER, head=NUMBER)
BAG = obj(bag=FREE | {"properties": {}})
FIXED_BAG = obj(bag=FREE | {"properties": {}, "additionalProperties": True})


def saved(name, document):
    Path(name).write_text(json.dumps(document))
    return name


def tool_file(**schemas):
    return saved("t.json", [{"name": name, "parameters": schema} for name, schema in schemas.items()])


def test_the_text_has_only_what_needs_action_with_the_worst_tool_first(cli):
    file = tool_file(
        sound=obj(a=TEXT, b=TEXT),
        mild=obj(a=PRICE),
        worse=obj(a=PRICE, b=PRICE),
        broken=obj(a={"type": "str"}),
    )
    out = cli("audit", file).out
    assert [line for line in out.splitlines() if line.isalpha()] == ["broken", "worse", "mild"]
    assert "forces_invention" not in out and "no key can be lost" not in out
    assert "1 error and 3 warnings" in out and "Not shown: 7 notes" in out
    assert out.count("typed: unknown") == 4

    with_notes = cli("audit", file, "--notes").out
    assert "forces_invention: a, b" in with_notes and "no key can be lost" in with_notes
    assert "Not shown" not in with_notes
    findings = cli("audit", file, "--json").json["findings"]
    assert len(findings) == 11 and {each["typed_cures"] for each in findings} == {None}


def test_a_tool_that_takes_nothing_gets_only_a_note():
    (finding,) = audit_tool(Tool("t", None, {"type": "object", "properties": {}}), RULES)
    assert (finding.code, finding.severity, finding.example) == ("overblocked", "note", {"extra": "a"})


def test_a_default_fix_asks_for_no_call_that_the_tool_would_reject(cli):
    file = tool_file(read_file=READ_FILE, pack=BAG)
    done = cli("audit", file, "--fix", "-o", "new.json")
    assert [tool.schema for tool in read_tools(Path("new.json"))] == [READ_FILE, FIXED_BAG]
    assert "read_file: require every key" in done.out.partition("Not applied")[2]


@pytest.mark.parametrize("request_for_it", [["--all-fixes"], ["--only", "overblocked"]])
def test_a_fix_that_needs_the_agent_to_change_comes_on_request_and_says_so(cli, request_for_it):
    command = ["audit", tool_file(read_file=READ_FILE), "--fix", "-o", "new.json", *request_for_it]
    assert "The agent must change" in cli(*command).out
    assert cli(*command, "--json").json["changes"][0]["needs_agent_change"] is True
    (fixed,) = read_tools(Path("new.json"))
    assert fixed.validator.is_valid({"path": "a", "tail": None, "head": None})


def test_only_forces_invention_still_makes_a_key_nullable(cli):
    cli("audit", tool_file(t=obj(a=TEXT)), "--fix", "--only", "forces_invention", "-o", "new.json")
    assert read_tools(Path("new.json"))[0].validator.is_valid({"a": None})


WITH_DEFAULTS = obj("a", "b", a=NUMBER | {"default": 1}, b=NUMBER | {"default": 2})


@pytest.mark.parametrize(
    ("schema", "is_fixed"),
    [
        (WITH_DEFAULTS, True),
        (WITH_DEFAULTS | {"maxProperties": 2}, False),
        (obj("a", a={"type": ["string", "null"]}, b=TEXT), False),
        (obj(a=TEXT | {"nullable": True}), False),
        (obj(a=NUMBER | {"maximum": 5}), False),
    ],
)
def test_which_fixes_are_applied_by_default(schema, is_fixed):
    tool = Tool("t", None, schema)
    assert bool(fix_tool(tool, RULES)[1]) == is_fixed
    assert fix_tool(tool, RULES, every_fix=True)[1]


def test_declaring_a_required_key_keeps_the_other_keys():
    schema = {"type": "object", "required": ["owner"], "properties": {"a": TEXT | {"default": "a"}}}
    fixed, _ = fix_tool(Tool("t", None, schema), RULES)
    assert fixed.schema["properties"] == schema["properties"] | {"owner": {}}


def responses_tools(schema):
    function = {"type": "function", "name": "pack", "parameters": schema, "strict": False, "defer_loading": True}
    return [
        {"type": "web_search", "search_context_size": "low"},
        {"type": "namespace", "name": "crm", "description": "Sales.", "tools": [function, function | {"name": "ship"}]},
        {"type": "custom", "name": "patch", "format": {"type": "text"}},
        function,
    ]


@pytest.mark.parametrize("wrapper", [None, {"name": "mine"}, {"model": "m", "input": "Hi"}])
def test_fixed_responses_tools_keep_their_namespaces_and_built_in_tools(cli, wrapper):
    document = wrapper | {"tools": responses_tools(BAG)} if wrapper else responses_tools(BAG)
    done = cli("audit", saved("t.json", document), "--fix", "-o", "new.json")
    assert "web_search" in done.err
    assert json.loads(Path("new.json").read_text())["tools"] == responses_tools(FIXED_BAG)
    assert "0 errors and 0 warnings" in cli("audit", "new.json").out


def test_a_recording_of_responses_requests_keeps_its_namespaces_too(cli):
    request = json.dumps({"model": "m", "input": "Hi", "tools": responses_tools(BAG)})
    Path("agent.jsonl").write_text(f"{request}\n{request}\n")
    cli("audit", "agent.jsonl", "--fix", "-o", "new.json")
    assert json.loads(Path("new.json").read_text())["tools"] == responses_tools(FIXED_BAG)


def test_another_sources_tools_join_the_fixed_responses_tools(cli):
    other = saved("other.json", [{"name": "more", "input_schema": BAG}])
    cli("audit", saved("t.json", responses_tools(BAG)), other, "--fix", "-o", "new.json")
    written = json.loads(Path("new.json").read_text())["tools"]
    assert written == [*responses_tools(FIXED_BAG), {"type": "function", "name": "more", "parameters": FIXED_BAG}]


@pytest.mark.parametrize("sound", [[{"name": "pack", "parameters": BAG}], responses_tools(BAG)])
def test_a_tool_that_cannot_be_read_is_an_error_and_is_written_back_as_it_was(cli, sound):
    faulty = [{"name": "odd", "parameters": "text"}, {"type": "function", "parameters": BAG}]
    done = cli("audit", saved("t.json", sound + faulty), "--fix", "-o", "new.json", "--json")
    assert done.status == 1
    assert [each["code"] for each in done.json["findings"] if each["severity"] == "error"] == ["invalid_schema"] * 2
    assert json.loads(Path("new.json").read_text())["tools"][len(sound) :] == faulty


@pytest.mark.parametrize("pattern", [r"^[\w-.]+$", r"^((?!--)[a-z0-9]+-?)+$"])
def test_an_awkward_pattern_is_audited(pattern):
    tool = Tool("t", None, obj(slug=TEXT | {"pattern": pattern, "maxLength": 60}))
    assert "/properties/slug/maxLength" in [each.path for each in audit_tool(tool, RULES) if each.code == "unenforced"]


def test_a_patterns_matches_are_the_same_in_every_process():
    code = "from strictui.audit.scalars import pattern_matches; print(pattern_matches('^[^@]+@[^a-z]$'))"
    printed = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(printed) == 1 and b"@" in printed.pop()


def test_a_latitudes_seventh_decimal_is_blocked(cli):
    schema = obj(latitude={"type": "number", "minimum": -90, "maximum": 90})
    Path("pin.json").write_text(json.dumps([{"name": "drop_pin", "parameters": schema}]))
    finding = cli("audit", "pin.json", "--json").json["findings"][0]
    assert (finding["code"], finding["example"]) == ("overblocked", {"latitude": 48.8583701})


def test_a_parser_that_takes_keys_in_any_order_gets_no_finding_about_order_and_is_not_called_clean(cli):
    Path("t.json").write_text(json.dumps([{"name": "t", "parameters": obj("a", a={"enum": [1]}, b={"enum": [2]})}]))
    for parser, code in (("hermes", "overblocked"), ("ergo", "untested")):
        findings = cli("audit", "t.json", "--parser", parser, "--json").json["findings"]
        assert [each["code"] for each in findings if each["severity"] != "note"] == [code]
