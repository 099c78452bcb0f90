"""Replies kept on disk, so that a stopped or extended run pays only for what is new."""

import asyncio
import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from onomast.files import write_atomically
from onomast.models.chat import ChatModel, Limits, Reply, Request

_REPLY = TypeAdapter(Reply)


class KeptReplies:
    """A chat model that answers from a folder where it can. `tally` counts the `new` and the `kept` replies."""

    def __init__(self, model: ChatModel, folder: Path, tally: Counter[str]) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # replies repeat the sources
        self._model, self._folder, self._tally = model, folder, tally
        self._attempts: Counter[str] = Counter()

    @property
    def identity(self) -> Mapping[str, Any]:
        return self._model.identity

    async def limits(self) -> Limits:
        return await self._model.limits()

    async def aclose(self) -> None:
        await self._model.aclose()

    async def complete(self, request: Request) -> Reply:
        key = hashlib.sha256(json.dumps([dict(self.identity), asdict(request)], sort_keys=True).encode()).hexdigest()
        # Within a run, the pipeline repeats a request because the reply was useless, and must get another.
        self._attempts[key] += 1
        path = self._folder / key[:2] / f"{key}-{self._attempts[key]}.json"
        try:
            reply = _REPLY.validate_python(json.loads(path.read_bytes()))
        except (OSError, ValueError):  # absent or damaged
            reply = await self._model.complete(request)
            self._tally["new"] += 1
            if reply.outcome in ("complete", "cut") and (reply.text.strip() or reply.spans is not None):
                await asyncio.to_thread(write_atomically, path, [json.dumps(asdict(reply)).encode()])
        else:
            self._tally["kept"] += 1
        return reply
