"""The way from input files to output that `annotate`, `align` and `convert` share."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import typer

from onomast.cli.console import say
from onomast.cli.intake import Intake
from onomast.cli.setup import Setup
from onomast.document import Result
from onomast.formats import detect_format, get_writer
from onomast.inputs import STDIN
from onomast.labels import standard_label
from onomast.models.budget import Prices, usage_summary
from onomast.outputs import format_by_suffix, is_screen, write_results
from onomast.text.segments import segments
from onomast.wording import plural, printable

_COLOURS = {"PER": "yellow", "LOC": "green", "ORG": "cyan"}
_GAPS_SHOWN = 10


class Delivery:
    """Writes the results, never over a file that the command reads, and tells the user what did not work."""

    def __init__(
        self,
        setup: Setup,
        inputs: list[Path],
        source_format: str | None,
        to: str | None,
        output: Path | None,
        also_read: Sequence[Path] = (),
    ) -> None:
        self._annotator, self._output = setup.annotator, output
        self.intake = Intake(inputs, source_format, self._annotator.format_options, "Finding names", output)
        self.protected = [*self.intake.places, *setup.files, *also_read]
        self._to = get_writer(to).name if to else self._format_for(output)
        self._counts: Counter[str] = Counter()
        self._usage: Counter[str] = Counter()

    def write(self, results: Iterable[Result]) -> None:
        counted, intake = self._counted(results), self.intake
        with intake.bar:
            if self._to:
                options = self._annotator.format_options
                write_results(counted, self._to, self._output, options, self.protected, intake.several, intake.skip)
                return
            for result in counted:
                _highlight(result, with_heading=intake.several)

    def finish(self) -> None:
        counts = self._counts + Counter({"failed files": self.intake.failed_files})
        faults = [kind for kind in ("unprocessed characters", "unplaced names", "failed files") if counts[kind]]
        names, documents, *others = (plural(counts[kind], kind[:-1], kind) for kind in ("names", "documents", *faults))
        say("; ".join([f"{names} in {documents}", *others]) + ".", style="dim")
        if self._usage["calls"]:
            say(usage_summary(self._usage, Prices.of(self._annotator.settings)), style="dim")
        if counts["unprocessed characters"] or counts["failed files"]:
            raise typer.Exit(3)

    def _counted(self, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            self._counts.update({"documents": 1, "names": len(result.entities), "unplaced names": len(result.unplaced)})
            if self.intake.to_annotate:  # otherwise the usage is that of an earlier run
                self._usage.update(result.run.get("usage", {}))
            for gap in result.unprocessed:
                self._counts.update({"gaps": 1, "unprocessed characters": gap.end - gap.start})
                if self._counts["gaps"] <= _GAPS_SHOWN:
                    say(f"{result.id}: characters {gap.start}-{gap.end} are unprocessed: {gap.reason}", style="yellow")
            if is_screen(self._output):  # the bar and the text share the screen
                self.intake.bar.stop()
            yield result
            self.intake.bar.start()

    def _format_for(self, output: Path | None) -> str | None:
        if output is None:
            return None if sys.stdout.isatty() else "jsonl"
        if output.suffix.lower() != ".xml":
            return format_by_suffix(output) or "jsonl"
        first = self.intake.files[0]
        with ExitStack() as open_files:
            own = first.path != STDIN and detect_format(first.stream(open_files, None)).name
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
