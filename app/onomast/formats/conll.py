"""CoNLL: one token and its tag on each line, and an empty line after each sentence."""

from collections.abc import Iterator
from itertools import islice

from onomast.document import Document, Result
from onomast.files import Source
from onomast.formats import iob
from onomast.formats.base import Format, FormatOptions
from onomast.formats.table import Row, Table, numbered_lines


def detect(source: Source) -> bool:
    rows = [cells for _, line in islice(numbered_lines(source.text), 300) if (cells := line.split())]
    tags = [cells[-1] for cells in rows if len(cells) > 1]
    outside = tags.count(iob.OUTSIDE)
    return outside >= 5 and outside + sum(bool(iob.PREFIXED.fullmatch(tag)) for tag in tags) >= 0.8 * len(rows)


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    table = Table(1)
    breaks: set[int] = set()
    for number, line in numbered_lines(source.text):
        cells = line.split()
        if not cells or cells[0] == "-DOCSTART-":
            breaks.add(len(table.rows))
        elif len(cells) < 2:
            raise source.fault(number, "a token needs a tag.")
        else:
            table.rows.append(Row(number, cells))
    breaks.add(len(table.rows))
    table.check_tags(source, -1)
    text = table.join([(row.cells[0], "\n" if index in breaks else " ") for index, row in enumerate(table.rows, 1)])
    document = Document(source.name, text, origin=table)
    yield Result(document, tuple(table.entity(document, run) for run in table.runs(-1, frozenset(breaks))))


FORMAT = Format("conll", ".conll", "text/plain", detect, read)
