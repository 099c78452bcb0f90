"""CoNLL: one token and its tag on each line, and an empty line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.files import Source
from onomast.formats import iob, tokens
from onomast.formats.base import Format, FormatOptions
from onomast.formats.table import Row, Table, encode_lines, numbered_lines, spellings, tags_in, unquoted_lines
from onomast.labels import USUAL_LABELS, standard_label
from onomast.text.chunks import Range

_DOCUMENT_START = "-DOCSTART-"
_SUFFIXES = (".conll", ".bio", ".iob", ".iob2")
_CONLL_LABELS = {*USUAL_LABELS, "MISC"}
_BARE_LABEL = re.compile(r"[^\W\d_][\w.]+")
_COLUMN_TITLES = re.compile(r"\s*(\w+\s+)?(tokens?|words?)\s.*\b(tags?|labels?|ner|ner_tags?)\s*", re.IGNORECASE)
_ANY_TAG = re.compile(r'[ \t]"?(?:O"?(?!\S)|[BIESLU][-_]\w)', re.IGNORECASE)
_TAG_IN_CSV = re.compile(r'[,;]"?(O|[BI]-\w+)"?$')
_SAMPLE_LINES = 2000
_SAMPLE_CHARACTERS = 200_000


@dataclass(frozen=True)
class _Layout:
    """The number of columns, and which of them hold the token and its tag."""

    width: int
    token: int
    tag: int


@dataclass(kw_only=True)
class _ConllTable(Table):
    layout: _Layout


def detect(source: Source) -> bool:
    if _is_saved_as_csv(source):
        raise InputError(f"{source.name} has tokens and tags parted by commas or semicolons. Save it with tabs.")
    if not _ANY_TAG.search(source.text, 0, _SAMPLE_CHARACTERS):  # spares each plain page the slower tests
        return False
    sample = _sample(source)
    layout = _layout(sample)
    tags = Counter(cells[layout.tag] for cells in sample if len(cells) == layout.width)
    prefixed = {tag: match[2] for tag in tags if (match := iob.PREFIXED.fullmatch(tag))}
    outside = tags[iob.OUTSIDE] + tags["o"]
    if source.name.lower().endswith(_SUFFIXES) and (outside or prefixed):
        return True
    # Lists and tables may well end their lines in "O" or "S-Bahn", so there must be a second sign.
    usual = {tag for tag in tags if standard_label(prefixed.get(tag, tag)) in _CONLL_LABELS}
    tagged = outside + sum(tags[tag] for tag in {*prefixed, *usual})
    if usual & prefixed.keys() or (outside and any(tag.startswith(("B-", "I-")) for tag in prefixed)):
        return tagged > len(sample) / 2
    return outside >= (2 if usual else 10) and tagged >= 0.95 * len(sample)


def read(source: Source, options: FormatOptions) -> Iterator[Result]:
    tables = _tables(source, _layout(_sample(source)))
    # Labels without a prefix are IO tags in a file that has no other kind, and slips in any other.
    prefixed = any(iob.PREFIXED.fullmatch(row.cells[table.layout.tag]) for table in tables for row in table.rows)
    is_tag = iob.is_tag if prefixed else _is_bare_tag
    breaks = [_sentence_ends(table) for table in tables]
    runs = [
        list(iob.decode(tags_in(source, table.rows, table.layout.tag, is_tag), ends))
        for table, ends in zip(tables, breaks, strict=True)
    ]
    spelled = spellings(chain.from_iterable(runs))
    for number, (table, ends, found) in enumerate(zip(tables, breaks, runs, strict=True), 1):
        words = (row.cells[table.layout.token] for row in table.rows)
        text = table.join([(word, "\n" if count in ends else " ") for count, word in enumerate(words, 1)])
        document = Document(source.name if len(tables) == 1 else f"{source.name}#{number}", text, origin=table)
        table.names, table.spellings = tuple(table.entity(document, run) for run in found), spelled
        yield Result(document, table.names)


def write(results: Iterable[Result], options: FormatOptions) -> Iterator[bytes]:
    remaining = iter(results)
    first_two = list(islice(remaining, 2))
    for index, result in enumerate(chain(first_two, remaining)):
        tokens.report_unprocessed(result, "CoNLL")
        origin = result.document.origin
        if isinstance(origin, _ConllTable):
            lines = _own_lines(result, origin)
            if index and not any(line.startswith(_DOCUMENT_START) for line in lines):
                lines = [" ".join([_DOCUMENT_START, *[iob.OUTSIDE] * (origin.layout.width - 1)]), "", *lines]
        else:
            lines = [f"{_DOCUMENT_START} {iob.OUTSIDE}", ""] * (len(first_two) > 1) + _new_lines(result)
        yield encode_lines(lines)


def _is_saved_as_csv(source: Source) -> bool:
    lines = [line for _, line in numbered_lines(source.text[:2000]) if line.strip(",; ")]
    tags = [found[1] for line in lines if (found := _TAG_IN_CSV.search(line))]
    return len(tags) > len(lines) / 2 and iob.OUTSIDE in tags and any(tag != iob.OUTSIDE for tag in tags)


def _row(number: int, line: str) -> Row:
    """Cells are parted by tabs where a line has any, since a token may then hold a space."""
    separator = "\t" if "\t" in line.strip(" \t") else " "
    return Row(number, [cell for part in line.split(separator) if (cell := part.strip(" \t"))], separator)


def _sample(source: Source) -> list[list[str]]:
    lines = unquoted_lines(source.text[:_SAMPLE_CHARACTERS])[:_SAMPLE_LINES]
    return [_row(*line).cells for line in lines if line[1].strip() and not line[1].startswith(("#", _DOCUMENT_START))]


def _layout(sample: list[list[str]]) -> _Layout:
    widths = Counter(len(cells) for cells in sample if any(map(iob.is_tag, cells[1:])))
    width = max(widths, key=widths.__getitem__, default=2)
    rows = [cells for cells in sample if len(cells) == width]
    numbered = width > 2 and sum(cells[0].isdigit() for cells in rows) > 0.9 * len(rows)
    tag_columns = [
        column
        for column in range(1 + numbered, width)
        if sum(cells[column] != "_" and iob.is_tag(cells[column]) for cells in rows) > len(rows) / 2
    ] or [width - 1]
    # GermEval's numbered rows and HIPE's ten columns have the outer names first. CoNLL-2003 has chunk tags first.
    return _Layout(width, int(numbered), tag_columns[0 if numbered or width == 10 else -1])


def _tables(source: Source, layout: _Layout) -> list[_ConllTable]:
    tables = [_ConllTable(layout=layout)]
    begun = False
    for number, line in unquoted_lines(source.text):
        row = _row(number, line)
        fits = len(row.cells) == layout.width
        if line.startswith(_DOCUMENT_START):
            if begun:
                tables.append(_ConllTable(layout=layout))
            tables[-1].lines.append(line)
            begun = True
        elif (
            not line.strip()
            or (line.startswith("#") and not (fits and iob.is_tag(row.cells[layout.tag])))
            or (not begun and _COLUMN_TITLES.fullmatch(line[:200]))
        ):
            tables[-1].lines.append(line)
        elif fits:
            tables[-1].lines.append(row)
            begun = True
        else:
            raise source.fault(
                number, f"expected {layout.width} columns with a token and its tag, found {len(row.cells)}."
            )
    return tables


def _is_bare_tag(tag: str) -> bool:
    return iob.is_outside(tag) or bool(_BARE_LABEL.fullmatch(tag))


def _sentence_ends(table: Table) -> set[int]:
    """How many tokens come before each empty line, and before the end."""
    ends, count = set(), 0
    for line in table.lines:
        if isinstance(line, Row):
            count += 1
        elif not line.strip():
            ends.add(count)
    return ends | {count}


def _tags(result: Result, ranges: list[Range], spelled: Mapping[str, str]) -> tuple[list[tokens.Placed], list[str]]:
    [names] = tokens.stack(result, tokens.place(result, ranges), 1)
    runs = (iob.Run(name.start, name.end, spelled.get(name.entity.label, name.entity.label)) for name in names)
    return names, iob.encode(runs, len(ranges))


def _own_lines(result: Result, table: _ConllTable) -> list[str]:
    rows, column = table.rows, table.layout.tag
    if table.still_tags(result):
        tags = [row.cells[column] for row in rows]
    else:
        names, tags = _tags(result, table.tokens, table.spellings)
        # Scorers take sentences one by one, and so read a name that crosses an empty line as two.
        ends = _sentence_ends(table)
        crossing = [name for name in names if not ends.isdisjoint(range(name.start + 1, name.end))]
        tokens.report(result, "split at a sentence end of the source file", crossing)
        tags = [re.sub("^I-", "B-", tag) if index in ends else tag for index, tag in enumerate(tags)]
    return table.with_rows(
        row.separator.join([*row.cells[:column], tag, *row.cells[column + 1 :]])
        for row, tag in zip(rows, tags, strict=True)
    )


def _new_lines(result: Result) -> list[str]:
    ranges = tokens.tokenise(result)
    names, tags = _tags(result, ranges, {})
    rows = [f"{result.text[start:end]} {tag}" for (start, end), tag in zip(ranges, tags, strict=True)]
    return [line for start, end in tokens.sentences(result.text, ranges, names) for line in (*rows[start:end], "")]


FORMAT = Format("conll", ".conll", "text/plain", detect, read, write)
