import logging

import pytest

from onomast.api.monitoring import JsonLines

TEXT = {"text": "Kant in Ulm"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Origin": "https://site.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "site.example", "Origin": "http://site.example"}, 403),
        ({"Host": "localhost.site.example"}, 403),
    ],
)
def test_without_keys_foreign_pages_are_refused(client, server, headers, status):
    assert client.post("/v1/annotate", json=TEXT, headers=headers).status_code == status
    assert bool(server.bodies) == (status == 200)


def test_with_keys_every_route_of_the_api_but_health_needs_one(serve):
    client = serve(api_keys="first-key, second-key")
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method in methods:
            response = client.request(method, path, headers={"Authorization": "Bearer first"})
            assert response.status_code == (200 if path == "/v1/health" else 401), path
    headers = {"Authorization": "Bearer second-key", "Host": "names.example"}
    assert client.post("/v1/annotate", json=TEXT, headers=headers).status_code == 200


def test_listening_beyond_loopback_needs_keys(cli):
    run = cli("serve", "--host", "0.0.0.0")
    assert (run.status, "ONOMAST_API_KEYS" in run.err) == (2, True)


def test_metrics_count_requests_and_work(client):
    client.post("/v1/annotate", json=TEXT)
    client.get("/v1/jobs/Goethe")
    metrics = client.get("/metrics").text
    assert 'onomast_work_total{model="openai:any",unit="names"} 2.0' in metrics
    assert 'annotate",status="200"} 1.0' in metrics
    assert "Goethe" not in metrics


def test_logs_leave_out_whatever_may_quote_a_source():
    error = ValueError("Goethe")
    record = logging.makeLogRecord(
        {"msg": "Cannot write %r", "args": ("Goethe",), "exc_info": (ValueError, error, None)}
    )
    record.name, record.levelname = "onomast.formats", "WARNING"
    line = JsonLines().format(record)
    assert "ValueError" in line
    assert "Goethe" not in line


def test_a_request_is_counted_under_its_whole_route(client):
    client.get("/v1/jobs/absent")
    assert 'route="/v1/jobs/{job_id}"' in client.get("/metrics").text
