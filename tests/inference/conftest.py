"""All tables and texts in these tests are made up."""

import importlib.util
import json

import pytest

if not importlib.util.find_spec("formulaic"):
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def estimates(cli):
    """Runs a command with `--to json`, and returns its rows by method, term and, if there is one, group."""

    def run(*arguments):
        done = cli(*arguments, "--to", "json")
        assert done.status == 0, done.err
        rows = json.loads(done.out)["estimates"]
        return {tuple(filter(None, (row["method"], row["term"], row["group"]))): row for row in rows}

    return run
