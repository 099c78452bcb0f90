"""Fills the store for a run by way of batches.

The run is rehearsed without a model, which shows the requests that have no stored reply. Their answers may call for
further requests, as a reply that is cut off does, so it takes rounds.
"""

import logging
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from onomast.annotator import Annotator
from onomast.corpus.batch_files import open_requests, request_line
from onomast.corpus.batches import Collected, Provider, complaints
from onomast.document import Document
from onomast.errors import InputError, ModelError
from onomast.files import StreamedSource
from onomast.models.budget import BATCH_DISCOUNT, Budget, greatest_usage
from onomast.models.chat import Request
from onomast.models.openai import OpenAIModel
from onomast.models.stored import StoredModel

_ROUNDS_WITHOUT_AN_ANSWER = 3
_QUEUE_IS_FULL = "token_limit_exceeded"


@dataclass
class Missing:
    """The requests that a rehearsal found no reply to. Those past `most` or past the budget are `put_off`."""

    file: IO[bytes]
    most: int | None = None
    budget: Budget | None = None
    keys: set[str] = field(default_factory=set)
    put_off: int = 0

    def note(self, model: OpenAIModel, key: str, request: Request) -> None:
        if key in self.keys:
            return
        request = model.for_batch(request)
        usage = {name: BATCH_DISCOUNT * tokens for name, tokens in greatest_usage(request).items()}
        if len(self.keys) == self.most or (self.budget and not self.budget.covers(usage)):
            self.put_off += 1
            return
        if self.budget:
            self.budget.held += self.budget.prices.cost(usage)
        self.keys.add(key)
        self.file.write(request_line(key, model.body(request)))


class Rehearsal:
    """`documents` gives the same ones each time. After a rehearsal, the annotators answer from the store alone."""

    def __init__(self, annotators: Sequence[Annotator], documents: Callable[[], Iterable[Document]]) -> None:
        self._annotators, self._documents = annotators, documents
        stored = [annotator.chat_model for annotator in annotators]
        self.models = [(m, m.model) for m in stored if isinstance(m, StoredModel) and isinstance(m.model, OpenAIModel)]
        if not annotators or len(self.models) < len(annotators):
            raise InputError("Batches need an openai: model, and the store that --no-cache turns off.")

    @contextmanager
    def missing(self, most: int | None = None, budget: Budget | None = None) -> Iterator[Missing]:
        with tempfile.TemporaryFile() as file:
            missing = Missing(file, most, budget)
            with ExitStack() as stack:
                for stored, model in self.models:
                    stored.stored_only = True
                    stack.enter_context(stored.rehearsing(partial(missing.note, model)))
                # The real run gives each warning, and none about replies that are merely not there yet.
                logging.disable(logging.WARNING)
                stack.callback(logging.disable, logging.NOTSET)
                for annotator in self._annotators:
                    deque(annotator.annotate_many(self._documents()), maxlen=0)
            file.seek(0)
            yield missing


def answer_by_batches(rehearsal: Rehearsal, tell: Callable[[str], None]) -> None:
    """Returns when every request has a reply, or when those that are left keep failing."""
    stored, first = rehearsal.models[0]
    budget, names = first.pace.budget, {model.name for _, model in rehearsal.models}
    most: int | None = None
    fruitless = 0
    with closing(Provider(stored.settings, stored.store)) as provider:
        if any(name in names for name, _ in provider.waiting()):
            tell("Waiting for the batches that were submitted before.")
            tell(str(provider.collect(wait=True, models=names).answers))
        while fruitless < _ROUNDS_WITHOUT_AN_ANSWER:
            with rehearsal.missing(most, budget) as missing:
                if not missing.keys:
                    if budget and missing.put_off:
                        raise budget.stop()
                    return
                ids = provider.submit(open_requests(StreamedSource.of("requests", missing.file), stored.store))
            tell(
                f"Submitted {len(missing.keys):,} requests ({', '.join(ids)}). Answers may take 24 hours. "
                "You can stop this command, and run it again later."
            )
            collected = provider.collect(wait=True, models=names)
            answers = collected.answers
            tell(str(answers))
            if budget:
                budget.held = 0
                budget.spent += BATCH_DISCOUNT * budget.prices.cost(answers.usage)
            for _, model in rehearsal.models:
                model.unsupported |= answers.rejected_parameters
            if fitting := _requests_that_fit(collected):
                most = fitting
            else:
                fruitless = 0 if answers.stored else fruitless + 1


def _requests_that_fit(collected: Collected) -> int | None:
    """How many to try next, if the account's queue was too small. Other faults of a whole batch end the run."""
    turned_away = []
    for batch, requests in collected.ended:
        if batch.status == "failed" and _QUEUE_IS_FULL in complaints(batch) and requests > 1:
            turned_away.append(requests)
        elif batch.status in ("failed", "cancelled"):
            cause = " ".join(complaints(batch).values())[:300] or "Run the command again to ask for the rest."
            raise ModelError(f"The batch {batch.id} has ended as {batch.status}. {cause}")
    taken = sum(requests for _, requests in collected.ended) - sum(turned_away)
    return (taken or min(turned_away) // 2) if turned_away else None
