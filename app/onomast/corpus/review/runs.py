"""Runs a model on a document under review, and saves the names while its pieces finish."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from dataclasses import dataclass, replace
from typing import Any

from onomast.annotator import OnPiece
from onomast.corpus.review.store import Reviews
from onomast.corpus.review.verdicts import Progress
from onomast.document import Result, Unprocessed, total_usage
from onomast.models.stored import replies_for
from onomast.store.replies import User

NOT_REACHED = "the run has not come this far"

_PAUSE_SECONDS = 0.25


@dataclass(frozen=True)
class Step:
    """The review has changed to `version`. `share` is how much of the text is read."""

    share: float
    version: int
    progress: Progress


async def run(
    recognise: Callable[[OnPiece], Coroutine[Any, Any, Result]], reviews: Reviews, document_id: str
) -> AsyncIterator[Step]:
    """The last step has the share 1. What is saved stays when the run fails or its reader stops."""
    finished: list[tuple[Result, float]] = []
    with replies_for(User(review=document_id)):
        task = asyncio.create_task(recognise(lambda piece, share: finished.append((piece, share))))

    async def save(result: Result, share: float) -> Step:
        review = await asyncio.to_thread(reviews.change, document_id, lambda review, _: review.searched(result))
        return Step(share, review.version, review.progress)

    saved, pause = 0, _PAUSE_SECONDS
    try:
        while True:
            has_ended = bool((await asyncio.wait([task], timeout=pause))[0])
            if has_ended and not task.exception():
                break
            if len(pieces := list(finished)) > saved:
                began, saved = time.monotonic(), len(pieces)
                yield await save(_so_far([piece for piece, _ in pieces]), min(sum(share for _, share in pieces), 0.99))
                pause = max(_PAUSE_SECONDS, 5 * (time.monotonic() - began))  # a long document is saved less often
            if has_ended:
                break
        yield await save(task.result(), 1)
    finally:
        task.cancel()


def _so_far(pieces: Sequence[Result]) -> Result:
    text, run = pieces[0].text, dict(pieces[0].run)
    gaps = [gap for piece in pieces for gap in piece.unprocessed]
    position = 0
    for start, end in [*sorted(piece.run.get("piece", (0, len(text))) for piece in pieces), (len(text), len(text))]:
        if any(map(str.isalnum, text[position:start])):
            gaps.append(Unprocessed(position, start, NOT_REACHED))
        position = end
    run.pop("piece", None)
    return replace(
        pieces[0],
        entities=tuple(entity for piece in pieces for entity in piece.entities),
        unprocessed=tuple(sorted(gaps, key=lambda gap: gap.start)),
        unplaced=tuple(name for piece in pieces for name in piece.unplaced),
        run={**run, "usage": total_usage(piece.run.get("usage", {}) for piece in pieces)},
    )
