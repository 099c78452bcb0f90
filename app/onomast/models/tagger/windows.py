"""Overlapping windows over a text of any length."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

from onomast.models.tagger.words import Pieces

WIDTH = 254
MARGIN = 16


class Window(NamedTuple):
    """Words that are read together. Only those in `kept` are labelled here; the rest are their context."""

    words: Sequence[Pieces]
    kept: range

    @property
    def size(self) -> int:
        return sum(map(len, self.words)) + 2

    @property
    def padded_size(self) -> int:
        """The matrix kernels are built anew for each shape, so the shapes are kept few."""
        return -(-self.size // 8) * 8


Key = TypeVar("Key")


def windows(words: Sequence[Pieces], width: int = WIDTH) -> Iterator[Window]:
    """Windows of about equal size and at most `width` pieces, which between them keep each word once, in order."""
    before = [0, *accumulate(map(len, words))]
    start = 0
    while start < len(words):
        first = bisect_left(before, before[start] - MARGIN)
        last = bisect_right(before, before[first] + width) - 1
        end = last
        if last < len(words):
            # Sharing out what is left spares a last window that is mostly context.
            left = before[-1] - before[start]
            share = left / -(-left // (width - 2 * MARGIN))
            end = min(bisect_left(before, before[start] + share), bisect_right(before, before[last] - MARGIN) - 1)
            last = min(last, bisect_left(before, before[end] + MARGIN))
        yield Window(words[first:last], range(start - first, end - first))
        start = end


def batches(keyed: Iterable[tuple[Key, Window]], pieces: int) -> Iterator[list[tuple[Key, Window]]]:
    """Windows of like size together, so that little is padded, in batches of about `pieces`."""
    batch: list[tuple[Key, Window]] = []
    for key, window in sorted(keyed, key=lambda pair: -pair[1].size):
        if batch and ((len(batch) + 1) * batch[0][1].size > pieces or window.size < 0.6 * batch[0][1].size):
            yield batch
            batch = []
        batch.append((key, window))
    if batch:
        yield batch
