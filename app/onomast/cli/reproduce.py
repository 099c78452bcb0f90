import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, Typer

from onomast.cli.console import progress, say
from onomast.cli.options import Examples, From, Inputs, Output, Registers, To, takes_settings
from onomast.errors import InputError, OnomastError
from onomast.wording import plural, printable

if TYPE_CHECKING:
    from onomast.document import Result
    from onomast.files import Source
    from onomast.inputs import InputFile
    from onomast_eval.replication.running import Run

command = Typer(help="Pack a run for others, replay it, or run it again.", no_args_is_help=True)
Package = Annotated[Path, Argument(metavar="PACKAGE", help="The zip file, or the folder that it was unpacked into.")]


@command.command()
@takes_settings()
def pack(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.zip", help="The package to write.")],
    results: Annotated[
        Path | None, Option(metavar="FILE", help="The JSONL of an earlier run, which the package must match.")
    ] = None,
    source_format: From = None,
    register: Registers = None,
    examples: Examples = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Annotate as `annotate` does, and write a replication package.

    Replies that the store already holds are not paid for again.
    """
    from onomast.cli.setup import Setup
    from onomast.formats.xmi import is_type_system
    from onomast.inputs import find_files, read_all
    from onomast.outputs import Protected, write_output
    from onomast_eval.replication import package
    from onomast_eval.replication.running import RECORDED_SETTINGS, Recipe, record

    setup = Setup(settings, examples, register)
    with setup.annotator as annotator:
        profile, chosen = annotator.profile, annotator.settings
        example_files = examples or profile.examples.files
        pool = list(read_all(example_files, options=annotator.format_options)) if profile.examples.k else []
    files, registers = find_files(inputs, output), find_files(register or ())
    kept = [*(file.path for file in files), *setup.files, *([results] if results else [])]
    if Protected(kept).check(output).suffix.lower() != ".zip" or output.is_dir():
        raise InputError(f"The package is a zip file. Name one with -o, not {output}.")
    earlier = list(read_all([results], "jsonl")) if results else None
    recipe = Recipe(
        [source for file in files if not is_type_system(source := _without_path(file))],
        source_format,
        profile,
        pool,
        list(map(_without_path, registers)),
        chosen.model_dump(include=set(RECORDED_SETTINGS)),
    )
    with _progress() as advance:
        run = record(recipe, chosen, advance)
    if earlier is not None:
        _require_same(earlier, run.results, f"this run differs from {results}", "Use the same inputs and options.")
    write_output([package.pack(run)], output)
    say(f"Packed {_summary(run.results)} and {_replies(run)} into {output}. It holds the full texts.")
    if unread := [result.id for result in run.results if result.unprocessed]:
        say(f"Some text is unprocessed in {plural(len(unread), 'document')}, such as {unread[0]}.", style="yellow")
        raise Exit(3)


@command.command()
def replay(package: Package, to: To = None, output: Output = None) -> None:
    """Derive the results again from the recorded replies, with no model."""
    from onomast.formats import FormatOptions
    from onomast.outputs import format_by_suffix, write_results
    from onomast_eval.replication import running
    from onomast_eval.replication.package import unpack

    run = unpack(package)
    with _progress() as advance:
        results = running.replay(run, advance)
    advice = f"It was made with Onomast {run.versions.get('onomast')}; manifest.json lists the libraries."
    _require_same(run.results, results, "the replay differs from the package", advice)
    if to or output:
        write_results(
            results, to or format_by_suffix(output) or "jsonl", output, FormatOptions(run.recipe.profile.tei), [package]
        )
    if run.limits is None:
        say(f"The package is intact, with {_summary(results)}. Its model gives no replies: only `rerun` checks them.")
    else:
        say(f"Replayed {_summary(results)} from {_replies(run)}: identical to the package.")


@command.command()
@takes_settings(without=("profile", "context", "shots", "no_cache", "budget", "stored_only"))
def rerun(
    package: Package,
    epsilon: Annotated[float, Option(min=0, max=1, help="The share by which a count may change.")] = 0.01,
    to: Annotated[str, Option(metavar="text|json", help="The report's format.")] = "text",
    output: Annotated[Path | None, Option("--output", "-o", help="The file for the report.")] = None,
    results: Annotated[Path | None, Option(metavar="FILE", help="Keep the new results as JSONL.")] = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Ask the model again, and report whether the counts stay within ε.

    The exit status is 1 if they do not.
    """
    from onomast.outputs import Protected, write_output, write_results
    from onomast_eval.replication import running
    from onomast_eval.replication.agreement import compare
    from onomast_eval.replication.package import unpack

    if to.lower() not in ("text", "json"):
        raise InputError(f"There is no report format '{to}'. Choose text or json.")
    for target in filter(None, (output, results)):
        Protected([package]).check(target)
    recorded = unpack(package)
    with _progress() as advance:
        run = running.rerun(recorded, settings, advance)
    if results:
        write_results(run.results, "jsonl", results)
    agreement = compare(recorded, run, epsilon)
    report = printable(agreement.text()) if to.lower() == "text" else f"{json.dumps(agreement.data(), indent=2)}\n"
    write_output([report.encode(errors="replace")], output)
    if not agreement.is_reproducible:
        raise Exit(1)


def _without_path(file: "InputFile") -> "Source":
    """A package is read from its own bytes alone, so the first run must not see the files around an input either."""
    return replace(file.open(), path=None)


def _require_same(expected: Sequence["Result"], found: Sequence["Result"], fault: str, advice: str) -> None:
    from onomast_eval.replication.agreement import differing_documents

    if ids := differing_documents(expected, found):
        raise OnomastError(f"In {len(ids):,} of {len(expected):,} documents, such as {ids[0]}, {fault}. {advice}")


def _summary(results: Sequence["Result"]) -> str:
    names = sum(len(result.entities) for result in results)
    return f"{plural(len(results), 'document')} with {plural(names, 'name')}"


def _replies(run: "Run") -> str:
    return plural(len(run.calls), "reply", "replies")


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    with progress() as bar:
        task = bar.add_task("Finding names", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
