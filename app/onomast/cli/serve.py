import gc
import socket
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
    inception: Annotated[
        bool, Option("--inception", envvar="ONOMAST_INCEPTION", help="Also answer INCEpTION, which sends no API key.")
    ] = False,
    *,
    settings: dict[str, Any],
) -> None:
    """Serve the workbench and the HTTP API."""
    import uvicorn

    from onomast.api import Service, create_app
    from onomast.api.access import is_loopback
    from onomast.api.monitoring import log_as_json
    from onomast.errors import InputError, OnomastError
    from onomast.models.loading import import_libraries

    service = Service.configure(models or (), profiles or (), register or (), **settings)
    if not service.keys and not is_loopback(host):
        raise InputError(
            f"To listen on {host}, set ONOMAST_API_KEYS to one or more long random keys, separated by commas."
        )
    app = create_app(service, inception)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise OnomastError(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port.") from error
    # Python does nothing else while it loads a library such as torch, or scans that library's objects for garbage.
    for model in service.annotators:
        import_libraries(model)
    gc.freeze()
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    say(f"Onomast is at {address}/ and its API at {address}/docs")
    log_as_json()
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5)
    uvicorn.Server(config).run([listener])
