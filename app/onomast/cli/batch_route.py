"""What `--batch` and `--export-requests` do, for `annotate`, `eval` and `ablate`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import typer

from onomast.annotator import Annotator
from onomast.cli.console import say
from onomast.document import Document
from onomast.errors import InputError
from onomast.inputs import STDIN
from onomast.outputs import write_output


@dataclass(frozen=True)
class BatchRoute:
    batch: bool
    export: Path | None
    inputs: Sequence[Path | str]

    @classmethod
    def chosen(
        cls, batch: bool, export: Path | None, inputs: Sequence[Path | str], outputs: Iterable[Path | None]
    ) -> Self | None:
        if batch and export:
            raise InputError("Choose --batch or --export-requests, not both.")
        if export and export.resolve() in (output.resolve() for output in (STDIN, *filter(None, outputs))):
            raise InputError("--export-requests needs a file of its own.")
        return cls(batch, export, inputs) if batch or export else None

    def fill_store(
        self,
        annotators: Sequence[Annotator],
        documents: Callable[[], Iterable[Document]],
    ) -> None:
        """Call it before the real run, which then asks no model. It ends the command if it has exported requests."""
        from onomast.corpus.rounds import Rehearsal, answer_by_batches

        rehearsal = Rehearsal(annotators, documents)
        settings = rehearsal.models[0][0].settings
        if settings.stored_only or (self.export and settings.budget is not None):
            raise InputError("--stored-only does not go with batches, nor --budget with --export-requests.")
        if self.batch:
            answer_by_batches(rehearsal, say)
            return
        with rehearsal.missing() as missing:
            write_output(missing.file, self.export, self.inputs)
        if missing.keys:
            say(
                f"{len(missing.keys):,} requests are in {self.export}, and no results are written yet. "
                "Have them answered, give the answers to `onomast batch import`, and run this command again."
            )
            raise typer.Exit
