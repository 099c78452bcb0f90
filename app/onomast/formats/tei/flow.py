"""One run of reading text, the main text or a note, and where each of its characters stands in the file."""

import re
from bisect import bisect_left, bisect_right
from enum import IntEnum
from operator import itemgetter

from onomast.formats.xml.parsing import Element
from onomast.text.offsets import MappedText

_HYPHENS = "-\u00ad\u2010\u2011¬⸗="
_RUN = re.compile(r"[^ \t\r\n]++(?: [^ \t\r\n]++)*+")


class Gap(IntEnum):
    """What parts two pieces of text. Of several in a row, the highest counts."""

    NONE = 0
    SPACE = 1
    LINE = 2
    JOIN = 3  # the next piece is attached, whatever white space the file has
    BROKEN_WORD = 4  # likewise, and a hyphen before it only marks the break
    PARAGRAPH = 5


_SEPARATORS = {Gap.SPACE: " ", Gap.LINE: "\n", Gap.PARAGRAPH: "\n\n"}


class Flow(MappedText):
    """Its pieces follow the order of the file, so that the map can also be read backwards.

    `offset` is where the flow begins in the document's text. All other offsets here count from that point.
    """

    def __init__(self, root: Element) -> None:
        super().__init__()
        self.root = root
        self.offset = 0
        self.after_word = False
        self._gap = Gap.NONE
        self._held: tuple[str, int, int] | None = None  # the last piece, until we know whether its hyphen stays

    def part(self, gap: Gap) -> None:
        if gap > self._gap:
            self._gap = gap

    def add(self, text: str, start: int, end: int, divisible: bool) -> None:
        """Adds character data, with its white space folded."""
        position = 0
        for run in _RUN.finditer(text):
            first, last = run.span()
            if first > position:
                self._add_space(text[position:first])
            position = last
            if divisible:
                self._add_piece(run[0], start + first, start + last)
            elif last - first == end - start:  # a piece as long as its source would map letter by letter
                self._add_piece(text[first], start, end)
                self._add_piece(text[first + 1 : last], start, end)
            else:
                self._add_piece(run[0], start, end)
        if position < len(text):
            self._add_space(text[position:])

    def close(self) -> None:
        if self._held:
            self.append(*self._held)
            self._held = None

    def text_range(self, start: int, end: int) -> tuple[int, int] | None:
        """The range of the text that comes from a range of the file, if any does."""
        first = bisect_right(self._pieces, start, key=itemgetter(2))
        last = bisect_left(self._pieces, end, first, key=itemgetter(1)) - 1
        if first > last or start >= end:
            return None
        text_start, text_end = self._starts[first], self._pieces[last][0]
        if self._is_divisible(first):
            text_start += max(start - self._pieces[first][1], 0)
        if self._is_divisible(last):
            text_end -= max(self._pieces[last][2] - end, 0)
        return text_start, text_end

    def _is_divisible(self, index: int) -> bool:
        text_end, source_start, source_end = self._pieces[index]
        return text_end - self._starts[index] == source_end - source_start

    def _add_space(self, space: str) -> None:
        # Files without `lb` often keep the lines of their source, and with them its broken words.
        ends_line = self._held is not None and self._held[0][-1] in _HYPHENS and ("\n" in space or "\r" in space)
        self.part(Gap.LINE if ends_line else Gap.SPACE)

    def _add_piece(self, text: str, start: int, end: int) -> None:
        if self._held:
            before, before_start, before_end = self._held
            if self._gap is Gap.BROKEN_WORD and _only_marks_break(before, text):
                if len(before) == before_end - before_start:
                    before_end -= 1
                before = before[:-1]
            self.append(before, before_start, before_end)
            if separator := _SEPARATORS.get(self._gap):
                self.append_unmapped(separator)
        self._held = text, start, end
        self._gap = Gap.NONE
        self.after_word = False


def _only_marks_break(before: str, after: str) -> bool:
    """True for Ber-|lin and BER-|LIN, false for Sachsen-|Weimar."""
    return before[-1] in _HYPHENS and not (before[-1] in "-\u2010\u2011⸗=" and after[:2].istitle())
