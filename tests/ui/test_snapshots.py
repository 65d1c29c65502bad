"""Pictures of fixed states. After a change that is meant, look at the report, then use --snapshot-update."""

import itertools
import time

import pytest
from msgspec.structs import replace

from strictui.api.http import ProbeStatus
from strictui.checks.turn.judged_turn import judge_turn
from strictui.engine.diagnosis import diagnose
from strictui.engine.log import LaunchStage
from strictui.engine.profiles.catalogue import find_profile
from strictui.model.figures import MaskCost, MaskMeter, Sample
from strictui.model.levels import PolicyStatus
from strictui.model.reply import Call, Reply
from strictui.model.target import Target
from strictui.playground.conversation import Turn
from strictui.runs.bench.suite import open_suite
from strictui.runs.load.apart import LoadProgress
from strictui.runs.load.measured import Spell, store_entry
from strictui.runs.setup import LoadPlan, LoadSetup
from strictui.runs.store.runs import open_store
from strictui.session.launch import Launch
from strictui.session.origin import ServerInfo
from strictui.session.server import Proof, Server
from strictui.session.workstation import Workstation
from strictui.ui.app import StrictuiApp
from strictui.ui.opening import Opening
from strictui.ui.runs.jobs import Job
from strictui.ui.runs.load_test import LoadSheet
from tests.fakes.calls import counts_of
from tests.fakes.server import RECORDED, gpu, machine, mask_meter
from tests.fakes.xray import GARAGE_XRAY
from tests.helpers import DATA, GARAGE, evaluated, example, until
from tests.ui.clinic import store_trial
from tests.ui.driver import Driver

SMALL, LARGE = (80, 24), (160, 48)


class Address:
    url, has_key = "http://127.0.0.1:8000", False


def ready(app, gpus=1):
    app.session.server = Server(Address(), "org/qwen3-8b", "0.35.0", ProbeStatus({}, {}, []), Proof("enforced"))
    app.session.become("ready")
    for step in range(24):
        cards = [gpu(n, utilisation=(step * 7 + n * 11) % 100) for n in range(gpus)]
        app.session.add_sample(
            Sample(machine(*cards), MaskMeter.from_json(mask_meter()), 0.007, None, 20 + step % 6 * 4, 80, 0.03, 2, 0),
            at=step * 2,
        )


async def answered(app, prompt=GARAGE, gpus=1):
    ready(app, gpus)
    case, results = example(prompt), []
    for lane in ("loose", "strict"):
        reply = Reply([Call(**call) for call in RECORDED[case.prompt][lane]], completion_tokens=29)
        result = evaluated(case, reply, GARAGE_XRAY if (lane, prompt) == ("strict", GARAGE) else None)
        mask = MaskCost(steps=29 * (lane == "strict"), total_ms=4.5)
        results.append(replace(result, label=lane, duration_ms=710, mask=mask))
    results = judge_turn(case, results).results
    app.screen.tally.add(judge_turn(case, results))
    await app.screen.show_turn(Turn(case, results))


async def empty(app):
    ready(app)


async def chinese_without_a_gpu(app):
    await answered(app, "北京", gpus=0)


async def eight_gpus(app):
    await answered(app, gpus=8)


async def light(app):
    app.theme = "textual-light"
    await answered(app)


async def lost(app):
    await answered(app)
    app.session.add_sample(Sample(lost=True), at=56)
    app.session.become("lost")


async def starting(app):
    app.session.name, app.session.launch = "qwen3-8b", Launch(find_profile("qwen3-8b"), Workstation(machine(), None))
    app.session.launch.workstation = Workstation(machine(), "an engine")
    app.session.launch.log.stages = [LaunchStage("Importing vLLM", 1, 13), LaunchStage("Getting the weights", 13, 95)]
    app.session.become("starting")


async def failed(app):
    app.session.name, app.session.profile = "qwen3-8b", find_profile("qwen3-8b")
    app.session.failure = diagnose((DATA / "logs" / "kv_cache_too_small.log").read_text().splitlines())
    app.session.become("failed")


def app_in(state, monkeypatch, keys=()):
    monkeypatch.setattr(StrictuiApp, "connect", lambda self: None)

    async def prepare(pilot):
        await until(lambda: pilot.app.screen.conversation.toolbox.tools)
        await state(pilot.app)
        await pilot.press(*keys)
        await pilot.pause()

    return {"app": StrictuiApp(Opening(Target(url=Address.url))), "run_before": prepare}


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])
@pytest.mark.parametrize("state", [empty, answered, chinese_without_a_gpu, eight_gpus, light, lost, starting, failed])
def test_playground(snap_compare, monkeypatch, state, size):
    assert snap_compare(**app_in(state, monkeypatch), terminal_size=size)


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])
def test_traffic(snap_compare, monkeypatch, size):
    async def counted(app):
        ready(app)
        app.session.server.update_policy(PolicyStatus("guarded", {"cancel_job": "envelope"}), None)
        app.session.server.probe = replace(app.session.server.probe, levels=["typed", "guarded"])
        calls = counts_of(
            ("get_weather", "guarded", "v" * 40),
            ("set_dose", "guarded", "vvdvravv", "mg is over 1000"),
            ("cancel_job", "envelope", "viiviii", "its JSON is encoded twice"),
        )
        app.session.add_sample(replace(app.session.latest, calls=calls), at=48)

    monkeypatch.setattr(time, "localtime", time.gmtime)
    monkeypatch.setattr("strictui.model.calls.STALE_SECONDS", 2**40)
    assert snap_compare(**app_in(counted, monkeypatch, ["f4"]), terminal_size=size)


async def under_load(app):
    """A load test whose last concurrency has not begun."""
    ready(app)
    plan = LoadPlan(["loose", "guarded", "strict"], [1, 4, 16, 64, 256], 5, rounds=3, cases=100)
    with open_store() as store:
        run = store.create_load(None, LoadSetup(open_suite("builtin").info, plan, ServerInfo("org/qwen3-8b", gpus=[])))
        for concurrency, number, lane in itertools.product(plan.concurrency[:-1], (1, 2, 3), plan.lanes):
            cost = {"loose": 0, "guarded": 0.0004, "strict": 0.002}[lane] * concurrency * (0.9 + number / 20)
            seconds = (0.4 + concurrency / 100) * (1 + cost)
            right = {"loose": 130, "guarded": 160, "strict": 150}[lane] * concurrency
            requests = 200 * concurrency
            spell = Spell(
                lane=lane, concurrency=concurrency, round=number, requests=requests, errors=0, tokens=requests * 30,
                request_seconds=requests * seconds, right=right, valid=right, own_cpu=0.1, own_delay_ms=0,
                first_token_ms=[20 + 2 * concurrency + 900 * cost], gpu_utilisation=82,
            )  # fmt: skip
            store_entry(store, run, spell, 200)
    job = Job(app.session, print)
    job.name, job.load_progress = run.name, LoadProgress(run.name, "loose at 256 requests, round 1", "about 60 s left")
    app.push_screen(LoadSheet(job=job))
    await until(lambda: app.screen.query("Panel") and app.screen._report)


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])
def test_load(snap_compare, monkeypatch, size):
    assert snap_compare(**app_in(under_load, monkeypatch), terminal_size=size)


def test_without_colour(snap_compare, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert snap_compare(**app_in(answered, monkeypatch), terminal_size=SMALL)


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "160x48"])
@pytest.mark.parametrize("view", ["answer", "cases", "case"])
def test_run(snap_compare, monkeypatch, cli, server, view, size):
    steps = [("f5", "recommended"), ("enter", "d Deploy"), ("down", "Worst in strict")]
    if view != "answer":
        steps += [("enter", "Show which cases?"), ("enter", "The mg is 1500")]
    if view == "case":
        steps.append(("enter", "silently wrong"))

    async def opened(pilot):
        user = Driver(pilot)
        for key, wanted in steps:
            await user.press(key)
            await user.sees(wanted)

    monkeypatch.setattr(StrictuiApp, "connect", lambda self: None)
    monkeypatch.setattr("strictui.report.words.duration", lambda milliseconds: "1 ms")
    store_trial(cli, server)
    assert snap_compare(StrictuiApp(Opening(Target(url=Address.url))), run_before=opened, terminal_size=size)


@pytest.mark.parametrize("key", ["right_square_bracket", "l"], ids=["xray", "finding"])
def test_inspector(snap_compare, monkeypatch, key):
    assert snap_compare(**app_in(answered, monkeypatch, ["escape", "i", key]), terminal_size=SMALL)
