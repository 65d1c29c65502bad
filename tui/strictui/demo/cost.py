"""What strict and guarded cost, as measured on the demo's own requests, so that no other client's are counted."""

from dataclasses import dataclass

from strictui.checks.totals import MaskTime
from strictui.demo.story import Story
from strictui.model.result import LaneResult
from strictui.report.words import NO_PROBE, Tone, word_text
from strictui.util.text import count, duration, percent

_NOISY = 3  # times, by which the slowest request's time for a token may exceed the quickest's
_GUARD_UNTIMED = "Its own time is unknown, since whole requests' times are too noisy to show it."


@dataclass(frozen=True)
class Figure:
    """A number for large type, a few words on what it counts, and the sentence that tells it in full."""

    value: str
    label: str
    sentence: str
    tone: Tone = "plain"


def cost_figures(story: Story) -> list[Figure]:
    """Guarded has none where it was not asked."""
    figures = [mask_figure("strict", [step.strict.result for step in story.played])]
    if guarded := [step.cure.results[0] for step in story.played if step.cure]:
        figures += [mask_figure("guarded", guarded), _guard_figure(story)]
    return figures


def mask_figure(lane: str, results: list[LaneResult]) -> Figure:
    label = f"time a token for {lane}'s mask"
    timed = [result for result in results if not result.error and MaskTime.of([result]).tokens]
    if not timed:
        return Figure("n/a", label, f"In {lane}, the mask's time is n/a, because {_why_untimed(results)}.")
    rates = [MaskTime.of([result]).ms_per_token or 0 for result in timed]
    if max(rates) > _NOISY * min(rates):
        spread = f"from {duration(min(rates))} to {duration(max(rates))} a token"
        return Figure("noisy", label, f"In {lane}, the mask took {spread}, which is too noisy to give one figure.")

    time = MaskTime.of(timed)
    text = f"In {lane}, the mask took {duration(time.ms_per_token)} a token"
    if len(timed) < len(results):
        text += f" in the {len(timed):,} of {len(results):,} requests that were timed"
    if time.request_ms:  # the first token's mask is filled before the stream begins, so this is of the whole request
        text += f", or {percent(time.total_ms / time.request_ms, 1)} of the time"
    if time.longest_compile_ms is not None:
        text += f", after up to {duration(time.longest_compile_ms)} to compile"
    if len(timed) == 1:
        text += "; one request cannot show how noisy that is"
    number, _, unit = duration(time.ms_per_token).partition(" ")
    return Figure(number, f"{unit} a token for {lane}'s mask", f"{text}.")


def _why_untimed(results: list[LaneResult]) -> str:
    answered = [result for result in results if not result.error]
    if not answered:
        return "none of its requests was answered"
    figures = [reply.figures for result in answered for reply in result.attempts if reply.figures]
    if reasons := [why for each in figures for why in each.unavailable.values()]:
        return reasons[0].rstrip(".")
    if all(result.masked is False for result in answered):
        return "no mask ran"
    return "the probe gave no timing" if figures else NO_PROBE


def _guard_figure(story: Story) -> Figure:
    """What the guard itself cost: second attempts, and declines of requests that were seen to be possible.

    Its check is not timed, because the times of a few whole requests are too noisy to show it.
    """
    lanes = {step: step.cure.judged.lanes[0] for step in story.played if step.cure and step.cure.results[0].guard}
    label = "needless declines seen"
    if not lanes:
        return Figure("n/a", label, "The guard's own cost is n/a, because it ruled on no call.")
    declined = [step for step, lane in lanes.items() if lane.result.was_declined]
    possible = sum(bool(lanes[step].harms) or step.was_possible for step in declined)
    again = sum(len(lane.result.attempts) > 1 for lane in lanes.values())
    text = f"The guard {word_text('declined')} {len(declined):,} of {count(len(lanes), 'request')}"
    if declined:
        text += f" ({possible or 'none'} seen to be needless)"
    text += f", and asked the model again in {again or 'none'}. {_GUARD_UNTIMED}"
    return Figure(f"{possible:,}", label, text, "warning" if possible else "plain")
