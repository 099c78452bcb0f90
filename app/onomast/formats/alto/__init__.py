"""ALTO 1 to 4. Each name is a `NamedEntityTag`, to which its `String` elements point by `TAGREFS`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from onomast.document import Document, Entity, Result
from onomast.files import Source
from onomast.formats.alto.reading import AltoOrigin
from onomast.formats.base import Format, FormatOptions
from onomast.formats.layout import layout_of, overlapping
from onomast.formats.xml.encoding import root_tag
from onomast.formats.xml.merging import additions, as_result, new_links
from onomast.formats.xml.parsing import Element, XmlFile
from onomast.formats.xml.splicing import (
    Insertion,
    extend_attribute,
    format_attributes,
    fresh_ids,
    qualified,
    splice,
)


def detect(source: Source) -> bool:
    return root_tag(source)[0].lower() == "alto"


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    origin = AltoOrigin(XmlFile(source, root="alto"))
    blocks = origin.file.root.descendants("Page", "TextBlock")
    language = next((name for block in blocks if (name := block.get("LANG", "language"))), None)
    document = Document(source.name, origin.text, {"language": language} if language else {}, origin)
    yield as_result(document, origin.names)


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    for result in results:
        origin = layout_of(result, AltoOrigin, "ALTO")
        ids = fresh_ids(origin.file)
        tags: list[str] = []
        references: defaultdict[Element, list[str]] = defaultdict(list)
        for entity in additions(result.entities, origin.names, result.id):
            tag_id = next(ids)
            strings = overlapping(origin.strings, entity.start, entity.end)
            tags.append(_tag_attributes(entity, tag_id, entity.start - strings[0].start))
            for string in strings:
                references[string.item].append(tag_id)
        pointers = (extend_attribute(string, "TAGREFS", " ".join(names)) for string, names in references.items())
        yield splice(origin.file, [*_links(origin, result.entities), *_declare(origin.file, tags), *pointers])


def _tag_attributes(entity: Entity, tag_id: str, offset: int) -> str:
    description = ["Marked by Onomast"]
    if offset:
        description.append(f"offset {offset}")
    if entity.confidence is not None:
        description.append(f"confidence {entity.confidence:.2f}")
    return format_attributes(
        {
            "ID": tag_id,
            "TYPE": entity.label,
            "LABEL": " ".join(entity.text.split()),
            "DESCRIPTION": ", ".join(description),
            "URI": entity.ref,
        }
    )


def _declare(file: XmlFile, tags: Sequence[str]) -> list[Insertion]:
    """Puts the tags into `Tags`, which the schema wants after `Styles` and before `ReadingOrder` and `Layout`."""
    if not tags:
        return []
    existing = file.root.first("Tags")
    anchor = existing or next(child for child in file.root.children if child.name not in ("Description", "Styles"))
    before = file.text[: anchor.start]
    space = before[len(before.rstrip()) :]
    deeper = space + space.lstrip("\r\n")
    container = qualified(anchor.prefix, "Tags")
    listed = "".join(f"{deeper}<{qualified(anchor.prefix, 'NamedEntityTag')}{tag}/>" for tag in tags)
    if existing is None:
        return [Insertion(anchor.start, f"<{container}>{listed}{space}</{container}>{space}")]
    if existing.content_start < existing.end:
        return [Insertion(existing.children[-1].end if existing.children else existing.content_start, listed)]
    # An empty `<Tags/>` is opened without deleting anything: its slash ends our last tag.
    return [Insertion(existing.end - 2, f">{listed[:-2]}"), Insertion(existing.end - 1, f">{space}</{container}")]


def _links(origin: AltoOrigin, entities: Iterable[Entity]) -> Iterator[Insertion]:
    """A tag that several mentions share is linked only if they all agree."""
    links = dict(new_links(entities, origin.names))
    offered: defaultdict[Element, set[str | None]] = defaultdict(set)
    for name in origin.names:
        offered[name.tag].add(links.get(name))
    for tag, offers in offered.items():
        if len(offers) == 1 and (link := offers.pop()):
            yield extend_attribute(tag, "URI", link)


FORMAT = Format("alto", ".xml", "application/alto+xml", detect, read, write, per_document=True)
