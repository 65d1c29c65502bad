"""A run's answer in the app: its counts and their cases, trials, replays, and applying its policy."""

import random
import re
from dataclasses import replace
from pathlib import Path

import aiohttp
import pytest

from strictui.engine.profiles.policy_file import load_policy
from strictui.model.target import Target
from strictui.model.tools import tools_from
from strictui.probe.policy import Policy
from strictui.runs.store.runs import RunStore, open_store
from tests.fakes.server import Reply, held_levels, prompt_of
from tests.helpers import GARAGE, NASTY, case_for, example, obj, start, until, write_lines
from tests.ui.clinic import CASES, TOOLS, clinic_model, store_trial
from tests.ui.driver import place_of, verdict_of

LEVELS = {"set_dose": "guarded", "get_status": "guarded"}
SETTLED = "d Deploy"


@pytest.fixture
def trial(cli, server):
    store_trial(cli, server)


def stored(name):
    with open_store() as store:
        return store.get_bench(name)


def number_of(tool, kind):
    trials = [(case.settings.schema_trial.tool, case.settings.schema_trial.kind) for case in CASES]
    return trials.index((tool, kind)) + 1


def bench(server, cases, *options):
    write_lines(Path("s.jsonl"), cases)
    with start("bench", "s.jsonl", "--url", server.url, *options) as process:
        assert process.wait() == 0


async def open_newest(user):
    await user.press("f5")
    await user.sees("enter Open")
    await user.press("enter")
    await user.sees(" Answer  ", SETTLED)


def shown(user):
    """The screen's text, whatever its wrapping and its boxes."""
    return " ".join(user.text.replace("│", " ").split())


def counts_of(user, bar):
    """The numbers beside a bar."""
    return [int(number) for number in re.findall(r"\d+", user.text.splitlines()[place_of(user, bar).y])]


# The answer


async def test_the_answer_leads_and_the_worst_tool_is_read_in_full_in_a_small_window(trial, open_app):
    async with open_app() as user:
        await open_newest(user)
        order = ["Deploy guarded for 2", "recommended", "all strict", "all guarded", "✗ page_doctor", "✓ set_dose"]
        rows = [place_of(user, text).y for text in order]
        assert rows == sorted(rows)
        assert counts_of(user, "recommended") == [10, 0, 0, 5, 6] and counts_of(user, "all strict") == [10, 4, 1, 0, 6]
        await user.sees("page_doctor: this model cannot use the tool", "it failed the trial's plain requests")
        assert "K2VV" not in user.text
        await user.press("down")
        await user.sees("set_dose: guarded", "mg 1500 → 150 (#4)", "4 silently wrong by the mask", "recommended")
        await user.tab("Details")
        await user.sees("valid shape")


async def test_the_answer_and_every_bar_are_in_view_in_a_small_window_under_its_warnings(open_app, server):
    server.masks = False
    cases = [example(GARAGE).to_json(), example(GARAGE).without_settings().to_json()]
    bench(server, cases, "--lanes", "loose,as_is,envelope,typed,guarded,strict")
    bars = ["recommended", "all strict", "all guarded", "all typed", "all envelope", "as_is  ", "loose  "]
    async with open_app() as user:
        await user.press("f5")
        await user.sees("No mask ran", "Deploy guarded")
        assert all(counts_of(user, bar) for bar in bars)
        await open_newest(user)
        assert "Deploy guarded" in user.text and all(sum(counts_of(user, bar)) == len(cases) for bar in bars)


async def test_another_level_for_a_tool_moves_the_first_bar_and_goes_into_the_policy(trial, open_app):
    async with open_app() as user:
        await open_newest(user)
        await user.press("down", "right")
        await user.sees("your policy", "set_dose: strict", "You chose strict, in place of guarded.", "⚠ set_dose")
        assert counts_of(user, "your policy") == [10, 4, 0, 1, 6]
        await user.press("right")
        await user.sees("set_dose: typed")
        assert counts_of(user, "your policy") == [10, 0, 4, 1, 6]
        await user.press("s")
        await user.answer("Save the policy", "mine.yaml")
        await user.sees("Policy saved")
        assert load_policy(Path("mine.yaml")) == Policy("guarded", LEVELS | {"set_dose": "typed"})
        await user.press("escape", "right")
        await user.sees("set_dose: envelope", "not run")
        assert counts_of(user, "your policy")[-1] == 7
        await user.press("right")
        await user.sees("recommended", "set_dose: guarded")


async def test_a_tool_that_guarded_harms_too_shows_why(open_app, server):
    def script(body):
        is_tempted = held_levels(body) and "1500" in prompt_of(body)
        return Reply([("set_dose", {"mg": 500})]) if is_tempted else clinic_model(body)

    server.script = script
    async with open_app(tools=TOOLS[:1]) as user:
        await user.press("escape", "t", "v")
        await user.sees("⚠ set_dose", "Worst in guarded  mg 1500 → 500 (#4)", SETTLED)
        await user.pilot.click(offset=place_of(user, "500 (#4)"))
        await user.sees("The worst case of set_dose in guarded", "The mg is 1500")


async def test_without_expected_calls_or_a_mask_nothing_reads_as_right_or_unharmed(open_app, server):
    server.masks = False
    bench(server, [example(GARAGE).without_settings().to_json()])
    async with open_app() as user:
        await open_newest(user)
        assert place_of(user, "No mask ran").y < place_of(user, "Deploy guarded").y
        await user.sees("▒ valid", "Guarded was not run")
        assert not any(text in user.text for text in ("█", "right", "silently wrong", "✓", "recommended"))


async def test_a_run_that_gives_no_level_has_no_policy(open_app, server):
    bench(server, [example(GARAGE).to_json()], "--lanes", "loose,as_is")
    async with open_app() as user:
        await open_newest(user)
        await user.press("d")
        await user.told("there is no policy")


async def test_a_count_opens_its_cases_by_keys_and_each_step_goes_back(trial, open_app):
    async with open_app(size=(120, 40)) as user:  # tall enough for the whole of a case
        await open_newest(user)
        await user.press("down", "enter")
        await user.sees("Show which cases?")
        await user.pilot.click(offset=place_of(user, "in which strict was silently wrong by"))
        await user.sees("4 cases of set_dose in which strict was silently wrong", "The mg is 25")
        assert [row.number for row in user.app.focused.items] == [4, 5, 6, 7]
        await user.press("enter")
        await user.sees("Case 4", "Strict harmed: mg 1500 → 150", "Typed did no harm")
        assert verdict_of(user, "typed") == "✗ invalid"
        await user.press("right")
        await user.sees("Case 5  2 of 4", "mg 25 → 150")
        await user.press("i")
        await user.sees("Findings")
        await user.press("escape", "escape")
        assert user.app.focused.current.number == 5
        await user.press("slash", *"1500", "enter")
        await user.sees("Nothing matches the filter")
        await user.press("escape")
        await user.sees("Worst in strict")
        await user.tab("Cases")
        await user.sees("All cases", "The mg is 25")
        assert len(user.app.focused.items) == len(CASES)


@pytest.mark.parametrize(
    ("clicked", "title", "numbers"),
    [
        ("4 silently wrong by", "4 cases of set_dose in which strict was silently wrong", [4, 5, 6, 7]),
        ("1 declined", "1 case of get_status that guarded declined", [number_of("get_status", "left_out")]),
        ("mg 1500 → 150", "The worst case of set_dose", [4]),
    ],
)
async def test_a_count_opens_its_cases_by_a_click(trial, open_app, clicked, title, numbers):
    async with open_app() as user:
        await open_newest(user)
        await user.press("down")
        await user.sees("Worst in strict")
        await user.pilot.click(offset=place_of(user, clicked))
        await user.sees(title, "Prompt")
        assert [row.number for row in user.app.focused.items] == numbers


async def test_a_case_is_shown_without_a_server_and_none_is_listed_until_the_list_is(trial, open_app, monkeypatch):
    monkeypatch.setattr("strictui.ui.app.StrictuiApp.connect", lambda self: None)
    async with open_app(ready=False) as user:
        with monkeypatch.context() as patch:
            patch.setattr("strictui.ui.runs.cases.listed_cases", lambda *_, **__: 1 / 0)
            patch.setattr(RunStore, "page", lambda *_: 1 / 0)
            await open_newest(user)
            await user.press("right_square_bracket", "left_square_bracket")
        await user.tab("Cases")
        await user.sees("The mg is 25")
        await user.press("enter")
        await user.sees("Case 1", "✓ right")


async def test_a_tools_name_and_values_stay_text_and_can_be_clicked(open_app, server):
    name = "it's.[b]x(1)"
    case = case_for(obj(text={"type": "string"}), NASTY)
    case = case.with_tools(tools_from([{"name": name, "parameters": obj(text={"type": "string"})}], "tools"))
    server.script = lambda body: Reply([(name, {"text": "" if "parameter" in str(body["vllm_xargs"]) else NASTY})])
    bench(server, [case.to_json()])
    server.script = clinic_model
    async with open_app(size=(160, 48)) as user:
        await open_newest(user)
        await user.sees(f"· {name}", "shelf [/ [k=1")
        assert "\x1b" not in user.text
        await user.pilot.click(offset=place_of(user, "1 valid, but changed"))
        await user.sees(f"1 case of {name} in which strict was valid, but changed")


@pytest.mark.parametrize("seed", range(2))
async def test_random_keys_clicks_and_sizes_in_a_report(trial, open_app, seed):
    chance = random.Random(seed)
    keys = ["enter", "enter", "enter", "escape", "up", "down", "left", "right", "tab", *"[]]]idrsvxy"]
    async with open_app() as user:
        await open_newest(user)
        for _ in range(80):
            roll, (width, height) = chance.random(), user.app.size
            if len(user.app.screen_stack) == 1:
                await user.press("f5", "enter")
            elif roll < 0.75:
                await user.pilot.press(chance.choice(keys))
            elif roll < 0.92:
                await user.pilot.click(offset=(chance.randrange(width), chance.randrange(height)))
            else:
                await user.pilot.resize_terminal(*chance.choice([(20, 5), (80, 24), (160, 48)]))
        assert user.app.is_running


# Trials and replays


async def test_a_trial_of_the_playgrounds_tools_fills_in_and_is_stopped_and_resumed(open_app, server):
    last = CASES[-1].prompt
    server.script = lambda body: Reply(then="stall") if prompt_of(body) == last else clinic_model(body)
    async with open_app(tools=TOOLS) as user:
        await user.press("escape", "t")
        await user.more("All")
        await user.press("v")
        await user.told("No tool is on")
        await user.more("All")
        await user.press("v")
        await user.told("3 tools on offer: set_dose, get_status, page_doctor")
        await user.sees("running 20/21, about", "s left", "Only 20 of its 21 cases", "mg 1500 → 150", "x Stop")
        assert SETTLED not in user.text
        await user.press("escape", "enter")
        await user.sees("running 20/21")
        await user.press("x")
        await user.sees("r Resume", "Only 20 of its 21 cases")
        asked = len(server.asked)
        server.script = clinic_model
        await user.press("r")
        await user.sees("this model cannot use the tool", SETTLED)
        assert "Only 20" not in user.text and "r Resume" not in user.text
        assert {prompt_of(body) for body in server.asked[asked:]} == {last}
    plan = stored("trial-1").setup.plan
    assert (plan.lanes, plan.xray) == (["loose", "typed", "guarded", "strict"], True)


async def test_an_open_list_of_cases_is_completed_when_the_run_ends(open_app, server):
    server.script = lambda body: replace(clinic_model(body), delay=0.05)
    async with open_app(tools=TOOLS) as user:
        await user.press("escape", "t", "v")
        await user.sees("running ")
        await user.tab("Cases")
        await user.sees("All cases")
        server.script = clinic_model
        await until(lambda: sum(len(row.verdicts) for row in user.app.focused.items) == 4 * len(CASES))


async def test_a_trial_from_a_report_is_of_the_tools_with_no_level(trial, open_app, server):
    async with open_app() as user:
        await open_newest(user)
        server.requests.clear()
        await user.press("v")
        await user.told("1 tool of which too little is known: page_doctor")
        await user.sees("trial-2", "This model cannot use the tool", SETTLED)
        assert {body["tools"][0]["function"]["name"] for body in server.asked} == {"page_doctor"}


async def test_a_trial_from_a_report_is_of_every_tool_once_each_has_a_level(open_app, server):
    server.script = clinic_model
    async with open_app(tools=TOOLS[:2]) as user:
        await user.press("escape", "t", "v")
        await user.sees("trial-1", SETTLED)
        await user.press("v")
        await user.told("trial is of them all: set_dose, get_status")
        await user.sees("trial-2", SETTLED)
    assert stored("trial-1").setup == stored("trial-2").setup


async def test_a_trial_says_why_it_has_no_typed_lane(open_app, server):
    server.script, server.tool_parser = clinic_model, "kimi_k3"
    async with open_app(tools=TOOLS[:1]) as user:
        await user.press("escape", "t", "v")
        await user.told(f"The typed lane is left out, because {user.app.session.server.typed_obstacle}.")
        await user.sees("set_dose: guarded", SETTLED)


@pytest.mark.parametrize(
    ("parser", "lanes"),
    [("hermes", ["loose", "typed", "guarded", "strict"]), ("kimi_k3", ["loose", "guarded", "strict"])],
)
async def test_a_recording_gets_the_same_plan_from_traffic_the_form_and_bench(open_app, server, parser, lanes):
    server.tool_parser = parser
    async with open_app() as user, aiohttp.ClientSession() as agent:
        await user.press("f4", "space", "s")
        await user.answer("holds the prompts", "r.jsonl")
        await agent.post(f"{user.app.screen.tap_view.tap.url}/v1/chat/completions", json=example(GARAGE).request)
        await user.sees("1 request")
        await user.press("v")
        await user.sees("r-1", SETTLED)
        await user.press("escape", "n")
        await user.answer("Run a suite", "r.jsonl")
        await user.told("r-2 is done")
        assert sum("typed lane is left out" in toast.message for toast in user.toasts) == 2 * ("typed" not in lanes)
    with start("bench", "r.jsonl", "--url", server.url) as process:
        assert process.wait() == 0
    assert stored("r-1").setup == stored("r-2").setup == stored("r-3").setup
    assert stored("r-1").lanes == lanes


# The policy


async def test_one_key_applies_the_policy_to_a_server_that_was_launched_without_one(fake_engine, trial, open_app):
    async with open_app(Target(settings=("model=tiny",))) as user:
        await open_newest(user)
        await user.press("d")
        await user.sees(
            "Policy in force", "page_doctor (guarded)", "Every other tool: guarded", "until this server stops"
        )
        assert user.app.session.server.policy_in_force.policy == Policy("guarded", LEVELS)
        await user.press("escape", "s")
        await user.answer("Save the policy", "kept.yaml")
        await user.sees("It is in kept.yaml")
        assert load_policy(Path("kept.yaml")) == Policy("guarded", LEVELS)


async def test_a_users_own_policy_is_changed_only_as_they_were_shown(fake_engine, trial, open_app):
    path = Path("ours.yaml").absolute()
    written = "# Ours\ndefault: strict\ntools:\n  pay: envelope\n"
    path.write_text(written)
    async with open_app(Target(settings=("model=tiny",), policy=path)) as user:
        await open_newest(user)
        await user.press("d")
        await user.sees("Apply this policy?", "set_dose: strict → guarded", "page_doctor (strict)")
        await user.press("enter")
        assert path.read_text() == written
        await user.press("d")
        await user.sees("Apply this policy?")
        path.write_text(f"{written}  set_dose: envelope\n")
        await user.press("y")
        await user.sees("Apply this policy?", "set_dose: envelope → guarded")
        await user.press("y")
        await user.sees("Policy in force")
    assert load_policy(path) == Policy("strict", {"pay": "envelope"} | LEVELS)
    assert path.read_text().startswith("# Ours")


async def test_another_model_is_warned_of_and_a_server_that_ignores_the_file_is_no_success(
    fake_engine, trial, open_app
):
    async with open_app(Target(settings=("model=deaf",))) as user:
        await open_newest(user)
        await user.press("d")
        await user.sees("Apply this policy?", "made on tiny, but the server runs deaf")
        assert load_policy(user.app.session.launch.policy_file).is_empty
        await user.press("y")
        await user.sees("Policy not in force", "does not report it")


@pytest.mark.parametrize(
    ("state", "why"), [("attached", "launched here"), ("no probe", "has no probe"), ("stopped", "no server is")]
)
async def test_a_policy_that_cannot_be_applied_is_saved(trial, open_app, server, state, why):
    server.probe = state != "no probe"
    server.policy = Policy("strict", {"pay": "envelope"})
    Path("notes.txt").write_text("- not a policy\n")
    async with open_app() as user:
        if state == "stopped":
            await user.app.session.stop()
        await open_newest(user)
        await user.press("d")
        await user.sees("cannot be applied")
        assert why in shown(user)
        await user.answer("Save the policy", "notes.txt")
        await until(lambda: user.app.screen.has_class("-problem"))
        await user.answer("Save the policy", "my policy.yaml")
        await user.sees("Policy saved", "No server was seen to apply it")
        assert "`--policy 'my policy.yaml'`" in shown(user)
    expected = Policy("strict", {"pay": "envelope"} | LEVELS) if state == "attached" else Policy("guarded", LEVELS)
    assert load_policy(Path("my policy.yaml")) == expected
    assert Path("notes.txt").read_text() == "- not a policy\n"
