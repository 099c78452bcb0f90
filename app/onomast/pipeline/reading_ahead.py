"""Keeps a model busy across documents, while only a bounded part of a corpus is in memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import dropwhile

from onomast.document import Document, Result
from onomast.models.chat import HOSTED_CHUNK_SIZE

_REQUESTS_FOR_A_SLOT = 3
_DOCUMENTS = 1_024
_CHARACTERS = 2_000_000
# A document that keeps its file's markup takes many times the memory of its text.
_DOCUMENTS_WITH_ORIGIN = 64


def in_order(
    submit: Callable[[Document], Future[Result]], documents: Iterable[Document], concurrency: int
) -> Iterator[Result]:
    """The results in the order of the documents, up to the first error."""
    ahead: deque[tuple[Future[Result], int]] = deque()
    characters = 0
    most_characters = max(_REQUESTS_FOR_A_SLOT * concurrency * HOSTED_CHUNK_SIZE, _CHARACTERS)
    has_failed = False

    def stop_after_an_error(ended: Future[Result]) -> None:
        """An earlier document may take long, and nothing must be paid meanwhile that will be thrown away."""
        nonlocal has_failed
        if not ended.cancelled() and ended.exception():
            has_failed = True
            _cancel(dropwhile(lambda entry: entry[0] is not ended, ahead.copy()))

    try:
        for document in documents:
            if has_failed:
                break
            ahead.append((submit(document), len(document.text)))
            ahead[-1][0].add_done_callback(stop_after_an_error)
            characters += len(document.text)
            most = max(_REQUESTS_FOR_A_SLOT * concurrency, _DOCUMENTS_WITH_ORIGIN if document.origin else _DOCUMENTS)
            while len(ahead) > 1 and (ahead[0][0].done() or len(ahead) >= most or characters > most_characters):
                yield ahead[0][0].result()
                characters -= ahead.popleft()[1]
        while ahead:
            yield ahead[0][0].result()
            ahead.popleft()
    finally:
        _cancel(ahead)


def _cancel(entries: Iterable[tuple[Future[Result], int]]) -> None:
    """The last first, or those that wait would send their requests in the slots that the first give up."""
    for future, _ in reversed(list(entries)):
        future.cancel()
