"""The four SemEval schemes, and the counts and measures that they give."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal, NamedTuple, get_args

from nervaluate import Evaluator

from onomast_eval.pairing import Kind, Name

Scheme = Literal["strict", "exact", "partial", "ent_type"]
Measure = Literal["precision", "recall", "f1", "f2"]
SCHEMES: tuple[Scheme, ...] = get_args(Scheme)
MEASURES: tuple[Measure, ...] = get_args(Measure)

# The weight of gold names in each measure's denominator; predicted names have the rest.
_GOLD_SHARE: dict[Measure, float] = {"precision": 0, "recall": 1, "f1": 1 / 2, "f2": 4 / 5}

_GOLD: Name = (0, 6, "A")
_SPECIMENS: dict[Kind, tuple[list[Name], list[Name]]] = {
    "correct": ([_GOLD], [_GOLD]),
    "boundary": ([_GOLD], [(0, 3, "A")]),
    "label": ([_GOLD], [(0, 6, "B")]),
    "label and boundary": ([_GOLD], [(0, 3, "B")]),
    "missed": ([_GOLD], []),
    "spurious": ([], [_GOLD]),
}


class Counts(NamedTuple):
    """nervaluate's five counts. A measure whose denominator is zero is 0."""

    correct: int = 0
    incorrect: int = 0
    partial: int = 0
    missed: int = 0
    spurious: int = 0

    @property
    def possible(self) -> int:
        """The number of gold names."""
        return self.correct + self.incorrect + self.partial + self.missed

    @property
    def actual(self) -> int:
        """The number of predicted names."""
        return self.correct + self.incorrect + self.partial + self.spurious

    def fraction(self, measure: Measure) -> tuple[float, float]:
        """Numerator and denominator. Both add up over documents."""
        return self.correct + self.partial / 2, self.actual + _GOLD_SHARE[measure] * (self.possible - self.actual)

    def value(self, measure: Measure) -> float:
        numerator, denominator = self.fraction(measure)
        return numerator / denominator if denominator else 0.0

    @property
    def precision(self) -> float:
        return self.value("precision")

    @property
    def recall(self) -> float:
        return self.value("recall")

    @property
    def f1(self) -> float:
        return self.value("f1")

    @property
    def f2(self) -> float:
        return self.value("f2")


def total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


@lru_cache(maxsize=4096)  # short documents repeat the same few tallies
def count(kinds: frozenset[tuple[Kind, int]], scheme: Scheme) -> Counts:
    """The counts for so many pairs of each kind."""
    return total(Counts(*(number * part for part in _verdicts(kind)[scheme])) for kind, number in kinds)


@cache
def _verdicts(kind: Kind) -> dict[Scheme, Counts]:
    """nervaluate's verdict on a pair depends on its kind alone, so it judges one pair of each kind."""
    gold, predicted = (
        [[{"start": start, "end": end - 1, "label": label} for start, end, label in names]]  # its ends are inclusive
        for names in _SPECIMENS[kind]
    )
    overall = Evaluator(gold, predicted, tags=["A", "B"], loader="dict").evaluate()["overall"]
    return {scheme: Counts(*(getattr(overall[scheme], field) for field in Counts._fields)) for scheme in SCHEMES}
