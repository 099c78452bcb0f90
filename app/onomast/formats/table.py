"""Files with one token on each line. The lines are kept, so that a file can be given back with new tags."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from onomast.document import Document, Entity
from onomast.files import BOM, Source
from onomast.formats import iob
from onomast.formats.base import AnnotatedOrigin
from onomast.labels import standard_label
from onomast.text.chunks import Range

# A byte-order mark counts only as a token of its own. Scripts on Windows often write \r\r\n.
_LINE = re.compile(rf"(?!\Z)(?:{BOM}++(?![ \t]))?([^\r\n]*)(?:\r{{0,2}}\n|\r)?")
_QUOTED = re.compile(r'"((?:[^"\t]|"")+)"')


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines without their ends. `str.splitlines` would also break at characters that OCR leaves in tokens."""
    return enumerate((match[1] for match in _LINE.finditer(text)), 1)


def unquoted_lines(text: str) -> list[tuple[int, str]]:
    """These files have no quoting, but a spreadsheet adds it on saving: a lone quotation mark then becomes four."""
    lines = list(numbered_lines(text))
    cells = [cell for _, line in lines if '"' in line for cell in line.split("\t") if '"' in cell]
    if not all(map(_QUOTED.fullmatch, cells)) or not any('""' in cell or cell in ('"TOKEN"', '"O"') for cell in cells):
        return lines
    return [(number, _QUOTED.sub(lambda found: found[1].replace('""', '"'), line)) for number, line in lines]


@dataclass(frozen=True, slots=True)
class Row:
    """The line of one token: its number in the file, and its cells."""

    number: int
    cells: list[str]
    separator: str = "\t"


@dataclass(kw_only=True)
class Table(AnnotatedOrigin):
    """One document of a file: its lines, the range of each token in the text, and the names that it marks."""

    lines: list[Row | str] = field(default_factory=list)
    tokens: list[Range] = field(default_factory=list)
    spellings: Mapping[str, str] = field(default_factory=dict)

    @property
    def rows(self) -> list[Row]:
        return [line for line in self.lines if isinstance(line, Row)]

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
