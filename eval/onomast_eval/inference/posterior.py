"""The posterior of a binomial regression, sampled with NumPyro's NUTS."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import distributions
from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
from numpyro.infer import MCMC, NUTS

from onomast_eval.inference.cells import Floats
from onomast_eval.inference.equations import LOGISTIC, Rows, solve

CHAINS = 4
_WARM_UP = 150
# With very many rows each step is dear. With few, small steps are cheap and cope with a rare category's skew.
_MANY_ROWS = 20_000
_DRAWS = {"many": 500, "few": 2_000}
_ACCEPTANCE = {"many": 0.8, "few": 0.95}


class Prior(NamedTuple):
    """`basis @ coefficients` is normal around zero, with independent parts of these `scales`."""

    basis: Floats
    scales: Floats


class Posterior(NamedTuple):
    """`draws` has a row for each draw of any chain."""

    draws: Floats
    r_hat: Floats
    ess: Floats
    divergences: int


def sample_posterior(rows: Rows, trials: Floats, prior: Prior, draws: int | None, seed: int) -> Posterior:
    """`rows.y` is each row's share of successes, and `draws` counts per chain."""
    root = prior.basis / prior.scales[:, None]
    mode, _, covariance = solve(rows, trials, LOGISTIC, root.T @ root)
    # Measured from the mode in units of its curvature, the posterior is nearly a standard normal whatever the
    # columns' scales. NUTS then needs few steps and no mass matrix, and the target stays exact.
    spread = np.linalg.cholesky(covariance)

    def model(columns: Any, at_mode: Any, shares: Any, counts: Any) -> None:
        anywhere = distributions.ImproperUniform(distributions.constraints.real, (), (len(mode),))
        position = numpyro.sample("position", anywhere)
        coefficients = mode + spread @ position
        numpyro.sample("prior", distributions.Normal(0, prior.scales), obs=prior.basis @ coefficients)
        logits = at_mode + position @ columns
        # The binomial likelihood without its constant, which would cost three log-gammas a row at every step.
        numpyro.factor("covered", counts @ (shares * logits - _softplus(logits)))

    size = "many" if len(trials) > _MANY_ROWS else "few"
    kernel = NUTS(model, adapt_mass_matrix=False, target_accept_prob=_ACCEPTANCE[size])
    draws = draws or _DRAWS[size]
    chains = MCMC(
        kernel, num_warmup=_WARM_UP, num_samples=draws, num_chains=CHAINS, chain_method=_in_turn, progress_bar=False
    )
    with jax.enable_x64():
        data = (rows.x @ spread).T, rows.x @ mode + rows.offset, rows.y, trials
        chains.run(jax.random.PRNGKey(seed), *map(jnp.asarray, data))
        samples = mode + np.asarray(chains.get_samples(group_by_chain=True)["position"]) @ spread.T
        divergences = int(np.sum(chains.get_extra_fields()["diverging"]))
    flat = samples.reshape(-1, len(mode))
    return Posterior(flat, split_gelman_rubin(samples), effective_sample_size(samples), divergences)


def _softplus(logits: Any) -> Any:
    """log(1 + exp(x)), in a form that XLA vectorises: three times as fast as its own."""
    bounded = jnp.minimum(logits, 40)
    return jnp.log(1 + jnp.exp(bounded)) + logits - bounded


def _in_turn(chain: Any) -> Any:
    """Runs the chains one after another, compiled once. NumPyro's own "sequential" compiles for each."""
    return lambda starts: jax.lax.map(chain, starts)
