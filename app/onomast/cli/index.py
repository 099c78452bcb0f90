from pathlib import Path
from typing import Annotated, Any

import typer

from onomast.cli.console import say
from onomast.cli.options import From, Inputs, Registers, takes_settings


@takes_settings("profile")
def command(
    inputs: Inputs,
    to: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="csv, html or tei. Default: by the output's name, else csv.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The file to write.")] = None,
    source_format: From = None,
    register: Registers = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Make an index of the names in results, or in files that mark their names."""
    from onomast.cli.intake import Intake
    from onomast.cli.setup import Setup
    from onomast.linking import build_index, write_index
    from onomast.linking.index_writing import index_format
    from onomast.outputs import format_by_suffix, write_output

    by_suffix = format_by_suffix(output)
    chosen = index_format(to or (by_suffix if by_suffix in ("html", "tei") else "csv"))
    setup = Setup(settings | {"shots": 0}, register=register)
    with setup.annotator as annotator:
        intake = Intake(inputs, source_format, annotator.format_options, doing="Reading")
        with intake.bar:
            index = build_index(intake.advancing(intake.read(to_annotate=False)), annotator.register)
    write_output(write_index(index, chosen), output, [*intake.places, *setup.files])

    mentions = sum(len(entry.occurrences) for entry in index.entries)
    say(f"Entries: {len(index.entries):,}; mentions: {mentions:,}; documents: {index.documents:,}.", style="dim")
    if not index.entries:
        say("The inputs mark no names. Run onomast annotate on them first, and index its output.", style="yellow")
    if index.incomplete:
        count, first = len(index.incomplete), index.incomplete[0]
        say(f"Documents with passages that were not searched for names: {count:,}, such as {first}.", style="yellow")
    if intake.failed_files or index.incomplete:
        raise typer.Exit(3)
