"""Finds and reads input: files, folders and standard input."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from onomast.document import Result
from onomast.errors import InputError
from onomast.files import MAX_FILE_BYTES, Source, too_large
from onomast.formats import FormatOptions, read
from onomast.formats.xmi import is_type_system

STDIN = Path("-")
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True, slots=True)
class InputFile:
    """`name` is the path below the folder that all inputs share, so equal file names stay apart."""

    path: Path
    name: str
    in_folder: bool = False

    def open(self) -> Source:
        if self.path != STDIN:
            return Source.open(self.path, self.name)
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise too_large("Standard input")
        return Source(self.name, data)


def find_files(paths: Iterable[Path | str], output: Path | None = None) -> list[InputFile]:
    """Each file once, in the order given. Folders are searched whole, less hidden files and an output folder."""
    given = list(dict.fromkeys(map(Path, paths)))
    absolute = {path: Path(os.path.normpath(path.absolute())) for path in given if path != STDIN}
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in absolute.values()] or ["/"])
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
            files.setdefault(name, InputFile(file, os.fsencode(name).decode(errors="replace"), is_folder))
    return list(files.values())


def read_files(
    files: Iterable[InputFile],
    format: str | None = None,
    options: FormatOptions | None = None,
    on_error: Callable[[InputError], None] | None = None,
    to_annotate: bool = False,
) -> Iterator[tuple[InputFile, list[Result]]]:
    """A file is checked to its end before any of it is used. With `on_error`, a bad one does not stop the others."""
    for file in files:
        try:
            source = file.open()
            if file.in_folder and is_type_system(source):
                continue
            results = list(read(source, format, options, to_annotate))
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
        else:
            yield file, results


def read_all(
    paths: Iterable[Path | str],
    format: str | None = None,
    options: FormatOptions | None = None,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Result]:
    for _, results in read_files(find_files(paths), format, options, on_error):
        yield from results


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
