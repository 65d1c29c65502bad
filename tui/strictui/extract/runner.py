"""Asks for each text's records. A task is asked once: its id follows from all that decides its answer."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec.structs import replace

from strictui.checks.reply.violations import violations
from strictui.extract.evidence import checked_candidate
from strictui.extract.form import PROMPT_VERSION, RecordForm
from strictui.extract.sources import Source
from strictui.extract.tasks import Candidate, Failure, TaskAttempt, TaskEntry, TaskState, TaskStore
from strictui.model.case import Thinking
from strictui.model.reply import Reply
from strictui.runs.setup import ExtractionSetup, TaskSetup, TextsInfo, refuse_other_server
from strictui.runs.store.runs import ExtractionRun, RunStore, encode
from strictui.session.origin import ServerInfo, describe_server
from strictui.session.server import Server
from strictui.util.errors import InputError
from strictui.util.exact_json import BadJson, parse_exact
from strictui.util.records import to_json
from strictui.util.retries import ATTEMPTS, back_off, for_each
from strictui.util.text import timestamp

FIRST_BUDGET = 512
IGNORED = (
    "The server ignores structured_outputs: a finished reply broke the schema in a way that a mask rules out. "
    "Use vLLM 0.31 or newer, with no proxy that drops the field."
)
_ONLY_UNMASKED = ("type", "required", "additionalProperties", "enum")  # keywords that no masked reply can break


@dataclass(frozen=True)
class _Outcome:
    """What came of one request. No reason quotes the text or the reply."""

    failure: Failure | None = None
    reason: str | None = None
    candidates: list[Candidate] = field(default_factory=list)


def _digest(value: object) -> str:
    return hashlib.sha256(encode(to_json(value)).encode()).hexdigest()


async def begin_extraction(
    store: RunStore,
    server: Server,
    stem: str,
    sources: list[Source],
    form: RecordForm,
    max_tokens: int,
    name: str | None = None,
    thinking: Thinking | None = None,
) -> ExtractionRun:
    """The same texts and settings give the same run, so starting it again goes on with it."""
    described = await describe_server(server)
    task_setup = TaskSetup(described.model, described.revision, max_tokens, PROMPT_VERSION, form.version)
    if thinking == "on":
        task_setup = replace(task_setup, thinking="on")
    entries = [TaskEntry(source.id, _digest([source.text, task_setup])[:24], source.expected) for source in sources]
    digest = _digest(entries)
    name = name or f"{stem}-{digest[:8]}"
    setup = ExtractionSetup(TextsInfo(stem, digest, form.schema), described, task_setup)
    run = store.find(name) or store.create_extraction(name, setup, len(entries))
    if not isinstance(run, ExtractionRun) or run.setup.texts.digest != digest:
        raise InputError(f"A run with other texts or settings is named {name}. Choose another name.")
    TaskStore(store.database).enqueue(run, task_setup, zip(entries, (source.text for source in sources), strict=True))
    return run


class Extraction:
    """Takes one extraction to its end."""

    def __init__(self, store: RunStore, run: ExtractionRun, most_attempts: int = ATTEMPTS) -> None:
        self.on_task: Callable[[], None] = lambda: None
        self._store = store
        self._run = run
        self._most_attempts = most_attempts
        self._tasks = TaskStore(store.database)
        self._form = RecordForm(run.setup.texts.schema)
        self.task_ids = list(dict.fromkeys(entry.task_id for entry in self._tasks.entries(run)))

    async def finish(self, server: Server, concurrency: int, *, retry_failed: bool = False) -> None:
        began_on = self._run.setup.server
        refuse_other_server(self._run.name, ServerInfo(began_on.model, began_on.revision), server)

        async def work(task_id: str) -> None:
            state: TaskState = "queued"
            while state == "queued":
                state = await self._attempt(server, task_id)
            self.on_task()

        with self._store.claimed(self._run):
            if retry_failed:
                self._tasks.queue_failed_again(self._run)
            await for_each(iter(self.task_ids), work, concurrency)

    async def _attempt(self, server: Server, task_id: str) -> TaskState:
        """Asks once for a task that is queued, and returns the state that it is then in."""
        task = self._tasks.task(task_id)
        if task.state != "queued":
            return task.state
        made = task.attempts[task.earlier_attempts :]
        if made and made[-1].failure == "network":
            await back_off(len(made))
        budget = task.setup.max_tokens * 2 ** sum(attempt.failure == "invalid" for attempt in made)
        thinks = task.setup.thinking == "on"
        if thinks:
            budget += server.thinking_room
        reply = await server.requester().send(self._form.request(task.text, budget, thinking=thinks), None)
        outcome = self._outcome(reply, task.text)
        may_retry = (reply.error is None or reply.is_retryable) and len(made) + 1 < self._most_attempts
        state = _state_after(outcome.failure, may_retry)
        attempt = TaskAttempt(reply.id or reply.request_id, outcome.failure, outcome.reason, budget, timestamp())
        self._tasks.add_attempt(task_id, attempt, reply, state, outcome.candidates)
        if state == "queued" and reply.retry_after_seconds:
            await back_off(1, reply.retry_after_seconds)
        return state

    def _outcome(self, reply: Reply, text: str) -> _Outcome:
        if failed := _failure_of_request(reply):
            return failed
        try:
            answer = parse_exact(reply.text)
        except BadJson as problem:
            could_be_masked = reply.text.lstrip().startswith("{") and "text follows" not in str(problem)
            return _Outcome("invalid", f"The reply is not JSON: {problem}." if could_be_masked else IGNORED)
        if broken := violations(self._form.answer, answer):
            probe_saw_mask = reply.figures is not None and reply.figures.masked
            if not probe_saw_mask and any(violation.keyword in _ONLY_UNMASKED for violation in broken):
                return _Outcome("invalid", IGNORED)
            return _Outcome("invalid", f"The reply is off its schema ({broken[0].keyword}).")

        candidates: list[Candidate] = []
        for written in answer["candidates"]:
            candidate = checked_candidate(written, self._form, text)
            if candidate.fields and candidate not in candidates:
                candidates.append(candidate)
        fields = [extracted for candidate in candidates for extracted in candidate.fields.values()]
        if problems := {extracted.problem.code for extracted in fields if extracted.problem}:
            return _Outcome("unreliable", ", ".join(sorted(problems)), candidates)
        return _Outcome(candidates=candidates)


def _failure_of_request(reply: Reply) -> _Outcome | None:
    """None for a reply that came whole."""
    if reply.error and reply.status in (400, 413, 422):
        # What follows these marks may quote the text.
        reason = reply.error.partition(" (parameter=")[0].partition("'input'")[0]
        if "context length" in reply.error or reply.status == 413:
            reason = f"The text is too long for the model's context. Split it. {reason}"
        return _Outcome("invalid", reason)
    if reply.error:
        return _Outcome("network", "The server's reply was not a chat reply." if reply.status == 200 else reply.error)
    if reply.runaway:
        return _Outcome("invalid", "The reply looped on whitespace.")
    if reply.finish_reason == "length":
        return _Outcome("invalid", "The reply was cut off by its token budget.")
    return None


def _state_after(failure: Failure | None, may_retry: bool) -> TaskState:
    if failure is None:
        return "candidate"
    if failure == "unreliable":
        return "needs_review"
    return "queued" if may_retry else "failed"
