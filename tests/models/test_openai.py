import threading
import time

import pytest

from onomast import Annotator, ModelError
from scripted import Answer, ScriptedServer, api_error, completion, found, tag

NOW = {"Retry-After": "0"}


def annotate(server, text="Kant in Ulm", **settings):
    with Annotator("openai:any", base_url=server.url, **settings) as annotator:
        return annotator.annotate(text)


def answers(server, *first):
    waiting = list(first)
    server.script = lambda chunk: (waiting.pop(0) if waiting else None) or tag(chunk)


def test_a_compatible_server_needs_no_key(server):
    result = annotate(server)
    assert found(result) == [("PER", "Kant"), ("LOC", "Ulm")]
    assert (result.run["model"], result.run["usage"]["output_tokens"]) == ("openai:any", 20)
    assert (server.bodies[0]["temperature"], "max_tokens" in server.bodies[0]) == (0, True)


def test_a_key_alone_sends_nothing_away(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    with Annotator() as annotator:
        assert annotator.settings.model == "local:default"


@pytest.mark.parametrize("fault", [api_error(503, "busy", NOW), api_error(429, "slow down", NOW), Answer(0)])
def test_one_failure_repeats_only_its_own_chunk(server, fault):
    answers(server, None, fault)
    text = "\n\n".join(f"Am Tag {day} kam der Bote endlich aus Ulm zurück." for day in range(3))
    result = annotate(server, text, chunk_size=60, concurrency=1)
    assert (len(result.entities), result.unprocessed, len(server.bodies)) == (3, (), 4)


def test_a_lasting_failure_is_unprocessed(server):
    server.script = lambda _: api_error(500, "broken", NOW)
    result = annotate(server, retries=2)
    assert "500: broken" in result.unprocessed[0].reason
    assert len(server.bodies) == 3


def test_a_slow_answer_times_out(server):
    server.script = lambda chunk: time.sleep(1) or tag(chunk)
    assert "no answer within" in annotate(server, timeout=0.1, retries=0).unprocessed[0].reason


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (api_error(401, "Incorrect API key provided: sk-secret"), "OPENAI_API_KEY"),
        (api_error(429, "sk-secret has no credit", code="insufficient_quota"), "quota"),
        (api_error(404, "no such model", code="model_not_found"), "has no model 'any'"),
    ],
)
def test_a_fault_of_the_account_stops_at_once(server, monkeypatch, answer, message):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.script = lambda _: answer
    with pytest.raises(ModelError, match=message) as stop:
        annotate(server, "Ein Satz aus Ulm kam an.\n\n" * 100, chunk_size=50, concurrency=1)
    assert "sk-secret" not in str(stop.value)
    assert len(server.bodies) <= 2


def test_an_absent_server_stops_at_once():
    with ScriptedServer() as gone:
        pass
    with pytest.raises(ModelError, match="Cannot reach"):
        annotate(gone)


def test_parameters_that_a_model_rejects_are_dropped(server):
    answers(
        server,
        api_error(400, "only the default", param="temperature", code="unsupported_value"),
        api_error(400, "use max_completion_tokens", param="max_tokens", code="unsupported_parameter"),
    )
    assert len(annotate(server).entities) == 2
    assert server.bodies[-1].keys() == {"model", "messages", "max_completion_tokens"}


def test_a_reasoning_model_gets_room_to_think(server):
    answers(server, completion(None, "length", reasoning="…"))
    assert len(annotate(server).entities) == 2
    assert server.bodies[1]["max_tokens"] > server.bodies[0]["max_tokens"] + 4000


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (completion("", "length"), "reasoning"),
        (completion(""), "empty"),
        (completion(None, refusal="Not this text"), "refused: Not this text"),
        (completion("Kant", "content_filter"), "refused"),
        (Answer(200, "<html>"), "did not answer with a chat completion"),
    ],
)
def test_an_answer_without_content_names_its_cause(server, answer, reason):
    server.script = lambda _: answer
    assert reason in annotate(server, retries=0).unprocessed[0].reason


def test_a_prompt_that_is_too_long_is_split(server):
    too_long = api_error(400, "This model's maximum context length is 512", code="context_length_exceeded")
    server.script = lambda chunk: too_long if len(chunk) > 500 else tag(chunk)
    assert len(annotate(server, "Goethe. " + "und " * 800 + "Weimar.").entities) == 2


def test_a_prompt_that_ollama_cut_is_never_believed(server):
    def ollama(chunk):
        answer = completion(tag(chunk))
        usage = {"prompt_tokens": min(300 + len(chunk) // 4, 512), "completion_tokens": len(chunk) // 4}
        return Answer(200, answer.body | {"system_fingerprint": "fp_ollama", "usage": usage})

    server.script = ollama
    server.routes["/api/ps"] = Answer(200, {"models": [{"name": "any:latest", "context_length": 512}]})
    assert len(annotate(server, "Goethe. " + "und " * 200 + "Weimar.").entities) == 2
    assert len(server.bodies[-1]["messages"][-1]["content"]) < 424


def test_concurrency_is_bounded_and_used(server):
    together, slots = threading.Barrier(3, timeout=10), threading.Semaphore(3)

    def script(chunk):
        if not slots.acquire(blocking=False):
            return api_error(401, "too many at once")
        together.wait()
        slots.release()
        return tag(chunk)

    server.script = script
    with Annotator("openai:any", base_url=server.url, concurrency=3) as annotator:
        assert all(result.entities for result in annotator.annotate_many(f"{number} Ulm" for number in range(12)))
