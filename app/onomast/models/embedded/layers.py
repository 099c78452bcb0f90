"""Feeds several texts through some of a decoder's layers in one pass, each as if it alone followed the prompt."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

from onomast.models.embedded.tokens import Tokens, shared_length

# A prompt is always fed in the same blocks, so that its rounding does not depend on which prompt came before it.
_BLOCK = 64
PLAIN_ATTENTION = "onomast_plain"


class Prompt:
    """What some layers keep of the last prompt. A new one is fed only from where it differs."""

    def __init__(self, decoder: Any, layers: Sequence[Any]) -> None:
        self.decoder, self.layers = decoder, layers
        self.tokens: Tokens = ()
        self.states = torch.empty(0)
        self._memory: dict[int, tuple[Tensor, Tensor]] = {}
        self._remembering = False

    @torch.no_grad()
    def change(self, tokens: Tokens, states: Tensor) -> int:
        """`states` go into the first layer, and `self.states` come out of the last. Returns the tokens kept."""
        kept = len(tokens) if tokens == self.tokens else shared_length(self.tokens, tokens) // _BLOCK * _BLOCK
        self.tokens, self.states = tokens[:kept], self.states[:kept].to(states)
        self._remembering = True
        try:
            for start in range(kept, len(tokens), _BLOCK):
                *_, fed = self.feed([states[start : start + _BLOCK]])
                self.tokens, self.states = (
                    tokens[: start + _BLOCK],
                    torch.cat([self.states, fed]) if start else fed,
                )
        finally:
            self._remembering = False
        return kept

    def forget(self) -> None:
        self.tokens = ()

    def feed(self, texts: Sequence[Tensor]) -> Iterator[Tensor]:
        """The states after each layer, texts end to end. A token sees the prompt, and its own text up to itself."""
        states, behind = torch.cat(list(texts))[None], len(self.tokens)
        places = torch.cat([torch.arange(len(text)) for text in texts]).to(states.device)
        order = torch.arange(len(places), device=states.device)
        hidden = (order[None] > order[:, None]) | (order[None] < (order - places)[:, None])
        mask = states.new_zeros(1, 1, len(places), behind + len(places))
        mask[..., behind:].masked_fill_(hidden, torch.finfo(mask.dtype).min)
        rotation = self.decoder.rotary_emb(states, position_ids=(places + behind)[None])
        for layer in self.layers:
            states = layer(states, attention_mask=mask, position_embeddings=rotation, cache=self)
            yield states[0]

    def update(self, keys: Tensor, values: Tensor, layer: int, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        """What an attention layer calls on its cache."""
        if length := len(self.tokens):
            earlier_keys, earlier_values = self._memory[layer]
            keys = torch.cat([earlier_keys[..., :length, :], keys], dim=-2)
            values = torch.cat([earlier_values[..., :length, :], values], dim=-2)
        if self._remembering:
            self._memory[layer] = keys, values
        return keys, values


def word_states(states: Tensor, lengths: Sequence[int]) -> Tensor:
    """One row for each word: the state of its last token, which has seen it whole, plus the mean of all."""
    states = torch.nn.functional.rms_norm(states.float(), states.shape[-1:])
    counts = torch.tensor(lengths, device=states.device)
    owners = torch.repeat_interleave(counts)
    sums = states.new_zeros(len(counts), states.shape[-1]).index_add(0, owners, states)
    return (states[counts.cumsum(0) - 1] + sums / counts[:, None]) / 2


def _plain_attention(
    _layer: Any, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """Attention for one row of packed texts. On a CPU in bf16 it is twice as fast as torch's fused kernel."""
    keys, values = keys[0], values[0]
    if (sharing := queries.shape[1] // len(keys)) > 1:
        keys, values = keys.repeat_interleave(sharing, 0), values.repeat_interleave(sharing, 0)
    weights = torch.baddbmm(mask[0], queries[0], keys.mT, alpha=scaling).softmax(-1)
    return (weights @ values).transpose(0, 1)[None], None


AttentionInterface.register(PLAIN_ATTENTION, _plain_attention)
