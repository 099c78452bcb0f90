"""Guided decoding in one pass, for a model with an adapter: the source is fed once, and a tag is chosen for each word.

The lower layers of the chat model stay as they are, the next few carry the adapter, and the rest are not needed.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from torch import Tensor

from onomast.document import Span
from onomast.labels import USUAL_LABELS, standard_label
from onomast.models.embedded.head import Types
from onomast.models.embedded.layers import Prompt, word_states
from onomast.models.embedded.tokens import ChatTokens, Spelled, Tokens
from onomast.models.tagger import tags
from onomast.prompting.messages import Message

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


class Reader:
    def __init__(self, model: Any, tokens: ChatTokens) -> None:
        """`model` holds only the layers that are read, and a `tag_head`."""
        self._model, self._decoder, self._tokens = model, model.get_decoder(), tokens
        layers = list(self._decoder.layers)
        self._taps = tapped_layers(len(layers))
        self.lower = Prompt(self._decoder, layers[: self._taps[-1]])
        self.upper = Prompt(self._decoder, layers[self._taps[-1] :])
        self._types = Prompt(self._decoder, self.lower.layers)
        self._described = lru_cache(maxsize=512)(self._describe)

    def prepare(self, prompt: Tokens) -> int:
        """Feeds what is new in the prompt, and returns how many of its tokens were kept."""
        self.lower.change(prompt, self.embedded(prompt))
        return self.upper.change(prompt, self.lower.states)

    def candidates(
        self, texts: Sequence[Spelled], labels: Sequence[str], types: Types, bonus: float
    ) -> list[list[Span]]:
        """Each text's possible names after the prepared prompt, with their confidence.

        `bonus` is added to the scores of types other than the usual ones, which a general adapter seldom saw.
        """
        scores = self._model.tag_head(self.tuned(texts, self.frozen(texts)), types)
        scores[:, 1:] += bonus * (1 - types.standard.sum(1)).repeat_interleave(2)
        by_text = zip(texts, scores.softmax(1).cpu().split([len(text.words) for text in texts]), strict=True)
        return [list(tags.decode(text.words, rows.numpy(), labels)) for text, rows in by_text]

    def types(self, wordings: Sequence[tuple[str, str]]) -> Types:
        """From each type's label and description."""
        states = [self._described(*wording) for wording in wordings]
        standard = [[standard_label(label) == known for known in USUAL_LABELS] for label, _ in wordings]
        return Types(states, torch.tensor(standard, dtype=torch.float32, device=states[0].device))

    def embedded(self, tokens: Tokens) -> Tensor:
        states: Tensor = self._decoder.embed_tokens(torch.tensor(tokens, device=self._decoder.device))
        return states

    def frozen(self, texts: Sequence[Spelled]) -> list[Frozen]:
        lengths = [length for text in texts for length in text.lengths]
        states = list(self.lower.feed([self.embedded(text.tokens) for text in texts]))
        words = torch.stack([word_states(states[tap - 1], lengths) for tap in self._taps], dim=1)
        by_token = torch.split(states[-1], [len(text.tokens) for text in texts])
        return list(map(Frozen, by_token, torch.split(words, [len(text.words) for text in texts])))

    def tuned(self, texts: Sequence[Spelled], frozen: Sequence[Frozen]) -> list[Tensor]:
        """For each text, the states of its words at all four depths."""
        *_, states = self.upper.feed([text.tokens for text in frozen])
        last = word_states(states, [length for text in texts for length in text.lengths])
        by_text = torch.split(last, [len(text.words) for text in texts])
        return [torch.cat([text.words, top[:, None]], dim=1) for text, top in zip(frozen, by_text, strict=True)]

    @torch.no_grad()
    def _describe(self, label: str, description: str) -> Tensor:
        """The frozen layers' reading of a type's line, token by token."""
        opening = self._tokens.before(_BEFORE_TYPES, "")
        self._types.change(opening, self.embedded(opening))
        line = self._tokens.plain(f" {label.replace('_', ' ').title()}: {description}")[:_LONGEST_DESCRIPTION]
        states = list(self._types.feed([self.embedded(line)]))
        return torch.stack([word_states(states[tap - 1], [1] * len(line)) for tap in self._taps], dim=1)
