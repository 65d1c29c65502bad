from pathlib import Path

import click

from strictui.cli.options import json_option, server_options
from strictui.cli.output import print_json, progress_bar, say, say_sections, tell
from strictui.cli.serving import Serving
from strictui.cli.signals import run_until_signalled
from strictui.model.target import Target
from strictui.runs.extract.records import Records
from strictui.runs.extract.report import extraction_sections
from strictui.runs.extract.runner import FIRST_BUDGET, IGNORED, Extraction, begin_extraction
from strictui.runs.extract.scores import extraction_scores
from strictui.runs.extract.sources import open_texts
from strictui.runs.store.runs import Run, open_store
from strictui.util.errors import EngineError
from strictui.util.retries import ATTEMPTS


@click.command()
@click.argument("file")
@click.option("--schema", metavar="F", help="The JSON Schema of one record. `builtin` needs none.")
@server_options
@click.option("--text-column", help="Which column or key holds the text.")
@click.option("--id-column", help="Which holds the id.")
@click.option("--concurrency", type=click.IntRange(1, 1024), default=8, show_default=True)
@click.option(
    "--max-tokens", type=click.IntRange(1), default=FIRST_BUDGET, show_default=True, help="It doubles on a retry."
)
@click.option("--attempts", type=click.IntRange(1, 10), default=ATTEMPTS, show_default=True)
@click.option("--retry-failed", is_flag=True, help="Ask again for the texts that failed before.")
@click.option("--name", metavar="RUN", help="What to store it as.")
@json_option
def extract(
    file: str,
    schema: str | None,
    target: Target,
    text_column: str | None,
    id_column: str | None,
    concurrency: int,
    max_tokens: int,
    attempts: int,
    retry_failed: bool,
    name: str | None,
    as_json: bool,
) -> None:
    """Extract records with evidence from FILE: JSON Lines, CSV, a folder of texts, or `builtin`."""
    sources, form = open_texts(file, schema, text_column, id_column)
    with open_store() as store:
        serving = Serving(target)

        async def work() -> Run:
            async with serving.open() as server:
                run = await begin_extraction(store, server, Path(file).stem, sources, form, max_tokens, name)
                extraction = Extraction(store, run, attempts)
                with progress_bar(run.name, len(extraction.task_ids)) as extraction.on_task:
                    await extraction.finish(server, concurrency, retry_failed=retry_failed)
                return run

        run = run_until_signalled(work())
        records = Records(store, run).all()
    failed = [record.to_json() for record in records if record.state == "failed"]
    ignored = any(attempt["reason"] == IGNORED for record in records for attempt in record.task.attempts)
    if as_json:
        listed = [record.to_json() for record in records]
        print_json(
            {"run": run.name, "records": listed, "scores": extraction_scores(records), "constraint_ignored": ignored}
        )
    else:
        say_sections(extraction_sections(run, records)[:-1])
        say(f"Stored as {run.name}. Review it in the app, under Runs; `strictui runs export` gives what is confirmed.")
    if ignored:
        tell(f"Warning: {IGNORED}")
    if failed:
        tell(f"{len(failed)} of {len(records)} texts failed. They are kept: add --retry-failed to ask again.")
    if len(failed) == len(records) and all(each["error"] == "network" or each["reason"] == IGNORED for each in failed):
        raise EngineError(f"Every text failed: {failed[-1]['reason']}")
