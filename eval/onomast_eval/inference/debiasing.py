"""From a table with predictions and a gold sample to the four estimates, side by side."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from onomast.errors import InputError, TooLargeError
from onomast_eval.inference.cells import Flags, Floats, Indexes
from onomast_eval.inference.design import Stack, evaluate, left_out
from onomast_eval.inference.equations import LINEAR, Family, FitError
from onomast_eval.inference.estimators import LEVEL, METHODS, Fit, Method, fit
from onomast_eval.inference.findings import METHOD_NAMES, Estimate, Findings
from onomast_eval.inference.formula import Formula
from onomast_eval.inference.sandwich import Sample, Strata, sums
from onomast_eval.inference.table import Table

ENOUGH_GOLD = 200
ENOUGH_IN_GROUP = 30
MAX_GROUPS = 1_000
# In standard deviations: how far the number of gold rows may lie from what the probabilities promise.
_UNLIKELY, _IMPOSSIBLE = 4, 8


@dataclass(frozen=True)
class Question:
    """`predicted` maps each gold column to its predictions. `probability` is a column, or one number for all rows.

    `strata` is a column from each of whose values a fixed number of rows was drawn.
    """

    formula: Formula
    predicted: Mapping[str, str]
    probability: str | float
    family: Family = LINEAR
    by: Sequence[str] = ()
    cluster: str | None = None
    total: bool = False
    finite: bool = False
    drop_incomplete: bool = False
    strata: str | None = None

    @property
    def is_mean(self) -> bool:
        return self.formula.is_mean and self.family is LINEAR

    @property
    def labels(self) -> list[str]:
        return [*self.by, *([self.cluster] if self.cluster else [])]

    @property
    def columns(self) -> list[str]:
        probability = [self.probability] if isinstance(self.probability, str) else []
        return [*self.formula.columns, *self.predicted, *self.predicted.values(), *probability, *self.labels]


class Group(NamedTuple):
    """`at` lists the table's rows that make up the sample."""

    name: str | None
    at: Indexes
    sample: Sample


class Study:
    """A question put to a table, checked and ready to fit."""

    def __init__(self, table: Table, question: Question) -> None:
        self.table, self.question = table, question
        _check_question(table, question)
        self._stack = Stack(table, question.predicted)
        self.used = self._stack.complete_rows(question.formula, question.labels, question.drop_incomplete)
        self.is_gold = self._stack.is_gold & self.used
        self.warnings = left_out(self.used)
        if not self.is_gold.any():
            raise InputError(f"{table.name} has no gold values in '{next(iter(question.predicted))}'.")
        self._clusters = table.categories(question.cluster).codes if question.cluster else None
        self._probability = self._probabilities()
        self._design = evaluate(question.formula, self._stack, self.used)
        low, high = question.family.bounds
        outside = (self._design.outcome < low) | (self._design.outcome > high)
        self._stack.refuse(
            np.flatnonzero(outside & self.used[self._stack.source]),
            f"the {question.family.name} family needs '{question.formula.outcome.text}' between {low} and {high}.",
        )

    def groups(self) -> Iterator[Group | str]:
        """Each group, or why it cannot be fitted."""
        gold_at = len(self.table) + np.cumsum(self._stack.is_gold) - 1
        codes = self.table.categories(self.question.strata).codes if self.question.strata else None
        for name, at in self._partition():
            is_gold = self.is_gold[at]
            try:
                rows = self._design.rows(np.concatenate([at, gold_at[at[is_gold]]]))
            except InputError as error:
                if name is None or isinstance(error, TooLargeError):
                    raise
                yield f"No estimate for {name}: {error}"
                continue
            if self.question.total:  # the coefficient of 1/N is N times the mean
                rows = replace(rows, x=rows.x / len(at), terms=["total"])
            elif name is not None and self.question.is_mean:
                rows = replace(rows, terms=["mean"])
            clusters = None if self._clusters is None else np.unique(self._clusters[at], return_inverse=True)[1]
            strata = None if codes is None else Strata(codes[at], np.bincount(codes[self._stack.is_gold]))
            yield Group(name, at, Sample(rows, is_gold, self._probability[at], clusters, strata))

    def fit(self, group: Group, method: Method) -> Fit:
        return fit(group.sample, method, self.question.family, self.question.finite)

    def _partition(self) -> Iterator[tuple[str | None, Indexes]]:
        at = np.flatnonzero(self.used)
        columns = [self.table.categories(name) for name in self.question.by]
        codes = np.zeros(len(at), int)
        for column in columns:
            codes = np.unique(codes * len(column.levels) + column.codes[at], return_inverse=True)[1]
        if codes.max() >= MAX_GROUPS:
            raise TooLargeError(f"--by gives {codes.max() + 1:,} groups; the limit is {MAX_GROUPS:,}.")
        for part in np.split(at[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1]):
            yield ", ".join(column.levels[column.codes[part[0]]] for column in columns) or None, part

    def _probabilities(self) -> Floats:
        given, table, used = self.question.probability, self.table, self.used
        values = table.numbers(given) if isinstance(given, str) else np.full(len(table), given)
        table.refuse(used & np.isnan(values), "the inclusion probability is unknown. Every row needs one, gold or not.")
        table.refuse(used & (values == 0), "the inclusion probability is zero. Every row must have had a chance.")
        table.refuse(used & ((values < 1e-12) | (values > 1)), "an inclusion probability lies above 0 and up to 1.")
        table.refuse(used & (values == 1) & ~self.is_gold, "the inclusion probability is 1, but gold is missing.")
        self._check_count(values[used], self.is_gold[used])
        return values

    def _check_count(self, probability: Floats, is_gold: Flags) -> None:
        variance = probability * (1 - probability)
        if self._clusters is not None:  # whole clusters may have been drawn
            variance = sums(self._clusters[self.used], np.sqrt(variance)[:, None]) ** 2
        distance = (abs(is_gold.sum() - probability.sum()) - 1) / max(np.sqrt(variance.sum()), 1)
        message = (
            f"The probabilities promise about {probability.sum():,.0f} gold rows, but {self.table.name} has "
            f"{is_gold.sum():,}. Review the whole sample, give the probabilities with which it was drawn, "
            "or name the clusters that were drawn with --cluster."
        )
        if distance > _IMPOSSIBLE:
            raise InputError(message)
        if distance > _UNLIKELY:
            self.warnings.append(message)


def debias(table: Table, question: Question) -> Findings:
    study = Study(table, question)
    estimates, failures, thin = [], [], []
    for group in study.groups():
        if isinstance(group, str):
            failures.append(group)
            continue
        found, reasons = _estimates(study, group)
        estimates += found
        failures += reasons
        # A group that was reviewed whole is known exactly, but says no more of a wider world than its rows do.
        is_exact = question.finite and len(group.sample.gold) == len(group.at)
        if found and group.name and len(group.sample.gold) < ENOUGH_IN_GROUP and not is_exact:
            thin.append(group.name)
    if not estimates:
        raise InputError(" ".join(failures[:3]))

    warnings, rows, gold = study.warnings, int(study.used.sum()), int(study.is_gold.sum())
    if gold < min(ENOUGH_GOLD, rows):
        warnings.append(f"Warning: only {gold} gold rows. Below {ENOUGH_GOLD}, the intervals may be too narrow.")
    if thin:
        warnings.append(
            f"Warning: fewer than {ENOUGH_IN_GROUP} gold rows, so doubtful intervals, in: {'; '.join(thin)}."
        )
    sampled = (e for e in estimates if e.method == "dsl" and e.details["gold_rows"] < e.details["rows"])
    if flat := [e.group or e.term for e in sampled if e.se <= 1e-12 * abs(e.estimate)]:
        warnings.append(
            f"Warning: the gold rows show no variation for {'; '.join(flat)}. An interval without width means that "
            "the sample is too small to have met an error, not that there is none."
        )
    if question.cluster:
        clusters = len(np.unique(table.categories(question.cluster).codes[study.is_gold]))
        if clusters < ENOUGH_IN_GROUP:
            warnings.append(f"Warning: only {clusters} clusters hold gold rows. The intervals may be too narrow.")
    facts = {"formula": question.formula.text, "family": question.family.name, "level": LEVEL}
    facts |= {"finite": question.finite, "rows": rows, "gold_rows": gold}
    return Findings(
        f"{_title(question)} ({gold:,} gold of {rows:,} rows)",
        _scale(question),
        facts,
        estimates,
        (),
        warnings,
        failures,
    )


def _estimates(study: Study, group: Group) -> tuple[list[Estimate], list[str]]:
    """Without PPI or DSL there are none, so that a biased figure never stands alone."""
    estimates: list[Estimate] = []
    failed: dict[str, list[str]] = {}
    details = {"rows": len(group.at), "gold_rows": len(group.sample.gold)}
    for method in METHODS:
        try:
            fitted = study.fit(group, method)
        except FitError as error:
            failed.setdefault(str(error), []).append(method)
            continue
        columns = fitted.coefficients.tolist(), fitted.margins.tolist(), fitted.errors.tolist()
        for term, value, margin, se in zip(group.sample.rows.terms, *columns, strict=True):
            estimates.append(Estimate(method, term, value, value - margin, value + margin, se, group.name, details))
    where = f" for {group.name}" if group.name else ""
    if not {"ppi", "dsl"} & {estimate.method for estimate in estimates}:
        reason = next(reason for reason, methods in failed.items() if {"naive", "dsl"} & set(methods))
        return [], [f"No estimate{where}: {reason}."]
    return estimates, [
        f"No {' or '.join(METHOD_NAMES[method] for method in methods)} estimate{where}: {reason}."
        for reason, methods in failed.items()
    ]


def _check_question(table: Table, question: Question) -> None:
    in_formula = set(map(table.find, question.formula.columns))
    if not question.predicted:
        raise InputError("Nothing in the formula is predicted, so there is nothing to debias.")
    for name, predictions in question.predicted.items():
        if table.find(name) == table.find(predictions):
            raise InputError(f"'{name}' cannot hold both the gold values and the predictions.")
        if table.find(predictions) in in_formula:
            raise InputError(f"Write the gold column '{name}' in the formula, not its predictions '{predictions}'.")
        if table.find(name) not in in_formula:
            raise InputError(f"The predicted column '{name}' is not in the formula.")
        if {table.find(name), table.find(predictions)} & set(map(table.find, question.labels)):
            raise InputError(f"'{name}' is predicted, so it cannot define groups or clusters. Try 'y ~ 0 + C({name})'.")
    if question.total and not question.is_mean:
        raise InputError("--total needs the formula of a mean, such as 'y ~ 1'. Use --by for groups.")


def _scale(question: Question) -> str:
    return {"linear": "estimate", "logistic": "log-odds", "poisson": "log-rate"}[question.family.name]


def _title(question: Question) -> str:
    formula = question.formula
    if question.is_mean:
        title = f"{'Total' if question.total else 'Mean'} of {formula.outcome.text}"
    else:
        title = f"{question.family.name.capitalize()} regression: {formula.text}"
    return f"{title}, by {' and '.join(question.by)}" if question.by else title
