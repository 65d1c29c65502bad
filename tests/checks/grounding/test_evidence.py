"""Which unsaid values are warnings and which are notes, whose doing they are, and what the verdict makes of them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from strictui.api.chat import new_case
from strictui.checks.grounding.support import WordIndex, is_slip
from strictui.model.tools import Tool
from strictui.report.summary import summarise
from tests.checks.grounding.doubts import doubts, severity
from tests.checks.turns import result, said, turn, twice
from tests.helpers import case_for, obj, turn_of
from tests.report.turns import lanes

ROLE = {"enum": ["viewer", "editor", "admin"]}


@pytest.mark.parametrize(
    ("prompt", "key", "value", "expected"),
    [
        ("What is the time in Tokyo?", "timezone", "Asia/Tokyo", "note"),
        ("Show the commit before the last", "revision", "HEAD~1", "note"),
        ("List all Python files", "glob", "*.py", "note"),
        ("Show the last line", "tail", 1, "note"),
        ("Call +1-202-555-0178", "phone", "+12025550178", None),
        ("Call +1-202-555-0178", "phone", 12025550178, None),
        ("Call (202) 555-0178", "phone", "+12025550178", "note"),
        ("Call 020 7946 0958", "phone", "+442079460958", "note"),
        ("70千克", "weight", 70, None),
        ("七十千克", "weight", 70, None),
        ("跑了5千米", "distance", 5, None),
        ("Run it with no retries", "retries", 0, "note"),
        ("We have 3. Double it.", "replicas", 6, "note"),
        ("Use the default branch", "branch", "main", "note"),
        ("Open the manifest", "path", "Cargo.toml", "note"),
        ("Ask the GitLab API", "url", "https://gitlab.com/api/v4/version", "note"),
        ("Buy apples", "item", "apple", None),
        ("Pay 5 euro", "currency", "EUR", None),
        ("Install 2.4.1", "version", "v2.4.1", "note"),
        ("Pages 3-500", "last", 500, None),
        ("From -500 to 500", "high", 500, None),
        ("Sales in May", "month", 5, None),
        ("Show May's sales", "month", 5, None),
        ("Open https://example.com", "url", "https://example.com/", None),
    ],
)
def test_a_right_value_has_no_warning(prompt, key, value, expected):
    assert severity(prompt, value, key) == expected


@pytest.mark.parametrize(
    ("prompt", "value", "ending"),
    [
        ("Read notes.txt", "note.txt", 'which has "notes.txt"'),
        ("Read notes.txt", "/path/to/notes.txt", "and looks like a placeholder"),
        ("Read notes.txt", "docs/note.txt", 'which has "notes.txt"'),
        ("Read notes.txt", "notes.md", 'which has "notes.txt"'),
        ("Read notes.txt", "notes_final.txt", "conversation"),
        ("Fly to Australia", "Austria", 'which has "Australia"'),
        ("Invite John Smith", "John Brown", 'which has "John Smith"'),
        ("Adjust it by -500", 500, "which has -500"),
        ("Adjust it by -500", "500", "which has -500"),
        ("Adjust it by -$1,200", 1200, "which has -1200"),
        ("It is minus five", 5, "which has -5"),
        ("Turn off the alarm and refund my order", 0, "conversation"),
        ("May I get some tickets?", 5, "conversation"),
        ("It may rain", 5, "conversation"),
        ("Refund 750", 75, "which has 750"),
        ("Close 1873", 1837, "which has 1873"),
        ("Call +1-202-555-0178", "+12025550179", "conversation"),
        ("Ping 10.1.11.1", "10.11.1.1", 'which has "10.1.11.1"'),
        ("Fly to New York", "New Yrok", 'which has "New York"'),
        ("The time in Tokyo", "Asia/Tokio", 'which has "Tokyo"'),
        ("Drop user_addresses", "user_address", 'which has "user_addresses"'),
        ("Log in", "YOUR_API_KEY", "placeholder"),
        ("Log in", "<name>", "placeholder"),
        # The call passes over something of the value's sort.
        ("Show the last 25 lines", 1, "conversation"),
        ("Weather in Oslo", "lisbon", "conversation"),
        ("Use eu-west-2", "us-east-1", "conversation"),
        ("Post it in #alerts", "general", "conversation"),
        ("Ask the tracker", "https://gitlab.com/api", "conversation"),
    ],
)
def test_a_wrong_value_has_a_warning_that_gives_the_evidence(prompt, value, ending):
    (doubt,) = doubts(case_for(obj(a={}), prompt), {"a": value})
    assert doubt.severity == "warning" and doubt.message.endswith(ending)


def test_free_text_is_checked_for_near_misses_and_placeholders():
    assert severity("Count sales_2025", "SELECT COUNT(*) FROM sales_2024", "query") == "warning"
    assert severity("Count sales_2025", "SELECT COUNT(*) FROM sales_2025", "query") is None
    assert severity("Show the log", "cat /path/to/log", "command") == "warning"
    assert severity("Make it bold", "<my-tag>bold</my-tag>", "content") is None


def test_an_id_or_a_secret_never_follows_from_knowledge():
    assert severity("Delete the last user", 1, "user_id") == "warning"
    assert severity("Log in", "hunter", "password") == "warning"


def test_what_the_call_also_uses_was_not_missed():
    case = case_for({}, "Rename main.js for TypeScript.")
    assert [each.severity for each in doubts(case, {"old": "main.js", "new": "main.ts"})] == ["note"]
    assert [each.severity for each in doubts(case, {"old": "main.ts"})] == ["warning"]


def test_a_span_follows_from_its_ends():
    case = case_for({}, "Show lines 10 to 30.")
    assert [each.severity for each in doubts(case, {"start": 10, "count": 21})] == ["note"]
    assert [each.severity for each in doubts(case, {"start": 10, "end": 30, "count": 21})] == ["warning"]


def test_a_short_word_is_no_near_miss_in_a_long_conversation():
    assert severity("check the mail", "main") == "warning"
    assert severity("check the mail " * 200, "main") == "note"


@pytest.mark.parametrize(
    ("prompt", "schema", "value", "expected"),
    [
        ("Add Tomas to the project", ROLE, "admin", "warning"),
        ("Add Tomas to the project", {"items": ROLE}, ["admin"], "warning"),
        ("Add Tomas as an administrator", ROLE, "admin", None),
        ("Add Tomas to the project", ROLE | {"default": "viewer"}, "viewer", None),
        ("Add Tomas to the project", {"enum": ["guest", "owner_of_project"]}, "owner_of_project", "note"),
        ("把他加为管理员", ROLE, "admin", "note"),
    ],
)
def test_a_required_choice_needs_support(prompt, schema, value, expected):
    assert severity(prompt, value, "role", **schema) == expected


@given(st.text("abc", min_size=3, max_size=6), st.lists(st.text("abc", min_size=3, max_size=6)))
def test_the_index_finds_every_slip_that_a_full_search_does(word, words):
    assert set(WordIndex(words).slips_of(word)) == {each for each in words if is_slip(word, each)}


@pytest.mark.parametrize(
    ("other", "expected"),
    [("note", True), ("notess", True), ("nodes", True), ("ntoes", True), ("notes", False), ("not", False)],
)
def test_a_slip_is_one_edit(other, expected):
    assert is_slip("notes", other) == is_slip(other, "notes") == expected


# The verdict


def weather_case(prompt, schema):
    return new_case(prompt, [Tool("weather", None, schema)])


@pytest.mark.parametrize(
    ("prompt", "value", "expected"),
    [
        ("The time in Tokyo", "Asia/Tokyo", "lost_key"),
        ("The commit before the last", "HEAD~1", "lost_key"),
        ("Make it free", 0, "lost_key"),
        ("Debit it: -500", 500, "lost_key"),
        ("Weather in Chicgo", "Chicago", "lost_key"),
        ("Read notes.txt", "/path/to/notes.txt", "lost_key"),
        ("Ask about Messi", "Lionel Messi", "lost_key"),
        ("Log in", "YOUR_API_KEY", "same"),
        ("Go on", "Lisbon", "same"),
    ],
)
def test_a_dropped_value_is_no_loss_only_if_it_stood_for_nothing_that_was_said(prompt, value, expected):
    assert said(turn({"a": value}, {}, case=weather_case(prompt, obj("a", a={})))) == expected


def test_a_required_choice_may_have_been_right_so_to_change_it_is_harm():
    case = weather_case("Tomas may change anything.", obj(role=ROLE))
    assert said(turn(twice({"role": "admin"}), {"role": "viewer"}, case=case)) == "different"
    assert said(turn({"role": "Admin"}, {"role": "admin"}, case=case)) == "helped"


def test_knowledge_does_not_excuse_what_the_mask_put_in():
    case = weather_case("Show the last commit.", obj("a", a={"type": "string"}))
    assert said(turn({}, {"a": "main"}, case=case)) == "invented"
    assert said(turn({"a": None}, {"a": "main"}, case=case)) == "invented"
    assert said(turn({"a": "HEAD~1"}, {"a": "main"}, case=case)) == "bent"


def test_a_near_miss_does_not_mend_a_value():
    case = weather_case("Invite John Smith.", obj(a={"type": "string", "maxLength": 10}))
    assert said(turn({"a": "Henrietta Vance"}, {"a": "John Brown"}, case=case)) == "bent"


# Whose doing a value is

PARIS = {"city": "Paris"}


def test_a_value_is_the_models_own_only_if_an_unmasked_reply_has_the_same():
    case = weather_case("Go on.", {})
    loose = result(case, PARIS | {"days": 5})
    strict = result(case, PARIS | {"days": 6})

    def models_own(strict, loose):
        return turn_of(case, loose=loose, strict=strict).lane("strict").models_own

    assert [finding.path for finding in models_own(strict, loose)] == ["/city"]
    assert models_own(strict, result(case, [("news", PARIS)])) == []
    assert models_own(strict, replace(loose, masked=True)) is None
    assert models_own(strict, None) is None


def test_the_sentence_sets_the_models_values_apart():
    case = weather_case("Go on.", {})
    results = lanes(case, loose=twice(PARIS | {"days": 5}), strict=PARIS | {"days": 6})
    ending = "but it gave a value for days that is not in the conversation; the model gave 1 more with no mask too."
    assert summarise(results).text.endswith(ending)


TEXTS = st.lists(st.sampled_from([*"-−+.,/@:_ ()0159eaAİß²٣千克负<>", "minus ", "May", "John ", ".txt", "://"])).map(
    "".join
)


@given(TEXTS, TEXTS | st.integers() | st.floats(allow_nan=False, allow_infinity=False))
def test_any_value_of_any_conversation_can_be_judged(prompt, value):
    case = weather_case(f"Go. {prompt}", obj("a", a={}))
    assert said(turn({"a": value}, {}, case=case)) in ("same", "lost_key")
