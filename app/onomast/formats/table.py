"""Files with one token on each line. The lines are kept, so that a file can be given back with new tags."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from onomast.document import Box, Document, Entity, Result
from onomast.files import Source
from onomast.formats import iob
from onomast.labels import standard_label
from onomast.text.chunks import Range

_LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r{0,2}\n|\r)?")  # scripts on Windows often write \r\r\n


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines without their ends. `str.splitlines` would also break at characters that OCR leaves in tokens."""
    return enumerate((match[1] for match in _LINE.finditer(text)), 1)


@dataclass(frozen=True, slots=True)
class Row:
    """The line of one token: its number in the file, and its cells."""

    number: int
    cells: list[str]
    separator: str = "\t"


@dataclass(kw_only=True)
class Table:
    """One document of a file: its lines, the range of each token in the text, and the names that it marks."""

    lines: list[Row | str] = field(default_factory=list)
    tokens: list[Range] = field(default_factory=list)
    names: tuple[Entity, ...] = ()
    spellings: Mapping[str, str] = field(default_factory=dict)

    @property
    def rows(self) -> list[Row]:
        return [line for line in self.lines if isinstance(line, Row)]

    def locate(self, start: int, end: int) -> tuple[str | None, tuple[Box, ...]]:
        return None, ()

    def join(self, pieces: Sequence[tuple[str, str]], lead: str = "") -> str:
        """The text, from each token and the white space after it. Notes where the tokens fall."""
        position = len(lead)
        for token, gap in pieces:
            self.tokens.append((position, position + len(token)))
            position += len(token) + len(gap)
        return lead + "".join(token + gap for token, gap in pieces)

    def entity(self, document: Document, run: iob.Run, ref: str | None = None) -> Entity:
        start, end = self.tokens[run.start][0], self.tokens[run.end - 1][1]
        return document.entity(start, end, standard_label(run.label), ref=ref)

    def still_tags(self, result: Result) -> bool:
        """Whether the result is the file's own annotation. A model's that happens to agree with it is not."""
        return not result.run and result.entities == self.names

    def with_rows(self, rows: Iterable[str]) -> list[str]:
        """The lines, with those of the tokens replaced."""
        remaining = iter(rows)
        return [next(remaining) if isinstance(line, Row) else line for line in self.lines]


def tags_in(source: Source, rows: Iterable[Row], column: int, is_tag: Callable[[str], bool] = iob.is_tag) -> list[str]:
    tags = []
    for row in rows:
        tag = row.cells[column].strip()
        if not is_tag(tag):
            raise source.fault(row.number, f"{tag[:40]!r} is not a tag such as O, B-PER or I-PER.")
        tags.append(tag)
    return tags


def spellings(runs: Iterable[iob.Run]) -> dict[str, str]:
    """How a file writes each standard label. A subtype such as `pers.ind` says more than the label and is left out."""
    return {standard_label(run.label): run.label for run in runs if "." not in run.label}


def encode_lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="replace")  # a file's name need not be Unicode
