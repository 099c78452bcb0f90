"""Tables as spreadsheets save them: CSV with any usual separator, or xlsx, with titles above the header."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from onomast.errors import InputError, TooLargeError, require_extra
from onomast.files import BOM, MAX_FILE_BYTES, Source

Row = tuple[int, list[str]]  # line number, cells
# A fault is handed on, not raised: it counts only below the header, and only if the separator is the right one.
_Reading = Iterator[Row | InputError]

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384  # those of a worksheet
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50
_DECLARED_DELIMITER = re.compile(r'"?sep=([,;\t|])', re.IGNORECASE)
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    """Each row is as wide as the header, and its cells are not yet stripped. A workbook has no `delimiter`."""

    header: list[str]
    rows: Iterator[Row]
    delimiter: str | None


def read_sheet(source: Source, is_header: Callable[[list[str]], int], worksheet: str | None = None) -> Sheet:
    """The table under the early row that `is_header` rates highest; among equals, under the first of the widest."""
    if source.data.startswith(_OLD_EXCEL):
        raise InputError(f"{source.name} is an old or encrypted Excel file. Save it as .xlsx or CSV.")
    is_workbook = source.data.startswith(_ZIP)
    readings = _worksheets(source, worksheet) if is_workbook else _separators(source)
    candidates = []
    for key, rows in readings.items():
        top = list(islice(rows, _HEADER_WITHIN))
        for index, row in enumerate(top):
            if not isinstance(row, InputError):
                header = [unicodedata.normalize("NFC", " ".join(cell.split())) for cell in row[1]]
                rank = (is_header(header), sum(map(bool, header)), -row[0])
                candidates.append((rank, key, header, chain(top[index + 1 :], rows)))
    if not candidates:
        raise InputError(f"{source.name} holds no table.")
    (rating, *_), key, header, body = max(candidates, key=lambda candidate: candidate[0])
    rivals = sorted({name for rank, name, _, _ in candidates if rank[0] == rating})
    if is_workbook and rating and len(rivals) > 1:
        raise InputError(f"{source.name} has such a table in the sheets {', '.join(rivals)}. Name or keep just one.")
    if len(header) > MAX_COLUMNS:
        raise TooLargeError(f"{source.name} has more than {MAX_COLUMNS:,} columns. Keep those that you need.")
    return Sheet(header, _as_wide_as(len(header), body, source), None if is_workbook else key)


def _as_wide_as(width: int, rows: _Reading, source: Source) -> Iterator[Row]:
    for row in rows:
        if isinstance(row, InputError):
            raise row
        line, cells = row
        if len(cells) == width:
            yield row
        elif "".join(cells[width:]).strip():
            raise source.fault(
                line,
                f"the row has {len(cells)} cells and the header {width}. "
                "Name every column, and put quotation marks around cells that hold the separator.",
            )
        else:
            yield line, cells[:width] + [""] * (width - len(cells))


def _separators(source: Source) -> dict[str, _Reading]:
    declared = _DECLARED_DELIMITER.match(source.text.lstrip(BOM))
    present = [mark for mark in _DELIMITERS if source.text.find(mark, 0, 100_000) >= 0]
    return {delimiter: _records(source, delimiter) for delimiter in ([declared[1]] if declared else present or [","])}


def _records(source: Source, delimiter: str) -> _Reading:
    csv.field_size_limit(MAX_FILE_BYTES)
    lines = (line.lstrip(BOM) for line in io.StringIO(source.text, newline=None))
    # Strict, because a stray quotation mark would otherwise swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    while True:
        try:
            for cells in reader:
                if "".join(cells).strip():
                    yield line, cells
                line = reader.line_num + 1
            return
        except csv.Error:
            yield source.fault(line, 'a quoted cell is not closed where it should be. Write "" for a " inside it.')
            line = reader.line_num + 1


def _worksheets(source: Source, wanted: str | None) -> dict[str, _Reading]:
    require_extra("eval", "openpyxl")
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= MAX_FILE_BYTES:
            with warnings.catch_warnings(action="ignore"):
                sheets = load_workbook(io.BytesIO(source.data), read_only=True, data_only=True).worksheets
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise _unreadable(source) from error
    if unpacked > MAX_FILE_BYTES:
        raise TooLargeError(f"{source.name} unpacks to more than {MAX_FILE_BYTES // 10**6} MB. Save it as CSV.")
    if wanted is None:
        return {sheet.title: _cells(source, sheet) for sheet in sheets if sheet.sheet_state == "visible"}
    for sheet in sheets:
        if sheet.title.casefold() == wanted.casefold():
            return {sheet.title: _cells(source, sheet)}
    raise InputError(f"{source.name} has no sheet '{wanted}', only: {', '.join(sheet.title for sheet in sheets)}.")


def _cells(source: Source, sheet: Any) -> _Reading:
    sheet.reset_dimensions()  # some programs state too small a range
    try:
        for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if line > MAX_ROWS:  # openpyxl counts up to whatever number a row claims
                raise OverflowError
            cells = list(map(_as_shown, values))
            if "".join(cells).strip():
                yield line, cells
    except Exception as error:
        raise _unreadable(source) from error


def _as_shown(value: object) -> str:
    """Some programs store 12 as 12.0, which a spreadsheet does not show."""
    return "" if value is None else str(value).removesuffix(".0" if isinstance(value, float) else "")


def _unreadable(source: Source) -> InputError:
    return InputError(f"{source.name} is not a readable .xlsx workbook. Save it as .xlsx or CSV.")
