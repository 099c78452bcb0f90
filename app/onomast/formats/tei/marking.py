"""Adds names and links to a TEI file, by insertion alone."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from onomast.document import Entity
from onomast.formats.tei import vocabulary
from onomast.formats.tei.placing import Fragment, fragments, tei_prefix, widen
from onomast.formats.tei.reading import TeiOrigin
from onomast.formats.xml.merging import AGENT, additions, new_links, report_unwritten
from onomast.formats.xml.splicing import Insertion, extend_attribute, format_attributes, fresh_ids, qualified, splice

# A file that does not declare the agent gets a URI, which needs no entry in the header.
AGENT_URI = "urn:onomast:model"

_POINTERS = re.compile(r"(?:(?:[a-zA-Z][\w+.-]*:[^\s#]+|[^\s#]*#[^\s#]+)(?:\s+|$))+")
_AGENT_DECLARED = re.compile(rf"""id\s*=\s*["']{AGENT}["']""")


def agent_of(origin: TeiOrigin) -> str:
    return f"#{AGENT}" if _AGENT_DECLARED.search(origin.file.text) else AGENT_URI


def mark(origin: TeiOrigin, entities: Sequence[Entity], resp: str | None) -> bytes:
    return splice(origin.file, [*_links(origin, entities), *_Tags(origin, resp).insertions(entities)])


def _link_attribute(element_name: str, link: str) -> str:
    if element_name not in vocabulary.TAKES_LINKS:
        return "corresp"
    return "ref" if _POINTERS.fullmatch(link) else "key"


def _links(origin: TeiOrigin, entities: Iterable[Entity]) -> Iterator[Insertion]:
    links = new_links(entities)
    for name in origin.names:
        if name.ref is None and (link := links.get(name.span)):
            for element in name.elements:
                attribute = _link_attribute(element.name, link)
                if not element.get(attribute):
                    yield extend_attribute(element, attribute, link)


class _Tags:
    def __init__(self, origin: TeiOrigin, resp: str | None) -> None:
        self._origin = origin
        self._resp = resp
        self._is_p4 = origin.file.root.name.endswith(".2")
        self._ids = fresh_ids(origin.file)

    def insertions(self, entities: Iterable[Entity]) -> list[Insertion]:
        origin = self._origin
        marked = [name.span for name in origin.names]
        opening: list[Insertion] = []
        closing: list[Insertion] = []
        for entity in additions(self._widened(entities), marked, origin.file.source.name):
            flow = origin.flow_at(entity.start)
            placed = fragments(flow, entity.start - flow.offset, entity.end - flow.offset)
            if not placed:
                report_unwritten(origin.file.source.name, entity, "no TEI element may stand at its place")
                continue
            for fragment, chain in zip(placed, self._chain(len(placed)), strict=True):
                start_tag, end_tag = self._tags(entity, fragment, chain)
                opening.append(Insertion(fragment.start, start_tag))
                closing.append(Insertion(fragment.end, end_tag))
        # Where tags meet, inner names close first and outer names open first.
        return closing[::-1] + opening

    def _widened(self, entities: Iterable[Entity]) -> Iterator[Entity]:
        for entity in entities:
            flow = self._origin.flow_at(entity.start + len(entity.text) - len(entity.text.lstrip()))
            if extent := widen(flow, max(entity.start - flow.offset, 0), entity.end - flow.offset):
                start, end = extent[0] + flow.offset, extent[1] + flow.offset
                yield entity if (start, end) == (entity.start, entity.end) else replace(entity, start=start, end=end)

    def _chain(self, length: int) -> list[dict[str, str | None]]:
        """The attributes that link the fragments of one name."""
        if length == 1:
            return [{}]
        ids = list(itertools.islice(self._ids, length))
        pointers = [None, *(ids if self._is_p4 else (f"#{name}" for name in ids)), None]
        return [
            {"id" if self._is_p4 else "xml:id": name, "prev": pointers[index], "next": pointers[index + 2]}
            for index, name in enumerate(ids)
        ]

    def _tags(self, entity: Entity, fragment: Fragment, chain: dict[str, str | None]) -> tuple[str, str]:
        element = self._origin.elements.for_label(entity.label)
        attributes: dict[str, str | None] = {**element.attributes, **chain}
        if entity.ref:
            attributes["key" if self._is_p4 else _link_attribute(element.name, entity.ref)] = entity.ref
        attributes.setdefault("resp", self._resp)
        if entity.confidence is not None:
            attributes["cert"] = f"{entity.confidence:.2f}"
        prefix = tei_prefix(fragment.parent) or ""
        name = qualified(prefix, element.name)
        start_tag, end_tag = f"<{name}{format_attributes(attributes)}>", f"</{name}>"
        if fragment.parent.name in vocabulary.HOLDS_NAMES_IN_SEG:
            seg = qualified(prefix, "seg")
            return f"<{seg}{format_attributes({'resp': self._resp})}>{start_tag}", f"{end_tag}</{seg}>"
        return start_tag, end_tag
