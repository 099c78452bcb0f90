"""The text of a TEI file as a reader reads it, with the names that its editors marked."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter, itemgetter

from onomast.document import Box, Span
from onomast.formats.tei import vocabulary
from onomast.formats.tei.elements import PARTS, NameElements
from onomast.formats.tei.flow import Flow, FlowBuilder, Gap
from onomast.formats.xml.parsing import Element, XmlFile

_PREFERRED = {"choice": ("corr", "reg", "expan"), "app": ("lem",)}
_IN_WORD = {("break", "no"), ("type", "inword"), ("type", "worddiv"), ("rend", "hyphen")}
_GAPS = dict.fromkeys(vocabulary.BLOCKS, Gap.PARAGRAPH) | dict.fromkeys(vocabulary.LINES, Gap.LINE)
_NO_ALTERNATIVES = vocabulary.ASIDES | vocabulary.MILESTONES
_CONTEXTS = {"restore", "expan", "back"}


@dataclass(frozen=True, slots=True)
class MarkedName:
    """A name that the file marks, in one element or in linked fragments."""

    span: Span
    ref: str | None
    elements: tuple[Element, ...]


class TeiOrigin:
    """A TEI file and its reading text: the main flow first, then each note."""

    def __init__(self, file: XmlFile, elements: NameElements) -> None:
        self.file = file
        self.elements = elements
        walk = _Walk(file, elements)
        self.flows = [flow for flow in walk.flows if flow.text]
        offset = 0
        for flow in self.flows:
            flow.offset = offset
            offset += len(flow.text) + 2
        self.text = "\n\n".join(flow.text for flow in self.flows)
        self.names = _join_fragments(list(_marked_names(walk.names)), self.text)
        self._pages = walk.pages

    def flow_at(self, offset: int) -> Flow:
        return self.flows[bisect_right(self.flows, offset, key=attrgetter("offset")) - 1]

    def locate(self, start: int, end: int) -> tuple[str | None, tuple[Box, ...]]:
        if not self._pages:
            return None, ()
        flow = self.flow_at(start)
        position = flow.file_starts[min(bisect_right(flow.ends, start - flow.offset), len(flow.ends) - 1)]
        index = bisect_right(self._pages, position, key=itemgetter(0))
        return self._pages[index - 1][1] if index else None, ()


class _Walk:
    """Goes through the tree once. No rule here may depend on an element's parent, which a new name would change."""

    def __init__(self, file: XmlFile, elements: NameElements) -> None:
        self._file = file
        self._elements = elements
        self._deleted_until = 0
        self._word: Element | None = None  # the outermost `w`, `c` or such that we are in
        self.flows: list[Flow] = []
        self.names: list[tuple[Element, str, Flow]] = []
        self.pages: list[tuple[int, str]] = []
        self._read_flow(file.root)
        if not any(flow.text for flow in self.flows):
            self.pages.clear()
            for transcription in file.root.descendants("sourceDoc"):
                self._read_flow(transcription)

    def _read_flow(self, root: Element) -> None:
        flow = FlowBuilder(root)
        self.flows.append(flow.flow)
        outer_word, self._word = self._word, None
        self._read_content(root, flow, frozenset())
        self._word = outer_word
        flow.finish()

    def _read_content(self, element: Element, flow: FlowBuilder, within: frozenset[str]) -> None:
        position = element.content_start
        for child in element.children:
            if position < child.start:
                self._read_text(position, child.start, element, flow)
            self._read(child, flow, within)
            position = child.end
        if position < element.content_end:
            self._read_text(position, element.content_end, element, flow)

    def _read_text(self, start: int, end: int, element: Element, flow: FlowBuilder) -> None:
        if start < self._deleted_until:
            return
        raw = self._file.text[start:end]
        if raw == " ":
            flow.part(Gap.SPACE)
        elif "<" not in raw and "&" not in raw:
            flow.add(raw, start, end, self._word or element, divisible=True)
        else:
            for text, first, last, divisible in self._file.character_data(start, end):
                flow.add(text, first, last, self._word or element, divisible)

    def _read(self, element: Element, flow: FlowBuilder, within: frozenset[str]) -> None:
        name = element.name
        if name in vocabulary.MILESTONES:
            flow.part(Gap.BROKEN_WORD if breaks_word(element) else Gap.LINE)
            if name == "pb":
                self._turn_page(element, flow)
        elif _is_unread(name, within):
            for page_break in element.descendants("pb") if name == "del" else ():
                self._turn_page(page_break, flow)
        elif name in vocabulary.ASIDES:
            self._read_flow(element)
        elif name in ("choice", "app", "subst"):  # white space between their children is only indentation
            for branch in _branches(element):
                self._read(branch, flow, within)
        elif name == "space" or (name == "gap" and element.get("unit").startswith(("word", "line", "page"))):
            flow.part(Gap.SPACE)
        elif name == "delSpan":
            self._deleted_until = max(self._deleted_until, self._span_ends.get(_target(element, "spanTo", "to"), 0))
        elif name == "g" and element.content_start == element.content_end:
            if element.start >= self._deleted_until:
                letters = self._glyphs.get(_target(element, "ref"), "")
                flow.add(letters, element.start, element.end, self._word or element, divisible=False)
        elif name != "gap":
            self._read_ordinary(element, flow, within)

    def _read_ordinary(self, element: Element, flow: FlowBuilder, within: frozenset[str]) -> None:
        name = element.name
        if name in _CONTEXTS:
            within |= {name}
        elif name == "surface":
            self._turn_page(element, flow)
        label = self._elements.label_of(element) if name in self._elements.names else None
        if label and not (name in PARTS and label in within):
            self.names.append((element, label, flow.flow))
            within |= {label}
        join = element.get("join") if name in ("w", "pc") and self._has_joins else ""
        gap = _GAPS.get(name, Gap.NONE)
        is_word = name in vocabulary.WORDS
        flow.part(Gap.JOIN if join in ("left", "both") else Gap.SPACE if is_word and flow.after_word else gap)
        outer_word = self._word
        self._word = outer_word or (element if name in vocabulary.WORD_PARTS else None)
        self._read_content(element, flow, within)
        self._word = outer_word
        flow.part(Gap.JOIN if join in ("right", "both") else gap)
        flow.after_word |= is_word

    def _turn_page(self, element: Element, flow: FlowBuilder) -> None:
        # A footnote that runs on to the next page does not take the main text with it.
        if flow.flow.root.name not in vocabulary.ASIDES:
            number = element.get("n", "facs", "xml:id", "id").removeprefix("#")
            self.pages.append((element.start, number or str(len(self.pages) + 1)))

    @cached_property
    def _has_joins(self) -> bool:
        return "join" in self._file.text

    @cached_property
    def _span_ends(self) -> dict[str, int]:
        anchors = self._file.root.descendants("anchor", "milestone", *vocabulary.MILESTONES)
        return {name: anchor.start for anchor in anchors if (name := anchor.get("xml:id", "id"))}

    @cached_property
    def _glyphs(self) -> dict[str, str]:
        """The letters that the header declares for empty `g` elements, private-use characters aside."""
        return {
            glyph.get("xml:id"): mapping.text.strip()
            for glyph in self._file.root.descendants("char", "glyph")
            for mapping in reversed(glyph.all("mapping"))
            if mapping.text.strip().isalpha()
        }


def breaks_word(milestone: Element) -> bool:
    """Only if it says so: editions also write `esteem<lb/>Your`, with no space."""
    return any((key, value.lower()) in _IN_WORD for key, value in milestone.attributes.items())


def _is_unread(name: str, within: frozenset[str]) -> bool:
    if name in vocabulary.UNREAD:
        return not (name == "del" and "restore" in within)
    return (name == "am" and "expan" in within) or (name == "listBibl" and "back" in within)


def _branches(element: Element) -> list[Element]:
    """The children to read: one of the alternatives, and whatever stands beside them."""
    if element.name == "subst":
        return list(element.children)
    children = _without_groups(element)
    beside = [child for child in children if child.name in _NO_ALTERNATIVES]
    alternatives = [
        child for child in children if child.name not in _NO_ALTERNATIVES and child.name not in vocabulary.UNREAD
    ]
    preferred = [
        child
        for child in alternatives
        if child.name in _PREFERRED[element.name]
        and (child.name in ("corr", "lem") or child.content_start < child.content_end)
    ]
    return sorted((preferred or alternatives)[:1] + beside, key=attrgetter("start"))


def _without_groups(element: Element) -> list[Element]:
    groups = (_without_groups(child) if child.name == "rdgGrp" else [child] for child in element.children)
    return [child for group in groups for child in group]


def _target(element: Element, *attributes: str) -> str:
    return element.get(*attributes).removeprefix("#")


def _marked_names(found: list[tuple[Element, str, Flow]]) -> Iterator[MarkedName]:
    for element, label, flow in found:
        if extent := flow.text_range(element.start, element.end):
            attributes = element.attributes
            ref, key = attributes.get("ref", "").strip(), attributes.get("key", "").strip()
            # Where both stand, `key` is the edition's own id and `ref` an authority's, unless it points into the file.
            link = ref if ref.startswith("#") else key or ref
            text = flow.text[slice(*extent)]
            if name := text.strip():
                start = flow.offset + extent[0] + text.index(name)
                yield MarkedName(Span(start, start + len(name), label), link or None, (element,))


def _join_fragments(names: list[MarkedName], text: str) -> list[MarkedName]:
    """Makes one name of neighbours that `next` or `prev` link."""
    joined: list[MarkedName] = []
    by_id: dict[str, int] = {}
    awaited: dict[str, int] = {}
    for name in names:
        attributes = name.elements[0].attributes
        own_id = attributes.get("xml:id") or attributes.get("id", "")
        index = awaited.get(own_id, by_id.get(attributes.get("prev", "").removeprefix("#")))
        if index is not None and _continues(joined[index].span, name.span, text):
            head = joined[index]
            span = replace(head.span, end=name.span.end)
            joined[index] = MarkedName(span, head.ref or name.ref, head.elements + name.elements)
        else:
            index = len(joined)
            joined.append(name)
        if own_id:
            by_id[own_id] = index
        if following := attributes.get("next"):
            awaited[following.removeprefix("#")] = index
    return joined


def _continues(head: Span, tail: Span, text: str) -> bool:
    return head.label == tail.label and 0 <= tail.start - head.end < 10 and not text[head.end : tail.start].strip()
