import io
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from onomast.cli import main
from scripted import ScriptedServer

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

CORPORA = os.environ.get("ONOMAST_CORPORA")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora. Tests that use it are skipped without one."""
    if not CORPORA:
        pytest.skip("ONOMAST_CORPORA is not set")
    return Path(CORPORA)


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("ONOMAST_", "OPENAI_", "OLLAMA_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ONOMAST_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def server():
    """A model server on loopback, whose `script` the test may replace."""
    with ScriptedServer() as running:
        yield running


@pytest.fixture
def cli(capfdbinary, monkeypatch, tmp_path):
    """Runs the command in `tmp_path`, and returns its exit status and output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capfdbinary.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out.decode(), err=err.decode(), json=lambda: json.loads(out))

    return run
