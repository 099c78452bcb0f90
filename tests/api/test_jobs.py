import io
import json
import re
import threading
import zipfile
from collections import Counter

import pytest
from sqlalchemy import update

from onomast.corpus import jobs as queue
from onomast.settings import Settings
from onomast.store import Store
from onomast.store.tables.jobs import jobs
from scripted import api_error, tag

TEI = b"<TEI xmlns='http://www.tei-c.org/ns/1.0'><!-- made up --><text><body><p>Kant in Ulm</p></body></text></TEI>"


def submit(client, files, **fields):
    response = client.post("/v1/jobs", files=[("file", file) for file in files.items()], data=fields)
    assert response.status_code == 202, response.text
    return str(response.url.join(response.headers["Location"]).path)


@pytest.fixture
def ended(until):
    return lambda client, job: until(
        lambda: (now := client.get(job).json())["state"] not in ("queued", "running") and now
    )


@pytest.fixture
def gate(server):
    """Holds back the replies for texts that say "warte"."""
    opened = threading.Event()
    server.script = lambda chunk: tag(chunk) if "warte" not in chunk or opened.wait(60) else ""
    yield opened
    opened.set()


def test_a_job_from_upload_to_deletion(client, ended):
    job = submit(client, {"a.xml": TEI, "scan.png": b"\x89PNG\0\0\0\xff", "b.txt": "Goethe".encode("utf-16")})
    status = ended(client, job)
    assert (status["state"], status["progress"], status["complete"]) == ("done", 1, False)
    assert [(file["state"], file["names"]) for file in status["files"]] == [("done", 2), ("failed", 0), ("done", 1)]
    assert "binary" in status["files"][1]["error"]

    lines = client.get(f"{job}/results")
    assert [json.loads(line)["id"] for line in lines.text.splitlines()] == ["a.xml", "b.txt"]
    assert lines.headers["Onomast-Missing-Files"] == "1"
    marked = zipfile.ZipFile(io.BytesIO(client.get(f"{job}/results?to=tei").content)).read("a.xml")
    assert re.subn(rb"</?(pers|place)Name[^>]*>", b"", marked) == (TEI, 4)

    assert client.delete(job).status_code == 204
    assert (client.get(job).status_code, client.get("/v1/jobs").json()) == (404, [])


def test_a_cancelled_job_keeps_its_files_and_can_go_on(client, gate, until, ended):
    job = submit(client, {"a.txt": b"in Ulm", "b.txt": b"warte in Bonn"})
    until(lambda: 0 < client.get(job).json()["progress"] < 1)
    assert client.post(f"{job}/cancel").json()["state"] == "cancelled"
    assert client.get(f"{job}/results").status_code == 409
    assert client.get(f"{job}/results?partial=true").json()["id"] == "a.txt"
    gate.set()
    client.post(f"{job}/resume")
    assert ended(client, job)["complete"]


@pytest.mark.parametrize(("fault", "state"), [(api_error(401, "no"), "failed"), (api_error(500, "no"), "done")])
def test_what_the_model_failed_on_shows_and_can_be_resumed(client, server, ended, fault, state):
    server.script = lambda _: fault
    job = submit(client, {"a.txt": b"in Ulm"})
    status = ended(client, job)
    assert (status["state"], status["complete"]) == (state, False)
    server.script = tag
    client.post(f"{job}/resume")
    assert ended(client, job)["complete"]


def test_one_key_cannot_see_or_touch_the_jobs_of_another(serve, ended):
    client = serve(api_keys="first-key,second-key")
    client.headers["Authorization"] = "Bearer first-key"
    job = submit(client, {"a.txt": b"in Ulm"})
    other = {"Authorization": "Bearer second-key"}
    assert client.get("/v1/jobs", headers=other).json() == []
    for method, path in [("GET", ""), ("GET", "/results"), ("POST", "/cancel"), ("POST", "/resume"), ("DELETE", "")]:
        assert client.request(method, job + path, headers=other).status_code == 404
    assert ended(client, job)["complete"]
    assert not any(b"first-key" in file.read_bytes() for file in Settings().home.iterdir())


def test_a_full_queue_says_when_to_try_again(client, gate, monkeypatch):
    monkeypatch.setattr(queue, "MAX_WAITING_JOBS", 1)
    submit(client, {"a.txt": b"warte"})
    response = client.post("/v1/jobs", files={"file": ("b.txt", b"Ulm")})
    assert (response.status_code, "Retry-After" in response.headers) == (429, True)


@pytest.mark.parametrize("fields", [{"model": "openai:other"}, {"profile": "types = 1"}, {"from": "word"}])
def test_a_bad_choice_is_refused_at_once(client, fields):
    assert client.post("/v1/jobs", files={"file": ("a.txt", b"Ulm")}, data=fields).status_code == 422


def test_a_job_survives_a_kill_and_repeats_only_what_was_in_flight(server, server_process, gate, until, ended):
    files = {f"{number}.txt": f"Brief {number} aus Ulm".encode() for number in range(6)} | {
        "last.txt": b"warte in Bonn"
    }
    with server_process() as (client, _):
        job = submit(client, files)
        until(lambda: sum(file["state"] == "done" for file in client.get(job).json()["files"]) == 6)
    with Store(Settings()) as store, store.writing() as connection:
        connection.execute(update(jobs).values(lease=0))  # spares the wait for the dead server's lease
    gate.set()
    with server_process() as (client, log):
        assert ended(client, job)["complete"]
        assert len(client.get(f"{job}/results").text.splitlines()) == 7
    asked = Counter(body["messages"][-1]["content"] for body in server.bodies)
    assert [text for text, count in asked.items() if count > 1] == ["warte in Bonn"]
    assert "Job started" in [json.loads(line)["event"] for line in log]
    assert not re.search("Bonn|last.txt", "".join(log))
