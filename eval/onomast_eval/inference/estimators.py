"""The four methods, each a choice of weights in the same equations.

After Angelopoulos et al. (2023) for PPI and Egami et al. (2023) for DSL.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from onomast_eval.inference.cells import Floats, Indexes
from onomast_eval.inference.equations import LINEAR, Family, FitError, Rows, check_rank, solve
from onomast_eval.inference.sandwich import Sample, degrees_of_freedom, effective_freedom, sums, variances

Method = Literal["naive", "gold", "ppi", "dsl"]
METHODS: tuple[Method, ...] = ("naive", "gold", "ppi", "dsl")
LEVEL = 0.95
MIN_GOLD_PER_EFFECT = 20


class Fit(NamedTuple):
    """`shifts` says how far each gold row moves the coefficients by being in the sample."""

    coefficients: Floats
    errors: Floats
    freedom: Floats
    shifts: Floats
    sampling_variance: Floats

    @property
    def margins(self) -> Floats:
        return critical_value(self.freedom) * self.errors


class _Weights(NamedTuple):
    """`unsampled` is the weight that each row's prediction has, or would have, outside the gold sample."""

    predicted: Floats
    gold: Floats
    unsampled: Floats


def critical_value(freedom: Floats) -> Floats:
    return np.asarray(stdtrit(freedom, (1 + LEVEL) / 2))


def fit(sample: Sample, method: Method, family: Family = LINEAR, finite: bool = False) -> Fit:
    """With `finite`, the interval is for these rows alone, and not for the process that brought them forth."""
    size = len(sample.is_gold)
    if method != "naive":
        _check_gold(sample, family)
    chosen = _weights(sample, method)
    weights = np.concatenate([chosen.predicted, chosen.gold])
    used = np.flatnonzero(weights)
    rows, source, weights = sample.rows.take(used), sample.source[used], weights[used]
    if rows.effects and family is LINEAR and method in ("ppi", "dsl"):
        rows, source, weights = _with_offsetting_rows(sample, method, chosen, rows, source, weights)
    solution = solve(rows, weights, family)

    scores = sums(source, solution.influence * weights[:, None], size)
    predictions = used < size
    unsampled = np.zeros_like(scores)
    unsampled[used[predictions]] = solution.influence[: len(used)][predictions]
    if method == "ppi":
        _centre(sample, chosen, scores, unsampled)
    shifts = scores[sample.gold] - unsampled[sample.gold] * chosen.unsampled[sample.gold, None]

    counted = sample.gold if method == "gold" else np.arange(size)
    from_sampling, overall = variances(sample, scores, None if method == "naive" else shifts, counted)
    variance = from_sampling if finite else overall
    freedom = np.full_like(variance, degrees_of_freedom(sample, counted if method == "naive" else sample.gold))
    # Counts in documents have long tails. Other tables keep the intervals of the published methods.
    if sample.strata and method != "naive":
        freedom = effective_freedom(sample, shifts, from_sampling / np.maximum(variance, np.finfo(float).tiny))
    return Fit(solution.coefficients, np.sqrt(variance), freedom, shifts, from_sampling)


def _weights(sample: Sample, method: Method) -> _Weights:
    ones, inverse = np.ones(len(sample.is_gold)), 1 / sample.probability[sample.gold]
    if method == "naive":
        return _Weights(ones, 0 * inverse, ones)
    if method == "gold":
        return _Weights(0 * ones, inverse, 0 * ones)
    unsampled, gold = ones, inverse
    if method == "ppi":
        # The gold rows and the others are two samples, and each is scaled to stand for all. Certain rows stand alone.
        by_chance = sample.probability < 1
        unsampled = np.divide(1, 1 - sample.probability, out=0 * ones, where=by_chance)
        totals = unsampled[~sample.is_gold].sum(), inverse[inverse > 1].sum()
        if by_chance.any():
            if not all(totals):
                raise FitError("PPI needs both gold rows and others among those that were sampled by chance")
            unsampled *= by_chance.sum() / totals[0]
            gold = np.where(inverse > 1, inverse * by_chance.sum() / totals[1], 1)
    predicted = unsampled.copy()
    predicted[sample.gold] = 1 - gold if method == "dsl" else np.where(inverse > 1, -gold, 0)
    return _Weights(predicted, gold, unsampled)


def _centre(sample: Sample, weights: _Weights, scores: Floats, unsampled: Floats) -> None:
    """Each of PPI's two samples varies around a mean of its own."""
    others, by_chance = ~sample.is_gold, sample.is_gold & (sample.probability < 1)
    if others.any():
        total = weights.predicted[others].sum()
        mean, correction = scores[others].sum(axis=0) / total, scores[by_chance].sum(axis=0) / total
        scores[others] -= weights.predicted[others, None] * mean
        scores[by_chance] += weights.predicted[by_chance, None] * correction
        # The share of rows that are certain is itself a matter of chance.
        scores[sample.probability < 1] += mean + correction
        unsampled -= mean


def _with_offsetting_rows(
    sample: Sample, method: Method, chosen: _Weights, rows: Rows, source: Indexes, weights: Floats
) -> tuple[Rows, Indexes, Floats]:
    """Adds rows that remove the bias of a predicted regressor under many fixed effects.

    A group's mean holds the sampling noise of its few gold rows, and subtracting its square takes that noise out of
    the regressor's variance. These rows put the noise's unbiased estimate back.
    """
    gold, size = sample.gold, len(sample.is_gold)
    values = np.column_stack([sample.rows.x, sample.rows.y - sample.rows.offset])
    chance = 1 - sample.probability[gold] if method == "dsl" else sample.probability[gold] < 1
    noise = (values[size:] - values[gold]) * (chosen.gold * np.sqrt(chance * 1.0))[:, None]
    added, sources, added_weights = [], [source], [weights]
    for all_codes, used_codes in zip(sample.rows.effects, rows.effects, strict=True):
        mass = np.bincount(used_codes, weights)[all_codes[gold]]
        if (mass < 1e-6).any():
            raise FitError("PPI needs a row outside the gold sample in each group of the fixed effects")
        _, first, cells = np.unique(
            sample.draws[gold] * (all_codes.max() + 1) + all_codes[gold], return_index=True, return_inverse=True
        )
        added.append(sums(cells, noise))
        sources.append(gold[first])
        added_weights.append(1 / mass[first])
    extra = np.concatenate(added)
    extended = Rows(
        rows.terms,
        np.concatenate([rows.x, extra[:, :-1]]),
        np.concatenate([rows.y, extra[:, -1]]),
        np.concatenate([rows.offset, np.zeros(len(extra))]),
        [np.concatenate([codes, np.full(len(extra), -1)]) for codes in rows.effects],
    )
    return extended, np.concatenate(sources), np.concatenate(added_weights)


def _check_gold(sample: Sample, family: Family) -> None:
    """A term that no gold row speaks to would come out uncorrected, with an interval that hides it."""
    if degrees_of_freedom(sample, sample.gold) < 1:
        unit = "rows" if sample.clusters is None else "rows or clusters"
        raise FitError(f"there are too few gold {unit} ({len(sample.gold)}) for an interval")
    try:
        check_rank(sample.rows.take(np.arange(len(sample.is_gold), len(sample.source))))
    except FitError as error:
        raise FitError(f"among the gold rows {error}. Review more rows, or join categories") from error
    levels = sum(int(codes.max()) + 1 for codes in sample.rows.effects)
    if family is not LINEAR and len(sample.gold) < MIN_GOLD_PER_EFFECT * levels:
        raise FitError(
            f"a {family.name} fit is biased with fewer than {MIN_GOLD_PER_EFFECT} gold rows for each of its "
            f"{levels:,} fixed effects. Use wider groups, or the linear family"
        )
