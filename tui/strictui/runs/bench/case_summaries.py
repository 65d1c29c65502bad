"""The little of each case that the list of cases and a comparison need, so that a whole run's fit in memory."""

import hashlib
import zlib

from strictui.checks.turn.judged_lane import JudgedLane
from strictui.checks.turn.judged_turn import JudgedTurn
from strictui.model.case import Case
from strictui.model.result import Outcome, Word
from strictui.report.words import word_text
from strictui.runs.bench import k2vv
from strictui.runs.store.runs import encode
from strictui.util.jsondata import loads
from strictui.util.records import Record, from_json, to_json
from strictui.util.text import one_line


class ResultSummary(Record, frozen=True, array_like=True):
    """One lane's answer to a case, in short."""

    word: Word
    outcome: Outcome
    doubted: bool  # whether any of its values is
    right: bool | None
    triggered: bool
    tried_to_call: bool

    @staticmethod
    def of(lane: JudgedLane) -> "ResultSummary":
        result = lane.result
        return ResultSummary(
            word=lane.word,
            outcome=result.outcome,
            doubted=bool(result.doubts),
            right=lane.is_right,
            triggered=k2vv.triggered(result),
            tried_to_call=result.tried_to_call,
        )


class CaseSummary(Record, frozen=True, array_like=True):
    """A stored case, in short."""

    position: int  # from 0
    prompt: str  # on one line
    asked: str  # a hash of its messages, and of the names of its tools
    keywords: str  # the words that find it, besides those of its prompt
    results: dict[str, ResultSummary]  # of each lane that has answered

    @staticmethod
    def of(position: int, turn: JudgedTurn) -> "CaseSummary":
        case = turn.case
        return CaseSummary(
            position=position,
            prompt=one_line(case.prompt),
            asked=_asked(case),
            keywords=" ".join(sorted(_keywords(turn))),
            results={lane.label: ResultSummary.of(lane) for lane in turn.lanes},
        )

    @property
    def number(self) -> int:
        """Its position as people see it."""
        return self.position + 1


def pack(summaries: list[CaseSummary]) -> bytes:
    """Some summaries, compressed."""
    return zlib.compress(encode(to_json(summaries)).encode())


def unpack(packed: bytes) -> list[CaseSummary]:
    return from_json(loads(zlib.decompress(packed).decode()), list[CaseSummary])


def _asked(case: Case) -> str:
    return hashlib.blake2b(ascii([case.conversation_hash, *sorted(case.tools)]).encode(), digest_size=8).hexdigest()


def _keywords(turn: JudgedTurn) -> set[str]:
    words: set[str] = set()
    for lane in turn.lanes:
        result = lane.result
        words.update((result.outcome, *word_text(lane.word).replace(",", "").split()))
        words.update(call.name for call in result.calls)
        words.update(finding.code for finding in result.findings)
        if result.known_changes:
            words.add("changed")
    return words
