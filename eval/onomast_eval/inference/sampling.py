"""Seeded samples of documents. A design fixes one order of drawing, so a larger sample contains each smaller one."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from onomast.document import Document, Result
from onomast.errors import InputError
from onomast_eval.groups import known_keys, values_of
from onomast_eval.inference.cells import Floats
from onomast_eval.matching import ink

Allocation = Literal["proportional", "equal", "text"]
META_KEY = "sample"
LENGTH = "length"
_LEAST_PER_STRATUM = 2
_LENGTH_CLASSES = 4


class SampleDesign(BaseModel):
    model_config = ConfigDict(frozen=True)

    seed: int = 0
    strata: tuple[str, ...] = Field((), max_length=20)
    allocation: Allocation = "proportional"


class SampleRecord(SampleDesign):
    """What each sampled document carries in its metadata: enough to draw the same sample again."""

    size: int = Field(ge=1)
    corpus: str
    stratum: str
    probability: float

    @property
    def design(self) -> SampleDesign:
        return SampleDesign(seed=self.seed, strata=self.strata, allocation=self.allocation)


class Frame:
    """A corpus in the order in which a design draws it. The order of the files plays no part."""

    def __init__(self, results: Sequence[Result], design: SampleDesign) -> None:
        if not results:
            raise InputError("There are no documents to sample from.")
        self.results, self.design = results, design
        documents = [result.document for result in results]
        keys = [_hash(document.id, ink(document.text)) for document in documents]
        columns = [_stratum_values(documents, key) for key in design.strata]
        self.strata = [", ".join(column[index] for column in columns) for index in range(len(documents))]
        self.digest = _hash(*sorted(map(_hash, keys, self.strata)))[:16]

        members: defaultdict[str, list[int]] = defaultdict(list)
        for index in sorted(range(len(keys)), key=lambda index: _hash(str(design.seed), keys[index])):
            members[self.strata[index]].append(index)
        self.codes = np.unique(self.strata, return_inverse=True)[1]
        self.smallest = sum(min(len(indexes), _LEAST_PER_STRATUM) for indexes in members.values())
        self.order = [index for _, index in heapq.merge(*map(self._turns, members.values()), key=lambda turn: turn[0])]

    def probabilities(self, size: int) -> Floats:
        """Each document's chance to be in a sample of this size."""
        if size < self.smallest:
            raise InputError(
                f"The sample needs at least {self.smallest:,} documents, {_LEAST_PER_STRATUM} for each stratum, "
                f"and has {size:,}."
            )
        population = np.bincount(self.codes)
        return (np.bincount(self.codes[self.order[:size]], minlength=len(population)) / population)[self.codes]

    def draw(self, size: int, after: int = 0) -> Iterator[Result]:
        """The sample, less the first `after` documents, each with its record."""
        if size > len(self.results):
            raise InputError(f"A sample of {size:,} was asked for, but there are {len(self.results):,} documents.")
        probabilities = self.probabilities(size)
        return (self._recorded(index, size, float(probabilities[index])) for index in self.order[after:size])

    def _recorded(self, index: int, size: int, probability: float) -> Result:
        own: dict[str, Any] = {"probability": probability, "stratum": self.strata[index]}
        record = SampleRecord(**self.design.model_dump(), **own, size=size, corpus=self.digest)
        result = self.results[index]
        meta = {**result.document.meta, META_KEY: record.model_dump(mode="json")}
        return replace(result, document=replace(result.document, meta=meta))

    def _turns(self, members: list[int]) -> Iterator[tuple[tuple[float, str], int]]:
        """Sainte-Laguë's rule: unlike rounding shares, it never takes a document away as the sample grows."""
        characters = sum(len(self.results[index].text) + 1 for index in members)
        weight = {"proportional": len(members), "equal": 1, "text": characters}[self.design.allocation]
        for rank, index in enumerate(members):
            yield (0 if rank < _LEAST_PER_STRATUM else (rank + 0.5) / weight, self.strata[index]), index


def _stratum_values(documents: Sequence[Document], key: str) -> list[str]:
    if values := values_of(documents, key):
        return values
    if key.casefold() == LENGTH:
        lengths = [len(ink(document.text)) for document in documents]
        bounds = np.quantile(lengths, np.arange(1, _LENGTH_CLASSES) / _LENGTH_CLASSES)
        return [f"length {number + 1}/{_LENGTH_CLASSES}" for number in np.searchsorted(bounds, lengths)]
    keys = ", ".join(dict.fromkeys([LENGTH, *known_keys(documents)]))
    raise InputError(f"The documents have no '{key}'. They have: {keys}. A date gives year, decade and century.")


def _hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()
