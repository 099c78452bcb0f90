"""The layer that chooses tags: it compares each word, in its sentence, with each type, as the profile describes it."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, pad, rms_norm

from onomast.labels import USUAL_LABELS

_DEPTHS = 4
_WIDTH = 384
_CUES = 32
_BLOCKS = 3
_REACH = 2
_DROPOUT = 0.3


class Types(NamedTuple):
    """For each type, the states of its description's tokens, and a row of 0 and 1 for the standard label it has."""

    states: Sequence[Tensor]
    standard: Tensor


class Standardiser(nn.Module):
    """A few channels of a decoder's states are huge, and would drown the others."""

    centre: Tensor
    spread: Tensor

    def __init__(self, *shape: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(shape))
        self.register_buffer("spread", torch.ones(shape))

    def fit(self, samples: Tensor) -> None:
        self.centre.copy_(samples.float().mean(0))
        self.spread.copy_(samples.float().std(0, correction=0).clamp_min(0.02))

    def forward(self, states: Tensor) -> Tensor:
        return (states - self.centre.to(states.dtype)) / self.spread.to(states.dtype)


class Neighbours(nn.Module):
    """Maps each row, with those within reach on either side, to a new row."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear((2 * _REACH + 1) * inputs, outputs)

    def forward(self, rows: Tensor, owners: Tensor) -> Tensor:
        """`owners` numbers the text of each row. Rows of another text are left out."""
        spare = (0, 0) * (rows.dim() - 1)
        padded, padded_owners = pad(rows, (*spare, _REACH, _REACH)), pad(owners, (_REACH, _REACH), value=-1)
        near = []
        for shift in range(2 * _REACH + 1):
            same = padded_owners[shift : shift + len(rows)] == owners
            near.append(padded[shift : shift + len(rows)] * same.view(-1, *[1] * (rows.dim() - 1)))
        mapped: Tensor = self.linear(torch.cat(near, dim=-1))
        return mapped


class TagHead(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.word_scale = Standardiser(_DEPTHS, size)
        self.type_scale = Standardiser(_DEPTHS - 1, size)
        self.words = nn.Linear(_DEPTHS * size, _WIDTH)
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(_BLOCKS + 1))
        self.blocks = nn.ModuleList(Neighbours(_WIDTH, _WIDTH) for _ in range(_BLOCKS))
        self.stress = nn.Linear((_DEPTHS - 1) * size, 1, bias=False)
        self.types = nn.Linear(size, _WIDTH, bias=False)
        self.standard = nn.Linear(len(USUAL_LABELS), _WIDTH, bias=False)
        self.edges = nn.Linear(_WIDTH, 2)
        self.likeness = Neighbours(_DEPTHS - 1, _CUES)
        self.cues = nn.Linear(_WIDTH, _CUES)
        nn.init.zeros_(self.stress.weight)
        nn.init.constant_(self.edges.bias, -4)

    def forward(self, texts: Sequence[Tensor], types: Types) -> Tensor:
        """Scores for the words of all texts, in the order of `tagger.tags`."""
        device = types.standard.device
        owners = torch.repeat_interleave(torch.tensor([len(text) for text in texts], device=device))
        states, described = self.word_scale(torch.cat(list(texts))), self._summed_up(types.states)
        words = self._in_context(states, owners)

        # What training taught about types like this one. It is often withheld, so that likeness alone must serve too.
        taught = self.types(self._thinned(described[:, 1:].mean(1)))
        if self.training:
            taught = taught * (torch.rand(len(taught), 1, device=device) > 0.5)
        fit = words @ (taught + self.standard(types.standard)).T / _WIDTH**0.5

        # How like the description the chat model itself finds the word and its neighbours: this holds for any type.
        likeness = torch.einsum("wds,tds->wtd", states[:, :-1], described) * (10 / states.shape[-1])
        fit = fit + (gelu(self.likeness(likeness, owners)) * self.cues(words)[:, None]).sum(-1)
        return pad((fit[:, :, None] + self.edges(words)[:, None]).flatten(1).float(), (1, 0))

    def _summed_up(self, descriptions: Sequence[Tensor]) -> Tensor:
        """One state for each type, in which the telling words of its description weigh most."""
        tokens, lengths = self.type_scale(torch.cat(list(descriptions))), [len(rows) for rows in descriptions]
        stresses = (0.3 * self.stress(tokens.flatten(1))).float().split(lengths)
        parts = zip(tokens.split(lengths), stresses, strict=True)
        sums = torch.stack([(rows * stress.softmax(0)[..., None]).sum(0) for rows, stress in parts])
        return rms_norm(sums, sums.shape[-1:])

    def _in_context(self, states: Tensor, owners: Tensor) -> Tensor:
        """The chat model reads from left to right, so the words that follow come in here."""
        states = states.flatten(1)
        if self.training:  # one mask for each text, since drawing one for each word takes longer than all the rest
            states = states * self._thinned(states.new_ones(int(owners[-1]) + 1, states.shape[1]))[owners]
        words: Tensor = self.words(states)
        for norm, block in zip(self.norms, self.blocks, strict=False):
            words = words + gelu(block(self._thinned(norm(words)), owners))
        return self._thinned(self.norms[-1](words))

    def _thinned(self, values: Tensor) -> Tensor:
        return nn.functional.dropout(values, _DROPOUT, self.training)
