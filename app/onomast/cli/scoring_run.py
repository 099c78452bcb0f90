"""The way from gold files to reports that `eval` and `ablate` share."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import typer
from rich.markup import escape

from onomast.cli.batch_route import BatchRoute
from onomast.cli.console import progress, say
from onomast.cli.options import listed
from onomast.document import Result
from onomast.errors import InputError
from onomast.formats import FormatOptions
from onomast.inputs import read_all
from onomast.models.budget import usage_summary
from onomast.outputs import Protected, is_screen, write_output
from onomast.prompting.profile import profile_file
from onomast.wording import printable
from onomast_eval.reports import format_named, format_of, render
from onomast_eval.reports.model import Report
from onomast_eval.study import Study
from onomast_eval.trials import Trial

_STDOUT = Path("-")


class ScoringRun:
    """Checks the outputs first, so that a slip in their names costs no model calls."""

    def __init__(
        self,
        trials: Sequence[Trial],
        examples: Sequence[Path],
        to: str | None,
        outputs: Sequence[Path],
        inputs: Sequence[Path | str],
    ) -> None:
        self._trials, self._examples = trials, examples
        self._options = FormatOptions({label: tag for trial in trials for label, tag in trial.profile.tei.items()})
        self._on_terminal = sys.stdout.isatty()
        on_screen = "table" if self._on_terminal else "json"
        self._outputs = {
            path: format_named(to) if to else on_screen if path == _STDOUT else format_of(path)
            for path in outputs or [_STDOUT]
        }
        if self._on_terminal:
            self._outputs.setdefault(_STDOUT, "table")
        profiles = [
            path for trial in trials for path in (*profile_file(trial.settings.profile), *trial.profile.examples.files)
        ]
        self._inputs = [*inputs, *examples, *profiles]
        protected = Protected(self._inputs if outputs else ())
        for path in outputs:
            if protected.check(path).is_dir():
                raise InputError(f"{path} is a folder. Name a file after -o.")

    def read(self, paths: Sequence[Path], format: str | None = None) -> Iterable[Result]:
        return read_all(paths, format, self._options)

    def study(
        self,
        gold: Sequence[Path],
        format: str | None,
        labels: Sequence[str] | None,
        scheme: str,
        by: Sequence[str],
        sample: int | None,
    ) -> Study:
        return Study(self.read(gold, format), listed(labels), scheme, listed(by), sample)

    def run(self, study: Study, batch: bool, export: Path | None) -> None:
        route = BatchRoute.chosen(batch, export, self._inputs, self._outputs)
        if not self._trials:
            return
        with progress() as bar:
            task = bar.add_task("", total=len(self._trials) * sum(len(result.text) for result in study.gold))

            def advance(name: str, characters: float) -> None:
                bar.update(task, description=escape(printable(name)), advance=characters)

            usage = study.run(self._trials, self._examples, advance, route.fill_store if route else None)
        if usage.get("calls"):
            say(usage_summary(usage, None), style="dim")

    def finish(self, report: Report) -> None:
        for path, format in self._outputs.items():
            if format == "table" and is_screen(path):  # its styles are control characters
                typer.echo(render(report, format, on_terminal=True), nl=False)
            else:
                write_output([render(report, format)], path)
        if self._outputs.get(_STDOUT) != "table":
            for note in report.notes:
                say(note, style="yellow")
        ran = {trial.name for trial in self._trials}
        if any(system.gaps.documents for system in report.comparison.systems if system.name in ran):
            raise typer.Exit(3)
