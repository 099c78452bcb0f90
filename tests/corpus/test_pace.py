import json
import threading
import time
from pathlib import Path

import pytest

from onomast import Annotator, ModelError
from scripted import api_error, tag

PRICES = ("--input-price", 1000, "--output-price", 1000)  # the server's 120 tokens then cost 0.12


def annotate(count, **settings):
    with Annotator(**settings) as annotator:
        return list(annotator.annotate_many(f"Kant, Brief {number}" for number in range(count)))


def test_every_slot_is_used_across_documents(model):
    full = threading.Barrier(64, timeout=30)
    model.script = lambda chunk: full.wait() * "" + tag(chunk)
    assert all(result.entities for result in annotate(128, concurrency=64, retries=0))


def test_a_slow_document_does_not_hold_up_the_others(model):
    others_done = threading.Event()

    def script(chunk):
        if len(model.bodies) == 100:
            others_done.set()
        return tag(chunk) if chunk != "Kant, Brief 0" or others_done.wait(30) else api_error(500, "stalled")

    model.script = script
    assert all(result.entities for result in annotate(100, retries=0))


def test_an_error_stops_later_documents_while_an_earlier_one_is_awaited(model):
    def script(chunk):
        time.sleep(1 if chunk == "Kant, Brief 0" else 0.01)
        return api_error(401, "revoked") if chunk == "Kant, Brief 1" else tag(chunk)

    model.script = script
    with pytest.raises(ModelError):
        annotate(100, concurrency=2)
    assert len(model.bodies) < 10


def test_one_429_makes_all_requests_wait(model):
    times = {}

    def script(chunk):
        times.setdefault(chunk, time.monotonic())
        if chunk == "Kant, Brief 0" and len(model.bodies) <= 2:
            return api_error(429, "slow down", {"Retry-After": "0.8"})
        time.sleep(0.3 * (chunk == "Kant, Brief 1"))
        return tag(chunk)

    model.script = script
    assert all(result.entities for result in annotate(6, concurrency=2))
    assert min(times[f"Kant, Brief {number}"] for number in range(2, 6)) >= times["Kant, Brief 0"] + 0.8


def test_a_server_with_fewer_slots_gets_every_page_and_few_requests_too_many(model):
    slots = threading.Semaphore(3)

    def script(chunk):
        if not slots.acquire(blocking=False):
            return api_error(429, "busy", {"Retry-After": "0.02"})
        time.sleep(0.02)
        slots.release()
        return tag(chunk)

    model.script = script
    assert all(result.entities for result in annotate(60, concurrency=32))
    assert len(model.bodies) < 60 * 3


def test_a_server_that_always_says_429_is_given_up_on(model):
    model.script = lambda _: api_error(429, "no", {"Retry-After": "0"})
    assert all(result.unprocessed for result in annotate(3, retries=2))
    assert len(model.bodies) == 9


def test_a_request_above_the_token_rate_is_split(model):
    too_large = api_error(429, "Request too large for any on tokens per min (TPM)")
    model.script = lambda chunk: too_large if len(chunk) > 700 else tag(chunk)
    with Annotator() as annotator:
        assert len(annotator.annotate("Kant blieb den Winter über zu Hause. " * 30).entities) == 30


@pytest.mark.parametrize("rate", [{"requests_per_minute": 600}, {"tokens_per_minute": 72_000}])
def test_a_rate_spaces_the_requests(model, rate):
    annotate(1)
    started = time.monotonic()
    annotate(7, **rate)
    assert time.monotonic() - started >= 0.5


def test_a_budget_is_never_passed_and_nothing_paid_is_lost(cli, model, pages):
    command = ("annotate", pages(40), "-o", "out.jsonl", "--budget", 4, *PRICES)
    run = cli(*command)
    assert (run.status, "Stopped at the budget" in run.err, Path("out.jsonl").exists()) == (1, True, False)
    assert 2.5 < len(model.bodies) * 0.12 <= 4

    paid = len(model.bodies)
    lines = cli("annotate", "pages.jsonl", "--stored-only").out.splitlines()
    assert sum(bool(json.loads(line)["entities"]) for line in lines) == paid
    assert cli(*command).status == 0
    assert len(model.bodies) == 40


def test_an_answer_that_was_lost_counts_against_the_budget(cli, model, pages):
    model.script = lambda chunk: time.sleep(1) or chunk
    run = cli("annotate", pages(1), "--timeout", 0.1, "--budget", 1.5, *PRICES)
    assert "Stopped at the budget" in run.err
    assert len(model.bodies) <= 1


@pytest.mark.parametrize(
    "options",
    [("--budget", 1), ("--input-price", 1), ("--budget", 1, *PRICES, "--no-cache"), ("--budget", "nan", *PRICES)],
)
def test_a_budget_that_cannot_work_is_refused(cli, model, pages, options):
    assert (cli("annotate", pages(1), *options).status, model.bodies) == (2, [])
