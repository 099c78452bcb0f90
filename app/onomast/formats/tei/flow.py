"""One run of reading text, the main text or a note, and where each of its characters stands in the file."""

import re
from array import array
from bisect import bisect_left, bisect_right
from io import StringIO

from onomast.formats.xml.parsing import Element

_HYPHENS = "-\u2010\u2011⸗="
_BREAK_MARKS = _HYPHENS + "\u00ad¬"
_RUN = re.compile(r"[^ \t\r\n]++(?: [^ \t\r\n]++)*+")


class Gap:
    """What parts two pieces of text. Of several in a row, the highest counts. An enum is too slow here."""

    NONE = 0
    SPACE = 1
    LINE = 2
    JOIN = 3  # the next piece is attached, whatever white space the file has
    BROKEN_WORD = 4  # likewise, and a hyphen before it only marks the break
    PARAGRAPH = 5


_SEPARATORS = {Gap.SPACE: " ", Gap.LINE: "\n", Gap.PARAGRAPH: "\n\n"}


class Flow:
    """Maps like `MappedText`, but in both directions, and in arrays: a large file has a million pieces.

    A piece as long as its range in the file maps character by character, any other only as a whole. `offset` is where
    the flow begins in the document's text; all other offsets count from that point.
    """

    __slots__ = ("ends", "file_ends", "file_starts", "holders", "offset", "root", "starts", "text")

    def __init__(self, root: Element) -> None:
        self.root = root
        self.offset = 0
        self.text = ""
        self.starts, self.ends, self.file_starts, self.file_ends = array("I"), array("I"), array("I"), array("I")
        self.holders: list[Element] = []  # the element that each piece stands in, or its outermost `w`, `c` or such

    def pieces(self, start: int, end: int) -> tuple[int, int]:
        """The first and the last piece of a range of the text. White space between pieces belongs to neither."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end) - 1

    def file_range(self, start: int, end: int) -> tuple[int, int]:
        first, last = self.pieces(start, end)
        file_start, file_end = self.file_starts[first], self.file_ends[last]
        if start > self.starts[first] and self._is_divisible(first):
            file_start += start - self.starts[first]
        if end < self.ends[last] and self._is_divisible(last):
            file_end -= self.ends[last] - end
        return file_start, file_end

    def text_range(self, file_start: int, file_end: int) -> tuple[int, int] | None:
        """The range of the text that comes from a range of the file, if any does."""
        if file_start >= file_end:
            return None
        first, last = bisect_right(self.file_ends, file_start), bisect_left(self.file_starts, file_end) - 1
        if first > last:
            return None
        start, end = self.starts[first], self.ends[last]
        if file_start > self.file_starts[first] and self._is_divisible(first):
            start += file_start - self.file_starts[first]
        if file_end < self.file_ends[last] and self._is_divisible(last):
            end -= self.file_ends[last] - file_end
        return start, end

    def _is_divisible(self, index: int) -> bool:
        return self.ends[index] - self.starts[index] == self.file_ends[index] - self.file_starts[index]


class FlowBuilder:
    """Folds white space and joins broken words."""

    def __init__(self, root: Element) -> None:
        self.flow = Flow(root)
        self.after_word = False
        self._gap = Gap.NONE
        self._text = StringIO()
        self._last = ""  # written once we know whether its hyphen stays

    def part(self, gap: int) -> None:
        if gap > self._gap:
            self._gap = gap

    def add(self, text: str, start: int, end: int, holder: Element, divisible: bool) -> None:
        position = 0
        for run in _RUN.finditer(text):
            first, last = run.span()
            if first > position:
                self._add_space(text[position:first])
            position = last
            if divisible:
                self._add_piece(run[0], start + first, start + last, holder)
            elif last - first == end - start:  # a piece as long as its source would map letter by letter
                self._add_piece(text[first], start, end, holder)
                self._add_piece(text[first + 1 : last], start, end, holder)
            else:
                self._add_piece(run[0], start, end, holder)
        if position < len(text):
            self._add_space(text[position:])

    def finish(self) -> None:
        self.flow.text = self._text.getvalue() + self._last

    def _add_space(self, space: str) -> None:
        # Files without `lb` often keep the lines of their source, and with them its broken words.
        ends_line = ("\n" in space or "\r" in space) and self._last[-1:] in _BREAK_MARKS
        self.part(Gap.LINE if ends_line else Gap.SPACE)

    def _add_piece(self, text: str, start: int, end: int, holder: Element) -> None:
        flow, position = self.flow, 0
        if self._last:
            if self._gap == Gap.BROKEN_WORD and _only_marks_break(self._last[-1], text):
                self._drop_last_character()
            self._text.write(self._last + _SEPARATORS.get(self._gap, ""))
            position = self._text.tell()
        flow.starts.append(position)
        flow.ends.append(position + len(text))
        flow.file_starts.append(start)
        flow.file_ends.append(end)
        flow.holders.append(holder)
        self._last, self._gap, self.after_word = text, Gap.NONE, False

    def _drop_last_character(self) -> None:
        flow, kept = self.flow, self._last[:-1].rstrip(" ")
        dropped = len(self._last) - len(kept)
        if not kept:
            for column in (flow.starts, flow.ends, flow.file_starts, flow.file_ends, flow.holders):
                column.pop()
        elif len(self._last) == flow.file_ends[-1] - flow.file_starts[-1]:
            flow.ends[-1] -= dropped
            flow.file_ends[-1] -= dropped
        else:  # the hyphen is part of an entity's text, which stays whole
            return
        self._last = kept


def _only_marks_break(character: str, following: str) -> bool:
    """True for Ber-|lin and BER-|LIN, false for Sachsen-|Weimar."""
    return character in _BREAK_MARKS and not (character in _HYPHENS and following[:2].istitle())
