"""Which calls the guard respells, declines and asks for again."""

import json

import pytest

from strictui.probe.guard import records
from tests.fakes.server import Reply
from tests.helpers import obj
from tests.probe.guard.guarding import CLOSED, DOSE, PATHS, request, rule_on, through_guard

TEXT = {"type": "string"}
WHOLE = {"type": "integer"}
PHONE = {"type": "string", "pattern": r"^\+[1-9]\d{7,14}$"}
STATUS = {"enum": ["pending", "in_progress", "completed"]}


def matching(pattern):
    return TEXT | {"pattern": pattern}


@pytest.mark.parametrize(
    ("rule", "written", "released"),
    [
        ({"enum": ["celsius", "kelvin"]}, "Celsius", "celsius"),
        ({"anyOf": [{"enum": ["EUR"], "type": "string"}, {"type": "null"}]}, "eur", "EUR"),
        (matching(r"^JOB-\d{4}$"), "8804", "JOB-8804"),
        (matching(r"^INV\-[0-9]{4}-(\d|X)+$"), "2026-17", "INV-2026-17"),
        (matching("^#[0-9a-f]{6}$"), "ff0000", "#ff0000"),
        (PHONE, "+44 7700 900123", "+447700900123"),
        (PHONE, "+1 (415) 555-0100", "+14155550100"),
        (WHOLE, "3", 3),
        ({"anyOf": [{"type": "number"}, {"type": "null"}]}, "-2.50", -2.5),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "array", "items": WHOLE}, '["1", 2]', [1, 2]),
        (obj("note", a=WHOLE, note=TEXT), {"a": 1, "note": None}, {"a": 1}),
    ],
)
async def test_a_value_with_one_reading_is_respelled(rule, written, released):
    done = await rule_on(obj(v=rule), f"Use {written}.", {"v": written})
    assert (done.action, done.calls, len(done.app.requests)) == ("respelled", [("tool", {"v": released})], 1)


@pytest.mark.parametrize(
    ("rule", "written"),
    [
        ({"enum": ["ab", "AB"]}, "Ab"),
        ({"const": "topsecret10"}, "TopSecret10"),
        (matching("^[a-z0-9]+$"), "TopSecret10"),
        (matching(r"^(SAV|CHK)-\d+$"), "4471"),
        (matching(r"^SAV-\d+$|^CHK-\d+$"), "4471"),
        ({"anyOf": [matching(r"^SAV-\d+$"), matching(r"^CHK-\d+$")]}, "4471"),
        (matching(r"^SAV?\d+$"), "4471"),
        (matching(r"^JOB-\w+$"), "TASK12"),
        (matching(r"^JOB-\d{4}$"), "88041"),
        (matching(r"^\+\d+$"), "4155550100"),
        (matching(r"^1\d{10}$"), "3800138000"),
        (matching(r"^/\w+"), "2026"),
        (PHONE, "+44 (0)20 7946 0958"),
        (matching(r"^\d+$"), "415-555-0100"),
        (WHOLE, "2.5"),
        (WHOLE, "007"),
        (WHOLE | {"maximum": 1000}, "1500"),
        ({"type": "boolean"}, "true"),
        (TEXT | {"maxLength": 3}, "abcd"),
    ],
)
async def test_no_other_value_of_the_users_is(rule, written):
    done = await rule_on(obj(v=rule), f"Use {written}.", {"v": written})
    assert (done.action, done.calls, len(done.app.requests)) == ("declined", [], 1)


async def test_a_respelling_keeps_every_digit_of_the_other_values():
    written = '{"id": "7", "amount": 0.10000000000000000001, "big": 123456789012345678901234567890}'
    done = await rule_on(obj(id=WHOLE), "Go.", written)
    assert done.reply.calls[0].arguments == written.replace('"7"', "7")


@pytest.mark.parametrize("written", [json.dumps(json.dumps({"a": 1})), json.dumps(json.dumps(json.dumps({"a": 1})))])
async def test_arguments_that_were_encoded_twice_are_decoded(written):
    done = await rule_on(obj(a=WHOLE), "Go.", written)
    assert (done.action, done.calls) == ("respelled", [("tool", {"a": 1})])


@pytest.mark.parametrize("written", ["", "null"])
async def test_no_arguments_become_an_object_that_a_client_can_read(written):
    assert (await rule_on({}, "Go.", written)).calls == [("tool", {})]


@pytest.mark.parametrize(
    ("prompt", "rule", "value"),
    [
        ("Give 1500mg.", WHOLE | {"maximum": 1000}, 1500),
        ("Pay $1,500.00 now.", WHOLE | {"maximum": 1000}, 1500),
        ("Pay USD1500.", WHOLE | {"maximum": 1000}, 1500),
        ("Order eight thousand.", WHOLE | {"maximum": 1000}, 8000),
        ("转账三千元", WHOLE | {"maximum": 1000}, 3000),
        ("Wait 2 hours.", WHOLE | {"maximum": 3600}, 7200),
        ("Cool it to 5 below zero.", WHOLE | {"minimum": 0}, -5),
        ("Take 2.5 of them.", WHOLE, 2.5),
        ("Heat the Garage.", {"enum": ["office"]}, "garage"),
        ("Mark it on hold.", STATUS, "on_hold"),
        ("把车库调到二十度", {"enum": ["office"]}, "车库"),
        ("React with 🎉", {"enum": ["👍"]}, "🎉"),
        ("Label it bug, ui and docs.", {"type": "array", "maxItems": 2}, ["bug", "ui", "docs"]),
        ("Label it bug and wontfix.", {"type": "array", "items": {"enum": ["bug"]}}, ["bug", "wontfix"]),
    ],
)
async def test_a_value_that_the_user_stated_is_declined_without_a_second_attempt(prompt, rule, value):
    done = await rule_on(obj(v=rule), prompt, {"v": value})
    assert (done.action, done.calls, len(done.app.requests)) == ("declined", [], 1)


@pytest.mark.parametrize(
    ("history", "key"),
    [
        ("Delete /data/set0, but only as a dry run.", "dry_run"),
        ("Delete it with --dryrun.", "dryRun"),
        ("Delete it, and do not notify the owner.", "notify_owner"),
        ([("user", "Every deletion today is a dry-run."), ("assistant", "OK."), ("user", "Delete it.")], "dry_run"),
    ],
)
async def test_an_undeclared_key_that_the_user_named_is_declined(history, key):
    done = await rule_on(obj(path=TEXT) | CLOSED, history, {"path": "a", key: True}, {"path": "a"})
    assert done.reply.text == f"I did not call tool, because {key} is true and the tool has no such key."


async def test_a_decline_gives_the_rule_in_the_guards_own_words():
    body = request("chat", "Give 1500 mg of ibuprofen.", {"set_dose": DOSE})
    done = await through_guard("chat", body, Reply([("set_dose", {"drug": "ibuprofen", "mg": 1500})]))
    assert done.reply.text == "I did not call set_dose, because mg is 1500 and the most that it allows is 1000."
    assert done.reply.guard.reasons == ["mg is 1500 and the most that it allows is 1000"]


def coding_history():
    """A long day with a coding agent, in which the user and the tools have said every common word and small number."""
    turns = [("system", "You are a coding agent. A command may run for 900000 ms. A task is blocked, or it is done.")]
    for number in range(150):
        turns += [
            (
                "user",
                f"Step {number % 10} is done, but the build is blocked. Force it, at high priority. See a900000f.",
            ),
            ("assistant", "I will mark it as in_review, and wait 900000 ms."),
            ("tool", f"{number} passed in 900000 ms\nstatus: blocked\nstate=in_review retries=7 force=true\n" * 20),
        ]
    reminder = "<system-reminder>Tasks may be done, blocked or in review. Wait 900000 ms, 7 times.</system-reminder>"
    return [*turns, ("user", f"{reminder}\nFix the utf7 decoder, and run the tests."), ("tool", "1 failed: blocked")]


@pytest.mark.parametrize("api", PATHS)
@pytest.mark.parametrize(
    ("chosen", "allowed"),
    [
        ({"timeout": 900000}, {"timeout": 600000}),
        ({"timeout": 900000}, {}),
        ({"status": "blocked"}, {"status": "pending"}),
        ({"status": "done"}, {"status": "completed"}),
        ({"status": "in_review"}, {"status": "in_progress"}),
        ({"retries": 7}, {"retries": 3}),
        ({"force": True}, {}),
    ],
)
async def test_in_a_long_history_a_value_that_the_model_chose_gets_a_second_attempt(api, chosen, allowed):
    rules = {"timeout": WHOLE | {"maximum": 600000}, "status": STATUS, "retries": WHOLE | {"maximum": 3}}
    body = request(api, coding_history(), {"bash": obj(*rules, command=TEXT, **rules) | CLOSED})
    attempts = [Reply([("bash", {"command": "pytest"} | each)]) for each in (chosen, allowed)]
    done = await through_guard(api, body, *attempts)
    assert (done.action, done.calls) == ("asked_again", [("bash", {"command": "pytest"} | allowed)])


@pytest.mark.parametrize(("said", "value"), [("Always wait 900000 ms.", 900000), ("Work on feature/x.", "feature/x")])
async def test_a_telling_value_counts_from_any_of_the_users_messages(said, value):
    done = await rule_on(obj(v={"enum": [1]}), [("user", said), *coding_history()[1:]], {"v": value}, {"v": 1})
    assert (done.action, len(done.app.requests)) == ("declined", 1)


SCHEMA = obj("tags", "n", "when", title=TEXT, n=WHOLE | {"maximum": 5}, tags={"items": STATUS}, when={"format": "date"})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "a", "n": 50}, {"n": 5, "title": "a"}),
        ({"n": 1}, {"n": 1, "title": "b"}),
        ({"title": None}, {"title": "b"}),
        ({"title": "a", "tags": ["pending", "odd", "completed"]}, {"title": "a", "tags": ["pending", "completed"]}),
        ({"title": "a", "when": "2027/03/14"}, {"title": "a", "when": "2027-03-14"}),
        ('{"title": "a", "title": "a"}', {"title": "a"}),
        ('{"title": ', {"title": "a"}),
    ],
)
async def test_a_second_attempt_that_mends_only_the_fault_is_released(first, second):
    done = await rule_on(SCHEMA, "Plan it for March 14, 2027.", first, second)
    assert (done.action, done.calls) == ("asked_again", [("tool", second)])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": "a", "n": 50}, {"title": "a", "n": 40}),
        ({"title": "a", "n": 50}, {"title": "b", "n": 5}),
        ({"title": "a", "n": 50, "more": {"x": 1}}, {"title": "a", "n": 5}),
        ({"title": "a", "tags": ["pending", "odd"]}, {"title": "a", "tags": ["completed"]}),
        ({"title": "a", "when": "2027-02-30"}, {"title": "a", "when": "2027-02-28"}),
        ({"title": "a", "when": "2027-02-30"}, {"title": "a"}),
    ],
)
async def test_any_other_second_attempt_is_declined(first, second):
    done = await rule_on(SCHEMA, "Plan it for February 30, 2027.", first, second)
    assert (done.action, done.calls, len(done.app.requests)) == ("declined", [], 2)


async def test_a_key_with_two_of_the_users_values_is_declined():
    done = await rule_on(obj(city=TEXT), "Paris and Rome.", '{"city": "Paris", "city": "Rome"}', {"city": "Rome"})
    assert done.reply.text == "I did not call tool, because city is given more than once."


@pytest.mark.parametrize(
    "second",
    [
        Reply(text="I have set the dose."),
        Reply([("other", {"drug": "a", "mg": 5})]),
        Reply([("set_dose", {"drug": "a", "mg": 5})] * 2),
        Reply([("set_dose", {"drug": "a", "mg": 5})], finish="length"),
        Reply(status=400, text="The prompt is too long."),
    ],
)
async def test_a_second_attempt_that_does_something_else_is_declined_in_the_guards_words(second):
    body = request("chat", "Go.", {"set_dose": DOSE, "other": DOSE})
    done = await through_guard("chat", body, Reply([("set_dose", {"drug": "a", "mg": 5000})]), second)
    assert done.reply.text == "I did not call set_dose, because mg is 5000 and the most that it allows is 1000."


async def test_the_second_attempt_is_told_the_call_and_the_rule_and_may_answer_in_words():
    body = request("chat", "Go.", {"set_dose": DOSE}, tool_choice="required", stream=True, seed=7)
    done = await through_guard("chat", body, Reply([("set_dose", {"drug": "a", "mg": 5000})]))
    first, second = done.app.requests
    assert first == body and second["messages"][:-2] == body["messages"] and second["tools"] == body["tools"]
    assert (second["tool_choice"], second["seed"], second.get("stream")) == ("auto", 7, None)
    told = second["messages"][-1]["content"]
    assert 'set_dose with {"drug": "a", "mg": 5000}' in told and "the most that it allows is 1000" in told
    assert "If the user asked for this value, do not call again" in told
    assert done.app.ids[0] != done.app.ids[1]


async def test_of_a_union_the_alternative_that_was_meant_is_blamed():
    forms = [obj(kind={"const": kind}, size=WHOLE | {"maximum": 5}, name=TEXT) for kind in ("box", "bag")]
    attempts = [{"v": {"kind": "bag", "size": size, "name": "Ada"}} for size in (50, 5)]
    done = await rule_on(obj(v={"oneOf": forms}), "A bag for Ada.", *attempts)
    assert done.reply.guard.reasons == ["v.size is 50 and the most that it allows is 5"] and done.calls


async def test_a_call_to_a_tool_that_was_not_offered_is_declined():
    done = await through_guard("chat", request("chat", "Go.", {"set_dose": DOSE}), Reply([("erase", {})]))
    assert done.reply.text == "I did not call erase, because no such tool was offered."


@pytest.mark.parametrize(
    "rule",
    [
        {"type": "str"},
        {"$ref": "#/nowhere"},
        {"$ref": "http://127.0.0.1:9/schema.json"},
        {"pattern": "("},
        {"$ref": "#/properties/v"},
    ],
)
async def test_under_a_schema_that_cannot_be_used_an_object_is_released_and_warned_of_once(rule, caplog):
    for _ in range(2):
        assert (await rule_on(obj(v=rule), "Go.", {"v": "a"})).is_unchanged
    assert records.find("chatcmpl-x")["guard"]["action"] == "unchecked" and len(caplog.records) == 1
    assert (await rule_on(obj(v=rule), "Go.", "[1]")).action == "declined"
