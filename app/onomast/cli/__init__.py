"""The `onomast` command: one module for each subcommand, imported only when it is needed."""

import atexit
import errno
import gc
import importlib
import os
import sys

import typer

from onomast.cli.console import say, show_warnings
from onomast.errors import InputError, OnomastError

_COMMANDS = (
    "annotate", "init", "prompt", "align", "convert", "index", "serve", "cost", "batch", "store", "eval", "ablate",
    "train", "sample", "estimate", "coverage", "reproduce",
)  # fmt: skip
_BAD_PATH = errno.ENAMETOOLONG, errno.ELOOP, errno.ENOTDIR, errno.EISDIR
_MODULES = {"eval": "evaluate"}


def build_app(only: str | None = None) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"max_content_width": 110, "help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for name in [only] if only and only in _COMMANDS else _COMMANDS:
        command = importlib.import_module(f"{__name__}.{_MODULES.get(name, name)}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(50_000)  # a large file is millions of objects, which the default scans again and again
    atexit.register(gc.freeze)  # and which Python would scan once more as it exits
    show_warnings()
    try:
        build_app(arguments[0] if arguments else None)(arguments, prog_name="onomast")
    except OnomastError as error:
        say(f"Error: {error}", style="red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    except OSError as error:
        # Standard output may be the cause, and Python would fail on it again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        say(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.", style="red")
        sys.exit(2 if error.errno in _BAD_PATH else 1)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"onomast {version('onomast')}")
        raise typer.Exit


def _root(
    version: bool = typer.Option(False, "--version", callback=_show_version, is_eager=True, help="Show the version."),
) -> None:
    """Find names in historical documents, and leave the source untouched.

    Start with: onomast annotate YOUR-FILE --context "what the source is"
    """
