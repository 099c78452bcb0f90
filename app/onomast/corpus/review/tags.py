"""Rewrites or removes the two tags of a TEI element, and leaves its content and the rest of the file alone."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from onomast.formats.tei import vocabulary
from onomast.formats.tei.elements import NameElement
from onomast.formats.tei.marking import link_attribute
from onomast.formats.xml.merging import AGENT
from onomast.formats.xml.parsing import Element, XmlFile
from onomast.formats.xml.splicing import format_attributes, qualified

Changes = Mapping[str, str | None]

_LINKS = ("ref", "key")
_IDS = ("xml:id", "id")
# These describe a name of one type, and some are not valid on the element of another.
_ABOUT_THE_TYPE = ("type", "subtype", "nymRef", "full", "sort")
_ABOUT_THE_WRITING = ("rend", "rendition", "style", "facs", "hand", "xml:lang")
_ABOUT_THE_MARKING = (*_IDS, "resp", "cert", "prev", "next")


class Edit(NamedTuple):
    start: int
    end: int
    markup: str


def applied(file: XmlFile, edits: Iterable[Edit]) -> bytes:
    """The file as it is if its encoding does not give the same bytes back."""
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [file.text[position : edit.start], edit.markup]
        position = edit.end
    if not pieces or file.text.encode(file.codec, "replace") != file.source.data:
        return file.source.data
    return "".join([*pieces, file.text[position:]]).encode(file.codec, "xmlcharrefreplace")


def changed(element: Element, name: str, changes: Changes) -> Iterator[Edit]:
    """None removes an attribute."""
    tag, is_empty = qualified(element.prefix, name), element.content_start == element.end
    attributes = format_attributes({**element.attributes, **changes})
    yield Edit(element.start, element.content_start, f"<{tag}{attributes}{'/' * is_empty}>")
    if not is_empty:
        yield Edit(element.content_end, element.end, f"</{tag}>")


def link(file: XmlFile, element_name: str, ref: str | None) -> dict[str, str | None]:
    """The changes that make this an element's only link."""
    stale = _LINKS if element_name in vocabulary.TAKES_LINKS else (*_LINKS, "corresp")
    return dict.fromkeys(stale) | ({link_attribute(file, element_name, ref): ref} if ref else {})


def retyped(element: Element, new: NameElement, ref: str | None, agent: Changes) -> Iterator[Edit]:
    changes = {**dict.fromkeys(_ABOUT_THE_TYPE), **new.attributes, **link(element.file, new.name, ref), **agent}
    return changed(element, new.name, changes)


def removed(element: Element) -> Iterator[Edit]:
    """Where something may point to the element, or it says how the text looks, a `seg` takes its place."""
    attributes = element.attributes
    if kept := {key for key, value in attributes.items() if _outlasts_the_name(key, value)}:
        yield from changed(element, "seg", dict.fromkeys(attributes.keys() - kept))
    else:
        yield Edit(element.start, element.content_start, "")
        yield Edit(element.content_end, element.end, "")


def inherited(element: Element, old: Element, with_link: bool) -> Iterator[Edit]:
    """Gives the element what a `removed` one said about its name."""
    left_out = {*_ABOUT_THE_WRITING, *_ABOUT_THE_MARKING, *([] if with_link else _LINKS)}
    # A prefix may have been declared on the old element itself.
    attributes = {
        key: value for key, value in old.attributes.items() if key not in left_out and _is_bound(key, element)
    }
    cleared = dict.fromkeys(("type", *_LINKS) if with_link else ("type",))
    return changed(element, old.name, {**cleared, **attributes})


def _is_bound(key: str, element: Element) -> bool:
    prefix = key.rpartition(":")[0]
    return key != "xmlns" and (prefix in ("", "xml") or prefix in element.scope)


def _outlasts_the_name(key: str, value: str) -> bool:
    return key in _ABOUT_THE_WRITING or key.startswith("xmlns") or (key in _IDS and not value.startswith(f"{AGENT}-"))
