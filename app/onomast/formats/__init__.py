"""File formats: one module each, with a reader, a writer or both."""

import importlib
import importlib.util
from collections.abc import Iterator
from pathlib import Path

from onomast.document import Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats.base import Format, FormatOptions

# In order of detection. XML comes first because it declares its own encoding; plain text takes what is left.
NAMES = (
    "tei", "page", "alto", "hocr", "xmi", "webanno", "hipe", "prodigy", "jsonl", "conll", "inline", "html", "csv", "text",
)  # fmt: skip


def get_format(name: str) -> Format:
    if name.lower() not in NAMES:
        raise InputError(f"There is no format '{name}'. Choose one of: {', '.join(sorted(NAMES))}.")
    found: Format = importlib.import_module(f"{__name__}.{name.lower()}").FORMAT
    return found


def detect_format(source: Source) -> Format:
    formats = (get_format(name) for name in NAMES if importlib.util.find_spec(f"{__name__}.{name}"))
    return next(candidate for candidate in formats if candidate.detect and candidate.detect(source))


def read(source: Source | Path | str, format: str | None = None, options: FormatOptions | None = None) -> Iterator[Result]:
    """The documents of a file, each with the names that the file already marks."""
    if not isinstance(source, Source):
        source = Source.open(Path(source))
    chosen = get_format(format) if format else detect_format(source)
    if chosen.read is None:
        raise InputError(f"Onomast writes {chosen.name}, but does not read it.")
    return chosen.read(source, options or FormatOptions())
