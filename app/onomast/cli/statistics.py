"""What `sample`, `estimate` and `coverage` share: options, and the way findings are shown."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from onomast.cli.console import say
from onomast.errors import InputError, require_extra
from onomast.outputs import Protected, write_output
from onomast.wording import printable

if TYPE_CHECKING:
    from onomast_eval.inference.equations import Family
    from onomast_eval.inference.findings import Findings
    from onomast_eval.inference.table import Table

By = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="One estimate for each group, such as decade. May repeat.")
]
Cluster = Annotated[str | None, Option(metavar="COLUMN", help="Rows that share this value are not independent.")]
Decimal = Annotated[str | None, Option(metavar=".|,", help="The decimal mark, if the table leaves it in doubt.")]
DropIncomplete = Annotated[bool, Option("--drop-incomplete", help="Leave out rows that lack a value.")]
FamilyName = Annotated[str, Option("--family", metavar="linear|logistic|poisson", help="The kind of regression.")]
Finite = Annotated[
    bool, Option("--finite", help="Intervals for these rows alone, not for the wider world that they stand for.")
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw a forest plot: a .png, .svg or .pdf file.")]
Report = Annotated[Path | None, Option("--output", "-o", help="The file for the estimates. Default: the screen.")]
ReportFormat = Annotated[str | None, Option("--to", metavar="text|json|csv", help="Default: by -o's suffix, or text.")]
SampleFiles = Annotated[
    list[Path] | None,
    Option("--sample", metavar="FILE", help="The JSONL that `sample` wrote, if the gold is in another format."),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of an .xlsx file, if several hold the columns.")]
Total = Annotated[bool, Option("--total", help="Estimate the sum instead of the mean.")]

_FAMILY_ALIASES = {"gaussian": "linear", "ols": "linear", "logit": "logistic", "binomial": "logistic"}


def require_statistics() -> None:
    require_extra("eval", "numpy", "scipy", "pandas", "formulaic", "matplotlib")


def family_named(name: str) -> "Family":
    from onomast_eval.inference.equations import FAMILIES

    family = FAMILIES.get(_FAMILY_ALIASES.get(name.lower(), name.lower()))
    if family is None:
        raise InputError(f"There is no family '{name}'. Choose one of: {', '.join(FAMILIES)}.")
    return family


def open_table(paths: list[Path], columns: list[str], sheet: str | None, decimal: str | None) -> "Table":
    from onomast.inputs import InputFile
    from onomast_eval.inference.cells import MARKS
    from onomast_eval.inference.table import read_table

    if len(paths) > 1:
        raise InputError("Give one table.")
    mark = next((mark for mark in MARKS if mark == decimal), None)
    if decimal and not mark:
        raise InputError("--decimal is either . or ,")
    name = "stdin" if str(paths[0]) == "-" else paths[0].name
    return read_table(InputFile(paths[0], name).open(), columns, sheet, mark)


class Presenter:
    """Checks the wishes before any work is done, and shows the findings afterwards."""

    def __init__(self, to: str | None, output: Path | None, plot: Path | None, inputs: Iterable[Path]) -> None:
        suffix = output.suffix.lower()[1:] if output else ""
        self._to = to.lower() if to else suffix if suffix in ("json", "csv") else "text"
        if self._to not in ("text", "json", "csv"):
            raise InputError(f"There is no report format '{to}'. Choose text, json or csv.")
        if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or plot == output):
            raise InputError(f"The plot needs a .png, .svg or .pdf file of its own, not {plot}.")
        protected = Protected(inputs)
        self._output, self._plot = (path and protected.check(path) for path in (output, plot))

    def show(self, findings: "Findings", warnings: Iterable[str] = (), shared_axis: bool = False) -> None:
        findings = replace(findings, warnings=[*warnings, *findings.warnings])
        if self._to == "text":
            write_output([printable(findings.text()).encode(errors="replace")], self._output)
        else:
            write_output(findings.json() if self._to == "json" else findings.csv(), self._output)
        for message in (*findings.warnings, *findings.failures):
            say(message, style="yellow")
        if self._plot:
            from onomast_eval.inference.plot import forest_plot

            write_output([forest_plot(findings, self._plot.suffix.lower()[1:], shared_axis)], self._plot)
        if findings.failures:
            raise Exit(3)
