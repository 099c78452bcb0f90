"""A table whose cells stay text until a formula asks for numbers or categories."""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from onomast.errors import InputError
from onomast.files import Source
from onomast.sheets import read_sheet
from onomast_eval.inference import cells
from onomast_eval.inference.cells import DecimalMark, Flags, Floats, Indexes

_IDLE_ENDING = re.compile(r"(?<=\d)[.,]0$|(?<=\w)\.$")
_SUM_ROW = re.compile(r"((grand )?totals?|sum|summe|gesamt|gesamtergebnis|insgesamt):?", re.IGNORECASE)


class Categories(NamedTuple):
    """Each row's index into `levels`, or -1 for a gap."""

    codes: Indexes
    levels: list[str]


class Column:
    """Each distinct cell is held, and read, once."""

    def __init__(self, values: Sequence[str]) -> None:
        self.codes, distinct = pd.factorize(np.array(values, dtype=object))
        self.distinct: list[str] = list(map(str.strip, distinct))

    @cached_property
    def spellings(self) -> list[str]:
        return cells.number_spellings(self.distinct)

    @cached_property
    def marks(self) -> list[DecimalMark]:
        return cells.possible_marks(self.spellings)

    def readable(self) -> list[Flags]:
        """For each decimal mark, the rows that hold a number or a gap."""
        return [cells.readable(self.spellings, mark)[self.codes] for mark in cells.MARKS]

    def cell(self, row: int) -> str:
        return self.distinct[int(self.codes[row])][:60]


@dataclass(frozen=True)
class Table:
    """`place` names a row in a message. 1.234 is read by the stated mark, the other cells' or the likely one."""

    name: str
    columns: Mapping[str, Column]
    place: Callable[[int], str]
    likely_mark: DecimalMark | None = "."
    stated_mark: DecimalMark | None = None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes)

    def find(self, name: str) -> str:
        """The table's own spelling of a column name."""
        header = list(self.columns)
        return header[_position(name, header, self.name)]

    def refuse(self, rows: Flags, message: str) -> None:
        """Stops at the first of the rows, if there is any."""
        if count := int(rows.sum()):
            others = f" (and {count - 1:,} more)" if count > 1 else ""
            raise InputError(f"{self.name}, {self.place(int(rows.argmax()))}{others}: {message}")

    def is_numeric(self, name: str) -> bool:
        """Whether most filled cells are numbers, so that a typing error does not turn numbers into categories."""
        column = self.columns[self.find(name)]
        if column.marks:
            return True
        # Truth values do not count here: beside other words, f is a sex and no a language.
        has_digit = np.array([any(map(str.isdigit, cell)) for cell in column.distinct])[column.codes]
        filled = np.array([spelling != "nan" for spelling in column.spellings])[column.codes]
        return bool((np.any(column.readable(), axis=0) & has_digit)[filled].mean() > 0.5)

    def numbers(self, name: str) -> Floats:
        """NaN stands for a gap."""
        column = self.columns[self.find(name)]
        if not column.marks:
            unread = ~max(column.readable(), key=np.count_nonzero)
            cell = column.cell(int(unread.argmax()))
            self.refuse(unread, f"{cell!r} in the column '{name}' is not a number like the others.")
        values = cells.to_numbers(column.spellings, self._decimal_mark(name, column))[column.codes]
        self.refuse(np.isinf(values), f"the number in the column '{name}' is too large.")
        return values

    def categories(self, name: str) -> Categories:
        column = self.columns[self.find(name)]
        labels = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in column.distinct]
        return categorise(column.codes, labels)

    def _decimal_mark(self, name: str, column: Column) -> DecimalMark:
        if len(column.marks) == 1:
            return column.marks[0]
        doubtful = np.array(["." in spelling or "," in spelling for spelling in column.spellings])
        if not doubtful.any():
            return column.marks[0]
        if self.stated_mark:
            return self.stated_mark
        shown = {other.marks[0] for other in self.columns.values() if len(other.marks) == 1}
        mark = shown.pop() if len(shown) == 1 else self.likely_mark
        if mark is None:
            row = int(doubtful[column.codes].argmax())
            raise InputError(
                f"{self.name}, {self.place(row)}: {column.cell(row)!r} in the column '{name}' may hold decimals "
                "or thousands. Give the decimal mark with --decimal."
            )
        return mark


def categorise(codes: Indexes, labels: Sequence[str]) -> Categories:
    """Joins labels that are merely spelt differently under their commonest spelling, and orders them, 9 before 10."""
    counts = np.bincount(codes[codes >= 0], minlength=len(labels))
    keys = list(map(label_key, labels))
    spelling: dict[str, str] = {}
    for index in np.argsort(-counts, kind="stable").tolist():
        if counts[index] and labels[index].lower() not in cells.MISSING:
            spelling.setdefault(keys[index], labels[index])
    order = {key: position for position, key in enumerate(sorted(spelling, key=_natural))}
    recoded = np.array([*(order.get(key, -1) for key in keys), -1])
    return Categories(recoded[codes], [spelling[key] for key in order])


def label_key(label: str) -> str:
    """`Basel`, `BASEL` and `Basel.` are one label, as are 1750 and 1750.0."""
    return _IDLE_ENDING.sub("", unicodedata.normalize("NFKC", label).casefold())


def _natural(label: str) -> str:
    return re.sub(r"(?<![.,\d])\d+", lambda number: number[0].zfill(20), label)


def read_table(
    source: Source, names: Collection[str], sheet: str | None = None, decimal: DecimalMark | None = None
) -> Table:
    """The named columns of a CSV or xlsx file."""
    wanted = set(map(loose, names))
    found = read_sheet(source, lambda header: len(wanted.intersection(map(loose, header))), sheet)
    positions = sorted({_position(name, found.header, source.name) for name in names})
    pick = itemgetter(*positions, 0)
    lines: list[int] = []
    values: list[str] = []
    for line, row in found.rows:
        lines.append(line)
        values += pick(row)
    if not lines:
        raise InputError(f"{source.name} has a header but no rows.")
    if _SUM_ROW.fullmatch(next(filter(None, map(str.strip, row)))):
        raise source.fault(line, "the last row holds totals, not an observation. Delete it.")
    columns = {found.header[at]: Column(values[index :: len(positions) + 1]) for index, at in enumerate(positions)}
    likely: DecimalMark | None = "." if found.delimiter in (",", None) else None
    return Table(source.name, columns, lambda row: f"line {lines[row]}", likely, decimal)


def loose(name: str) -> str:
    """A column name without regard to letter case or to what parts its words."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name).casefold()).strip()


def _position(name: str, header: Sequence[str], table: str) -> int:
    matches = [index for index, title in enumerate(header) if title == name] or [
        index for index, title in enumerate(header) if loose(title) == loose(name)
    ]
    if len(matches) > 1:
        raise InputError(f"{table} has {len(matches)} columns called '{name}'. Rename all but one.")
    if not matches:
        shown = ", ".join(repr(title[:40]) for title in header[:40] if title)
        raise InputError(f"{table} has no column '{name}'. Its columns are: {shown}.")
    return matches[0]
