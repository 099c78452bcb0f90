"""What one reply says about one passage."""

from dataclasses import dataclass

from onomast.document import Span, Unplaced
from onomast.text.chunks import Range


@dataclass(frozen=True)
class Reading:
    """`missing` holds the ranges that the reply does not answer for, and `fault` says why."""

    spans: tuple[Span, ...] = ()
    unplaced: tuple[Unplaced, ...] = ()
    missing: tuple[Range, ...] = ()
    fault: str = ""
