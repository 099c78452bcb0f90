"""The estimating equations of every method: Σ weight · x · (y − mean(x·β + offset)) = 0.

Debiasing only chooses the rows and weights. Some weights are negative, which is why no library's GLM can be used.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.linalg import cho_solve, lapack
from scipy.sparse.linalg import splu
from scipy.special import expit, logit

from onomast.errors import InputError, TooLargeError
from onomast_eval.inference.cells import Flags, Floats, Indexes

MAX_MINOR_LEVELS = 2_000
_MAX_STEPS = 60
_COLLINEAR = 1e-12  # a term's share of its own sum of squares that the terms before it leave unexplained
_VANISHED = 1e10  # by this factor a coefficient's information may fall below that of least squares
_NO_CONVERGENCE = "the fit did not converge. A term may predict the outcome perfectly, or a category may be too rare"
_RIDGE = 1e-10  # lets several sets of fixed effects share a constant


class FitError(InputError):
    """The equations have no unique solution."""


class Family(NamedTuple):
    """A canonical link: `mean` is the derivative of `cumulant`, and `slope` that of `mean`."""

    name: str
    cumulant: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    link: Callable[[Floats], Floats]
    bounds: tuple[float, float]


LINEAR = Family("linear", lambda eta: eta**2 / 2, np.positive, np.ones_like, np.positive, (-np.inf, np.inf))
LOGISTIC = Family(
    "logistic", lambda eta: np.logaddexp(0, eta), expit, lambda eta: expit(eta) * expit(-eta), logit, (0, 1)
)
POISSON = Family("poisson", np.exp, np.exp, np.exp, np.log, (0, np.inf))
FAMILIES = {family.name: family for family in (LINEAR, LOGISTIC, POISSON)}


@dataclass(frozen=True)
class Rows:
    """`effects` holds each row's level in each set of fixed effects, or -1 for none."""

    terms: Sequence[str]
    x: Floats
    y: Floats
    offset: Floats
    effects: Sequence[Indexes] = ()

    def take(self, at: Indexes | Flags) -> Self:
        return type(self)(self.terms, self.x[at], self.y[at], self.offset[at], [codes[at] for codes in self.effects])


class Solution(NamedTuple):
    """A row moves the coefficients by its weight times its `influence`. `inverse` is that of the information."""

    coefficients: Floats
    influence: Floats
    inverse: Floats


class _Curvature:
    """The equations' derivative, with the fixed effects partialled out of the terms."""

    def __init__(self, rows: Rows, dummies: sparse.csr_array | None, weights: Floats, prior: Floats) -> None:
        self._dummies = dummies
        self.x = rows.x
        if dummies is not None:
            self._weighted = sparse.csr_array(dummies.T * weights)
            block = self._weighted @ dummies
            mass = abs(self._weighted).sum(axis=1)
            # The largest set comes first, so elimination in the natural order fills only the corner of the others.
            padded = sparse.csc_array(block + sparse.diags_array(np.where(mass > 0, _RIDGE * mass, 1)))
            self._effects = splu(padded, permc_spec="NATURAL", diag_pivot_thresh=0)
            for _ in range(2):  # the second pass undoes the ridge
                self.x = self.x - dummies @ self._effects.solve(self._weighted @ self.x)
        information = self.x.T @ (self.x * weights[:, None]) + prior
        self._factor, failed_at = lapack.dpotrf(information)
        own = np.einsum("i,ij,ij->j", np.abs(weights), rows.x, rows.x)
        weak = ~(np.diag(self._factor) ** 2 > _COLLINEAR * own)
        if failed_at:
            weak[failed_at - 1] = True
        if weak.any():
            raise FitError(
                f"the design is singular: '{rows.terms[weak.argmax()]}' does not vary, or follows from the other terms"
            )

    def _divide(self, vectors: Floats) -> Floats:
        return np.asarray(cho_solve((self._factor, False), vectors, check_finite=False))

    @property
    def inverse(self) -> Floats:
        return self._divide(np.eye(len(self._factor)))

    def step(self, residuals: Floats, pull: Floats) -> tuple[Floats, Floats]:
        """Newton's change to the coefficients and to the linear predictor."""
        change = self._divide(self.x.T @ residuals - pull)
        moved = self.x @ change
        if self._dummies is not None:
            moved += self._dummies @ self._effects.solve(self._dummies.T @ residuals)
        return change, moved


def check_rank(rows: Rows) -> None:
    """Of the terms alone, without fixed effects."""
    _Curvature(rows, None, np.ones(len(rows.y)), np.zeros((len(rows.terms),) * 2))


def solve(rows: Rows, weights: Floats, family: Family, prior: Floats | None = None) -> Solution:
    """`prior` is the precision of a normal prior around zero, which makes the solution a posterior mode."""
    precision = np.zeros((len(rows.terms),) * 2) if prior is None else prior
    dummies = _dummies(rows.effects) if rows.effects else None
    curvature = _Curvature(rows, dummies, weights, precision)
    with np.errstate(all="ignore"):
        if family is LINEAR:
            coefficients, eta = np.zeros(len(rows.terms)), rows.offset
            for _ in range(2):  # the second step removes the rounding error of the first
                change, moved = curvature.step(weights * (rows.y - eta), precision @ coefficients)
                coefficients, eta = coefficients + change, eta + moved
        else:
            typical = np.average(rows.y, weights=np.abs(weights), keepdims=True)
            start = family.link(np.clip(typical, 1e-3, family.bounds[1] - 1e-3)) - rows.offset.mean()
            coefficients, moved = curvature.step(weights * start, np.zeros(len(rows.terms)))
            limit = _VANISHED * np.diag(curvature.inverse)
            coefficients, eta, curvature = _iterate(
                rows, dummies, weights, family, precision, coefficients, rows.offset + moved
            )
            # A probability that has been rounded to 1 leaves no residual, and looks like a solution.
            if (np.diag(curvature.inverse) > limit).any():
                raise FitError(_NO_CONVERGENCE)
        inverse = curvature.inverse
        return Solution(coefficients, (curvature.x @ inverse) * (rows.y - family.mean(eta))[:, None], inverse)


def _iterate(
    rows: Rows,
    dummies: sparse.csr_array | None,
    weights: Floats,
    family: Family,
    prior: Floats,
    coefficients: Floats,
    eta: Floats,
) -> tuple[Floats, Floats, _Curvature]:
    """Newton's method, halving a step that overshoots."""

    def loss(coefficients: Floats, eta: Floats) -> float:
        return float(weights @ (family.cumulant(eta) - rows.y * eta) + coefficients @ prior @ coefficients / 2)

    current = loss(coefficients, eta)
    for _ in range(_MAX_STEPS):
        try:
            curvature = _Curvature(rows, dummies, weights * family.slope(eta), prior)
        except (FitError, RuntimeError):  # SuperLU reports a singular block as a RuntimeError
            break
        residuals = weights * (rows.y - family.mean(eta))
        change, moved = curvature.step(residuals, prior @ coefficients)
        # The fixed effect of a group of zeros never settles, but its residuals vanish and the coefficients do settle.
        settled = np.abs(curvature.x @ change).max() < 1e-7
        if settled and np.abs(moved) @ np.abs(residuals) <= 1e-7 * np.abs(residuals).sum():
            return coefficients + change, eta + moved, curvature
        for length in 0.5 ** np.arange(30):
            reached = loss(coefficients + length * change, eta + length * moved)
            if np.isfinite(reached) and reached <= current + 1e-10 * abs(current):
                break
        else:
            break
        coefficients, eta, current = coefficients + length * change, eta + length * moved, reached
    raise FitError(_NO_CONVERGENCE)


def _dummies(effects: Sequence[Indexes]) -> sparse.csr_array:
    blocks = []
    for codes in sorted(effects, key=lambda codes: -int(codes.max())):
        at = np.flatnonzero(codes >= 0)
        blocks.append(sparse.csr_array((np.ones(len(at)), (at, codes[at])), shape=(len(codes), int(codes.max()) + 1)))
    if sum(block.shape[1] for block in blocks[1:]) > MAX_MINOR_LEVELS:
        raise TooLargeError(f"All fixed effects but the largest may have {MAX_MINOR_LEVELS:,} levels between them.")
    return sparse.csr_array(sparse.hstack(blocks))
