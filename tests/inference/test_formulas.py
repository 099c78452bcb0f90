import numpy as np
import pytest

from made_up_table import table_of
from onomast.errors import InputError
from onomast_eval.inference.design import Stack, evaluate
from onomast_eval.inference.formula import parse_formula

COLUMNS = {"y": [1, 2, 3, 4], "a": [1, 2, 4, 8], "sex": ["m", "f", "F", "m"], "Größe in m": [2, 2, 3, 3]}


def matrix(formula, columns=COLUMNS):
    table = table_of(columns)
    rows = evaluate(parse_formula(formula), Stack(table), np.ones(len(table), bool)).rows(np.arange(len(table)))
    return dict(zip(rows.terms, rows.x.T.tolist(), strict=True))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("y", {"Intercept": [1, 1, 1, 1]}),
        ("y ~ 0 + sex", {"sex[f]": [0, 1, 1, 0], "sex[m]": [1, 0, 0, 1]}),
        ("y ~ C(sex, ref='M')", {"Intercept": [1, 1, 1, 1], "sex[T.f]": [0, 1, 1, 0]}),
        ("y ~ a:I(sex != 'm') - 1", {"a:I(sex != 'm')": [0, 2, 4, 0]}),
        ("y ~ 0 + I(2 * a^2 + 1)", {"I(2 * a ^ 2 + 1)": [3, 9, 33, 129]}),
        ("y ~ 0 + I(a / `Größe in m` > 1)", {"I(a / `Größe in m` > 1)": [0, 0, 1, 1]}),
        ("Y ~ 0 + größe_in_m", {"größe_in_m": [2, 2, 3, 3]}),
        ("y ~ a | sex", {"a": [1, 2, 4, 8]}),
    ],
)
def test_terms(formula, expected):
    assert matrix(formula) == expected


def test_interactions_and_the_order_of_levels():
    assert list(matrix("y ~ a * sex")) == ["Intercept", "a", "sex[T.m]", "a:sex[T.m]"]
    assert list(matrix("y ~ 0 + C(n)", {"y": [1, 2, 3], "n": ["10", "9", "9.0"]})) == ["n[9]", "n[10]"]


@pytest.mark.parametrize(
    "code",
    ["open('made', 'w')", "{open('made', 'w')}", "I(__import__('os').mkdir('made') or a)", "log(a.__class__)", "a[0]"],
)
def test_a_formula_cannot_run_code(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        matrix(f"y ~ {code}")
    assert not list(tmp_path.iterdir())


def test_code_in_a_header_or_cell_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "open('made', 'w')"
    found = matrix(f"y ~ `{code}` + g", {"y": [1, 2], code: [3, 4], "g": ["f0", code]})
    assert found == {"Intercept": [1, 1], code: [3, 4], f"g[T.{code}]": [0, 1]}
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ b", "no column 'b'. Its columns are: 'y', 'a'"),
        ("y ~ a^2", "Write a power"),
        ("y ~ I(sex == 'x')", "no value 'x'"),
        ("y ~ I(a + 9^9^9^9)", "too large"),
        ("y ~ " + "*".join("abcdefghijklmnopqrstuvwxyz"), "crosses terms"),
        ("y ~ " + ":".join(f"(a{n} + b{n})" for n in range(30)), "crosses terms"),
        ("y ~ a" + " + a" * 600, "longer than"),
        *(
            (broken, "Cannot read")
            for broken in ["", "~ a", "y ~ 0", "y ~ (a", "y ~ .", "y + a ~ 1", "y ~ 2:a", "y ~ `a"]
        ),
        ("y ~ a | log(a)", "plain columns"),
        ("sex ~ a", "not a number"),
    ],
)
def test_refusals(formula, message):
    with pytest.raises(InputError, match=message):
        matrix(formula)
