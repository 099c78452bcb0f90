"""Guided decoding in one pass, for a model with an adapter: the source is fed once, and a tag is chosen for each word.

The lower layers of the chat model stay as they are, the next few carry the adapter, and the rest are not needed.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM

from onomast.document import Span
from onomast.labels import standard_label
from onomast.models.embedded.head import STANDARD_LABELS, TagHead, Types
from onomast.models.embedded.layers import PLAIN_ATTENTION, Prompt, word_states
from onomast.models.embedded.tokens import ChatTokens, Spelled, Tokens
from onomast.models.embedded.weights import Weights
from onomast.models.int8 import quantise
from onomast.models.runtime import Runtime, load_model
from onomast.models.tagger import tags
from onomast.prompting.messages import Message

# Attention over a pack costs its square, and on a CPU the matrix kernels gain nothing from more rows.
_CPU_PACK, _GPU_PACK = 384, 4096
_LONGEST_DESCRIPTION = 96
_BEFORE_TYPES = (Message("user", "The types are:\n-"),)


class Frozen(NamedTuple):
    """What the layers without an adapter make of a text: each token's last state, and each word's at three depths."""

    tokens: Tensor
    words: Tensor


def tapped_layers(layers: int) -> tuple[int, int, int]:
    """After how many layers the words are looked at, besides the last. The adapter begins after the third."""
    early, middle, late = (max(1, layers * sevenths // 7) for sevenths in (1, 3, 5))
    return early, middle, late


def load_reading_layers(weights: Weights, layers: int, runtime: Runtime) -> Any:
    """The first layers of the chat model, with an untrained `tag_head`."""
    model = load_model(AutoModelForCausalLM, weights.base, weights.revision, runtime, num_hidden_layers=layers)
    if runtime.device.type == "cpu":
        model.set_attn_implementation(PLAIN_ATTENTION)
    model.tag_head = TagHead(model.config.hidden_size).to(runtime.device)
    return model


class Reader:
    def __init__(self, model: Any, tokens: ChatTokens) -> None:
        """`model` holds only the layers that are read, and a `tag_head`."""
        self._model, self._decoder, self._tokens = model, model.get_decoder(), tokens
        layers = list(self._decoder.layers)
        self._taps = tapped_layers(len(layers))
        self.lower = Prompt(self._decoder, layers[: self._taps[-1]])
        self.upper = Prompt(self._decoder, layers[self._taps[-1] :])
        self._types = Prompt(self._decoder, self.lower.layers)
        self.described = lru_cache(maxsize=1024)(self._described)

    @classmethod
    def load(cls, weights: Weights, tokens: ChatTokens, runtime: Runtime) -> Self:
        assert weights.adapter
        model = weights.adapter.merged_into(load_reading_layers(weights, weights.adapter.info["layers"], runtime))
        if runtime.precision == "int8":
            quantise(model.get_decoder())
        return cls(model, tokens)

    def prepare(self, prompt: Tokens) -> int:
        """Feeds what is new in the prompt, and returns how many of its tokens were kept."""
        self.lower.change(prompt, self.embedded(prompt))
        return self.upper.change(prompt, self.lower.states)

    def candidates(
        self, texts: Sequence[Spelled], labels: Sequence[str], descriptions: Sequence[str]
    ) -> list[list[Span]]:
        """Each text's possible names after the prepared prompt, with their confidence."""
        types = self.types(list(zip(labels, descriptions, strict=True)))
        distinct = {(text.tokens, text.lengths): text for text in texts if text.words}
        chances = {}
        for pack in packs(list(distinct.values()), _CPU_PACK if types.states.is_cpu else _GPU_PACK):
            scores = self._model.tag_head(self.tuned(pack, self.frozen(pack)), types)
            for text, rows in zip(pack, scores.softmax(1).cpu().split([len(text.words) for text in pack]), strict=True):
                chances[text.tokens, text.lengths] = rows.numpy()
        return [
            list(tags.decode(text.words, chances[text.tokens, text.lengths], labels)) if text.words else []
            for text in texts
        ]

    def types(self, wordings: Sequence[tuple[str, str]]) -> Types:
        """From each type's label and description."""
        states = torch.stack([self.described(*wording) for wording in wordings])
        standard = [[standard_label(label) == known for known in STANDARD_LABELS] for label, _ in wordings]
        return Types(states, states.new_tensor(standard))

    def embedded(self, tokens: Tokens) -> Tensor:
        states: Tensor = self._decoder.embed_tokens(torch.tensor(tokens, device=self._decoder.device))
        return states

    def frozen(self, texts: Sequence[Spelled]) -> list[Frozen]:
        lengths = [length for text in texts for length in text.lengths]
        states = list(self.lower.feed([self.embedded(text.tokens) for text in texts]))
        words = torch.stack([word_states(states[tap - 1], lengths) for tap in self._taps], dim=1)
        by_token = states[-1].split([len(text.tokens) for text in texts])
        return list(map(Frozen, by_token, words.split([len(text.words) for text in texts])))

    def tuned(self, texts: Sequence[Spelled], frozen: Sequence[Frozen]) -> list[Tensor]:
        """For each text, the states of its words at all four depths."""
        *_, states = self.upper.feed([text.tokens for text in frozen])
        last = word_states(states, [length for text in texts for length in text.lengths])
        by_text = last.split([len(text.words) for text in texts])
        return [torch.cat([text.words, top[:, None]], dim=1) for text, top in zip(frozen, by_text, strict=True)]

    @torch.no_grad()
    def _described(self, label: str, description: str) -> Tensor:
        """The frozen layers' reading of a type's line, as if it were one long word."""
        opening = self._tokens.before(_BEFORE_TYPES, "")
        self._types.change(opening, self.embedded(opening))
        line = self._tokens.plain(f" {label.replace('_', ' ').title()}: {description}")[:_LONGEST_DESCRIPTION]
        states = list(self._types.feed([self.embedded(line)]))
        return torch.stack([word_states(states[tap - 1], [1] * len(line)).mean(0) for tap in self._taps])


def packs(texts: Sequence[Spelled], size: int) -> Iterator[list[Spelled]]:
    """Runs of texts with at most `size` tokens together, or one longer text."""
    pack: list[Spelled] = []
    for text in texts:
        if pack and sum(len(other.tokens) for other in pack) + len(text.tokens) > size:
            yield pack
            pack = []
        pack.append(text)
    if pack:
        yield pack
