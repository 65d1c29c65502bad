"""A load run in sentences: what each lane costs, and whatever makes its figures less than they seem."""

from collections.abc import Callable, Iterator

from strictui.lanes.base import GUARDED, LOOSE, STRICT
from strictui.lanes.registry import LANES
from strictui.report.document import figure_text
from strictui.runs.load.measured import Measured
from strictui.runs.load.plan import most_running
from strictui.runs.load.points import LoadPoint, Ratio
from strictui.runs.store.runs import LoadRun
from strictui.util.text import and_joined, count, percent

_SMALLEST_SHARE = 0.005  # that does not round to 0%
_SAME_LENGTH = 0.02  # two lanes' mean replies count as equally long within this share
_MOST_OF_OTHERS = 0.25  # requests of other clients for each of the run's own, beyond which no cost is given


def _change(ratio: float) -> str:
    return "0%" if abs(ratio - 1) < _SMALLEST_SHARE else f"{ratio - 1:+.0%}"


def _range(ratio: Ratio) -> str:
    return " to ".join(map(_change, ratio.interval or ()))


def ratio_text(ratio: Ratio | None) -> str:
    """Such as "-12% (-15% to -9%)", or "-2%, within noise (-6% to +2%)"."""
    if ratio is None:
        return "n/a"
    if ratio.interval is None:
        return f"{_change(ratio.value)}, in one round"
    return f"{_change(ratio.value)}{', within noise' if ratio.is_within_noise else ''} ({_range(ratio)})"


def at_requests(concurrency: list[int]) -> str:
    """Such as "At 16 and 64 requests"."""
    return f"At {and_joined([f'{each:,}' for each in concurrency])} {'request' if concurrency == [1] else 'requests'}"


def answering_points(points: list[LoadPoint]) -> list[LoadPoint]:
    """Those of the highest concurrency that has had all its spells and was not held back, or else of the next best."""
    levels: dict[int, list[LoadPoint]] = {}
    for point in points:
        levels.setdefault(point.concurrency, []).append(point)

    def rank(level: list[LoadPoint]) -> tuple[int, bool, int]:
        is_free = not any(point.client_limited for point in level)
        return sum(point.rounds for point in level), is_free, level[0].concurrency

    return max(levels.values(), key=rank, default=[])


def answer(points: list[LoadPoint], measured: Measured) -> list[str]:
    """The headline, and then the other sentences of the answer."""
    level = answering_points(points)
    if not level:
        return ["Nothing has been timed yet."]
    # Strict is the question, so it comes first.
    others = sorted((point for point in level if point.lane != LOOSE.name), key=lambda point: point.lane != STRICT.name)
    lead, *rest = others or level
    sentences = [f"{at_requests([lead.concurrency])}, {_clause(lead, level, measured)}."]
    if lead.to_loose_interval and _has_cost(lead, level, measured):
        low, high = sorted(abs(1 - end) for end in lead.to_loose_interval)
        sentences.append(f"The 95% interval is {percent(low)} to {percent(high)}.")
    sentences += _in_requests(lead, level, measured)
    for point in rest:
        clause = _clause(point, level, measured)
        sentences += [f"{clause[0].upper()}{clause[1:]}.", *_in_requests(point, level, measured)]
    return sentences


def _has_cost(point: LoadPoint, level: list[LoadPoint], measured: Measured) -> bool:
    """Whether its difference from loose, be that a loss or a gain, is the lane's own."""
    return not (point.within_noise or _obstacle(point, level, measured) or _only_length(point, level))


def _in_requests(point: LoadPoint, level: list[LoadPoint], measured: Measured) -> list[str]:
    """A sentence for a cost that is partly in the length of the replies."""
    length = _length(point, level)
    if not (point.to_loose and length != 1 and _has_cost(point, level, measured)):
        return []
    requests = _change(point.to_loose / length)
    return [f"Its replies are {_length_text(length)}, so in requests a second the change is {requests}."]


def _loose(level: list[LoadPoint]) -> LoadPoint | None:
    return next((point for point in level if point.lane == LOOSE.name), None)


def _length(point: LoadPoint, level: list[LoadPoint]) -> float:
    """A lane's mean reply, divided by loose's. It is 1 where they are about as long, or that is not known."""
    loose = _loose(level)
    if not (point.tokens_per_reply and loose and loose.tokens_per_reply):
        return 1
    length = point.tokens_per_reply / loose.tokens_per_reply
    return 1 if abs(length - 1) < _SAME_LENGTH else length


def _length_text(length: float) -> str:
    return f"{percent(abs(length - 1))} {'shorter' if length < 1 else 'longer'}"


def _only_length(point: LoadPoint, level: list[LoadPoint]) -> str | None:
    """A clause for a difference that a lane would have even if it cost nothing.

    A shorter reply spreads its prompt's time over fewer tokens. That lowers tokens a second, by as much as the length
    where the prompt takes all the time.
    """
    length = _length(point, level)
    if point.to_loose is None or length == 1:
        return None
    low, high = point.to_loose_interval or (point.to_loose, point.to_loose)
    if high < min(1, length) or low > max(1, length):
        return None
    return (
        f"{point.lane}'s {_length_text(length)} replies can explain its difference from loose: "
        f"{_change(point.to_loose)} in tokens a second, and {_change(point.to_loose / length)} in requests"
    )


def _obstacle(point: LoadPoint, level: list[LoadPoint], measured: Measured) -> str | None:
    """A clause on why a point's ratio to loose is not the cost of its lane, if it is not."""
    loose = _loose(level)
    lane = point.lane
    unknown = f"{lane}'s cost is not known, because"
    if point.errors == point.requests:
        return f"every request of {lane} failed"
    if loose is None or loose is point:
        if point.tokens_per_s is None:
            return f"{lane} makes {figure_text(point.valid_per_s)} valid calls a second"
        return f"{lane} writes {figure_text(point.tokens_per_s)} tokens a second"
    if _lacks_mask(lane, measured):
        return f"{unknown} it ran with no mask"
    if measured.was_masked(LOOSE.name):
        return f"{unknown} loose was masked too"
    if point.to_loose is None and (point.errors or loose.errors):
        failed = [percent(each.errors / each.requests) for each in (point, loose)]
        return f"{unknown} {failed[0]} of its requests failed, and {failed[1]} of loose's"
    if point.to_loose is None:
        return f"{unknown} the replies did not say how many tokens they had"
    if point.client_limited or loose.client_limited:
        return f"{unknown} strictui's own process was the limit"
    # The count of other requests is only the fewest that there can have been, so one lane's speaks for all.
    if any((each.other_requests or 0) > _MOST_OF_OTHERS * each.requests for each in level):
        return f"{unknown} other clients used the server"
    return None


def _lacks_mask(lane: str, measured: Measured) -> bool:
    """Guarded needs none."""
    return bool(LANES[lane].masks) and lane != GUARDED.name and measured.was_masked(lane) is False


def _clause(point: LoadPoint, level: list[LoadPoint], measured: Measured) -> str:
    if obstacle := _obstacle(point, level, measured):
        return obstacle
    ratio = point.ratio
    assert ratio
    if ratio.is_within_noise:
        return f"{point.lane} is within noise of loose: {_change(ratio.value)} of throughput ({_range(ratio)})"
    if clause := _only_length(point, level):
        return clause
    gap = abs(1 - ratio.value)
    share = percent(gap) if gap >= _SMALLEST_SHARE else "less than 1%"
    effect = f"costs {share} of throughput" if ratio.value < 1 else f"has {share} more throughput than loose"
    return f"{point.lane} {effect}{', in one round, which may be noise' if ratio.interval is None else ''}"


def warnings(run: LoadRun, measured: Measured, points: list[LoadPoint]) -> list[str]:
    return [*_of_lanes(run, measured), *_of_errors(run, measured), *_of_conditions(run, points)]


def _of_lanes(run: LoadRun, measured: Measured) -> Iterator[str]:
    for lane, why in run.setup.plan.left_out.items():
        yield f"The {lane} lane is left out, because {why}."
    for each in measured.warm_ups:
        if _lacks_mask(each.lane, measured):
            cause = "this server's tool parser may have no structural tag" if each.grammars else "no case offers a tool"
            yield f"No mask ran in the {each.lane} lane: {cause}."
        elif each.lane == GUARDED.name and each.masked is False:
            yield "No mask ran in the guarded lane, so its cost is that of the guard alone."
        elif each.lane == LOOSE.name and each.masked:
            yield "The loose lane was masked all the same, so no ratio to it shows what a mask costs."
    if not run.setup.server.has_probe:
        yield "Without the probe, the lanes' prompts differ, and nothing shows whether a mask ran in each request."


def _of_errors(run: LoadRun, measured: Measured) -> Iterator[str]:
    for lane in run.setup.plan.lanes:
        spells = [spell for spell in measured.spells if spell.lane == lane]
        requests = count(sum(spell.requests for spell in spells), "request")
        if failed := [spell for spell in spells if spell.errors]:
            yield (
                f"In the {lane} lane, {sum(spell.errors for spell in failed):,} of {requests} failed. Each counts "
                f"with a reply's time and no tokens. The last: {failed[-1].last_error}"
            )
        if uncounted := sum(spell.uncounted for spell in spells):
            yield f"In the {lane} lane, {uncounted:,} of {requests} gave no count of tokens, so that rate omits them."


def _of_conditions(run: LoadRun, points: list[LoadPoint]) -> Iterator[str]:
    def where(holds: Callable[[LoadPoint], object]) -> str:
        concurrency = sorted({point.concurrency for point in points if holds(point)})
        return at_requests(concurrency) if concurrency else ""

    if at := where(lambda point: point.client_limited):
        yield (
            f"{at}, strictui's own process was the limit, so the server may be faster and the lanes further apart. "
            "Run `strictui load` where it has a free core, or at a lower concurrency."
        )
    if at := where(lambda point: point.other_requests):
        yield f"{at}, other clients used the server too, and took some of its time. Run it again when they are quiet."
    if at := where(lambda point: point.queued):
        most = most_running(run.setup.server)
        limit = f"It runs at most {most:,} at once (max-num-seqs)" if most else "See its max-num-seqs and its KV cache"
        yield f"{at}, the server queued some, and the time to the first token includes their wait. {limit}."
    if at := where(lambda point: point.too_short and point.errors < point.requests):
        yield f"{at}, the spells were too short to tell much, since each had few requests. Give each more seconds."
