"""How a score is taken: its cases, its lanes, and the mark that ties its run to a set-up on this machine."""

from msgspec import UNSET

from strictui.engine.measurements import this_machine
from strictui.engine.profiles.config_file import with_config_read
from strictui.engine.profiles.profile import Profile
from strictui.lanes.base import AS_IS, LOOSE
from strictui.model.tools import Tool
from strictui.probe.policy import Policy
from strictui.runs.bench.runner import PlanOptions, make_plan
from strictui.runs.bench.sample import sampled_positions
from strictui.runs.bench.suite import Suite
from strictui.runs.setup import Plan
from strictui.runs.store.runs import BenchRun
from strictui.runs.trial.cases import TrialCases, kept_suite, make_trial
from strictui.session.launch import Launch
from strictui.session.origin import Launched, PolicyInfo, ServerInfo
from strictui.session.server import Server
from strictui.session.workstation import Workstation
from strictui.util.errors import InputError, refuse_newer
from strictui.util.records import BadRecord, Record

MARK_VERSION = 1
SCORED_LANE = AS_IS.name  # what a client of the set-up gets, under its own flags and policy


class ScoreMark(Record, frozen=True):
    """What makes a run a score. That of an attached server has no machine and no set-up, so no profile gets it."""

    version: int
    machine: str | None = None
    setup: ServerInfo | None = None
    measurement: str | None = None  # the name under which that set-up's speed is kept

    @staticmethod
    def for_server(server: Server, launch: Launch | None) -> "ScoreMark":
        if launch is None:
            return ScoreMark(MARK_VERSION)
        setup = setup_of(launch.profile, launch.workstation, server.rules)
        return ScoreMark(MARK_VERSION, this_machine(), setup, launch.setup_id)

    @staticmethod
    def of_run(run: BenchRun) -> "ScoreMark":
        """Raises InputError for one that is damaged, or is of a newer version."""
        fields = run.setup.score or {}
        refuse_newer(fields.get("version"), MARK_VERSION, f"The score {run.name}")
        try:
            return ScoreMark.from_json(fields)
        except BadRecord as error:
            raise InputError(f"The score {run.name} is damaged ({error}). Delete it on the Runs screen.") from error


def setup_of(profile: Profile, workstation: Workstation, policy: Policy) -> ServerInfo:
    """The set-up that a profile stands for here, with no key in it. It is the same before and after a launch."""
    profile = with_config_read(profile)
    command = workstation.steady_command(profile)
    return ServerInfo(
        model=command.model,
        vllm=workstation.engine.version if workstation.engine else None,
        flags=command.bearing_flags,
        gpus=[] if workstation.cpu else [gpu.name for gpu in workstation.machine.gpus],
        policy=UNSET if policy.is_empty else PolicyInfo(policy.default, policy.tools),
        launched=Launched(profile.name, profile.env),
    ).public()


def score_plan(suite: Suite, server: Server) -> Plan:
    """Loose shows whether the parser suits the model. A locked server goes without it."""
    lanes = [lane for lane in (LOOSE.name, SCORED_LANE) if lane not in server.locked_lanes]
    return make_plan(suite, PlanOptions(lanes=lanes))


def sample_of_tools(tools: list[Tool]) -> Suite:
    """A sample of a trial's cases, with an equal share for each tool. The same tools always give the same one."""
    trial = make_trial(tools)
    kept = sampled_positions(next(iter(case.tools)) for case in trial.cases)
    return kept_suite(TrialCases([trial.cases[position] for position in sorted(kept)], trial.untried))
