"""Where the tags of a name go, so that the file stays well-formed and valid."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from onomast.formats.tei import vocabulary
from onomast.formats.tei.flow import Flow
from onomast.formats.xml.parsing import Element

_START, _END = attrgetter("start"), attrgetter("end")


class Fragment(NamedTuple):
    """A range of the file to wrap in one element. It lies directly in `parent`."""

    start: int
    end: int
    parent: Element


def widen(flow: Flow, start: int, end: int) -> tuple[int, int] | None:
    """A range of the flow without outer white space, grown to whole `w`, `c` and such elements. None if it is blank."""
    name = flow.text[start:end]
    if not name.strip():
        return None
    start, end = start + len(name) - len(name.lstrip()), start + len(name.rstrip())
    first, last = flow.to_source(start, end)
    for position in (first, last - 1):
        part = _word_part_at(flow.root, position)
        if part and (extent := flow.text_range(part.start, part.end)):
            start, end = min(start, extent[0]), max(end, extent[1])
    return start, end


def fragments(flow: Flow, start: int, end: int) -> list[Fragment] | None:
    """The fewest and innermost ranges that hold this text and no other. None if the file has no place for them."""
    first, last = flow.to_source(start, end)
    if flow.text_range(first, last) != (start, end):  # part of an entity or of a CDATA section
        return None
    return _place(flow, flow.root, first, last)


def tei_prefix(element: Element) -> str | None:
    """The prefix that puts a child of this element in the namespace of the file's root."""
    namespace = element.file.root.namespace
    if element.namespace == namespace:
        return element.prefix
    return next((prefix for prefix, uri in element.scope.items() if uri == namespace), None)


def _word_part_at(element: Element, position: int) -> Element | None:
    while children := _children_between(element, position, position + 1):
        element = children[0]
        if element.name in vocabulary.WORD_PARTS:
            return element
    return None


def _children_between(element: Element, start: int, end: int) -> Sequence[Element]:
    first = bisect_right(element.children, start, key=_END)
    return element.children[first : bisect_left(element.children, end, first, key=_START)]


def _place(flow: Flow, element: Element, start: int, end: int) -> list[Fragment] | None:
    """`start` and `end` are the positions of the name's first and last character, and may lie outside the element."""
    parts = list(_parts(flow, element, start, end))
    only = parts[0][2] if len(parts) == 1 else None
    if only and only.name not in vocabulary.WORD_PARTS and (inner := _place(flow, only, start, end)):
        return inner
    holds_names = _holds_names(element, has_text=any(child is None for _, _, child in parts))
    placed: list[Fragment] = []
    for first, last, child in parts:
        if holds_names and (child is None or _fits_whole(flow, child, start, end)):
            if placed and placed[-1].parent is element and _all_fit(element, placed[-1].end, first):
                first = placed.pop().start
            placed.append(Fragment(first, last, element))
        elif child and not only and (inner := _place(flow, child, start, end)):
            placed += inner
        elif child and child is only and child.name in vocabulary.WORD_PARTS:
            return _place(flow, child, start, end)
        else:
            return None
    return placed


def _parts(flow: Flow, element: Element, start: int, end: int) -> Iterator[tuple[int, int, Element | None]]:
    """The children, and the stretches of text between them, that hold some of the name."""
    position, stop = max(start, element.content_start), min(end, element.content_end)
    for child in _children_between(element, position, stop):
        if extent := flow.text_range(position, child.start):
            yield *flow.to_source(*extent), None
        if flow.text_range(max(child.start, start), min(child.end, end)):
            yield child.start, child.end, child
        position = child.end
    if extent := flow.text_range(position, stop):
        yield *flow.to_source(*extent), None


def _holds_names(element: Element, has_text: bool) -> bool:
    if tei_prefix(element) is None or element.name in vocabulary.HOLDS_NO_NAMES:
        return False
    # An element of another TEI version or of the project's own shows by its text that it holds phrases.
    return has_text or element.name in vocabulary.HOLDS_NAMES or element.name in vocabulary.HOLDS_NAMES_IN_SEG


def _fits_whole(flow: Flow, child: Element, start: int, end: int) -> bool:
    holds_more = flow.text_range(child.start, start) or flow.text_range(end, child.end)
    return child.name in vocabulary.FITS_IN_NAMES and not holds_more


def _all_fit(element: Element, start: int, end: int) -> bool:
    return all(child.name in vocabulary.FITS_IN_NAMES for child in _children_between(element, start, end))
