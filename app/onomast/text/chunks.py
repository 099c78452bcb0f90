"""Cuts a text into pieces at the best break within reach."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

Range = tuple[int, int]

# A full stop after a short or capitalised word may be an abbreviation inside a name, such as "Prof. Dr. J. Grimm".
# With the set in front, a search skips ahead quickly.
_SURE_END = (
    r"[.!?。！？](?:"
    r"""(?:(?<=[!?])|(?<=\b[a-zß-ÿſ]{4}\.)|(?<=[a-zß-ÿſ]{5}\.))["'“”’»«)]*\s+"""
    r"|(?<=[。！？])[」』]?\s*)"
)
_SAFE_SEAM = re.compile(rf"(?:{_SURE_END}|[.!?:]\S?\n\n)\Z")
_BREAKS = [re.compile(pattern) for pattern in (r"\n\n", _SURE_END, r"\w{3}[.;:]\s+|[；，、]", r",\s+", r"\s+")]
_SPACE = re.compile(r"\s+")


def split(text: str, size: int, start: int = 0, end: int | None = None) -> list[Range]:
    """Ranges of at most `size` characters that tile `text[start:end]`, about equally long."""
    end = len(text) if end is None else end
    ranges = []
    while end - start > size:
        left = end - start
        # Leaving the last piece a fair share spares a call with a scrap of text and no context.
        reach = min(size, left * 2 // 3 + 1) if left < size * 3 // 2 else size
        cut = last_break(text, start + reach // 2, start + reach)
        ranges.append((start, cut))
        start = cut
    return [*ranges, (start, end)] if start < end else ranges


def with_margins(text: str, piece: Range, margin: int) -> Range:
    """The piece, widened by whole words on each side where a name might run across its edge."""
    start, end = piece
    if not _is_safe_seam(text, start):
        low = max(start - margin, 0)
        space = _SPACE.search(text, low, start - 1) if low else None
        start = space.end() if space else low
    if not _is_safe_seam(text, end):
        high = min(end + margin, len(text))
        spaces = list(_SPACE.finditer(text, end + 1, high)) if high < len(text) else []
        end = spaces[-1].start() if spaces else high
    return start, end


def stripped(text: str, piece: Range) -> Range:
    start, end = piece
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    return start, end


def overlapped(ranges: Sequence[tuple[int, int, *tuple[object, ...]]], start: int, end: int) -> Range:
    """The indexes of the ranges that `start`-`end` reaches into. They are in order, and do not overlap each other."""
    return bisect_right(ranges, start, key=itemgetter(1)), bisect_left(ranges, end, key=itemgetter(0))


def _is_safe_seam(text: str, position: int) -> bool:
    if position in (0, len(text)):
        return True
    space = _SPACE.match(text, position)
    return bool(_SAFE_SEAM.search(text, max(position - 8, 0), space.end() if space else position))


def last_break(text: str, low: int, high: int) -> int:
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(text, low, high)]:
            return ends[-1]
    return high
