"""Adds names and links to a TEI file, by insertion alone."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from sys import intern

from onomast.document import Entity
from onomast.formats.tei import vocabulary
from onomast.formats.tei.placing import Fragment, fragments, tei_prefix, widen
from onomast.formats.tei.reading import TeiOrigin
from onomast.formats.xml.merging import AGENT, additions, new_links, trimmed
from onomast.formats.xml.parsing import XmlFile
from onomast.formats.xml.splicing import Insertion, extend_attribute, format_attributes, fresh_ids, qualified, splice

# A file that does not declare the agent gets a URI, which needs no entry in the header.
AGENT_URI = "urn:onomast:model"

_POINTERS = re.compile(r"(?:(?:[a-zA-Z][\w+.-]*:[^\s#]+|[^\s#]*#[^\s#]+)(?:\s+|$))+")
_AGENT_DECLARED = re.compile(rf"""id\s*=\s*["']{AGENT}["']""")


def agent_of(origin: TeiOrigin) -> str:
    return f"#{AGENT}" if _AGENT_DECLARED.search(origin.file.text) else AGENT_URI


def mark(origin: TeiOrigin, entities: Sequence[Entity], resp: str | None) -> bytes:
    return splice(origin.file, [*_links(origin, entities), *_Tags(origin, resp).insertions(entities)])


def _is_p4(file: XmlFile) -> bool:
    return file.root.name.endswith(".2")


def link_attribute(file: XmlFile, element_name: str, link: str) -> str:
    if element_name not in vocabulary.TAKES_LINKS:
        return "corresp"
    return "ref" if _POINTERS.fullmatch(link) and not _is_p4(file) else "key"


def _links(origin: TeiOrigin, entities: Iterable[Entity]) -> Iterator[Insertion]:
    for name, link in new_links(entities, origin.names):
        for element in name.elements:
            attribute = link_attribute(origin.file, element.name, link)
            if not element.get(attribute):
                yield extend_attribute(element, attribute, link)


class _Tags:
    def __init__(self, origin: TeiOrigin, resp: str | None) -> None:
        self._origin = origin
        self._resp = resp
        self._is_p4 = _is_p4(origin.file)
        self._ids = fresh_ids(origin.file)
        self._place: list[Fragment] = []  # of the name in hand

    def insertions(self, entities: Iterable[Entity]) -> list[Insertion]:
        origin = self._origin
        opening: list[Insertion] = []
        closing: list[Insertion] = []
        for entity in additions(self._widened(entities), origin.names, origin.file.source.name, self._find_place):
            for fragment, chain in zip(self._place, self._chain(len(self._place)), strict=True):
                start_tag, end_tag = self._tags(entity, fragment, chain)
                opening.append(Insertion(fragment.start, start_tag))
                closing.append(Insertion(fragment.end, end_tag))
        # Where tags meet, inner names close first and outer names open first.
        return closing[::-1] + opening

    def _find_place(self, entity: Entity) -> bool:
        flow = self._origin.flow_at(entity.start)
        self._place = fragments(flow, entity.start - flow.offset, entity.end - flow.offset) or []
        return bool(self._place)

    def _widened(self, entities: Iterable[Entity]) -> Iterator[Entity]:
        for entity in trimmed(entities):
            flow = self._origin.flow_at(entity.start)
            start, end = widen(flow, entity.start - flow.offset, entity.end - flow.offset)
            if (start + flow.offset, end + flow.offset) == (entity.start, entity.end):
                yield entity
            else:
                yield replace(entity, start=start + flow.offset, end=end + flow.offset, text=flow.text[start:end])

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
            attributes[link_attribute(self._origin.file, element.name, entity.ref)] = entity.ref
        attributes.setdefault("resp", self._resp)
        if entity.confidence is not None:
            attributes["cert"] = f"{entity.confidence:.2f}"
        prefix = tei_prefix(fragment.parent) or ""
        name = qualified(prefix, element.name)
        start_tag, end_tag = intern(f"<{name}{format_attributes(attributes)}>"), intern(f"</{name}>")
        if fragment.parent.name in vocabulary.HOLDS_NAMES_IN_SEG:
            seg = qualified(prefix, "seg")
            return f"<{seg}{format_attributes({'resp': self._resp})}>{start_tag}", f"{end_tag}</{seg}>"
        return start_tag, end_tag
