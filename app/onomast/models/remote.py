"""What all models behind a server share: bounded concurrency, retries, and which faults end the run."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Generic, TypeVar
from urllib.parse import urlsplit

from onomast.document import total_usage
from onomast.errors import InputError, ModelError
from onomast.models.budget import greatest_usage
from onomast.models.chat import Reply, Request
from onomast.models.pace import Pace, Usage
from onomast.settings import Settings

Client = TypeVar("Client")

REASONING_TOKENS = 8192
_LONGEST_PAUSE = 120
_FAILURES_IN_AN_OUTAGE = 100
_MOST_EXCUSES = 30


class PassingFault(Exception):
    """A fault that may be gone at the next attempt."""

    def __init__(self, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class Unreachable(PassingFault):
    pass


class Throttled(PassingFault):
    """The server asks for fewer requests."""


class Lost(PassingFault):
    """The answer did not arrive, but the server may have written it and charged for it."""


class Clients(Generic[Client]):
    """One HTTP client for each request in flight. A client with many connections checks them all at every request."""

    def __init__(self, make: Callable[[], Client]) -> None:
        self.all: list[Client] = []
        self._idle: list[Client] = []
        self._make = make

    @contextmanager
    def one(self) -> Iterator[Client]:
        if not self._idle:
            self.all.append(self._make())
            self._idle.append(self.all[-1])
        client = self._idle.pop()
        try:
            yield client
        finally:
            self._idle.append(client)


class RemoteModel(ABC):
    def __init__(self, settings: Settings, concurrency: int) -> None:
        self._settings = settings
        self.concurrency = settings.concurrency or concurrency
        self.pace = Pace(settings, self.concurrency)
        self._slots = asyncio.Semaphore(self.concurrency)
        self._answers = self._failures_in_a_row = 0
        self._reasons = False

    @abstractmethod
    async def _send(self, request: Request) -> Reply:
        """One attempt. Raises `PassingFault` or `ModelError`."""

    async def complete(self, request: Request) -> Reply:
        async with self._slots:
            made_room = self._reasons
            reply = await self._with_retries(request, made_room)
            if reply.outcome == "cut" and not reply.text.strip():
                if not made_room:
                    self._reasons = True
                    again = await self._with_retries(request, True)
                    reply = replace(again, usage=total_usage([reply.usage, again.usage]))
                if reply.outcome == "cut" and not reply.text.strip():
                    detail = "the model used up its token budget on reasoning and gave no answer; lower --reasoning"
                    reply = replace(reply, detail=detail)
            return reply

    def for_batch(self, request: Request) -> Request:
        """A batch has no second try to find out that the model reasons first."""
        reasons = self._reasons or self._settings.reasoning not in (None, "none")
        return _with_room_for_reasoning(request) if reasons else request

    async def _with_retries(self, request: Request, room_for_reasoning: bool) -> Reply:
        if room_for_reasoning:
            request = _with_room_for_reasoning(request)
        faults = excused = 0
        while True:
            answers = self._answers
            try:
                return await self._attempt(request)
            except Throttled as fault:
                self.pace.back_off(_pause(fault, faults + 1))
                # While others get through, the server is only busy, and this request is not to blame.
                if self._answers > answers and excused < _MOST_EXCUSES:
                    faults, excused = 0, excused + 1
                faults += 1
                if faults > self._settings.retries:
                    return self._give_up(fault)
            except PassingFault as fault:
                faults += 1
                if faults > self._settings.retries:
                    return self._give_up(fault)
                await asyncio.sleep(_pause(fault, faults))

    async def _attempt(self, request: Request) -> Reply:
        most = greatest_usage(request)
        await self.pace.start(most)
        used: Usage = most
        try:
            async with asyncio.timeout(self._settings.timeout):
                reply = await self._send(request)
            used = reply.usage or (most if reply.text else {})
        except TimeoutError as error:
            raise Lost(f"no answer within {self._settings.timeout:g} seconds; see --timeout") from error
        except PassingFault as fault:
            used = most if isinstance(fault, Lost) else {}
            if isinstance(fault, Unreachable) and not self._answers:
                raise ModelError(str(fault)) from fault
            raise
        finally:
            self.pace.end(most, used)
        self._answers += 1
        self._failures_in_a_row = 0
        self.pace.speed_up()
        return reply

    def _give_up(self, fault: PassingFault) -> Reply:
        if isinstance(fault, Unreachable):
            raise ModelError(str(fault)) from fault
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_IN_AN_OUTAGE:
            raise ModelError(
                f"{self._failures_in_a_row} requests in a row have failed: {fault}. Run the command again when the "
                "server works, or with --stored-only to get what is there."
            ) from fault
        return Reply(outcome="failed", detail=f"{fault} ({self._settings.retries + 1} attempts)")


def _with_room_for_reasoning(request: Request) -> Request:
    return replace(request, max_tokens=request.max_tokens + REASONING_TOKENS)


def _pause(fault: PassingFault, faults: int) -> float:
    if fault.retry_after is not None:
        return min(max(fault.retry_after, 0), _LONGEST_PAUSE)
    return min(0.25 * 2.0**faults + random.uniform(0, 0.5), 30)


def public_address(url: object) -> str:
    """A server's address without any credentials in it, fit for messages and records."""
    try:
        parts = urlsplit(str(url))
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    except ValueError:
        pass
    raise InputError("The server's address must look like http://localhost:8000/v1.")
