"""What makes a work likelier to be in a corpus: the binomial regression of the study of bias in ECCO."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from onomast.errors import InputError, OnomastError
from onomast_eval.inference.cells import Flags, Floats
from onomast_eval.inference.design import Stack, evaluate, left_out
from onomast_eval.inference.equations import LOGISTIC, FitError, Rows, check_rank, solve
from onomast_eval.inference.estimators import LEVEL
from onomast_eval.inference.findings import Estimate, Findings
from onomast_eval.inference.formula import Formula
from onomast_eval.inference.posterior import CHAINS, Posterior, Prior, sample_posterior
from onomast_eval.inference.table import Table

INTERCEPT_SCALE, TERM_SCALE = 5.0, 2.5
MAX_R_HAT, MIN_ESS = 1.01, 400
_TAILS = (1 - LEVEL) / 2, (1 + LEVEL) / 2


def coverage(
    table: Table,
    formula: Formula,
    trials: str | None = None,
    drop_incomplete: bool = False,
    draws: int | None = None,
    seed: int = 0,
) -> Findings:
    """The outcome is 0 or 1 or, with a column of `trials`, how many of them are covered. `draws` counts per chain."""
    if formula.fixed_effects:
        raise InputError("coverage takes no fixed effects. Write C(column) before the | instead.")
    stack = Stack(table)
    used = stack.complete_rows(formula, (), drop_incomplete)
    design = evaluate(formula, stack, used)
    counts = _trials(table, trials, design.outcome, used, formula.outcome.text)
    at = np.flatnonzero(used & (counts > 0))
    covered, total = int(design.outcome[at].sum()), int(counts[at].sum())
    if not 0 < covered < total:
        raise InputError(f"{covered:,} of {total:,} are covered, so there is nothing to explain.")
    rows, counts = _pooled(design.rows(at), counts[at])
    try:
        check_rank(rows)
        posterior = sample_posterior(rows, counts, _prior(formula, rows, counts), draws, seed)
    except FitError as error:
        raise InputError(f"No estimate: {error}.") from error
    _check_convergence(posterior)

    warnings = left_out(used)
    try:
        comparison = _maximum_likelihood(rows, counts)
    except FitError as error:
        comparison = []
        warnings.append(f"No maximum-likelihood estimate: {error}. Only the prior bounds such a term's interval.")
    facts = {
        "formula": formula.text,
        "level": LEVEL,
        "covered": covered,
        "total": total,
        "prior_scales": {"intercept": INTERCEPT_SCALE, "terms": TERM_SCALE},
        "sampler": {
            "chains": CHAINS,
            "draws": len(posterior.draws),
            "seed": seed,
            "divergences": posterior.divergences,
        },
    }
    title = f"Coverage of {covered / total:.1%} ({covered:,} of {total:,}): {formula.text}"
    return Findings(title, "log-odds", facts, _summaries(rows.terms, posterior), comparison, warnings)


def _trials(table: Table, name: str | None, successes: Floats, used: Flags, outcome: str) -> Floats:
    if name is None:
        table.refuse(used & ~np.isin(successes, (0, 1)), f"'{outcome}' must be 0 or 1. For counts, give --trials.")
        return np.ones(len(table))
    trials = table.numbers(name)
    valid = (trials % 1 == 0) & (successes % 1 == 0) & (successes >= 0) & (successes <= trials)
    table.refuse(used & ~valid, f"'{outcome}' and '{name}' must be whole numbers, with '{outcome}' from 0 to '{name}'.")
    return trials


def _pooled(rows: Rows, trials: Floats) -> tuple[Rows, Floats]:
    """One row for each pattern of values, with its share of successes, and the pattern's number of trials."""
    values = pd.DataFrame(np.column_stack([rows.x, rows.offset]))
    patterns = values.groupby(list(values.columns)).ngroup().to_numpy()
    counts = np.bincount(patterns, trials).astype(float)
    first = np.unique(patterns, return_index=True)[1]
    return replace(rows.take(first), y=np.bincount(patterns, rows.y) / counts), counts


def _prior(formula: Formula, rows: Rows, counts: Floats) -> Prior:
    """As in rstanarm, the intercept's prior holds at the terms' means, so that a year need not be centred."""
    basis, scales = np.eye(len(rows.terms)), np.full(len(rows.terms), TERM_SCALE)
    if () in formula.terms:
        basis[0], scales[0] = np.average(rows.x, axis=0, weights=counts), INTERCEPT_SCALE
    return Prior(basis, scales)


def _check_convergence(posterior: Posterior) -> None:
    r_hat, ess = posterior.r_hat.max(), posterior.ess.min()
    if not (r_hat <= MAX_R_HAT and ess >= MIN_ESS and not posterior.divergences):
        raise OnomastError(
            f"The sampler did not converge: R-hat is {r_hat:.3f} (at most {MAX_R_HAT}), the effective sample size "
            f"{ess:,.0f} (at least {MIN_ESS}), and {posterior.divergences} steps diverged. "
            "Give more --draws, or join rare categories."
        )


def _summaries(terms: Sequence[str], posterior: Posterior) -> list[Estimate]:
    return [
        _estimate("bayes", term, draws.mean(), np.quantile(draws, _TAILS), draws.std(), r_hat=r_hat, ess=ess)
        for term, draws, r_hat, ess in zip(terms, posterior.draws.T, posterior.r_hat, posterior.ess, strict=True)
    ]


def _maximum_likelihood(rows: Rows, counts: Floats) -> list[Estimate]:
    coefficients, _, covariance = solve(rows, counts, LOGISTIC)
    return [
        _estimate("mle", term, value, value + ndtri(_TAILS) * se, se)
        for term, value, se in zip(rows.terms, coefficients, np.sqrt(np.diag(covariance)), strict=True)
    ]


def _estimate(method: str, term: str, value: float, interval: Floats, se: float, **details: float) -> Estimate:
    low, high = interval
    odds = np.exp(np.minimum([value, low, high], 700))  # JSON has no infinity
    details = dict(zip(("odds", "odds_low", "odds_high"), odds, strict=True)) | details
    plain = {key: float(number) for key, number in details.items()}
    return Estimate(method, term, float(value), float(low), float(high), float(se), details=plain)
