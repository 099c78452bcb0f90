import os
from pathlib import Path

import pytest
from hypothesis import settings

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
