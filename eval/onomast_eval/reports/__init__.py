"""Reports in five formats."""

import shutil
from pathlib import Path

from onomast.errors import InputError
from onomast.files import json_line
from onomast.formats.csv import write_table
from onomast_eval.reports import html, text
from onomast_eval.reports.model import Report

SUFFIXES = {"table": ".txt", "json": ".json", "csv": ".csv", "markdown": ".md", "html": ".html"}
_FILE_WIDTH = 200
_LEAST_WIDTH = 80


def format_named(name: str) -> str:
    """The format with this name or file suffix."""
    for format, suffix in SUFFIXES.items():
        if name.lower() in (format, suffix[1:]):
            return format
    raise InputError(f"There is no report format '{name}'. Choose one of: {', '.join(SUFFIXES)}.")


def format_of(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES.values():
        raise InputError(f"Name the format of {path} with --to, or end it in one of: {', '.join(SUFFIXES.values())}.")
    return format_named(path.suffix[1:])


def render(report: Report, format: str, on_terminal: bool = False) -> bytes:
    match format_named(format):
        case "csv":
            records = report.records()
            return b"".join(write_table(list(records[0]), (list(record.values()) for record in records)))
        case "json":
            return json_line({**report.data(), "notes": list(report.notes)}, indent=2)
        case "markdown":
            rendered = text.markdown(report)
        case "html":
            rendered = html.render(report)
        case _:
            width = max(shutil.get_terminal_size().columns, _LEAST_WIDTH) if on_terminal else _FILE_WIDTH
            rendered = text.terminal(report, width, styled=on_terminal)
    return rendered.encode(errors="replace")
