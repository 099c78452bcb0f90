"""OpenAI's Batch API. Each batch is noted in the store, so that any later process can collect it."""

import hashlib
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import IO, Any

import httpx2
import openai
from openai.types import Batch
from sqlalchemy import ColumnElement, Row, delete, insert, select, update

from onomast.corpus.batch_files import ROUTE, Answers, import_answers
from onomast.errors import ModelError
from onomast.files import StreamedSource
from onomast.models.complaints import Complaint
from onomast.models.openai import Endpoint
from onomast.settings import Settings
from onomast.store import Store
from onomast.store.tables.replies import batches

MAX_REQUESTS = 50_000
MAX_BYTES = 200_000_000
_ENDED = ("completed", "expired", "cancelled", "failed")
_FIRST_POLL_SECONDS = 1.0
_LONGEST_POLL_SECONDS = 60.0


@dataclass
class Collected:
    """`ended` holds each batch with the number of its requests."""

    answers: Answers = field(default_factory=Answers)
    ended: list[tuple[Batch, int]] = field(default_factory=list)
    waiting: int = 0


@dataclass
class _Part:
    model: str
    file: IO[bytes]
    requests: int = 0
    digest: "hashlib._Hash" = field(default_factory=hashlib.sha256)


class Provider:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._endpoint, self._store = Endpoint.of(settings), store
        self._endpoint.check_key()
        self._client = openai.OpenAI(**self._endpoint.keywords, max_retries=settings.retries, timeout=settings.timeout)

    def close(self) -> None:
        self._client.close()

    def submit(self, requests: Iterable[tuple[str, bytes]]) -> list[str]:
        """Takes each request's model and line, and gives the ids of the new batches. Nothing is sent twice."""
        with ExitStack() as files, self._explained():
            parts: list[_Part] = []
            filling: dict[str, _Part] = {}
            for model, line in requests:
                part = filling.get(model)
                if not part or part.requests >= MAX_REQUESTS or part.file.tell() + len(line) > MAX_BYTES:
                    part = filling[model] = _Part(model, files.enter_context(tempfile.TemporaryFile()))
                    parts.append(part)
                part.file.write(line)
                part.digest.update(line)
                part.requests += 1
            waiting = {row.digest for row, _ in self._noted()}
            return [self._create(part) for part in parts if part.digest.hexdigest() not in waiting]

    def waiting(self) -> list[tuple[str, Batch]]:
        """The batches that are not collected yet, each with its model."""
        with self._explained():
            return [(row.model, batch) for row, batch in self._noted()]

    def cancel(self) -> int:
        """What is answered by then is billed, and can be collected."""
        running = [batch for _, batch in self.waiting() if batch.status in ("validating", "in_progress")]
        with self._explained():
            for batch in running:
                self._client.batches.cancel(batch.id)
        return len(running)

    def collect(self, wait: bool, models: Collection[str] = ()) -> Collected:
        """Stores the answers of the batches that have ended: of these models, or of all."""
        collected, pause = Collected(), _FIRST_POLL_SECONDS
        while True:
            collected.waiting = 0
            with self._explained():
                for row, batch in self._noted(models):
                    if batch.status in _ENDED:
                        self._import(row, batch, collected.answers)
                        collected.ended.append((batch, row.requests))
                    else:
                        collected.waiting += 1
            if not (wait and collected.waiting):
                return collected
            time.sleep(pause)
            pause = min(1.5 * pause, _LONGEST_POLL_SECONDS)

    def _create(self, part: _Part) -> str:
        digest = part.digest.hexdigest()
        part.file.seek(0)
        uploaded = self._client.files.create(file=("onomast.jsonl", part.file), purpose="batch")
        facts = {"model": part.model, "requests": part.requests, "file_id": uploaded.id, "created": time.time()}
        self._change(insert(batches).values(digest=digest, endpoint=self._endpoint.address, **facts))
        # Never repeated: a lost answer may have started a batch. `_noted` finds that one by its file.
        batch = self._client.with_options(max_retries=0).batches.create(
            input_file_id=uploaded.id, endpoint=ROUTE, completion_window="24h"
        )
        self._change(update(batches).where(self._is(digest)).values(batch_id=batch.id))
        return batch.id

    def _noted(self, models: Collection[str] = ()) -> Iterator[tuple[Row[Any], Batch]]:
        here = select(batches).where(batches.c.endpoint == self._endpoint.address).order_by(batches.c.created)
        with self._store.reading() as connection:
            rows = connection.execute(here.where(batches.c.model.in_(models)) if models else here).all()
        for row in rows:
            if row.batch_id:
                yield row, self._client.batches.retrieve(row.batch_id)
            elif batch := next((b for b in self._client.batches.list() if b.input_file_id == row.file_id), None):
                self._change(update(batches).where(self._is(row.digest)).values(batch_id=batch.id))
                yield row, batch
            else:
                self._forget(row.digest, [row.file_id])

    def _import(self, row: Row[Any], batch: Batch, answers: Answers) -> None:
        outputs = [file_id for file_id in (batch.output_file_id, batch.error_file_id) if file_id]
        for file_id in outputs:
            with tempfile.TemporaryFile() as file, self._client.files.with_streaming_response.content(file_id) as body:
                file.writelines(body.iter_bytes())
                import_answers(StreamedSource.of(file_id, file), self._store, answers, row.model)
        self._forget(row.digest, [batch.input_file_id, *outputs])

    def _forget(self, digest: str, file_ids: Iterable[str]) -> None:
        """The files repeat the sources, so they do not stay with the provider."""
        self._change(delete(batches).where(self._is(digest)))
        for file_id in file_ids:
            with suppress(openai.NotFoundError):
                self._client.files.delete(file_id)

    def _is(self, digest: str) -> ColumnElement[bool]:
        return (batches.c.digest == digest) & (batches.c.endpoint == self._endpoint.address)

    def _change(self, statement: Any) -> None:
        with self._store.writing() as connection:
            connection.execute(statement)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        address = self._endpoint.address
        try:
            yield
        except openai.APIStatusError as error:
            advice = {
                401: "Check OPENAI_API_KEY.",
                404: "It has no Batch API, or no longer knows a batch. `onomast store delete batches` forgets all.",
            }.get(error.status_code, "Run the command again to go on.")
            complaint = Complaint.of(error.status_code, error.body, self._endpoint.key)
            raise ModelError(f"{address}: {complaint.detail.rstrip('.')}. {advice}") from error
        except (openai.APIConnectionError, httpx2.TransportError) as error:
            raise ModelError(f"Lost the connection to {address}. Run the command again to go on.") from error


def complaints(batch: Batch) -> dict[str, str]:
    """Why a batch as a whole has failed, by error code."""
    return {error.code or "": error.message or "" for error in (batch.errors and batch.errors.data) or ()}
