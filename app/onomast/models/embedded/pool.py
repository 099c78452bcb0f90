"""Shares the texts of a batch out among readers, one for each core of a CPU or one for a GPU."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from onomast.document import Span
from onomast.models.adapters import Adapter
from onomast.models.embedded.head import Types
from onomast.models.embedded.network import reading_network
from onomast.models.embedded.reader import Reader
from onomast.models.embedded.tokens import ChatTokens, Spelled, Tokens
from onomast.models.runtime import Runtime, workers

# Tokens in one pass. A CPU gains little from packing texts, and alone a text is rounded alike in every run.
_CPU_PACK, _GPU_PACK = 0, 4096


class Reading(NamedTuple):
    """A text to read after a prompt, for these types as (label, description)."""

    prompt: Tokens
    types: tuple[tuple[str, str], ...]
    text: Spelled


class Found(NamedTuple):
    """`cached` counts the tokens of the prompt that were not fed again."""

    candidates: list[Span]
    cached: int


class ReaderPool:
    """The readers share the weights, and each keeps its own last prompt."""

    def __init__(self, adapter: Adapter, tokens: ChatTokens, runtime: Runtime) -> None:
        self._workers, self._own, self._tokens = workers(runtime), threading.local(), tokens
        self._model = reading_network(adapter, runtime, self._workers.map)
        self._describer = Reader(self._model, tokens)
        self._bonus: float = adapter.info["other_type_bonus"]
        self._pack = _CPU_PACK if runtime.device.type == "cpu" else _GPU_PACK

    def read(self, readings: Sequence[Reading]) -> list[Found]:
        """Equal readings, such as the votes on one text, are done once."""
        packs = list(_packs([reading for reading in dict.fromkeys(readings) if reading.text.words], self._pack))
        # One at a time, since the tokenizer must not be used by two threads at once.
        types = [self._workers.submit(self._describer.types, pack[0].types).result() for pack in packs]
        found: dict[Reading, Found] = {}
        for pack, answers in zip(packs, self._workers.map(self._read_pack, packs, types), strict=True):
            found.update(zip(pack, answers, strict=True))
        return [found.get(reading, Found([], 0)) for reading in readings]

    @torch.no_grad()
    def _read_pack(self, pack: Sequence[Reading], types: Types) -> list[Found]:
        if not hasattr(self._own, "reader"):
            self._own.reader = Reader(self._model, self._tokens)
        prompt, labels = pack[0].prompt, [label for label, _ in pack[0].types]
        cached = self._own.reader.prepare(prompt)
        candidates = self._own.reader.candidates([reading.text for reading in pack], labels, types, self._bonus)
        return [Found(names, len(prompt) if index else cached) for index, names in enumerate(candidates)]


def _packs(readings: Sequence[Reading], size: int) -> Iterator[list[Reading]]:
    """Readings with the same prompt and types, of at most `size` tokens together, or else a single one."""
    groups = defaultdict(list)
    for reading in readings:
        groups[reading.prompt, reading.types].append(reading)
    for first, *others in groups.values():
        pack = [first]
        for reading in others:
            if sum(len(one.text.tokens) for one in (*pack, reading)) > size:
                yield pack
                pack = []
            pack.append(reading)
        yield pack
