"""Makes a recogniser of another library's tagger, to compare Onomast's own against."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from onomast.document import Document, Result, Span
from onomast.labels import standard_label
from onomast.models.batching import Batcher
from onomast.text.chunks import split, stripped, with_margins
from onomast.text.prepare import prepare

FindNames = Callable[[str], Iterable[Span]]

_PIECE_SIZE = 20_000  # spaCy takes about 10 kB of memory per character
_MARGIN = 200


class Baseline:
    """The tagger reads the same prepared text as any other model. `start` loads it, on first use."""

    def __init__(self, model: str, start: Callable[[], FindNames]) -> None:
        self._model = model
        self._start = cache(start)
        self._batcher: Batcher[Document, Result] = Batcher(lambda documents: list(map(self._annotate, documents)), 1)

    async def recognise(self, document: Document) -> Result:
        return await self._batcher.submit(document)

    async def aclose(self) -> None:
        self._start.cache_clear()

    def _annotate(self, document: Document) -> Result:
        prepared = prepare(document.text)
        spans = (Span(*prepared.to_source(span.start, span.end), span.label) for span in self._names(prepared.text))
        return Result(document, document.entities(spans), run={"model": self._model, "usage": {}})

    def _names(self, text: str) -> Iterator[Span]:
        find = self._start()
        reached = 0
        for piece in split(text, _PIECE_SIZE):
            offset, limit = with_margins(text, piece, _MARGIN)
            for span in find(text[offset:limit]):
                start, end = stripped(text, (offset + span.start, offset + span.end))
                label = standard_label(span.label)
                # A name in a margin belongs to the piece in which it starts.
                if max(piece[0], reached) <= start < min(piece[1], end) and label != "MISC":
                    reached = end
                    yield Span(start, end, label)
