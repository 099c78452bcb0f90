"""Lays a model's copy of a text over the text itself.

Runs of equal words are matched first, and letters only between them. Matching letters at once would scatter the end
of a cut reply over the rest of the source, and hide a skipped paragraph.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from onomast.replies.common_words import common_runs
from onomast.replies.search import UNSPACED, fold
from onomast.text.chunks import Range

_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]{{1,24}}|\S")
_SHORTEST_ANCHOR = 12
_SMALL_GAP = 30
_LARGEST_GAP = 20_000


class Block(NamedTuple):
    """A stretch that is as long in the source as in the copy: the same, or with letters replaced."""

    source: int
    copy: int
    length: int
    equal: bool


class Alignment:
    def __init__(self, source: str, copy: str) -> None:
        self._source, self._copy = fold(source), fold(copy)
        self.blocks = [block for block in self._blocks() if block.length]
        self._starts = [block.copy for block in self.blocks]
        self._ends = [block.copy + block.length for block in self.blocks]

    def within(self, start: int, end: int) -> list[Block]:
        """The blocks inside a range of the copy, cut to size."""
        return [
            Block(block.source + first - block.copy, first, min(end, block.copy + block.length) - first, block.equal)
            for block in self.blocks[bisect_right(self._ends, start) : bisect_left(self._starts, end)]
            for first in [max(start, block.copy)]
        ]

    def room(self, start: int, end: int) -> Range:
        """The source between what precedes and what follows a range of the copy."""
        low, high = 0, len(self._source)
        if (index := bisect_left(self._starts, start)) > 0:
            before = self.blocks[index - 1]
            low = before.source + min(before.length, start - before.copy)
        if (index := bisect_right(self._ends, end)) < len(self.blocks):
            after = self.blocks[index]
            high = after.source + max(end - after.copy, 0)
        return low, high

    def left_out(self) -> Iterator[Range]:
        """The stretches of the source whose letters have no counterpart in the copy."""
        position = 0
        for block in [*self.blocks, Block(len(self._source), 0, 0, True)]:
            if any(map(str.isalnum, self._source[position : block.source])):
                yield position, block.source
            position = block.source + block.length

    def _blocks(self) -> Iterator[Block]:
        if self._source == self._copy:
            yield Block(0, 0, len(self._source), True)
            return
        source = copy = 0
        for anchor in [*self._anchors(), Block(len(self._source), len(self._copy), 0, True)]:
            yield from self._bridge(source, anchor.source, copy, anchor.copy)
            yield anchor
            source, copy = anchor.source + anchor.length, anchor.copy + anchor.length

    def _anchors(self) -> Iterator[Block]:
        ours, theirs = list(_TOKEN.finditer(self._source)), list(_TOKEN.finditer(self._copy))
        shortest = min(_SHORTEST_ANCHOR, len(self._source) // 2)
        for a, b, size in common_runs([token[0] for token in ours], [token[0] for token in theirs]):
            source, source_end = ours[a].start(), ours[a + size - 1].end()
            copy, copy_end = theirs[b].start(), theirs[b + size - 1].end()
            if source_end - source < shortest or (size == 1 and len(ours) > 2):
                continue
            if self._source[source:source_end] == self._copy[copy:copy_end]:
                yield Block(source, copy, source_end - source, True)
            else:  # only the spacing differs
                for offset in range(size):
                    token, twin = ours[a + offset], theirs[b + offset]
                    yield Block(token.start(), twin.start(), len(token[0]), True)

    def _bridge(self, source: int, source_end: int, copy: int, copy_end: int) -> Iterator[Block]:
        """Aligns the letters between two anchors."""
        ours, theirs = self._source[source:source_end], self._copy[copy:copy_end]
        short, long = sorted((len(ours), len(theirs)))
        if not short or short > _LARGEST_GAP:
            return
        if long - short > 2 and (pairs := _respaced(ours, theirs)):
            yield from (Block(source + a, copy + b, 1, ours[a] == theirs[b]) for a, b in pairs)
            return
        if long - short <= max(6, short // 5):
            stretches = [(0, len(ours), 0, len(theirs))]
        elif len(ours) < len(theirs):
            stretches = _stretches(ours, theirs)
        else:
            stretches = [(c, d, a, b) for a, b, c, d in _stretches(theirs, ours)]
        for a, b, c, d in stretches:
            is_swap = len(stretches) == 1 and long - short <= 6 and long <= _SMALL_GAP
            if is_swap or fuzz.ratio(ours[a:b], theirs[c:d]) >= 55:
                for tag, first, last, twin, _ in Levenshtein.opcodes(ours[a:b], theirs[c:d]).as_list():
                    if tag in ("equal", "replace"):
                        yield Block(source + a + first, copy + c + twin, last - first, tag == "equal")


def _respaced(ours: str, theirs: str) -> list[tuple[int, int]]:
    """The positions that belong together, if two stretches differ mainly in spaces or vowel points: "U l m"."""
    left, right = (
        [index for index, letter in enumerate(text) if letter != " " and not unicodedata.combining(letter)]
        for text in (ours, theirs)
    )
    first, second = "".join(ours[index] for index in left), "".join(theirs[index] for index in right)
    if abs(len(ours) - len(left) - len(theirs) + len(right)) < 3 or not fuzz.ratio(first, second, score_cutoff=88):
        return []
    return [
        pair
        for tag, a, b, c, d in Levenshtein.opcodes(first, second).as_list()
        if tag in ("equal", "replace")
        for pair in zip(left[a:b], right[c:d], strict=True)
    ]


def _stretches(short: str, long: str) -> list[tuple[int, int, int, int]]:
    """Which ranges of `short` and of `long` belong together, when one side has a piece that the other lacks.

    Either the short side's head starts the long side and its tail ends it, or it lies whole somewhere inside.
    """

    def likeness(cut: int) -> float:
        rest = len(short) - cut
        return (fuzz.ratio(short[:cut], long[:cut]) * cut + fuzz.ratio(short[cut:], long[-rest:]) * rest) / len(short)

    edges = [token.start() for token in _TOKEN.finditer(short)]
    cut = max([len(short), 0, *edges[:: len(edges) // 60 + 1]], key=likeness)
    if len(short) >= 8 and likeness(cut) < 80:
        inside = fuzz.partial_ratio_alignment(
            short[:300], long[:_LARGEST_GAP], score_cutoff=max(75, likeness(cut) + 10)
        )
        if inside:
            return [(0, len(short), inside.dest_start, min(inside.dest_start + len(short), len(long)))]
    rest = len(short) - cut
    head = _best_length(short[:cut], long[: len(long) - rest])
    tail = _best_length(short[cut:][::-1], long[head:][-2 * rest - 3 :][::-1])
    return [(0, cut, 0, head), (cut, len(short), len(long) - tail, len(long))]


def _best_length(piece: str, text: str) -> int:
    """The length of the beginning of `text` that is most like `piece`."""
    slack = min(2 + len(piece) // 5, 12) if piece else 0
    lengths = range(max(len(piece) - slack, 0), len(piece) + slack + 1)
    best = min(lengths, key=lambda length: (Levenshtein.distance(piece, text[:length]), abs(length - len(piece))))
    return min(best, len(text))
