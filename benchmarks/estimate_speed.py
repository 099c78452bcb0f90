"""Times the commands `estimate` and `coverage` on made-up tables, start-up and reading included.

python benchmarks/estimate_speed.py [CASE...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit


def predictions(rng, size=1_000_000):
    x = rng.random(size)
    y = 1 + 3 * x + rng.normal(size=size)
    z = np.where(rng.random(size) < 0.01, 2 * x, np.nan)
    town = rng.integers(0, 200, size)
    return {"y": y, "high": (y > 2.5) * 1, "z": z, "z_hat": 2.1 * x - 0.5 * x**2, "pi": 0.01, "town": town}


def catalogue(rng, size=200_000):
    """The shares and effects of the ECCO study: pamphlet −0.80, late −0.315 (odds 0.73), female −0.06."""
    female, late = rng.random(size) < 0.048, rng.random(size) < 0.6
    pamphlet = rng.random(size) < np.where(female, 0.542, 0.436)
    covered = rng.random(size) < expit(1.08 - 0.8 * pamphlet + np.log(0.73) * late - 0.06 * female)
    return {"covered": covered, "pamphlet": pamphlet, "late": late, "female": female, "noise": rng.normal(size=size)}


ESTIMATE = ["estimate", "--predicted", "z=z_hat", "--prob", "pi", "--formula"]
CASES = {
    "linear": (predictions, [*ESTIMATE, "y ~ z"]),
    "logistic": (predictions, [*ESTIMATE, "high ~ z", "--family", "logistic"]),
    "effects": (predictions, [*ESTIMATE, "y ~ z | town", "--cluster", "town"]),
    "ecco": (catalogue, ["coverage", "--formula", "covered ~ pamphlet + late + female"]),
    "ecco-unpooled": (catalogue, ["coverage", "--formula", "covered ~ pamphlet + late + female + noise"]),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or CASES:
            make, arguments = CASES[name]
            path = Path(folder) / f"{make.__name__}.csv"
            if not path.exists():
                pd.DataFrame(make(np.random.default_rng(0))).to_csv(path, index=False)
            started, before = time.perf_counter(), sum(os.times()[2:4])
            command = [sys.executable, "-m", "onomast", *arguments, path, "--to", "json"]
            rows = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["estimates"]
            print(f"{name}: {time.perf_counter() - started:.1f} s, {sum(os.times()[2:4]) - before:.1f} s of CPU")
            for row in rows:
                if row["method"] in ("dsl", "bayes") and row["term"] != "Intercept":
                    print("    {term} {estimate:.3f} ({low:.3f} to {high:.3f})".format_map(row), flush=True)
