"""How rows were sampled and depend on one another, and the variances that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from onomast_eval.inference.cells import Flags, Floats, Indexes
from onomast_eval.inference.equations import FitError, Rows


class Strata(NamedTuple):
    """Each row's stratum, and how many rows were drawn from each stratum, within this group of rows or not."""

    codes: Indexes
    drawn: Indexes


@dataclass(frozen=True)
class Sample:
    """`rows` holds every row with its predicted values, then the gold rows with their gold values.

    Without `strata`, each row or cluster is taken to have been drawn independently of the others.
    """

    rows: Rows
    is_gold: Flags
    probability: Floats
    clusters: Indexes | None = None
    strata: Strata | None = None

    @cached_property
    def gold(self) -> Indexes:
        return np.flatnonzero(self.is_gold)

    @cached_property
    def source(self) -> Indexes:
        """The row behind each entry of `rows`."""
        return np.concatenate([np.arange(len(self.is_gold)), self.gold])

    @cached_property
    def draws(self) -> Indexes:
        """What the sampling picked each row with: its cluster, if clusters are gold as wholes, or else itself."""
        if self.clusters is not None and not np.isin(self.clusters[~self.is_gold], self.clusters[self.gold]).any():
            return self.clusters
        return np.arange(len(self.is_gold))


def variances(sample: Sample, scores: Floats, shifts: Floats | None, counted: Indexes) -> tuple[Floats, Floats]:
    """The variance that comes from reviewing only a sample, and that which also lets the rows themselves vary.

    `scores` says how far each row moves the coefficients, and `shifts` how far each gold row does by being gold.
    """
    parts = scores if sample.clusters is None else sums(sample.clusters, scores)
    overall = (parts**2).sum(axis=0) * _small_sample_factor(sample, counted)
    if shifts is None:
        return 0 * overall, overall
    shifts = shifts * np.sqrt(1 - sample.probability[sample.gold, None])
    from_sampling = (sums(sample.draws[sample.gold], shifts) ** 2).sum(axis=0)
    saved = np.zeros_like(overall)
    if sample.strata:
        # With a fixed number from each stratum, what its rows have in common does not vary between samples.
        codes, drawn = sample.strata.codes[sample.gold], sample.strata.drawn
        common = sums(codes, shifts, len(drawn)) ** 2 - sums(codes, shifts**2, len(drawn))
        saved = (1 / np.maximum(drawn - 1, 1)) @ common
    rows = len(sample.gold)
    from_sampling = np.maximum(from_sampling - saved, 0) * rows / (rows - len(sample.rows.terms))
    return from_sampling, np.maximum(overall - saved, from_sampling) if sample.strata else overall


def effective_freedom(sample: Sample, shifts: Floats, share: Floats) -> Floats:
    """Satterthwaite's, which is small if a few gold rows make up most of the sampling's `share` of the variance."""
    squares = sums(sample.draws[sample.gold], shifts * np.sqrt(1 - sample.probability[sample.gold, None])) ** 2
    squares = squares[np.unique(sample.draws[sample.gold])]
    with np.errstate(all="ignore"):
        freedom = 2 * len(squares) * squares.mean(axis=0) ** 2 / squares.var(axis=0) / share**2
    return np.asarray(np.fmin(freedom, degrees_of_freedom(sample, sample.gold)))


def degrees_of_freedom(sample: Sample, at: Indexes) -> int:
    by_rows = len(at) - len(sample.rows.terms)
    return by_rows if sample.clusters is None else min(by_rows, len(np.unique(sample.clusters[at])) - 1)


def _small_sample_factor(sample: Sample, at: Indexes) -> float:
    """Stata's: HC1, or CR1 in which fixed effects that lie within clusters are not counted."""
    clusters = at if sample.clusters is None else sample.clusters[at]
    units = len(at) if sample.clusters is None else len(np.unique(clusters))
    parameters = len(sample.rows.terms) + bool(sample.rows.effects)
    for codes in sample.rows.effects:
        levels = len(np.unique(codes[at]))
        nested = len(np.unique(codes[at] * (clusters.max() + 1) + clusters)) == levels
        parameters += 0 if nested and sample.clusters is not None else levels - 1
    if len(at) <= parameters or units < 2:
        raise FitError(f"there are too few rows or clusters ({units}) for {parameters} coefficients")
    return units / (units - 1) * (len(at) - 1) / (len(at) - parameters)


def sums(groups: Indexes, values: Floats, size: int = 0) -> Floats:
    return np.column_stack([np.bincount(groups, column, size) for column in values.T])
