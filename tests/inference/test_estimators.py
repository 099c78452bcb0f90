"""The estimates against the paper's formulas and against other libraries."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

from made_up_table import table_of
from onomast.errors import InputError
from onomast_eval.inference.debiasing import Question, debias
from onomast_eval.inference.equations import FAMILIES
from onomast_eval.inference.formula import parse_formula

N = 1500


@pytest.fixture
def data():
    rng = np.random.default_rng(1)
    x = rng.random(N)
    frame = pd.DataFrame({"x": x, "z": 2 * x, "z_hat": 2.1 * x - 0.5 * x**2, "pi": 0.2, "town": rng.integers(0, 8, N)})
    frame["paper"] = rng.integers(0, 5, N)
    frame["issue"] = np.arange(N) // 10
    frame["words"] = rng.integers(1, 5, N)
    frame["linear"] = 1 + 3 * x + 0.2 * frame.town + rng.normal(size=N)
    frame["linear_hat"] = 0.8 * frame.linear + rng.normal(0, 0.3, N)
    frame["logistic"] = (rng.random(N) < expit(2 * x - 1)) * 1
    frame["logistic_hat"] = frame.logistic * (rng.random(N) < 0.8)
    frame["poisson"] = rng.poisson(np.exp(x) * frame.words)
    frame["poisson_hat"] = rng.binomial(frame.poisson, 0.8)
    frame["unequal"] = np.where(x > 0.5, 0.4, 0.15)
    frame["draw"] = rng.random(N)
    return frame


def fitted(data, formula, column, probability="pi", family="linear", **options):
    hidden = data.assign(**{column: data[column].where(data.draw < data[probability])})
    question = Question(parse_formula(formula), {column: f"{column}_hat"}, probability, FAMILIES[family], **options)
    findings = debias(table_of(hidden), question)
    return {tuple(filter(None, (e.method, e.term, e.group))): e for e in findings.estimates}


def pseudo(data, gold, predicted):
    return predicted + (data.draw < data.pi) / data.pi * (gold - predicted)


def test_a_mean_follows_appendix_b(data):
    found, gold = fitted(data, "z ~ 1", "z"), data.draw < data.pi
    outcomes, errors = pseudo(data, data.z, data.z_hat), (data.z_hat - data.z)[gold]
    expected = {
        "naive": (data.z_hat.mean(), data.z_hat.sem()),
        "gold": (data.z[gold].mean(), data.z[gold].sem()),
        "ppi": (data.z_hat[~gold].mean() - errors.mean(), np.hypot(errors.sem(), data.z_hat[~gold].sem())),
        "dsl": (outcomes.mean(), outcomes.sem()),
    }
    for method, (value, se) in expected.items():
        row = found[method, "Intercept"]
        assert row.estimate == approx(value, rel=1e-10)
        assert row.se == approx(se, rel=1e-3)
        assert (row.high - row.low) / 2 == approx(1.96 * se, rel=5e-3)


def test_a_predicted_regressor_follows_appendix_c(data):
    found, y = fitted(data, "linear ~ z", "z"), data.linear
    z, z2, zy = (pseudo(data, f(data.z), f(data.z_hat)) for f in (lambda v: v, np.square, lambda v: v * y))
    spread = z2.mean() - z.mean() ** 2
    slope = (zy.mean() - z.mean() * y.mean()) / spread
    influence = (zy - y.mean() * z - z.mean() * y - slope * (z2 - 2 * z.mean() * z)) / spread
    assert found["dsl", "z"].estimate == approx(slope, rel=1e-10)
    assert found["dsl", "z"].se == approx(influence.sem(), rel=1e-3)

    gold = data.draw < data.pi
    true, guessed = (np.column_stack([np.ones(N), data[name], y]) for name in ("z", "z_hat"))
    moments = sum(
        sign * rows.T @ rows / len(rows) for sign, rows in ((1, guessed[~gold]), (-1, guessed[gold]), (1, true[gold]))
    )
    assert found["ppi", "z"].estimate == approx(np.linalg.solve(moments[:2, :2], moments[:2, 2])[1], rel=1e-10)


def test_a_weighted_ppi_mean_agrees_with_ppi_python(data):
    ppi = pytest.importorskip("ppi_py")
    gold, others = data[data.draw < data.unequal], data[data.draw >= data.unequal]
    weights = {"w": 1 / gold.unequal.values, "w_unlabeled": 1 / (1 - others.unequal.values)}
    expected = ppi.ppi_mean_pointestimate(gold.z.values, gold.z_hat.values, others.z_hat.values, lam=1, **weights)
    assert fitted(data, "z", "z", "unequal")["ppi", "Intercept"].estimate == approx(expected[0], rel=1e-10)


def test_a_stratified_total_has_the_textbook_variance(data):
    data["draw"] = data.groupby("paper").draw.rank() / data.groupby("paper").draw.transform("size") - 1e-9
    data["pi"] = 40 / data.groupby("paper").draw.transform("size")
    errors = (data.poisson - data.poisson_hat).where(data.draw < data.pi).groupby(data.paper)
    variance = (errors.size() ** 2 * (1 - 40 / errors.size()) * errors.var() / 40).sum()
    found = fitted(data, "poisson", "poisson", total=True, finite=True, strata="paper")
    assert found["dsl", "total"].se == approx(np.sqrt(variance), rel=0.005)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("probability", ["pi", "unequal"])
@pytest.mark.parametrize("family", FAMILIES)
def test_ppi_agrees_with_ppi_python(data, family, probability):
    ppi = pytest.importorskip("ppi_py")
    gold, x, chance = (data.draw < data[probability]).values, np.column_stack([np.ones(N), data.x]), data[probability]
    y, y_hat = data[family].values * 1.0, data[f"{family}_hat"].values * 1.0
    interval = getattr(ppi, f"ppi_{'ols' if family == 'linear' else family}_ci")
    weights = {"w": 1 / chance[gold].values, "w_unlabeled": 1 / (1 - chance[~gold].values)}
    low, high = interval(x[gold], y[gold], y_hat[gold], x[~gold], y_hat[~gold], alpha=0.05, lam=1, **weights)
    row = fitted(data, f"{family} ~ x", family, probability, family)["ppi", "x"]
    # For least squares, ppi-python adds up two fits, where appendix C.1 solves one set of equations.
    assert row.estimate == approx((low[1] + high[1]) / 2, abs=row.se if family == "linear" else 1e-4)
    assert row.se == approx((high[1] - low[1]) / 2 / 1.96, rel=0.05)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("effects", ["", "town", "town + paper"])
def test_with_all_rows_gold_it_is_the_ordinary_clustered_fit(data, family, effects):
    api = pytest.importorskip("statsmodels.api")
    data["pi"] = 1.0
    dummies = [pd.get_dummies(data[name], drop_first=True) for name in effects.split(" + ") if name]
    x = np.column_stack([data.x, np.ones(N), *dummies]).astype(float)
    kind = {"linear": api.families.Gaussian, "logistic": api.families.Binomial, "poisson": api.families.Poisson}[family]
    model = api.GLM(data[family].values, x, kind(), offset=np.log(data.words.values))
    expected = model.fit(cov_type="cluster", cov_kwds={"groups": data.issue})
    formula = f"{family} ~ x + offset(log(words))" + f" | {effects}" * bool(effects)
    found = fitted(data, formula, family, family=family, cluster="issue")
    for method in ("gold", "ppi", "dsl"):
        assert (found[method, "x"].estimate, found[method, "x"].se) == approx(
            (expected.params[0], expected.bse[0]), 1e-5
        )


def test_totals_by_group_are_the_sums_of_pseudo_outcomes(data):
    found = fitted(data, "poisson", "poisson", by=["town"], total=True, finite=True)
    outcomes = pseudo(data, data.poisson, data.poisson_hat)
    for town, rows in data.groupby("town"):
        errors = (rows.poisson - rows.poisson_hat)[rows.draw < rows.pi]
        assert found["dsl", "total", str(town)].estimate == approx(outcomes[rows.index].sum())
        assert found["dsl", "total", str(town)].se == approx(np.sqrt(0.8 * (errors**2).sum()) / 0.2, rel=0.03)
        assert found["naive", "total", str(town)].se == 0


def test_a_predicted_category_is_corrected_like_its_dummy(data):
    words = {0: "book", 1: "pamphlet"}
    data["kind"], data["kind_hat"] = data.logistic.map(words), data.logistic_hat.map(words)
    as_words, as_dummy = fitted(data, "linear ~ kind", "kind"), fitted(data, "linear ~ logistic", "logistic")
    assert as_words["dsl", "kind[T.pamphlet]"].estimate == approx(as_dummy["dsl", "logistic"].estimate)


def test_large_and_uncentred_columns_do_no_harm(data):
    data["year"] = 1700 + 100 * data.x
    raw = fitted(data, "poisson ~ year + I(year^2)", "poisson", family="poisson")["dsl", "I(year ^ 2)"]
    scaled = fitted(data, "poisson ~ x + I(x^2)", "poisson", family="poisson")["dsl", "I(x ^ 2)"]
    assert (1e4 * raw.estimate, 1e4 * raw.se) == approx((scaled.estimate, scaled.se), rel=1e-5)


def test_a_poisson_group_of_zeros_has_no_effect(data):
    data.loc[data.town == 0, ["poisson", "poisson_hat"]] = 0
    with_it, without = (
        fitted(d, "poisson ~ x | town", "poisson", family="poisson") for d in (data, data[data.town > 0])
    )
    assert with_it["dsl", "x"].estimate == approx(without["dsl", "x"].estimate, rel=1e-6)


@pytest.mark.parametrize(
    ("formula", "column", "family", "message"),
    [
        ("linear ~ x + z", "linear", "linear", "singular: 'z'"),
        ("linear ~ x + pi", "linear", "linear", "singular: 'pi'"),
        ("linear ~ x + town | town", "linear", "linear", "singular: 'town'"),
        ("linear ~ I(draw > 0.9)", "linear", "linear", "among the gold rows"),
        ("I(x > 0.5) ~ z", "z", "logistic", "did not converge"),
        ("I(logistic + (town == 3) > 0) ~ C(town)", "logistic", "logistic", "did not converge"),
        ("I(poisson * (town > 0)) ~ C(town)", "poisson", "poisson", "did not converge"),
        ("logistic ~ x | issue", "logistic", "logistic", "gold rows for each of its 150 fixed effects"),
        ("poisson ~ x", "poisson", "logistic", "between 0 and 1"),
        ("log(poisson) ~ x", "poisson", "linear", "undefined"),
    ],
)
def test_a_fit_without_a_solution_gives_no_number(data, formula, column, family, message):
    with pytest.raises(InputError, match=message):
        fitted(data, formula, column, family=family)


@pytest.mark.parametrize("setting", ["mean", "slope", "effects"])
def test_debiased_intervals_cover_and_naive_ones_do_not(setting):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "estimate_coverage.py"))
    outcome = benchmark["simulate"](benchmark["SETTINGS"][setting], 150)
    assert outcome["naive"][0] < 0.02
    assert min(outcome["ppi"][0], outcome["dsl"][0]) > 0.9
    assert abs(outcome["dsl"][1]) < 0.02
