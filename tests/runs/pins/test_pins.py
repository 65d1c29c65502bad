"""Pins and their replay, with no front end."""

import asyncio
import stat
from dataclasses import replace
from decimal import Decimal

import psutil
import pytest
from msgspec import structs

from strictui.api.cases import read_cases
from strictui.engine.profiles.catalogue import find_profile
from strictui.model.case import CaseSettings
from strictui.model.target import Target
from strictui.playground.conversation import Conversation, Turn
from strictui.playground.toolbox import Toolbox
from strictui.probe.policy import Policy
from strictui.runs.pins import board as board_module
from strictui.runs.pins.board import PinBoard
from strictui.runs.pins.contrast import contrast, described, differs, headings
from strictui.runs.pins.pin import Pin, case_key
from strictui.runs.setup import known_differences
from strictui.runs.store.runs import RunStore, open_store
from strictui.session.origin import Launched, Memory, Origin, PolicyInfo, ServerInfo, current_origin
from strictui.session.session import Session
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError
from tests.fakes.server import GIB, Reply, gpu, is_proof, machine, machine_json, prompt_of, recorded
from tests.helpers import GARAGE, case_for, example, garage_with, judged, stored_text, turn_of, until

LANES = ["loose", "strict"]
OTHER = "Make the office 20 degrees."


@pytest.fixture
async def session(quick_polling):
    opened = Session()
    yield opened
    await opened.close()


async def settled(session):
    await until(lambda: session.state == "ready" and not session.proving)
    await until(lambda: session.latest.mask or session.latest.no_probe_because)


async def attach(session, server):
    await session.keep_attached(Target(url=server.url), None, lambda server: None)
    await settled(session)


async def play(session, case=None, lanes=LANES):
    case = case or example(GARAGE)
    origin = current_origin(session)
    return Turn(case, await session.begin_turn(case, lanes).finish(), origin=origin)


@pytest.fixture
async def turn(session, server):
    await attach(session, server)
    return await play(session)


async def replayed(board, session, **options):
    replay = board.replay_due(current_origin(session), **options)
    await replay.run(session, board.prompts, lambda: None)
    return replay


async def pinned(*turns):
    board = PinBoard()
    await board.pin_turns(list(turns))
    return board


async def stored_pins():
    """The pins that the next app would find."""
    board = PinBoard()
    await board.refresh()
    assert board.refusals == []
    return board.pins


# What a pin holds


async def test_a_relaunch_is_replayed_beside_the_pin_and_no_secret_is_stored(session, fake_engine, home):
    secrets = {"HF_TOKEN": "by-its-name", "MIRROR": "https://me:by-its-look@example.com", "COPY": "x-the-servers-key"}
    profile = find_profile("granite-350m").with_flags({"api-key": "the-servers-key"}).with_env(secrets)
    await session.keep_launched(profile)
    await settled(session)
    before = await play(session)
    await session.keep_launched(profile.with_flags({"tool-call-parser": "granite4"}))
    await settled(session)

    board = await pinned(before)  # only now, with another server in use
    assert board.pins[0].origin.setup.flags["tool-call-parser"] == "hermes"
    replay = await replayed(board, session)
    assert [result.outcome for result in replay.pin.turns[case_key(before.case)].results] == ["invalid", "invalid"]
    await board.pin_replay()

    first, second = await stored_pins()
    assert headings([first.origin.setup, second.origin.setup])[1] == ["tool-call-parser granite4"]
    assert contrast(first, second) == [
        "With the parser granite4, strict is off.",
        "Strict is valid in 0 of 1 prompt, down from 1.",
        "1 of 1 prompt got another answer.",
    ]
    assert contrast(second, first)[0] == "With the parser hermes, strict is on."
    stored = stored_text(home / "runs.sqlite")
    assert "MIRROR" in stored and not any(text in stored for text in ("by-its-name", "by-its-look", "the-servers-key"))
    assert stat.S_IMODE((home / "runs.sqlite").stat().st_mode) == 0o600


async def test_a_server_that_was_launched_on_the_cpu_has_ram_in_place_of_vram(session, fake_engine):
    async with session.launched(find_profile("granite-350m"), Workstation(machine(), replace(fake_engine, cpu=True))):
        origin = current_origin(session)
        resident = psutil.Process(session.launch.pid).memory_info().rss
    assert (origin.setup.gpus, origin.memory.vram) == ([], None)
    assert origin.memory.ram == pytest.approx(resident, rel=0.1)


async def test_each_turn_goes_under_the_server_that_answered_it_even_after_that_has_stopped(session, server, turn):
    server.models = ["org/large"]
    server.machine = machine_json(gpu(0, server_memory=None), gpu(1, server_memory=GIB), gpu(2, server_memory=GIB))
    await attach(session, server)
    later = await play(session, garage_with(OTHER))
    await session.stop()

    board = PinBoard()
    said = await board.pin_turns([turn, later, Turn(garage_with("From a file."), turn.results)])
    assert said == "Pinned 1 turn of tiny and 1 turn of large, without 1 turn from a file or an unknown server."
    small, large = await stored_pins()
    assert [each.case.prompt for pin in (small, large) for each in pin.turns.values()] == [GARAGE, OTHER]
    assert (small.origin.memory.vram, large.origin.memory.vram) == (17 * GIB, 2 * GIB)
    assert (small.origin.setup.vllm, len(large.origin.setup.gpus)) == ("0.35.0", 2)


async def test_a_reopened_conversation_has_no_set_up_to_be_pinned_under(turn, tmp_path):
    conversation = Conversation(Toolbox("none", []))
    conversation.record(turn)
    (tmp_path / "saved.jsonl").write_text("".join(conversation.lines()))
    conversation.reopen(list(read_cases(tmp_path / "saved.jsonl")))
    with pytest.raises(InputError, match="not known which set-up answered"):
        await pinned(*conversation.turns)
    assert await stored_pins() == []


async def test_a_lost_server_stamps_nothing(session, server, turn):
    server.stop()
    await until(lambda: session.state == "lost")
    assert current_origin(session) is None


async def test_pinning_again_keeps_the_latest_finished_turn_of_each_case(session, server, turn):
    board = await pinned(turn)
    server.script = lambda body: Reply(text="No.")
    again = await play(session, example(GARAGE).with_settings(CaseSettings(caption="Another caption.")))
    hotter = await play(session, example(GARAGE).with_params(temperature=1))
    cancelled = Turn(turn.case, session.begin_turn(turn.case, LANES).results_so_far(), origin=turn.origin)
    await board.pin_turns([turn, again, hotter, cancelled])
    (pin,) = await stored_pins()
    assert [(each.case.params.temperature, each.results[0].text) for each in pin.turns.values()] == [
        (turn.case.params.temperature, "No."),
        (1, "No."),
    ]
    with pytest.raises(InputError, match="no finished turn"):
        await board.pin_turns([cancelled])


async def test_a_change_of_policy_or_another_attached_server_gets_a_pin_of_its_own(session, server, turn):
    server.policy = Policy("typed")
    await until(lambda: session.server.policy_in_force)
    under_policy = await play(session)
    await attach(session, server)  # its other flags may have changed, unseen
    board = await pinned(turn, under_policy, await play(session))
    setups = [pin.origin.setup for pin in board.pins]
    assert headings(setups) == [["tiny", "no policy"], ["policy typed"], ["policy typed"]]


# Set-ups


def launched(model="org/small", env=None, **flags):
    return ServerInfo(model, vllm="0.35.0", flags=flags, launched=Launched("profile", env or {}))


@pytest.mark.parametrize(
    ("first", "other", "expected"),
    [
        (launched(), launched("org/large"), [["small"], ["large"]]),
        (launched(), launched("fork/small"), [["org/small"], ["fork/small"]]),
        (launched(seed=1, x=True), launched(seed=1), [["small", "x"], ["x unset"]]),
        (launched(), launched(env={"BACKEND": "b"}), [["small"], ["BACKEND b"]]),
        (launched(), launched(), [["small"], ["same set-up"]]),
        (launched(seed=1), ServerInfo("org/small"), [["small"], ["no known change"]]),
        (launched(seed=""), launched(host="::"), [["small"], ["same set-up"]]),
        (
            launched(seed=1, quantization="fp8"),
            ServerInfo("org/small", xgrammar="1"),  # its probe would tell of a quantization, and never of a seed
            [["small", "quantization fp8"], ["quantization unset"]],
        ),
        (
            ServerInfo("m", xgrammar="1", policy=PolicyInfo("typed", {})),
            ServerInfo("m", gpus=[], strict_lane="enforced"),
            [["m"], ["no known change"]],
        ),
        (
            structs.replace(launched(), flags={"kv-cache-dtype": "auto"}),
            structs.replace(launched(**{"kv-cache-dtype": "fp8"}), flags={"kv-cache-dtype": "fp8"}),
            [["small", "kv-cache-dtype auto"], ["kv-cache-dtype fp8"]],
        ),
        (
            ServerInfo("m", gpus=[], vllm="1"),
            ServerInfo("m", gpus=["NVIDIA H100"] * 2, vllm="2"),
            [["m", "CPU", "vLLM 1"], ["2 × H100", "vLLM 2"]],
        ),
        (
            ServerInfo("m", xgrammar="1", policy=PolicyInfo(None, {"a": "typed"})),
            ServerInfo("m", xgrammar="1", policy=PolicyInfo(None, {"a": "strict"})),
            [["m", "policy a typed"], ["policy a strict"]],
        ),
    ],
)
def test_columns_are_headed_by_what_differs(first, other, expected):
    assert headings([first, other]) == expected


def test_servers_that_look_alike_are_not_known_to_be_the_same():
    attached = Pin(Origin(ServerInfo("org/small")), {})
    assert attached.looks_like(attached.origin) and not attached.is_from(attached.origin)
    assert described(attached) == "org/small · other flags are not known, since it was not launched here"
    assert described(Pin(Origin(launched(seed=1)), {})) == "org/small · profile profile · seed 1 · vLLM 0.35.0"


# The replay


async def test_only_a_new_set_up_is_replayed_unasked_and_only_once(session, server, turn):
    board = await pinned(turn, await play(session, garage_with(OTHER), ["typed"]))
    assert board.replay_due(current_origin(session)) is None
    server.models = ["large"]
    await attach(session, server)
    server.requests.clear()
    replay = await replayed(board, session)
    asked = [(prompt_of(body), body["vllm_xargs"]["strictui_level"], body["model"]) for body in server.asked]
    assert sorted(asked[:2]) + asked[2:] == [
        (GARAGE, "off", "large"),
        (GARAGE, "parameter", "large"),
        (OTHER, "typed", "large"),
    ]
    assert contrast(board.pins[0], replay.pin) == ["With the model large, the answers to 2 prompts stayed the same."]
    assert board.replay_due(current_origin(session)) is None
    assert board.replay_due(current_origin(session), again=True).pin.turns == {}


async def test_a_tools_own_level_is_replayed_with_it(session, server, turn):
    case = example(GARAGE).with_tool_levels({"set_thermostat": "typed"})
    board = await pinned(await play(session, case, ["as_is"]))
    (result,) = (await replayed(board, session, again=True)).pin.turns[case_key(case)].results
    assert result.level_of("set_thermostat") == "typed"


async def test_a_lane_that_the_new_server_cannot_run_says_why_and_counts_for_nothing(session, server, turn):
    board = await pinned(await play(session, lanes=["loose", "typed"]))
    server.probe = False
    server.models = ["plain"]
    await attach(session, server)
    replay = await replayed(board, session)
    typed = replay.pin.turns[case_key(turn.case)].result("typed")
    assert typed.could_not_run and "because this server has no probe" in typed.error
    assert differs(board.pins[0].turns[case_key(turn.case)].result("typed"), typed) is None
    totals = replay.pin.totals.lane("typed")
    assert (totals.sent, totals.compared, replay.pin.origin.memory.vram) == (0, 0, None)
    assert contrast(board.pins[0], replay.pin) == [
        "With the model plain, typed could not run.",
        "The answers to 1 prompt stayed the same.",
    ]


async def test_a_removed_pin_takes_its_run_and_its_prompts_with_it(session, server, turn):
    await attach(session, server)
    board = await pinned(turn, await play(session, garage_with(OTHER)))
    replay = await replayed(board, session, again=True)
    await board.remove(board.pins[0])
    assert [each.case.prompt for pin in (*await stored_pins(), replay.pin) for each in pin.turns.values()] == [
        OTHER
    ] * 2
    await board.remove(board.pins[0])
    assert board.columns == []


async def test_a_paused_replay_goes_on_where_it_was(session, server, turn):
    board = await pinned(turn, await play(session, garage_with(OTHER)))
    server.script = lambda body: Reply(text="Half", then="stall") if prompt_of(body) == OTHER else recorded(body)
    replay = board.replay_due(current_origin(session), again=True)
    running = asyncio.create_task(replay.run(session, board.prompts, lambda: None))
    await until(lambda: replay.pin.turns)
    running.cancel()
    await asyncio.wait([running])
    server.script = recorded
    assert await replayed(board, session) is replay
    assert len(replay.pin.turns) == 2 and sum(prompt_of(body) == GARAGE for body in server.asked) == 4


async def test_a_replay_keeps_no_answer_from_a_broken_connection_or_another_server(session, server, turn):
    board = await pinned(turn)
    server.script = lambda body: recorded(body) if is_proof(body) else Reply(text="Half", then="drop")
    replay = await replayed(board, session, again=True)
    assert (replay.pin.turns, replay.problem) == ({}, "the connection to the server failed")
    assert board.replay_due(current_origin(session)) is None

    replay = board.replay_due(current_origin(session), again=True)
    server.script = recorded
    await attach(session, server)
    await replay.run(session, board.prompts, lambda: None)
    assert (replay.pin.turns, replay.problem) == ({}, "the server stopped or changed")


# Totals


def timed(turn, prompt, *, first_ms, whole_ms, compile_ms=0.0):
    """A turn of 100 tokens in its strict lane alone. With no `compile_ms`, it is as from a server with no probe."""
    strict = turn.result("strict")
    reply = structs.replace(strict.attempts[0], completion_tokens=100, first_token_ms=first_ms, duration_ms=whole_ms)
    mask = None if compile_ms is None else structs.replace(strict.mask, compile_ms=compile_ms)
    result = structs.replace(strict, attempts=[reply], mask=mask, masked=mask and True)
    return Turn(garage_with(prompt), [result])


def pin_of(*turns, model="small", vram=None):
    return Pin(Origin(ServerInfo(model), Memory(vram)), {}).with_turns(turns)


async def test_totals_count_shape_values_and_effect_apart(turn):
    pin = pin_of(turn)
    loose = pin.totals.lane("loose")
    strict = pin.totals.lane("strict")
    assert (loose.valid, loose.compared, loose.unmasked, loose.mask.ms_per_token) == (0, 0, 1, None)
    assert (strict.valid, strict.warned, strict.harmed, strict.helped, strict.compared) == (1, 1, 1, 0, 1)
    assert strict.mask.ms_per_token == 4.5 / turn.result("strict").mask.steps


def thrice(turn, **times):
    return [timed(turn, prompt, **times) for prompt in "abc"]


async def test_compiling_a_grammar_does_not_pass_for_a_slower_model(turn):
    warm = pin_of(timed(turn, "a", first_ms=200, whole_ms=2000))
    cold = pin_of(timed(turn, "a", first_ms=5200, whole_ms=7000, compile_ms=5000))
    unmeasured = pin_of(
        timed(turn, "a", first_ms=5200, whole_ms=7000, compile_ms=None),
        timed(turn, "b", first_ms=200, whole_ms=2000, compile_ms=None),
    )
    speeds = [pin.speed("strict") for pin in (warm, cold, unmeasured)]
    assert [(speed.turns, speed.tokens_per_second, speed.first_token_ms) for speed in speeds] == [(1, 50, 200)] * 3


async def test_a_change_of_speed_is_told_unless_chance_a_cache_or_another_load_explains_it(turn):
    first = pin_of(*thrice(turn, first_ms=1000, whole_ms=2000), vram=17 * GIB)
    slower = thrice(turn, first_ms=2000, whole_ms=4000)
    assert contrast(first, pin_of(*slower, model="large", vram=20 * GIB)) == [
        "With the model large, strict went from 50.0 to 25.0 tokens a second over 3 turns.",
        "The answers to 3 prompts stayed the same.",
        "VRAM rose by 3.2 GB.",
    ]
    assert contrast(first, pin_of(*slower[:2])) == ["Asked again, the answers to 2 prompts stayed the same."]
    cached = pin_of(*thrice(turn, first_ms=10, whole_ms=1010))
    assert contrast(first, cached) == ["Asked again, the answers to 3 prompts stayed the same."]
    beside_another_lane = [replace(each, results=[turn.result("loose"), *each.results]) for each in slower]
    assert contrast(first, pin_of(*beside_another_lane)) == contrast(first, cached)
    assert "no answer can be compared" in contrast(first, pin_of(timed(turn, "d", first_ms=1, whole_ms=2)))[0]


async def test_a_mask_is_said_to_be_off_only_where_that_was_seen(session, server, turn):
    def with_strict(case, **changes):
        return pin_of(Turn(case, [turn.result("loose"), structs.replace(turn.result("strict"), **changes)]))

    assert contrast(with_strict(turn.case), with_strict(turn.case, masked=False))[0] == "Asked again, strict is off."
    assert "off" not in str(contrast(pin_of(turn), with_strict(turn.case, masked=None)))
    no_tools = turn.case.without_tools()
    assert "off" not in str(contrast(with_strict(no_tools, masked=None), with_strict(no_tools, masked=False)))


def test_a_changed_value_is_news_though_every_call_is_valid():
    def with_strict(arguments):
        judged_turn = turn_of(case_for({}, None), loose=judged({}, {"a": 1}), strict=judged({}, arguments))
        return pin_of(Turn(judged_turn.case, judged_turn.results))

    assert contrast(with_strict({"a": 1}), with_strict({"a": 2})) == [
        "Asked again, strict changes values in 1 of 1 prompt, up from 0.",
        "1 of 1 prompt got another answer.",
    ]


# In the store


async def test_a_stored_pin_keeps_every_digit_and_any_line_separator(session, server, turn):
    arguments = '{"room": "a\u2028b", "degrees": 20.000000000000000000001}'
    server.script = lambda body: Reply([("set_thermostat", arguments)])
    played = await play(session)
    await pinned(played)
    (stored,) = (await stored_pins())[0].turns.values()
    assert stored.results[0].calls[0].decoded["degrees"] == Decimal("20.000000000000000000001")
    assert differs(stored.results[0], played.results[0]) is False and case_key(stored.case) == case_key(played.case)


async def test_a_pin_keeps_the_order_of_each_turns_lanes(session, turn):
    await pinned(turn, await play(session, garage_with(OTHER), ["typed", "strict", "loose"]))
    (pin,) = await stored_pins()
    assert [[result.label for result in each.results] for each in pin.turns.values()] == [
        LANES,
        ["typed", "strict", "loose"],
    ]


async def test_the_commands_read_a_pin_as_a_finished_run(session, server, turn, cli):
    async def runs(*arguments):
        return await asyncio.to_thread(cli, "runs", *arguments)

    board = await pinned(turn)
    assert (await runs("show", "pin-tiny-1", "--json")).json["lanes"]["strict"]["valid_turns"] == 1
    server.script = lambda body: Reply(text="No.")
    await board.pin_turns([await play(session), await play(session, garage_with(OTHER), ["strict"])])
    shown = (await runs("show", "pin-tiny-1", "--json")).json
    assert shown["lanes"]["strict"]["valid_turns"] == 0
    assert shown["warnings"] == ["Only 1 of its 2 cases can be counted, since their lanes differ."]

    server.script = recorded
    server.models = ["org/large"]
    await attach(session, server)
    await replayed(board, session)
    await board.pin_replay()
    listed = (await runs("list", "--json")).json["runs"]
    assert [(run["name"], run["kind"], run["done"], run["state"], run["setup"]["pin"]["vram"]) for run in listed] == [
        ("pin-large-1", "bench", 2, "done", 17 * GIB),
        ("pin-tiny-1", "bench", 2, "done", 17 * GIB),
    ]
    compared = (await runs("compare", "pin-tiny-1", "pin-large-1", "--json")).json
    assert (compared["setup"], compared["matched"]) == ({"model": ["tiny", "org/large"]}, 2)
    for form in ("jsonl", "csv", "md", "html"):
        assert (await runs("export", "pin-tiny-1", "--format", form)).status == 0
    assert OTHER in (await runs("show", "pin-tiny-1", "--case", 2)).out
    for command in (["bench", "builtin"], ["trial"]):
        assert "is a pin" in (await asyncio.to_thread(cli, *command, "--resume", "pin-tiny-1", "--url", server.url)).err

    assert (await runs("delete", "pin-tiny-1")).status == 0
    gone = board.pins[0]
    await board.remove(gone)
    assert [pin.run.name for pin in board.pins] == ["pin-large-1"]


async def test_two_apps_see_each_others_pins(turn):
    one = await pinned(turn)
    other = await pinned(replace(turn, origin=Origin(launched())))
    await one.refresh()
    assert [pin.run.name for pin in one.pins] == [pin.run.name for pin in other.pins] == ["pin-tiny-1", "pin-small-1"]
    assert one.pins[0].is_from(turn.origin) and not other.pins[0].is_from(turn.origin)


async def test_a_replay_is_pinned_once_though_the_key_is_pressed_twice_and_the_sheet_is_left(session, turn):
    board = await pinned(turn)
    await replayed(board, session, again=True)
    presses = [asyncio.create_task(board.pin_replay()) for _ in range(2)]
    await asyncio.sleep(0)
    for press in presses:
        press.cancel()
    await board.refresh()
    assert (len(board.pins), board.replay) == (2, None)


async def test_a_failure_halfway_leaves_a_pin_as_it_was(session, server, turn, monkeypatch):
    board = await pinned(turn)
    server.script = lambda body: Reply(text="No.")
    again = await play(session)
    add_result = RunStore.add_result

    def add_only_loose(store, run, position, case, result, **more):
        if result.label != "loose":
            raise InputError("The disk is full.")
        add_result(store, run, position, case, result, **more)

    monkeypatch.setattr(RunStore, "add_result", add_only_loose)
    with pytest.raises(InputError, match="disk is full"):
        await board.pin_turns([again])
    for pin in (*board.pins, *await stored_pins()):
        assert [result.outcome for result in pin.turns[case_key(turn.case)].results] == ["invalid", "valid"]


async def test_a_damaged_pin_is_named_and_the_others_open(turn):
    await pinned(turn, replace(turn, origin=Origin(launched())))
    with open_store() as store:
        store.database.rows("UPDATE results SET result = '{' WHERE run = 1")
    board = PinBoard()
    await board.refresh()
    assert [pin.run.name for pin in board.pins] == ["pin-small-1"]
    assert board.refusals == ["The pin pin-tiny-1 is damaged. Remove it with `strictui runs delete pin-tiny-1`."]


async def test_the_limits_refuse_more_and_lose_nothing(session, turn, monkeypatch):
    monkeypatch.setattr(board_module, "MAX_PINS", 1)
    monkeypatch.setattr(board_module, "MAX_TURNS", 1)
    board = await pinned(turn)
    with pytest.raises(InputError, match="at most 1 turns"):
        await board.pin_turns([await play(session, garage_with(OTHER))])
    with pytest.raises(InputError, match="At most 1 pins"):
        await board.pin_turns([replace(turn, origin=Origin(launched()))])
    replay = await replayed(board, session, again=True)
    with pytest.raises(InputError, match="At most 1 pins"):
        await board.pin_replay()
    assert board.replay is replay and [len(pin.turns) for pin in (*board.pins, *await stored_pins())] == [1, 1]


def test_a_change_to_a_hidden_variable_is_seen_and_neither_value_is_kept():
    def set_up(mode):
        return ServerInfo("m", launched=Launched("p", {"ACME_MODE": mode, "HF_TOKEN": f"of-{mode}"})).public()

    fast, slow = set_up("fast"), set_up("slow")
    assert not known_differences(fast, set_up("fast").public())
    (phrase,) = headings([fast, slow])[1]
    assert phrase.startswith("ACME_MODE <hidden ") and "slow" not in repr(slow)
