"""Finds and reads input: files, folders and standard input."""

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from onomast.document import Result
from onomast.errors import InputError
from onomast.files import BLOCK_BYTES, MAX_FILE_BYTES, Source, StreamedSource, too_large
from onomast.formats import FormatOptions, detect_format, read
from onomast.formats.xmi import is_type_system

STDIN = Path("-")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
# After a byte-order mark, and with no zero bytes unless there is one.
_JSON_START = re.compile(rb"(?:(?:\xef\xbb\xbf)?[\s\[]*+\{[^\0]|(?:\xff\xfe|\xfe\xff)[\s\[\0]*+\{)")


@dataclass(frozen=True, slots=True)
class InputFile:
    """`name` is the path below the folder that all inputs share, so equal file names stay apart."""

    place: Path | str  # a text takes a fifth of a Path's memory, which counts in a folder of 100,000 files
    name: str
    in_folder: bool = False

    @property
    def path(self) -> Path:
        return Path(self.place)

    def open(self) -> Source:
        return self._rest_of_stdin(b"") if self.path == STDIN else Source.open(self.path, self.name)

    def stream(self, open_files: ExitStack, format: str | None) -> Source:
        """Like `open`, but a large file of JSON objects stays on disk, and may have any size."""
        try:
            if self.path != STDIN and self.path.stat().st_size <= BLOCK_BYTES:
                return self.open()
            file = sys.stdin.buffer if self.path == STDIN else open_files.enter_context(self.path.open("rb"))
            beginning = file.read(BLOCK_BYTES)
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}.") from error
        if len(beginning) < BLOCK_BYTES:
            return Source(self.name, beginning)
        if not _holds_objects(self.name, beginning, format):
            return self._rest_of_stdin(beginning) if self.path == STDIN else self.open()
        if self.path == STDIN:  # it is read more than once
            file = open_files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            file.write(beginning)
            shutil.copyfileobj(sys.stdin.buffer, file)
        return StreamedSource.of(self.name, file)

    def _rest_of_stdin(self, beginning: bytes) -> Source:
        data = beginning + sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise too_large("Standard input")
        return Source(self.name, data)


def find_files(paths: Iterable[Path | str], output: Path | None = None) -> list[InputFile]:
    """Each file once, in the order given. Folders are searched whole, less hidden files and an output folder."""
    given = list(dict.fromkeys(map(Path, paths)))
    absolute = {path: Path(os.path.normpath(path.absolute())) for path in given if path != STDIN}
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in absolute.values()] or [Path("/")])
    skipped = output.resolve() if output else None
    files = {}
    for path in given:
        if path == STDIN:
            files["-"] = InputFile(path, "stdin")
            continue
        is_folder = path.is_dir()
        found = list(_walk(path, skipped)) if is_folder else [path]
        if not found:
            raise InputError(f"The folder {path} holds no files.")
        for file in found:
            name = (absolute[path] / file.relative_to(path)).relative_to(root).as_posix()
            files.setdefault(name, InputFile(str(file), os.fsencode(name).decode(errors="replace"), is_folder))
    return list(files.values())


def stream_files(
    files: Iterable[InputFile],
    format: str | None = None,
    options: FormatOptions | None = None,
    on_error: Callable[[InputError], None] | None = None,
    to_annotate: bool = False,
    keep: bool = False,
) -> Iterator[tuple[InputFile, Iterable[Result], int]]:
    """Each file with its documents, which must be used before the next file, and the number of their characters.

    A file is checked to its end before any of it is used. With `on_error`, a bad one does not stop the others.
    A large one is read twice for that, unless the caller will `keep` its documents anyway.
    """
    for file in files:
        with ExitStack() as open_files:
            try:
                source = file.stream(open_files, format)
                if file.in_folder and is_type_system(source):
                    continue
                is_streamed = isinstance(source, StreamedSource) and not keep
                unread = read(source, format, options, to_annotate)
                results = unread if is_streamed else list(unread)
                characters = sum(len(result.text) for result in results)
            except InputError as error:
                if on_error is None:
                    raise
                on_error(error)
            else:
                yield file, read(source, format, options) if is_streamed else results, characters


def read_files(
    files: Iterable[InputFile],
    format: str | None = None,
    options: FormatOptions | None = None,
    on_error: Callable[[InputError], None] | None = None,
    to_annotate: bool = False,
) -> Iterator[tuple[InputFile, list[Result]]]:
    for file, results, _ in stream_files(files, format, options, on_error, to_annotate, keep=True):
        yield file, list(results)


def read_all(
    paths: Iterable[Path | str],
    format: str | None = None,
    options: FormatOptions | None = None,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Result]:
    for _, results in read_files(find_files(paths), format, options, on_error):
        yield from results


def _holds_objects(name: str, beginning: bytes, format: str | None) -> bool:
    """Whether the format is one of the two whose readers take a file block by block."""
    if not _JSON_START.match(beginning):
        return False
    try:
        # The cut may fall inside a character.
        readable = Source(name, beginning.decode(json.detect_encoding(beginning), errors="replace").encode())
        return (format or detect_format(readable).name).lower() in ("jsonl", "prodigy")
    except InputError:
        return False


def _walk(folder: Path, skipped: Path | None) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        yield folder  # opening it reports the cause, like any file that cannot be read
        return
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _SYSTEM_FILES:
            continue
        if entry.is_dir():
            if not entry.is_symlink() and entry.resolve() != skipped:
                yield from _walk(entry, skipped)
        elif entry.is_file() or entry.is_symlink():
            yield entry
