"""Reads a command's inputs, with a progress bar, and tells the user about files that cannot be read."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from onomast.cli.console import progress, say
from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.formats import FormatOptions, get_format
from onomast.inputs import STDIN, find_files, stream_files


class Intake:
    """Among several files, a bad one is skipped. The `output` folder is not searched for inputs."""

    def __init__(
        self, inputs: list[Path], format: str | None, options: FormatOptions, doing: str, output: Path | None = None
    ) -> None:
        self.files = find_files(inputs, output)
        self.places = [file.place for file in self.files]
        self.several = len(self.files) > 1 or any(file.in_folder for file in self.files)
        self.failed_files = 0
        self.to_annotate = False
        self.bar = progress()
        self._task = self.bar.add_task(doing, total=None)
        self._format, self._options = format and get_format(format).name, options

    def read(self, to_annotate: bool) -> Iterator[Result]:
        self.to_annotate = to_annotate
        files = stream_files(self.files, self._format, self._options, self.skip if self.several else None, to_annotate)

        def results() -> Iterator[Result]:
            characters = 0
            for number, (_, found, length) in enumerate(files, 1):
                characters += length
                # Files that are still unread are taken to be as long as the others.
                self.bar.update(self._task, total=characters * len(self.files) / number)
                yield from found

        # Looking ahead settles "file or folder" before any model is paid.
        stream = results()
        first = deque(islice(stream, 2))
        if not first and self.failed_files:
            raise InputError("None of the inputs could be read.")
        self.several |= len(first) > 1
        return chain(first, stream)

    def read_again(self) -> Iterator[Document]:
        """The documents to annotate, for a pass besides that of `read`, which alone reports bad files."""
        if any(file.path == STDIN for file in self.files):
            raise InputError("Batches and Ray read the inputs more than once. Save standard input as a file first.")
        on_error = (lambda _: None) if self.several else None
        files = stream_files(self.files, self._format, self._options, on_error, to_annotate=True)
        return (result.document for _, found, _ in files for result in found)

    def advance(self, piece: Result, share: float) -> None:
        self.bar.advance(self._task, share * len(piece.text))

    def advancing(self, results: Iterable[Result]) -> Iterator[Result]:
        """Moves the bar by whole documents."""
        for result in results:
            self.advance(result, 1)
            yield result

    def skip(self, error: InputError) -> None:
        self.failed_files += 1
        say(f"Skipped: {error}", style="yellow")
