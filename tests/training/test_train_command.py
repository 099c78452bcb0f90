import json

import pytest

from onomast.errors import InputError
from tiny_encoder import save_encoder, voyages, write_jsonl

pytest.importorskip("peft")
encoder = pytest.importorskip("onomast.training.encoder")
loop = pytest.importorskip("onomast.training.loop")

WEIGHTS = "adapter_model.safetensors"


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("base"))


def test_a_tagger_is_trained_scored_described_and_usable(cli, tmp_path, base):
    write_jsonl(tmp_path / "labelled.jsonl", voyages(60, 10), run={"model": "openai:big"})
    trained = cli("train", "labelled.jsonl", "-o", "ships", "--base", base, "--epochs", 12, "--learning-rate", 0.01)
    assert trained.status == 0, trained.err
    assert "Step 1 of" in trained.err
    assert float(trained.out.splitlines()[-1].split("|")[5]) > 0.95
    assert {path.name for path in (tmp_path / "ships").iterdir()} == {
        "README.md", "adapter_config.json", WEIGHTS, "onomast.json",
    }  # fmt: skip
    card = (tmp_path / "ships/README.md").read_text()
    assert all(part in card for part in (trained.out, "`labelled.jsonl`", "model-labelled (`openai:big`)"))

    result = json.loads(cli("annotate", "-", "--model", "tagger:ships", stdin="Die Möwe lag vor Ulm.".encode()).out)
    assert [(name["text"], name["label"]) for name in result["entities"]] == [("Möwe", "SHIP"), ("Ulm", "LOC")]


def interrupt(done, total, loss):
    if done == 4:
        raise KeyboardInterrupt


def test_a_resumed_run_ends_with_the_same_weights(tmp_path, base):
    def train(folder, results, **options):
        encoder.train(results, loop.Run(tmp_path / folder, base=base, epochs=3, checkpoint_seconds=0, **options))
        return (tmp_path / folder / WEIGHTS).read_bytes()

    with pytest.raises(KeyboardInterrupt):
        train("resumed", voyages(60), on_step=interrupt)
    with pytest.raises(InputError, match="other files or options"):
        train("resumed", voyages(61))
    steps = []
    resumed = train("resumed", voyages(60), on_step=lambda done, total, loss: steps.append(done))
    assert steps[0] == 5
    assert resumed == train("whole", voyages(60)) != train("other seed", voyages(60), seed=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plain.txt", "-o", "new"], "mark no names"),
        (["gold.jsonl", "-o", "."], "already holds other files"),
        (["gold.jsonl", "-o", "plain.txt"], "is a file"),
        (["gold.jsonl", "-o", "new", "--labels", "ORG"], "mark no ORG"),
        (["gold.jsonl", "-o", "new", "--epochs", "0"], "--epochs above 0"),
        (["gold.jsonl", "-o", "new", "--hold-out", "10"], "--hold-out from 0 to 0.5"),
        (["gold.jsonl", "-o", "new", "--learning-rate", "nan"], "--learning-rate between"),
        (["gold.jsonl", "-o", "new", "--precision", "int8"], "bf16 or fp32"),
    ],
)
def test_bad_input_gets_a_message_and_leaves_nothing_behind(cli, tmp_path, arguments, message):
    (tmp_path / "plain.txt").write_text("Jakob fuhr nach Ulm.")
    write_jsonl(tmp_path / "gold.jsonl", voyages(30))
    failed = cli("train", *arguments)
    assert (failed.status, message in failed.err) == (2, True), failed.err
    assert {path.name for path in tmp_path.iterdir()} == {"plain.txt", "gold.jsonl"}
