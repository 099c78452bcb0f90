import sys
from datetime import date
from typing import Annotated

import typer
from typer import Argument, Option

from onomast.cli.console import say
from onomast.wording import printable

command = typer.Typer(help="Show and delete what is stored.")


@command.callback(invoke_without_command=True)
def show_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show()


@command.command()
def show() -> None:
    """Tell where the store is, and what it holds."""
    from onomast.settings import Settings
    from onomast.store import Store
    from onomast.store.contents import holdings

    with Store(Settings.load()) as store:
        held = holdings(store)
    typer.echo(printable(store.name) + (f" ({store.path.stat().st_size / 1e6:,.1f} MB)" if store.path else ""))
    for holding in held:
        days = " to ".join(dict.fromkeys(str(date.fromtimestamp(time)) for time in (holding.oldest, holding.newest)))
        typer.echo(printable(f"{holding.count:>9,} {holding.kind:<8} {days:<24} {holding.model or ''}".rstrip()))
    if not held:
        typer.echo("It is empty.")


@command.command()
def delete(
    kind: Annotated[str, Argument(help="A kind that `onomast store` shows, such as replies, or all.")],
    model: Annotated[
        str | None, Option(metavar="NAME", help="Only of this model, as `onomast store` names it.")
    ] = None,
    older_than: Annotated[float | None, Option(metavar="DAYS", min=0, help="Only what is older than this.")] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Delete for good. Deleted replies must be paid for again."""
    from onomast.errors import InputError
    from onomast.settings import Settings
    from onomast.store import Store
    from onomast.store.contents import remove

    with Store(Settings.load()) as store:
        if not yes:
            if not sys.stdin.isatty():
                raise InputError("This cannot be undone. Add --yes if you mean it.")
            typer.confirm(printable(f"Delete {kind} from {store.name}? This cannot be undone."), abort=True, err=True)
        removed = remove(store, kind, model, older_than)
    say(f"Deleted {', '.join(f'{name}: {count:,}' for name, count in removed.items())}.")
