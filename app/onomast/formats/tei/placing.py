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


def widen(flow: Flow, start: int, end: int) -> tuple[int, int]:
    """The range, cut off at the end of the flow and grown to whole `w`, `c` and such elements."""
    end = min(end, len(flow.text))
    first, last = flow.pieces(start, end)
    for holder in {flow.holders[first], flow.holders[last]}:
        if holder.name in vocabulary.WORD_PARTS and (extent := flow.text_range(holder.start, holder.end)):
            start, end = min(start, extent[0]), max(end, extent[1])
    return start, end


def fragments(flow: Flow, start: int, end: int) -> list[Fragment] | None:
    """The fewest and innermost ranges that hold this text and no other. None if the file has no place for them."""
    first, last = flow.file_range(start, end)
    if flow.text_range(first, last) != (start, end):  # part of an entity or of a CDATA section
        return None
    holder = flow.holders[flow.pieces(start, end)[0]]
    if last <= holder.end and not _children_between(holder, first, last) and _holds_names(holder, has_text=True):
        return [Fragment(first, last, holder)]
    attempts = (_place(flow, element, first, last) for element in reversed(ancestors(flow.root, first, last)))
    return next(filter(None, attempts), None)


def tei_prefix(element: Element) -> str | None:
    """The prefix that puts a child of this element in the namespace of the file's root."""
    namespace = element.file.root.namespace
    if element.namespace == namespace:
        return element.prefix
    return next((prefix for prefix, uri in element.scope.items() if uri == namespace), None)


def ancestors(root: Element, start: int, end: int) -> list[Element]:
    """The elements around a range, outermost first, down to the one that holds the whole word."""
    path = [root]
    while (index := bisect_right(path[-1].children, start, key=_END)) < len(path[-1].children):
        child = path[-1].children[index]
        if child.start > start or child.end < end or child.name in vocabulary.WORD_PARTS:
            break
        path.append(child)
    return path


def _children_between(element: Element, start: int, end: int) -> Sequence[Element]:
    first = bisect_right(element.children, start, key=_END)
    return element.children[first : bisect_left(element.children, end, first, key=_START)]


def _place(flow: Flow, element: Element, start: int, end: int) -> list[Fragment] | None:
    """`start` and `end` are the positions of the name's first and last character, and may lie outside the element."""
    parts = list(_parts(flow, element, start, end))
    holds_names = _holds_names(element, has_text=any(child is None for _, _, child in parts))
    placed: list[Fragment] = []
    for first, last, child in parts:
        if holds_names and (child is None or _fits_whole(flow, child, start, end)):
            if placed and placed[-1].parent is element and _all_fit(element, placed[-1].end, first):
                first = placed.pop().start
            placed.append(Fragment(first, last, element))
        elif child and (inner := _place(flow, child, start, end)):
            placed += inner
        else:
            return None
    return placed


def _parts(flow: Flow, element: Element, start: int, end: int) -> Iterator[tuple[int, int, Element | None]]:
    """The children, and the stretches of text between them, that hold some of the name."""
    position, stop = max(start, element.content_start), min(end, element.content_end)
    for child in _children_between(element, position, stop):
        if extent := flow.text_range(position, child.start):
            yield *flow.file_range(*extent), None
        if flow.text_range(max(child.start, start), min(child.end, end)):
            yield child.start, child.end, child
        position = child.end
    if extent := flow.text_range(position, stop):
        yield *flow.file_range(*extent), None


def _holds_names(element: Element, has_text: bool) -> bool:
    if element.name in vocabulary.HOLDS_NO_NAMES or tei_prefix(element) is None:
        return False
    # An element of another TEI version or of the project's own shows by its text that it holds phrases.
    return has_text or element.name in vocabulary.HOLDS_NAMES or element.name in vocabulary.HOLDS_NAMES_IN_SEG


def _fits_whole(flow: Flow, child: Element, start: int, end: int) -> bool:
    holds_more = flow.text_range(child.start, start) or flow.text_range(end, child.end)
    return child.name in vocabulary.FITS_IN_NAMES and not holds_more


def _all_fit(element: Element, start: int, end: int) -> bool:
    return all(child.name in vocabulary.FITS_IN_NAMES for child in _children_between(element, start, end))
