"""The way from input files to output that `annotate`, `align` and `convert` share."""

import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import typer

from onomast.annotator import Annotator
from onomast.cli.console import printable, progress, say
from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.formats import FormatOptions, detect_format, get_format, get_writer
from onomast.inputs import STDIN, find_files, read_all, stream_files
from onomast.labels import standard_label
from onomast.models.budget import Prices, usage_summary
from onomast.outputs import format_by_suffix, write_results
from onomast.prompting.profile import load_profile, profile_file
from onomast.settings import Settings
from onomast.text.segments import segments
from onomast.wording import plural

_COLOURS = {"PER": "yellow", "LOC": "green", "ORG": "cyan"}
_GAPS_SHOWN = 10


def open_annotator(
    settings: dict[str, Any], examples: list[Path] | None, register: list[Path] | None = None
) -> Annotator:
    chosen = Settings.load(**settings)
    profile = load_profile(chosen.profile)
    if examples and not chosen.shots and not profile.examples.k:
        raise InputError("Say how many examples to show, such as --shots 16.")
    pool = list(read_all(examples, options=FormatOptions(profile.tei))) if examples else None
    keywords: dict[str, Any] = settings | {"profile": profile}
    return Annotator(**keywords, examples=pool, register=register or ())


def profile_files(settings: dict[str, Any], annotator: Annotator, examples: list[Path] | None) -> list[Path | str]:
    """The profile and its examples are inputs too, which no output may replace."""
    return [*profile_file(Settings.load(**settings).profile), *(examples or annotator.profile.examples.files)]


class Delivery:
    """Reads the inputs, writes the results, and tells the user about whatever did not work."""

    def __init__(
        self, inputs: list[Path], to: str | None, output: Path | None, options: FormatOptions, *protected: Path | str
    ) -> None:
        self.files = find_files(inputs, output)
        self._output, self._options = output, options
        self.protected = [*(file.place for file in self.files), *protected]
        self._to = get_writer(to).name if to else self._format_for(output)
        self._several = len(self.files) > 1 or any(file.in_folder for file in self.files)
        self._counts: Counter[str] = Counter()
        self._usage: Counter[str] = Counter()
        self._is_a_run = False
        self._bar = progress()
        self._task = self._bar.add_task("Finding names", total=None)

    def read(self, format: str | None, to_annotate: bool) -> Iterator[Result]:
        if format:
            get_format(format)
        self._is_a_run = to_annotate
        on_error = self._report if self._several else None

        def results() -> Iterator[Result]:
            characters = 0
            files = stream_files(self.files, format, self._options, on_error, to_annotate)
            for number, (_, found, length) in enumerate(files, 1):
                characters += length
                # Files that are still unread are taken to be as long as the others.
                self._bar.update(self._task, total=characters * len(self.files) / number)
                yield from found

        # Looking ahead settles "file or folder" before any model is paid.
        stream = results()
        first = deque(islice(stream, 2))
        if not first and self._counts["failed files"]:
            raise InputError("None of the inputs could be read.")
        self._several |= len(first) > 1
        return chain(first, stream)

    def read_again(self, format: str | None) -> Iterator[Document]:
        """The documents to annotate, for a pass besides that of `read`, which alone reports bad files."""
        if any(file.path == STDIN for file in self.files):
            raise InputError("Batches and Ray read the inputs more than once. Save standard input as a file first.")
        on_error = (lambda _: None) if self._several else None
        files = stream_files(self.files, format, self._options, on_error, to_annotate=True)
        return (result.document for _, found, _ in files for result in found)

    def advance(self, piece: Result, share: float) -> None:
        self._bar.advance(self._task, share * len(piece.text))

    def advancing(self, results: Iterable[Result]) -> Iterator[Result]:
        """Moves the bar by whole documents."""
        for result in results:
            self.advance(result, 1)
            yield result

    def shown(self, results: Iterable[Result]) -> Iterator[Document]:
        """The documents, with the bar on, for a command that writes no results."""
        self._bar.update(self._task, description="Reading")
        with self._bar:
            yield from (result.document for result in self.advancing(results))

    @property
    def failed_files(self) -> int:
        return self._counts["failed files"]

    def write(self, results: Iterable[Result]) -> None:
        counted = self._counted(results)
        with self._bar:
            if self._to:
                write_results(
                    counted, self._to, self._output, self._options, self.protected, self._several, self._report
                )
                return
            for result in counted:
                _highlight(result, with_heading=self._several)

    def finish(self, prices: Prices | None = None) -> None:
        counts = self._counts
        faults = [kind for kind in ("unprocessed characters", "unplaced names", "failed files") if counts[kind]]
        names, documents, *others = (plural(counts[kind], kind[:-1], kind) for kind in ("names", "documents", *faults))
        say("; ".join([f"{names} in {documents}", *others]) + ".", style="dim")
        if self._usage["calls"]:
            say(usage_summary(self._usage, prices), style="dim")
        if counts["unprocessed characters"] or counts["failed files"]:
            raise typer.Exit(3)

    def _counted(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self._counts.update({"documents": 1, "names": len(result.entities), "unplaced names": len(result.unplaced)})
            if self._is_a_run:
                self._usage.update(result.run.get("usage", {}))
            for gap in result.unprocessed:
                self._counts.update({"gaps": 1, "unprocessed characters": gap.end - gap.start})
                if self._counts["gaps"] <= _GAPS_SHOWN:
                    say(f"{result.id}: characters {gap.start}-{gap.end} are unprocessed: {gap.reason}", style="yellow")
            if self._output is None and sys.stdout.isatty():  # the bar and the text share the screen
                self._bar.stop()
            yield result
            self._bar.start()

    def _report(self, error: InputError) -> None:
        self._counts["failed files"] += 1
        say(f"Skipped: {error}", style="yellow")

    def _format_for(self, output: Path | None) -> str | None:
        if output is None:
            return None if sys.stdout.isatty() else "jsonl"
        if output.suffix.lower() != ".xml":
            return format_by_suffix(output) or "jsonl"
        with ExitStack() as open_files:
            own = self.files[0].path != STDIN and detect_format(self.files[0].stream(open_files, None)).name
        return own if own in ("page", "alto") else "tei"


def _highlight(result: Result, with_heading: bool) -> None:
    if with_heading:
        typer.secho(printable(result.id), bold=True)
    parts = []
    for segment in segments(result):
        text = printable(segment.text)
        if segment.entities:
            colour = _COLOURS.get(standard_label(segment.entities[-1].label), "magenta")
            text = typer.style(text, fg=colour, bold=True, underline=len(segment.entities) > 1)
        elif segment.unprocessed:
            text = typer.style(text, fg="red", italic=True)
        parts += [text, *(typer.style(f"[{printable(entity.label)}]", dim=True) for entity in segment.ending)]
    typer.echo("".join(parts).rstrip() + "\n")
