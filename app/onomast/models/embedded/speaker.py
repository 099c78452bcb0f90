"""A chat model's next-token chances, with the work on the last sequence reused for the next."""

from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache

from onomast.errors import ModelError
from onomast.models.embedded.tokens import Tokens, shared_length

# Feeding a long prompt in steps bounds the memory that it takes.
_STEP = 512
_REWINDABLE = {"full_attention", "sliding_attention", "chunked_attention"}


class Speaker:
    def __init__(self, model: Any) -> None:
        if set(getattr(model.config.get_text_config(), "layer_types", None) or ()) - _REWINDABLE:
            raise ModelError(
                f"{model.name_or_path} has recurrent layers, which guided decoding cannot rewind. "
                "Serve it with Ollama, or choose another model."
            )
        self._model = model
        self._cache = DynamicCache()
        self._held: Tokens = ()

    @property
    def stop_tokens(self) -> set[int]:
        stops = self._model.generation_config.eos_token_id
        return set(stops) if isinstance(stops, list) else {stops}

    def held_of(self, tokens: Tokens) -> int:
        """How many of these tokens need not be fed again."""
        return shared_length(self._held, tokens)

    def chances(self, tokens: Tokens, last: int = 1) -> Tensor:
        """Log chances for the token after each of the `last` tokens."""
        kept = min(self.held_of(tokens), len(tokens) - last)
        # If feeding fails half way, the next call starts afresh.
        cache, held = self._cache, self._held
        self._cache, self._held = DynamicCache(), ()
        cache.crop(kept - len(held))
        while len(tokens) - kept > _STEP + last:
            self._feed(tokens[kept : kept + _STEP], cache, 1)
            kept += _STEP
        scores = self._feed(tokens[kept:], cache, last)
        self._cache, self._held = cache, tokens
        return scores.float().log_softmax(-1).cpu()

    def _feed(self, tokens: Tokens, cache: Any, last: int) -> Tensor:
        inputs = torch.tensor([tokens], device=self._model.device)
        scores: Tensor = self._model(inputs, cache=cache, use_cache=True, logits_to_keep=last).logits[0, -last:]
        return scores


def generate(speaker: Speaker, prompt: Tokens, limit: int, temperature: float, seed: int) -> tuple[Tokens, bool]:
    """A free reply, and whether the model ended it within the limit."""
    chance = torch.Generator().manual_seed(seed)
    reply: Tokens = ()
    while len(reply) < limit:
        scores = speaker.chances(prompt + reply)[0]
        if temperature:
            token = int(torch.multinomial((scores / temperature).softmax(0), 1, generator=chance))
        else:
            token = int(scores.argmax())
        if token in speaker.stop_tokens:
            return reply, True
        reply += (token,)
    return reply, False
