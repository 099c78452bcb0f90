"""Gives a TEI file back with corrections. Unlike a model, a reviewer may take away markup that the file has."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from onomast.corpus.review import tags
from onomast.corpus.review.verdicts import Key, Name, Overlaps
from onomast.document import Result
from onomast.formats.tei import vocabulary
from onomast.formats.tei.elements import PARTS, NameElements
from onomast.formats.tei.marking import AGENT_URI, agent_of, mark
from onomast.formats.tei.placing import ancestors
from onomast.formats.tei.reading import MarkedName, TeiOrigin
from onomast.formats.xml.merging import AGENT
from onomast.formats.xml.parsing import Element, XmlFile
from onomast.labels import standard_label

REVIEWER_URI = "urn:onomast:reviewer"

_BY_REVIEWER = {"resp": REVIEWER_URI, "cert": None}
_ONLY_TAGS = re.compile(r"(?:<[^<>]*+>)*+")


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
    amendments = _Amendments(origin, wanted, elements)
    origin = _edited(origin, amendments.edits(), elements)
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
    return _edited(origin, amendments.inheritances(origin), elements).file.source.data


class _Amendments:
    """What becomes of the names that the file marks."""

    def __init__(self, origin: TeiOrigin, wanted: Mapping[Key, Name], elements: NameElements) -> None:
        self._origin, self._wanted, self._elements = origin, wanted, elements
        # One name may be marked twice, as by a placeName in an rs.
        self._links: dict[Key, set[str]] = {}
        for marked in origin.names:
            self._links.setdefault(_key(marked), set()).update([marked.ref] if marked.ref else [])
        new = [replace(name, label=key[2]) for key, name in wanted.items() if key not in self._links]
        self._retyped, self._new = {name.key[:2]: name for name in new}, Overlaps(new)
        self._name_elements = {element for marked in origin.names for element in marked.elements}
        self._resized: dict[Key, MarkedName] = {}

    def edits(self) -> Iterator[tags.Edit]:
        dropped = [marked for marked in self._origin.names if _key(marked) not in self._wanted]
        separators = _word_separators(self._origin.file) if dropped else set()
        for marked in dropped:
            if all(_parent_holds_text(e) and separators.isdisjoint([e, *self._parts(e)]) for e in marked.elements):
                yield from self._dropped(marked)
        for marked in self._origin.names:
            if name := self._wanted.get(_key(marked)):
                yield from self._kept(marked, name)

    def inheritances(self, corrected: TeiOrigin) -> Iterator[tags.Edit]:
        """A resized name gets the element and the attributes that the editors gave it."""
        for marked in corrected.names:
            element = marked.elements[0]
            if (old := self._resized.get(_key(marked))) and element.get("resp") == REVIEWER_URI:
                yield from tags.inherited(element, old.elements[0], with_link=old.ref == marked.ref)

    def _kept(self, marked: MarkedName, name: Name) -> Iterator[tags.Edit]:
        links = self._links[_key(marked)]
        is_relinked = name.ref not in links if links else bool(name.ref)
        for element in marked.elements:
            changes = tags.link(element.file, element.name, name.ref) if is_relinked else {}
            if name.verdict == "accepted" and _is_machine_marked(element):
                changes |= _BY_REVIEWER
            if changes:
                yield from tags.changed(element, element.name, changes)

    def _dropped(self, marked: MarkedName) -> Iterator[tags.Edit]:
        span = marked.span
        retyped = self._retyped.get((span.start, span.end))
        resized = next((name for name in self._new.near(span) if name.label == span.label), None)
        if resized and not retyped:
            self._resized[resized.key] = marked
        for element in marked.elements:
            if retyped:
                agent = _BY_REVIEWER if retyped.verdict == "accepted" else _BY_REVIEWER | {"resp": AGENT_URI}
                yield from tags.retyped(element, self._elements.for_label(retyped.label), retyped.ref, agent)
            else:
                yield from tags.removed(element)
            # Left behind, a forename or a surname would be a name itself.
            for part in self._parts(element):
                if retyped or not (resized and self._lies_in(part, resized)):
                    yield from tags.removed(part)

    def _parts(self, element: Element) -> Iterator[Element]:
        for child in element.children:
            if child not in self._name_elements:
                yield from [child] if child.name in PARTS else []
                yield from self._parts(child)

    def _lies_in(self, part: Element, name: Name) -> bool:
        flow = self._origin.flow_at(name.start)
        extent = flow.text_range(part.start, part.end)
        return not extent or (name.start <= flow.offset + extent[0] and flow.offset + extent[1] <= name.end)


def _key(name: MarkedName) -> Key:
    return name.span.start, name.span.end, name.span.label


def _is_machine_marked(element: Element) -> bool:
    return element.get("resp") in (AGENT_URI, f"#{AGENT}")


def _certainty(element: Element) -> float | None:
    return float(cert) if re.fullmatch(r"0(\.[0-9]+)?|1(\.0+)?", cert := element.get("cert")) else None


def _parent_holds_text(element: Element) -> bool:
    path = ancestors(element.file.root, element.start, element.end)
    parent = path[-2] if path[-1] is element else path[-1]
    return parent.name in vocabulary.HOLDS_NAMES or parent.name in vocabulary.HOLDS_NAMES_IN_SEG


def _word_separators(file: XmlFile) -> set[Element]:
    """The elements whose tags are all that parts two words, as in `<forename>A</forename><surname>B</surname>`."""
    pairs = pairwise(file.root.descendants(*vocabulary.WORDS))
    touching = ((a, b) for a, b in pairs if a.end <= b.start and _ONLY_TAGS.fullmatch(file.text, a.end, b.start))
    return {element for pair in touching for element in pair}


def _read_again(origin: TeiOrigin, data: bytes, elements: NameElements) -> TeiOrigin:
    return TeiOrigin(XmlFile(replace(origin.file.source, data=data)), elements)


def _edited(origin: TeiOrigin, edits: Iterable[tags.Edit], elements: NameElements) -> TeiOrigin:
    """The text matters more than a correction, so edits that would change it are not made."""
    data = tags.applied(origin.file, edits)
    edited = origin if data == origin.file.source.data else _read_again(origin, data, elements)
    return edited if edited.text == origin.text else origin
