"""`strictui extract`: extracts records, with their evidence, from texts."""

from pathlib import Path

import click

from strictui.cli.options import json_option, server_options, thinking_option
from strictui.cli.output import print_json, progress_bar, say, say_blocks, tell
from strictui.cli.serving import Serving, run_until_signalled
from strictui.extract.records import ExtractedTexts, TextSummary
from strictui.extract.report import extraction_sections
from strictui.extract.runner import FIRST_BUDGET, IGNORED, Extraction, begin_extraction
from strictui.extract.scores import ExtractionScores, extraction_scores
from strictui.extract.sources import ReadOptions, open_texts
from strictui.model.case import Thinking
from strictui.model.target import Target
from strictui.runs.store.runs import ExtractionRun, open_store
from strictui.util.errors import EngineError
from strictui.util.records import Record
from strictui.util.retries import ATTEMPTS


class _Extracted(Record, frozen=True):
    """The JSON of this command."""

    run: str
    records: list[TextSummary]
    scores: ExtractionScores
    constraint_ignored: bool
    skipped_files: int
    skipped_attachments: int
    warnings: list[str]  # of all that the input held and that was not read


@click.command()
@click.argument("file")
@click.option("--schema", metavar="F", help="The JSON Schema of one record. `builtin` needs none.")
@server_options
@click.option("--text-column", metavar="NAME", help="The column or key that holds the text.")
@click.option("--id-column", metavar="NAME", help="The column or key that holds the id.")
@click.option("--encoding", metavar="NAME", help="The encoding of texts that are not UTF-8, such as cp1252.")
@click.option("--concurrency", type=click.IntRange(1, 1024), default=8, show_default=True, help="Texts at once.")
@click.option(
    "--max-tokens",
    type=click.IntRange(1),
    default=FIRST_BUDGET,
    show_default=True,
    help="The token limit, which doubles on a retry.",
)
@thinking_option
@click.option(
    "--attempts", type=click.IntRange(1, 10), default=ATTEMPTS, show_default=True, help="Tries for each text."
)
@click.option("--retry-failed", is_flag=True, help="Ask again for the texts that failed before.")
@click.option("--name", metavar="RUN", help="The name to store the run under.")
@json_option
def extract(
    file: str,
    schema: str | None,
    target: Target,
    text_column: str | None,
    id_column: str | None,
    encoding: str | None,
    concurrency: int,
    max_tokens: int,
    thinking: Thinking | None,
    attempts: int,
    retry_failed: bool,
    name: str | None,
    as_json: bool,
) -> None:
    """Extract records with evidence from FILE: JSON Lines, CSV, a mail, a folder of texts, or `builtin`."""
    read, form = open_texts(file, schema, ReadOptions(text_column, id_column, encoding))
    for warning in read.warnings:
        tell(f"Warning: {warning}")
    with open_store() as store:
        serving = Serving(target)

        async def work() -> ExtractionRun:
            async with serving.open() as server:
                stem = Path(file).stem
                run = await begin_extraction(store, server, stem, read.sources, form, max_tokens, name, thinking)
                extraction = Extraction(store, run, attempts)
                with progress_bar(run.name, len(extraction.task_ids)) as step:
                    extraction.on_task = step
                    await extraction.finish(server, concurrency, retry_failed=retry_failed)
                return run

        run = run_until_signalled(work())
        texts = ExtractedTexts(store, run).all()
    ignored = any(attempt.reason == IGNORED for text in texts for attempt in text.task.attempts)
    if as_json:
        extracted = _Extracted(
            run=run.name,
            records=[text.summary() for text in texts],
            scores=extraction_scores(texts),
            constraint_ignored=ignored,
            skipped_files=len(read.skipped_files),
            skipped_attachments=len(read.skipped_attachments),
            warnings=read.warnings,
        )
        print_json(extracted.to_json())
    else:
        say_blocks(extraction_sections(texts))
        say()
        say(f"Stored as {run.name}. Review it in the app, under Runs; `strictui runs export` gives what is confirmed.")
    if ignored:
        tell(f"Warning: {IGNORED}")
    failed = [text for text in texts if text.state == "failed"]
    if failed:
        tell(f"{len(failed)} of {len(texts)} texts failed. They are kept: add --retry-failed to ask again.")
    if len(failed) == len(texts) and all(
        text.task.error == "network" or text.last_reason == IGNORED for text in failed
    ):
        raise EngineError(f"Every text failed: {failed[-1].last_reason}")
