"""How far a score could move with other documents of the same kind.

Every score here is a sum of numerators over a sum of denominators, one of each per document.
"""

import random
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from math import fsum, sqrt
from operator import itemgetter, sub
from statistics import NormalDist
from typing import NamedTuple

from onomast.document import Document

Fractions = Sequence[tuple[float, float]]
Column = tuple[float, ...]

LEVEL = 0.95
RESAMPLES = 2000
MIN_DOCUMENTS = 5
# Beyond this many documents, random groups of them are resampled: the same variance at a bounded cost.
_MAX_GROUPS = 400
_TIE = 1e-12


class Estimate(NamedTuple):
    """A value with its interval, which too few documents cannot give."""

    value: float
    low: float | None = None
    high: float | None = None


class Difference(NamedTuple):
    """One system's score less another's on the same documents. `p` is the chance of so large a gap by luck."""

    value: float
    low: float | None = None
    high: float | None = None
    p: float | None = None

    @property
    def clear(self) -> bool:
        if self.low is None or self.high is None or self.p is None:
            return False
        return self.p < 1 - LEVEL and not self.low <= 0 <= self.high


class Resampler:
    """Resamples a set of documents, in the same way for every system and whatever their order."""

    def __init__(self, documents: Sequence[Document]) -> None:
        order = sorted(range(len(documents)), key=lambda index: (documents[index].text, documents[index].id))
        random.Random(0).shuffle(order)
        self._order = order
        self._groups = min(len(order), _MAX_GROUPS)

    def estimate(self, fractions: Fractions) -> Estimate:
        parts, wholes = self._columns(fractions)
        value = _ratio(fsum(parts), fsum(wholes))
        if sum(map(bool, wholes)) < MIN_DOCUMENTS:
            return Estimate(value)
        draws = zip(_resampled(parts), _resampled(wholes), strict=True)
        return Estimate(value, *self._interval([part / whole for part, whole in draws if whole]))

    def difference(self, fractions: Fractions, reference: Fractions) -> Difference:
        """A paired bootstrap interval, and a randomisation test that swaps the two systems document by document."""
        columns = (*self._columns(fractions), *self._columns(reference))
        totals = [fsum(column) for column in columns]
        value = _gap(*totals)
        if self._groups < MIN_DOCUMENTS:
            return Difference(value)
        low, high = self._interval(list(map(_gap, *map(_resampled, columns))))
        parts, wholes = (list(map(sub, columns[index + 2], columns[index])) for index in (0, 1))
        as_large = 0
        for swapped in _swaps(self._groups):
            part, whole = sum(compress(parts, swapped)), sum(compress(wholes, swapped))
            gap = _gap(totals[0] + part, totals[1] + whole, totals[2] - part, totals[3] - whole)
            as_large += abs(gap) >= abs(value) - _TIE
        return Difference(value, low, high, (as_large + 1) / (RESAMPLES + 1))

    def _columns(self, fractions: Fractions) -> tuple[Column, Column]:
        shuffled = [fractions[index] for index in self._order]
        parts, wholes = ([fraction[side] for fraction in shuffled] for side in (0, 1))
        step = self._groups
        return (
            tuple(fsum(parts[group::step]) for group in range(step)),
            tuple(fsum(wholes[group::step]) for group in range(step)),
        )

    def _interval(self, values: list[float]) -> tuple[float, float]:
        """Percentiles, moved outwards as Student's t is: plain ones are too narrow for a few documents."""
        normal, freedom = NormalDist(), self._groups - 1
        z = normal.inv_cdf((1 + LEVEL) / 2)
        t = z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)  # Cornish-Fisher
        tail = int(normal.cdf(-t * sqrt(self._groups / freedom)) * len(values))
        values.sort()
        return values[tail], values[-1 - tail]


def allow_for_many(differences: Sequence[Difference]) -> list[Difference]:
    """Holm's correction: among many comparisons, one will look clear by luck."""
    ranked = sorted((difference.p, index) for index, difference in enumerate(differences) if difference.p is not None)
    corrected, floor = list(differences), 0.0
    for rank, (p, index) in enumerate(ranked):
        floor = max(floor, min(1.0, p * (len(ranked) - rank)))
        corrected[index] = differences[index]._replace(p=floor)
    return corrected


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole > _TIE else 0.0


def _gap(part: float, whole: float, reference_part: float, reference_whole: float) -> float:
    return _ratio(part, whole) - _ratio(reference_part, reference_whole)


@lru_cache(maxsize=256)  # measures and schemes share most of their columns
def _resampled(column: Column) -> list[float]:
    return [sum(draw(column)) for draw in _draws(len(column))]


@lru_cache(maxsize=16)
def _draws(size: int) -> list[Callable[[Column], Column]]:
    generator = random.Random(0)
    return [itemgetter(*generator.choices(range(size), k=size)) for _ in range(RESAMPLES)]


@lru_cache(maxsize=16)
def _swaps(size: int) -> list[bytes]:
    generator = random.Random(0)
    return [bytes(generator.choices((0, 1), k=size)) for _ in range(RESAMPLES)]
