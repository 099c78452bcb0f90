"""HIPE-2020 and HIPE-2022 TSV."""

import re
from collections import Counter
from collections.abc import Iterator

from onomast.document import Document, Result, in_text_order
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats.base import Format, FormatOptions
from onomast.formats.table import Row, Table, numbered_lines

_HEADER = re.compile(r"\s*TOKEN\tNE-COARSE-LIT", re.IGNORECASE)
_COMMENT = re.compile(r"#\s*(?:[\w-]+:)?(\w+)\s*=(.*)")


def detect(source: Source) -> bool:
    return bool(_HEADER.match(source.text))


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    if not detect(source):
        raise InputError(f"{source.name}, line 1: a HIPE file starts with the columns TOKEN and NE-COARSE-LIT.")
    seen: Counter[str] = Counter()
    for table, meta, columns in _tables(source):
        name = meta.pop("document_id", source.name)
        seen[name] += 1
        table.check_tags(source, 1)
        misc = columns.index("MISC")
        text = table.join([(row.cells[0], _gap(row.cells[misc])) for row in table.rows])
        kept = {key: meta[key] for key in ("date", "language", "dataset") if key in meta}
        document = Document(name if seen[name] == 1 else f"{name}#{seen[name]}", text, kept, table)
        yield Result(document, in_text_order(table.entity(document, run) for run in table.runs(1)))


def _gap(misc: str) -> str:
    return "\n" if "EndOfLine" in misc else "" if "NoSpaceAfter" in misc else " "


def _tables(source: Source) -> Iterator[tuple[Table, dict[str, str], list[str]]]:
    columns: list[str] = []
    table = Table(1)
    meta: dict[str, str] = {}
    pending: dict[str, str] = {}
    for number, line in numbered_lines(source.text):
        cells = line.rstrip("\r\n").split("\t")
        if not line.strip():
            continue
        if not columns:
            columns = cells
        elif line.startswith("#") and "\t" not in line.rstrip():
            if match := _COMMENT.match(line):
                pending[match[1]] = match[2].strip()
        elif len(cells) != len(columns):
            raise source.fault(number, f"{len(cells)} columns where the header has {len(columns)}.")
        else:
            if "document_id" in pending:
                if table.rows:
                    yield table, meta, columns
                table, meta = Table(number), pending
            pending = {}
            table.rows.append(Row(number, cells))
    yield table, meta, columns


FORMAT = Format("hipe", ".tsv", "text/tab-separated-values", detect, read)
