"""A trained tagger as a recogniser."""

import asyncio
import threading
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from onomast.document import Document, Result, Span
from onomast.models.adapters import Adapter
from onomast.models.batching import Batcher
from onomast.models.tagger.tags import Chances, decode
from onomast.models.tagger.windows import Window, windows
from onomast.models.tagger.words import Word, source_words
from onomast.settings import Settings

if TYPE_CHECKING:
    from onomast.models.tagger.network import Network

# Windows queue in turns of this many, so that a book neither holds up a letter nor outlasts an interrupt.
_TURN = 24


class Tagger:
    """Finds the `labels` that it was trained on. It reads no prompt, so a context or other types cannot reach it."""

    def __init__(self, name: str, adapter: Adapter, settings: Settings) -> None:
        self.labels: tuple[str, ...] = tuple(adapter.info["labels"])
        self.threshold: float = adapter.info["threshold"] if settings.threshold is None else settings.threshold
        self._name = name
        self._adapter = adapter
        self._settings = settings
        self._loading = threading.Lock()
        self._loaded: Network | None = None
        self._batcher: Batcher[Window, Chances] = Batcher(lambda batch: self._network().chances(batch), 2 * _TURN)

    async def recognise(self, document: Document) -> Result:
        words, cut = await asyncio.to_thread(self._read, document.text)
        chances: list[Chances] = []
        for start in range(0, len(cut), _TURN):
            chances += await asyncio.gather(*map(self._batcher.submit, cut[start : start + _TURN]))
        names = await asyncio.to_thread(self._names, words, chances) if words else []
        weights = {"base": self._adapter.base, "revision": self._adapter.revision, "adapter": self._adapter.digest}
        run: dict[str, object] = {"model": self._name, **weights, "threshold": self.threshold, "usage": {}}
        return Result(document, document.entities(names), run=run)

    async def aclose(self) -> None:
        self._loaded = None

    def _network(self) -> "Network":
        with self._loading:
            if self._loaded is None:
                from onomast.models.runtime import choose_runtime
                from onomast.models.tagger.network import Network

                self._loaded = Network(self._adapter, choose_runtime(self._settings.device, self._settings.precision))
            return self._loaded

    def _read(self, text: str) -> tuple[list[Word], list[Window]]:
        spell = self._network().speller.spell
        words = source_words(text)
        return words, list(windows([spell(word.form) for word in words]))

    def _names(self, words: list[Word], chances: list[Chances]) -> list[Span]:
        candidates = decode(words, np.concatenate(chances), self.labels)
        rounded = (replace(span, confidence=round(span.confidence or 0, 4)) for span in candidates)
        return [span for span in rounded if (span.confidence or 0) >= self.threshold]
