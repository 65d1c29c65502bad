"""A load run's points: each lane's rates at each concurrency, with their ratios to loose and the noise in those."""

import math
from collections.abc import Callable, Iterable
from operator import attrgetter
from statistics import fmean, stdev

from strictui.lanes.base import LOOSE
from strictui.probe.quantiles import quantile
from strictui.runs.bench.scores import Interval, rate
from strictui.runs.load.measured import Measured, Spell
from strictui.runs.load.plan import most_running
from strictui.runs.store.runs import LoadRun
from strictui.util.records import Record

# Student's t for a 95% interval, by the number of rounds.
_T_95 = {
    2: 12.706, 3: 4.303, 4: 3.182, 5: 2.776, 6: 2.571, 7: 2.447, 8: 2.365, 9: 2.306, 10: 2.262, 11: 2.228, 12: 2.201,
}  # fmt: skip
MOST_ERROR_GAP = 0.02  # between the shares of two lanes' requests that failed, for the two to be compared
BUSY_SHARE = 0.75  # of the event loop's time, from which strictui is the limit
LATE_SHARE = 0.05  # of a request's time, likewise, for the loop's delay
FEWEST_FOR_EACH_SLOT = 2  # requests in a spell that is long enough
FEWEST_IN_SPELL = 4
_QUEUED_SHARE = 0.1  # of the requests; fewer may wait only because they have just come

Figure = Callable[[Spell], float | None]
TOKENS: Figure = attrgetter("tokens_per_s")
RIGHT: Figure = attrgetter("right_per_s")


class Ratio(Record, frozen=True):
    """One figure divided by another."""

    value: float
    interval: Interval | None  # 95%; one round gives none

    @property
    def is_within_noise(self) -> bool | None:
        return None if self.interval is None else self.interval[0] <= 1 <= self.interval[1]


class LoadPoint(Record, frozen=True, kw_only=True):
    """One lane at one concurrency. A rate is the mean of its rounds."""

    lane: str
    concurrency: int
    requests: int
    errors: int
    tokens_per_s: float | None
    ttft_ms_p50: float | None
    ttft_ms_p99: float | None
    right_per_s: float | None
    to_loose: float | None  # its tokens a second, divided by loose's
    to_loose_interval: Interval | None
    within_noise: bool | None
    right_to_loose: float | None
    right_to_loose_interval: Interval | None
    valid_per_s: float
    tokens_per_reply: float | None
    asked_again: int
    declined: int
    rounds: int
    gpu_utilisation: float | None
    kv_cache: float | None
    too_short: bool  # its spells had too few requests
    client_limited: bool  # strictui's own process may have held it back
    queued: bool | None  # the server made requests wait
    other_requests: int | None

    @property
    def ratio(self) -> Ratio | None:
        return None if self.to_loose is None else Ratio(self.to_loose, self.to_loose_interval)

    @property
    def right_ratio(self) -> Ratio | None:
        return None if self.right_to_loose is None else Ratio(self.right_to_loose, self.right_to_loose_interval)


def load_points(run: LoadRun, measured: Measured) -> list[LoadPoint]:
    """Those that have a spell so far, by rising concurrency and then in the order of the lanes."""
    plan = run.setup.plan
    return [
        _point(spells, measured.spells_at(LOOSE.name, concurrency), most_running(run.setup.server))
        for concurrency in plan.concurrency
        for lane in plan.lanes
        if (spells := measured.spells_at(lane, concurrency))
    ]


def _point(spells: list[Spell], loose: list[Spell], most: int | None) -> LoadPoint:
    lane = spells[0].lane
    concurrency = spells[0].concurrency
    requests = sum(spell.requests for spell in spells)
    errors = sum(spell.errors for spell in spells)
    counted = requests - errors - sum(spell.uncounted for spell in spells)
    first_tokens = [wait for spell in spells for wait in spell.first_token_ms]
    tokens = _paired_ratio(spells, loose, TOKENS)
    right = _paired_ratio(spells, loose, RIGHT)
    others = _known(spell.other_requests for spell in spells)
    return LoadPoint(
        lane=lane,
        concurrency=concurrency,
        requests=requests,
        errors=errors,
        tokens_per_s=_mean(map(TOKENS, spells)),
        ttft_ms_p50=quantile(first_tokens, 0.5),
        ttft_ms_p99=quantile(first_tokens, 0.99),
        right_per_s=_mean(map(RIGHT, spells)),
        to_loose=tokens.value if tokens else None,
        to_loose_interval=tokens.interval if tokens else None,
        within_noise=tokens.is_within_noise if tokens else None,
        right_to_loose=right.value if right else None,
        right_to_loose_interval=right.interval if right else None,
        valid_per_s=fmean(spell.valid_per_s for spell in spells),
        tokens_per_reply=rate(sum(spell.tokens for spell in spells), counted),
        asked_again=sum(spell.asked_again for spell in spells),
        declined=sum(spell.declined for spell in spells),
        rounds=len(spells),
        gpu_utilisation=_mean(spell.gpu_utilisation for spell in spells),
        kv_cache=_mean(spell.kv_cache for spell in spells),
        too_short=requests / len(spells) < max(FEWEST_FOR_EACH_SLOT * concurrency, FEWEST_IN_SPELL),
        client_limited=_is_client_limited(spells),
        queued=_is_queued(spells, most),
        other_requests=round(sum(others)) if others else None,
    )


def _known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]


def _mean(values: Iterable[float | None]) -> float | None:
    known = _known(values)
    return fmean(known) if known else None


def _is_client_limited(spells: list[Spell]) -> bool:
    request_ms = fmean(spell.request_seconds / spell.requests for spell in spells) * 1000
    is_late = fmean(spell.own_delay_ms for spell in spells) > LATE_SHARE * request_ms
    return is_late or fmean(spell.own_cpu for spell in spells) > BUSY_SHARE


def _is_queued(spells: list[Spell], most: int | None) -> bool | None:
    concurrency = spells[0].concurrency
    if most is not None and concurrency > most:
        return True
    waiting = _known(spell.waiting for spell in spells)
    return min(waiting) > max(1, _QUEUED_SHARE * concurrency) if waiting else None


def _error_share(spells: list[Spell]) -> float:
    return sum(spell.errors for spell in spells) / sum(spell.requests for spell in spells)


def _fail_alike(spells: list[Spell], others: list[Spell]) -> bool:
    """Where they do not, a ratio would show the errors, and not the speed."""
    return abs(_error_share(spells) - _error_share(others)) <= MOST_ERROR_GAP


def _paired_ratio(spells: list[Spell], loose: list[Spell], figure: Figure) -> Ratio | None:
    """The ratio of the means over the rounds that both have, with the interval of a paired t-test."""
    rounds = [(figure(own), figure(other)) for own, other in zip(spells, loose, strict=False)]
    pairs = [(own, other) for own, other in rounds if own is not None and other is not None]
    if not any(other for _, other in pairs) or not _fail_alike(spells, loose):
        return None
    base = fmean(other for _, other in pairs)
    value = fmean(own for own, _ in pairs) / base
    if len(pairs) == 1 or spells[0].lane == LOOSE.name:
        return Ratio(value, None)
    error = stdev(own - value * other for own, other in pairs) / math.sqrt(len(pairs)) / base
    return _with_interval(value, error, len(pairs))


def ratio_of_runs(before: list[Spell], after: list[Spell], figure: Figure) -> Ratio | None:
    """After, divided by before. Their rounds are not pairs, so the interval is Welch's, by the fewer rounds."""
    old = _known(map(figure, before))
    new = _known(map(figure, after))
    if not (any(old) and new and _fail_alike(before, after)):
        return None
    value = fmean(new) / fmean(old)
    rounds = min(len(old), len(new))
    if rounds == 1:
        return Ratio(value, None)
    error = math.hypot(stdev(new) / math.sqrt(len(new)), value * stdev(old) / math.sqrt(len(old))) / fmean(old)
    return _with_interval(value, error, rounds)


def _with_interval(value: float, standard_error: float, rounds: int) -> Ratio:
    reach = _T_95[min(rounds, max(_T_95))] * standard_error
    return Ratio(value, (max(0.0, value - reach), value + reach))
