"""What every lane is made of, and the simplest lanes, which differ only in the level at which they send."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from strictui.api.apis import APIS, Api
from strictui.api.http import Client, request_figures
from strictui.api.reader import KEY_ECHOED, ReplyReader
from strictui.api.refusals import refuses_thinking_switch
from strictui.model.case import Case, Level
from strictui.model.figures import RequestFigures, Xray
from strictui.model.findings import Finding
from strictui.model.reply import Call, Reply
from strictui.model.result import Step
from strictui.probe.protocol import OWN_PREFIX, XRAY_PREFIX

NO_THINKING_SWITCH = "This model has no switch for thinking, so the request went without one."
FIRST_CHOICE_ONLY = "The request asked for several choices, and only the first was judged."
Refusal = Callable[[Case, Level | None], str | None]  # why a server cannot give a case a level, if it cannot


class Requester:
    """Sends one lane's requests for one case, and keeps their replies."""

    def __init__(
        self, client: Client, model: str, refusal: Refusal, *, has_probe: bool, sets_level: bool, xray: bool = False
    ) -> None:
        self.xray = xray
        self.caveats: list[str] = []  # how its requests had to differ from what was asked
        self._client = client
        self._model = model
        self._refusal = refusal
        self._has_probe = has_probe
        self._sets_level = sets_level  # whether the probe can choose a request's level
        self._finished: list[Reply] = []
        self._reader: ReplyReader | None = None

    @property
    def replies(self) -> list[Reply]:
        """Every reply, with as much as has arrived of one that is still streaming."""
        if self._reader is None:
            return list(self._finished)
        return [*self._finished, self._reader.so_far()]

    async def send(self, case: Case, level: Level | None, *, stream: bool = True) -> Reply:
        """With no level, the request goes as it is. One that the server cannot honour is not sent at all."""
        if reason := case.replay_obstacle or self._refusal(case, level):
            return Reply(error=reason, status=400)
        if withheld := case.withheld_tools:
            for tool in withheld:
                self._add_caveat(f"A tool was not offered, because it cannot be used. {tool.problem}")
            case = case.with_tools(tool for tool in case.tools.values() if not tool.problem)
        reply = await self._send_once(case, level, stream)
        if reply.error and refuses_thinking_switch(reply.error) and case.params.thinking is not None:
            self._finished.pop()
            self._add_caveat(NO_THINKING_SWITCH)
            return await self._send_once(case.with_params(thinking=None), level, stream)
        if stream and APIS[case.api].hides_refusals and self._broke_before_writing(reply):
            self._finished.pop()
            return await self._send_once(case, level, stream=False)  # a whole reply has the server's real reason
        return reply

    def _add_caveat(self, caveat: str) -> None:
        if caveat not in self.caveats:
            self.caveats.append(caveat)

    def _broke_before_writing(self, reply: Reply) -> bool:
        """Whether a stream began, and then failed with no token sent, as it does for a schema that has no grammar."""
        has_tokens = bool(reply.calls or reply.text or reply.reasoning)
        stalled = reply.duration_ms >= self._client.stall_seconds * 1000
        return reply.is_retryable and reply.raw.startswith("event:") and not has_tokens and not stalled

    async def _send_once(self, case: Case, level: Level | None, stream: bool) -> Reply:
        prefix = XRAY_PREFIX if self.xray and level != "off" else OWN_PREFIX
        body = self._at_level(case, level).body_for(self._model, stream=stream)
        api = APIS[case.api]
        reader = self._reader = api.reader(body, prefix + uuid.uuid4().hex)
        try:
            self._finished.append(await self._client.send(api, reader))
        except asyncio.CancelledError:
            self._finished.append(reader.finish())
            raise
        finally:
            self._reader = None
        if self._finished[-1].other_choices:  # lanes are compared reply by reply
            self._add_caveat(FIRST_CHOICE_ONLY)
            self._finished[-1] = replace(self._finished[-1], other_choices=[])
        reply = self._finished[-1]
        if self._has_probe and reply.error is None:
            figures = await self._figures(api.figures_id(api.reply_id_prefix + reader.request_id), reply)
            reply = self._finished[-1] = replace(reply, figures=figures, guard=figures.guard or reply.guard)
            if figures.attempts:
                self._finished[-1:] = await self._behind_the_guard(api, reply, figures)
        return reply

    async def _figures(self, figures_id: str, reply: Reply) -> RequestFigures:
        figures = await request_figures(self._client, figures_id)
        if figures.xray and KEY_ECHOED in reply.quirks:
            return replace(figures, xray=Xray([], "its tokens would spell the API key"))
        return figures

    async def _behind_the_guard(self, api: Api, reply: Reply, figures: RequestFigures) -> list[Reply]:
        """What the model wrote in each attempt, where the guard sent something else. The first has the raw reply."""
        attempts: list[Reply] = []
        for written in figures.attempts:
            if attempts:
                base = Reply(id=written.id, figures=await self._figures(api.figures_id(written.id), reply))
            else:
                base = replace(reply, guard=None, text="" if reply.was_declined else reply.text)
            calls = [Call(call.name, call.arguments, call.id) for call in written.calls]
            tokens = {"prompt_tokens": written.prompt_tokens, "completion_tokens": written.completion_tokens}
            attempts.append(replace(base, calls=calls, **tokens))
        return attempts

    def _at_level(self, case: Case, level: Level | None) -> Case:
        if level is None:
            return case
        if self._sets_level:
            # A tool's own mark changes the prompt, and would defeat the lower levels.
            return case.with_strict_marks(False).with_level(level)
        return case.with_strict_marks(level == "parameter")


@dataclass(frozen=True)
class Answer:
    """What a lane gives to be evaluated: the reply as the lane leaves it, and what it met on the way."""

    reply: Reply
    shape_case: Case | None = None  # the request whose shape the reply must have, where that is not the case itself
    findings: list[Finding] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Lane:
    """One way of getting a call from a model."""

    name: str
    summary: str
    run: Callable[[Requester, Case], Awaitable[Answer]]
    masks: bool | None  # whether it means a mask to run; None leaves that to the server
    same_prompt: bool = True  # whether it leaves the case's messages and tools as they are
    level: Level | None = None  # the lowest at which it offers the tools; None if it asks for none, or offers none


def _lane(name: str, summary: str, level: Level | None) -> Lane:
    """A lane of one request at a strict level. With no level, the request goes as it is."""

    async def run(requester: Requester, case: Case) -> Answer:
        return Answer(await requester.send(case, level))

    return Lane(name, summary, run, masks=level != "off" if level else None, level=level)


LOOSE = _lane("loose", "No mask.", "off")
ENVELOPE = _lane("envelope", "The mask holds the markup and the tool's name.", "function")
TYPED = _lane("typed", "The mask holds each value's type, and never a value.", "typed")
STRICT = _lane("strict", "The mask holds the arguments to their schema.", "parameter")
GUARDED = _lane("guarded", "Only valid calls come out, with your values unchanged.", "guarded")
AS_IS = _lane("as_is", "The request untouched: what a client gets today.", None)
