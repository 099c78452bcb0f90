"""Limits on what one request may ask for."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onomast.errors import TooLargeError

T = TypeVar("T")

MAX_BODY_BYTES = 100_000_000
MAX_TEXT_CHARACTERS = 2_000_000
MAX_OPEN_REQUESTS = 512
RETRY_SOON = {"Retry-After": "10"}


class RequestLimits:
    """Refuses one request too many, and a large body: by its header if it has one, or else while it arrives."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] == "GET":
            return await self._app(scope, receive, send)
        if self._open >= MAX_OPEN_REQUESTS:
            detail = f"The server is working on {MAX_OPEN_REQUESTS} requests, which is its limit. Try again soon."
            return await JSONResponse({"detail": detail}, 429, RETRY_SOON)(scope, receive, send)
        announced = Headers(scope=scope).get("content-length", "")
        received = 0

        def check(size: int) -> None:
            if size > MAX_BODY_BYTES:
                raise HTTPException(413, f"The request is larger than the limit of {MAX_BODY_BYTES // 10**6} MB.")

        async def counted() -> Message:
            nonlocal received
            check(int(announced) if announced.isdecimal() else 0)
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            return message

        self._open += 1
        try:
            await self._app(scope, counted, send)
        finally:
            self._open -= 1


def check_length(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TooLargeError(
            f"The text is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Send it as a file."
        )
    return text


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Stops the work when the client leaves, so that nobody pays for an answer that nobody reads."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise HTTPException(499, "The client left.")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
