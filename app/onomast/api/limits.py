"""Limits on what one request may ask for."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onomast.errors import TooLargeError

T = TypeVar("T")

MAX_BODY_BYTES = 50_000_000
MAX_TEXT_CHARACTERS = 2_000_000


class BodyLimit:
    """Refuses a large body by its header where there is one, and otherwise while it arrives."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        announced = Headers(scope=scope).get("content-length", "") if scope["type"] == "http" else ""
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

        await self._app(scope, counted, send)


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
