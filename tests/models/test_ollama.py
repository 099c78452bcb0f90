import pytest

from onomast import Annotator, ModelError
from scripted import Answer, ScriptedServer, found, ollama_chat, tag

LONG = "Goethe. " + "und " * 800 + "Weimar."
BOTH = [("PER", "Goethe"), ("LOC", "Weimar")]


@pytest.fixture
def annotate(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.root)

    def run(text="Goethe in Weimar", **settings):
        with Annotator("ollama:small:1b", **settings) as annotator:
            return annotator.annotate(text)

    return run


def test_ollama_is_told_never_to_cut_or_punish_the_copy(server, annotate):
    assert found(annotate()) == BOTH
    body = server.bodies[0]
    assert (body["model"], body["truncate"], body["shift"], body["think"]) == ("small:1b", False, False, False)
    assert body["options"]["repeat_penalty"] == 1
    assert 0 < body["options"]["num_predict"] < body["options"]["num_ctx"]


def test_a_small_window_is_respected_and_never_changes(server, annotate):
    server.routes["/api/show"] = Answer(200, {"model_info": {"llama.context_length": 512}})
    assert found(annotate(LONG)) == BOTH
    assert {body["options"]["num_ctx"] for body in server.bodies} == {512}
    assert max(len(body["messages"][-1]["content"]) for body in server.bodies) < 200


@pytest.mark.parametrize(
    "overflow",
    [Answer(400, {"error": "the input length exceeds the context length"}), ollama_chat("und", prompt_eval_count=8192)],
)
def test_an_overflow_is_split(server, annotate, overflow):
    server.script = lambda chunk: overflow if len(chunk) > 600 else tag(chunk)
    assert found(annotate(LONG)) == BOTH


def test_a_reply_that_is_not_done_is_asked_again(server, annotate):
    waiting = [ollama_chat("<<PER Goethe /PER>> in", done=False, done_reason=None)]
    server.script = lambda chunk: waiting.pop() if waiting else tag(chunk)
    assert found(annotate()) == BOTH


def test_an_unknown_model_gets_the_command_to_pull_it(server, annotate):
    server.script = lambda _: Answer(404, {"error": "model not found"})
    with pytest.raises(ModelError, match="ollama pull small:1b"):
        annotate()


def test_an_absent_server_gets_the_command_to_start_it(annotate):
    with ScriptedServer() as gone:
        pass
    with pytest.raises(ModelError, match="ollama serve"):
        annotate(base_url=gone.root)
