"""Training an adapter on a toy model, and reading with it. The texts are made up."""

import itertools
import math

import pytest

from onomast import Annotator
from onomast.document import Document, Result
from onomast.errors import InputError
from onomast.prompting.profile import load_profile
from onomast.replies.tags import parse
from scripted import found

torch = pytest.importorskip("torch")

PROFILE = load_profile("default").changed({"types": {"PERSON": "a person", "SHIP": "a ship"}})
TAGGED = [
    f"Today <<PER {person} /PER>> sailed in the <<SHIP {ship} /SHIP>> with some salt."
    for person, ship in itertools.product(("Anna Berg", "Karl", "Mr. Ott"), ("Heron", "Good Hope", "Swift"))
]


def annotated(tagged):
    parsed = parse(tagged)
    document = Document("page", parsed.text)
    return Result(document, document.entities(parsed.spans))


def train(folder, base, profile=PROFILE, **options):
    from onomast.training import decoder
    from onomast.training.loop import Run

    folder.mkdir(exist_ok=True)
    decoder.train([*map(annotated, TAGGED)], Run(folder, base=str(base), **{"epochs": 25} | options), profile)
    return folder


@pytest.fixture(scope="module")
def adapter(toy_llama, tmp_path_factory):
    return train(tmp_path_factory.mktemp("adapter"), toy_llama)


@pytest.fixture(scope="module")
def annotator(adapter):
    with Annotator(f"local:{adapter}", PROFILE, no_cache=True, precision="fp32") as annotator:
        yield annotator


def test_the_adapter_finds_what_it_was_taught_under_the_profiles_labels(adapter, annotator):
    result = annotator.annotate("Today Anna\r\nBerg sailed in the Good Ho-\npe with some salt.")
    assert found(result) == [("PERSON", "Anna\r\nBerg"), ("SHIP", "Good Ho-\npe")]
    assert all(0.5 < entity.confidence <= 1 for entity in result.entities)
    assert {file.name for file in adapter.iterdir()} == {
        "adapter_config.json",
        "adapter_model.safetensors",
        "onomast.json",
    }


def test_lora_is_trained_too(adapter):
    weights = pytest.importorskip("safetensors.torch").load_file(adapter / "adapter_model.safetensors")
    assert {bool(weight.any()) for name, weight in weights.items() if "lora_B" in name} == {True}


@pytest.mark.parametrize(("pack", "tolerance"), [(0, 0), (40, 0.02)], ids=["as on a CPU", "packed as on a GPU"])
def test_a_text_gets_the_same_answer_alone_and_among_others(adapter, monkeypatch, pack, tolerance):
    monkeypatch.setattr("onomast.models.embedded.pool._CPU_PACK", pack)
    documents = [Document(str(n), parse(tagged).text, {"date": 1800 + n // 5}) for n, tagged in enumerate(TAGGED)]
    with Annotator(f"local:{adapter}", PROFILE, no_cache=True) as annotator:
        for together in reversed(list(annotator.annotate_many(documents))):
            alone = annotator.annotate(together.document)
            assert found(alone) == found(together) != []
            confidences = [entity.confidence for entity in together.entities]
            assert [entity.confidence for entity in alone.entities] == pytest.approx(confidences, abs=tolerance, rel=0)


def test_a_cpu_without_bf16_reads_in_int8_too(adapter, monkeypatch):
    monkeypatch.setattr("onomast.models.runtime._computes_in_bf16", lambda device: False)
    with Annotator(f"local:{adapter}", PROFILE) as annotator:
        assert found(annotator.annotate(parse(TAGGED[0]).text)) == [("PERSON", "Anna Berg"), ("SHIP", "Heron")]


def test_the_shipped_adapter_is_small_and_pins_its_base():
    from onomast.models.embedded.weights import SHIPPED, Weights

    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 25_000_000
    assert len(Weights.named("default").revision) == 40


def test_free_generation_is_that_of_the_model_without_the_adapter(annotator, toy_llama):
    from onomast.models.chat import Request
    from onomast.prompting.messages import Message

    request = Request((Message("user", "Say something."),), 5)
    with Annotator(f"local:{toy_llama}", no_cache=True, precision="fp32") as plain:
        assert annotator.run(annotator.chat_model.complete(request)) == plain.run(plain.chat_model.complete(request))


@pytest.mark.parametrize("family", ["llama", "mistral", "qwen2", "qwen3"])
def test_packed_texts_get_the_states_of_an_ordinary_pass(toy, family):
    from onomast.models.embedded.layers import Prompt
    from onomast.models.embedded.network import first_layers
    from onomast.models.embedded.weights import Weights
    from onomast.models.runtime import choose_runtime

    model = first_layers(Weights(str(toy(family, num_hidden_layers=2))), 2, choose_runtime("cpu", "fp32"))
    decoder, texts = model.get_decoder(), [(7, 8, 9), (20, 21)]
    prompt, opening = Prompt(decoder, decoder.layers), tuple(range(100, 700))
    with torch.no_grad():
        for tokens in ((*opening[:150], 1, 2), opening):
            kept = prompt.change(tokens, decoder.embed_tokens(torch.tensor(tokens)))
        *_, packed = prompt.feed([decoder.embed_tokens(torch.tensor(text)) for text in texts])
        model.set_attn_implementation("sdpa")
        apart = [decoder(torch.tensor([opening + text])).last_hidden_state[0, len(opening) :] for text in texts]
        assert torch.allclose(decoder.norm(packed), torch.cat(apart), atol=1e-4)
    assert kept == 128


@pytest.mark.parametrize("stop", [4, 11, 13])
def test_an_interrupted_run_ends_with_the_same_weights(toy_llama, tmp_path, stop):
    losses = []

    def interrupt(done, total, loss):
        losses.append(loss)
        assert total == 13
        if done == stop:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "resumed", toy_llama, epochs=3, on_step=interrupt, checkpoint_seconds=0)
    resumed, straight = (train(tmp_path / name, toy_llama, epochs=3) for name in ("resumed", "straight"))
    assert (resumed / "adapter_model.safetensors").read_bytes() == (straight / "adapter_model.safetensors").read_bytes()
    assert [math.isnan(loss) for loss in losses] == [step < len(TAGGED) for step in range(stop)]


def test_training_goes_on_from_an_adapter(adapter, tmp_path):
    further = train(tmp_path / "further", adapter, epochs=1, learning_rate=1e-5)
    with Annotator(f"local:{further}", PROFILE) as annotator:
        assert found(annotator.annotate(parse(TAGGED[0]).text)) == [("PERSON", "Anna Berg"), ("SHIP", "Heron")]


def test_what_cannot_be_trained_is_named(toy, toy_llama, tmp_path):
    with pytest.raises(InputError, match="does not describe SHIP"):
        train(tmp_path, toy_llama, load_profile("default"))
    with pytest.raises(InputError, match="is a gpt2 model"):
        train(tmp_path, toy("gpt2"))


@pytest.mark.parametrize("options", [(), ("--probe", 1), ("--reply", "list")])
def test_the_cost_of_reading_is_counted_exactly(adapter, cli, options):
    text, model = annotated(TAGGED[0]).text.encode(), ("--model", f"local:{adapter}", "--precision", "fp32")
    (estimate,) = cli("cost", "-", *model, *options, stdin=text).json()["estimates"]
    usage = cli("annotate", "-", *model, stdin=text).json()["run"]["usage"]
    assert (estimate["input_tokens"], estimate["output_tokens"]) == (usage["input_tokens"], 0)
    assert estimate["margin"] is None and estimate["seconds"] > 0
