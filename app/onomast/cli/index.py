from pathlib import Path
from typing import Annotated, Any

import typer

from onomast.cli.console import say
from onomast.cli.options import From, Inputs, Registers, takes_settings
from onomast.errors import InputError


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
    from onomast.formats import FormatOptions, get_format
    from onomast.inputs import find_files, read_files
    from onomast.linking import build_index, read_register, write_index
    from onomast.linking.index_writing import index_format
    from onomast.outputs import format_by_suffix, write_output
    from onomast.prompting.profile import load_profile, profile_file
    from onomast.settings import Settings

    by_suffix = format_by_suffix(output)
    chosen = index_format(to or (by_suffix if by_suffix in ("html", "tei") else "csv"))
    if source_format:
        get_format(source_format)
    profile = Settings.load(**settings).profile
    options = FormatOptions(load_profile(profile).tei)
    files, skipped = find_files(inputs), []

    def skip(error: InputError) -> None:
        skipped.append(error)
        say(f"Skipped: {error}", style="yellow")

    several = len(files) > 1 or files[0].in_folder
    read = read_files(files, source_format, options, skip if several else None)
    index = build_index((result for _, results in read for result in results), read_register(register or ()))
    if len(skipped) == len(files):
        raise InputError("None of the inputs could be read.")
    kept = [*(file.path for file in files), *(register or ()), *profile_file(profile)]
    write_output(write_index(index, chosen), output, kept)

    mentions = sum(len(entry.occurrences) for entry in index.entries)
    say(f"Entries: {len(index.entries):,}; mentions: {mentions:,}; documents: {index.documents:,}.", style="dim")
    if not index.entries:
        say("The inputs mark no names. Run onomast annotate on them first, and index its output.", style="yellow")
    if index.incomplete:
        count, first = len(index.incomplete), index.incomplete[0]
        say(f"Documents with passages that were not searched for names: {count:,}, such as {first}.", style="yellow")
    if skipped or index.incomplete:
        raise typer.Exit(3)
