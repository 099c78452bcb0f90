import json

import numpy as np
import pandas as pd
import pytest

ASK = ("estimate", "wages.csv", "--formula", "y ~ z", "--predicted", "z=z_hat", "--prob", "pi")


@pytest.fixture
def wages(tmp_path):
    """A classifier misses a third of the women, whose log wage is 0.8 lower. Returns a function that saves changes."""
    rng = np.random.default_rng(0)
    z = rng.integers(0, 2, 3000)
    frame = pd.DataFrame({"y": 8 - 0.8 * z + rng.normal(0, 0.5, 3000), "z_hat": z * (rng.random(3000) < 0.67)})
    frame = frame.assign(z=np.where(np.arange(3000) % 10, np.nan, z), pi=0.1, town=["$a_$", "=Ulm\x1b[2J"] * 1500)

    def save(row=None, rows=3000, **cells):
        changed = frame[:rows].copy()
        for name, value in cells.items():
            changed.loc[slice(None) if row is None else row, name] = value
        changed.to_csv(tmp_path / "wages.csv", index=False)

    save()
    return save


def test_only_the_naive_interval_misses(wages, estimates):
    found = estimates(*ASK)
    covers = {method: row["low"] < -0.8 < row["high"] for (method, term), row in found.items() if term == "z"}
    assert covers == {"naive": False, "gold": True, "ppi": True, "dsl": True}
    assert estimates(*ASK[:-1], "0,1") == found


def test_a_warning_below_200_gold_rows(wages, cli):
    assert cli(*ASK).err == ""
    wages(rows=1990)
    done = cli(*ASK, "--to", "json")
    assert done.status == 0
    assert "only 199 gold rows" in done.err
    assert json.loads(done.out)["warnings"] == [done.err.strip()]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"row": 5, "pi": np.nan}, "line 7: the inclusion probability is unknown"),
        ({"row": 5, "pi": 0}, "line 7: the inclusion probability is zero"),
        ({"row": 5, "pi": 10}, "up to 1"),
        ({"row": 5, "pi": 1}, "gold is missing"),
        ({"pi": 0.5}, "promise about 1,500 gold rows"),
        ({"row": 0, "z_hat": np.nan}, "line 2: there is no prediction"),
        ({"row": 5, "y": np.nan}, "--drop-incomplete"),
        ({"z": np.nan}, "no gold values"),
        ({"row": slice(0, None, 10), "z": 1}, "singular"),
    ],
)
def test_bad_data_gets_a_message_and_no_number(wages, cli, change, message):
    wages(**change)
    done = cli(*ASK)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (ASK[:-2], "probabilities are unknown"),
        ((*ASK, "--formula", "y ~ z_hat"), "Write the gold column"),
        ((*ASK, "--formula", "y ~ town"), "not in the formula"),
        ((*ASK, "--by", "z"), "cannot define groups"),
        ((*ASK, "--total"), "formula of a mean"),
        ((*ASK, "--family", "probit"), "no family"),
        ((*ASK, "--plot", "plot.doc"), ".png"),
        ((*ASK, "-o", "wages.csv"), "never overwrites"),
    ],
)
def test_bad_usage(wages, cli, arguments, message):
    done = cli(*arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_incomplete_rows_are_dropped_on_request(wages, cli):
    wages(row=5, y=np.nan)
    done = cli(*ASK, "--drop-incomplete")
    assert "300 gold of 2,999 rows" in done.out
    assert "1 incomplete rows" in done.err


def test_a_group_without_gold_gets_no_number(wages, cli):
    done = cli(*ASK, "--by", "town", "--to", "json")
    assert done.status == 3
    assert {row["group"] for row in json.loads(done.out)["estimates"]} == {"$a_$"}
    assert "too few gold rows (0)" in done.err


def test_labels_stay_text_in_every_output(wages, cli, tmp_path):
    wages(row=slice(0, 1500), town="=Ulm\x1b[2J")
    wages_by_town = (*ASK, "--by", "town")
    assert "=Ulm�[2J" in cli(*wages_by_town, "--plot", "plot.svg").out
    assert "<!-- $a_$ -->" in (tmp_path / "plot.svg").read_text()
    cli(*wages_by_town, "-o", "out.csv", "--plot", "plot.png")
    assert ",'=Ulm" in (tmp_path / "out.csv").read_text()
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_an_interval_without_width_is_explained(wages, cli):
    wages(row=slice(0, None, 10), z=1, z_hat=1)
    assert "too small to have met an error" in cli(*ASK, "--formula", "z ~ 1", "--finite").err
