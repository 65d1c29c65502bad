"""What the demo says: it defines words before a step, says what was seen afterwards, and ends with a recap."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from strictui.checks.totals import MaskTime, Totals
from strictui.demo.script import Played
from strictui.model.result import LaneResult, Word
from strictui.report.conclusion import Conclusion
from strictui.report.words import NO_PROBE, Line, Tone, sentence, word_text
from strictui.util.text import count, duration, percent

if TYPE_CHECKING:
    from strictui.session.server import Server

CureVerdict = Literal["cured", "partly cured", "not cured", "not known"]
CURE_TONES: dict[CureVerdict, Tone] = {
    "cured": "good",
    "partly cured": "warning",
    "not cured": "warning",
    "not known": "unknown",
}

NOT_AVAILABLE = "n/a"


@dataclass(frozen=True)
class Definition:
    """A word that the demo uses, and what it means."""

    word: str
    meaning: str


MASK = Definition("mask", "It forbids each token that would break the tool's schema.")
LOOSE = Definition("loose", "No mask. The model writes what it wants, and the call may be invalid.")
STRICT = Definition("strict", "The same request, with the mask holding the call to its schema.")
XRAY = Definition("X-ray", "It shows what the model wanted, beside what the mask let through.")
TYPED = Definition(
    "typed",
    "The mask holds each value's type, and never a value. Your own validation judges the values.",
)
LOCKED = (
    "This server is locked, so loose and typed cannot run. The demo plays strict alone. "
    "Its X-ray still shows what the model wanted wherever the mask forced a token."
)
DEMO_WITHOUT_PROBE = (
    "This server has no probe, so the demo compares the lanes without the X-ray, the mask's cost or typed."
)


def limits_of(server: Server) -> str:
    """What the demo cannot show on a server, and what it shows instead. It is empty where it can show everything."""
    if "loose" in server.locked_lanes:
        return LOCKED
    return DEMO_WITHOUT_PROBE if server.probe is None else ""


def _said(result: LaneResult) -> str:
    """A reply's verdict as a predicate, which says nothing of its values."""
    verbs: dict[Word, str] = {"valid": "is ", "invalid": "is ", "no_call": "made "}
    return verbs.get(result.word, "") + word_text(result.word)


def caption_of_answers(played: Played) -> Line:
    """For the lanes' verdicts, before any value has been looked at."""
    if played.failed:
        return caption_after(played)
    shown = played.results
    verdicts = ", and ".join(f"{result.label} {_said(result)}" for result in shown)
    text = f"{verdicts.capitalize()}."
    if played.conclusion:
        return Line(f"Under typed, the reply {_said(shown[-1])}. What became of the values?")
    if any(result.calls for result in shown):
        text += " That is only the shape. Are the values the ones that were asked for?"
    return Line(text)


def caption_after(played: Played) -> Line:
    """What a step came to: what strict did or, for a cure, what typed cured."""
    conclusion = played.conclusion
    if conclusion is None:
        return played.view.summary
    said = [*conclusion.cured, *conclusion.not_cured, *conclusion.unknown]
    verdict = cure_verdict(conclusion)
    return sentence(f"{verdict.capitalize()}: {' '.join(said)}", CURE_TONES[verdict])


def cure_verdict(conclusion: Conclusion) -> CureVerdict:
    if conclusion.cured:
        return "partly cured" if conclusion.not_cured or conclusion.unknown else "cured"
    return "not cured" if conclusion.not_cured else "not known"


def caption_of_typed(played: list[Played], obstacle: str | None) -> Line:
    """Says which steps typed will be asked, or why none. `obstacle` is why the server cannot run it."""
    bent = sum(each.is_bent for each in played)
    if bent == 0:
        text = "Strict was not seen to bend a call here, so typed has nothing to cure."
        if unjudged := sum(not each.is_judged for each in played):
            text += f" No strict call could be judged in {count(unjudged, 'step')}."
        return Line(text)
    seen = f"Strict bent {bent} of {count(len(played), 'step')}."
    if obstacle:
        return sentence(f"{seen} Typed cannot be tried here, because {obstacle}.", "warning")
    return sentence(f"{seen} The model is now asked {'it' if bent == 1 else 'those'} again, under typed.", "warning")


@dataclass(frozen=True)
class RecapFigure:
    """A number for large type, with a few words on what it counts."""

    value: str
    label: str
    tone: Tone = "unknown"


@dataclass(frozen=True)
class MaskBill:
    """What the mask cost over some replies. `per_token_ms` is None where that was not measured."""

    per_token_ms: float | None
    sentence: str


@dataclass(frozen=True)
class Recap:
    """A few figures, and the sentences that go with them."""

    figures: list[RecapFigure]
    sentences: list[str]


def recap(played: list[Played], cures: list[Played], typed_obstacle: str | None) -> Recap:
    tally = Totals.of(step.judged for step in played)
    bill = mask_bill([step.strict.result for step in played])
    verdicts = [cure_verdict(cure.conclusion) for cure in cures if cure.conclusion]
    cured = verdicts.count("cured")
    figures = [
        _valid_figure("loose", tally),
        _valid_figure("strict", tally),
        _bent_figure(played),
        _share(cured, len(cures), "cured by typed", "good" if cured else "unknown"),
        _mask_figure(bill),
    ]
    sentences = [_of_shapes(played, tally), _of_cures(played, cures, typed_obstacle), bill.sentence]
    return Recap(figures, [sentence for sentence in sentences if sentence])


def mask_bill(results: list[LaneResult]) -> MaskBill:
    """The probe's timings for these replies alone, so that no other client's requests are counted."""
    timed = MaskTime.of(each for each in results if each.mask and each.mask.generated_tokens and not each.error)
    if not timed.replies:
        return MaskBill(None, f"The mask's cost is n/a, because {_why_untimed(results)}.")

    sentence = f"The mask took {duration(timed.total_ms)} over {count(timed.tokens, 'token')} of strict"
    if timed.replies < len(results):
        sentence += f", in the {timed.replies} of {len(results)} steps where it was timed"
    # The first token's mask is filled before the stream begins, so the share is of the whole request.
    if timed.request_ms:
        sentence += f": {percent(timed.total_ms / timed.request_ms, 1)} of those requests' time"
    if timed.longest_compile_ms is not None:
        sentence += f". Compiling a new grammar took up to {duration(timed.longest_compile_ms)} more"
    return MaskBill(timed.ms_per_token, f"{sentence}.")


def _why_untimed(results: list[LaneResult]) -> str:
    answered = [result for result in results if not result.error]
    if not answered:
        return "no strict request was answered"
    figures = [reply.figures for result in answered for reply in result.attempts if reply.figures]
    if reasons := [why for each in figures for why in each.unavailable.values()]:
        return reasons[0].rstrip(".")
    if all(result.masked is False for result in answered):
        return "no mask ran"
    return "the probe gave no timing" if figures else NO_PROBE


def _share(part: int, whole: int, label: str, tone: Tone = "unknown") -> RecapFigure:
    if whole == 0:
        return RecapFigure(NOT_AVAILABLE, label)
    return RecapFigure(str(part), f"of {whole} {label}", tone)


def _valid_figure(lane: str, tally: Totals) -> RecapFigure:
    counts = tally.lane(lane)
    return _share(counts.valid, counts.tried, f"valid in {lane}")


def _mask_figure(bill: MaskBill) -> RecapFigure:
    number, _, unit = duration(bill.per_token_ms).partition(" ")
    return RecapFigure(number, f"{unit} of mask per token" if unit else "mask time per token")


def _bent_figure(played: list[Played]) -> RecapFigure:
    bent = sum(step.is_bent for step in played)
    judged = sum(step.is_judged for step in played)
    return _share(bent, judged, "bent by strict", "warning" if bent else "unknown")


def _of_shapes(played: list[Played], tally: Totals) -> str:
    sentences = []
    if passing := sum(step.is_bent and step.strict.result.outcome == "valid" for step in played):
        sentences.append(f"Validation would pass {count(passing, 'call')} that strict bent.")
    if encoded := tally.lane("loose").valid_once_decoded:
        sentences.append(f"Double encoding was the only fault of {count(encoded, 'loose call')}.")
    if unjudged := sum(not step.is_judged for step in played):
        sentences.append(f"No strict call could be judged in {count(unjudged, 'step')}.")
    return " ".join(sentences)


def _of_cures(played: list[Played], cures: list[Played], obstacle: str | None) -> str:
    if not any(step.is_bent for step in played):
        return "Typed was not asked, since strict was not seen to bend a call."
    if not cures:
        return f"Typed was not asked, because {obstacle}."
    verdicts = [cure_verdict(cure.conclusion) for cure in cures if cure.conclusion]
    sentence = f"Typed cured {verdicts.count('cured')} of {len(cures)}"
    others = [f"{verdicts.count(each)} {each}" for each in dict.fromkeys(verdicts) if each != "cured"]
    sentence += f" ({', '.join(others)})." if others else "."
    if invalid := sum(cure.results[-1].outcome == "invalid" for cure in cures):
        sentence += f" Its call is now invalid in {invalid} of them, so an agent that validates can ask again."
    return f"{sentence} It does not stop a model from inventing a value."
