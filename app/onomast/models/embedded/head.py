"""The layer that chooses tags: it compares each word, in its sentence, with each type, as the profile describes it."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_DEPTHS = 4
_WIDTH = 384


class TagHead(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.words = nn.Linear(_DEPTHS * size, _WIDTH)
        self.types = nn.Linear(3 * size, 2 * _WIDTH)

    def forward(self, texts: Sequence[Tensor], types: Tensor) -> Tensor:
        """Scores for the words of all texts, in the order of `tagger.tags`."""
        words = self.words(torch.cat(list(texts)).flatten(1))
        return nn.functional.pad(words @ self.types(types.flatten(1)).view(-1, _WIDTH).T, (1, 0))
