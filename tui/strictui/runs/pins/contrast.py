"""How a pin differs from the first, in words: its set-up, and its results for the prompts and lanes that both have."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from strictui.checks.totals import Totals
from strictui.checks.turn.changes import is_same_answer
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.model.machine import GB
from strictui.model.result import LaneResult
from strictui.report.words import word_text
from strictui.runs.pins.pin import Pin, Speed
from strictui.runs.setup import UNSET_WORD, known_differences, setting_phrases
from strictui.session.origin import ServerInfo
from strictui.util.text import count

_SPEED_NOISE = 1.1  # a ratio of speeds that two replays on one server may well show
_FEWEST_TIMED = 3  # turns; with fewer, one stall decides the median
_MEMORY_NOISE = GB // 10
_PHRASES_NAMED = 2
_LANE_NEWS_TOLD = 2  # the totals tell the rest
_PARSER = "tool-call-parser"


def gigabytes(size: int | None) -> str:
    return "n/a" if size is None else f"{size / GB:.1f} GB"


def rate_text(tokens_per_second: float | None) -> str:
    if tokens_per_second is None:
        return "n/a"
    return f"{tokens_per_second:.0f}" if tokens_per_second >= 100 else f"{tokens_per_second:.1f}"


# Set-ups


def headings(setups: Sequence[ServerInfo]) -> list[list[str]]:
    """A few phrases for each set-up: for the first its model, and for each other how it differs from the first."""
    first, *others = setups
    own = {"model": first.short_model}
    for other in others:
        own |= known_differences(other, first)
    found = [_given(own.values())]
    for other in others:
        sameness = "same set-up" if first.launched and other.launched else "no known change"
        found.append(list(known_differences(first, other).values()) or [sameness])
    return found


def described(pin: Pin) -> str:
    """A pin's whole set-up in a line, with the name of its run."""
    setup = pin.origin.setup
    parts = [f"run {pin.run.name}"] if pin.run else []
    parts.append(setup.model)
    if setup.launched:
        parts.append(f"profile {setup.launched.profile}")
    parts += _given(phrase for setting, phrase in setting_phrases(setup).items() if setting != "model")
    if not setup.launched:
        parts.append("other flags are not known, since it was not launched here")
    return " · ".join(parts)


def _given(phrases: Iterable[str]) -> list[str]:
    return [phrase for phrase in phrases if not phrase.endswith(UNSET_WORD)]


def _opening(first: ServerInfo, other: ServerInfo) -> str:
    changes = known_differences(first, other)
    if "model" in changes:
        changes["model"] = f"the model {changes['model']}"
    if f"--{_PARSER}" in changes and _PARSER in other.flags:
        changes[f"--{_PARSER}"] = changes[f"--{_PARSER}"].replace(_PARSER, "the parser", 1)
    phrases = list(changes.values())
    if len(phrases) > _PHRASES_NAMED:
        return f"With {phrases[0]} and {len(phrases) - 1} more changes"
    return f"With {' and '.join(phrases)}" if phrases else "Asked again"


# Results


def differs(first: LaneResult | None, other: LaneResult | None) -> bool | None:
    """Whether two results are different answers. None where either lane did not run, or both requests failed."""
    if first is None or other is None or first.could_not_run or other.could_not_run:
        return None
    if first.outcome == other.outcome == "error":
        return None
    return not is_same_answer(first, other)


@dataclass(frozen=True)
class _Pair:
    """One lane's answers to one prompt, in the first pin and in the other."""

    key: str
    before: JudgedLane
    after: JudgedLane


def contrast(first: Pin, other: Pin) -> list[str]:
    """Sentences on what changed from `first` to `other`. The first is the headline, and has what matters most."""
    pairs = list(_pairs(first, other))
    changed = {pair.key for pair in pairs if differs(pair.before.result, pair.after.result)}
    prompts = count(len({pair.key for pair in pairs}), "prompt")
    speed = _speed_news(first, other)
    news = [*_refusal_news(first, other), *_lane_news(pairs)][:_LANE_NEWS_TOLD]
    if not pairs:
        news.append("no answer can be compared with pin 1's")
    elif changed:
        news += [f"{len(changed)} of {prompts} got another answer", *speed]
    else:
        news += [*speed, f"the answers to {prompts} stayed the same"]
    headline, *rest = *news, *_memory_news(first, other)
    opening = _opening(first.origin.setup, other.origin.setup)
    return [f"{opening}, {headline}.", *(f"{clause[0].upper()}{clause[1:]}." for clause in rest)]


def _pairs(first: Pin, other: Pin) -> Iterator[_Pair]:
    for key, turn in other.turns.items():
        for after in turn.judged.lanes:
            before = first.turns[key].judged.lane(after.label) if key in first.turns else None
            if before and differs(before.result, after.result) is not None:
                yield _Pair(key, before, after)


def _refusal_news(first: Pin, other: Pin) -> list[str]:
    refused = [lane for lane in other.lanes if other.totals.lane(lane).unsent and not first.totals.lane(lane).unsent]
    return [f"{' and '.join(refused)} could not run"] if refused else []


def _lane_news(pairs: list[_Pair]) -> Iterator[str]:
    """The most telling first: a mask that went or came, and then the counts. Loose, having no mask, comes last."""
    before = Totals()
    after = Totals()
    for pair in pairs:
        before.add_lane(pair.before)
        after.add_lane(pair.after)
    lanes = sorted(after.lanes, key=lambda lane: (lane != "strict", lane == "loose"))
    for lane in lanes:
        had_mask = _has_mask([pair.before for pair in pairs if pair.before.label == lane])
        has_mask = _has_mask([pair.after for pair in pairs if pair.after.label == lane])
        if has_mask is False and had_mask is not False:
            yield "strict is off" if lane == "strict" else f"no mask runs in {lane}"
        elif has_mask and had_mask is False:
            yield "strict is on" if lane == "strict" else f"a mask runs in {lane}"
    for lane in lanes:
        old = before.lane(lane)
        new = after.lane(lane)
        if new.valid != old.valid:
            yield f"{lane} is {word_text('valid')} in {_moved(old.valid, new.valid, new.sent)}"
        elif new.harmed != old.harmed and new.compared == old.compared:
            yield f"{lane} changes values in {_moved(old.harmed, new.harmed, new.compared)}"
        elif new.warned != old.warned:
            yield f"{lane} has warnings in {_moved(old.warned, new.warned, new.sent)}"


def _has_mask(turns: list[JudgedLane]) -> bool | None:
    """Whether a mask ran in a lane, or None if nothing shows that. A turn that allows no call needs no mask."""
    if any(turn.result.masked for turn in turns):
        return True
    return False if any(turn.why_unknown == "no_mask" for turn in turns) else None


def _moved(before: int, after: int, prompts: int) -> str:
    return f"{after} of {count(prompts, 'prompt')}, {'up' if after > before else 'down'} from {before}"


def _speed_news(first: Pin, other: Pin) -> list[str]:
    """The change of speed in the last lane that both have timed, over the turns that ran in the same lanes."""
    alike = [key for key in other.turns if key in first.turns and _lanes_run(first, key) == _lanes_run(other, key)]
    for lane in reversed(other.lanes):
        old = first.timings(lane)
        new = other.timings(lane)
        timed = [key for key in alike if key in old and key in new]
        if len(timed) >= _FEWEST_TIMED:
            return _speed_change(lane, Speed.of(old[key] for key in timed), Speed.of(new[key] for key in timed))
    return []


def _speed_change(lane: str, before: Speed, after: Speed) -> list[str]:
    """It counts only if the pace of the streams shows it too, since a prompt that was cached speeds up the start."""
    if not (before.tokens_per_second and after.tokens_per_second and before.pace and after.pace):
        return []
    ratios = (after.tokens_per_second / before.tokens_per_second, after.pace / before.pace)
    if min(ratios) <= _SPEED_NOISE and max(ratios) >= 1 / _SPEED_NOISE:
        return []
    figures = f"from {rate_text(before.tokens_per_second)} to {rate_text(after.tokens_per_second)} tokens a second"
    return [f"{lane} went {figures} over {count(after.turns, 'turn')}"]


def _lanes_run(pin: Pin, key: str) -> set[str]:
    """The lanes that shared the server in a turn. Speeds are comparable only where they were the same."""
    return {result.label for result in pin.turns[key].results if not result.could_not_run}


def _memory_news(first: Pin, other: Pin) -> list[str]:
    old = first.origin.memory
    new = other.origin.memory
    for name, before, after in (("VRAM", old.vram, new.vram), ("RAM", old.ram, new.ram)):
        if before is not None and after is not None and abs(after - before) >= _MEMORY_NOISE:
            return [f"{name} {'rose' if after > before else 'fell'} by {gigabytes(abs(after - before))}"]
    return []
