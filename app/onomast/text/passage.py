"""Prepared text in lines, which the list form refers to by number."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

from onomast.text.lines import line_starts
from onomast.text.offsets import MappedText
from onomast.text.prepare import LINE_BREAK

_REST_OF_WORD = re.compile(r"\S{0,40}")


def without_bars(text: str) -> str:
    """A bar parts the names of a list, but transcribers also put one for a line end inside a name."""
    return text.replace("|", "¦")


@dataclass(frozen=True)
class Passage:
    """`line_starts[0]` is 0, the start of line 1. An empty line keeps its number."""

    text: str
    line_starts: tuple[int, ...] = (0,)

    @classmethod
    def of(cls, source: str, prepared: MappedText) -> Self:
        """With the source's own lines."""
        text, starts = prepared.text, [0]
        for line_break in LINE_BREAK.finditer(source):
            start = prepared.from_source(line_break.end())
            if 0 < start < len(text) and not text[start - 1].isspace() and (rest := _REST_OF_WORD.match(text, start)):
                start = rest.end()  # a broken word stays on the line where it begins
            starts.append(max(start, starts[-1]))
        return cls(text, tuple(starts))

    def part(self, start: int, end: int) -> "Passage":
        first = bisect_right(self.line_starts, start) if self._follows_text(start) else 1
        later = self.line_starts[first : bisect_left(self.line_starts, end)]
        return Passage(self.text[start:end], (0, *(max(line_start - start, 0) for line_start in later)))

    @cached_property
    def recut(self) -> "Passage":
        """With the lines that a model is shown."""
        return Passage(self.text, line_starts(self.text))

    def line(self, number: int) -> tuple[int, int]:
        """The range of a line; past the last line it is empty."""
        return self._line_start(number - 1), self._line_start(number)

    def line_at(self, position: int) -> int:
        return bisect_right(self.line_starts, position)

    def numbered(self) -> str:
        text = without_bars(self.text)
        lines = (text[start:end].strip() for start, end in pairwise((*self.line_starts, len(text))))
        return "\n".join(f"{number} {line}" for number, line in enumerate(lines, 1) if line)

    def _line_start(self, index: int) -> int:
        return self.line_starts[max(index, 0)] if index < len(self.line_starts) else len(self.text)

    def _follows_text(self, start: int) -> bool:
        # Blank lines at the top of a source count, so that the first passage has the source's own numbers.
        return start > 2 or bool(self.text[:start].strip())
