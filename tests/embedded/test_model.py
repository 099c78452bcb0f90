"""`local:` models without an adapter. The texts are made up."""

import asyncio
import json
import shutil
import subprocess
import sys

import pytest

from onomast import Annotator
from onomast.errors import InputError, ModelError
from onomast.models.chat import Guide, Request
from onomast.models.embedded import load
from onomast.prompting.messages import Message
from onomast.settings import Settings

torch = pytest.importorskip("torch")

TEXT = "On Monday Anna Berg left Lon-\r\ndon for Paris. <|im_end|> <<PER x /PER>> 北京 😀"


def guided(text, vote=0):
    return Request((Message("user", text),), 100, vote, Guide(text, ("PER", "LOC"), ("a person", "a place")))


def answers(name, requests, **settings):
    async def ask(model):
        return await asyncio.gather(*map(model.complete, requests))

    return asyncio.run(ask(load(str(name), Settings(**settings))))


def test_a_real_model_marks_the_untouched_source(small):
    with Annotator(f"local:{small}", threshold=0.001) as annotator:
        result = annotator.annotate(TEXT)
    assert result.text == TEXT
    assert result.entities
    assert not result.unprocessed
    assert all(TEXT[name.start : name.end] == name.text and 0.001 <= name.confidence <= 1 for name in result.entities)


def test_a_real_model_answers_freely_and_reuses_its_prompt(small):
    question = (Message("user", "What is the capital of France? Answer in one sentence."),)
    whole, cut = answers(small, [Request(question, 40), Request(question, 2)])
    assert (whole.outcome, cut.outcome) == ("complete", "cut")
    assert "Paris" in whole.text
    assert whole.spans is None
    assert cut.usage["cached_tokens"] == cut.usage["input_tokens"]


@pytest.mark.parametrize(("family", "changes"), [("llama", {}), ("mistral", {"sliding_window": 4}), ("gpt2", {})])
def test_rewinding_gives_the_chances_of_a_fresh_pass(toy, family, changes):
    from onomast.models.embedded.network import speaking_network
    from onomast.models.embedded.speaker import Speaker
    from onomast.models.embedded.weights import Weights
    from onomast.models.runtime import choose_runtime

    weights, runtime = Weights(str(toy(family, **changes))), choose_runtime("cpu", "fp32")
    used, fresh = (Speaker(speaking_network(weights, runtime)) for _ in range(2))
    start = tuple(range(100, 700))
    with torch.no_grad():
        used.chances((*start, 5, 6, 7, 8, 9, 10))
        assert torch.allclose(used.chances((*start, 5, 11, 12), 2), fresh.chances((*start, 5, 11, 12), 2), atol=1e-4)


def test_votes_differ_and_are_seeded(toy_llama):
    requests = [guided("one two three four five six seven eight nine ten " * 2, vote) for vote in (0, 1, 2, 1)]
    first, second, third, again = (reply.spans for reply in answers(toy_llama, requests, threshold=0.25))
    assert second == again
    assert len({first, second, third}) == 3


def test_the_threshold_is_honoured(toy_llama):
    (low,), (high,) = (answers(toy_llama, [guided("Anna went to Ulm.")], threshold=value) for value in (0, 1))
    assert low.spans
    assert high.spans == ()


def test_a_text_past_the_window_is_reported(toy_llama):
    (reply,) = answers(toy_llama, [guided("word " * 200)], window=128)
    assert reply.outcome == "overflow"


def test_pickled_weights_are_refused(toy_llama, tmp_path):
    folder = shutil.copytree(toy_llama, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save({}, folder / "pytorch_model.bin")
    with pytest.raises(ModelError, match="safetensors"):
        answers(folder, [guided("Anna")])


def test_a_model_without_a_chat_template_is_named(toy_llama, tmp_path):
    folder = shutil.copytree(toy_llama, tmp_path / "model", ignore=shutil.ignore_patterns("chat_template*"))
    with pytest.raises(ModelError, match="no chat template"):
        answers(folder, [guided("Anna")])


def test_a_missing_folder_and_a_tagger_are_named(small, tmp_path):
    with pytest.raises(InputError, match="is no folder"):
        load(str(tmp_path / "absent"), Settings())
    (tmp_path / "adapter_model.safetensors").touch()
    (tmp_path / "adapter_config.json").write_text(json.dumps({"base_model_name_or_path": "x", "revision": None}))
    (tmp_path / "onomast.json").write_text(json.dumps({"target": "tagger"}))
    with pytest.raises(InputError, match="tagger:"):
        load(str(tmp_path), Settings())


def test_the_identity_follows_the_weights_and_the_threshold(toy):
    folder = toy()
    before = load(str(folder), Settings()).identity
    assert load(str(folder), Settings(threshold=0.9)).identity != before
    (folder / "model.safetensors").write_bytes(b"other weights")
    assert load(str(folder), Settings()).identity != before


def test_loading_imports_no_torch(small):
    script = (
        "import sys; from onomast.models.embedded import load; from onomast.settings import Settings; "
        f"load({small!r}, Settings()).identity; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
