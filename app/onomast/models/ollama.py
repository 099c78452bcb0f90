"""`ollama:` models, through Ollama's own API, which can be told never to cut a prompt."""

import asyncio
import hashlib
import os
import re
from collections.abc import Mapping
from typing import Any

import httpx
import ollama

from onomast.errors import InputError, ModelError
from onomast.models.chat import Limits, Reply, Request
from onomast.models.remote import Clients, Lost, PassingFault, RemoteModel, Throttled, Unreachable, public_address
from onomast.settings import Settings

_WINDOW = 8_192
_OVERFLOW = re.compile(r"context (length|size|window)|too long|exceed", re.I)


def load(name: str, settings: Settings) -> "OllamaModel":
    if not name:
        raise InputError("Name the model too, such as ollama:qwen3:14b. `ollama list` shows yours.")
    return OllamaModel(name, settings)


class _Client(ollama.AsyncClient):
    """The official client, whose own `chat` cannot send `truncate` and `shift`."""

    @property
    def address(self) -> str:
        return public_address(self._client.base_url)

    async def chat_whole(self, **fields: Any) -> ollama.ChatResponse:
        body = fields | {"stream": False, "truncate": False, "shift": False}
        return await self._request(ollama.ChatResponse, "POST", "/api/chat", json=body)


class OllamaModel(RemoteModel):
    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(settings, concurrency=2)
        self._name = name
        host = settings.base_url or os.environ.get("OLLAMA_HOST")
        options = {"timeout": httpx.Timeout(None, connect=10), "verify": httpx.create_ssl_context()}
        self._clients = Clients(lambda: _Client(host and re.sub(r"/(v1|api)/?$", "", host), **options))
        try:
            with self._clients.one() as client:
                self._address = client.address
        except (ValueError, httpx.InvalidURL) as error:
            raise InputError("Ollama's address must look like http://localhost:11434.") from error
        self._window: int | None = None
        self._version: str | None = None
        self._asking = asyncio.Lock()

    @property
    def identity(self) -> Mapping[str, Any]:
        """Complete once `limits` has been awaited."""
        loaded = {"endpoint": self._address, "version": self._version, "window": self._window}
        return {"model": f"ollama:{self._name}", **loaded, **self._settings.sampling}

    async def limits(self) -> Limits:
        async with self._asking:
            # One size for the whole run: Ollama reloads the model whenever it changes.
            self._window = self._window or min(self._settings.window or _WINDOW, await self._trained_window())
        return Limits(self._window, chunk_size=2_000)

    async def aclose(self) -> None:
        for client in self._clients.all:
            await client.close()  # type: ignore[no-untyped-call]

    async def _trained_window(self) -> int:
        """Ollama silently lowers a larger `num_ctx` to this. Faults are left for the chat request to explain."""
        try:
            async with asyncio.timeout(30):
                with self._clients.one() as client:
                    shown = await client.show(self._name)
        except (ollama.ResponseError, httpx.HTTPError, OSError, ValueError):
            return 2**31
        # A name can be given to other weights. The Modelfile holds their digest, and lists its parameters in any order.
        self._version = hashlib.sha256("\n".join(sorted((shown.modelfile or "").splitlines())).encode()).hexdigest()
        facts = shown.modelinfo or {}
        return next((int(value) for key, value in facts.items() if key.endswith(".context_length")), 2**31)

    async def _send(self, request: Request) -> Reply:
        window = (await self.limits()).window
        options = {
            "num_ctx": window,
            "num_predict": request.max_tokens,
            "temperature": self._settings.sampling["temperature"],
            # Copying is repetition, so nothing may punish it.
            "repeat_penalty": 1.0,
            "presence_penalty": 0.0,
            "frequency_penalty": 0.0,
        }
        think = {None: False, "none": False, "on": True}.get(self._settings.reasoning, self._settings.reasoning)
        messages = [{"role": message.role, "content": message.content} for message in request.messages]
        try:
            with self._clients.one() as client:
                response = await client.chat_whole(model=self._name, messages=messages, options=options, think=think)
        except (ConnectionError, httpx.ConnectTimeout) as error:
            raise Unreachable(
                f"Cannot reach Ollama at {self._address}. Start it with `ollama serve`, or set OLLAMA_HOST."
            ) from error
        except httpx.HTTPError as error:
            raise Lost("the connection to Ollama broke") from error
        except ollama.ResponseError as error:
            return self._refusal(error)
        except (ValueError, TypeError) as error:
            raise PassingFault(f"{self._address} did not answer as Ollama does") from error

        text = response.message.content or ""
        usage = {"input_tokens": response.prompt_eval_count or 0, "output_tokens": response.eval_count or 0}
        if window and usage["input_tokens"] >= window:  # versions before 0.12.6 ignore `truncate`
            return Reply(outcome="overflow", detail="Ollama cut the prompt to its window", usage=usage)
        if response.done and response.done_reason == "stop":
            return Reply(text, usage=usage)
        return Reply(text, "cut", f"Ollama ended the reply early ({response.done_reason or 'repeated tokens'})", usage)

    def _refusal(self, error: ollama.ResponseError) -> Reply:
        status, said = error.status_code, " ".join(str(error.error).split())[:300]
        detail = f"Ollama answered {status}: {said}"
        if status == 404:
            raise ModelError(f"Ollama has no model '{self._name}'. Get it with: ollama pull {self._name}")
        if status != 429 and _OVERFLOW.search(said) and "deadline" not in said:
            return Reply(outcome="overflow", detail=detail)
        if "repeat" in said:
            return Reply(outcome="refused", detail=detail)
        if (status in (408, 429) or status >= 500) and "more system memory" not in said:
            raise (Throttled if status == 429 else PassingFault)(detail)
        raise ModelError(detail)
