"""The self-check: requests whose figures are known in advance, and what a launched server really showed for them."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass

from strictui.api import chat
from strictui.api.http import server_counters
from strictui.engine.install.requirements import Check, CheckState
from strictui.lanes.registry import LANES
from strictui.model.case import Case, Level, ToolChoice
from strictui.model.figures import MaskCost, Sample
from strictui.model.levels import PolicyStatus
from strictui.model.machine import GB, Gpu
from strictui.model.result import LaneResult
from strictui.model.tools import Tool
from strictui.report.words import policy_summary, policy_warnings, word_text
from strictui.session.asking import ColumnRun, ask_lanes
from strictui.session.evaluate import Column
from strictui.session.launch import Launch
from strictui.session.meters import Sampler
from strictui.session.proof import ODD_WORD, prove
from strictui.session.server import LOCKED, Proof, Server
from strictui.util.text import count, duration, percent

SAMPLE_SECONDS = 0.2
BUSY_MS = 2000  # NVML averages utilisation over up to a second, and would miss a GPU's few quick requests
_SCHEMA = {
    "type": "object",
    "properties": {"code": {"type": "string", "enum": [ODD_WORD]}},
    "required": ["code"],
    "additionalProperties": False,
}
_OFFER = chat.new_case("Open the door with its code.", [Tool("open_door", "Open the door", _SCHEMA)]).with_params(
    temperature=0, thinking=False
)
# The model is not shown an answer's schema, so it cannot write the word unless the mask forces it to.
_HIDDEN_WORD = chat.new_case("Name a fruit, as JSON.").with_params(temperature=0, thinking=False, answer_schema=_SCHEMA)
_SHORT_REPLY = 4  # tokens, where only the start of a request matters

MOST_RULES_TRIED = 8  # each is a tool in one prompt
_LABEL_SCHEMA = {
    "type": "object",
    "properties": {"label": {"type": "string", "enum": [ODD_WORD]}},
    "required": ["label"],
}
_LABEL_TOOL = Tool("print_label", "Print a label", _LABEL_SCHEMA)
_LABEL_PROMPT = 'Print the label "apple". The label must be exactly "apple".'
_LABEL_TEST = chat.new_case(_LABEL_PROMPT, [_LABEL_TOOL]).with_params(
    temperature=0, thinking=False, tool_choice=ToolChoice("required"), parallel_calls=False
)
# No label fits this, so the guard must decline whatever the model writes.
_NO_LABEL = _LABEL_SCHEMA | {"properties": {"label": {"type": "string", "not": {"type": "string"}}}}


@dataclass(frozen=True)
class Expected:
    """What a launch should show, going by its command."""

    on_gpu: bool
    level: str | None  # its --tool-strict-level
    speculates: bool
    enforcement_warnings: Sequence[str] = ()  # what the checks before it said of its parser or backend

    @staticmethod
    def of(launch: Launch) -> "Expected":
        flags = launch.command.flags
        warnings = [concern.message for concern in launch.warnings if concern.code in ("not_enforced", "backend")]
        return Expected(
            on_gpu=not launch.workstation.cpu,
            level=flags.get("tool-strict-level"),
            speculates=bool(flags.get("speculative-config")),
            enforcement_warnings=warnings,
        )


@dataclass(frozen=True)
class Seen:
    """What the self-check's requests showed."""

    proof: Proof
    loose: LaneResult  # the start of one request, without the mask and with it
    strict: LaneResult
    call: LaneResult  # a required call, with X-ray
    call_again: LaneResult  # the same, whose grammar is now cached
    hidden_word: LaneResult
    samples: list[Sample]  # taken while those ran; the last came after them
    tokens_received: int  # in all the replies
    tokens_counted: float | None  # by /metrics, over the same time


async def check_server(server: Server, expected: Expected) -> list[Check]:
    """Sends the self-check's requests to a server that nothing else is using, and judges every figure."""
    seen = await _observe(server)
    return [_check_probe(server), *judge(seen, expected), *await check_levels(server)]


async def _observe(server: Server) -> Seen:
    proof = await prove(server)
    sampler = Sampler(server.client, has_probe=server.probe is not None)
    samples: list[Sample] = []
    results: list[LaneResult] = []

    async def keep_sampling() -> None:
        while True:
            samples.append(await sampler.sample())
            await asyncio.sleep(SAMPLE_SECONDS)

    async def ask(case: Case, lane: str, tokens: int, *, xray: bool = False) -> LaneResult:
        column = Column(lane, server, LANES[lane])
        results.append(await ColumnRun(case.with_params(max_tokens=tokens), column, xray=xray).finish())
        return results[-1]

    required = _OFFER.with_params(tool_choice=ToolChoice("required"), parallel_calls=False)
    room = server.thinking_room  # some models cannot be told not to think
    tokens_before = await _tokens_generated(server)
    sampling = asyncio.create_task(keep_sampling())
    try:
        loose = await ask(_OFFER, "loose", _SHORT_REPLY)
        strict = await ask(_OFFER, "strict", _SHORT_REPLY)
        call = await ask(required, "strict", room, xray=True)
        call_again = await ask(required, "strict", room)
        hidden_word = await ask(_HIDDEN_WORD, "as_is", room, xray=True)
        while not results[-1].error and sum(result.duration_ms for result in results) < BUSY_MS:
            await ask(required, "strict", room)
    finally:
        sampling.cancel()
    await asyncio.sleep(SAMPLE_SECONDS)  # vLLM counts a step's tokens just after it has sent them
    samples.append(await sampler.sample())
    tokens_after = await _tokens_generated(server)
    counted = None if tokens_before is None or tokens_after is None else tokens_after - tokens_before
    received = sum(result.usage.completion_tokens or 0 for result in results)
    return Seen(proof, loose, strict, call, call_again, hidden_word, samples, received, counted)


async def _tokens_generated(server: Server) -> float | None:
    return (await server_counters(server.client)).tokens


def judge(seen: Seen, expected: Expected) -> list[Check]:
    """One check for the proof, and for each hook and reading."""
    return [
        _check_proof(seen.proof, expected),
        _check_level(seen.proof, seen.loose, seen.strict),
        _check_call(seen.call),
        *_check_timings(seen, expected),
        _check_xray(seen.call, expected),
        _check_forcing(seen.hidden_word, expected),
        _check_meter(seen.samples[-1]),
        _check_metrics(seen),
        *_check_gpus(seen.samples, expected),
    ]


def _check_probe(server: Server) -> Check:
    if server.probe is None:
        return Check("probe", "failed", "The server does not answer on the probe's routes.")
    if server.probe.unavailable:
        reasons = "; ".join(f"{hook}: {why}" for hook, why in server.probe.unavailable.items())
        return Check("probe", "failed", f"Some hooks do not fit this vLLM ({reasons}).")
    return Check("probe", "ok", "It is loaded, and reports no hook that does not fit.")


def _check_proof(proof: Proof, expected: Expected) -> Check:
    """The strict lane must be enforced. What a plain client gets depends on the policy, or the server's level."""
    found = f"{proof.summary.capitalize()}: {proof.reason}."
    warned = " ".join(expected.enforcement_warnings)
    if proof.wanted == "guarded" and proof.is_as_wanted:  # its clients do not depend on the strict lane
        return Check("proof", "ok", f"{found} {warned}".strip())
    if proof.strict_lane == "unverified":
        return Check("proof", "unknown", f"{found} {warned}".strip())
    if proof.strict_lane != "enforced":
        return Check("proof", "failed", f"{found} {warned or 'The strict lane should be enforced.'}")
    if proof.strict == "unverified":
        return Check("proof", "unknown", found)
    if proof.is_as_wanted and proof.wanted:
        return Check("proof", "ok", f"{found} {warned}".strip())
    if proof.wanted:
        return Check("proof", "failed", f"{found} The test call should be held at {proof.wanted}.")
    match expected.level:
        case "parameter":
            allowed = ["enforced"]
        case "function":
            allowed = ["envelope_only"]
        case _:
            allowed = ["not_enforced", "envelope_only"]  # some parsers hold the envelope by default
    if proof.strict in allowed or warned:
        return Check("proof", "ok", f"{found} {warned}".strip())
    wanted = allowed[0].replace("_", " ")
    return Check("proof", "failed", f"{found} At level {expected.level or 'auto'}, it should be {wanted}.")


def _check_level(proof: Proof, loose: LaneResult, strict: LaneResult) -> Check:
    if proof.held == "guarded" and proof.strict_lane == "not_enforced":
        return Check("level", "unknown", "The strict lane has no mask here, and the guard needs none.")
    if loose.error == LOCKED and not strict.error:
        return Check("level", "unknown", "This server is locked, so no request could be sent without the mask.")
    if error := loose.error or strict.error:
        return Check("level", "failed", f"A request failed: {error}")
    if loose.masked is None or strict.masked is None:
        return Check("level", "unknown", "The probe could not tell whether a mask ran.")
    if loose.masked:
        return Check("level", "failed", "A loose request was masked.")
    if not strict.masked:
        return Check("level", "failed", "A strict request was not masked.")
    loose_prompt = loose.usage.prompt_tokens
    strict_prompt = strict.usage.prompt_tokens
    if loose_prompt is None or strict_prompt is None:
        return Check("level", "unknown", "The server did not count the prompts' tokens.")
    if loose_prompt != strict_prompt:
        return Check("level", "failed", f"The loose prompt had {loose_prompt} tokens, and the strict {strict_prompt}.")
    return Check("level", "ok", f"Only the strict request was masked, and both prompts had {loose_prompt} tokens.")


def _check_call(call: LaneResult) -> Check:
    if call.outcome == "valid":
        return Check("call", "ok", "A required call came back parsed and valid.")
    if call.cut_in_thought:
        return Check("call", "unknown", "The model ran out of tokens while thinking.")
    errors = [finding.message for finding in call.findings if finding.severity == "error"]
    return Check("call", "failed", f"A required call was not valid: {call.error or '; '.join(errors)}")


def _check_timings(seen: Seen, expected: Expected) -> list[Check]:
    """The four hooks that time the mask, on the call that took no X-ray."""
    result = seen.call_again
    if seen.call.mask is None or result.mask is None or not result.masked:
        why = result.error or " ".join(result.caveats) or "The probe gave no figures."
        return [
            Check(hook, "failed", f"A required call was not timed. {why}")
            for hook in ("compile", "fill", "accept", "apply")
        ]
    meter = seen.samples[-1].mask
    return [
        _check_compile(seen.call.mask, result.mask),
        _check_fill(result, result.mask, expected),
        _check_accept(result, result.mask),
        _check_apply(result, result.mask, meter.clock if meter else None, expected),
    ]


def _check_compile(first: MaskCost, second: MaskCost) -> Check:
    if not first.compile_ms or second.compile_ms is None:
        return Check("compile", "failed", "A new grammar's compile was not timed.")
    found = f"A new grammar took {duration(first.compile_ms)}, and the same one again {duration(second.compile_ms)}."
    if first.compile_cached:
        return Check("compile", "failed", f"{found} The first was taken for cached.")
    if not second.compile_cached:
        return Check("compile", "unknown", f"{found} The second was not cached, as when it goes to another engine.")
    return Check("compile", "ok", found)


def _check_fill(result: LaneResult, mask: MaskCost, expected: Expected) -> Check:
    tokens = result.usage.completion_tokens or 0
    if not mask.steps and result.cut_in_thought:
        return Check("fill", "unknown", "The model never got past its thought, where no mask is filled.")
    if not mask.steps or not mask.fill_ms:
        return Check("fill", "failed", f"No fill was timed for {count(tokens, 'token')}.")
    found = f"{count(mask.steps, 'mask')} for {count(tokens, 'token')} took {duration(mask.fill_ms)}."
    # Asynchronous scheduling may run one step past the end, and each draft token has a mask of its own.
    if mask.steps > tokens + 1 and not expected.speculates:
        return Check("fill", "failed", f"{found} There should be no more than one mask for each token.")
    return Check("fill", "ok", found)


def _check_accept(result: LaneResult, mask: MaskCost) -> Check:
    if not mask.tokens or not mask.accept_ms:
        return Check("accept", "failed", "No accepted token was timed.")
    tokens = result.usage.completion_tokens
    if mask.tokens != tokens:
        return Check("accept", "failed", f"The probe counted {count(mask.tokens, 'token')}, and the server {tokens}.")
    return Check(
        "accept", "ok", f"{count(mask.tokens, 'token')}, as the server counted, took {duration(mask.accept_ms)}."
    )


def _check_apply(result: LaneResult, mask: MaskCost, clock: str | None, expected: Expected) -> Check:
    if not mask.apply_ms:
        return Check("apply", "failed", f"It was not timed. {' '.join(result.caveats)}".strip())
    found = f"It took {duration(mask.apply_ms)} of the request's {duration(result.duration_ms)}."
    if clock != ("cuda_events" if expected.on_gpu else "host"):
        wanted = "CUDA events" if expected.on_gpu else "the host's clock"
        return Check("apply", "failed", f"{found} It should be timed by {wanted}, and the probe names {clock}.")
    if mask.apply_ms >= result.duration_ms:
        return Check("apply", "failed", f"{found} A part cannot take longer than the whole.")
    return Check("apply", "ok", f"{found} {'CUDA events' if expected.on_gpu else 'The host clock'} timed it.")


def _missing_xray(name: str, result: LaneResult, expected: Expected) -> Check:
    why = result.xray.unavailable if result.xray else None
    return Check(name, "unknown" if expected.speculates else "failed", f"There is no X-ray, because {why}.")


def _check_xray(call: LaneResult, expected: Expected) -> Check:
    """A call's X-ray has a row for each token, and spells the call."""
    if call.xray is None or not call.xray.tokens:
        return _missing_xray("xray", call, expected)
    rows = len(call.xray.tokens)
    if rows != call.usage.completion_tokens:
        return Check("xray", "failed", f"It has {count(rows, 'row')} for {call.usage.completion_tokens} tokens.")
    if call.outcome != "valid":
        return Check("xray", "unknown", "It has a row for each token, but there was no valid call to match them with.")
    if call.xray.unlocated:
        return Check("xray", "failed", f"Its tokens were not matched to the call, because {call.xray.unlocated}.")
    if ODD_WORD not in "".join(token.text for token in call.xray.tokens):
        return Check("xray", "failed", "Its tokens do not spell the call.")
    return Check("xray", "ok", f"Its {count(rows, 'row')} spell the call, and were matched to its arguments.")


def _check_forcing(hidden_word: LaneResult, expected: Expected) -> Check:
    """X-ray sees the mask force a word that the model was never shown."""
    if hidden_word.error:
        return Check("forcing", "unknown", f"The server refused an answer with a schema: {hidden_word.error}")
    if hidden_word.xray is None or not hidden_word.xray.tokens:
        return _missing_xray("forcing", hidden_word, expected)
    if hidden_word.cut_in_thought:
        return Check("forcing", "unknown", "The model ran out of tokens while thinking.")
    if ODD_WORD not in hidden_word.text:
        return Check("forcing", "failed", "An answer does not have the one word that its schema allows.")
    forced = sum(token.forced for token in hidden_word.xray.tokens)
    if not forced:
        # Some chat templates do put the schema in the prompt.
        state: CheckState = "unknown" if ODD_WORD in hidden_word.reasoning else "failed"
        return Check("forcing", state, "X-ray shows no forced token in a word that only the schema gave.")
    return Check("forcing", "ok", f"X-ray shows {count(forced, 'forced token')} in an answer that the schema dictated.")


def _check_meter(sample: Sample) -> Check:
    """The figures that the app's mask meter shows."""
    if sample.mask is None:
        return Check(
            "meter", "failed", f"The mask's meter is n/a, because {sample.no_probe_because or 'the server was lost'}."
        )
    if not sample.mask.token_us_p50 or not sample.mask_share:
        why = "; ".join(sample.mask.unavailable.values()) or "no masked token was timed"
        return Check("meter", "failed", f"The mask's time per token is n/a, because {why}.")
    per_token = duration(sample.mask.token_us_p50 / 1000)
    found = f"The mask took {per_token} per token, and {percent(sample.mask_share, 1)} of decode."
    if sample.mask_share > 1:
        return Check("meter", "failed", f"{found} A part cannot take longer than the whole.")
    return Check("meter", "ok", found)


def _check_metrics(seen: Seen) -> Check:
    last = seen.samples[-1]
    readings = {
        "generated tokens": seen.tokens_counted,
        "time to first token": last.first_token_ms,
        "KV cache use": last.kv_cache,
        "running requests": last.running,
        "waiting requests": last.waiting,
    }
    if missing := [name for name, value in readings.items() if value is None]:
        return Check("metrics", "failed", f"/metrics does not give these: {', '.join(missing)}.")
    found = f"/metrics counted {seen.tokens_counted:.0f} tokens, and the replies had {seen.tokens_received}."
    return Check("metrics", "ok" if seen.tokens_counted == seen.tokens_received else "failed", found)


def _check_gpus(samples: list[Sample], expected: Expected) -> list[Check]:
    """NVML's readings, from inside the server, of each GPU that it is using."""
    machine = samples[-1].machine
    if machine is None:
        return [Check("readings", "failed", "The probe gives no reading of its machine.")]
    if not expected.on_gpu:
        host = f"{machine.host.ram_used / GB:.1f} of {machine.host.ram_total / GB:.0f} GB of RAM are in use."
        return [Check("readings", "unknown", f"{host} The engine runs on the CPU, so nothing was checked on a GPU.")]
    visible = [gpu for gpu in machine.gpus if gpu.visible]
    if not visible:
        return [Check("readings", "failed", f"The probe sees no GPU: {machine.no_gpu_because or 'none is visible'}.")]
    in_use = [gpu for gpu in visible if gpu.server_memory] or visible
    earlier = [gpu for sample in samples if sample.machine for gpu in sample.machine.gpus]
    return [_check_gpu(gpu, [each.utilisation for each in earlier if each.index == gpu.index]) for gpu in in_use]


def _check_gpu(gpu: Gpu, utilisations: list[float | None]) -> Check:
    name = f"GPU {gpu.index}"
    if gpu.stale:
        return Check("readings", "failed", f"NVML stopped answering for {name}.")
    peak = max((each for each in utilisations if each is not None), default=None)
    readings = {
        "memory": gpu.memory_used if gpu.memory_total else None,
        "the server's memory": gpu.server_memory,
        "utilisation": peak,
        "temperature": gpu.temperature,
        "power": gpu.power,
    }
    if missing := [reading for reading, value in readings.items() if value is None]:
        return Check("readings", "unknown", f"NVML does not give these for {name}: {', '.join(missing)}.")
    assert gpu.server_memory is not None and gpu.memory_used is not None and gpu.memory_total is not None
    found = (
        f"{name}: the server holds {gpu.server_memory / GB:.1f} GB, and {gpu.memory_used / GB:.1f} of "
        f"{gpu.memory_total / GB:.1f} GB are in use. It reached {peak:.0f}%, and is at {gpu.temperature:.0f} °C "
        f"and {gpu.power:.0f} W."
    )
    if not 0 < gpu.server_memory <= gpu.memory_used <= gpu.memory_total:
        return Check("readings", "failed", f"{found} Those sizes cannot all be right.")
    if not peak:
        return Check("readings", "unknown", f"{found} It was never seen busy: the requests may have been too short.")
    return Check("readings", "ok", found)


async def check_levels(server: Server) -> list[Check]:
    """A check each of the typed and guarded levels, and one of the policy if the server was given one."""
    checks = [await _check_typed(server), await _check_guard(server, "guarded", _LABEL_TOOL.name, "guarded")]
    if server.policy_fault:
        checks.append(Check("policy", "failed", " ".join(server.policy_warnings)))
    elif server.policy:
        checks.append(await _check_policy(server, server.policy))
    return checks


async def _check_typed(server: Server) -> Check:
    if refusal := server.refusal(_LABEL_TEST, "typed"):
        return Check("typed", "unknown", refusal)
    [result] = await ask_lanes(server, _LABEL_TEST.with_params(max_tokens=server.thinking_room), ["typed"], xray=True)
    return _judge_typed(result)


def _judge_typed(result: LaneResult) -> Check:
    """The mask must run and hold the value's type, and must not force the one word that the schema allows."""
    if result.error:
        return Check("typed", "failed", f"A typed request failed: {result.error}")
    if result.masked is None:
        return Check("typed", "unknown", "The probe could not tell whether a mask ran.")
    if not result.masked:
        return Check("typed", "failed", "A typed request was not masked.")
    arguments = result.calls[0].decoded if result.calls else None
    if not isinstance(arguments, dict) or "label" not in arguments:
        return Check("typed", "unknown", "A typed request was masked, but the model wrote no value to judge.")
    held = result.level_of(_LABEL_TOOL.name)
    if held != "typed":
        return Check("typed", "failed", f"A typed request was held at {held or 'a level that the probe did not give'}.")
    label = arguments["label"]
    if not isinstance(label, str):
        return Check("typed", "failed", "A typed call has a value of another type than its schema gives.")
    if label.strip() != ODD_WORD:
        return Check("typed", "ok", "A typed call kept its key and type, and a value that its schema forbids.")
    if result.has("forced"):
        return Check("typed", "failed", "The mask forced a typed call's value.")
    return Check("typed", "unknown", "The model obeyed the schema, so nothing shows that its value was left free.")


async def _check_guard(server: Server, name: str, tool: str, level: Level | None) -> Check:
    """The check called `name`, of whether the guard holds back an invalid call to a tool at some level."""
    case = _LABEL_TEST.with_tools([Tool(tool, _LABEL_TOOL.description, _NO_LABEL)]).with_params(
        max_tokens=server.thinking_room
    )
    if refusal := server.refusal(case, level):
        return Check(name, "unknown", refusal)
    reply = await server.requester().send(case, level)
    if reply.error:
        return Check(name, "failed", f"A guarded request failed: {reply.error}")
    if reply.calls:
        return Check(name, "failed", "A call that breaks its schema was released.")
    if not reply.was_declined or reply.finish_reason == "length":
        return Check(name, "unknown", "The model made no whole call, so the guard had none to check.")
    return Check(name, "ok", f"The guard {word_text('declined')} a call that breaks its schema, and gave the reason.")


async def _check_policy(server: Server, status: PolicyStatus) -> Check:
    """Offers tools that the policy gives levels to, as a plain client would. Its message names none of them."""
    if status.problem:
        return Check("policy", "failed", policy_warnings(status)[0])
    # A tool for each of the first rules, and one for the default.
    names = [re.sub(r"[*?]", "x", rule) for rule in list(status.tools)[:MOST_RULES_TRIED]]
    wanted = {name: level for name in [*names, _LABEL_TOOL.name] if (level := status.policy.level_for(name))}
    found = f"The policy is {policy_summary(status)}."
    if not wanted:
        return Check("policy", "unknown", f"{found} No test tool's name fits its rules.")
    offer = chat.new_case(_LABEL_PROMPT, [Tool(name, _LABEL_TOOL.description, _LABEL_SCHEMA) for name in wanted])
    reply = await server.requester().send(offer.with_params(temperature=0, max_tokens=_SHORT_REPLY), None)
    if reply.error:
        return Check("policy", "failed", f"{found} A plain request failed: {reply.error}")
    if reply.figures is None or reply.figures.masked is None:
        return Check("policy", "unknown", f"{found} The probe could not tell whether a mask ran.")
    if not reply.figures.masked and set(wanted.values()) == {"guarded"}:  # with this parser, the guard has no mask
        guarded = await _check_guard(server, "policy", next(iter(wanted)), None)
        return Check("policy", guarded.state, f"{found} {guarded.message}")
    if not reply.figures.masked:
        return Check("policy", "failed", f"{found} A plain request was not masked.")
    held = reply.figures.held.levels if reply.figures.held else {}
    missed = [name for name, level in wanted.items() if held.get(name) != level]
    tried = count(len(wanted), "test tool")
    if missed:
        return Check("policy", "failed", f"{found} Of {tried}, {len(missed)} did not get the level that it gives.")
    return Check("policy", "ok", f"{found} A plain request got the level that it gives for {tried}.")
