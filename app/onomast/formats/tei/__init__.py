"""TEI: read as a reader reads it, and given back with nothing changed but the names added."""

import logging
from collections.abc import Iterable, Iterator

from onomast.document import Document, Result
from onomast.files import Source
from onomast.formats.base import Format, FormatOptions
from onomast.formats.tei.creating import create
from onomast.formats.tei.elements import NameElements
from onomast.formats.tei.header import read_meta
from onomast.formats.tei.marking import agent_of, mark
from onomast.formats.tei.reading import TeiOrigin
from onomast.formats.tei.vocabulary import NAMESPACE
from onomast.formats.xml.encoding import head, root_tag
from onomast.formats.xml.merging import as_result
from onomast.formats.xml.parsing import XmlFile

_ROOTS = ("tei", "tei.2", "teicorpus", "teicorpus.2")
_FRAGMENTS = ("text", "body", "div", "p")

_log = logging.getLogger(__name__)


def detect(source: Source) -> bool:
    name, rest = root_tag(source)
    if name in _FRAGMENTS and source.name.lower().endswith((".xml", ".tei")) and "xmlns=" not in rest:
        return "ocr_" not in head(source)  # a fragment of hOCR begins alike
    return name.lower() in _ROOTS or NAMESPACE in rest


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    origin = TeiOrigin(XmlFile(source), NameElements(options.tei_elements))
    _warn_of_unread_text(origin, source.name)
    yield as_result(Document(source.name, origin.text, read_meta(origin.file.root), origin), origin.names)


def _warn_of_unread_text(origin: TeiOrigin, name: str) -> None:
    """Such a file must not pass for a text without names."""
    texts = origin.file.root.descendants("text") if "/XInclude" in origin.file.text else ()
    if included := next((part for text in texts for part in text.descendants("include")), None):
        _log.warning("%s, line %d: included files are not read with it.", name, included.line)
    elif not origin.text:
        _log.warning("%s has no running text. Headers, registers and descriptions of sources are not read.", name)


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    elements = NameElements(options.tei_elements)
    for result in results:
        origin = result.document.origin
        if not isinstance(origin, TeiOrigin) or origin.text != result.text:
            yield create(result, elements)
            continue
        if elements.mapping and elements.mapping != origin.elements.mapping:
            origin = TeiOrigin(origin.file, elements)  # the mapping decides which elements count as names already
        yield mark(origin, result.entities, agent_of(origin))


FORMAT = Format("tei", ".xml", "application/tei+xml", detect, read, write, per_document=True)
