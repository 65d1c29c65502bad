"""Asks for each text's records. A task is asked once: its id follows from all that decides its answer."""

import hashlib
from collections.abc import Callable

from strictui.checks.violations import violations
from strictui.model.reply import Turn
from strictui.runs.extract.evidence import checked_candidate
from strictui.runs.extract.form import PROMPT_VERSION, Form
from strictui.runs.extract.sources import Source
from strictui.runs.setup import describe_server, refuse_other_server
from strictui.runs.store.runs import Run, RunStore, encode
from strictui.runs.store.tasks import QUEUED, Entry, TaskStore
from strictui.session.server import Server
from strictui.util.errors import InputError
from strictui.util.exact_json import BadJson, parse_exact
from strictui.util.jsondata import Json
from strictui.util.retries import ATTEMPTS, back_off, for_each

FIRST_BUDGET = 512
IGNORED = (
    "The server ignores structured_outputs: a finished reply broke the schema in a way that a mask rules out. "
    "Use vLLM 0.31 or newer, with no proxy that drops the field."
)
_ONLY_UNMASKED = ("type", "required", "additionalProperties", "enum")


def _digest(value: object) -> str:
    return hashlib.sha256(encode(value).encode()).hexdigest()


async def begin_extraction(
    store: RunStore,
    server: Server,
    stem: str,
    sources: list[Source],
    form: Form,
    max_tokens: int,
    name: str | None = None,
) -> Run:
    """The same texts and settings give the same run, so starting it again goes on with it."""
    facts = await describe_server(server)
    deciding = {"model": facts["model"], "revision": facts["revision"], "max_tokens": max_tokens}
    deciding |= {"prompt_version": PROMPT_VERSION, "schema_version": form.version}
    entries = [Entry(source.id, _digest([source.text, deciding])[:24], source.expected) for source in sources]
    digest = _digest([vars(entry) for entry in entries])
    name = name or f"{stem}-{digest[:8]}"
    setup = {"suite": stem, "suite_hash": digest, "schema": form.schema} | facts | deciding
    run = store.find(name) or store.create(name, "extract", setup, len(entries))
    if run.setup["suite_hash"] != digest:
        raise InputError(f"A run with other texts or settings is named {name}. Choose another name.")
    TaskStore(store.database).enqueue(run, deciding, zip(entries, (source.text for source in sources), strict=True))
    return store.get(name)


class Extraction:
    def __init__(self, store: RunStore, run: Run, attempts: int = ATTEMPTS) -> None:
        self.on_task: Callable[[], None] = lambda: None
        self._store, self._run, self._attempts = store, run, attempts
        self._tasks, self._form = TaskStore(store.database), Form(run.setup["schema"])
        self.task_ids = list(dict.fromkeys(entry.task_id for entry in self._tasks.entries(run)))

    async def finish(self, server: Server, concurrency: int, *, retry_failed: bool = False) -> None:
        refuse_other_server(self._run.name, {key: self._run.setup[key] for key in ("model", "revision")}, server)

        async def work(task_id: str) -> None:
            while await self._attempt(server, task_id):
                pass
            self.on_task()

        with self._store.claimed(self._run):
            if retry_failed:
                self._tasks.queue_failed_again(self._run)
            await for_each(iter(self.task_ids), work, concurrency)

    async def _attempt(self, server: Server, task_id: str) -> bool:
        """Whether the task is still queued."""
        task = self._tasks.task(task_id)
        if task.state != QUEUED:
            return False
        made = task.attempts[task.earlier_attempts :]
        if made and made[-1]["failure"] == "network":
            await back_off(len(made))
        budget = task.setup["max_tokens"] * 2 ** sum(attempt["failure"] == "invalid" for attempt in made)
        turn = await server.requester().ask(self._form.request(task.text, budget), None)
        failure, reason, written = self._read(turn)
        candidates = [checked_candidate(each, self._form, task.text) for each in written]
        candidates = [each for n, each in enumerate(candidates) if each["fields"] and each not in candidates[:n]]
        problems = {
            field["problem"]["code"] for each in candidates for field in each["fields"].values() if field["problem"]
        }
        if problems:
            failure, reason = "unreliable", ", ".join(sorted(problems))
        may_retry = (turn.error is None or turn.is_retryable) and len(made) + 1 < self._attempts
        state = "needs_review" if problems else "candidate" if failure is None else QUEUED if may_retry else "failed"
        attempt = {"request_id": turn.id or turn.request_id, "failure": failure, "reason": reason, "max_tokens": budget}
        self._tasks.add_attempt(task_id, attempt, turn, state, failure, candidates)
        return state == QUEUED

    def _read(self, turn: Turn) -> tuple[str | None, str | None, list[Json]]:
        """The kind of failure, its reason, and the candidates. No reason quotes the text or the reply."""
        if turn.error and turn.status in (400, 413, 422):
            too_long = "context length" in turn.error or turn.status == 413
            said = turn.error.partition(" (parameter=")[0].partition("'input'")[0]
            return (
                "invalid",
                f"The text is too long for the model's context. Split it. {said}" if too_long else said,
                [],
            )
        if turn.error:
            return "network", "The server's reply was not a chat reply." if turn.status == 200 else turn.error, []
        if turn.finish_reason == "length" or turn.runaway:
            return (
                "invalid",
                "The reply looped on whitespace." if turn.runaway else "The reply was cut off by its token budget.",
                [],
            )
        try:
            answer = parse_exact(turn.text)
        except BadJson as problem:
            could_be_masked = turn.text.lstrip().startswith("{") and "text follows" not in str(problem)
            return "invalid", f"The reply is not JSON: {problem}." if could_be_masked else IGNORED, []
        if broken := violations(self._form.answer, answer):
            unmasked = any(each.keyword in _ONLY_UNMASKED for each in broken) and not (turn.figures or {}).get("masked")
            return "invalid", IGNORED if unmasked else f"The reply is off its schema ({broken[0].keyword}).", []
        return None, None, answer["candidates"]
