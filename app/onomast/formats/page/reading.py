"""The text of a PAGE file in reading order, with the tags on its lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from onomast.document import Box, Span
from onomast.formats.layout import BLOCK, HYPHENS, LINE, Layout, Stretch, bounding_box, numbers
from onomast.formats.page.custom import Tag, read_tags
from onomast.formats.xml.parsing import Element, XmlFile
from onomast.labels import standard_label
from onomast.text.utf16 import Utf16

_LINK_PROPERTIES = ("ref", "key", "wikiData")
_LINE_END = re.compile(rf"[^\S\n]*+[{HYPHENS}]?[^\S\n]*+\n\s*")
_RANGE_PROPERTIES = ("offset", "length", "continued")


@dataclass(frozen=True)
class TaggedRange:
    """A range with one tag, or with one on each line that it runs over. Not every tag marks a name."""

    span: Span
    tags: tuple[Tag, ...]

    @property
    def ref(self) -> str | None:
        return next((link for tag in self.tags for key in _LINK_PROPERTIES if (link := tag.properties.get(key))), None)


class PageOrigin(Layout):
    def __init__(self, file: XmlFile) -> None:
        super().__init__()
        self.file = file
        self.lines: list[Stretch[Element]] = []  # a region stands in for its lines if they have no text
        self._ranges: list[TaggedRange] = []
        for page in file.root.all("Page"):
            self.page = page.get("imageFilename") or None
            for region in _regions(page):
                self._add_region(region)
        self.tagged = _join_continued(self._ranges, self.text)

    def _add_region(self, region: Element) -> None:
        self.part(BLOCK)
        lines = [(line, text) for line in _in_order(region.all("TextLine")) if (text := _text_of(line)).strip()]
        # The text of a region that holds other regions repeats theirs.
        if not lines and not any(map(_is_region, region.children)) and (own := _own_text(region)).strip():
            lines = [(region, own)]
        for line, text in lines:
            self.part(LINE)
            self._add_line(line, text)

    def _add_line(self, line: Element, text: str) -> None:
        start = self.add("", None)
        self.lines.append(Stretch(start, start + len(text), line))
        on_line = list(_tagged_ranges(line, text, start))
        on_words: list[TaggedRange] = []
        box = _box(line)
        words = _align_words(line, text)
        position = 0
        for first, last, word in words:
            self.add(text[position:first], None)
            self.add(text[first:last], _box(word) or box)
            on_words += _tagged_ranges(word, text[first:last], start + first)
            position = last
        self.add(text[position:], None if words else box)
        self._ranges += [*on_line, *_not_repeating(on_words, on_line)]


def _tagged_ranges(element: Element, text: str, offset: int) -> Iterator[TaggedRange]:
    units = Utf16(text)
    for tag in read_tags(element):
        extent = numbers(tag.properties.get(key, "") for key in ("offset", "length"))
        if extent and min(extent) >= 0:
            start, end = map(units.from_units, (int(extent[0]), int(extent[0]) + int(extent[1])))
            if name := text[start:end].strip():
                start = offset + text.index(name, start)
                yield TaggedRange(Span(start, start + len(name), standard_label(tag.name)), (tag,))


def _not_repeating(on_words: list[TaggedRange], on_line: list[TaggedRange]) -> Iterator[TaggedRange]:
    """The tags of words, less those that start inside a tag of the line with the same label."""
    waiting = sorted((tagged.span for tagged in on_line), key=lambda span: -span.start)
    reach: defaultdict[str, int] = defaultdict(int)
    for tagged in sorted(on_words, key=lambda tagged: tagged.span.start):
        while waiting and waiting[-1].start <= tagged.span.start:
            span = waiting.pop()
            reach[span.label] = max(reach[span.label], span.end)
        if reach[tagged.span.label] <= tagged.span.start:
            yield tagged


def _is_region(element: Element) -> bool:
    return element.name.endswith("Region") or element.name == "TableCell"


def _regions(page: Element) -> Iterator[Element]:
    """Those that the reading order names come first, then the others. Each is followed by the regions inside it."""
    everywhere = list(_with_inner_regions(page))
    by_id = {region.get("id"): region for region in everywhere}
    order = page.first("ReadingOrder")
    named = [by_id[name] for name in dict.fromkeys(_references(order)) if name in by_id] if order else []
    placed = set(named)
    yield from dict.fromkeys(
        [inner for region in named for inner in (region, *_with_inner_regions(region, placed))] + everywhere
    )


def _with_inner_regions(element: Element, except_for: set[Element] | None = None) -> Iterator[Element]:
    regions = [child for child in element.children if _is_region(child) and child not in (except_for or ())]
    for region in _in_order(regions):
        yield region
        yield from _with_inner_regions(region, except_for)


def _references(group: Element) -> Iterator[str]:
    for member in _in_order([child for child in group.children if "Group" in child.name or "RegionRef" in child.name]):
        if name := member.get("regionRef"):
            yield name
        yield from _references(member)


def _in_order(elements: list[Element]) -> list[Element]:
    """By PAGE's `index` or Transkribus's `readingOrder` if all have one, else as they stand."""
    indexes = numbers(map(_index, elements))
    return [elements[i] for i in sorted(range(len(indexes)), key=indexes.__getitem__)] if indexes else elements


def _index(element: Element) -> str:
    custom = (tag.properties.get("index", "") for tag in read_tags(element) if tag.name == "readingOrder")
    return element.get("index") or next(custom, "")


def _own_text(element: Element) -> str:
    """Of competing transcriptions, the lowest `index` is the main one; without an index, the most confident."""

    def rank(equiv: Element) -> tuple[list[float], list[float]]:
        return numbers([equiv.get("index")]) or [float("inf")], [-conf for conf in numbers([equiv.get("conf") or "1"])]

    for equiv in sorted(element.all("TextEquiv"), key=rank):
        for holder in (*equiv.all("Unicode"), *equiv.all("PlainText")):
            if holder.text.strip():
                return holder.text
    return ""


def _text_of(element: Element) -> str:
    return (
        _own_text(element)
        or " ".join(filter(None, map(_text_of, element.all("Word"))))
        or "".join(map(_own_text, element.all("Glyph")))
    )


def _align_words(line: Element, text: str) -> list[tuple[int, int, Element]]:
    """Where each word stands in the line's text. Nothing if the line was corrected and its words were not."""
    aligned, position = [], 0
    for word in line.all("Word"):
        if spelling := _text_of(word).strip():
            start = text.find(spelling, position)
            if start < 0 or text[position:start].strip():
                return []
            position = start + len(spelling)
            aligned.append((start, position, word))
    return [] if text[position:].strip() else aligned


def _box(element: Element) -> Box | None:
    coords = element.first("Coords")
    if coords is None:
        return None
    points = coords.get("points").replace(",", " ").split()
    return bounding_box(numbers(points or [point.get(axis) for point in coords.all("Point") for axis in "xy"]))


def _join_continued(ranges: Sequence[TaggedRange], text: str) -> list[TaggedRange]:
    joined: list[TaggedRange] = []
    open_ends: defaultdict[object, list[int]] = defaultdict(list)  # by kind of tag and start of the next line
    for tagged in sorted(ranges, key=lambda tagged: (tagged.span.start, -tagged.span.end)):
        span, (tag,) = tagged.span, tagged.tags
        kind = tag.name, frozenset(item for item in tag.properties.items() if item[0] not in _RANGE_PROPERTIES)
        continued = tag.properties.get("continued") == "true"
        if continued and open_ends[kind, span.start]:
            index = open_ends[kind, span.start].pop(0)
            joined[index] = TaggedRange(replace(joined[index].span, end=span.end), (*joined[index].tags, tag))
        else:
            index = len(joined)
            joined.append(tagged)
        if continued and (line_end := _LINE_END.match(text, span.end)):
            open_ends[kind, line_end.end()].append(index)
    return joined
