"""How often the 95% intervals hold the truth.

The first two settings are appendices B.4 and C.4 of "How to deal with machine learning bias in economic history".

    python benchmarks/estimate_coverage.py [RUNS] [SETTING...]
"""

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from onomast_eval.inference.equations import LINEAR, LOGISTIC, POISSON, Family, FitError, Rows
from onomast_eval.inference.estimators import METHODS, fit
from onomast_eval.inference.sandwich import Sample


class Case(NamedTuple):
    """The truth is that of the last term."""

    sample: Sample
    truth: float
    family: Family = LINEAR
    finite: bool = False


def sample_of(y, y_hat, is_gold, probability, z=None, z_hat=None, clusters=None, effects=None) -> Sample:
    def stacked(predicted, gold):
        return np.concatenate([predicted, gold[is_gold]]).astype(float)

    size = len(y) + is_gold.sum()
    columns = {"Intercept": np.ones(size)} if effects is None else {}
    if z is not None:
        columns["z"] = stacked(z if z_hat is None else z_hat, z)
    codes = [] if effects is None else [stacked(effects, effects).astype(int)]
    rows = Rows(list(columns), np.column_stack(list(columns.values())), stacked(y_hat, y), np.zeros(size), codes)
    return Sample(rows, is_gold, probability * np.ones(len(y)), clusters)


def mean(rng) -> Case:
    x = rng.random(1000)
    return Case(sample_of(2 * x, 2.1 * x - 0.5 * x**2, rng.random(1000) < 0.1, 0.1), 1)


def slope(rng) -> Case:
    x = rng.random(1000)
    y = 1 + 1.5 * 2 * x + rng.normal(size=1000)
    return Case(sample_of(y, y, rng.random(1000) < 0.1, 0.1, 2 * x, 2.1 * x - 0.5 * x**2), 1.5)


def logistic(rng) -> Case:
    """A predicted outcome, and probabilities from 0.1 to 1 that follow the prediction."""
    z = rng.normal(size=2000)
    y = rng.random(2000) < expit(z - 0.5)
    y_hat = y ^ (rng.random(2000) < 0.12)
    probability = np.where(z > 2, 1, np.where(y_hat, 0.3, 0.1))
    return Case(sample_of(y, y_hat, rng.random(2000) < probability, probability, z), 1, LOGISTIC)


def poisson(rng) -> Case:
    """Counts whose recall falls with the regressor."""
    z = rng.random(2000)
    y = rng.poisson(np.exp(1 + z))
    return Case(sample_of(y, rng.binomial(y, 0.95 - 0.3 * z), rng.random(2000) < 0.15, 0.15, z), 1, POISSON)


def clustered(rng) -> Case:
    """400 clusters of 5 rows share a shock and a prediction error, and are sampled as wholes."""
    clusters = np.arange(2000) // 5
    z = rng.normal(size=400)[clusters] + rng.normal(size=2000)
    y = z + rng.normal(size=400)[clusters] + rng.normal(size=2000)
    y_hat = y - 0.3 * z + rng.normal(size=400)[clusters]
    return Case(sample_of(y, y_hat, (rng.random(400) < 0.25)[clusters], 0.25, z, clusters=clusters), 1)


def effects(rng) -> Case:
    """A predicted regressor under 100 fixed effects, with 4 gold rows for each."""
    groups = np.arange(2000) // 20
    level = rng.normal(size=100)[groups]
    z = level + rng.normal(size=2000)
    y = 2 * level + z + rng.normal(size=2000)
    z_hat = z + rng.normal(0, 0.6, 2000)
    return Case(sample_of(y, y, rng.random(2000) < 0.2, 0.2, z, z_hat, clusters=groups, effects=groups), 1)


def finite(rng) -> Case:
    """The truth is the mean of these very rows, of which 30% are gold."""
    y = rng.poisson(8, 1000)
    y_hat = rng.binomial(y, 0.8) + rng.poisson(0.5, 1000)
    return Case(sample_of(y, y_hat, rng.random(1000) < 0.3, 0.3), y.mean(), finite=True)


SETTINGS = {setting.__name__: setting for setting in (mean, slope, logistic, poisson, clustered, effects, finite)}


def simulate(setting: Callable[[np.random.Generator], Case], runs: int) -> dict[str, tuple[float, float, float]]:
    """Each method's coverage, mean error and mean margin. A failed fit counts as not covering."""
    rng = np.random.default_rng(0)
    outcomes = np.full((len(METHODS), runs, 2), np.nan)
    for run in range(runs):
        case = setting(rng)
        for index, method in enumerate(METHODS):
            try:
                fitted = fit(case.sample, method, case.family, case.finite)
            except FitError:
                continue
            outcomes[index, run] = fitted.coefficients[-1] - case.truth, fitted.margins[-1]
    return {
        method: (np.mean(abs(error) <= margin), np.nanmean(error), np.nanmean(margin))
        for method, (error, margin) in zip(METHODS, outcomes.transpose(0, 2, 1), strict=True)
    }


if __name__ == "__main__":
    print("setting    method  coverage     bias   margin")
    for name in sys.argv[2:] or SETTINGS:
        for method, (share, bias, margin) in simulate(
            SETTINGS[name], int(sys.argv[1] if sys.argv[1:] else 2000)
        ).items():
            print(f"{name:<10} {method:<6} {share:9.2%} {bias:8.4f} {margin:8.4f}", flush=True)
