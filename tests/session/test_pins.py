"""Pins and their replay, with no front end."""

import asyncio
import json
import stat
from dataclasses import replace
from decimal import Decimal

import psutil
import pytest
from msgspec import structs

from strictui.api.cases import read_cases
from strictui.engine.catalogue import find_profile
from strictui.model.case import CaseSettings
from strictui.model.policy import PolicyStatus
from strictui.model.target import Target
from strictui.probe.policy import Policy
from strictui.session.conversation import Conversation, Turn
from strictui.session.origin import Launched, Memory, Origin, ServerSetup, current_origin
from strictui.session.pins import board as board_module
from strictui.session.pins import pin as pin_module
from strictui.session.pins.board import PinBoard, pins_dir
from strictui.session.pins.contrast import contrast, differs
from strictui.session.pins.pin import Pin, case_key
from strictui.session.pins.setups import described, headings, is_same, looks_alike
from strictui.session.pins.totals import could_not_run, lane_totals
from strictui.session.session import Session
from strictui.session.toolbox import Toolbox
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError
from tests.fakes.server import GIB, Reply, gpu, is_proof, machine, machine_json, prompt_of, recorded
from tests.helpers import GARAGE, example, garage_with, until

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


def pinned(*turns):
    board = PinBoard()
    board.pin_turns(list(turns))
    return board


# What a pin holds


async def test_a_relaunch_is_replayed_beside_the_pin_and_no_secret_is_stored(session, fake_engine):
    secrets = {"HF_TOKEN": "by-its-name", "MIRROR": "https://me:by-its-look@example.com", "COPY": "x-the-servers-key"}
    profile = find_profile("granite-350m").with_flags({"api-key": "the-servers-key"}).with_env(secrets)
    await session.keep_launched(profile)
    await settled(session)
    before = await play(session)
    await session.keep_launched(profile.with_flags({"tool-call-parser": "granite4"}))
    await settled(session)

    board = pinned(before)  # only now, with another server in use
    assert board.pins[0].origin.setup.launched.flags["tool-call-parser"] == "hermes"
    replay = await replayed(board, session)
    assert [result.outcome for result in replay.pin.turns[case_key(before.case)].results] == ["invalid", "invalid"]
    board.pin_replay()

    first, second = PinBoard().pins
    assert headings([first.origin.setup, second.origin.setup])[1] == ["tool-call-parser granite4"]
    assert contrast(first, second).startswith("With tool-call-parser granite4, 1 of 1 prompt got another answer, ")
    assert "strict is valid in 1 fewer" in contrast(first, second)
    stored = first.path.read_text() + second.path.read_text()
    assert "MIRROR" in stored and not any(text in stored for text in ("by-its-name", "by-its-look", "the-servers-key"))
    assert stat.S_IMODE(first.path.stat().st_mode) == 0o600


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
    said = board.pin_turns([turn, later, Turn(garage_with("From a file."), turn.results)])
    assert str(said) == "Pinned 1 turn of tiny and 1 turn of large, without 1 turn from a file or an unknown server."
    small, large = PinBoard().pins
    assert [each.case.prompt for pin in (small, large) for each in pin.turns.values()] == [GARAGE, OTHER]
    assert (small.origin.memory.vram, large.origin.memory.vram) == (17 * GIB, 2 * GIB)
    assert (small.origin.setup.vllm, len(large.origin.setup.gpus)) == ("0.35.0", 2)


async def test_a_reopened_conversation_has_no_set_up_to_be_pinned_under(turn, tmp_path):
    conversation = Conversation(Toolbox("none", []))
    conversation.record(turn)
    (tmp_path / "saved.jsonl").write_text("".join(conversation.lines()))
    conversation.reopen(list(read_cases(tmp_path / "saved.jsonl")))
    with pytest.raises(InputError, match="not known which set-up answered"):
        pinned(*conversation.turns)
    assert not pins_dir().exists()


async def test_a_lost_server_stamps_nothing(session, server, turn):
    server.stop()
    await until(lambda: session.state == "lost")
    assert current_origin(session) is None


async def test_pinning_again_keeps_the_latest_finished_turn_of_each_case(session, server, turn):
    board = pinned(turn)
    server.script = lambda body: Reply(text="No.")
    again = await play(session, example(GARAGE).with_settings(CaseSettings(caption="Another caption.")))
    hotter = await play(session, example(GARAGE).with_params(temperature=1))
    cancelled = Turn(turn.case, session.begin_turn(turn.case, LANES).results_so_far(), origin=turn.origin)
    board.pin_turns([turn, again, hotter, cancelled])
    (pin,) = PinBoard().pins
    assert [(each.case.params.temperature, each.results[0].text) for each in pin.turns.values()] == [
        (turn.case.params.temperature, "No."),
        (1, "No."),
    ]
    with pytest.raises(InputError, match="no finished turn"):
        board.pin_turns([cancelled])


async def test_a_change_of_policy_or_another_attached_server_gets_a_pin_of_its_own(session, server, turn):
    server.policy = Policy("typed")
    await until(lambda: session.server.policy_in_force)
    under_policy = await play(session)
    await attach(session, server)  # its other flags may have changed, unseen
    board = pinned(turn, under_policy, await play(session))
    setups = [pin.origin.setup for pin in board.pins]
    assert headings(setups) == [["tiny", "no policy"], ["policy typed"], ["policy typed"]]


# Set-ups


def launched(model="org/small", env=None, **flags):
    return ServerSetup(model, vllm="0.35.0", launched=Launched("profile", flags, env or {}))


@pytest.mark.parametrize(
    ("first", "other", "expected"),
    [
        (launched(), launched("org/large"), [["small"], ["large"]]),
        (launched(), launched("fork/small"), [["org/small"], ["fork/small"]]),
        (launched(seed=1, x=True), launched(seed=1), [["small", "x"], ["x unset"]]),
        (launched(), launched(env={"BACKEND": "b"}), [["small"], ["BACKEND b"]]),
        (launched(), launched(), [["small"], ["same set-up"]]),
        (launched(seed=1), ServerSetup("org/small"), [["small"], ["no known change"]]),
        (
            structs.replace(launched(), flags={"kv-cache-dtype": "auto"}),
            structs.replace(launched(**{"kv-cache-dtype": "fp8"}), flags={"kv-cache-dtype": "fp8"}),
            [["small", "kv-cache-dtype auto"], ["kv-cache-dtype fp8"]],
        ),
        (
            ServerSetup("m", gpus=[], vllm="1"),
            ServerSetup("m", gpus=["NVIDIA H100"] * 2, vllm="2"),
            [["m", "CPU", "vLLM 1"], ["2 × H100", "vLLM 2"]],
        ),
        (
            ServerSetup("m", policy=PolicyStatus(tools={"a": "typed"})),
            ServerSetup("m", policy=PolicyStatus(tools={"a": "strict"})),
            [["m", "policy a typed"], ["policy a strict"]],
        ),
    ],
)
def test_columns_are_headed_by_what_differs(first, other, expected):
    assert headings([first, other]) == expected


def test_servers_that_look_alike_are_not_known_to_be_the_same():
    attached = ServerSetup("org/small")
    assert looks_alike(attached, attached) and not is_same(Origin(attached), Origin(attached))
    assert "other flags are not known" in described(attached) and "not known" not in described(launched())


# The replay


async def test_only_a_new_set_up_is_replayed_unasked_and_only_once(session, server, turn):
    board = pinned(turn, await play(session, garage_with(OTHER), ["typed"]))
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
    assert contrast(board.pins[0], replay.pin).startswith("With large, the answers to 2 prompts stayed the same")
    assert board.replay_due(current_origin(session)) is None
    assert board.replay_due(current_origin(session), again=True).pin.turns == {}


async def test_a_tools_own_level_is_replayed_with_it(session, server, turn):
    case = example(GARAGE).with_tool_levels({"set_thermostat": "typed"})
    board = pinned(await play(session, case, ["as_is"]))
    (result,) = (await replayed(board, session, again=True)).pin.turns[case_key(case)].results
    assert result.level_of("set_thermostat") == "typed"


async def test_a_lane_that_the_new_server_cannot_run_says_why_and_counts_for_nothing(session, server, turn):
    board = pinned(await play(session, lanes=["loose", "typed"]))
    server.probe = False
    server.models = ["plain"]
    await attach(session, server)
    replay = await replayed(board, session)
    typed = replay.pin.turns[case_key(turn.case)].result("typed")
    assert could_not_run(typed) and "because this server has no probe" in typed.error
    assert differs(board.pins[0].turns[case_key(turn.case)].result("typed"), typed) is None
    assert (lane_totals(replay.pin, "typed").turns, replay.pin.origin.memory.vram) == (0, None)
    assert (
        contrast(board.pins[0], replay.pin)
        == "With plain, the answers to 1 prompt stayed the same, and typed could not run."
    )


async def test_a_removed_pin_takes_its_file_and_its_prompts_with_it(session, server, turn):
    await attach(session, server)
    board = pinned(turn, await play(session, garage_with(OTHER)))
    replay = await replayed(board, session, again=True)
    board.remove(board.pins[0])
    assert [each.case.prompt for pin in (*PinBoard().pins, replay.pin) for each in pin.turns.values()] == [OTHER] * 2
    board.remove(board.pins[0])
    assert board.columns == []


async def test_a_paused_replay_goes_on_where_it_was(session, server, turn):
    board = pinned(turn, await play(session, garage_with(OTHER)))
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
    board = pinned(turn)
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
    return Pin(Origin(ServerSetup(model), Memory(vram)), {}).with_turns(turns)


async def test_totals_count_shape_values_and_effect_apart(turn):
    pin = pin_of(turn)
    loose = lane_totals(pin, "loose")
    strict = lane_totals(pin, "strict")
    assert (loose.valid, loose.compared, loose.is_unmasked, loose.mask_ms_per_token) == (0, None, True, None)
    assert (strict.valid, strict.warned, strict.changed, strict.repaired, strict.compared) == (1, 1, 1, 0, 1)
    assert strict.mask_ms_per_token == 4.5 / turn.result("strict").mask.steps


def thrice(turn, **times):
    return [timed(turn, prompt, **times) for prompt in "abc"]


async def test_compiling_a_grammar_does_not_pass_for_a_slower_model(turn):
    warm = pin_of(timed(turn, "a", first_ms=200, whole_ms=2000))
    cold = pin_of(timed(turn, "a", first_ms=5200, whole_ms=7000, compile_ms=5000))
    unmeasured = pin_of(
        timed(turn, "a", first_ms=5200, whole_ms=7000, compile_ms=None),
        timed(turn, "b", first_ms=200, whole_ms=2000, compile_ms=None),
    )
    speeds = [lane_totals(pin, "strict").speed for pin in (warm, cold, unmeasured)]
    assert [(speed.turns, speed.tokens_per_second, speed.first_token_ms) for speed in speeds] == [(1, 50, 200)] * 3


async def test_a_change_of_speed_is_told_unless_chance_a_cache_or_another_load_explains_it(turn):
    first = pin_of(*thrice(turn, first_ms=1000, whole_ms=2000), vram=17 * GIB)
    slower = thrice(turn, first_ms=2000, whole_ms=4000)
    assert contrast(first, pin_of(*slower, model="large", vram=20 * GIB)) == (
        "With large, the answers to 3 prompts stayed the same, "
        "strict went from 50.0 to 25.0 tokens a second over 3 turns, and VRAM rose by 3.0 GiB."
    )
    assert "tokens a second" not in contrast(first, pin_of(*slower[:2]))
    cached = pin_of(*thrice(turn, first_ms=10, whole_ms=1010))
    assert contrast(first, cached) == "Asked again, the answers to 3 prompts stayed the same."
    beside_another_lane = [replace(each, results=[turn.result("loose"), *each.results]) for each in slower]
    assert "tokens a second" not in contrast(first, pin_of(*beside_another_lane))
    assert "no answer can be compared" in contrast(first, pin_of(timed(turn, "d", first_ms=1, whole_ms=2)))


# The files


async def test_a_stored_pin_keeps_every_digit_and_any_line_separator(session, server, turn):
    arguments = '{"room": "a\u2028b", "degrees": 20.000000000000000000001}'
    server.script = lambda body: Reply([("set_thermostat", arguments)])
    played = await play(session)
    pinned(played)
    (stored,) = PinBoard().pins[0].turns.values()
    assert stored.results[0].calls[0].decoded["degrees"] == Decimal("20.000000000000000000001")
    assert differs(stored.results[0], played.results[0]) is False and case_key(stored.case) == case_key(played.case)


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (lambda first, line: [json.dumps({"version": 2}), line], "line 1: this is format version 2"),
        (lambda first, line: [first, line[:100]], "line 2: this pin is damaged: it is not valid JSON"),
        (lambda first, line: [first], "it holds 0 of its 1 turns"),
        (lambda first, line: [], "it is empty"),
        (lambda first, line: ["[]", line], "line 1: this pin is damaged"),
        (lambda first, line: [first.replace('"tiny"', "3"), line], "setup.model"),
        (lambda first, line: [first, line.replace('"lane": "strict"', '"lane": "new"')], "no lane is named 'new'"),
        (lambda first, line: [first, line.replace('"outcome": "valid"', '"outcome": 1')], "results.1.outcome"),
    ],
)
async def test_a_newer_or_damaged_file_is_refused_by_name_and_left_as_it_is(turn, damage, why):
    path = pinned(turn).pins[0].path
    text = "\n".join(damage(*path.read_text().splitlines()))
    path.write_text(text)
    board = PinBoard()
    (refusal,) = board.refusals
    assert board.pins == [] and str(path) in refusal and why in refusal
    board.pin_turns([turn])
    board.remove(board.pins[0])
    assert list(pins_dir().iterdir()) == [path] and path.read_text() == text


async def test_the_limits_refuse_more_and_lose_nothing(session, turn, monkeypatch):
    monkeypatch.setattr(board_module, "MAX_PINS", 1)
    monkeypatch.setattr(pin_module, "MAX_TURNS", 1)
    board = pinned(turn)
    with pytest.raises(InputError, match="at most 1 turns"):
        board.pin_turns([await play(session, garage_with(OTHER))])
    with pytest.raises(InputError, match="At most 1 pins"):
        board.pin_turns([replace(turn, origin=Origin(launched()))])
    replay = await replayed(board, session, again=True)
    with pytest.raises(InputError, match="At most 1 pins"):
        board.pin_replay()
    monkeypatch.setattr(pin_module, "MAX_CHARACTERS", 100)
    with pytest.raises(InputError, match="MB"):
        board.pin_turns([turn])
    assert board.replay is replay and [len(pin.turns) for pin in (*board.pins, *PinBoard().pins)] == [1, 1]


def test_a_change_to_a_hidden_variable_is_seen_and_neither_value_is_kept():
    def set_up(mode):
        return ServerSetup("m", launched=Launched("p", {}, {"ACME_MODE": mode, "HF_TOKEN": f"of-{mode}"})).public()

    fast, slow = set_up("fast"), set_up("slow")
    assert looks_alike(fast, set_up("fast").public()) and not looks_alike(fast, slow)
    (phrase,) = headings([fast, slow])[1]
    assert phrase.startswith("ACME_MODE <hidden ") and "slow" not in repr(slow)
