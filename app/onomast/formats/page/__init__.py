"""PAGE XML, from Transkribus, eScriptorium and OCR-D. Names are read and written as Transkribus tags."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from onomast.document import Document, Entity, Result
from onomast.files import Source
from onomast.formats.base import Format, FormatOptions
from onomast.formats.layout import layout_of, overlapping
from onomast.formats.page.custom import format_properties
from onomast.formats.page.reading import PageOrigin, TaggedRange
from onomast.formats.xml.encoding import root_tag
from onomast.formats.xml.merging import AGENT, additions, as_result, new_links
from onomast.formats.xml.parsing import Element, XmlFile
from onomast.formats.xml.splicing import Insertion, escape_value, extend_attribute, splice
from onomast.labels import standard_label
from onomast.text.utf16 import Utf16

_TAG_NAMES = {"PER": "person", "LOC": "place", "ORG": "organization"}


def detect(source: Source) -> bool:
    return root_tag(source)[0] == "PcGts"


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    origin = PageOrigin(XmlFile(source, root="PcGts"))
    language = next((name for page in origin.file.root.all("Page") if (name := page.get("primaryLanguage"))), None)
    document = Document(source.name, origin.text, {"language": language} if language else {}, origin)
    yield as_result(document, _names(origin, options.tei_elements))


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    for result in results:
        origin = layout_of(result, PageOrigin, "PAGE")
        names = _names(origin, {entity.label for entity in result.entities})
        tags: defaultdict[Element, list[str]] = defaultdict(list)
        units = Utf16(origin.text).to_units
        for entity in additions(result.entities, names, result.id):
            for line, tag in _tags(origin, entity, units):
                tags[line].append(tag)
        added = [extend_attribute(line, "custom", " ".join(line_tags)) for line, line_tags in tags.items()]
        yield splice(origin.file, [*_links(origin, names, result.entities), *added])


def _names(origin: PageOrigin, further_labels: Iterable[str]) -> list[TaggedRange]:
    """Projects also make up tags for abbreviations, hands and the like, so an unknown tag is no name."""
    labels = {*_TAG_NAMES, *map(standard_label, further_labels)}
    return [
        tagged
        for tagged in origin.tagged
        if tagged.span.label in labels or tagged.tags[0].properties.get("resp") == AGENT
    ]


def _tags(origin: PageOrigin, entity: Entity, units: Callable[[int], int]) -> Iterator[tuple[Element, str]]:
    name = _TAG_NAMES.get(entity.label) or re.sub(r"[^\w-]", "_", entity.label.lower())
    lines = overlapping(origin.lines, entity.start, entity.end)
    for line in lines:
        start, end = max(entity.start, line.start), min(entity.end, line.end)
        properties = {
            "offset": units(start) - units(line.start),
            "length": units(end) - units(start),
            "continued": "true" if len(lines) > 1 else None,
            "ref": entity.ref,
            "resp": AGENT,
            "cert": None if entity.confidence is None else f"{entity.confidence:.2f}",
        }
        yield line.item, f"{name} {{{format_properties(properties)}}}"


def _links(origin: PageOrigin, names: Sequence[TaggedRange], entities: Iterable[Entity]) -> Iterator[Insertion]:
    for name, link in new_links(entities, names):
        for tag in name.tags:
            is_closed = origin.file.text[tag.close - 20 : tag.close].rstrip().endswith(";")
            yield Insertion(tag.close, (" " if is_closed else "; ") + escape_value(format_properties({"ref": link})))


FORMAT = Format("page", ".xml", "application/vnd.prima.page+xml", detect, read, write, per_document=True)
