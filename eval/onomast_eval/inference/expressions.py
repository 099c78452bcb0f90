"""The arithmetic that a formula may hold. It is interpreted node by node: nothing is ever handed to `eval`."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol, Self

import numpy as np

from onomast.errors import InputError
from onomast_eval.inference.cells import Floats
from onomast_eval.inference.table import Categories, label_key

_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "I": np.positive,
    "abs": np.abs,
    "exp": np.exp,
    "floor": np.floor,
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
}
_OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.UAdd: np.positive,
    ast.USub: np.negative,
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_QUOTED = re.compile(r"""`([^`]*)`|"[^"]*"|'[^']*'|\^""")


class Values(Protocol):
    def numbers(self, name: str) -> Floats: ...

    def categories(self, name: str) -> Categories: ...


_Compute = Callable[[Values], Any]


@dataclass(frozen=True)
class Factor:
    """One part of a term. A bare `column` is a number or a category, whichever its cells are."""

    text: str
    kind: Literal["column", "number", "category", "offset"]
    columns: tuple[str, ...]
    compute: _Compute
    reference: str | None = None

    @classmethod
    def column(cls, name: str) -> Self:
        return cls(name, "column", (name,), lambda values: values.numbers(name))

    @classmethod
    def parse(cls, text: str) -> Self:
        tree = _tree(text)
        columns = tuple(dict.fromkeys(_names(tree)))
        if not columns:
            raise InputError(f"'{text}' in the formula uses no column.")
        match tree:
            case ast.Call(ast.Name("C"), [ast.Name(name)], []):
                return cls(name, "category", columns, lambda values: values.categories(name))
            case ast.Call(ast.Name("C"), [ast.Name(name)], [ast.keyword("ref", ast.Constant(reference))]):
                return cls(name, "category", columns, lambda values: values.categories(name), str(reference))
            case ast.Call(ast.Name("offset"), [argument], []):
                return cls(text, "offset", columns, _compile(argument, text))
        return cls(text, "number", columns, _compile(tree, text))


def _tree(text: str) -> ast.expr:
    """Reads ^ as a power, and a name in backticks as a column."""
    quoted: dict[str, str] = {}

    def replace(found: re.Match[str]) -> str:
        if found[1] is None:
            return "**" if found[0] == "^" else found[0]
        quoted[stand_in := f"_quoted_{len(quoted)}"] = found[1]
        return stand_in

    tree = ast.parse(_QUOTED.sub(replace, text), mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = quoted.get(node.id, node.id)
    return tree


def _names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name):
        yield node.id
    for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
        yield from _names(child)


def _compile(node: ast.expr, text: str) -> _Compute:
    match node:
        case ast.Name(name):
            return lambda values: values.numbers(name)
        case ast.Constant(int() | float() as number):
            constant = np.float64(number)
            return lambda _: constant
        case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq() as operator], [ast.Constant(str(level))]):
            return lambda values: abs(_is_level(values, name, level) - isinstance(operator, ast.NotEq))
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _applied(_FUNCTIONS[name], _compile(argument, text))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _applied(_OPERATORS[type(sign)], _compile(operand, text))
        case ast.BinOp(left, operation, right) | ast.Compare(left, [operation], [right]) if (
            type(operation) in _OPERATORS
        ):
            return _applied(_OPERATORS[type(operation)], _compile(left, text), _compile(right, text))
    raise InputError(
        f"'{text}' is not allowed in a formula, which cannot run code. Use column names (in `backticks` if they hold "
        f"spaces), numbers, arithmetic, comparisons, C(column), offset() and: {', '.join(_FUNCTIONS)}."
    )


def _applied(function: Callable[..., Any], *operands: _Compute) -> _Compute:
    def compute(values: Values) -> Any:
        arguments = [operand(values) for operand in operands]
        with np.errstate(all="ignore"):
            # A comparison would otherwise turn an undefined value into 0.
            return np.where(np.isnan(sum(arguments)), np.nan, function(*arguments))

    return compute


def level_index(categories: Categories, name: str, level: str) -> int:
    folded = [label_key(known) for known in categories.levels]
    if label_key(level) not in folded:
        raise InputError(f"The column '{name}' has no value '{level}', only: {', '.join(categories.levels[:20])}.")
    return folded.index(label_key(level))


def _is_level(values: Values, name: str, level: str) -> Floats:
    categories = values.categories(name)
    return np.where(categories.codes < 0, np.nan, categories.codes == level_index(categories, name, level))
