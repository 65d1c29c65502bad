"""What the demo says. Before a step is played it only defines words; afterwards it says what was seen."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from strictui.demo.steps import Played
from strictui.model.result import LaneResult, Word
from strictui.report.conclusion import Conclusion
from strictui.report.words import Line, Tone, sentence, word_text
from strictui.util.text import count

if TYPE_CHECKING:  # it brings aiohttp, which the first frame must not wait for
    from strictui.session.server import Server

CureVerdict = Literal["cured", "partly cured", "not cured", "not known"]
CURE_TONES: dict[CureVerdict, Tone] = {
    "cured": "good",
    "partly cured": "warning",
    "not cured": "warning",
    "not known": "unknown",
}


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
NO_PROBE = "This server has no probe, so the demo compares the lanes without the X-ray, the mask's cost or typed."


def limits_of(server: Server) -> str:
    """What the demo cannot show on a server, and what it shows instead. It is empty where it can show everything."""
    if "loose" in server.locked_lanes:
        return LOCKED
    return NO_PROBE if server.probe is None else ""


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
