"""Plain text: one document, exactly as decoded."""

import re
from collections.abc import Iterable, Iterator

from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.files import BOM, Source
from onomast.formats.base import Format, FormatOptions

_MARKUP = re.compile(rf"[\s{BOM}]*+<(?:\?xml|!doctype\s|html[\s>])", re.IGNORECASE)


def _detect(source: Source) -> bool:
    """Takes whatever no other format claims, except files whose markup would pass for prose."""
    if source.data.startswith((b"%PDF-", b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{source.name} is a PDF, office or other binary file. Save its content as plain text first.")
    if _MARKUP.match(source.text) or source.name.lower().endswith(".xml"):
        raise InputError(
            f"{source.name} is not well-formed TEI, PAGE, ALTO, hOCR or XMI. To read it as plain text, add --from text."
        )
    return True


def _read(source: Source, options: FormatOptions) -> Iterator[Result]:
    yield Result(Document(source.name, source.text))


def _write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    return (result.text.encode() for result in results)


FORMAT = Format("text", ".txt", "text/plain", _detect, _read, _write, per_document=True)
