"""Decides when the next request may go to a server: within the rates and the budget, and not during a back-off."""

import asyncio
import time
from collections.abc import Mapping

from onomast.models.budget import Budget
from onomast.settings import Settings

Usage = Mapping[str, int]


class Pace:
    """Requests take turns in order. Each `start` is followed by one `end`."""

    def __init__(self, settings: Settings, concurrency: int) -> None:
        self.budget = Budget.of(settings)
        self._request_seconds = 60 / settings.requests_per_minute if settings.requests_per_minute else 0
        self._token_seconds = 60 / settings.tokens_per_minute if settings.tokens_per_minute else 0
        self._concurrency = concurrency
        self._allowed: float = concurrency
        self._in_flight = 0
        self._next_request = self._next_tokens = self._pause_ends = 0.0
        self._turn = asyncio.Lock()
        self._one_ended = asyncio.Event()

    async def start(self, most: Usage) -> None:
        """Waits until a request that uses at most so much may be sent."""
        async with self._turn:
            while True:
                unaffordable = self.budget and not self.budget.covers(most)
                if self.budget and unaffordable and not self._in_flight:
                    raise self.budget.stop()
                wait = max(self._next_request, self._next_tokens, self._pause_ends) - time.monotonic()
                blocked = unaffordable or self._in_flight >= int(self._allowed)
                if wait <= 0 and not blocked:
                    break
                await self._until_one_ends(None if blocked else wait)
            now = time.monotonic()
            self._next_request = now + self._request_seconds
            self._next_tokens = now + _tokens(most) * self._token_seconds
            self._in_flight += 1
            if self.budget:
                self.budget.held += self.budget.prices.cost(most)

    def end(self, most: Usage, used: Usage) -> None:
        self._in_flight -= 1
        self._next_tokens += (_tokens(used) - _tokens(most)) * self._token_seconds
        if self.budget:
            self.budget.held -= self.budget.prices.cost(most)
            self.budget.spent += self.budget.prices.cost(used)
        self._one_ended.set()

    def back_off(self, seconds: float) -> None:
        """All wait, and then half as many requests run at once. One burst of refusals halves them only once."""
        now = time.monotonic()
        if now >= self._pause_ends:
            self._allowed = max(self._allowed / 2, 1)
        self._pause_ends = max(self._pause_ends, now + seconds)

    def speed_up(self) -> None:
        """After each answer. It takes four to win back one slot."""
        self._allowed = min(self._allowed + 0.25, self._concurrency)

    async def _until_one_ends(self, at_most: float | None) -> None:
        self._one_ended.clear()
        try:
            async with asyncio.timeout(at_most):
                await self._one_ended.wait()
        except TimeoutError:
            return


def _tokens(usage: Usage) -> int:
    return usage.get("input_tokens", 0) + usage.get("output_tokens", 0)
