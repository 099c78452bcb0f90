import pytest

from onomast import InputError
from onomast.corpus.workers import share_out, worker_settings
from onomast.settings import Settings


@pytest.mark.parametrize(
    ("model_name", "nodes", "workers", "expected"),
    [
        ("tagger:historic", [{"CPU": 16}, {"CPU": 8}], None, (2, 8, 0)),
        ("tagger:historic", [{"CPU": 2}], 3, (3, 0.666, 0)),
        ("local:default", [{"CPU": 32, "GPU": 4}, {"CPU": 4}], None, (4, 8, 1)),
        ("local:default", [{"CPU": 8, "GPU": 1}], 2, (2, 4, 0.5)),
        ("openai:any", [{"CPU": 32, "GPU": 4}], None, (1, 1, 0)),
    ],
)
def test_workers_fit_the_nodes(model_name, nodes, workers, expected):
    count, resources = share_out(Settings.load(model=model_name), nodes, workers)
    assert (count, resources["num_cpus"], resources["num_gpus"]) == expected


def test_workers_share_the_rates_and_the_drivers_server(monkeypatch, server):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    settings = Settings.load(model="openai:any", requests_per_minute=600)
    own = worker_settings(settings, 4, 1)
    assert (own["requests_per_minute"], own["base_url"]) == (150, server.url)
    with pytest.raises(InputError, match="PostgreSQL"):
        worker_settings(settings, 4, 2)
