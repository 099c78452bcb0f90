"""Answers each request by reading with the adapter, by inline guided decoding, or by free generation."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import torch

from onomast.document import Span
from onomast.models.chat import Reply, Request
from onomast.models.embedded.facts import Facts
from onomast.models.embedded.inline import InlineReply
from onomast.models.embedded.network import speaking_network
from onomast.models.embedded.pool import ReaderPool, Reading
from onomast.models.embedded.speaker import Speaker, generate
from onomast.models.runtime import choose_runtime, enough_memory
from onomast.replies.tags import render
from onomast.settings import Settings

_VOTE_TEMPERATURE = 0.7
_OVERFLOW = Reply(outcome="overflow", detail="the prompt and the text do not fit the model's window")


class Engine:
    """Loads each part on first use. One thread at a time may call `answer`."""

    def __init__(self, facts: Facts, settings: Settings, threshold: float) -> None:
        self._weights, self._window, self._tokens = facts.weights, facts.window, facts.tokens
        self._settings, self._threshold = settings, threshold
        self._runtime = choose_runtime(settings.device, settings.precision)

    @cached_property
    def _speaker(self) -> Speaker:
        runtime = self._runtime
        if self._weights.adapter and runtime.dtype == torch.bfloat16:
            # Beside an adapter it only drafts a few lines, which does not repay the time and memory of making int8.
            runtime = replace(runtime, precision="bf16")
        return Speaker(speaking_network(self._weights, runtime))

    @cached_property
    def _readers(self) -> ReaderPool:
        assert self._weights.adapter
        return ReaderPool(self._weights.adapter, self._tokens, self._runtime)

    def answer(self, requests: list[Request]) -> list[Reply]:
        with torch.no_grad(), enough_memory():
            replies = self._read(requests) if self._weights.adapter else {}
            return [replies.get(index) or self._speak(request) for index, request in enumerate(requests)]

    def _read(self, requests: list[Request]) -> dict[int, Reply]:
        """The replies to the guided requests, by index."""
        replies, readings = {}, {}
        for index, request in enumerate(requests):
            if guide := request.guide:
                prompt, text = self._tokens.before(request.messages, guide.text), self._tokens.spell(guide.text)
                if self._fits(len(prompt) + len(text.tokens)):
                    readings[index] = Reading(prompt, tuple(zip(guide.labels, guide.descriptions, strict=True)), text)
                else:
                    replies[index] = _OVERFLOW
        answers = self._readers.read(list(readings.values())) if readings else []
        for (index, (prompt, _, text)), found in zip(readings.items(), answers, strict=True):
            bar = _Bar(self._threshold, requests[index])
            names = [name for name in found.candidates if (name.confidence or 0) >= bar.draw()]
            replies[index] = _marked(requests[index], names, _usage(len(prompt) + len(text.tokens), found.cached, 0))
        return replies

    def _speak(self, request: Request) -> Reply:
        prompt, guide = self._tokens.chat(request.messages), request.guide
        if not self._fits(len(prompt) + (len(self._tokens.plain(guide.text)) if guide else 1)):
            return _OVERFLOW
        cached = self._speaker.held_of(prompt)
        if guide:
            reply = InlineReply(self._speaker, self._tokens, prompt, guide)
            names = list(reply.names(_Bar(self._threshold, request).draw))
            return _marked(request, names, _usage(len(prompt), cached, reply.length))
        limit = min(request.max_tokens, self._window - len(prompt)) if self._window else request.max_tokens
        temperature = self._settings.temperature
        if temperature is None:
            temperature = _VOTE_TEMPERATURE if request.vote else 0
        said, ended = generate(self._speaker, prompt, limit, temperature, request.vote)
        return Reply(
            self._tokens.text(said), "complete" if ended else "cut", "", _usage(len(prompt), cached, len(said))
        )

    def _fits(self, length: int) -> bool:
        return not self._window or length <= self._window


class _Bar:
    """The confidence that a name needs. After the first vote it is random, with the threshold as its median."""

    def __init__(self, threshold: float, request: Request) -> None:
        self._threshold = threshold
        self._chance = random.Random(ascii((request.vote, request.guide))) if request.vote else None

    def draw(self) -> float:
        luck = self._chance.uniform(0.001, 0.999) if self._chance else 0.5
        return self._threshold * luck / (self._threshold * luck + (1 - self._threshold) * (1 - luck))


def _marked(request: Request, names: Iterable[Span], usage: Mapping[str, int]) -> Reply:
    assert request.guide
    spans = tuple(sorted(names, key=lambda name: name.start))
    return Reply(render(request.guide.text, spans), usage=usage, spans=spans)


def _usage(given: int, cached: int, said: int) -> dict[str, int]:
    return {"input_tokens": given, "cached_tokens": cached, "output_tokens": said}
