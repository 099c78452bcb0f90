"""A table of names, for spreadsheets."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from onomast.document import Result
from onomast.formats.base import Format, FormatOptions

_HEADER = ("document", "start", "end", "label", "text", "confidence", "ref", "page", "context", "unprocessed")
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_CONTEXT = 60


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """UTF-8 with the byte-order mark that Excel needs. An apostrophe keeps a text from being run as a formula."""
    yield codecs.BOM_UTF8
    for row in chain([header], rows):
        line = io.StringIO()
        csv.writer(line).writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row
        )
        yield line.getvalue().encode(errors="replace")


def _rows(result: Result) -> Iterator[Sequence[object]]:
    for entity in result.entities:
        context = " ".join(result.text[max(entity.start - _CONTEXT, 0) : entity.end + _CONTEXT].split())
        confidence = entity.confidence and round(entity.confidence, 4)
        yield (
            result.id,
            entity.start,
            entity.end,
            entity.label,
            entity.text,
            confidence,
            entity.ref,
            entity.page,
            context,
            "",
        )
    for gap in result.unprocessed:
        yield result.id, gap.start, gap.end, "", "", None, None, None, "", gap.reason


def _write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    return write_table(_HEADER, chain.from_iterable(map(_rows, results)))


FORMAT = Format("csv", ".csv", "text/csv", write=_write)
