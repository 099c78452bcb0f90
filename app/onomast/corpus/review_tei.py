"""Gives a TEI file back with corrections. Unlike a model, a reviewer may take away markup that the file has."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from onomast.corpus.review import Key, Name
from onomast.document import Result
from onomast.formats.tei import vocabulary
from onomast.formats.tei.elements import PARTS, NameElements
from onomast.formats.tei.marking import AGENT_URI, agent_of, link_attribute, mark
from onomast.formats.tei.placing import ancestors
from onomast.formats.tei.reading import MarkedName, TeiOrigin
from onomast.formats.xml.merging import AGENT
from onomast.formats.xml.parsing import Element, XmlFile
from onomast.formats.xml.splicing import format_attributes, qualified
from onomast.labels import standard_label

REVIEWER_URI = "urn:onomast:reviewer"

_LINKS = ("ref", "key")
_IDS = ("xml:id", "id")
# These describe a name of one type, and some are not valid on the element of another.
_TYPE_BOUND = ("type", "subtype", "nymRef", "full", "sort")


class _Edit(NamedTuple):
    start: int
    end: int
    markup: str


def machine_marked(result: Result) -> dict[Key, float | None]:
    """The names that Onomast has put into a TEI file and nobody has reviewed, with their confidence."""
    origin = result.document.origin
    names = origin.names if isinstance(origin, TeiOrigin) else ()
    return {_key(name): _certainty(name.elements[0]) for name in names if _is_machine_marked(name.elements[0])}


def corrected_tei(result: Result, names: Iterable[Name], elements: NameElements) -> bytes:
    """The file that `result` was read from, marking the `names` as far as it can. Other markup stays as it is."""
    origin = result.document.origin
    assert isinstance(origin, TeiOrigin)
    wanted = {(name.start, name.end, standard_label(name.label)): name for name in names}
    amended = _read_again(origin, _applied(origin.file, _amendments(origin, wanted, elements)), elements)
    # Tags can be all that parts two words. The text matters more than the correction.
    origin = amended if amended.text == origin.text else _read_again(origin, origin.file.source.data, elements)
    for verdict, resp in (("accepted", REVIEWER_URI), ("open", agent_of(origin))):
        marked = {_key(name)[:2] for name in origin.names}
        new = [
            result.document.entity(*key, name.confidence if verdict == "open" else None, name.ref)
            for key, name in wanted.items()
            if name.verdict == verdict and key[:2] not in marked
        ]
        if new:
            # `mark` keeps a model out of the editors' names, but these have been seen in place.
            unmarked = copy.copy(origin)
            unmarked.names = []
            origin = _read_again(origin, mark(unmarked, new, resp), elements)
    return origin.file.source.data


def _key(name: MarkedName) -> Key:
    return name.span.start, name.span.end, name.span.label


def _is_machine_marked(element: Element) -> bool:
    return element.get("resp") in (AGENT_URI, f"#{AGENT}")


def _certainty(element: Element) -> float | None:
    return float(cert) if re.fullmatch(r"0(\.[0-9]+)?|1(\.0+)?", cert := element.get("cert")) else None


def _read_again(origin: TeiOrigin, data: bytes, elements: NameElements) -> TeiOrigin:
    source = origin.file.source
    return TeiOrigin(origin.file if data == source.data else XmlFile(replace(source, data=data)), elements)


def _applied(file: XmlFile, edits: Iterable[_Edit]) -> bytes:
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [file.text[position : edit.start], edit.markup]
        position = edit.end
    if not pieces or file.text.encode(file.codec, "replace") != file.source.data:
        return file.source.data
    return "".join([*pieces, file.text[position:]]).encode(file.codec, "xmlcharrefreplace")


def _amendments(origin: TeiOrigin, wanted: Mapping[Key, Name], elements: NameElements) -> Iterator[_Edit]:
    own = {_key(name) for name in origin.names}
    retyped = {key[:2]: name for key, name in wanted.items() if key not in own}
    name_elements = {element for marked in origin.names for element in marked.elements}
    for marked in origin.names:
        for element in marked.elements:
            if name := wanted.get(_key(marked)):
                yield from _relinked(element, marked, name)
            elif not _may_go(element, name_elements):
                continue
            elif name := retyped.get(_key(marked)[:2]):
                yield from _retyped(element, name, elements)
            else:
                yield from _removed(element)


def _may_go(element: Element, name_elements: set[Element]) -> bool:
    """Not if its forename or surname would stay behind as names, or if its parent may hold no bare text."""
    path = ancestors(element.file.root, element.start, element.end)
    parent = path[-2] if path[-1] is element else path[-1]
    holds_text = parent.name in vocabulary.HOLDS_NAMES or parent.name in vocabulary.HOLDS_NAMES_IN_SEG
    return holds_text and name_elements.issuperset(element.descendants(*PARTS))


def _relinked(element: Element, marked: MarkedName, name: Name) -> Iterator[_Edit]:
    changes: dict[str, str | None] = {}
    if name.ref != marked.ref:
        changes |= _link(element.file, element.name, name.ref)
    if name.verdict == "accepted" and _is_machine_marked(element):
        changes |= {"resp": REVIEWER_URI, "cert": None}
    if changes:
        yield from _retagged(element, element.name, changes)


def _retyped(element: Element, name: Name, elements: NameElements) -> Iterator[_Edit]:
    new = elements.for_label(name.label)
    changes = {**dict.fromkeys(_TYPE_BOUND), **new.attributes, **_link(element.file, new.name, name.ref)}
    is_accepted = name.verdict == "accepted"
    yield from _retagged(
        element, new.name, {**changes, "resp": REVIEWER_URI if is_accepted else AGENT_URI, "cert": None}
    )


def _removed(element: Element) -> Iterator[_Edit]:
    """Where something may point to the element, or it says how the text looks, a `seg` takes its place."""
    attributes = element.attributes
    kept = {
        key
        for key, value in attributes.items()
        if key in ("rend", "rendition", "style", "facs", "hand", "xml:lang", "n")
        or key.startswith("xmlns")
        or (key in _IDS and not value.startswith(f"{AGENT}-"))
    }
    if kept:
        yield from _retagged(element, "seg", dict.fromkeys(attributes.keys() - kept))
    else:
        yield _Edit(element.start, element.content_start, "")
        yield _Edit(element.content_end, element.end, "")


def _link(file: XmlFile, element_name: str, ref: str | None) -> dict[str, str | None]:
    stale = _LINKS if element_name in vocabulary.TAKES_LINKS else (*_LINKS, "corresp")
    return dict.fromkeys(stale) | ({link_attribute(file, element_name, ref): ref} if ref else {})


def _retagged(element: Element, name: str, changes: Mapping[str, str | None]) -> Iterator[_Edit]:
    tag = qualified(element.prefix, name)
    yield _Edit(element.start, element.content_start, f"<{tag}{format_attributes({**element.attributes, **changes})}>")
    yield _Edit(element.content_end, element.end, f"</{tag}>")
