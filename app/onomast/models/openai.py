"""`openai:` models: OpenAI itself, or any server with its chat API."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import httpx2
import openai

from onomast.errors import InputError, ModelError
from onomast.models.chat import HOSTED_CHUNK_SIZE, Limits, Outcome, Reply, Request
from onomast.models.complaints import Complaint
from onomast.models.remote import Clients, Lost, PassingFault, RemoteModel, Throttled, Unreachable, public_address
from onomast.settings import Settings
from onomast.text.tokens import source_tokens

_OFFICIAL = "https://api.openai.com/v1"
_LARGEST_REPLY = 16_384


def load(name: str, settings: Settings) -> "OpenAIModel":
    if not name:
        raise InputError("Name the model too, such as openai:gpt-4o.")
    return OpenAIModel(name, settings)


@dataclass(frozen=True)
class Endpoint:
    """`address` is the `url` without credentials."""

    url: str = field(repr=False)
    key: str = field(repr=False)
    address: str

    @classmethod
    def of(cls, settings: Settings) -> Self:
        url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or _OFFICIAL
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelError("OPENAI_API_KEY holds characters that no key has. Copy it again.")
        return cls(url, key, public_address(url))

    @property
    def keywords(self) -> dict[str, Any]:
        """For the SDK's clients, which insist on a key."""
        return {"base_url": self.url, "api_key": self.key or "none"}

    def check_key(self) -> None:
        if self.address == _OFFICIAL and not self.key:
            raise ModelError("Set OPENAI_API_KEY, or name another server with --base-url.")


class OpenAIModel(RemoteModel):
    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(settings, concurrency=8)
        self.name = name
        self._endpoint = Endpoint.of(settings)
        self._address = self._endpoint.address
        certificates = cache(httpx2.create_ssl_context)
        self._clients = Clients(
            lambda: openai.AsyncOpenAI(
                **self._endpoint.keywords,
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=10),
                http_client=openai.DefaultAsyncHttpxClient(verify=certificates()),
            )
        )
        # Ollama reads only max_tokens, and OpenAI's reasoning models only max_completion_tokens.
        self._reasons = self._address == _OFFICIAL
        self.unsupported = {"max_tokens"} if self._address == _OFFICIAL else set()

    @property
    def identity(self) -> Mapping[str, Any]:
        return {"model": f"openai:{self.name}", "endpoint": self._address, **self._settings.sampling}

    async def limits(self) -> Limits:
        return Limits(self._settings.window, HOSTED_CHUNK_SIZE)

    async def aclose(self) -> None:
        for client in self._clients.all:
            await client.close()

    def body(self, request: Request) -> dict[str, Any]:
        cap = "max_completion_tokens" if "max_tokens" in self.unsupported else "max_tokens"
        body = {
            "model": self.name,
            "messages": [{"role": message.role, "content": message.content} for message in request.messages],
            "temperature": self._settings.sampling["temperature"],
            "reasoning_effort": self._settings.reasoning,
            cap: min(request.max_tokens, _LARGEST_REPLY),
        }
        return {key: value for key, value in body.items() if value is not None and key not in self.unsupported}

    async def _send(self, request: Request) -> Reply:
        self._endpoint.check_key()
        body = self.body(request)
        try:
            with self._clients.one() as client:
                response = await client.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise Unreachable(
                    f"Cannot reach {self._address}. Is the server running, and --base-url right?"
                ) from error
            raise Lost("the connection to the server broke") from error
        except openai.APIStatusError as error:
            complaint = Complaint.of(error.status_code, error.body, self._endpoint.key)
            if (parameter := complaint.rejected_parameter) and parameter in body:
                self.unsupported.add(parameter)
                return await self._send(request)
            return self._refusal(complaint, _retry_after(error.response.headers))
        try:
            completion = response.json()
            reply = read_completion(completion)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise PassingFault(f"{self._address} did not answer with a chat completion; check --base-url") from error
        if completion.get("system_fingerprint") == "fp_ollama" and await self._ollama_lost_text(request, reply):
            return Reply(outcome="overflow", detail="Ollama cut the prompt to its window", usage=reply.usage)
        return reply

    def _refusal(self, complaint: Complaint, pause: float | None) -> Reply:
        status, detail = complaint.status, complaint.detail
        if status in (401, 403):
            raise ModelError(f"{self._address} refused the API key ({status}). Check OPENAI_API_KEY.")
        if status == 402 or "insufficient_quota" in (complaint.code, complaint.type):
            raise ModelError(f"The account's quota is used up. Add credit, then run again. ({detail})")
        if status == 404 or complaint.code == "model_not_found":
            raise ModelError(f"{self._address} has no model '{self.name}'. Check --model and --base-url. ({detail})")
        if reply := complaint.lasting_reply():
            return reply
        if complaint.may_pass:
            raise (Throttled if status == 429 or pause else PassingFault)(detail, pause)
        if self._answers:
            return Reply(outcome="failed", detail=detail)
        raise ModelError(f"{self._address} does not accept the request: {detail}")

    async def _ollama_lost_text(self, request: Request, reply: Reply) -> bool:
        """Through this API, Ollama cuts a long prompt, or slides its window during the reply, and answers 200."""
        read = reply.usage.get("input_tokens", 0)
        if 0 < read < sum(len(message.content.split()) for message in request.messages):
            return True
        try:
            with self._clients.one() as client:
                loaded = await client.get(str(client.base_url.join("../api/ps")), cast_to=httpx2.Response)
            windows = {
                model["name"].removesuffix(":latest"): model["context_length"] for model in loaded.json()["models"]
            }
            window: int = windows[self.name.removesuffix(":latest")]
        except (openai.APIError, ValueError, LookupError, TypeError):
            return False
        # Recent versions cut to about half the window, so a count that falls short of the estimate gives them away.
        expected = sum(source_tokens(message.content) for message in request.messages)
        return read + reply.usage.get("output_tokens", 0) >= window or (expected > window and 3 * read < 2 * expected)


def read_completion(completion: Mapping[str, Any]) -> Reply:
    choice = completion["choices"][0]
    message, usage = choice["message"], completion.get("usage") or {}
    counts = {
        "input_tokens": usage.get("prompt_tokens"),
        "output_tokens": usage.get("completion_tokens"),
        "cached_tokens": (usage.get("prompt_tokens_details") or {}).get("cached_tokens"),
    }
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")
    outcome: Outcome = "complete"
    detail = ""
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        outcome, detail = "refused", f"the model refused: {str(message.get('refusal') or 'content filter')[:200]}"
    elif choice.get("finish_reason") == "length":
        outcome, detail = "cut", "the reply was cut off at its length limit"
    return Reply(text, outcome, detail, {name: int(count) for name, count in counts.items() if count is not None})


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * seconds
    return None
