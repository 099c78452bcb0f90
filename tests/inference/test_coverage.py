import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import binom, norm

from onomast.errors import OnomastError

pytest.importorskip("numpyro")


def test_it_recovers_the_effects_of_the_ecco_study(cli, tmp_path):
    cells = pd.DataFrame([(p, late, f) for p in (0, 1) for late in (0, 1) for f in (0, 1)], columns=["p", "late", "f"])
    cells["n"] = np.where(cells.f, 2_400, 47_600)
    cells["k"] = (cells.n * expit(1.08 - 0.8 * cells.p + np.log(0.73) * cells.late - 0.06 * cells.f)).round()
    cells.to_csv(tmp_path / "ecco.csv")
    done = cli(
        "coverage", "ecco.csv", "--formula", "k ~ p + late + f", "--trials", "n", "--to", "json", "--plot", "p.pdf"
    )
    report = json.loads(done.out)
    bayes = {row["term"]: row for row in report["estimates"] if row["method"] == "bayes"}
    assert [bayes["p"]["estimate"], bayes["late"]["odds"], bayes["f"]["estimate"]] == approx(
        [-0.8, 0.73, -0.06], abs=0.003
    )
    assert all(row["r_hat"] < 1.01 and row["ess"] > 1000 for row in bayes.values())
    for row in report["comparison"]:
        assert [row["low"], row["high"]] == approx([bayes[row["term"]][end] for end in ("low", "high")], abs=0.003)
    assert (tmp_path / "p.pdf").read_bytes().startswith(b"%PDF")


def test_with_few_works_it_is_the_exact_posterior_under_the_papers_priors(cli, tmp_path):
    """No pamphlet is covered, so there is no maximum of the likelihood."""
    (tmp_path / "catalogue.csv").write_text(
        "id;kind\n" + "".join(f"T{n};{'book' if n < 12 else 'pamphlet'}\n" for n in range(18))
    )
    (tmp_path / "corpus.csv").write_text("id\n" + "".join(f"t{n}\n" for n in (*range(8), 99)))
    corpus = ("--corpus", "corpus.csv", "--key", "id")
    done = cli("coverage", "catalogue.csv", "--formula", "scanned ~ kind", *corpus, "--to", "json")
    assert "1 keys of corpus.csv are not in catalogue.csv" in done.err
    assert "No maximum-likelihood estimate" in done.err

    intercept, effect = np.meshgrid(np.linspace(-8, 8, 400), np.linspace(-16, 6, 800))
    density = binom.pmf(8, 12, expit(intercept)) * binom.pmf(0, 6, expit(intercept + effect))
    density *= norm.pdf(intercept + effect / 3, 0, 5) * norm.pdf(effect, 0, 2.5)
    marginal = density.sum(axis=1) / density.sum()
    row = json.loads(done.out)["estimates"][1]
    assert row["estimate"] == approx(marginal @ effect[:, 0], abs=0.1)
    assert [row["low"], row["high"]] == approx(np.interp([0.025, 0.975], marginal.cumsum(), effect[:, 0]), abs=0.3)


def test_the_table_of_gold_names():
    from onomast.document import Document, Result, Span
    from onomast_eval import score
    from onomast_eval.inference.tabulation import name_table

    document = Document("a", "Carl August in Ulm und Bonn", {"date": "1791-05-01"})
    gold = document.entities([Span(0, 11, "PER"), Span(15, 18, "LOC"), Span(23, 27, "LOC")])
    predicted = document.entities([Span(5, 11, "PER"), Span(15, 18, "LOC"), Span(23, 27, "PER")])
    expected = {"found": [1, 1, 0], "exact": [0, 1, 0], "name_words": [2, 1, 1], "year": [1791] * 3}
    table = name_table(score([Result(document, gold)], [Result(document, predicted)]), expected)
    assert {name: table.numbers(name).tolist() for name in expected} == expected


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("n ~ a", "must be 0 or 1"),
        ("c ~ a + b", "singular: 'b'"),
        ("I(n > 0) ~ a", "nothing to explain"),
        ("c ~ x", "no column"),
    ],
)
def test_refusals(cli, tmp_path, formula, message):
    (tmp_path / "t.csv").write_text("c,n,a,b\n1,2,0,1\n0,1,1,0\n1,1,1,0\n")
    done = cli("coverage", "t.csv", "--formula", formula)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(("r_hat", "ess", "divergences"), [(1.2, 900, 0), (np.nan, 900, 0), (1, 30, 0), (1, 900, 4)])
def test_chains_that_did_not_converge_give_no_number(monkeypatch, r_hat, ess, divergences):
    from made_up_table import table_of
    from onomast_eval.inference import coverage
    from onomast_eval.inference.formula import parse_formula

    posterior = coverage.Posterior(np.zeros((9, 1)), np.array([r_hat]), np.array([ess]), divergences)
    monkeypatch.setattr(coverage, "sample_posterior", lambda *_: posterior)
    with pytest.raises(OnomastError, match="did not converge"):
        coverage.coverage(table_of({"c": [0, 1]}), parse_formula("c ~ 1"))
