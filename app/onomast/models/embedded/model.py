"""The embedded chat model as the pipeline sees it. Torch is imported, and all work is done, off the event loop."""

import asyncio
import os
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from onomast.models.batching import Batcher
from onomast.models.chat import Limits, Reply, Request
from onomast.models.embedded.tokens import ChatTokens
from onomast.models.embedded.weights import Weights
from onomast.settings import Settings

if TYPE_CHECKING:
    from onomast.models.embedded.engine import Engine
    from onomast.models.embedded.facts import Facts

READING_CHUNK = 1000
_INLINE_CHUNK = 400
_INLINE_THRESHOLD = 0.1
# Few requests for each core at a time, so that progress shows and an interrupt is prompt.
_BATCH = 6 * (os.cpu_count() or 1)


class EmbeddedModel:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings = name, settings
        self._weights = Weights.named(name)
        adapter = self._weights.adapter
        default = adapter.info["threshold"] if adapter else _INLINE_THRESHOLD
        self._threshold: float = default if settings.threshold is None else settings.threshold
        size = (settings.concurrency or _BATCH) if adapter else 1
        self._batcher: Batcher[Request, Reply] = Batcher(self._answer, size)
        self._facts: Facts | None = None
        self._engine: Engine | None = None
        self._starting = threading.Lock()

    @property
    def identity(self) -> Mapping[str, Any]:
        """The commit that a bare hub id stands for is known once `limits` has been awaited."""
        return {
            "model": f"local:{self._name}",
            "base": self._weights.base,
            "revision": (self._facts or self._weights).revision,
            "weights": self._weights.version,
            "adapter": dict(self._weights.adapter.info) if self._weights.adapter else None,
            "threshold": self._threshold,
            **self._settings.model_dump(include={"device", "precision", "temperature"}),
        }

    @property
    def only_reads(self) -> bool:
        """With an adapter, it finds names without writing a reply."""
        return self._weights.adapter is not None

    @property
    def tokens(self) -> ChatTokens:
        """Not to be used while the model works."""
        return self._learn_facts().tokens

    async def limits(self) -> Limits:
        facts = self._facts or await asyncio.to_thread(self._learn_facts)
        return Limits(facts.window, READING_CHUNK if self._weights.adapter else _INLINE_CHUNK, guided=True)

    async def complete(self, request: Request) -> Reply:
        return await self._batcher.submit(request)

    async def aclose(self) -> None:
        self._engine = None

    def _learn_facts(self) -> "Facts":
        with self._starting:
            from onomast.models.embedded.facts import Facts

            self._facts = facts = self._facts or Facts(self._weights, self._settings.window)
            return facts

    def _answer(self, requests: list[Request]) -> list[Reply]:
        from onomast.models.embedded.engine import Engine

        self._engine = engine = self._engine or Engine(self._learn_facts(), self._settings, self._threshold)
        return engine.answer(requests)
