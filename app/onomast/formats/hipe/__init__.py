"""HIPE-2020 and HIPE-2022 TSV. The names are those of NE-COARSE-LIT, the column that the shared task ranks by."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from urllib.parse import quote

from onomast.document import Document, Result, Unprocessed, in_text_order
from onomast.files import Source
from onomast.formats import iob, tokens
from onomast.formats.base import Format, FormatOptions
from onomast.formats.hipe import spacing
from onomast.formats.table import Row, Table, encode_lines, numbered_lines, spellings, tags_in, unquoted_lines
from onomast.text.chunks import Range

_OUTER, _NESTED, _LINK = "NE-COARSE-LIT", "NE-NESTED", "NEL-LIT"
_COLUMNS = (
    "TOKEN", _OUTER, "NE-COARSE-METO", "NE-FINE-LIT", "NE-FINE-METO", "NE-FINE-COMP",
    _NESTED, _LINK, "NEL-METO", "MISC",
)  # fmt: skip
_HEADER = re.compile(r"""[\w\t,;"-]*(?:TOKEN"? ?[\t,; ] ?"?NE-|NE-COARSE-LIT"?\t)""", re.IGNORECASE)
_COMMENT = re.compile(r"#\s*(?:[\w-]+:)?(\w+)\s*=(.*)")
_META = ("date", "language", "dataset", "publication_title")
_LAYOUT_FLAGS = ("nospaceafter", "endof", "spacesafter=")
_DATASETS_IN_CAPITALS = ("newseye", "sonar", "topres19th", "letemps")
_WIKIDATA = re.compile(r"https?://(?:www\.)?wikidata\.org/(?:entity|wiki)/")
_UNPROCESSED = "Unprocessed"
_READ_NESTED = "# onomast:nested_names = yes"


@dataclass(kw_only=True)
class _HipeTable(Table):
    columns: list[str]

    def column(self, name: str) -> list[str]:
        """The cells of a column, which are empty if the file lacks it."""
        index = self.columns.index(name) if name in self.columns else None
        return ["" if index is None else row.cells[index].strip() for row in self.rows]

    def runs(self, source: Source, name: str) -> list[iob.Run]:
        return list(iob.decode(tags_in(source, self.rows, self.columns.index(name))))


def detect(source: Source) -> bool:
    head = source.text[:2000]
    return head.startswith("# hipe2022:") or any(_HEADER.match(line.strip()) for _, line in numbered_lines(head))


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    tables = _tables(source)
    for table in tables:
        _check_rows(source, table)
    runs = [table.runs(source, _OUTER) for table in tables]
    spelled = spellings(chain.from_iterable(runs))
    seen: Counter[str] = Counter()
    for table, outer in zip(tables, runs, strict=True):
        comments = _comments(table)
        name = comments.get("document_id", source.name)
        seen[name] += 1
        flags = [cell.split("|") for cell in table.column("MISC")]
        column = table.columns.index("TOKEN")
        words = [row.cells[column] for row in table.rows]
        gaps = map(spacing.gap_of, flags)
        text = table.join(list(zip(words, gaps, strict=True)), spacing.unquoted(comments.get("spaces_before", "")))
        meta = {key: comments[key] for key in _META if key in comments}
        document = Document(name if seen[name] == 1 else f"{name}#{seen[name]}", text, meta, table)

        links = table.column(_LINK)
        refs = [None if links[run.start] in {"", "_", "-", "NIL"} else links[run.start] for run in outer]
        names = [table.entity(document, run, ref) for run, ref in zip(outer, refs, strict=True)]
        if _READ_NESTED in table.lines and _NESTED in table.columns:
            names += (table.entity(document, run) for run in table.runs(source, _NESTED))
        table.names, table.spellings = in_text_order(names), spelled
        yield Result(document, table.names, tuple(_unprocessed(table.tokens, flags)))


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    yield encode_lines(["\t".join(_COLUMNS)])
    for result in results:
        origin = result.document.origin
        yield encode_lines(_own_lines(result, origin) if isinstance(origin, _HipeTable) else _new_lines(result))


def _tables(source: Source) -> list[_HipeTable]:
    lines = iter(unquoted_lines(source.text))
    number, header = next((line for line in lines if _HEADER.match(line[1].strip())), (1, ""))
    columns = [cell.strip().upper() for cell in header.rstrip().split("\t")]
    if not {"TOKEN", _OUTER} <= set(columns):
        raise source.fault(number, f"a HIPE file starts with a header that has TOKEN and {_OUTER}, parted by tabs.")
    tables = [_HipeTable(columns=columns)]
    begun = False
    for number, line in lines:
        if not line.strip():
            tables[-1].lines.append("")
        elif line.startswith("# ") or (line.startswith("#") and "\t" not in line.rstrip()):
            if (match := _COMMENT.match(line)) and match[1] == "document_id":
                if begun:
                    tables.append(_HipeTable(columns=columns, lines=_take_last_comments(tables[-1])))
                begun = True
            tables[-1].lines.append(line.rstrip("\t"))
        elif line != header:  # files joined with `cat` repeat it
            tables[-1].lines.append(Row(number, line.split("\t")))
            begun = True
    return tables if begun else []


def _take_last_comments(table: Table) -> list[Row | str]:
    """Some corpora give a document's date and language before its id."""
    taken: list[Row | str] = []
    while table.lines and isinstance(last := table.lines[-1], str) and last and "document_id" not in last:
        taken.append(table.lines.pop())
    return taken[::-1]


def _check_rows(source: Source, table: _HipeTable) -> None:
    rows, width = table.rows, len(table.columns)
    # Where MISC is left empty instead of "_", an editor that trims lines takes the last tab away.
    least = width if any(row.cells[width - 1 :] == ["_"] for row in rows) or "MISC" not in table.columns else width - 1
    for row in rows:
        if len(row.cells) < least or "".join(row.cells[width:]).strip():
            raise source.fault(row.number, f"expected {width} columns parted by tabs, found {len(row.cells)}.")
        row.cells[:] = [*row.cells, ""][:width]
        if not row.cells[table.columns.index("TOKEN")]:
            raise source.fault(row.number, "the token is empty.")


def _comments(table: Table) -> dict[str, str]:
    matches = (_COMMENT.match(line) for line in reversed(table.lines) if isinstance(line, str))
    return {match[1]: value for match in matches if match and (value := match[2].strip()) not in {"", "NA"}}


def _unprocessed(ranges: Sequence[Range], flags: Sequence[Sequence[str]]) -> Iterator[Unprocessed]:
    for missed, group in groupby(range(len(ranges)), key=lambda index: _UNPROCESSED in flags[index]):
        if missed:
            indices = list(group)
            yield Unprocessed(ranges[indices[0]][0], ranges[indices[-1]][1], "marked as unprocessed in the HIPE file")


def _own_lines(result: Result, table: _HipeTable) -> list[str]:
    if table.still_tags(result):
        cells = (dict(zip(table.columns, row.cells, strict=True)) for row in table.rows)
        return table.with_rows("\t".join(row.get(column, "_") for column in _COLUMNS) for row in cells)
    # The other columns and flags describe the old names: kept, they would pass gold off as a model's work.
    flags = [
        [flag for flag in cell.split("|") if flag.lower().startswith(_LAYOUT_FLAGS)] for cell in table.column("MISC")
    ]
    outer, nested = tokens.stack(result, tokens.place(result, table.tokens), 2)
    lines = table.with_rows(_rows(result, table.tokens, flags, outer, nested))
    if nested and _READ_NESTED not in lines:
        lines.insert(table.lines.index(table.rows[0]), _READ_NESTED)
    return lines


def _new_lines(result: Result) -> list[str]:
    ranges = tokens.tokenise(result)
    flags = [spacing.flags_for(gap) for gap in tokens.gaps(result.text, ranges)]
    outer, nested = tokens.stack(result, tokens.place(result, ranges), 2)
    for _, end in tokens.sentences(result.text, ranges, outer + nested):
        flags[end - 1].append("EndOfSentence")
    return [*_new_comments(result), *[_READ_NESTED] * bool(nested), *_rows(result, ranges, flags, outer, nested), ""]


def _new_comments(result: Result) -> Iterator[str]:
    meta = result.document.meta
    for key, value in {"document_id": result.id, **{key: meta[key] for key in _META if meta.get(key)}}.items():
        # The official scorer stops at a date of its own namespace that lacks month or day.
        foreign = key == "date" and not re.fullmatch(r"\d{4}-\d\d-\d\d", str(value))
        yield f"# {'onomast' if foreign else 'hipe2022'}:{key} = {_one_line(str(value))}"
    if lead := result.text.removesuffix(result.text.lstrip()):
        yield f"# onomast:spaces_before = {quote(lead)}"


def _rows(
    result: Result,
    ranges: Sequence[Range],
    flags: list[list[str]],
    outer: Sequence[tokens.Placed],
    nested: Sequence[tokens.Placed],
) -> Iterator[str]:
    outer_tags, nested_tags = (
        iob.encode((iob.Run(name.start, name.end, _spell(result, name.entity.label)) for name in names), len(ranges))
        for names in (outer, nested)
    )
    links = ["_"] * len(ranges)
    for name in outer:
        links[name.start : name.end] = [_WIKIDATA.sub("", _one_line(name.entity.ref or "_"))] * (name.end - name.start)
        for index in {name.start, name.end - 1}:
            start, end = ranges[index]
            if name.entity.start > start or name.entity.end < end:
                flags[index].append(f"Partial-{max(name.entity.start - start, 0)}:{min(name.entity.end, end) - start}")
    for index in tokens.touched(ranges, result.unprocessed):
        flags[index].append(_UNPROCESSED)
    for (start, end), tag, inner, link, flagged in zip(ranges, outer_tags, nested_tags, links, flags, strict=True):
        yield "\t".join([result.text[start:end], tag, *[iob.OUTSIDE] * 4, inner, link, "_", "|".join(flagged) or "_"])


def _spell(result: Result, label: str) -> str:
    """The official scorer ignores a label that the gold lacks, and the corpora differ: `pers` here, `PER` there."""
    origin = result.document.origin
    spelled = origin.spellings if isinstance(origin, _HipeTable) else {}
    if label in spelled or result.document.meta.get("dataset") in _DATASETS_IN_CAPITALS:
        return spelled.get(label, label)
    return "pers" if label == "PER" else label.lower()


def _one_line(value: str) -> str:
    return re.sub(r"[\t\r\n]", " ", value)


FORMAT = Format("hipe", ".tsv", "text/tab-separated-values", detect, read, write)
