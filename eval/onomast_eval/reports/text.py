"""Reports as plain text and as Markdown."""

import io
import re
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from onomast_eval.reports.model import Report, Table
from onomast_eval.reports.wording import summary

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_PROSE_WIDTH = 100


def terminal(report: Report, width: int, styled: bool) -> str:
    screen = io.StringIO()
    console = Console(file=screen, width=width, force_terminal=styled, highlight=False)

    def paragraph(text: str, style: str = "") -> None:
        console.print(Text(_one_line(text), style), width=_PROSE_WIDTH)

    paragraph(report.title, "bold")
    paragraph(summary(report.comparison))
    for table in report.tables():
        console.print()
        paragraph(table.title, "bold")
        console.print(_rich(table))
        if table.note:
            paragraph(table.note, "dim")
    for note in report.notes:
        console.print()
        paragraph(note, "yellow")
    return re.sub(r" +\n", "\n", screen.getvalue())


def markdown(report: Report) -> str:
    def blocks() -> Iterator[str]:
        yield f"# {_escaped(report.title)}"
        yield _escaped(summary(report.comparison))
        yield from (f"> {_escaped(note)}" for note in report.notes)
        for table in report.tables():
            yield f"## {_escaped(table.title)}"
            rule = "|" + "---|" * table.text_columns + "--:|" * (len(table.header) - table.text_columns)
            yield "\n".join([_line(table.header), rule, *(_line(row.cells) for row in table.sparse_rows())])
            if table.note:
                yield _escaped(table.note)

    return "\n\n".join(blocks()) + "\n"


def _rich(table: Table) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="")
    for index, heading in enumerate(table.header):
        if index < table.text_columns:
            drawn.add_column(Text(_one_line(heading)), overflow="fold")
        else:
            drawn.add_column(Text(heading), justify="right", no_wrap=True)
    for row in table.sparse_rows():
        drawn.add_row(*(Text(_one_line(cell)) for cell in row.cells))
    return drawn


def _line(cells: Sequence[str]) -> str:
    return "| " + " | ".join(_escaped(cell).strip() for cell in cells) + " |"


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _one_line(text))


def _one_line(text: str) -> str:
    """Ids, labels and metadata come from files, and must not drive the terminal or break a row."""
    return _CONTROL.sub(" ", text)
