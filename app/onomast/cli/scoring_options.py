"""The options that `eval` and `ablate` share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Gold = Annotated[list[Path], Argument(metavar="GOLD...", help="Annotated files or folders, in any format.")]
Labels = Annotated[
    list[str] | None,
    Option(metavar="PER,LOC,ORG", help="The labels to score. Default: all in the files; for a model, the profile's."),
]
Scheme = Annotated[str, Option(metavar="NAME", help="The scheme shown in detail: ent_type, strict, exact or partial.")]
Sample = Annotated[int | None, Option(metavar="N", min=1, help="Use N of the gold documents, the same each time.")]
ReportFormat = Annotated[
    str | None,
    Option(metavar="FORMAT", help="table, json, csv, markdown or html. Default: a table on a terminal, else json."),
]
ReportFiles = Annotated[
    list[Path] | None,
    Option("--output", "-o", metavar="FILE", help="A report: .html, .md, .csv, .json or .txt. May repeat."),
]
