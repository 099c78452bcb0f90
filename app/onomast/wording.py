"""Plain text for people: numbers, tables, and what is fit for a terminal."""

import re
from collections.abc import Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A source's control characters must not drive the terminal."""
    return _CONTROL.sub("�", re.sub(r"\r\n?|\f", "\n", text))


def plural(number: int, noun: str, nouns: str = "") -> str:
    return f"{number:,} {noun if number == 1 else nouns or f'{noun}s'}"


def columns(rows: Sequence[Sequence[str]], text_columns: int = 1) -> list[str]:
    """The lines of a table. Its first `text_columns` hold words, and the rest numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    justify = [str.ljust if index < text_columns else str.rjust for index in range(len(widths))]
    return [
        "  ".join(pad(cell, width) for pad, cell, width in zip(justify, row, widths, strict=True)).rstrip()
        for row in rows
    ]
