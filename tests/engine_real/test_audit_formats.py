"""The audit of each call format, on the real xgrammar and against vLLM's own tags and parsers. No server runs."""

import json
import subprocess
from pathlib import Path

import pytest

from strictui.audit.auditor import audit_tool
from strictui.audit.formats import XmlFormat, format_of
from strictui.audit.grammar import EngineGrammar
from strictui.engine import parsers
from strictui.engine.install.environments import inspect_python
from strictui.engine.install.installer import GPU_VERSION
from strictui.model.tools import Tool
from tests.audit import xml_cases
from tests.audit.cases import FREE, PRICE, TEXT
from tests.audit.xml_cases import CLOSED, FAULTS, INTEGER, NOT_EMPTY, OPEN, XML_PARSERS, serious
from tests.helpers import obj

each_xml_parser = pytest.mark.parametrize("parser", XML_PARSERS)
SCHEMA = obj("tags", id=TEXT, first=INTEGER, s=NOT_EMPTY, n=INTEGER, tags={"type": "array"})
VALID = {"id": "7", "first": 1, "s": 'a "b"\nc', "n": 1, "tags": ["x"]}
CALLS = [VALID, VALID | {"first": "banana"}, VALID | {"n": "banana"}, VALID | {"s": ""}, VALID | {"id": 7}]


@pytest.fixture(scope="module", params=["cpu_python", "rig_python"])
def engine(request):
    return inspect_python(request.getfixturevalue(request.param), "")


@pytest.fixture(scope="module")
def grammar(engine):
    started = EngineGrammar(engine)
    yield started
    started.close()


@pytest.fixture(scope="module")
def from_vllm(engine):
    """For each of the engine's parsers, what vllm_calls.py found."""
    texts = {}
    for name in parsers.TAGGED:
        call_format = format_of(name)
        if isinstance(call_format, XmlFormat):
            # Where the tag's own end has no line break before it, the template writes one after the last parameter.
            last = "" if call_format.padding else call_format.separator
            texts[name] = [call_format.write(call) + last for call in CALLS]
    script = Path(__file__).with_name("vllm_calls.py")
    question = json.dumps({"schema": SCHEMA, "texts": texts})
    done = subprocess.run([engine.python, "-P", script], input=question, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_table_of_parsers_is_vllms(engine, from_vllm):
    if engine.version == GPU_VERSION:
        assert sorted(from_vllm) == sorted(parsers.ALL)
    for name in parsers.ALL:
        if found := from_vllm.get(name):
            call_format = format_of(name)
            assert found["tagged"] == (name in parsers.TAGGED), name
            assert found["styles"] == ([call_format.style] if call_format else []), name
            if call_format:
                assert found["any_order"] == (name in parsers.ANY_KEY_ORDER), name


def test_vllms_tag_and_parser_do_with_each_call_what_the_audit_says(from_vllm, grammar):
    answered = {name: found["outcomes"] for name, found in from_vllm.items() if found and found["outcomes"]}
    assert answered.keys() >= set(XML_PARSERS)
    for name, outcomes in answered.items():
        call_format = format_of(name)
        ours = grammar.match(SCHEMA, CALLS, call_format)
        assert ours.passed[:3] == [True, False, True], name
        assert [each["passed"] for each in outcomes] == ours.passed, name
        assert [each["accepted"] for each in outcomes] == ours.accepted, name
        for call, outcome in zip(CALLS, outcomes, strict=True):
            assert call_format.write(call) + call_format.end in outcome["text"], name
            assert outcome["read"] == [call_format.as_read(SCHEMA, call)], name


def test_the_command_proves_that_an_integer_after_a_min_length_string_is_free(cli, engine, monkeypatch):
    monkeypatch.setenv("STRICTUI_ENGINE", engine.python)
    Path("t.json").write_text(json.dumps([{"name": "t", "parameters": OPEN["required"]}]))
    report = cli("audit", "t.json", "--parser", "qwen3_coder", "--json").json
    assert report["basis"] == f"xgrammar {engine.xgrammar}"
    first = report["findings"][0]
    assert (first["code"], first["path"], first["example"]) == (
        "unenforced",
        "/properties/n/type",
        {"s": "a", "n": "a"},
    )


@each_xml_parser
@pytest.mark.parametrize("name", OPEN)
def test_an_open_string_frees_an_integer_and_its_fix_closes_it(name, parser, grammar):
    xml_cases.check_open(OPEN[name], grammar, parser)


@each_xml_parser
@pytest.mark.parametrize("name", CLOSED)
def test_a_string_that_ends_at_its_tag_has_no_finding(name, parser, grammar):
    assert serious(CLOSED[name], grammar, parser) == []


@each_xml_parser
@pytest.mark.parametrize(("schema", "expected", "words"), FAULTS)
def test_each_fault_is_found_in_xml(schema, expected, words, parser, grammar):
    xml_cases.check_fault(schema, expected, words, grammar, parser)


@each_xml_parser
def test_xml_blocks_no_quote_and_lets_an_empty_string_through(parser, grammar):
    xml_cases.check_quotes_and_empty_string(grammar, parser)


def test_qwens_xml_lets_blanks_into_an_enum(grammar):
    xml_cases.check_blanks_around_a_choice(grammar)


@pytest.mark.parametrize(
    ("schema", "parser", "path", "cures"),
    [
        (obj("a", a=TEXT, b=TEXT), None, "/properties", True),
        (obj(a=FREE | {"properties": {}}), None, "/properties/a", True),
        (obj(a=PRICE), None, "/properties/a/multipleOf", False),
        (obj(a=INTEGER | {"maximum": 2**64}), None, "/properties/a/maximum", True),
        (obj(a=TEXT | {"maxLength": 80}), None, "/properties/a/maxLength", True),
        (obj(a={"type": "array", "enum": ["x"]}), None, "/properties/a/enum", None),
        # The same code gets either answer, so it cannot come from the code's name.
        (OPEN["required"], "qwen3_coder", "/properties/n/type", True),
        (OPEN["required"], "qwen3_coder", "/properties/s/minLength", False),
        (obj(a=TEXT | {"nullable": True}), None, "/properties/a/nullable", True),
        (obj(a=TEXT | {"nullable": True}), "glm47", "/properties/a/nullable", False),
    ],
)
def test_the_typed_grammar_says_whether_it_cures_a_finding(schema, parser, path, cures, grammar):
    findings = audit_tool(Tool("t", None, schema), grammar, parser)
    assert {each.typed_cures for each in findings if each.path == path and each.code != "forces_invention"} == {cures}
