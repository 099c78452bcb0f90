"""Formulas such as `places ~ decade + log(words) | newspaper`. formulaic expands the terms and evaluates nothing."""

import re
from dataclasses import dataclass
from typing import Any

import formulaic
from formulaic.errors import FormulaicError

from onomast.errors import InputError
from onomast_eval.inference.expressions import Factor

MAX_LENGTH = 2_000
MAX_CROSSINGS = 12
_QUOTED = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'""")
_INNERMOST = re.compile(r"(\w?)\(([^()]*)\)|\{[^{}]*\}")

Term = tuple[Factor, ...]  # empty for the intercept


@dataclass(frozen=True)
class Formula:
    text: str
    outcome: Factor
    terms: tuple[Term, ...]
    offsets: tuple[Factor, ...]
    fixed_effects: tuple[str, ...]

    @property
    def factors(self) -> list[Factor]:
        """Those of the terms, each once."""
        return list({id(factor): factor for term in self.terms for factor in term}.values())

    @property
    def columns(self) -> list[str]:
        used = (name for factor in (self.outcome, *self.factors, *self.offsets) for name in factor.columns)
        return list(dict.fromkeys([*used, *self.fixed_effects]))

    @property
    def is_mean(self) -> bool:
        return self.terms == ((),) and not self.offsets and not self.fixed_effects


def parse_formula(text: str) -> Formula:
    """A formula without ~ asks for a mean."""
    _check_size(text)
    try:
        parsed = formulaic.Formula(text if "~" in text else f"{text} ~ 1")
        return _interpret(text, parsed)
    except (FormulaicError, SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
        reason = str(error.args[0] if error.args else error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise InputError(f"Cannot read the formula '{text}': {reason}. An example: 'y ~ a + log(b)'.") from error


def _check_size(text: str) -> None:
    """Expanding `a * b * c …` takes exponential time, so the check comes first."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"The formula is longer than {MAX_LENGTH:,} characters.")
    outside, changes = _QUOTED.sub("_", text), 1
    while changes:  # drops what stands inside function calls, and turns other brackets into square ones
        outside, changes = _INNERMOST.subn(lambda found: f"[{found[2]}]" if found[1] == "" else "_", outside)
    if "^" in outside or "**" in outside:
        raise InputError("Write a power as I(x^2), and an interaction as a:b or a*b.")
    if outside.count("*") + outside.count("[") > MAX_CROSSINGS:
        raise InputError(f"The formula crosses terms more than {MAX_CROSSINGS} times, with * or brackets.")


def _interpret(text: str, parsed: Any) -> Formula:
    known: dict[str, Factor] = {}

    def factor(part: Any) -> Factor:
        if part.eval_method.value == "literal":
            raise ValueError(f"the number {part.expr} stands alone. Put arithmetic inside I()")
        build = Factor.column if part.eval_method.value == "lookup" else Factor.parse
        return known.setdefault(part.expr, build(part.expr))

    def terms(side: Any) -> list[Term]:
        return [() if str(term) == "1" else tuple(map(factor, term.factors)) for term in side]

    left = getattr(parsed, "lhs", ())
    outcomes = [] if isinstance(left, tuple) else terms(left)
    if len(outcomes) != 1 or len(outcomes[0]) != 1 or outcomes[0][0].kind in ("category", "offset"):
        raise ValueError("one column of numbers must stand before the ~")
    right, *absorbed = map(terms, parsed.rhs if isinstance(parsed.rhs, tuple) else [parsed.rhs])
    effects = [term for side in absorbed for term in side if term]
    if any(len(term) > 1 or term[0].kind not in ("column", "category") for term in effects):
        raise ValueError("only plain columns may follow the |")
    offsets = [term for term in right if any(part.kind == "offset" for part in term)]
    if any(len(term) > 1 for term in offsets):
        raise ValueError("an offset cannot be part of an interaction")
    right = [term for term in right if term not in offsets]
    if not any(right) and (effects or not right):
        raise ValueError("nothing is left to estimate")
    if effects and () not in right:
        right.insert(0, ())
    return Formula(
        text, outcomes[0][0], tuple(right), tuple(term[0] for term in offsets), tuple(term[0].text for term in effects)
    )
