"""A trained tagger as a recogniser."""

import asyncio
from dataclasses import replace

import numpy as np

from onomast.document import Document, Result, Span
from onomast.models.adapters import Adapter
from onomast.models.batching import Batcher
from onomast.models.tagger.tags import Chances, decode
from onomast.models.tagger.windows import Window, windows
from onomast.models.tagger.words import Speller, Word, source_words
from onomast.settings import Settings

# Windows queue in turns of this many, so that a book neither holds up a letter nor outlasts an interrupt.
_TURN = 64


class Tagger:
    """Finds the `labels` that it was trained on. It reads no prompt, so a context or other types cannot reach it."""

    def __init__(self, name: str, adapter: Adapter, settings: Settings) -> None:
        self.labels: tuple[str, ...] = tuple(adapter.info["labels"])
        self.threshold: float = adapter.info["threshold"] if settings.threshold is None else settings.threshold
        self._name = name
        self._adapter = adapter
        self._settings = settings
        self._loading: asyncio.Future[tuple[Speller, Batcher[Window, Chances]]] | None = None

    async def recognise(self, document: Document) -> Result:
        speller, batcher = await self._loaded()
        words, cut = await asyncio.to_thread(self._read, document.text, speller)
        chances: list[Chances] = []
        for start in range(0, len(cut), _TURN):
            chances += await asyncio.gather(*map(batcher.submit, cut[start : start + _TURN]))
        names = await asyncio.to_thread(self._names, words, chances) if words else []
        weights = {"base": self._adapter.base, "revision": self._adapter.revision, "adapter": self._adapter.digest}
        run: dict[str, object] = {"model": self._name, **weights, "threshold": self.threshold, "usage": {}}
        return Result(document, document.entities(names), run=run)

    async def aclose(self) -> None:
        self._loading = None

    async def _loaded(self) -> tuple[Speller, Batcher[Window, Chances]]:
        """All who wait share one attempt to load. After a failure, the next text tries again."""
        if self._loading is None or (self._loading.done() and self._loading.exception()):
            self._loading = asyncio.ensure_future(asyncio.to_thread(self._load))
        return await asyncio.shield(self._loading)

    def _load(self) -> tuple[Speller, Batcher[Window, Chances]]:
        from onomast.models.runtime import choose_runtime
        from onomast.models.tagger.network import Network

        network = Network(self._adapter, choose_runtime(self._settings.device, self._settings.precision))
        return network.speller, Batcher(network.chances, _TURN)

    @staticmethod
    def _read(text: str, speller: Speller) -> tuple[list[Word], list[Window]]:
        words = source_words(text)
        return words, list(windows([speller.spell(word.form) for word in words]))

    def _names(self, words: list[Word], chances: list[Chances]) -> list[Span]:
        candidates = decode(words, np.concatenate(chances), self.labels)
        rounded = (replace(span, confidence=round(span.confidence or 0, 4)) for span in candidates)
        return [span for span in rounded if (span.confidence or 0) >= self.threshold]
