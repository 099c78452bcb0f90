from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from onomast.cli.console import say
from onomast.cli.options import takes_settings


@takes_settings("profile", "context", "model", "base_url", "reasoning", "timeout", "window", "device", "no_cache")
def command(
    paths: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="A .toml file to write, and further files for --from.")
    ] = None,
    sources: Annotated[
        list[Path] | None, Option("--from", metavar="FILE...", help="Have the model draft the context from these.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Default: profile.toml.")] = None,
    language: Annotated[str | None, Option(metavar="en|de", help="The language of the instructions.")] = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Write a commented profile for you to edit, starting from --profile."""
    from onomast.annotator import Annotator
    from onomast.errors import InputError
    from onomast.inputs import read_all
    from onomast.outputs import write_output
    from onomast.prompting.profile import load_profile
    from onomast.prompting.profile_file import commented_profile
    from onomast.settings import Settings

    named = [path for path in paths or () if path.suffix.lower() == ".toml" or not sources]
    targets = [*named, *filter(None, [output])] or [Path("profile.toml")]
    if len(targets) > 1:
        raise InputError("Name one profile to write. Files to draft its context from come after --from.")
    if targets[0].is_file():
        raise InputError(f"{targets[0]} exists already. Name another file with -o.")

    chosen = Settings.load(**settings)
    profile = load_profile(chosen.profile).changed({"language": language} if language else {})
    context = chosen.context
    if sources:
        results = read_all([*sources, *(path for path in paths or () if path not in named)])
        settings["profile"] = profile
        with Annotator(**settings) as annotator:
            context = " ".join(filter(None, [context, annotator.draft_context(result.document for result in results)]))
        say(f"The model's draft, for you to check: {context}")
    profile = profile.changed({"context": context} if context else {})
    write_output([commented_profile(profile).encode()], targets[0])
    say(f"Wrote {targets[0]}. Edit it, then run: onomast annotate YOUR-FILES --profile {targets[0]}")
