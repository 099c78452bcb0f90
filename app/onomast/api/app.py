"""Puts the routes together, and turns errors into answers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline

from onomast.api import catalogue, texts, uploads
from onomast.api.limits import BodyLimit
from onomast.api.service import Service
from onomast.errors import InputError, ModelError, OnomastError, TooLargeError
from onomast.settings import explain

_STATUS = {TooLargeError: 413, InputError: 422, ModelError: 502}


def create_app(service: Service | None = None) -> FastAPI:
    """Without a service, the `ONOMAST_` variables configure one."""
    configured = service or Service.configure()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(configured.close)

    app = FastAPIOffline(
        title="Onomast",
        version=version("onomast"),
        description="Finds names in historical documents. Open a route, press **Try it out**, then **Execute**.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        lifespan=lifespan,
        exception_handlers={OnomastError: _refuse, RequestValidationError: _refuse},
    )
    app.state.service = configured
    app.add_middleware(BodyLimit)
    for routes in (texts, uploads, catalogue):
        app.include_router(routes.router, prefix="/v1")
    return app


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        status, message = 422, f"Bad request. {explain(error)}"
    else:
        status, message = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500), str(error)
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status)
