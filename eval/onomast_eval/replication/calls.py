"""Chat models that record a run's calls, and that play them back."""

import asyncio
from collections.abc import Mapping
from typing import Any, NamedTuple

from onomast.errors import OnomastError
from onomast.models.chat import ChatModel, Limits, Reply, Request
from onomast.models.stored import request_key
from onomast.prompting.messages import Message


class Call(NamedTuple):
    messages: tuple[Message, ...]
    reply: Reply


def call_key(request: Request) -> str:
    """Leaves out the model, so that the requests of two runs can be compared."""
    return request_key({}, request)


class Recorder:
    """Equal requests share one reply, since a replay could not tell them apart."""

    def __init__(self, model: ChatModel) -> None:
        self._model = model
        self._asked: dict[str, tuple[Request, asyncio.Task[Reply]]] = {}

    @property
    def identity(self) -> Mapping[str, Any]:
        return self._model.identity

    @property
    def calls(self) -> dict[str, Call]:
        return {key: Call(request.messages, task.result()) for key, (request, task) in sorted(self._asked.items())}

    async def limits(self) -> Limits:
        return await self._model.limits()

    async def complete(self, request: Request) -> Reply:
        key = call_key(request)
        if key not in self._asked:
            self._asked[key] = request, asyncio.create_task(self._model.complete(request))
        return await self._asked[key][1]

    async def aclose(self) -> None:
        await self._model.aclose()


class Player:
    """`advice` tells the user what to do about a request that was never recorded."""

    def __init__(self, identity: Mapping[str, Any], limits: Limits, calls: Mapping[str, Call], advice: str) -> None:
        self.identity = identity
        self._limits, self._calls, self._advice = limits, calls, advice

    async def limits(self) -> Limits:
        return self._limits

    async def complete(self, request: Request) -> Reply:
        call = self._calls.get(call_key(request))
        if call is None:
            raise OnomastError(
                f"This Onomast asks the model something that the package has no reply to. {self._advice}"
            )
        return call.reply

    async def aclose(self) -> None:
        """Nothing is open."""
