"""Messages and progress, on standard error."""

import logging
import re
import sys
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def printable(text: str) -> str:
    """A source's control characters must not drive the terminal."""
    return _CONTROL.sub("�", re.sub(r"\r\n?|\f", "\n", text))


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
