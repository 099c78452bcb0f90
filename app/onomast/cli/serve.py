from typing import Annotated, Any

from typer import Option

from onomast.cli.console import say
from onomast.cli.options import Registers, takes_settings


@takes_settings(without=("model", "profile"))
def command(
    host: Annotated[str, Option(envvar="ONOMAST_HOST", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(envvar="ONOMAST_PORT", min=0, max=65535)] = 8000,
    models: Annotated[
        list[str] | None, Option("--model", metavar="KIND:NAME", help="May repeat; the first is the default.")
    ] = None,
    profiles: Annotated[
        list[str] | None, Option("--profile", metavar="NAME|FILE", help="May repeat; the first is the default.")
    ] = None,
    register: Registers = None,
    *,
    settings: dict[str, Any],
) -> None:
    """Serve the HTTP API."""
    import uvicorn

    from onomast.api import Service, create_app

    app = create_app(Service.configure(models or (), profiles or (), register or (), **settings))
    say(f"Onomast is at http://{host}:{port}/docs")
    uvicorn.run(app, host=host, port=port)
