"""From what a user chose to a load run's plan, and the cases that it sends."""

import math
import random
import resource
from dataclasses import dataclass

from strictui.lanes.base import AS_IS, ENVELOPE, GUARDED, LOOSE, STRICT, TYPED
from strictui.model.case import Case, Thinking
from strictui.runs.bench.suite import Suite
from strictui.runs.setup import LoadPlan
from strictui.session.origin import ServerInfo
from strictui.session.server import Server
from strictui.util.errors import InputError
from strictui.util.text import and_joined

USUAL_LANES = (LOOSE.name, GUARDED.name, STRICT.name)
# The other lanes do work of their own between requests, which would be timed too.
POSSIBLE_LANES = (LOOSE.name, ENVELOPE.name, TYPED.name, GUARDED.name, STRICT.name, AS_IS.name)
GPU_CONCURRENCY = (1, 4, 16, 64, 256)
CPU_CONCURRENCY = (1, 4)
USUAL_SECONDS = 5.0
FEWEST_USUAL_ROUNDS = 3
MOST_CONCURRENCY = 4096
MOST_ROUNDS = 12
SHORTEST_SECONDS = 0.05
LONGEST_SECONDS = 600
MOST_CASES = 200  # each new set of tools is compiled in the warm-up, and must stay in the server's cache of grammars
_SPARE_FILES = 128


@dataclass(frozen=True)
class LoadOptions:
    """What a user chose. What is left out gets a value that suits the server."""

    lanes: tuple[str, ...] = ()
    concurrency: tuple[int, ...] = ()
    seconds: float = USUAL_SECONDS
    rounds: int | None = None
    max_tokens: int | None = None
    thinking: Thinking | None = None

    def check(self) -> None:
        """Raises InputError for what no server could run, so that none is launched for it."""
        if others := [lane for lane in self.lanes if lane not in POSSIBLE_LANES]:
            raise InputError(
                f"{and_joined(others)} cannot be timed under load, since strictui does part of that work itself. "
                f"Choose from {', '.join(POSSIBLE_LANES)}."
            )
        if not all(1 <= requests <= MOST_CONCURRENCY for requests in self.concurrency):
            raise InputError(
                f"Give a concurrency from 1 to {MOST_CONCURRENCY:,}, which is all that one process can do."
            )
        if not SHORTEST_SECONDS <= self.seconds <= LONGEST_SECONDS:
            raise InputError(
                f"Give from {SHORTEST_SECONDS} to {LONGEST_SECONDS} seconds. "
                "That is the length of one spell, and each lane has one in each round at each concurrency."
            )
        if self.rounds is not None and not 1 <= self.rounds <= MOST_ROUNDS:
            raise InputError(f"Give from 1 to {MOST_ROUNDS} rounds. For less noise than that, give more seconds.")
        _allow_connections(max(self.concurrency or GPU_CONCURRENCY))


def _allow_connections(requests: int) -> None:
    """Raises this process's limit of open files if it must, since each request in flight holds one."""
    needed = requests + _SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= needed:
        return
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
    except (ValueError, OSError) as error:
        raise InputError(
            f"{requests:,} requests at once need {needed:,} open files, and this process may have {hard:,}. "
            "Lower the concurrency, or raise `ulimit -n`."
        ) from error


def make_plan(options: LoadOptions, suite: Suite, cases: int, server: Server, info: ServerInfo) -> LoadPlan:
    left_out = {} if options.lanes else _lanes_lacking(server)
    lanes = [lane for lane in options.lanes or USUAL_LANES if lane not in left_out]
    server.require_lanes(lanes)
    return LoadPlan(
        lanes=lanes,
        concurrency=sorted(set(options.concurrency)) or _usual_concurrency(info),
        seconds=options.seconds,
        # Each lane then goes first equally often.
        rounds=options.rounds or math.ceil(FEWEST_USUAL_ROUNDS / len(lanes)) * len(lanes),
        cases=cases,
        max_tokens=options.max_tokens,
        thinking=_thinking(options, suite),
        left_out=left_out,
    )


def _lanes_lacking(server: Server) -> dict[str, str]:
    lacking = {lane: "the server is locked" for lane in USUAL_LANES if lane in server.locked_lanes}
    if obstacle := server.level_obstacle("guarded"):
        lacking[GUARDED.name] = obstacle
    return lacking


def most_running(info: ServerInfo) -> int | None:
    """How many requests a server runs at once before it queues them, if it tells that."""
    each = info.flags.get("max-num-seqs")
    engines = info.flags.get("data-parallel-size", 1)
    return each * engines if isinstance(each, int) and isinstance(engines, int) and each > 0 else None


def _usual_concurrency(info: ServerInfo) -> list[int]:
    usual = CPU_CONCURRENCY if info.gpus == [] else GPU_CONCURRENCY
    most = most_running(info) or max(usual)
    return sorted({min(requests, most) for requests in usual})


def cases_to_send(options: LoadOptions, suite: Suite, server: Server) -> list[Case]:
    """The same order in every run. Only a recording keeps its own, since its turns share their beginnings."""
    read = [case for _, case in suite.cases(MOST_CASES)]
    cases = [_prepared(case, options, suite, server) for case in read if not case.replay_obstacle]
    if not cases:
        raise InputError(f"{suite.info.source} has no case that can be sent. {read[0].replay_obstacle}")
    if not suite.is_recording:
        random.Random(0).shuffle(cases)  # so that a short spell has cases of every kind
    return cases


def _thinking(options: LoadOptions, suite: Suite) -> Thinking | None:
    """The token limits of a suite that strictui wrote leave no room for a thought."""
    return options.thinking or ("off" if suite.is_shipped or suite.is_trial else None)


def _prepared(case: Case, options: LoadOptions, suite: Suite, server: Server) -> Case:
    case = case.with_params(temperature=0) if case.is_recorded else case.greedy_by_default()
    case = case.with_params(reply_count=None).with_thinking(_thinking(options, suite), server.thinking_room)
    if options.max_tokens:
        case = case.with_params(max_tokens=options.max_tokens)
    return case.without_saved_results()
