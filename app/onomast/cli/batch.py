from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from onomast.cli.console import say
from onomast.cli.options import takes_settings
from onomast.wording import printable

if TYPE_CHECKING:
    from onomast.corpus.batches import Provider
    from onomast.store import Store

command = typer.Typer(no_args_is_help=True, help="Submit exported requests, and bring their answers in.")
_takes_server = takes_settings("base_url", "timeout", "retries")


@command.command()
@_takes_server
def submit(
    requests: Annotated[Path, Argument(help="The file that --export-requests wrote.")], *, settings: dict[str, Any]
) -> None:
    """Send requests to OpenAI's Batch API, at half the price."""
    from onomast.corpus.batch_files import open_requests
    from onomast.inputs import InputFile

    with _provider(settings) as (provider, store), ExitStack() as files:
        ids = provider.submit(open_requests(InputFile(requests, str(requests)).stream(files, "jsonl"), store))
    for batch_id in ids:
        typer.echo(printable(batch_id))
    say("Next: onomast batch collect --wait" if ids else "Each of these requests is answered or submitted already.")


@command.command()
@_takes_server
def status(*, settings: dict[str, Any]) -> None:
    """Show the batches that are not collected yet."""
    with _provider(settings) as (provider, _):
        waiting = provider.waiting()
    for model, batch in waiting:
        counts = batch.request_counts
        done = f"{counts.completed:,} of {counts.total:,} answered, {counts.failed:,} failed" if counts else ""
        typer.echo(printable(f"{batch.id}\t{model}\t{batch.status}\t{done}"))
    if not waiting:
        say("No batch is waiting.")


@command.command()
@_takes_server
def collect(
    wait: Annotated[bool, Option("--wait", help="Until every batch has ended.")] = False, *, settings: dict[str, Any]
) -> None:
    """Store the answers of the batches that have ended."""
    from onomast.corpus.batches import complaints

    with _provider(settings) as (provider, _):
        collected = provider.collect(wait)
    unfinished = [batch for batch, _ in collected.ended if batch.status != "completed"]
    for batch in unfinished:
        say(f"{batch.id} has ended as {batch.status}. {' '.join(complaints(batch).values())}", style="yellow")
    say(f"{collected.answers}\nBatches still running: {collected.waiting:,}.")
    if unfinished or collected.answers.failed or collected.waiting:
        raise typer.Exit(3)


@command.command()
@_takes_server
def cancel(*, settings: dict[str, Any]) -> None:
    """Stop the running batches. Their answers can be collected."""
    with _provider(settings) as (provider, _):
        say(f"Batches that are being cancelled: {provider.cancel():,}.")


@command.command("import")
def import_files(
    files: Annotated[list[Path], Argument(metavar="ANSWERS...", help="Output or error files of a batch.")],
) -> None:
    """Store answers from OpenAI or from vLLM's run-batch."""
    from onomast.corpus.batch_files import Answers, import_answers
    from onomast.inputs import find_files
    from onomast.settings import Settings
    from onomast.store import Store

    answers = Answers()
    with Store(Settings.load()) as store:
        try:
            for file in find_files(files):
                with ExitStack() as open_files:
                    import_answers(file.stream(open_files, "jsonl"), store, answers)
        finally:
            say(str(answers))
    if answers.failed:
        raise typer.Exit(3)


@contextmanager
def _provider(given: dict[str, Any]) -> Iterator[tuple["Provider", "Store"]]:
    from onomast.corpus.batches import Provider
    from onomast.settings import Settings
    from onomast.store import Store

    settings = Settings.load(**given)
    with Store(settings) as store, closing(Provider(settings, store)) as provider:
        yield provider, store
