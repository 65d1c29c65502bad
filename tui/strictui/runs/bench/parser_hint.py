"""Whether a run's loose faults look like the tool parser's, and which parser would suit the model.

A parser is offered only where nothing in the run says that clients would do worse with it.
"""

from collections import Counter
from typing import NamedTuple

from strictui.checks.reply import markup
from strictui.checks.turn.judged_lane import JudgedLane
from strictui.engine import parsers
from strictui.engine.profiles import models
from strictui.model.result import Word
from strictui.report.words import right_and_wrong
from strictui.runs.bench.scores import Outcomes, ParserHint
from strictui.runs.setup import BenchSetup
from strictui.util.text import count

# With fewer faults than either of these, the parser suits the model well enough.
FEWEST_FAULTS = 3
LEAST_SHARE_OF_TURNS = 0.05
_TODAYS_LANES = ("as_is", "guarded", "strict", "loose")  # the first that a run has stands for what clients get now


class _Remedy(NamedTuple):
    """The parser to offer, if there is one, and what to say of it."""

    parser: str | None = None
    reason: str = ""


class LooseFaults:
    """What went wrong in the loose lane, added up a turn at a time. With no mask, only the parser is in the way."""

    def __init__(self) -> None:
        self._turns = 0
        self._invalid = 0
        self._encoded = 0
        self._wholly_encoded = 0  # the arguments as a whole, which is all that any parser undoes
        self._in_text = 0
        self._readers: Counter[tuple[str, ...]] = Counter()  # calls in the text, by the parsers that read their markup
        self._once_decoded: Counter[Word] = Counter()  # the turns, were the whole arguments decoded

    def add(self, loose: JudgedLane) -> None:
        result = loose.result
        self._turns += 1
        self._once_decoded[_word_once_decoded(loose)] += 1
        if loose.word != "invalid":
            return
        self._invalid += 1
        if result.has("double_encoded"):
            self._encoded += 1
            self._wholly_encoded += "" in _encoded_paths(loose)
        elif result.has("call_in_text") and result.text.strip():  # one in the reasoning is the reasoning parser's
            self._in_text += 1
            self._readers[markup.parsers_of(result.text)] += 1

    def hint(self, setup: BenchSetup, outcomes: dict[str, Outcomes]) -> ParserHint | None:
        """There is one where most of the faults are double encoding, or calls left in the text."""
        faults = self._encoded + self._in_text
        if faults < max(FEWEST_FAULTS, LEAST_SHARE_OF_TURNS * self._turns) or 2 * faults <= self._invalid:
            return None
        parser = setup.tool_parser
        remedy = _Remedy()
        if parser and 2 * self._wholly_encoded > faults:
            today = next(outcomes[lane] for lane in _TODAYS_LANES if lane in outcomes)
            remedy = self._for_encoding(setup.server.model, parser, today)
        elif parser and 2 * self._in_text > faults:
            remedy = self._for_markup(setup.server.model, parser)
        subject = f"The {parser} parser" if parser else "The tool parser"
        seen = f"{subject} may not suit this model: of {count(self._invalid, 'invalid loose turn')}, {self._kinds()}."
        needs_guard = remedy.parser is not None and remedy.parser not in parsers.TAGGED
        trade_off = ""
        if needs_guard:
            trade_off = f"But {remedy.parser} has no structural tag, so strict does nothing with it, and calls must be "
            trade_off += "guarded instead."
        return ParserHint(" ".join(filter(None, [seen, remedy.reason, trade_off])), remedy.parser, needs_guard)

    def _kinds(self) -> str:
        kinds = {"had JSON in a string": self._encoded, "left a call in the text": self._in_text}
        return " and ".join(f"{turns:,} {kind}" for kind, turns in kinds.items() if turns)

    def _for_encoding(self, model: str, parser: str, today: Outcomes) -> _Remedy:
        """Such a parser has no mask, so its calls would be the loose lane's. The run shows how good those are."""
        decoder = parsers.decoding_parser(model, parser)
        if decoder is None:
            return _Remedy()
        right = self._once_decoded["right"]
        wrong = self._once_decoded["silently_wrong"]
        if not (right or wrong or today.right or today.silently_wrong):  # no case says what is right
            return _Remedy(
                None, f"The {decoder} parser decodes that, but has no mask. A score tells if it does better."
            )
        forecast = f"about {right_and_wrong(right, wrong)}, against {len(today.right):,} and "
        forecast += f"{len(today.silently_wrong):,} now"
        if right < len(today.right) or wrong > len(today.silently_wrong):
            return _Remedy(None, f"The {decoder} parser decodes that, but is not advised: it would give {forecast}.")
        return _Remedy(decoder, f"The {decoder} parser decodes that, and would give {forecast}.")

    def _for_markup(self, model: str, parser: str) -> _Remedy:
        ((readers, turns),) = self._readers.most_common(1)
        if 2 * turns <= self._in_text or parser in readers:  # in its own markup, the model wrote a call badly
            return _Remedy()
        of_family = models.suggested_tool_parser(model)
        if readers:
            reader = of_family if of_family in readers else readers[0]
            return _Remedy(reader, f"The {reader} parser reads their markup.")
        if of_family and of_family != parser:
            return _Remedy(of_family, f"The parser of its family is {of_family}.")
        return _Remedy()


def _encoded_paths(lane: JudgedLane) -> set[str | None]:
    return {finding.path for finding in lane.result.findings if finding.code == "double_encoded"}


def _word_once_decoded(lane: JudgedLane) -> Word:
    if not (lane.result.valid_once_decoded and _encoded_paths(lane) == {""}):
        return lane.word
    if lane.is_right is None:
        return "valid"
    return "right" if lane.is_right else "silently_wrong"
