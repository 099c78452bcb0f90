"""The one kind of map from a derived text back to what it was made from."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter

_SOURCE_END = itemgetter(2)


class MappedText:
    """A text built piece by piece, each piece remembering its range in a source.

    A piece as long as its source range maps character by character. Any other (a folded run of spaces, an entity
    reference) maps only as a whole. Source ranges may come in any order, and added text may have none. Maps compose
    by passing the range that one gives to the next.
    """

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._starts: list[int] = []
        self._pieces: list[tuple[int, int, int]] = []  # end here, start and end in the source
        self._length = 0

    def __len__(self) -> int:
        return self._length

    @property
    def text(self) -> str:
        if len(self._parts) != 1:
            self._parts = ["".join(self._parts)]
        return self._parts[0]

    def append(self, text: str, source_start: int, source_end: int) -> None:
        if text:
            self._starts.append(self._length)
            self._pieces.append((self._length + len(text), source_start, source_end))
            self.append_unmapped(text)

    def append_unmapped(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)

    def source_ranges(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The source range of each piece that `start`-`end` touches, cut to size where the piece allows."""
        for index in range(max(bisect_right(self._starts, start) - 1, 0), len(self._starts)):
            piece_start = self._starts[index]
            piece_end, source_start, source_end = self._pieces[index]
            if piece_start >= end:
                return
            if piece_end <= start:
                continue
            if piece_end - piece_start == source_end - source_start:
                shift = source_start - piece_start
                yield max(start, piece_start) + shift, min(end, piece_end) + shift
            else:
                yield source_start, source_end

    def to_source(self, start: int, end: int) -> tuple[int, int]:
        """The smallest source range that holds all of `start`-`end`, which must touch a mapped piece."""
        ranges = list(self.source_ranges(start, end))
        return min(first for first, _ in ranges), max(last for _, last in ranges)

    def from_source(self, position: int) -> int:
        """Where a source position lands, or the next text after it. The pieces must be in source order."""
        index = bisect_right(self._pieces, position, key=_SOURCE_END)
        if index == len(self._pieces):
            return self._length
        piece_end, source_start, source_end = self._pieces[index]
        piece_start = self._starts[index]
        if piece_end - piece_start == source_end - source_start:
            return piece_start + max(position - source_start, 0)
        return piece_start
