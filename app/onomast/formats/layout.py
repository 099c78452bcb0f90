"""Recognised text with its place on the page: what PAGE, ALTO and hOCR have in common."""

import math
from collections.abc import Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from onomast.document import Box, Result
from onomast.errors import InputError
from onomast.text.chunks import overlapped

Item = TypeVar("Item")
SomeLayout = TypeVar("SomeLayout", bound="Layout")

SPACE, LINE, BLOCK = " ", "\n", "\n\n"
HYPHENS = "-¬⸗\u00ad"
_STRENGTH = {"": 0, SPACE: 1, LINE: 2, BLOCK: 3}


class Stretch(NamedTuple, Generic[Item]):
    """A range of the text and what it belongs to."""

    start: int
    end: int
    item: Item


def overlapping(stretches: Sequence[Stretch[Item]], start: int, end: int) -> Sequence[Stretch[Item]]:
    return stretches[slice(*overlapped(stretches, start, end))]


class Layout:
    """A text built in reading order from words or lines, each with its page and box."""

    def __init__(self) -> None:
        self.page: str | None = None
        self.length = 0
        self._parts: list[str] = []
        self._separator = ""
        self._places: list[Stretch[tuple[str | None, Box | None]]] = []

    @property
    def text(self) -> str:
        if len(self._parts) != 1:
            self._parts = ["".join(self._parts)]
        return self._parts[0]

    def part(self, separator: str) -> None:
        """Of several separators in a row the strongest is kept, and none at the ends of the text."""
        self._separator = max(self._separator, separator, key=_STRENGTH.__getitem__)

    def add(self, text: str, box: Box | None) -> int:
        """Returns where the added text starts."""
        separator = self._separator if self.length else ""
        start = self.length + len(separator)
        self._parts += [separator, text]
        self._separator = ""
        self.length = start + len(text)
        if text:
            self._places.append(Stretch(start, self.length, (self.page, box)))
        return start

    def locate(self, start: int, end: int) -> tuple[str | None, tuple[Box, ...]]:
        places = [stretch.item for stretch in overlapping(self._places, start, end)]
        page = places[0][0] if places else None
        # A box says nothing of its page, so those on a later page are left out.
        return page, tuple(dict.fromkeys(box for on_page, box in places if box and on_page == page))


def numbers(values: Iterable[str]) -> list[float]:
    """The values as numbers, or nothing if one of them is none."""
    try:
        parsed = [float(value) for value in values]
    except ValueError:
        return []
    return [int(value) if value.is_integer() else value for value in parsed] if all(map(math.isfinite, parsed)) else []


def bounding_box(coordinates: Sequence[float]) -> Box | None:
    """The box around points given as x, y, x, y and so on."""
    xs, ys = coordinates[::2], coordinates[1::2]
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)) if ys else None


def layout_of(result: Result, kind: type[SomeLayout], format_name: str) -> SomeLayout:
    origin = result.document.origin
    if not isinstance(origin, kind) or origin.text != result.text:
        raise InputError(
            f"{result.id} cannot be written as {format_name}: names are added to an existing {format_name} file, "
            "and this input is not one. Write tei or jsonl instead."
        )
    return origin
