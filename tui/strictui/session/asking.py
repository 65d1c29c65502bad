"""Asking a case in some columns, and evaluating what comes back."""

import asyncio
import dataclasses
import time
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from strictui.api.refusals import is_grammar_error
from strictui.audit.blame import blame_grammar
from strictui.checks.turn.judged_turn import judge_turn
from strictui.lanes.base import Answer
from strictui.lanes.registry import LANES
from strictui.model.case import Case
from strictui.model.reply import CANCELLED, Reply
from strictui.model.result import LaneResult
from strictui.probe.policy import ToolLevel
from strictui.session.evaluate import Column, Observation, evaluate
from strictui.session.server import Server


def lane_columns(server: Server, lanes: Iterable[str]) -> list[Column]:
    """A column for each of some lanes on one server, labelled with the lane's name."""
    return [Column(name, server, LANES[name]) for name in lanes]


class ColumnRun:
    """One case on its way through one column. It can be looked at while it runs."""

    def __init__(self, case: Case, column: Column, *, xray: bool = False) -> None:
        self.column = column
        self.result: LaneResult | None = None
        self._case = case
        self._requester = column.server.requester(xray=xray)

    @property
    def latest_reply(self) -> Reply | None:
        """As much as has arrived of the newest request's reply."""
        replies = self._requester.replies
        return replies[-1] if replies else None

    async def finish(self) -> LaneResult:
        started = time.perf_counter()
        answer = await self.column.lane.run(self._requester, self._case)
        duration_ms = (time.perf_counter() - started) * 1000
        answer = dataclasses.replace(answer, caveats=[*answer.caveats, *self._requester.caveats])
        observed = Observation(answer, self._requester.replies, duration_ms, self.column, self._requester.xray)
        result = evaluate(self._case, observed)
        if result.error and is_grammar_error(result.error):  # vLLM's own message names no tool
            tools = list(self._case.tools.values())
            blame = await asyncio.to_thread(blame_grammar, tools, self.column.server.tool_parser)
            result = replace(result, error=f"{result.error} {blame}")
        self.result = result
        return result

    def result_so_far(self) -> LaneResult:
        """Its result or, if it was cancelled, an error that keeps what had arrived."""
        if self.result:
            return self.result
        partial = replace(self.latest_reply or Reply(), error=CANCELLED)
        observed = Observation(Answer(partial), self._requester.replies, partial.duration_ms, self.column)
        return evaluate(self._case, observed)


def typed_from_guarded(case: Case, column: Column, guarded: LaneResult) -> LaneResult | None:
    """The typed lane's result, made of the guarded lane's first attempt. None where that was not seen in full."""
    reply = guarded.first_attempt
    if reply is None or reply.figures is None or guarded.error:
        return None
    if held := reply.figures.held:
        levels: dict[str, ToolLevel] = {
            name: "typed" if level == "guarded" else level for name, level in held.levels.items()
        }
        reply = replace(reply, figures=replace(reply.figures, held=replace(held, levels=levels)))
    caveats = ["Its time includes the guard's second attempt."] if len(guarded.attempts) > 1 else []
    observed = Observation(
        Answer(reply, caveats=caveats), [reply], guarded.duration_ms, column, guarded.xray is not None
    )
    return evaluate(case, observed)


class TurnRun:
    """One case on its way through several columns at once. Each result is compared with the first."""

    def __init__(self, case: Case, columns: list[Column], *, xray: bool = False) -> None:
        self._case = case
        self.columns = [ColumnRun(case, column, xray=xray) for column in columns]

    async def finish(self, on_result: Callable[[int, LaneResult], None] | None = None) -> list[LaneResult]:
        """`on_result` is given each column's index and result as soon as it has one."""

        async def finish_column(index: int) -> None:
            result = await self.columns[index].finish()
            if on_result:
                on_result(index, result)

        await asyncio.gather(*map(finish_column, range(len(self.columns))))
        return self.results_so_far()

    def results_so_far(self) -> list[LaneResult]:
        return judge_turn(self._case, [column.result_so_far() for column in self.columns]).results


async def ask_lanes(server: Server, case: Case, lanes: Iterable[str], *, xray: bool = False) -> list[LaneResult]:
    """One turn in some lanes of one server, for a caller that has no need to watch it."""
    return await TurnRun(case, lane_columns(server, lanes), xray=xray).finish()
