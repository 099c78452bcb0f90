"""What all models behind a server share: bounded concurrency, retries, and which faults end the run."""

import asyncio
from abc import ABC, abstractmethod
from dataclasses import replace
from urllib.parse import urlsplit

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, stop_after_attempt, wait_exponential_jitter

from onomast.document import total_usage
from onomast.errors import InputError, ModelError
from onomast.models.chat import Reply, Request
from onomast.settings import Settings

REASONING_TOKENS = 8192
_LONGEST_PAUSE = 120
_back_off = wait_exponential_jitter(0.5, 30, jitter=0.5)


class PassingFault(Exception):
    """A fault that may be gone at the next attempt."""

    def __init__(self, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.retry_after = retry_after


class Unreachable(PassingFault):
    pass


class RemoteModel(ABC):
    def __init__(self, settings: Settings, concurrency: int) -> None:
        self._settings = settings
        self._slots = asyncio.Semaphore(settings.concurrency or concurrency)
        self._has_answered = False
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

    async def _with_retries(self, request: Request, room_for_reasoning: bool) -> Reply:
        if room_for_reasoning:
            request = replace(request, max_tokens=request.max_tokens + REASONING_TOKENS)
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(PassingFault),
            stop=stop_after_attempt(self._settings.retries + 1),
            wait=_pause,
            reraise=True,
        )
        try:
            return await retrying(self._attempt, request)
        except Unreachable as fault:
            raise ModelError(str(fault)) from fault
        except PassingFault as fault:
            return Reply(outcome="failed", detail=f"{fault} ({self._settings.retries + 1} attempts)")

    async def _attempt(self, request: Request) -> Reply:
        try:
            async with asyncio.timeout(self._settings.timeout):
                reply = await self._send(request)
        except TimeoutError as error:
            raise PassingFault(f"no answer within {self._settings.timeout:g} seconds; see --timeout") from error
        except Unreachable as fault:
            if not self._has_answered:
                raise ModelError(str(fault)) from fault
            raise
        self._has_answered = True
        return reply


def _pause(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    asked = fault.retry_after if isinstance(fault, PassingFault) else None
    return _back_off(state) if asked is None else min(max(asked, 0), _LONGEST_PAUSE)


def public_address(url: object) -> str:
    """A server's address without any credentials in it, fit for messages and records."""
    try:
        parts = urlsplit(str(url))
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    except ValueError:
        pass
    raise InputError("The server's address must look like http://localhost:8000/v1.")
