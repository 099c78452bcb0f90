"""Replies copy their sources, so they go with the jobs and reviews that they were for."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from onomast.api import Service, create_app
from onomast.corpus.jobs import Jobs
from onomast.files import Source
from onomast.store.contents import holdings
from onomast.store.replies import User, get_reply, note_reuse, put_replies

SECRET = "Kant verbarg den Schatz in Ulm."


@pytest.fixture
def service(model, any_store):
    return Service.configure(retries=0, chunk_size=500)


@pytest.fixture
def client(service):
    with TestClient(create_app(service), base_url="http://localhost") as started:
        yield started


def job(client, text=SECRET):
    """Runs a job, and returns the path that deletes it."""
    path = f"/v1/jobs/{client.post('/v1/jobs', files={'file': ('a.txt', text)}).json()['id']}"
    deadline = time.monotonic() + 60
    while not client.get(path).json()["complete"]:
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return path


def review(client, text=SECRET):
    file = client.post("/v1/workbench/files", files={"file": ("a.txt", text)}).json()
    for action in ("run", "draft"):
        client.post(f"/v1/workbench/documents/{file['documents'][0]['id']}/{action}", json={}).raise_for_status()
    return f"/v1/workbench/files/{file['id']}"


def is_in_the_files(word):
    return any(word in path.read_bytes() for path in Path(os.environ["ONOMAST_HOME"]).iterdir())


def queued(service):
    return Jobs(service.store).add("", [Source("a.txt", b"Ulm")], [], {"model": "openai:other"})


@pytest.mark.parametrize("use", [job, review])
def test_nothing_of_a_deleted_text_stays(client, service, model, use):
    def letters(word):
        return "\n\n".join(f"Am Tag {day} verbarg Kant den {word} in Ulm. " * (day % 9 + 1) for day in range(60))

    first, second = use(client, letters("Schatz")), use(client, letters("Schirm"))
    client.delete(first).raise_for_status()
    assert not is_in_the_files(b"Schatz")
    paid = len(model.bodies)
    third = use(client, letters("Schirm"))
    assert len(model.bodies) == paid
    for path in (second, third):
        client.delete(path).raise_for_status()
    assert holdings(service.store) == []


def test_a_shared_reply_goes_with_the_last_that_used_it(client, service, model):
    first, second = job(client), review(client)
    client.delete(first)
    third = job(client)
    assert [body["messages"][-1]["content"] for body in model.bodies].count(SECRET) == 1
    for path in (second, third):
        client.delete(path)
    assert holdings(service.store) == []


@pytest.mark.parametrize("command_first", [True, False])
def test_a_command_that_has_used_the_reply_does_not_pay_again(client, cli, model, command_first):
    if command_first:
        cli("annotate", "-", stdin=SECRET.encode())
    path = job(client)
    if not command_first:
        cli("annotate", "-", stdin=SECRET.encode())
    client.delete(path)
    assert "Kant" in cli("annotate", "-", stdin=SECRET.encode()).out
    assert len(model.bodies) == 1


def test_the_store_command_deletes_the_replies_too(client, cli):
    job(client)
    assert "jobs: 1, replies: 1" in cli("store", "delete", "jobs", "--yes").err
    assert not is_in_the_files(b"Schatz")


def test_a_reply_that_comes_after_the_deletion_is_not_kept(client, service):
    Jobs(service.store).delete("", deleted := queued(service))
    put_replies(service.store, [("key", "m", b"late")], User(job=deleted))
    assert get_reply(service.store, "key") is None


def test_jobs_that_are_deleted_at_once_leave_no_shared_reply(client, service):
    first, *others = ids = [queued(service) for _ in range(8)]
    put_replies(service.store, [("key", "m", b"shared")], User(job=first))
    for other in others:
        note_reuse(service.store, "key", "m", User(job=other))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda each: Jobs(service.store).delete("", each), ids))
    assert holdings(service.store) == []
