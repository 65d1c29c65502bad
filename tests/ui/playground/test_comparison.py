"""A turn as one table: first its lines, which need no app, and then its keys."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from textual.geometry import Offset

from strictui.lanes.registry import LANES
from strictui.model.reply import Reply
from strictui.model.result import Step
from strictui.playground.conversation import Turn
from strictui.ui.playground.comparison.table import ComparisonTable, Shown
from tests.checks.turns import BERGEN, CUT_OFF, ENCODING, OSLO, twice
from tests.fakes import server as fake
from tests.fakes.xray import GARAGE_XRAY
from tests.helpers import GARAGE, NASTY
from tests.report.turns import CASE, FAILED, FORTNIGHT, ONE_DAY, REPLIES, forcing, lanes
from tests.ui.driver import place_of

BENT = forcing(ONE_DAY, "}", "4")
STORY = " ".join(f"word{number}" for number in range(4000))


def table_of(judged, width=78, repeats=(), **options):
    return ComparisonTable(
        Shown(Turn(CASE, judged.results, [each.results for each in repeats]), guardable_tools=["weather"]),
        width,
        **options,
    )


def rows(lines):
    """Each line, with single spaces."""
    return [" ".join(line.plain.split()) for line in lines]


def said(lines):
    return " ".join(rows(lines))


def test_a_field_has_each_lanes_value_and_its_rule_in_a_row_and_its_xray_under_it():
    table = table_of(lanes(loose=FORTNIGHT, strict=BENT))
    assert "days 14 ✗ above the maximum, 7 1 ⚠ forced at most 7" in rows(table.lines)
    heading = table.lines[table.heading.start].plain
    city = next(line.plain for line in table.lines if "city" in line.plain)
    assert (city.index('"Oslo"'), city.rindex('"Oslo"')) == (heading.index("loose"), heading.index("strict"))
    box = said(table.box(table.first_problem, "f tries guarded"))
    for part in ('after …city": "Oslo", "days": 1', "wanted 4", "99.0% ✗ blocked by maximum: 7", "got }", "f tries"):
        assert part in box
    unharmed = said(table.box(table.first_problem - 1, "f tries guarded"))
    assert "No forced token is tied to this in strict" in unharmed and "f tries" not in unharmed


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ({"loose": FORTNIGHT, "strict": ONE_DAY}, "X-ray is n/a in strict, because it was not taken."),
        ({"loose": FORTNIGHT}, "There is no X-ray, because this call was written without a mask."),
        ({"loose": twice(OSLO), "strict": forcing(OSLO, *ENCODING)}, 'wanted ␣"{'),
        ({"loose": OSLO | {"days": 3}, "strict": forcing(OSLO, "}", ",")}, "wanted ,"),
    ],
)
def test_the_first_problem_shows_its_token_or_why_it_has_none(replies, expected):
    table = table_of(lanes(**replies))
    assert expected in said(table.box(table.first_problem))


def test_a_value_that_loose_gave_too_is_the_models_doing():
    table = table_of(lanes(loose={"city": "Paris"}, strict={"city": "Paris"}), width=120)
    assert """city "Paris" ⚠ not in the conversation "Paris" = the model's doing""" in said(table.lines)
    assert "model's doing" not in said(table_of(lanes(loose=OSLO, strict={"city": "Paris"})).lines)


@pytest.mark.parametrize("raw", [False, True])
def test_a_long_value_follows_the_problems_and_can_be_read_in_full(raw):
    results = lanes(loose={"city": STORY, "days": 14}, strict={"city": STORY, "days": 1})
    folded = table_of(results)
    assert [entry.label.plain for entry in folded.entries][1:3] == ["days", "city"]
    assert folded.folded == [2] and len(folded.lines) < 20
    assert said(table_of(results, unfolded=not raw, raw=raw).lines).count("word3999") >= 1


def test_long_values_are_shown_where_they_part():
    table = table_of(lanes(loose={"city": f"{STORY} north"}, strict={"city": f"{STORY} south"}))
    assert "north" in said(table.lines) and "south" in said(table.lines)


def test_a_problem_among_many_fields_comes_first():
    many = {"city": "Oslo", "stops": [{f"key{number}": None for number in range(300)}]}
    table = table_of(lanes(loose=many | {"days": 14}, strict=many | {"days": 1}))
    assert table.entries[1].label.plain == "days" and "252 more fields" in said(table.lines)


def test_lanes_that_are_too_many_for_columns_are_listed_by_value():
    table = table_of(lanes(**{name: BENT if name == "strict" else FORTNIGHT for name in LANES}))
    assert {'all 12 "Oslo"', "days at most 7", "strict 1 ⚠ forced"} <= set(rows(table.lines))


def test_errors_cut_calls_words_reasoning_steps_and_caveats_are_all_shown():
    talk = {"reply": Reply(text="It is cold.", reasoning="Pondering"), "steps": [Step("draft", "A first try")]}
    results = lanes(loose=CUT_OFF, draft=talk | {"caveats": ["It asks twice."]}, strict=FAILED)
    folded = said(table_of(results, 118).lines)
    for part in ("! The server is busy.", '{"city": "Os', "token limit", "It is cold.", "A first try", "asks twice"):
        assert part in folded
    assert "Pondering" not in folded and "Pondering" in said(table_of(results, unfolded=True).lines)


def test_repeats_have_a_column_for_each_answer_and_the_sentence_tells_of_the_worst():
    agreed = lanes(loose=OSLO, strict=OSLO)
    text = said(table_of(agreed, 118, [agreed, lanes(loose=OSLO, strict=BERGEN)]).lines)
    assert text.startswith("⚠ In 1 of 3 repeats, strict changed 1 value")
    assert all(part in text for part in ("3 of 3", "strict #1", "2 of 3", "strict #2", '"Bergen"'))


ODD = st.sampled_from([{NASTY: NASTY, "city": "北京" * 60}, [(NASTY * 3, "")], Reply(text=NASTY * 9), {"": {"": []}}])


@settings(max_examples=60, deadline=None)
@given(st.lists(REPLIES | ODD, min_size=1, max_size=6), st.integers(0, 160), st.booleans(), st.booleans())
def test_every_line_fits_and_stays_text(replies, width, unfolded, raw):
    table = table_of(lanes(**dict(zip(LANES, replies, strict=False))), width, unfolded=unfolded, raw=raw)
    for line in [*table.lines, *(line for index in table.selectable for line in table.opened(index, "f"))]:
        assert line.cell_length <= max(width, 24) and not {"\x1b", "\n"} & set(line.plain)


def test_the_first_frame_imports_neither_the_table_nor_the_checks():
    program = "import sys, strictui.ui.app; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    later = ["ui.playground.comparison", "ui.playground.lanes", "ui.playground.inspect", "checks.turn"]
    assert not loaded & {f"strictui.{name}" for name in later}


async def test_keys_and_clicks_select_a_field_whose_xray_opens_in_place(open_app, server):
    async with open_app(size=(120, 35)) as user:
        server.script = lambda body: fake.Reply(
            fake.recorded(body).calls, xray=GARAGE_XRAY if fake.is_strict(body) else None
        )
        await user.send(GARAGE)
        await user.sees("▸ room", "wanted  gar", "blocked by enum", "esc, then f tries guarded")
        await user.press("escape", "down")
        await user.sees("▸ degrees", "wanted  35", "─ f tries guarded")
        assert "wanted  gar" not in user.text
        await user.press("i")
        await user.sees("strict  ⚠ valid, but changed", "The schema of degrees")
        await user.tab("X-ray")
        await user.sees("forced degrees")
        await user.press("escape", "w")
        await user.sees('{"room": "office"', '{"room": "garage"')
        await user.press("w", "enter")
        await user.pilot.click(offset=place_of(user, "  degrees  ") + Offset(4, 0))
        await user.sees("▸ degrees")
        assert not user.playground.prompt.has_focus
        await user.finishes("r")
        assert not user.playground.prompt.has_focus


async def test_the_arrows_reach_every_line_of_a_long_table_under_its_heading(open_app, server):
    async with open_app() as user:
        server.script = lambda body: fake.Reply([("set_thermostat", {"room": STORY[:1500] + " finis", "degrees": 35})])
        await user.send(GARAGE)
        await user.press("escape", "z")
        assert "finis" not in user.text
        await user.press(*["down"] * 8)
        await user.sees("finis", "loose  ✗ invalid")


async def test_the_introduction_is_shown_before_any_server_or_file_has_answered(open_app, monkeypatch):
    monkeypatch.setattr("strictui.ui.app.StrictuiApp.connect", lambda app: None)
    monkeypatch.setattr("strictui.ui.playground.screen.PlaygroundScreen.open_files", lambda screen: None)
    async with open_app(ready=False) as user:
        await user.sees("mask    At each token", "lanes: loose · strict")
        assert not user.app.screen.query("Lanes, ComparisonView")
