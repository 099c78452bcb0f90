"""File formats: one module each, with a reader, a writer or both."""

import importlib
import logging
from collections.abc import Iterator
from pathlib import Path

from onomast.document import Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats.base import Format, FormatOptions

__all__ = ["NAMES", "Format", "FormatOptions", "detect_format", "get_format", "get_writer", "read"]

# In order of detection. XML comes first because it declares its own encoding; plain text takes what is left.
NAMES = (
    "tei", "page", "alto", "hocr", "xmi", "webanno", "hipe", "prodigy", "jsonl", "conll", "inline", "html", "csv",
    "text",
)  # fmt: skip

_log = logging.getLogger(__name__)


def get_format(name: str) -> Format:
    if name.lower() not in NAMES:
        raise InputError(f"There is no format '{name}'. Choose one of: {', '.join(sorted(NAMES))}.")
    found: Format = importlib.import_module(f"{__name__}.{name.lower()}").FORMAT
    return found


def get_writer(name: str) -> Format:
    chosen = get_format(name)
    if chosen.write is None:
        raise InputError(f"Onomast reads {chosen.name}, but does not write it.")
    return chosen


def detect_format(source: Source, to_annotate: bool = False) -> Format:
    """In a text that is to be annotated, marks are the source's own words unless the file's name says otherwise."""
    found = next(candidate for candidate in map(get_format, NAMES) if candidate.detect and candidate.detect(source))
    if to_annotate and found.name == "inline" and ".inline" not in source.name.lower():
        _log.warning(
            "%s holds <<TAG … /TAG>> marks, which stay part of its text. --from inline drops them.", source.name
        )
        return get_format("text")
    return found


def read(
    source: Source | Path | str,
    format: str | None = None,
    options: FormatOptions | None = None,
    to_annotate: bool = False,
) -> Iterator[Result]:
    """The documents of a file, each with the names that the file already marks."""
    if not isinstance(source, Source):
        source = Source.open(Path(source))
    chosen = get_format(format) if format else detect_format(source, to_annotate)
    if chosen.read is None:
        raise InputError(f"Onomast writes {chosen.name}, but does not read it.")
    return chosen.read(source, options or FormatOptions())
