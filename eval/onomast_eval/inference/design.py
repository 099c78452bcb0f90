"""From a formula and a table to the arrays of a regression."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from formulaic import SimpleFormula
from formulaic.parser.types import Factor as Lookup
from formulaic.parser.types import Term

from onomast.errors import InputError, TooLargeError
from onomast_eval.inference.cells import Flags, Floats, Indexes
from onomast_eval.inference.equations import Rows
from onomast_eval.inference.expressions import Factor, level_index
from onomast_eval.inference.formula import Formula
from onomast_eval.inference.table import Categories, Table, categorise

MAX_TERMS = 500
MAX_CELLS = 100_000_000
_CODED_NAME = re.compile(r"f(\d+)(?:\[(T\.)?(\d+)\])?")


class Stack:
    """A table's rows with their predicted values, followed by the gold rows again with their gold values."""

    def __init__(self, table: Table, predicted: Mapping[str, str] | None = None) -> None:
        self.table = table
        self.predicted = {table.find(name): table.find(other) for name, other in (predicted or {}).items()}
        self._numbers = cache(table.numbers)
        self._categories = cache(table.categories)
        self.is_numeric = cache(self._is_numeric)
        filled = [~self._gaps(name, self.is_numeric(name)) for name in self.predicted]
        self.is_gold: Flags = np.any(filled, axis=0) if filled else np.zeros(len(table), bool)
        for name, present in zip(self.predicted, filled, strict=True):
            table.refuse(self.is_gold & ~present, f"the row has some gold values, but none for '{name}'.")
            table.refuse(
                self._gaps(self.predicted[name], self.is_numeric(name)),
                f"there is no prediction in '{self.predicted[name]}'. Every row needs one, the gold rows too.",
            )
        self.source: Indexes = np.concatenate([np.arange(len(table)), np.flatnonzero(self.is_gold)])

    def numbers(self, name: str) -> Floats:
        name = self.table.find(name)
        return np.concatenate([self._numbers(self.predicted.get(name, name)), self._numbers(name)[self.is_gold]])

    def categories(self, name: str) -> Categories:
        name = self.table.find(name)
        if name not in self.predicted:
            return Categories(self._categories(name).codes[self.source], self._categories(name).levels)
        first, second = self._categories(self.predicted[name]), self._categories(name)
        codes = np.concatenate([first.codes, second.codes[self.is_gold] + len(first.levels)])
        return categorise(codes, first.levels + second.levels)

    def complete_rows(self, formula: Formula, labels: Sequence[str], drop_incomplete: bool) -> Flags:
        """The rows in which the formula's columns, and the further columns of labels, all have a value."""
        categorical = {factor.text for factor in formula.factors if factor.kind == "category"}
        categorical.update(formula.fixed_effects, labels)
        complete = np.ones(len(self.table), bool)
        for name in dict.fromkeys([*formula.columns, *labels]):
            if self.table.find(name) not in self.predicted:
                gaps = self._gaps(name, name not in categorical and self.is_numeric(name))
                if not drop_incomplete:
                    self.table.refuse(gaps, f"'{name}' has no value. Fill it in, or give --drop-incomplete.")
                complete &= ~gaps
        if not complete.any():
            raise InputError(f"No row of {self.table.name} is complete.")
        return complete

    def refuse(self, at: Indexes, message: str) -> None:
        """Stops at the table's row behind the first of these stacked rows, if there is any."""
        self.table.refuse(np.bincount(self.source[at], minlength=1) > 0, message)

    def _is_numeric(self, name: str) -> bool:
        name = self.table.find(name)
        return self.table.is_numeric(self.predicted.get(name, name))

    def _gaps(self, name: str, numeric: bool) -> Flags:
        name = self.table.find(name)
        return np.isnan(self._numbers(name)) if numeric else self._categories(name).codes < 0


@dataclass(frozen=True)
class Design:
    """A formula's values in every stacked row, from which the arrays for any choice of rows are built."""

    formula: Formula
    outcome: Floats
    offset: Floats
    values: Sequence[Floats | Categories]
    effects: Sequence[Indexes]

    def rows(self, at: Indexes) -> Rows:
        data = {f"f{index}": self._series(index, at) for index in range(len(self.values))}
        positions = {id(factor): f"f{index}" for index, factor in enumerate(self.formula.factors)}
        terms = [[positions[id(factor)] for factor in term] for term in self.formula.terms]
        self._check_size(terms, data, len(at))
        # formulaic sees only names and level numbers of our making, so no text from a file can reach its `eval`.
        coded = SimpleFormula(
            Term([Lookup(name, eval_method="lookup") for name in term] or [Lookup("1", eval_method="literal")])
            for term in terms
        )
        matrix = coded.get_model_matrix(pd.DataFrame(data, index=range(len(at))), output="numpy", na_action="ignore")
        names = [_CODED_NAME.sub(self._name, name) for name in matrix.model_spec.column_names]
        first = 1 if self.effects else 0  # fixed effects take the place of the intercept
        effects = [np.unique(codes[at], return_inverse=True)[1] for codes in self.effects]
        x = np.asarray(matrix, dtype=float)[:, first:]
        return Rows(names[first:], x, self.outcome[at], self.offset[at], effects)

    def _series(self, index: int, at: Indexes) -> Floats | pd.Categorical:
        values, factor = self.values[index], self.formula.factors[index]
        if not isinstance(values, Categories):
            return values[at]
        present = np.unique(values.codes[at]).tolist()
        if len(present) < 2:
            raise InputError(f"'{factor.text}' has one value only, so its effect cannot be estimated.")
        if factor.reference is not None:
            levels = Categories(values.codes, [values.levels[code] for code in present])
            present.insert(0, present.pop(level_index(levels, factor.text, factor.reference)))
        return pd.Categorical(values.codes[at], categories=present)

    def _name(self, coded: re.Match[str]) -> str:
        values, text = self.values[int(coded[1])], self.formula.factors[int(coded[1])].text
        return f"{text}[{coded[2] or ''}{values.levels[int(coded[3])]}]" if isinstance(values, Categories) else text

    @staticmethod
    def _check_size(terms: list[list[str]], data: Mapping[str, Floats | pd.Categorical], rows: int) -> None:
        widths = {name: len(v.categories) if isinstance(v, pd.Categorical) else 1 for name, v in data.items()}
        count = sum(np.prod([float(widths[name]) for name in term]) for term in terms)
        if count > MAX_TERMS or count * rows > MAX_CELLS:
            raise TooLargeError(
                f"The formula gives about {count:,.0f} terms for {rows:,} rows; the limits are {MAX_TERMS} terms and "
                f"{MAX_CELLS:,} cells. Use fewer categories, or put them after a | as fixed effects."
            )


def left_out(used: Flags) -> list[str]:
    """A warning, if some rows are not used."""
    dropped = int((~used).sum())
    return [f"{dropped:,} incomplete rows are left out; the estimates describe the others."] if dropped else []


def evaluate(formula: Formula, stack: Stack, used: Flags) -> Design:
    """`used` marks the table's rows in which every value must be defined."""

    def numbers(factor: Factor) -> Floats:
        values: Floats = factor.compute(stack)
        undefined = np.flatnonzero(~(np.abs(values) < 1e100) & used[stack.source])
        stack.refuse(undefined, f"'{factor.text}' is undefined or too large here. The log of 0 is a common cause.")
        return values

    def numbers_or_categories(factor: Factor) -> Floats | Categories:
        if factor.kind == "category" or (factor.kind == "column" and not stack.is_numeric(factor.text)):
            return stack.categories(factor.text)
        return numbers(factor)

    if predicted := [name for name in formula.fixed_effects if stack.table.find(name) in stack.predicted]:
        raise InputError(f"The fixed effect '{predicted[0]}' is predicted. Put it before the |, as C({predicted[0]}).")
    return Design(
        formula,
        numbers(formula.outcome),
        sum(map(numbers, formula.offsets), np.zeros(len(stack.source))),
        [numbers_or_categories(factor) for factor in formula.factors],
        [stack.categories(name).codes for name in formula.fixed_effects],
    )
