"""A chat model behind the store, so that no request is paid for twice.

A reply is stored before anything else can run. A crash therefore costs only the requests that were in flight.
"""

import asyncio
import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from onomast.document import Span
from onomast.models.chat import REUSED, ChatModel, Limits, Reply, Request, without_reuse
from onomast.settings import Settings
from onomast.store import Store
from onomast.store.replies import User, delete_reply, get_reply, note_reuse, put_replies

_user: ContextVar[User | None] = ContextVar("user", default=None)


@contextmanager
def replies_for(user: User) -> Iterator[None]:
    """The replies to the calls and tasks that are begun meanwhile go when this job or review is deleted."""
    token = _user.set(user)
    try:
        yield
    finally:
        _user.reset(token)


class StoredModel:
    """`model` gets the requests that have no stored reply, unless `stored_only` is set."""

    def __init__(self, model: ChatModel, settings: Settings) -> None:
        self.model, self.settings = model, settings
        self.stored_only = settings.stored_only
        self._store: Store | None = None
        self._in_flight: dict[str, asyncio.Future[Reply | None]] = {}
        self._note_missing: Callable[[str, Request], None] | None = None

    @property
    def identity(self) -> Mapping[str, Any]:
        return self.model.identity

    @property
    def store(self) -> Store:
        self._store = self._store or Store(self.settings)
        return self._store

    async def limits(self) -> Limits:
        return await self.model.limits()

    async def aclose(self) -> None:
        if self._store:
            self._store.close()
        await self.model.aclose()

    @contextmanager
    def rehearsing(self, note_missing: Callable[[str, Request], None]) -> Iterator[None]:
        """Meanwhile, a request without a stored reply is noted with its key and fails, and nothing is discarded."""
        self._note_missing = note_missing
        try:
            yield
        finally:
            self._note_missing = None

    def holds(self, request: Request) -> bool:
        return self._stored(request_key(self.identity, request)) is not None

    async def complete(self, request: Request) -> Reply:
        await self.model.limits()  # a server may have to be asked which weights a name stands for
        key = request_key(self.identity, request)
        while twin := self._in_flight.get(key):
            if reply := await asyncio.shield(twin):
                return self._reused(key, reply)
        if reply := self._stored(key):
            return self._reused(key, reply)
        if self._note_missing:
            self._note_missing(key, request)
        if self._note_missing or self.stored_only:
            return Reply(outcome="failed", detail="the store holds no reply to this request", usage={"calls": 0})

        shared = self._in_flight[key] = asyncio.get_running_loop().create_future()
        try:
            reply = await self.model.complete(request)
            if reply.outcome != "failed":
                put_replies(self.store, [(key, self.identity["model"], encode_reply(reply))], _user.get())
                reply = replace(reply, discard=partial(self._discard, key))
            return reply
        finally:
            del self._in_flight[key]
            shared.set_result(reply)  # None if this call was cancelled: then a twin asks for itself

    def _stored(self, key: str) -> Reply | None:
        data = get_reply(self.store, key)
        try:
            return replace(decode_reply(data), discard=partial(self._discard, key)) if data else None
        except (ValueError, TypeError, LookupError):  # a damaged reply is asked for again, and replaced
            return None

    def _reused(self, key: str, reply: Reply) -> Reply:
        note_reuse(self.store, key, self.identity["model"], _user.get())
        tokens = {REUSED + name: count for name, count in reply.usage.items()}
        return replace(reply, usage={**reply.usage, f"{REUSED}calls": 1, **tokens})

    def _discard(self, key: str) -> None:
        if not self._note_missing:
            delete_reply(self.store, key)


def request_key(identity: Mapping[str, Any], request: Request) -> str:
    return hashlib.sha256(json.dumps([dict(identity), request], sort_keys=True, default=asdict).encode()).hexdigest()


def encode_reply(reply: Reply) -> bytes:
    fields = {"text": reply.text, "outcome": reply.outcome, "detail": reply.detail, "usage": without_reuse(reply.usage)}
    text = json.dumps({**fields, "spans": reply.spans}, ensure_ascii=False, default=asdict)
    return text.encode(errors="backslashreplace")  # which spells half a character as JSON does


def decode_reply(data: bytes | str) -> Reply:
    fields = json.loads(data)
    spans = None if fields["spans"] is None else tuple(Span(**span) for span in fields["spans"])
    return Reply(fields["text"], fields["outcome"], fields["detail"], fields["usage"], spans)
