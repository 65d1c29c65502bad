"""What any grammar must give. The quick tests ask the known rules, and the engine tests ask xgrammar."""

import json

from strictui.audit.auditor import audit_tool, fix_tool
from strictui.model.tools import Tool
from tests.helpers import DATA, obj

TEXT = {"type": "string"}
GAPS = [json.loads(line) for line in (DATA / "schema-gaps.jsonl").read_text().splitlines()]
DRAFT_4 = {"$schema": "http://json-schema.org/draft-04/schema#"}
FREE = {"type": "object"}
PRICE = {"type": "number", "multipleOf": 0.01, "minimum": 0.01}
ORDINARY = obj(
    a={"type": "array", "items": obj(n={"type": "integer", "minimum": 1, "maximum": 9}), "minItems": 1, "maxItems": 3}
)
# A schema; the code and path of each finding; and a part of the first one's fix.
FAULTS = [
    (obj(a=TEXT | {"nullable": True}), [("overblocked", "/properties/a/nullable")], '["string", "null"]'),
    (
        obj(a={"type": "number", "minimum": 0, "exclusiveMinimum": True}) | DRAFT_4,
        [("uncompilable", "/properties/a/exclusiveMinimum")],
        '"exclusiveMinimum": 0',
    ),
    (
        obj(a={"$ref": "#/definitions/Pot"}) | {"$defs": {"Pot": TEXT}},
        [("invalid_schema", "/properties/a/$ref")],
        "#/$defs/Pot",
    ),
    ({"type": "object", "required": ["owner"]}, [("overblocked", ""), ("unenforced", "/required")], "owner"),
    (
        obj(a={"type": "integer", "maximum": 2**64 - 1}),
        [("uncompilable", "/properties/a/maximum")],
        "out of the grammar",
    ),
    (
        obj(a=TEXT | {"maxLength": 4096}),
        [("overblocked", "/properties/a/maxLength"), ("slow", "/properties/a/maxLength")],
        "out of the grammar",
    ),
    (obj(a={"type": "array", "enum": ["x"]}), [("unsatisfiable", "/properties/a/enum")], None),
    (obj(a={"$ref": "#"}), [("unsatisfiable", "")], None),
    (obj("a", a=TEXT, b=TEXT), [("overblocked", "/properties")], "require every key"),
    (obj("crates", crates={"type": "array", "items": {"$ref": "#"}}), [], None),
    (obj(a=TEXT | {"pattern": r"^ORD-\d{6}$"}), [], None),
    (obj(a={"enum": ["x", "y"]}), [], None),
    (ORDINARY, [], None),
    (
        obj(a={"type": "number", "minimum": -90, "maximum": 90}),
        [("overblocked", "/properties/a")],
        "out of the grammar",
    ),
    (obj(a={"type": "number", "minimum": 0, "maximum": 1}), [("overblocked", "/properties/a")], "out of the grammar"),
    (obj(a={"type": "number", "minimum": 0}, b={"type": "number"}), [], None),
    (obj(a=FREE | {"properties": {}}), [("overblocked", "/properties/a")], '"additionalProperties": true'),
    (
        obj(a={"$ref": "#/$defs/Bag"}) | {"$defs": {"Bag": FREE}},
        [("overblocked", "/$defs/Bag")],
        "additionalProperties",
    ),
    (obj(a={"type": "array", "items": FREE | {"x-kind": "bag"}}), [("overblocked", "/properties/a/items")], "true"),
    (obj(a=FREE, b=FREE | {"description": "Anything."}, c={"type": "array"}), [], None),
    (obj(a=FREE | {"additionalProperties": False}), [], None),
    (obj(a=FREE | {"additionalProperties": TEXT, "minProperties": 3}), [], None),
    (
        obj(a={"type": "array", "maxItems": 3}, b=FREE | {"properties": {}}),
        [("overblocked", "/properties/a"), ("overblocked", "/properties/b")],
        '"items": {}',
    ),
    (
        obj(a=FREE | {"patternProperties": {"^x-": TEXT}, "additionalProperties": False}),
        [("overblocked", "/properties/a/patternProperties")],
        None,
    ),
    (obj(a=FREE | {"patternProperties": {"^x-[a-z_]+$": TEXT}, "additionalProperties": False}), [], None),
    (
        obj(a={"$ref": "#/$defs/Car", "properties": {"track": {}}}) | {"$defs": {"Car": obj(plate=TEXT)}},
        [("overblocked", "/properties/a")],
        None,
    ),
    (obj(a=TEXT | {"format": "uri-reference"}), [("overblocked", "/properties/a/format")], "out of the grammar"),
    *(
        (obj(a=PRICE | {"maximum": maximum}), [("unenforced", "/properties/a/multipleOf")], None)
        for maximum in (1e15, 2**53 - 1, 1e21, 1.7976931348623157e308)
    ),
    (
        obj(a={"type": "integer", "multipleOf": 5, "minimum": 0, "maximum": 10**15}),
        [("unenforced", "/properties/a/multipleOf")],
        None,
    ),
    (obj(a={"type": "integer", "multipleOf": 5, "minimum": 0, "maximum": 100}), [], None),
    (
        obj(
            a={"type": "array", "enum": ["x"]},
            b={"type": "integer", "maximum": 2**64},
            c=PRICE,
            d=TEXT | {"pattern": "urgent"},
        ),
        [
            ("unsatisfiable", "/properties/a/enum"),
            ("uncompilable", "/properties/b/maximum"),
            ("unenforced", "/properties/c/multipleOf"),
            ("overblocked", "/properties/d/pattern"),
        ],
        None,
    ),
    (obj(a=TEXT | {"not": TEXT}), [("untested", ""), ("unenforced", "/properties/a/not")], None),
]


def check_gap(gap, grammar):
    tool = Tool("tool", None, gap["schema"])
    findings = [each for each in audit_tool(tool, grammar) if each.code != "forces_invention"]
    assert gap["gap"] in {each.code for each in findings} if gap["gap"] else findings == []
    for finding in findings:
        (accepted,) = grammar.match(tool.schema, [finding.example]).accepted
        assert (tool.validator.is_valid(finding.example), accepted) == {
            "unenforced": (False, True),
            "overblocked": (True, False),
        }[finding.code]


def check_fault(schema, expected, fix_text, grammar):
    def serious(tool):
        return [each for each in audit_tool(tool, grammar) if each.severity != "note"]

    findings = serious(tool := Tool("tool", None, schema))
    assert [(each.code, each.path) for each in findings] == expected
    if fix_text:
        assert fix_text in findings[0].fix_summary
        assert serious(fix_tool(tool, grammar, every_fix=True)[0]) == []
