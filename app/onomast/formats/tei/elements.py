"""Which TEI element stands for which label, in both directions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from lxml import etree

from onomast.errors import InputError
from onomast.formats.xml.merging import UNTYPED
from onomast.formats.xml.parsing import Element
from onomast.labels import standard_label

_DEFAULTS = {"PER": "persName", "LOC": "placeName", "ORG": "orgName"}
_TYPED = ("name", "rs")
# These are names when they stand alone, and parts of a name when they stand in one.
PARTS = {
    **dict.fromkeys(("forename", "surname"), "PER"),
    **dict.fromkeys(("settlement", "region", "country", "district", "bloc", "geogName"), "LOC"),
}
_LABELS = {name: label for label, name in _DEFAULTS.items()} | PARTS


@dataclass(frozen=True)
class NameElement:
    name: str
    attributes: Mapping[str, str]


class NameElements:
    """The default elements, overridden by a profile's mapping such as `{"SHIP": 'rs type="ship"'}`."""

    def __init__(self, mapping: Mapping[str, str]) -> None:
        self.mapping = dict(mapping)
        self._by_label = {standard_label(label): _parse(label, tag) for label, tag in mapping.items()}
        self._most_specific_first = sorted(self._by_label.items(), key=lambda item: -len(item[1].attributes))
        self.for_label = cache(self._element_for)
        self.names = {*_LABELS, *_TYPED, *(element.name for element in self._by_label.values())}

    def _element_for(self, label: str) -> NameElement:
        label = standard_label(label)
        if label in self._by_label:
            return self._by_label[label]
        if label in _DEFAULTS:
            return NameElement(_DEFAULTS[label], {})
        return NameElement("name", {} if label == UNTYPED else {"type": re.sub(r"[^\w.-]", "_", label.lower())})

    def label_of(self, element: Element) -> str | None:
        for label, mapped in self._most_specific_first:
            if mapped.name == element.name and mapped.attributes.items() <= element.attributes.items():
                return label
        if element.name in _TYPED:
            return standard_label(element.get("type") or UNTYPED)
        return _LABELS.get(element.name)


def _parse(label: str, tag: str) -> NameElement:
    try:
        element = etree.fromstring(f"<{tag.strip().strip('</>')}/>")
    except etree.XMLSyntaxError:
        element = None
    if element is None or any(name.startswith("{") for name in (element.tag, *map(str, element.attrib))):
        raise InputError(
            f"The TEI element for {label} is {tag!r}. Write one element name and any attributes, "
            'without prefixes, such as: rs type="ship"'
        )
    return NameElement(element.tag, {str(name): str(value) for name, value in element.attrib.items()})
