"""Files with one token on each line. The lines are kept, so that a file can be given back with new tags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from onomast.document import Box, Document, Entity
from onomast.files import Source
from onomast.formats import iob
from onomast.labels import standard_label

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines with their ends. `str.splitlines` would also break at characters that OCR leaves in tokens."""
    return enumerate((match[0] for match in _LINE.finditer(text)), 1)


@dataclass(frozen=True, slots=True)
class Row:
    """The line of one token: its number in the file, and its cells."""

    number: int
    cells: list[str]


@dataclass
class Table:
    """One document of a file. `lines` holds all its lines, the first of which has the number `first`."""

    first: int
    lines: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    tokens: list[tuple[int, int]] = field(default_factory=list)

    def locate(self, start: int, end: int) -> tuple[str | None, tuple[Box, ...]]:
        return None, ()

    def join(self, pieces: Sequence[tuple[str, str]], lead: str = "") -> str:
        """The text, from each token and the white space after it."""
        position = len(lead)
        for token, gap in pieces:
            self.tokens.append((position, position + len(token)))
            position += len(token) + len(gap)
        return lead + "".join(token + gap for token, gap in pieces)

    def check_tags(self, source: Source, column: int) -> None:
        for row in self.rows:
            if not iob.is_tag(row.cells[column]):
                raise source.fault(row.number, f"{row.cells[column][:40]!r} is not a tag such as O, B-PER or I-PER.")

    def runs(self, column: int, breaks: frozenset[int] = frozenset()) -> list[iob.Run]:
        return list(iob.decode([row.cells[column] for row in self.rows], breaks))

    def entity(self, document: Document, run: iob.Run, ref: str | None = None) -> Entity:
        return document.entity(
            self.tokens[run.start][0], self.tokens[run.end - 1][1], standard_label(run.label), ref=ref
        )
