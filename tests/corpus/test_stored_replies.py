import asyncio
import os
import time
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import text

from onomast import Annotator, ModelError
from onomast.document import Span, total_usage
from onomast.models.chat import Reply, Request
from onomast.models.stored import decode_reply, encode_reply
from onomast.prompting.messages import Message
from onomast.settings import Settings
from onomast.store import Store
from scripted import Answer, api_error, completion, found, tag

SHORT = "Kant in Königsberg"
LONG = " ".join(f"Am Tag {day} reiste Goethe von Weimar ab, und es regnete den ganzen Weg." for day in range(12))
FAULTS = {
    "500": api_error(500, "broken"),
    "dropped": Answer(0),
    "empty": "",
    "off-format": "PER:\n- Kant\n- Goethe",
    "prose refusal": "I am sorry, but I cannot help with that.",
    "filter": completion(None, "content_filter"),
    "only reasoning": completion("", "length"),
}


@pytest.fixture
def annotate(model):
    """One run in an annotator of its own, as a new process would make it. `annotate.calls` counts its calls."""

    def run(text=SHORT, **settings):
        before = len(model.bodies)
        with Annotator(retries=0, **settings) as annotator:
            result = annotator.annotate(text)
        run.calls = len(model.bodies) - before
        return result

    return run


def stored():
    with Store(Settings.load()) as store, store.reading() as connection:
        return connection.scalar(text("SELECT count(*) FROM replies"))


def test_a_second_run_pays_nothing_and_says_so(annotate, any_store):
    first, second = annotate(), annotate()
    assert (annotate.calls, second.entities) == (0, first.entities)
    assert first.run["usage"] == {"calls": 1, "input_tokens": 100, "output_tokens": 20}
    assert second.run["usage"] == first.run["usage"] | {f"reused_{k}": v for k, v in first.run["usage"].items()}


@pytest.mark.parametrize(
    "change",
    [{"model": "openai:other"}, {"context": "A diary."}, {"temperature": 1}, {"reasoning": "low"}, {"window": 500}],
)
def test_whatever_affects_a_reply_is_part_of_its_key(annotate, change):
    annotate()
    annotate(**change)
    assert annotate.calls == 1


def test_the_endpoint_is_part_of_the_key_and_the_pace_is_not(annotate, model):
    annotate()
    annotate(concurrency=3, timeout=9, requests_per_minute=600)
    assert annotate.calls == 0
    annotate(base_url=model.url.replace("127.0.0.1", "localhost"))
    assert annotate.calls == 1


def test_other_weights_under_an_ollama_name_are_asked_anew(annotate, model):
    for modelfile, calls in (("FROM a\nPARAMETER x", 1), ("PARAMETER x\nFROM a", 0), ("FROM b\nPARAMETER x", 1)):
        model.routes["/api/show"] = Answer(200, {"modelfile": modelfile, "model_info": {}})
        annotate(model="ollama:mine")
        assert annotate.calls == calls


def test_more_votes_pay_only_for_the_new_ones(annotate):
    annotate(votes=2)
    assert annotate.calls == 2
    annotate(votes=5)
    assert annotate.calls == 3


def test_no_cache_neither_writes_nor_reads(annotate):
    annotate(no_cache=True)
    assert not list(Path(os.environ["ONOMAST_HOME"]).iterdir())
    annotate()
    annotate(no_cache=True)
    assert annotate.calls == 1


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("source", [SHORT, LONG], ids=["short", "long"])
def test_a_failure_is_not_kept(annotate, model, fault, source):
    model.script = lambda _: FAULTS[fault]
    assert annotate(source).unprocessed
    assert stored() == 0
    model.script = tag
    assert not annotate(source).unprocessed
    assert annotate.calls == 1


def test_a_second_try_really_asks_again_and_a_second_run_does_not(annotate, model):
    replies = ["", tag(SHORT)]
    model.script = lambda _: replies.pop(0)
    first = annotate()
    assert model.bodies[0]["messages"] == model.bodies[1]["messages"]
    assert (len(first.entities), annotate().entities, annotate.calls) == (2, first.entities, 0)


def test_a_second_run_asks_only_for_what_was_left_open(annotate, model):
    model.script = lambda chunk: "" if "Tag 11" in chunk else tag(chunk)
    assert annotate(LONG).unprocessed
    model.script, before = tag, len(model.bodies)
    assert len(annotate(LONG).entities) == 24
    assert not any("Tag 0" in body["messages"][-1]["content"] for body in model.bodies[before:])


def test_a_window_that_was_too_small_is_forgotten(annotate, model):
    model.script = lambda _: api_error(400, "maximum context length exceeded")
    with pytest.raises(ModelError):
        annotate(LONG)
    assert stored() == 0


def test_equal_requests_in_flight_are_paid_once(model):
    model.script = lambda chunk: time.sleep(0.1) or tag(chunk)
    with Annotator() as annotator:
        results = list(annotator.annotate_many([SHORT] * 20))
    usage = total_usage(result.run["usage"] for result in results)
    assert (len(model.bodies), usage["calls"], usage["reused_calls"]) == (1, 20, 19)
    assert all(found(result) == [("PER", "Kant"), ("LOC", "Königsberg")] for result in results)


def test_cancelling_one_caller_does_not_fail_its_twin(model):
    model.script = lambda chunk: time.sleep(0.1) or chunk
    request = Request((Message("user", "Ulm"),), 10)

    async def race(chat):
        first, second = (asyncio.create_task(chat.complete(request)) for _ in range(2))
        await asyncio.sleep(0.02)
        first.cancel()
        return await second

    with Annotator() as annotator:
        assert annotator.run(race(annotator.chat_model)).text == "Ulm"


def test_a_damaged_reply_is_replaced(annotate):
    annotate()
    with Store(Settings.load()) as store, store.writing() as connection:
        connection.execute(text("UPDATE replies SET reply = x'7b'"))
    assert (len(annotate().entities), annotate.calls) == (2, 1)
    assert (len(annotate().entities), annotate.calls) == (2, 0)


def test_stored_only_asks_no_model(annotate):
    assert "no reply" in annotate(stored_only=True).unprocessed[0].reason
    assert annotate.calls == 0
    annotate()
    assert len(annotate(stored_only=True).entities) == 2


@given(
    st.text() | st.just("half \ud800 a character"),
    st.none() | st.lists(st.builds(Span, st.integers(), st.integers(), st.text(), st.floats(0, 1))).map(tuple),
)
def test_a_reply_comes_back_as_it_was(content, spans):
    reply = Reply(content, "cut", "why", {"input_tokens": 3}, spans)
    assert decode_reply(encode_reply(replace(reply, usage={**reply.usage, "reused_calls": 1}))) == reply
