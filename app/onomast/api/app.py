"""Puts the routes together, and turns errors into answers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline

from onomast.api import catalogue, jobs, texts, uploads, workbench
from onomast.api.access import Access, caller
from onomast.api.inception import add_recommender
from onomast.api.job_runner import JobRunner
from onomast.api.limits import RETRY_SOON, RequestLimits
from onomast.api.monitoring import Observed
from onomast.api.service import Service
from onomast.corpus.review.store import NotFoundError
from onomast.corpus.review.verdicts import ConflictError
from onomast.errors import BusyError, InputError, ModelError, OnomastError, TooLargeError
from onomast.settings import explain
from onomast.web import add_page

_STATUS = {
    NotFoundError: 404,
    ConflictError: 409,
    TooLargeError: 413,
    InputError: 422,
    BusyError: 429,
    ModelError: 502,
    OnomastError: 503,
}


def create_app(service: Service | None = None, inception: bool = False) -> FastAPI:
    """Without a service, the `ONOMAST_` variables configure one."""
    configured = service or Service.configure()
    runner = JobRunner(configured)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        running = asyncio.create_task(runner.run())
        yield
        running.cancel()
        await asyncio.wait([running])
        await asyncio.to_thread(configured.close)

    app = FastAPIOffline(
        title="Onomast",
        version=version("onomast"),
        description="Finds names in historical documents. Open a route, press **Try it out**, then **Execute**.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        lifespan=lifespan,
        exception_handlers={OnomastError: _refuse, RequestValidationError: _refuse, 400: _refuse_form},
    )
    app.state.service = configured
    app.state.job_runner = runner
    app.add_middleware(RequestLimits)
    app.add_middleware(Access, keys=configured.keys)
    app.add_middleware(Observed, metrics=configured.metrics)
    # Each router has its whole prefix, since one that is added here would be missing from the log.
    for router in (texts.router, uploads.router, jobs.router, *workbench.ROUTERS, catalogue.router):
        app.include_router(router, dependencies=[Depends(caller)])
    app.include_router(catalogue.open_router)
    add_page(app)
    if inception:
        add_recommender(app)
    return app


async def _refuse_form(_: Request, error: Any) -> JSONResponse:
    """The form parser has limits of its own, such as 1,000 files, and calls a breach a bad request."""
    is_too_large = error.detail.startswith(("Too many", "Part exceeded", "Field exceeded"))
    return JSONResponse({"detail": error.detail}, 413 if is_too_large else 400)


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        status, message = 422, f"Bad request. {explain(error)}"
    else:
        status, message = next(code for kind, code in _STATUS.items() if isinstance(error, kind)), str(error)
    return JSONResponse(
        {"detail": message.encode(errors="replace").decode()}, status, RETRY_SOON if status == 429 else None
    )
