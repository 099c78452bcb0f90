"""Messages and progress, on standard error."""

import logging
import sys
from functools import cache
from typing import TYPE_CHECKING

from onomast.wording import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, style: str | None = None) -> None:
    _console().print(printable(text), style=style)


def progress() -> "Progress":
    """A bar that shows only on a terminal, and vanishes when it is done."""
    from rich.progress import Progress

    return Progress(console=_console(), transient=True, disable=not sys.stderr.isatty(), redirect_stdout=False)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), style="yellow")


def show_warnings() -> None:
    for package in ("onomast", "onomast_eval"):
        logging.getLogger(package).handlers = [_Warnings(logging.WARNING)]
