"""Offsets in UTF-16 units, as Java programs count them: there, a character such as 𝔅 takes two."""

import re
from bisect import bisect_left

_WIDE = re.compile("[\U00010000-\U0010ffff]")


class Utf16:
    """Converts between the offsets of one text and its units."""

    def __init__(self, text: str) -> None:
        self._wide = [character.start() for character in _WIDE.finditer(text)]
        self._wide_units = [offset + earlier for earlier, offset in enumerate(self._wide)]
        self.length = len(text) + len(self._wide)

    def to_units(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def from_units(self, units: int) -> int:
        """Inside a character it gives that character's start, and past the end the end."""
        units = min(units, self.length)
        return units - bisect_left(self._wide_units, units)

    def exact_range(self, begin: int, end: int) -> tuple[int, int] | None:
        """None unless the units are a range of whole characters of the text."""
        first, last = self.from_units(begin), self.from_units(end)
        return (
            (first, last) if 0 <= begin <= end and (self.to_units(first), self.to_units(last)) == (begin, end) else None
        )
