"""Writes results to a file, a folder or standard output, and never over an input."""

import codecs
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, islice
from pathlib import Path, PurePosixPath

from onomast.document import Result
from onomast.errors import InputError
from onomast.files import write_atomically
from onomast.formats import FormatOptions, get_writer
from onomast.wording import printable

_KNOWN_SUFFIX = re.compile(r"(\.inline)?\.(txt|text|md|xml|tei|alto|hocr|html?|xmi|tsv|conll|bio|jsonl?)$", re.I)
_BY_SUFFIX = {
    ".html": "html", ".htm": "html", ".xml": "tei", ".tei": "tei", ".csv": "csv", ".txt": "inline", ".conll": "conll",
    ".tsv": "hipe", ".xmi": "xmi",
}  # fmt: skip
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"\\|?*]')


class Protected:
    """Files that no output may replace, whatever path leads to them."""

    def __init__(self, paths: Iterable[Path | str]) -> None:
        files = chain.from_iterable(path.rglob("*") if path.is_dir() else [path] for path in map(Path, paths))
        self._files = {_identity(file) for file in files if file.is_file()}

    def check(self, target: Path) -> Path:
        if target.is_file() and _identity(target) in self._files:
            raise InputError(f"{target} is an input, and Onomast never overwrites one. Choose another place with -o.")
        return target


class FileNames:
    """Gives each document a relative path of its own, whatever its id holds."""

    def __init__(self, suffix: str) -> None:
        self._suffix = suffix
        self._numbers: dict[str, Iterator[int]] = {}
        self._used: set[str] = set()

    def take(self, document_id: str) -> PurePosixPath:
        parts = (_UNSAFE.sub("_", part).strip(". ") for part in _KNOWN_SUFFIX.sub("", document_id).split("/"))
        stem = "/".join([part.encode()[:200].decode(errors="ignore") for part in parts if part][-16:]) or "document"
        name = stem
        while name.casefold() in self._used:  # many file systems ignore letter case
            name = f"{stem}-{next(self._numbers.setdefault(stem.casefold(), count(2)))}"
        self._used.add(name.casefold())
        return PurePosixPath(name + self._suffix)


def format_by_suffix(output: Path | None) -> str | None:
    return _BY_SUFFIX.get(output.suffix.lower()) if output else None


def is_screen(output: Path | None) -> bool:
    return (output is None or str(output) in _STANDARD_OUTPUT) and sys.stdout.isatty()


def write_output(chunks: Iterable[bytes], output: Path | None, inputs: Iterable[Path | str] = ()) -> None:
    """A file or a pipe gets the bytes as they are, and a terminal gets whole lines without control characters."""
    if output is None or str(output) in _STANDARD_OUTPUT:
        for chunk in _for_a_screen(chunks) if is_screen(output) else chunks:
            sys.stdout.buffer.write(chunk)
            sys.stdout.buffer.flush()
    elif output.is_dir():
        raise InputError(f"{output} is a folder. Name a file after -o.")
    else:
        write_atomically(Protected(inputs if output.exists() else ()).check(output), chunks)


def write_results(
    results: Iterable[Result],
    format_name: str,
    output: Path | None,
    options: FormatOptions | None = None,
    inputs: Iterable[Path | str] = (),
    several: bool | None = None,
    on_error: Callable[[InputError], None] | None = None,
) -> None:
    """`several` says whether to expect more than one document. With `on_error`, a refused one stops no others."""
    chosen = get_writer(format_name)
    assert chosen.write
    options = options or FormatOptions()
    if not chosen.per_document:
        target = output / f"results{chosen.suffix}" if output and output.is_dir() else output
        return write_output(chosen.write(results, options), target, inputs)

    if several is None:
        results = iter(results)
        first = list(islice(results, 2))
        results, several = chain(first, results), len(first) > 1
    if output is None or str(output) in _STANDARD_OUTPUT:
        if several and chosen.media_type != "text/plain":
            raise InputError(f"{chosen.name} takes one file for each document. Name a folder with -o.")
        gap = b"\n" if is_screen(output) else b"\n\n"
        for index, result in enumerate(results):
            write_output([gap * bool(index) + b"".join(chosen.write([result], options))], None)
        return None
    if not several and not output.is_dir():
        return write_output(chain.from_iterable(chosen.write([result], options) for result in results), output, inputs)
    if output.exists() and not output.is_dir():
        raise InputError(f"{chosen.name} takes one file for each document, but {output} is no folder.")

    protected, names = Protected(inputs), FileNames(chosen.suffix)
    for result in results:
        target = protected.check(output / names.take(result.id))
        try:
            write_atomically(target, chosen.write([result], options))
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
    return None


def _for_a_screen(chunks: Iterable[bytes]) -> Iterator[bytes]:
    text = "\n"
    for text in map(printable, codecs.iterdecode(chunks, "utf-8-sig", errors="replace")):
        yield text.encode()
    if not text.endswith("\n"):
        yield b"\n"


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
